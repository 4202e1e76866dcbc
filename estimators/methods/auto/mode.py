"""The mode of the hyperparameters' posterior, and Laplace's normal approximation around it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from estimators.counts import Floats, Indices
from estimators.methods.auto.design import Matrix
from estimators.methods.auto.model import RANDOM_EFFECTS, Model, Predictors, RatePrior, log_sum
from estimators.methods.auto.rows import Rows

MOST_STEPS, LONGEST_STEP = 100, 1.0
TOLERANCE = 1e-3
"""The search ends with a step whose square is this small, in posterior standard deviations."""
MARGIN = 5.0
"""How far a log evidence may yet rise, beyond three times what a quadratic predicts."""
NUDGE = 1e-3
"""The step of the finite differences."""


@dataclass(frozen=True)
class Laplace:
    """A normal approximation to the posterior of one model's parameters."""

    model: Model
    mode: Floats
    covariance: Floats
    """0 for a parameter that is fixed."""
    log_evidence: float
    """The log probability of the records under this model."""


class _Scoring(NamedTuple):
    """The log likelihood at some parameters, with its gradient and its expected information."""

    log_likelihood: float
    score: Floats
    information: Floats


class _Step(NamedTuple):
    """One move of the search."""

    change: Floats
    """What is added to each free parameter."""
    length: float
    """The size of the change, in posterior standard deviations."""
    pace: float
    """The largest share of Newton's step that the search was willing to take."""


def find_mode(
    model: Model, rows: Rows, start: Laplace | None = None, needed: float = -np.inf
) -> Laplace:
    """Find the posterior mode of a model's hyperparameters, and approximate the posterior there.

    The method is Fisher scoring, with Schall's (1991) update for the standard deviation of each
    set of random effects.

    Parameters
    ----------
    rows
        The records that the model is fitted to.
    start
        The fit of a similar model, at whose mode the search begins. Without it, the search begins
        at the prior means.
    needed
        The log evidence below which this model would be dropped. The search is given up once it
        is plainly going to stay below that, and the result is then short of the mode.
    """
    free = np.flatnonzero(model.prior_sd)
    matrix = rows.matrix[:, free]
    parameters = model.prior_mean.copy()
    if start is not None:
        free_in_both = (model.prior_sd > 0) & (start.model.prior_sd > 0)
        parameters[free_in_both] = start.mode[free_in_both]
    sd = model.prior_sd[free]
    covariance = np.zeros((len(free), len(free)))
    # Covariates that nearly repeat each other have large coefficients, which mostly cancel.
    longest = LONGEST_STEP * np.where(model.columns("numbers")[free], sd, 1)
    step = _Step(change=np.zeros(len(free)), length=0.0, pace=1.0)

    for _ in range(MOST_STEPS):
        scoring = _scoring(model, rows, parameters, free, matrix, covariance)
        covariance = posterior_covariance(scoring.information, sd)
        offset = (parameters - model.prior_mean)[free]
        gradient = scoring.score - offset / sd**2
        newton = covariance @ gradient
        step = _next_step(step, gradient, newton, longest)
        parameters[free] += step.change

        # A quadratic would gain this much more on the way to its mode.
        gain = gradient @ newton / 2
        log_prior = -np.sum((offset / sd) ** 2) / 2
        log_volume = np.linalg.slogdet(covariance / np.outer(sd, sd)).logabsdet / 2
        log_evidence = float(scoring.log_likelihood + log_prior + log_volume)
        if log_evidence + 3 * gain + MARGIN < needed:
            break

        last_sd, sd = sd, _learnt_sd(model, free, sd, offset + step.change, covariance)
        if gradient @ step.change + np.sum(np.log(sd / last_sd) ** 2) < TOLERANCE:
            break

    whole = np.zeros((len(parameters), len(parameters)))
    whole[np.ix_(free, free)] = covariance
    return Laplace(model, parameters, whole, log_evidence)


def _next_step(last: _Step, gradient: Floats, newton: Floats, longest: Floats) -> _Step:
    """Shorten Newton's step, so that no parameter changes by more than its entry in `longest`.

    The step is shortened further if the last one overshot the mode, which shows as a gradient
    that now points back against it.
    """
    overshot = gradient @ last.change < 0
    pace = last.pace / 2 if overshot else min(1.25 * last.pace, 1)
    share = pace / max(np.max(np.abs(newton) / longest), 1)
    newton_length = np.sqrt(max(float(gradient @ newton), 0))
    # After an overshoot the mode lies within the last step, however steep the slope is here.
    # It can be very steep: the likelihood of counts has a corner at φ = 1.
    if overshot and share * newton_length > last.length:
        share = last.length / newton_length
    return _Step(share * newton, share * newton_length, pace)


def posterior_covariance(information: Floats, prior_sd: Floats) -> Floats:
    """The inverse of the information plus the precisions of independent normal priors."""
    scale = np.outer(prior_sd, prior_sd)
    scaled = information * scale
    # The diagonal is padded a little, because trials in the billions make it all but singular.
    return np.asarray(np.linalg.inv(scaled + np.diag(1 + 1e-10 * scaled.diagonal())) * scale)


def _learnt_sd(
    model: Model, free: Indices, sd: Floats, effects: Floats, covariance: Floats
) -> Floats:
    """Each set's sum of squares over its degrees of freedom, with one more for the guess."""
    sd = sd.copy()
    freedom = 1 - covariance.diagonal() / sd**2
    for name in RANDOM_EFFECTS:
        own = model.design.terms[free] == name
        squares = np.sum(effects[own] ** 2) + model.terms[name].sd ** 2
        sd[own] = np.sqrt(squares / (freedom[own].sum() + 1))
    return sd


