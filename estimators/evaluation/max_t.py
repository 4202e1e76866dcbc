"""The largest of several correlated t statistics, where none has any signal."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from estimators.counts import Floats

DIRECTIONS = 8192
GROUPS = 48


@dataclass(frozen=True)
class MaxT:
    """max |aₖ·Z|/s over the rows aₖ of a matrix, for Z standard normal and νs² a χ² on ν degrees.

    Z is a radius times a direction. The radius integrates out as an F distribution, so only the
    directions are sampled, from a fixed seed, and small probabilities come out smooth (Genz and
    Bretz's spherical-radial method).
    """

    reach: Floats
    """The largest |aₖ·u| along a direction u, averaged in groups of similar directions."""
    share: Floats
    dimensions: int
    freedom: int

    @classmethod
    def of(cls, rows: Floats, freedom: int) -> "MaxT":
        dimensions = rows.shape[1]
        reach = np.sort(np.abs(rows @ _directions(dimensions)).max(axis=0))
        # The groups shrink towards the far end, which decides the tail.
        starts = (DIRECTIONS * (1 - np.linspace(1, 0, GROUPS, endpoint=False) ** 2)).astype(np.intp)
        sizes = np.diff(starts, append=DIRECTIONS)
        return cls(np.add.reduceat(reach, starts) / sizes, sizes / DIRECTIONS, dimensions, freedom)

    def exceeds(self, t: Floats) -> Floats:
        """The probability that the largest statistic is beyond each `t`."""
        ratio = (t[..., None] / self.reach) ** 2 / self.dimensions
        chance: Floats = special.fdtrc(self.dimensions, self.freedom, ratio) @ self.share
        return chance

    def critical(self, level: float) -> float:
        """The `t` that is exceeded with this probability."""
        radius = np.sqrt(self.dimensions * special.fdtri(self.dimensions, self.freedom, 1 - level))
        low, high = radius * self.reach[0], radius * self.reach[-1]
        # Bisection, because importing SciPy's root finders takes a thousand times as long.
        for _ in range(44):
            middle = (low + high) / 2
            low, high = (middle, high) if self.exceeds(np.array(middle)) > level else (low, middle)
        return float(low)


@cache
def _directions(dimensions: int) -> Floats:
    draws = np.random.default_rng(0).normal(size=(dimensions, DIRECTIONS))
    directions: Floats = draws / np.linalg.norm(draws, axis=0)
    return directions
