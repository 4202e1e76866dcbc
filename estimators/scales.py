"""The two scales on which a rate is treated as a normal mean of known variance."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from estimators.counts import Counts, Floats, Record, in_blocks
from estimators.families import BINOMIAL
from estimators.methods.auto import auto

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
        """Other players, on the same scale. What a newcomer with no trials shows has no weight."""
        if self.name == "arcsine":
            return arcsine_scale(counts, self.offsets)
        return replace(self, counts=counts, observed=np.nan_to_num(counts.rate))

    @property
    def variance(self) -> Floats:
        return self.unit_variance / self.counts.trials

    @property
    def bounds(self) -> tuple[float, float]:
        return self.counts.family.bounds if self.name == "rate" else (0, np.pi / 2)

    @property
    def max_tau2(self) -> float:
        """More than true values can vary: 1 for proportions, and otherwise by what was seen."""
        if np.isfinite(self.bounds).all():
            return 1.0
        return float(np.ptp(self.observed) ** 2 + 4 * self.variance.max())

    def to_rate(self, values: Floats) -> Floats:
        rates = np.clip(values, *self.bounds)
        if self.name == "arcsine":
            # sin² by way of tan², which NumPy vectorises for doubles, as it does not the sine.
            np.square(np.tan(rates, out=rates), out=rates)
            rates /= 1 + rates
        return rates

    def from_rate(self, rate: Floats | float) -> Any:
        return rate if self.name == "rate" else np.arcsin(np.sqrt(rate))

    def count_clipped(self, values: Floats) -> int:
        (low, high), rounding = self.bounds, 1e-12
        return int(np.count_nonzero((values < low - rounding) | (values > high + rounding)))


def rate_scale(counts: Counts) -> Scale:
    """Raw rates, with c = X̄(1 − X̄), or in general φ·V(X̄), standing in for every player's own."""
    c = dispersion_of(counts) * counts.family.variance(counts.rate.mean())
    return Scale("rate", counts, counts.rate, float(c))


def arcsine_scale(counts: Counts, offsets: tuple[float, float] = BROWN_OFFSETS) -> Scale:
    """Angles, whose variance is 1/(4N) whatever the rate."""
    angles = in_blocks(partial(arcsine, offsets=offsets), counts.successes, counts.trials)
    return Scale("arcsine", counts, angles, 1 / 4, offsets)


def normal_scale(counts: Counts) -> Scale:
    """Brown's angles for proportions, and otherwise raw rates with the noise of the league's rate.

    The square root would steady the noise of counts, but it overstates those that are mostly 0.
    """
    if counts.family is BINOMIAL:
        return arcsine_scale(counts)
    return Scale("rate", counts, counts.rate, league_noise(counts))


def arcsine(
    successes: Floats, trials: Floats, offsets: tuple[float, float] = BROWN_OFFSETS
) -> Floats:
    """arcsin √((H + a)/(N + b)) for offsets (a, b)."""
    # The handout's offsets put the ratio above 1 for a player who never misses.
    ratio = np.minimum((successes + offsets[0]) / (trials + offsets[1]), 1)
    return np.arcsin(np.sqrt(ratio))


def league_noise(counts: Counts) -> float:
    """φ·V(m) at the league's rate: the variance of one trial. It is never 0."""
    return float(dispersion_of(counts) * counts.family.variance(counts.pooled_rate))


def dispersion_of(counts: Counts) -> float:
    """φ. Where nothing fixes it, `auto` learns it from how the rates spread as the trials fall."""
    if counts.known_dispersion:
        return counts.known_dispersion
    model = auto([Record(counts)]).model
    assert model is not None
    return model.dispersion
