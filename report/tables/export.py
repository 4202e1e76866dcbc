"""Hand a table over as CSV, as JSON or as a DataFrame."""

from __future__ import annotations

import codecs
import csv
import io
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pydantic_core import to_json

if TYPE_CHECKING:
    import pandas as pd

_BATCH_ROWS = 16_384


def write_csv(table: pa.Table, stream: BinaryIO) -> None:
    """Full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    # Arrow would quote every header.
    csv.writer(header := io.StringIO(), lineterminator="\n").writerow(table.column_names)
    stream.write(header.getvalue().encode())
    options = pyarrow.csv.WriteOptions(include_header=False, batch_size=_BATCH_ROWS)
    for batch in _batches(table):
        columns = [
            pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1")
            if pa.types.is_string(column.type)
            else column
            for column in batch.columns
        ]
        pyarrow.csv.write_csv(pa.record_batch(columns, batch.schema), stream, options)


def save_csv(table: pa.Table, path: Path) -> None:
    with path.open("wb") as file:
        # Without the mark, Excel shows Åberg as Ã…berg.
        file.write(codecs.BOM_UTF8)
        write_csv(table, file)


def write_json(table: pa.Table, stream: BinaryIO) -> None:
    """One array of objects, written in batches so that memory stays flat."""
    stream.write(b"[")
    for position, batch in enumerate(_batches(table)):
        # JSON has no infinity, which is the log loss of a certainty that fails.
        rows = to_json(batch.to_pylist(), inf_nan_mode="null")
        stream.write((b"," if position else b"") + rows[1:-1])
    stream.write(b"]\n")


def as_frame(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas()
    return frame


def _batches(table: pa.Table) -> list[pa.RecordBatch]:
    # Given an empty batch, Arrow's CSV writer writes out whatever its buffer happens to hold.
    return [batch for batch in table.to_batches(_BATCH_ROWS) if len(batch)]
