"""What the tables of accuracy share."""

import numpy as np
from scipy import special

from benchmarks.measure import print_row
from estimators.counts import Floats

RIVALS = ("sure", "eb2", "group-linear")
METHODS = ("auto", *RIVALS)


def header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def holds(prediction: Floats, sd: Floats, rate: Floats, trials: Floats) -> Floats:
    """1 where a 95% interval, widened by the held-out rate's own noise, holds that rate."""
    scored = ~np.isnan(rate)
    prediction, sd, rate, trials = (column[scored] for column in (prediction, sd, rate, trials))
    variance = sd**2 + (prediction * (1 - prediction) - sd**2) / trials
    return ((rate - prediction) ** 2 <= special.ndtri(0.975) ** 2 * variance).astype(np.float64)
