"""Normal-prior estimators on the scale of Brown (2008): Xᵢ = arcsin √((H + ¼)/(N + ½))."""

from estimators import stein
from estimators.counts import Counts
from estimators.normal_prior import AveragedPrior, Marginal, as_rates, posterior_mean
from estimators.result import Shrinkage
from estimators.scales import arcsine_scale
from estimators.search import best_variance

# Angles lie in [0, π/2], so neither criterion can prefer a τ² beyond this.
MAX_TAU2 = 4.0


def james_stein(counts: Counts) -> Shrinkage:
    """Model 3 with the weighted centre, K − 3 and the positive part."""
    scale = arcsine_scale(counts)
    fitted = stein.james_stein(scale.observed, scale.variance, centre="estimate")
    parameters = {"centre": fitted.centre, "factor": fitted.factor}
    return as_rates(scale, fitted.estimate, fitted.factor, parameters, floored=fitted.factor == 0)


def eb_moments(counts: Counts) -> Shrinkage:
    """τ² by the method of moments, and then μ(τ²). One step, as in the paper."""
    scale = arcsine_scale(counts)
    tau2 = max(float(scale.observed.var(ddof=1) - scale.variance.mean()), 0.0)
    return posterior_mean(scale, stein.weighted_centre(scale.observed, scale.variance, tau2), tau2)


def eb_ml(counts: Counts) -> Shrinkage:
    """μ and τ² by maximum likelihood in Xᵢ ~ N(μ, τ² + vᵢ)."""
    scale = arcsine_scale(counts)
    marginal = Marginal.of(scale)
    tau2 = best_variance(marginal.deviance, marginal.negligible_tau2, MAX_TAU2)
    return posterior_mean(scale, marginal.centre(tau2), tau2)


def harmonic(counts: Counts) -> Shrinkage:
    """The posterior mean averaged over flat priors on μ and τ²."""
    scale = arcsine_scale(counts)
    # With four players the tail falls only as 1/τ, so "infinity" has to be far away.
    return AveragedPrior.of(scale, max_tau2=1e16).on(scale)


def sure(counts: Counts) -> Shrinkage:
    """μ and τ² minimise Stein's unbiased risk estimate (Xie, Kou and Brown, 2012)."""
    scale = arcsine_scale(counts)
    marginal = Marginal.of(scale)
    size, v = marginal.size, marginal.variance

    def centre_and_risk(tau2: float) -> tuple[float, float]:
        b = v / (tau2 + v)
        centre, squares = marginal.least_squares(b**2)
        # Relative to the MLE's risk, so that rounding means the same at any number of trials.
        return centre, float((squares + (size * v * (1 - 2 * b)).sum()) / (size * v).sum())

    tau2 = best_variance(lambda t: centre_and_risk(t)[1], marginal.negligible_tau2, MAX_TAU2)
    return posterior_mean(scale, centre_and_risk(tau2)[0], tau2)
