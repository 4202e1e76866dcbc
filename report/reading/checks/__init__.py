"""Test a reading against the rows that it gives. A check changes nothing: it only asks."""

from collections.abc import Sequence
from dataclasses import replace

from report.errors import UserError
from report.reading.apply import Rows
from report.reading.checks.columns import check_columns
from report.reading.checks.repeats import check_repeats
from report.reading.checks.time import check_restarts, check_second_half
from report.reading.messages import describe_all
from report.reading.questions import Doubt
from report.reading.running_totals import check_running_totals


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
