"""Test a reading against the rows that it gives. A check changes nothing: it only asks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from estimators.counts import Indices
from report.errors import UserError
from report.reading.apply import Rows
from report.reading.checks.columns import check_columns
from report.reading.checks.repeats import check_repeats
from report.reading.checks.time import check_restarts, check_second_half
from report.reading.questions import Doubt, Fault, ask, flag
from report.reading.running_totals import check_running_totals

_LINES_SHOWN = 5


def checked(files: Sequence[Rows]) -> list[Rows]:
    """Raise every question about the data and any second-half file, all at once.

    Parameters
    ----------
    files : sequence of Rows

    Returns
    -------
    list of Rows
        With the faults that stop only some seasons among their questions.

    Raises
    ------
    UserError
        If there is a doubt about a whole file.
    """
    asked = [[*rows.questions, *check_columns(rows), *check_repeats(rows)] for rows in files]
    for rows, questions in zip(files, asked, strict=True):
        questions += () if any(isinstance(q, Doubt) for q in questions) else check_restarts(rows)
    asked[-1] += check_second_half(files[0], files[1]) if len(files) > 1 else ()
    asked[-1] += check_running_totals(files)
    result = [replace(rows, questions=each) for rows, each in zip(files, asked, strict=True)]
    if any(isinstance(question, Doubt) for each in asked for question in each):
        raise UserError(describe_all(result))
    return result


def describe_all(files: Sequence[Rows]) -> str:
    said = []
    for rows in files:
        if doubts := dict.fromkeys(str(each) for each in rows.questions if isinstance(each, Doubt)):
            said.append(f"{rows.table.path}: {' Also, '.join(doubts)}")
    return " ".join(filter(None, [*said, *map(describe_faults, files)]))


def describe_faults(rows: Rows, season: int | None = None) -> str:
    """The faults of the file, or of the season with this code. Empty if there are none."""
    by_way_out: dict[tuple[str, ...], list[str]] = defaultdict(list)
    faults = [each for each in rows.questions if isinstance(each, Fault)]
    for fault in sorted(faults, key=lambda each: each.rows[0]):
        at = everywhere = fault.rows[rows.reading.live[fault.rows]]
        if season is not None and "season" in rows.reading.labels:
            at = at[rows.reading.label("season").codes[at] == season]
        if len(at):
            drop = [flag("bad-rows", "drop")] * bool(
                fault.droppable and not fault.advice and len(rows.droppable)
            )
            way_out = fault.advice, *fault.ways, *drop
            by_way_out[way_out].append(_describe(rows, fault, at, len(everywhere)))
    sentences = (
        ask(". ".join(filter(None, ["; ".join(dict.fromkeys(causes)), advice])), ways)
        + " Correct the file." * (not ways and not advice)
        for (advice, *ways), causes in by_way_out.items()
    )
    return f"{rows.table.path}, {' Also, '.join(sentences)}" if by_way_out else ""


def _describe(rows: Rows, fault: Fault, at: Indices, in_file: int) -> str:
    lines, first = rows.table.frame.index, int(at[0])
    unit = "line" if rows.table.header_line else "row"
    place = f"{unit} {lines[first]}"
    if fault.partner:
        one, other = sorted(lines[[first, fault.partner(first)]])
        place = f"{unit}s {one} and {other}"
    counts = []
    if len(at) > (2 if fault.partner else 1):
        own = np.unique(lines[at])
        listed = ", ".join(map(str, own[:_LINES_SHOWN])) + ", ..." * (len(own) > _LINES_SHOWN)
        counts.append(f"{len(at):,} such rows: {unit}s {listed}")
    if in_file > len(at):
        counts.append(f"{in_file:,} such rows in the whole file")
    count = f" ({'; '.join(counts)})" if counts else ""
    return f"{place}: {fault.cause(first)}{count}"
