"""Word a table's problems as questions, each with its place in the file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from report.reading.faults import Fault, Problem
from report.reading.messages import first_few
from report.reading.questions import Question, as_message
from report.reading.rows import Rows

_LINES_SHOWN = 6


def questions_about(files: Sequence[Rows], seasons: Sequence[str | None] = ()) -> list[Question]:
    """Return every question that is open, starting with those about a whole file.

    With `seasons`, only the faults that touch one of them are included.
    """
    whole = [worded(rows, each) for rows in files for each in rows.questions]
    faults = [worded(rows, each, seasons) for rows in files for each in _by_line(rows.faults)]
    return [each for each in (*whole, *faults) if each]


def _by_line(faults: Sequence[Fault]) -> list[Fault]:
    return sorted(faults, key=lambda each: each.rows[0])


def describe_faults(files: Sequence[Rows], season: str | None) -> str:
    """Say what is wrong with the rows of one season. It is empty if nothing is."""
    return as_message(questions_about(files, [season]))


def faults_touching(files: Sequence[Rows], season: str | None) -> tuple[Question, ...]:
    """Return the faults that have a row in this season, each worded for the whole file."""
    faults = ((rows, each) for rows in files for each in _by_line(rows.faults))
    questions = (worded(rows, each) for rows, each in faults if worded(rows, each, [season]))
    return tuple(filter(None, questions))


def worded(rows: Rows, problem: Problem, seasons: Sequence[str | None] = ()) -> Question | None:
    """Return a problem as it is put to the user, or None if it touches no row that counts."""
    table = rows.table
    if isinstance(problem, Question):
        return replace(problem, place=str(table.path), columns=table.examples)
    at = everywhere = problem.rows[rows.reading.live[problem.rows]]
    if seasons:
        at = at[pd.Series(rows.seasons_of(at), dtype=object).isin(seasons)]
    if not len(at):
        return None
    lines = table.frame.index
    first = int(at[0])
    unit = "line" if table.header_line else "row"
    place = f"{unit} {lines[first]}"
    if problem.partner:
        one, other = sorted(lines[[first, problem.partner(first)]])
        place = f"{unit}s {one} and {other}"
    extent = []
    if len(at) > (2 if problem.partner else 1):
        listed = first_few(list(map(str, np.unique(lines[at])[:_LINES_SHOWN])))
        extent.append(f"{len(at):,} such rows: {unit}s {listed}")
    if len(everywhere) > len(at):
        extent.append(f"{len(everywhere):,} such rows in the whole file")
    return Question(
        problem.cause(first),
        problem.offers,
        problem.advice,
        problem.pick,
        f"{table.path}, {place}",
        "; ".join(extent),
        about_rows=True,
        columns=table.examples,
    )
