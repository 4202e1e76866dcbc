"""Tom Tango's Marcel, the simple projection that baseball analysts use as a baseline."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from estimators.counts import Counts, Floats, Record

WEIGHTS = (5, 4, 3)
"""On the last season, and on the two before it."""
PADDING = 1200
"""Tango's number of league-average trials. It is two seasons of a regular batter."""
PEAK_AGE = 29
YEARLY_GAIN_BEFORE_PEAK = 0.006
YEARLY_LOSS_AFTER_PEAK = 0.003


def marcel(
    seasons: Sequence[Record],
    padding: float | None = None,
    age: Floats | None = None,
    better: Literal["higher", "lower"] = "higher",
) -> Floats:
    """Forecast the rate of each player of the last season, in Marcel's three steps.

    1. Regress: (ΣwH + padding·L)/(ΣwN + padding), with the weights w of 5, 4 and 3 on the last
       three seasons. L is the league's rate in those seasons, weighted by the player's wN.
    2. Age: improve the rate by 0.6% for each year below 29, or worsen it by 0.3% for each above.
    3. Rebaseline: scale all the forecasts so that they average the last season's league rate.

    Where the players have groups, each group is a league of its own.

    Parameters
    ----------
    seasons : sequence of Record
        In time order.
    padding : float, optional
        In the units of the trials. By default 1200 for proportions, and for other statistics twice
        the trials at the last season's 90th percentile.
    age : ndarray, optional
        Each player's age in the season that is forecast. Step 2 is left out for a NaN, and for
        everyone if no ages are given.
    better : "higher" or "lower"
        Which way a rate moves when a player improves.

    Returns
    -------
    ndarray
        One rate for each player of the last season.
    """
    last = seasons[-1].counts
    if padding is None:
        padding = PADDING if last.family.whole_trials else 2 * np.quantile(last.trials, 0.9)
    rate = _regressed(seasons, padding)
    if age is not None:
        rate = _aged(rate, age, better)
    return np.clip(_rebaselined(rate, last), *last.family.bounds)


def _regressed(seasons: Sequence[Record], padding: float) -> Floats:
    last = seasons[-1]
    successes, trials, league_successes = np.zeros((3, len(last.counts)))
    for weight, season in zip(WEIGHTS, reversed(seasons), strict=False):
        counts = season.counts
        everyone = np.arange(len(counts))
        players, rows = (everyone, everyone) if season is last else season.find(last.people)
        successes[players] += weight * counts.successes[rows]
        trials[players] += weight * counts.trials[rows]
        league_rate = _league_mean(counts.rate, counts)
        league_successes[players] += weight * counts.trials[rows] * league_rate[rows]
    return np.asarray((successes + padding * league_successes / trials) / (trials + padding))


def _aged(rate: Floats, age: Floats, better: str) -> Floats:
    yearly = np.where(age < PEAK_AGE, YEARLY_GAIN_BEFORE_PEAK, YEARLY_LOSS_AFTER_PEAK)
    improvement = np.nan_to_num(yearly * (PEAK_AGE - age)) * np.abs(rate)
    return np.asarray(rate + improvement if better == "higher" else rate - improvement)


def _rebaselined(rate: Floats, last: Counts) -> Floats:
    """The weights are the last season's trials, since the next season's are not yet known."""
    assumed = _league_mean(last.rate, last)
    forecast = _league_mean(rate, last)
    if last.family.bounds[0] < 0:
        # Means may average zero, where no factor would serve, so they are shifted.
        return rate + assumed - forecast
    return np.divide(rate * assumed, forecast, out=np.zeros(len(rate)), where=forecast > 0)


def _league_mean(rate: Floats, counts: Counts) -> Floats:
    """For each player, the mean of `rate` in that player's group, weighted by trials."""
    means = np.empty(len(counts))
    for members in counts.members.values():
        means[members] = np.average(rate[members], weights=counts.trials[members])
    return means
