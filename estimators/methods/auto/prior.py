"""The fitted prior, and the estimates that it gives to any players."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from estimators.counts import Counts, Floats
from estimators.methods.auto import coefficients as terms
from estimators.methods.auto.equations import keep_inside
from estimators.methods.auto.estimates import Effect, Estimates, Source
from estimators.methods.auto.memory import Earlier, remember
from estimators.methods.auto.rows import covariate_scale, trials_curve
from estimators.methods.auto.trend import Fitted
from estimators.methods.auto.window import Window

NODES = (-1.5, 1 / 6), (0.0, 2 / 3), (1.7, 1 / 6)
"""Points and masses for the log strength, in standard errors. Data rule out a much weaker prior
sooner than a much stronger one, so these are Gauss–Hermite's with the first drawn in."""


@dataclass(frozen=True)
class Prior:
    """A newcomer with these `trials` has a beta prior with this `centre`, worth `strength` trials.

    Between the listed trials the values are interpolated, and beyond them they stay level.
    """

    trials: Floats
    centre: Floats
    strength: Floats
    centre_error: Floats
    """Standard errors: this one in log odds, and the next of the logarithm."""
    strength_error: Floats
    covariate_mean: Floats
    covariate_slope: Floats
    """In log odds per unit."""
    covariate_error: Floats
    league: float
    carry_over: float
    fade: float

    @classmethod
    def of(cls, window: Window, fitted: Fitted) -> "Prior":
        bands = window.seasons[-1].counts.by_trials
        mean, factor = covariate_scale(window)
        count, league = len(bands.size), float(window.levels.rate[-2])
        design = terms.design(
            trials_curve(bands), np.zeros((count, len(mean))), np.ones(count, bool)
        )
        values, error = fitted.coefficients, fitted.error
        centre, spread = design.of_centre, design.of_spread
        covariates = slice(centre.stop - len(mean), centre.stop)
        centre_variance = (design.centre @ error[centre, centre] * design.centre).sum(axis=1)
        log_odds = special.logit(league) + design.centre @ values[centre]
        rate = special.expit(np.clip(log_odds, -33, 33))
        dispersion = np.exp(design.spread @ values[spread]) * league * (1 - league)
        # Where the hedge moves the centre far, the prior must be that much less sure of it.
        unhedged = special.expit(log_odds + design.centre @ fitted.hedged_away[centre])
        dispersion += (unhedged - rate) ** 2 / (rate * (1 - rate))
        # No centre is better known than the league's rate, though near 0 or 1 it may seem so.
        least = window.levels.variance[-2] * (league * (1 - league) / (rate * (1 - rate))) ** 2
        return cls(
            trials=bands.value,
            centre=rate,
            strength=1 / dispersion,
            centre_error=np.sqrt(np.maximum(centre_variance, least)),
            strength_error=np.sqrt((design.spread @ error[spread, spread] * design.spread).sum(1)),
            covariate_mean=mean,
            covariate_slope=values[covariates] * factor,
            covariate_error=np.sqrt(error.diagonal()[covariates]) * factor,
            league=league,
            carry_over=float(special.expit(values[-2])),
            fade=float(special.expit(values[-1])),
        )

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Prior":
        values: list[Any] = [np.array(data[f.name], dtype=np.float64)[()] for f in fields(cls)]
        return cls(*values)

    def shifted(self, log_odds: float) -> "Prior":
        """With every centre moved, and that much less sure of it."""
        centre = special.expit(np.clip(special.logit(self.centre) + log_odds, -33, 33))
        return replace(self, centre=centre, centre_error=np.hypot(self.centre_error, log_odds))

    def as_data(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    def at(self, counts: Counts, table: Floats) -> Floats:
        """One of the tables, for each player."""
        bands = counts.by_trials
        return np.interp(np.log(bands.value), np.log(self.trials), table)[bands.index]

    def offsets(self, counts: Counts) -> Floats:
        """Each player's covariates, less their means."""
        given = np.empty((len(counts), 0)) if counts.covariates is None else counts.covariates
        if given.shape[1] != len(self.covariate_mean):
            raise ValueError(
                f"the prior was fitted with {len(self.covariate_mean)} covariates, "
                f"not {given.shape[1]}"
            )
        return given - self.covariate_mean


@dataclass(frozen=True)
class Players:
    """Those who are to be estimated."""

    counts: Counts
    rate: Floats
    trials: Floats
    """What the record is worth, which difficulty can change."""
    past: Sequence[Earlier] = ()


def update(prior: Prior, players: Players, parameters: Mapping[str, float]) -> Estimates:
    """Combine each player's record, his past and his peers."""
    counts = players.counts
    peers, offsets = prior.at(counts, prior.centre), prior.offsets(counts)
    if offsets.size:
        log_odds = special.logit(peers) + offsets @ prior.covariate_slope
        peers = special.expit(np.clip(log_odds, -33, 33))
    strength = prior.at(counts, prior.strength)
    estimate, own, earlier, others, _ = _combine(players, peers, strength, prior)
    bands = counts.by_trials
    typical = np.interp(np.log(bands.value), np.log(prior.trials), np.log(prior.strength))
    half_signal = float(np.exp(np.average(typical, weights=bands.size * bands.value)))
    return Estimates(
        estimate,
        own,
        earlier,
        others,
        level=float(prior.league),
        level_error=float(prior.centre_error.min()),
        half_signal=half_signal,
        parameters={"centre": float(peers.mean()), "dispersion": 1 / (1 + half_signal)}
        | dict(parameters),
        prior=prior.as_data(),
        find_variance=partial(_mean_squared_error, prior, players, peers, estimate),
        effects=_effects(prior, offsets, others),
    )


def _combine(
    players: Players, peers: Floats, strength: Floats, prior: Prior
) -> tuple[Floats, Source, Source, Source, Floats]:
    """The estimate, its three sources, and the trials that they are worth together."""
    if players.past:
        weight, weighted_rate, left = remember(
            players.past, 1 / strength, prior.carry_over, prior.fade
        )
        strength = strength / left
    worth = players.trials + strength
    own, rest = Source(players.rate, players.trials / worth), strength / worth
    estimate = own.weight * own.rate
    if players.past:
        rate = np.divide(weighted_rate, weight, out=peers.copy(), where=weight > 0)
        earlier, others = Source(rate, rest * weight), Source(peers, rest * (1 - weight))
        estimate += rest * weighted_rate
    else:
        earlier, others = Source(peers, np.zeros(len(peers))), Source(peers, rest)
    estimate += others.weight * peers
    if players.past or players.rate is not players.counts.rate:
        estimate = keep_inside(estimate, peers, others.weight)
    return np.minimum(estimate, 1, out=estimate), own, earlier, others, worth


def _mean_squared_error(prior: Prior, players: Players, peers: Floats, estimate: Floats) -> Floats:
    """Averaged over the doubt in the prior's centre and strength."""
    counts = players.counts
    strength, reach = prior.at(counts, prior.strength), prior.at(counts, prior.strength_error)
    doubt = prior.at(counts, prior.centre_error) ** 2
    doubt += prior.offsets(counts) ** 2 @ prior.covariate_error**2
    doubt *= (peers * (1 - peers)) ** 2
    total = np.zeros(len(peers))
    for node, mass in NODES:
        other = strength * np.exp(node * np.minimum(reach, 3))
        mean, _, _, others, worth = _combine(players, peers, other, prior)
        variance = mean * (1 - mean) / (worth + 1) + others.weight**2 * doubt
        total += mass * (variance + (mean - estimate) ** 2)
    # No prior leaves a player less well known than his record alone would.
    return np.maximum(np.minimum(total, estimate * (1 - estimate) / (players.trials + 1)), 1e-300)


def _effects(prior: Prior, offsets: Floats, peers: Source) -> tuple[Effect, ...]:
    effects = []
    for column, (offset, slope) in enumerate(zip(offsets.T, prior.covariate_slope, strict=True)):
        distinct = np.unique(offset)
        steps = distinct if len(distinct) <= 41 else np.linspace(distinct[0], distinct[-1], 41)
        centre = peers.rate.mean()
        change = special.expit(special.logit(centre) + slope * steps) - centre
        values = prior.covariate_mean[column] + steps
        effects.append(Effect(column, values.round(10), peers.weight.mean() * change))
    return tuple(effects)
