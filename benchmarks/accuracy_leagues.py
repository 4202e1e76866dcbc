"""Simulated leagues of every family and size, whose true rates are known.

The tests draw from here too. The draws use none of the estimator's own code.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from estimators.counts import Counts, Covariate, Floats, Record
from estimators.families import BINOMIAL, NORMAL, POISSON
from estimators.fitting import fit_seasons

KINDS = "Proportions", "Counts", "Effects", "Means", "Skewed means"
SIZES = 6, 12, 50, 300, 1000
SHARE_OF_OUTLIERS = 0.08
SLOPE = -0.03


class League(NamedTuple):
    counts: Counts
    truth: Floats


class Result(NamedTuple):
    coverage: float
    """Of the 95% intervals."""
    error: float
    """The squared error of the estimates, over that of the raw rates."""


def score(leagues: Iterable[League]) -> Result:
    """Fit `auto` to each league, with its default settings."""
    errors, covered = np.zeros(2), []
    for counts, truth in leagues:
        fit = fit_seasons([Record(counts)], "auto")
        errors += [np.sum((each - truth) ** 2) for each in (fit.estimate, counts.rate)]
        lower, upper = fit.interval
        covered.append((lower <= truth) & (truth <= upper))
    return Result(float(np.mean(np.concatenate(covered))), errors[0] / errors[1])


def ordinary_league(kind: str, units: int, sparse: bool, outliers: bool, seed: int) -> League:
    """True rates are normal on the link's scale, which is not the model's own prior.

    A sparse record holds about half an event, or two measurements; any other holds 30 or so.
    The spread differs from league to league. An outlier lies 4 to 6 spreads from the centre.
    """
    rng = np.random.default_rng([seed, units])
    spread = rng.uniform(0.3, 0.7) if sparse else rng.uniform(0.1, 0.4)
    effect = rng.normal(0, spread, units)
    if outliers:
        count = max(round(SHARE_OF_OUTLIERS * units), 1)
        effect[:count] = spread * rng.uniform(4, 6, count) * rng.choice([-1, 1], count)
    size = rng.lognormal(0, 0.8, units)

    if kind == "Proportions":
        rate, trials = (0.05, 10) if sparse else (0.2, 150)
        truth = special.expit(special.logit(rate) + effect)
        return League(_binomial(rng, truth, np.ceil(trials * size)), truth)
    if kind == "Counts":
        truth = np.exp(effect)
        return League(_poisson(rng, truth, (0.5 if sparse else 30) * size), truth)
    measurements = np.ceil((1.5 if sparse else 30) * size)
    if kind == "Effects":
        return League(_effects(rng, effect, measurements**-0.5), effect)
    if kind == "Means":
        return League(_means(rng, effect, measurements, skewed=False), effect)
    truth = 20 * np.exp(effect)
    return League(_means(rng, truth, measurements, skewed=True), truth)


def league_from_the_model(kind: str, units: int, seed: int) -> League:
    """True rates come from the mixture in docs/model.md, and σ (up to 1) and π from theirs."""
    rng = np.random.default_rng([seed, units])
    variance = np.full(units, np.exp(2 * min(rng.normal(-1, 1.2), 0)))
    is_outlier = rng.random(units) < special.expit(rng.normal(special.logit(0.01), 1))
    variance[is_outlier] = 25 * variance[is_outlier] + 0.5**2
    size = rng.lognormal(0, 0.8, units)

    if kind == "Proportions":
        truth = rng.beta(1 / (0.8 * variance), 1 / (0.2 * variance)).clip(1e-12, 1 - 1e-12)
        return League(_binomial(rng, truth, np.ceil(150 * size)), truth)
    if kind == "Counts":
        truth = rng.gamma(1 / variance, variance)
        return League(_poisson(rng, truth, 30 * size), truth)
    measurements = np.ceil(30 * size)
    if kind == "Skewed means":
        truth = 20 * rng.lognormal(-np.log1p(variance) / 2, np.sqrt(np.log1p(variance)))
        return League(_means(rng, truth, measurements, skewed=True), truth)
    truth = rng.normal(0, np.sqrt(variance))
    if kind == "Effects":
        return League(_effects(rng, truth, measurements**-0.5), truth)
    return League(_means(rng, truth, measurements, skewed=False), truth)


def cut_after_bad_runs(seed: int) -> League:
    """Trials follow luck alone: a rate under 0.21 so far makes a cut nine times as likely."""
    rng = np.random.default_rng(seed)
    truth, playing = rng.normal(0.25, 0.015, 300), np.ones(300, bool)
    made, tried = np.zeros((2, 300))
    for _ in range(25):
        made += playing * rng.binomial(20, truth)
        tried += playing * 20
        playing &= rng.random(300) > np.where(made / tried < 0.21, 0.35, 0.04)
    return League(Counts(made, tried), truth)


def thirteen_studies(seed: int) -> Counts:
    """Like the BCG trials: the effect falls by `SLOPE` for each degree of latitude."""
    rng = np.random.default_rng(seed)
    latitude = rng.uniform(13, 55, 13)
    truth = rng.normal(0.25 + SLOPE * latitude, 0.28)
    studies = _effects(rng, truth, rng.uniform(0.06, 0.7, 13))
    return replace(studies, covariates=latitude[:, None], columns=(Covariate("latitude"),))


def slope_of_studies(seeds: Iterable[int]) -> tuple[float, float]:
    """The mean estimate of that slope over its true value, and the coverage of its interval."""
    fits = (fit_seasons([Record(thirteen_studies(seed))], "auto") for seed in seeds)
    rows = [fit.coefficients.loc["latitude"] for fit in fits if fit.coefficients is not None]
    estimate, lower, upper = np.transpose([row[["estimate", "lower", "upper"]] for row in rows])
    return estimate.mean() / SLOPE, np.mean((lower < SLOPE) & (upper > SLOPE))


def one_more_success(counts: Counts, players: Iterable[int]) -> tuple[float, float]:
    """Turn one failure into a success, for each of these players in turn.

    Gives the least change in the player's own estimate, and the largest in anyone else's. Both are
    in posterior standard deviations.
    """
    before = fit_seasons([Record(counts)], "auto")
    least_own, largest_other = np.inf, 0.0
    for player in players:
        successes = counts.successes.copy()
        successes[player] += 1
        after = fit_seasons([Record(replace(counts, successes=successes))], "auto")
        change = (after.estimate - before.estimate) / before.sd
        least_own = min(least_own, change[player])
        largest_other = max(largest_other, np.abs(np.delete(change, player)).max())
    return least_own, largest_other


def _binomial(rng: np.random.Generator, truth: Floats, trials: Floats) -> Counts:
    return Counts(rng.binomial(trials.astype(int), truth).astype(float), trials, family=BINOMIAL)


def _poisson(rng: np.random.Generator, truth: Floats, exposure: Floats) -> Counts:
    return Counts(rng.poisson(exposure * truth).astype(float), exposure, family=POISSON)


def _effects(rng: np.random.Generator, truth: Floats, se: Floats) -> Counts:
    counts = Counts(rng.normal(truth, se) / se**2, se**-2, family=NORMAL, dispersion=1.0)
    return replace(counts, has_standard_errors=True)


def _means(rng: np.random.Generator, truth: Floats, sizes: Floats, skewed: bool) -> Counts:
    """From single measurements, which are exponential or else normal with the variance 1."""
    player = np.repeat(np.arange(len(truth)), sizes.astype(int))
    values = rng.exponential(truth[player]) if skewed else rng.normal(truth[player])
    totals = np.bincount(player, values).astype(np.float64)
    scatter = np.bincount(player, (values - (totals / sizes)[player]) ** 2).astype(np.float64)
    return Counts(totals, sizes, family=NORMAL, scatter=scatter, rows=sizes)
