"""Distributions for true rates, matched to an estimate and its mean squared error."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from estimators.counts import Floats, Indices
from estimators.scales import Scale


@dataclass(frozen=True)
class NormalPosterior:
    scale: Scale
    mean: Floats
    sd: Floats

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

    def quantile(self, probability: float) -> Floats:
        return np.asarray(special.betaincinv(self.alpha, self.beta, probability))[self.index]

    def above(self, rate: float) -> Floats:
        return np.asarray(special.betainc(self.beta, self.alpha, 1 - rate))[self.index]


def matching_beta(mean: Floats, variance: Floats) -> BetaPosterior:
    """The beta distributions with these moments."""
    # Beta quantiles are slow, and players with the same record share them.
    moments, index = np.unique(mean + 1j * variance, return_inverse=True)
    centre = np.clip(moments.real, 1e-15, 1 - 1e-15)
    # No rate has a variance above p(1 − p); the floor keeps the beta proper.
    concentration = np.maximum(centre * (1 - centre) / moments.imag - 1, 0.5)
    return BetaPosterior(centre * concentration, (1 - centre) * concentration, index)
