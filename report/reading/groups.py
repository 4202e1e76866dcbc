"""Rows grouped by codes, at a cost in proportion to the rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Indices
from report.arrays import to_arrow, to_numpy
from report.season import Mask


def grouped(*keys: NDArray[Any]) -> Indices:
    """A number for each combination of the keys, from 0, in order of first appearance."""
    telling = [key for key in keys if len(key) and key.min() != key.max()]
    if not telling:
        return np.zeros(len(keys[0]), np.intp)
    combined = _small(telling[0])
    for key in map(_small, telling[1:]):
        combined = _small(combined * (key.max() + 1) + key)
    rows = np.arange(len(combined))
    if (combined[1:] > combined[:-1]).all():
        return rows
    table = np.full(combined.max() + 1, len(rows))
    np.minimum.at(table, combined, rows)
    in_order = combined[np.sort(table[table < len(rows)])]
    table[in_order] = rows[: len(in_order)]
    return table[combined]


def _small(key: NDArray[Any]) -> Indices:
    """Whole numbers that tell the same rows apart, and are small enough to index a table."""
    if key.dtype.kind == "i" and key.min() >= 0 and key.max() < 2 * len(key):
        return key.astype(np.intp, copy=False)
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
    rows = np.arange(len(group)) if order is None else np.argsort(order, kind="stable")
    rows = rows[_sorted(group[rows])]
    same = np.diff(group[rows]) == 0
    return rows[:-1][same], rows[1:][same]


def members(group: Indices) -> list[Indices]:
    """The rows of each group that has any, in the groups' order."""
    rows = _sorted(group)
    return np.split(rows, np.flatnonzero(np.diff(group[rows])) + 1) if len(rows) else []


def _sorted(group: Indices) -> Indices:
    """A stable order. Sorting numbers is several times quicker than finding their order."""
    count = max(len(group), 1)
    order: Indices = np.sort(group.astype(np.int64) * count + np.arange(len(group))) % count
    return order
