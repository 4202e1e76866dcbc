"""Follow a reading: a table's cells become typed rows. Nothing is guessed here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Floats, Indices
from report.reading.cells import Cells, numbered, positions, repeated
from report.reading.counts import read_counts
from report.reading.numbers import Mark, is_text, numbers, rough_numbers
from report.reading.questions import Doubt, Fault, Question, bad_cells, bad_rows
from report.reading.season import Mask, Reason
from report.reading.spec import Reading
from report.reading.table import Table
from report.reading.times import in_time_order
from report.reading.vocabulary import MADE, OUTCOME, meaning, plain


@dataclass(frozen=True, eq=False)
class Rows:
    """A table as one reading has it."""

    table: Table
    reading: Reading
    frame: pd.DataFrame
    """The rows that are data, indexed by position in the table.

    It has `player` and `season` as codes, `has_id`, `successes` and `trials` in the sense of
    `Counts`, and as the file allows `test_successes`, `test_trials`, `rounded`, `period`, `stint`,
    `born`, `team`, `group`, and `covariate 0`, `difficulty 0` and so on. A mean's standard
    deviation gives `within` and `extra_rows`, to be added to its `scatter` and `rows`.
    """
    parts: pd.DataFrame
    """Likewise the rows that a player's total holds, with no counts. They name the teams."""
    players: pa.Array
    """The text of each code in `player`."""
    names: Cells
    """What to call the player in every row of the table."""
    seasons: list[str | None]
    """The name of each code in `season`."""
    questions: list[Question]

    @cached_property
    def at(self) -> Indices:
        return self.frame.index.to_numpy()

    @cached_property
    def by_season(self) -> dict[str | None, pd.DataFrame]:
        """Less any rows whose season is missing or unreadable, which have the code −1."""
        groups: Any = self.frame.groupby("season", sort=False)
        return {self.seasons[code]: own for code, own in groups if code >= 0}

    @cached_property
    def timeline(self) -> dict[str | None, float | None]:
        """Each season's name and time, in time order where the names show one."""
        used = np.flatnonzero(np.bincount(self.frame.season + 1)[1:])
        names = [name for code in used if (name := self.seasons[code])]
        return dict(in_time_order(names).items()) if names else {None: None}

    @cached_property
    def entrant(self) -> Indices:
        """A number for each player in each season."""
        player = self.frame.player.to_numpy()
        return numbered(player, self.frame.season) if len(self.seasons) > 1 else player

    @cached_property
    def has_repeats(self) -> bool:
        """Whether anyone has several rows in a season."""
        return bool(np.bincount(self.entrant).max(initial=0) > 1)

    @cached_property
    def visit(self) -> Indices:
        """A number for each player in each period."""
        return numbered(self.entrant, self.frame.period) if "period" in self.frame else self.entrant

    @cached_property
    def revisited(self) -> Mask:
        """Whether the player has another row in the same period."""
        return repeated(self.visit) if self.has_repeats else np.zeros(len(self.frame), dtype=bool)

    @cached_property
    def occasion(self) -> Indices:
        """Like `visit`, but telling games and stints apart where the file does."""
        games = [self.cells(h).codes for h in self.reading.spare if meaning(h).role == "game"]
        return numbered(self.visit, *games, *self.frame.filter(["stint"]).to_numpy().T)

    @cached_property
    def spare_text(self) -> list[str]:
        return [heading for heading in self.reading.spare if is_text(self.table.sample[heading])]

    @property
    def is_log(self) -> bool:
        return self.reading.outcomes or (self.per_attempt and len(self.frame) > 3)

    @cached_property
    def per_attempt(self) -> bool:
        one_each = self.reading.has_trials and self.frame.trials.max() == 1
        is_counted = self.reading.measure in ("proportion", "mean")
        return bool(one_each and is_counted and not self.reading.test_counts)

    @property
    def doubts(self) -> list[Doubt]:
        return [each for each in self.questions if isinstance(each, Doubt)]

    @property
    def faults(self) -> list[Fault]:
        return [each for each in self.questions if isinstance(each, Fault)]

    @cached_property
    def droppable(self) -> Indices:
        """The rows that are each wrong by themselves, unless most are: then the reading is."""
        faults = [each.rows for each in self.faults if each.droppable]
        bad = self.at[np.isin(self.at, np.concatenate([self.at[:0], *faults]))]
        return bad if 2 * len(bad) < len(self.at) else bad[:0]

    def cells(self, heading: str) -> Cells:
        """A column of the table, in the rows that are data."""
        cells = self.table[heading]
        return cells if len(self.frame) == len(cells) else cells[self.at]

    def seasons_of(self, at: Indices) -> list[str | None]:
        """The season of each of these rows of the table, which need not be data."""
        codes = (
            self.reading.label("season").codes[at] if "season" in self.reading.labels else 0 * at
        )
        return [self.seasons[code] for code in codes]

    def with_parts(self) -> pd.DataFrame:
        """The frame with the parts of each total that is still among the rows."""
        if not len(self.parts):
            return self.frame
        both = pd.concat([self.frame, self.parts])
        visit = numbered(*both.filter(["player", "season", "period"]).to_numpy().T)
        return both[np.isin(visit, visit[: len(self.frame)])].sort_index()

    def clash(
        self, group: Indices, wrong: Mask, why: str, ways: Sequence[str], heading: str | None = None
    ) -> Fault:
        """Each `wrong` row conflicts with one of its group that differs under `heading`."""
        differing = self.cells(heading).codes if heading else self.at

        def partner(row: int) -> int:
            own = np.searchsorted(self.at, row)
            return int(self.at[np.argmax((group == group[own]) & (differing != differing[own]))])

        def cause(row: int) -> str:
            when = ""
            if self.reading.calendar and group is self.visit:
                when = (
                    f" in {self.reading.calendar.heading} {self.reading.label('period').text(row)}"
                )
            return f"both have {self.names.text(row)!r}{when}, {why}"

        return Fault(self.at[wrong], cause, ways, partner=partner)


