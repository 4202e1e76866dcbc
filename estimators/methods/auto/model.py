"""Estimates and projections from a season and those before it.

A player's true rate lies some distance from that of his peers, the players with similar trials and
covariates. That distance carries over from season to season, and fades. His estimate is therefore
a weighted mean of this season's rate, his earlier ones and his peers'. With one season, the middle
term is absent and nothing else changes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from estimators.counts import Counts
from estimators.methods.auto.equations import adequacy, log_odds_for
from estimators.methods.auto.estimates import Estimates
from estimators.methods.auto.prior import Players, Prior, update
from estimators.methods.auto.projection import carry_forward
from estimators.methods.auto.rows import Rows, training_rows
from estimators.methods.auto.trend import ONE_PLAYER, Fitted, fit_model
from estimators.methods.auto.window import WINDOW, Window, open_window
from estimators.records import Record

__all__ = ["WINDOW", "apply_prior", "estimate_season", "project"]

OFF_CENTRE = 0.3
"""How far the estimates' mean may lie from the league's rate, in their standard deviations."""
SAME_LEAGUE = (-2.0, 7.0)
"""The log odds that seasons are of one league: where its level leaps, and where it is steady."""


def estimate_season(season: Record, earlier: Sequence[Record] = ()) -> Estimates:
    """Each player's true rate this season. `earlier` is in time order."""
    window = open_window([*earlier[-WINDOW:], season])
    rows = training_rows(window)
    fitted = fit_model(rows)
    if rows.past and _does_better_alone(window, rows, fitted):
        return estimate_season(season)
    return _estimates(window, fitted)


def project(seasons: Sequence[Record]) -> Estimates:
    """Next season's rate for each player of the last of these, which are in time order."""
    window = open_window(seasons)
    rows = training_rows(window)
    fitted = fit_model(rows)
    return carry_forward(window, rows, fitted, _estimates(window, fitted))


def apply_prior(prior: Mapping[str, Any], counts: Counts) -> Estimates:
    """Estimates for new players, who have no earlier seasons, under a fitted prior."""
    return update(Prior.from_data(prior), Players(counts, counts.rate, counts.trials), {})


def _does_better_alone(window: Window, rows: Rows, fitted: Fitted) -> bool:
    """Whether the earlier seasons mislead, as they do if they are really other leagues."""
    alone = rows.alone()
    gains = adequacy(alone, fit_model(alone).likelier) - adequacy(rows, fitted.likelier)
    gain = float(np.minimum(gains, ONE_PLAYER).sum())
    return gain > max(SAME_LEAGUE[0], SAME_LEAGUE[1] - window.levels.jump**2 / 2)


def _estimates(window: Window, fitted: Fitted) -> Estimates:
    season, prior = window.seasons[-1], Prior.of(window, fitted)
    players = Players(season.counts, window.rates[-1], window.trials[-1])
    parameters = {"trend_probability": fitted.trend_probability, "trend_used": fitted.trend_used}
    if season.people is not None and len(window.seasons) > 1:
        this = np.full(len(season.people), len(window.seasons) - 1)
        players = replace(players, past=window.past(season.people, this))
        parameters |= {"carry_over": prior.carry_over, "fade": prior.fade}
    found = update(prior, players, parameters)
    if shift := _shift_to_league(found, season.counts):
        found = update(prior.shifted(shift), players, parameters)
    return replace(found, difficulty=window.difficulty)


def _shift_to_league(found: Estimates, counts: Counts) -> float:
    """The change in the peers' log odds that keeps the estimates around this season's rate.

    Earlier seasons and the hedge both move their level. Left alone, that can put every player on
    one side of the league's rate, which no reader would believe.
    """
    total = counts.trials.sum()
    rate = counts.successes.sum() / total
    if rate in (0, 1):
        return 0.0
    mean = counts.trials @ found.estimate / total
    square = np.einsum("i,i,i", counts.trials, found.estimate, found.estimate) / total
    reach = OFF_CENTRE * np.sqrt(max(square - mean**2, 0))
    if abs(mean - rate) <= reach:
        return 0.0
    gap = np.clip(mean, rate - reach, rate + reach) - mean
    pull = counts.trials * found.peers.weight
    return log_odds_for(gap * total, found.peers.rate, pull)
