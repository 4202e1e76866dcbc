"""Open any supported file as a table of text."""

import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import pyarrow as pa

from report.errors import UserError, did_you_mean, quoted
from report.reading.formats.grids import open_html, open_workbook
from report.reading.formats.parquet import open_parquet
from report.reading.formats.text import open_text
from report.reading.limits import LIMITS, check_limit
from report.reading.problems import ask, flag
from report.reading.table import Table
from report.settings import Settings
from report.text import decode

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")
_PARQUET = (".parquet", ".pq")
_COMPRESSED = (".gz", ".bz2", ".zst")
_WORKBOOK_STARTS = (b"\xd0\xcf\x11\xe0", b"PK")
_NOT_DATA = r"(?i)(.*/)?(__MACOSX/.*|\..*|readme.*|licen[cs]e.*|.*\.(md|pdf|png|jpg|json)|)"


def open_table(path: Path, settings: Settings) -> Table:
    if not path.is_file():
        neighbours = (p.name for p in path.parent.iterdir()) if path.parent.is_dir() else ()
        cause = "this is not a file" if path.exists() else "no such file"
        raise UserError(f"{path}: {cause}.{did_you_mean(path.name, neighbours)}")
    if path.suffix.lower() in _PARQUET:
        return open_parquet(path, path)
    name, raw = _unpack(path, settings.sheet)
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in _PARQUET:
        return open_parquet(path, pa.BufferReader(raw))
    # Web sites give the name .xls to HTML and to plain text.
    if suffix in _WORKBOOKS or (suffix == ".xls" and raw.startswith(_WORKBOOK_STARTS)):
        return open_workbook(
            path, raw, None if settings.sheet == name else settings.sheet, settings
        )
    text, encoding = decode(raw, path, settings.encoding, "name it, as in --encoding cp932")
    del raw
    if not text or text.isspace():
        raise UserError(f"{path} is empty.")
    note = None
    if not encoding.startswith("utf") and not settings.encoding:
        note = f"{path.name}: read as {encoding}. If names look wrong, give --encoding."
    if re.match(r"\s*<", text) and re.search(r"(?i)<table\b", text):
        return open_html(path, text, note, settings)
    content = text.encode()
    del text
    return open_text(path, content, note, settings)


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
        with pa.input_stream(path, compression="detect") as stream:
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
        raise UserError(ask(cause, (flag("sheet", name) for name in tables[:5])))
    return tables[0]
