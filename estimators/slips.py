"""The estimators as a student writes them, with any of the usual slips put in on purpose.

`estimators.check` explains a wrong answer by finding the slips that reproduce it. The advice says
what is wrong, and gives away no formula that the lab leaves for the student to derive.
"""

from collections.abc import Collection

import numpy as np

from estimators.counts import Floats
from estimators.methods.lab import FORMULAS, Formulas
from estimators.scales import BROWN_OFFSETS, arcsine

NO_POSITIVE_PART = "no positive part"
POOLED_MEAN = "the pooled mean"
OWN_VARIANCE = "each player's own variance"
POPULATION_VARIANCE = "the population variance"
MEAN_TRIALS = "c/mean(N)"
NOISE_KEPT = "no noise subtracted"
WEIGHT_REVERSED = "the weight reversed"
VARIANCE_FOR_SUM = "the sample variance for S²"
MEAN_FOR_SUM = "the mean square for S²"
NOT_STANDARDISED = "no standardising"
NOT_SCALED_BACK = "no scaling back"
TRIALS_ABOVE = "N/4 for 1/(4N)"
NO_FOUR = "1/N for 1/(4N)"
VARIANCE_FOR_SD = "a variance for a standard deviation"
SD_FOR_VARIANCE = "a standard deviation for a variance"
NO_WAY_BACK = "no sin²"
NO_SQUARE = "half the way back"

_ADVICE = {
    NO_POSITIVE_PART: "it lacks the positive part: a negative factor or τ² must become 0",
    POOLED_MEAN: "it divides all the successes by all the trials, where X̄ is the plain mean of "
    "the players' rates",
    OWN_VARIANCE: "it gives each player the variance X(1 − X)/N, where one c serves everyone",
    POPULATION_VARIANCE: "it uses the population variance: divide by K − 1, with ddof=1",
    MEAN_TRIALS: "it takes the mean noise to be c/mean(N), where the mean of c/N is meant",
    NOISE_KEPT: "its τ² is the whole sample variance, which includes the noise",
    WEIGHT_REVERSED: "it gives the mean the weight that belongs to the player's own record",
    VARIANCE_FOR_SUM: "its S² is a variance, where a sum of squares is meant",
    MEAN_FOR_SUM: "its S² is a mean of squares, where a sum of squares is meant",
    NOT_STANDARDISED: "it shrinks the observations without first dividing each by its standard "
    "deviation",
    NOT_SCALED_BACK: "it leaves the shrunken scores standardised, and must undo that scaling",
    TRIALS_ABOVE: "an angle's variance is 1 / (4 * trials), and it has 1 / 4 * trials, which "
    "Python reads as trials / 4",
    NO_FOUR: "it takes an angle's variance to be 1/N, where 1/(4N) is meant",
    VARIANCE_FOR_SD: "it divides by each variance, where its square root is meant",
    SD_FOR_VARIANCE: "it uses the noise's standard deviation, where its variance is meant",
    NO_WAY_BACK: "it returns angles, which must be turned back into rates",
    NO_SQUARE: "it undoes the arcsine but not the square root",
}
_OFFSETS = {
    "arcsin √((H + 3/8)/(N + 3/4))": FORMULAS["typeset"].arcsine_offsets,
    "arcsin √((H + 1/2)/(N + 1/4))": FORMULAS["handout"].arcsine_offsets,
    "arcsin √((H + 1/4)/(N + 1/2))": BROWN_OFFSETS,
    "arcsin √(H/N)": (0, 0),
}
_CONSTANTS = {"K + 1": 1, "K − 1": -1, "K − 2": -2, "K − 3": -3}

_ON_RATES = (POOLED_MEAN, OWN_VARIANCE)
_ON_ANGLES = (*_OFFSETS, TRIALS_ABOVE, NO_FOUR, NO_WAY_BACK, NO_SQUARE)
_OF_FACTOR = (*_CONSTANTS, VARIANCE_FOR_SUM, MEAN_FOR_SUM, NO_POSITIVE_PART)
_OF_SCORES = (NOT_STANDARDISED, VARIANCE_FOR_SD, NOT_SCALED_BACK)
_OF_PRIOR = (
    POPULATION_VARIANCE,
    MEAN_TRIALS,
    NOISE_KEPT,
    SD_FOR_VARIANCE,
    WEIGHT_REVERSED,
    NO_POSITIVE_PART,
)
USUAL_SLIPS = {
    "mean": (POOLED_MEAN,),
    "em1": (*_ON_RATES, *_OF_SCORES, *_OF_FACTOR),
    "em2": (*_ON_ANGLES, *_OF_SCORES, *_OF_FACTOR),
    "eb1": (*_ON_RATES, *_OF_PRIOR),
    "eb2": (*_ON_ANGLES, *_OF_PRIOR),
    "james-stein": (*_ON_ANGLES, *_OF_FACTOR),
    "eb-moments": (*_ON_ANGLES, *_OF_PRIOR),
}
"""For each method, the slips that are worth trying."""


