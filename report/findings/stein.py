"""What the James–Stein report finds: the models on the data, the risks, and Brown's field test.

Everything is computed when a template first asks, since the lab's document may place none of it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Literal

import numpy as np
import pandas as pd

from estimators import stein
from estimators.counts import Floats
from estimators.evaluation.diagnostics import ROUNDING
from estimators.methods.lab import empirical_bayes
from estimators.normal_prior import as_rates
from estimators.scales import Scale, arcsine, arcsine_scale, normal_scale
from estimators.workings import Shrinkage
from report.findings.analysis import Range
from report.fitting import League
from report.reading.season import Season

DIMENSIONS = 5, 10, 50
DRAWS = 10_000
# Brown keeps the batters who have at least this many at-bats.
THRESHOLD = 11
# TSE* as Brown (2008) prints it.
PUBLISHED = pd.DataFrame(
    {
        "all": [0.852, 0.593, 0.902, 0.508, 0.884, 0.525],
        "non-pitchers": [0.378, 0.387, 0.398, 0.372, 0.391, 0.359],
        "pitchers": [0.127, 0.129, 0.117, 0.212, 0.128, 0.164],
    },
    index=["mean", "eb-moments", "eb-ml", "npeb", "harmonic", "james-stein"],
)
_MOST_LISTED, _AT_EACH_END = 20, 5


@dataclass(frozen=True)
class FieldTest:
    """Brown's comparison: TSE* with a row for each estimator and a column for each group."""

    ours: pd.DataFrame
    sizes: pd.DataFrame
    """For each group, how many are `fitted` and `scored`."""
    published: pd.DataFrame = field(default_factory=PUBLISHED.copy)

    @classmethod
    def of(cls, groups: dict[str, League]) -> "FieldTest":
        """Each league holds one of the groups in `PUBLISHED`, at Brown's threshold."""
        ours, sizes = {}, {}
        for group, league in groups.items():
            (season,) = league.read.known
            fits = {method: league.fit(season, method) for method in PUBLISHED.index}
            ours[group] = {method: league.score(season, fit).tse for method, fit in fits.items()}
            sizes[group] = {"fitted": len(season.players), "scored": season.scored}
        return cls(pd.DataFrame(ours), pd.DataFrame(sizes).T)

    @property
    def _gaps(self) -> Floats:
        """Between the figures as they are printed."""
        return (self.ours.round(3) - self.published).abs().round(3).to_numpy()

    @property
    def agreeing(self) -> int:
        """How many of our figures are within 0.001 of the paper's."""
        return int(np.count_nonzero(self._gaps <= 0.001))

    @property
    def largest_gap(self) -> float:
        return float(self._gaps.max())


@dataclass(frozen=True)
class Error:
    """The total squared error against the second half, before and after shrinking."""

    raw: float
    shrunk: float
    is_standardised: bool
    """Whether it is on the models' scale, in units of the noise. Otherwise it is in rates."""

    @property
    def decimals(self) -> int:
        return 2 if self.is_standardised else 4

    @property
    def change(self) -> Literal["falls", "rises", "none"]:
        """As far as its printed decimals show."""
        raw, shrunk = round(self.raw, self.decimals), round(self.shrunk, self.decimals)
        if raw == shrunk:
            return "none"
        return "falls" if shrunk < raw else "rises"


