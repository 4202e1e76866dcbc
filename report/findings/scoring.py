"""How the estimators did on the second half, and how sure each gap between them is."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from estimators import Comparison, Fit, Score
from estimators.counts import Counts, Floats
from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.diagnostics import ROUNDING, Trend, second_half_noise, trend
from estimators.evaluation.losses import ranks
from report.fitting import NO_HISTORY, League
from report.reading.season import Season

Strength = Literal["clear", "suggestive", "chance", "too few"]


def strength_of(test: Comparison) -> Strength:
    """How firm a gap is: clear exactly when its adjusted p-value is below 0.05.

    A suggestive gap passes its test alone, but not among all the pairs. There are too few players
    where the test finds no gap and yet allows one loss to be twice the other.
    """
    if not test.tie:
        return "clear"
    if test.too_few:
        return "too few"
    return "suggestive" if test.p_value < LEVEL else "chance"


@dataclass(frozen=True)
class Duel:
    """One estimator against another."""

    winner: str | None
    """None if their losses are equal."""
    loser: str | None
    saving: float
    """The share of the loser's loss that the winner avoids."""
    test: Comparison
    closer: Mapping[str, int]
    """For how many players each is closer to the second half."""

    @property
    def strength(self) -> Strength:
        return strength_of(self.test) if self.winner else "chance"

    @property
    def negligible(self) -> bool:
        """Whether the gap is real, and yet too small to matter."""
        return bool(self.winner) and self.test.negligible

    @property
    def evidence(self) -> Literal["clear", "suggestive", "chance"]:
        """The two tests' bare results, with no allowance for a small field."""
        if not self.winner or self.test.p_value >= LEVEL:
            return "chance"
        return "suggestive" if self.test.tie else "clear"


@dataclass(frozen=True)
class Scoring:
    """Fits to one first half, against its second half."""

    league: League = field(repr=False)
    season: Season
    fits: Mapping[str, Fit]
    scores: Mapping[str, Score]

    @cached_property
    def ranks(self) -> dict[str, int]:
        places = ranks([score.sse for score in self.scores.values()])
        return dict(zip(self.scores, places, strict=True))

    @cached_property
    def comparisons(self) -> Mapping[tuple[str, str], Comparison]:
        if self.season.scored < 2:
            return {}
        return self.league.compare(self.season, list(self.fits.values()))

    @cached_property
    def predictions(self) -> dict[str, Floats]:
        """What is scored: the estimates, at the held-out attempts' difficulty if that is known."""
        return {m: self.league.held_out_prediction(self.season, f) for m, f in self.fits.items()}

    @cached_property
    def trends(self) -> dict[str, Trend]:
        """For each estimator that does not predict one rate for everyone."""
        lines = {m: trend(each, self.held_out) for m, each in self.predictions.items()}
        return {method: line for method, line in lines.items() if not np.isnan(line.slope)}

    @property
    def labels(self) -> dict[str, str]:
        return {method: fit.label for method, fit in self.fits.items()}

    @property
    def held_out(self) -> Floats:
        assert self.season.test_rate is not None
        return self.season.test_rate

    @property
    def leaders(self) -> list[str]:
        """Those with the lowest loss: more than one only if their losses are equal."""
        return [method for method, rank in self.ranks.items() if rank == 1]

    @property
    def best(self) -> str:
        return self.leaders[0]

    @property
    def in_order(self) -> list[str]:
        return sorted(self.ranks, key=self.ranks.__getitem__)

    @property
    def against_best(self) -> dict[str, Comparison]:
        """The test of each estimator that loses more than the best, in order of loss."""
        return {m: self.comparisons[m, self.best] for m in self.in_order if self.ranks[m] > 1}

    @property
    def tied(self) -> list[str]:
        """Those that lose more than the best, but by no more than chance explains."""
        return [method for method, test in self.against_best.items() if test.tie]

    @property
    def beaten(self) -> list[str]:
        return [method for method, test in self.against_best.items() if not test.tie]

    def strength(self, method: str) -> Strength:
        """How firm the gap to the best is, for an estimator that loses more."""
        return strength_of(self.comparisons[method, self.best])

    @property
    def slightly_behind(self) -> list[str]:
        """Those whose gap to the best is real, and yet too small to matter."""
        return [method for method, test in self.against_best.items() if test.negligible]

    def behind(self, *strengths: Strength) -> list[str]:
        """Those whose gap to the best has one of these strengths."""
        return [method for method in self.against_best if self.strength(method) in strengths]

    @property
    def observed_gap(self) -> float:
        """The MLE's mean squared error less the mean's."""
        if self.ranks["mle"] == self.ranks["mean"]:
            return 0.0
        return self.scores["mle"].mse - self.scores["mean"].mse

    @property
    def pairs(self) -> int:
        return len(self.comparisons) // 2

    @cached_property
    def unpredictable(self) -> float:
        """The part of every loss that is expected from noise in the second half."""
        season = self.season
        trials = None if season.test_trials is None else season.test_trials / season.per
        return second_half_noise(with_dispersion(self.league, season), self.held_out, trials)

    @property
    def unpredictable_share(self) -> float | None:
        """Its share of the lowest loss, or None if it would account for all of that."""
        lowest = self.scores[self.best].sse
        return self.unpredictable / lowest if self.unpredictable < lowest else None

    def verdict(self, method: str) -> Literal["best", "tie", "too few", "worse"]:
        if self.ranks[method] == 1:
            return "best"
        verdict = self.comparisons[method, self.best].verdict
        return "worse" if verdict == "differ" else verdict

    def duel(self, first: str, second: str) -> Duel:
        test = self.comparisons[first, second]
        misses = [np.abs(self.predictions[m] - self.held_out) for m in (first, second)]
        closer = {
            first: int(np.count_nonzero(misses[0] < misses[1] - ROUNDING)),
            second: int(np.count_nonzero(misses[1] < misses[0] - ROUNDING)),
        }
        if self.ranks[first] == self.ranks[second]:
            return Duel(None, None, 0.0, test, closer)
        winner, loser = sorted((first, second), key=self.ranks.__getitem__)
        saving = 1 - self.scores[winner].sse / self.scores[loser].sse
        return Duel(winner, loser, saving, test, closer)


def with_dispersion(league: League, season: Season) -> Counts:
    """The first half, with φ from the league's fit. Each diagnostic would fit `auto` for it."""
    if season.counts.known_dispersion:
        return season.counts
    return replace(season.counts, dispersion=league.fit(season, NO_HISTORY).dispersion)


def judge(league: League, season: Season, fits: Mapping[str, Fit]) -> Scoring:
    """Score each fit on the season's second half."""
    scores = {method: league.score(season, fit) for method, fit in fits.items()}
    return Scoring(league, season, fits, scores)
