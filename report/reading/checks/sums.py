"""Rows that equal the sum of others, and how easily that happens by chance."""

import numpy as np

from estimators.counts import Floats, Indices
from report.reading.rows import Rows
from report.season import Mask


def is_sum(rows: Rows, at: Indices, group: Indices, others: int) -> Mask:
    """Whether each row is the sum of the rest of its group, of which `others` have trials."""
    half = rows.counts
    trials, successes = half.trials[at], half.successes[at]
    found: Mask = (2 * trials == np.bincount(group, trials)[group]) & (trials > 0)
    if not half.trials_known or not found.any():
        return found & False
    found &= np.abs(2 * successes - np.bincount(group, successes)[group]) <= slack(rows, trials)
    found &= np.bincount(group, trials > 0)[group] > others
    return found


def slack(rows: Rows, trials: Floats) -> Floats | float:
    """Successes that were worked out from rounded rates add up only roughly."""
    return 0 if rows.counts.rounded is None else 0.006 * trials


def chance(rows: Rows, at: Indices) -> Floats:
    """Roughly how often a real record of this size would match the sum in both counts."""
    trials, successes = rows.counts.trials[at], rows.counts.successes[at]
    spread = np.sqrt(1 + np.abs(successes * (trials - successes)) / trials)
    odds: Floats = np.minimum(1.0, 2 / (trials * spread))
    return odds
