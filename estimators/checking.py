"""Whether a student's own code agrees with an estimator, and if not, which usual slip it has."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from estimators.counts import Floats, checked_counts
from estimators.families import BINOMIAL
from estimators.fitting import fit, method_of
from estimators.methods.lab import FORMULAS
from estimators.methods.own import BadEstimates, RateFunction, returned_rates
from estimators.scales import BROWN_OFFSETS, arcsine

TOLERANCE = 1e-6
"""Enough for rounding to six places, and for a different optimiser."""

OFFSETS = {
    "arcsin √((H + 3/8)/(N + 3/4))": FORMULAS["typeset"].arcsine_offsets,
    "arcsin √((H + 1/2)/(N + 1/4))": FORMULAS["handout"].arcsine_offsets,
    "arcsin √((H + 1/4)/(N + 1/2))": BROWN_OFFSETS,
    "arcsin √(H/N)": (0, 0),
}
CONSTANTS = {"K + 1": 1, "K − 1": -1, "K − 2": -2, "K − 3": -3}
NO_POSITIVE_PART = "no positive part"
POPULATION_VARIANCE = "the population variance"
MEAN_TRIALS = "c/mean(N)"
NO_WAY_BACK = "no sin²"
ADVICE = {
    NO_POSITIVE_PART: "it lacks the positive part: a negative factor or τ² must become 0",
    POPULATION_VARIANCE: "it uses the population variance: divide by K − 1, with ddof=1",
    MEAN_TRIALS: "it takes the mean noise to be c/mean(N), where the mean of c/N is meant",
    NO_WAY_BACK: "it returns angles, which sin² must turn back into rates",
}
# For each rule with usual slips: whether it works on angles, and shrinks by one factor.
RULES = {
    "em1": (False, True),
    "em2": (True, True),
    "eb1": (False, False),
    "eb2": (True, False),
    "james-stein": (True, True),
    "eb-moments": (True, False),
}


@dataclass(frozen=True, repr=False)
class Agreement:
    """The outcome of `check`. It is true if the code agrees, and prints as its message."""

    agrees: bool
    message: str
    slips: tuple[str, ...] = ()
    """Those that together explain the whole disagreement, if any do."""

    def __bool__(self) -> bool:
        return self.agrees

    def __repr__(self) -> str:
        return self.message


def check(function: RateFunction, method: str, formulas: str = "typeset") -> Agreement:
    """Compare your own code for an estimator of proportions with this package's.

    Both are run on two simulated leagues. In the second, the players differ by less than noise.

    Parameters
    ----------
    function : callable
        Takes arrays of successes and trials, and returns a rate for each player.
    method : str
        The estimator that it should equal, such as "eb2".
    formulas : "typeset" or "handout"
        The edition of the lab that it follows.

    Returns
    -------
    Agreement
        With `agrees`, a `message`, and the `slips` that would explain a disagreement.

    Examples
    --------
    >>> check(lambda successes, trials: successes / trials, "mle")
    Your function agrees with mle.
    """
    name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "Your function")
    method, leagues = method_of(method)[0], _leagues()
    right = np.concatenate([fit(*league, method, formulas=formulas).estimate for league in leagues])
    try:
        own = np.concatenate([returned_rates(function, name, checked_counts(*x)) for x in leagues])
    except BadEstimates as error:
        return Agreement(False, f"{error}.")
    if _same(own, right):
        return Agreement(True, f"{name} agrees with {method}.")

    def with_slips(slips: tuple[str, ...]) -> Floats:
        return np.concatenate([_rule(method, formulas, slips, *league) for league in leagues])

    if slips := method in RULES and _explanation(own, with_slips):
        causes = "; and ".join(_advice(slip, method, formulas) for slip in slips)
        return Agreement(False, f"{name} does not agree with {method}: {causes}.", slips)
    at = int(np.nan_to_num(np.abs(own - right), nan=np.inf).argmax())
    made, tried = (np.concatenate(column)[at] for column in zip(*leagues, strict=True))
    return Agreement(
        False,
        f"{name} does not agree with {method}, and none of the usual slips explains it. For a "
        f"player with {made:.0f} of {tried:.0f} it gives {own[at]:.6f}, not {right[at]:.6f}.",
    )


def _leagues() -> list[tuple[Floats, Floats]]:
    rng = np.random.default_rng(0)
    unequal, equal = rng.integers(40, 200, 30), np.full(30, 100)
    varied, alike = rng.binomial(unequal, rng.uniform(0.25, 0.55, 30)), rng.integers(33, 48, 30)
    return [(h.astype(float), n.astype(float)) for h, n in ((varied, unequal), (alike, equal))]


def _same(ones: Floats, others: Floats) -> bool:
    return bool(np.allclose(ones, others, rtol=0, atol=TOLERANCE))


def _explanation(own: Floats, with_slips: Callable[[tuple[str, ...]], Floats]) -> tuple[str, ...]:
    """The fewest slips that give these estimates."""
    possible = *OFFSETS, *CONSTANTS, *ADVICE
    tried = (slips for size in range(1, 5) for slips in combinations(possible, size))
    return next((slips for slips in tried if _same(own, with_slips(slips))), ())


def _intended(method: str, formulas: str) -> tuple[tuple[float, float], int]:
    """The arcsine's offsets, and what is added to K in the factor."""
    if method in ("james-stein", "eb-moments"):
        return BROWN_OFFSETS, -3
    return FORMULAS[formulas].arcsine_offsets, FORMULAS[formulas].players_offset


def _rule(method: str, formulas: str, slips: tuple[str, ...], made: Floats, n: Floats) -> Floats:
    """An estimator as a student writes it, with these slips."""
    (angles, one_factor), (offsets, constant) = RULES[method], _intended(method, formulas)
    offsets = next((OFFSETS[slip] for slip in slips if slip in OFFSETS), offsets)
    constant = next((CONSTANTS[slip] for slip in slips if slip in CONSTANTS), constant)
    least = -np.inf if NO_POSITIVE_PART in slips else 0
    x = arcsine(made, n, offsets) if angles else made / n
    v = 1 / (4 * n) if angles else BINOMIAL.variance(x.mean()) / n
    if one_factor:
        # Efron and Morris pull the standardised scores towards their mean.
        by_scores = np.sqrt(v) * np.mean(x / np.sqrt(v))
        centre = np.average(x, weights=n) if method == "james-stein" else by_scores
        weight = max(1 - (len(x) + constant) / np.sum((x - centre) ** 2 / v), least)
    else:
        noise = v[0] * n[0] / n.mean() if MEAN_TRIALS in slips else v.mean()
        tau2 = max(x.var(ddof=0 if POPULATION_VARIANCE in slips else 1) - noise, least)
        centre = np.average(x, weights=1 / (tau2 + v) if method == "eb-moments" else None)
        weight = tau2 / (tau2 + v)
    shrunk: Floats = centre + weight * (x - centre)
    return np.sin(shrunk) ** 2 if angles and NO_WAY_BACK not in slips else shrunk


def _advice(slip: str, method: str, formulas: str) -> str:
    if slip in ADVICE:
        return ADVICE[slip]
    table = OFFSETS if slip in OFFSETS else CONSTANTS
    meant = next(name for name in table if table[name] in _intended(method, formulas))
    editions = (name for name in FORMULAS if table[slip] in _intended(method, name))
    edition = "".join(f" (right for formulas={name!r})" for name in editions)
    other = "another arcsine, " if slip in OFFSETS else ""
    return f"it uses {other}{slip}{edition}, where {meant} is meant"
