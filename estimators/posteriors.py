"""Distributions for true rates, matched to an estimate and its mean squared error."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators.counts import Floats, Indices
from estimators.scales import Scale


class Posterior(Protocol):
    """What is believed about each player's true rate."""

    @property
    def variance(self) -> Floats: ...

    def quantile(self, probability: float) -> Floats: ...

    def above(self, rate: float) -> Floats: ...


@dataclass(frozen=True)
class NormalPosterior:
    scale: Scale
    mean: Floats
    sd: Floats

    @property
    def variance(self) -> Floats:
        if self.scale.name == "rate":
            return self.sd**2
        # Of sin²θ = (1 − cos 2θ)/2, for a normal θ.
        lost = -np.expm1(-4 * self.sd**2)
        return np.asarray(lost * (lost + (1 - lost) * 2 * np.sin(2 * self.mean) ** 2) / 8)

    def quantile(self, probability: float) -> Floats:
        return self.scale.to_rate(self.mean + special.ndtri(probability) * self.sd)

    def above(self, rate: float) -> Floats:
        return special.ndtr((self.mean - self.scale.from_rate(rate)) / self.sd)


@dataclass(frozen=True)
class BetaPosterior:
    """Distinct beta distributions, and which one each player has."""

    alpha: Floats
    beta: Floats
    index: Indices

    @property
    def variance(self) -> Floats:
        total = self.alpha + self.beta
        return (self.alpha * self.beta / (total**2 * (total + 1)))[self.index]

    def quantile(self, probability: float) -> Floats:
        exact, a, b = self._regimes()
        z = special.ndtri(probability)
        reach = z * np.sqrt(a * (1 - b) ** 2 + b * (1 - a) ** 2 - a * b * z**2)
        root = ((1 - a) * (1 - b) + reach) / ((1 - b) ** 2 - b * z**2)
        rates = np.empty(len(exact))
        rates[~exact] = 1 / (1 + a / b / root**3)
        rates[exact] = special.betaincinv(self.alpha[exact], self.beta[exact], probability)
        return rates[self.index]

    def above(self, rate: float) -> Floats:
        exact, a, b = self._regimes()
        root = np.cbrt(rate / max(1 - rate, 1e-300) * a / b)
        chances = np.empty(len(exact))
        chances[~exact] = special.ndtr(((1 - a) - (1 - b) * root) / np.sqrt(a + b * root**2))
        chances[exact] = special.betainc(self.beta[exact], self.alpha[exact], 1 - rate)
        return chances[self.index]

    def _regimes(self) -> tuple[NDArray[np.bool_], Floats, Floats]:
        """Which distributions need the exact functions, and 1/(9α) and 1/(9β) for the rest.

        SciPy's functions slow down as α and β grow. From 500 on, the cube root of the ratio of
        odds is normal to within 0.00002 in probability (Paulson's approximation).
        """
        exact = np.minimum(self.alpha, self.beta) < 500
        return exact, 1 / (9 * self.alpha[~exact]), 1 / (9 * self.beta[~exact])


def matching_beta(mean: Floats, variance: Floats) -> BetaPosterior:
    """The beta distributions with these moments."""
    # Beta quantiles are slow, and players with the same record share them.
    centre, index = np.unique(mean, return_inverse=True)
    spread = np.empty(len(centre))
    spread[index] = variance
    # Sorting pairs is slow too, so the few with another's mean but not his variance stand alone.
    (alone,) = np.nonzero(spread[index] != variance)
    index[alone] = len(centre) + np.arange(len(alone))
    centre = np.clip(np.append(centre, mean[alone]), 1e-15, 1 - 1e-15)
    spread = np.append(spread, variance[alone])
    # No rate has a variance above p(1 − p); the floor keeps the beta proper.
    concentration = np.maximum(centre * (1 - centre) / spread - 1, 0.5)
    return BetaPosterior(centre * concentration, (1 - centre) * concentration, index)
