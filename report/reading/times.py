"""Periods and seasons as they are written, and their places in time."""

import calendar
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Literal

from estimators.counts import Floats
from estimators.panel import season_times
from report.errors import UserError
from report.reading.questions import Doubt, flags
from report.reading.vocabulary import MONTHS, plain

Kind = Literal["number", "month", "date", "name"]
Moment = tuple[Kind, float]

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
_YEAR = r"(?:1[89]|2[01])\d\d"
_SEASON_NUMBER = (
    r"(?:(?:season|saison|temporada|series|year|yr|s|y|t|fy)[\W_]*)?(-?\d{1,9}(?:\.\d{1,6})?)"
)
_PARTS = ["spring", "summer", "autumn|fall"], ["first|1st|early", "second|2nd|late"], list("abcd")
_UNIT_NAMES = {"wk": "week", "gw": "week", "weeks": "week", "months": "month", "halves": "half"}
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
    """For each text: a number, a month plus hundredths for any day, or a day count."""
    start: float = 0
    """The month or week in which a winter season starts. Earlier ones are a `cycle` later."""
    cycle: float = 0

    @classmethod
    def of(cls, heading: str, rows: Mapping[str, int], dates: str) -> "Calendar":
        """From each text and its number of rows. Words that tell no time keep their order."""
        months = plain(heading) in ("month", "months")
        style = Style(dates, months, _two_digit_years(rows, months))
        parsed = {text: parse_period(text, style) for text in rows if text}
        kinds = Counter[Kind]()
        for text, each in parsed.items():
            kinds[each[0] if each else "name"] += rows[text]
        kind = kinds.most_common(1)[0][0]
        moments = {text: each[1] for text, each in parsed.items() if each and each[0] == kind}
        in_order = {text: float(at) for at, text in enumerate(parsed)}
        return cls(heading, kind, style, moments or in_order)

    @property
    def are_weeks(self) -> bool:
        return self.kind == "number" and bool(re.search("week|wk", plain(self.heading)))

    @property
    def are_long(self) -> bool:
        """Months, halves and the like."""
        return self.kind != "date" and not self.are_weeks and len(self.moments) <= 12

    @cached_property
    def labels(self) -> dict[float, str]:
        """Each moment as the file writes it."""
        return {at: text for text, at in self.moments.items()}

    def name(self, label: str, unit: str = "") -> str:
        """Such as "week 10" or "June"."""
        if not re.fullmatch(r"\d{1,4}", label):
            return label
        unit = unit or _UNIT_NAMES.get(plain(self.heading), self.heading.lower().replace("_", " "))
        return f"{unit} {label}"

    def has_year(self, typed: str) -> bool:
        return (parse_period(typed, self.style) or ("",))[0] == "date"

    def end_of(self, option: str, typed: str, season: Floats, may_precede: bool) -> float:
        """The end of the period that an option names, in a season with these periods."""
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
            middle, month, day = (first + last) / 2, int(value), max(round(value % 1 * 100), 1)
            year = min(max(date.fromordinal(int(middle)).year, 2), date.max.year - 1)
            days = (_day_count(year + by, month, day, clamp=True) for by in (-1, 0, 1))
            return min(days, key=lambda each: abs(each - middle))
        if kind != self.kind:
            raise UserError(
                f"{option} {typed} is not a {self.heading} such as {self.labels[first]!r}."
            )
        # Before a winter season's start comes its own spring, unless the season never gets there.
        is_spring = 0 < value < self.start and last > self.cycle + 1
        return value + self.cycle * is_spring


