"""Each true rate's posterior, averaged over the hyperparameters and over being an outlier."""

from typing import NamedTuple

import numpy as np
from scipy import special

from estimators.counts import Floats
from estimators.methods.auto.model import Model, RatePrior
from estimators.methods.auto.posterior import Draws
from estimators.methods.auto.rows import Rows
from estimators.mixtures import Mixture

RUN = 16_384
"""So many pairs of a row and a draw stay in the processor's cache."""
COMPONENTS = 1024
"""About so many components are afforded for all of a league's players together."""
FEWEST_STRATA, MOST_STRATA = 4, 24


class Updates(NamedTuple):
    """A posterior for each case. The axes are: ordinary or outlier, the draw, and the row."""

    prior: RatePrior
    usual_strength: Floats
    """M for an ordinary player with no past. It lacks the first axis."""
    strength: Floats
    share: Floats
    """The posterior probability of each. For a row they add up to 1."""
    mean: Floats
    variance: Floats


class Averaged(NamedTuple):
    """For each row, the one prior that gives the same estimate as the whole average.

    The estimate is (total + strength·mean) / (trials + strength).
    """

    mean: Floats
    """The prior's."""
    strength: Floats
    peers: Floats
    past_weight: Floats
    explained: Floats
    log_usual_strength: Floats
    """The mean of log M for an ordinary player with no past."""
    posterior_variance: Floats
    chance_of_outlier: Floats


def update(model: Model, rows: Rows, draws: Draws) -> Updates:
    """Bayes' rule for each row, under each draw."""
    prior = model.rate_prior(rows, model.predictors(rows, draws.values))
    strength = model.strengths(prior)
    # Luck decides which records are seen, but a record says the same whatever made it stop.
    with np.errstate(divide="ignore", invalid="ignore"):
        ordinary, outlier = model.log_joint(rows, prior, strength)
    is_outlier = special.expit(outlier - ordinary)
    is_outlier = np.where(rows.trials > 0, is_outlier, prior.share_of_outliers)
    share = draws.weights[:, None] * np.stack([1 - is_outlier, is_outlier])

    family = model.link.family
    found = family.update(rows.total, rows.trials, prior.mean, strength, prior.dispersion)
    usual_strength = strength[0] * (1 - prior.explained)
    return Updates(prior, usual_strength, found.strength, share, found.mean, found.variance)


def average(model: Model, rows: Rows, draws: Draws) -> Averaged:
    """Sum up each row's posteriors, a run of rows at a time."""
    runs = rows.runs(max(RUN // len(draws.weights), 256))
    parts = [_average(run, update(model, run, draws), draws) for run in runs]
    return Averaged(*np.hstack(parts))


def _average(rows: Rows, found: Updates, draws: Draws) -> Averaged:
    """The estimate is Σ share·(H + M·μ)/(N + M), which is H·Σ share/(N + M) plus the priors' part.

    So the equivalent prior has 1/(N + strength) = Σ share/(N + M), and its mean is that of the μ,
    weighted by share·M/(N + M).
    """
    prior = found.prior
    per_trial = found.share / (rows.trials + found.strength)
    # What each draw's prior mean, and the peers within it, weigh in the estimate.
    on_prior = (per_trial * found.strength).sum(axis=0)
    on_peers = on_prior * (1 - prior.past_weight)
    prior_weight, peers_weight = on_prior.sum(axis=0), on_peers.sum(axis=0)
    return Averaged(
        mean=(on_prior * prior.mean).sum(axis=0) / prior_weight,
        strength=prior_weight / per_trial.sum(axis=(0, 1)),
        peers=(on_peers * prior.peers).sum(axis=0) / peers_weight,
        past_weight=1 - peers_weight / prior_weight,
        explained=draws.weights @ prior.explained,
        log_usual_strength=draws.weights @ np.log(found.usual_strength),
        posterior_variance=_merged(found.share, found.mean, found.variance)[2],
        chance_of_outlier=found.share[1].sum(axis=0),
    )


def mixture(model: Model, rows: Rows, draws: Draws, players: int) -> Mixture:
    """Each row's posterior as a few components, which keep its skewness and its long tails.

    Draws that give a player's prior a similar variance give similar posteriors, so each stratum of
    them is merged into one component. The outliers' make one more. Fewer `players` get more strata.
    """
    found = update(model, rows, draws)
    order = np.argsort(found.prior.variance, axis=0, kind="stable")
    weights = draws.weights[order]
    # Each draw's place in that order, from 0 to 1. The strata are narrower towards both ends.
    place = np.empty(order.shape)
    np.put_along_axis(place, order, np.cumsum(weights, axis=0) - weights / 2, axis=0)
    strata = int(np.clip(COMPONENTS // players, FEWEST_STRATA, MOST_STRATA))
    edges = (1 - np.cos(np.pi * np.arange(1, strata) / strata)) / 2
    stratum = np.searchsorted(edges, place)

    ordinary = [
        _merged(found.share[0] * (stratum == each), found.mean[0], found.variance[0])
        for each in range(strata)
    ]
    outlier = _merged(found.share[1], found.mean[1], found.variance[1])
    return Mixture(model.link.family, *np.stack([*ordinary, outlier], axis=1))


def _merged(share: Floats, means: Floats, variances: Floats) -> Floats:
    """Three rows: the total share of these posteriors, and their mixture's mean and variance.

    The last axis is the row, and all the others are merged.
    """
    axes = tuple(range(share.ndim - 1))
    share = np.maximum(share, 1e-200)
    total = share.sum(axis=axes)
    share /= total
    mean = (share * means).sum(axis=axes)
    variance = (share * (variances + (means - mean) ** 2)).sum(axis=axes)
    return np.array([total, mean, np.maximum(variance, 1e-300)])
