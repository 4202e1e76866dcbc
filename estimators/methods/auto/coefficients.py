"""The model's coefficients: what each one multiplies, and what is believed of it beforehand.

They come in three runs: the log odds of the peers' rate, less the league's; the log variance of
talent about that, in log odds; and the log odds of the carry-over and of the fade.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Floats

TALENT_SD = 0.22
"""In log odds."""
MEMORY = 2.1
"""About nine tenths carry over, and nine tenths of that survive each season."""

# Standard deviations of the normal priors.
LEVEL_SD = 1.0
COVARIATE_SD = 0.5
LOG_VARIANCE_SD = 2.0
SPREAD_TREND_SD = (1.2, 0.3)
MEMORY_SD = (3.5, 1.0)
# How far this season may differ from the earlier ones, in level, trend and spread.
CHANGE_SD = (0.03, 0.15, 0.4)


@dataclass(frozen=True)
class Design:
    """A row for each player or band, and a column for each coefficient."""

    centre: Floats
    spread: Floats

    @property
    def of_centre(self) -> slice:
        return slice(0, self.centre.shape[1])

    @property
    def of_spread(self) -> slice:
        return slice(self.centre.shape[1], -2)


def design(curve: Floats, covariates: Floats, now: NDArray[np.bool_]) -> Design:
    place, terms, one = curve[:, 0], curve[:, 1:], np.ones(len(now))
    return Design(
        np.column_stack([one, now, terms, terms * now[:, None], covariates]),
        np.column_stack([one, now, place, place**2 - 1]),
    )


def beliefs(terms: int, covariates: int, history: bool, trend: float) -> tuple[Floats, Floats]:
    """The priors' means and standard deviations, in the order of `design`.

    `trend` is the size of the curve in trials, in log odds. At 0, trials tell nothing.
    """
    level_change, trend_change, spread_change = history * np.array(CHANGE_SD)
    centre = [LEVEL_SD, level_change, *[trend] * terms, *[trend * trend_change] * terms]
    centre += [COVARIATE_SD] * covariates
    spread = [LOG_VARIANCE_SD, spread_change, *(trend > 0) * np.array(SPREAD_TREND_SD)]
    sd = np.array([*centre, *spread, *history * np.array(MEMORY_SD)])
    mean = np.zeros(len(sd))
    mean[len(centre)], mean[-2:] = 2 * np.log(TALENT_SD), MEMORY
    return mean, sd
