"""The additive terms of a difficulty model, in log odds: a smooth curve, or shrunken categories."""

from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Floats, Indices

NODES = 256
WAVES = 32


@dataclass(eq=False)
class Term:
    """An effect for each level of one column, shrunk by a variance that is learnt with it."""

    level: Indices
    """Each attempt's level."""
    effect: Floats
    variance: float
    """Where the search for the variance starts, and what it falls back on with little data."""
    basis: Floats | None = None
    """For a curve: a level, a slope, and waves. Only the waves are shrunk."""

    def __post_init__(self) -> None:
        self._guess = self.variance

    def improve(self, surplus: Floats, information: Floats) -> Floats:
        """One Newton step from each attempt's y − p and p(1 − p). Returns each level's change."""
        weight = np.bincount(self.level, information, len(self.effect))
        target = np.bincount(self.level, surplus, len(self.effect)) + weight * self.effect
        if self.basis is None:
            precision = weight + 1 / self.variance
            # Without a centre of their own, the levels would drag on the other terms for long.
            centre = (target / precision).sum() / (weight / precision).sum()
            shrunken = (target - weight * centre) / precision
            effect, freedom = centre + shrunken, (weight / precision).sum() - 1
        else:
            penalty = np.full(self.basis.shape[1], 1 / self.variance)
            penalty[:2] = 1e-6, 0.1
            covariance = np.linalg.inv(self.basis.T * weight @ self.basis + np.diag(penalty))
            coefficients = covariance @ (target @ self.basis)
            effect, shrunken = self.basis @ coefficients, coefficients[2:]
            freedom = (1 - penalty * covariance.diagonal())[2:].sum()
        # Schall's update, with one degree of freedom given to the guess.
        self.variance = float((shrunken @ shrunken + self._guess) / (max(freedom, 0) + 1))
        # Newton's method overshoots where every attempt succeeds, or none does.
        change: Floats = np.clip(effect - self.effect, -2, 2)
        self.effect = self.effect + change
        return change


def is_numeric(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "iuf"


def category_term(level: Indices, variance: float) -> Term:
    return Term(level, np.zeros(level.max() + 1), variance)


def column_term(values: NDArray[Any]) -> tuple[NDArray[Any], Term]:
    """A column's levels, in order, and its term."""
    if not is_numeric(values):
        names = np.array(sorted(set(values.tolist()), key=str), dtype=object)
        return names, category_term(category_positions(names, values), variance=0.5)
    nodes = np.unique(values).astype(np.float64)
    if len(nodes) > NODES:
        # Half the nodes follow the attempts, and half cover the range where attempts are rare.
        shares = np.linspace(0, 1, NODES // 2)
        by_rank = nodes[np.rint(shares * (len(nodes) - 1)).astype(np.intp)]
        nodes = np.union1d(by_rank, np.linspace(nodes[0], nodes[-1], NODES // 2))
    level = np.searchsorted((nodes[1:] + nodes[:-1]) / 2, values)
    size = np.bincount(level, minlength=len(nodes))
    along = (nodes - nodes[0]) / (np.ptp(nodes) or 1)
    rank = (np.cumsum(size) - size / 2) / size.sum()
    slope = along - np.average(along, weights=size)
    slope /= np.sqrt(np.average(slope**2, weights=size)) or 1
    # Waves that shrink as 1/k² penalise curvature, as a cubic smoothing spline does.
    k = np.arange(1, WAVES + 1)
    waves = np.cos(np.pi * np.outer((along + rank) / 2, k)) / k**2
    basis = np.column_stack([np.ones(len(nodes)), slope, waves])
    return nodes, Term(level, np.zeros(len(nodes)), 1.0, basis)


def category_positions(names: NDArray[Any], values: NDArray[Any]) -> Indices:
    """Each value's place among the names, or −1."""
    place = {name: at for at, name in enumerate(names.tolist())}
    return np.fromiter(map(place.get, values.tolist(), repeat(-1)), np.intp, len(values))
