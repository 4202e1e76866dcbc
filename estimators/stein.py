"""James–Stein theory for any normal means with known variances.

Xᵢ ~ N(θᵢ, σᵢ²), with the prior θᵢ ~ N(μ, τ²). Model 1 has σᵢ² = 1 and μ = 0, Model 2 has any
σᵢ², and Model 3 has any μ as well.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from estimators.counts import CannotFit, Floats


class Normal(NamedTuple):
    mean: Floats
    variance: Floats


class SimulatedRisk(NamedTuple):
    risk: float
    standard_error: float


@dataclass(frozen=True)
class SteinEstimate:
    estimate: Floats
    centre: float
    factor: float
    sum_of_squares: float


def posterior(x: ArrayLike, tau2: float, variances: ArrayLike = 1, centre: float = 0) -> Normal:
    """θᵢ | Xᵢ ~ N(μ + λᵢ(Xᵢ − μ), λᵢσᵢ²), where λᵢ = τ²/(τ² + σᵢ²).

    >>> posterior([2.0], tau2=3)
    Normal(mean=array([1.5]), variance=array([0.75]))
    """
    observed, noise = _checked(x, variances, tau2)
    weight = tau2 / (tau2 + noise)
    return Normal(shrink(observed, centre, weight), weight * noise)


def weighted_centre(x: ArrayLike, variances: ArrayLike, tau2: float = 0) -> float:
    """The maximum likelihood μ for a given τ². Brown (2008) takes τ² = 0.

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

    `centre="estimate"` uses Brown's weighted centre, which costs one dimension: p − 3.

    >>> james_stein([1, 1, 1, 1]).estimate
    array([0.5, 0.5, 0.5, 0.5])
    """
    observed, noise = _checked(x, variances)
    if centre == "estimate":
        mu, spent = weighted_centre(observed, noise), 3
    else:
        mu, spent = float(centre), 2
    if len(observed) <= spent:
        raise CannotFit(f"James–Stein needs at least {spent + 1} means, not {len(observed)}")
    return shrink_by_sum_of_squares(observed, noise, mu, len(observed) - spent, positive_part)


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


def risk(dimension: int, norm: float, positive_part: bool = False) -> float:
    """E‖θ̂ − θ‖² of James–Stein in Model 1 at ‖θ‖ = norm. The MLE's risk is the dimension.

    Stein's lemma gives p − E[(p − 2)²/‖X‖²], and ‖X‖² is a Poisson mixture of central χ².

    >>> round(risk(10, 0), 12)
    2.0
    """
    _check_risk_arguments(dimension, norm)
    half = norm**2 / 2
    reach = 12 * np.sqrt(half) + 40
    j = np.arange(max(0, int(half - reach)), int(half + reach))
    poisson = special.softmax(special.xlogy(j, half) - special.gammaln(j + 1))
    df, a = dimension + 2.0 * j, dimension - 2
    # Below ‖X‖² = cut the estimate is zero, and Stein's unbiased risk there is ‖X‖² − p.
    cut = a if positive_part else 0
    below = df * special.chdtr(df + 2, cut) - dimension * special.chdtr(df, cut)
    above = dimension * special.chdtrc(df, cut) - a**2 * special.chdtrc(df - 2, cut) / (df - 2)
    return float(poisson @ (below + above))


def simulated_risk(
    dimension: int, norm: float, positive_part: bool = False, draws: int = 10_000, seed: int = 0
) -> SimulatedRisk:
    """The same risk as `risk`, from applying `james_stein` to seeded draws."""
    _check_risk_arguments(dimension, norm)
    theta = np.full(dimension, norm / np.sqrt(dimension))
    rng = np.random.default_rng(seed)
    estimates = (james_stein(rng.normal(theta), positive_part=positive_part) for _ in range(draws))
    losses = np.array([np.sum((each.estimate - theta) ** 2) for each in estimates])
    return SimulatedRisk(float(losses.mean()), float(losses.std(ddof=1) / np.sqrt(draws)))


def _check_risk_arguments(dimension: int, norm: float) -> None:
    if dimension < 3 or not 0 <= norm <= 1e4:
        raise ValueError(f"need dimension ≥ 3 and 0 ≤ norm ≤ 10,000, not {dimension} and {norm}")


def _checked(x: ArrayLike, variances: ArrayLike, tau2: float = 0) -> tuple[Floats, Floats]:
    observed = np.asarray(x, dtype=np.float64)
    noise = np.asarray(variances, dtype=np.float64)
    if observed.ndim != 1 or not observed.size or not np.isfinite(observed).all():
        raise ValueError("x must be a non-empty sequence of finite numbers")
    if noise.shape not in ((), observed.shape) or not ((noise > 0) & np.isfinite(noise)).all():
        raise ValueError("variances must be positive: one number, or one for each x")
    if not 0 <= tau2 < np.inf:
        raise ValueError(f"tau2 must be finite and at least 0, not {tau2}")
    return observed, np.broadcast_to(noise, observed.shape)
