"""A few chosen players, seen against the whole league."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from estimators.counts import Indices
from estimators.ranking import Difference
from report.findings.changes import Changes
from report.findings.ranking import MAX_TABLE_ROWS, Entry, Ranking
from report.findings.trust import Steps, steps_to

# What fits on one page beside the table.
_DESCRIBED, _CHARTED = 3, 14


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows of a ranking that --team and --player choose."""

    ranking: Ranking
    chosen: Indices
    names: Sequence[str]
    """The teams and players that were asked for."""
    changes: Sequence[Changes] = ()

    @cached_property
    def rows(self) -> Indices:
        """The chosen players' positions, from the best estimate to the worst."""
        return self.ranking.order[np.isin(self.ranking.order, self.chosen)]

    @cached_property
    def players(self) -> list[Entry]:
        return self.ranking.entries(self.rows[:MAX_TABLE_ROWS])

    @property
    def blocks(self) -> list[list[Entry]]:
        """The same players by group, each group's short records after its ranked ones."""
        ordered = sorted(self.players, key=_block)
        return [list(block) for _, block in groupby(ordered, _block)]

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
        return sum(np.isin(roster, self.rows).sum() for roster in rosters) > len(self.rows)

    def field_of(self, player: Entry) -> Ranking:
        """The ranking that the player is in: the league's, or the group's."""
        return next(each for each in self.ranking.groups if each.group == player.group)

    def shares_rank(self, player: Entry, column: str = "rank") -> bool:
        return int((self.field_of(player).frame[column] == getattr(player, column)).sum()) > 1

    @property
    def surely_above(self) -> int:
        return sum(player.side > 0 for player in self.players)

    @property
    def surely_below(self) -> int:
        return sum(player.side < 0 for player in self.players)


def _block(player: Entry) -> tuple[str, bool]:
    return player.group or "", not player.qualified
