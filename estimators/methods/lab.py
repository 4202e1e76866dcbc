"""The lab's six estimators: the MLE, the mean, and two shrinkage rules on two scales each."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from estimators.counts import Counts, Floats
from estimators.normal_prior import posterior_mean
from estimators.scales import Scale, arcsine, arcsine_scale, rate_scale
from estimators.stein import shrink_by_sum_of_squares
from estimators.workings import Shrinkage


@dataclass(frozen=True)
class Formulas:
    """The constants on which the lab's two editions disagree."""

    players_offset: int
    """Efron–Morris shrinks by (K + players_offset)/S²."""
    arcsine_offsets: tuple[float, float]
    """The angle is arcsin √((H + a)/(N + b)) for these (a, b)."""


FORMULAS = {"typeset": Formulas(-1, (3 / 8, 3 / 4)), "handout": Formulas(+1, (1 / 2, 1 / 4))}


def mle(counts: Counts) -> Shrinkage:
    """Each player's own rate, Xᵢ."""
    return Shrinkage(counts.rate, 1.0, angle=partial(arcsine, counts.successes, counts.trials))


def mean(counts: Counts) -> Shrinkage:
    """The unweighted mean of the rates, X̄, for everyone."""
    centre = float(counts.rate.mean())
    estimate = np.full(len(counts), centre)
    return Shrinkage(estimate, 0.0, {"centre": centre}, angle=partial(_mean_angle, counts))


def _mean_angle(counts: Counts) -> Floats:
    return np.full(len(counts), arcsine(counts.successes, counts.trials).mean())


def efron_morris(scale: Scale, formulas: Formulas) -> Shrinkage:
    """Scale to unit variance, shrink towards the mean score, and scale back."""
    sd = np.sqrt(scale.variance)
    # c is 0 when nobody succeeds or everybody does, and then there is nothing to shrink.
    if scale.unit_variance == 0:
        return Shrinkage(scale.observed, 1.0, {"factor": 1.0})
    scores = scale.observed / sd
    constant = len(scores) + formulas.players_offset
    fitted = shrink_by_sum_of_squares(scores, 1, float(scores.mean()), constant)
    shrunk = sd * fitted.estimate
    return Shrinkage(
        scale.to_rate(shrunk),
        fitted.factor,
        {"centre": fitted.centre, "sum_of_squares": fitted.sum_of_squares, "factor": fitted.factor},
        floored=fitted.factor == 0,
        clipped=scale.count_clipped(shrunk),
        scale=f"standardised {scale.name}",
    )


def empirical_bayes(scale: Scale) -> Shrinkage:
    """The posterior mean, with τ² the sample variance less the mean noise variance."""
    total = float(scale.observed.var(ddof=1))
    noise = float(scale.variance.mean())
    fitted = posterior_mean(scale, float(scale.observed.mean()), max(total - noise, 0.0))
    return replace(fitted, parameters={**fitted.parameters, "total": total, "noise": noise})


def em1(counts: Counts, formulas: Formulas) -> Shrinkage:
    """Efron–Morris on the rates Xᵢ, whose variance is taken as X̄(1 − X̄)/Nᵢ."""
    return efron_morris(rate_scale(counts), formulas)


def em2(counts: Counts, formulas: Formulas) -> Shrinkage:
    """Efron–Morris on the angles, whose variance is 1/(4Nᵢ)."""
    return efron_morris(arcsine_scale(counts, formulas.arcsine_offsets), formulas)


def eb1(counts: Counts) -> Shrinkage:
    """Empirical Bayes on the rates Xᵢ, whose variance is taken as X̄(1 − X̄)/Nᵢ."""
    return empirical_bayes(rate_scale(counts))


def eb2(counts: Counts, formulas: Formulas) -> Shrinkage:
    """Empirical Bayes on the angles, whose variance is 1/(4Nᵢ)."""
    return empirical_bayes(arcsine_scale(counts, formulas.arcsine_offsets))
