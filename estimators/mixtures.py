"""A posterior for each player that is a mixture of a few of its family's distributions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from estimators.families import Family
from estimators.posteriors import EVERYONE, TINY, Chosen, Distribution, Floats

BISECTIONS = 16


@dataclass(frozen=True)
class Mixture:
    """Each array has a row for each component, and a column for each player."""

    family: Family
    shares: Floats
    means: Floats
    variances: Floats

    @classmethod
    def of_one(cls, family: Family, mean: Floats, variance: Floats) -> "Mixture":
        """Each posterior is the family's one distribution with these moments."""
        return cls(family, np.ones((1, len(mean))), mean[None], variance[None])

    def __getitem__(self, players: Any) -> "Mixture":
        parts = self.shares, self.means, self.variances
        return Mixture(self.family, *(part[:, players] for part in parts))

    @cached_property
    def mean(self) -> Floats:
        return np.asarray((self.shares * self.means).sum(axis=0))

    @cached_property
    def variance(self) -> Floats:
        squares = self.variances + (self.means - self.mean) ** 2
        return np.asarray((self.shares * squares).sum(axis=0))

    def above(self, rate: Floats | float) -> Floats:
        rates = np.broadcast_to(rate, self.shares.shape).ravel()
        chances = self._components.above(rates).reshape(self.shares.shape)
        return np.asarray((self.shares * chances).sum(axis=0).clip(0, 1))

    def quantile(self, probability: float) -> Floats:
        """Found by bisection on the link's scale, where a limit close to 0 is told from 0."""
        if len(self.shares) == 1:
            return self._components.quantile(probability)
        low, high = self._bracket(probability)
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            is_too_low = self.above(self.family.inverse(middle)) > 1 - probability
            low = np.where(is_too_low, middle, low)
            high = np.where(is_too_low, high, middle)
        return np.asarray(self.family.inverse((low + high) / 2))

    def draw(self, rng: np.random.Generator, draws: int, players: Chosen = EVERYONE) -> Floats:
        """A row for each draw: first of each player's component, and then of a rate from it."""
        if len(self.shares) == 1:
            return self._components.draw(rng, draws, players)
        everyone = self.shares.shape[1]
        columns = np.arange(everyone)[players]
        chance = rng.random((draws, len(columns)))
        component = np.zeros(chance.shape, np.intp)
        for share_so_far in self.shares[:-1, columns].cumsum(axis=0):
            component += chance > share_so_far
        chosen = component * everyone + columns
        return self._components.draw(rng, 1, chosen.ravel()).reshape(chance.shape)

    def _bracket(self, probability: float) -> tuple[Floats, Floats]:
        """Two links that hold the quantile between them, by Cantelli's inequality."""
        mean, sd = self.mean, np.sqrt(self.variance)
        root_odds = np.sqrt(probability / (1 - probability))
        lowest, highest = self.family.bounds
        ends = np.array([mean - sd / root_odds, mean + sd * root_odds])
        low, high = self.family.link(ends.clip(lowest + TINY**2 * sd, highest - TINY))
        return low, high

    @cached_property
    def _components(self) -> Distribution:
        return self.family.distribution(self.means.ravel(), self.variances.ravel())
