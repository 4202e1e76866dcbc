"""Write a table as CSV or JSON, at full precision.

Arrow spells the numbers, because pandas takes ten times as long over a CSV file, and rounds JSON
to 15 digits.
"""

import codecs
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pydantic_core import to_json

_BATCH_ROWS = 16_384
_THREADS = 4


def write_csv(table: pd.DataFrame, stream: BinaryIO) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    # Arrow would quote every header.
    stream.write(table.head(0).to_csv(index=False, lineterminator="\n").encode())
    stream.writelines(_in_batches(_csv_rows, table))


def save_csv(table: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        # Without the mark, Excel shows Åberg as Ã…berg.
        file.write(codecs.BOM_UTF8)
        write_csv(table, file)


def write_json(table: pd.DataFrame, stream: BinaryIO) -> None:
    """One array of objects."""
    stream.write(b"[")
    for position, rows in enumerate(_in_batches(_json_rows, table)):
        stream.write(rows if position else rows[1:])
    stream.write(b"]\n")


def _in_batches(
    spell: Callable[[pa.RecordBatch], pa.Buffer], table: pd.DataFrame
) -> Iterator[pa.Buffer]:
    """A few batches at a time, so that every core is used and memory stays flat."""
    arrow = pa.Table.from_pandas(table, preserve_index=False)
    # A Categorical is written as its text.
    plain = [
        field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field
        for field in arrow.schema
    ]
    every = arrow.cast(pa.schema(plain)).to_batches(_BATCH_ROWS)
    # Given an empty batch, Arrow's CSV writer writes out whatever its buffer happens to hold.
    batches = [batch for batch in every if len(batch)]
    with ThreadPoolExecutor(min(_THREADS, pa.cpu_count())) as pool:
        for start in range(0, len(batches), _THREADS):
            yield from pool.map(spell, batches[start : start + _THREADS])


def _csv_rows(batch: pa.RecordBatch) -> pa.Buffer:
    columns = [
        pc.replace_substring_regex(each, r"^([=+\-@\t\r])", r"'\1") if _is_text(each) else each
        for each in batch.columns
    ]
    rows, options = pa.BufferOutputStream(), pyarrow.csv.WriteOptions(include_header=False)
    pyarrow.csv.write_csv(pa.record_batch(columns, batch.schema), rows, options)
    return rows.getvalue()


def _json_rows(batch: pa.RecordBatch) -> pa.Buffer:
    """Each object follows a comma. Joining columns is three times as quick as making dicts."""
    pieces: list[str | pa.Array] = []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        pieces += [("," if pieces else ",{") + to_json(name).decode() + ":", _json_values(column)]
    rows = pc.binary_join_element_wise(
        *pieces, "}", "", null_handling="replace", null_replacement="null"
    )
    return pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0].as_buffer()


def _json_values(column: pa.Array) -> pa.Array:
    if _is_text(column):
        # With an indent, each value is on a line of its own.
        lines = to_json(column.to_pylist(), indent=0)[2:-2].decode()
        return pc.split_pattern(lines, ",\n").values
    if pa.types.is_floating(column.type):
        # JSON has no infinity, which is the log loss of a certainty that fails.
        column = pc.if_else(pc.is_finite(column), column, None)
    return column.cast(pa.string())


def _is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string())
