"""A reading of a table, as a value: all that must be known to turn its cells into rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Indices
from report.reading.cells import (
    Cells,
    as_cells,
    codes_of,
    is_missing,
    joined,
    matches,
    overwritten,
    per_text,
    replaced,
    rewritten,
    row_texts,
    texts_of,
)
from report.reading.faults import Problem
from report.reading.groups import numbered, varies
from report.reading.names import WITH_SLUG, has_slugs, one_spelling, without_marks
from report.reading.numbers import Mark, as_whole_numbers
from report.reading.season import Mask, Measure, Reason
from report.reading.table import Source, Table, formula
from report.reading.times import AFTER_THE_DAY, Calendar

# Programs that take years for amounts write 2,019, and sites add a star.
_YEAR_AS_AMOUNT = r"^(?:(1)[,.\pZ]?([89]\d\d)|(2)[,.\pZ]?(0\d\d))(?:[.,]0+|\*)?$"

Counted = Mapping[str, Source]
"""One half's columns by role: first what is counted, and then any size that goes with it."""


@dataclass(frozen=True, eq=False)
class Reading:
    """How to read one table. `propose` makes a reading, and `apply` follows it."""

    table: Table

    # Which column has which role.
    labels: Mapping[str, Source]
    """Every role but the counts. With no player, the rows are numbered."""
    counts: Counted
    test_counts: Counted = field(default_factory=dict)
    measure: Measure = "proportion"
    covariates: Sequence[str] = ()
    difficulty: Sequence[str] = ()
    spare: Sequence[str] = ()
    """The columns with no role, which may still be evidence."""
    settled: frozenset[str] = frozenset()
    """The roles and options that the user gave, which no check second-guesses."""

    # How the cells are spelt.
    by_id: bool = False
    """Whether the player column holds ids, so that rows which share one are one person's."""
    pairs: bool = False
    """Whether a cell such as 74-200 holds both counts."""
    success: Sequence[str] = ()
    """The outcomes that are successes, if not the usual words."""
    blanks_are_zero: bool = False
    running_totals: bool = False
    filled_down: frozenset[str] = frozenset()
    """The roles whose label is written only on the first of its rows."""
    logs: bool = False
    """Whether the values are ratios, whose standard errors are those of their logarithms."""
    decimal: Mark = "point"
    divisors: Mapping[str, float] = field(default_factory=dict)
    """By heading, what a rate with no sign is out of: 100 for a percentage."""
    parts_of_one: Mapping[str, int] = field(default_factory=dict)
    """By heading, 3 where the 2 of 6.2 counts thirds of an inning, and 6 where it counts balls."""
    confidence: float = 95
    """The level of the lower and upper limits, in percent."""
    categories: frozenset[str] = frozenset()
    """The covariates and difficulties that are not numbers."""
    calendar: Calendar | None = None

    # Which rows count, and for whom. Rows are known by their position in the table.
    conditions: Sequence[str] = ()
    """Those of `--where`, in words."""
    left_out: Mapping[Reason, Indices] = field(default_factory=dict)
    totals: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    """The rows that hold a player's total, and so name no team."""
    namesakes: "pd.Series[str] | None" = None
    """For the rows of people who share a name, what tells them apart."""

    problems: Sequence[Problem] = ()
    """What the proposal had to leave open."""

    @property
    def outcomes(self) -> bool:
        """Whether a row holds one outcome or one measurement, and no count of trials."""
        return list(self.counts) in (["successes"], ["value"]) and not self.pairs

    @property
    def is_log_of_outcomes(self) -> bool:
        """Whether a row holds one attempt's outcome, such as made or missed."""
        return self.outcomes and self.measure == "proportion"

    @property
    def has_trials(self) -> bool:
        """Whether the trials are known. A second half may have only its rates."""
        return list(self.counts) != ["rate"]

    @property
    def has_test_trials(self) -> bool:
        """Whether the same table holds a second half, with its trials."""
        return bool(self.test_counts) and list(self.test_counts) != ["rate"]

    @property
    def adds_up(self) -> bool:
        """Whether a row could be the sum of others."""
        return self.has_trials and not self.outcomes and self.measure != "effect"

    def heading(self, *roles: str) -> str | None:
        """Return the heading, or the formula, of the first of these roles that has a column."""
        sources = (self.labels.get(role) or self.counts.get(role) for role in roles)
        return next((formula(source) for source in sources if source), None)

    def label(self, role: str) -> Cells:
        """Return a role's cells in every row of the table, with one spelling for each thing."""
        source = self.labels[role]
        filled = role in self.filled_down
        columns = [self.table[heading] for heading in source]
        return self.table.once((role, source, filled), lambda: _label(columns, role, filled))

    @property
    def identity(self) -> tuple[Cells, Mask]:
        """Each row's player, and whether that is an id."""
        if "player" not in self.labels:
            return as_cells(np.cumsum(self.live), "row"), np.zeros(len(self.table), dtype=bool)
        who = self.labels["player"], self.labels.get("name"), self.labels.get("season")
        return self.table.once((who, self.by_id, self.filled_down), lambda: _identify(self))

    def player_seasons(self) -> Indices:
        """Number each player's label in each season, in every row of the table."""
        return numbered(
            *(codes_of(self.label(r)) for r in ("player", "season") if r in self.labels)
        )

    @cached_property
    def live(self) -> Mask:
        """Which of the table's rows are data."""
        live = np.ones(len(self.table), dtype=bool)
        for at in self.left_out.values():
            live[at] = False
        return live

    def without(self, reason: Reason, rows: Indices | Mask) -> "Reading":
        """Leave these rows out. A row keeps the first reason for which it was left out."""
        at = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp)
        if not len(at := at[self.live[at]]):
            return self
        at = np.sort(np.concatenate([self.left_out.get(reason, at[:0]), at]))
        return replace(self, left_out={**self.left_out, reason: at})

    def asking(self, *problems: Problem) -> "Reading":
        """Add questions or faults."""
        return replace(self, problems=(*self.problems, *problems)) if problems else self


