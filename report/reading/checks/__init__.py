"""Test a reading against the rows that it gives. A check changes nothing: it only asks."""

from collections.abc import Sequence

from report.errors import UserError
from report.reading.apply import Rows
from report.reading.checks.columns import check_columns
from report.reading.checks.repeats import check_repeats
from report.reading.checks.time import check_restarts, check_running_totals, check_second_half
from report.reading.messages import describe_all


def check(files: Sequence[Rows]) -> None:
    """Raise every question about the data and any second-half file, all at once.

    Parameters
    ----------
    files : sequence of Rows
        Faults that stop only some seasons are added to their questions.

    Raises
    ------
    UserError
        If there is a doubt about a whole file.
    """
    for rows in files:
        rows.questions.extend([*check_columns(rows), *check_repeats(rows)])
        rows.questions.extend(() if rows.doubts else check_restarts(rows))
    files[-1].questions.extend(check_second_half(*files) if files[1:] else ())
    files[-1].questions.extend(check_running_totals(files))
    if any(rows.doubts for rows in files):
        raise UserError(describe_all(files))
