"""What sort of statistic is shrunk: a proportion, a count per exposure, or a mean.

A record of size N with true rate m has the noise variance φ·V(m)/N. A family supplies V, the link
on whose scale effects add up, and the distributions of rates and of totals, so that no model needs
to ask which family it has. A new one is a subclass here, with its likelihood in `marginals`, and an
entry in `FAMILIES` if users may name it.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators import marginals
from estimators.posteriors import TINY, Beta, Distribution, Floats, Gamma, Gaussian
from estimators.predictive import beta_binomial_quantile, count_quantile

Limits = tuple[Floats, Floats]


class Update(NamedTuple):
    """A true rate's posterior."""

    mean: Floats
    variance: Floats
    strength: Floats
    """The trials that the prior counted for in that mean."""


class Family(ABC):
    """The rates of a family are its true values: proportions, events per exposure, or means."""

    name: str
    noun: str
    """What its rates are called in a message."""
    link_name: str
    bounds: tuple[float, float]
    """The lowest and the highest possible rate."""
    dispersion: float | None = None
    """φ, or None where it must be learnt from the data."""
    discrete: bool = True
    """Whether totals are counts."""
    whole_trials: bool = False
    least_total: float = -np.inf
    """A total under this is recorded as 0."""
    model_name: str
    """The usual name of the family with its prior."""
    curvature: float = 0.0
    """c in V(m) = a + bm + cm², which a conjugate prior's variance depends on."""

    @abstractmethod
    def link(self, rate: Any) -> Any: ...

    @abstractmethod
    def inverse(self, linked: Any) -> Any: ...

    @abstractmethod
    def variance(self, rate: Any) -> Any:
        """V(m)."""

    def slope(self, rate: Any) -> Any:
        """How fast a rate changes with its link. For a canonical link, that is V(m)."""
        return self.variance(rate)

    @abstractmethod
    def log_marginal(
        self, total: Floats, size: Floats, mean: Floats, strength: Floats, dispersion: Floats
    ) -> Floats:
        """A record's log likelihood, under a prior with this mean that is worth `strength`."""

    def conjugate_variance(self, mean: Floats, trials: Floats, dispersion: Any) -> Floats:
        """The variance of the family's prior that has this mean and this sample size."""
        return np.asarray(self.variance(mean) / (trials / dispersion - self.curvature))

    def update(
        self, total: Floats, size: Floats, mean: Floats, strength: Floats, dispersion: Floats
    ) -> Update:
        """Bayes' rule, for a record and a prior as in `log_marginal`."""
        trials = size + strength
        posterior_mean = (total + strength * mean) / trials
        variance = self.conjugate_variance(posterior_mean, trials, dispersion)
        return Update(posterior_mean, variance, strength)

    @abstractmethod
    def distribution(self, mean: Floats, variance: Floats) -> Distribution:
        """The distributions of the prior's kind that have these moments."""

    @abstractmethod
    def at_most(self, total: Floats, size: Floats, rate: Floats) -> Floats:
        """The chance of a total no greater than this where φ is 1, smooth between counts."""

    @abstractmethod
    def extremes(self, tail: float, size: Floats, rate: Floats) -> Limits:
        """The totals that have the chance `tail` of so few or fewer, and of so many or more."""

    @abstractmethod
    def total_quantile(
        self, probability: float, mean: Floats, variance: Floats, size: Floats, dispersion: float
    ) -> Floats:
        """Of the total in `size` more trials, at true rates that have these moments.

        For counts it is interpolated, so it lies in (k − 1, k] where the exact quantile is k.
        """

    def forecast(
        self, mean: Floats, variance: Floats, size: float, dispersion: float, tail: float
    ) -> Limits:
        """A range for the total in `size` more trials, at true rates that have these moments."""
        sizes = np.full(len(mean), float(size))
        low, high = (
            self.total_quantile(probability, mean, variance, sizes, dispersion)
            for probability in (tail, 1 - tail)
        )
        if self.discrete:
            return np.ceil(low).clip(min=0) + 0, np.ceil(high).clip(min=0) + 0
        return low, high

    def allows(self, rates: Floats) -> NDArray[np.bool_]:
        """Which of these are possible rates."""
        return np.isfinite(rates) & (rates >= self.bounds[0]) & (rates <= self.bounds[1])

    @property
    def range(self) -> str:
        """The bounds, as a message gives them."""
        return f"[{self.bounds[0]:g}, {self.bounds[1]:g}]".replace("[-inf", "(−∞").replace(
            "inf]", "∞)"
        )

    def __repr__(self) -> str:
        return self.name.upper()

    def __reduce__(self) -> str | tuple[Any, ...]:
        # Pickled by name, so that there is only ever one of each.
        return repr(self)