def _scoring(
    model: Model, rows: Rows, parameters: Floats, free: Indices, matrix: Matrix, covariance: Floats
) -> _Scoring:
    """By the chain rule: from the parameters to the predictors, to each prior, to the likelihood.

    `matrix` holds the design's `free` columns.
    """
    link = model.link
    moving, predictor = np.unique(model.predictor[free], return_inverse=True)
    priors = model.rate_prior(rows, _nudged(model.predictors(rows, parameters[None]), moving))
    prior = RatePrior(*(each[:1] for each in priors))

    # Each of these has a row for each moving predictor.
    slopes = {
        "mean": _slopes(link.family.link(priors.mean) / link.unit),
        "luck": _slopes(priors.luck),
        "variance": _slopes(np.log(priors.variance)),
        "dispersion": _slopes(np.log(priors.dispersion)),
    }
    variances = _record_variances(model, rows, priors)
    sd = np.sqrt(variances[0])
    names = [name for name, each in slopes.items() if each.any()]
    log_likelihood, by_name = _likelihood_slopes(model, rows, prior, sd, names)
    outlier_scores = by_name["outliers"] * _slopes(special.logit(priors.share_of_outliers))
    scores = rows.multiplicity * sum(
        (by_name[name] * slopes[name] for name in names), outlier_scores
    )

    # The information is that of a normal record with the same mean and variance.
    mean_slopes = (slopes["mean"] + slopes["luck"]) / sd
    log_variance_slopes = _slopes(np.log(variances))
    of_mean = _jacobian(matrix, predictor, mean_slopes * np.sqrt(rows.multiplicity))
    of_variance = _jacobian(matrix, predictor, log_variance_slopes * np.sqrt(rows.multiplicity / 2))
    information = of_mean.T @ of_mean + of_variance.T @ of_variance
    if not isinstance(information, np.ndarray):
        information = information.toarray()
    # A normal record is never an outlier, so the information on their share is the squared scores'.
    share = model.columns("outliers")[free]
    information[share, share] = rows.multiplicity @ by_name["outliers"] ** 2

    # As in REML, a variance gets back the degrees of freedom that fitting the means took from it.
    leverage = np.minimum((of_mean * (of_mean @ covariance)).sum(axis=1), 1)
    scores += leverage / 2 * log_variance_slopes
    score = (scores @ matrix)[predictor, np.arange(len(free))]
    return _Scoring(float(rows.multiplicity @ log_likelihood), score, information)


def _record_variances(model: Model, rows: Rows, priors: RatePrior) -> Floats:
    """On the link's scale: the prior's variance and the noise, less what luck has made a shift."""
    unit_noise = model.link.noise(priors.mean[0])
    variances = priors.variance + priors.dispersion * unit_noise / rows.trials
    # A proportion varies less than that, so much so that one trial says nothing of the spread.
    variances /= 1 - model.link.family.curvature * priors.variance / unit_noise
    return np.asarray(variances / (1 + priors.luck**2 / variances))


def _likelihood_slopes(
    model: Model, rows: Rows, prior: RatePrior, sd: Floats, names: list[str]
) -> tuple[Floats, dict[str, Floats]]:
    """Each record's log likelihood, and its slope in logit π and the named parts of its prior.

    The mean and the luck are nudged in proportion to the record's `sd`, so that the slopes are as
    accurate for a billion trials as for ten.
    """
    steps = {"mean": sd, "luck": sd, "variance": np.ones(1), "dispersion": np.ones(1)}
    nudges = {name: np.zeros((1 + len(names), len(step))) for name, step in steps.items()}
    for at, name in enumerate(names, start=1):
        nudges[name][at] = NUDGE * steps[name]
    nudged = prior._replace(
        mean=model.link.move(prior.mean, nudges["mean"]),
        peers=model.link.move(prior.peers, nudges["mean"]),
        luck=prior.luck + nudges["luck"],
        variance=prior.variance * np.exp(nudges["variance"]),
        dispersion=prior.dispersion * np.exp(nudges["dispersion"]),
    )
    ordinary, outlier = model.log_joint_as_seen(rows, nudged)
    logs = log_sum(ordinary, outlier)
    slopes = {name: slope / steps[name] for name, slope in zip(names, _slopes(logs), strict=True)}
    # As in any mixture, the slope in logit π is the chance of being an outlier, less π.
    slopes["outliers"] = np.exp(outlier[0] - logs[0]) - prior.share_of_outliers[0]
    return logs[0], slopes


def _nudged(predictors: Predictors, moving: Indices) -> Predictors:
    """The predictors, and below them a copy for each moving one in which it is nudged."""
    nudges = np.zeros((len(predictors), 1 + len(moving), 1))
    nudges[moving, 1 + np.arange(len(moving))] = NUDGE
    return Predictors(*(each + nudge for each, nudge in zip(predictors, nudges, strict=True)))


def _slopes(values: Floats) -> Floats:
    """Finite differences of the nudged copies from the first row."""
    return np.asarray((values[1:] - values[0]) / NUDGE)


def _jacobian(matrix: Matrix, predictor: Indices, slopes: Floats) -> Matrix:
    """The design matrix, with each entry multiplied by the slope in its column's predictor."""
    if isinstance(matrix, np.ndarray):
        return matrix * slopes[predictor].T
    entries = matrix.tocoo(copy=True)
    entries.data *= slopes[predictor[entries.col], entries.row]
    return entries.tocsr()
