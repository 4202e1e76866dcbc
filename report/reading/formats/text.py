"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from report.errors import UserError
from report.reading.formats.header import (
    HEADER_SEARCH_ROWS,
    MAX_BREAKS,
    ROWS_AFTER_BREAK,
    Finder,
    headings,
    locate,
)
from report.reading.table import Table, check_limit
from report.reading.vocabulary import meaning

SEPARATORS = "\t;|,"
_BLANK_LINE = re.compile(rb'\n[\t;|, "]*\n')
_PADDING = re.compile(rb"(?m)^ +| +$|(?<= ) +")


def open_text(path: Path, content: bytes, finder: Finder) -> Table:
    """Return the table in delimited text. `content` is UTF-8, with plain line ends."""
    separator = _separator(content, finder)
    if separator == " " and _is_lined_up(content):
        content = _PADDING.sub(b"", content)
    rows = _rows_that_may_be_headers(content, separator)
    table, next_table = locate(path, rows, finder)
    own = [each.own for each in table.headings.values()]
    line = table.header_line
    if len(own) < 2:
        raise UserError(
            f"{path}, line {line}: the header has only one column. "
            "Separate columns with commas, semicolons or tabs."
        )
    first_line = line + 1 + sum(cell.count("\n") for cell in rows[line])
    start = _offset(content, first_line)
    end = _offset(content, next_table) if next_table else len(content)
    body = pa.py_buffer(content)[start : max(start, end)]
    lines = content.count(b"\n", start, end) + (not content.endswith(b"\n", start, end))
    span = range(first_line, first_line + lines)
    check_limit(path, "rows", len(span))
    top = [row for _, row in islice(_records(content, start, separator), min(lines, 200))]
    one_more = top and all(len(row) == len(own) + 1 and row[-1] for row in top)
    has_players = any(meaning(each).role in ("player", "id") for each in own)
    if one_more and (not has_players or all(row[0].isdigit() for row in top)):
        # R gives its row names no heading.
        table = replace(table, headings=headings(["", *own]))
    frame = _load(path, body, separator, list(table.headings), span)
    return replace(table, frame=frame, separator=separator)


def _records(content: bytes, start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows from this byte on, each with the number of lines before it."""
    stream = io.BytesIO(content)
    stream.seek(start)
    reader = csv.reader(map(bytes.decode, stream), delimiter=separator)
    before = 0
    try:
        for row in reader:
            yield before, row
            before = reader.line_num
    except csv.Error:
        return  # An open quote, which loading reports with its line.


def _separator(content: bytes, finder: Finder) -> str:
    """Choose the one that gives the best header. Titles and decimal commas mislead csv.Sniffer."""

    @cache
    def merit(separator: str) -> tuple[int, bool, int]:
        rows = [row for _, row in islice(_records(content, 0, separator), HEADER_SEARCH_ROWS)]
        widths = [len(row) for row in rows if row]
        known, filled = max(map(finder.merit, rows), default=(0, 0))
        # Headings count for nothing if no row of data is divided, as when a title lists them.
        is_title = len(widths) > 3 and sum(width > 1 for width in widths) == 1
        return 0 if is_title else known, max(widths, key=widths.count, default=0) > 1, filled

    best = max(SEPARATORS, key=merit)
    known, divides_most_rows, _ = merit(best)
    # Spaces are the last resort, because they also divide titles and names.
    return best if known > 1 or divides_most_rows else " "


def _is_lined_up(content: bytes) -> bool:
    """Whether runs of spaces pad the columns. If every row has as many, they are empty cells."""
    top = [row for _, row in islice(_records(content, 0, " "), HEADER_SEARCH_ROWS) if any(row)]
    padded = {len(row) for row in top}
    bare = {len(row) - row.count("") for row in top}
    return any("" in row for row in top) and len(bare) <= len(padded)


def _rows_that_may_be_headers(content: bytes, separator: str) -> dict[int, list[str]]:
    top = islice(_records(content, 0, separator), HEADER_SEARCH_ROWS + 1)
    rows = {1 + before: row for before, row in top} or {1: []}
    line = 1
    position = 0
    searched = max(rows)
    for blank in islice(_BLANK_LINE.finditer(content), MAX_BREAKS):
        line += content.count(b"\n", position, blank.end())
        position = blank.end()
        for before, row in islice(_records(content, position, separator), ROWS_AFTER_BREAK):
            if line + before > searched:
                rows[line + before] = row
    return dict(sorted(rows.items()))


def _offset(content: bytes, line: int) -> int:
    stream = io.BytesIO(content)
    return sum(map(len, islice(stream, line - 1)))


def _load(
    path: Path, body: pa.Buffer, separator: str, names: list[str], span: range
) -> pd.DataFrame:
    """Arrow reads the cells, as pandas' own parser gives no line for a row of the wrong width."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    width = len(names)
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body or b"\n"),
            # Arrow numbers a ragged row only when it reads on one thread.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        raise UserError(f"{path} cannot be read as a table. Is a quote left open?") from error
    lines = _line_numbers(path, body, separator, len(table) + len(ragged), span)
    if ragged:
        rows = [_repair(path, text, separator, width, lines[at]) for at, text in ragged.items()]
        repaired = pa.table(list(zip(*rows, strict=False))[:width], schema=table.schema)
        at = np.fromiter(ragged, np.intp)
        order = np.argsort(np.concatenate([np.delete(np.arange(len(lines)), at), at]))
        table = pa.concat_tables([table, repaired]).take(order)
    frame: pd.DataFrame = table.to_pandas(types_mapper=pd.ArrowDtype)
    return frame.set_axis(pd.Index(lines))


def _line_numbers(
    path: Path, body: pa.Buffer, separator: str, rows: int, span: range
) -> Sequence[int]:
    """Return each row's line within `span`. Some are skipped where a quoted cell spans lines."""
    if rows == len(span):
        return span
    reader = csv.reader(io.StringIO(bytes(body).decode()), delimiter=separator, strict=True)
    starts = [0]
    try:
        for _ in reader:
            starts.append(reader.line_num)
    except csv.Error as error:
        raise UserError(f"{path}, line {span.start + starts[-1]}: a quote is left open.") from error
    return [span.start + start for start in starts[:rows]]


def _repair(path: Path, text: str, separator: str, width: int, line: int) -> list[str]:
    """Fit a short row, a row with trailing separators or a footnote to the header's width."""
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    if any(cell.strip() for cell in cells[width:]):
        if any(re.fullmatch(r"[\d.,%]+", cell.strip()) for cell in cells):
            raise UserError(
                f"{path}, line {line}: {len(cells)} cells under a header of {width}. "
                f"Put quotes around any name or number that contains {separator!r}."
            )
        cells = [text]
    return cells + [""] * (width - len(cells))
