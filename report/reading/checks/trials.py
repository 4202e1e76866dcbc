"""No numeric column is left over that could be the trials, or how often an outcome came."""

from collections.abc import Iterable

import numpy as np

from estimators.counts import Floats
from report.errors import quoted
from report.reading.columns.counts import OUTCOME
from report.reading.columns.numbers import NUMERIC, counts_up, is_text, rough_numbers, shows_rate
from report.reading.columns.vocabulary import COUNT_ROLES, NOT_COUNTS, meaning_of, plain
from report.reading.groups import grouped, repeated
from report.reading.problems import column_flag
from report.reading.rows import Rows

# A column cannot be the trials if this many rows should then show two successes, and none does.
_TOO_MANY_DOUBLES = 10
_TALLIES = ("n", "count", "counts", "total", "size", "cases", "attempts", "trials", "shots")


def check_trials(rows: Rows) -> None:
    counts, named = rows.roles.counts, rows.roles.named
    if "frequency" in rows.labels or (not named & {"frequency", "trials"} and _check_tallies(rows)):
        return
    if rows.counts.outcomes and "trials" not in named:
        _check_single_attempts(rows)
    if "rate" in counts and "trials" in counts and "rate" not in named:
        _check_x(rows)
    if "successes" in counts and "trials" in counts and "trials" not in named:
        _check_against_rate(rows)


def _spare_counts(rows: Rows) -> list[int]:
    table = rows.table
    return [
        at
        for at in rows.roles.spare
        if not NOT_COUNTS.fullmatch(plain(table.headings[at].own))
        and meaning_of(table.headings[at]).role in ("", *COUNT_ROLES)
        and table.sample[at].share(NUMERIC) > 0.9
    ]


def _several(rows: Rows, positions: Iterable[int]) -> list[int]:
    """The columns of whole numbers, some of them above 1."""
    samples = {at: np.nan_to_num(rough_numbers(rows.table.sample[at])) for at in positions}
    return [at for at, x in samples.items() if x.max(initial=0) > 1 and not (x % 1).any()]


def _check_tallies(rows: Rows) -> bool:
    """Whether it asked about a table that has a row for each outcome, beside how often it came."""
    table, counts, half = rows.table, rows.roles.counts, rows.counts
    if "successes" not in counts or rows.test_counts:
        return False
    outcome = counts["successes"][0]
    if not half.outcomes and table.sample[outcome].share(OUTCOME) != 1:
        return False
    found = _several(rows, _spare_counts(rows) if half.outcomes else counts.get("trials", ()))
    usual = [each for each in found if plain(table.headers[each]) in _TALLIES]
    worded = is_text(table.sample[outcome])
    if not found or not ((worded and usual) or _has_each_outcome_once(rows, outcome)):
        return False
    at = np.flatnonzero(rows.live)
    headers = [
        column.header
        for column in table.columns((usual or found)[:4])
        if not counts_up(column.header, rough_numbers(column)[at], rows.careers(at))
    ]
    if headers:
        ways = [column_flag("frequency", header) for header in headers]
        ways += [column_flag("trials", header) for header in headers if not worded]
        ways += [column_flag("trials", "none")] * half.outcomes
        rows.doubt(f"{quoted(headers)} could say how often each row's outcome happened", ways)
    return bool(headers)


def _has_each_outcome_once(rows: Rows, outcome: int) -> bool:
    """For a player and period, and within any categories such as home and away."""
    sample, at = rows.table.sample, np.flatnonzero(rows.live)
    categories = [each for each in rows.spare_text if 4 * len(sample[each].values) <= len(at)]
    result, *others = rows.table.columns([outcome, *categories[:4]])
    cell = grouped(rows.by_period(at, rows.careers(at)), *(each.codes[at] for each in others))
    return repeated(cell).mean() > 0.5 and not repeated(grouped(cell, result.codes[at])).any()


def _check_single_attempts(rows: Rows) -> None:
    heading = rows.roles.headings["successes"]
    if is_text(rows.table.sample[rows.roles.counts["successes"][0]]):
        return
    at = np.flatnonzero(rows.live)
    career, spare = rows.careers(at), _several(rows, _spare_counts(rows))
    one_row_each = bool(spare) and repeated(rows.by_period(at, career)).mean() < 0.05
    rivals = []
    for position in spare:
        usual = meaning_of(rows.table.headings[position]).role == "trials"
        made = rows.counts.successes[at]
        numbers = np.nan_to_num(rough_numbers(rows.table.columns([position])[0])[at])
        header = rows.table.headers[position]
        possible = np.mean(numbers >= made) > 0.95 and not counts_up(header, numbers, career)
        likely = usual or (one_row_each and np.median(numbers) <= 10)
        if possible and (likely or _doubles(made, numbers) < _TOO_MANY_DOUBLES):
            rivals.append(header)
    if rivals or not repeated(career).any():
        cause = f"{heading} is only ever 0 or 1, so each row could be one attempt, or the trials "
        cause += f"could be in {quoted(rivals)}"
        rows.doubt(
            cause if repeated(career).any() else f"no column holds trials to go with {heading!r}",
            (column_flag("trials", header) for header in (*rivals[:4], "none")),
        )


def _doubles(made: Floats, trials: Floats) -> float:
    """How many rows should show two successes or more, if these were their trials."""
    trials = np.maximum(trials, 1)
    rate = made.sum() / trials.sum()
    return float(np.sum(1 - (1 - rate) ** trials - trials * rate * (1 - rate) ** (trials - 1)))


def _check_x(rows: Rows) -> None:
    """The lab calls its rate X, and textbooks call the number of successes x."""
    header, half = rows.roles.headings["rate"], rows.counts
    if header not in ("x", "X") or rows.settings.scale:
        return
    column = rows.table.sample[rows.roles.counts["rate"][0]]
    x = rough_numbers(column)
    tried = rough_numbers(rows.table.sample[rows.roles.counts["trials"][0]])
    whole = not (np.nan_to_num(x) % 1).any() and not column.matches(".*%").any()
    if whole and half.trials_known and (x > 1).any() and not (x > tried).any():
        rows.doubt(
            f"{header} could hold successes or percentages",
            (column_flag(role, header) for role in ("successes", "rate")),
        )


def _check_against_rate(rows: Rows) -> None:
    """A rate beside the counts shows which column they were divided by."""
    table, counts = rows.table, rows.roles.counts
    rates = [at for at in rows.roles.spare if meaning_of(table.headings[at]).role == "rate"]
    if not rates or len(counts["successes"]) > 1:
        return
    made = rough_numbers(table.sample[counts["successes"][0]])

    def gives_a_rate(position: int) -> bool:
        tried = rough_numbers(table.sample[position])
        return any(shows_rate(table.sample[at], made, tried) for at in rates)

    if not gives_a_rate(counts["trials"][0]):
        chosen = rows.roles.headings["trials"]
        if rivals := [table.headers[at] for at in _spare_counts(rows) if gives_a_rate(at)]:
            rows.doubt(
                f"the file's own rate is out of {rivals[0]!r}, and not out of {chosen!r}",
                (column_flag("trials", header) for header in (rivals[0], chosen)),
            )
