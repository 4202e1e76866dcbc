"""Players against each other: the gap between two, and each one's plausible ranks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from estimators.counts import Floats, Indices
from estimators.families import Family
from estimators.labels import aligned
from estimators.mixtures import Mixture

if TYPE_CHECKING:
    import pandas as pd

    from estimators.result import Fit

# A difference is computed from this many evenly spaced quantiles of each posterior.
QUANTILES = 1000
# However much error two players share, each keeps this share of its variance as its own.
LEAST_OWN_SHARE = 0.01

# With more players than this, computing ranks is as accurate as simulating them, and far quicker.
MOST_SIMULATED = 50
# The number of simulated leagues is chosen so that about this many rates are drawn in all.
RATES_DRAWN = 500_000
FEWEST_DRAWS, MOST_DRAWS = 1000, 20_000
# The computed ranks need the rates of a few simulated leagues, and a few steps of an integral.
MOST_PAIRS_OF_DRAWS = 100
FEWEST_STEPS, MOST_STEPS = 8, 48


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


@dataclass(frozen=True)
class Posteriors:
    """Some players' posteriors, with their limits."""

    distribution: Mixture
    lower: Floats
    upper: Floats

    def __getitem__(self, players: Any) -> Posteriors:
        return Posteriors(self.distribution[players], self.lower[players], self.upper[players])

    @property
    def mean(self) -> Floats:
        return self.distribution.mean

    @property
    def variance(self) -> Floats:
        return self.distribution.variance


def difference(
    family: Family, means: Floats, variances: Floats, shared: Floats, level: float
) -> Difference:
    """The first of two true rates less the second.

    Parameters
    ----------
    family : Family
        Each posterior is taken to be its distribution with the given moments.
    means, variances : ndarray
        Of the two posteriors.
    shared : ndarray
        The part of each one's standard deviation that comes from the whole league's level. It
        moves both alike, and so largely cancels.
    level : float

    Returns
    -------
    Difference
    """
    own = variances - shared**2 + (shared[0] - shared[1]) ** 2 / 2
    variances = np.maximum(own, LEAST_OWN_SHARE * variances)
    pair = family.distribution(means, variances)
    probabilities = (np.arange(QUANTILES) + 0.5) / QUANTILES
    quantiles = np.transpose([pair.quantile(each) for each in probabilities])
    gaps = np.subtract.outer(quantiles[0], quantiles[1])
    lower, upper = np.quantile(gaps, [(1 - level) / 2, (1 + level) / 2])

    def chance_above(player: int, other: int) -> float:
        copies = np.full(QUANTILES, player)
        posterior = family.distribution(means[copies], variances[copies])
        return float(posterior.above(quantiles[other]).mean())

    # The narrower posterior is the one to average over, since the other is smooth across it.
    if variances[0] == variances[1] and means[0] == means[1]:
        chance_higher = 0.5
    elif variances[0] < variances[1]:
        chance_higher = 1 - chance_above(1, 0)
    else:
        chance_higher = chance_above(0, 1)
    gap = float(means[0] - means[1])
    return Difference(gap, min(float(lower), gap), max(float(upper), gap), chance_higher)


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
        return pd.DataFrame(np.nan, fit.tidy().index, list(Ranks._fields))
    limits = fit.interval if level == fit.level else fit.interval_at(level)
    posteriors = Posteriors(_as_mixture(fit), *limits)
    groups = [members[ranked[members] > 0] for members in fit.counts.members.values()]
    found = ranks(posteriors, groups, 1 if better == "higher" else -1, level, seed)
    for players in groups:
        # Equal estimates, as where τ² is 0, differ only in their widths, which put nobody ahead.
        if len(players) and np.ptp(fit.estimate[players]) == 0:
            found.lower[players], found.upper[players] = 1, len(players)
            found.chance_best[players] = 1 / len(players)
    return pd.DataFrame(found._asdict(), fit.index)


