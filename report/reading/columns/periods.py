"""Halves, weeks, months and dates, as numbers that sort in time."""

import calendar
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from estimators.counts import Floats
from report.reading.columns.scope import Scope
from report.reading.columns.vocabulary import plain
from report.reading.problems import flag
from report.reading.table import Column

Kind = Literal["number", "month", "date", "name"]
Moment = tuple[Kind, float]

PHASES = {
    -1000: r"pre(?:[ _-]?season)?|exhibition|spring training",
    0: r"reg(?:ular)?(?:[ _-]?season)?",
    1000: r"post(?:[ _-]?season)?|play-?offs?|play[ -]?in|finals?|wc|div|con|sb",
}
"""Parts of a season that number their weeks afresh, and how far each moves a week in the order."""
_ROUNDS = ["wild ?card", "division(al)?", r"conf(erence|\.)? ?(champ.*)?", "super ?bowl"]
_MONTHS = "january february march april may june july august september october november december"
_BREAK = r"(?:[\W_]*(?:the )?(?:all\W?star(?: break| game)?|as[bg]|break|test))?"
_HALVES = {1: f"first|train|(?:pre|before){_BREAK}", 2: f"second|test|(?:post|after){_BREAK}"}
_AFTER_THE_DAY = r"[T ]\s*\d{1,2}:\d\d.*$| ?\([12]\)$"
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+"
_UNITS = "half|h|week|wk|w|gw|gameweek|matchday|md|month|round|r|game|day|period|p|q"
_NUMBERED = (
    rf"(?:(?:{_UNITS})[\W_]*)?(\d{{1,12}}(?:[.,]\d{{1,6}})?)(?:st|nd|rd|th|h|\.)?(?:\W*half)?"
)
_DAY_AND_MONTH = r"(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d\d)"
_YEAR_FIRST = r"(\d{4})[/. -](\d\d?)(?:[/. -](\d\d?))?|(\d{4})(\d\d)(\d\d)"
_MONTH_AND_TWO_DIGITS = r"[a-z]{3,9}\W{0,2}(\d\d)|(\d\d)\W?[a-z]{3,9}"
DATE = (
    rf"(\d{{4}}[/.-]\d\d?[/.-]\d\d?|(19|20)\d\d[01]\d[0-3]\d|{_DAY_AND_MONTH}"
    r"|[a-z]{3,9} \d\d?,? \d{4}|\d\d?[ -][a-z]{3,9}[ -]\d{2,4})([T ].*)?"
)


@dataclass(frozen=True)
class Style:
    """How one column writes its periods, where a single cell leaves that open."""

    day_first: bool = False
    numbers_are_months: bool = False
    two_digit_years: bool = False


@dataclass(frozen=True)
class Periods:
    column: Column
    kind: Kind
    order: Floats
    """Per row: a number, a month plus hundredths for any day, or a day count. NaN if unreadable."""
    labels: dict[float, str]
    style: Style
    start: float = 0
    """The month or week in which a winter season starts. Earlier ones are a `cycle` later."""
    cycle: float = 0

    @property
    def are_weeks(self) -> bool:
        return self.kind == "number" and bool(re.search("week|wk", plain(self.column.header)))

    @property
    def are_long(self) -> bool:
        """Months, halves and the like."""
        return self.kind != "date" and not self.are_weeks and len(self.labels) <= 12


def read_periods(scope: Scope, column: Column) -> Periods:
    column = column.rewritten(pc.replace_substring_regex(column.values, _AFTER_THE_DAY, ""))
    texts, seen = column.values.to_pylist(), column.distinct(scope.live)
    months = plain(column.header) in ("month", "months")
    style = Style(_day_first(scope, seen), months, _two_digit_years(seen, months))
    parsed = [parse_period(text, style) for text in texts]
    rows = np.bincount(column.codes[scope.live], minlength=len(texts))
    kinds = Counter[Kind]()
    for text, each, count in zip(texts, parsed, rows, strict=True):
        kinds[each[0] if each else "name"] += count if text else 0
    kind = kinds.most_common(1)[0][0]
    order = np.array([each[1] if each and each[0] == kind else np.nan for each in parsed])
    labels = {at: text for at, text, n in zip(order.tolist(), texts, rows, strict=True) if n}
    return Periods(column, kind, order[column.codes], labels, style)


def _day_first(scope: Scope, texts: Sequence[str]) -> bool:
    bare = (re.sub(_WEEKDAY, "", text.lower()) for text in texts)
    found = [match for text in bare if (match := re.fullmatch(_DAY_AND_MONTH, text))]
    if scope.settings.dates or not found:
        return scope.settings.dates == "dmy"
    if any(int(match[1]) > 12 or "." in match[0] for match in found):
        return not any(int(match[2]) > 12 for match in found)
    if not any(int(match[2]) > 12 for match in found):
        cause = f"the date {found[0][0]} could have its day or its month first"
        scope.doubt(cause, (flag("dates", order) for order in ("dmy", "mdy")))
    return False


