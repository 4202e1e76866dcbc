"""A table of text, as every kind of file is presented to the rest of the reader."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from report.errors import UserError, did_you_mean, quoted
from report.reading.cells import Cells
from report.reading.vocabulary import COUNT_ROLES, Meaning, meaning, plain, without_tag

T = TypeVar("T")
Source = tuple[str, ...]
"""The headings of one role. Several are added up or joined."""

SAMPLE_ROWS = 2_000
LIMITS = {
    "bytes": 2_000_000_000,
    "rows": 20_000_000,
    "cells in a sheet": 60_000_000,
    "players in a season": 2_000_000,
    "seasons": 500,
    "categories": 500,
}


def check_limit(path: Path, what: str, found: int) -> None:
    if found > LIMITS[what]:
        raise UserError(
            f"{path}: {found:,} {what}, and the limit is {LIMITS[what]:,}. Divide the file."
        )


@dataclass(frozen=True)
class Heading:
    own: str
    """The cell itself, without the group above it or a number to tell it from its twin."""
    group: str = ""

    @property
    def word(self) -> str:
        return plain(self.own)

    @cached_property
    def meaning(self) -> Meaning:
        """With the group above it, if that says more: "Second half" over "H"."""
        grouped = meaning(f"{self.group} {self.own}")
        if grouped.role and self.own:
            return grouped
        untagged = meaning(without_tag(self.own))
        return untagged if untagged.role in COUNT_ROLES else meaning(self.own)


@dataclass(frozen=True, eq=False)
class Table:
    """`table[heading]` gives a column's cells. A row is known by its position, from 0."""

    path: Path
    frame: pd.DataFrame
    """As the file has it, indexed by line number."""
    headings: dict[str, Heading]
    """Under distinct texts, which options name and messages show."""
    header_line: int = 0
    """0 if the file has no lines, as in Parquet."""
    separator: str | None = None
    """None for a workbook or Parquet, whose numbers are not written in any locale."""
    notes: Sequence[str] = ()
    above: Sequence[int] = ()
    """The lines above the header."""
    sections: Sequence[int] = ()
    """The lines at which the same header starts a table again."""
    _made: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, heading: str) -> Cells:
        return self.once(heading, lambda: Cells.of(self.frame[heading], heading))

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What is costly to work out from the cells is kept for the next draft of the reading."""
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    @cached_property
    def sample(self) -> "Table":
        """Enough rows to tell what kind of thing each column holds."""
        if len(self) <= SAMPLE_ROWS:
            return self
        return Table(self.path, self.frame.head(SAMPLE_ROWS), self.headings)

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.header_line}" if self.header_line else str(self.path)

    def find(self, typed: str) -> str | None:
        """The heading as the user typed it, or else loosely, or else with the group above it."""
        if typed in self.headings:
            return typed
        for spelt in (self.headings, (each.group + each.own for each in self.headings.values())):
            pairs = zip(self.headings, map(plain, spelt), strict=True)
            if (
                len(found := [heading for heading, word in pairs if word == plain(typed) != ""])
                == 1
            ):
                return found[0]
        return None

    def require(self, typed: str) -> str:
        if heading := self.find(typed):
            return heading
        if twins := [h for h, each in self.headings.items() if each.word == plain(typed) != ""]:
            cause = f"{len(twins)} columns are headed {typed!r}. Name one of {quoted(twins)}."
        else:
            hint = did_you_mean(typed, self.headings) or f" It has {quoted(self.headings)}."
            cause = f"no column is headed {typed!r}.{hint}"
        raise UserError(f"{self.place}: {cause}")
