"""Rows grouped by codes, at a cost in proportion to the rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Indices
from report.arrays import to_arrow, to_numpy
from report.season import Mask


def grouped(*keys: NDArray[Any]) -> Indices:
    """A number for each combination of the keys, from 0, in order of first appearance."""
    group = _numbered(keys[0])
    for key in keys[1:]:
        if len(key) and key.min() != key.max():
            other = _numbered(key)
            group = _numbered(group * (other.max() + 1) + other)
    return group


def _numbered(key: NDArray[Any]) -> Indices:
    if key.dtype.kind == "i" and (np.diff(key) > 0).all():
        return np.arange(len(key))
    return to_numpy(to_arrow(key).dictionary_encode().indices).astype(np.intp)


def firsts(group: Indices) -> Indices:
    """Where each of the groups that `grouped` numbered first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(group), prepend=-1))


def repeated(group: Indices) -> Mask:
    return np.bincount(group)[group] > 1


def varies(group: Indices, values: NDArray[Any]) -> Mask:
    """For each row, whether its group holds more than one value."""
    return np.bincount(group, values != values[firsts(group)][group])[group] > 0


def steps(group: Indices, order: NDArray[Any] | None = None) -> tuple[Indices, Indices]:
    """Each row that is followed by another of its group, and that other: in `order`, or as read."""
    rows = np.argsort(group, kind="stable") if order is None else np.lexsort((order, group))
    same = np.diff(group[rows]) == 0
    return rows[:-1][same], rows[1:][same]


def members(group: Indices) -> list[Indices]:
    """The rows of each group that has any, in the groups' order."""
    rows = np.argsort(group, kind="stable")
    return np.split(rows, np.flatnonzero(np.diff(group[rows])) + 1) if len(rows) else []
