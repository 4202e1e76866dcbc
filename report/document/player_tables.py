"""The finished tables whose rows are one season's players, or its groups."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from estimators.counts import Indices
from estimators.evaluation.standouts import OUTER_LEVEL
from report.document import markup
from report.document.rates import Rates, span
from report.document.table import Table, text_frame
from report.document.units import Units, number
from report.findings import selection
from report.findings.changes import Changes
from report.findings.difficulty import furthest_from_expected
from report.findings.funnel import Luck, Outliers
from report.findings.headline import chance_above_expected
from report.findings.ranking import Entry, Group, Ranking
from report.findings.sheet import Sheet

_MAX_GROUP_ROWS = 30
_EVERYONE = "All together"
# A web page sorts these columns by their unrounded values, and the others by their text.
_ROUNDED_COLUMNS = (
    *("estimate", "interval", "ranks", "best", "chance", "above_expected"),
    *("raw", "over", "next", "held_out"),
)

Columns = dict[str, tuple[str, Iterable[object]]]
"""The heading and the cells of each column of a table, by its key."""


class Column(NamedTuple):
    """One column of a table of players."""

    heading: str
    write: Callable[..., str]
    """Makes a cell from one player's values of `sources`."""
    sources: tuple[str, ...]
    """Columns of `Ranking.frame`. The first is the unrounded value that it sorts by."""


class FullTables(NamedTuple):
    """The full table, in two parts, and how many players each leaves out for lack of room."""

    ranked: Table
    unranked: Table
    ranked_left_out: int
    unranked_left_out: int

    @property
    def rows(self) -> int:
        return len(self.ranked) + len(self.unranked)


def group_label(ranking: Ranking, units: Units, name: str | None) -> str:
    """A group's name as it stands above its players, or nothing if there are no groups."""
    return markup.upper_first(units.group(name)) if ranking.has_groups and name else ""


