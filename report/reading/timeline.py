"""Put seasons in time order by their names, such as 2019, 2019-20 or Spring 2019."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from itertools import pairwise

from estimators.panel import season_times
from report.reading.times import Style, parse_periods

_YEAR = r"(?:1[89]|2[01])\d\d"
_SEASON_NUMBER = (
    r"(?:(?:season|saison|temporada|series|year|yr|s|y|t|fy)[\W_]*)?(-?\d{1,9}(?:\.\d{1,6})?)"
)
_PARTS = ["spring", "summer", "autumn|fall"], ["first|1st|early", "second|2nd|late"], list("abcd")


def in_time_order(names: Sequence[str]) -> dict[str, float | None]:
    """Give each season its time, in steps of one season, or None if the names show no time."""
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
    """Return a key by which group 9 comes before group 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _years(names: Sequence[str]) -> list[float] | None:
    """Read 2019, 2019-20, 20192020, 98/99 or the NBA's 22019, with any words that all share."""
    years = []
    surroundings = set()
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
    """Read 2019 H1, 2019-2, Q3 2019, 2019b, Spring 2019."""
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
    """Read months, or the days on which the seasons began."""
    texts = (re.sub(rf"^({_YEAR})([01]\d)$", r"\1-\2", name) for name in names)
    if any(re.match(r"\d\d?[/.-]\d\d?[/.-]", name) for name in names):
        return None  # Its day or its month may come first.
    moments = parse_periods(texts, Style(two_digit_years=True))
    days = [day for kind, day in moments.values() if kind == "date"]
    if len(days) < len(names):
        return None
    return list(season_times([date.fromordinal(int(day)) for day in days]))


def _season_numbers(names: Sequence[str]) -> list[float] | None:
    """Read 3, S3 or Season 3."""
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


def _full_year(digits: str) -> int:
    """Return a year of two or four digits in full. As in POSIX, 69 is 1969 and 68 is 2068."""
    year = int(digits)
    return year if len(digits) > 2 else 1969 + (year - 69) % 100
