"""The scale on which the model's effects add up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from estimators.counts import Counts, Floats
from estimators.families import NORMAL, Family
from estimators.methods.auto.pooling import Cells

UNIT_IN_SDS = 3
"""Means have no natural unit, so theirs is so many standard deviations of the records."""
MOST_SORTED = 50_000


@dataclass(frozen=True)
class Link:
    """A family's link h, in a unit that lets one set of priors serve every statistic."""

    family: Family
    unit: float

    @classmethod
    def of(cls, counts: Counts) -> "Link":
        """Logarithms and log odds need no unit. The identity takes one from the records."""
        if counts.family is not NORMAL:
            return cls(counts.family, 1.0)
        return cls(NORMAL, UNIT_IN_SDS * sd_of_records(counts))

    def move(self, rate: Any, by: Any) -> Floats:
        """h⁻¹(h(rate) + by), kept strictly inside the family's bounds."""
        low, high = self.family.bounds
        linked = self.family.link(rate) + self.unit * by
        if self.family is not NORMAL:
            linked = np.clip(linked, -100, 100)
        return np.asarray(self.family.inverse(linked).clip(low, high - 1e-15))

    def slope(self, rate: Any) -> Floats:
        """How far a rate moves for a small step on this scale."""
        return np.asarray(self.unit * self.family.slope(rate))

    def noise(self, rate: Any) -> Floats:
        """The variance of one trial on this scale, where φ is 1."""
        return np.asarray(self.family.variance(rate) / self.slope(rate) ** 2)


def league_rate(counts: Counts) -> float:
    """L. For counts, it is kept half an event inside the bounds, so that it has a link."""
    return counts.pooled_rate if counts.family.discrete else counts.league_rate


def typical_rate(cells: Cells, median: float) -> float:
    """T, a mean of the rates that neither short records nor one long one decide.

    `median` is that of the players' trials.
    """
    counts = cells.counts
    weights = cells.players * _capped(counts.trials, median)
    total = weights @ counts.rate
    if counts.family.discrete:
        low, high = np.multiply(counts.family.bounds, weights.sum())
        total = np.clip(total, low + 0.5, high - 0.5)
    return float(total / weights.sum())


def sd_of_records(counts: Counts) -> float:
    """How widely the recorded means lie, with the same weights. It is never 0."""
    median = median_trials(counts)
    weights = _capped(counts.trials, median)
    mean = np.average(counts.rate, weights=weights)
    variance = np.average((counts.rate - mean) ** 2, weights=weights)
    # A few records may agree by chance, but true means can still differ by about their noise.
    noise = (counts.known_dispersion or 0) / median
    return float(max(np.sqrt(variance + noise), 1e-9 * abs(mean)) or 1e-9)


def median_trials(counts: Counts) -> float:
    """Of a regular sample, in a league so large that the exact median would slow its fit."""
    return float(np.median(counts.trials[:: 1 + len(counts) // MOST_SORTED]))


def _capped(trials: Floats, median: float) -> Floats:
    """About the trials of a short record, and never more than twice the median."""
    return np.asarray(trials * 2 * median / (trials + 2 * median))
