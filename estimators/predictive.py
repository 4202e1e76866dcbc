"""Quantiles of a future count, for many players at once. SciPy's take a millisecond each.

Each is interpolated between whole numbers: it lies in (k − 1, k] where the exact quantile is k.
"""

import numpy as np
from scipy import special

from estimators.marginals import log_beta
from estimators.posteriors import Beta, Floats, Gamma

SMOOTH_SD = 40
"""Past this standard deviation of a count, a smooth curve stands in for the beta-binomial."""
BATCH = 1024


def count_quantile(probability: float, mean: Floats, variance: Floats) -> Floats:
    """Of the negative binomial with these moments, or of a gamma if it is steadier than any."""
    quantiles = Gamma.matching(mean, variance).quantile(probability) - 0.5
    wide = variance >= mean
    chance = np.minimum(mean / variance, 1 - 1e-9)[wide]
    shape = mean[wide] * chance / (1 - chance)
    # The chance of k or fewer is I(chance; shape, k + 1), which `btdtrib` solves for k + 1.
    quantiles[wide] = special.btdtrib(shape, probability, chance) - 1
    return quantiles


def beta_binomial_quantile(probability: float, size: Floats, alpha: Floats, beta: Floats) -> Floats:
    """Exact for short records, and from the beta with the same moments for long ones."""
    rate = alpha / (alpha + beta)
    variance = size * rate * (1 - rate) * (alpha + beta + size) / (alpha + beta + 1)
    quantiles = np.empty(len(size))

    smooth = variance >= SMOOTH_SD**2
    concentration = (size**2 * rate * (1 - rate) / variance - 1)[smooth]
    curve = Beta.of(rate[smooth], concentration)
    quantiles[smooth] = size[smooth] * curve.quantile(probability) - 0.5

    # How far from the mean the quantile can lie: by Chebyshev's inequality, and at most as far as
    # in an exponential tail.
    tail = min(probability, 1 - probability)
    tail_scale = 1 + variance / (size * np.minimum(rate, 1 - rate))
    reach = np.minimum(np.sqrt(variance / tail), -np.log(tail) * tail_scale)
    reach = np.ceil(reach + 6 * np.sqrt(variance) + 1)
    exact = np.flatnonzero(~smooth)
    exact = exact[np.argsort(np.minimum(reach, size)[exact])]
    for start in range(0, len(exact), BATCH):
        at = exact[start : start + BATCH]
        quantiles[at] = _by_summation(probability, size[at], alpha[at], beta[at], reach[at])
    return quantiles


def _by_summation(
    probability: float, size: Floats, alpha: Floats, beta: Floats, reach: Floats
) -> Floats:
    """Add up the probabilities of the counts within `reach` of the mean, from the short tail."""
    # Where successes are the rule, failures are counted, so the short tail is always the lower.
    flipped = alpha > beta
    alpha, beta = np.minimum(alpha, beta), np.maximum(alpha, beta)
    target = np.where(flipped, 1 - probability, probability)
    mean = size * alpha / (alpha + beta)
    first = np.maximum(np.floor(mean - reach), 0)
    width = int(np.max(np.minimum(mean + reach, size) - first)) + 1

    log_first = log_beta(first + alpha, size - first + beta) - log_beta(alpha, beta)
    log_first -= log_beta(first + 1, size - first + 1) + np.log(size + 1)
    # Each probability follows from the last by a ratio, which costs far less than its own.
    count = first + np.arange(width)[:, None]
    left = np.maximum(size - count, 0)
    ratios = left * (count + alpha) / ((count + 1) * (np.maximum(left - 1, 0) + beta))
    logs = np.vstack([log_first, np.log(np.maximum(ratios, 1e-300))]).cumsum(axis=0)
    chances = np.exp(np.maximum(logs, -700))

    # Each count adds the share of its probability that lies below the target.
    before = chances.cumsum(axis=0) - chances
    passed = np.clip((target - before) / chances, 0, 1).sum(axis=0)
    quantile = np.minimum(first - 1 + passed, size)
    return np.asarray(np.where(flipped, size - 1 - quantile, quantile))
