"""Where a season of periods is cut, and how its periods are put in words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np

from estimators.counts import Floats
from report.errors import UserError
from report.reading.columns.periods import Periods, day_count, parse_period
from report.reading.columns.vocabulary import plain
from report.season import Cut

_UNITS = {"wk": "week", "weeks": "week", "months": "month", "halves": "half", "periods": "period"}


@dataclass(frozen=True)
class Calendar:
    """Names for one file's periods."""

    header: str
    labels: Mapping[float, str]

    @classmethod
    def of(cls, periods: Periods) -> "Calendar":
        return cls(periods.column.header, periods.labels)

    def ends(self, order: Floats) -> tuple[str, str]:
        return self.labels[order.min()], self.labels[order.max()]

    def name(self, moment: float) -> str:
        """Such as "week 10" or "June"."""
        label = self.labels[moment]
        if not re.fullmatch(r"\d{1,4}([.,]0+)?( \(.*\))?", label):
            return label
        unit = _UNITS.get(plain(self.header), self.header.lower().replace("_", " "))
        return f"{unit} {re.sub(r'[.,]0+$', '', label)}"

    def cut(self, order: Floats, last: float, at_middle: bool) -> Cut:
        later = order[order > last]
        second = self.ends(later) if len(later) else None
        return Cut(self.header, self.ends(order[order <= last]), second, at_middle)


def end_of_first_half(path: Path, periods: Periods, order: Floats, split: str | None) -> float:
    """`order` is of one season's rows. A month runs to its end."""
    played = np.unique(order)
    if split is None:
        return float(played[(len(played) - 1) // 2])
    written = [at for at, label in periods.labels.items() if label.casefold() == split.casefold()]
    if written and not np.isnan(written[0]):
        return written[0]
    style = replace(periods.style, numbers_are_months=periods.kind != "number")
    kind, value = parse_period(split, style, end=True) or (None, 0.0)
    if kind == "month" and periods.kind == "date":
        # A month and day stand for that day in whichever year is nearest to this season.
        middle = (played[0] + played[-1]) / 2
        year, month, day = date.fromordinal(int(middle)).year, int(value), round(value % 1 * 100)
        years = (
            each for each in (year - 1, year, year + 1) if date.min.year <= each <= date.max.year
        )
        days = [day_count(each, month, max(day, 1), clamp=True) for each in years]
        return min(days, key=lambda each: abs(each - middle))
    if kind != periods.kind:
        example = periods.labels[played[0]]
        raise UserError(
            f"{path}: --split {split} is not a {periods.column.header} such as {example!r}."
        )
    if periods.cycle and 0 < value < periods.start:
        # Before a winter season's start comes its own spring, unless the season never gets there.
        return value + periods.cycle if played[-1] > periods.cycle + 1 else value
    return value
