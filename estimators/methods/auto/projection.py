"""Next season's rates: the model carried one step on, and corrected by how it did before.

The correction is a ridge regression of each earlier season's rates on the forecast that the
season before it gave. It learns what the model leaves out: how much of the peers' pull lasts, and
how players drift with experience and with covariates such as age.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from estimators import posteriors
from estimators.counts import Floats, Indices
from estimators.families import Family
from estimators.methods.auto import updating
from estimators.methods.auto.estimates import Estimates
from estimators.methods.auto.mode import posterior_covariance
from estimators.methods.auto.posterior import Draws
from estimators.methods.auto.rows import Rows, Window
from estimators.workings import Effect, Source

# Normal priors, as (mean, sd). The first two are factors, and the drifts are on the link's scale.
RECORD = (1.0, 0.1)
PEERS = (0.9, 0.2)
DRIFT = (0.0, 0.05)
WIDENING = (0.0, 1.0)
"""The share by which true rates have missed their forecasts by more than the model expects."""
WILD_MISS = 8.0
"""A miss of so many standard deviations marks an outlier, whose seasons are not learnt from."""
LEAST_RHO = 0.5
"""The least ρ. Of the short records, those of players who are kept on owe more to luck."""
USUAL_EXPERIENCE = 4
USUAL_OWN_WEIGHT, USUAL_PAST_WEIGHT = 0.4, 0.3


class Forecast(NamedTuple):
    """The model's own forecast for each row."""

    own_weight: Floats
    past_weight: Floats
    noise: Floats
    """The variance of a single trial."""
    strength: Floats
    """The trials that the forecast is worth."""
    columns: Floats
    """The regression's: the pull of the records and of the peers, and then the drifts."""


class Correction(NamedTuple):
    """What earlier seasons showed of the forecasts."""

    coefficients: Floats
    covariance: Floats
    widening: float


class ProjectedEstimates(Estimates):
    """For the players of the window's last season, whose estimates for it are `now`."""

    def __init__(self, window: Window, now: Estimates) -> None:
        super().__init__(now.hyper, now.rows, now.row_of_player, now.counts, now.difficulty)
        self.now, self.averaged = now, now.averaged
        self.forecast = _forecast(now, now.rows, now.hyper.posterior.draws)
        self.correction = _learn_correction(now, window.training_rows())
        self.level = float(window.levels.next_rate)
        self.level_variance = window.levels.next_variance

        link, row, level = window.link, now.row_of_player, self.level
        forecast, coefficients = self.forecast, self.correction.coefficients
        stretch = link.slope(level) / link.slope(now.level)
        # The records may not take all of the weight.
        most = 0.99 / (forecast.own_weight + forecast.past_weight + 1e-12)
        factor = np.clip(coefficients[0], 0, most)
        own_rate = level + stretch * (now.own.rate - now.level)
        earlier_rate = level + stretch * (now.earlier.rate - now.level)
        self.own = Source(own_rate, (factor * forecast.own_weight)[row])
        self.earlier = Source(earlier_rate, (factor * forecast.past_weight)[row])

        rest = 1 - self.own.weight - self.earlier.weight
        pull = stretch * (forecast.columns[:, 1:] @ coefficients[1:])[row] / rest
        self.peers = Source(_keep_inside(link.family, level + pull, level, 0.02), rest)
        mean = sum(source.weight * source.rate for source in (self.own, self.earlier, self.peers))
        self.estimate = _keep_inside(link.family, mean, self.peers.rate, rest)

    @property
    def reliability(self) -> Floats:
        return self.now.reliability

    def distribution(self) -> posteriors.Posterior:
        return self.family.distribution(self.estimate, self.variance)

    def _group_average(self, players: Indices) -> float:
        """Nothing has been recorded of the next season."""
        return float(np.average(self.estimate[players], weights=self.counts.trials[players]))

    @cached_property
    def variance(self) -> Floats:
        now, family, columns = self.now, self.family, self.forecast.columns
        strength = self.forecast.strength[self.row_of_player] / max(
            1 + self.correction.widening, 0.5
        )
        of_rate = family.conjugate_variance(self.estimate, strength, self.dispersion)
        # What this season's variance holds beyond a known prior's is the error in the prior itself.
        trials = now.counts.trials + now.averaged.strength[now.row_of_player]
        of_prior = now.variance - family.conjugate_variance(now.estimate, trials, self.dispersion)
        of_correction = ((columns @ self.correction.covariance) * columns).sum(axis=1)[
            self.row_of_player
        ]
        of_level = self.model.link.slope(self.estimate) ** 2 * self.level_variance
        return np.asarray(of_rate + np.maximum(of_prior, 0) + of_correction + of_level)

    @cached_property
    def effects(self) -> list[Effect]:
        """Each covariate's pull through the peers, and its drift, from those at its mean."""
        design, forecast = self.model.design, self.forecast
        coefficients = self.correction.coefficients
        peers_weight = (1 - forecast.own_weight - forecast.past_weight).mean()
        lasting = coefficients[1] * peers_weight / self.now.peers.weight.mean()
        slope = self.model.link.slope(self.estimate).mean()
        # The last coefficients are the line of each numeric covariate, and then its parabola.
        numbers = np.count_nonzero(~design.is_category)
        drifts = np.zeros((2, len(design.is_category)))
        drifts[:, ~design.is_category] = coefficients[len(coefficients) - 2 * numbers :].reshape(
            2, numbers
        )
        effects = []
        for effect in self.now.effects:
            at = effect.column
            standard = (effect.values - design.covariate_mean[at]) * design.covariate_factor[at]
            drift = slope * _line_and_parabola(standard[:, None]) @ drifts[:, at]
            effects.append(replace(effect, change=lasting * effect.change + drift))
        return effects


