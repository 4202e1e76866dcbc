"""The held-out check: estimates from the first half, against what the second half showed."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

import numpy as np

from estimators import LAB
from report.findings.analysis import MIN_FITTED, MIN_SCORED, Analysis, analyse
from report.findings.ranking import TOP_ROWS, Entry, rank
from report.findings.scoring import Duel, Scoring
from report.fitting import NO_HISTORY, League
from report.season import Season

# A gap in squared error under this share is a draw.
DRAW = 0.001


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
    """The raw rate, the league's average, our estimate, and whatever --also adds."""
    return list(dict.fromkeys(["mle", "mean", "auto", *league.extra]))


@dataclass(frozen=True)
class Check:
    """One season's back-test."""

    scoring: Scoring

    @property
    def methods(self) -> list[str]:
        return shown_methods(self.scoring.league)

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
