"""Users' text files, decoded one way whether they hold data, prose or settings."""

import codecs
from pathlib import Path

from report.errors import UserError


def read_text(path: Path) -> str:
    """The file's text, with plain line ends."""
    return decode(path.read_bytes(), path)[0]


def decode(raw: bytes, path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The text with plain line ends, and its encoding: the named one, or else the usual ones."""
    try:
        text, used = raw.decode(encoding or "utf-8"), encoding or "utf-8"
    except UnicodeError as error:
        if encoding:
            raise UserError(f"{path} is not {encoding} text. Check --encoding.") from error
        from bs4.dammit import UnicodeDammit

        # A table holds too few letters for a statistical guess, which reads Muñoz as Muńoz.
        decoded = UnicodeDammit(raw, user_encodings=["cp1252"])
        text = "\0" if decoded.contains_replacement_characters else decoded.unicode_markup or ""
        used = codecs.lookup(decoded.original_encoding or "utf-8").name
    if "\0" in text:
        raise UserError(f"{path} is not text in a usual encoding. Save it in UTF-8.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), used
