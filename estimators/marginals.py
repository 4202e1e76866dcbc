"""The log likelihood of a record once its true rate is integrated out, for each conjugate pair.

Each function takes a record (`total` in `size` trials), the prior's `mean`, the prior sample size
`strength`, and the dispersion φ. The arguments are broadcast against each other.
"""

import numpy as np

from estimators.posteriors import Floats

SHIFT = 3
"""Stirling's series is used only for arguments above this."""


def beta_binomial(
    total: Floats, size: Floats, mean: Floats, strength: Floats, dispersion: Floats
) -> Floats:
    """Without the binomial coefficient, which is constant. A φ divides all the counts."""
    alpha = strength * mean / dispersion
    beta = strength * (1 - mean) / dispersion
    successes = total / dispersion
    failures = (size - total) / dispersion
    return log_beta(alpha + successes, beta + failures) - log_beta(alpha, beta)


def negative_binomial(
    total: Floats, size: Floats, mean: Floats, strength: Floats, dispersion: Floats
) -> Floats:
    """For a count whose variance is φ·(1 + size/strength) times its mean.

    No negative binomial is steadier than a Poisson count. So where φ is below 1, events are
    counted in steps of φ, and each step of a positive count holds 1/φ of the probability.
    """
    step = np.minimum(dispersion, 1)
    count = total / step
    # The variance over the mean, less 1.
    excess = (dispersion / step - 1) + dispersion / step * size / strength
    shape = size * mean / step / excess
    log_coefficient = -log_beta(count + 1, shape) - np.log(count + shape)
    log_chance = log_coefficient - shape * np.log1p(excess) - count * np.log1p(1 / excess)
    return np.asarray(log_chance - (total > 0) * np.log(step))


def normal(
    total: Floats, size: Floats, mean: Floats, strength: Floats, dispersion: Floats
) -> Floats:
    """The log density of the record's mean."""
    variance = dispersion * (1 / size + 1 / strength)
    return np.asarray(-((total / size - mean) ** 2 / variance + np.log(2 * np.pi * variance)) / 2)


def log_beta(a: Floats, b: Floats) -> Floats:
    """log B(a, b) by Stirling's series, to within 1e-6.

    SciPy's loses digits where a or b is in the billions, which finite differences cannot bear.
    """
    # The series needs larger arguments: B(a, b) = B(a + 1, b + 1)·(a + b)·(a + b + 1)/(a·b).
    factor = np.ones(1)
    for _ in range(SHIFT):
        both = a + b
        factor = factor * (both / a) * ((both + 1) / b)
        a, b = a + 1, b + 1
    both = a + b
    leading = (0.5 - a) * np.log1p(b / a) + (0.5 - b) * np.log1p(a / b)
    corrections = _stirling_error(a) + _stirling_error(b) - _stirling_error(both)
    return np.asarray(leading + corrections + np.log(factor * np.sqrt(2 * np.pi / both)))


def _stirling_error(x: Floats) -> Floats:
    """log Γ(x), less Stirling's formula for it."""
    inverse = 1 / x
    square = inverse * inverse
    return inverse * (1 / 12 - square * (1 / 360 - square / 1260))
