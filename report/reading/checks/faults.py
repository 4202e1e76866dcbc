"""Say everything that is wrong at once, with counts."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from estimators.counts import Indices
from report.errors import UserError
from report.reading.problems import Fault, ask, flag
from report.reading.rows import Rows
from report.season import Reason

_LINES_SHOWN = 5


def drop_bad_rows(rows: Rows) -> None:
    if rows.settings.bad_rows and _may_drop(rows):
        for fault in (each for each in rows.faults if each.droppable):
            rows.drop(Reason.BAD, fault.rows)


def _may_drop(rows: Rows) -> bool:
    """Where most rows are wrong, it is the reading that is wrong."""
    bad = [each.rows[rows.live[each.rows]] for each in rows.faults if each.droppable]
    return bool(bad and 2 * len(np.unique(np.concatenate(bad))) < rows.live.sum())


def refuse_doubts(files: Sequence[Rows]) -> None:
    if any(rows.doubts for rows in files):
        raise UserError(describe_all(files))


def describe_all(files: Sequence[Rows]) -> str:
    doubts = [f"{rows.table.path}: {' Also, '.join(rows.doubts)}" for rows in files if rows.doubts]
    return " ".join(filter(None, [*doubts, *(describe_faults(rows) for rows in files)]))


def describe_faults(rows: Rows, season: int | None = None) -> str:
    """The faults of the file, or of the season with this code. Empty if there are none."""
    may_drop = _may_drop(rows)
    by_ways: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for fault in sorted(rows.faults, key=lambda each: each.rows[0]):
        everywhere = fault.rows[rows.live[fault.rows]]
        at = everywhere if season is None else everywhere[rows.season[everywhere] == season]
        if len(at):
            ways = (*fault.ways_out, *[flag("bad-rows", "drop")] * (fault.droppable and may_drop))
            by_ways[ways].append(_describe(rows, fault, at, len(everywhere)))
    sentences = (
        ask("; ".join(dict.fromkeys(causes)), ways) + " Correct the file." * (not ways)
        for ways, causes in by_ways.items()
    )
    return f"{rows.table.path}, {' Also, '.join(sentences)}" if by_ways else ""


def _describe(rows: Rows, fault: Fault, at: Indices, in_file: int) -> str:
    unit, first = "line" if rows.table.header_line else "row", int(at[0])
    place = f"{unit} {rows.lines[first]}"
    if fault.partner:
        one, other = sorted(rows.lines[[first, fault.partner(first)]])
        place = f"{unit}s {one} and {other}"
    counts = []
    if len(at) > (2 if fault.partner else 1):
        lines = np.unique(rows.lines[at])
        listed = ", ".join(map(str, lines[:_LINES_SHOWN])) + ", ..." * (len(lines) > _LINES_SHOWN)
        counts.append(f"{len(at):,} such rows: {unit}s {listed}")
    if in_file > len(at):
        counts.append(f"{in_file:,} such rows in the whole file")
    count = f" ({'; '.join(counts)})" if counts else ""
    return f"{place}: {fault.cause(first)}{count}"
