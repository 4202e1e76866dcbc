"""Divide a filled template into its named parts.

A kind's template is a catalogue of parts. While it is filled, each part is wrapped in control
characters, by which it is found again in the finished text. Users' text cannot forge those marks,
because `as_text` removes control characters. Placing the parts in a document is left to
templates/extension/frame.lua and parts.lua.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from report.document.markup import as_text

_MARK = re.compile(r"\x01(?P<flags>[?!]*)(?P<names>[\w ,-]*)\x02|\x03")
_ANSWER, _OWN = "?", "!"
_REFERENCE = re.compile(r"\x04(?P<label>[\w-]+)\x02(?P<words>.*?)\x05")
_LABEL = re.compile(r"\{#([\w-]+)")
_DECLARED = re.compile(r"""\b(?:part|commentary)\(\s*["']([\w-]+)["']""")
_SECTION_HEADING = re.compile(r"(?m)^## .*")
_OPENING_HEADING = re.compile(r"\A\s*## .*")


@dataclass(frozen=True)
class Part:
    """A piece of a report that a document can place by name."""

    names: tuple[str, ...]
    """One name, unless a user's own template stands for all the parts of a section."""
    text: str
    is_answer: bool = False
    """Whether it is prose that commentary can add to."""
    is_own: bool = False
    """Whether it holds the user's words, from commentary or from a template of the project's."""

    @property
    def marked(self) -> Markup:
        """Its text between the marks that `divide` looks for."""
        flags = (_ANSWER if self.is_answer else "") + (_OWN if self.is_own else "")
        return Markup(f"\x01{flags}{','.join(self.names)}\x02{self.text}\x03")


Pieces = Sequence[str | Part]
"""A catalogue's parts in order, with the loose text between them."""


def reference(label: str, otherwise: str) -> Markup:
    """A cross-reference that becomes plain words if the document leaves out its target."""
    return Markup(f"\x04{label}\x02{as_text(otherwise)}\x05")


def declared_in(template: str) -> list[str]:
    """The names of the parts in a template's source."""
    return list(dict.fromkeys(_DECLARED.findall(template)))


def divide(text: str) -> Pieces:
    """Divide filled text at its marks. A part within another is merged into the outer one."""
    pieces: list[str | Part] = []
    open_marks: list[re.Match[str]] = []
    names: list[str] = []
    loose_from = 0
    for mark in _MARK.finditer(text):
        if mark["names"] is not None:
            if not open_marks:
                pieces.append(text[loose_from : mark.start()])
                names = []
            open_marks.append(mark)
            names += mark["names"].split(",")
        elif len(open_marks) > 1:
            open_marks.pop()
        elif open_marks:
            opening = open_marks.pop()
            inside = _MARK.sub("", text[opening.end() : mark.start()])
            flags = opening["flags"]
            pieces.append(
                Part(tuple(dict.fromkeys(names)), inside, _ANSWER in flags, _OWN in flags)
            )
            loose_from = mark.end()
    return [*pieces, text[loose_from:]]


def as_own(section: str) -> Markup:
    """Mark a section as the user's. Its heading and other loose text go wherever its parts go."""
    own: list[Part] = []
    loose = ""
    # As plain text, since markup would escape whatever is added to it.
    for piece in divide(str(section)):
        if isinstance(piece, str):
            loose = piece
        else:
            own.append(replace(piece, text=loose + piece.text, is_own=True))
    if not own:
        return Markup(section)
    own[-1] = replace(own[-1], text=own[-1].text + loose)
    return Markup("").join(part.marked for part in own)


def whole(pieces: Pieces) -> str:
    """All of the text, without marks."""
    text = "".join(piece if isinstance(piece, str) else piece.text for piece in pieces)
    return _with_references(text, _LABEL.findall(text))


def names_in(pieces: Pieces) -> list[str]:
    return [name for piece in pieces if isinstance(piece, Part) for name in piece.names]


def chosen(pieces: Pieces, wanted: Sequence[str], with_headings: bool = False) -> dict[str, str]:
    """The text of each wanted part, for a document that holds no others.

    A section of the user's starts with its heading. That is dropped unless `with_headings`,
    because the user's own document has its headings already.
    """
    texts = dict.fromkeys(wanted, "")
    for part in pieces:
        if not isinstance(part, Part):
            continue
        # A part with several names stands in the place of the first that is wanted.
        if name := next((name for name in wanted if name in part.names), None):
            text = part.text if with_headings else _OPENING_HEADING.sub("", part.text)
            texts[name] = _joined(texts[name], text)
    labels = _LABEL.findall("".join(texts.values()))
    return {name: _with_references(text, labels) for name, text in texts.items()}


def for_outline(pieces: Pieces, placed: Sequence[str]) -> tuple[dict[str, str], str]:
    """The text of each part that an outline places, with any words of the user's that it does not.

    Such words follow the nearest placed part in their section of the catalogue. If the outline has
    none of that section, they go last, under the section's heading.

    Returns
    -------
    texts : dict
        By the parts' names.
    ending : str
        The text to go after the outline.
    """
    unplaced = list(_own_parts_left_out(pieces, placed))
    texts = chosen(pieces, [*placed, *(name for name, _, _ in unplaced)], with_headings=True)
    ending = ""
    for name, neighbour, heading in unplaced:
        text, texts[name] = texts[name], ""
        if neighbour:
            texts[neighbour] = _joined(texts[neighbour], text)
        else:
            ending = _joined(ending, heading, text)
    return texts, ending


def _own_parts_left_out(
    pieces: Pieces, placed: Sequence[str]
) -> Iterator[tuple[str, str | None, str]]:
    """Each such part's name, the placed part that it should follow, and its section's heading."""
    for heading, section in _sections(pieces):
        neighbour = next((name for name in names_in(section) if name in placed), None)
        for part in section:
            if here := [name for name in part.names if name in placed]:
                neighbour = here[0]
            elif part.is_own and part.text.strip():
                yield part.names[0], neighbour, heading
                heading = ""


def _sections(pieces: Pieces) -> list[tuple[str, list[Part]]]:
    """Each heading of the catalogue, with the parts under it."""
    sections: list[tuple[str, list[Part]]] = [("", [])]
    for piece in pieces:
        if isinstance(piece, str):
            sections += [(heading, []) for heading in _SECTION_HEADING.findall(piece)]
        elif _OPENING_HEADING.match(piece.text):
            sections.append(("", [piece]))
        else:
            sections[-1][1].append(piece)
    return sections


def _joined(*blocks: str) -> str:
    return "\n\n".join(block.strip() for block in blocks if block.strip())


def _with_references(text: str, labels: Collection[str]) -> str:
    def resolved(found: re.Match[str]) -> str:
        return f"@{found['label']}" if found["label"] in labels else found["words"]

    return _REFERENCE.sub(resolved, text)
