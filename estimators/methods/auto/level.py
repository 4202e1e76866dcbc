"""The league's level over time: a random walk, a steady drift, and a wobble that lasts a season."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from estimators.counts import Floats

# Standard deviations in log odds. Those above twice the usual need evidence.
WALKS = (0.005, 0.01, 0.02, 0.04, 0.08, 0.2, 0.6, 2.0)
USUAL_WALK = 0.04
WIDE_STEP = 0.15
WOBBLE, DRIFT = 0.7, 0.3
"""Beside the size of the walk."""


@dataclass(frozen=True)
class Levels:
    """For each season, and then for the one after the last."""

    rate: Floats
    variance: Floats
    """In log odds."""
    jump: float = 0.0
    """The largest step between seasons, over what noise and a wide step for one league give."""


def league_levels(successes: Floats, trials: Floats, times: Floats) -> Levels:
    """Smooth the league's totals. `times` has one more entry than they do, for next season."""
    rate = (successes + 0.5) / (trials + 1)
    observed, noise = special.logit(rate), 1 / (trials * rate * (1 - rate))
    if len(rate) == 1:
        return Levels(np.repeat(rate, 2), noise + np.array([0, USUAL_WALK**2]))
    # Measured from the last season, so that the vague prior on the level costs no precision.
    t, origin = times - times[-2], observed[-1]
    walk = (np.abs(t[:, None]) + np.abs(t) - np.abs(t[:, None] - t)) / 2
    shape = walk + WOBBLE**2 * np.eye(len(t)) + DRIFT**2 * np.outer(t, t)
    kernels = 100 + np.multiply.outer(np.square(WALKS), shape)
    total = kernels[:, :-1, :-1] + np.diag(noise)
    gain = np.linalg.solve(total, kernels[:, :-1])
    residual = observed - origin
    deviance = np.linalg.solve(total, residual) @ residual + np.linalg.slogdet(total).logabsdet
    mass = special.softmax(-deviance / 2 - 2 * np.log(np.maximum(WALKS, 2 * USUAL_WALK)))
    means = residual @ gain
    variances = np.diagonal(kernels, axis1=1, axis2=2) - (gain * kernels[:, :-1]).sum(axis=1)
    mean = mass @ means
    variance = np.maximum(mass @ (variances + (means - mean) ** 2), 0)
    steps = np.diff(observed) / np.sqrt(noise[1:] + noise[:-1] + WIDE_STEP**2 * np.diff(t[:-1]))
    return Levels(special.expit(origin + mean), variance, float(np.abs(steps).max()))
