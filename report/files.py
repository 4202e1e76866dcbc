"""A file's checksum, and its text, decoded one way whether it holds data, prose or settings."""

import codecs
import hashlib
from pathlib import Path

from report.errors import UserError

# Tried in order, after any byte-order mark. A table holds too few letters for a statistical
# guess, which reads Muñoz as Muńoz.
_USUAL = ["utf-8", "cp1252"]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_text(path: Path) -> str:
    """The file's text, with plain line ends."""
    return decode(path.read_bytes(), path)[0]


def decode(
    raw: bytes, path: Path, encoding: str | None = None, other_way: str = ""
) -> tuple[str, str]:
    """The text with plain line ends, and its encoding: the one that is named, or a usual one."""
    used = encoding or "utf-8"
    try:
        text = raw.decode(used)
    except UnicodeError as error:
        if encoding:
            raise UserError(f"{path} is not {used} text: {error}. Check --encoding.") from error
        from bs4.dammit import UnicodeDammit

        decoded = UnicodeDammit(raw, user_encodings=_USUAL)
        text = "\0" if decoded.contains_replacement_characters else decoded.unicode_markup or ""
        used = codecs.lookup(decoded.original_encoding or "utf-8").name
    if "\0" in text:
        way_out = f"Save it in UTF-8, or {other_way}" if other_way else "Save it in UTF-8"
        raise UserError(f"{path} is not text in a usual encoding. {way_out}.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff"), used