def date_order(texts: Iterable[str], given: str | None) -> tuple[str, list[Doubt]]:
    """The order of day, month and year in dates such as 01/02/24, and a doubt if several fit."""
    found = [t for t in texts if re.fullmatch(_DAY_AND_MONTH, re.sub(_WEEKDAY, "", t.lower()))]
    if given or not found:
        return given or "mdy", []
    days = {
        order: [each[1] for text in found if (each := parse_period(text, Style(order)))]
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
    return orders[0], [Doubt(cause, flags("dates", *orders))] * (len(orders) > 1)


def _two_digit_years(texts: Iterable[str], months: bool) -> bool:
    """In Aug-23, the 23 is a year if it runs on from month to month, as days do not."""
    found = [m for text in texts if (m := re.fullmatch(_MONTH_AND_TWO_DIGITS, text.lower()))]
    numbers = {int(match[1] or match[2]) for match in found}
    if not numbers:
        return False
    runs_on = 2 * len(numbers) <= len(found) and max(numbers) - min(numbers) < len(numbers)
    return months or runs_on or max(numbers) > 31 or any("'" in match[0] for match in found)


def parse_period(text: str, style: Style, end: bool = False) -> Moment | None:
    """With `end`, a month stands for its last day."""
    text = re.sub(_WEEKDAY, "", re.sub(AFTER_THE_DAY, "", text.strip()).lower())
    try:
        return _dated(text, style, end) or _numbered(text, style, end) or _named(text, style, end)
    except (ValueError, OverflowError):
        return None


def _dated(text: str, style: Style, end: bool) -> Moment | None:
    if match := re.fullmatch(_YEAR_FIRST, text):
        year, month, day = match.groups()[:3] if match[1] else match.groups()[3:]
        return "date", _day_count(int(year), int(month), int(day or (31 if end else 1)), not day)
    if match := re.fullmatch(_DAY_AND_MONTH, text):
        parts = dict(zip(style.dates, match.groups(), strict=True))
        if len(parts["y"]) < 2:
            return None
        return "date", _day_count(_full_year(parts["y"]), int(parts["m"]), int(parts["d"]))
    if match := re.fullmatch(r"(\d\d?)[/.-](\d{4})", text):
        return "date", _day_count(int(match[2]), int(match[1]), 31 if end else 1, clamp=True)
    if match := re.fullmatch(r"(\d{4})\W?w(\d\d?)", text):
        return "date", date.fromisocalendar(int(match[1]), int(match[2]), 7).toordinal()
    if match := re.fullmatch(r"(\d{4})\W?([qh][1-4])|([qh][1-4])\W?(\d{4})", text):
        part, year = match[2] or match[3], match[1] or match[4]
        return "date", _day_count(int(year), int(part[1]) * (3 if part[0] == "q" else 6), 31, True)
    if end and (match := re.fullmatch(r"(0[1-9]|1[0-2])-([0-3]\d)", text)):
        return "month", int(match[1]) + int(match[2]) / 100
    return None


def _numbered(text: str, style: Style, end: bool) -> Moment | None:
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


def _named(text: str, style: Style, end: bool) -> Moment | None:
    """June, Sept/Oct, Jun 30, Jun-19, June 2019, 30 June 2019, Jun 30, 2019 or 30-Jun-19."""
    words, numbers = re.findall(r"[^\W\d_]{3,}", text), re.findall(r"\d+", text)
    names = MONTHS.split()
    months = [n for word in words for n, name in enumerate(names, 1) if name.startswith(word)]
    if not words or len(months) != len(words) or len(numbers) > (2 if len(words) == 1 else 0):
        return None
    no_day = 31 if end else 1
    numbers.sort(key=lambda number: len(number) == 4)
    if len(numbers) == 2:
        return "date", _day_count(_full_year(numbers[1]), months[0], int(numbers[0]))
    if numbers and (len(numbers[0]) == 4 or (style.two_digit_years and len(numbers[0]) == 2)):
        return "date", _day_count(_full_year(numbers[0]), months[0], no_day, clamp=True)
    day = int(numbers[0]) if numbers else no_day
    return ("month", months[0] + day / 100) if day <= 31 else None


def _full_year(digits: str) -> int:
    """Two digits follow POSIX: 69 is 1969, and 68 is 2068."""
    year = int(digits)
    return year if len(digits) > 2 else 1969 + (year - 69) % 100


def _day_count(year: int, month: int, day: int, clamp: bool = False) -> float:
    last = calendar.monthrange(year, month)[1]
    return date(year, month, min(day, last) if clamp else day).toordinal()


def in_time_order(names: Sequence[str]) -> dict[str, float | None]:
    """Each season with its time, in steps of one season. Names that show no time have None."""
    readers: list[Callable[[Sequence[str]], list[float] | None]] = [
        _years,
        _parts_of_years,
        _dates,
        _season_numbers,
    ]
    lower = [name.lower() for name in names]
    times = next(filter(None, (reader(lower) for reader in readers)), [])
    if len(set(times)) == len(names):
        return {name: float(time) for time, name in sorted(zip(times, names, strict=True))}
    return dict.fromkeys(sorted(names, key=_natural))


def _natural(name: str) -> list[str]:
    """An order in which group 9 comes before group 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _years(names: Sequence[str]) -> list[float] | None:
    """2019, 2019-20, 20192020, 98/99, or the NBA's 22019, with any words that all share."""
    years, surroundings = [], set()
    for name in names:
        found = re.fullmatch(
            rf"(\D*)(?:[1-5](?=\d{{4}}$))?({_YEAR}|\d\d(?=[-/]))(?:[-/_ ]?(\d{{4}}|\d\d))?(\D*)",
            name,
        )
        if not found:
            return None
        year = _full_year(found[2])
        if found[3] and int(found[3]) % 100 != (year + 1) % 100:
            return None
        years.append(float(year))
        surroundings.add((found[1], found[4]))
    return years if len(surroundings) == 1 else None


def _parts_of_years(names: Sequence[str]) -> list[float] | None:
    """2019 H1, 2019-2, Q3 2019, 2019b, Spring 2019."""
    found = [re.fullmatch(rf"(.*?)({_YEAR})(.*)", name) for name in names]
    pairs = [(int(m[2]), re.sub(r"half|[\W_]", "", m[1] + m[3])) for m in found if m]
    parts = {part for _, part in pairs}
    rank: dict[str, int] = {}
    if all(re.fullmatch(r"[hqs]?[1-4]h?", part) for part in parts):
        rank = {part: int(part.strip("hqs")) for part in parts}
    for words in _PARTS:
        known = {p: at for p in parts for at, word in enumerate(words) if re.fullmatch(word, p)}
        rank = known if len(known) == len(parts) else rank
    if len(pairs) < len(names) or not rank:
        return None
    steps = sorted(set(rank.values()))
    return [year * len(steps) + steps.index(rank[part]) for year, part in pairs]


def _dates(names: Sequence[str]) -> list[float] | None:
    """Months, or the days on which the seasons began."""
    texts = (re.sub(rf"^({_YEAR})([01]\d)$", r"\1-\2", name) for name in names)
    if any(re.match(r"\d\d?[/.-]\d\d?[/.-]", name) for name in names):
        return None  # Its day or its month may come first.
    moments = [parse_period(text, Style(two_digit_years=True)) for text in texts]
    days = [each[1] for each in moments if each and each[0] == "date"]
    if len(days) < len(names):
        return None
    return list(season_times([date.fromordinal(int(day)) for day in days]))


def _season_numbers(names: Sequence[str]) -> list[float] | None:
    found = [match[1] for name in names if (match := re.fullmatch(_SEASON_NUMBER, name))]
    if len(found) < len(names):
        return None
    numbers = [float(each) for each in found]
    if all(len(each) == 2 for each in found) and max(numbers) - min(numbers) > 50:
        return [float(_full_year(each)) for each in found]
    if all(each.is_integer() for each in numbers):
        return numbers
    step = min((b - a for a, b in pairwise(sorted(set(numbers)))), default=1)
    return [(each - min(numbers)) / step for each in numbers]
