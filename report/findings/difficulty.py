"""What the user's own columns do to a rate: each attempt's difficulty, and each covariate."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from estimators import workings
from report.findings.ranking import Entry, Ranking, extremes

_ROWS = 3
# The ends of a curve are quoted where there are still attempts to back them.
_TAIL = 0.05
# A category is quoted only with this share of an average category's attempts.
_COMMON = 0.25
# A column with no more values than this is a flag or a code, with nothing between its values.
_FEW_VALUES = 5


class Point(NamedTuple):
    value: float | str
    rate: float


@dataclass(frozen=True, eq=False)
class Profile:
    """A rate, or a change in one, along a column."""

    header: str
    label: str
    """The column's name, or the user's word for it."""
    rates: "pd.Series[float]"
    """Indexed by the column's values."""
    ends: tuple[Point, Point]
    """Two points to quote: a low and a high value, or those with the highest and lowest rate."""

    @property
    def categories(self) -> bool:
        return not pd.api.types.is_numeric_dtype(self.rates.index)

    @property
    def continuous(self) -> bool:
        return not self.categories and len(self.rates) > _FEW_VALUES

    @property
    def flat(self) -> bool:
        return bool(np.ptp(self.rates) < 1e-9)

    @property
    def name(self) -> str:
        return self.header

    @property
    def highest(self) -> Point:
        return _extreme_points(self.rates)[0]

    @property
    def lowest(self) -> Point:
        return _extreme_points(self.rates)[1]


@dataclass(frozen=True)
class Mix:
    """A player, and the rate that an average one would have on the same attempts."""

    player: Entry
    expected_rate: float


@dataclass(frozen=True)
class Difficulty:
    """How hard the attempts were, and who did more with them than the league would have."""

    curves: list[Profile]
    over: list[Entry]
    under: list[Entry]
    lowest_mix: Mix
    """Of those who qualify, the one on whose attempts the league's rate would be lowest."""
    highest_mix: Mix


def find_difficulty(ranking: Ranking) -> Difficulty | None:
    """None unless the fit was given each attempt's difficulty."""
    fit = ranking.fit
    if fit.over_expected is None or fit.expected_rate is None:
        return None
    over, under = extremes(fit.over_expected.round(9), np.full(ranking.count, True), _ROWS)
    qualified = ranking.frame["qualified"]
    mix = pd.Series(fit.expected_rate)[qualified | (not qualified.any())]
    # Where all have one mix, as in a season at home and away, both ends are the same player.
    ends = ranking.entries(mix.nsmallest(1).index) + ranking.entries(mix.nlargest(1).index)
    return Difficulty(
        [_along(curve, ranking.label(curve.name)) for curve in fit.curves.values()],
        ranking.entries(over),
        ranking.entries(under),
        *(Mix(each, mix[each.at]) for each in ends),
    )


def find_effects(ranking: Ranking) -> list[Profile]:
    """How each covariate moves an estimate, from the average player's."""
    columns, changes = ranking.fit.counts.columns, defaultdict[str, dict[Hashable, float]](dict)
    for effect in ranking.fit.effects.values():
        column = columns[effect.column]
        along = zip(effect.values, effect.change, strict=True)
        changes[str(column.name)] |= (
            {column.level: effect.change[-1]} if column.level else dict(along)
        )
    series = {name: pd.Series(change) for name, change in changes.items()}
    return [
        Profile(name, ranking.label(name), each, _extreme_points(each))
        for name, each in series.items()
    ]


def _along(curve: workings.Curve, label: str) -> Profile:
    if curve.numeric:
        share = np.cumsum(curve.attempts) / curve.attempts.sum()
        tails = np.searchsorted(share, [_TAIL, 1 - _TAIL])
        # A flag that is rarely set has both tails at 0.
        quoted = tails if np.ptp(tails) else [0, -1]
        low, high = (Point(curve.values[at], curve.rate[at]) for at in quoted)
        return Profile(curve.name, label, pd.Series(curve.rate, curve.values), (low, high))
    seen = curve.attempts > 0
    attempts = pd.Series(curve.attempts[seen], curve.values[seen].astype(str))
    rates = attempts.rtruediv(curve.successes[seen])
    common = rates[attempts >= _COMMON * attempts.mean()]
    ends = _extreme_points(common if len(common) > 1 else rates)
    return Profile(curve.name, label, rates.sort_values(ascending=False), ends)


def _extreme_points(rates: "pd.Series[float]") -> tuple[Point, Point]:
    highest, lowest = rates.nlargest(1), rates.nsmallest(1)
    return Point(highest.index[0], highest.iloc[0]), Point(lowest.index[0], lowest.iloc[0])
