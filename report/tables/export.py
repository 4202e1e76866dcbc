"""Write a table as CSV, as JSON or for the terminal."""

import codecs
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pydantic_core import to_json

from report.terminal import printable

MAX_TERMINAL_ROWS = 5_000


def write_csv(table: pa.Table, stream: BinaryIO) -> None:
    """Full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    columns = [
        pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1")
        if pa.types.is_string(column.type)
        else column
        for column in table.columns
    ]
    stream.write((",".join(table.column_names) + "\n").encode())
    options = pyarrow.csv.WriteOptions(include_header=False, batch_size=16_384)
    pyarrow.csv.write_csv(pa.table(columns, table.column_names), stream, options)


def save_csv(table: pa.Table, path: Path) -> None:
    with path.open("wb") as file:
        # Without the mark, Excel shows Åberg as Ã…berg.
        file.write(codecs.BOM_UTF8)
        write_csv(table, file)


def write_json(table: pa.Table, stream: BinaryIO) -> None:
    """One array of objects, written in batches so that memory stays flat."""
    stream.write(b"[")
    for position, batch in enumerate(table.combine_chunks().to_batches(16_384)):
        stream.write((b"," if position else b"") + to_json(batch.to_pylist())[1:-1])
    stream.write(b"]\n")


def as_text(table: pa.Table) -> str:
    """Aligned columns, less those that are empty or that only repeat the player."""
    from rich.cells import cell_len

    shown = table.slice(0, MAX_TERMINAL_ROWS).to_pydict()
    if "name" in shown and shown["name"] == shown["player"]:
        del shown["name"]
    columns = []
    for header, values in shown.items():
        if any(value is not None for value in values):
            cells = [header, *(_cell(header, value) for value in values)]
            width = max(map(cell_len, cells))
            left = pa.types.is_string(table[header].type)
            padding = [" " * (width - cell_len(cell)) for cell in cells]
            columns.append([c + p if left else p + c for c, p in zip(cells, padding, strict=True)])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if len(table) > MAX_TERMINAL_ROWS:
        lines.append(
            f"{len(table) - MAX_TERMINAL_ROWS:,} more rows: use --format csv for them all."
        )
    return "\n".join(lines)


def _cell(header: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:#.6g}" if header in ("sse", "mse") else f"{value:.4f}"
    return "" if value is None else " ".join(printable(str(value)).split("\n"))
