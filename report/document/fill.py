"""Fill a report's templates for each format, and draw the figures that they ask for."""

import json
from collections import defaultdict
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
from report.settings.documents import parts_in
from report.settings.layers import Layer, Options, split_front_matter

_CATALOGUE = "whole-catalogue"
_FIGURES = methods.FIGURES | players.FIGURES | seasons.FIGURES


@dataclass
class FilledReport:
    """One report's Markdown in one format, and the files that it asked for while it was filled."""

    format: str
    folder: str
    """Where the document will look for those files."""
    document: str = ""
    """The Markdown that places the parts: the user's, or the kind's outline."""
    front_matter: Options = field(default_factory=dict)
    pieces: Pieces = ()
    """The kind's whole catalogue of parts."""
    parts: dict[str, str] = field(default_factory=dict)
    """The text of each part that the document places."""
    opening: str = ""
    closing: str = ""
    """What goes before and after any document, such as the notice that the data is simulated."""
    catalogue: str | None = None
    """The catalogue's text, where it is printed whole."""
    values: dict[str, str] = field(default_factory=dict)
    figures: dict[str, Callable[[], Any]] = field(default_factory=dict)
    """A function that draws each figure, by the figure's file."""
    attachments: dict[str, str] = field(default_factory=dict)
    """The text of any other file."""

    @property
    def blocks(self) -> dict[str, str]:
        """All that the filters place, by name."""
        blocks = {"opening": self.opening, "closing": self.closing}
        if self.catalogue is None:
            return self.parts | blocks
        return dict.fromkeys(self.parts, "") | blocks | {_CATALOGUE: self.catalogue}

    def draw(self, name: str, /, *arguments: Any, **labels: Any) -> Markup:
        """The file of a figure, which is drawn later if a placed part shows it."""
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
    ) -> FilledReport:
        """Fill one report in one format.

        Parameters
        ----------
        kind : str
            Its catalogue of parts is KIND.qmd.j2, and its default document is outlines/KIND.qmd.
        context : mapping
            The names that the templates can use.
        format : {"html", "pdf", "docx"}
        folder : str
            Where the document will look for its figures.
        document : str, optional
            The body of a document of the user's own, in place of the default.
        everything : bool
            Whether to print the whole catalogue, if no `document` is given.

        Returns
        -------
        FilledReport
            The parts and values, and the figures that the parts ask for, not yet drawn.
        """
        filled = FilledReport(format, folder, values=self._values(context))
        is_outline = document is None
        if is_outline and not everything:
            document = outline_of(kind, self._project)
        placed = None if document is None else parts_in(document)

        front_matter, text = split_front_matter(self._catalogue(kind, context, filled, placed))
        filled.front_matter = Layer(f"{kind}.qmd.j2", front_matter).options
        # A project's own KIND.qmd.j2 need not extend base.qmd.j2, and then has no frame.
        opening, body, closing = text.split(BODY) if BODY in text else ("", text, "")
        filled.opening = parts.whole(parts.divide(opening))
        filled.closing = parts.whole(parts.divide(closing))
        filled.pieces = parts.divide(opening + body + closing)

        filled.document = document or ""
        if placed is None:
            filled.document = f"{{{{< shrinkage {_CATALOGUE} >}}}}\n"
            filled.parts = parts.chosen(filled.pieces, parts.names_in(filled.pieces))
            filled.catalogue = parts.whole(parts.divide(body))
        elif is_outline:
            filled.parts, ending = parts.for_outline(filled.pieces, placed)
            filled.closing = f"{ending}\n\n{filled.closing}"
        else:
            filled.parts = parts.chosen(filled.pieces, placed)
        return filled

    def _catalogue(
        self, kind: str, context: Mapping[str, Any], filled: FilledReport, placed: list[str] | None
    ) -> str:
        """Fill a kind's template. Unless `placed` is None, the parts not in it stay empty."""

        def commentary(name: str, caller: Callable[[], str]) -> Markup:
            generated = self._templates.text_of(name, caller)
            text = self.commentary.added_to(name, generated, filled.values)
            is_own = name in self.commentary.sections
            return parts.Part((name,), text, is_answer=True, is_own=is_own).marked

        names = {
            "has_link_bar": True,
            **context,
            "kind": kind,
            "format": filled.format,
            "draw": filled.draw,
            "attach_rows": filled.attach_rows,
            "commentary": commentary,
            "own_words": self.commentary.texts,
        }
        wanted = None if placed is None else {"notice", *placed, *self.commentary.sections}
        return self._templates.fill(f"{FRAMED}{kind}.qmd.j2", names, wanted)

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


def fonts_of(reports: Iterable[FilledReport], other_text: str) -> Fonts:
    """The fonts that are needed to print these reports, and some other text."""
    texts = [other_text]
    for report in reports:
        texts += [report.document, str(report.front_matter), *report.values.values()]
        texts += [*report.blocks.values(), *report.attachments.values()]
    return fonts_for("".join(texts))


def save_files(reports: Iterable[FilledReport], folder: Path, fonts: Fonts, typeface: str) -> None:
    """Write the attachments, and the figures that a placed part shows. Each is drawn once."""
    folder.mkdir(parents=True, exist_ok=True)
    drawings: dict[str, Callable[[], Any]] = {}
    paths: defaultdict[str, set[Path]] = defaultdict(set)
    for report in reports:
        for file, text in report.attachments.items():
            (folder / Path(file).name).write_text(text, encoding="utf-8", newline="\n")
        shown = "".join(report.blocks.values())
        for file, draw in report.figures.items():
            if file in shown:
                drawings.setdefault(Path(file).stem, draw)
                paths[Path(file).stem].add(folder / Path(file).name)
    for name, draw in drawings.items():
        canvas.save(draw, sorted(paths[name]), fonts.families, typeface=typeface)
