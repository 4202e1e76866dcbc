"""What the user's own columns do to a rate: each attempt's difficulty, and each covariate."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from estimators import workings
from estimators.counts import Indices
from report.findings.ranking import Ranking, extremes

_ROWS = 3
# A curve is quoted only where there are attempts to back it: this share is left off each end.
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
    """A rate, or a change in one, along a column of the data."""

    heading: str
    label: str
    """The heading, or the user's word for it."""
    rates: "pd.Series[float]"
    """All that its figure draws, indexed by the column's values."""
    quoted: "pd.Series[float]"
    """The part of `rates` that enough data backs for a sentence to quote it."""
    decimals: int

    @property
    def highest(self) -> Point:
        return Point(self.quoted.idxmax(), self.quoted.max())  # type: ignore[arg-type]

    @property
    def lowest(self) -> Point:
        return Point(self.quoted.idxmin(), self.quoted.min())  # type: ignore[arg-type]

    @property
    def gap(self) -> float:
        """The highest less the lowest, as they print."""
        return float(np.ptp(self.quoted.to_numpy().round(self.decimals)))

    @property
    def is_flat(self) -> bool:
        return not self.gap

    @property
    def is_continuous(self) -> bool:
        return pd.api.types.is_numeric_dtype(self.rates.index) and len(self.rates) > _FEW_VALUES

    @property
    def leaves_out_an_extreme(self) -> bool:
        """Whether the figure goes higher or lower, at rare values, than the points quoted."""
        drawn, quoted = (each.to_numpy().round(self.decimals) for each in (self.rates, self.quoted))
        return bool(drawn.max() > quoted.max() or drawn.min() < quoted.min())


def find_difficulty(ranking: Ranking, decimals: int) -> list[Profile]:
    """The league's rate along each column of difficulty."""
    profiles = []
    for curve in ranking.fit.curves.values():
        rates, quoted = _along_numbers(curve) if curve.numeric else _by_category(curve)
        profiles.append(Profile(curve.name, ranking.label(curve.name), rates, quoted, decimals))
    return profiles


def find_effects(ranking: Ranking, decimals: int) -> list[Profile]:
    """How each covariate moves an estimate, from the average player's."""
    changes = defaultdict[str, dict[Hashable, float]](dict)
    for effect in ranking.fit.effects.values():
        column = ranking.fit.counts.columns[effect.column]
        if column.level:
            # Each level of a category is a column of its own, whose last value is 1.
            changes[str(column.name)][column.level] = effect.change[-1]
        else:
            changes[str(column.name)].update(zip(effect.values, effect.change, strict=True))
    return [
        Profile(name, ranking.label(name), pd.Series(change), pd.Series(change), decimals)
        for name, change in changes.items()
    ]


def furthest_from_expected(ranking: Ranking) -> Indices:
    """The few players furthest over the total expected of their attempts, and then under it."""
    if ranking.fit.over_expected is None:
        return np.empty(0, np.intp)
    everyone = np.full(ranking.count, True)
    return np.concatenate(extremes(ranking.fit.over_expected.round(9), everyone, _ROWS))


def _along_numbers(curve: workings.Curve) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    rates = pd.Series(curve.rate, curve.values)
    share = np.cumsum(curve.attempts) / curve.attempts.sum()
    first, last = np.searchsorted(share, [_TAIL, 1 - _TAIL])
    # A flag that is rarely set has both tails at 0.
    return rates, rates.iloc[first : last + 1] if last > first else rates


def _by_category(curve: workings.Curve) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    seen = curve.attempts > 0
    attempts = pd.Series(curve.attempts[seen], curve.values[seen].astype(str))
    rates = attempts.rtruediv(curve.successes[seen])
    common = rates[attempts >= _COMMON * attempts.mean()]
    return rates.sort_values(ascending=False), common if len(common) > 1 else rates
