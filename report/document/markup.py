"""Put values into Markdown: users' text as text, and numbers in one format."""

import math
import re
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median_high

from markupsafe import Markup

_ENTITIES = {ord(mark): f"&#{ord(mark)};" for mark in string.punctuation}
_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# Quarto and Typst act on these even when they arrive as entities; a word joiner breaks them up.
_ACTIVE = re.compile(r"(?=[{}])|(?<=([-.:/]))(?=\1)")
NO_VALUE = "–"
# A number below this is what floating point left of zero.
_NOTHING = 1e-24


def one_line(text: str) -> str:
    return _INVISIBLE.sub(" ", text).strip()


def as_text(value: object) -> Markup:
    """Anything that is not already markup, escaped so that it prints exactly as written."""
    if isinstance(value, Markup):
        return value
    return Markup(_ACTIVE.sub("\u2060", one_line(str(value))).translate(_ENTITIES))


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def listing(items: Iterable[object], limit: int = 60) -> Markup:
    """A, B and C. Past the limit, the rest are counted."""
    given = list(items)
    texts = [as_text(item) for item in given[:limit]]
    if len(given) > limit:
        texts.append(Markup(f"{len(given) - limit:,} more"))
    *most, last = texts
    return Markup(f"{', '.join(most)} and {last}" if most else last)


def fixed(value: float, decimals: int = 0, sign: bool = False) -> Markup:
    if math.isnan(value):
        return Markup(NO_VALUE)
    plus = "+" if sign and round(value, decimals) else ""
    return Markup(f"{value:{plus}z,.{decimals}f}".replace("-", "−"))


def decimals_for(value: float, digits: int) -> int:
    """The decimal places that show this many significant digits."""
    if not abs(value) > _NOTHING:
        return 0
    # Rounding comes first, since it can carry 0.09996 up to 0.100.
    return max(digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2] or 0), 0)


def significant(value: float, digits: int = 3) -> Markup:
    return fixed(value, decimals_for(value, digits))


def percent(share: float) -> Markup:
    """A share in prose. It is never rounded to nothing or to everything."""
    if 0 < share < 0.001:
        return Markup("under 0.1%")
    if 0.995 <= share < 1:
        return Markup("over 99%")
    return fixed(100 * share, 1 if 0 < share < 0.0995 else 0) + "%"


def chance(probability: float) -> Markup:
    if not 0.01 <= probability <= 0.99:
        return as_text("<1%" if probability < 0.5 else ">99%")
    return fixed(100 * probability) + "%"


def p_value(p: float) -> Markup:
    if p < 0.001:
        return Markup("*p*\u00a0&lt;\u00a00.001")
    if p > 0.99:
        return Markup("*p*\u00a0&gt;\u00a00.99")
    decimals = 3 if p < 0.1 else 2
    # Rounding must not carry a p-value onto the threshold that its verdict depends on.
    while round(p, decimals) == 0.05 != p and decimals < 8:
        decimals += 1
    return Markup(f"*p*\u00a0=\u00a0{p:.{decimals}f}")


@dataclass(frozen=True)
class LossFormat:
    """The same decimals for numbers that are read against each other.

    One that is far smaller than the rest gets more, so that it keeps `digits` significant digits.
    """

    decimals: int
    digits: int = 2

    @classmethod
    def separating(cls, losses: Sequence[float]) -> "LossFormat":
        """Four digits of the middle loss, or as many as it takes for unequal ones to look so."""
        nonzero = [loss for loss in losses if loss > _NOTHING]
        fewest = decimals_for(median_high(nonzero or [0]), 4)
        # Losses that agree to nine digits differ by nothing that a reader could care about.
        distinct = len({f"{loss:.8e}" for loss in nonzero})
        formats = [cls(fewest + more, digits) for more in range(8) for digits in range(3, 10)]
        enough = (each for each in formats if len(set(map(each, nonzero))) >= distinct)
        return min(enough, key=lambda each: each.decimals + each.digits, default=formats[-1])

    def __call__(self, value: float) -> Markup:
        return fixed(value, max(self.decimals, decimals_for(value, self.digits)))


@dataclass(frozen=True)
class RateFormat:
    """One format for every rate in a report."""

    as_percent: bool
    decimals: int

    @classmethod
    def around(cls, average: float, spread: float, as_percent: bool) -> "RateFormat":
        """Three decimals, or more where rates are tiny or very close together."""
        # Identical rates have a spread of 1e-17 or so, which must not count as close together.
        room, spread = round(min(average, 1 - average), 12), round(spread, 12)
        needed = max(decimals_for(room, 2), decimals_for(spread, 1))
        return cls(as_percent, min(max(3, needed), 10))

    def __call__(self, rate: float) -> Markup:
        if not self.as_percent or math.isnan(rate):
            return fixed(rate, self.decimals)
        return fixed(100 * rate, self.decimals - 2) + "%"

    def points(self, rate: float, other: float) -> Markup:
        """The difference between two rates as they are printed, in percentage points."""
        difference = round(rate, self.decimals) - round(other, self.decimals)
        return fixed(100 * difference, self.decimals - 2, sign=True)
