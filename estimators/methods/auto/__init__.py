"""The default estimator: one model for proportions, counts and means. See docs/model.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from estimators.counts import Counts, Record
from estimators.methods.auto.design import Window
from estimators.methods.auto.difficulty import fit_difficulty
from estimators.methods.auto.estimates import Estimates, for_new_players
from estimators.methods.auto.model import WINDOW, fit_model
from estimators.methods.auto.projection import ProjectedEstimates
from estimators.posteriors import Posterior
from estimators.workings import Interval, Shrinkage

__all__ = ["WINDOW", "auto"]


def auto(seasons: Sequence[Record], ahead: bool = False, size_trend: str = "auto") -> Shrinkage:
    """The last of these seasons, which are in time order, or with `ahead` the one after it."""
    seasons, last = seasons[-WINDOW - 1 :], seasons[-1]
    if (np.diff([season.time for season in seasons]) <= 0).any():
        raise ValueError("each season's time must be later than that of the one before it")
    difficulty, records = None, [season.counts for season in seasons]
    if last.attempts is not None:
        difficulty, records = fit_difficulty(seasons)
    if not any(len(season.find(last.people)[0]) for season in reversed(seasons[:-1])):
        # Seasons with no player in common are other leagues.
        seasons, records = seasons[-1:], records[-1:]
    window = Window.of(seasons, records)
    rows = window.training_rows()
    model = fit_model(window, rows, size_trend)
    now = Estimates(model, window.rows(), window.cells.of_player, records[-1], difficulty)
    return _as_shrinkage(ProjectedEstimates(window, rows, now) if ahead else now, AutoPrior(now))


@dataclass(frozen=True)
class AutoPrior:
    fitted: Estimates

    def apply(self, counts: Counts) -> Shrinkage:
        return _as_shrinkage(for_new_players(self.fitted, counts), self)

    def as_data(self) -> dict[str, Any]:
        """The prior of a newcomer with average covariates and no group, by trials."""
        model = self.fitted.model
        trials, design = np.unique(np.geomspace(*model.design.curve.ends, 41)), model.design
        covariates = np.tile(design.covariate_mean, (len(trials), 1))
        new = for_new_players(
            self.fitted, Counts(0 * trials, trials, covariates, model.link.family)
        )
        slopes, errors = self.fitted.slopes
        values = {
            "trials": trials,
            "centre": new.belief.peers,
            "strength": new.belief.strength,
            "centre_error": new.errors[0] / model.link.family.variance(new.belief.peers),
            "strength_error": new.errors[1],
            "covariate_mean": design.covariate_mean,
            "covariate_slope": slopes,
            "covariate_error": errors,
            "league": model.level,
            "phi": new.dispersion,
            "carry_over": special.expit(model["carry_over"][0]),
            "fade": special.expit(model["fade"][0]),
        }
        plain = {name: np.asarray(value).tolist() for name, value in values.items()}
        return {"family": "auto", **plain, "groups": dict(self.fitted.group_averages)}


def _as_shrinkage(found: Estimates, prior: AutoPrior) -> Shrinkage:
    posterior = partial(_posterior, found)
    weight, parameters = found.own.weight, found.parameters
    names = {"binomial": "beta-binomial", "poisson": "gamma-Poisson", "normal": "normal-normal"}
    return Shrinkage(
        found.estimate,
        weight,
        parameters,
        posterior=posterior,
        prior=prior,
        model=found,
        hyperparameters=partial(_hyperparameters, found),
        model_name=names[found.counts.family.name],
    )


def _hyperparameters(found: Estimates, level: float) -> dict[str, Interval]:
    model, steps = found.model, special.ndtri([0.5, (1 - level) / 2, (1 + level) / 2])
    centre = model.link.move(found.parameters["centre"], steps * model.errors("level")[0])
    usual = np.sqrt(found.conjugate_variance(centre[0], np.asarray(found.half_signal)))
    spread = usual * np.exp(steps * model.errors("spread")[0] / 2)
    return {"centre": Interval(*centre.tolist()), "spread": Interval(*spread.tolist())}


def _posterior(found: Estimates) -> Posterior:
    return found.counts.family.distribution(found.estimate, found.variance)
