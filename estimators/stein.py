"""James–Stein theory for any normal means with known variances.

Xᵢ ~ N(θᵢ, σᵢ²), with the prior θᵢ ~ N(μ, τ²). Model 1 has σᵢ² = 1 and μ = 0, Model 2 has any
σᵢ², and Model 3 has any μ as well. Results are in the order of `x`, and variances that have
labels are matched to it by them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from estimators.counts import CannotFit, Floats
from estimators.labels import aligned, index_of, labelled


class Normal(NamedTuple):
    """A normal distribution for each observation."""

    mean: Floats
    variance: Floats


class SimulatedRisk(NamedTuple):
    """A mean loss and its standard error. Each is an array if an argument was."""

    risk: Any
    standard_error: Any


@dataclass(frozen=True)
class SteinEstimate:
    """The estimates μ + factor·(Xᵢ − μ), with the centre μ and the S² that gave the factor."""

    estimate: Floats
    centre: float
    factor: float
    sum_of_squares: float


def posterior(x: ArrayLike, tau2: float, variances: ArrayLike = 1, centre: float = 0) -> Normal:
    """θᵢ | Xᵢ ~ N(μ + λᵢ(Xᵢ − μ), λᵢσᵢ²), where λᵢ = τ²/(τ² + σᵢ²).

    Parameters
    ----------
    x : array or Series
        The observations Xᵢ.
    tau2, centre : float
        The prior's τ² and μ.
    variances : number, array or Series
        The σᵢ².

    Returns
    -------
    Normal
        Each posterior's `mean` and `variance`.

    Examples
    --------
    >>> posterior([2.0], tau2=3)
    Normal(mean=array([1.5]), variance=array([0.75]))
    """
    observed, noise = _checked(x, variances, tau2)
    weight = tau2 / (tau2 + noise)
    return Normal(shrink(observed, centre, weight), weight * noise)


def weighted_centre(x: ArrayLike, variances: ArrayLike, tau2: float = 0) -> float:
    """The maximum likelihood μ for a given τ². Brown (2008) takes τ² = 0.

    Parameters
    ----------
    x, variances, tau2
        As for `posterior`.

    Returns
    -------
    float
        The mean of `x`, weighted by 1/(τ² + σᵢ²).

    Examples
    --------
    >>> weighted_centre([0, 3], variances=[1, 2])
    1.0
    """
    observed, noise = _checked(x, variances, tau2)
    return float(np.average(observed, weights=1 / (tau2 + noise)))


def james_stein(
    x: ArrayLike,
    variances: ArrayLike = 1,
    centre: float | Literal["estimate"] = 0,
    positive_part: bool = True,
) -> SteinEstimate:
    """μ + (1 − (p − 2)/S²)(X − μ), where S² = Σ(Xᵢ − μ)²/σᵢ² (James and Stein, 1961).

    Parameters
    ----------
    x, variances
        As for `posterior`.
    centre : float or "estimate"
        μ, or Brown's weighted centre, which costs one dimension: p − 3.
    positive_part : bool
        Whether the factor stops at 0.

    Returns
    -------
    SteinEstimate
        The `estimate`, with its `centre`, `factor` and `sum_of_squares`.

    Examples
    --------
    >>> james_stein([1, 1, 1, 1]).estimate
    array([0.5, 0.5, 0.5, 0.5])
    """
    observed, noise = _checked(x, variances)
    if centre == "estimate":
        mu, dimensions_lost = weighted_centre(observed, noise), 3
    else:
        mu, dimensions_lost = float(centre), 2
    if len(observed) <= dimensions_lost:
        fewest = dimensions_lost + 1
        raise CannotFit(f"James–Stein needs at least {fewest} means, not {len(observed)}")
    constant = len(observed) - dimensions_lost
    return shrink_by_sum_of_squares(observed, noise, mu, constant, positive_part)


def shrink(observed: Floats, centre: Floats | float, weight: Floats | float) -> Floats:
    """Keep `weight` of each observation's distance from the centre."""
    # In place: for a million players, fresh arrays cost more than the arithmetic.
    shrunk = observed - centre
    shrunk *= weight
    shrunk += centre
    return shrunk


def shrink_by_sum_of_squares(
    observed: Floats,
    noise: Floats | float,
    centre: float,
    constant: int,
    positive_part: bool = True,
) -> SteinEstimate:
    """Shrink by the factor 1 − constant/S², the form that James–Stein and Efron–Morris share."""
    sum_of_squares = float(np.sum((observed - centre) ** 2 / noise))
    if positive_part and sum_of_squares <= constant:
        factor = 0.0
    elif sum_of_squares == 0:
        raise CannotFit("every observation is at the centre, where plain James–Stein is undefined")
    else:
        factor = 1 - constant / sum_of_squares
    return SteinEstimate(shrink(observed, centre, factor), centre, factor, sum_of_squares)


