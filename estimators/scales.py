"""The two scales on which a rate is treated as a normal mean of known variance."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from estimators.counts import Counts, Floats, in_blocks

BROWN_OFFSETS = (1 / 4, 1 / 2)


@dataclass(frozen=True)
class Scale:
    """Observations whose variance is `unit_variance / trials`, and the way back to rates."""

    name: Literal["rate", "arcsine"]
    counts: Counts
    observed: Floats
    unit_variance: float
    offsets: tuple[float, float] = (0, 0)

    def of(self, counts: Counts) -> "Scale":
        """Other players, on the same scale."""
        if self.name == "arcsine":
            return arcsine_scale(counts, self.offsets)
        return Scale("rate", counts, counts.rate, self.unit_variance)

    @property
    def variance(self) -> Floats:
        return self.unit_variance / self.counts.trials

    @property
    def ceiling(self) -> float:
        return 1.0 if self.name == "rate" else np.pi / 2

    def to_rate(self, values: Floats) -> Floats:
        rates = np.clip(values, 0, self.ceiling)
        if self.name == "arcsine":
            # sin² by way of tan², which NumPy vectorises for doubles, as it does not the sine.
            np.square(np.tan(rates, out=rates), out=rates)
            rates /= 1 + rates
        return rates

    def from_rate(self, rate: float) -> float:
        return rate if self.name == "rate" else float(np.arcsin(np.sqrt(rate)))

    def count_clipped(self, values: Floats) -> int:
        rounding = 1e-12
        return int(np.count_nonzero((values < -rounding) | (values > self.ceiling + rounding)))


def rate_scale(counts: Counts) -> Scale:
    """Raw rates, with c = X̄(1 − X̄) standing in for every player's p(1 − p)."""
    mean = float(counts.rate.mean())
    return Scale("rate", counts, counts.rate, mean * (1 - mean))


def arcsine_scale(counts: Counts, offsets: tuple[float, float] = BROWN_OFFSETS) -> Scale:
    """Angles, whose variance is 1/(4N) whatever the rate."""
    angles = in_blocks(partial(arcsine, offsets=offsets), counts.successes, counts.trials)
    return Scale("arcsine", counts, angles, 1 / 4, offsets)


def arcsine(
    successes: Floats, trials: Floats, offsets: tuple[float, float] = BROWN_OFFSETS
) -> Floats:
    """arcsin √((H + a)/(N + b)) for offsets (a, b)."""
    # The handout's offsets put the ratio above 1 for a player who never misses.
    ratio = np.minimum((successes + offsets[0]) / (trials + offsets[1]), 1)
    return np.arcsin(np.sqrt(ratio))
