"""Open any supported file as a table of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa

from report.errors import UserError, did_you_mean, quoted
from report.files import decode
from report.reading.formats.grids import open_html, open_workbook
from report.reading.formats.header import Finder, headings
from report.reading.formats.text import open_text
from report.reading.questions import ask, flags
from report.reading.table import LIMITS, Heading, Table, check_limit
from report.reading.vocabulary import COUNT_ROLES, meaning, plain, tagged

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")
_PARQUET = (".parquet", ".pq")
_COMPRESSED = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_WORKBOOK_STARTS = (b"\xd0\xcf\x11\xe0", b"PK")
_NOT_DATA = r"(?i)(.*/)?(__MACOSX/.*|\..*|readme.*|licen[cs]e.*|.*\.(md|pdf|png|jpg|json)|)"


def open_table(path: Path, finder: Finder, sheet: str | None, encoding: str | None) -> Table:
    """The table in a file.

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
    """A DataFrame as a table, under the name `path`. An index counts if it has names or text."""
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
    """Whether `--sheet` can mean anything for this file."""
    return path.suffix.lower() in (*_WORKBOOKS, ".xls", ".zip")


def _unpack(path: Path, chosen: str | None) -> tuple[str, bytes]:
    """The name and bytes of the file itself, or of the one that it holds."""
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
        cause = f"{path}: the data could be in {quoted(tables)}"
        raise UserError(ask(cause, flags("sheet", *tables[:5])))
    return tables[0]


def lengthened(table: Table, typed: Iterable[str]) -> Table:
    """Put seasons or periods that stand side by side, as H_2031 and H_2032, under one another.

    `typed` are the headings that the user named, which may be one year's or every year's.
    """
    named = {plain(part) for heading in typed for part in heading.split("+")}
    found = {heading: parts for heading in table.headings if (parts := tagged(heading))}
    roles = {
        role
        for stem, role, _ in found.values()
        if meaning(stem).role in COUNT_ROLES or plain(stem) in named
    }
    if len(roles) != 1 or any(plain(heading) in named for heading in found):
        return table
    (role,) = roles
    tags = {heading: (stem, tag) for heading, (stem, each, tag) in found.items() if each == role}
    shared = {h: each for h, each in table.headings.items() if h not in tags}
    others = {each.meaning.role for each in shared.values()}
    # Beside last year's columns, those with no year are this year's. Beside months, a total.
    if role == "season" and (role in others or {"successes", "trials"} <= others):
        return table

    stems = {plain(stem): stem for stem, _ in tags.values()}
    labels = list(dict.fromkeys(tag for _, tag in tags.values()))
    unit = role if role == "season" else "week" if labels[0][0] in "wW" else "month"
    shared = {h: each for h, each in shared.items() if each.word not in (*stems, unit)}
    check_limit(table.path, "rows", len(table) * len(labels))
    blocks = {label: table.frame[list(shared)].assign(**{unit: label}) for label in labels}
    for heading, (stem, tag) in tags.items():
        blocks[tag][stems[plain(stem)]] = pd.arrays.ArrowExtensionArray(table[heading].written())
    added = {each: Heading(each) for each in (*stems.values(), unit)}
    return replace(table, frame=pd.concat(blocks.values()), headings=shared | added)
