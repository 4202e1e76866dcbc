"""The log likelihood of a record once its true rate is integrated out, for each conjugate pair.

Each function takes a record (`total` in `size` trials), the prior's `mean`, the prior sample size
`strength`, and the dispersion φ. The arguments are broadcast against each other.
"""

import numpy as np
from scipy import special

from estimators.posteriors import Floats

STIRLING_FROM = 100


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
    """log B(a, b). SciPy's loses digits where a or b is in the billions.

    Those digits are lost in log Γ(small + large) − log Γ(large), so that difference is taken
    within Stirling's series.
    """
    small, large = np.minimum(a, b), np.maximum(a, b)
    both = small + large
    rise = (large - 0.5) * np.log1p(small / large) + small * (np.log(both) - 1)
    rise -= small / both / (12 * large)
    exact = large < STIRLING_FROM
    rise[exact] = special.gammaln(both[exact]) - special.gammaln(large[exact])
    return np.asarray(special.gammaln(small) - rise)
