"""Load the templates: the project's own where it has them, and otherwise ours."""

import os
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from report.document import markup, parts
from report.errors import UserError
from report.paths import TEMPLATES, cache_folder, own_template
from report.text import read_text
from report.version import VERSION


class Templates:
    def __init__(self, project: Path, everywhere: Mapping[str, Any]) -> None:
        """`everywhere` holds the names that macros see too."""
        self._project = project
        self._jinja = SandboxedEnvironment(
            loader=jinja2.FunctionLoader(self._source),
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
            bytecode_cache=_compiled_before(),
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
            **everywhere,
            "part": lambda name, caller: parts.mark(name, caller()),
            "ref": parts.reference,
        }

    def fill(self, name: str, context: Mapping[str, Any]) -> str:
        try:
            return self._jinja.get_template(name).render(context)
        except (jinja2.TemplateError, TypeError) as error:
            frames = traceback.extract_tb(error.__traceback__)
            inner = [frame for frame in frames if frame.filename.endswith(".j2")]
            where = f"{inner[-1].filename}, line {inner[-1].lineno}" if inner else name
            raise UserError(f"Template {where}: {error}") from error

    def _source(self, name: str) -> tuple[str, str, Callable[[], bool]] | None:
        own, ours = own_template(self._project, name), TEMPLATES / name
        path = own or ours
        if ".." in Path(name).parts or Path(name).is_absolute() or not path.is_file():
            return None
        text = read_text(own) if own else ours.read_text(encoding="utf-8")
        if own and ours.is_file() and name.endswith(".md.j2") and "part(" not in text:
            # A section that is not divided into parts stands for all the parts of ours.
            names = ",".join(parts.declared_in(read_text(ours)))
            text = f'{{% call part("{names}") %}}{text}{{% endcall %}}' if names else text
        return text, str(path), lambda: True


def _compiled_before() -> jinja2.BytecodeCache | None:
    """Compiling the templates takes several times as long as filling them."""
    folder = cache_folder() / f"templates-{jinja2.__version__}-{VERSION}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return jinja2.FileSystemBytecodeCache(str(folder)) if os.access(folder, os.W_OK) else None


@jinja2.pass_context
def _finalize(_context: object, value: object) -> Markup:
    """Taking the context keeps Jinja from applying this to the templates' own text."""
    return markup.as_text(value)