def _label(columns: list[Cells], role: str, filled_down: bool) -> Cells:
    cells = joined(columns)
    if filled_down:
        cells = cells.mask(matches(cells, "")).ffill().fillna(cells)
    if role == "season":
        years = replaced(cells, _YEAR_AS_AMOUNT, r"\1\2\3\4")
        return rewritten(replaced(years, r"^(\d{4})[–—](\d+)$", r"\1-\2"), as_whole_numbers)
    if role == "period":
        return rewritten(replaced(cells, AFTER_THE_DAY, ""), as_whole_numbers)
    if role in ("team", "group"):
        return one_spelling(cells)
    if role not in ("player", "name"):
        return cells
    if has_slugs(cells):
        cells = replaced(cells, WITH_SLUG, r"\2" if role == "player" else r"\1")
    return rewritten(cells, without_marks)


def _with_zeros_alike(ids: Cells, season: Cells) -> Cells:
    """Take 0001 for 1, if several ids gain or lose their leading zeros from season to season."""
    bare = replaced(ids, r"^0+(\d+)$", r"\1")
    if len(texts_of(ids)) - len(texts_of(bare)) < 3:
        return ids
    # Two spellings in one season are two ids.
    return ids if varies(numbered(season, bare), ids).any() else bare


def _identify(reading: Reading) -> tuple[Cells, Mask]:
    player = reading.label("player")
    if not reading.by_id:
        return one_spelling(player), np.zeros(len(player), dtype=bool)
    # Sites give a negative id to the row for a league's average.
    has_id = ~is_missing(player) & ~per_text(player, lambda texts: pc.starts_with(texts, "-999"))
    if matches(player[has_id].head(200), r"\d+\.0").all():
        # pandas writes whole numbers so in a column that has a blank.
        player = replaced(player, r"^(\d+)\.0$", r"\1")
    player = one_spelling(player)
    if "season" in reading.labels:
        player = _with_zeros_alike(player, reading.label("season"))
    if has_id.all() or "name" not in reading.labels:
        return player, has_id
    # A row without an id goes by its name, which stands for an id only if it has just one.
    name = one_spelling(reading.label("name"))
    known = pd.DataFrame({"name": codes_of(name), "id": codes_of(player)})[has_id].drop_duplicates()
    only_id = known.drop_duplicates("name", keep=False).set_index("name").id
    unnumbered = name[~has_id]
    ids = texts_of(player).take(pa.array(only_id.reindex(codes_of(unnumbered)).astype("Int64")))
    labels = pc.coalesce(ids, row_texts(unnumbered))
    return overwritten(player, np.flatnonzero(~has_id), labels), has_id
