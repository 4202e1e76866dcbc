"""The scale on which the model's effects add up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from estimators.counts import Counts, Floats
from estimators.families import NORMAL, Family
from estimators.methods.auto.prior_scales import sd_of_records

UNIT_IN_SDS = 3
"""Means have no natural unit, so theirs is so many standard deviations of the records."""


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


def padded(link: Link, counts: Counts, dispersion: float) -> Counts:
    """Each record with about one more event, at the league's rate, to keep it off the bounds."""
    level = counts.league_rate
    if counts.family.discrete:
        # Laplace's rule, so that a league with no events is not taken to be sure of having none.
        more_trials = 2 if counts.family.whole_trials else 0
        level = (counts.successes.sum() + 1) / (counts.trials.sum() + more_trials)
    trials = dispersion * link.noise(level)
    return Counts(counts.successes + trials * level, counts.trials + trials, family=link.family)
