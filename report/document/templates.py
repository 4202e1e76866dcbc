"""Load the templates: the project's own where it has them, and otherwise ours."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from report.document import markup, parts
from report.document.own_templates import explain
from report.files import read_text, sha256
from report.paths import TEMPLATES, cache_folder, own_template

FRAMED = "framed:"
"""Before a template's name, this puts `BODY` on each side of its body."""
BODY = "\x06"
_INCLUDED = re.compile(r"""["']([\w/-]+\.md\.j2)["']""")
# The files of macros that every template has, by the name that it has them under.
_MACROS = {
    "m": "macros.j2",
    "v": "verdicts.j2",
    "a": "analyst.j2",
    "t": "tables.j2",
}


class _Macros:
    """One file's macros, imported at their first use. Jinja's `import` runs it for each section."""

    def __init__(self, jinja: jinja2.Environment, file: str, context: dict[str, Any]) -> None:
        self._module = cache(lambda: jinja.get_template(file).make_module(context))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module(), name)


class Templates:
    """The Jinja environment of one project."""

    def __init__(self, project: Path, everywhere: Mapping[str, Any]) -> None:
        """`everywhere` holds the names that every template has, whatever it is filled with."""
        self._project = project
        self._wanted: Collection[str] | None = None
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
        self._jinja.filters |= markup.FILTERS
        self._jinja.code_generator_class = markup.CodeGenerator
        self._jinja.globals |= {
            **everywhere,
            "part": self._part,
            "own_section": self._own_section,
            "ref": parts.reference,
        }

    def fill(
        self, name: str, context: Mapping[str, Any], wanted: Collection[str] | None = None
    ) -> str:
        """Fill a template. A part of ours that is not `wanted` stays empty, and costs nothing."""
        self._wanted = wanted
        names = dict(context)
        names |= {key: _Macros(self._jinja, file, names) for key, file in _MACROS.items()}
        try:
            return self._jinja.get_template(name).render(names)
        except (jinja2.TemplateError, TypeError, AttributeError, KeyError) as error:
            raise explain(error, self._project, name.removeprefix(FRAMED)) from error

    def text_of(self, name: str, caller: Callable[[], str]) -> str:
        """A part's text if it is wanted. `caller` is the body of its `{% call %}`."""
        return caller() if self._wanted is None or name in self._wanted else ""

    def _part(self, name: str, caller: Callable[[], str]) -> Markup:
        return parts.Part((name,), self.text_of(name, caller)).marked

    def _own_section(self, caller: Callable[[], str]) -> Markup:
        """A section of the user's is filled whole, so that none of her words go missing."""
        wanted, self._wanted = self._wanted, None
        section = caller()
        self._wanted = wanted
        return parts.as_own(section)

    def _source(self, name: str) -> tuple[str, str, Callable[[], bool]] | None:
        """A template's source and file, as Jinja's FunctionLoader wants them."""
        if name.startswith(FRAMED):
            parent = name.removeprefix(FRAMED)
            body = f"{{% block body %}}{BODY}{{{{ super() }}}}{BODY}{{% endblock %}}"
            return f'{{% extends "{parent}" %}}{body}', name, lambda: True
        own = own_template(self._project, name)
        ours = TEMPLATES / name
        path = own or ours
        if ".." in Path(name).parts or Path(name).is_absolute() or not path.is_file():
            return None
        text = read_text(own) if own else ours.read_text(encoding="utf-8")
        if own and name.endswith(".md.j2"):
            text = _as_own_section(text, ours)
        return text, str(path), lambda: True


def parts_of(kind: str, project: Path) -> list[str]:
    """Every part that a kind's catalogue declares, whether or not some data fills it."""
    sources: dict[str, str] = {}
    to_read = [f"{kind}.qmd.j2"]
    while to_read:
        name = to_read.pop(0)
        if name not in sources:
            sources[name] = _both_sources(name, project)
            to_read += _INCLUDED.findall(sources[name])
    return parts.declared_in("".join(sources.values()))


def _both_sources(name: str, project: Path) -> str:
    """Our template and the project's, since a section of the user's may stand for all our parts."""
    paths = TEMPLATES / name, own_template(project, name)
    return "".join(read_text(path) for path in paths if path and path.is_file())


def _as_own_section(own: str, ours: Path) -> str:
    """The source of a section of the user's, wrapped so that its parts are known to be hers."""
    # A section that is not divided into parts stands for all the parts of ours.
    names = ",".join(parts.declared_in(read_text(ours))) if ours.is_file() else ""
    if names and "part(" not in own:
        own = f'{{% call part("{names}") %}}{own}{{% endcall %}}'
    return f"{{% call own_section() %}}{own}{{% endcall %}}"


def _compiled_before() -> jinja2.BytecodeCache | None:
    """Compiling the templates takes several times as long as filling them."""
    # What is compiled depends on our code generator too.
    generator = sha256(Path(markup.__file__))[:12]
    folder = cache_folder() / f"templates-{jinja2.__version__}-{generator}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return jinja2.FileSystemBytecodeCache(str(folder)) if os.access(folder, os.W_OK) else None


@jinja2.pass_context
def _finalize(_context: object, value: object) -> Markup:
    """Taking the context keeps Jinja from applying this to the templates' own text."""
    return markup.as_text(value)
