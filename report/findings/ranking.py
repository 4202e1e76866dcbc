"""Who is best: the league table, who stands out in it, and which of its rows a page shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress
from math import nan
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from estimators import Fit
from estimators.counts import Floats, Indices
from report.fitting import League
from report.reading.season import Mask, Season

VERY_LIKELY = 0.95
TOP_ROWS, BOTTOM_ROWS = 10, 3
# Page one shows a league of up to this size whole, and gives up to this many groups a table each.
_WHOLE_LEAGUE, FEATURED_GROUPS = 15, 4
# A table lists a league of up to the first size whole, and the second number of a larger one.
_ON_PAPER, _ON_SCREEN = (200, 100), (5_000, 2_000)
MAX_TABLE_ROWS = _ON_SCREEN[0]
_CHARTED = 36


@dataclass(frozen=True)
class Entry:
    """One player's row. A number that does not apply is NaN."""

    at: int
    """The position in the season's arrays."""
    name: str
    qualified: bool
    side: int
    """+1 if very likely above the average, −1 if very likely below it, and otherwise 0."""
    successes: float
    trials: float
    raw: float
    estimate: float
    average: float
    team: str | None = None
    group: str | None = None
    rank: int = 1
    """Among everyone in the group. Pages print `qualified_rank`."""
    qualified_rank: float = nan
    rank_lower: float = nan
    rank_upper: float = nan
    chance_best: float = nan
    lower: float = nan
    upper: float = nan
    above_average: float = nan
    held_out: float = nan
    expected: float = nan
    over_expected: float = nan
    next_lower: float = nan
    next_upper: float = nan

    @property
    def below_average(self) -> float:
        return 1 - self.above_average


_FIELDS = {each.name for each in fields(Entry)}


@dataclass(frozen=True)
class Selection:
    """The rows of one table: the ranked from both ends, and then short records."""

    first: list[Entry]
    last: list[Entry]
    skipped: int
    """How many ranked players lie between `first` and `last`."""
    short: list[Entry]

    @property
    def players(self) -> list[Entry]:
        return [*self.first, *self.last, *self.short]


