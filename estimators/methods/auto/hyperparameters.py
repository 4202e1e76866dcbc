"""What the posterior says of the league as a whole: its centre, its spread and its coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from estimators.counts import Covariate, Floats
from estimators.methods.auto.model import Predictors
from estimators.methods.auto.posterior import Posterior
from estimators.methods.auto.rows import Rows
from estimators.workings import Interval

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Hyperparameters:
    """Each array here has a value for each of the posterior's `many_draws`."""

    posterior: Posterior
    rows: Rows
    """Those of the season that was fitted."""
    covariates: Sequence[Covariate]

    @property
    def league_rate(self) -> float:
        """The league's rate."""
        return float(self.rows.league_rate[0])

    @cached_property
    def average_player(self) -> Rows:
        """One row, with the mean of the players' covariates, groups and sizes, and no past."""
        rows, model = self.rows, self.posterior.model
        shares = rows.multiplicity / rows.multiplicity.sum()
        matrix = shares @ rows.matrix
        if rows.past:
            # This season's changes in the centre and the spread reach a player only as far as the
            # player's own past leaves room for them.
            prior = model.rate_prior(rows, model.predictors(rows, self.posterior.mean[None]))
            matrix[model.columns("intercept_now")] = 1 - prior.past_weight[0] @ shares
            matrix[model.columns("spread_now")] = 1 - prior.explained[0] @ shares
        trials = np.exp([model.design.curve.mean])
        return replace(next(rows.runs(1)), matrix=matrix[None], trials=trials, past=())

    @cached_property
    def predictors(self) -> Predictors:
        """The average player's."""
        draws = self.posterior.many_draws.values
        return self.posterior.model.predictors(self.average_player, draws)

    @cached_property
    def centre(self) -> Floats:
        """The rate of the average player's peers."""
        return self.posterior.model.rate_prior(self.average_player, self.predictors).peers[:, 0]

    @property
    def linked_variance(self) -> Floats:
        """σ², on the scale of `Link`."""
        return np.exp(2 * self.predictors.log_spread[:, 0])

    @property
    def spread(self) -> Floats:
        """The standard deviation of ordinary players' true rates, at the centre."""
        link, centre = self.posterior.model.link, self.centre
        variance = self.linked_variance
        noise = link.noise(centre)
        # A beta distribution's variance is less than its first-order value.
        variance /= 1 - link.family.curvature * variance / noise
        return np.asarray(link.slope(centre) * np.sqrt(variance))

    @property
    def dispersion(self) -> Floats:
        return np.exp(self.predictors.log_dispersion[:, 0])

    def quantiles(self, values: Floats, probabilities: Sequence[float] | Floats) -> Floats:
        order = np.argsort(values)
        weights = self.posterior.many_draws.weights[order]
        return np.asarray(np.interp(probabilities, np.cumsum(weights) - weights / 2, values[order]))

    def median(self, values: Floats) -> float:
        return float(self.quantiles(values, [0.5])[0])

    def intervals(self, level: float) -> dict[str, Interval]:
        """The posterior median and the central interval of each."""
        probabilities = 0.5, (1 - level) / 2, (1 + level) / 2
        drawn = {"centre": self.centre, "spread": self.spread, "phi": self.dispersion}
        return {
            name: Interval(*self.quantiles(values, probabilities).tolist())
            for name, values in drawn.items()
        }

    @cached_property
    def slopes(self) -> Floats:
        """Two rows: each covariate's slope per unit on the link's scale, and its posterior sd."""
        return self._moments(self._covariate_contrasts)

    def regression(self, level: float) -> pd.DataFrame:
        """Each coefficient's posterior mean, sd and limits, on the link's scale.

        Groups and categories are shrunken, so a test of their effects would mislead, and their
        `z` and `p_value` are NaN.
        """
        import pandas as pd

        model = self.posterior.model
        design = model.design
        # The intercept is where numeric covariates are 0, in the average group and category.
        centre = design.average_row * (model.predictor == Predictors._fields.index("centre"))
        to_zero = (design.covariate_mean * ~design.is_category) @ self._covariate_contrasts
        of_groups = np.eye(len(centre))[model.columns("groups")]
        of_groups = (of_groups - design.group_share @ of_groups)[design.group_share > 0]
        contrasts = np.vstack([centre - to_zero, self._covariate_contrasts, of_groups])
        estimate, error = self._moments(contrasts)
        estimate[0] += model.link.family.link(self.league_rate)

        labels = [each.label for each in self.covariates]
        names = [label if isinstance(label, str) else f"covariate {label}" for label in labels]
        names += [f"group: {name}" for name in design.groups[: len(of_groups)]]
        is_shrunken = np.concatenate([[False], design.is_category, np.ones(len(of_groups), bool)])
        z = estimate / np.where(is_shrunken | (error == 0), np.nan, error)
        reach = special.ndtri((1 + level) / 2) * error
        columns = {
            "estimate": estimate,
            "std_error": error,
            "z": z,
            "p_value": 2 * special.ndtr(-np.abs(z)),
            "lower": estimate - reach,
            "upper": estimate + reach,
        }
        return pd.DataFrame(columns, pd.Index(["intercept", *names], name="term"))

    @cached_property
    def _covariate_contrasts(self) -> Floats:
        """A row for each covariate, which turns the parameters into its slope per unit.

        A category's level is measured from the average player, as its own zero means nothing.
        """
        model = self.posterior.model
        design = model.design
        contrasts = np.eye(len(design.terms))[model.columns("numbers", "categories")]
        contrasts *= design.covariate_factor[:, None]
        names = np.array([each.name for each in self.covariates], object)
        same_category = np.equal.outer(names, names) & design.is_category
        return np.asarray(contrasts - (same_category * design.covariate_mean) @ contrasts)

    def _moments(self, contrasts: Floats) -> Floats:
        values, weights = self.posterior.many_draws
        drawn = self.posterior.model.link.unit * values @ contrasts.T
        mean = weights @ drawn
        return np.array([mean, np.sqrt(weights @ (drawn - mean) ** 2)])
