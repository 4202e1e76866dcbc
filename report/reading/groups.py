"""Group rows by some keys, and give each row a fact about its group.

A key is a column of cells, or any array with a value for each row. Keys are lined up by position.
"""

from typing import Any

import numpy as np
import pandas as pd

from estimators.counts import Floats, Indices
from report.reading.season import Mask


def _values(key: Any) -> Any:
    is_categorical = isinstance(getattr(key, "dtype", None), pd.CategoricalDtype)
    return key.array.codes if is_categorical else np.asarray(key)


def _frame(keys: tuple[Any, ...]) -> pd.DataFrame:
    return pd.DataFrame(dict(enumerate(map(_values, keys))), copy=False)


def numbered(*keys: Any) -> Indices:
    """Number the combinations of the keys from 0, in order of first appearance."""
    groups = _frame(keys).groupby(list(range(len(keys))), sort=False, dropna=False)
    return np.asarray(groups.ngroup())


def repeated(*keys: Any) -> Mask:
    """Say whether another row has the same keys."""
    return np.asarray(_frame(keys).duplicated(keep=False))


def varies(group: Any, values: Any) -> Mask:
    """Say whether each row's group holds more than one value. NaN is no value."""
    by_group = pd.Series(_values(values)).groupby(_values(group), sort=False)
    return np.asarray(by_group.transform("min") < by_group.transform("max"))


def group_sum(values: Any, group: Indices) -> Floats:
    """Give each row the sum of the values in its group. The groups are numbered from 0."""
    # This is `groupby.transform("sum")`, which takes five times as long on the search for totals.
    return np.bincount(group, values).astype(np.float64, copy=False)[group]
