"""Players against each other: the gap between two, and each one's plausible ranks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from estimators.counts import Floats, Indices
from estimators.families import Family
from estimators.labels import aligned
from estimators.posteriors import Posterior

if TYPE_CHECKING:
    import pandas as pd

    from estimators.result import Fit

NODES = 1000
LEAST_OWN_SHARE = 0.01
# Above this many players, computing ranks comes closer than the draws would, and is quicker.
MOST_SIMULATED = 200
RATES_DRAWN = 1_000_000
FEWEST_DRAWS, MOST_DRAWS = 1000, 20_000


class Difference(NamedTuple):
    """One player's true rate less another's."""

    difference: float
    lower: float
    upper: float
    chance_higher: float
    """The probability that the first player's is the higher."""


class Ranks(NamedTuple):
    """An interval for each player's true rank, where 1 is the best, and the chance that it is 1."""

    lower: Floats
    upper: Floats
    chance_best: Floats


def difference(
    family: Family, means: Floats, variances: Floats, shared: Floats, level: float
) -> Difference:
    """For two rates, each with the family's distribution that has its moments.

    `shared` is the part of each one's standard deviation that comes from the whole league's level.
    It moves both alike, and so largely cancels.
    """
    apart = variances - shared**2 + (shared[0] - shared[1]) ** 2 / 2
    variances = np.maximum(apart, LEAST_OWN_SHARE * variances)
    first, second = (
        family.distribution(np.full(NODES, mean), np.full(NODES, variance))
        for mean, variance in zip(means, variances, strict=True)
    )
    pair = family.distribution(means, variances)
    ones, others = np.transpose([pair.quantile(p) for p in (np.arange(NODES) + 0.5) / NODES])
    lower, upper = np.quantile(np.subtract.outer(ones, others), [(1 - level) / 2, (1 + level) / 2])
    # The narrower belief is the one to average over: the other's distribution is smooth across it.
    if variances[0] == variances[1] and means[0] == means[1]:
        higher = 0.5
    elif variances[0] < variances[1]:
        higher = 1 - second.above(ones).mean()
    else:
        higher = first.above(others).mean()
    gap = float(means[0] - means[1])
    return Difference(gap, min(float(lower), gap), max(float(upper), gap), float(higher))


def rank_table(
    fit: Fit, better: str, among: ArrayLike | None, level: float, seed: int
) -> pd.DataFrame:
    """The table of `Fit.ranks`, which describes the arguments."""
    import pandas as pd

    if better not in ("higher", "lower"):
        raise ValueError(f"better must be 'higher' or 'lower', not {better!r}")
    ranked = np.ones(len(fit.counts), np.bool_)
    if among is not None:
        ranked = np.asarray(aligned(among, fit.index, "among"))
        if ranked.shape != fit.estimate.shape or not np.isin(ranked, (0, 1)).all():
            raise ValueError(f"among must hold {len(fit.counts):,} booleans, one per player")
    if not fit.has_intervals:
        return pd.DataFrame(np.full((len(ranked), 3), np.nan), fit.index, list(Ranks._fields))
    limits = fit.interval if level == fit.level else fit.interval_at(level)
    beliefs = fit.estimate, fit.sd**2, *limits
    groups = [members[ranked[members] > 0] for members in fit.counts.members.values()]
    found = ranks(fit.family, beliefs, groups, 1 if better == "higher" else -1, level, seed)
    return pd.DataFrame(found._asdict(), fit.index)