def with_slips(
    method: str, formulas: str, slips: Collection[str], successes: Floats, trials: Floats
) -> Floats:
    """The rates that a method in `USUAL_SLIPS` gives when it is written with these slips."""
    used = _constants_used(method, formulas, slips)
    rates = successes / trials
    mean_rate = successes.sum() / trials.sum() if POOLED_MEAN in slips else rates.mean()
    if method == "mean":
        return np.full(len(rates), mean_rate)

    is_on_angles = method not in ("em1", "eb1")
    if is_on_angles:
        observed = arcsine(successes, trials, used.arcsine_offsets)
        variance = _angle_variance(trials, slips)
    else:
        rate = rates if OWN_VARIANCE in slips else mean_rate
        observed, variance = rates, rate * (1 - rate) / trials
    if VARIANCE_FOR_SD in slips:
        variance = variance**2
    if SD_FOR_VARIANCE in slips:
        variance = np.sqrt(variance)

    if method in ("em1", "em2"):
        shrunk = _efron_morris(observed, variance, used.players_offset, slips)
    elif method == "james-stein":
        shrunk = _james_stein(observed, variance, used.players_offset, slips)
    else:
        tau2 = _prior_variance(observed, variance, trials, slips)
        weights = 1 / (tau2 + variance) if method == "eb-moments" else None
        centre = np.average(observed, weights=weights) if is_on_angles else mean_rate
        shrunk = _posterior_mean(observed, variance, centre, tau2, slips)
    return _as_rates(shrunk, slips) if is_on_angles else shrunk


def advice(slip: str, method: str, formulas: str) -> str:
    """What a slip is, as a clause about the student's function."""
    if slip in _ADVICE:
        return _ADVICE[slip]
    right_for = [name for name in FORMULAS if slip in _written_out(_intended(method, name))]
    edition = "".join(f" (right for formulas={name!r})" for name in right_for)
    constant, transform = _written_out(_intended(method, formulas))
    if slip in _OFFSETS:
        return f"it uses another arcsine, {slip}{edition}, where {transform} is meant"
    return f"it uses {slip}{edition}, where {constant} is meant"


def _intended(method: str, formulas: str) -> Formulas:
    if method in ("james-stein", "eb-moments"):
        return Formulas(-3, BROWN_OFFSETS)
    return FORMULAS[formulas]


def _constants_used(method: str, formulas: str, slips: Collection[str]) -> Formulas:
    intended = _intended(method, formulas)
    constant = next((_CONSTANTS[s] for s in slips if s in _CONSTANTS), intended.players_offset)
    offsets = next((_OFFSETS[s] for s in slips if s in _OFFSETS), intended.arcsine_offsets)
    return Formulas(constant, offsets)


def _written_out(formulas: Formulas) -> tuple[str, str]:
    """The constant of the factor and the arcsine transform, as the slips are named."""
    constant = next(name for name, k in _CONSTANTS.items() if k == formulas.players_offset)
    transform = next(name for name, ab in _OFFSETS.items() if ab == formulas.arcsine_offsets)
    return constant, transform


def _angle_variance(trials: Floats, slips: Collection[str]) -> Floats:
    if TRIALS_ABOVE in slips:
        return trials / 4
    return 1 / trials if NO_FOUR in slips else 1 / (4 * trials)


def _efron_morris(
    observed: Floats, variance: Floats, constant: int, slips: Collection[str]
) -> Floats:
    sd = 1.0 if NOT_STANDARDISED in slips else np.sqrt(variance)
    scores = observed / sd
    residuals = scores - scores.mean()
    shrunk: Floats = scores.mean() + _factor(residuals, constant, slips) * residuals
    return shrunk if NOT_SCALED_BACK in slips else sd * shrunk


def _james_stein(
    observed: Floats, variance: Floats, constant: int, slips: Collection[str]
) -> Floats:
    centre = float(np.average(observed, weights=1 / variance))
    factor = _factor((observed - centre) / np.sqrt(variance), constant, slips)
    return centre + factor * (observed - centre)


def _factor(residuals: Floats, constant: int, slips: Collection[str]) -> float:
    """1 − (K + constant)/S²."""
    players = len(residuals)
    sum_of_squares = float(np.sum(residuals**2))
    if VARIANCE_FOR_SUM in slips:
        sum_of_squares /= players - 1
    elif MEAN_FOR_SUM in slips:
        sum_of_squares /= players
    return _positive_part(1 - (players + constant) / sum_of_squares, slips)


def _prior_variance(
    observed: Floats, variance: Floats, trials: Floats, slips: Collection[str]
) -> float:
    """τ², the sample variance less the mean of the noise variances c/N."""
    total = observed.var(ddof=0 if POPULATION_VARIANCE in slips else 1)
    noise = np.mean(variance * trials) / trials.mean() if MEAN_TRIALS in slips else variance.mean()
    return _positive_part(float(total if NOISE_KEPT in slips else total - noise), slips)


def _posterior_mean(
    observed: Floats, variance: Floats, centre: float, tau2: float, slips: Collection[str]
) -> Floats:
    weight = tau2 / (tau2 + variance)
    if WEIGHT_REVERSED in slips:
        weight = 1 - weight
    return centre + weight * (observed - centre)


def _positive_part(value: float, slips: Collection[str]) -> float:
    return value if NO_POSITIVE_PART in slips else max(value, 0.0)


def _as_rates(angles: Floats, slips: Collection[str]) -> Floats:
    if NO_WAY_BACK in slips:
        return angles
    return np.sin(angles) if NO_SQUARE in slips else np.sin(angles) ** 2
