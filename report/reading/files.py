"""Open any supported file as a table of text."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from estimators.counts import Indices
from report.errors import UserError, did_you_mean, quoted
from report.reading.headers import recogniser
from report.reading.limits import check_limit
from report.reading.table import HEADER_SEARCH_ROWS, Table, best_header
from report.reading.text_files import open_text
from report.settings import Settings


def open_table(path: Path, settings: Settings) -> Table:
    if not path.is_file():
        neighbours = (p.name for p in path.parent.iterdir()) if path.parent.is_dir() else ()
        cause = "this is not a file" if path.exists() else "no such file"
        raise UserError(f"{path}: {cause}.{did_you_mean(path.name, neighbours)}")
    known = recogniser(settings.column.values())
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        return _open_workbook(path, settings.sheet, known)
    if suffix in (".parquet", ".pq"):
        return _open_parquet(path)
    return open_text(path, settings.encoding, known)


def _open_workbook(path: Path, chosen: str | None, known: Callable[[str], bool]) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            if chosen and chosen not in book.sheet_names:
                raise UserError(f"{path} has no sheet {chosen!r}, only {quoted(book.sheet_names)}.")
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in ([chosen] if chosen else book.sheet_names)
            }
    except CalamineError as error:
        raise UserError(f"{path} cannot be read as a workbook: {error}") from error
    found = {
        name: best_header([list(map(_cell_text, r)) for r in rows[:HEADER_SEARCH_ROWS]], known)
        for name, rows in sheets.items()
        if rows
    }
    candidates = [name for name, (_, recognised) in found.items() if recognised > 1] or list(found)
    if not candidates:
        raise UserError(f"{path} is empty.")
    if len(candidates) > 1:
        raise UserError(
            f"{path}: the data could be in sheet {quoted(candidates)}. "
            f'Choose one, as in --sheet "{candidates[0]}".'
        )
    position = found[candidates[0]][0]
    header, *body = sheets[candidates[0]][position:]

    def load(wanted: Sequence[int]) -> tuple[list[pa.Array], Indices]:
        columns = [pa.array([_cell_text(row[at]) for row in body], pa.string()) for at in wanted]
        return columns, position + 2 + np.arange(len(body))

    return Table(path, [_cell_text(cell).strip() for cell in header], position + 1, load)


def _cell_text(cell: object) -> str:
    # A workbook stores the id 1810 as 1810.0.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _open_parquet(path: Path) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(path)
    except pa.ArrowException as error:
        raise UserError(f"{path} cannot be read as Parquet: {error}") from error
    check_limit(path, "rows", file.metadata.num_rows)
    headers = file.schema_arrow.names

    def load(wanted: Sequence[int]) -> tuple[list[pa.Array], Indices]:
        names = [headers[at] for at in wanted]
        try:
            table = file.read(names)
            return [table[name].cast(pa.string()) for name in names], 1 + np.arange(len(table))
        except pa.ArrowException as error:
            raise UserError(f"{path}: {quoted(names)} must be text or numbers: {error}") from error

    return Table(path, headers, 0, load)
