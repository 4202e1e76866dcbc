"""What follows from beliefs about true rates: successes to come, and gaps between players."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators.counts import Floats
from estimators.posteriors import BetaPosterior, matching_beta

# Past this standard deviation, in successes, a smooth curve stands in for the counts.
SMOOTH_SD = 40
NODES = 1000
LEAST_OWN_SHARE = 0.01


class Difference(NamedTuple):
    """One player's true rate less another's."""

    difference: float
    lower: float
    upper: float
    chance_higher: float
    """The probability that the first player's is the higher."""


def difference(means: Floats, variances: Floats, shared: Floats, level: float) -> Difference:
    """For two rates, each with the beta distribution that has its moments.

    `shared` is the part of each one's standard deviation that is doubt about the whole league.
    It moves both alike, and so largely cancels.
    """
    apart = variances - shared**2 + (shared[0] - shared[1]) ** 2 / 2
    variances = np.maximum(apart, LEAST_OWN_SHARE * variances)
    pair = matching_beta(means, variances)
    alpha, beta = pair.alpha[pair.index, None], pair.beta[pair.index, None]
    first, second = special.betaincinv(alpha, beta, (np.arange(NODES) + 0.5) / NODES)
    lower, upper = np.quantile(np.subtract.outer(first, second), [(1 - level) / 2, (1 + level) / 2])
    # The narrower belief is the one to average over: the other's distribution is smooth across it.
    if variances[0] == variances[1] and means[0] == means[1]:
        higher = 0.5
    elif variances[0] < variances[1]:
        higher = special.betainc(alpha[1], beta[1], first).mean()
    else:
        higher = special.betainc(beta[0], alpha[0], 1 - second).mean()
    gap = float(means[0] - means[1])
    return Difference(gap, min(float(lower), gap), max(float(upper), gap), float(higher))


def successes_range(rates: BetaPosterior, attempts: int, level: float) -> tuple[Floats, Floats]:
    """The central range of the beta-binomial: it holds the successes with at least this chance."""
    tails = (1 - level) / 2, (1 + level) / 2
    # Count whichever outcome is the rarer, so that the long tail is always the upper one.
    flipped = rates.alpha > rates.beta
    alpha, beta = np.minimum(rates.alpha, rates.beta), np.maximum(rates.alpha, rates.beta)
    share = alpha / (alpha + beta)
    variance = share * (1 - share) * (alpha + beta + attempts) / (alpha + beta + 1) / attempts
    mean, sd = attempts * share, attempts * np.sqrt(variance)

    limits = np.empty((2, len(share)))
    smooth = sd > SMOOTH_SD
    curve = matching_beta(share[smooth], variance[smooth])
    limits[:, smooth] = [np.rint(attempts * curve.quantile(tail)) for tail in tails]
    # In blocks that fit the processor's cache.
    (exact,) = np.nonzero(~smooth)
    for rows in np.array_split(exact, len(exact) // 16_384 + 1):
        start = np.maximum(np.floor(mean[rows] - 6 * sd[rows]), 0)
        limits[:, rows] = _count_up(alpha[rows], beta[rows], attempts, start, tails)
    lower, upper = np.where(flipped, attempts - limits[::-1], limits)[:, rates.index]
    return lower, upper


def _count_up(
    alpha: Floats, beta: Floats, n: int, start: Floats, tails: tuple[float, float]
) -> NDArray[np.float64]:
    """Add up beta-binomial probabilities from `start` until each tail's quantile is passed."""
    limits, rows, k = np.array([start, start]), np.arange(len(start)), start
    mass = np.exp(
        special.betaln(k + alpha, n - k + beta)
        - special.betaln(alpha, beta)
        - special.betaln(k + 1, n - k + 1)
        - np.log(n + 1)
    )
    total = mass
    while len(rows):
        going = (total < tails[1]) & (k < n)
        if not going.all():
            limits[1, rows[~going]] = k[~going]
            rows, k, mass, total, alpha, beta = (
                each[going] for each in (rows, k, mass, total, alpha, beta)
            )
        limits[0, rows[total < tails[0]]] += 1
        mass = mass * (n - k) * (k + alpha) / ((k + 1) * (n - k - 1 + beta))
        k, total = k + 1, total + mass
    return limits
