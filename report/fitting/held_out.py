"""A season in the estimators' terms: its first half to fit, and the rest to score."""

from dataclasses import dataclass, replace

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


@dataclass(frozen=True)
class Forecast:
    """What a fit predicts of some held-out attempts."""

    fit: Fit
    """With each player's estimate replaced by his mean chance, if the fit knows of difficulty."""
    log_loss: float = np.nan
    brier: float = np.nan

    @classmethod
    def of(cls, fit: Fit, attempts: Attempts | None) -> "Forecast":
        if attempts is None:
            return cls(fit)
        if fit.difficulty is None:
            return cls(fit, *attempt_losses(fit.estimate[attempts.player], attempts.made))
        # How hard an attempt is can be known beforehand. Its outcome is not passed on.
        chance = fit.difficulty.chance(replace(_plain(attempts), success=np.empty(0)), fit.estimate)
        tried = np.bincount(attempts.player, minlength=len(fit.estimate))
        expected = np.bincount(attempts.player, chance, len(fit.estimate))
        rates = np.divide(expected, tried, out=fit.estimate.copy(), where=tried > 0)
        return cls(replace(fit, shrinkage=Shrinkage(rates)), *attempt_losses(chance, attempts.made))

    def score(self, rate: Floats, trials: Floats | None) -> Score:
        return replace(score(self.fit, rate, trials), log_loss=self.log_loss, brier=self.brier)


def _plain(attempts: Attempts) -> records.Attempts:
    difficulty = {
        header: np.array(each.levels, object)[each.codes] if isinstance(each, Categories) else each
        for header, each in attempts.difficulty.items()
    }
    return records.Attempts(attempts.player, attempts.made, difficulty)
