"""Projections of the next season, and how past ones fared."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from estimators import Fit
from estimators.evaluation.losses import ratio
from report.fitting.held_out import Forecast
from report.season import Attempts, Season


@dataclass(frozen=True)
class Projection:
    name: str
    """Of the season projected."""
    season: Season
    """The whole of the season before it, whose players are the ones projected."""
    fit: Fit


@dataclass(frozen=True)
class ProjectionScore:
    players: int
    trials: int
    weighted_mse: float
    """Squared error, with each player weighted by his trials in the season projected."""
    relative_to_marcel: float
    sse: float = np.nan
    mse: float = np.nan
    log_loss: float = np.nan
    brier: float = np.nan


@dataclass(frozen=True)
class Backtest:
    """Projections made after one season, scored on those who also played in the next."""

    after: Season
    target: Season
    scores: Mapping[str, ProjectionScore]


def backtest(
    after: Season, target: Season, fits: Mapping[str, Fit], methods: Sequence[str]
) -> Backtest:
    """Score these of the fits, which include Marcel's. With nobody in both seasons, none."""
    before, later = after.whole(), target.whole()
    _, there, here = np.intersect1d(before.people, later.people, True, return_indices=True)
    if not len(there):
        return Backtest(after, target, {})
    rate, trials = np.full(len(before.people), np.nan), np.zeros(len(before.people))
    rate[there], trials[there] = later.successes[here] / later.trials[here], later.trials[here]
    attempts = None
    if later.attempts:
        place = np.full(len(later.people), -1)
        place[here] = there
        player = place[later.attempts.player]
        kept = player >= 0
        difficulty = {header: each[kept] for header, each in later.attempts.difficulty.items()}
        attempts = Attempts(player[kept], later.attempts.made[kept], difficulty)

    found = {method: Forecast.of(fit, attempts).score(rate, trials) for method, fit in fits.items()}
    scores = {
        method: ProjectionScore(
            players=score.players,
            trials=int(trials.sum()),
            weighted_mse=score.weighted_mse,
            relative_to_marcel=ratio(score.weighted_mse, found["marcel"].weighted_mse),
            sse=score.sse,
            mse=score.mse,
            log_loss=score.log_loss,
            brier=score.brier,
        )
        for method, score in found.items()
        if method in methods
    }
    return Backtest(after, target, scores)


def name_after(name: str | None) -> str:
    """What the season after this one would be called: 2024 after 2023, 2020-21 after 2019-20."""
    if name is None:
        return "next season"
    if span := re.fullmatch(r"(\d{4}|\d\d)([-–/])(\d{4}|\d\d)", name):
        first, mark, last = span.groups()
        if (int(first) + 1) % 100 == int(last) % 100:
            return f"{_one_on(first)}{mark}{_one_on(last)}"
    if re.fullmatch(r"\d{1,4}", name):
        return str(int(name) + 1).zfill(len(name))
    return f"after {name}"


def _one_on(year: str) -> str:
    return str(int(year) + 1).zfill(len(year))[-len(year) :]
