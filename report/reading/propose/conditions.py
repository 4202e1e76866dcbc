"""Leave out the rows that the conditions of `--where` exclude."""

import operator
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from report.errors import UserError, did_you_mean, quoted
from report.reading.cells import (
    BLANK,
    MISSING,
    Cells,
    as_cells,
    distinct,
    is_missing,
    looked_up,
    matches,
    texts_of,
)
from report.reading.faults import bad_cells
from report.reading.numbers import is_text, rough_numbers
from report.reading.questions import Unsettled
from report.reading.season import Mask, Reason
from report.reading.spec import Reading
from report.reading.table import SAMPLE_ROWS, Table, formula
from report.reading.timeline import in_time_order
from report.reading.times import Style, date_order, parse_period, parse_periods
from report.reading.vocabulary import SUMMARY_PERIOD
from report.settings.reading import OPERATOR, ReadingSettings

_COMPARISONS = {
    "<": (operator.lt, "below {}"),
    "<=": (operator.le, "at most {}"),
    ">": (operator.gt, "above {}"),
    ">=": (operator.ge, "at least {}"),
}


class _Condition(NamedTuple):
    heading: str
    sign: str
    value: str


def _condition_on(table: Table, typed: str) -> _Condition | None:
    """Take a condition apart, if the table has its column. A heading may hold a sign too."""
    splits = [
        _Condition(typed[: sign.start()].strip(), sign[0], typed[sign.end() :].strip())
        for sign in OPERATOR.finditer(typed)
    ]
    exact = [each for each in splits if each.heading in table.headings]
    name, sign, value = exact[-1] if exact else splits[0]
    source = table.find_source(name)
    return _Condition(formula(source), sign.replace("==", "="), value) if source else None


def check_conditions(tables: Sequence[Table], where: Sequence[str]) -> None:
    """Raise a UserError for a condition whose column is in none of the tables."""
    for typed in where:
        if not any(_condition_on(table, typed) for table in tables):
            tables[0].require(OPERATOR.split(typed)[0].strip())


def with_conditions(reading: Reading, options: ReadingSettings) -> Reading:
    """Apply `--where`. The values that one column is to equal are alternatives."""
    values_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    for typed in options.where:
        if condition := _condition_on(reading.table, typed):
            values_of[condition.heading, condition.sign].append(condition.value)
    for (heading, sign), values in values_of.items():
        if sign in _COMPARISONS:
            for value in values:
                reading = _with_comparison(reading, _Condition(heading, sign, value), options)
        else:
            reading = _with_equality(reading, heading, sign, values, bool(options.test))
    return reading


def _cells_and_role(reading: Reading, heading: str) -> tuple[Cells, str | None]:
    """Return a column as its role spells it, so that season 2019.0 is 2019."""
    roles = [role for role, source in reading.labels.items() if formula(source) == heading]
    role = "name" if "name" in roles else next(iter(roles), None)
    # Joined columns can be named only as the role that joins them has them.
    return reading.label(role) if role else reading.table[reading.table.require(heading)], role


def _keeping(reading: Reading, rows: Mask, in_words: str) -> Reading:
    reading = replace(reading, conditions=[*reading.conditions, in_words])
    return reading.without(Reason.UNWANTED, ~rows)


def _with_equality(
    reading: Reading, heading: str, sign: str, values: Sequence[str], has_two_files: bool
) -> Reading:
    cells, _ = _cells_and_role(reading, heading)
    is_counted = any(heading in source for source in reading.counts.values())
    blank = BLANK if is_text(cells.head(SAMPLE_ROWS)) and not is_counted else MISSING
    equal = np.zeros(len(cells), dtype=bool)
    for value in values:
        pattern = re.escape(value) + (r"(\.0+)?" if value.isdigit() else "")
        found = matches(cells, pattern or blank)
        # A value to exclude may be in only one of two files.
        if not found.any() and (sign == "=" or not has_two_files):
            seen = texts_of(cells)[:5000].to_pylist()
            hint = did_you_mean(value, seen) or f" It has {quoted(seen)}."
            raise UserError(f"{reading.table.path}: {heading} is never {value!r}.{hint}")
        equal |= found
    listed = " or ".join(value or "blank" for value in values)
    if sign == "=":
        return _keeping(reading, equal, f"“{heading}” equal to {listed}")
    return _keeping(reading, ~equal, f"“{heading}” other than {listed}")


def _with_comparison(reading: Reading, condition: _Condition, options: ReadingSettings) -> Reading:
    table, (compare, wording) = reading.table, _COMPARISONS[condition.sign]
    cells, role = _cells_and_role(reading, condition.heading)
    # Semicolons separate columns where the comma is the decimal mark.
    own = rough_numbers(cells, options.decimal or ("comma" if table.separator == ";" else "point"))
    bound = rough_numbers(as_cells([condition.value]))[0]
    missing = is_missing(cells)
    if np.isnan(bound) or 2 * np.isfinite(own).sum() <= (~missing).sum():
        times = _as_times(table, cells, role == "season", condition, options.dates)
        own = looked_up(cells, times)
        bound = times[condition.value]
    # A row that cannot be compared stays, and is asked about unless it is no data.
    unread = np.isnan(own) & ~missing
    why = f"which --where cannot compare with {condition.value}"
    in_words = f"“{condition.heading}” {wording.format(condition.value)}"
    return _keeping(
        reading.asking(*bad_cells(cells, unread, why)), compare(own, bound) | unread, in_words
    )


def _as_times(
    table: Table, cells: Cells, are_seasons: bool, condition: _Condition, dates: str | None
) -> Mapping[str, float | None]:
    """Return the place in time of each text and of the condition's value, as seasons or as days."""
    value = condition.value
    not_data = f"{MISSING}|{SUMMARY_PERIOD}|{re.escape(str(cells.name))}"
    texts = distinct(cells[~matches(cells, not_data)])
    if are_seasons and (seasons := in_time_order(list({*texts, value})))[value] is not None:
        return seasons
    order, questions = date_order(texts, dates)
    if questions:
        raise Unsettled([replace(questions[0], place=str(table.path))])
    # "Up to May 2024" runs to the end of May.
    kind, bound = parse_period(value, Style(order), end=condition.sign in ("<=", ">")) or (None, 0)
    moments = parse_periods(texts, Style(order))
    times = {text: at for text, (own, at) in moments.items() if own == kind != "month"}
    if not times:
        raise UserError(
            f"{table.path}: --where compares numbers, or dates with their year, and not "
            f"{quoted(texts, 3)} with {value!r}. To end a season early, give --through."
        )
    return {value: bound, **times}