def _as_mixture(fit: Fit) -> Mixture:
    """The fit's own mixture, which may be lopsided, or else the distributions with its moments."""
    if isinstance(fit._posterior, Mixture):
        return fit._posterior
    return Mixture.of_one(fit.posterior_family, fit.estimate, fit.sd**2)


def ranks(
    posteriors: Posteriors, groups: Sequence[Indices], sign: int, level: float, seed: int
) -> Ranks:
    """The posterior of each player's rank in a group (Goldstein and Spiegelhalter, 1996).

    Parameters
    ----------
    posteriors : Posteriors
        Of everyone, with limits at `level`.
    groups : sequence of ndarray
        The positions of the players who are ranked together. Anyone else gets NaN.
    sign : int
        1 where higher is better, and −1 where lower is.
    level : float
    seed : int

    Returns
    -------
    Ranks
    """
    everyone = max(sum(len(players) for players in groups), 1)
    draws = int(np.clip(RATES_DRAWN // everyone, FEWEST_DRAWS, MOST_DRAWS))
    found = np.full((3, len(posteriors.mean)), np.nan)
    for players in filter(len, groups):
        distinct, repeats, which = _distinct(posteriors[players])
        rng = np.random.default_rng(seed)
        if len(players) <= MOST_SIMULATED:
            in_group = _simulated_ranks(distinct, repeats, sign, level, draws, rng)
        else:
            in_group = _computed_ranks(distinct, repeats, sign, level, rng)
        found[:, players] = np.array(in_group)[:, which]
    return Ranks(*found)


def _distinct(posteriors: Posteriors) -> tuple[Posteriors, Indices, Indices]:
    """The distinct posteriors in order, how many players have each, and which each player has.

    Working with these gives equal players equal answers, whatever the order of the rows.
    """
    # Equal means nearly always have equal variances, so one key serves, and sorts faster than two.
    key = posteriors.mean + 1e-3 * np.sqrt(posteriors.variance)
    _, which, repeats = np.unique(key, return_inverse=True, return_counts=True)
    example = np.empty(len(repeats), np.intp)
    example[which] = np.arange(len(key))
    return posteriors[example], repeats, which


def _simulated_ranks(
    posteriors: Posteriors,
    repeats: Indices,
    sign: int,
    level: float,
    draws: int,
    rng: np.random.Generator,
) -> Ranks:
    """Draw every true rate from its posterior, rank each draw, and count each player's ranks."""
    posterior_of = np.repeat(np.arange(len(repeats)), repeats)
    merit = sign * posteriors.distribution.draw(rng, draws, posterior_of)
    # A row for each rank, which holds the posterior that took it in each draw.
    holders = posterior_of[np.argsort(-merit, axis=1)].T
    times_held = np.array([np.bincount(row, minlength=len(repeats)) for row in holders])
    chance = times_held / (draws * repeats)
    this_rank_or_better = chance.cumsum(axis=0)
    tail = (1 - level) / 2
    lower = 1.0 + (this_rank_or_better < tail).sum(axis=0)
    upper = 1.0 + (this_rank_or_better < 1 - tail).sum(axis=0)
    return Ranks(lower, upper, chance[0])


@dataclass(frozen=True)
class _Field:
    """Pairs of draws of everyone's true rate, which say how many players are above any rate.

    Rates are multiplied by the sign, so that higher is better.
    """

    worse: Floats
    better: Floats
    """The lower of each pair and the higher, each sorted."""
    pairs: int
    """For each player."""

    @classmethod
    def drawn(
        cls, posteriors: Posteriors, repeats: Indices, sign: int, rng: np.random.Generator
    ) -> _Field:
        posterior_of = np.repeat(np.arange(len(repeats)), repeats)
        pairs = int(np.clip(RATES_DRAWN // 4 // len(posterior_of), 1, MOST_PAIRS_OF_DRAWS))
        draws = sign * posteriors.distribution.draw(rng, 2 * pairs, posterior_of)
        first, second = draws.reshape(2, -1)
        return cls(np.sort(np.minimum(first, second)), np.sort(np.maximum(first, second)), pairs)

    def expected_above(self, rate: Floats) -> Floats:
        """Σpᵢ, where pᵢ is the chance that player i is above this rate."""
        below = np.searchsorted(self.worse, rate) + np.searchsorted(self.better, rate)
        return (2 * len(self.worse) - below) / (2 * self.pairs)

    def variance_above(self, rate: Floats) -> Floats:
        """Σpᵢ(1 − pᵢ). A pair lies on both sides of the rate with the chance 2pᵢ(1 − pᵢ)."""
        on_both_sides = np.searchsorted(self.worse, rate) - np.searchsorted(self.better, rate)
        return on_both_sides / (2 * self.pairs)

    def exceeded_by(self, players: int) -> float:
        """A rate that at least about this many players are expected to be above."""
        return float(self.better[-2 * players * self.pairs])


def _computed_ranks(
    posteriors: Posteriors, repeats: Indices, sign: int, level: float, rng: np.random.Generator
) -> Ranks:
    """Ranks from the mean and variance of the number of players above each end of an interval."""
    field = _Field.drawn(posteriors, repeats, sign, rng)
    tail = (1 - level) / 2
    z = special.ndtri(1 - tail)
    mean = sign * posteriors.mean
    at_best = posteriors.upper if sign > 0 else -posteriors.lower
    at_worst = posteriors.lower if sign > 0 else -posteriors.upper

    # A player's own chance of being above a rate is taken off, to leave the number of others.
    usual = field.expected_above(mean) - 0.5

    def reach(limit: Floats, own_chance: float) -> Floats:
        """A rank is uncertain for two reasons, whose variances add."""
        from_own_rate = field.expected_above(limit) - own_chance - usual
        from_others = z * np.sqrt(field.variance_above(limit))
        return np.hypot(from_own_rate, from_others)

    players = repeats.sum()
    lower = np.rint(1 + usual - reach(at_best, tail)).clip(1, players)
    upper = np.rint(1 + usual + reach(at_worst, 1 - tail)).clip(1, players)

    # A skewed posterior reaches further on its good side than its variance says.
    sd = np.maximum((at_best - mean) / z, np.sqrt(posteriors.variance))
    # The best rate is all but sure to lie between these two: a dozen players are expected above
    # the first, and none above the second. Only those who can reach the first contend.
    least = max(field.exceeded_by(12), (mean - 5 * sd).max())
    most = (mean + 4 * sd).max()
    contends = mean + 6 * sd >= least
    steps = int(np.clip(RATES_DRAWN // 2 // contends.sum(), FEWEST_STEPS, MOST_STEPS))
    edges = sign * (least + (most - least) * np.linspace(0, 1, steps) ** 2)
    chance_best = np.zeros(len(mean))
    chance_best[contends] = _chance_best(posteriors[contends], repeats[contends], sign, edges)
    # The variance overstates how far the very top is, so the exact chance decides there.
    lower[chance_best >= tail] = 1
    return Ranks(lower, upper, chance_best)


def _chance_best(posteriors: Posteriors, repeats: Indices, sign: int, edges: Floats) -> Floats:
    """Integrate over the best rate, in steps between edges that run from worse to better.

    If Fᵢ(x) is the chance that player i is worse than x, the best rate has the distribution ΠFᵢ.
    The chance of each step is shared among the players in proportion to their rise in log Fᵢ.
    """
    distribution = posteriors.distribution
    log_worse = []
    for edge in np.clip(edges, *distribution.family.bounds):
        above = distribution.above(edge)
        log_worse.append(np.log(np.maximum(1 - above if sign > 0 else above, 1e-300)))
    log_worse.append(np.zeros(len(repeats)))

    chance = np.zeros(len(repeats))
    for before, after in pairwise(log_worse):
        step = np.exp(repeats @ after) - np.exp(repeats @ before)
        rise = np.maximum(after - before, 0)
        chance += step * rise / (repeats @ rise or 1)
    return chance
