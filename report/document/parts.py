"""A filled template, divided into the parts that a document of the user's own can place."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from report.document.markup import as_text

# Users' text cannot forge these marks, because `as_text` removes control characters.
_MARK = re.compile(r"\x01(\??)([\w ,-]*)\x02|\x03")
_REFERENCE = re.compile(r"\x04([\w-]+)\x02(.*?)\x05")
_LABEL = re.compile(r"\{#([\w-]+)")
_HEADING = re.compile(r"(?m)^#+ .*")
_DECLARED = re.compile(r"""\b(?:part|commentary)\(\s*["']([\w-]+)["']""")


@dataclass(frozen=True)
class Part:
    names: tuple[str, ...]
    """One name, unless a user's own template stands for all the parts of a section."""
    text: str
    is_answer: bool


Pieces = Sequence[str | Part]


def mark(name: str, text: str, is_answer: bool = False) -> Markup:
    return Markup(f"\x01{'?' if is_answer else ''}{name}\x02{text}\x03")


def reference(label: str, otherwise: str) -> Markup:
    """A cross-reference that becomes plain words if the document leaves out its target."""
    return Markup(f"\x04{label}\x02{as_text(otherwise)}\x05")


def declared_in(template: str) -> list[str]:
    return list(dict.fromkeys(_DECLARED.findall(template)))


def divide(body: str) -> Pieces:
    pieces: list[str | Part] = []
    opened: list[re.Match[str]] = []
    names: list[str] = []
    start = 0
    for found in _MARK.finditer(body):
        if found[2] is not None:
            if not opened:
                pieces.append(body[start : found.start()])
                names = []
            opened.append(found)
            names += found[2].split(",")
        elif opened and (outer := opened.pop()) and not opened:
            text = _MARK.sub("", body[outer.end() : found.start()])
            pieces.append(Part(tuple(dict.fromkeys(names)), text, bool(outer[1])))
            start = found.end()
    return [*pieces, body[start:]]


def whole(pieces: Pieces) -> str:
    text = "".join(piece if isinstance(piece, str) else piece.text for piece in pieces)
    return _with_references(text, _LABEL.findall(text))


def names_in(pieces: Pieces) -> list[str]:
    return [name for piece in pieces if isinstance(piece, Part) for name in piece.names]


def chosen(pieces: Pieces, wanted: Sequence[str]) -> dict[str, str]:
    """The text of each wanted part, for a document that holds no others."""
    texts = dict.fromkeys(wanted, "")
    for part in (piece for piece in pieces if isinstance(piece, Part)):
        for name in [name for name in wanted if name in part.names][:1]:
            # A user's own section starts with its heading, which the document already has.
            texts[name] += re.sub(r"\A\s*## .*", "", part.text).strip()
    labels = _LABEL.findall("".join(texts.values()))
    return {name: _with_references(text, labels) for name, text in texts.items()}


def outline(pieces: Pieces, in_place_of_answers: str | None) -> str:
    """The headings, and a shortcode for each part."""
    lines: list[str] = []
    for piece in pieces:
        if isinstance(piece, str):
            lines += _HEADING.findall(piece)
        elif not (piece.is_answer and in_place_of_answers):
            lines.append(f"{{{{< shrinkage {piece.names[0]} >}}}}")
        elif lines[-1:] != [in_place_of_answers]:
            lines.append(in_place_of_answers)
    return "\n\n".join(lines) + "\n"


def _with_references(text: str, labels: Collection[str]) -> str:
    return _REFERENCE.sub(lambda found: f"@{found[1]}" if found[1] in labels else found[2], text)
