"""The normal prior θᵢ ~ N(μ, τ²): its likelihood, and estimates and intervals under it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from estimators.counts import Floats
from estimators.posteriors import NormalPosterior
from estimators.result import Shrinkage
from estimators.scales import Scale
from estimators.stein import shrink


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
        spread = bands.mean((scale.observed - mean[bands.index]) ** 2)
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
        return self.least_squares(1 / (tau2 + self.variance))[0]

    def deviance(self, tau2: float) -> float:
        """−2 log likelihood at the best μ, up to a constant."""
        total = tau2 + self.variance
        return float((self.size * np.log(total)).sum()) + self.least_squares(1 / total)[1]


@dataclass(frozen=True)
class AveragedPosterior:
    """Each θᵢ's posterior, averaged over flat priors on μ and τ²."""

    mean: Floats
    variance: Floats
    weight: Floats
    centre: float
    median_tau2: float


def posterior_mean(scale: Scale, centre: float, tau2: float) -> Shrinkage:
    """μ + τ²/(τ² + vᵢ)·(Xᵢ − μ) for a fitted prior, as rates."""
    weight = tau2 / (tau2 + scale.variance) if tau2 else 0.0
    shrunk = shrink(scale.observed, centre, weight)
    return as_rates(scale, shrunk, weight, {"centre": centre, "tau2": tau2}, floored=tau2 == 0)


def as_rates(
    scale: Scale,
    shrunk: Floats,
    weight: Floats | float,
    parameters: dict[str, float],
    floored: bool = False,
) -> Shrinkage:
    """Finish any normal-prior estimator: back to rates, with intervals."""
    return Shrinkage(
        estimate=scale.to_rate(shrunk),
        weight=weight,
        parameters=parameters,
        floored=floored,
        clipped=scale.count_clipped(shrunk),
        posterior=lambda: _around(scale, shrunk),
    )


def _around(scale: Scale, shrunk: Floats) -> NormalPosterior:
    """Centre on the estimate, and spread by its mean squared error over all plausible priors.

    Plugging in the fitted prior would give intervals of no width whenever τ² is floored.
    """
    if scale.unit_variance == 0:
        pooled = scale.counts.pooled_rate
        scale = replace(scale, unit_variance=pooled * (1 - pooled))
    # No bounded scale has τ² above 1, and the cap keeps the posterior proper for two players.
    averaged = average_over_priors(scale, max_tau2=1)
    return NormalPosterior(
        scale, shrunk, np.sqrt(averaged.variance + (averaged.mean - shrunk) ** 2)
    )


def average_over_priors(scale: Scale, max_tau2: float) -> AveragedPosterior:
    """Integrate μ out exactly, and τ² by the trapezoid rule in log τ²."""
    marginal = Marginal.of(scale)
    tau2, mass = _tau2_posterior(marginal, max_tau2)
    precision = 1 / (tau2[:, None] + marginal.variance)
    centre_variance = 1 / (precision @ marginal.size)
    centres = precision @ (marginal.size * marginal.mean) * centre_variance
    centre = float(mass @ centres)
    # Given τ², the mean is X − b·(X − μ): linear in X, so its moments are per band.
    b = marginal.variance * precision
    pull = b * (centres - centre)[:, None]
    within = mass @ (b * tau2[:, None] + b**2 * centre_variance[:, None])
    mean_b, mean_pull = mass @ b, mass @ pull
    b, pull = b - mean_b, pull - mean_pull
    at, distance = scale.counts.by_trials.index, scale.observed - centre
    between = (
        (mass @ b**2)[at] * distance**2
        - 2 * (mass @ (b * pull))[at] * distance
        + (mass @ pull**2)[at]
    )
    return AveragedPosterior(
        mean=scale.observed - mean_b[at] * distance + mean_pull[at],
        variance=within[at] + between,
        weight=1 - mean_b[at],
        centre=centre,
        median_tau2=float(np.exp(np.interp(0.5, np.cumsum(mass) - mass / 2, np.log(tau2)))),
    )


def _tau2_posterior(marginal: Marginal, max_tau2: float) -> tuple[Floats, Floats]:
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
