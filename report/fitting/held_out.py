"""What is fitted is kept apart from what is scored: the second half, or the next season."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import pandas as pd

from estimators import CannotFit, Fit, Score, score
from estimators.counts import Attempts, Floats, Indices, Record
from estimators.evaluation.losses import attempt_losses, ratio
from estimators.families import BINOMIAL
from estimators.result import Shrinkage
from report.reading.season import Season


def record_of(season: Season) -> Record:
    """All that an estimator is given of a season. The second half is not in it."""
    return Record(season.counts, season.people, season.time or 0.0, season.attempts, season.ages)


@dataclass(frozen=True)
class Forecast:
    """What a fit predicts of some held-out attempts."""

    fit: Fit
    """With each player's estimate replaced by the mean over those attempts, at their difficulty."""
    log_loss: float = np.nan
    brier: float = np.nan

    @classmethod
    def of(cls, fit: Fit, attempts: Attempts | None) -> "Forecast":
        if attempts is None:
            return cls(fit)
        chance = fit.estimate[attempts.player]
        if fit.difficulty:
            # How hard an attempt is can be known beforehand. Its outcome is not passed on.
            blind = replace(attempts, success=np.empty(0))
            chance = fit.difficulty.chance(blind, fit.estimate)
            rates = pd.Series(fit.estimate, copy=True)
            rates.update(pd.Series(chance).groupby(attempts.player).mean())
            fit = replace(fit, shrinkage=Shrinkage(np.asarray(rates, float)))
        if fit.counts.family is not BINOMIAL:
            return cls(fit)
        return cls(fit, *attempt_losses(chance, attempts.success))

    def score(self, rate: Floats, trials: Floats | None) -> Score:
        return replace(score(self.fit, rate, trials), log_loss=self.log_loss, brier=self.brier)


@dataclass(frozen=True)
class Projection:
    """An estimate of the season after the last that was fitted."""

    name: str
    """Of the season projected."""
    season: Season
    """The whole of the season before it, whose players are the ones projected."""
    fit: Fit


@dataclass(frozen=True, kw_only=True)
class ProjectionScore(Score):
    """A projection's losses on the season that followed."""

    trials: float
    """Of the players who are scored, in the season projected."""
    relative_to_marcel: float


@dataclass(frozen=True)
class Backtest:
    """Projections made after one season, scored on those who also played in the next."""

    after: Season
    target: Season
    scores: Mapping[str, ProjectionScore]
    refusals: Mapping[str, str] = field(default_factory=dict)
    """Why an estimator has no score."""


def backtest(
    after: Season, target: Season, project: Callable[[Season, str], Fit], methods: Sequence[str]
) -> Backtest:
    """Score what each method projects from `after` on `target`, and compare it with Marcel."""
    before, later = after.whole(), target.whole()
    # For each player of the later season, the position in the earlier one, or −1.
    place = pd.Index(before.people).get_indexer(pd.Index(later.people))
    stayed = place >= 0
    if not stayed.any():
        return Backtest(after, target, {})
    rate, trials = np.full((2, len(before.people)), np.nan)
    rate[place[stayed]] = later.counts.rate[stayed]
    trials[place[stayed]] = later.counts.trials[stayed]
    attempts = later.attempts and _renumbered(later.attempts, place)

    found, refusals = {}, {}
    for method in (*methods, "marcel"):
        try:
            found[method] = Forecast.of(project(after, method), attempts).score(rate, trials)
        except CannotFit as refusal:
            refusals[method] = str(refusal)
    scores = {
        method: ProjectionScore(
            **asdict(score),
            trials=float(later.trials[stayed].sum()),
            relative_to_marcel=ratio(score.weighted_mse, found["marcel"].weighted_mse),
        )
        for method, score in found.items()
        if method in methods
    }
    return Backtest(after, target, scores, refusals)


def _renumbered(attempts: Attempts, place: Indices) -> Attempts:
    """The attempts of the players who have a `place`, under those positions."""
    player = place[attempts.player]
    kept = player >= 0
    difficulty = {heading: values[kept] for heading, values in attempts.difficulty.items()}
    return Attempts(player[kept], attempts.success[kept], difficulty)


def name_after(name: str | None) -> str:
    """What the season after this one would be called: 2024 after 2023, 2020-21 after 2019-20."""
    if name is None:
        return "next season"
    if span := re.fullmatch(r"(\d{4}|\d\d)([-–/])(\d{4}|\d\d)", name):
        first, mark, last = span.groups()
        if (int(first) + 1) % 100 == int(last) % 100:
            return f"{_year_after(first)}{mark}{_year_after(last)}"
    if re.fullmatch(r"\d{1,4}", name):
        return str(int(name) + 1).zfill(len(name))
    return f"after {name}"


def _year_after(year: str) -> str:
    """With the same number of digits, so that 00 follows 99."""
    return str(int(year) + 1).zfill(len(year))[-len(year) :]
