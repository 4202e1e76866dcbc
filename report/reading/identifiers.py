"""Judge from its values whether a column could say who a row is about, whatever its heading."""

import re
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from estimators.counts import Indices
from report.reading.cells import Cells, distinct, share_matching
from report.reading.groups import numbered, repeated
from report.reading.numbers import rough_numbers
from report.reading.questions import Offer, offer_columns
from report.reading.table import Table
from report.reading.times import DATE
from report.reading.vocabulary import is_id, plain

# Dates, money and times are not numbers, and yet name nobody.
_NO_NAME = rf"{DATE}|-?\p{{Sc}} ?[\d.,]+|-?[\d.,]+ ?\p{{Sc}}|\d+(:\d\d)+"
_HEADED_AS_CODE = re.compile(r".*(code|key|fips|nr)|no|number|num")
# With more columns than this, the pairs among them are too many to try.
_MOST_PAIRED = 8


def holds_names(table: Table, heading: str) -> bool:
    """Say whether a column holds text other than dates, times and sums of money."""
    return table.is_text(heading) and share_matching(table.sample[heading], _NO_NAME) < 0.5


def holds_whole_numbers(table: Table, heading: str) -> bool:
    """Say whether a column holds nothing but plain whole numbers."""
    return share_matching(table.sample[heading], r"\d+(\.0)?") == 1


def holds_codes(table: Table, heading: str) -> bool:
    """Say whether a column holds values such as 301 or E0601, which tell a reader nothing."""
    return share_matching(table.sample[heading], r"\S*\d\S*") > 0.9


def looks_like_id(table: Table, heading: str) -> bool:
    """Say whether whole numbers look given out, and not counted.

    They do under a heading such as "code", with leading zeros, or if all have four digits or more
    and the same length.
    """
    if is_id(heading) or _HEADED_AS_CODE.fullmatch(plain(heading)):
        return True
    values = pd.Series(distinct(table.sample[heading]), dtype=object)
    values = values[values.str.isdigit()]
    lengths = values.str.len()
    return bool(values.str.match(r"0\d").any() or lengths.min() == lengths.max() >= 4)


def is_dense(cells: Cells) -> bool:
    """Say whether a column's numbers fill much of their range, as serial numbers do."""
    values = pd.Series(rough_numbers(cells)).dropna().unique()
    return bool(len(values) >= 8 and np.ptp(values) < 2 * len(values))


def times_each(cells: Any, time: Indices) -> float:
    """Return at how many of the times each value occurs, on average."""
    return float((numbered(cells, time).max() + 1) / (numbered(cells).max() + 1))


def telling_pairs(columns: Mapping[str, Cells], time: Indices) -> list[str]:
    """Return the pairs of columns that leave no two rows of one time alike, written as `A+B`."""
    variety = {heading: cells.nunique() for heading, cells in columns.items()}
    headings = sorted((h for h in columns if variety[h] > 1), key=lambda h: -variety[h])
    return [
        f"{one}+{other}"
        for one, other in combinations(headings[:_MOST_PAIRED], 2)
        if not repeated(time, columns[one], columns[other]).any()
    ]


def offer_players(formulas: Iterable[str]) -> list[Offer]:
    """Make an offer for each column, or pair of columns, that could hold the players."""
    return [
        offer_columns(f"rank each {each.replace('+', ' and ')}", player=each)
        for each in dict.fromkeys(formulas)
    ]
