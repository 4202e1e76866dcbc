"""The location and the unit that the priors take from the data. See "Scales" in docs/model.md."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from estimators.counts import Counts, Floats

FAR = 5.0
"""A record so many standard deviations from the median says nothing of the others."""
SDS_PER_MAD = 1 / special.ndtri(0.75)
MOST_SORTED = 50_000


def sd_of_records(counts: Counts) -> float:
    """D, how widely the recorded means lie. No one long record decides it, and it is never 0."""
    median = median_trials(counts)
    weights = _capped(counts.trials, median)
    mean = np.average(counts.rate, weights=weights)
    variance = np.average((counts.rate - mean) ** 2, weights=weights)
    # A few records may agree by chance, but true means can still differ by about their noise.
    noise = (counts.known_dispersion or 0) / median
    return float(max(np.sqrt(variance + noise), 1e-9 * abs(mean)) or 1e-9)


def sd_of_ordinary_records(counts: Counts) -> float:
    """D′, which is D once each record that is `FAR` out has been moved in to that distance."""
    median = _median(counts.rate)
    deviation = SDS_PER_MAD * _median(np.abs(counts.rate - median))
    if not deviation:
        return sd_of_records(counts)
    reach = FAR * np.sqrt(deviation**2 + (counts.known_dispersion or 0) / counts.trials)
    rates = np.clip(counts.rate, median - reach, median + reach)
    known = counts.known_dispersion
    return sd_of_records(replace(counts, successes=rates * counts.trials, dispersion=known))


class Extent(NamedTuple):
    """Where a season's padded rates lie."""

    typical_rate: float
    """T, their median."""
    largest_ratio: float
    """The highest over the median. For proportions, the rates of failure count as well."""

    @classmethod
    def of(cls, padded: Counts) -> "Extent":
        rates = padded.rate
        median = _median(rates)
        ends = np.array([rates.min(), rates.max()])
        bounds = [bound for bound in padded.family.bounds if np.isfinite(bound)]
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
