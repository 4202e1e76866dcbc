"""A filled template divided into parts, and a document with those parts in their places."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from report.document.markup import as_text
from report.settings.documents import COMMENT, PART, VALUE

# Users' text cannot forge these marks, because `as_text` removes control characters.
_MARK = re.compile(r"\x01([?!]*)([\w ,-]*)\x02|\x03")
_REFERENCE = re.compile(r"\x04([\w-]+)\x02(.*?)\x05")
_LABEL = re.compile(r"\{#([\w-]+)")
_DECLARED = re.compile(r"""\b(?:part|commentary)\(\s*["']([\w-]+)["']""")
_SECTION = re.compile(r"(?m)^## .*")
_OPENING_HEADING = re.compile(r"\A\s*## .*")
# A line of code may start with # too.
_HEADING_OR_CODE = re.compile(r"(?ms)^(`{3,}).*?^\1|^(#+) [^\n]*")


@dataclass(frozen=True)
class Part:
    names: tuple[str, ...]
    """One name, unless a user's own template stands for all the parts of a section."""
    text: str
    is_answer: bool = False
    is_own: bool = False
    """Whether it holds the user's words, from commentary or from a template of the project's."""

    @property
    def marked(self) -> Markup:
        flags = "?" * self.is_answer + "!" * self.is_own
        return Markup(f"\x01{flags}{','.join(self.names)}\x02{self.text}\x03")


Pieces = Sequence[str | Part]


def reference(label: str, otherwise: str) -> Markup:
    """A cross-reference that becomes plain words if the document leaves out its target."""
    return Markup(f"\x04{label}\x02{as_text(otherwise)}\x05")


def declared_in(template: str) -> list[str]:
    return list(dict.fromkeys(_DECLARED.findall(template)))


def divide(body: str) -> Pieces:
    """The parts, and the loose text between them. A part within another is merged into it."""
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
            pieces.append(Part(tuple(dict.fromkeys(names)), text, "?" in outer[1], "!" in outer[1]))
            start = found.end()
    return [*pieces, body[start:]]


def as_own(section: str) -> Markup:
    """A section of the user's, whose heading and other loose text go wherever its parts go."""
    found: list[Part] = []
    loose = ""
    # As plain text, since markup would escape whatever is added to it.
    for piece in divide(str(section)):
        if isinstance(piece, str):
            loose = piece
        else:
            found.append(replace(piece, text=loose + piece.text, is_own=True))
    if not found:
        return Markup(section)
    found[-1] = replace(found[-1], text=found[-1].text + loose)
    return Markup("").join(part.marked for part in found)


def whole(pieces: Pieces) -> str:
    text = "".join(piece if isinstance(piece, str) else piece.text for piece in pieces)
    return _with_references(text, _LABEL.findall(text))


def names_in(pieces: Pieces) -> list[str]:
    return [name for piece in pieces if isinstance(piece, Part) for name in piece.names]


def chosen(pieces: Pieces, wanted: Sequence[str], with_headings: bool = False) -> dict[str, str]:
    """The text of each wanted part, for a document that holds no others."""
    texts = dict.fromkeys(wanted, "")
    for part in (piece for piece in pieces if isinstance(piece, Part)):
        for name in [name for name in wanted if name in part.names][:1]:
            # A user's own section starts with its heading, which the user's document already has.
            text = part.text if with_headings else _OPENING_HEADING.sub("", part.text)
            texts[name] = f"{texts[name]}\n\n{text.strip()}".strip()
    labels = _LABEL.findall("".join(texts.values()))
    return {name: _with_references(text, labels) for name, text in texts.items()}


def with_own_parts(outline: str, pieces: Pieces) -> str:
    """Our outline, with a place for each part of the user's that it would have left out.

    Such a part follows its neighbours in the catalogue's section, or else goes last, under that
    section's heading.
    """
    outline = COMMENT.sub("", outline)
    placed = set(PART.findall(outline))
    for heading, section in _sections(pieces):
        last = next((name for part in section for name in part.names if name in placed), None)
        for part in section:
            if here := [name for name in part.names if name in placed]:
                last = here[0]
            elif part.is_own and part.text.strip():
                call = f"\n\n{{{{< shrinkage {part.names[0]} >}}}}\n"
                calls = [found for found in PART.finditer(outline) if found[1] == last]
                at = calls[0].end() if calls else len(outline)
                outline = outline[:at] + ("" if calls else f"\n\n{heading}") + call + outline[at:]
                last = part.names[0]
                placed.add(last)
    return outline


def place(document: str, texts: Mapping[str, str], values: Mapping[str, str]) -> str:
    """The document with its parts and our values filled in, less each heading that heads nothing.

    templates/extension/frame.lua does the same where Quarto reads the user's file itself.
    """
    document = COMMENT.sub("", document)
    # The level of each later heading, and its distance from the end.
    below: list[tuple[int, int]] = []
    for found in reversed([each for each in _HEADING_OR_CODE.finditer(document) if each[2]]):
        level = len(found[2])
        end = len(document) - next((at for other, at in reversed(below) if other <= level), 0)
        under = document[found.end() : end]
        filled = PART.sub(lambda call: texts[call[1]], under)
        # The heading of a user's own section takes the place of the outline's.
        if (PART.search(under) and not filled.strip()) or (
            PART.match(under.lstrip()) and level == 2 and _OPENING_HEADING.match(filled)
        ):
            document = document[: found.start()] + document[found.end() :]
        below.append((level, len(document) - found.start()))
    document = VALUE.sub(lambda call: values.get(call[1], call[0]), document)
    return PART.sub(lambda call: texts[call[1]] and f"\n\n{texts[call[1]]}\n\n", document)


def _sections(pieces: Pieces) -> list[tuple[str, list[Part]]]:
    """Each heading of the catalogue, with the parts under it."""
    sections: list[tuple[str, list[Part]]] = [("", [])]
    for piece in pieces:
        if isinstance(piece, str):
            sections += [(heading, []) for heading in _SECTION.findall(piece)]
        elif _OPENING_HEADING.match(piece.text):
            sections.append(("", [piece]))
        else:
            sections[-1][1].append(piece)
    return sections


def _with_references(text: str, labels: Collection[str]) -> str:
    return _REFERENCE.sub(lambda found: f"@{found[1]}" if found[1] in labels else found[2], text)
