"""The league's level in each season, and its forecast for the next."""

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


class Levels(NamedTuple):
    """The league's underlying rate."""

    rates: Floats
    """In each season."""
    next_rate: float
    next_variance: float
    """Of the next season's level, on the link's scale."""


def level_of_one_season(link: Link, counts: Counts, dispersion: float) -> Levels:
    """With no past to learn from, the next season's level is taken to be a usual step away."""
    rate = league_rate(counts)
    noise = dispersion * link.noise(rate) / counts.trials.sum()
    return Levels(np.array([rate]), rate, float(noise) + USUAL_STEP**2)


def league_levels(
    link: Link, latest: Counts, ordinary: Sequence[Counts], times: Floats, dispersion: float
) -> Levels:
    """Smooth the league's rates, and forecast the next.

    The `latest` season sets the level, and each season's `ordinary` records show how it changed.
    It is a Gaussian process: a random walk, a steady drift and a wobble. Their common size is
    averaged over `STEPS`, of which those above twice the usual need evidence.
    """
    rates = np.array([_rate_at_mix_of(link, season, ordinary[-1]) for season in ordinary])
    trials = np.array([season.trials.sum() for season in ordinary])
    noise = dispersion * link.noise(rates) / trials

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
    levels = link.move(league_rate(latest), mean)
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
