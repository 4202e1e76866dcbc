"""Open any supported file as a table of text."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa

from report.errors import UserError, did_you_mean
from report.files import decode
from report.reading.formats.grids import open_html, open_workbook, which_sheet
from report.reading.formats.header import Finder, headings
from report.reading.formats.text import open_text
from report.reading.table import LIMITS, Table, check_limit

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")
_PARQUET = (".parquet", ".pq")
_COMPRESSED = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_WORKBOOK_STARTS = (b"\xd0\xcf\x11\xe0", b"PK")
_NOT_DATA = r"(?i)(.*/)?(__MACOSX/.*|\..*|readme.*|licen[cs]e.*|.*\.(md|pdf|png|jpg|json)|)"


def open_table(path: Path, finder: Finder, sheet: str | None, encoding: str | None) -> Table:
    """Return the table in a file.

    Parameters
    ----------
    path : Path
        A file of any supported kind, which its name tells.
    finder : Finder
        Recognises the header.
    sheet, encoding : str or None
        As the user gave them.

    Returns
    -------
    Table
    """
    if not path.is_file():
        neighbours = (p.name for p in path.parent.iterdir()) if path.parent.is_dir() else ()
        cause = "this is not a file" if path.exists() else "no such file"
        raise UserError(f"{path}: {cause}.{did_you_mean(path.name, neighbours)}")
    name, raw = _unpack(path, sheet)
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in _PARQUET:
        return _open_parquet(path, raw)
    # Web sites give the name .xls to HTML and to plain text.
    if suffix in _WORKBOOKS or (suffix == ".xls" and raw.startswith(_WORKBOOK_STARTS)):
        return open_workbook(path, raw, None if sheet == name else sheet, finder)
    text, used = decode(raw, path, encoding, "name it, as in --encoding cp932")
    del raw
    if not text or text.isspace():
        raise UserError(f"{path} is empty.")
    notes = []
    if not used.startswith("utf") and not encoding:
        notes.append(f"{path.name}: read as {used}. If names look wrong, give --encoding.")
    if re.match(r"\s*<", text) and re.search(r"(?i)<table\b", text):
        return replace(open_html(path, text, finder), notes=notes)
    content = text.encode()
    del text
    return replace(open_text(path, content, finder), notes=notes)


def table_of(path: Path, frame: pd.DataFrame) -> Table:
    """Make a table, called `path`, of a DataFrame. An index counts if it has names or text."""
    check_limit(path, "rows", len(frame))
    if any(frame.index.names) or not pd.api.types.is_numeric_dtype(frame.index):
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    own = [" ".join(map(str, each)) if isinstance(each, tuple) else str(each) for each in frame]
    found = headings(own)
    frame = frame.set_axis(list(found), axis="columns").set_axis(range(1, len(frame) + 1))
    for heading, dtype in frame.dtypes.items():
        column = frame[heading]
        dtype = dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype
        if isinstance(dtype, pd.PeriodDtype) or dtype == np.dtype(object):
            # Arrow would store a period as a bare count. A week is written as its two ends.
            text = column.astype("string")
            frame[heading] = text if dtype == np.dtype(object) else text.str.split("/").str[0]
    return Table(path, frame, found)


def _open_parquet(path: Path, raw: bytes) -> Table:
    import pyarrow.parquet

    try:
        about = pyarrow.parquet.read_metadata(pa.BufferReader(raw))
        groups = map(about.row_group, range(about.num_row_groups))
        check_limit(path, "rows", about.num_rows)
        check_limit(path, "bytes", sum(each.total_byte_size for each in groups))
        return table_of(path, pd.read_parquet(io.BytesIO(raw), dtype_backend="numpy_nullable"))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise UserError(f"{path} cannot be read as Parquet: {error}") from error


def holds_several(path: Path) -> bool:
    """Say whether `--sheet` can mean anything for this file."""
    return path.suffix.lower() in (*_WORKBOOKS, ".xls", ".zip")


def _unpack(path: Path, chosen: str | None) -> tuple[str, bytes]:
    """Return the name and bytes of the file itself, or of the one that it holds."""
    suffix = path.suffix.lower()
    if suffix != ".zip" and suffix not in _COMPRESSED:
        check_limit(path, "bytes", path.stat().st_size)
        return path.name, path.read_bytes()
    try:
        if suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                member = archive.getinfo(_member(path, archive.namelist(), chosen))
                check_limit(path, "bytes", member.file_size)
                return member.filename, archive.read(member)
        content = bytearray()
        with pa.input_stream(path, compression=_COMPRESSED[suffix]) as stream:
            while len(content) <= LIMITS["bytes"] and (block := stream.read(1 << 24)):
                content += block
    except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"{path} cannot be read as an archive: {error}") from error
    check_limit(path, "bytes", len(content))
    return path.stem, bytes(content)


def _member(path: Path, names: list[str], chosen: str | None) -> str:
    if chosen in names:
        return chosen
    tables = [name for name in names if not re.fullmatch(_NOT_DATA, name)]
    if not tables:
        raise UserError(f"{path} holds no table.")
    if len(tables) > 1 or (chosen and not holds_several(Path(tables[0]))):
        raise which_sheet(path, "file", tables)
    return tables[0]
