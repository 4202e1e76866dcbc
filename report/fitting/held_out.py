"""A season in the estimators' terms: its first half to fit, and the rest to score."""

from dataclasses import replace

import numpy as np

from estimators import Fit, Score, records, score
from estimators.counts import Floats, checked_counts
from estimators.evaluation.losses import attempt_losses
from estimators.result import Shrinkage
from report.season import Attempts, Categories, Season


def record_of(season: Season) -> records.Record:
    """All that an estimator is given of a season. The second half is not in it."""
    counts = checked_counts(season.successes, season.trials, season.covariates)
    attempts = _plain(season.attempts) if season.attempts else None
    return records.Record(counts, season.people, season.time or 0.0, attempts)


def at_own_difficulty(fit: Fit, attempts: Attempts | None) -> Fit:
    """The fit, with each player's estimate replaced by his mean chance on these attempts."""
    if attempts is None or fit.difficulty is None:
        return fit
    players = len(fit.estimate)
    tried = np.bincount(attempts.player, minlength=players)
    expected = np.bincount(attempts.player, _chances(fit, attempts), players)
    rates = np.divide(expected, tried, out=fit.estimate.copy(), where=tried > 0)
    return replace(fit, shrinkage=Shrinkage(rates))


def score_held_out(
    fit: Fit, rate: Floats, trials: Floats | None, attempts: Attempts | None
) -> Score:
    found = score(at_own_difficulty(fit, attempts), rate, trials)
    if attempts is None:
        return found
    log_loss, brier = attempt_losses(_chances(fit, attempts), attempts.made)
    return replace(found, log_loss=log_loss, brier=brier)


def _chances(fit: Fit, attempts: Attempts) -> Floats:
    if fit.difficulty is None:
        return fit.estimate[attempts.player]
    # How hard an attempt is can be known beforehand. Its outcome is not passed on.
    return fit.difficulty.chance(replace(_plain(attempts), success=np.empty(0)), fit.estimate)


def _plain(attempts: Attempts) -> records.Attempts:
    difficulty = {
        header: np.array(each.levels, object)[each.codes] if isinstance(each, Categories) else each
        for header, each in attempts.difficulty.items()
    }
    return records.Attempts(attempts.player, attempts.made, difficulty)
