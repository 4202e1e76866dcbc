"""What the user's document asks for: parts, values, and code to run."""

import re
import sys
from collections import Counter
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

from report.build.request import Request
from report.errors import UserError, did_you_mean, quoted
from report.paths import DOCUMENT
from report.settings.project import Layer
from report.text import read_text

_COMMENT = re.compile(r"(?s)<!--.*?-->")
_CHUNK = re.compile(r"(?m)^\s*```+\s*\{([a-z]+)")
_NEEDED_FOR_PYTHON = ("ipykernel", "nbclient", "nbformat")
_DEEPEST_INCLUDE = 10


def _calls(shortcode: str) -> re.Pattern[str]:
    """Three braces print a shortcode and do not call it."""
    return re.compile(rf"""(?<!\{{)\{{\{{<\s*{shortcode}\s+["']?(.*?)["']?\s*>\}}\}}""")


def with_includes(request: Request) -> str:
    """The document as Quarto will see it, less its comments."""

    def included(call: re.Match[str]) -> str:
        path = request.folder / call[1].lstrip("/")
        return read_text(path) if path.is_file() else ""

    text = request.project.document or ""
    for _ in range(_DEEPEST_INCLUDE):
        text = _calls("include").sub(included, _COMMENT.sub("", text))
    return text


def parts_used(text: str) -> list[str]:
    used = Counter(_calls("shrinkage").findall(text))
    if twice := [name for name, times in used.items() if times > 1]:
        raise UserError(f"{DOCUMENT} has {quoted(twice)} more than once. A part can stand once.")
    return list(used)


def runs_code(text: str) -> bool:
    return bool(_CHUNK.search(text))


def check_can_run(text: str, values: Collection[str], project: Path) -> None:
    path = project / "_variables.yml"
    own = Layer(path.name, read_text(path)).options if path.is_file() else {}
    asked = dict.fromkeys(_calls("var").findall(text))
    if unknown := [n for n in asked if n not in values and n.partition(".")[0] not in own]:
        hints = [did_you_mean(name, [*values, *own]) for name in unknown]
        problems = (
            f"The report has no value {n!r}.{h}" for n, h in zip(unknown, hints, strict=True)
        )
        listed = "" if all(hints) else f" The values are {quoted(values, 99)}."
        raise UserError(f"{DOCUMENT}: {' '.join(problems)}{listed}")
    languages = _CHUNK.findall(text)
    # With an R chunk too, knitr runs the document.
    if (
        "python" in languages
        and "r" not in languages
        and not all(map(find_spec, _NEEDED_FOR_PYTHON))
    ):
        raise UserError(
            f"{DOCUMENT} has a Python chunk, which needs Jupyter: "
            f'"{sys.executable}" -m pip install {" ".join(_NEEDED_FOR_PYTHON)}'
        )
