"""Seasons' names, and the order in time that they show."""

import re
from collections.abc import Callable, Sequence
from datetime import date

import numpy as np
import pyarrow.compute as pc

from report.reading.columns.periods import Style, full_year, parse_period
from report.reading.table import Column

_YEAR = r"(?:1[89]|2[01])\d\d"
_NUMBERED = (
    r"(?:(?:season|saison|temporada|series|year|yr|s|y|t|fy)[\W_]*)?(-?\d{1,9}(?:\.\d{1,6})?)"
)
_PARTS = ["spring", "summer", "autumn|fall"], ["first|1st|early", "second|2nd|late"], list("abcd")
Times = list[float] | None


def one_spelling_per_season(column: Column) -> Column:
    """Programs that take years for amounts write 2019.0 or 2,019, and sites add a star."""
    year = r"^(?:(1)[,.\pZ]?([89]\d\d)|(2)[,.\pZ]?(0\d\d))(?:[.,]0+|\*)?$"
    years = pc.replace_substring_regex(column.values, year, r"\1\2\3\4")
    return column.rewritten(pc.replace_substring_regex(years, r"^(\d{4})[–—](\d+)$", r"\1-\2"))


def in_time_order(names: Sequence[str]) -> dict[str, float | None]:
    """Each season with its time, in steps of one season. Names that show no time have None."""
    readers: list[Callable[[Sequence[str]], Times]] = [_years, _parts_of_years, _dates, _numbers]
    lower = [name.lower() for name in names]
    times = next(filter(None, (reader(lower) for reader in readers)), [])
    if len(set(times)) == len(names):
        return {name: float(time) for time, name in sorted(zip(times, names, strict=True))}
    return dict.fromkeys(sorted(names, key=_natural))


def _natural(name: str) -> list[str]:
    """An order in which group 9 comes before group 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _years(names: Sequence[str]) -> Times:
    """2019, 2019-20, 20192020, 98/99, or the NBA's 22019, with any words that all share."""
    years, surroundings = [], set()
    for name in names:
        found = re.fullmatch(
            rf"(\D*)(?:[1-5](?=\d{{4}}$))?({_YEAR}|\d\d(?=[-/]))(?:[-/_ ]?(\d{{4}}|\d\d))?(\D*)",
            name,
        )
        if not found:
            return None
        year = full_year(found[2])
        if found[3] and int(found[3]) % 100 != (year + 1) % 100:
            return None
        years.append(float(year))
        surroundings.add((found[1], found[4]))
    return years if len(surroundings) == 1 else None


def _parts_of_years(names: Sequence[str]) -> Times:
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


def _dates(names: Sequence[str]) -> Times:
    """Months, or the days on which the seasons began."""
    texts = (re.sub(rf"^({_YEAR})([01]\d)$", r"\1-\2", name) for name in names)
    if any(re.match(r"\d\d?[/.-]\d\d?[/.-]", name) for name in names):
        return None  # Its day or its month may come first.
    moments = [parse_period(text, Style(two_digit_years=True)) for text in texts]
    days = [each[1] for each in moments if each and each[0] == "date"]
    if len(days) < len(names):
        return None
    dates = [date.fromordinal(int(day)) for day in days]
    months = [12.0 * each.year + each.month for each in dates]
    return _in_steps(months if len(set(months)) == len(months) else days)


def _numbers(names: Sequence[str]) -> Times:
    found = [match[1] for name in names if (match := re.fullmatch(_NUMBERED, name))]
    if len(found) < len(names):
        return None
    numbers = [float(each) for each in found]
    if all(len(each) == 2 for each in found) and max(numbers) - min(numbers) > 50:
        return [float(full_year(each)) for each in found]
    return numbers if all(each.is_integer() for each in numbers) else _in_steps(numbers)


def _in_steps(times: list[float]) -> list[float]:
    gaps = np.diff(np.unique(times))
    return [(time - min(times)) / (gaps.min() if len(gaps) else 1) for time in times]
