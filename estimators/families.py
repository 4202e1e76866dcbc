"""What sort of statistic is shrunk: a proportion, a count per exposure, or a mean.

A record of size N with true rate m has the noise variance φ·V(m)/N. A family supplies V, the link
on whose scale effects add up, and the distributions of rates and of totals, so that no model needs
to ask which family it has. A new one is a subclass here, and an entry in `FAMILIES`.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators.posteriors import TINY, Beta, Distribution, Floats, Gamma, Gaussian

Limits = tuple[Floats, Floats]

# Past this standard deviation of a count, a smooth curve stands in for its exact distribution.
SMOOTH_SD = 40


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

    @abstractmethod
    def link(self, rate: Any) -> Any: ...

    @abstractmethod
    def inverse(self, linked: Any) -> Any: ...

    @abstractmethod
    def variance(self, rate: Any) -> Any:
        """V(m). Every link here is canonical, so this is also the slope of `inverse`."""

    @abstractmethod
    def distribution(self, mean: Floats, variance: Floats) -> Distribution:
        """The conjugate distributions for true rates that have these moments."""

    @abstractmethod
    def at_most(self, total: Floats, size: Floats, rate: Floats) -> Floats:
        """The chance of a total no greater than this where φ is 1, smooth between counts."""

    @abstractmethod
    def extremes(self, tail: float, size: Floats, rate: Floats) -> Limits:
        """The totals that have the chance `tail` of so few or fewer, and of so many or more."""

    @abstractmethod
    def forecast(
        self, mean: Floats, variance: Floats, size: float, dispersion: float, tail: float
    ) -> Limits:
        """A range for the total in `size` more trials, at true rates that have these moments."""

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

    def __reduce__(self) -> str:
        # Pickled by name, so that there is only ever one of each.
        return repr(self)


class _Binomial(Family):
    name, noun, link_name, bounds = "binomial", "proportions", "logit", (0, 1)
    dispersion, whole_trials = 1.0, True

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

    def forecast(
        self, mean: Floats, variance: Floats, size: float, dispersion: float, tail: float
    ) -> Limits:
        from scipy.stats import betabinom

        rates = self.distribution(mean, variance)
        centre, spread = np.asarray(betabinom.stats(size, rates.alpha, rates.beta))
        limits, smooth = np.empty((2, len(centre))), spread >= SMOOTH_SD**2
        curve = self.distribution(centre[smooth] / size, spread[smooth] / size**2)
        limits[:, smooth] = np.rint([size * curve.quantile(p) for p in (tail, 1 - tail)])
        # SciPy's own quantiles take a millisecond each, so its probabilities are added up instead:
        # for many players at once, over counts that must hold the limits by Chebyshev's inequality.
        (exact,) = np.nonzero(~smooth)
        reach = np.ceil(max(6, tail**-0.5) * np.sqrt(spread) + 1)
        for rows in np.array_split(exact[np.argsort(reach[exact])], len(exact) // 2048 + 1):
            alpha, beta = rates.alpha[rows], rates.beta[rows]
            width = int(min(2 * reach[rows].max(initial=0), size))
            start = np.clip(np.rint(centre[rows] - width / 2), 0, size - width)
            # Each probability follows from the last by a ratio, which costs far less than its own.
            k = start + np.arange(width)[:, None]
            steps = np.log((size - k) * (k + alpha) / ((k + 1) * (size - k - 1 + beta)))
            logs = np.vstack([betabinom.logpmf(start, size, alpha, beta), steps]).cumsum(axis=0)
            below = np.exp(logs).cumsum(axis=0)
            # What lies beyond the counts is in the long tail, which is the upper one below a half.
            below += np.where(alpha > beta, 1 - below[-1], 0)
            limits[:, rows] = [start + (below < p).sum(axis=0) for p in (tail, 1 - tail)]
        return limits[0, rates.index], limits[1, rates.index]


class _Poisson(Family):
    name, noun, link_name, bounds = "poisson", "counts per exposure", "log", (0, np.inf)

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

    def forecast(
        self, mean: Floats, variance: Floats, size: float, dispersion: float, tail: float
    ) -> Limits:
        from scipy.stats import nbinom

        centre = np.maximum(size * mean, 1e-12)
        spread = dispersion * centre + size**2 * variance
        # No negative binomial varies less than a Poisson count, but a gamma can.
        steady, tails = spread < centre, np.array([[tail], [1 - tail]])
        rates = Gamma.matching(centre[steady], spread[steady])
        share = np.minimum(centre / spread, 1 - 1e-9)
        limits = np.asarray(nbinom.ppf(tails, centre * share / (1 - share), share))
        limits[:, steady] = np.rint([rates.quantile(p) for p in (tail, 1 - tail)])
        return limits[0], limits[1]


class _Normal(Family):
    name, noun, link_name, bounds = "normal", "means", "identity", (-np.inf, np.inf)
    discrete = False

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

    def forecast(
        self, mean: Floats, variance: Floats, size: float, dispersion: float, tail: float
    ) -> Limits:
        totals = Gaussian(size * mean, size * dispersion + size**2 * variance)
        return totals.quantile(tail), totals.quantile(1 - tail)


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
