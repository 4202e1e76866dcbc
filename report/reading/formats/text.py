"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from estimators.counts import Indices
from report.arrays import text_array, to_arrow
from report.errors import UserError
from report.reading.columns.vocabulary import meaning
from report.reading.formats.header import HEADER_SEARCH_ROWS, HeaderTest, locate
from report.reading.limits import check_limit
from report.reading.table import SAMPLE_ROWS, Heading, Table
from report.settings import Settings

SEPARATORS = "\t;|,"
_BLANK_LINE = re.compile(rb'\n[\t;|, "]*\n')
_PADDING = re.compile(rb"(?m)^ +| +$|(?<= ) +")
_MAX_BREAKS = 2_000


def open_text(path: Path, content: bytes, note: str | None, settings: Settings) -> Table:
    """`content` is UTF-8, with plain line ends."""
    separator = _separator(content, HeaderTest(settings))
    if separator == " " and _is_lined_up(content):
        content = _PADDING.sub(b"", content)
    rows = _rows_that_may_be_headers(content, separator)
    layout = locate(path, rows, settings)
    headings, line = layout.headings, layout.line
    if len(headings) < 2:
        raise UserError(
            f"{path}, line {line}: the header has only one column. "
            "Separate columns with commas, semicolons or tabs."
        )
    first_line = line + 1 + sum(cell.count("\n") for cell in rows[line])
    start = _offset(content, first_line)
    body = content[start : _offset(content, layout.end) if layout.end else None]
    span = range(first_line, first_line + body.count(b"\n") + (not body.endswith(b"\n")))
    check_limit(path, "rows", len(span))
    top = [row for _, row in islice(_records(body, 0, separator), SAMPLE_ROWS)]
    one_more = top and all(len(row) == len(headings) + 1 and row[-1] for row in top)
    has_players = any(meaning(each.own).role in ("player", "id") for each in headings)
    if one_more and (not has_players or all(row[0].isdigit() for row in top)):
        # R gives its row names no heading.
        headings = [Heading("", ""), *headings]

    def load(wanted: Sequence[int]) -> tuple[list[pa.Array], Indices]:
        return _load(path, body, separator, len(headings), span, wanted)

    def peek() -> list[pa.Array]:
        width = range(len(headings))
        return [text_array(row[at] if at < len(row) else "" for row in top) for at in width]

    return Table(path, headings, line, load, peek, separator, note, layout.above, layout.sections)


def _records(content: bytes, start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Rows from this byte on, each with the number of lines before it."""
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


def _separator(content: bytes, test: HeaderTest) -> str:
    """The one that gives the best header. Titles and decimal commas mislead csv.Sniffer."""

    def merit(separator: str) -> tuple[int, bool, int]:
        rows = [row for _, row in islice(_records(content, 0, separator), HEADER_SEARCH_ROWS)]
        widths = [len(row) for row in rows if row]
        known, filled = max(map(test.merit, rows), default=(0, 0))
        return known, max(widths, key=widths.count, default=0) > 1, filled

    best = max(SEPARATORS, key=merit)
    known, divides_most_rows, _ = merit(best)
    # Spaces are the last resort, because they also divide titles and names.
    return best if known > 1 or divides_most_rows else " "


def _is_lined_up(content: bytes) -> bool:
    """Whether runs of spaces pad the columns. If every row has as many, they are empty cells."""
    top = [row for _, row in islice(_records(content, 0, " "), HEADER_SEARCH_ROWS) if any(row)]
    padded, bare = {len(row) for row in top}, {len(row) - row.count("") for row in top}
    return any("" in row for row in top) and len(bare) <= len(padded)


def _rows_that_may_be_headers(content: bytes, separator: str) -> dict[int, list[str]]:
    top = islice(_records(content, 0, separator), HEADER_SEARCH_ROWS + 1)
    rows = {1 + before: row for before, row in top} or {1: []}
    line, position, searched = 1, 0, max(rows)
    for blank in islice(_BLANK_LINE.finditer(content), _MAX_BREAKS):
        line += content.count(b"\n", position, blank.end())
        position = blank.end()
        for before, row in islice(_records(content, position, separator), 6):
            if line + before > searched:
                rows[line + before] = row
    return dict(sorted(rows.items()))


def _offset(content: bytes, line: int) -> int:
    stream = io.BytesIO(content)
    return sum(map(len, islice(stream, line - 1)))


def _load(
    path: Path, body: bytes, separator: str, width: int, span: range, wanted: Sequence[int]
) -> tuple[list[pa.Array], Indices]:
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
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
            pyarrow.csv.ConvertOptions(
                include_columns=[names[position] for position in wanted],
                column_types=dict.fromkeys(names, pa.string()),
            ),
        )
    except pa.ArrowInvalid as error:
        raise UserError(f"{path} cannot be read as a table. Is a quote left open?") from error
    lines = _line_numbers(path, body, separator, len(table) + len(ragged), span)
    if not ragged:
        return table.columns, lines

    repaired = [_repair(path, text, separator, width, lines[at]) for at, text in ragged.items()]
    extra = {names[at]: text_array(row[at] for row in repaired) for at in wanted}
    at = np.fromiter(ragged, np.intp)
    order = np.argsort(np.concatenate([np.delete(np.arange(len(lines)), at), at]))
    return pa.concat_tables([table, pa.table(extra)]).take(to_arrow(order)).columns, lines


def _line_numbers(path: Path, body: bytes, separator: str, rows: int, span: range) -> Indices:
    """Each row's line, of those in `span`. Some are skipped where a quoted cell spans lines."""
    if rows == len(span):
        return np.arange(span.start, span.stop)
    reader = csv.reader(io.StringIO(body.decode()), delimiter=separator, strict=True)
    starts = [0]
    try:
        for _ in reader:
            starts.append(reader.line_num)
    except csv.Error as error:
        raise UserError(f"{path}, line {span.start + starts[-1]}: a quote is left open.") from error
    return np.array([span.start + start for start in starts[:rows]])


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
