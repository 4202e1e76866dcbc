"""A few chosen players, seen against the whole league."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from estimators.counts import Indices
from report.findings.headline import SizeTrend, Standouts, find_size_trend, find_standouts
from report.findings.ranking import Entry, Ranking
from report.findings.selection import MAX_TABLE_ROWS

# What fits on one page beside the table.
_MAX_DESCRIBED, _MAX_CHARTED = 3, 14


@dataclass(frozen=True)
class Place:
    """Where one player stands."""

    player: Entry
    out_of: int
    """How many are ranked in the player's group."""
    is_shared: bool


@dataclass(frozen=True)
class HeadToHead:
    """The only two players of a sheet."""

    first: Entry
    second: Entry
    chance: float
    """The chance that the one with the better estimate is truly the better."""


@dataclass(frozen=True)
class Sheet:
    """The claims on the players whom --team and --player choose. They name nobody else."""

    names: Sequence[str]
    """The teams and players that were asked for."""
    count: int
    ranked_count: int
    listed: Indices
    charted: Indices
    places: list[Place]
    """One for each of a very few players. Of more, `standouts` sums up those who are ranked."""
    standouts: Standouts
    head_to_head: HeadToHead | None
    size_trend: SizeTrend | None
    has_transfers: bool
    """Whether any of them played for more than one team."""


def find_sheet(
    ranking: Ranking, chosen: Indices, names: Sequence[str], is_projection: bool
) -> Sheet:
    """Find what to say of the players at the `chosen` positions of a ranking."""
    listed = ranking.in_table_order(chosen)[:MAX_TABLE_ROWS]
    ranked = np.intersect1d(chosen, ranking.ranked)
    standouts = find_standouts(ranking, ranked, listed)
    described = ranking.entries(listed) if len(chosen) <= _MAX_DESCRIBED else []
    is_charted = len(chosen) <= _MAX_CHARTED and not ranking.all_equal
    named = [each for each in described if each.side] if described else standouts.named
    rosters = ranking.season.rosters.values()
    return Sheet(
        names=names,
        count=len(chosen),
        ranked_count=len(ranked),
        listed=listed,
        charted=listed if is_charted else listed[:0],
        places=[_place(ranking, player) for player in described],
        standouts=standouts,
        head_to_head=_head_to_head(ranking, chosen),
        size_trend=find_size_trend(ranking, named, None, is_projection),
        has_transfers=sum(np.isin(roster, chosen).sum() for roster in rosters) > len(chosen),
    )


def _place(ranking: Ranking, player: Entry) -> Place:
    ranks = ranking.frame["rank"].take(ranking.group_of(player).ranked)
    return Place(player, len(ranks), is_shared=bool((ranks == player.rank).sum() > 1))


def _head_to_head(ranking: Ranking, chosen: Indices) -> HeadToHead | None:
    if len(chosen) != 2 or ranking.all_equal:
        return None
    first, second = ranking.entries(ranking.order[np.isin(ranking.order, chosen)])
    higher = ranking.fit.difference(first.at, second.at).chance_higher
    return HeadToHead(first, second, 1 - higher if ranking.better == "lower" else higher)
