"""The one-dimensional search that every fitted prior uses."""

from collections.abc import Callable

import numpy as np

from estimators.counts import CannotFit


def best_variance(objective: Callable[[float], float], low: float, high: float) -> float:
    """Minimise over a variance-like parameter. Zero is returned where `low` does best.

    A scan finds the deepest valley, since these objectives can have more than one. The minimum
    is then located as a root of the slope, which is far more precise than comparing values.
    """
    from scipy.optimize import brentq

    grid = np.arange(np.log(low), np.log(high) + 1, 1.0)
    values = np.array([objective(np.exp(t)) for t in grid])
    if not np.isfinite(values).all():
        raise CannotFit("the search for the prior did not converge: its objective is not finite")
    best = int(values.argmin())
    # An objective that is flat to within rounding is no evidence of any spread.
    if values[0] - values[best] <= 1e-11 * (1 + abs(values[best])):
        return 0.0

    def slope(t: float) -> float:
        return objective(np.exp(t + 1e-3)) - objective(np.exp(t - 1e-3))

    try:
        return float(np.exp(brentq(slope, grid[best] - 1, grid[best] + 1, xtol=1e-9)))
    except (ValueError, RuntimeError) as error:
        raise CannotFit("the search for the prior did not converge") from error
