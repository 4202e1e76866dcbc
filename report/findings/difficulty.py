"""How hard the attempts were, and who did more with them than the league would have."""

from dataclasses import dataclass

import numpy as np

from estimators.counts import Floats
from report.findings.ranking import Entry, Ranking, extremes

_ROWS = 3
# The ends of a curve are quoted where there are still attempts to back them.
_TAIL = 0.05


@dataclass(frozen=True)
class Point:
    value: float | str
    rate: float


@dataclass(frozen=True, eq=False)
class Curve:
    """The league's rate along one column."""

    header: str
    values: Floats | list[str]
    rates: Floats
    ends: tuple[Point, Point]
    """Low and high values; or for categories, those with the highest and the lowest rate."""

    @property
    def categories(self) -> bool:
        return isinstance(self.values, list)


@dataclass(frozen=True)
class Mix:
    player: Entry
    expected_rate: float


@dataclass(frozen=True)
class Difficulty:
    curves: list[Curve]
    over: list[Entry]
    under: list[Entry]
    lowest_mix: Mix
    """The regular on whose attempts the league's rate would be lowest."""
    highest_mix: Mix


def find_difficulty(ranking: Ranking) -> Difficulty | None:
    fit = ranking.fit
    if fit.over_expected is None or fit.expected_rate is None:
        return None
    over, under = extremes(fit.over_expected.round(9), np.full(ranking.count, True), _ROWS)
    regulars, mix = np.flatnonzero(ranking.regulars), fit.expected_rate
    ends = ranking.entries(regulars[[mix[regulars].argmin(), mix[regulars].argmax()]])
    return Difficulty(
        [
            _curve(header, each.values, each.rate, each.attempts)
            for header, each in fit.curves.items()
        ],
        ranking.entries(over),
        ranking.entries(under),
        *(Mix(each, float(mix[each.at])) for each in ends),
    )


def _curve(header: str, given: object, rates: Floats, attempts: Floats) -> Curve:
    values = np.asarray(given)
    if values.dtype.kind in "fi":
        first, last = np.searchsorted(np.cumsum(attempts) / attempts.sum(), [_TAIL, 1 - _TAIL])
        ends = (Point(float(values[at]), float(rates[at])) for at in (first, last))
        return Curve(header, values, rates, (next(ends), next(ends)))
    order = np.argsort(-rates, kind="stable")
    order = order[attempts[order] > 0]
    names, rates = [str(name) for name in values[order]], rates[order]
    return Curve(header, names, rates, (Point(names[0], rates[0]), Point(names[-1], rates[-1])))
