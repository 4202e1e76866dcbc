"""Earlier seasons: the league's level in each, and the filter that sums up a player's past."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from estimators.counts import Counts, Floats
from estimators.methods.auto.link import Link, league_rate

STEPS = 0.005 * 2.0 ** np.arange(9)
"""How far the league's level may step in a season, on the link's scale."""
USUAL_STEP = 0.04
WOBBLE, DRIFT = 0.7, 0.3
"""The standard deviations of a change that lasts one season, and of a steady one, in steps."""


class Earlier(NamedTuple):
    """One earlier season's record for each row from `start` on. The rows before precede it."""

    start: int
    rate: Floats
    """Restated at the league's level in the row's own season."""
    trials: Floats
    """0 for a player who was absent."""
    wait: float
    """The time from that season to the next."""

    def among(self, rows: slice) -> "Earlier":
        """The same for a run of the rows."""
        own = slice(max(rows.start - self.start, 0), max(rows.stop - self.start, 0))
        return Earlier(max(self.start - rows.start, 0), self.rate[own], self.trials[own], self.wait)


class Past(NamedTuple):
    """What a player's earlier records say of this season's true rate."""

    weight: Floats
    """Their share in its mean. The peers have the rest."""
    weighted_rate: Floats
    """That share times their rate."""
    explained: Floats
    """The share of its variance that they explain."""


def filter_past(
    seasons: Sequence[Earlier], strength: Floats, carry_over: Floats, fade: Floats
) -> Past:
    """A Kalman filter for each player's distance from the peers, the oldest season first.

    That distance has the variance 1/strength, in units where a rate from N trials has the noise
    1/N. In seasons Δ apart it has the correlation carry_over·fade^Δ.
    """
    past = Past(*np.zeros((3, *strength.shape)))
    for season in seasons:
        # These are views, so changing them in place changes `past`.
        weight, weighted_rate, explained = (each[..., season.start :] for each in past)
        unknown = carry_over - explained
        precision = (1 - explained) * season.trials + strength[..., season.start :]
        gain = unknown * season.trials / precision
        weight += gain * (1 - weight)
        weighted_rate += gain * (season.rate - weighted_rate)
        explained += gain * unknown

        kept = fade**season.wait
        weight *= kept
        weighted_rate *= kept
        explained *= kept**2
    return past


class Levels(NamedTuple):
    """The league's underlying rate."""

    rates: Floats
    """In each season."""
    next_rate: float
    next_variance: float
    """Of the next season's level, on the link's scale."""


def league_levels(
    link: Link, seasons: Sequence[Counts], times: Floats, dispersion: float
) -> Levels:
    """Smooth the league's rates, and forecast the next.

    The level is a Gaussian process: a random walk, a steady drift and a wobble. Their common size
    is averaged over `STEPS`, of which those above twice the usual need evidence.
    """
    rates = np.array([_rate_at_mix_of(link, season, seasons[-1]) for season in seasons])
    trials = np.array([season.trials.sum() for season in seasons])
    noise = dispersion * link.noise(rates) / trials
    if len(seasons) == 1:
        return Levels(rates, rates[0], noise[0] + USUAL_STEP**2)

    # Measured from the last season, so that the vague prior on the level costs no precision.
    observed = (link.family.link(rates) - link.family.link(rates[-1])) / link.unit
    time = np.append(times - times[-1], 1)
    walk = (np.abs(time[:, None]) + np.abs(time) - np.abs(time[:, None] - time)) / 2
    shape = walk + WOBBLE**2 * np.eye(len(time)) + DRIFT**2 * np.outer(time, time)
    covariances = 100 + np.multiply.outer(STEPS**2, shape)

    of_observed = covariances[:, :-1, :-1] + np.diag(noise)
    gain = np.linalg.solve(of_observed, covariances[:, :-1])
    means = observed @ gain
    variances = covariances[:, -1, -1] - (gain[..., -1] * covariances[:, :-1, -1]).sum(axis=1)

    deviance = np.linalg.solve(of_observed, observed) @ observed
    deviance += np.linalg.slogdet(of_observed).logabsdet
    chances = special.softmax(-deviance / 2 - 2 * np.log(np.maximum(STEPS, 2 * USUAL_STEP)))
    mean = chances @ means
    next_variance = chances @ (variances + (means[:, -1] - mean[-1]) ** 2)
    levels = link.move(rates[-1], mean)
    return Levels(levels[:-1], levels[-1], max(next_variance, 0))


def _rate_at_mix_of(link: Link, season: Counts, last: Counts) -> float:
    """A season's rate, as it would have been with the last season's mix of groups."""
    shared = [] if season.groups is None else [g for g in season.members if g in last.members]
    if not shared:
        return league_rate(season)
    members = [season.members[group] for group in shared]
    then = season[np.concatenate(members)]
    rates_now = [last[last.members[group]].league_rate for group in shared]
    expected = then.trials * np.repeat(rates_now, [len(each) for each in members])
    usual = league_rate(replace(then, successes=expected))
    gap = link.family.link(league_rate(then)) - link.family.link(usual)
    return float(link.move(league_rate(last), gap / link.unit))