def ranks(
    family: Family,
    beliefs: Sequence[Floats],
    groups: Sequence[Indices],
    sign: int,
    level: float,
    seed: int,
) -> Ranks:
    """Draw every true rate from its posterior, and rank each draw within each group of players.

    The method is Goldstein and Spiegelhalter's (1996). `beliefs` are the posteriors' means,
    variances, and lower and upper limits. `sign` is 1 where higher is better, and otherwise −1.
    Players with the same posterior get the same answer, whatever their order.
    """
    # The more players, the fewer draws, so that the work stays about the same.
    draws = int(np.clip(RATES_DRAWN // max(sum(map(len, groups)), 1), FEWEST_DRAWS, MOST_DRAWS))
    found = np.full((3, len(beliefs[0])), np.nan)
    for players in filter(len, groups):
        # Equal estimates nearly always have equal variances, so one key serves, and sorts faster.
        key = beliefs[0][players] + np.sqrt(beliefs[1][players]) * 1e-3
        _, which, repeats = np.unique(key, return_inverse=True, return_counts=True)
        one_of = np.empty(len(repeats), np.intp)
        one_of[which] = players
        distinct = np.array([each[one_of] for each in beliefs])
        for column, values in zip(
            found, _in_one_league(family, distinct, repeats, sign, level, draws, seed), strict=True
        ):
            column[players] = values[which]
    return Ranks(*found)


def _in_one_league(
    family: Family,
    beliefs: Floats,
    repeats: Indices,
    sign: int,
    level: float,
    draws: int,
    seed: int,
) -> Ranks:
    """`beliefs` has a column for each distinct posterior, which `repeats` players share."""
    players, tail = int(repeats.sum()), (1 - level) / 2
    if players > MOST_SIMULATED:
        draws = int(np.clip(RATES_DRAWN // 4 // players, 1, 100))
    kind, rng = np.repeat(np.arange(len(repeats)), repeats), np.random.default_rng(seed)
    league = sign * family.distribution(*beliefs[:2]).draw(rng, draws, kind)
    if players > MOST_SIMULATED:
        return _in_a_large_league(family, beliefs, sign, league, repeats, tail)
    return _by_simulation(league, repeats, tail)


def _by_simulation(league: Floats, repeats: Indices, tail: float) -> Ranks:
    """`league` has a row for each draw, and runs of `repeats` columns for players who are alike."""
    draws, players = league.shape
    kind = np.repeat(np.arange(len(repeats)), repeats)
    holder = kind[np.argsort(-league, axis=1)]
    held = np.bincount(
        (holder * players + np.arange(players)).ravel(), None, len(repeats) * players
    )
    chances = held.reshape(-1, players) / (draws * repeats[:, None])
    lower, upper = (1.0 + (chances.cumsum(axis=1) < p).sum(axis=1) for p in (tail, 1 - tail))
    return Ranks(lower, upper, chances[:, 0])


def _in_a_large_league(
    family: Family, beliefs: Floats, sign: int, league: Floats, repeats: Indices, tail: float
) -> Ranks:
    """A rank is one more than the number of players expected above that true rate."""
    (draws, players), pool = league.shape, np.sort(league, axis=None)
    means, (worst, best) = sign * beliefs[0], sign * beliefs[2:][::sign]
    fewest, most = ((len(pool) - np.searchsorted(pool, end)) / draws for end in (best, worst))
    # Rounding outwards allows for how the number varies about its expectation. `most` counts the
    # player too.
    lower = np.floor(1 + fewest).clip(max=players)
    # Some player is all but sure to be above the twelfth highest rate of a draw.
    sd = np.maximum((means - best) / special.ndtri(tail), np.sqrt(beliefs[1]))
    floor = max(pool[-12 * draws], (means - 5 * sd).max())
    able, chance = means + 6 * sd >= floor, np.zeros(len(means))
    # The fewer the contenders, the more each one's chance matters, and the finer the steps can be.
    steps = np.linspace(0, 1, int(np.clip(RATES_DRAWN // 4 // able.sum(), 8, 48))) ** 2
    edges = np.clip(sign * (floor + ((means + 4 * sd).max() - floor) * steps), *family.bounds)
    contenders = family.distribution(*beliefs[:2, able])
    chance[able] = _chance_best(contenders, sign, repeats[able], edges)
    return Ranks(lower, np.maximum(np.ceil(most), lower), chance)


def _chance_best(rates: Posterior, sign: int, repeats: Indices, edges: Floats) -> Floats:
    """For a best rate that is beyond the first of the edges, which run from worse to better.

    Each step of the best rate's distribution is shared in proportion to the players' hazards.
    """
    behind = (1 - rates.above(edge) if sign > 0 else rates.above(edge) for edge in edges)
    logs = (np.log(np.maximum(each, 1e-300)) for each in behind)
    chance = np.zeros(len(repeats))
    for before, after in pairwise(chain(logs, [np.zeros(len(repeats))])):
        hazard = np.maximum(after - before, 0)
        step = np.exp(repeats @ after) - np.exp(repeats @ before)
        chance += step * hazard / (repeats @ hazard or 1)
    return chance
