"""The held-out check: estimates from the first half, against what the second half showed."""

from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from report.findings.ranking import TOP_ROWS, Entry, Ranking
from report.findings.scoring import Duel, Scoring
from report.fitting import NO_HISTORY

# A gap in squared error under this share is a draw.
_NEGLIGIBLE = 0.001


@dataclass(frozen=True)
class Check:
    against_raw: Duel
    against_no_history: Duel | None
    estimate_miss: float
    """The mean distance from the second half's rates."""
    raw_miss: float
    front: list[Entry]
    """The scored regulars who were first by raw rate: at most ten, and at most a quarter.

    Each `estimate` is the one that was scored, so it allows for the held-out difficulty.
    """

    def front_mean(self, column: str) -> float:
        return fmean(getattr(player, column) for player in self.front)

    @property
    def front_closer(self) -> int:
        """For how many of them the estimate beat the raw rate."""
        return sum(abs(p.estimate - p.held_out) < abs(p.raw - p.held_out) for p in self.front)


def check_estimates(first_half: Ranking, scoring: Scoring) -> Check:
    raw = first_half.fit.counts.rate
    scored = np.flatnonzero(first_half.regulars & ~np.isnan(scoring.held_out))
    ahead = raw if first_half.better == "lower" else -raw
    # Among equal rates, the longer record is the more telling.
    order = scored[np.lexsort((-first_half.season.trials[scored], ahead[scored]))]
    size = min(TOP_ROWS, len(scored) // 4) if not first_half.same_raw else 0
    predicted = scoring.predictions["auto"]
    front = first_half.entries(order[:size] if size > 1 else [])
    return Check(
        _duel(scoring, "mle"),
        _duel(scoring, NO_HISTORY) if NO_HISTORY in scoring.fits else None,
        _mean_miss(scoring, "auto"),
        _mean_miss(scoring, "mle"),
        [replace(player, estimate=float(predicted[player.at])) for player in front],
    )


def _mean_miss(scoring: Scoring, method: str) -> float:
    return float(np.nanmean(np.abs(scoring.predictions[method] - scoring.held_out)))


def _duel(scoring: Scoring, rival: str) -> Duel:
    duel = scoring.duel("auto", rival)
    return replace(duel, winner=None, loser=None) if duel.saving < _NEGLIGIBLE else duel
