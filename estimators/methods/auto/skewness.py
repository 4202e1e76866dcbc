"""Whether measurements are better described as normal, or as positive and skewed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from estimators.counts import Counts, Record
from estimators.families import NORMAL, Family
from estimators.methods.auto.link import Link
from estimators.methods.auto.mode import find_mode
from estimators.methods.auto.model import Model
from estimators.methods.auto.rows import Window
from estimators.skewed import Skewed

STRONG_EVIDENCE = 5.0
"""The log Bayes factor that the gamma needs where the records are far from 0."""


def best_family(seasons: Sequence[Counts]) -> Family:
    """The family that the records came with, unless they are means that the gamma fits better."""
    last = seasons[-1]
    if last.family is not NORMAL or last.dispersion:
        return last.family
    if any(season.successes.min() < 0 or not season.successes.any() for season in seasons):
        return NORMAL
    skewed = Skewed(last.league_rate, _least_total(seasons))
    log_factor = _log_evidence(replace(last, family=skewed)) - _log_evidence(last)
    # Far from 0 the two hardly differ, and the normal has the plainer coefficients.
    is_near_zero = last.league_rate < Link.of(last).unit
    return skewed if log_factor > (0 if is_near_zero else STRONG_EVIDENCE) else NORMAL


def _least_total(seasons: Sequence[Counts]) -> float:
    """A total of 0 is taken to be under this. It is below every other, and small beside most."""
    totals = np.concatenate([season.successes for season in seasons])
    positive = totals[totals > 0]
    return float(min(positive.min() / 2, np.median(positive) / 100))


def _log_evidence(counts: Counts) -> float:
    """Of one season's means, and of the scatter of each player's rows."""
    window = Window.of([Record(counts)], [counts])
    rows = window.training_rows()
    laplace = find_mode(Model.of(window).without("curve"), rows)
    return laplace.log_evidence + _log_likelihood_of_scatter(counts)


def _log_likelihood_of_scatter(counts: Counts) -> float:
    """Each player's scatter is taken as φ·V(rate) times a chi-square, at the best φ."""
    if counts.scatter is None or counts.rows is None or not counts.known_dispersion:
        return 0.0
    # A player whose rows are all 0 says nothing of how the variance grows.
    varied = counts.successes > 0
    freedom = counts.rows[varied] - 1
    variance = counts.family.variance(counts.rate[varied])
    dispersion = np.sum(counts.scatter[varied] / variance) / max(freedom.sum(), 1)
    return float(-freedom @ np.log(dispersion * variance) / 2) if dispersion else 0.0
