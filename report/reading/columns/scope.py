"""What reading a column needs to know of its file, and where it reports what it finds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from estimators.counts import Indices
from report.reading.problems import Fault, ask
from report.reading.table import Column, Table
from report.season import Mask, Reason
from report.settings import Settings


@dataclass
class Scope:
    table: Table
    settings: Settings
    live: Mask
    """The rows that are data. The others are no evidence of anything, and have no faults."""
    mark: str | None = None
    """The decimal mark, if it is known."""
    dropped: dict[Reason, Indices] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Questions about the whole file. Reading goes on, so that all are asked at once."""

    def drop(self, reason: Reason, rows: Mask | Indices) -> None:
        at = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows.astype(np.intp)
        if len(at := at[self.live[at]]):
            self.dropped[reason] = np.union1d(self.dropped.get(reason, at), at)
            self.live[at] = False

    def bad(self, rows: Mask, cause: Callable[[int], str], ways_out: Iterable[str] = ()) -> None:
        """Rows that are each wrong by themselves."""
        if len(at := np.flatnonzero(rows & self.live)):
            self.faults.append(Fault(at, cause, list(ways_out), droppable=True))

    def bad_cells(self, column: Column, rows: Mask, why: str, ways_out: Iterable[str] = ()) -> None:
        self.bad(rows, lambda row: f"{column.header} is {column.cell(row)!r}, {why}", ways_out)

    def doubt(self, cause: str, ways_out: Iterable[str] = ()) -> None:
        if (sentence := ask(cause, ways_out)) not in self.doubts:
            self.doubts.append(sentence)
