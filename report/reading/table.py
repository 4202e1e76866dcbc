"""A table of text, as every kind of file is presented to the rest of the reader."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from report.errors import UserError, did_you_mean, quoted
from report.reading.cells import (
    Cells,
    as_cells,
    distinct,
    is_missing,
)
from report.reading.numbers import is_text
from report.reading.vocabulary import COUNT_ROLES, Meaning, meaning, plain, without_tag

T = TypeVar("T")
Source = tuple[str, ...]
"""The headings of one role. Several are added up, or joined if they hold text."""

SAMPLE_ROWS = 2_000
LIMITS = {
    "bytes": 2_000_000_000,
    "rows": 20_000_000,
    "cells in a sheet": 60_000_000,
    "players in a season": 2_000_000,
    "seasons": 500,
    "categories": 500,
}


class Subtracted(str):
    """A heading in a `Source` whose column is taken away from the others, as NO in `Inns-NO`."""


def formula(source: Source) -> str:
    """Write a role's headings as the user would type them."""
    signed = (("-" if isinstance(each, Subtracted) else "+") + each for each in source)
    return "".join(signed)[1:]


def check_limit(path: Path, what: str, found: int) -> None:
    """Raise a UserError if a file has more of something than `LIMITS` allows."""
    if found > LIMITS[what]:
        raise UserError(
            f"{path}: {found:,} {what}, and the limit is {LIMITS[what]:,}. Divide the file."
        )


@dataclass(frozen=True)
class Heading:
    """What stands above a column."""

    own: str
    """The cell itself, without the group above it or a number to tell it from its twin."""
    group: str = ""

    @property
    def word(self) -> str:
        """The heading in lower case, without punctuation."""
        return plain(self.own)

    @cached_property
    def meaning(self) -> Meaning:
        """What it suggests, with the group above it if that says more: "Second half" over "H"."""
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
        return self.once(heading, lambda: as_cells(self.frame[heading], heading))

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return what `make` gives, and keep it for later drafts of the reading."""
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
        """The file and the line of its header, for a message."""
        return f"{self.path}, line {self.header_line}" if self.header_line else str(self.path)

    def is_text(self, heading: str) -> bool:
        """Say whether most of a column's filled cells are no numbers."""
        return self.once(("is text", heading), lambda: is_text(self.sample[heading]))

    def suggested_role(self, heading: str) -> str:
        """Return the role that a heading suggests. Under Procedure, words are no counts."""
        role = self.headings[heading].meaning.role
        return "" if role in COUNT_ROLES and self.is_text(heading) else role

    @cached_property
    def examples(self) -> dict[str, str]:
        """Each column's type and first few values, for a user to choose from."""
        found = {}
        for heading in self.headings:
            cells = self.sample[heading]
            values = ", ".join(each[:20] for each in distinct(cells[~is_missing(cells)])[:3])
            kind = "text" if self.is_text(heading) else "numbers"
            found[heading] = f"{kind}: {values}" if values else "empty"
        return found

    def find(self, typed: str) -> str | None:
        """Return the heading as typed, or else loosely, or else with the group above it."""
        if typed in self.headings:
            return typed
        word = plain(typed)
        alone = [text for text in self.headings if plain(text) == word]
        grouped = [text for text, h in self.headings.items() if plain(h.group + h.own) == word]
        return next((found[0] for found in (alone, grouped) if word and len(found) == 1), None)

    def require(self, typed: str) -> str:
        """Like `find`, but raise a UserError if no single column has the heading."""
        if heading := self.find(typed):
            return heading
        if twins := [h for h, each in self.headings.items() if each.word == plain(typed) != ""]:
            cause = f"{len(twins)} columns are headed {typed!r}. Name one of {quoted(twins)}."
        else:
            hint = did_you_mean(typed, self.headings) or f" It has {quoted(self.headings)}."
            cause = f"no column is headed {typed!r}.{hint}"
        raise UserError(f"{self.place}: {cause}")

    def find_source(self, typed: str) -> Source | None:
        """Return the columns of a formula such as `SB+CS` or `Inns-NO`, if the table has them.

        A heading may itself hold a + or a -. Exact spellings are tried first, so that `H-R` is a
        difference even beside a column headed `HR`.
        """

        def exactly(text: str) -> str | None:
            return text if text in self.headings else None

        def loosely(text: str) -> str | None:
            return exactly(text) if "+" in text else self.find(text)

        return _terms(typed, exactly) or _terms(typed, loosely)

    def require_source(self, typed: str) -> Source:
        """Like `find_source`, but raise a UserError that names a heading which the table lacks."""
        return self.find_source(typed) or tuple(self.require(h.strip()) for h in typed.split("+"))


def _terms(typed: str, find: Callable[[str], str | None]) -> Source | None:
    """Divide a formula at its signs, into headings that `find` knows."""
    if whole := find(typed.strip()):
        return (whole,)
    for sign in re.finditer("[+-]", typed):
        first = find(typed[: sign.start()].strip())
        if first and (rest := _terms(typed[sign.end() :], find)):
            return (first, Subtracted(rest[0]) if sign[0] == "-" else rest[0], *rest[1:])
    return None
