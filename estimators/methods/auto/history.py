"""The filter that sums up a player's earlier seasons."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from estimators.counts import Floats


class Earlier(NamedTuple):
    """One earlier season's record for each row from `start` on. The rows before precede it."""

    start: int
    rate: Floats
    """Restated at the league's level in the row's own season."""
    trials: Floats
    """0 for a player who was absent."""
    wait: float
    """The time from that season to the next."""

    def among(self, rows: slice) -> "Earlier":
        """The same for a run of the rows."""
        own = slice(max(rows.start - self.start, 0), max(rows.stop - self.start, 0))
        return Earlier(max(self.start - rows.start, 0), self.rate[own], self.trials[own], self.wait)


class Past(NamedTuple):
    """What a player's earlier records say of this season's true rate."""

    weight: Floats
    """Their share in its mean. The peers have the rest."""
    weighted_rate: Floats
    """That share times their rate."""
    explained: Floats
    """The share of its variance that they explain."""


def filter_past(
    seasons: Sequence[Earlier], strength: Floats, carry_over: Floats, fade: Floats
) -> Past:
    """A Kalman filter for each player's distance from the peers, the oldest season first.

    That distance has the variance 1/strength, in units where a rate from N trials has the noise
    1/N. In seasons Δ apart it has the correlation carry_over·fade^Δ.
    """
    past = Past(*np.zeros((3, *strength.shape)))
    for season in seasons:
        # These are views, so changing them in place changes `past`.
        weight, weighted_rate, explained = (each[..., season.start :] for each in past)
        unknown = carry_over - explained
        precision = (1 - explained) * season.trials + strength[..., season.start :]
        gain = unknown * season.trials / precision
        weight += gain * (1 - weight)
        weighted_rate += gain * (season.rate - weighted_rate)
        explained += gain * unknown

        kept = fade**season.wait
        weight *= kept
        weighted_rate *= kept
        explained *= kept**2
    return past
