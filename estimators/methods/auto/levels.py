"""The league's level in each season, and its forecast for the next."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators.counts import Counts, Floats, Record
from estimators.methods.auto.link import Link, league_rate, padded
from estimators.methods.auto.prior_scales import FAR, SDS_PER_MAD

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


def league_levels(
    link: Link, seasons: Sequence[Record], times: Floats, dispersion: float
) -> Levels:
    """Smooth the league's rates, and forecast the next.

    The level is a Gaussian process: a random walk, a steady drift and a wobble. Their common size
    is averaged over `STEPS`, of which those above twice the usual need evidence.
    """
    latest = league_rate(seasons[-1].counts)
    if len(seasons) == 1:
        noise = dispersion * link.noise(latest) / seasons[0].counts.trials.sum()
        return Levels(np.array([latest]), latest, float(noise) + USUAL_STEP**2)

    ordinary = _without_far_players(link, seasons, dispersion)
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
    levels = link.move(latest, mean)
    return Levels(levels[:-1], levels[-1], max(next_variance, 0))


def _without_far_players(link: Link, seasons: Sequence[Record], dispersion: float) -> list[Counts]:
    """Each season's records, less those of anyone who is far out in any of the seasons.

    One outbreak can treble a league's rate, though nobody else's has moved. The same people are
    left out of every season, since otherwise their coming and going would look like a change.
    """
    records = [season.counts for season in seasons]
    people = [np.asarray(season.people) for season in seasons]
    is_far = np.concatenate([_is_far(link, record, dispersion) for record in records])
    far_people = np.concatenate(people)[is_far]
    kept = [np.flatnonzero(~np.isin(each, far_people)) for each in people]
    if not is_far.any() or min(map(len, kept)) == 0:
        return records
    return [record[rows] for record, rows in zip(records, kept, strict=True)]


def _is_far(link: Link, counts: Counts, dispersion: float) -> NDArray[np.bool_]:
    """Whether each record is beyond `FAR`, on the link's scale and with its own noise counted."""
    records = padded(link, counts, dispersion)
    linked = link.family.link(records.rate) / link.unit
    noise = dispersion * link.noise(league_rate(counts)) / records.trials
    distance = np.abs(linked - np.median(linked))
    variance = (SDS_PER_MAD * np.median(distance)) ** 2 + noise
    return np.asarray(distance > FAR * np.sqrt(variance))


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
