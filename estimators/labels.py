"""Match one argument to another: pandas objects by their labels, and plain arrays by position."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


def labelled(values: Any) -> Any:
    """A mapping of numbers as a Series, one of columns as a DataFrame, and all else as it is."""
    if isinstance(values, Mapping):
        import pandas as pd

        of_columns = np.ndim(next(iter(values.values()), 0)) > 0
        return pd.DataFrame(dict(values)) if of_columns else pd.Series(dict(values))
    return values


def index_of(values: object) -> pd.Index | None:
    """The index of a Series or a DataFrame, and None for anything else."""
    # Whoever holds a pandas object has imported pandas, and nobody else should wait for it.
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(values, pandas.Series | pandas.DataFrame):
        index: pd.Index = values.index
        return index
    return None


def as_array(values: Any, name: str) -> Any:
    """Numbers without their labels. Masked values, and pandas' own missing ones, become NaN."""
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(values.astype(np.float64), np.nan)
    if index_of(values) is None:
        return values
    if isinstance(getattr(values, "dtype", None), np.dtype) and values.dtype.kind in "iubf":
        return values.to_numpy()
    try:
        return values.astype("Float64").to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from error


def aligned(values: Any, index: pd.Index | None, name: str, partly: bool = False) -> Any:
    """Like `matched`, for numbers, which come back as an array."""
    return as_array(matched(values, index, name, partly), name)


def matched(values: Any, index: pd.Index | None, name: str, partly: bool = False) -> Any:
    """`values` in the order of `index`, which is None for unlabelled players.

    With `partly`, a player whom `values` lacks gets NaN. Labels of other players are passed over.
    """
    values = labelled(values)
    own = index_of(values)
    if own is None or (index is not None and own.equals(index)):
        return values
    by_position = f"If they are in the same order, pass {name}.to_numpy()."
    if index is None:
        if not _row_numbers(own):
            raise ValueError(
                f"{name} has labels, but the players were given without any, so they cannot be "
                f"matched. Give the players as Series or with data=. {by_position}"
            )
        return values
    if _row_numbers(own) and _row_numbers(index):
        raise ValueError(
            f"{name} has {len(own):,} rows for {len(index):,} players, and row numbers do not say "
            "who is who. Index both by player, with set_index()."
        )
    for labels, whose in ((index, "the players"), (own, name)):
        if not labels.is_unique:
            raise ValueError(
                f"{name} cannot be matched by label, because {_first(labels, labels.duplicated())}"
                f" is repeated in {whose}. {by_position}"
            )
    absent = own.get_indexer(index) < 0
    if absent.all() or (absent.any() and not partly):
        raise ValueError(
            f"{name} lacks the labels of {absent.sum():,} of the {len(index):,} players, such as "
            f"{_first(index, absent)}. {by_position}"
        )
    return values.reindex(index)


def from_another_table(
    values: Any, index: pd.Index | None, data: pd.DataFrame | None, name: str
) -> Any:
    """Like `aligned`, for numbers that may come from another file, such as held-out rates.

    Two files have the same row numbers whatever the order of their players, so row numbers match
    only within one table. A player whom `values` lacks gets NaN.

    Parameters
    ----------
    values : array, Series or dict
    index : Index or None
        The players' labels.
    data : DataFrame or None
        The table that was fitted, if it has a row for each player. Where the index of `values` has
        the name of one of its columns, the players are matched on that column.
    name : str
        Of the argument, for messages.

    Returns
    -------
    array
    """
    own = index_of(values)
    if own is not None and index is not None and not own.is_(index):
        if data is not None and own.name != index.name and own.name in data.columns:
            index = data.set_index(own.name).index
        elif not _is_column_of(values, data):
            _refuse_row_numbers(own, index, data, name)
    return aligned(values, index, name, partly=True)


def _is_column_of(values: Any, data: pd.DataFrame | None) -> bool:
    """Whether these are some or all of the rows of one of the table's columns."""
    if data is None or values.ndim != 1 or values.name not in data or not data.index.is_unique:
        return False
    return bool(values.equals(data[values.name].reindex(values.index)))


def _refuse_row_numbers(
    own: pd.Index, index: pd.Index, data: pd.DataFrame | None, name: str
) -> None:
    player = _column_of_names(data)
    # Sorting or filtering a table keeps its row numbers, which may then pass for players' ids.
    both_numbered = all(each.name is None and each.dtype.kind in "iu" for each in (own, index))
    if _row_numbers(own) or (both_numbered and player is not None):
        column = index.name or player
        remedy = f"set_index({column!r}) on its table" if column else "set_index() on both tables"
        raise ValueError(
            f"{name} has only row numbers, and row numbers do not say who is who. To match the "
            f"players, use {remedy}. If they are in the same order, pass {name}.to_numpy()."
        )


def _column_of_names(data: pd.DataFrame | None) -> Any:
    """The heading of the first column of text that tells all the rows apart, if there is one."""
    for heading, values in () if data is None else data.items():
        if values.dtype.kind in "OU" and values.is_unique:
            return heading
    return None


def _row_numbers(index: pd.Index) -> bool:
    """Whether this is the index that pandas makes up: 0, 1, 2 and so on, with no name."""
    return index.name is None and np.array_equal(index, np.arange(len(index)))


def _first(index: pd.Index, chosen: Any) -> str:
    return repr(index[chosen].tolist()[0])


def where(index: pd.Index | None, position: int | np.integer) -> str:
    """How a message names a row: by its label if it has one."""
    return str(position) if index is None or position >= len(index) else _first(index, [position])
