"""Where an estimator moves the raw rates, and whether it moved them far enough."""

from typing import NamedTuple

import numpy as np

from estimators.counts import Floats
from estimators.result import Fit
from estimators.scales import rate_scale

# Rates this close differ only by rounding.
ROUNDING = 1e-12


class Trend(NamedTuple):
    """A least-squares line through held-out rates against their predictions."""

    intercept: float
    slope: float
    """Below 1 where the predictions are too spread out, and NaN where they are all alike."""

    def at(self, predictions: Floats) -> Floats:
        return self.intercept + self.slope * predictions


def moved_away(fit: Fit) -> int:
    """How many estimates are further from the mean rate than the raw rates were.

    >>> from estimators import fit
    >>> moved_away(fit([2, 2, 8, 8], [4, 4, 16, 16], "em1"))  # Four rates of 1/2.
    4
    """
    raw = fit.counts.rate
    centre = raw.mean()
    return int(np.count_nonzero(np.abs(fit.estimate - centre) > np.abs(raw - centre) + ROUNDING))


def efron_morris_targets(em1: Fit) -> Floats:
    """The rate that `em1` pulls each player towards: the mean score times his standard error."""
    return np.sqrt(rate_scale(em1.counts).variance) * em1.parameters.get("centre", 0.0)


def trend(predictions: Floats, test_rate: Floats) -> Trend:
    """For judging predictions afterwards. A NaN rate is a player who is not scored.

    >>> trend(np.array([0.0, 1.0]), np.array([0.25, 0.75]))
    Trend(intercept=0.25, slope=0.5)
    """
    scored = ~np.isnan(test_rate)
    x, y = predictions[scored], test_rate[scored]
    if np.ptp(x) < ROUNDING:
        return Trend(np.nan, np.nan)
    centred = x - x.mean()
    slope = float(centred @ (y - y.mean()) / (centred @ centred))
    return Trend(float(y.mean() - slope * x.mean()), slope)
