"""Brown's nonparametric empirical Bayes estimator."""

import numpy as np

from estimators.counts import CannotFit, Counts
from estimators.result import Shrinkage
from estimators.scales import arcsine_scale

MAX_RECORDS = 25_000


def npeb(counts: Counts) -> Shrinkage:
    """Tweedie's formula, Xᵢ + vᵢ·gᵢ′(Xᵢ)/gᵢ(Xᵢ), with a kernel estimate of each density gᵢ."""
    records, first, index, repeats = np.unique(
        counts.trials + 1j * counts.successes,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    if len(records) > MAX_RECORDS:
        raise CannotFit(
            f"it compares every record with every other, so it takes at most {MAX_RECORDS:,} "
            f"distinct pairs of successes and trials, not {len(records):,}"
        )
    scale = arcsine_scale(counts)
    x, v, trials = scale.observed[first], scale.variance[first], records.real
    h = 0.25 if len(counts) > 200 else 0.30
    shrunk = np.empty_like(x)
    _, starts = np.unique(trials, return_index=True)
    for start, end in zip(starts, [*starts[1:], len(x)], strict=True):
        # vₖ < (1 + h)vᵢ, stated in trials so that rounding cannot decide an exact tie.
        near = slice(np.searchsorted(trials * (1 + h), trials[start] + 1e-6), None)
        precision = 1 / ((1 + h) * np.maximum(v[near], v[start]) - v[near])
        height = repeats[near] * np.sqrt(precision)
        for block in np.array_split(np.arange(start, end), (end - start) // 64 + 1):
            gap = x[near] - x[block, None]
            # Terms below e⁻²⁰⁰ cannot matter, and underflow is slow.
            kernel = height * np.exp(np.maximum(-0.5 * precision * gap**2, -200))
            shrunk[block] = x[block] + v[start] * ((kernel * gap) @ precision) / kernel.sum(axis=1)
    angles = shrunk[index]
    return Shrinkage(
        scale.to_rate(angles), parameters={"bandwidth": h}, clipped=scale.count_clipped(angles)
    )
