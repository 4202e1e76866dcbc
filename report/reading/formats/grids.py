"""Workbooks and HTML tables: grids of cells, of which some may be merged."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from report.errors import UserError, quoted
from report.reading.cells import (
    UNSAVED,
    as_text,
)
from report.reading.formats.header import (
    ALL_COUNTS,
    HEADER_SEARCH_ROWS,
    MAX_BREAKS,
    ROWS_AFTER_BREAK,
    Finder,
    locate,
)
from report.reading.questions import Question, Unsettled, offer
from report.reading.table import Table, check_limit

Span = tuple[tuple[int, int], tuple[int, int]]

_HIDDEN = re.compile(r"display: ?none")
_BATCH_ROWS = 2_000
_MOST_OFFERS = 6
_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>.*?</(?:\w+:)?c>', re.S
)
_FORMULA = re.compile(rb"<f[ >]")
_UNSAVED_FORMULA = re.compile(
    rb'<c (r="\w+")(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)
# Beyond so many empty rows or columns, a few cells are no part of the table.
_FAR_ROWS, _FAR_COLUMNS, _FEW = 1_000, 100, 20


def which_sheet(path: Path, what: str, names: Sequence[str]) -> Unsettled:
    """Make the question of which sheet of a workbook, or which file in a zip, holds the data."""
    offers = [offer("sheet", name) for name in names[:_MOST_OFFERS]]
    return Unsettled(
        [Question(f"the data could be in {what} {quoted(names)}", offers, place=str(path))]
    )


def open_workbook(path: Path, raw: bytes, chosen: str | None, finder: Finder) -> Table:
    """Return the table in the `chosen` sheet, or else in the only sheet that could hold one."""
    from python_calamine import CalamineError, CalamineWorkbook

    grids = {}
    try:
        raw, notes, merges = _vetted(path, raw) if raw.startswith(b"PK") else (raw, [], True)
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
            if chosen and chosen not in book.sheet_names:
                raise UserError(f"{path} has no sheet {chosen!r}, only {quoted(book.sheet_names)}.")
            for name in [chosen] if chosen else book.sheet_names:
                if (sheet := book.get_sheet_by_name(name, load_merged_cells=merges)).start:
                    # The rows start at the top, but the columns at the first that is used.
                    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
                    merged = sheet.merged_cell_ranges if merges else []
                    grids[name] = _filled(_grid(rows, sheet.start[1]), merged, finder)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UserError(f"{path} cannot be read as a workbook: {error}") from error
    candidates = [
        name for name, grid in grids.items() if any(finder.merit(row)[0] > 1 for row in _top(grid))
    ] or list(grids)
    if not candidates:
        raise UserError(f"{path} is empty.")
    if len(candidates) > 1:
        raise which_sheet(path, "sheet", candidates)
    return replace(_table_in(path, grids[candidates[0]], finder), notes=notes)


def _vetted(path: Path, raw: bytes) -> tuple[bytes, list[str], bool]:
    """Look inside a workbook first, because loading it fills the rectangle around its cells.

    Returns it as it is to be loaded, any notes, and whether it may have merged cells. To find
    those takes as long again as to load it.
    """
    changed, strays = {}, []
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        check_limit(path, "bytes", sum(each.file_size for each in archive.infolist()))
        merges = "xl/workbook.bin" in archive.namelist()
        for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
            original = archive.read(name)
            merges |= original.find(b"mergeCell", original.rfind(b"sheetData>")) > 0
            xml, far = _without_strays(path, original)
            if _FORMULA.search(xml):
                said = rb'<c \1 t="inlineStr"><is><t>%s</t></is></c>' % UNSAVED.encode()
                xml = _UNSAVED_FORMULA.sub(said, xml)
            strays += far
            if xml != original:
                changed[name] = xml
        if changed:
            with zipfile.ZipFile(copy := io.BytesIO(), "w") as rewritten:
                for name in archive.namelist():
                    rewritten.writestr(name, changed.get(name) or archive.read(name))
            raw = copy.getvalue()
    note = f"{path.name}: {quoted(strays, 5)} is far from the table, and not read."
    return raw, [note] * bool(strays), merges


def _without_strays(path: Path, xml: bytes) -> tuple[bytes, list[str]]:
    """Return a sheet without the few cells that lie far from its table, and their addresses."""
    last = re.findall(rb' r="[A-Z]*(\d+)"', xml[max(xml.rfind(b' r="'), 0) :])
    is_short = not last or int(last[0]) < xml.count(b"row>") + _FAR_ROWS
    # Up to the column AZ, even a million rows are within the limit.
    if is_short and not re.search(rb' r="(?:A[A-Z]|[B-Z])[A-Z]', xml):
        return xml, []
    cells = pd.DataFrame(_FILLED_CELL.findall(xml), columns=["letters", "row"], dtype=object)
    places = {
        letters: sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1]))
        for letters in cells.letters.unique()
    }
    row, column = cells.row.map(int), cells.letters.map(places)
    far = np.zeros(len(cells), dtype=bool)
    for place, gap in ((row, _FAR_ROWS), (column, _FAR_COLUMNS)):
        used = np.unique(place)
        # From the right or the bottom, gap by gap, while only a few cells lie beyond.
        far |= next(
            (place > at for at in used[:-1][np.diff(used) > gap] if (place > at).sum() <= _FEW),
            False,
        )
    if not far.all():
        check_limit(path, "cells in a sheet", int(row[~far].max()) * int(column[~far].max()))
    strays = set((cells.letters + cells.row)[far])
    if strays:
        xml = _FILLED_CELL.sub(lambda cell: b"" if cell[1] + cell[2] in strays else cell[0], xml)
    return xml, sorted(each.decode() for each in strays)


def _grid(rows: Iterator[Sequence[Any]], indent: int = 0) -> pd.DataFrame:
    """Turn rows of equal length into text, a batch at a time, indexed by line number."""
    batches = []
    while batch := list(islice(rows, _BATCH_ROWS)):
        batches.append([_column(cells) for cells in zip(*batch, strict=True)])
    columns = map(pa.chunked_array, zip(*batches, strict=True))
    grid = pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowExtensionArray, columns), indent)))
    return grid.set_axis(range(1, len(grid) + 1))


def _column(cells: Sequence[Any]) -> pa.Array:
    if (types := set(map(type, cells)) - {type(None)}) in ({str}, {float}):
        return as_text(pa.array(cells, pa.string() if str in types else pa.float64()))
    return pa.array(map(_cell_text, cells), pa.string())


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    # An error, such as #VALUE!, has its text as `value`.
    return "" if cell is None else str(getattr(cell, "value", cell))


def _top(grid: pd.DataFrame) -> list[list[str]]:
    return list(grid.head(HEADER_SEARCH_ROWS).to_numpy().tolist())


def _filled(grid: pd.DataFrame, merged: Iterable[Span], finder: Finder) -> pd.DataFrame:
    """Copy each merged cell down its rows, unless it is a count.

    A label that spans rows belongs to each of them. A count must not be counted twice.
    """
    sources: dict[int, Any] = {}
    for (top, left), (bottom, _) in merged:
        if left in grid and top < bottom:
            if left not in sources:
                sources[left] = np.arange(len(grid))
            sources[left][top : bottom + 1] = top
    for left, source in sources.items():
        above = grid[left].iloc[source].set_axis(grid.index)
        roles = finder.roles(grid[left].head(HEADER_SEARCH_ROWS).tolist())
        is_count = bool(set(roles) & set(ALL_COUNTS)) & above.str.match(r"\d")
        grid[left] = above.where(~is_count, grid[left])
    return grid


def open_html(path: Path, text: str, finder: Finder) -> Table:
    """Return a web page's table. Several follow one another, with their rows numbered as lines."""
    from bs4 import BeautifulSoup

    grid: list[list[str]] = []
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
    padded = zip(*zip_longest(*grid[:-1], fillvalue=""), strict=True)
    return replace(_table_in(path, _filled(_grid(padded), merged, finder), finder), separator="")


def _span(attribute: object) -> int:
    return min(int(str(attribute)), 1000) if str(attribute).isdecimal() else 1


def _table_in(path: Path, grid: pd.DataFrame, finder: Finder) -> Table:
    check_limit(path, "rows", len(grid) - 1)
    breaks = 1 + np.flatnonzero((grid == "").to_numpy(bool).all(axis=1))[:MAX_BREAKS]
    after = (breaks[:, None] + np.arange(ROWS_AFTER_BREAK + 1)).ravel()
    searched = grid[(grid.index <= HEADER_SEARCH_ROWS + 1) | grid.index.isin(after)]
    rows = dict(zip(searched.index, searched.to_numpy().tolist(), strict=True))
    table, end = locate(path, rows, finder)
    body = grid.iloc[table.header_line : end - 1 if end else None]
    return replace(table, frame=body.set_axis(list(table.headings), axis="columns"))
