"""Whether a student's own code agrees with an estimator, and if not, which usual slip it has."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from estimators.counts import Counts, Floats, checked_counts
from estimators.fitting import fit, method_of
from estimators.methods.own import BadEstimates, RateFunction, returned_rates
from estimators.registry import LAB
from estimators.slips import NO_POSITIVE_PART, USUAL_SLIPS, advice, with_slips

TOLERANCE = 1e-6
"""Enough for rounding to six places, and for a different optimiser."""
MOST_SLIPS = 4


@dataclass(frozen=True, repr=False)
class Agreement:
    """The outcome of `check`. It is true if the code agrees, and prints as its message.

    Attributes
    ----------
    agrees : bool
    message : str
        The verdict, with any slips and any hint.
    slips : tuple of str
        The slips that together explain the whole disagreement, if any do.
    hint : str
        What would improve code that agrees, or nothing.
    """

    agrees: bool
    message: str
    slips: tuple[str, ...] = ()
    hint: str = ""

    def __bool__(self) -> bool:
        return self.agrees

    def __repr__(self) -> str:
        return self.message


def check(function: RateFunction, method: str, formulas: str = "typeset") -> Agreement:
    """Compare your own code for an estimator of proportions with this package's.

    Both are run on two simulated leagues. In the second, the players differ by less than noise,
    so the lab's formulas give a negative factor or τ². This package replaces that by 0, and the
    lab does not ask you to. Code for one of the lab's estimators agrees either way.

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
    method = method_of(method)[0]
    # "eb2 agrees with eb2" would leave the reader to guess whose is whose.
    name, ours = (f"Your {name}", "ours") if name == method else (name, method)
    leagues = _leagues()
    fits = [fit(each.successes, each.trials, method, formulas=formulas) for each in leagues]
    right = np.concatenate([each.estimate for each in fits])
    try:
        given = np.concatenate([returned_rates(function, name, each) for each in leagues])
    except BadEstimates as error:
        return Agreement(False, f"{error}.")
    if _same(given, right):
        return Agreement(True, f"{name} agrees with {ours}.")

    slips = _fewest_slips(given, method, formulas, leagues)
    if not slips:
        example = _example(function, name, method, formulas) or _largest_gap(given, right, leagues)
        verdict = f"{name} does not agree with {ours}, and none of the usual slips explains it."
        return Agreement(False, f"{verdict} {example}")
    if method in LAB:
        slips = tuple(slip for slip in slips if slip != NO_POSITIVE_PART)
    if not slips:
        hint = _hint_about_floor(method)
        return Agreement(True, f"{name} agrees with {ours}. {hint}", hint=hint)
    causes = "; and ".join(advice(slip, method, formulas) for slip in slips)
    return Agreement(False, f"{name} does not agree with {ours}: {causes}.", slips)


def _leagues() -> list[Counts]:
    """One league with a wide spread of talent, and a smaller one with less spread than noise."""
    random = np.random.default_rng(0)
    trials = random.integers(40, 200, 30)
    varied = checked_counts(random.binomial(trials, random.uniform(0.25, 0.55, 30)), trials)
    alike = checked_counts(random.integers(34, 47, 24), np.full(24, 100))
    return [varied, alike]


def _same(ones: Floats, others: Floats) -> bool:
    return bool(np.allclose(ones, others, rtol=0, atol=TOLERANCE))


def _fewest_slips(
    given: Floats, method: str, formulas: str, leagues: list[Counts]
) -> tuple[str, ...]:
    """The smallest set of usual slips that reproduces these estimates. Empty if there is none."""
    for size in range(1, MOST_SLIPS + 1):
        for slips in combinations(USUAL_SLIPS.get(method, ()), size):
            rates = [with_slips(method, formulas, slips, x.successes, x.trials) for x in leagues]
            if _same(given, np.concatenate(rates)):
                return slips
    return ()


def _example(function: RateFunction, name: str, method: str, formulas: str) -> str:
    """A case that is small enough to work by hand, if the function gets it wrong."""
    successes, trials = [4, 12, 30, 56], [20, 30, 50, 80]
    right = fit(successes, trials, method, formulas=formulas).estimate
    try:
        given = returned_rates(function, name, checked_counts(successes, trials))
    except BadEstimates as error:
        return f"{error}."
    if np.allclose(given, right, rtol=0, atol=1e-4):
        return ""
    return (
        f"For successes {successes} and trials {trials} it gives {given.round(4).tolist()}, not "
        f"{right.round(4).tolist()}. Work that case by hand, and compare each step with your code."
    )


def _largest_gap(given: Floats, right: Floats, leagues: list[Counts]) -> str:
    at = int(np.nan_to_num(np.abs(given - right), nan=np.inf).argmax())
    successes = np.concatenate([each.successes for each in leagues])[at]
    trials = np.concatenate([each.trials for each in leagues])[at]
    return (
        f"For a simulated player with {successes:.0f} of {trials:.0f} it gives "
        f"{given[at]:.6f}, not {right[at]:.6f}."
    )


def _hint_about_floor(method: str) -> str:
    quantity = "factor" if method.startswith("em") else "τ²"
    return (
        f"Hint: on data whose players differ by less than noise, its {quantity} would be negative, "
        "which would reverse their order. It is usual to floor it at 0."
    )
