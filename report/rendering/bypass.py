"""Carry the bulk of a page round Quarto: long tables, figures, styles and scripts.

Quarto would change none of it, and spends half of a page's time reading it. Each piece is swapped
for a short token in the source, and back in the finished page.
"""

import base64
import re
from collections.abc import Mapping
from pathlib import Path

from report.settings.layers import Options

# A comment would not do: Quarto strips comments from front matter.
_TOKEN = re.compile(r'<meta name="shrinkage-(\d+)">|data:image/png,shrinkage-(\d+)')
_LONG_HTML = re.compile(r"(?ms)^```\{=html\}\n((?:(?!\n```).){2000}.*?)\n```$")
# A shortcode, a file to embed, or a table that Quarto is meant to read.
_FOR_QUARTO = re.compile(r"\{\{<| src=|<link|url\(|<table(?![^>]*data-quarto-disable-processing)")


def take_out(
    text: str, front: Options, folder: Path, look: Mapping[str, str] | None
) -> tuple[str, Options, list[str]]:
    """Make a page's source light.

    Parameters
    ----------
    text, front : The source, and its front matter.
    folder : Its figures.
    look : The extension's files, where nothing else needs embedding. Quarto then skips that pass.

    Returns
    -------
    The lighter source and front matter, and the pieces for `put_back`.
    """
    pieces: list[str] = []

    def token(piece: str, form: str = '<meta name="shrinkage-{}">') -> str:
        pieces.append(piece)
        return form.format(len(pieces) - 1)

    def table(found: re.Match[str]) -> str:
        needs_quarto = _FOR_QUARTO.search(found[1])
        return found[0] if needs_quarto else f"```{{=html}}\n{token(found[1])}\n```"

    def figure(found: re.Match[str]) -> str:
        svg = base64.b64encode((folder / found[1]).read_bytes()).decode()
        # Pandoc writes an <embed> for an address that does not name a type of image.
        return token(f"data:image/svg+xml;base64,{svg}", "](data:image/png,shrinkage-{})")

    text = _LONG_HTML.sub(table, text)
    text = re.sub(rf"\]\({folder.name}/([\w-]+\.svg)\)", figure, text)
    if look:
        front = {key: value for key, value in front.items() if key != "css"} | {
            "embed-resources": False,
            "tabsets": False,
            "include-in-header": [{"text": token(f"<style>\n{look['report.css']}</style>")}],
            "include-after-body": [{"text": token(look["scripts.html"])}],
        }
    return text, front, pieces


def put_back(page: bytes, pieces: list[str]) -> bytes:
    return _TOKEN.sub(lambda found: pieces[int(found[1] or found[2])], page.decode()).encode()
