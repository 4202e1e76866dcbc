"""Fixed, evenly spread points that stand in for random draws.

Each function takes the number of points, which is a multiple of 4, and for each coordinate whether
it is a location, such as a mean, or a scale. It gives a row for each point.
"""

from functools import lru_cache

import numpy as np
from scipy import special

from estimators.counts import Floats

FREEDOM = 5
"""Of Student's t, whose tails should be wider than those of the posterior that it samples."""


def normal_points(count: int, is_location: tuple[bool, ...]) -> Floats:
    """From a standard normal distribution."""
    base, dimensions = count // 4, len(is_location)
    sizes = special.ndtri((1 + _latin_hypercube(base, dimensions)) / 2)
    signs = np.random.default_rng(1).choice([-1, 1], (dimensions, base)).T
    points = _mirrored(signs * sizes, is_location)
    if base < 2 * dimensions:
        return np.asarray(points / points.std(axis=0))
    # There are enough points to give them no correlation at all.
    root = np.linalg.cholesky(points.T @ points / count)
    return np.asarray(np.linalg.solve(root, points.T).T)


@lru_cache(maxsize=32)
def student_points(count: int, is_location: tuple[bool, ...]) -> tuple[Floats, Floats]:
    """With independent coordinates from Student's t. Also gives each point's log density."""
    points = special.stdtrit(FREEDOM, special.ndtr(normal_points(count, is_location)))
    return points, log_student(points**2, 1, FREEDOM).sum(axis=1)


def log_student(squares: Floats, dimensions: int, freedom: float) -> Floats:
    """The log density of a standard multivariate t, at points with these sums of squares."""
    constant = special.gammaln((freedom + dimensions) / 2) - special.gammaln(freedom / 2)
    constant -= dimensions / 2 * np.log(freedom * np.pi)
    return np.asarray(constant - (freedom + dimensions) / 2 * np.log1p(squares / freedom))


def _mirrored(points: Floats, is_location: tuple[bool, ...]) -> Floats:
    """Four copies of the points, with the signs of the locations, the scales, or both reversed.

    So counting failures gives the same answers as counting successes.
    """
    sign = np.where(is_location, -1, 1)
    return np.vstack([points, points * sign, -points * sign, -points])


def _latin_hypercube(count: int, dimensions: int) -> Floats:
    """Points in the unit cube, with one in each of `count` slices along every axis."""
    slices = np.tile((np.arange(count) + 0.5) / count, (dimensions, 1))
    return np.random.default_rng(0).permuted(slices, axis=1).T
