"""Numbers as people write them: 1,250 and 1.250, 0,37 and 37%."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from estimators.counts import Floats, Indices
from report.reading.cells import (
    Cells,
    as_text,
    fully_match,
    per_text,
    share_matching,
)
from report.reading.season import Mask

Mark = Literal["point", "comma"]
_SPACES = " '’\u00a0\u2009\u202f"
NUMERIC = rf"[+−-]?[.,]?\d[\d.,{_SPACES}]*(e[+-]?\d+)?%?"
"""Looks like a number under some decimal mark."""


def parse_numbers(texts: pa.Array, mark: Mark | None) -> Floats:
    """Read texts as numbers, or NaN. `mark` decides 1,250, and with none it is 1.25."""
    if mark != "comma":
        with suppress(pa.ArrowInvalid):
            plain = np.asarray(texts.cast(pa.float64()))
            return np.where(np.abs(plain) < 1e100, plain, np.nan)
    point, comma = under_each_mark(texts)
    prefers_point = mark == "point" if mark else np.abs(point) <= np.abs(comma)
    return np.where(np.isnan(comma) | (prefers_point & ~np.isnan(point)), point, comma)


def under_each_mark(texts: pa.Array) -> tuple[Floats, Floats]:
    """Read texts once with a decimal point, and once with a decimal comma."""
    return _parse(texts, ".", ","), _parse(texts, ",", ".")


def _parse(texts: pa.Array, decimal: str, thousands: str) -> Floats:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands}{_SPACES}]\d{{3}})+)"
    number = rf"[+−-]?({whole}(\{decimal}\d*)?|\{decimal}\d+)(e[+-]?\d{{1,2}})?[{_SPACES}]?%?"
    valid = fully_match(texts, number)
    digits = pc.replace_substring_regex(texts.filter(valid), f"[+%{thousands}{_SPACES}]", "")
    digits = pc.replace_substring(pc.replace_substring(digits, decimal, "."), "−", "-")
    values = np.full(len(texts), np.nan)
    values[valid] = digits.cast(pa.float64())
    return values


def evident_mark(columns: Iterable[tuple[Floats, Floats]]) -> Mark | None:
    """Return the decimal mark, if values such as 0,37 show it and none shows the other."""
    marks: set[Mark] = set()
    for point, comma in columns:
        marks |= {"point"} if (np.isnan(comma) & ~np.isnan(point)).any() else set()
        marks |= {"comma"} if (np.isnan(point) & ~np.isnan(comma)).any() else set()
    return marks.pop() if len(marks) == 1 else None


def as_whole_numbers(texts: pa.Array) -> pa.Array:
    """Write week 3 and season 2019 plainly, where a program wrote 3.0 or 2.019E+03."""
    if not (padded := fully_match(texts, r"\d+[.,]0+|\d([.,]\d+)?e\+?\d\d?")).any():
        return texts
    return pc.if_else(padded, as_text(pa.array(parse_numbers(texts, None))), texts)


def numbers(cells: Cells, mark: Mark | None) -> Floats:
    """Read each row's cell as a number, or NaN."""
    return per_text(cells, lambda texts: parse_numbers(texts, mark))


def rough_numbers(cells: Cells, otherwise: Mark = "point") -> Floats:
    """Read numbers under the decimal mark that the column itself shows, with no question asked."""

    def parse(texts: pa.Array) -> Floats:
        return parse_numbers(texts, evident_mark([under_each_mark(texts[:2_000])]) or otherwise)

    return per_text(cells, parse)


def is_text(cells: Cells) -> bool:
    """Say whether most of the filled cells are no numbers."""
    return share_matching(cells, NUMERIC) < 0.5


def has_percent_sign(cells: Cells) -> Mask:
    """Say whether each row's cell ends with a % sign."""
    return per_text(cells, lambda texts: pc.ends_with(texts, "%"))


def rounding(cells: Cells) -> Floats:
    """Return how far each value may be from the number that was rounded to it."""

    def half_last_digit(texts: pa.Array) -> Floats:
        texts = pc.replace_substring(pc.utf8_rtrim(texts, f"%{_SPACES}"), ",", ".")
        digits = np.asarray(pc.find_substring(pc.utf8_reverse(texts), ".")).clip(0)
        slack: Floats = 0.5 * 10.0**-digits
        # With an exponent, as in 2e-05, it is only the first digit that is sure.
        if (short := np.asarray(pc.match_substring(pc.ascii_lower(texts), "e"))).any():
            slack[short] = np.abs(parse_numbers(texts.filter(short), None)) / 2
        return slack

    return per_text(cells, half_last_digit)


def is_fractional(values: Floats) -> Mask:
    """Say whether each value is further from a whole number than arithmetic would leave it."""
    return np.abs(values - np.rint(values)) > 1e-6


def fits_no_count(rate: Floats, slack: Floats, trials: Floats) -> Mask:
    """Say whether no whole number of successes gives this rate, even allowing for its rounding."""
    successes = rate * trials
    return np.abs(successes - np.rint(successes)) > (slack + 1e-7) * trials


def shows_rate(cells: Cells, made: Floats, tried: Floats) -> bool:
    """Say whether a column is these counts' rate, as a fraction or a percentage, once rounded."""
    usable = (tried > 0) & (made > 0) & (made <= tried)
    if usable.sum() < 2 or (made > tried).mean() > 0.1:
        return False
    rate = made[usable] / tried[usable]
    shown = rough_numbers(cells)[usable]
    slack = 1.01 * rounding(cells)[usable]
    return any(np.mean(np.abs(scale * rate - shown) <= slack) > 0.9 for scale in (1, 100))


def counts_up(cells: Cells, player: Indices) -> bool:
    """Say whether a column numbers the rows, or under a heading such as "attempt" each player's."""
    values = pd.Series(rough_numbers(cells))
    if len(values) > 12 and numbers_the_rows(np.asarray(values, np.float64)):
        return True
    if not re.fullmatch("(?i)attempt|shot|putt|try|trial|kick", str(cells.name)):
        return False
    # Every number comes at least as often as the next, since counting starts at 1.
    times = values.groupby([player, values]).size()
    own = times.groupby(level=0)
    from_one = (own.cumcount() + 1 == times.index.get_level_values(1)).all()
    return bool(from_one and len(times) > 1.5 * own.ngroups and not (own.diff() > 0).any())


def numbers_the_rows(values: Floats) -> bool:
    """Say whether these are 1, 2, 3 and so on, in any order."""
    return bool(len(values) and np.min(values) <= 1 and (np.diff(np.sort(values)) == 1).all())
