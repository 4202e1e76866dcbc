"""Fill a report's templates for each format, and draw the figures that they ask for."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from report.document import parts
from report.document.commentary import Commentary
from report.document.figures import canvas, methods, players, seasons
from report.document.fonts import Fonts, fonts_for
from report.document.markup import as_text, upper_first
from report.document.parts import Pieces
from report.document.templates import BODY, FRAMED, Templates
from report.files import read_text
from report.fitting import League
from report.paths import TEMPLATES, own_template
from report.settings.documents import COMMENT, PART
from report.settings.layers import Layer, Options, split_front_matter

_FIGURES = methods.FIGURES | players.FIGURES | seasons.FIGURES


@dataclass
class Filling:
    """One format's Markdown, and the files that it asked for while it was filled."""

    format: str
    folder: str
    """Where the document will look for those files."""
    front_matter: Options = field(default_factory=dict)
    pieces: Pieces = ()
    """The kind's catalogue, in its frame."""
    opening: str = ""
    closing: str = ""
    """What base.qmd.j2 puts around any document."""
    parts: dict[str, str] = field(default_factory=dict)
    """The text of each part that the document places."""
    values: dict[str, str] = field(default_factory=dict)
    text: str = ""
    """The whole document, less its front matter."""
    figures: dict[str, Callable[[], Any]] = field(default_factory=dict)
    attachments: dict[str, str] = field(default_factory=dict)

    def draw(self, name: str, /, *arguments: Any, **labels: Any) -> Markup:
        # Word shows SVG only in its newest versions.
        file = f"{self.folder}/{name}.{'png' if self.format == 'docx' else 'svg'}"
        self.figures[file] = partial(_FIGURES[name], *arguments, **labels)
        return Markup(file)

    def attach_rows(self, name: str, rows: Sequence[Sequence[str]]) -> Markup:
        """Hand Typst a long table as data: it needs no escaping, and Quarto need not parse it."""
        texts = [[c.unescape() if isinstance(c, Markup) else c for c in row] for row in rows]
        file = f"{self.folder}/{name}.json"
        self.attachments[file] = json.dumps(texts, ensure_ascii=False)
        return Markup(file)


class Writer:
    """Fills reports with one project's templates and commentary."""

    def __init__(self, league: League, project: Path = Path()) -> None:
        self.commentary = Commentary(project)
        self._project, self._words = project, league.read.words
        everywhere = {
            "settings": league.settings,
            "w": league.read.words,
            "labels": league.labels,
            "max_plotted": canvas.MAX_PLAYERS,
        }
        self._templates = Templates(project, everywhere)

    def fill(
        self,
        kind: str,
        context: Mapping[str, Any],
        format: str,
        folder: str = ".",
        document: str | None = None,
        everything: bool = False,
    ) -> Filling:
        """Fill one report in one format.

        Parameters
        ----------
        kind : Its catalogue of parts is KIND.qmd.j2, and its default document outlines/KIND.qmd.
        context : The names that the templates can use.
        format : html, pdf or docx.
        folder : Where the document will look for its figures.
        document : The body of a document of the user's own, in place of the default.
        everything : Take the whole catalogue for the document.

        Returns
        -------
        The text, its parts, and the figures that they ask for, not yet drawn.
        """
        source = Filling(format, folder, values=self._values(context))
        outline = None if document is not None or everything else outline_of(kind, self._project)
        body = document if outline is None else split_front_matter(outline)[1]
        placed = PART.findall(COMMENT.sub("", body or ""))

        def answer(name: str, caller: Callable[[], str]) -> Markup:
            ours = self._templates.text_of(name, caller)
            text = self.commentary.added_to(name, ours, source.values)
            return parts.Part((name,), text, True, name in self.commentary.sections).marked

        tools = {
            "format": format,
            "draw": source.draw,
            "attach_rows": source.attach_rows,
            "commentary": answer,
            "own_words": self.commentary.texts,
        }
        template, names = f"{kind}.qmd.j2", {**context, **tools}
        wanted = None if body is None else {"notice", *placed, *self.commentary.sections}
        front, text = split_front_matter(self._templates.fill(FRAMED + template, names, wanted))
        source.front_matter = Layer(template, front).options
        # A project's own KIND.qmd.j2 need have no frame.
        opening, catalogue, closing = text.split(BODY) if BODY in text else ("", text, "")
        source.opening, source.closing = (parts.whole(parts.divide(t)) for t in (opening, closing))
        source.pieces = parts.divide(opening + catalogue + closing)
        if body is None:
            source.parts = parts.chosen(source.pieces, parts.names_in(source.pieces))
            body = parts.whole(parts.divide(catalogue))
        else:
            if outline is not None:
                body = parts.with_own_parts(body, source.pieces)
                placed = PART.findall(body)
            source.parts = parts.chosen(source.pieces, placed, with_headings=outline is not None)
            # In the user's own text it is Quarto that fills in the values, wherever they stand.
            body = parts.place(body, source.parts, {} if outline is None else source.values)
        source.text = "\n\n".join([source.opening, body, source.closing])
        return source

    def _values(self, context: Mapping[str, Any]) -> dict[str, str]:
        words = {key: str(word) for key, word in self._words.items()}
        words |= {upper_first(key): upper_first(word) for key, word in words.items()}
        values = {f"words.{key}": as_text(word) for key, word in words.items()}
        return {name: str(text) for name, text in {**context.get("values", {}), **values}.items()}

    def about_missing(self, fonts: Fonts, format: str) -> str:
        """A closing paragraph for a PDF that will show boxes."""
        if not (fonts.missing and format == "pdf"):
            return ""
        return self._templates.fill("sections/missing-fonts.md.j2", {"fonts": fonts})


def outline_of(kind: str, project: Path) -> str | None:
    """The kind's default document. A catalogue of the project's own is its own outline."""
    name = f"outlines/{kind}.qmd"
    if own := own_template(project, name):
        return read_text(own)
    if own_template(project, f"{kind}.qmd.j2") or not (TEMPLATES / name).is_file():
        return None
    return (TEMPLATES / name).read_text(encoding="utf-8")


def fonts_of(sources: Iterable[Filling], own_text: str) -> Fonts:
    texts = (f"{s.front_matter}{s.text}{''.join(s.attachments.values())}" for s in sources)
    return fonts_for(own_text + "".join(texts))


def save_files(
    sources: Iterable[Filling], shown: str, folder: Path, fonts: Fonts, face: str
) -> None:
    """Write the attachments, and the figures that `shown` names. Each figure is drawn once."""
    folder.mkdir(parents=True, exist_ok=True)
    drawings: dict[str, tuple[Callable[[], Any], dict[Path, None]]] = {}
    for source in sources:
        for file, text in source.attachments.items():
            (folder / Path(file).name).write_text(text, encoding="utf-8", newline="\n")
        for file in filter(shown.__contains__, source.figures):
            _, paths = drawings.setdefault(Path(file).stem, (source.figures[file], {}))
            paths[folder / Path(file).name] = None
    for draw, paths in drawings.values():
        canvas.save(draw, list(paths), fonts.families, typeface=face)
