"""Test a reading against the rows that it gives. A check changes nothing: it only asks."""

from collections.abc import Sequence
from dataclasses import replace

from report.reading.checks.columns import check_columns
from report.reading.checks.repeats import check_repeats
from report.reading.checks.running_totals import check_running_totals
from report.reading.checks.time import check_restarts, check_second_half
from report.reading.checks.units import check_levels
from report.reading.faults import Fault, Problem
from report.reading.questions import DROP_BAD_ROWS
from report.reading.rows import Rows


def check(files: Sequence[Rows]) -> None:
    """Add every question about the data and any second-half file to their problems.

    Parameters
    ----------
    files : sequence of Rows
        The data, and then any second half.
    """
    for rows in files:
        rows.problems.extend([*check_columns(rows), *check_levels(rows), *check_repeats(rows)])
        if not rows.questions:
            rows.problems.extend(check_restarts(rows))
    if len(files) > 1:
        files[-1].problems.extend(check_second_half(*files))
    files[-1].problems.extend(check_running_totals(files))
    for rows in files:
        rows.problems[:] = [_with_offer_to_drop(rows, each) for each in rows.problems]


def _with_offer_to_drop(rows: Rows, problem: Problem) -> Problem:
    """Offer `--bad-rows drop`, which can be judged only once all the bad rows are known."""
    is_slip = isinstance(problem, Fault) and problem.droppable and not problem.advice
    is_offered = any(each.options == DROP_BAD_ROWS.options for each in problem.offers)
    if is_slip and len(rows.droppable) and not is_offered:
        return replace(problem, offers=[*problem.offers, DROP_BAD_ROWS])
    return problem
