"""The usual random-effects model, fitted by restricted maximum likelihood (REML).

Player i has the mean yᵢ of nᵢ measurements, or an effect yᵢ with nᵢ = 1/se² and φ = 1:

    yᵢ ~ N(θᵢ, φ/nᵢ),    θᵢ ~ N(xᵢβ, τ²).

Given the variance ratio λ = τ²/φ, this is a regression with the weights 1/(λ + 1/nᵢ), which
statsmodels fits. Only the search for λ is ours: statsmodels' `combine_effects` has no REML, and its
`MixedLM` can take neither known variances nor means in place of single measurements.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from estimators.counts import CannotFit, Counts, Floats
from estimators.posteriors import Gaussian
from estimators.search import best_variance
from estimators.workings import Interval, Shrinkage

if TYPE_CHECKING:
    import pandas as pd

INTERCEPT = "intercept"


def reml(counts: Counts) -> Shrinkage:
    """Best linear unbiased predictions of the true means, with τ² estimated by REML.

    φ is `counts.dispersion`. If that is None, REML estimates it too, from `counts.scatter`.
    """
    model = RandomEffects.of(counts)
    smallest = 1e-6 / counts.trials.max()
    unit_variance = counts.known_dispersion or 1
    largest = 1e3 * (np.ptp(counts.rate) ** 2 / unit_variance + 1 / counts.trials.min())
    ratio = best_variance(model.restricted_deviance, smallest, largest)
    return RemlPrior.of(model, ratio).apply(counts)


@dataclass(frozen=True)
class RandomEffects:
    """The model and its data, as functions of the variance ratio λ."""

    counts: Counts
    columns: list[int]
    """Which of the covariates are in the regression."""
    design: Floats

    @classmethod
    def of(cls, counts: Counts) -> RandomEffects:
        columns = _regressors(counts)
        design = _design(counts, columns)
        terms = design.shape[1]
        if len(counts) <= terms:
            raise CannotFit(f"too few players: {terms} coefficients need at least {terms + 1}")
        if np.linalg.matrix_rank(design / np.abs(design).max(axis=0)) < terms:
            raise CannotFit("a covariate is constant, or is determined by the others")
        return cls(counts, columns, design)

    @property
    def terms(self) -> list[str]:
        return [INTERCEPT, *(str(self.counts.columns[column]) for column in self.columns)]

    @property
    def residual_df(self) -> int:
        return len(self.counts) - len(self.terms)

    def regression(self, ratio: float, **covariance: Any) -> Any:
        """statsmodels' weighted least squares fit."""
        from statsmodels.regression.linear_model import WLS

        weights = 1 / (ratio + 1 / self.counts.trials)
        return WLS(self.counts.rate, self.design, weights, hasconst=True).fit(**covariance)

    def restricted_deviance(self, ratio: float) -> float:
        """−2 times the restricted log likelihood, up to a constant (Harville, 1977)."""
        regression = self.regression(ratio)
        log_variances = -np.log(regression.model.weights).sum()
        log_information = 2 * np.log(regression.model.wexog_singular_values).sum()
        if self.counts.dispersion:
            misfit = regression.ssr / self.counts.dispersion
        else:
            misfit = self._total_df * np.log(self.dispersion(regression.ssr))
        return float(log_variances + log_information + misfit)

    def dispersion(self, between: float) -> float:
        """φ, if it is known, or else its estimate, given the regression's sum of squares."""
        if self.counts.dispersion:
            return self.counts.dispersion
        assert self.counts.scatter is not None
        return float((between + self.counts.scatter.sum()) / self._total_df)

    @property
    def _total_df(self) -> float:
        assert self.counts.rows is not None
        return float(self.counts.rows.sum() - self.design.shape[1])


