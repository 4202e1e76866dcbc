"""Workbooks and HTML tables: grids of cells, of which some may be merged."""

import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import cast

import numpy as np
import pyarrow as pa

from estimators.counts import Indices
from report.arrays import text_array
from report.errors import UserError, quoted
from report.reading.columns.vocabulary import COUNT_ROLES
from report.reading.formats.header import HEADER_SEARCH_ROWS, HeaderTest, locate
from report.reading.limits import check_limit
from report.reading.problems import ask, flag
from report.reading.table import SAMPLE_ROWS, Table
from report.settings import Settings

_HIDDEN = re.compile(r"display: ?none")
Grid = list[list[str]]
Span = tuple[tuple[int, int], tuple[int, int]]


def open_workbook(path: Path, raw: bytes, chosen: str | None, settings: Settings) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

    test, grids = HeaderTest(settings), {}
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
            if chosen and chosen not in book.sheet_names:
                raise UserError(f"{path} has no sheet {chosen!r}, only {quoted(book.sheet_names)}.")
            for name in [chosen] if chosen else book.sheet_names:
                try:
                    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                    merged = sheet.merged_cell_ranges
                except MergedCellsNotSupported:
                    sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
                if rows := sheet.to_python(skip_empty_area=False, preserve_errors=True):
                    # In place, so that a large sheet is not held twice.
                    for row in rows:
                        row[:] = map(_cell_text, row)
                    grids[name] = cast(Grid, rows)
                    _fill_merged(grids[name], merged, test)
    except CalamineError as error:
        raise UserError(f"{path} cannot be read as a workbook: {error}") from error
    candidates = [
        name
        for name, grid in grids.items()
        if any(test.merit(row)[0] > 1 for row in grid[:HEADER_SEARCH_ROWS])
    ] or list(grids)
    if not candidates:
        raise UserError(f"{path} is empty.")
    if len(candidates) > 1:
        cause = f"{path}: the data could be in sheet {quoted(candidates)}"
        raise UserError(ask(cause, (flag("sheet", name) for name in candidates[:5])))
    return open_grid(path, grids[candidates[0]], settings)


def _cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    # A workbook stores the id 1810 as 1810.0. An error, such as #VALUE!, has its text as `value`.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(getattr(cell, "value", cell))


def _fill_merged(grid: Grid, merged: Iterable[Span], test: HeaderTest) -> None:
    """A label that spans rows belongs to each of them. A count must not be counted twice."""
    counts = {
        at
        for row in grid[:HEADER_SEARCH_ROWS]
        for at, cell in enumerate(row)
        if set(test.roles([cell])) & set(COUNT_ROLES)
    }
    for (top, left), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and not (left in counts and grid[top][left][:1].isdigit()):
                row[left] = grid[top][left]


def open_html(path: Path, text: str, note: str | None, settings: Settings) -> Table:
    """Its tables follow one another, and their rows are numbered as lines."""
    from bs4 import BeautifulSoup

    grid: Grid = []
    merged: list[Span] = []
    page = BeautifulSoup(text, "html.parser")
    # A footnote's mark or a hidden key for sorting would run into the number beside it.
    for aside in [*page.find_all("sup"), *page.find_all("span", style=_HIDDEN)]:
        aside.extract()
    for table in page.find_all("table"):
        if table.find("table"):
            continue
        covered_to: dict[int, int] = {}
        for row in table.find_all("tr"):
            cells: list[str] = []
            for cell in row.find_all(["th", "td"], recursive=False):
                while covered_to.get(len(cells), -1) >= len(grid):
                    cells.append("")
                down, across = (_span(cell.get(name)) for name in ("rowspan", "colspan"))
                if down > 1:
                    covered_to[len(cells)] = len(grid) + down - 1
                    merged.append(((len(grid), len(cells)), (len(grid) + down - 1, len(cells))))
                cells += [" ".join(cell.get_text().split()), *[""] * (across - 1)]
            grid.append(cells)
        grid.append([])
    if not any(grid):
        raise UserError(f"{path} is empty.")
    width = max(map(len, grid))
    grid = [row + [""] * (width - len(row)) for row in grid[:-1]]
    _fill_merged(grid, merged, HeaderTest(settings))
    return open_grid(path, grid, settings, separator="", note=note)


def _span(attribute: object) -> int:
    return min(int(str(attribute)), 1000) if str(attribute).isdecimal() else 1


def open_grid(
    path: Path,
    grid: Grid,
    settings: Settings,
    separator: str | None = None,
    note: str | None = None,
) -> Table:
    check_limit(path, "rows", len(grid) - 1)
    layout = locate(path, dict(enumerate(grid, 1)), settings)
    body = grid[layout.line : layout.end - 1 if layout.end else None]

    def load(wanted: Sequence[int]) -> tuple[list[pa.Array], Indices]:
        columns = [text_array(row[at] for row in body) for at in wanted]
        return columns, layout.line + 1 + np.arange(len(body))

    def peek() -> list[pa.Array]:
        top = body[:SAMPLE_ROWS]
        return [text_array(row[at] for row in top) for at in range(len(layout.headings))]

    found = layout.headings, layout.line, load, peek, separator, note
    return Table(path, *found, layout.above, layout.sections)