class PlayerTables:
    """Makes the tables of one ranking. A table with no rows is false, and is not printed."""

    def __init__(self, ranking: Ranking, rate: Rates, units: Units, is_projection: bool) -> None:
        self._ranking, self._rate, self._units = ranking, rate, units
        self._settings, self._words = ranking.league.settings, ranking.league.read.words
        self._is_projection = is_projection
        self._frame = ranking.frame
        if (chance := chance_above_expected(ranking, rate.decimals)) is not None:
            self._frame = self._frame.assign(above_expected=chance)
        self._columns = self._all_columns()
        self.headings = {key: column.heading for key, column in self._columns.items()}

    def front_page(self) -> Table:
        """Page one's table of players."""
        ranks = [] if self._ranking.has_groups else ["ranks", "best"]
        keys = ["rank", "name", "team", "group", "estimate", "interval", *ranks]
        keys += ["chance", "above_expected", "next", "record", "raw"]
        positions = selection.front_page(self._ranking)
        table = self._players(positions, keys)
        if not self._ranking.has_groups:
            return replace(table, breaks=self._breaks(positions, counts_gaps=True))
        ahead, behind = ("better", "worse") if self._ranking.better else ("above", "below")
        count_ahead = int((self._frame["side"].take(positions) > 0).sum())
        return _in_two_blocks(table, count_ahead, f"Very likely {ahead}", f"Very likely {behind}")

    def groups(self) -> Table:
        """A row for each of the largest groups, if there are groups."""
        groups = self._ranking.groups[:_MAX_GROUP_ROWS] if self._ranking.has_groups else []
        headings = {
            "group": self.headings["group"],
            "count": markup.upper_first(self._words["players"]),
            "threshold": f"{self._units.size_heading} to qualify",
            "ranked": "Ranked",
            "average": "Average",
            "first": "Ranked first",
            "estimate": self.headings["estimate"],
            "best": self.headings["best"],
        }
        if not len(self._ranking.unranked):
            del headings["threshold"], headings["ranked"]
        elif not any(group.threshold for group in groups):
            del headings["threshold"]
        rows = [self._group_row(group) for group in groups]
        cells = text_frame({key: [row[key] for row in rows] for key in headings})
        level = [ranked_first(self._ranking, group) for group in groups if len(group.leaders) > 1]
        return Table(cells, headings, names=["first"], not_names=level)

    def full(self, on_paper: bool) -> FullTables:
        """Everyone there is room for. On paper a record is one column, and groups are headings."""
        ranking = self._ranking
        listing = selection.full_listing(self._ranking, on_paper)
        who = ["name", "team"] if on_paper else ["name", "team", "group"]
        record = ["record"] if on_paper else ["total", "size"]
        rest = ["chance", "above_expected", *record, "raw", "over", "next", "held_out"]

        def listed(positions: Indices, keys: Sequence[str]) -> Table:
            breaks = self._breaks(positions, counts_gaps=True)
            return replace(self._players(positions, keys), breaks=breaks)

        return FullTables(
            listed(listing.ranked, ["rank", *who, "estimate", "interval", "ranks", "best", *rest]),
            listed(listing.unranked, [*who, "estimate", "interval", *rest]),
            ranked_left_out=len(ranking.ranked) - len(listing.ranked),
            unranked_left_out=len(ranking.unranked) - len(listing.unranked),
        )

    def outliers(self, found: Outliers | None) -> Table | None:
        """Everyone outside the funnel's outer limits, unless a sentence names them all."""
        if found is None or found.are_named:
            return None
        half = selection.MAX_TABLE_ROWS // 2
        above, below = found.above[:half], found.below[:half]
        positions = np.append(above, below)
        funnel = self._ranking.league.funnel(self._ranking.fit)
        low, high = funnel.limits(
            funnel.expected[positions], funnel.counts.trials[positions], OUTER_LEVEL
        )
        table = self._players(positions, ["name", "team", "group", "record", "raw"])
        limits: Columns = {"limits": (f"{OUTER_LEVEL:.1%} limits", map(self._rate.span, low, high))}
        table = _with_columns(table, limits)
        return _in_two_blocks(table, len(above), "Above the limits", "Below the limits")

    def luck(self, found: Luck | None) -> Table | None:
        """The records that are least likely, given their estimates."""
        keys = ["name", "team", "record", "raw", "over", "estimate", "held_out"]
        return self._players(found.shown, keys) if found else None

    def over_expected(self) -> Table:
        """Those furthest from the total that was expected of their attempts."""
        keys = ["name", "team", "record", "raw", "expected", "over", "estimate", "rank"]
        return self._players(furthest_from_expected(self._ranking), keys)

    def changes(self, changes: Changes) -> Table:
        """The largest rises, the largest falls, and then the league as a whole."""
        moves = [*changes.rises, *changes.falls]
        positions = np.array([move.now.at for move in moves], np.intp)
        table = self._players(positions, ["name", "team", "group"])
        if not moves:
            return table
        rate, brief, estimate = self._rate, self._units.brief, self.headings["estimate"]
        successes, trials = changes.new_records
        when = "since" if changes.within_season else "now"
        columns: Columns = {
            "record": (
                f"{self.headings['record']} {when}",
                map(brief, successes[positions], trials[positions]),
            ),
            "then": (f"{estimate} then", [rate(move.before.estimate) for move in moves]),
            "estimate": (f"{estimate} now", [rate(move.now.estimate) for move in moves]),
            "change": ("Change", [rate.gap(move.change) for move in moves]),
            "rank_then": ("Rank then", [_place(changes.before, move.before) for move in moves]),
            "rank_now": ("Rank now", [_place(changes.now, move.now) for move in moves]),
        }
        table = _with_columns(table, columns)
        everyone: dict[str, list[str]] = {
            "name": [_EVERYONE],
            "record": ["" if self._units.by_error else brief(successes.sum(), trials.sum())],
            "then": [rate(changes.before.average)],
            "estimate": [rate(changes.now.average)],
            "change": [rate.gap(changes.average_change)],
        }
        cells = pd.concat([table.cells, text_frame(everyone)], ignore_index=True).fillna("")
        return replace(table, cells=cells, values=None, not_names=[_EVERYONE])

    def steps(self, positions: Indices) -> Table | None:
        """What moved these estimates from the average, if the fit can say. Each row adds up."""
        fit, rate = self._ranking.fit, self._rate
        if fit.moved is None or self._ranking.all_equal:
            return None
        average = fit.averages[positions]
        with_peers = average + fit.moved.peers[positions]
        with_earlier = with_peers + fit.moved.earlier[positions]
        estimate = fit.estimate[positions]
        columns: Columns = {
            "average": ("Average", map(rate, average)),
            "peers": ("Peers", map(rate.change, average, with_peers)),
            "earlier": ("Earlier seasons", map(rate.change, with_peers, with_earlier)),
            "own": (self._own_record_heading(), map(rate.change, with_earlier, estimate)),
            "estimate": (self.headings["estimate"], map(rate, estimate)),
            "raw": (self.headings["raw"], map(rate, fit.counts.rate[positions])),
        }
        if not self._ranking.has_history:
            del columns["earlier"]
        return _with_columns(self._players(positions, ["name"]), columns)

    def sheet(self, sheet: Sheet, changes: Sequence[Changes]) -> Table:
        """The players of a sheet, with the change in each estimate since each earlier ranking."""
        positions = sheet.listed
        several_teams = self._ranking.has_teams and self._frame["team"][positions].nunique() > 1
        keys = ["rank", "name", *(["team"] if several_teams else []), "estimate", "interval"]
        keys += ["ranks", "chance", "above_expected", "record", "raw", "over", "next"]
        columns: Columns = {}
        for each in changes:
            if each.within_season and not self._units.by_error:
                successes, trials = (part[positions] for part in each.new_records)
                records = map(self._units.brief, successes, trials)
                columns["new_record"] = (f"{self.headings['record']} since {each.since}", records)
            cells = ["new" if np.isnan(by) else self._rate.gap(by) for by in each.change[positions]]
            key = "since_period" if each.within_season else "since_season"
            columns[key] = (f"Change since {each.since}", cells)
        table = _with_columns(self._players(positions, keys), columns)
        return replace(table, breaks=self._breaks(positions, counts_gaps=False))

    def _players(self, positions: Indices, keys: Sequence[str]) -> Table:
        """A row for each position, with those of the columns that apply to this ranking."""
        rows = self._frame.take(positions)
        columns = {key: self._columns[key] for key in keys if self._applies(key)}
        cells, values = {}, {}
        for key, column in columns.items():
            sources = [_as_list(rows[source]) for source in column.sources]
            cells[key] = map(column.write, *sources)
            if key in _ROUNDED_COLUMNS:
                values[key] = sources[0]
        headings = {key: column.heading for key, column in columns.items()}
        return Table(text_frame(cells), headings, pd.DataFrame(values, dtype=float))

    def _all_columns(self) -> dict[str, Column]:
        """Every column that a table of players may have, by the key that --words renames it by."""
        ranking, rate, units = self._ranking, self._rate, self._units
        best, beating = ("best", "of beating") if ranking.better else ("highest", "above")
        places = max(units.total_decimals, 1)
        columns = {
            "rank": Column("Rank", markup.fixed, ("rank",)),
            "name": Column(markup.upper_first(self._words["player"]), str, ("name",)),
            "team": Column("Team", lambda team: team or "", ("team",)),
            "group": Column(
                markup.upper_first(ranking.label(ranking.season.group_heading or "group")),
                str,
                ("group",),
            ),
            "estimate": Column(
                "Projection" if self._is_projection else "Estimate", rate, ("estimate",)
            ),
            "interval": Column(f"{level_of(ranking)} interval", rate.span, ("lower", "upper")),
            "ranks": Column(
                "Plausible ranks", _span_of(markup.fixed), ("rank_lower", "rank_upper")
            ),
            "best": Column(f"Chance of being {best}", chance_of_best, ("chance_best",)),
            "chance": Column(f"Chance {beating} average", _chance, ("chance_ahead",)),
            "above_expected": Column(
                f"Chance above {number(ranking.season.per)}", _chance, ("above_expected",)
            ),
            "record": Column(units.record_heading, units.brief, ("successes", "trials")),
            "total": Column(units.total_heading, units.total, ("successes",)),
            "size": Column(units.size_heading, units.length, ("trials",)),
            "raw": Column(f"Raw {units.noun}", rate, ("raw",)),
            "expected": Column(
                "Expected", lambda total: markup.fixed(total, places), ("expected",)
            ),
            "over": Column(
                "Over expected",
                lambda total: markup.fixed(total, places, sign=True),
                ("over_expected",),
            ),
            "next": Column(
                f"Next {self._settings.attempts or 0:,}",
                _span_of(units.total),
                ("next_lower", "next_upper"),
            ),
            "held_out": Column(markup.upper_first(self._words["second"]), rate, ("held_out",)),
        }
        for key in columns.keys() - {"name"}:
            heading = self._settings.words.column(key, columns[key].heading)
            columns[key] = columns[key]._replace(heading=heading)
        return columns

    def _applies(self, key: str) -> bool:
        ranking = self._ranking
        conditions = {
            "rank": len(ranking.ranked) > 0,
            "ranks": len(ranking.ranked) > 0,
            "best": len(ranking.ranked) > 0,
            "chance": not ranking.all_equal,
            "total": self._units.has_totals,
            "over": not self._is_projection,
            "held_out": ranking.season.scored > 0,
        }
        has_sources = all(source in self._frame for source in self._columns[key].sources)
        return has_sources and conditions.get(key, True)

    def _breaks(self, positions: Indices, counts_gaps: bool) -> dict[int, str]:
        """The words above each row that starts a group, starts the unranked, or follows a gap."""
        ranking = self._ranking
        place = pd.Index(ranking.ranked).get_indexer(pd.Index(positions))
        groups = self._frame["group"][positions].tolist() if ranking.has_groups else None
        has_both_sorts = (place < 0).any() and (place >= 0).any()
        breaks, previous_label = {}, ""
        for row in range(len(positions)):
            label = group_label(ranking, self._units, groups[row]) if groups else ""
            if place[row] < 0 and has_both_sorts:
                label = f"{label}, not ranked" if label else "Not ranked"
            if label != previous_label:
                breaks[row] = label
            elif counts_gaps and row and (skipped := place[row] - place[row - 1] - 1) > 0:
                breaks[row] = f"{skipped:,} more"
            previous_label = label
        return breaks

    def _group_row(self, group: Group) -> dict[str, str]:
        row = {
            "group": str(group.name),
            "count": markup.fixed(group.count),
            "threshold": self._units.length(group.threshold or math.nan),
            "ranked": markup.fixed(len(group.ranked)),
            "average": self._rate(group.average),
        }
        if not len(group.leaders):
            return row | dict.fromkeys(["first", "estimate", "best"], markup.NO_VALUE)
        (first,) = self._ranking.entries(group.leaders[:1])
        return row | {
            "first": ranked_first(self._ranking, group),
            "estimate": self._rate(first.estimate),
            "best": chance_of_best(first.chance_best) if len(group.ranked) > 1 else markup.NO_VALUE,
        }

    def _own_record_heading(self) -> str:
        if self._is_projection:
            return "Latest season"
        return "This season" if self._ranking.has_history else "Own record"


