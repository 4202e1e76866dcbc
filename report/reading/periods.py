"""Put halves, weeks, months or dates in order, and cut a season between them."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from estimators.counts import Floats, Indices
from report.errors import UserError
from report.reading.headers import plain
from report.reading.table import Column
from report.season import Cut, Mask

Kind = Literal["number", "month", "date"]

_MONTHS = "january february march april may june july august september october november december"
_ORDINALS = {"first": 1, "train": 1, "pre": 1, "second": 2, "test": 2, "post": 2}
_TIME_OF_DAY = r"[T ]\s*\d{1,2}:\d\d.*$"
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+"
_NUMBERED = r"(?:(?:half|h|week|wk|w|month|round|r|game|day|period|p|q)\W*)?(\d+(?:\.\d+)?)"
_NUMBERED += r"(?:st|nd|rd|th|h|\.)?(?:\W*half)?"
_DAY_AND_MONTH = r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d\d)"


@dataclass(frozen=True)
class Periods:
    header: str
    kind: Kind
    order: Floats
    """Per row: a number, a month plus hundredths for any day, or a day count. NaN if unreadable."""
    labels: dict[float, str]
    day_first: bool


def read_periods(path: Path, column: Column, live: Mask, dates: str | None) -> Periods:
    column = column.rewritten(pc.replace_substring_regex(column.values, _TIME_OF_DAY, ""))
    texts, used = column.values.to_pylist(), column.used(live)
    day_first = _day_first(path, [t for t, u in zip(texts, used, strict=True) if u], dates)
    months = plain(column.header) == "month"
    parsed = [_parse(text, day_first, months) for text in texts]
    kinds = [each[0] for each, u in zip(parsed, used, strict=True) if each and u]
    kind = max(sorted(set(kinds)), key=kinds.count) if kinds else "number"
    order = np.array([each[1] if each and each[0] == kind else np.nan for each in parsed])
    labels = dict(zip(order.tolist(), texts, strict=True))
    return Periods(column.header, kind, order[column.codes], labels, day_first)


def cut_season(path: Path, periods: Periods, rows: Indices, split: str | None) -> tuple[Mask, Cut]:
    """Which of a season's rows make its first half."""
    written = np.unique(periods.order[rows])
    # A winter season starts after the longest run of months without play.
    start = -np.inf
    if periods.kind == "month":
        months = np.unique(np.floor(written))
        start = months[np.diff(months, prepend=months[-1] - 12).argmax()]

    def in_season(order: Floats) -> Floats:
        return np.where(order < start, order + 12, order)

    written = written[np.argsort(in_season(written))]
    order = in_season(written)
    if split is None:
        last = order[(len(order) - 1) // 2]
    else:
        last = _split_order(path, periods, split, order)
    first, second = (
        [periods.labels[each] for each in written[side]] for side in (order <= last, order > last)
    )
    if not first:
        hint = " For several seasons give only the month and day, as in --split 06-30."
        raise UserError(
            f"{path}: --split {split} comes before the first {periods.header}, {second[0]}."
            + (hint if periods.kind == "date" else "")
        )
    later = (second[0], second[-1]) if second else None
    cut = Cut(periods.header, (first[0], first[-1]), later, at_middle=split is None)
    return in_season(periods.order[rows]) <= last, cut


def _split_order(path: Path, periods: Periods, split: str, order: Floats) -> float:
    """The order of the first half's last moment. A month runs to its end."""
    text = re.sub(_TIME_OF_DAY, "", split.strip())
    kind, value = _parse(text, periods.day_first, periods.kind != "number", end=True) or (None, 0.0)
    if kind == "month" and periods.kind == "date":
        # A month and day stand for that day in whichever year is nearest to this season.
        middle = (order[0] + order[-1]) / 2
        year, month, day = date.fromordinal(int(middle)).year, int(value), round(value % 1 * 100)
        days = [_day(each, month, day, clamp=True) for each in (year - 1, year, year + 1)]
        return min(days, key=lambda each: abs(each - middle))
    if kind != periods.kind:
        example = periods.labels.get(order[0], "June")
        raise UserError(f"{path}: --split {split} is not a {periods.header} such as {example!r}.")
    return value + 12 if kind == "month" and value < np.floor(order[0]) else value


def _day_first(path: Path, texts: Sequence[str], dates: str | None) -> bool:
    found = [match for text in texts if (match := re.fullmatch(_DAY_AND_MONTH, text))]
    if dates or not found:
        return dates == "dmy"
    if any(int(match[1]) > 12 or "." in match[0] for match in found):
        return not any(int(match[2]) > 12 for match in found)
    if any(int(match[2]) > 12 for match in found):
        return False
    raise UserError(
        f"{path}: the date {found[0][0]} could have its day or its month first. "
        "Settle it with --dates dmy or --dates mdy."
    )


def _parse(
    text: str, day_first: bool, numbers_are_months: bool, end: bool = False
) -> tuple[Kind, float] | None:
    text = re.sub(_WEEKDAY, "", text.lower())
    no_day = 31 if end else 1
    try:
        if match := re.fullmatch(r"(\d{4})[/.-](\d\d?)(?:[/.-](\d\d?))?|(\d{4})(\d\d)(\d\d)", text):
            year, month, day = match.groups()[:3] if match[1] else match.groups()[3:]
            return "date", _day(int(year), int(month), int(day or no_day), clamp=not day)
        if match := re.fullmatch(_DAY_AND_MONTH, text):
            day, month = match.group(1, 2) if day_first else match.group(2, 1)
            return "date", _day(_year(match[3]), int(month), int(day))
        if end and (match := re.fullmatch(r"(0[1-9]|1[0-2])-([0-3]\d)", text)):
            return "month", int(match[1]) + int(match[2]) / 100
        if match := re.fullmatch(_NUMBERED, text):
            number = float(match[1])
            is_month = numbers_are_months and number in range(1, 13)
            return ("month", number + no_day / 100) if is_month else ("number", number)
        if (word := re.sub(r"[\W_]*half$", "", text)) in _ORDINALS:
            return "number", _ORDINALS[word]
        return _parse_month_name(text, no_day)
    except ValueError:
        return None


def _parse_month_name(text: str, no_day: int) -> tuple[Kind, float] | None:
    """June, Jun 30, June 2019, 30 June 2019, Jun 30, 2019 or 30-Jun-19."""
    words = re.findall("[a-z]{3,}", text)
    numbers = re.findall(r"\d+", text)
    months = [n for n, name in enumerate(_MONTHS.split(), 1) if words and name.startswith(words[0])]
    if len(words) != 1 or not months or len(numbers) > 2:
        return None
    numbers.sort(key=lambda number: len(number) == 4)
    if len(numbers) == 2:
        return "date", _day(_year(numbers[1]), months[0], int(numbers[0]))
    if numbers and len(numbers[0]) == 4:
        return "date", _day(int(numbers[0]), months[0], no_day, clamp=True)
    day = int(numbers[0]) if numbers else no_day
    return ("month", months[0] + day / 100) if day <= 31 else None


def _year(digits: str) -> int:
    """Two digits follow POSIX: 69 is 1969, and 68 is 2068."""
    year = int(digits)
    return year if len(digits) > 2 else 1969 + (year - 69) % 100


def _day(year: int, month: int, day: int, clamp: bool = False) -> float:
    last = calendar.monthrange(year, month)[1]
    return date(year, month, min(day, last) if clamp else day).toordinal()
