"""What the tables of accuracy share."""

import numpy as np
from scipy import special

from benchmarks.measure import print_row
from estimators import Fit
from estimators.counts import Floats

RIVALS = ("sure", "eb2", "group-linear")


def header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def holds(fit: Fit, prediction: Floats, rate: Floats, trials: Floats) -> list[bool]:
    """Whether each 95% interval, widened by the held-out rate's own noise, holds that rate."""
    scored = ~np.isnan(rate)
    prediction, sd, rate, trials = (each[scored] for each in (prediction, fit.sd, rate, trials))
    variance = sd**2 + fit.noise_variance(prediction) / trials
    return list((rate - prediction) ** 2 <= special.ndtri(0.975) ** 2 * variance)
