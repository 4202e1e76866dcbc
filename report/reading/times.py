"""Periods as they are written, such as weeks, months and dates, and their places in time."""

import re
from calendar import monthrange
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal

import pandas as pd

from estimators.counts import Floats
from report.errors import UserError
from report.reading.questions import Question, offer_each
from report.reading.vocabulary import MONTHS, plain

Kind = Literal["number", "month", "date", "name"]
Moment = tuple[Kind, float]
"""A number as it is, a month plus hundredths for any day, or a date as a count of days."""

PHASES = {
    -1000: r"pre(?:[ _-]?season)?|exhibition|spring training",
    0: r"reg(?:ular)?(?:[ _-]?season)?",
    1000: r"post(?:[ _-]?season)?|play-?offs?|play[ -]?in|finals?|wc|div|con|sb",
}
"""Parts of a season that number their weeks afresh, and how far each moves a week in the order."""
_ROUNDS = ["wild ?card", "division(al)?", r"conf(erence|\.)? ?(champ.*)?", "super ?bowl"]
_BREAK = r"(?:[\W_]*(?:the )?(?:all\W?star(?: break| game)?|as[bg]|break|test))?"
_HALVES = {1: f"first|train|(?:pre|before){_BREAK}", 2: f"second|test|(?:post|after){_BREAK}"}
AFTER_THE_DAY = r"[T ]\s*\d{1,2}:\d\d.*$| ?\([12]\)$"
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+"
_UNITS = "half|h|week|wk|w|gw|gameweek|matchday|md|month|round|r|game|day|period|p|q"
NUMBERED = (
    rf"(?:(?:{_UNITS})[\W_]*)?(\d{{1,12}}(?:[.,]\d{{1,6}})?)(?:st|nd|rd|th|h|\.)?(?:\W*half)?"
)
_UNIT_NAMES = {"wk": "week", "gw": "week", "weeks": "week", "months": "month", "halves": "half"}
_DAY_AND_MONTH = r"(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d\d)"
# The formats of dates, once their parts are set apart by single spaces.
_DAYS = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y"]
_DAYS_BY_ORDER = {
    "dmy": ["%d %m %Y", "%d %m %y"],
    "mdy": ["%m %d %Y", "%m %d %y"],
    "ymd": ["%y %m %d"],
}
_MONTHS_OF_A_YEAR = ["%Y %m", "%m %Y", "%b %Y", "%Y %b"]
_MONTHS_OF_A_SHORT_YEAR = ["%b %y", "%y %b"]
_MONTH_AND_TWO_DIGITS = r"[a-z]{3,9}\W{0,2}(\d\d)|(\d\d)\W?[a-z]{3,9}"
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
DATE = (
    rf"(\d{{4}}[/.-]\d\d?[/.-]\d\d?|(19|20)\d\d[01]\d[0-3]\d|{_DAY_AND_MONTH}"
    r"|[a-z]{3,9} \d\d?,? \d{4}|\d\d?[ -][a-z]{3,9}[ -]\d{2,4})([T ].*)?"
)


@dataclass(frozen=True)
class Style:
    """How one column writes its periods, where a single cell leaves that open."""

    dates: str = "mdy"
    """The order of day, month and year in 01/02/24."""
    numbers_are_months: bool = False
    two_digit_years: bool = False


