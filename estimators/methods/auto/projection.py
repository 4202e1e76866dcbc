"""Next season's rates: the model carried one step on, and corrected by how it did before.

The correction is a ridge regression of each earlier season's rates on the forecast that the
season before it gave. It learns what the model leaves out: how much of the peers' pull lasts, and
how players drift with experience and with covariates such as age.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from estimators.counts import Floats, Indices
from estimators.methods.auto.design import ModelRows, Window
from estimators.methods.auto.estimates import Estimates
from estimators.methods.auto.model import Model, posterior_covariance
from estimators.workings import Effect, Source

# Normal priors, as (mean, sd). The first two are factors, and the drifts are on the link's scale.
RECORD = (1.0, 0.1)
PEERS = (0.9, 0.2)
DRIFT = (0.0, 0.05)
WIDENING = (0.0, 1.0)
"""The share by which true rates have missed their forecasts by more than the model expects."""
USUAL_EXPERIENCE = 4


class _Forecast(NamedTuple):
    """The model's own forecast for each row."""

    own_weight: Floats
    past_weight: Floats
    noise: Floats
    """The variance of a single trial."""
    worth: Floats
    columns: Floats
    """The pull of the records and of the peers, from the league's rate; then the drifts."""


class ProjectedEstimates(Estimates):
    """For the players of the window's last season, whose estimates for it are `now`."""

    def __init__(self, window: Window, rows: ModelRows, now: Estimates) -> None:
        super().__init__(now.model, now.rows, now.row, now.counts, now.difficulty)
        link, last, row = window.link, now.level, now.row
        self.now, self.forecast = now, _forecast(now.model, now.rows)
        self.learnt, self.error, self.widening = _learn(now.model, rows)
        self.level, self.level_variance = float(window.levels[-1]), window.level_variance[-1]

        new, level = self.forecast, self.level
        stretch = link.family.variance(level) / link.family.variance(last)
        factor = np.clip(self.learnt[0], 0, 0.99 / (new.own_weight + new.past_weight + 1e-12))
        self.own = Source(level + stretch * (now.own.rate - last), (factor * new.own_weight)[row])
        self.earlier = Source(
            level + stretch * (now.earlier.rate - last), (factor * new.past_weight)[row]
        )
        rest = 1 - self.own.weight - self.earlier.weight
        pull = stretch * (new.columns[:, 1:] @ self.learnt[1:])[row] / rest
        self.peers = Source(link.keep_inside(level + pull, level, 0.02), rest)
        mean = np.sum([s.weight * s.rate for s in (self.own, self.earlier, self.peers)], axis=0)
        self.estimate = link.keep_inside(mean, self.peers.rate, rest)

    @property
    def reliability(self) -> Floats:
        return self.now.reliability

    def _average(self, players: Indices) -> float:
        """Nothing has been recorded of the next season."""
        return float(np.average(self.estimate[players], weights=self.counts.trials[players]))

    @cached_property
    def variance(self) -> Floats:
        now, new, link = self.now, self.forecast, self.model.link
        worth = new.worth[self.row] / max(1 + self.widening, 0.5)
        # What this season's variance holds beyond a known prior's is the error in the prior itself.
        known = self.conjugate_variance(now.estimate, now.counts.trials + now.belief.worth[now.row])
        return np.asarray(
            self.conjugate_variance(self.estimate, worth)
            + np.maximum(now.variance - known, 0)
            + np.einsum("ij,ij->i", new.columns @ self.error, new.columns)[self.row]
            + link.family.variance(self.estimate) ** 2 * self.level_variance
        )

    @cached_property
    def effects(self) -> list[Effect]:
        """Each covariate's pull through the peers, and its drift, from those at its mean."""
        design, link, new = self.model.design, self.model.link, self.forecast
        lasting = self.learnt[1] * (1 - new.own_weight - new.past_weight).mean()
        slope = link.unit * link.family.variance(self.estimate).mean()
        drifts = np.zeros((2, len(design.is_category)))
        numbers = np.count_nonzero(~design.is_category)
        drifts[:, ~design.is_category] = self.learnt[len(self.learnt) - 2 * numbers :].reshape(
            2, -1
        )
        effects = []
        for effect in self.now.effects:
            at = effect.column
            standard = (effect.values - design.covariate_mean[at]) * design.covariate_factor[at]
            drift = slope * _bends(standard[:, None]) @ drifts[:, at]
            pull = effect.change * lasting / self.now.peers.weight.mean()
            effects.append(replace(effect, change=pull + drift))
        return effects


