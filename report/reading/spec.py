"""A reading of a table, as a value: all that must be known to turn its cells into rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Indices
from report.reading.cells import Cells, joined, numbered
from report.reading.names import WITH_SLUG, has_slugs, one_spelling, without_marks
from report.reading.numbers import Mark, as_whole_numbers
from report.reading.questions import Question
from report.reading.season import Mask, Measure, Reason
from report.reading.table import Source, Table
from report.reading.times import AFTER_THE_DAY, Calendar

# Programs that take years for amounts write 2,019, and sites add a star.
_YEAR_AS_AMOUNT = r"^(?:(1)[,.\pZ]?([89]\d\d)|(2)[,.\pZ]?(0\d\d))(?:[.,]0+|\*)?$"

Counted = Mapping[str, Source]
"""One half's columns by role: first what is counted, and then any size that goes with it."""


@dataclass(frozen=True, eq=False)
class Reading:
    """`propose` makes one, and `apply` follows it."""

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
    in_thirds: frozenset[str] = frozenset()
    """The headings under which 6.1 and 6.2 mean 6⅓ and 6⅔, as for innings."""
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

    questions: Sequence[Question] = ()
    """What the proposal had to leave open."""

    @property
    def outcomes(self) -> bool:
        """Whether a row holds one outcome or one measurement, and no count of trials."""
        return list(self.counts) in (["successes"], ["value"]) and not self.pairs

    @property
    def has_trials(self) -> bool:
        """A second half may have only its rates."""
        return list(self.counts) != ["rate"]

    @property
    def has_test_trials(self) -> bool:
        return bool(self.test_counts) and list(self.test_counts) != ["rate"]

    @property
    def adds_up(self) -> bool:
        """Whether a row could be the sum of others."""
        return self.has_trials and not self.outcomes and self.measure != "effect"

    def heading(self, *roles: str) -> str | None:
        """Of the first of these roles that has a column."""
        sources = (self.labels.get(role) or self.counts.get(role) for role in roles)
        return next(("+".join(source) for source in sources if source), None)

    def label(self, role: str) -> Cells:
        """A role's cells in every row of the table, with one spelling for each thing."""
        source, filled = self.labels[role], role in self.filled_down
        columns = [self.table[heading] for heading in source]
        return self.table.once((role, source, filled), lambda: _label(columns, role, filled))

    @property
    def identity(self) -> tuple[Cells, Mask]:
        """Each row's player, and whether that is an id."""
        if "player" not in self.labels:
            return Cells.of(np.cumsum(self.live), "row"), np.zeros(len(self.table), dtype=bool)
        who = self.labels["player"], self.labels.get("name")
        return self.table.once((who, self.by_id, self.filled_down), lambda: _identify(self))

    def player_seasons(self) -> Indices:
        """A number for each player's label in each season, in every row of the table."""
        return numbered(*(self.label(r).codes for r in ("player", "season") if r in self.labels))

    @cached_property
    def live(self) -> Mask:
        """Which of the table's rows are data."""
        live = np.ones(len(self.table), dtype=bool)
        for at in self.left_out.values():
            live[at] = False
        return live

    def without(self, reason: Reason, rows: Indices | Mask) -> "Reading":
        """A row keeps the first reason for which it was left out."""
        at = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp)
        if not len(at := at[self.live[at]]):
            return self
        at = np.sort(np.concatenate([self.left_out.get(reason, at[:0]), at]))
        return replace(self, left_out={**self.left_out, reason: at})

    def asking(self, *questions: Question) -> "Reading":
        return replace(self, questions=(*self.questions, *questions)) if questions else self


def _label(columns: list[Cells], role: str, filled_down: bool) -> Cells:
    cells = joined(columns)
    if filled_down:
        cells = cells[np.maximum.accumulate(np.arange(len(cells)) * ~cells.matches(""))]
    if role == "season":
        years = cells.replaced(_YEAR_AS_AMOUNT, r"\1\2\3\4")
        return years.replaced(r"^(\d{4})[–—](\d+)$", r"\1-\2").rewritten(as_whole_numbers)
    if role == "period":
        return cells.replaced(AFTER_THE_DAY, "").rewritten(as_whole_numbers)
    if role in ("team", "group"):
        return one_spelling(cells)
    if role in ("player", "name") and has_slugs(cells):
        cells = cells.replaced(WITH_SLUG, r"\2" if role == "player" else r"\1")
    return cells.rewritten(without_marks) if role in ("player", "name") else cells


def _identify(reading: Reading) -> tuple[Cells, Mask]:
    player = reading.label("player")
    if not reading.by_id:
        return one_spelling(player), np.zeros(len(player), dtype=bool)
    # Sites give a negative id to the row for a league's average.
    has_id = ~player.missing & ~player.per_text(lambda each: pc.starts_with(each, "-999"))
    if player[has_id][:200].matches(r"\d+\.0").all():
        player = player.replaced(r"^(\d+)\.0$", r"\1")  # As pandas writes them beside a blank.
    player = one_spelling(player)
    if has_id.all() or "name" not in reading.labels:
        return player, has_id
    # A row without an id goes by its name, which stands for an id only if it has just one.
    name = one_spelling(reading.label("name"))
    known = pd.DataFrame({"name": name.codes, "id": player.codes})[has_id].drop_duplicates()
    only = known.drop_duplicates("name", keep=False).set_index("name").id
    at = np.flatnonzero(~has_id)
    ids = player.texts.take(pa.array(only.reindex(name.codes[at]).astype("Int64")))
    return player.overwritten(at, pc.coalesce(ids, name[at].written())), has_id