@dataclass(frozen=True)
class Calendar:
    """A file's periods: where each stands in time, and what it is called."""

    heading: str
    kind: Kind
    style: Style
    moments: Mapping[str, float]
    """For each text, its place in time, as in a `Moment` of this kind."""
    start: float = 0
    """The month or week in which a winter season starts. Earlier ones are a `cycle` later."""
    cycle: float = 0

    @classmethod
    def of(cls, heading: str, rows: Mapping[str, int], dates: str) -> "Calendar":
        """Make one from each text's number of rows. Words that tell no time keep their order."""
        months = plain(heading) in ("month", "months")
        style = Style(dates, months, _two_digit_years(rows, months))
        parsed = parse_periods(rows, style)
        kinds = Counter[Kind]()
        for text, count in rows.items():
            kinds[parsed[text][0] if text in parsed else "name"] += count
        kind = kinds.most_common(1)[0][0]
        moments = {text: at for text, (own, at) in parsed.items() if own == kind}
        in_order = {text: float(at) for at, text in enumerate(rows)}
        return cls(heading, kind, style, moments or in_order)

    @property
    def are_weeks(self) -> bool:
        """Whether the periods are numbered weeks."""
        return self.kind == "number" and bool(re.search("week|wk", plain(self.heading)))

    @property
    def are_long(self) -> bool:
        """Whether the periods are months, halves or the like."""
        return self.kind != "date" and not self.are_weeks and len(self.moments) <= 12

    @cached_property
    def labels(self) -> dict[float, str]:
        """Each moment as the file writes it."""
        return {at: text for text, at in self.moments.items()}

    def name(self, label: str, unit: str = "") -> str:
        """Name a period in a sentence, as in "week 10" or "June"."""
        if not label.isdecimal() or (len(label) > 4 and self.kind != "number"):
            return label
        unit = unit or _UNIT_NAMES.get(plain(self.heading), self.heading.lower().replace("_", " "))
        return f"{unit} {label}"

    def has_year(self, typed: str) -> bool:
        """Say whether an option names a date with its year, which is in only one season."""
        return (parse_period(typed, self.style) or ("",))[0] == "date"

    def end_of(self, option: str, typed: str, season: Floats, may_precede: bool) -> float:
        """Return the end of the period that an option names, in a season with these periods.

        Unless it `may_precede` them, one before the season's first is a UserError.
        """
        end = self._end_of(option, typed, season.min(), season.max())
        if end < season.min() and not may_precede:
            hint = " For several seasons give only the month and day, as in 06-30."
            first = f"{self.heading}, {self.labels[season.min()]}.{hint * (self.kind == 'date')}"
            raise UserError(f"{option} {typed} comes before the first {first}")
        return end

    def _end_of(self, option: str, typed: str, first: float, last: float) -> float:
        for at, label in self.labels.items():
            if label.casefold() == typed.casefold():
                return at
        style = replace(self.style, numbers_are_months=self.kind != "number")
        kind, value = parse_period(typed, style, end=True) or (None, 0.0)
        if kind == "month" and self.kind == "date":
            # A month and day stand for that day in whichever year is nearest to this season.
            middle = (first + last) / 2
            month = int(value)
            day = max(round(value % 1 * 100), 1)
            year = min(max(date.fromordinal(int(middle)).year, 2), date.max.year - 1)
            days = (_day_count(year + by, month, day) for by in (-1, 0, 1))
            return min(days, key=lambda each: abs(each - middle))
        if kind != self.kind:
            raise UserError(
                f"{option} {typed} is not a {self.heading} such as {self.labels[first]!r}."
            )
        # Before a winter season's start comes its own spring, unless the season never gets there.
        is_spring = 0 < value < self.start and last > self.cycle + 1
        return value + self.cycle * is_spring


def date_order(texts: Iterable[str], given: str | None) -> tuple[str, list[Question]]:
    """Return the order of the parts of dates such as 01/02/24, and a question if several fit."""
    found = [t for t in texts if re.fullmatch(_DAY_AND_MONTH, re.sub(_WEEKDAY, "", t.lower()))]
    if given or not found:
        return given or "mdy", []
    days = {
        order: [day for _, day in parse_periods(found, Style(order)).values()]
        for order in ("dmy", "mdy", "ymd")
    }
    most = max(map(len, days.values()))
    spans = {o: max(d, default=0) - min(d, default=0) for o, d in days.items() if len(d) == most}
    if "dmy" in spans and "." in found[0]:
        spans.pop("mdy", None)
    # Days that are taken for years scatter a season over decades.
    longest = max(3 * min(spans.values()), 2 * 366)
    orders = [order for order, span in spans.items() if span <= longest]
    cause = f"in the date {found[0]}, the day, the month and the year could come in another order"
    offers = offer_each("dates", {order: _ORDERS[order] for order in orders})
    return orders[0], [Question(cause, offers)] if len(orders) > 1 else []


def _two_digit_years(texts: Iterable[str], months: bool) -> bool:
    """Say whether the two digits beside a month are years, and not days.

    In Aug-23, the 23 is a year if it runs on from month to month, as days do not.
    """
    found = [m for text in texts if (m := re.fullmatch(_MONTH_AND_TWO_DIGITS, text.lower()))]
    numbers = {int(match[1] or match[2]) for match in found}
    if not numbers:
        return False
    runs_on = 2 * len(numbers) <= len(found) and max(numbers) - min(numbers) < len(numbers)
    return months or runs_on or max(numbers) > 31 or any("'" in match[0] for match in found)


