"""What the fitted model says of each player. The results pickle."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from estimators import posteriors
from estimators.counts import Counts, Floats, Indices
from estimators.families import Family
from estimators.methods.auto import updating
from estimators.methods.auto.design import positions
from estimators.methods.auto.hyperparameters import Hyperparameters
from estimators.methods.auto.model import Model
from estimators.methods.auto.pooling import Cells
from estimators.methods.auto.rows import Rows
from estimators.mixtures import Mixture
from estimators.workings import DifficultyModel, Effect, Source

EFFECT_POINTS = 41
MOST_MIXTURES = 256
"""In a larger league, each posterior is the one conjugate distribution that has its moments."""


@dataclass(eq=False)
class Estimates:
    """A season's estimates, as `Workings`. Each is computed when it is first asked for."""

    hyper: Hyperparameters
    rows: Rows
    row_of_player: Indices | slice
    """The position of each player's row. Players with the same record may share one."""
    counts: Counts
    difficulty: DifficultyModel | None = None
    known_averages: Mapping[Hashable, float] | None = None
    """For new players, the averages of the groups as they were fitted."""

    @property
    def model(self) -> Model:
        return self.hyper.posterior.model

    @property
    def family(self) -> Family:
        return self.model.link.family

    @cached_property
    def averaged(self) -> updating.Averaged:
        return updating.average(self.model, self.rows, self.hyper.posterior.draws)

    @cached_property
    def estimate(self) -> Floats:
        """Each posterior mean, from the one prior that `updating.average` found to give it."""
        prior = self.averaged
        estimate = self.counts.successes + (prior.strength * prior.mean)[self.row_of_player]
        estimate /= self._posterior_trials
        return estimate

    @cached_property
    def variance(self) -> Floats:
        # A player who shares a row may have a few more trials than it, or fewer.
        of_one_trial = self.averaged.posterior_variance * (
            self.rows.trials + self.averaged.strength
        )
        return of_one_trial[self.row_of_player] / self._posterior_trials

    def distribution(self) -> posteriors.Posterior:
        """The distribution of each true rate."""
        posterior = self.hyper.posterior
        if max(posterior.players, len(self.counts)) > MOST_MIXTURES:
            return self.family.distribution(self.estimate, self.variance)
        of_rows = updating.mixture(self.model, self.rows, posterior.draws, posterior.players)
        parts = of_rows.shares, of_rows.means, of_rows.variances
        return Mixture(self.family, *(part[:, self.row_of_player] for part in parts))

    @cached_property
    def own(self) -> Source:
        weight = self.counts.trials / self._posterior_trials
        if self.counts.groups is not None:
            weight += self._weight_through_group
        return Source(self.counts.rate, weight)

    @cached_property
    def earlier(self) -> Source:
        prior = self.averaged
        share = prior.past_weight
        rate = prior.peers + (prior.mean - prior.peers) / np.where(share > 0, share, np.inf)
        return Source(
            rate[self.row_of_player],
            (prior.strength * share)[self.row_of_player] / self._posterior_trials,
        )

    @cached_property
    def peers(self) -> Source:
        rate = self.averaged.peers[self.row_of_player]
        weight = 1 - self.own.weight - self.earlier.weight
        if self.counts.groups is not None and (moved := self._weight_through_group).any():
            rate = rate + moved * (rate - self.counts.rate) / weight
        return Source(rate, weight)

    @cached_property
    def _weight_through_group(self) -> Floats:
        """A player who is alone in a group also moves its rate, which is then no peers' doing.

        The share of that rate which is the player's own is how far it has come from the league's
        centre towards the player's record.
        """
        prior, counts = self.averaged, self.counts
        weights = np.zeros(len(counts))
        alone = [members[0] for members in counts.members.values() if len(members) == 1]
        if alone and self.known_averages is None:
            centre = self.hyper.median(self.hyper.centre)
            distance = counts.rate[alone] - centre
            # The ratio is damped where the record is too near the centre for it to mean anything.
            noise = self.dispersion * self.family.variance(centre) / counts.trials[alone]
            share = (prior.peers[alone] - centre) * distance / (distance**2 + noise / 10)
            on_peers = prior.strength * (1 - prior.past_weight) / self._posterior_trials
            weights[alone] = share.clip(0, 0.99) * on_peers[alone]
        return weights

    @cached_property
    def level(self) -> float:
        return self.hyper.league_rate

    @cached_property
    def dispersion(self) -> float:
        known = self.counts.dispersion or self.family.dispersion
        return float(known or self.hyper.median(self.hyper.dispersion))

    @property
    def reliability(self) -> Floats:
        usual_strength = np.exp(self.averaged.log_usual_strength)[self.row_of_player]
        return self.counts.trials / (self.counts.trials + usual_strength)

    @property
    def half_signal(self) -> float:
        weights = self.rows.multiplicity * self.rows.trials
        return float(np.exp(np.average(self.averaged.log_usual_strength, weights=weights)))

    @property
    def shared_sd(self) -> Floats:
        weights, centre = self.hyper.posterior.many_draws.weights, self.hyper.centre
        return self.peers.weight * np.sqrt(weights @ (centre - weights @ centre) ** 2)

    @cached_property
    def group_averages(self) -> Mapping[Hashable, float]:
        """Each group's recorded rate, held well within the range of its estimates."""
        if self.known_averages is not None or self.counts.groups is None:
            return self.known_averages or {}
        return {name: self._group_average(at) for name, at in self.counts.members.items()}

    def _group_average(self, players: Indices) -> float:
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
        design, link = self.model.design, self.model.link
        centre, weight = self.peers.rate.mean(), self.peers.weight.mean()
        origins = np.where(design.is_category, 0, design.covariate_mean)
        effects = []
        for column, slope in enumerate(self.hyper.slopes[0] / link.unit):
            values = np.unique(self.counts.covariates[:, column])
            if len(values) > EFFECT_POINTS:
                values = np.linspace(values[0], values[-1], EFFECT_POINTS)
            moved = link.move(centre, slope * (values - origins[column]))
            effects.append(Effect(column, values, weight * (moved - centre)))
        return effects

    @property
    def persistence(self) -> dict[str, float]:
        """The carry-over κ and the fade δ."""
        mean = self.hyper.posterior.mean
        logits = {name: mean[self.model.columns(name)][0] for name in ("carry_over", "fade")}
        return {name: float(special.expit(logit)) for name, logit in logits.items()}

    @property
    def parameters(self) -> dict[str, float]:
        hyper = self.hyper
        values = {
            "centre": hyper.median(hyper.centre),
            "spread": hyper.median(hyper.spread),
            "phi": self.dispersion,
            "chance_of_trend": hyper.posterior.chance_of_trend,
            "trend_used": self._share_of_skill(),
        }
        return values | (self.persistence if self.rows.past else {})

    def _share_of_skill(self) -> float:
        """The share of the curve in size that is skill, averaged over the models. 0 if none is."""
        posterior = self.hyper.posterior
        rows = next(self.rows.runs(updating.RUN))
        modes = np.array([each.laplace.mode for each in posterior.candidates])
        predictors = self.model.predictors(rows, modes)
        luck = self.model.rate_prior(rows, predictors).luck
        curve = np.abs(predictors.curve) @ rows.multiplicity
        skill = np.abs(predictors.curve - luck) @ rows.multiplicity
        return float(posterior.chances @ (skill / np.where(curve > 0, curve, 1)))

    @cached_property
    def _posterior_trials(self) -> Floats:
        return self.counts.trials + self.averaged.strength[self.row_of_player]


def for_new_players(fitted: Estimates, counts: Counts) -> Estimates:
    """Estimates under a fitted model. A player with no trials gets the prior itself."""
    cells = Cells.pooled(counts)
    rows = Rows.without_past(fitted.model.design, cells, fitted.hyper.league_rate)
    return Estimates(fitted.hyper, rows, cells.of_player, counts, None, fitted.group_averages)
