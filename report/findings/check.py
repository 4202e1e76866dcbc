"""Checks on held-out data: estimates against a second half, and projections against Marcel's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Literal

import numpy as np

from estimators import LAB, Score, score
from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.losses import ranks
from estimators.result import Shrinkage
from report.findings.analysis import MIN_FITTED, MIN_SCORED, Analysis, analyse
from report.findings.ranking import TOP_ROWS, Entry, rank
from report.findings.scoring import Duel, Scoring
from report.fitting import NO_HISTORY, Backtest, League
from report.reading.season import Season

# A gap in squared error under this share is a draw.
DRAW = 0.001
TESTED_SEASONS = 10


def back_test(league: League, season: Season, with_history: bool) -> Analysis:
    """The first half against the second. Where either is too small, the ranking goes unchecked.

    The pages show `shown_methods`. The CSV files and the values have the lab's estimators too.
    """
    if len(season.players) < MIN_FITTED or season.scored < MIN_SCORED:
        season = season.current()
        if season.scored:
            season = replace(season, test_rate=None, test_trials=None, test_attempts=None)
    rivals = LAB if season.measure == "proportion" else ("mle", "mean")
    return analyse(league, season, [*rivals, *[NO_HISTORY] * with_history, "auto"])


def shown_methods(league: League) -> list[str]:
    """The raw rate, its unweighted average, our estimate, and whatever --also adds."""
    return list(dict.fromkeys(["mle", "mean", "auto", *league.extra]))


@dataclass(frozen=True)
class Check:
    """One season's back-test."""

    scoring: Scoring

    @property
    def methods(self) -> list[str]:
        return shown_methods(self.scoring.league)

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Each estimator's, and that of the "average" that the ranking measures players against."""
        auto = self.scoring.fits["auto"]
        average = score(replace(auto, shrinkage=Shrinkage(auto.averages)), self.scoring.held_out)
        return {**self.scoring.scores, "average": average}

    @property
    def rows(self) -> list[str]:
        """`methods`, with the average where the unweighted mean is not the same thing.

        Short records can drag that mean far away, and so make it easy to beat.
        """
        is_same = ranks([self.scores["mean"].sse, self.scores["average"].sse]) == [1, 1]
        return self.methods if is_same else [*self.methods[:2], "average", *self.methods[2:]]

    def duel(self, first: str, second: str) -> Duel:
        duel = self.scoring.duel(first, second)
        return replace(duel, winner=None, loser=None) if duel.saving < DRAW else duel

    @property
    def against_raw(self) -> Duel:
        return self.duel("auto", "mle")

    @property
    def against_no_history(self) -> Duel | None:
        return self.duel("auto", NO_HISTORY) if NO_HISTORY in self.scoring.fits else None

    @property
    def estimate_miss(self) -> float:
        """The mean distance from the second half's rates."""
        return self._mean_miss("auto")

    @property
    def raw_miss(self) -> float:
        return self._mean_miss("mle")

    @cached_property
    def front(self) -> list[Entry]:
        """The scored and qualified who were first by raw rate: at most ten, and at most a quarter.

        Each `estimate` is the one that was scored, so it allows for the held-out difficulty.
        """
        ranking = rank(self.scoring.league, self.scoring.season)
        scored = ranking.frame[ranking.frame["qualified"]].dropna(subset="held_out")
        size = min(TOP_ROWS, len(scored) // 4)
        if size < 2 or ranking.same_raw:
            return []
        # Among equal rates, the longer record is the more telling.
        order = scored.sort_values(["raw", "trials"], ascending=[ranking.better == "lower", False])
        predicted = self.scoring.predictions["auto"]
        return [replace(p, estimate=predicted[p.at]) for p in ranking.entries(order.index[:size])]

    def front_mean(self, column: str) -> float:
        return fmean(getattr(player, column) for player in self.front)

    @property
    def front_closer(self) -> int:
        """For how many of them the estimate beat the raw rate."""
        return sum(abs(p.estimate - p.held_out) < abs(p.raw - p.held_out) for p in self.front)

    def _mean_miss(self, method: str) -> float:
        return float(np.nanmean(np.abs(self.scoring.predictions[method] - self.scoring.held_out)))


@dataclass(frozen=True)
class Contest:
    """This product's projection against Marcel's, by their summed weighted squared errors."""

    ours: float
    marcel: float

    @property
    def winner(self) -> Literal["auto", "marcel"] | None:
        first, second = ranks([self.ours, self.marcel])
        return None if first == second else "auto" if first == 1 else "marcel"

    @property
    def relative(self) -> float:
        return self.ours / self.marcel if self.marcel else np.nan

    @property
    def margin(self) -> float:
        """The gap between them, as a share of Marcel's error."""
        return abs(self.relative - 1)


@dataclass(frozen=True)
class TestedSeason(Contest):
    name: str | None
    players: int
    trials: float

    @property
    def typical_misses(self) -> tuple[float, float]:
        """Our root mean squared error, and Marcel's."""
        return (self.ours / self.trials) ** 0.5, (self.marcel / self.trials) ** 0.5


@dataclass(frozen=True)
class TrackRecord(Contest):
    seasons: list[TestedSeason]

    def wins(self, method: str) -> int:
        return sum(season.winner == method for season in self.seasons)

    @property
    def consistent(self) -> bool:
        """Whether the overall winner won too many seasons for a coin's tosses to explain it."""
        from scipy.stats import binomtest

        won, decided = self.wins(self.winner or ""), self.wins("auto") + self.wins("marcel")
        return 2 * won > decided and binomtest(won, decided).pvalue < LEVEL


def track_record(backtests: Sequence[Backtest]) -> TrackRecord | None:
    """None if no earlier projection could be tested."""
    seasons = []
    for each in backtests:
        ours, marcel = each.scores["auto"], each.scores["marcel"]
        errors = ours.weighted_mse * ours.trials, marcel.weighted_mse * ours.trials
        seasons.append(TestedSeason(*errors, each.target.name, ours.players, ours.trials))
    if not seasons:
        return None
    return TrackRecord(sum(s.ours for s in seasons), sum(s.marcel for s in seasons), seasons)
