"""Which players each table and chart of a ranking has room for, as positions in the season."""

from dataclasses import dataclass

import numpy as np

from estimators.counts import Indices
from report.findings.ranking import Group, Ranking

TOP_ROWS, BOTTOM_ROWS = 10, 3
MAX_NAMED = 4
"""A sentence names at most this many players."""
MAX_TABLE_ROWS = 5_000
# Page one shows a league of up to this size whole.
_SMALL_LEAGUE = 15
# The full table lists a league of up to the first size whole, and the second number of a larger.
_ON_PAPER = 200, 100
_ON_SCREEN = MAX_TABLE_ROWS, 2_000
# With groups, page one lists this many on each side of their averages.
_STANDOUT_ROWS = 5
# Up to this many groups are charted, each with so many players.
_CHARTED_GROUPS, _CHARTED_IN_A_GROUP = 4, 6


@dataclass(frozen=True)
class FullListing:
    """The players of the full table."""

    ranked: Indices
    unranked: Indices

    def __len__(self) -> int:
        return len(self.ranked) + len(self.unranked)


def clearly(ranking: Ranking, among: Indices, side: int) -> Indices:
    """Those who are very likely ahead of their average (+1) or behind it (−1), furthest first."""
    # Of those who are level, the ones at the very end of a table come first.
    found = among[ranking.frame["side"].to_numpy()[among] == side][::side]
    distance = np.abs(ranking.fit.estimate - ranking.fit.averages)[found]
    return np.asarray(found[np.argsort(-distance.round(12), kind="stable")])


def worth_naming(positions: Indices, allowed: Indices) -> Indices:
    """Of these players, all of a few or else the first few, as far as they are `allowed`."""
    # One fewer is named of many, so that a sentence does not leave out just one.
    most = MAX_NAMED if len(positions) <= MAX_NAMED else MAX_NAMED - 1
    return positions[np.isin(positions, allowed)][:most]


def without_tiny(ranking: Ranking, positions: Indices) -> Indices:
    """These players, less those whose records say too little for a sentence to name them."""
    return positions[~ranking.is_tiny[positions]]


def front_page(ranking: Ranking) -> Indices:
    """The players of page one's table. The sentences above it name nobody else."""
    rows = _standouts(ranking) if ranking.has_groups else _ends_of_league(ranking)
    limit = ranking.league.settings.listed
    if isinstance(limit, int) and limit < len(rows):
        return _both_ends(rows, limit)
    return rows


def charted(ranking: Ranking) -> Indices:
    """The players of page one's chart: those of its table, or both ends of each of a few groups."""
    if ranking.all_equal or len(ranking.groups) > _CHARTED_GROUPS:
        return _nobody()
    if not ranking.has_groups:
        return front_page(ranking)
    return np.concatenate([_both_ends(each.ranked, _CHARTED_IN_A_GROUP) for each in ranking.groups])


def full_listing(ranking: Ranking, on_paper: bool) -> FullListing:
    """Everyone, or in too large a league both ends of each group and then the longest of the rest.

    On paper it is empty if page one already has as many rows, and it has only the unranked if page
    one has all the ranked. On a screen it repeats them, to be searched and sorted.
    """
    rows = _row_limit(ranking, on_paper)
    on_page_one = front_page(ranking)
    if on_paper and len(on_page_one) >= rows:
        return FullListing(_nobody(), _nobody())
    if rows >= len(ranking.ranked):
        unranked = _longest_unranked(ranking, rows - len(ranking.ranked))
        # With groups, page one's table has another order and lacks the plausible ranks.
        repeats_page_one = not ranking.has_groups and np.isin(ranking.ranked, on_page_one).all()
        return FullListing(_nobody() if on_paper and repeats_page_one else ranking.ranked, unranked)
    # A group with fewer than three rows would show nothing of itself.
    groups = [group for group in ranking.groups if len(group.ranked)][: max(rows // 3, 1)]
    shares = _equal_shares(groups, rows)
    ends = [_both_ends(group.ranked, shares[group]) for group in groups]
    return FullListing(np.concatenate(ends), _nobody())


def _ends_of_league(ranking: Ranking) -> Indices:
    ranked = ranking.ranked
    if ranking.count <= _SMALL_LEAGUE:
        return ranking.in_table_order(ranking.order)
    if not len(ranked):
        return _longest_unranked(ranking, TOP_ROWS)
    if len(ranked) <= _SMALL_LEAGUE:
        return ranked
    ends = np.append(ranked[:TOP_ROWS], ranked[-BOTTOM_ROWS:])
    allowed = without_tiny(ranking, ranked)
    to_name = [worth_naming(clearly(ranking, ranked, side), allowed) for side in (+1, -1)]
    return ranking.in_table_order(np.concatenate([ends, *to_name]))


def _standouts(ranking: Ranking) -> Indices:
    """From the furthest ahead of the average to the furthest behind it."""
    ahead = clearly(ranking, ranking.ranked, +1)[:_STANDOUT_ROWS]
    behind = clearly(ranking, ranking.ranked, -1)[:_STANDOUT_ROWS]
    return np.append(ahead, behind[::-1])


def _row_limit(ranking: Ranking, on_paper: bool) -> int:
    asked = ranking.league.settings.listed
    if on_paper and asked:
        return min(ranking.count, MAX_TABLE_ROWS if asked == "all" else asked, MAX_TABLE_ROWS)
    whole, part = _ON_PAPER if on_paper else _ON_SCREEN
    return ranking.count if ranking.count <= whole else part


def _equal_shares(groups: list[Group], rows: int) -> dict[Group, int]:
    """Share out the rows from the smallest group up, so that larger ones get what those leave."""
    shares = {}
    for done, group in enumerate(sorted(groups, key=lambda group: len(group.ranked))):
        shares[group] = min(len(group.ranked), rows // (len(groups) - done))
        rows -= shares[group]
    return shares


def _both_ends(positions: Indices, rows: int) -> Indices:
    if rows >= len(positions):
        return positions
    from_the_end = rows // 2
    return np.append(positions[: rows - from_the_end], positions[len(positions) - from_the_end :])


def _longest_unranked(ranking: Ranking, rows: int) -> Indices:
    unranked = ranking.unranked
    longest = np.argsort(-ranking.season.trials[unranked], kind="stable")[:rows]
    return unranked[np.sort(longest)]


def _nobody() -> Indices:
    return np.empty(0, np.intp)