@dataclass(frozen=True)
class RemlPrior:
    """The fitted distribution of true means, N(xβ, τ²), and how uncertain β and τ² are."""

    model: RandomEffects
    coefficients: Floats
    covariance: Floats
    tau2: float
    tau2_variance: float
    dispersion: float

    @classmethod
    def of(cls, model: RandomEffects, ratio: float) -> RemlPrior:
        regression = model.regression(ratio)
        dispersion = model.dispersion(regression.ssr)
        precision = regression.model.weights / dispersion
        return cls(
            model,
            coefficients=regression.params,
            covariance=regression.cov_params(scale=dispersion),
            tau2=ratio * dispersion,
            tau2_variance=float(2 / np.sum(precision**2)),
            dispersion=dispersion,
        )

    def as_data(self) -> dict[str, Any]:
        return {
            "family": "normal",
            "scale": "rate",
            "centre": self.centre,
            "tau2": self.tau2,
            "unit_variance": self.dispersion,
            "coefficients": dict(zip(self.model.terms, self.coefficients.tolist(), strict=True)),
        }

    def apply(self, counts: Counts) -> Shrinkage:
        """Estimate these players, who may be new. One with no measurements gets the prior."""
        design = _design(counts, self.model.columns)
        expected = design @ self.coefficients
        # 1/(τ² + φ/n), written so that it is 0 for n = 0.
        precision = counts.trials / (self.tau2 * counts.trials + self.dispersion)
        weight = self.tau2 * precision
        estimate = expected + weight * np.nan_to_num(counts.rate - expected)

        # The mean squared error is g₁ + g₂ + 2g₃ (Prasad and Rao, 1990; Datta and Lahiri, 2000).
        # g₃ keeps the intervals wide enough when τ² is estimated to be zero.
        pull = 1 - weight
        given_the_prior = self.tau2 * pull
        from_coefficients = pull**2 * np.sum(design @ self.covariance * design, axis=1)
        from_tau2 = pull**2 * precision * self.tau2_variance
        # g₃ is a first-order term. Where τ² is barely known, it can exceed the record's own noise.
        with np.errstate(divide="ignore"):
            noise = self.dispersion / counts.trials
        error = np.minimum(given_the_prior + 2 * from_tau2, noise) + from_coefficients
        return Shrinkage(
            estimate,
            weight,
            {"centre": self.centre, "tau2": self.tau2},
            floored=self.tau2 == 0,
            posterior=partial(Gaussian, estimate, error),
            prior=self,
            dispersion=self.dispersion,
            hyperparameters=self.hyperparameters,
            regression=self.regression_table,
            model_name="normal random-effects",
        )

    @property
    def centre(self) -> float:
        """The prior's mean, at the average covariates."""
        return float(self.model.design.mean(axis=0) @ self.coefficients)

    def regression_table(self, level: float) -> pd.DataFrame:
        """A row for each coefficient, with its t test and its limits at this level."""
        import pandas as pd

        regression = self._regression()
        lower, upper = regression.conf_int(1 - level).T
        columns = {
            "estimate": regression.params,
            "std_error": regression.bse,
            "t": regression.tvalues,
            "p_value": regression.pvalues,
            "lower": lower,
            "upper": upper,
        }
        return pd.DataFrame(columns, pd.Index(self.model.terms, name="term"))

    def hyperparameters(self, level: float) -> dict[str, Interval]:
        """The centre, and the spread τ with its Q-profile limits (Viechtbauer, 2007)."""
        average_player = self.model.design.mean(axis=0)
        ((lower, upper),) = self._regression().t_test(average_player).conf_int(1 - level)
        tail = (1 - level) / 2
        least = min(self._tau2_with_p_value(tail), self.tau2)
        most = max(self._tau2_with_p_value(1 - tail), self.tau2)
        return {
            "centre": Interval(self.centre, float(lower), float(upper)),
            "spread": Interval(*np.sqrt([self.tau2, least, most]).tolist()),
        }

    def _regression(self) -> Any:
        """With t in place of the normal distribution, since τ² rests on few players."""
        return self.model.regression(
            self.tau2 / self.dispersion,
            cov_type="fixed scale",
            cov_kwds={"scale": self.dispersion},
            use_t=True,
        )

    def _tau2_with_p_value(self, p_value: float) -> float:
        """The τ² at which Cochran's Q, the weighted sum of squares, has this p-value."""
        from scipy.optimize import brentq

        target = special.chdtri(self.model.residual_df, p_value) * self.dispersion

        def excess(ratio: float) -> float:
            return float(self.model.regression(ratio).ssr - target)

        if excess(0) <= 0:
            return 0.0
        # No weight is above 1/λ, so the sum of squares is below its target by here.
        beyond = 2 * len(self.model.counts) * self.model.counts.rate.var() / target
        return float(brentq(excess, 0, beyond, xtol=1e-12 * beyond) * self.dispersion)


def _regressors(counts: Counts) -> list[int]:
    """Every covariate that is used, less the first category of each, which is the reference."""
    if counts.covariates is None:
        return []
    columns, have_reference = [], set()
    for position, covariate in enumerate(counts.columns):
        if not counts.covariates[:, position].any():
            continue
        if covariate.level is None or covariate.name in have_reference:
            columns.append(position)
        have_reference.add(covariate.name)
    return columns


def _design(counts: Counts, columns: list[int]) -> Floats:
    intercept = np.ones((len(counts), 1))
    if counts.covariates is None:
        return intercept
    return np.hstack([intercept, counts.covariates[:, columns]])