def _forecast(model: Model, rows: ModelRows) -> _Forecast:
    # What set this season's level apart from the league's course does not last.
    lasting_columns = rows.columns | {"level_now": 0 * rows.columns["level_now"]}
    link, belief = model.link, model.believe(rows._replace(columns=lasting_columns))
    carry_over, fade = special.expit([*model["carry_over"], *model["fade"]])
    # The filter's next step, as in `remember`, with this season as the latest of the past.
    explained = 1 - belief.strength / belief.worth
    lasting = carry_over - explained
    gain = lasting * rows.trials / belief.strength * belief.worth / (belief.worth + rows.trials)
    own, past = fade * gain, fade * (1 - gain) * belief.past_weight
    from_past = belief.mean - rows.level - (1 - belief.past_weight) * (belief.peers - rows.level)
    record = own * (rows.rate - rows.level) + fade * (1 - gain) * from_past
    peers = (1 - own - past) * (belief.peers - rows.level)
    rate = link.keep_inside(rows.level + record + peers, belief.peers, 1 - own - past)
    variance = link.family.variance(rate)
    # Who goes on playing, and how a player ages, depends on how much is known and from when.
    resting = 3 * (own - 0.4), 3 * (past - 0.3)
    bends = _bends(rows.columns["numbers"])
    drifts = np.column_stack([np.ones(len(rate)), _experience(rows), *resting, bends])
    worth = belief.strength / (1 - fade**2 * (explained + gain * lasting))
    columns = np.column_stack([record, peers, drifts * link.unit * variance[:, None]])
    return _Forecast(own, past, belief.phi * variance, worth, columns)


def _learn(model: Model, rows: ModelRows) -> tuple[Floats, Floats, float]:
    """The ridge's coefficients and their covariance, and how much wider past misses were."""
    order = np.lexsort((rows.season, rows.people))
    follows = (np.diff(rows.people[order]) == 0) & (np.diff(rows.season[order]) == 1)
    before, after = order[:-1][follows], order[1:][follows]
    _, _, noise, worth, columns = (each[before] for each in _forecast(model, rows))
    scale, trials = model.link.family.variance(rows.level), rows.trials[after]
    outcome = (rows.rate - rows.level)[after] * scale[before] / scale[after]
    precision = 1 / (noise * (1 / trials + 1 / worth))
    # Projections are judged attempt by attempt, so they are weighted so, with the same total.
    weight = trials / noise * precision.sum() / max((trials / noise).sum(), 1e-200)
    priors = [RECORD, PEERS, *[DRIFT] * (columns.shape[1] - 2)]
    learnt, error = _ridge(columns, outcome, weight, priors)
    misses, talent = precision * (outcome - columns @ learnt) ** 2, trials / (trials + worth)
    (widening,), _ = _ridge(talent[:, None], misses - 1, np.full(len(misses), 0.5), [WIDENING])
    return learnt, error, float(widening)


def _ridge(
    columns: Floats, target: Floats, weight: Floats, priors: list[tuple[float, float]]
) -> tuple[Floats, Floats]:
    """Weighted least squares under independent normal priors: the mean and the covariance."""
    mean, sd = np.transpose(priors)
    covariance = posterior_covariance(columns.T * weight @ columns, sd)
    return mean + covariance @ (weight * (target - columns @ mean) @ columns), covariance


def _experience(rows: ModelRows) -> Floats:
    """The seasons since each player was first seen, as a multiple of the usual number, less 1."""
    debut = rows.season.copy()
    for at, season in reversed(list(enumerate(rows.past))):
        debut[season.start :][season.trials > 0] = at
    # Those who were there when the window opens are taken to have been as experienced as usual.
    return np.asarray((rows.season - debut) / USUAL_EXPERIENCE - (debut > 0))


def _bends(values: Floats) -> Floats:
    """A line and a parabola in each standardised column, level beyond four deviations."""
    values = np.clip(values, -4, 4)
    return np.hstack([values, values**2 / 2])
