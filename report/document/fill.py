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
from report.document.templates import Templates
from report.fitting import League
from report.settings.project import Layer, Options, split_front_matter

_FIGURES = methods.FIGURES | players.FIGURES | seasons.FIGURES


@dataclass
class Source:
    """One format's Markdown, and the files that it asked for while it was filled."""

    format: str
    folder: str
    """Where the document will look for those files."""
    front_matter: Options = field(default_factory=dict)
    pieces: parts.Pieces = ()
    figures: dict[str, Callable[[], Any]] = field(default_factory=dict)
    attachments: dict[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return parts.whole(self.pieces)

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
        everywhere = {
            "settings": league.settings,
            "w": league.read.words,
            "labels": league.labels,
            "max_plotted": canvas.MAX_PLAYERS,
        }
        self._templates = Templates(project, everywhere)

    def fill(self, kind: str, context: Mapping[str, Any], format: str, folder: str = ".") -> Source:
        source = Source(format, folder)

        def answer(name: str, caller: Callable[[], str]) -> Markup:
            text = self.commentary.added_to(name, caller(), context.get("values", {}))
            return parts.mark(name, text, is_answer=True)

        tools = {
            "format": format,
            "draw": source.draw,
            "attach_rows": source.attach_rows,
            "commentary": answer,
            "own_words": self.commentary.texts,
        }
        template = f"{kind}.qmd.j2"
        front, body = split_front_matter(self._templates.fill(template, {**context, **tools}))
        source.front_matter, source.pieces = Layer(template, front).options, parts.divide(body)
        return source

    def about_missing(self, fonts: Fonts, format: str) -> str:
        """A closing paragraph for a PDF that will show boxes."""
        if not (fonts.missing and format == "pdf"):
            return ""
        return self._templates.fill("sections/missing-fonts.md.j2", {"fonts": fonts})


def fonts_of(sources: Iterable[Source], own_text: str) -> Fonts:
    texts = (f"{s.front_matter}{s.text}{''.join(s.attachments.values())}" for s in sources)
    return fonts_for(own_text + "".join(texts))


def save_files(sources: Iterable[Source], shown: str, root: Path, fonts: Fonts, face: str) -> None:
    """Write the attachments and figures that `shown` names. Each figure is drawn once."""
    drawings: dict[str, tuple[Callable[[], Any], list[Path]]] = {}
    for source in sources:
        (root / source.folder).mkdir(parents=True, exist_ok=True)
        for file, text in source.attachments.items():
            (root / file).write_text(text, encoding="utf-8", newline="\n")
        for file in filter(shown.__contains__, source.figures):
            _, paths = drawings.setdefault(Path(file).stem, (source.figures[file], []))
            if root / file not in paths:
                paths.append(root / file)
    for draw, paths in drawings.values():
        canvas.save(draw, paths, fonts.families, typeface=face)
