"""Tom Tango's Marcel, the simplest projection that analysts accept."""

from collections.abc import Sequence

import numpy as np

from estimators.counts import Floats
from estimators.records import Record

WEIGHTS = (5, 4, 3)
PEAK_AGE = 29


def marcel(seasons: Sequence[Record], padding: float = 1200, age: Floats | None = None) -> Floats:
    """Next season's rate for each player of the last: (ΣwH + padding·L)/(ΣwN + padding).

    The weights w are 5, 4 and 3 on the last three seasons, and L is the league's rate in those
    seasons, weighted by the player's wN. `age` is each player's age next season, and adds 0.6%
    a year below 29 or takes off 0.3% a year above it.
    """
    last = seasons[-1]
    successes, trials, expected = np.zeros((3, len(last.counts)))
    for weight, season in zip(WEIGHTS, reversed(seasons), strict=False):
        counts = season.counts
        who, rows = (slice(None), slice(None)) if season is last else season.find(last.people)
        successes[who] += weight * counts.successes[rows]
        trials[who] += weight * counts.trials[rows]
        expected[who] += weight * counts.trials[rows] * counts.successes.sum() / counts.trials.sum()
    rate: Floats = (successes + padding * expected / trials) / (trials + padding)
    if age is not None:
        rate *= 1 + np.where(age < PEAK_AGE, 0.006, 0.003) * (PEAK_AGE - age)
    return np.clip(rate, 0, 1)
