"""Parquet, with every type written as text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from estimators.counts import Indices
from report.errors import UserError
from report.reading.formats.header import headings
from report.reading.limits import check_limit
from report.reading.table import SAMPLE_ROWS, Table


def open_parquet(path: Path, source: Path | pa.BufferReader) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(source)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path} cannot be read as Parquet: {error}") from error
    check_limit(path, "rows", file.metadata.num_rows)
    names = file.schema_arrow.names

    def load(wanted: Sequence[int]) -> tuple[list[pa.Array], Indices]:
        table = file.read([names[at] for at in wanted])
        return [_as_text(table[names[at]]) for at in wanted], 1 + np.arange(len(table))

    def peek() -> list[pa.Array]:
        batch = next(file.iter_batches(SAMPLE_ROWS), None) or file.read()
        return [_as_text(column) for column in batch.columns]

    return Table(path, headings(names), 0, load, peek)


def _as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        # Lists, records and raw bytes can play no role.
        return pa.nulls(len(column), pa.string())
