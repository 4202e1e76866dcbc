"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from bs4.dammit import UnicodeDammit

from estimators.counts import Indices
from report.errors import UserError
from report.reading.limits import LIMITS, check_limit
from report.reading.table import HEADER_SEARCH_ROWS, Table, best_header

SEPARATORS = "\t;|, "
# Tried in order, after any byte-order mark. A table holds too few letters for a statistical
# guess, which reads Muñoz as Muńoz.
USUAL = ["utf-8", "cp1252"]


def open_text(path: Path, encoding: str | None, known: Callable[[str], bool]) -> Table:
    content, note = _as_utf8(path, encoding)
    stream = io.BytesIO(content)
    top = [stream.readline() for _ in range(HEADER_SEARCH_ROWS)]
    lines = [line.decode().rstrip("\n") for line in top]
    position, _ = best_header([re.split(r"[\t;|,]", line) for line in lines], known)
    # The header is sniffed alone, because titles and decimal commas mislead the sniffer.
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        separator = sniffer.sniff(lines[position].replace('"', "").strip(" "), SEPARATORS).delimiter
        (headers,) = csv.reader([lines[position]], delimiter=separator)
    except csv.Error as error:
        raise UserError(
            f"{path}, line {position + 1}: the header has only one column. "
            "Separate columns with commas, semicolons or tabs."
        ) from error
    body = content[sum(map(len, top[: position + 1])) :]
    if (line_count := body.count(b"\n")) > LIMITS["rows"]:
        check_limit(path, "rows", line_count)
    load = partial(_load, path, body, separator, len(headers), position + 2)
    return Table(path, [h.strip(' "') for h in headers], position + 1, load, separator, note)


def _as_utf8(path: Path, encoding: str | None) -> tuple[bytes, str | None]:
    """The file with plain line ends, and a note if its encoding was assumed."""
    raw = path.read_bytes()
    if not raw or raw.isspace():
        raise UserError(f"{path} is empty.")
    decoded = UnicodeDammit(raw, user_encodings=[encoding] if encoding else USUAL)
    text, used = decoded.unicode_markup, decoded.original_encoding
    if text is None or "\0" in text or decoded.contains_replacement_characters:
        raise UserError(
            f"{path} is not text in a usual encoding. Save it as CSV in UTF-8, "
            "or name its encoding, as in --encoding cp932."
        )
    note = None
    if used and not used.startswith("utf") and used != encoding:
        note = f"{path.name}: read as {used}. If names look wrong, give --encoding."
    return text.encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n"), note


def _load(
    path: Path, body: bytes, separator: str, width: int, first_line: int, wanted: Sequence[int]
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
    lines = first_line + _line_offsets(path, body, separator, len(table) + len(ragged), first_line)
    if not ragged:
        return table.columns, lines

    repaired = [_repair(path, text, separator, width, lines[at]) for at, text in ragged.items()]
    extra = {names[position]: [row[position] for row in repaired] for position in wanted}
    at = np.fromiter(ragged, np.intp)
    order = np.argsort(np.concatenate([np.delete(np.arange(len(lines)), at), at]))
    return pa.concat_tables([table, pa.table(extra, table.schema)]).take(order).columns, lines


def _line_offsets(path: Path, body: bytes, separator: str, rows: int, first_line: int) -> Indices:
    """Each row's line, counted from 0. They differ only where a quoted cell spans lines."""
    if rows == body.count(b"\n") + (not body.endswith(b"\n")):
        return np.arange(rows)
    reader = csv.reader(io.StringIO(body.decode()), delimiter=separator, strict=True)
    starts = [0]
    try:
        for _ in reader:
            starts.append(reader.line_num)
    except csv.Error as error:
        raise UserError(f"{path}, line {first_line + starts[-1]}: a quote is left open.") from error
    return np.array(starts[:rows])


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
