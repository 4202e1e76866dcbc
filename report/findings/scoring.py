"""How the estimators did on the second half."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from estimators import Comparison, Fit, Score, compare, score
from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.diagnostics import second_half_noise
from estimators.evaluation.losses import ranks, squared_errors
from report.season import Season


@dataclass(frozen=True)
class Duel:
    """One estimator against another."""

    winner: str | None
    """None if their losses are equal."""
    loser: str | None
    saving: float
    """The share of the loser's loss that the winner avoids."""
    evidence: Literal["clear", "suggestive", "chance"]
    """Suggestive evidence passes a test alone, but not the correction for all the pairs."""
    test: Comparison
    closer: Mapping[str, int]
    """For how many players each is closer to the second half."""


@dataclass(frozen=True)
class Scoring:
    scores: Mapping[str, Score]
    ranks: Mapping[str, int]
    comparisons: Mapping[tuple[str, str], Comparison]
    fits: Mapping[str, Fit]
    season: Season

    @property
    def leaders(self) -> list[str]:
        """Those with the lowest loss: more than one only if their losses are equal."""
        return [method for method, rank in self.ranks.items() if rank == 1]

    @property
    def best(self) -> str:
        return self.leaders[0]

    @property
    def tied(self) -> list[str]:
        """Those that lose more than the best, but by no more than chance explains."""
        return [m for m in self.in_order if self.verdict(m) == "tie"]

    @property
    def beaten(self) -> list[str]:
        return [m for m in self.in_order if self.verdict(m) == "worse"]

    @property
    def in_order(self) -> list[str]:
        return sorted(self.ranks, key=self.ranks.__getitem__)

    @property
    def observed_gap(self) -> float:
        """The MLE's mean squared error less the mean's."""
        return self.scores["mle"].mse - self.scores["mean"].mse

    @property
    def pairs(self) -> int:
        return len(self.comparisons) // 2

    @property
    def unpredictable(self) -> float:
        assert self.season.test_rate is not None
        counts = self.fits[self.best].counts
        return second_half_noise(counts, self.season.test_rate, self.season.test_trials)

    def verdict(self, method: str) -> Literal["best", "tie", "worse"]:
        if self.ranks[method] == 1:
            return "best"
        return "tie" if self.comparisons[method, self.best].tie else "worse"

    def duel(self, first: str, second: str) -> Duel:
        assert self.season.test_rate is not None
        test = self.comparisons[first, second]
        errors = [squared_errors(self.fits[m], self.season.test_rate) for m in (first, second)]
        differ = ~np.isclose(errors[0], errors[1], rtol=1e-9, atol=1e-24)
        first_closer = int(np.count_nonzero(differ & (errors[0] < errors[1])))
        closer = {first: first_closer, second: int(differ.sum()) - first_closer}
        if self.ranks[first] == self.ranks[second]:
            return Duel(None, None, 0.0, "chance", test, closer)
        winner, loser = sorted((first, second), key=self.ranks.__getitem__)
        saving = 1 - self.scores[winner].sse / self.scores[loser].sse
        if test.p_value >= LEVEL:
            return Duel(winner, loser, saving, "chance", test, closer)
        return Duel(winner, loser, saving, "suggestive" if test.tie else "clear", test, closer)


def judge(season: Season, fits: Mapping[str, Fit]) -> Scoring:
    assert season.test_rate is not None
    scores = {m: score(fit, season.test_rate, season.test_trials) for m, fit in fits.items()}
    comparisons = compare(list(fits.values()), season.test_rate) if season.scored > 1 else {}
    places = dict(zip(scores, ranks([each.sse for each in scores.values()]), strict=True))
    return Scoring(scores, places, comparisons, fits, season)