class _Binomial(Family):
    name, noun, link_name, bounds = "binomial", "proportions", "logit", (0, 1)
    dispersion, whole_trials = 1.0, True
    model_name = "beta-binomial"
    curvature = -1.0
    log_marginal = staticmethod(marginals.beta_binomial)

    def link(self, rate: Any) -> Any:
        return special.logit(rate)

    def inverse(self, linked: Any) -> Any:
        return special.expit(linked)

    def variance(self, rate: Any) -> Any:
        return rate * (1 - rate)

    def distribution(self, mean: Floats, variance: Floats) -> Beta:
        mean = np.clip(mean, TINY, 1 - TINY)
        # No rate has a variance above V(m); the floor keeps the beta proper.
        return Beta.of(mean, np.maximum(self.variance(mean) / variance - 1, 0.5))

    def at_most(self, total: Floats, size: Floats, rate: Floats) -> Floats:
        chance = special.betainc(size - total, total + 1, 1 - rate)
        return np.where(total <= -1, 0.0, np.where(total >= size, 1.0, chance))

    def extremes(self, tail: float, size: Floats, rate: Floats) -> Limits:
        made, missed = np.nan_to_num([special.bdtrik(tail, size, p) for p in (rate, 1 - rate)])
        return made, size - missed

    def total_quantile(
        self, probability: float, mean: Floats, variance: Floats, size: Floats, dispersion: float
    ) -> Floats:
        rates = self.distribution(mean, variance)
        # A φ makes the trials count as so many fewer. Players who are alike share the work.
        trials = np.maximum(np.rint(size / dispersion), 1)
        _, first, which = np.unique(
            rates.index * (trials.max(initial=0) + 1) + trials, True, return_inverse=True
        )
        alpha, beta = rates.alpha[rates.index[first]], rates.beta[rates.index[first]]
        quantiles = beta_binomial_quantile(probability, trials[first], alpha, beta)[which]
        return np.asarray((quantiles + 0.5) * size / trials - 0.5)


class _Poisson(Family):
    name, noun, link_name, bounds = "poisson", "counts per exposure", "log", (0, np.inf)
    model_name = "gamma-Poisson"
    log_marginal = staticmethod(marginals.negative_binomial)

    def link(self, rate: Any) -> Any:
        return np.log(rate)

    def inverse(self, linked: Any) -> Any:
        return np.exp(linked)

    def variance(self, rate: Any) -> Any:
        return np.positive(rate)

    def distribution(self, mean: Floats, variance: Floats) -> Distribution:
        return Gamma.matching(mean, variance)

    def at_most(self, total: Floats, size: Floats, rate: Floats) -> Floats:
        return np.where(total <= -1, 0.0, special.gammaincc(total + 1, size * rate))

    def extremes(self, tail: float, size: Floats, rate: Floats) -> Limits:
        # The chance of k events or more is that of a gamma with the shape k being below the mean.
        low, high = (special.gdtrib(1, p, size * rate) for p in (1 - tail, tail))
        return np.maximum(low - 1, 0), high

    def total_quantile(
        self, probability: float, mean: Floats, variance: Floats, size: Floats, dispersion: float
    ) -> Floats:
        centre = np.maximum(size * mean, 1e-12)
        spread = dispersion * centre + size**2 * variance
        return count_quantile(probability, centre, spread)


class _Normal(Family):
    name, noun, link_name, bounds = "normal", "means", "identity", (-np.inf, np.inf)
    discrete = False
    model_name = "normal-normal"
    log_marginal = staticmethod(marginals.normal)

    def link(self, rate: Any) -> Any:
        return np.positive(rate)

    def inverse(self, linked: Any) -> Any:
        return np.positive(linked)

    def variance(self, rate: Any) -> Any:
        return np.ones_like(rate)

    def distribution(self, mean: Floats, variance: Floats) -> Distribution:
        return Gaussian(mean, variance)

    def at_most(self, total: Floats, size: Floats, rate: Floats) -> Floats:
        return np.asarray(special.ndtr((total - size * rate) / np.sqrt(size)))

    def extremes(self, tail: float, size: Floats, rate: Floats) -> Limits:
        totals = Gaussian(size * rate, size)
        return totals.quantile(tail), totals.quantile(1 - tail)

    def total_quantile(
        self, probability: float, mean: Floats, variance: Floats, size: Floats, dispersion: float
    ) -> Floats:
        return Gaussian(size * mean, size * dispersion + size**2 * variance).quantile(probability)


BINOMIAL: Family = _Binomial()
POISSON: Family = _Poisson()
NORMAL: Family = _Normal()

FAMILIES = {family.name: family for family in (BINOMIAL, POISSON, NORMAL)}


def family_of(family: str | Family) -> Family:
    """The family of this name."""
    if isinstance(family, Family):
        return family
    if family not in FAMILIES:
        raise ValueError(f"unknown family {family!r}; choose from {', '.join(FAMILIES)}")
    return FAMILIES[family]
