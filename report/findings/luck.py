"""Whose record is further from the estimate than noise would put anyone's."""

from dataclasses import dataclass

import numpy as np

from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.standouts import chance_of_gap, rate_on_own_attempts
from report.findings.ranking import Entry, Ranking, extremes

ROWS = 3


@dataclass(frozen=True)
class Luck:
    above: list[Entry]
    """The least likely of the records that are above their estimates."""
    below: list[Entry]
    count: int
    """How many there are in all, listed or not."""


def find_luck(ranking: Ranking) -> Luck:
    counts, rate = ranking.fit.counts, rate_on_own_attempts(ranking.fit)
    chance = chance_of_gap(counts, rate)
    beyond_noise = (chance < LEVEL) & (not ranking.same_raw)
    surprise = -np.log(np.maximum(chance, 1e-300)) * np.sign(counts.rate - rate)
    above, below = extremes(surprise, beyond_noise, ROWS)
    return Luck(ranking.entries(above), ranking.entries(below), int(beyond_noise.sum()))
