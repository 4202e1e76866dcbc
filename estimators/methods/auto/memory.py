"""What a player's earlier seasons say about this one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from estimators.counts import Floats


@dataclass(frozen=True)
class Earlier:
    """One earlier season's record for each player from `start` on. Those before him precede it."""

    start: int
    rate: Floats
    """Restated at the league's level in the season that is being estimated."""
    trials: Floats
    """0 where he did not play."""
    wait: float
    """The time from that season to the next."""


def remember(
    past: Sequence[Earlier], dispersion: Floats, carry_over: Floats | float, fade: Floats | float
) -> tuple[Floats, Floats, Floats]:
    """A Kalman filter for each player's distance from his peers, the oldest season first.

    That distance has variance `dispersion`, in units where a rate from N trials has noise 1/N.
    In seasons Δ apart it has the correlation carry_over·fade^Δ. Returns the weight of his past,
    that weight times his past rate, and the share of the variance that is left unexplained.
    """
    weight, weighted_rate, explained = np.zeros((3, *dispersion.shape))
    for season in past:
        later = np.s_[..., season.start :]
        signal = season.trials * dispersion[later]
        lasting = carry_over - explained[later]
        gain = lasting * signal / (1 + (1 - explained[later]) * signal)
        kept = fade**season.wait
        weight[later] = kept * (weight[later] + gain * (1 - weight[later]))
        weighted_rate[later] = kept * (
            weighted_rate[later] + gain * (season.rate - weighted_rate[later])
        )
        explained[later] = kept**2 * (explained[later] + gain * lasting)
    return weight, weighted_rate, 1 - explained