def risk(dimension: ArrayLike, norm: ArrayLike, positive_part: bool = False) -> Any:
    """E‖θ̂ − θ‖² of James–Stein in Model 1. The MLE's risk is the dimension.

    Parameters
    ----------
    dimension, norm : number or array
        p and ‖θ‖. Arrays are broadcast against each other.
    positive_part : bool
        Whether the factor stops at 0.

    Returns
    -------
    float or ndarray
        The exact risk, for each dimension and norm.

    Examples
    --------
    >>> risk([3, 10], 0).round(12)
    array([2., 2.])
    """
    return _at_each(_risk, 1, dimension, norm, positive_part)[0]


def simulated_risk(
    dimension: ArrayLike,
    norm: ArrayLike,
    positive_part: bool = False,
    draws: int = 10_000,
    seed: int = 0,
) -> SimulatedRisk:
    """The same risk as `risk`, from applying the estimator to seeded draws.

    Parameters
    ----------
    dimension, norm, positive_part
        As for `risk`.
    draws, seed : int
        For each dimension and norm.

    Returns
    -------
    SimulatedRisk
        The mean loss as `risk`, and its `standard_error`.
    """
    return SimulatedRisk(*_at_each(_simulate, 2, dimension, norm, positive_part, draws, seed))


def _at_each(
    function: Callable[..., Any], results: int, dimension: ArrayLike, norm: ArrayLike, *options: Any
) -> list[Any]:
    """Each of a function's results, as a float, or as an array over the dimensions and norms."""
    points = np.broadcast(dimension, norm)
    found = np.empty((points.size, results))
    for row, (p, length) in zip(found, points, strict=True):
        if p < 3 or p % 1 or not 0 <= length <= 1e4:
            raise ValueError(f"need dimension ≥ 3 and 0 ≤ norm ≤ 10,000, not {p} and {length}")
        row[:] = function(int(p), float(length), *options)
    return [each.reshape(points.shape) if points.ndim else each.item() for each in found.T]


def _risk(dimension: int, norm: float, positive_part: bool) -> float:
    """Stein's lemma gives p − E[(p − 2)²/‖X‖²], and ‖X‖² is a Poisson mixture of central χ²."""
    # ‖X‖² is χ² on p + 2J degrees of freedom, where J is Poisson with mean ‖θ‖²/2. The sum runs
    # over the values of J within 12 standard deviations, and a few more for a small mean.
    mean = norm**2 / 2
    reach = 12 * np.sqrt(mean) + 40
    j = np.arange(max(0, int(mean - reach)), int(mean + reach))
    poisson = special.softmax(special.xlogy(j, mean) - special.gammaln(j + 1))
    df, a = dimension + 2.0 * j, dimension - 2
    # Below ‖X‖² = cut the estimate is zero, and Stein's unbiased risk there is ‖X‖² − p.
    cut = a if positive_part else 0
    below = df * special.chdtr(df + 2, cut) - dimension * special.chdtr(df, cut)
    above = dimension * special.chdtrc(df, cut) - a**2 * special.chdtrc(df - 2, cut) / (df - 2)
    return float(poisson @ (below + above))


def _simulate(
    dimension: int, norm: float, positive_part: bool, draws: int, seed: int
) -> tuple[float, float]:
    """The mean loss over the draws, and its standard error."""
    # The risk depends only on ‖θ‖, so the true means may as well be equal.
    theta = norm / np.sqrt(dimension)
    x = np.random.default_rng(seed).normal(theta, size=(draws, dimension))
    factor = 1 - (dimension - 2) / np.sum(x**2, axis=1, keepdims=True)
    losses = np.sum((x * (factor.clip(0) if positive_part else factor) - theta) ** 2, axis=1)
    return losses.mean(), losses.std(ddof=1) / np.sqrt(draws)


def _checked(x: ArrayLike, variances: ArrayLike, tau2: float = 0) -> tuple[Floats, Floats]:
    """The observations and a variance for each, as arrays. Raises ValueError if any is invalid."""
    index = index_of(x := labelled(x))
    observed = np.asarray(aligned(x, index, "x"), dtype=np.float64)
    noise = np.asarray(aligned(variances, index, "variances"), dtype=np.float64)
    if observed.ndim != 1 or not observed.size or not np.isfinite(observed).all():
        raise ValueError("x must be a non-empty sequence of finite numbers")
    if noise.shape not in ((), observed.shape) or not ((noise > 0) & np.isfinite(noise)).all():
        raise ValueError("variances must be positive: one number, or one for each x")
    if not 0 <= tau2 < np.inf:
        raise ValueError(f"tau2 must be finite and at least 0, not {tau2}")
    return observed, np.broadcast_to(noise, observed.shape)
