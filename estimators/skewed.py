"""The family of positive, skewed measurements: gamma noise, and a lognormal prior.

The conjugate prior would be an inverse gamma. But that all but rules out low true means, so its
intervals miss the worst players. The lognormal's integrals are done by Laplace's method.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from estimators.families import Family, Limits, Update
from estimators.posteriors import Distribution, Floats, Gamma, LogNormal

NEWTON_STEPS = 4


@dataclass(frozen=True, repr=False)
class Skewed(Family):
    """Measurements whose standard deviation is in proportion to their mean.

    This is R's `Gamma(link = "log")`. Users do not name it: `auto` tries it on their means.
    """

    reference: float
    """The mean at which V is 1. So φ is the variance there, in the same units as for `NORMAL`."""
    least_total: float
    """A gamma measurement is never 0, so a total of 0 is read as being under this."""

    name, noun, link_name, bounds = "gamma", "positive means", "log", (0, np.inf)
    discrete = False
    model_name = "gamma-lognormal"

    def link(self, rate: Any) -> Any:
        return np.log(rate)

    def inverse(self, linked: Any) -> Any:
        return np.exp(linked)

    def variance(self, rate: Any) -> Any:
        return np.square(rate / self.reference)

    def slope(self, rate: Any) -> Any:
        return np.positive(rate)

    def log_marginal(
        self, total: Floats, size: Floats, mean: Floats, strength: Floats, dispersion: Floats
    ) -> Floats:
        """The log density of the record's mean."""
        shape = self._shape(size, dispersion)
        prior_variance = np.log1p(1 / self._shape(strength, dispersion))
        rate = np.maximum(total, self.least_total) / size
        # The logarithm of the recorded mean over the prior's median, and over the best true mean.
        gap = np.log(rate / mean) + prior_variance / 2
        excess = _excess(gap, shape * prior_variance)
        of_record = shape * (np.log(shape) - 1) - special.gammaln(shape) - np.log(rate)
        of_record = of_record + shape * (excess - np.expm1(excess))
        # Of a 0 it is known only that it is less. That chance is the density times rate/shape.
        of_record = of_record - (total <= 0) * np.log(shape)
        of_prior = -((gap - excess) ** 2) / (2 * prior_variance)
        narrowing = np.log1p(prior_variance * shape * np.exp(excess)) / 2
        return np.asarray(of_record + of_prior - narrowing)

    def update(
        self, total: Floats, size: Floats, mean: Floats, strength: Floats, dispersion: Floats
    ) -> Update:
        """The estimate θ solves shape·(x/θ − 1) = log(θ/m)/v, for the prior's log variance v.

        That makes it a weighted mean of x and m, in which the prior counts for less when x is low.
        """
        shape = self._shape(size, dispersion)
        prior_variance = np.log1p(1 / self._shape(strength, dispersion))
        rate = np.maximum(total, self.least_total) / np.where(size > 0, size, 1)
        gap = np.log(rate / mean)
        excess = _excess(gap, shape * prior_variance)
        # The same equation, as shape·(x − θ) = prior_shape·(θ − m).
        prior_shape = 1 / (prior_variance * special.exprel(excess - gap))
        counted = prior_shape / self._shape(1, dispersion)
        estimate = (total + counted * mean) / (size + counted)
        log_variance = 1 / (1 / prior_variance + shape * np.exp(excess))
        return Update(estimate, estimate**2 * np.expm1(log_variance), counted)

    def distribution(self, mean: Floats, variance: Floats) -> Distribution:
        return LogNormal.matching(mean, variance)

    def at_most(self, total: Floats, size: Floats, rate: Floats) -> Floats:
        shape = self._shape(size, 1)
        return np.asarray(special.gammainc(shape, shape * total / (size * rate)))

    def extremes(self, tail: float, size: Floats, rate: Floats) -> Limits:
        totals = Gamma.matching(size * rate, size * self.variance(rate))
        return totals.quantile(tail), totals.quantile(1 - tail)

    def total_quantile(
        self, probability: float, mean: Floats, variance: Floats, size: Floats, dispersion: float
    ) -> Floats:
        """The log total is taken as a log gamma variable with its mean, variance and skewness."""
        shape, true = self._shape(size, dispersion), LogNormal.matching(mean, variance).logarithm
        noise = special.polygamma(1, shape)
        log_mean = np.log(size / shape) + special.digamma(shape) + true.mean
        # Only the noise is skewed on this scale, and squared skewness falls as one over the shape.
        matched = shape * (1 + true.variance / noise) ** 3
        unit = np.maximum(Gamma(matched, np.ones(len(matched))).quantile(probability), 1e-300)
        score = (np.log(unit) - special.digamma(matched)) / np.sqrt(special.polygamma(1, matched))
        return np.asarray(np.exp(log_mean + score * np.sqrt(noise + true.variance)))

    def _shape(self, size: Any, dispersion: Any) -> Floats:
        """Of the gamma distribution of a mean of so many measurements."""
        return np.asarray(size * self.reference**2 / dispersion)

    def __reduce__(self) -> tuple[Any, ...]:
        return Skewed, (self.reference, self.least_total)


def _excess(gap: Floats, weight: Floats) -> Floats:
    """The e that solves e + weight·(exp(e) − 1) = gap, by Newton's method.

    The left side is convex, so the steps fall steadily from a start that is above the root.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        excess = np.fmin(gap / (1 + weight), np.log1p(np.maximum(gap, 0) / weight))
    excess = np.minimum(excess, gap + weight)
    for _ in range(NEWTON_STEPS):
        growth = weight * np.expm1(excess)
        excess = excess - (excess + growth - gap) / (1 + weight + growth)
    return np.asarray(excess)
