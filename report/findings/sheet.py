"""A few chosen players, seen against the whole league."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from estimators.counts import Indices
from estimators.forecasts import Difference
from report.findings.changes import Changes
from report.findings.ranking import MAX_TABLE_ROWS, Entry, Ranking
from report.findings.trust import Steps, steps_to

# What fits on one page beside the table.
_DESCRIBED, _CHARTED = 3, 14


@dataclass(frozen=True, eq=False)
class Sheet:
    ranking: Ranking
    chosen: Indices
    names: Sequence[str]
    """The teams and players that were asked for."""
    changes: Sequence[Changes] = ()

    @cached_property
    def rows(self) -> Indices:
        """The chosen players' positions, in order of rank."""
        return self.ranking.order[np.isin(self.ranking.order, self.chosen)]

    @cached_property
    def players(self) -> list[Entry]:
        return self.ranking.entries(self.rows[:MAX_TABLE_ROWS])

    @property
    def described(self) -> list[Entry]:
        """Those who get a paragraph each: everyone, or nobody."""
        return self.players if len(self.rows) <= _DESCRIBED else []

    @property
    def charted(self) -> list[Entry]:
        return self.players if len(self.rows) <= _CHARTED else []

    @property
    def steps(self) -> list[Steps]:
        return steps_to(self.ranking, self.described)

    @property
    def difference(self) -> Difference | None:
        """Where there are just two: the higher estimate's true rate, less the other's."""
        if len(self.rows) != 2 or self.ranking.all_equal:
            return None
        return self.ranking.fit.difference(
            *map(int, self.rows[:: -1 if self.ranking.better == "lower" else 1])
        )

    @property
    def several_teams(self) -> bool:
        return len({player.team for player in self.players}) > 1

    @property
    def moved_teams(self) -> bool:
        """Whether any of them played for more than one team."""
        rosters = self.ranking.season.rosters.values()
        return bool(rosters) and np.isin(np.concatenate(list(rosters)), self.rows).sum() > len(
            self.rows
        )

    def shares_rank(self, player: Entry) -> bool:
        return int(np.count_nonzero(self.ranking.ranks == player.rank)) > 1

    @property
    def surely_above(self) -> int:
        return int(np.count_nonzero(self.ranking.sides[self.rows] > 0))

    @property
    def surely_below(self) -> int:
        return int(np.count_nonzero(self.ranking.sides[self.rows] < 0))
