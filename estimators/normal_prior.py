"""The normal prior θᵢ ~ N(μ, τ²): its likelihood, and estimates and intervals under it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from estimators.counts import Counts, Floats, in_blocks
from estimators.families import BINOMIAL
from estimators.posteriors import Gaussian, Posterior
from estimators.scales import Scale, league_noise
from estimators.stein import shrink
from estimators.workings import Shrinkage


@dataclass(frozen=True)
class OnScale:
    """Normal distributions on a scale for proportions, as posteriors for the rates."""

    scale: Scale
    normal: Gaussian

    @property
    def variance(self) -> Floats:
        if self.scale.name == "rate":
            return self.normal.variance
        # Of sin²θ = (1 − cos 2θ)/2, for a normal θ.
        lost = -np.expm1(-4 * self.normal.variance)
        return np.asarray(lost * (lost + (1 - lost) * 2 * np.sin(2 * self.normal.mean) ** 2) / 8)

    def quantile(self, probability: float) -> Floats:
        return self.scale.to_rate(self.normal.quantile(probability))

    def above(self, rate: Floats | float) -> Floats:
        return self.normal.above(self.scale.from_rate(rate))


@dataclass(frozen=True)
class Marginal:
    """Sufficient statistics for Xᵢ ~ N(μ, τ² + vᵢ), per band of players with equal trials."""

    size: Floats
    variance: Floats
    mean: Floats
    spread: Floats
    """Mean squared distance from the band's own mean."""

    @classmethod
    def of(cls, scale: Scale) -> "Marginal":
        bands = scale.counts.by_trials
        mean = bands.mean(scale.observed)
        # From one common point near them all, which keeps the subtraction accurate.
        distance = scale.observed - (origin := mean[bands.size.argmax()])
        spread = np.maximum(bands.mean(np.square(distance, out=distance)) - (mean - origin) ** 2, 0)
        return cls(bands.size, scale.unit_variance / bands.value, mean, spread)

    @property
    def negligible_tau2(self) -> float:
        """A τ² so far below every player's noise that it acts as zero."""
        return float(self.variance.min()) * 1e-5

    def least_squares(self, weight: Floats) -> tuple[float, float]:
        """The μ that minimises Σ weight·(Xᵢ − μ)², and that minimum."""
        total = self.size * weight
        centre = float((total * self.mean).sum() / total.sum())
        return centre, float((total * (self.spread + (self.mean - centre) ** 2)).sum())

    def centre(self, tau2: float) -> float:
        """μ(τ²): the mean of the Xᵢ, weighted by 1/(τ² + vᵢ)."""
        return self.least_squares(1 / (tau2 + self.variance))[0]

    def deviance(self, tau2: float) -> float:
        """−2 log likelihood at the best μ, up to a constant."""
        total = tau2 + self.variance
        return float((self.size * np.log(total)).sum()) + self.least_squares(1 / total)[1]


@dataclass(frozen=True)
class NormalPrior:
    """μ and τ², with the scale of the players that they were fitted to."""

    scale: Scale
    centre: float
    tau2: float

    def as_data(self) -> dict[str, Any]:
        return _as_data("normal", self.scale, centre=self.centre, tau2=self.tau2)

    def apply(self, counts: Counts) -> Shrinkage:
        return self.on(self.scale.of(counts))

    def on(self, scale: Scale) -> Shrinkage:
        """μ + τ²/(τ² + vᵢ)·(Xᵢ − μ), as rates."""
        prior_sample_size = scale.unit_variance / self.tau2 if self.tau2 else np.inf
        weight = in_blocks(
            lambda trials: trials / (trials + prior_sample_size), scale.counts.trials
        )
        shrunk = shrink(scale.observed, self.centre, weight)
        parameters = {"centre": self.centre, "tau2": self.tau2}
        return as_rates(scale, shrunk, weight, parameters, self.tau2 == 0, self)


