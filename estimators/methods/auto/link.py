"""The scale on which the model's effects add up."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from estimators.counts import Counts, Floats
from estimators.families import NORMAL, Family

UNIT_IN_SDS = 3
"""Means have no natural unit, so theirs is so many standard deviations of the records."""
MOST_SORTED = 50_000
FAR = 5.0
"""A record so many standard deviations from the median says nothing of the others."""
SDS_PER_MAD = 1 / special.ndtri(0.75)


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


def sd_of_records(counts: Counts) -> float:
    """How widely the recorded means lie. No one long record decides it, and it is never 0."""
    median = median_trials(counts)
    weights = _capped(counts.trials, median)
    mean = np.average(counts.rate, weights=weights)
    variance = np.average((counts.rate - mean) ** 2, weights=weights)
    # A few records may agree by chance, but true means can still differ by about their noise.
    noise = (counts.known_dispersion or 0) / median
    return float(max(np.sqrt(variance + noise), 1e-9 * abs(mean)) or 1e-9)


def sd_of_ordinary_records(counts: Counts) -> float:
    """The same, once any record that is `FAR` out has been moved in to that distance."""
    median = _median(counts.rate)
    deviation = SDS_PER_MAD * _median(np.abs(counts.rate - median))
    if not deviation:
        return sd_of_records(counts)
    reach = FAR * np.sqrt(deviation**2 + (counts.known_dispersion or 0) / counts.trials)
    rates = np.clip(counts.rate, median - reach, median + reach)
    known = counts.known_dispersion
    return sd_of_records(replace(counts, successes=rates * counts.trials, dispersion=known))


def padded(link: Link, counts: Counts, dispersion: float) -> Counts:
    """Each record with about one more event, at the league's rate, to keep it off the bounds."""
    level = counts.league_rate
    if counts.family.discrete:
        # Laplace's rule, so that a league with no events is not taken to be sure of having none.
        level = (counts.successes.sum() + 1) / (
            counts.trials.sum() + 2 * counts.family.whole_trials
        )
    trials = dispersion * link.noise(level)
    return Counts(counts.successes + trials * level, counts.trials + trials, family=link.family)


class Extent(NamedTuple):
    """Where a season's padded rates lie."""

    typical_rate: float
    """T, their median."""
    largest_ratio: float
    """The highest over the median. For proportions, the rates of failure count as well."""

    @classmethod
    def of(cls, link: Link, counts: Counts, dispersion: float) -> "Extent":
        rates = padded(link, counts, dispersion).rate
        median = _median(rates)
        ends = np.array([rates.min(), rates.max()])
        bounds = [bound for bound in link.family.bounds if np.isfinite(bound)]
        ratios = [np.max((ends - bound) / (median - bound)) for bound in bounds]
        return cls(median, float(max(ratios, default=1)))


def median_trials(counts: Counts) -> float:
    return _median(counts.trials)


def _median(values: Floats) -> float:
    """Of a regular sample, in a league so large that the exact median would slow its fit."""
    return float(np.median(values[:: 1 + len(values) // MOST_SORTED]))


def _capped(trials: Floats, median: float) -> Floats:
    """About the trials of a short record, and never more than twice the median."""
    return np.asarray(trials * 2 * median / (trials + 2 * median))