@dataclass(frozen=True)
class Stein:
    """The James–Stein models on one season's first half."""

    season: Season
    is_classic: bool = False
    """Whether these are Efron and Morris's batters, who are shrunk on that paper's own scale."""
    run_field_test: Callable[[], FieldTest] | None = None
    """Only for Brown's batters."""
    dispersion: float | None = None
    """φ, for data other than proportions. Without it, the scale learns one."""
    at_each_end = _AT_EACH_END
    threshold = THRESHOLD
    draws = DRAWS

    @cached_property
    def scale(self) -> Scale:
        """The records as normal observations Xᵢ of known variance."""
        counts = self.season.counts
        if self.dispersion:
            counts = replace(counts, dispersion=self.dispersion)
        return arcsine_scale(counts, (0, 0)) if self.is_classic else normal_scale(counts)

    @property
    def on_angles(self) -> bool:
        return self.scale.name == "arcsine"

    @cached_property
    def fit(self) -> stein.SteinEstimate:
        """Model 3 with Brown's centre, on the scale."""
        return stein.james_stein(self.scale.observed, self.scale.variance, centre="estimate")

    @property
    def shrinkage(self) -> Shrinkage:
        """The same as an estimator's answer, in rates."""
        fit = self.fit
        parameters = {"centre": fit.centre, "factor": fit.factor}
        return as_rates(self.scale, fit.estimate, fit.factor, parameters, floored=fit.factor == 0)

    @cached_property
    def players(self) -> pd.DataFrame:
        """Each `name` with its `raw` rate, `estimate` and any `held_out` rate, in season order."""
        season = self.season
        return pd.DataFrame(
            {
                "name": season.names,
                "raw": season.counts.rate,
                "estimate": self.scale.to_rate(self.fit.estimate),
                "held_out": np.nan if season.test_rate is None else season.test_rate,
            }
        )

    @property
    def centre(self) -> float:
        """Brown's centre, as a rate."""
        return self._as_rate(self.fit.centre)

    @property
    def raw(self) -> Range:
        return Range.of(self.players["raw"].to_numpy())

    @property
    def estimates(self) -> Range:
        return Range.of(self.players["estimate"].to_numpy())

    @property
    def equal_variances(self) -> bool:
        return bool(np.ptp(self.season.trials) == 0)

    @property
    def short_records(self) -> int:
        """How many players Brown would have left out."""
        return int(np.count_nonzero(self.season.trials < THRESHOLD))

    @property
    def estimated_risk(self) -> float:
        """Stein's unbiased estimate, K − (K − 3)²/S², which holds where the factor is positive."""
        count = len(self.season.players)
        return count - (count - 3) * (1 - self.fit.factor)

    @property
    def closer(self) -> int:
        """For how many players the estimate is nearer the second half than the raw rate is."""
        misses = self.players[["raw", "estimate"]].sub(self.players["held_out"], axis=0).abs()
        return int((misses["estimate"] < misses["raw"] - ROUNDING).sum())

    @property
    def lists_everyone(self) -> bool:
        return len(self.players) <= _MOST_LISTED

    @property
    def listed(self) -> pd.DataFrame:
        """Everyone from the highest estimate down, or both ends of a large field."""
        ordered = self.players.sort_values(["estimate", "raw"], ascending=False, kind="stable")
        if self.lists_everyone:
            return ordered
        return pd.concat([ordered.head(_AT_EACH_END), ordered.tail(_AT_EACH_END)])

    @cached_property
    def tau2(self) -> float:
        """The prior variance, by moments."""
        return empirical_bayes(self.scale).parameters["tau2"]

    @cached_property
    def models(self) -> pd.DataFrame:
        """A row for each model: its fit, and its errors on any second half."""
        x, variances = self.scale.observed, self.scale.variance
        fits = {
            "model-1": stein.james_stein(x, variances.mean()),
            "model-2": stein.james_stein(x, variances),
            "model-3": self.fit,
        }
        rows = {"mle": self._errors(x, self.season.counts.rate) | {"factor": 1.0}}
        for name, fit in fits.items():
            fitted = {"factor": fit.factor, "sum_of_squares": fit.sum_of_squares}
            rows[name] = self._errors(fit.estimate) | fitted | {"centre": self._as_rate(fit.centre)}
        centre = stein.weighted_centre(x, variances, self.tau2)
        posterior = stein.posterior(x, self.tau2, variances, centre)
        weights = posterior.variance / variances
        rows["posterior"] = self._errors(posterior.mean) | {
            "centre": self._as_rate(centre),
            "factor": weights.max(),
            "lowest_factor": weights.min(),
        }
        table = pd.DataFrame(rows).T
        return table.fillna({"lowest_factor": table["factor"]})

    @property
    def error(self) -> Error:
        """The headline error, for a season with a second half."""
        is_standardised = "standardised" in self.models
        errors = self.models["standardised" if is_standardised else "loss"]
        return Error(errors["mle"], errors["model-3"], is_standardised)

    @cached_property
    def risks(self) -> pd.DataFrame:
        """Exact and simulated risks, for each `dimension` and each `norm` of the true means."""
        return pd.concat(map(_risks, DIMENSIONS), ignore_index=True)

    @property
    def tabled_risks(self) -> pd.DataFrame:
        """Those at zero, and at once and twice the typical length of the noise."""
        return self.risks[self.risks["distance"].isin([0, 1, 2])]

    @cached_property
    def field_test(self) -> FieldTest | None:
        return self.run_field_test() if self.run_field_test else None

    def _as_rate(self, value: float) -> float:
        return float(self.scale.to_rate(np.array([value]))[0])

    def _errors(self, estimate: Floats, rates: Floats | None = None) -> dict[str, float]:
        """Against the second half: the `standardised` error on the scale, and the lab's `loss`."""
        if not self.season.scored:
            return {}
        held_out = self.players["held_out"].to_numpy()
        rates = self.scale.to_rate(estimate) if rates is None else rates
        errors: dict[str, float] = {"loss": np.nansum((rates - held_out) ** 2)}
        if (later := self._second_half_on_scale()) is not None:
            errors["standardised"] = np.nansum((estimate - later) ** 2 / self.scale.variance)
        return errors

    def _second_half_on_scale(self) -> Floats | None:
        """X′, computed exactly as X is. None if the offsets need trials that are not known."""
        held_out = self.players["held_out"].to_numpy()
        trials = self.season.test_trials
        if self.scale.offsets == (0, 0):
            return np.asarray(self.scale.from_rate(held_out))
        if trials is None:
            return None
        return arcsine(held_out * trials, trials, self.scale.offsets)


# No data enters these, so a batch of seasons simulates them once.
@cache
def _risks(dimension: int) -> pd.DataFrame:
    # In units of √K, the typical length of the noise.
    distance = np.arange(0, 3.5, 0.5)
    norm = distance * np.sqrt(dimension)
    table = pd.DataFrame({"dimension": dimension, "distance": distance, "norm": norm})
    for name, positive_part in (("plain", False), ("positive", True)):
        table[name] = stein.risk(dimension, norm, positive_part)
        # With one seed for both, their difference is not lost in the noise.
        simulated = stein.simulated_risk(dimension, norm, positive_part, DRAWS, seed=dimension)
        table[f"{name}_simulated"], table[f"{name}_error"] = simulated
    return table
