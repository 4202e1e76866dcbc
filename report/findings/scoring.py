"""How the estimators did on the second half, and how sure each gap between them is."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from estimators import Comparison, Fit, Score
from estimators.counts import Counts, Floats
from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.diagnostics import ROUNDING, Trend, second_half_noise, trend
from estimators.evaluation.losses import ranks
from report.fitting import NO_HISTORY, League
from report.reading.season import Season

Strength = Literal["clear", "suggestive", "chance", "too few"]
GapVerdict = Literal["clear", "negligible", "chance", "too few"]


@dataclass(frozen=True)
class Gap:
    """How far one estimator's summed loss lies above the lowest."""

    method: str
    test: Comparison

    @property
    def size(self) -> float:
        return self.test.difference

    @property
    def margin(self) -> float:
        """Half the width of its 95% interval, which holds for all the pairs at once."""
        return self.test.upper - self.test.difference

    @property
    def verdict(self) -> GapVerdict:
        """Clear or negligible if it exceeds its margin. See `Comparison` for the other two."""
        if self.test.tie:
            return "too few" if self.test.too_few else "chance"
        return "negligible" if self.test.negligible else "clear"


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
        """How firm the gap is. A suggestive one passes its test alone, but not among all pairs."""
        if not self.winner:
            return "chance"
        if not self.test.tie:
            return "clear"
        if self.test.too_few:
            return "too few"
        return "suggestive" if self.test.p_value < LEVEL else "chance"

    @property
    def negligible(self) -> bool:
        """Whether the gap is real, and yet too small to matter."""
        return bool(self.winner) and self.test.negligible


@dataclass(frozen=True)
class Scoring:
    """Fits to one first half, against its second half."""

    league: League = field(repr=False)
    season: Season
    fits: Mapping[str, Fit]
    scores: Mapping[str, Score]

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Rank 1 has the lowest loss, and equal losses share a rank."""
        places = ranks([score.sse for score in self.scores.values()])
        return dict(zip(self.scores, places, strict=True))

    @cached_property
    def comparisons(self) -> Mapping[tuple[str, str], Comparison]:
        """The paired test of every two estimators, in either order."""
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
    def gaps(self) -> list[Gap]:
        """The same, as a report words them."""
        return [Gap(method, test) for method, test in self.against_best.items()]

    @property
    def gaps_by_verdict(self) -> dict[GapVerdict, list[Gap]]:
        gaps = self.gaps
        return {each: [gap for gap in gaps if gap.verdict == each] for each in get_args(GapVerdict)}

    @property
    def smallest_firm(self) -> Gap | None:
        """The smallest gap that is more than chance explains."""
        return next((gap for gap in self.gaps if not gap.test.tie), None)

    @property
    def larger_but_unsure(self) -> list[str]:
        """The estimators whose gaps are larger than that one, and yet could be chance.

        Each pair has its own margin, so this is no contradiction. It does need explaining.
        """
        if not (firm := self.smallest_firm):
            return []
        unsure = (gap.method for gap in self.gaps if gap.test.tie)
        return [method for method in unsure if self.ranks[method] > self.ranks[firm.method]]

    @property
    def observed_gap(self) -> float:
        """The MLE's mean squared error less the mean's."""
        if self.ranks["mle"] == self.ranks["mean"]:
            return 0.0
        return self.scores["mle"].mse - self.scores["mean"].mse

    @property
    def pairs(self) -> int:
        """How many pairs the p-values are adjusted for."""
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
        """How an estimator stands against the best, in the words of the CSV file."""
        if self.ranks[method] == 1:
            return "best"
        verdict = self.comparisons[method, self.best].verdict
        return "worse" if verdict == "differ" else verdict

    def duel(self, first: str, second: str) -> Duel:
        """Compare two estimators, whatever their ranks among the rest."""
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
