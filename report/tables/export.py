"""Write a table as CSV or JSON, at full precision.

Arrow writes the CSV and pydantic the JSON, because pandas takes many times as long over the one,
and rounds the other to 15 digits.
"""

import codecs
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pydantic_core import to_json

_BATCH_ROWS = 2_048


def write_csv(table: pd.DataFrame, stream: BinaryIO) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    # Arrow would quote every header.
    stream.write(table.head(0).to_csv(index=False, lineterminator="\n").encode())
    options = pyarrow.csv.WriteOptions(include_header=False, batch_size=_BATCH_ROWS)
    for batch in _batches(table):
        columns = [
            pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1")
            if column.type in (pa.string(), pa.large_string())
            else column
            for column in batch.columns
        ]
        pyarrow.csv.write_csv(pa.record_batch(columns, batch.schema), stream, options)


def save_csv(table: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        # Without the mark, Excel shows Åberg as Ã…berg.
        file.write(codecs.BOM_UTF8)
        write_csv(table, file)


def write_json(table: pd.DataFrame, stream: BinaryIO) -> None:
    """One array of objects, written in batches so that memory stays flat."""
    stream.write(b"[")
    for position, batch in enumerate(_batches(table)):
        # JSON has no infinity, which is the log loss of a certainty that fails.
        rows = to_json(batch.to_pylist(), inf_nan_mode="null")
        stream.write((b"," if position else b"") + rows[1:-1])
    stream.write(b"]\n")


def as_frame(table: pd.DataFrame) -> pd.DataFrame:
    return table.copy()


def _batches(table: pd.DataFrame) -> list[pa.RecordBatch]:
    batches = pa.Table.from_pandas(table, preserve_index=False).to_batches(_BATCH_ROWS)
    # Given an empty batch, Arrow's CSV writer writes out whatever its buffer happens to hold.
    return [batch for batch in batches if len(batch)]