def _two_digit_years(texts: Sequence[str], months: bool) -> bool:
    """In Aug-23, the 23 is a year if it runs on from month to month, as days do not."""
    found = [m for text in texts if (m := re.fullmatch(_MONTH_AND_TWO_DIGITS, text.lower()))]
    numbers = {int(match[1] or match[2]) for match in found}
    if not numbers:
        return False
    runs_on = 2 * len(numbers) <= len(found) and max(numbers) - min(numbers) < len(numbers)
    return months or runs_on or max(numbers) > 31 or any("'" in match[0] for match in found)


def parse_period(text: str, style: Style, end: bool = False) -> Moment | None:
    """With `end`, a month stands for its last day."""
    text = re.sub(_WEEKDAY, "", re.sub(_AFTER_THE_DAY, "", text.strip()).lower())
    try:
        return _dated(text, style, end) or _numbered(text, style, end) or _named(text, style, end)
    except (ValueError, OverflowError):
        return None


def _dated(text: str, style: Style, end: bool) -> Moment | None:
    if match := re.fullmatch(_YEAR_FIRST, text):
        year, month, day = match.groups()[:3] if match[1] else match.groups()[3:]
        return "date", day_count(int(year), int(month), int(day or (31 if end else 1)), not day)
    if match := re.fullmatch(_DAY_AND_MONTH, text):
        day, month = match.group(1, 2) if style.day_first else match.group(2, 1)
        return "date", day_count(full_year(match[3]), int(month), int(day))
    if match := re.fullmatch(r"(\d\d?)[/.-](\d{4})", text):
        return "date", day_count(int(match[2]), int(match[1]), 31 if end else 1, clamp=True)
    if match := re.fullmatch(r"(\d{4})\W?w(\d\d?)", text):
        return "date", date.fromisocalendar(int(match[1]), int(match[2]), 7).toordinal()
    if match := re.fullmatch(r"(\d{4})\W?([qh][1-4])|([qh][1-4])\W?(\d{4})", text):
        part, year = match[2] or match[3], match[1] or match[4]
        return "date", day_count(int(year), int(part[1]) * (3 if part[0] == "q" else 6), 31, True)
    if end and (match := re.fullmatch(r"(0[1-9]|1[0-2])-([0-3]\d)", text)):
        return "month", int(match[1]) + int(match[2]) / 100
    return None


def _numbered(text: str, style: Style, end: bool) -> Moment | None:
    for shift, phase in [(0, ""), *((k, rf"(?:{words})[\W_]*") for k, words in PHASES.items())]:
        if match := re.fullmatch(phase + _NUMBERED, text):
            number = float(match[1].replace(",", "."))
            if style.numbers_are_months and number in range(1, 13) and not phase:
                return "month", number + (31 if end else 1) / 100
            return "number", number + shift
    for number, name in enumerate(_ROUNDS, 1):
        if re.fullmatch(name, text):
            return "number", max(PHASES) + number
    word = re.sub(r"[\W_]*half$", "", text)
    return next((("number", n) for n, words in _HALVES.items() if re.fullmatch(words, word)), None)


def _named(text: str, style: Style, end: bool) -> Moment | None:
    """June, Sept/Oct, Jun 30, Jun-19, June 2019, 30 June 2019, Jun 30, 2019 or 30-Jun-19."""
    words, numbers = re.findall(r"[^\W\d_]{3,}", text), re.findall(r"\d+", text)
    names = _MONTHS.split()
    months = [n for word in words for n, name in enumerate(names, 1) if name.startswith(word)]
    if not words or len(months) != len(words) or len(numbers) > (2 if len(words) == 1 else 0):
        return None
    no_day = 31 if end else 1
    numbers.sort(key=lambda number: len(number) == 4)
    if len(numbers) == 2:
        return "date", day_count(full_year(numbers[1]), months[0], int(numbers[0]))
    if numbers and (len(numbers[0]) == 4 or (style.two_digit_years and len(numbers[0]) == 2)):
        return "date", day_count(full_year(numbers[0]), months[0], no_day, clamp=True)
    day = int(numbers[0]) if numbers else no_day
    return ("month", months[0] + day / 100) if day <= 31 else None


def full_year(digits: str) -> int:
    """Two digits follow POSIX: 69 is 1969, and 68 is 2068."""
    year = int(digits)
    return year if len(digits) > 2 else 1969 + (year - 69) % 100


def day_count(year: int, month: int, day: int, clamp: bool = False) -> float:
    last = calendar.monthrange(year, month)[1]
    return date(year, month, min(day, last) if clamp else day).toordinal()
