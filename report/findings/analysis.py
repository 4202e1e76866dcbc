"""Fit any list of estimators to a season's first half, and score them on its second."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from estimators import Fit
from estimators.counts import Floats
from estimators.evaluation.diagnostics import ROUNDING, VarianceSplit, split_variance
from report.errors import UserError, quoted
from report.findings.scoring import Scoring, judge, with_dispersion
from report.fitting import League
from report.reading.season import Season

# The fewest players that a report can be fitted to, and scored on.
MIN_FITTED, MIN_SCORED = 4, 2


@dataclass(frozen=True)
class Range:
    """The lowest, the highest and the mean of some numbers."""

    low: float
    high: float
    mean: float

    @classmethod
    def of(cls, values: Floats) -> "Range":
        return cls(float(values.min()), float(values.max()), float(values.mean()))

    @property
    def alike(self) -> bool:
        """Whether they are all equal, up to rounding."""
        return self.high - self.low < ROUNDING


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
        """The variance of the raw rates, divided into noise and talent."""
        return split_variance(with_dispersion(self.league, self.season))

    @property
    def rates(self) -> Range:
        return Range.of(self.fits["mle"].estimate)

    @property
    def trials(self) -> Range:
        return Range.of(self.season.trials)


def check_fitted(season: Season) -> None:
    """Refuse a season that has too few players to fit a report to."""
    if (fitted := len(season.players)) < MIN_FITTED:
        files = quoted(season.origin.files)
        raise UserError(f"{files}: too few players. A report needs {MIN_FITTED}, not {fitted}.")


def check_size(season: Season) -> None:
    """Refuse a season that has too few players to fit, or to score on its second half."""
    check_fitted(season)
    if 0 < season.scored < MIN_SCORED:
        files = quoted(season.origin.files)
        raise UserError(f"{files}: too few players. Only one is in both halves.")


def analyse(league: League, season: Season, methods: Iterable[str]) -> Analysis:
    """Fit and score `methods`, which must include the MLE and the mean, and any from `also`."""
    fits = {method: league.fit(season, method) for method in (*methods, *league.extra)}
    scoring = judge(league, season, fits) if season.scored else None
    return Analysis(league, season, fits, scoring)