def table_of(columns: Columns, **options: Any) -> Table:
    """Make a table from its columns. The options are those of `Table`."""
    cells = text_frame({key: cells for key, (_, cells) in columns.items()})
    return Table(cells, {key: heading for key, (heading, _) in columns.items()}, **options)


def ranked_first(ranking: Ranking, group: Group) -> str:
    """A cell with the name of a group's leader, or with how many are level."""
    if len(group.leaders) == 1:
        return str(ranking.frame["name"].iat[group.leaders[0]])
    return f"{len(group.leaders):,} level" if len(group.leaders) else markup.NO_VALUE


def level_of(ranking: Ranking) -> str:
    """The level of a ranking's intervals, such as "95%"."""
    return f"{round(100 * ranking.fit.level, 6):g}%"


def chance_of_best(probability: float) -> str:
    """The chance of being the best. It comes from random draws, so it gets whole percents only."""
    return _chance(round(probability, 2))


def _place(ranking: Ranking, player: Entry) -> str:
    """Such as "3 of 25"."""
    return f"{player.rank:,.0f} of {len(ranking.group_of(player).ranked):,}"


def _chance(probability: float) -> str:
    return markup.NO_VALUE if math.isnan(probability) else markup.chance(probability)


def _span_of(write: Callable[[float], Any]) -> Callable[[float, float], str]:
    return lambda low, high: span(write(low), write(high))


def _as_list(column: "pd.Series[Any]") -> list[Any]:
    """A column's values, with NaN for each missing number, whatever the column's type."""
    if pd.api.types.is_numeric_dtype(column):
        return list(column.to_numpy(float, na_value=np.nan).tolist())
    return column.tolist()


def _with_columns(table: Table, columns: Columns) -> Table:
    """A table with more columns on its right."""
    added = table_of(columns)
    headings = {**table.headings, **added.headings}
    return replace(table, cells=table.cells.join(added.cells), headings=headings)


def _in_two_blocks(table: Table, first_rows: int, first: str, second: str) -> Table:
    """A table with words above its first so many rows, and other words above the rest."""
    breaks = {0: first} if first_rows else {}
    if first_rows < len(table):
        breaks[first_rows] = second
    return replace(table, breaks=breaks)
