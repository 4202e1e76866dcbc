"""How far raw rates can be trusted: the funnel, luck, and what moved the estimates."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from estimators.counts import Indices
from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.diagnostics import TrialsTrend, trials_trend
from estimators.evaluation.standouts import Funnel, chance_of_gap, funnel, rate_on_own_attempts
from report.findings.ranking import Entry, Ranking, extremes

INNER, OUTER = 0.95, 0.998
_LEADERS, _MOST_MOVED, _LUCKIEST, _LABELLED = 3, 2, 3, 6
_NEARLY_HALF = 0.4


@dataclass(frozen=True)
class Steps:
    """The three steps from the average to one estimate."""

    player: Entry
    peers: float
    earlier: float
    own: float


@dataclass(frozen=True)
class Outliers:
    """Those beyond one of a funnel's limits."""

    side: int
    """+1 above it, and −1 below."""
    count: int
    furthest: list[Entry]
    """The first few, from the furthest out."""


@dataclass(frozen=True)
class Luck:
    """Records that are further from their estimates than noise would put anyone's."""

    above: list[Entry]
    below: list[Entry]
    count: int
    """How many there are in all, listed or not."""


@dataclass(frozen=True, eq=False)
class Trust:
    """What a reader needs in order to weigh one ranking's raw rates."""

    ranking: Ranking

    @property
    def half_signal(self) -> float | None:
        """The trials at which a rate gets half the weight, to two digits. None if none would do."""
        fit, season = self.ranking.fit, self.ranking.season
        if not 0 < fit.half_signal < math.inf:
            return None
        # Where one long record sets the figure, it may hold for nobody else.
        weights = fit.weight[fit.counts.trials >= fit.half_signal]
        if len(weights) and not self.ranking.has_history and np.median(weights) < _NEARLY_HALF:
            return None
        trials = float(f"{fit.half_signal * season.per:.2g}")
        return trials if (season.trials % 1).any() else max(round(trials), 1)

    @property
    def past_half_signal(self) -> int:
        return int(np.count_nonzero(self.ranking.season.trials >= (self.half_signal or np.inf)))

    @property
    def mean_weight(self) -> float:
        return float(self.ranking.fit.weight.mean())

    @property
    def peers_weight(self) -> float:
        """The share of a covariate's effect on true rates that reaches an average estimate."""
        model = self.ranking.fit.shrinkage.model
        return float(model.peers.weight.mean()) if model else math.nan

    @property
    def leans_on_history(self) -> tuple[float, float] | None:
        """Among the ranked, this season's mean weight and earlier ones', if that is the larger."""
        model, ranked = self.ranking.fit.shrinkage.model, self.ranking.ranked
        if model is None or not len(ranked):
            return None
        own, earlier = (float(each.weight[ranked].mean()) for each in (model.own, model.earlier))
        return (own, earlier) if earlier > own else None

    @property
    def noise_is_unknown(self) -> bool:
        """Whether the data holds means alone, with no word on how one player's values vary."""
        season = self.ranking.season
        return season.measure == "mean" and season.counts.known_dispersion is None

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

    @cached_property
    def trend(self) -> TrialsTrend:
        return trials_trend(self.ranking.fit.counts)

    @property
    def trend_direction(self) -> int:
        """+1 or −1 where raw rates rise or fall with trials by more than chance, and else 0."""
        return int(np.sign(self.trend.correlation)) if self.trend.p_value < LEVEL else 0

    @property
    def allows_for_trials(self) -> bool:
        """Whether the rate that an estimate is drawn towards depends on the number of trials."""
        return self.ranking.fit.parameters.get("trend_used", 0) > 0

    @cached_property
    def funnel(self) -> Funnel:
        return funnel(self.ranking.fit)

    @property
    def expectations_differ(self) -> bool:
        """Whether difficulty, groups or covariates give the players different expected rates."""
        return bool(np.ptp(self.funnel.expected))

    @cached_property
    def far_out(self) -> list[Outliers]:
        """Outside the outer limits."""
        return self._outliers(self._sides[OUTER])

    @cached_property
    def just_out(self) -> list[Outliers]:
        """Between the inner limits and the outer."""
        return self._outliers(self._sides[INNER] - self._sides[OUTER])

    @property
    def outside_band(self) -> int:
        """How many are outside the inner limits, if those allow for chance alone."""
        return int(np.count_nonzero(self.funnel.beyond(INNER, spread=False)))

    @cached_property
    def luck(self) -> Luck:
        fit = self.ranking.fit
        rate = rate_on_own_attempts(fit)
        chance = chance_of_gap(fit.counts, rate, fit.dispersion)
        beyond_noise = (chance < LEVEL) & (not self.ranking.same_raw)
        surprise = -np.log(np.maximum(chance, 1e-300)) * np.sign(fit.counts.rate - rate)
        above, below = map(self.ranking.entries, extremes(surprise, beyond_noise, _LUCKIEST))
        return Luck(above, below, int(beyond_noise.sum()))

    @property
    def notable(self) -> list[Entry]:
        """The first few, and the ranked whose estimates are furthest from their raw rates."""
        ranking = self.ranking
        if ranking.all_equal:
            return []
        gap = (ranking.fit.counts.rate - ranking.fit.estimate).round(12)
        moved = extremes(gap, ranking.frame["qualified"].to_numpy(), _MOST_MOVED)
        chosen = np.isin(ranking.order, np.hstack([ranking.ranked[:_LEADERS], *moved]))
        return ranking.entries(ranking.order[chosen])

    @property
    def labelled(self) -> list[Entry]:
        """The same less the runners-up, whose names would be written over the first's."""
        return [p for at, p in enumerate(self.notable) if not 0 < at < _LEADERS]

    @property
    def steps(self) -> list[Steps]:
        return steps_to(self.ranking, self.notable)

    @cached_property
    def _sides(self) -> dict[float, Indices]:
        return {level: self.funnel.beyond(level) for level in (INNER, OUTER)}

    def _outliers(self, sides: Indices) -> list[Outliers]:
        found, counts = [], self.ranking.fit.counts
        for side in (1, -1):
            if len(at := np.flatnonzero(sides == side)):
                expected = self.funnel.expected[at]
                low, high = self.funnel.limits(expected, counts.trials[at], INNER)
                distance = pd.Series(np.abs(counts.rate[at] - expected) / (high - low), at)
                furthest = self.ranking.entries(distance.nlargest(_LABELLED).index)
                found.append(Outliers(side, len(at), furthest))
        return found


def steps_to(ranking: Ranking, players: list[Entry]) -> list[Steps]:
    """What moved each of these players' estimates, if the fit can say."""
    if (moved := ranking.fit.moved) is None:
        return []
    return [Steps(each, *(float(part[each.at]) for part in moved)) for each in players]
