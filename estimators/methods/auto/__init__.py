"""The default estimator: one model for proportions, counts and means. See docs/model.md.

A fit passes through these files in order:

difficulty       restates each record on the league's mix of attempts
skewness         chooses between the normal and the gamma for means
rows             turns the seasons into rows, with `pooling`, `design`, `levels`, `history` and
                 `far_records`
model            states the priors and the likelihood, on the scale of `link`, with `prior_scales`
mode             finds the mode of the hyperparameters' posterior
posterior        draws from that posterior, with a trend and without, from fixed `points`
updating         averages each true rate's posterior over the draws
estimates        presents the result, with `hyperparameters`
projection       carries it on to the next season
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from estimators.counts import Counts, Floats, Record
from estimators.methods.auto.difficulty import fit_difficulty
from estimators.methods.auto.estimates import Estimates, for_new_players
from estimators.methods.auto.far_records import without_one_offs
from estimators.methods.auto.hyperparameters import Hyperparameters
from estimators.methods.auto.model import Model
from estimators.methods.auto.posterior import fit_posterior
from estimators.methods.auto.projection import ProjectedEstimates
from estimators.methods.auto.rows import Window
from estimators.methods.auto.skewness import best_family
from estimators.workings import DifficultyModel, Shrinkage

__all__ = ["WINDOW", "auto"]

WINDOW = 8
"""No season further back than this many is looked at."""
PRIOR_POINTS = 41


def auto(seasons: Sequence[Record], ahead: bool = False, size_trend: str = "auto") -> Shrinkage:
    """Estimate the true rates of the last of these seasons.

    Parameters
    ----------
    seasons : sequence of Record
        In order of time.
    ahead : bool
        Whether to estimate the season after the last instead.
    size_trend : "auto", "on" or "off"
        Whether the prior depends on the size of a record. "auto" averages over both, except that
        effects with standard errors get no trend, and nor do records that are all of one size.

    Returns
    -------
    Shrinkage
    """
    estimates, window = fit_last_season(seasons, size_trend)
    prior = AutoPrior(estimates)
    return _as_shrinkage(ProjectedEstimates(window, estimates) if ahead else estimates, prior)


def fit_last_season(seasons: Sequence[Record], size_trend: str) -> tuple[Estimates, Window]:
    """The last season's estimates, and the seasons that they were made from."""
    last = seasons[-1]
    window, difficulty = _prepared(seasons[-WINDOW - 1 :])
    has_equal_sizes = np.isinf(window.design.curve.sd)
    if size_trend == "auto" and (last.counts.has_standard_errors or has_equal_sizes):
        size_trend = "off"
    posterior = fit_posterior(
        Model.of(window), window.training_rows(), size_trend, players=len(last.counts)
    )
    rows, counts = window.last_rows(), window.records[-1]
    hyper = Hyperparameters(posterior, rows, counts.columns)
    return Estimates(hyper, rows, window.cells.of_player, counts, difficulty), window


def _prepared(seasons: Sequence[Record]) -> tuple[Window, DifficultyModel | None]:
    """The seasons that bear on the last, with difficulty taken out and the family chosen."""
    last = seasons[-1]
    if (np.diff([season.time for season in seasons]) <= 0).any():
        raise ValueError("each season's time must be later than that of the one before it")
    difficulty, records = None, [season.counts for season in seasons]
    if last.attempts is not None:
        difficulty, records = fit_difficulty(seasons)
    if not any(len(season.find(last.people)[0]) for season in reversed(seasons[:-1])):
        # Seasons with no player in common are other leagues.
        seasons, records = seasons[-1:], records[-1:]
    if difficulty is None and (family := best_family(records)) is not last.counts.family:
        records = [replace(record, family=family) for record in records]
    if len(seasons) > 1:
        seasons, records = without_one_offs(seasons, records)
    return Window.of(seasons, records), difficulty


@dataclass(frozen=True)
class AutoPrior:
    """The fitted model, as a prior for new players."""

    fitted: Estimates

    def apply(self, counts: Counts) -> Shrinkage:
        family = self.fitted.family
        if (counts.successes < family.bounds[0]).any():
            raise ValueError("the fitted means were all positive, so a new one cannot be negative")
        return _as_shrinkage(for_new_players(self.fitted, counts), self)

    def as_data(self) -> dict[str, Any]:
        """The prior of an ordinary newcomer with average covariates and no group, by trials."""
        fitted = self.fitted
        design = fitted.model.design
        trials = np.unique(np.geomspace(*design.curve.ends, PRIOR_POINTS))
        slopes, slope_errors = fitted.hyper.slopes
        values = {
            "trials": trials,
            **self._by_trials(trials),
            "covariate_mean": design.covariate_mean,
            "covariate_slope": slopes,
            "covariate_error": slope_errors,
            "league": fitted.hyper.league_rate,
            "phi": fitted.dispersion,
            **fitted.persistence,
        }
        plain = {name: np.asarray(value).tolist() for name, value in values.items()}
        return {"family": "auto", **plain, "groups": dict(fitted.group_averages)}

    def _by_trials(self, trials: Floats) -> dict[str, Floats]:
        model = self.fitted.model
        family = model.link.family
        covariates = np.tile(model.design.covariate_mean, (len(trials), 1))
        rows = for_new_players(self.fitted, Counts(0 * trials, trials, covariates, family)).rows
        values, weights = self.fitted.hyper.posterior.many_draws
        prior = model.rate_prior(rows, model.predictors(rows, values))

        def sd(drawn: Floats) -> Floats:
            return np.asarray(np.sqrt(weights @ (drawn - weights @ drawn) ** 2))

        log_strength = np.log(model.strengths(prior)[0])
        return {
            "centre": weights @ prior.peers,
            "strength": np.exp(weights @ log_strength),
            "centre_error": sd(family.link(prior.peers)),
            "strength_error": sd(log_strength),
        }


def _as_shrinkage(found: Estimates, prior: AutoPrior) -> Shrinkage:
    return Shrinkage(
        found.estimate,
        found.own.weight,
        prior.fitted.parameters,
        posterior=found.distribution,
        prior=prior,
        model=found,
        hyperparameters=found.hyper.intervals,
        regression=found.hyper.regression,
        model_name=found.family.model_name,
    )