@dataclass(frozen=True, eq=False)
class Ranking:
    """One fit to one view of a season, such as `season.current()`, or to one group in it."""

    league: League = field(repr=False)
    season: Season
    fit: Fit
    rank_intervals: bool = False
    """Whether to find each player's plausible ranks, which cost more than all the rest."""
    members: Indices | None = None
    """The positions of the group's players, or None for everyone."""
    whole: "Ranking | None" = field(default=None, repr=False)
    """The ranking that this one is taken from, whose table it shares."""

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The league table, indexed by position in the season. Namesakes are told apart."""
        if self.whole:
            return self.whole.frame if self.members is None else self.whole.frame.take(self.members)
        table, season = self.league.table(self.season, self.fit, self.rank_intervals), self.season
        above, names = table["above_average"].to_numpy(), table["name"]
        if (is_shared := names.duplicated(keep=False)).any():
            pairs = zip(names[is_shared], table["player"][is_shared], strict=True)
            names = names.copy()
            names[is_shared] = [key if name in key else f"{name} ({key})" for name, key in pairs]
        return table.assign(
            name=names,
            person=pd.Series(season.people, copy=False),
            side=(above >= VERY_LIKELY).astype(np.int8) - (1 - above >= VERY_LIKELY),
            held_out=np.nan if season.test_rate is None else season.test_rate,
        )

    @cached_property
    def groups(self) -> list[Self]:
        """A ranking for each group, the largest first. Without groups, this one alone."""
        if not self.has_groups:
            return [self]
        members = sorted(self.frame.groupby("group").indices.values(), key=len, reverse=True)
        return [replace(self, members=np.asarray(each), whole=self) for each in members]

    @property
    def featured_groups(self) -> list[Self]:
        """Those with a table on page one: all of a few, and none of many."""
        return self.groups if len(self.groups) <= FEATURED_GROUPS else []

    @property
    def group(self) -> str | None:
        return None if self.members is None else str(self.frame["group"].iloc[0])

    @cached_property
    def groups_are_codes(self) -> bool:
        """Whether names such as 1, C or true mean nothing without their column's."""
        names = pd.Series(list(self.season.counts.members), dtype=str).str.lower()
        return bool((names.str.fullmatch(r".{0,3}|\d+|true|false")).mean() > 0.5)

    @property
    def better(self) -> Literal["higher", "lower"] | None:
        """Rank 1 is the highest estimate, unless lower is better."""
        return self.league.better(self.season)

    @property
    def count(self) -> int:
        return len(self.season.players if self.members is None else self.members)

    @cached_property
    def average(self) -> float:
        return self.fit.average if self.members is None else float(self.frame["average"].iloc[0])

    @property
    def next_attempts(self) -> int | None:
        return self.league.settings.attempts

    @property
    def has_groups(self) -> bool:
        return self.season.groups is not None and self.members is None

    @property
    def has_teams(self) -> bool:
        return self.season.teams is not None

    @property
    def has_difficulty(self) -> bool:
        return self.fit.expected is not None

    @property
    def has_history(self) -> bool:
        """Whether earlier seasons got any weight. They get none if they would mislead."""
        return self.fit.moved is not None and bool(self.fit.moved.earlier.any())

    @property
    def has_totals(self) -> bool:
        """Whether a record's total means something: a sum of yards does, and one of scores not."""
        season, counted = self.season, self.league.read.words["success"] != "unit"
        is_measured = season.measure == "mean" and season.statistic_is_rate
        return season.measure != "effect" and (counted or not is_measured)

    def label(self, heading: str) -> str:
        """What to call a column of the data: the user's word, a dataset's, or its heading."""
        words = self.league.settings.words
        given = None if heading in type(words).model_fields else self.league.read.words.get(heading)
        return words.column(heading, given)

    @cached_property
    def all_equal(self) -> bool:
        """Whether nothing sets the players apart, except perhaps the lengths of equal records."""
        return bool(self.frame["rank"].isna().all())

    @property
    def same_raw(self) -> bool:
        return not np.ptp(self.frame["raw"])

    @cached_property
    def order(self) -> Indices:
        """Everyone's positions, from the best estimate to the worst."""
        estimate = self.frame["estimate"].round(12)
        return estimate.sort_values(
            ascending=self.better == "lower", kind="stable"
        ).index.to_numpy()

    @cached_property
    def ranked(self) -> Indices:
        """The positions of those who have a rank, in its order."""
        return self.frame["qualified_rank"].dropna().sort_values(kind="stable").index.to_numpy()

    @cached_property
    def threshold(self) -> float:
        """The trials that qualify a record, whatever its weight."""
        return float(self.league.qualifying_trials(self.season)[self.frame.index].max())

    @property
    def ranks_shorter_records(self) -> bool:
        return bool((self.season.trials[self.ranked] < self.threshold).any())

    @cached_property
    def leaders(self) -> list[Entry]:
        """Whoever ranks first: several if they are level, and nobody if nobody is ranked."""
        return self._sharing(self.ranked[:1])

    @cached_property
    def trailers(self) -> list[Entry]:
        """Whoever ranks last, unless they also rank first."""
        return [each for each in self._sharing(self.ranked[-1:]) if each.qualified_rank > 1]

    @property
    def raw_leader(self) -> Entry | None:
        """Of the ranked, the one with the best raw rate, if that is not shared or ranked first."""
        raw = self.frame["raw"].reindex(self.ranked)
        best = self.entries(
            raw.index[raw == (raw.min() if self.better == "lower" else raw.max())][:2]
        )
        return best[0] if len(best) == 1 and best[0].qualified_rank > 1 else None

    def clearly(self, side: int, limit: int, ranked: bool = True) -> tuple[list[Entry], int]:
        """The ranked, or the rest, who are very likely on one side: the furthest, and how many."""
        among = self.ranked if ranked else self._unranked
        found = among[self._columns["side"][among] == side]
        from_the_top = (side > 0) != (self.better == "lower")
        return self.entries(found[:: 1 if from_the_top else -1][:limit]), len(found)

    @cached_property
    def front_page(self) -> Selection:
        """Everyone in a small league, and otherwise both ends. A group gets half the room."""
        first, last = TOP_ROWS if self.members is None else TOP_ROWS // 2, BOTTOM_ROWS
        if self.count <= _WHOLE_LEAGUE:
            first, last = self.count, 0
        elif len(self.ranked) <= first + last + 2:
            first, last = len(self.ranked) or first, 0
        if isinstance(asked := self.league.settings.listed, int):
            share = max(asked * self.count // len(self.season.players), min(asked, 2))
            if share < first + last:
                return self._both_ends(share)
        return self._select(first, last)

    @property
    def whole_on_front_page(self) -> bool:
        """Whether page one already has as many rows as a PDF is to list."""
        shown = sum(len(each.front_page.players) for each in self.featured_groups)
        return shown >= self._rows(on_paper=True)

    @property
    def charted(self) -> list[list[Entry]]:
        """The rows of page one's chart, in blocks. Of many groups, each one's first player."""
        pages = [each.front_page for each in self.featured_groups]
        blocks = [block for page in pages for block in (page.first, page.last, page.short) if block]
        blocks = blocks or [[p for each in self.groups[: _CHARTED + 1] for p in each.leaders[:1]]]
        return blocks if 0 < sum(map(len, blocks)) <= _CHARTED else []

    def listings(self, on_paper: bool) -> list[tuple[Self, Selection]]:
        """Each group's rows: everyone, or both ends of too large a league.

        Groups get equal shares, so small ones are whole. Of too many, only the largest are listed.
        """
        rows, shares = self._rows(on_paper), {}
        groups = self.groups if rows == self.count else self.groups[: max(rows // 3, 1)]
        sizes = {
            each: len(each.ranked) if rows <= len(self.ranked) else each.count for each in groups
        }
        # From the smallest up, so that the larger groups get what the smaller ones leave.
        for at, each in enumerate(sorted(groups, key=sizes.__getitem__)):
            shares[each] = min(sizes[each], rows // (len(groups) - at))
            rows -= shares[each]
        return [(each, each._both_ends(shares[each])) for each in groups]

    def entries(self, positions: Iterable[int]) -> list[Entry]:
        """The rows of the players at these positions in the season."""
        at = np.fromiter(positions, np.intp)
        rows: list[dict[str, Any]] = [{"at": each} for each in at.tolist()]
        for key, column in self._columns.items() if rows else ():
            values = column[at]
            for row, value in compress(zip(rows, values.tolist(), strict=True), pd.notna(values)):
                row[key] = value
        return [Entry(**row) for row in rows]

    @cached_property
    def _columns(self) -> dict[str, Any]:
        """Everyone's, as arrays: a page looks up many few rows, and `loc` takes 1 ms each time."""
        if self.whole:
            return self.whole._columns
        return {key: self.frame[key].values for key in _FIELDS & set(self.frame)}

    @cached_property
    def _unranked(self) -> Indices:
        return self.order[np.isin(self.order, self.ranked, invert=True)]

    def _rows(self, on_paper: bool) -> int:
        if on_paper and (asked := self.league.settings.listed):
            return min(self.count, MAX_TABLE_ROWS, self.count if asked == "all" else int(asked))
        whole, part = _ON_PAPER if on_paper else _ON_SCREEN
        return self.count if self.count <= whole else part

    def _both_ends(self, rows: int) -> Selection:
        return self._select(rows - rows // 2, rows // 2)

    def _select(self, first: int, last: int) -> Selection:
        """So many of the ranked from each end. The longest short records fill any room left."""
        ranked = self.ranked
        if (spare := first + last - len(ranked)) < 0:
            ends = ranked[:first], ranked[len(ranked) - last :]
            return Selection(self.entries(ends[0]), self.entries(ends[1]), -spare, [])
        longest = self.frame["trials"].drop(ranked).nlargest(spare).index
        short = self._unranked[np.isin(self._unranked, longest)]
        return Selection(self.entries(ranked), [], 0, self.entries(short))

    def _sharing(self, position: Indices) -> list[Entry]:
        rank = self._columns["qualified_rank"]
        return self.entries(self.ranked[rank[self.ranked].isin(rank[position])][:MAX_TABLE_ROWS])


def rank(league: League, season: Season, rank_intervals: bool = False) -> Ranking:
    """Rank one view of a season by `auto`."""
    return Ranking(league, season, league.fit(season, "auto"), rank_intervals)


def extremes(values: Floats, eligible: Mask, rows: int) -> tuple[Indices, Indices]:
    """The positions of the largest positive values and of the largest negative ones."""
    candidates = pd.Series(values)[eligible]
    high, low = candidates[candidates > 0], candidates[candidates < 0]
    return high.nlargest(rows).index.to_numpy(), low.nsmallest(rows).index.to_numpy()
