"""A ranking of everyone, short records included, under the names that users' own templates use."""

from functools import cached_property

import numpy as np

from estimators.evaluation.diagnostics import TrialsTrend
from estimators.evaluation.standouts import luck, within_reach
from report.findings.ranking import BOTTOM_ROWS, MAX_TABLE_ROWS, TOP_ROWS, Entry, Ranking, extremes
from report.findings.trust import Trust

_FURTHEST = 3
# In standard errors of the raw rate. Closer than this, a record and its estimate agree.
_SMALLEST_GAP = 0.1


class Standings(Ranking):
    """Templates get their rankings as this class. Ours use only what `Ranking` has."""

    @classmethod
    def of(cls, ranking: Ranking) -> "Standings":
        return cls(ranking.league, ranking.season, ranking.fit, whole=ranking)

    @cached_property
    def table(self) -> list[Entry]:
        return self.entries(self.order[:MAX_TABLE_ROWS])

    @cached_property
    def top(self) -> list[Entry]:
        return self.entries(self.order[:TOP_ROWS])

    @property
    def regular_trials(self) -> float:
        return float(np.ceil(self.threshold))

    @property
    def bottom(self) -> list[Entry]:
        rest = self.order[TOP_ROWS:]
        return self.entries(rest[self.season.trials[rest] >= self.regular_trials][-BOTTOM_ROWS:])

    @property
    def names(self) -> list[str]:
        return self.frame["name"].tolist()

    @property
    def sharing_lead(self) -> int:
        return int((self.frame["rank"].fillna(1) == 1).sum())

    @property
    def rivals(self) -> int:
        """How many others could plausibly equal the first."""
        return within_reach(self.fit, int(self.order[0]))

    @property
    def surely_above(self) -> int:
        return int((self.frame["side"] > 0).sum())

    @property
    def surely_below(self) -> int:
        return int((self.frame["side"] < 0).sum())

    @cached_property
    def _furthest(self) -> list[list[Entry]]:
        gap = luck(self.fit)
        apart = (np.abs(gap) > _SMALLEST_GAP) & (not self.same_raw)
        return [self.entries(side) for side in extremes(gap, apart, _FURTHEST)]

    @property
    def lucky(self) -> list[Entry]:
        """The records furthest above their estimates, whether or not noise explains them."""
        return self._furthest[0]

    @property
    def unlucky(self) -> list[Entry]:
        return self._furthest[1]

    @property
    def featured(self) -> list[Entry]:
        chosen = {p.at: p for p in [*self.top[:3], *self.lucky, *self.unlucky]}
        return sorted(chosen.values(), key=lambda player: player.rank)

    @property
    def featured_scored(self) -> int:
        return sum(not np.isnan(player.held_out) for player in self.featured)

    @property
    def featured_closer(self) -> int:
        """For how many of the featured players the estimate beat the raw rate."""
        return sum(abs(p.estimate - p.held_out) < abs(p.raw - p.held_out) for p in self.featured)

    @property
    def mean_weight(self) -> float:
        return Trust(self).mean_weight

    @property
    def outside_band(self) -> int:
        return Trust(self).outside_band

    @property
    def trend(self) -> TrialsTrend:
        return Trust(self).trend

    @property
    def trend_direction(self) -> int:
        return Trust(self).trend_direction
