"""Next season's rates: the model carried one step on, and corrected by how it did before.

The correction is a ridge regression of each earlier season's rates on the forecast that the
season before it gave. It learns what the model leaves out: how much of the peers' pull lasts, and
how players drift with experience and with covariates such as age.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from estimators.counts import Floats
from estimators.methods.auto import coefficients as terms
from estimators.methods.auto.equations import expect, keep_inside, ridge
from estimators.methods.auto.estimates import Effect, Estimates, Source
from estimators.methods.auto.rows import Rows, covariate_scale, player_rows
from estimators.methods.auto.trend import Fitted
from estimators.methods.auto.window import Window

# Normal priors, as (mean, sd). The first two are factors, and the rest are in log odds.
RECORD = (1.0, 0.1)
PEERS = (0.9, 0.2)
DRIFT = (0.0, 0.05)
WIDENING = np.zeros(1), np.ones(1)
"""The share by which true rates have missed their forecasts by more than the model expects."""
USUAL_EXPERIENCE = 4
MOST_ON_RECORD = 0.99


@dataclass(frozen=True)
class _Forecast:
    """The model's own forecast for each row."""

    own_weight: Floats
    past_weight: Floats
    past_rate: Floats
    unit: Floats
    dispersion: Floats
    columns: Floats
    """The pull of his records and of his peers, from the league's rate; then the drifts."""


def carry_forward(window: Window, rows: Rows, fitted: Fitted, now: Estimates) -> Estimates:
    """Project the players of the window's last season, whose estimates for it are `now`."""
    before, after = rows.successors()
    old = _forecast(rows, fitted)
    league = rows.level * (1 - rows.level)
    outcome = (rows.rate - rows.level)[after] * league[before] / league[after]
    weight = 1 / (old.unit[before] * (1 / rows.trials[after] + old.dispersion[before]))
    priors = [RECORD, PEERS, *[DRIFT] * (old.columns.shape[1] - 2)]
    # Projections are judged attempt by attempt, so they are weighted so, with the same total.
    by_trials = rows.trials[after] / old.unit[before]
    by_trials *= weight.sum() / max(by_trials.sum(), 1e-200)
    learnt, error = ridge(old.columns[before], outcome, by_trials, *np.array(priors).T)

    misses = weight * (outcome - old.columns[before] @ learnt) ** 2
    talent = weight * old.unit[before] * old.dispersion[before]
    (widening,), _ = ridge(talent[:, None], misses - 1, np.full(len(misses), 0.5), *WIDENING)

    new = _forecast(player_rows(window, seasons=1), fitted)
    last, level = window.levels.rate[-2:]
    stretch = level * (1 - level) / (last * (1 - last))
    factor = np.clip(learnt[0], 0, MOST_ON_RECORD / (new.own_weight + new.past_weight + 1e-12))
    own = Source(level + stretch * (window.rates[-1] - last), factor * new.own_weight)
    earlier = Source(level + stretch * (new.past_rate - last), factor * new.past_weight)
    rest = 1 - own.weight - earlier.weight
    pull = stretch * (new.columns[:, 1:] @ learnt[1:]) / rest
    peers = Source(np.clip(level + pull, level / 100, 1 - (1 - level) / 100), rest)
    earlier = replace(earlier, rate=np.where(earlier.weight > 0, earlier.rate, peers.rate))
    estimate = keep_inside(
        np.sum([s.weight * s.rate for s in (own, earlier, peers)], 0), peers.rate, rest
    )
    dispersion = new.dispersion * max(1 + widening, 0.5)
    dispersion += np.einsum("ij,ij->i", new.columns @ error, new.columns) / new.unit
    slope = stretch * new.unit.mean()
    return replace(
        now,
        estimate=estimate,
        own=own,
        earlier=earlier,
        peers=peers,
        level=float(level),
        find_variance=partial(_variance, window, now, estimate, dispersion),
        effects=_effects(window, now, learnt, slope, 1 - (new.own_weight + new.past_weight).mean()),
    )


def _forecast(rows: Rows, fitted: Fitted) -> _Forecast:
    design = terms.design(rows.curve, rows.covariates, rows.now)
    expected = expect(rows, design, fitted.coefficients)
    carry_over, fade = special.expit(fitted.coefficients[-2:])
    # The filter's next step, as in `remember`, with this season as the latest of the past.
    explained = 1 - expected.dispersion / expected.spread
    lasting = carry_over - explained
    gain = lasting * rows.trials * expected.spread / (1 + rows.trials * expected.dispersion)
    own, past = fade * gain, fade * (1 - gain) * expected.past_weight
    past_rate = expected.peers + (expected.mean - expected.peers) / (expected.past_weight + 1e-12)
    record = own * (rows.rate - rows.level) + past * (past_rate - rows.level)
    peers = (1 - own - past) * (expected.peers - rows.level)
    rate = keep_inside(rows.level + record + peers, expected.peers, 1 - own - past)
    unit = rate * (1 - rate)
    # Who goes on playing, and how he ages, depends on how much of him is known and from when.
    resting = 3 * (own - 0.4), 3 * (past - 0.3)
    drifts = np.column_stack(
        [np.ones(len(unit)), _experience(rows), *resting, _bends(rows.covariates)]
    )
    return _Forecast(
        own,
        past,
        past_rate,
        unit,
        dispersion=expected.spread * (1 - fade**2 * (explained + gain * lasting)),
        columns=np.column_stack([record, peers, drifts * unit[:, None]]),
    )


def _experience(rows: Rows) -> Floats:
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


def _variance(window: Window, now: Estimates, estimate: Floats, dispersion: Floats) -> Floats:
    unit, weight = estimate * (1 - estimate), now.own.weight
    # What this season's variance holds beyond a known prior's is the doubt in the prior itself.
    known = now.estimate * (1 - now.estimate) * weight / (window.trials[-1] + weight)
    doubt = np.maximum(now.variance - known, 0)
    return (
        unit * dispersion / (1 + dispersion) + unit**2 * float(window.levels.variance[-1]) + doubt
    )


def _effects(
    window: Window, now: Estimates, learnt: Floats, slope: float, peers_weight: float
) -> tuple[Effect, ...]:
    """Each covariate's pull through the peers, and its drift, from those at its mean."""
    mean, factor = covariate_scale(window)
    drifts = learnt[len(learnt) - 2 * len(mean) :].reshape(2, -1)
    effects = []
    for effect in now.effects:
        at = effect.column
        drift = _bends((effect.values[:, None] - mean[at]) * factor[at]) @ drifts[:, at]
        pull = effect.change / now.peers.weight.mean() * peers_weight * learnt[1]
        effects.append(replace(effect, change=pull + slope * drift))
    return tuple(effects)
