"""Tom Tango's Marcel, the simplest projection that analysts accept."""

from collections.abc import Sequence

import numpy as np

from estimators.counts import Floats, Record

WEIGHTS = (5, 4, 3)
PADDING = 1200
"""Tango's, for proportions. It is two of a regular batter's seasons."""
PEAK_AGE = 29


def marcel(
    seasons: Sequence[Record], padding: float | None = None, age: Floats | None = None
) -> Floats:
    """Next season's rate for each player of the last: (ΣwH + padding·L)/(ΣwN + padding).

    The weights w are 5, 4 and 3 on the last three seasons, and L is the rate of the league, or of
    the player's group, in those seasons, weighted by the player's wN.

    Parameters
    ----------
    seasons
        In time order.
    padding
        In the units of the trials. By default 1200 for proportions, and for other statistics twice
        the trials at the last season's 90th percentile.
    age
        Each player's age next season. It adds 0.6% a year below 29, and takes off 0.3% above.

    Returns
    -------
    One rate per player.
    """
    last, family = seasons[-1], seasons[-1].counts.family
    if padding is None:
        padding = PADDING if family.whole_trials else 2 * np.quantile(last.counts.trials, 0.9)
    successes, trials, expected = np.zeros((3, len(last.counts)))
    for weight, season in zip(WEIGHTS, reversed(seasons), strict=False):
        counts, average = season.counts, np.empty(len(season.counts))
        for members in counts.members.values():
            average[members] = counts.successes[members].sum() / counts.trials[members].sum()
        who, rows = (slice(None), slice(None)) if season is last else season.find(last.people)
        successes[who] += weight * counts.successes[rows]
        trials[who] += weight * counts.trials[rows]
        expected[who] += weight * counts.trials[rows] * average[rows]
    rate: Floats = (successes + padding * expected / trials) / (trials + padding)
    if age is not None:
        rate *= 1 + np.where(age < PEAK_AGE, 0.006, 0.003) * (PEAK_AGE - age)
    return np.clip(rate, *family.bounds)
