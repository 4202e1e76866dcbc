"""What the fitted model says of each player. The results pickle."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from estimators.counts import Counts, Floats, Indices
from estimators.methods.auto.design import ModelRows, PooledCells, new_rows, positions
from estimators.methods.auto.model import Belief, Model
from estimators.workings import DifficultyModel, Effect, Source

NODES = (-1.5, 1 / 6), (0.0, 2 / 3), (1.7, 1 / 6)
"""Points and masses for the log strength, in standard errors. Data rule out a much weaker prior
sooner than a much stronger one, so these are Gauss–Hermite's with the first drawn in."""
EFFECT_POINTS = 41


@dataclass(eq=False)
class Estimates:
    """A season's estimates, as `Workings`. Each is computed when it is first asked for."""

    model: Model
    rows: ModelRows
    row: Indices | slice
    """Each player's."""
    counts: Counts
    difficulty: DifficultyModel | None = None
    known_averages: Mapping[Any, float] | None = None
    """For new players, the averages of the groups as they were fitted."""

    @cached_property
    def belief(self) -> Belief:
        return self.model.believe(self.rows)

    @cached_property
    def own(self) -> Source:
        total = self.counts.trials + self.belief.worth[self.row]
        return Source(self.counts.rate, np.divide(self.counts.trials, total, out=total))

    @cached_property
    def earlier(self) -> Source:
        belief, weight = self.belief, self.belief.past_weight
        rate = belief.peers + (belief.mean - belief.peers) / np.where(weight > 0, weight, np.inf)
        return Source(rate[self.row], (1 - self.own.weight) * weight[self.row])

    @cached_property
    def peers(self) -> Source:
        return Source(self.belief.peers[self.row], 1 - self.own.weight - self.earlier.weight)

    @cached_property
    def estimate(self) -> Floats:
        return self._posterior_mean(self.belief.worth)

    @cached_property
    def level(self) -> float:
        return self.model.level

    @property
    def dispersion(self) -> float:
        return float(np.exp(self.model["phi"][0]))

    @property
    def reliability(self) -> Floats:
        return self.own.weight / (1 - self.earlier.weight)

    @property
    def half_signal(self) -> float:
        weights = self.rows.size * self.rows.trials
        return float(np.exp(np.average(np.log(self.belief.strength), weights=weights)))

    @cached_property
    def variance(self) -> Floats:
        """Each posterior variance, averaged over the error in the prior's mean and strength."""
        of_mean, of_worth = self.errors
        of_phi, total = min(self.model.errors("phi")[0], 1), np.zeros(len(self.counts))
        if not self.counts.family.discrete:
            # Measurements whose φ is a guess may have no noise, so the raw mean stays in reach.
            total += np.nan_to_num(of_phi * (self.counts.rate - self.estimate) / 2) ** 2
        for node, mass in NODES:
            worth = self.belief.worth * np.exp(node * np.minimum(of_worth, 3))
            mean, trials = self._posterior_mean(worth), self.counts.trials + worth[self.row]
            from_prior = ((worth * of_mean)[self.row] / trials) ** 2
            # A learnt φ is lognormal, so its mean lies above the fitted value.
            own = self.conjugate_variance(mean, trials) * np.exp(of_phi**2 / 2)
            total += mass * (own + from_prior + (mean - self.estimate) ** 2)
        return np.maximum(total, 1e-300)

    @cached_property
    def errors(self) -> tuple[Floats, Floats]:
        """Standard errors of each row's prior mean and log worth, by the delta method."""
        model, (mean, worth) = self.model, self.model.errors_of_belief(self.rows)
        # No prior mean is better known than the league's rate, however long the history.
        least = model.link.family.variance(model.level) * np.sqrt(model.level_variance)
        return np.maximum(mean, least * (1 - self.belief.past_weight)), worth

    @property
    def shared_sd(self) -> Floats:
        return self.peers.weight * float(self.errors[0].min())

    @cached_property
    def group_averages(self) -> Mapping[Any, float]:
        """Each group's recorded rate, held well within the range of its estimates."""
        if self.known_averages is not None or self.counts.groups is None:
            return self.known_averages or {}
        return {name: self._average(at) for name, at in self.counts.members.items()}

    def _average(self, players: Indices) -> float:
        trials, estimates = self.counts.trials[players], self.estimate[players]
        mean = np.average(estimates, weights=trials)
        # A small group's estimates move towards the league, and could all pass its recorded rate.
        reach = np.average(np.abs(estimates - mean), weights=trials) / 2
        recorded = np.average(self.counts.rate[players], weights=trials)
        return float(np.clip(recorded, mean - reach, mean + reach))

    @property
    def group_average(self) -> Floats | None:
        if self.counts.groups is None:
            return None
        averages = np.array([*self.group_averages.values(), self.level])
        return averages[positions(list(self.group_averages), self.counts.groups)]

    @cached_property
    def effects(self) -> list[Effect]:
        if self.counts.covariates is None:
            return []
        design, centre, effects = self.model.design, self.peers.rate.mean(), []
        origins = np.where(design.is_category, 0, design.covariate_mean)
        for column, slope in enumerate(self.slopes[0] / self.model.link.unit):
            values = np.unique(self.counts.covariates[:, column])
            if len(values) > EFFECT_POINTS:
                values = np.linspace(values[0], values[-1], EFFECT_POINTS)
            moved = self.model.link.move(centre, slope * (values - origins[column]))
            effects.append(Effect(column, values, self.peers.weight.mean() * (moved - centre)))
        return effects

    @cached_property
    def covariate_terms(self) -> Floats:
        """A row per covariate, which turns the coefficients into its slope per unit.

        A category's level is measured from the average player, as its own zero means nothing.
        """
        design, block = self.model.design, self.model.block
        order = np.argsort(np.argsort(design.is_category, kind="stable"))
        terms = np.eye(len(block))[np.isin(block, ("numbers", "categories"))][order]
        terms *= design.covariate_factor[:, None]
        names = np.array([each.name for each in self.counts.columns], object)
        siblings = np.equal.outer(names, names) & design.is_category
        return np.asarray(terms - siblings * design.covariate_mean @ terms)

    @property
    def slopes(self) -> Floats:
        """Each covariate's slope on the link's scale, above its standard error."""
        return self.model.contrasts(self.covariate_terms)

    @property
    def coefficients(self) -> dict[str, list[float]]:
        """The intercept is where numeric covariates are 0, in the average group and category."""
        model, design = self.model, self.model.design
        to_zero = (design.covariate_mean * ~design.is_category) @ self.covariate_terms
        terms = np.isin(model.block, ("level", "level_now")) - to_zero
        ((level,), (error,)) = model.contrasts(terms[None])
        table = {"intercept": [model.link.family.link(model.level) + level, error]}
        for column, pair in zip(self.counts.columns, self.slopes.T.tolist(), strict=True):
            name = column.label
            table[name if isinstance(name, str) else f"covariate {name}"] = pair
        terms = np.eye(len(model.block))[model.block == "groups"]
        # The design's groups end with any that have gone, which have no average.
        groups = model.contrasts(terms - design.group_share @ terms).T.tolist()
        return table | {f"group: {g}": x for g, x in zip(self.group_averages, groups, strict=False)}

    @property
    def parameters(self) -> dict[str, float]:
        model, belief = self.model, self.belief
        shares = {name: float(special.expit(model[name][0])) for name in ("carry_over", "fade")}
        curve = np.abs(self.rows.columns["curve"] @ model["curve"]) @ self.rows.size
        luck = np.abs(belief.luck) @ self.rows.size
        return {
            "centre": float(np.average(belief.peers, weights=self.rows.size)),
            "phi": self.dispersion,
            "chance_of_trend": float(curve > 0),
            "trend_used": float(1 - luck / curve) if curve else 0.0,
        } | (shares if self.rows.past else {})

    def conjugate_variance(self, mean: Floats, trials: Floats) -> Floats:
        """Of the beta, gamma or normal distribution with this mean that is worth these trials."""
        link = self.model.link
        return np.asarray(link.family.variance(mean) / (trials / self.dispersion - link.curvature))

    def _posterior_mean(self, worth: Floats) -> Floats:
        total = self.counts.successes + (worth * self.belief.mean)[self.row]
        total /= self.counts.trials + worth[self.row]
        if self.difficulty is None:
            return total
        rest = worth / (self.counts.trials + worth)
        return self.model.link.keep_inside(total, self.belief.mean, rest)


def for_new_players(fitted: Estimates, counts: Counts) -> Estimates:
    """Estimates under a fitted prior. A player with no trials gets the prior itself."""
    cells = PooledCells.of(counts, pool=bool(counts.trials.all()))
    rows = new_rows(fitted.model.design, cells, fitted.model.level)
    return Estimates(fitted.model, rows, cells.of_player, counts, None, fitted.group_averages)
