"""No numeric column is left over that could be the trials."""

import numpy as np

from estimators.counts import Floats
from report.errors import quoted
from report.reading.columns.numbers import NUMERIC, counts_up, half_last_digit, rough_numbers
from report.reading.columns.vocabulary import COUNT_ROLES, NOT_COUNTS, meaning_of, plain
from report.reading.groups import grouped, repeated
from report.reading.problems import column_flag
from report.reading.rows import Rows

# A column cannot be the trials if this many rows should then show two successes, and none does.
_TOO_MANY_DOUBLES = 10


def check_trials(rows: Rows) -> None:
    counts, named = rows.roles.counts, rows.roles.named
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


def _check_single_attempts(rows: Rows) -> None:
    at = np.flatnonzero(rows.live)
    career, made = rows.careers(at), rows.counts.successes[at]
    heading = rows.roles.headings["successes"]
    if rows.table.sample[rows.roles.counts["successes"][0]].share(NUMERIC) < 0.5:
        return
    when = grouped(career, np.nan_to_num(rows.periods.order[at])) if rows.periods else None
    one_row_each = repeated(career if when is None else when).mean() < 0.05
    rivals = []
    for position in _spare_counts(rows):
        usual = meaning_of(rows.table.headings[position]).role == "trials"
        sample = rough_numbers(rows.table.sample[position])
        if np.nanmax(sample, initial=0) < 2 or (np.nan_to_num(sample) % 1).any():
            continue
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
        usable = (tried > 0) & (made > 0)
        share = made[usable] / tried[usable]
        for rate in (table.sample[at] for at in rates if usable.sum() > 1):
            shown, slack = rough_numbers(rate)[usable], half_last_digit(rate)[rate.codes][usable]
            if any(
                np.mean(np.abs(scale * share - shown) <= 1.01 * slack) > 0.9 for scale in (1, 100)
            ):
                return True
        return False

    if not gives_a_rate(counts["trials"][0]):
        chosen = rows.roles.headings["trials"]
        if rivals := [table.headers[at] for at in _spare_counts(rows) if gives_a_rate(at)]:
            rows.doubt(
                f"the file's own rate is out of {rivals[0]!r}, and not out of {chosen!r}",
                (column_flag("trials", header) for header in (rivals[0], chosen)),
            )
