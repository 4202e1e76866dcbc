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

    def slope(t: float) -> float:
        return objective(np.exp(t + 1e-3)) - objective(np.exp(t - 1e-3))

    step = 0.5
    grid = np.arange(np.log(low), np.log(high) + step, step)
    at_low = objective(low)
    while True:
        values = np.array([objective(np.exp(t)) for t in grid])
        if not np.isfinite(values).all():
            raise CannotFit("the search for the prior did not converge: it met an infinite value")
        # An objective that is flat to within rounding is no evidence of any spread.
        if at_low - values.min() <= 1e-11 * (1 + abs(at_low)):
            return 0.0
        best = grid[values.argmin()]
        if best >= np.log(high):
            raise CannotFit("the search for the prior did not converge: it ran out of range")
        left, right = best - step, best + step
        if slope(left) < 0 < slope(right):
            return float(np.exp(brentq(slope, left, right, xtol=1e-9)))
        if step < 1e-3:
            # The valley's floor is flatter than the objective's rounding, so any point on it does.
            return float(np.exp(best))
        # A ridge lies between the two neighbours, so look more closely.
        grid, step = np.linspace(left, right, 17), step / 8
