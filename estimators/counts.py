"""First-half counts, the only data that an estimator is given."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators.families import BINOMIAL, Family
from estimators.labels import where

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
T = TypeVar("T", bound=np.generic)

MAX_TRIALS = 1e12
EXACT_BANDS = 2048
_BLOCK = 32_768


class CannotFit(ValueError):
    """The counts are valid, but this estimator has no answer for them."""


@dataclass(frozen=True)
class Bands:
    """Players grouped by a count, so that a likelihood costs one term per group.

    Whole numbers are grouped exactly up to 2,048, and within 0.05% of each other above that.
    Trials in the millions never repeat, yet they fall into a few thousand bands.
    """

    counts: Floats
    size: Floats
    value: Floats
    """The mean count in each band, in increasing order."""
    slots: Indices

    @cached_property
    def index(self) -> Indices:
        """Each player's band."""
        band_at = np.zeros(self.slots[-1] + 1, np.intp)
        band_at[self.slots] = np.arange(len(self.slots))
        return in_blocks(lambda counts: band_at[_slot(counts)], self.counts)

    def mean(self, values: Floats) -> Floats:
        return np.bincount(self.index, values) / self.size


def band(counts: Floats) -> Bands:
    places = int(_slot(counts.max(keepdims=True))[0]) + 1
    size, total = np.zeros((2, places))
    for rows in _blocks(len(counts)):
        slot = _slot(counts[rows])
        size += np.bincount(slot, minlength=places)
        if places > EXACT_BANDS:
            total += np.bincount(slot, counts[rows], places)
    slots = np.flatnonzero(size)
    value = total[slots] / size[slots] if places > EXACT_BANDS else slots.astype(np.float64)
    return Bands(counts, size[slots], value, slots)


def _slot(counts: Floats) -> Indices:
    if counts.max() > EXACT_BANDS:
        stretched = EXACT_BANDS * (1 + np.log(np.maximum(counts, EXACT_BANDS) / EXACT_BANDS))
        counts = np.minimum(counts, stretched)
    return counts.astype(np.intp)


def in_blocks(function: Callable[..., NDArray[T]], *arrays: Floats) -> NDArray[T]:
    """Apply a function that treats each player alone, a block of players at a time.

    For a million players, fresh memory for each step of a formula costs more than its arithmetic.
    """
    first = function(*(array[:_BLOCK] for array in arrays))
    result = np.empty(len(arrays[0]), first.dtype)
    result[:_BLOCK] = first
    for rows in _blocks(len(result))[1:]:
        result[rows] = function(*(array[rows] for array in arrays))
    return result


def _blocks(players: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, players, _BLOCK)]


@dataclass(frozen=True)
class Covariate:
    """What one column of covariates holds: a number, or the share of one category."""

    name: Hashable
    level: str | None = None

    def __str__(self) -> str:
        return str(self.name) if self.level is None else f"{self.name}: {self.level}"


@dataclass(frozen=True)
class Counts:
    """Each player's record, with any covariates as columns."""

    successes: Floats
    """The total: successes, events, or the sum of the measurements."""
    trials: Floats
    """The size: trials, exposure, expected events, the number of measurements, or 1/se²."""
    covariates: Floats | None = None
    family: Family = BINOMIAL
    dispersion: float | None = None
    """φ, where the data fixes it: 1 for measurements that come with standard errors."""
    scatter: Floats | None = None
    """Σ n·(x − rate)² over a player's rows, each of size n and rate x. It reveals φ."""
    rows: Floats | None = None
    """How many rows with any trials are behind `scatter`, whose mean is (rows − 1)·φ·V(m)."""
    groups: NDArray[np.object_] | None = None
    """The name of each player's group."""
    columns: tuple[Covariate, ...] = ()
    """What each column of `covariates` holds. Without it they are all numbers."""

    def __len__(self) -> int:
        return len(self.trials)

    @cached_property
    def rate(self) -> Floats:
        return self.successes / self.trials

    @cached_property
    def by_trials(self) -> Bands:
        return band(self.trials)

    @cached_property
    def league_rate(self) -> float:
        """All successes over all trials."""
        return float(self.successes.sum() / self.trials.sum())

    @cached_property
    def pooled_rate(self) -> float:
        """The league's rate, kept off 0 and 1 by half a success."""
        return float((self.successes.sum() + 0.5) / (self.trials.sum() + 1))


def checked_counts(
    successes: ArrayLike,
    trials: ArrayLike,
    covariates: ArrayLike | None = None,
    index: pd.Index | None = None,
    fewest_trials: int = 1,
) -> Counts:
    """Build `Counts`, or raise a ValueError that quotes the first bad value and its label."""
    if np.ndim(successes) == np.ndim(trials) == 1 and np.size(successes) != np.size(trials):
        raise ValueError(
            f"successes has {np.size(successes)} values but trials has {np.size(trials)}"
        )
    made = _whole_numbers("successes", successes, 0, index)
    tried = _whole_numbers("trials", trials, fewest_trials, index)
    if (over := made > tried).any():
        at = over.argmax()
        row = where(index, at)
        raise ValueError(
            f"successes[{row}] = {made[at]:.0f} exceeds trials[{row}] = {tried[at]:.0f}"
        )
    if covariates is None:
        return Counts(made, tried)
    columns = np.array(covariates, dtype=np.float64)
    if columns.ndim not in (1, 2) or len(columns) != len(made):
        raise ValueError(f"covariates must have {len(made)} rows, not shape {columns.shape}")
    if not np.isfinite(columns).all():
        row = where(index, np.argwhere(~np.isfinite(columns))[0, 0])
        raise ValueError(f"covariates row {row} is not finite")
    return Counts(made, tried, columns.reshape(len(made), -1))


def _whole_numbers(name: str, values: ArrayLike, smallest: int, index: pd.Index | None) -> Floats:
    given = np.asarray(values)
    if given.ndim != 1 or not given.size:
        raise ValueError(f"{name} must hold one number per player, not shape {given.shape}")
    whole = given.astype(np.float64)
    # Integers cannot be fractional, and testing a million of them would slow every fit.
    is_whole: NDArray[np.bool_] | np.bool_ = np.True_
    if given.dtype.kind not in "iub":
        exact, whole = whole, np.rint(whole)
        # The tolerance admits a printed rate times its trials, such as 0.374193548 × 620.
        is_whole = (exact >= whole - 1e-4) & (exact <= whole + 1e-4)
    if not (is_whole.all() and smallest <= whole.min() and whole.max() <= MAX_TRIALS):
        at = ((whole >= smallest) & (whole <= MAX_TRIALS) & is_whole).argmin()
        raise ValueError(
            f"{name}[{where(index, at)}] = {given.astype(np.float64)[at]:g} "
            f"is not a whole number from {smallest} to {MAX_TRIALS:g}"
        )
    return whole
