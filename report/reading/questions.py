"""What is wrong or unclear in a file, and the options that settle it."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from estimators.counts import Indices
from report.reading.cells import Cells
from report.reading.season import Mask


@dataclass(frozen=True)
class Doubt:
    """A question about a whole file, which stops every season."""

    cause: str
    ways: Sequence[str] = ()

    def __str__(self) -> str:
        return ask(self.cause, self.ways)


@dataclass(frozen=True, eq=False)
class Fault:
    """Rows that are wrong in one way. A fault stops only the seasons that it touches."""

    rows: Indices
    cause: Callable[[int], str]
    """Given the first of the rows."""
    ways: Sequence[str] = ()
    droppable: bool = False
    """Whether each row is wrong by itself, so that `--bad-rows drop` is a way out."""
    partner: Callable[[int], int] | None = None
    """The row that a row conflicts with."""
    advice: str = ""
    """What to do, where no option can be offered as it stands."""


Question = Doubt | Fault
Questions = Iterator[Question]


def bad_rows(
    rows: Mask, cause: str | Callable[[int], str], ways: Sequence[str] = ()
) -> Iterator[Fault]:
    """Rows that are each wrong by themselves."""
    if rows.any():
        said = cause if callable(cause) else lambda _: str(cause)
        yield Fault(np.flatnonzero(rows), said, ways, droppable=True)


def bad_cells(cells: Cells, rows: Mask, why: str, ways: Sequence[str] = ()) -> Iterator[Fault]:
    return bad_rows(rows, lambda row: f"{cells.name} is {cells.text(row)!r}, {why}", ways)


def flag(option: str, value: object) -> str:
    """An option as it can be pasted into a shell, whatever the file put in its value."""
    text = str(value)
    if not re.fullmatch(r"[\w=.,%+/:-]+", text):
        text = shlex.quote(text) if re.search(r'["$`\\]|!(?!=)', text) else f'"{text}"'
    return f"--{option}{'=' if str(value).startswith('-') else ' '}{text}"


def flags(option: str, *values: object) -> list[str]:
    return [flag(option, value) for value in values]


def column_flags(role: str, *headings: object) -> list[str]:
    return [flag("column", f"{role}={heading}") for heading in headings]


def ask(cause: str, ways: Iterable[str] = ()) -> str:
    """A sentence with the cause, and one with the ways out if there are any."""
    listed = " or ".join(dict.fromkeys(ways))
    return f"{cause}. Settle it with {listed}." if listed else f"{cause}."


ADD, SEPARATE = flags("repeats", "add", "separate")
NO_PERIODS = f"--column period=none {ADD}"
NOT_A_PROPORTION = (
    "For another statistic, name its roles with --column ROLE=HEADER: events and exposure, events "
    "and expected, total or value with trials, or value and se"
)