def _forecast(now: Estimates, rows: Rows, draws: Draws) -> Forecast:
    """The filter's next step, with each row's own season as the latest of its past."""
    model = now.model
    values = draws.values.copy()
    # What set this season's level apart from the league's course does not last.
    values[:, model.columns("intercept_now")] = 0
    luck = model.columns("log_rho")
    values[:, luck] = np.maximum(values[:, luck], np.log(LEAST_RHO))
    prior = updating.average(model, rows, Draws(values, draws.weights))
    carry_over, fade = now.persistence["carry_over"], now.persistence["fade"]

    strength = prior.strength * (1 - prior.explained)
    unknown = np.maximum(carry_over - prior.explained, 0)
    gain = unknown * rows.trials / ((1 - prior.explained) * rows.trials + strength)
    own_weight = fade * gain
    past_weight = fade * (1 - gain) * prior.past_weight
    peers_weight = 1 - own_weight - past_weight
    explained = fade**2 * (prior.explained + gain * unknown)

    # Each pull is a weight times a distance from the league's rate.
    peers = prior.peers - rows.league_rate
    pull_of_past = prior.mean - rows.league_rate - (1 - prior.past_weight) * peers
    pull_of_records = own_weight * (rows.total / rows.trials - rows.league_rate)
    pull_of_records += fade * (1 - gain) * pull_of_past
    pull_of_peers = peers_weight * peers
    rate = rows.league_rate + pull_of_records + pull_of_peers

    # Who goes on playing, and how a player ages, depends on how much is known and from when.
    numbers = rows.matrix @ np.eye(len(model.design.terms))[:, model.columns("numbers")]
    drifts = np.column_stack(
        [
            np.ones(len(rows)),
            _experience(rows),
            3 * (own_weight - USUAL_OWN_WEIGHT),
            3 * (past_weight - USUAL_PAST_WEIGHT),
            _line_and_parabola(numbers),
        ]
    )
    drifts *= model.link.slope(rate)[:, None]
    return Forecast(
        own_weight=own_weight,
        past_weight=past_weight,
        noise=now.dispersion * now.family.variance(rate),
        strength=strength / (1 - explained),
        columns=np.column_stack([pull_of_records, pull_of_peers, drifts]),
    )


def _learn_correction(now: Estimates, rows: Rows) -> Correction:
    """Regress each row's rate on the forecast from the same player's season before."""
    order = np.lexsort((rows.season, rows.people))
    follows = (np.diff(rows.people[order]) == 0) & (np.diff(rows.season[order]) == 1)
    before, after = order[:-1][follows], order[1:][follows]
    at_mean = Draws(now.hyper.posterior.mean[None], np.ones(1))
    forecast = Forecast(*(each[before] for each in _forecast(now, rows, at_mean)))

    trials, slope = rows.trials[after], now.model.link.slope(rows.league_rate)
    outcome = (rows.total[after] / trials - rows.league_rate[after]) * slope[before] / slope[after]
    precision = 1 / (forecast.noise * (1 / trials + 1 / forecast.strength))
    miss = outcome - forecast.columns[:, :2].sum(axis=1)
    people = rows.people[after]
    is_ordinary = ~np.isin(people, people[precision * miss**2 > WILD_MISS**2])
    precision *= is_ordinary
    # Projections are judged attempt by attempt, so they are weighted so, with the same total.
    weight = is_ordinary * trials / forecast.noise
    weight *= precision.sum() / max(weight.sum(), 1e-200)
    priors = [RECORD, PEERS, *[DRIFT] * (forecast.columns.shape[1] - 2)]
    coefficients, covariance = _ridge(forecast.columns, outcome, weight, priors)

    # A squared miss has the mean 1 and the variance 2, if the true rate's share of it is right.
    misses = precision * (outcome - forecast.columns @ coefficients) ** 2
    share = trials / (trials + forecast.strength)
    (widening,), _ = _ridge(share[:, None], misses - 1, is_ordinary / 2, [WIDENING])
    return Correction(coefficients, covariance, float(widening))


def _ridge(
    columns: Floats, target: Floats, weight: Floats, priors: list[tuple[float, float]]
) -> tuple[Floats, Floats]:
    """Weighted least squares under independent normal priors: the mean and the covariance."""
    mean, sd = np.transpose(priors)
    covariance = posterior_covariance(columns.T * weight @ columns, sd)
    return mean + covariance @ (weight * (target - columns @ mean) @ columns), covariance


def _experience(rows: Rows) -> Floats:
    """The seasons since each player was first seen, as a multiple of the usual number, less 1."""
    debut = rows.season.copy()
    for at, season in reversed(list(enumerate(rows.past))):
        debut[season.start :][season.trials > 0] = at
    # Those who were there when the window opens are taken to have been as experienced as usual.
    return np.asarray((rows.season - debut) / USUAL_EXPERIENCE - (debut > 0))


def _line_and_parabola(values: Floats) -> Floats:
    """In each standardised column, level beyond four deviations."""
    values = np.clip(values, -4, 4)
    return np.hstack([values, values**2 / 2])


def _keep_inside(family: Family, rate: Any, peers: Any, peers_weight: Any) -> Floats:
    """A straight line can pass the bounds. This stops it short, by more where the peers count."""
    low, high = family.bounds
    reach = 1 - np.clip(peers_weight / 2, 1e-9, 0.5)
    lowest = peers - reach * (peers - low)
    highest = np.minimum(peers + reach * (high - peers), high - 1e-15)
    return np.asarray(np.clip(rate, lowest, highest))
