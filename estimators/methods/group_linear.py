"""The group-linear estimator of Weinstein, Ma, Brown and Zhang (2018)."""

import numpy as np

from estimators.counts import Counts
from estimators.result import Shrinkage
from estimators.scales import arcsine_scale
from estimators.stein import shrink


def group_linear(counts: Counts) -> Shrinkage:
    """Cut log variance into ⌊K^⅓⌋ equal bins, and shrink towards the mean within each."""
    scale = arcsine_scale(counts)
    x, v = scale.observed, scale.variance
    bins = int(np.cbrt(len(counts)) + 1e-9)
    position = np.log(v / v.min())
    # Bins are closed above, as R's cut() has them, even for trials that fall exactly on an edge.
    group = np.maximum(position * bins / (position.max() or 1) - 1e-9, 0).astype(np.intp)

    size = np.maximum(np.bincount(group), 1)
    freedom = np.maximum(size - 1, 1)
    centre = (np.bincount(group, x) / size)[group]
    spread = np.bincount(group, (x - centre) ** 2) / freedom
    largest = np.zeros(len(size))
    np.maximum.at(largest, group, v)
    # a·v̄, which is zero in a bin of three players or fewer.
    noise = np.maximum(np.bincount(group, v) / size - 2 * largest / freedom, 0)
    pull = np.divide(noise, np.maximum(spread, noise), out=np.zeros(len(size)), where=noise > 0)
    weight = 1 - pull[group]
    return Shrinkage(scale.to_rate(shrink(x, centre, weight)), weight, {"bins": bins})
