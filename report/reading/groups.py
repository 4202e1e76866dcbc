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
        combined = np.multiply(combined, int(key.max()) + 1, dtype=np.intp)
        combined = _small(np.add(combined, key, out=combined))
    count = len(combined)
    if (combined[1:] > combined[:-1]).all():
        return np.arange(count)
    table = np.full(int(combined.max()) + 1, count, np.int32)
    np.minimum.at(table, combined, np.arange(count, dtype=np.int32))
    in_order = combined[np.sort(table[table < count])]
    numbers = np.empty(len(table), np.intp)
    numbers[in_order] = np.arange(len(in_order))
    return numbers[combined]


def _small(key: NDArray[Any]) -> Indices:
    """Whole numbers that tell the same rows apart, and are small enough to index a table."""
    if key.dtype.kind == "i" and key.min() >= 0 and key.max() < 2 * len(key):
        return key
    return to_numpy(to_arrow(key).dictionary_encode().indices)


def firsts(group: Indices) -> Indices:
    """Where each of the groups that `grouped` numbered first appears."""
    if len(group) and group[-1] == len(group) - 1:
        return group
    return np.flatnonzero(np.diff(np.maximum.accumulate(group), prepend=-1))


def repeated(group: Indices) -> Mask:
    return (np.bincount(group) > 1)[group]


def varies(group: Indices, values: NDArray[Any]) -> Mask:
    """For each row, whether its group holds more than one value."""
    return (np.bincount(group, values != values[firsts(group)][group]) > 0)[group]


def steps(group: Indices, order: NDArray[Any] | None = None) -> tuple[Indices, Indices]:
    """Each row that is followed by another of its group, and that other: in `order`, or as read."""
    if order is None:
        rows = _sorted(group)
    else:
        rows = np.argsort(order, kind="stable")
        rows = rows[_sorted(group[rows])]
    same = np.diff(group[rows]) == 0
    return rows[:-1][same], rows[1:][same]


def members(group: Indices) -> list[Indices]:
    """The rows of each group that has any, in the groups' order."""
    rows = _sorted(group)
    return np.split(rows, np.flatnonzero(np.diff(group[rows])) + 1) if len(rows) else []


def _sorted(group: Indices) -> Indices:
    """A stable order. Sorting numbers is several times quicker than finding their order."""
    order: Indices = np.left_shift(group, 32, dtype=np.int64)
    order |= np.arange(len(group))
    order.sort()
    order &= 0xFFFFFFFF
    return order
