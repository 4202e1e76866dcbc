"""The design matrix: how a player's trials, covariates and group become a row of numbers."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Counts, Floats, Indices
from estimators.methods.auto.pooling import Cells

Matrix = Any
"""A NumPy array, or with many columns a SciPy CSR array."""

SINGLE_TERMS = (
    "spread",
    "spread_now",
    "dispersion",
    "outliers",
    "log_rho",
    "carry_over",
    "fade",
    "intercept",
    "intercept_now",
)
"""Each has one column of ones. Those that end in "now" have zeros in earlier seasons."""
WAVES = 0.4 * 0.9 ** np.arange(7)
"""The sizes of the cosines that let the curve in trials bend, beside a slope of size 1."""
FURTHEST = 2.5
"""In standard deviations of log trials. A few extreme records must not set the slope."""
OWN_SPREADS, FEWEST_FOR_SPREAD = 30, 5
"""So many of the largest groups have a spread of their own, if they have so many players."""
MOST_DENSE = 80
"""With more columns than this, the matrix is sparse."""


@dataclass(frozen=True)
class SizeCurve:
    """Smooth terms in log trials, standardised so that half a season compares with a whole one."""

    mean: float
    sd: float
    ends: tuple[float, float]
    """The fewest trials and the most."""
    origins: Mapping[Hashable, Floats]
    """The terms of the average trial in each group, and under None in the league."""

    @classmethod
    def of(cls, cells: Cells) -> "SizeCurve":
        trials = cells.counts.trials
        logs = np.log(trials)
        mean = np.average(logs, weights=cells.players)
        sd = np.sqrt(np.average((logs - mean) ** 2, weights=cells.players))
        curve = cls(mean, sd if sd > 1e-9 else np.inf, (trials.min(), trials.max()), {})
        # Luck cancels over all of a group's trials, so the curve must leave its rate alone.
        terms = curve._uncentred(trials)
        weights = cells.players * trials
        members: dict[Hashable, Any] = {None: slice(None), **_members(cells.counts)}
        origins = {name: np.average(terms[at], 0, weights[at]) for name, at in members.items()}
        return replace(curve, origins=origins)

    def terms(self, counts: Counts) -> Floats:
        """A row for each player, and a column for the slope and for each cosine."""
        terms = self._uncentred(counts.trials)
        if np.isinf(self.sd):
            return np.zeros_like(terms)
        for name, at in _members(counts).items():
            terms[at] -= self.origins.get(name, self.origins[None])
        return terms

    def _standardised(self, trials: Floats) -> Floats:
        standard = (np.log(np.clip(trials, *self.ends)) - self.mean) / self.sd
        return np.clip(standard, -FURTHEST, FURTHEST)

    def _uncentred(self, trials: Floats) -> Floats:
        standard = self._standardised(trials)
        first, last = self._standardised(np.array(self.ends))
        along = (standard - first) / (last - first or 1)
        frequencies = 2 + np.arange(len(WAVES))
        waves = WAVES * np.cos(np.pi * np.outer(along, frequencies))
        return np.column_stack([standard, waves])


@dataclass(frozen=True)
class Design:
    """What is needed to make rows for any players, as they were made for this season's."""

    curve: SizeCurve
    covariate_mean: Floats
    covariate_factor: Floats
    """Gives a column of numbers the variance 1, and leaves a category's shares as they are.

    It is 0 for a column that does not vary.
    """
    is_category: NDArray[np.bool_]
    collinearity: Floats
    """The root of each numeric covariate's variance inflation factor.

    Its prior is that much wider, so that a year beside its square is no more shrunken than an age.
    """
    groups: list[Hashable]
    """This season's groups, and then any that have gone."""
    group_share: Floats
    """Of this season's trials."""
    with_own_spread: Indices
    """The positions of the groups that have a spread of their own."""

    @classmethod
    def of(cls, cells: Cells, seasons: Sequence[Counts]) -> "Design":
        counts = cells.counts
        values = _covariates(counts)
        is_category = np.array([each.level is not None for each in counts.columns], np.bool_)
        sd = np.where(is_category, 1, values.std(axis=0))
        factor = 1 / np.where(np.ptp(values, axis=0) > 0, sd, np.inf)

        grouped = [season for season in reversed(seasons) if season.groups is not None]
        groups = list(dict.fromkeys(name for season in grouped for name in season.members))
        members = [counts.members.get(name, np.empty(0, np.intp)) for name in groups]
        share = np.array([counts.trials[each].sum() for each in members]) / counts.trials.sum()
        largest = np.sort(np.argsort(-share, kind="stable")[:OWN_SPREADS])
        with_own_spread = largest[[len(members[at]) >= FEWEST_FOR_SPREAD for at in largest]]

        mean = values.mean(axis=0)
        numbers = ((values - mean) * factor)[:, ~is_category]
        inverse = np.linalg.pinv(numbers.T @ numbers / len(numbers), 1e-11, hermitian=True)
        collinearity = np.sqrt(np.maximum(inverse.diagonal(), 1))
        curve = SizeCurve.of(cells)
        return cls(curve, mean, factor, is_category, collinearity, groups, share, with_own_spread)

    @cached_property
    def terms(self) -> NDArray[np.str_]:
        """The term of the model that each column belongs to. The groups' come last."""
        covariates = np.where(self.is_category, "categories", "numbers").tolist()
        return np.array(
            list(SINGLE_TERMS)
            + ["curve"] * (1 + len(WAVES))
            + covariates
            + ["groups"] * len(self.groups)
            + ["group_spreads"] * len(self.with_own_spread)
        )

    def matrix(self, counts: Counts, earlier: SizeCurve | None = None) -> Matrix:
        """A row for each player of this season, or of the earlier season that has this curve."""
        is_now = earlier is None
        constant = [float(is_now or not name.endswith("_now")) for name in SINGLE_TERMS]
        dense = np.hstack(
            [
                np.tile(constant, (len(counts), 1)),
                (earlier or self.curve).terms(counts),
                self.standardised(counts),
            ]
        )
        if not self.groups and len(self.terms) <= MOST_DENSE:
            return dense
        from scipy import sparse

        whole = sparse.hstack([sparse.csr_array(dense), self._group_columns(counts)], format="csr")
        return whole if len(self.terms) > MOST_DENSE else whole.toarray()

    def standardised(self, counts: Counts) -> Floats:
        """The covariates. Categories are not centred, so that most of their entries stay 0."""
        origin = np.where(self.is_category, 0, self.covariate_mean)
        return np.asarray((_covariates(counts) - origin) * self.covariate_factor)

    @property
    def average_row(self) -> Floats:
        """The row of this season's average trial, where the curve is 0."""
        row = np.ones(len(self.terms))
        row[self.terms == "curve"] = 0
        row[self.terms == "numbers"] = 0
        shares = self.covariate_mean * self.covariate_factor
        row[self.terms == "categories"] = shares[self.is_category]
        row[self.terms == "groups"] = self.group_share
        row[self.terms == "group_spreads"] = self.group_share[self.with_own_spread]
        return row

    def _group_columns(self, counts: Counts) -> Matrix:
        from scipy import sparse

        # A player of no known group has the position −1, and so gets the league's mix of groups.
        effects = np.vstack([np.eye(len(self.groups)), self.group_share])
        table = sparse.csr_array(np.hstack([effects, effects[:, self.with_own_spread]]))
        if counts.groups is None:
            return table[np.full(len(counts), -1)]
        return table[positions(self.groups, counts.groups)]


def stacked(matrices: Sequence[Matrix]) -> Matrix:
    """One above another."""
    if len(matrices) == 1:
        return matrices[0]
    if isinstance(matrices[0], np.ndarray):
        return np.vstack(matrices)
    from scipy import sparse

    return sparse.vstack(matrices, format="csr")


def positions(names: Sequence[Any], values: NDArray[Any]) -> Indices:
    """Each value's place among the names, or −1."""
    place = {name: at for at, name in enumerate(names)}
    return np.array([place.get(value, -1) for value in values.tolist()], np.intp)


def _members(counts: Counts) -> Mapping[Hashable, Any]:
    """As `Counts.members`, with a slice for a whole league, which spares a copy of its rows."""
    return {None: slice(None)} if counts.groups is None else counts.members


def _covariates(counts: Counts) -> Floats:
    return np.empty((len(counts), 0)) if counts.covariates is None else counts.covariates
