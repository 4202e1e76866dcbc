"""The user's own words: Markdown files that add to the report's commentary, or replace it."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from report.errors import UserError, did_you_mean, quoted
from report.files import read_text
from report.paths import TEMPLATES
from report.terminal import note

FOLDER = "commentary"
_REPLACE = ".replace"
_IMAGES = (".png", ".jpg", ".jpeg", ".svg", ".gif")
_QUOTE = re.compile(r"\{\{(\s*[A-Za-z_][\w.-]*\s*)\}\}|\{\{<\s*var\s+([\w.-]+)\s*>\}\}")
_CALL = re.compile(r"""\bcommentary\(\s*["']([\w-]+)["']""")


class Commentary:
    """The files in a project's commentary folder.

    Attributes
    ----------
    texts : dict
        Each Markdown file's text by its stem, such as "losses" or "losses.replace".
    sections : set of str
        The parts that those files add to or replace.
    images : list of Path

    Raises
    ------
    UserError
        If a file is named after no part that takes commentary.
    """

    def __init__(self, project: Path) -> None:
        self._files = _files_in(project)
        self.images = [path for path in self._files if path.suffix.lower() in _IMAGES]
        written = written_in(project)
        self.texts = {path.stem.lower(): read_text(path) for path in written}
        self.sections = {name.removesuffix(_REPLACE) for name in self.texts}
        known = sections(project) if written else []
        for path in written:
            if path.stem.lower().removesuffix(_REPLACE) not in known:
                names = [section + mode for section in known for mode in ("", _REPLACE)]
                hint = did_you_mean(path.stem, names) or f" There are {quoted(known, 99)}."
                raise UserError(f"{path}: the report has no section {path.stem!r}.{hint}")

    def added_to(self, section: str, ours: str, values: Mapping[str, str]) -> str:
        """Our text for a part, or the user's replacement, followed by her addition."""

        def own(name: str, otherwise: str) -> str:
            if name not in self.texts:
                return otherwise
            return _quote_values(name, self.texts[name], values)

        return f"{own(section + _REPLACE, ours)}\n\n{own(section, '')}\n"

    def tell_unused(self, placed: Iterable[str], shown: str) -> None:
        """Name each file that reached no report. `shown` is the text that might cite an image."""
        sections_placed = set(placed)
        words = shown + "".join(self.texts.values())
        for path in self._files:
            name = path.stem.lower()
            file = f"{FOLDER}/{path.name}"
            if path.suffix.lower() != ".md":
                if path.name not in words:
                    why = "nothing shows it" if path in self.images else "only .md files are read"
                    note(f"{file} is not used: {why}.")
            elif (part := name.removesuffix(_REPLACE)) not in sections_placed | {"readme"}:
                note(f"{file} is not used: no report has the part `{part}`.")
            elif re.search(r"(?m)^```+\s*\{(python|r)\b", self.texts.get(name, "")):
                note(f"{file}: its code is printed, not run. Code runs only in a document.")


def sections(project: Path) -> list[str]:
    """The names that a file of commentary may have."""
    templates = [*TEMPLATES.rglob("*.j2"), *(project / "templates").rglob("*.j2")]
    return sorted({name for path in templates for name in _CALL.findall(read_text(path))})


def written_in(project: Path) -> list[Path]:
    """The project's files of commentary."""
    markdown = (path for path in _files_in(project) if path.suffix.lower() == ".md")
    return [path for path in markdown if path.stem.lower() != "readme"]


def _files_in(project: Path) -> list[Path]:
    return sorted(path for path in (project / FOLDER).glob("[!.]*") if path.is_file())


def _quote_values(name: str, text: str, values: Mapping[str, str]) -> str:
    """Fill in {{ loss.mle }}. This is not Jinja, which would trip over braces in mathematics."""

    def value(match: re.Match[str]) -> str:
        key = (match[1] or match[2]).strip()
        if key in values:
            return values[key]
        # Quarto may know a `var` that we do not, and {{x}} with no spaces or dot is mathematics.
        if match[2] or (key == match[1] and "." not in key):
            return match[0]
        line = text.count("\n", 0, match.start()) + 1
        hint = did_you_mean(key, values) or f" There are {quoted(values, 99)}."
        raise UserError(f"{FOLDER}/{name}.md, line {line}: this report has no value {key!r}.{hint}")

    return _QUOTE.sub(value, text)
