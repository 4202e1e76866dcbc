"""Players' records, the only data that an estimator is given."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators.families import BINOMIAL, Family
from estimators.labels import where
from estimators.posteriors import Floats as Floats

if TYPE_CHECKING:
    import pandas as pd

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

    Halves of a unit are grouped exactly up to 2,048 units, and within 0.05% of each other above
    that. Trials in the millions never repeat, yet they fall into a few thousand bands.
    """

    counts: Floats
    unit: float
    size: Floats
    """How many players are in each band."""
    value: Floats
    """The mean count in each band, in increasing order."""
    slots: Indices
    """Each band's number, among all the possible bands."""

    @cached_property
    def index(self) -> Indices:
        """Each player's band."""
        band_at = np.zeros(self.slots[-1] + 1, np.intp)
        band_at[self.slots] = np.arange(len(self.slots))
        return in_blocks(lambda counts: band_at[_slot(counts, self.unit)], self.counts)

    def mean(self, values: Floats) -> Floats:
        """The mean in each band of a value for each player."""
        return np.bincount(self.index, values) / self.size


def band(counts: Floats, whole: bool = True) -> Bands:
    """Group players into `Bands` by these counts.

    Counts that are not `whole` may be in any units, so all of them are grouped by their ratio.
    """
    unit = 1.0 if whole else float(counts.min(initial=1, where=counts > 0)) / EXACT_BANDS
    places = int(_slot(counts.max(keepdims=True), unit)[0]) + 1
    exact = whole and places <= 2 * EXACT_BANDS
    size, total = np.zeros((2, places))
    for rows in _blocks(len(counts)):
        slot = _slot(counts[rows], unit)
        size += np.bincount(slot, minlength=places)
        if not exact:
            total += np.bincount(slot, counts[rows], places)
    slots = np.flatnonzero(size)
    value = slots / 2 if exact else total[slots] / size[slots]
    return Bands(counts, unit, size[slots], value, slots)


def _slot(counts: Floats, unit: float) -> Indices:
    """A number for each count's band: its half units at first, and then its logarithm."""
    halves = counts * (2 / unit)
    if halves.max() > (last := 2 * EXACT_BANDS):
        halves = np.minimum(halves, last + EXACT_BANDS * np.log(np.maximum(halves, last) / last))
    return halves.astype(np.intp)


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

    @property
    def label(self) -> Hashable:
        """As text, except that a column of numbers keeps its name, which may be its position."""
        return self.name if self.level is None else str(self)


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
    """φ, where it is known: from the user, or 1 for effects that come with standard errors."""
    scatter: Floats | None = None
    """Σ n·(x − rate)² over a player's rows, each of size n and rate x. It reveals φ."""
    rows: Floats | None = None
    """How many rows with any trials are behind `scatter`, whose mean is (rows − 1)·φ·V(m)."""
    groups: NDArray[np.object_] | None = None
    """The name of each player's group."""
    columns: tuple[Covariate, ...] = ()
    """What each column of `covariates` holds."""
    has_standard_errors: bool = False
    """Whether these are effects, whose trials are 1/se² and whose dispersion is 1."""

    def __len__(self) -> int:
        return len(self.trials)

    def __getitem__(self, players: Indices) -> Counts:
        arrays = ("successes", "trials", "covariates", "scatter", "rows", "groups")
        present = (name for name in arrays if getattr(self, name) is not None)
        return replace(self, **{name: getattr(self, name)[players] for name in present})

    @cached_property
    def rate(self) -> Floats:
        """NaN for a newcomer with no trials."""
        with np.errstate(invalid="ignore"):
            return self.successes / self.trials

    @cached_property
    def by_trials(self) -> Bands:
        return band(self.trials, self.family.whole_trials)

    @cached_property
    def members(self) -> dict[Hashable, Indices]:
        """Each group's players, in the order of its name. Without groups, all are in None."""
        if self.groups is None:
            return {None: np.arange(len(self))}
        import pandas as pd

        found = pd.Series(self.groups).groupby(self.groups, sort=False).indices
        return {name: np.asarray(found[name]) for name in sorted(found, key=str)}

    @cached_property
    def league_rate(self) -> float:
        """All successes over all trials."""
        return float(self.successes.sum() / self.trials.sum())

    @cached_property
    def average(self) -> float:
        """What a player is measured against: the league's rate, or the random-effects mean.

        Effects have no total to divide, and weighting by 1/se² alone would make the most precise
        one the average.
        """
        if not self.has_standard_errors or len(self) < 2:
            return self.league_rate
        from statsmodels.stats.meta_analysis import combine_effects

        # DerSimonian and Laird's formula cancels to 0/0 if one effect has nearly all the weight.
        variances = 1 / self.trials
        variances = np.maximum(variances, 1e-8 * np.median(variances))
        with np.errstate(all="ignore"):
            tau2 = combine_effects(self.rate, variances, method_re="dl").tau2
        return float(np.average(self.rate, weights=1 / (max(tau2, 0) + 1 / self.trials)))

    @cached_property
    def pooled_rate(self) -> float:
        """The league's rate, kept half an event inside the family's bounds."""
        size = self.trials.sum()
        low, high = np.multiply(self.family.bounds, size)
        return float(np.clip(self.successes.sum(), low + 0.5, high - 0.5) / size)

    @cached_property
    def known_dispersion(self) -> float | None:
        """φ, where it is given, or fixed by the family, or shown by how each player's rows vary."""
        given = self.dispersion or self.family.dispersion
        if given or self.scatter is None or self.rows is None:
            return given
        freedom = np.maximum(self.rows - 1, 0) @ self.family.variance(np.nan_to_num(self.rate))
        return float(self.scatter.sum() / freedom) if freedom and self.scatter.any() else None

    @property
    def covariate_names(self) -> list[Hashable]:
        """Each once, however many categories it has."""
        return list(dict.fromkeys(column.name for column in self.columns))

    def with_columns(self, columns: tuple[Covariate, ...]) -> Counts:
        """The same records with these covariates. A category that nobody is in has shares of 0."""
        if self.covariates is None or self.columns == columns:
            return self
        own = dict(zip(self.columns, self.covariates.T, strict=True))
        absent = np.zeros(len(self))
        covariates = np.column_stack([own.get(column, absent) for column in columns])
        return replace(self, covariates=covariates, columns=columns)


