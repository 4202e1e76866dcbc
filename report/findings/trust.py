"""How far raw rates can be trusted, and what moved the estimates away from them."""

import math
from dataclasses import dataclass

import numpy as np

from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.diagnostics import TrialsTrend, trials_trend
from estimators.evaluation.standouts import binomial_band
from report.findings.ranking import Entry, Ranking, extremes

_LEADERS, _MOST_MOVED = 3, 2
_NEARLY_HALF = 0.4


@dataclass(frozen=True)
class Steps:
    """The three steps from the league's rate to one estimate."""

    player: Entry
    peers: float
    earlier: float
    own: float


@dataclass(frozen=True, eq=False)
class Trust:
    ranking: Ranking

    @property
    def half_signal(self) -> int | None:
        """The trials at which a rate is half signal, to two digits. None if none would do."""
        fit = self.ranking.fit
        if not math.isfinite(fit.half_signal):
            return None
        # Where one long record sets the figure, it may hold for nobody else.
        weights = fit.weight[fit.counts.trials >= fit.half_signal]
        if len(weights) and not self.ranking.has_history and np.median(weights) < _NEARLY_HALF:
            return None
        return max(round(float(f"{fit.half_signal:.2g}")), 1)

    @property
    def past_half_signal(self) -> int:
        return int(np.count_nonzero(self.ranking.season.trials >= (self.half_signal or np.inf)))

    @property
    def mean_weight(self) -> float:
        return float(self.ranking.fit.weight.mean())

    @property
    def raw_range(self) -> tuple[float, float]:
        raw = self.ranking.fit.counts.rate
        return float(raw.min()), float(raw.max())

    @property
    def estimate_range(self) -> tuple[float, float]:
        estimate = self.ranking.fit.estimate
        return float(estimate.min()), float(estimate.max())

    @property
    def same_trials(self) -> bool:
        return not np.ptp(self.ranking.season.trials)

    @property
    def outside_band(self) -> int:
        counts = self.ranking.fit.counts
        low, high = binomial_band(self.ranking.average, counts.trials)
        return int(np.count_nonzero((counts.rate < low) | (counts.rate > high)))

    @property
    def trend(self) -> TrialsTrend:
        return trials_trend(self.ranking.fit.counts)

    @property
    def trend_direction(self) -> int:
        """+1 or −1 where rates rise or fall with trials by more than chance, and otherwise 0."""
        trend = self.trend
        return int(np.sign(trend.correlation)) if trend.p_value < LEVEL else 0

    @property
    def allows_for_trials(self) -> bool:
        """Whether peers differ by trials, which they can where rates neither rise nor fall."""
        return self.ranking.fit.parameters.get("trend_used", 0) > 0

    @property
    def notable(self) -> list[Entry]:
        """The first few, and the regulars whose estimates are furthest from their raw rates."""
        ranking = self.ranking
        if ranking.all_equal:
            return []
        gap = (ranking.fit.counts.rate - ranking.fit.estimate).round(12)
        chosen = [
            *ranking.order[:_LEADERS],
            *np.hstack(extremes(gap, ranking.regulars, _MOST_MOVED)),
        ]
        return sorted(ranking.entries(dict.fromkeys(chosen)), key=lambda each: each.rank)

    @property
    def labelled(self) -> list[Entry]:
        """The same less the runners-up, whose names would be written over the first's."""
        return [p for at, p in enumerate(self.notable) if not 0 < at < _LEADERS]

    @property
    def steps(self) -> list[Steps]:
        return steps_to(self.ranking, self.notable)


def steps_to(ranking: Ranking, players: list[Entry]) -> list[Steps]:
    if (moved := ranking.fit.moved) is None:
        return []
    parts = moved.peers, moved.earlier, moved.own
    return [Steps(each, *(float(part[each.at]) for part in parts)) for each in players]
