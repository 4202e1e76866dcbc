"""Numbers as people write them: 1,250 and 1.250, 0,37 and 37%."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Floats, Indices
from report.arrays import to_arrow, to_numpy
from report.reading.groups import steps
from report.reading.table import Column, fully_match
from report.season import Mask

_SPACES = " '’\u00a0\u2009\u202f"
NUMERIC = rf"[+-]?[.,]?\d[\d.,{_SPACES}]*(e[+-]?\d+)?%?"
"""Looks like a number under some decimal mark."""


@dataclass(frozen=True)
class Readings:
    """A column's distinct values under each decimal mark, NaN where that mark makes no number."""

    column: Column
    point: Floats
    comma: Floats
    used: Mask
    """Values in dropped rows, such as a league average, are no evidence of anything."""

    @classmethod
    def of(cls, column: Column, live: Mask) -> "Readings":
        texts = column.values
        return cls(column, _read(texts, ".", ","), _read(texts, ",", "."), column.used(live))

    @property
    def open(self) -> Mask:
        """The values, like 1,250, that are a different number under each mark."""
        return self.used & (np.abs(self.point - self.comma) > 0)

    def decimals(self) -> Floats:
        """Each value, taking an open mark as the decimal mark."""
        return np.fmin(self.point, self.comma)

    def under(self, mark: str) -> Floats:
        first, second = (self.point, self.comma) if mark == "point" else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)


def _read(texts: pa.Array, decimal: str, thousands: str) -> Floats:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands}{_SPACES}]\d{{3}})+)"
    number = rf"[+-]?({whole}(\{decimal}\d*)?|\{decimal}\d+)(e[+-]?\d{{1,2}})?[{_SPACES}]?%?"
    valid = fully_match(texts, number)
    digits = pc.replace_substring_regex(
        texts.filter(to_arrow(valid)), f"[+%{thousands}{_SPACES}]", ""
    )
    values = np.full(len(texts), np.nan)
    values[valid] = to_numpy(pc.replace_substring(digits, decimal, ".").cast(pa.float64()))
    return values


def is_text(column: Column) -> bool:
    return column.share(NUMERIC) < 0.5


def evident_mark(columns: Iterable[Readings]) -> str | None:
    """The decimal mark, if values such as 0,37 show it and none shows the other."""
    marks = set()
    for each in columns:
        point, comma = ~np.isnan(each.point[each.used]), ~np.isnan(each.comma[each.used])
        marks |= {"point"} if (point & ~comma).any() else set()
        marks |= {"comma"} if (comma & ~point).any() else set()
    return marks.pop() if len(marks) == 1 else None


def as_counts(readings: Readings, mark: str | None, separator: str | None) -> Floats | None:
    """Each distinct value as a count, or None if only the user can say what 1.250 means."""
    if mark is None and readings.open.any():
        # Fixed decimals would mark every value, so a plain 200 beside 1.250 means thousands.
        if (readings.used & (readings.point == readings.comma)).any():
            return np.fmax(readings.point, readings.comma)
        if separator != ",":
            return None
    values = readings.under(mark or "point")
    return np.where(percent_signs(readings.column), np.nan, values)


def rough_numbers(column: Column) -> Floats:
    """Each row as a number, or NaN: good enough as evidence, with no question asked."""
    readings = Readings.of(column, np.ones(len(column.codes), dtype=bool))
    return readings.under(evident_mark([readings]) or "point")[column.codes]


def counts_up(header: str, numbers: Floats, player: Indices) -> bool:
    """Whether a column numbers the rows, or under a heading such as "attempt" each player's."""
    if len(numbers) > 12 and numbers[0] <= 1 and (np.diff(numbers) == 1).all():
        return True
    before, after = steps(player)
    if not re.fullmatch("(?i)attempt|shot|putt|try|trial|kick", header) or len(after) < 3:
        return False
    rises = numbers[after] == numbers[before] + 1
    return bool(rises.mean() >= 0.3 and np.all(rises | (numbers[after] == 1)))


def percent_signs(column: Column) -> Mask:
    return fully_match(column.values, ".*%")


def half_last_digit(column: Column) -> Floats:
    """How far each distinct value may be from the number that was rounded to it."""
    decimals = pc.replace_substring_regex(column.values, r"^[^.,]*[.,]?(\d*).*$", r"\1")
    slack: Floats = 0.5 * 10.0 ** -to_numpy(pc.utf8_length(decimals))
    return slack


def shows_rate(column: Column, made: Floats, tried: Floats) -> bool:
    """Whether the column is these counts' rate, as a fraction or a percentage, but for rounding."""
    usable = (tried > 0) & (made > 0)
    if usable.sum() < 2:
        return False
    rate, shown = made[usable] / tried[usable], rough_numbers(column)[usable]
    slack = 1.01 * half_last_digit(column)[column.codes][usable]
    return any(np.mean(np.abs(scale * rate - shown) <= slack) > 0.9 for scale in (1, 100))