@dataclass(frozen=True, eq=False)
class Attempts:
    """A row per attempt."""

    player: Indices
    """The position of the attempt's player in the season's counts."""
    success: NDArray[Any]
    difficulty: Mapping[str, NDArray[Any]]
    """Columns by name. Numbers get a smooth curve, and anything else is a category."""


@dataclass(frozen=True, eq=False)
class Record:
    """One season's counts, with who the players are and when it was."""

    counts: Counts
    people: NDArray[np.int64] | None = None
    """A number per player, the same for the same person in every season."""
    time: float = 0.0
    attempts: Attempts | None = None
    age: Floats | None = None
    """Each player's age in this season, or NaN where it is unknown. Only Marcel uses it."""

    def find(self, people: NDArray[np.int64] | None) -> tuple[Indices, Indices]:
        """Which of these people played this season: their places there, and their places here."""
        if people is None or self.people is None:
            raise ValueError("seasons can be matched only if each one says who its players are")
        here = self._order[np.searchsorted(self.people[self._order][:-1], people)]
        (there,) = np.nonzero(self.people[here] == people)
        return there, here[there]

    @cached_property
    def _order(self) -> Indices:
        return np.argsort(np.asarray(self.people))


def checked_counts(
    successes: ArrayLike,
    trials: ArrayLike,
    index: pd.Index | None = None,
    family: Family = BINOMIAL,
    allow_empty: bool = False,
) -> Counts:
    """Build `Counts`, or raise a ValueError that quotes the first bad value and its label.

    With `allow_empty`, a record may have no trials.
    """
    made, tried = np.asarray(successes), np.asarray(trials)
    if made.ndim == tried.ndim == 1 and made.size != tried.size:
        raise ValueError(f"successes has {made.size} values but trials has {tried.size}")
    if family.discrete:
        # A draw counts as half a win.
        made = _multiples("successes", made, 0.5, index)
    else:
        made = checked_numbers("successes", made, index)
    if not allow_empty and tried.ndim == 1 and not tried.all():
        raise ValueError(
            f"trials[{where(index, (tried == 0).argmax())}] = 0: leave out players with no trials. "
            "The fit's predict() gives them the prior"
        )
    if family.whole_trials:
        tried = _multiples("trials", tried, 1, index)
    else:
        tried = checked_numbers("trials", tried, index, positive=True, allow_zero=True)
    if family.whole_trials and (impossible := made > tried).any():
        at = impossible.argmax()
        row = where(index, at)
        raise ValueError(
            f"successes[{row}] = {made[at]:.13g} exceeds trials[{row}] = {tried[at]:.13g}"
        )
    return Counts(made, tried, family=family)


def checked_numbers(
    name: str,
    values: ArrayLike,
    index: pd.Index | None,
    positive: bool = False,
    allow_zero: bool = False,
) -> Floats:
    """One finite number for each player."""
    numbers = _vector(name, np.asarray(values))
    good = np.isfinite(numbers)
    if positive:
        good &= (numbers >= 0) if allow_zero else (numbers > 0)
    if not good.all():
        at, wanted = good.argmin(), "positive" if positive else "finite"
        raise ValueError(f"{name}[{where(index, at)}] = {numbers[at]:g} is not a {wanted} number")
    return numbers


def _vector(name: str, given: NDArray[Any]) -> Floats:
    if given.ndim != 1 or not given.size:
        raise ValueError(f"{name} must hold one number per player, not shape {given.shape}")
    return given.astype(np.float64)


def _multiples(name: str, given: NDArray[Any], step: float, index: pd.Index | None) -> Floats:
    """The values, checked to be counts in multiples of `step`: whole numbers, or halves."""
    exact = rounded = _vector(name, given)
    # Integers cannot be fractional, and testing a million of them would slow every fit.
    close: NDArray[np.bool_] | np.bool_ = np.True_
    if given.dtype.kind not in "iub":
        rounded = np.rint(exact / step) * step
        # The tolerance admits a printed rate times its trials, such as 0.374193548 × 620.
        close = (exact >= rounded - 1e-4) & (exact <= rounded + 1e-4)
    if close.all() and rounded.min() >= 0 and rounded.max() <= MAX_TRIALS:
        return rounded
    in_range = (rounded >= 0) & (rounded <= MAX_TRIALS)
    at = (in_range & close).argmin()
    hint = (
        ". If these are rates, multiply them by the trials; for measurements, give family='normal'"
        if step < 1 and in_range[at]
        else ""
    )
    raise ValueError(
        f"{name}[{where(index, at)}] = {exact[at]:g} is not a whole number "
        f"from 0 to {MAX_TRIALS:g}{hint}"
    )
