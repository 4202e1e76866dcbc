"""What the model is fitted to: a row for each player in each recent season."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Bands, Floats, Indices
from estimators.methods.auto.memory import Earlier
from estimators.methods.auto.window import Window

WAVE_SIZES = 0.5 * 0.9 ** np.arange(7)
"""Of the cosines that let the curve bend, beside a slope of size 1."""
RANK_SHARE = 0.15
# Older seasons stop teaching the model once it has this many rows; they still count for a player.
ENOUGH_ROWS = 6000
FEWEST_SEASONS = 3
# Beyond this many rows, the model is fitted to a sample of the players.
MAX_ROWS = 40_000
FEWEST_SAMPLED = 2000
GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Rows:
    """In order of season. With only counts to go on, players with equal trials share a row."""

    season: Indices
    people: NDArray[np.int64]
    size: Floats
    trials: Floats
    rate: Floats
    scatter: Floats
    """The variance of the rates within a row."""
    curve: Floats
    covariates: Floats
    level: Floats
    past: list[Earlier]

    @property
    def now(self) -> NDArray[np.bool_]:
        """Which rows are this season's."""
        return np.asarray(self.season == self.season[-1])

    def alone(self) -> "Rows":
        """This season's rows, as if there were no other."""
        now = {name: value[self.now] for name, value in vars(self).items() if name != "past"}
        level = (now["rate"] @ now["trials"] + 0.5) / (now["trials"].sum() + 1)
        now["level"] = np.full(len(now["rate"]), np.clip(level, 1e-12, 1 - 1e-12))
        return Rows(**now, past=[])

    def successors(self) -> tuple[Indices, Indices]:
        """Pairs of rows: a player in one season, and in the next."""
        order = np.lexsort((self.season, self.people))
        before, after = order[:-1], order[1:]
        follows = (self.people[before] == self.people[after]) & (np.diff(self.season[order]) == 1)
        return before[follows], after[follows]


def trials_curve(bands: Bands) -> Floats:
    """Smooth terms in trials, for each band: its place in the season, then the centre's terms.

    The place is mostly log N and partly rank, so half a season compares with a whole one.
    """
    logs = np.log(bands.value / bands.value[0])
    rank = (np.cumsum(bands.size) - bands.size / 2) / bands.size.sum()
    share = (1 - RANK_SHARE) * logs / (logs[-1] or 1) + RANK_SHARE * rank
    place = share - np.average(share, weights=bands.size)
    place /= np.sqrt(np.average(place**2, weights=bands.size)) if len(share) > 1 else np.inf
    # Capped, so that a few players with extreme trials neither set the slope nor suffer from it.
    place = np.clip(place, -2, 2)
    waves = np.cos(np.pi * np.outer(share, 2 + np.arange(len(WAVE_SIZES)))) * WAVE_SIZES
    terms = np.column_stack([place, waves])
    # Centred on the average trial, so that the curve leaves the league's rate alone.
    centred = terms - np.average(terms, axis=0, weights=bands.size * bands.value)
    return np.column_stack([place, centred])


def covariate_scale(window: Window) -> tuple[Floats, Floats]:
    """This season's means, and the factors that give each covariate a variance of 1, or of 0."""
    values = window.seasons[-1].counts.covariates
    if values is None:
        return np.empty(0), np.empty(0)
    return values.mean(axis=0), 1 / np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)


def training_rows(window: Window) -> Rows:
    last = window.seasons[-1]
    if len(window.seasons) == 1 and last.counts.covariates is None and last.attempts is None:
        return _banded_rows(window)
    sizes = np.cumsum([len(season.counts) for season in reversed(window.seasons)])
    used = min(max(int((sizes <= ENOUGH_ROWS).sum()), FEWEST_SEASONS), len(sizes))
    return player_rows(window, used, MAX_ROWS / sizes[used - 1])


def player_rows(window: Window, seasons: int, share: float = 1.0) -> Rows:
    """The last seasons' players, or the same share of them in each."""
    mean, factor = covariate_scale(window)
    parts = []
    for at in range(len(window.seasons) - seasons, len(window.seasons)):
        record = window.seasons[at]
        counts = record.counts
        people = np.arange(len(counts)) if record.people is None else record.people
        # Multiples of the golden ratio spread any run of numbers evenly over [0, 1).
        draw = people % 2**31 * GOLDEN_RATIO % 1
        (kept,) = np.nonzero(draw < max(share, FEWEST_SAMPLED / len(people)))
        covariates = np.zeros((len(kept), len(mean)))
        if counts.covariates is not None and len(mean):
            covariates = (counts.covariates[kept] - mean) * factor
        curve = trials_curve(counts.by_trials)[counts.by_trials.index[kept]]
        records = window.trials[at][kept], window.rates[at][kept]
        parts.append((np.full(len(kept), at), people[kept], *records, curve, covariates))
    season, people, trials, rate, curve, covariates = map(np.concatenate, zip(*parts, strict=True))
    size, scatter = np.ones(len(season)), np.zeros(len(season))
    level, past = window.levels.rate[season], window.past(people, season)
    return Rows(season, people, size, trials, rate, scatter, curve, covariates, level, past)


def _banded_rows(window: Window) -> Rows:
    counts = window.seasons[-1].counts
    bands, count = counts.by_trials, len(counts.by_trials.size)
    rate = bands.mean(counts.rate)
    distance = counts.rate - rate[bands.index]
    return Rows(
        season=np.zeros(count, dtype=np.intp),
        people=np.arange(count),
        size=bands.size,
        trials=bands.value,
        rate=rate,
        scatter=bands.mean(np.square(distance, out=distance)),
        curve=trials_curve(bands),
        covariates=np.empty((count, 0)),
        level=np.full(count, window.levels.rate[0]),
        past=[],
    )