def parse_periods(texts: Iterable[str], style: Style, end: bool = False) -> dict[str, Moment]:
    """Return the moment of each text that names one. With `end`, a month is its last day."""
    bare = {
        text: re.sub(_WEEKDAY, "", re.sub(AFTER_THE_DAY, "", text.strip()).lower())
        for text in texts
    }
    days = _ordinary_dates(bare.values(), style, end)
    moments = dict[str, Moment]()
    for text, period in bare.items():
        if period in days:
            moments[text] = "date", days[period]
            continue
        with suppress(ValueError, OverflowError):
            moment = _part_of_a_year(period) or _numbered(period, style, end) or _month(period, end)
            moments |= {text: moment} if moment else {}
    return moments


def parse_period(text: str, style: Style, end: bool = False) -> Moment | None:
    """Like `parse_periods`, for one text."""
    return parse_periods([text], style, end).get(text)


def _ordinary_dates(texts: Iterable[str], style: Style, end: bool) -> dict[str, float]:
    """Return the count of days for each text that is a date, or a month with its year."""
    spaced = {text: parts for text in texts if (parts := _parts_of_date(text))}
    months = _MONTHS_OF_A_YEAR + (_MONTHS_OF_A_SHORT_YEAR if style.two_digit_years else [])
    waiting = pd.Series(spaced, dtype=object)
    days = dict[str, float]()
    for form in [*_DAYS, *_DAYS_BY_ORDER[style.dates], *months]:
        if waiting.empty:
            break
        dates = pd.to_datetime(waiting, format=form, errors="coerce").dropna()
        if end and form in months:
            dates += pd.offsets.MonthEnd(0)
        days |= {str(text): float(day.toordinal()) for text, day in dates.items()}
        waiting = waiting.drop(dates.index)
    return days


def _parts_of_date(text: str) -> str | None:
    """Write 30-June-19 as "30 jun 19" and 20190630 as "2019 06 30". It is None for no date."""
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", text)
    parts = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    if len(parts) not in (2, 3) or not all(part.isdecimal() or _month_of(part) for part in parts):
        return None
    return " ".join(part if part.isdecimal() else part[:3] for part in parts)


def _month_of(word: str) -> int | None:
    """Return the number of the month that a word of three letters or more begins."""
    names = MONTHS.split() if len(word) >= 3 else []
    return next((number for number, name in enumerate(names, 1) if name.startswith(word)), None)


def _part_of_a_year(text: str) -> Moment | None:
    """Read 2019-W07, 2019 Q3 or H1 2019, as the day on which it ends."""
    if match := re.fullmatch(r"(\d{4})\W?w(\d\d?)", text):
        return "date", date.fromisocalendar(int(match[1]), int(match[2]), 7).toordinal()
    if match := re.fullmatch(r"(\d{4})\W?([qh][1-4])|([qh][1-4])\W?(\d{4})", text):
        part, year = match[2] or match[3], match[1] or match[4]
        months_each = 3 if part[0] == "q" else 6
        return "date", _day_count(int(year), int(part[1]) * months_each, 31)
    return None


def _numbered(text: str, style: Style, end: bool) -> Moment | None:
    """Read 3, Week 3, Playoffs 1, Wild Card or 2nd half."""
    for shift, phase in [(0, ""), *((k, rf"(?:{words})[\W_]*") for k, words in PHASES.items())]:
        if match := re.fullmatch(phase + NUMBERED, text):
            number = float(match[1].replace(",", "."))
            if style.numbers_are_months and number in range(1, 13) and not phase:
                return "month", number + (31 if end else 1) / 100
            return "number", number + shift
    for number, name in enumerate(_ROUNDS, 1):
        if re.fullmatch(name, text):
            return "number", max(PHASES) + number
    word = re.sub(r"[\W_]*half$", "", text)
    return next((("number", n) for n, words in _HALVES.items() if re.fullmatch(words, word)), None)


def _month(text: str, end: bool) -> Moment | None:
    """Read a month with no year: June, Sept/Oct, Jun 30, or as the end of a stretch 06-30."""
    if end and (match := re.fullmatch(r"(0[1-9]|1[0-2])-([0-3]\d)", text)):
        return "month", int(match[1]) + int(match[2]) / 100
    months = [_month_of(word) for word in re.findall(r"[^\W\d_]{3,}", text)]
    numbers = re.findall(r"\d+", text)
    if not months or None in months or len(numbers) > (1 if len(months) == 1 else 0):
        return None
    day = int(numbers[0]) if numbers else 31 if end else 1
    return ("month", (months[0] or 0) + day / 100) if day <= 31 else None


def _day_count(year: int, month: int, day: int) -> float:
    """Count the days up to this one, or up to the month's last if it has fewer."""
    return date(year, month, min(day, monthrange(year, month)[1])).toordinal()
