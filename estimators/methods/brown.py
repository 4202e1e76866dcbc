"""The estimators of Brown's (2008) field test, and two of their successors.

Each treats a record as a normal mean Xᵢ of known variance vᵢ. For proportions, Xᵢ is
arcsin √((H + ¼)/(N + ½)); `normal_scale` has the other families.
"""

from itertools import pairwise

import numpy as np

from estimators import stein
from estimators.counts import CannotFit, Counts, Floats, Indices
from estimators.normal_prior import AveragedPrior, Marginal, as_rates, posterior_mean
from estimators.scales import normal_scale
from estimators.search import best_variance
from estimators.workings import Shrinkage

MAX_RECORDS = 25_000


def james_stein(counts: Counts) -> Shrinkage:
    """μ + (1 − (K − 3)/Σ((Xᵢ − μ)²/vᵢ))₊·(Xᵢ − μ), where μ is the mean weighted by 1/vᵢ."""
    scale = normal_scale(counts)
    fitted = stein.james_stein(scale.observed, scale.variance, centre="estimate")
    parameters = {"centre": fitted.centre, "factor": fitted.factor}
    return as_rates(scale, fitted.estimate, fitted.factor, parameters, floored=fitted.factor == 0)


def eb_moments(counts: Counts) -> Shrinkage:
    """τ² by the method of moments, and then μ(τ²). One step, as in the paper."""
    scale = normal_scale(counts)
    tau2 = max(float(scale.observed.var(ddof=1) - scale.variance.mean()), 0.0)
    return posterior_mean(scale, stein.weighted_centre(scale.observed, scale.variance, tau2), tau2)


def eb_ml(counts: Counts) -> Shrinkage:
    """μ and τ² by maximum likelihood in Xᵢ ~ N(μ, τ² + vᵢ)."""
    scale = normal_scale(counts)
    marginal = Marginal.of(scale)
    tau2 = best_variance(marginal.deviance, marginal.negligible_tau2, 4 * scale.max_tau2)
    return posterior_mean(scale, marginal.centre(tau2), tau2)


def harmonic(counts: Counts) -> Shrinkage:
    """The posterior mean averaged over flat priors on μ and τ²."""
    scale = normal_scale(counts)
    # With four players the tail falls only as 1/τ, so "infinity" has to be far away.
    return AveragedPrior.of(scale, 1e16 * scale.max_tau2).on(scale)


def sure(counts: Counts) -> Shrinkage:
    """μ and τ² minimise Stein's unbiased risk estimate (Xie, Kou and Brown, 2012).

    The risk is Σ[bᵢ²(Xᵢ − μ)² + vᵢ(1 − 2bᵢ)], where bᵢ = vᵢ/(τ² + vᵢ).
    """
    scale = normal_scale(counts)
    marginal = Marginal.of(scale)
    size, v = marginal.size, marginal.variance

    def centre_and_risk(tau2: float) -> tuple[float, float]:
        b = v / (tau2 + v)
        centre, squares = marginal.least_squares(b**2)
        # Relative to the MLE's risk, so that rounding means the same at any number of trials.
        return centre, float((squares + (size * v * (1 - 2 * b)).sum()) / (size * v).sum())

    tau2 = best_variance(
        lambda t: centre_and_risk(t)[1], marginal.negligible_tau2, 4 * scale.max_tau2
    )
    return posterior_mean(scale, centre_and_risk(tau2)[0], tau2)


def npeb(counts: Counts) -> Shrinkage:
    """Tweedie's formula, Xᵢ + vᵢ·gᵢ′(Xᵢ)/gᵢ(Xᵢ), with a kernel estimate of each density gᵢ.

    gᵢ(x) sums normal densities at x − Xₖ, with the variances (1 + h)·max(vₖ, vᵢ) − vₖ, over the
    players k who have vₖ < (1 + h)·vᵢ.
    """
    # Players with the same record get the same estimate. NumPy sorts complex numbers far faster
    # than rows, so each pair of trials and successes is packed into one.
    records, first, record_of, repeats = np.unique(
        counts.trials + 1j * counts.successes,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    if len(records) > MAX_RECORDS:
        raise CannotFit(
            f"it compares every record with every other, so it takes at most {MAX_RECORDS:,} "
            f"distinct pairs of successes and trials, not {len(records):,}"
        )
    scale = normal_scale(counts)
    x, v, trials = scale.observed[first], scale.variance[first], counts.trials[first]
    h = 0.25 if len(counts) > 200 else 0.30
    shrunk = np.empty_like(x)
    # The records are in order of trials, and those with equal trials share one gᵢ.
    _, starts = np.unique(trials, return_index=True)
    for start, end in pairwise([*starts, len(x)]):
        # vₖ < (1 + h)vᵢ, stated in trials so that rounding cannot decide an exact tie.
        near = slice(np.searchsorted(trials * (1 + h), trials[start] * (1 + 1e-13)), None)
        variances = (1 + h) * np.maximum(v[near], v[start]) - v[near]
        slope = _log_density_slope(x[start:end], x[near], variances, repeats[near])
        shrunk[start:end] = x[start:end] + v[start] * slope
    shrunk = shrunk[record_of]
    return Shrinkage(
        scale.to_rate(shrunk),
        parameters={"bandwidth": h},
        clipped=scale.count_clipped(shrunk),
        scale=scale.name,
    )


def _log_density_slope(x: Floats, means: Floats, variances: Floats, weights: Indices) -> Floats:
    """g′(x)/g(x), where g is a mixture of normal densities."""
    precision = 1 / variances
    height = weights * np.sqrt(precision)
    slopes = []
    # A few values of x at a time, to bound the memory.
    for block in np.array_split(x, len(x) // 64 + 1):
        gap = means - block[:, None]
        # Terms below e⁻²⁰⁰ cannot matter, and underflow is slow.
        density = height * np.exp(np.maximum(-0.5 * precision * gap**2, -200))
        slopes.append((density * gap) @ precision / density.sum(axis=1))
    return np.concatenate(slopes)


def group_linear(counts: Counts) -> Shrinkage:
    """Shrink within bins of similar variance (Weinstein, Ma, Brown and Zhang, 2018).

    log v is cut into ⌊K^⅓⌋ bins of equal width. In a bin of n players whose X have the variance s²,
    each moves towards the bin's mean by the share min(1, a·v̄/s²).
    Here a = (1 − 2·(max v/v̄)/(n − 1))₊.
    """
    scale = normal_scale(counts)
    x, v = scale.observed, scale.variance
    bins = int(np.cbrt(len(counts)) + 1e-9)
    position = np.log(v / v.min())
    # Bins are closed above, as R's cut() has them, even for trials that fall exactly on an edge.
    group = np.maximum(position * bins / (position.max() or 1) - 1e-9, 0).astype(np.intp)

    size = np.maximum(np.bincount(group), 1)
    freedom = np.maximum(size - 1, 1)
    centre = (np.bincount(group, x) / size)[group]
    spread = np.bincount(group, (x - centre) ** 2) / freedom
    largest = np.zeros(len(size))
    np.maximum.at(largest, group, v)
    # a·v̄, which is zero in a bin of three players or fewer.
    noise = np.maximum(np.bincount(group, v) / size - 2 * largest / freedom, 0)
    pull = np.divide(noise, np.maximum(spread, noise), out=np.zeros(len(size)), where=noise > 0)
    weight = 1 - pull[group]
    estimate = scale.to_rate(stein.shrink(x, centre, weight))
    return Shrinkage(estimate, weight, {"bins": bins}, scale=scale.name)
