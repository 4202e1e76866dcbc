"""The fault of two rows that cannot both be counted as they stand."""

import numpy as np

from estimators.counts import Indices
from report.reading.problems import Fault, flag
from report.reading.rows import Rows
from report.season import Mask

ADD, SEPARATE = flag("repeats", "add"), flag("repeats", "separate")


def refuse_pairs(
    rows: Rows,
    at: Indices,
    group: Indices,
    wrong: Mask,
    why: str,
    ways_out: list[str],
    differing: Indices | None = None,
) -> None:
    """Each `wrong` row conflicts with another of its group: one that differs in `differing`."""
    if not wrong.any():
        return
    who = rows.name

    def cause(row: int) -> str:
        period = rows.periods.column if rows.periods else None
        same = period and period.codes[row] == period.codes[partner(row)]
        when = f" in {period.header} {period.cell(row)}" if period and same else ""
        return f"both have {who.cell(row)!r}{when}, {why}"

    def partner(row: int) -> int:
        own = np.searchsorted(at, row)
        other = at != row if differing is None else differing != differing[own]
        return int(at[(group == group[own]) & other][0])

    rows.faults.append(Fault(at[wrong], cause, ways_out, partner=partner))