def apply(reading: Reading) -> Rows:
    """Read a table.

    Parameters
    ----------
    reading : Reading

    Returns
    -------
    Rows
        Cells that cannot be read as the reading says are among its questions.
    """
    table, live, questions = reading.table, reading.live, list(reading.questions)
    columns = read_counts(reading, questions)
    player, has_id = reading.identity
    names = reading.label("name") if "name" in reading.labels else player
    if reading.namesakes is not None:
        at = reading.namesakes.index.to_numpy()
        marks = pa.array(reading.namesakes.tolist(), pa.string())
        keys = pc.binary_join_element_wise(player[at].written(), marks, " ")
        player = player.overwritten(at, keys)
    columns |= {"player": player.codes, "has_id": has_id, "season": np.zeros(len(table), np.int32)}
    seasons: list[str | None] = [None]
    if "season" in reading.labels:
        season = reading.label("season")
        seasons = season.texts.to_pylist()
        questions += bad_rows(season.missing, f"{season.name} is missing")
        # One slip among years would be a season of its own, and leave them all in no order.
        odd = ~season.matches(r"\d.*")
        odd = odd if odd[live].mean() < 0.25 else season.missing
        questions += bad_cells(season, odd & ~season.missing, "which is no season like the others")
        columns["season"] = np.where(odd, -1, season.codes) if odd.any() else season.codes
    if calendar := reading.calendar:
        cells = reading.label("period")
        columns["period"] = cells.looked_up(calendar.moments)
        why = "which is not a half, week, month or date like the others"
        questions += bad_cells(cells, np.isnan(columns["period"]), why)
    if "stint" in reading.labels:
        columns["stint"] = rough_numbers(reading.label("stint"))
    if "born" in reading.labels:
        columns["born"] = _births(reading.label("born"))
    if "team" in reading.labels:
        columns["team"] = _categories(reading.label("team"))
        columns["team"][reading.totals] = None
    if "group" in reading.labels:
        columns["group"] = _categories(group := reading.label("group"), live)
        questions += bad_rows(group.missing, f"the group {group.name} is missing")
    for what, headings in (("covariate", reading.covariates), ("difficulty", reading.difficulty)):
        for number, cells in enumerate(table[heading] for heading in headings):
            is_category = cells.name in reading.categories
            values = _categories(cells, live) if is_category else _amounts(cells, reading.decimal)
            columns[f"{what} {number}"], unread = values, pd.isna(values) & ~cells.missing
            questions += bad_rows(cells.missing, f"the {what} {cells.name} is missing")
            questions += bad_cells(cells, unread, "which is not a number like the others")

    frame = pd.DataFrame(columns, copy=False)
    counts = (name for name in columns if re.search("successes|trials|within|extra", name))
    parts = frame.iloc[reading.left_out.get(Reason.IN_TOTAL, [])].assign(
        **dict.fromkeys(counts, 0.0)
    )
    frame = frame if live.all() else frame[live]
    return Rows(table, reading, frame, parts, player.texts, names, seasons, questions)


def is_age(heading: object) -> bool:
    return plain(str(heading)) == "age"


def _births(cells: Cells) -> Floats:
    """The year of birth, or minus the age, which may be written with its days as 24-101."""
    if is_age(cells.name):
        return -numbers(cells.replaced(r"^(\d+)[-.,]\d{3}$", r"\1"), None)
    return numbers(cells.replaced(r"^.*?((?:18|19|20)\d\d).*$|^.*$", r"\1"), None)


def _categories(cells: Cells, rows: Mask | bool = True) -> pd.Categorical:
    levels = sorted(cells[rows & ~cells.missing].distinct())
    position = cells.per_text(lambda each: positions(each, pa.array(levels, pa.string())))
    return pd.Categorical.from_codes(position, pd.Index(levels, dtype=object))


def _amounts(cells: Cells, mark: Mark) -> Floats:
    """Numbers, with 1 and 0 for yes and no."""
    values = rough_numbers(cells, mark)
    return np.where(np.isnan(values) & cells.matches(OUTCOME), cells.matches(MADE), values)
