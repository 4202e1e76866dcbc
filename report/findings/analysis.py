"""Fit any list of estimators to a season's first half, and score them on its second."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from estimators import Fit
from estimators.counts import Floats
from estimators.evaluation.diagnostics import ROUNDING, VarianceSplit, split_variance
from report.errors import UserError, quoted
from report.findings.scoring import Scoring, judge, with_dispersion
from report.fitting import League
from report.reading.season import Season

MIN_FITTED, MIN_SCORED = 4, 2


@dataclass(frozen=True)
class Spread:
    """The range and the mean of some numbers."""

    low: float
    high: float
    mean: float

    @classmethod
    def of(cls, values: Floats) -> "Spread":
        return cls(float(values.min()), float(values.max()), float(values.mean()))

    @property
    def alike(self) -> bool:
        return self.high - self.low < ROUNDING


@dataclass(frozen=True)
class Limit:
    """A floor or a clip that acted on one estimator."""

    method: str
    floored: Literal["factor", "variance"] | None
    same_for_all: bool
    clipped: int


@dataclass(frozen=True)
class Analysis:
    """One season's fits to its first half, and their scores."""

    league: League = field(repr=False)
    season: Season
    fits: Mapping[str, Fit]
    scoring: Scoring | None
    """None where there is no second half."""

    @cached_property
    def split(self) -> VarianceSplit:
        return split_variance(with_dispersion(self.league, self.season))

    @property
    def rates(self) -> Spread:
        return Spread.of(self.fits["mle"].estimate)

    @property
    def trials(self) -> Spread:
        return Spread.of(self.season.trials)

    @property
    def limits(self) -> list[Limit]:
        found = []
        for method, fit in self.fits.items():
            acted = fit.shrinkage
            if acted.floored or acted.clipped:
                what: Literal["factor", "variance"]
                what = "factor" if "factor" in fit.parameters else "variance"
                alike = Spread.of(fit.estimate).alike
                found.append(Limit(method, what if acted.floored else None, alike, acted.clipped))
        return found


def check_size(season: Season) -> None:
    """Refuse a season that has too few players for a report."""
    files = quoted(season.origin.files)
    if (fitted := len(season.players)) < MIN_FITTED:
        raise UserError(f"{files}: too few players. A report needs {MIN_FITTED}, not {fitted}.")
    if 0 < season.scored < MIN_SCORED:
        raise UserError(f"{files}: too few players. Only one is in both halves.")


def analyse(league: League, season: Season, methods: Iterable[str]) -> Analysis:
    """`methods` must hold the MLE and the mean. Those that the user added come after them."""
    fits = {method: league.fit(season, method) for method in (*methods, *league.extra)}
    scoring = judge(league, season, fits) if season.scored else None
    return Analysis(league, season, fits, scoring)
