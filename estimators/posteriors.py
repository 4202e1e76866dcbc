"""Distributions for true rates, each of which can be matched to a mean and a variance."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
Chosen = NDArray[np.intp] | slice
EVERYONE = slice(None)

# From this shape on, SciPy's exact functions are slow, and a cube root is normal to within
# 0.00002 in probability (the approximations of Wilson and Hilferty, and of Paulson).
LARGE_SHAPE = 500
TINY = 1e-15


class Posterior(Protocol):
    """What is believed about each player's true rate."""

    @property
    def variance(self) -> Floats: ...

    def quantile(self, probability: float) -> Floats:
        """The rate that each true rate is below, with this probability."""

    def above(self, rate: Floats | float) -> Floats:
        """The probability that each true rate exceeds this one, or the player's own entry."""


class Distribution(Posterior, Protocol):
    """A posterior that can also be drawn from."""

    def draw(self, rng: np.random.Generator, draws: int, players: Chosen = EVERYONE) -> Floats:
        """A row for each draw, and a column for each of these players."""


@dataclass(frozen=True)
class Gaussian:
    mean: Floats
    variance: Floats

    def quantile(self, probability: float) -> Floats:
        return np.asarray(self.mean + special.ndtri(probability) * np.sqrt(self.variance))

    def above(self, rate: Floats | float) -> Floats:
        return special.ndtr((self.mean - rate) / np.sqrt(np.maximum(self.variance, 1e-200)))

    def draw(self, rng: np.random.Generator, draws: int, players: Chosen = EVERYONE) -> Floats:
        mean = self.mean[players]
        return rng.normal(mean, np.sqrt(self.variance[players]), (draws, len(mean)))


@dataclass(frozen=True)
class Gamma:
    shape: Floats
    scale: Floats

    @classmethod
    def matching(cls, mean: Floats, variance: Floats) -> "Gamma":
        mean = np.maximum(mean, TINY * np.sqrt(variance) + 1e-100)
        scale = np.maximum(variance / mean, TINY * mean)
        return cls(mean / scale, scale)

    @property
    def variance(self) -> Floats:
        return self.shape * self.scale**2

    def quantile(self, probability: float) -> Floats:
        exact, a = self.shape < LARGE_SHAPE, 1 / (9 * self.shape)
        # Wilson and Hilferty: the cube root has the mean 1 − a and the variance a.
        unit: Floats = self.shape * (1 - a + special.ndtri(probability) * np.sqrt(a)) ** 3
        unit[exact] = special.gammaincinv(self.shape[exact], probability)
        return unit * self.scale

    def above(self, rate: Floats | float) -> Floats:
        return special.gammaincc(self.shape, rate / self.scale)

    def draw(self, rng: np.random.Generator, draws: int, players: Chosen = EVERYONE) -> Floats:
        shape = self.shape[players]
        return rng.gamma(shape, self.scale[players], (draws, len(shape)))


@dataclass(frozen=True)
class LogNormal:
    logarithm: Gaussian

    @classmethod
    def matching(cls, mean: Floats, variance: Floats) -> "LogNormal":
        log_variance = np.log1p(variance / mean**2)
        return cls(Gaussian(np.log(mean) - log_variance / 2, log_variance))

    @property
    def variance(self) -> Floats:
        mean, variance = self.logarithm.mean, self.logarithm.variance
        return np.expm1(variance) * np.exp(2 * mean + variance)

    def quantile(self, probability: float) -> Floats:
        return np.exp(self.logarithm.quantile(probability))

    def above(self, rate: Floats | float) -> Floats:
        return self.logarithm.above(np.log(np.maximum(rate, 1e-300)))

    def draw(self, rng: np.random.Generator, draws: int, players: Chosen = EVERYONE) -> Floats:
        return np.exp(self.logarithm.draw(rng, draws, players))


@dataclass(frozen=True)
class Beta:
    """Distinct beta distributions, and which one each player has."""

    alpha: Floats
    beta: Floats
    index: NDArray[np.intp]

    @classmethod
    def of(cls, mean: Floats, concentration: Floats) -> "Beta":
        """From each player's mean and α + β."""
        # Beta quantiles are slow, and players with the same record share them.
        centre, index = np.unique(mean, return_inverse=True)
        total = np.empty(len(centre))
        total[index] = concentration
        # Sorting pairs is slow too, so the few who share only a mean stand alone.
        (alone,) = np.nonzero(total[index] != concentration)
        index[alone] = len(centre) + np.arange(len(alone))
        centre, total = np.append(centre, mean[alone]), np.append(total, concentration[alone])
        return cls(centre * total, (1 - centre) * total, index)

    @property
    def variance(self) -> Floats:
        total = self.alpha + self.beta
        return (self.alpha * self.beta / (total**2 * (total + 1)))[self.index]

    def quantile(self, probability: float) -> Floats:
        exact, a, b = self._regimes()
        z = special.ndtri(probability)
        # Paulson's normal score in `above` is set equal to z, and solved for the cube root.
        reach = z * np.sqrt(a * (1 - b) ** 2 + b * (1 - a) ** 2 - a * b * z**2)
        root = ((1 - a) * (1 - b) + reach) / ((1 - b) ** 2 - b * z**2)
        rates = np.empty(len(exact))
        rates[~exact] = 1 / (1 + a / b / root**3)
        rates[exact] = special.betaincinv(self.alpha[exact], self.beta[exact], probability)
        return rates[self.index]

    def above(self, rate: Floats | float) -> Floats:
        # With a rate for each player, those who share a distribution no longer share an answer.
        each = self.index if np.ndim(rate) else np.arange(len(self.alpha))
        own = Beta(self.alpha[each], self.beta[each], each)
        rates = np.broadcast_to(rate, each.shape)
        exact, a, b = own._regimes()
        root = np.cbrt(rates[~exact] / np.maximum(1 - rates[~exact], 1e-300) * a / b)
        chances = np.empty(len(exact))
        chances[~exact] = special.ndtr(((1 - a) - (1 - b) * root) / np.sqrt(a + b * root**2))
        chances[exact] = special.betainc(own.beta[exact], own.alpha[exact], 1 - rates[exact])
        return chances if np.ndim(rate) else chances[self.index]

    def draw(self, rng: np.random.Generator, draws: int, players: Chosen = EVERYONE) -> Floats:
        each = self.index[players]
        return rng.beta(self.alpha[each], self.beta[each], (draws, len(each)))

    def _regimes(self) -> tuple[NDArray[np.bool_], Floats, Floats]:
        """Which distributions need the exact functions, and 1/(9α) and 1/(9β) for the rest."""
        exact = np.minimum(self.alpha, self.beta) < LARGE_SHAPE
        return exact, 1 / (9 * self.alpha[~exact]), 1 / (9 * self.beta[~exact])
