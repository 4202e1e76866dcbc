"""Fill the templates into Quarto sources, one folder per report and format."""

import json
import shutil
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from report.document import commentary, markup
from report.document.context import LABELS
from report.document.figures import canvas, methods, players, seasons
from report.document.fonts import Fonts, fonts_for
from report.errors import UserError
from report.paths import TEMPLATES
from report.settings import Settings
from report.terminal import note

_FIGURES = methods.FIGURES | players.FIGURES | seasons.FIGURES
_ASSETS = {
    "html": ("report.css", "scripts.html"),
    "pdf": ("typst-template.typ", "typst-show.typ"),
    "docx": (),
}


@dataclass
class Source:
    """One format's Markdown, and the files that it asked for while it was filled."""

    format: str
    text: str = ""
    figures: dict[str, Callable[[], Any]] = field(default_factory=dict)
    attachments: dict[str, str] = field(default_factory=dict)

    def draw(self, name: str, *arguments: Any, **labels: Any) -> Markup:
        # Word shows SVG only in its newest versions.
        file = f"{name}.{'png' if self.format == 'docx' else 'svg'}"
        self.figures[file] = partial(_FIGURES[name], *arguments, **labels)
        return Markup(file)

    def attach_rows(self, name: str, rows: Sequence[Sequence[str]]) -> Markup:
        """Hand Typst a long table as data: it needs no escaping, and Quarto need not parse it."""
        texts = [[c.unescape() if isinstance(c, Markup) else c for c in row] for row in rows]
        self.attachments[f"{name}.json"] = json.dumps(texts, ensure_ascii=False)
        return Markup(f"{name}.json")


class Writer:
    """Writes sources with one project's templates, commentary and settings."""

    def __init__(self, project: Path, settings: Settings, words: Mapping[str, str]) -> None:
        self._folders = [project / "templates", TEMPLATES]
        self._images = commentary.images(project)
        self._own_words = commentary.read_commentary(project)
        self._told_unused: set[str] = set()
        self._jinja = SandboxedEnvironment(
            loader=jinja2.FileSystemLoader(self._folders, encoding="utf-8-sig"),
            undefined=jinja2.StrictUndefined,
            # Every value is escaped unless it is Markup, so a template cannot forget to.
            autoescape=True,
            finalize=_finalize,
            # Jinja's own {# would clash with Quarto's {#fig-x}.
            comment_start_string="{##",
            comment_end_string="##}",
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._jinja.filters |= {
            "cap": markup.upper_first,
            "chance": markup.chance,
            "fixed": markup.fixed,
            "listing": markup.listing,
            "one_line": markup.one_line,
            "p": markup.p_value,
            "percent": markup.percent,
            "significant": markup.significant,
            "squash": lambda text: Markup(" ".join(text.split())),
        }
        self._jinja.globals |= {
            "settings": settings,
            "w": words,
            "labels": LABELS,
            "max_plotted": canvas.MAX_PLAYERS,
        }

    def fill(self, kind: str, context: Mapping[str, Any], format: str) -> Source:
        source = Source(format)
        sections = {"overview"}

        def section(name: str, caller: Callable[[], str]) -> Markup:
            sections.add(name)
            values = context.get("values", {})
            return commentary.with_own_words(name, caller(), self._own_words, values)

        tools = {
            "format": format,
            "draw": source.draw,
            "attach_rows": source.attach_rows,
            "commentary": section,
            "part": lambda name, caller: caller(),
            "ref": lambda label, otherwise: Markup(f"@{label}"),
            "own_words": self._own_words,
        }
        source.text = self._render(f"{kind}.qmd.j2", {**context, **tools})
        for name in self._own_words if kind != "overview" else ():
            if name.partition(".")[0] not in sections and name not in self._told_unused:
                self._told_unused.add(name)
                file = f"{commentary.FOLDER}/{name}.md"
                note(f"{file} is not used: a {kind} report has no such section.")
        return source

    def write(self, kind: str, context: Mapping[str, Any], folders: Mapping[str, Path]) -> Fonts:
        """Write each format's source, figures and assets into its folder."""
        sources = [self.fill(kind, context, format) for format in folders]
        fonts = fonts_for("".join(s.text + "".join(s.attachments.values()) for s in sources))
        drawings: dict[str, tuple[Callable[[], Any], list[Path]]] = {}
        for source in sources:
            folder = folders[source.format]
            folder.mkdir(parents=True)
            if fonts.missing and source.format == "pdf":
                source.text += self._render("sections/missing-fonts.md.j2", {"fonts": fonts})
            for name, text in {"report.qmd": source.text, **source.attachments}.items():
                (folder / name).write_text(text, encoding="utf-8", newline="\n")
            for path in [*self._images, *map(self._asset, _ASSETS[source.format])]:
                shutil.copyfile(path, folder / path.name)
            for file, draw in source.figures.items():
                drawings.setdefault(Path(file).stem, (draw, []))[1].append(folder / file)
        for draw, paths in drawings.values():
            canvas.save(draw, paths, fonts.families)
        return fonts

    def _asset(self, name: str) -> Path:
        return next(folder / name for folder in self._folders if (folder / name).is_file())

    def _render(self, name: str, context: Mapping[str, Any]) -> str:
        try:
            return self._jinja.get_template(name).render(context)
        except (jinja2.TemplateError, TypeError, UnicodeDecodeError) as error:
            frames = traceback.extract_tb(error.__traceback__)
            inner = [frame for frame in frames if frame.filename.endswith(".j2")]
            where = f"{inner[-1].filename}, line {inner[-1].lineno}" if inner else name
            raise UserError(f"Template {where}: {error}") from error


@jinja2.pass_context
def _finalize(_context: object, value: object) -> Markup:
    """Taking the context keeps Jinja from applying this to the templates' own text."""
    return markup.as_text(value)
