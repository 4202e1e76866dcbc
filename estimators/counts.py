"""First-half counts, the only data that an estimator is given."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators.labels import where

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MAX_TRIALS = 1e12
EXACT_BANDS = 2048


class CannotFit(ValueError):
    """The counts are valid, but this estimator has no answer for them."""


@dataclass(frozen=True)
class Bands:
    """Players grouped by a count, so that a likelihood costs one term per group."""

    index: Indices
    """Each player's band."""
    size: Floats
    value: Floats
    """The mean count in each band, in increasing order."""

    def mean(self, values: Floats) -> Floats:
        return np.bincount(self.index, values) / self.size


def band(counts: Floats) -> Bands:
    """Group whole numbers: exactly up to 2,048, and within 0.05% of each other above that.

    Trials in the millions never repeat, yet they fall into a few thousand bands.
    """
    key = counts
    if counts.max() > EXACT_BANDS:
        stretched = EXACT_BANDS * (1 + np.log(np.maximum(counts, EXACT_BANDS) / EXACT_BANDS))
        key = np.minimum(counts, stretched)
    slot = key.astype(np.intp)
    occupancy = np.bincount(slot)
    used = occupancy > 0
    size = occupancy[used].astype(np.float64)
    return Bands((np.cumsum(used) - 1)[slot], size, np.bincount(slot, counts)[used] / size)


@dataclass(frozen=True)
class Counts:
    """Successes and trials per player, with any covariates as columns."""

    successes: Floats
    trials: Floats
    covariates: Floats | None = None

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
