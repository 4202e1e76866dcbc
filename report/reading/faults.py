"""Rows that are wrong. Unlike a question about a whole file, they stop only their own seasons."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from estimators.counts import Indices
from report.reading.cells import Cells
from report.reading.questions import Offer, Pick, Question
from report.reading.season import Mask


@dataclass(frozen=True, eq=False)
class Fault:
    """Rows that are wrong in one way."""

    rows: Indices
    """Their positions in the table."""
    cause: Callable[[int], str]
    """Says what is wrong with one of the rows."""
    offers: Sequence[Offer] = ()
    droppable: bool = False
    """Whether each row is wrong by itself, so that `--bad-rows drop` is a way out."""
    partner: Callable[[int], int] | None = None
    """Gives the row that a row conflicts with."""
    advice: str = ""
    pick: Pick | None = None


Problem = Question | Fault
Problems = Iterator[Problem]


def bad_rows(
    rows: Mask, cause: str | Callable[[int], str], offers: Sequence[Offer] = ()
) -> Iterator[Fault]:
    """Yield a fault for rows that are each wrong by themselves, if there are any."""
    if rows.any():
        said = cause if callable(cause) else lambda _: str(cause)
        yield Fault(np.flatnonzero(rows), said, offers, droppable=True)


def bad_cells(cells: Cells, rows: Mask, why: str, offers: Sequence[Offer] = ()) -> Iterator[Fault]:
    """Like `bad_rows`, with a cause that quotes the cell and then says `why`."""
    return bad_rows(rows, lambda row: f"{cells.name} is {cells.iloc[row]!r}, {why}", offers)
