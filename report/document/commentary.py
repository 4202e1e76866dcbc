"""The user's own words: Markdown files that add to the report's commentary, or replace it."""

import re
from collections.abc import Mapping
from pathlib import Path

from markupsafe import Markup

from report.errors import UserError, did_you_mean, quoted

FOLDER = "commentary"
SECTIONS = (
    "finding",
    "data",
    "mle-vs-mean",
    "estimators",
    "losses",
    "scatterplot",
    "efron-morris",
    "formulas",
    "luck",
    "shrinkage",
    "discussion",
    "overview",
)
_REPLACE = ".replace"
_IMAGES = (".png", ".jpg", ".jpeg", ".svg", ".gif")
_QUOTE = re.compile(r"\{\{(\s*[A-Za-z_][\w.-]*\s*)\}\}")


def read_commentary(project: Path) -> dict[str, str]:
    """Each file's text, by its name without .md."""
    texts = {}
    names = [section + mode for section in SECTIONS for mode in ("", _REPLACE)]
    for path in _files(project, (".md",)):
        if path.stem.lower() in names:
            try:
                texts[path.stem.lower()] = path.read_text(encoding="utf-8-sig")
            except UnicodeDecodeError as error:
                raise UserError(f"{path}: save this file as UTF-8.") from error
        elif path.stem.lower() != "readme":
            hint = did_you_mean(path.stem, names) or f" There are {quoted(SECTIONS)}."
            raise UserError(f"{path}: the report has no section {path.stem!r}.{hint}")
    return texts


def images(project: Path) -> list[Path]:
    return _files(project, _IMAGES)


def _files(project: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = sorted((project / FOLDER).glob("[!.]*"))
    return [path for path in found if path.suffix.lower() in suffixes]


def with_own_words(
    section: str, ours: str, texts: Mapping[str, str], values: Mapping[str, Markup]
) -> Markup:
    replacement, addition = (
        _quote_values(name, texts[name], values) if name in texts else None
        for name in (section + _REPLACE, section)
    )
    return Markup(f"{ours if replacement is None else replacement}\n\n{addition or ''}\n")


def _quote_values(name: str, text: str, values: Mapping[str, Markup]) -> str:
    """Fill in {{ loss.mle }}. This is not Jinja, which would trip over braces in mathematics."""

    def value(match: re.Match[str]) -> str:
        key = match[1].strip()
        if key in values:
            return values[key]
        if key == match[1] and "." not in key:
            return match[0]
        line = text.count("\n", 0, match.start()) + 1
        hint = did_you_mean(key, values) or f" There are {quoted(values, 99)}."
        raise UserError(f"{FOLDER}/{name}.md, line {line}: this report has no value {key!r}.{hint}")

    return _QUOTE.sub(value, text)