@dataclass(frozen=True)
class AveragedPrior:
    """Normal priors at a grid of τ², each with the mass that flat priors on μ and τ² leave it."""

    scale: Scale
    tau2: Floats
    mass: Floats
    centres: Floats
    centre_variances: Floats

    @classmethod
    def of(cls, scale: Scale, max_tau2: float) -> "AveragedPrior":
        """Integrate μ out exactly, and τ² by the trapezoid rule in log τ²."""
        marginal = Marginal.of(scale)
        tau2, mass = _tau2_posterior(marginal, max_tau2)
        precision = 1 / (tau2[:, None] + marginal.variance)
        variances = 1 / (precision @ marginal.size)
        centres = precision @ (marginal.size * marginal.mean) * variances
        return cls(scale, tau2, mass, centres, variances)

    def as_data(self) -> dict[str, Any]:
        grid = {"mass": self.mass, "centre": self.centres, "tau2": self.tau2}
        return _as_data("normal mixture", self.scale, **{k: v.tolist() for k, v in grid.items()})

    def apply(self, counts: Counts) -> Shrinkage:
        return self.on(self.scale.of(counts))

    def on(self, scale: Scale) -> Shrinkage:
        mean, _, weight = self.moments(scale)
        median = np.exp(np.interp(0.5, np.cumsum(self.mass) - self.mass / 2, np.log(self.tau2)))
        parameters = {"centre": float(self.mass @ self.centres), "median_tau2": float(median)}
        return as_rates(scale, mean, weight, parameters, prior=self)

    def moments(self, scale: Scale) -> tuple[Floats, Floats, Floats]:
        """Each θᵢ's posterior mean and variance, and the weight on Xᵢ."""
        # Rows are values of τ², and columns are bands of players with equal trials.
        bands, mass = scale.counts.by_trials, self.mass
        tau2 = self.tau2[:, None]
        b = 1 / (1 + tau2 * bands.value / self.scale.unit_variance)
        variance_given_tau2 = b * tau2 + b**2 * self.centre_variances[:, None]

        # Given τ², the mean is X − b·(X − μ). With d = X − E(μ) that is X − b·d + pull, which is
        # linear in d. So its moments over τ² follow from those of b and pull, once for each band.
        centre = mass @ self.centres
        pull = b * (self.centres - centre)[:, None]
        mean_b = mass @ b
        mean_pull = mass @ pull
        variance_b = mass @ (b - mean_b) ** 2
        variance_pull = mass @ (pull - mean_pull) ** 2
        covariance = mass @ ((b - mean_b) * (pull - mean_pull))

        band = bands.index
        d = scale.observed - centre
        mean = scale.observed - mean_b[band] * d + mean_pull[band]
        variance_of_mean = variance_b[band] * d**2 - 2 * covariance[band] * d + variance_pull[band]
        variance = (mass @ variance_given_tau2)[band] + variance_of_mean
        weight = (mass @ (1 - b))[band]
        return mean, variance, weight


def posterior_mean(scale: Scale, centre: float, tau2: float) -> Shrinkage:
    """μ + τ²/(τ² + vᵢ)·(Xᵢ − μ) for a fitted prior, as rates."""
    return NormalPrior(scale, centre, tau2).on(scale)


def as_rates(
    scale: Scale,
    shrunk: Floats,
    weight: Floats | float,
    parameters: dict[str, float],
    floored: bool = False,
    prior: NormalPrior | AveragedPrior | None = None,
) -> Shrinkage:
    """An estimator's result, from its estimates on the scale. It gets intervals around them."""
    return Shrinkage(
        estimate=in_blocks(scale.to_rate, shrunk),
        weight=weight,
        parameters=parameters,
        floored=floored,
        clipped=scale.count_clipped(shrunk),
        posterior=partial(_posterior_around, prior.scale if prior else scale, scale, shrunk),
        prior=prior,
        scale=scale.name,
    )


def _posterior_around(fitted: Scale, scale: Scale, shrunk: Floats) -> Posterior:
    """A posterior centred on each estimate, with its mean squared error over all plausible priors.

    Plugging in the fitted prior would give intervals of no width whenever τ² is floored.
    """
    if fitted.unit_variance == 0:
        fitted = replace(fitted, unit_variance=league_noise(fitted.counts))
    # The cap on τ² keeps the posterior proper for two players.
    mean, variance, _ = AveragedPrior.of(fitted, fitted.max_tau2).moments(scale)
    error, family = variance + (mean - shrunk) ** 2, scale.counts.family
    if family is BINOMIAL:
        return OnScale(scale, Gaussian(shrunk, error))
    # The scale gave everyone the league's noise, but a count's own grows with its rate. The floor
    # keeps an estimate of 0 from claiming to be certain.
    rate = np.maximum(shrunk, family.bounds[0] + np.sqrt(error / 2))
    noisier = family.variance(rate) / family.variance(fitted.counts.pooled_rate)
    return family.distribution(rate, error * noisier)


def _as_data(family: str, scale: Scale, **values: object) -> dict[str, Any]:
    noise = {"unit_variance": scale.unit_variance, "offsets": list(scale.offsets)}
    return {"family": family, "scale": scale.name, **values, **noise}


def _tau2_posterior(marginal: Marginal, max_tau2: float) -> tuple[Floats, Floats]:
    """A grid of the likely values of τ², and the posterior mass at each, under a flat prior."""

    def log_density(tau2: float) -> float:
        information = (marginal.size / (tau2 + marginal.variance)).sum()
        return float(np.log(tau2) - (marginal.deviance(tau2) + np.log(information)) / 2)

    low, high = marginal.negligible_tau2 * 1e-5, max_tau2
    while True:
        nodes = np.geomspace(low, high, 129)
        density = np.array([log_density(tau2) for tau2 in nodes])
        (likely,) = np.nonzero(density > density.max() - 20)
        if likely[-1] - likely[0] >= 24:
            return nodes[likely], special.softmax(density[likely])
        # With many players the posterior is a spike between nodes, so zoom in on it.
        low, high = nodes[max(likely[0] - 1, 0)], nodes[min(likely[-1] + 1, len(nodes) - 1)]
