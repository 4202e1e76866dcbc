"""Arrow columns. Numbers that do not exist are nulls, which CSV leaves blank."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from report.arrays import text_array, to_arrow
from report.season import Texts

Columns = dict[str, pa.Array]


def numbers(values: ArrayLike) -> pa.Array:
    floats = np.asarray(values, dtype=np.float64)
    missing = np.isnan(floats)
    return to_arrow(floats, missing if missing.any() else None)


def whole_numbers(values: ArrayLike) -> pa.Array:
    return numbers(values).cast(pa.int64())


def texts(values: Sequence[str | None]) -> pa.Array:
    present = np.array([value is not None for value in values], dtype=np.bool_)
    filled = text_array(value or "" for value in values)
    return filled.take(to_arrow(np.arange(len(values)), ~present))


def many_texts(values: Texts) -> pa.Array:
    """A part at a time, since a million encoded names would take more memory than the table."""
    parts = np.array_split(values, len(values) // 16_384 + 1)
    return pa.concat_arrays([text_array(part.tolist()) for part in parts])


def repeated(text: str | None, rows: int) -> pa.Array:
    return pa.nulls(rows, pa.string()) if text is None else pa.repeat(text_array([text])[0], rows)


def attributes(records: Iterable[object], headers: Mapping[str, str]) -> Columns:
    """A column of numbers for each attribute, under its header. A record may be None."""
    listed = list(records)
    return {
        header: numbers([np.nan if each is None else getattr(each, name) for each in listed])
        for header, name in headers.items()
    }


def stacked(tables: Sequence[pa.Table]) -> pa.Table:
    """One below the other, with nulls where a table lacks a column."""
    # The widest decides the order, so that it does not depend on which season comes first.
    widest = max(tables, key=lambda table: table.num_columns)
    return pa.concat_tables([widest.slice(0, 0), *tables], promote_options="default")
