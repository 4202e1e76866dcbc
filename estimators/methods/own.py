"""A user's own function of successes and trials, checked so that it can stand with the rest."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from estimators.counts import Counts, Floats
from estimators.labels import aligned
from estimators.workings import Shrinkage

RateFunction = Callable[[Floats, Floats], ArrayLike]


class BadEstimates(ValueError):
    """A user's function returned something other than one rate per player."""

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position
        """The first player whose estimate is no rate, if that is the fault."""


def returned_rates(function: RateFunction, name: str, counts: Counts) -> Floats:
    """Call the function, and make sure that it gave a number for each player."""
    # Copies, because a function that works in place must not change what others are given.
    returned = function(counts.successes.copy(), counts.trials.copy())
    wanted = f"one rate for each of the {len(counts):,} players"
    if returned is None:
        raise BadEstimates(f"{name} returned nothing; it must return {wanted}")
    try:
        given = np.asarray(aligned(returned, None, "its result"))
    except (TypeError, ValueError) as error:
        raise BadEstimates(f"{name} must return {wanted}, in the order given") from error
    if given.dtype.kind not in "iuf":
        raise BadEstimates(f"{name} must return {wanted}, not values of type {given.dtype}")
    if given.ndim == 0:
        raise BadEstimates(
            f"{name} must return {wanted}, not a single number. "
            "To give everyone the same rate, return np.full(len(trials), rate)"
        )
    if given.shape != counts.trials.shape:
        found = f"{given.size:,}" if given.ndim == 1 else f"shape {given.shape}"
        raise BadEstimates(
            f"{name} must return {wanted}, but its result's length is wrong: {found}"
        )
    return given.astype(np.float64)


def own(function: RateFunction, name: str, counts: Counts) -> Shrinkage:
    """The function's estimates, each of which must be a possible rate."""
    rates = returned_rates(function, name, counts)
    if (bad := ~counts.family.allows(rates)).any():
        at = int(bad.argmax())
        value = "NaN" if np.isnan(rates[at]) else repr(float(rates[at]))
        raise BadEstimates(
            f"{name} returned {value} for {counts.successes[at]:.13g} of {counts.trials[at]:.13g}, "
            f"and a rate must lie in {counts.family.range} "
            f"({bad.sum():,} of its {len(rates):,} do not)",
            at,
        )
    return Shrinkage(rates)
