"""The files that Quarto may open for some options or some text, and those that they name."""

import os
import re
from pathlib import Path

from report.build.look import EXTENSION
from report.build.options import BRAND_FILES, about_documents
from report.paths import GENERATED
from report.settings.project import Options, as_list, texts_in

_MAY_NAME_MORE = (".yml", ".yaml", ".qmd", ".md", ".css", ".scss", ".typ")


def named_files(project: Path, options: Options, text: str = "") -> list[Path]:
    """Any word that is a file's name counts, since one too many costs only a copy."""
    options = about_documents(options)
    usual = "_variables.yml", "_language.yml", *BRAND_FILES
    waiting, found = [*usual, *texts_in(options), *_paths_in(text)], {}
    while waiting:
        name = waiting.pop()
        path = project / name
        # Unlike Path.is_file, this takes a text that is too long to be a name.
        if name != GENERATED and path not in found and os.path.isfile(path):  # noqa: PTH113
            found[path] = True
            if path.suffix in _MAY_NAME_MORE:
                inner = _paths_in(path.read_text(encoding="utf-8", errors="replace"))
                waiting += [*inner, *(str(Path(name).parent / each) for each in inner)]
    folders = [project / name for name in ["_extensions", *as_list(options.get("font-paths"))]]
    inside = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return sorted(p for p in {*found, *inside} if not p.is_relative_to(project / EXTENSION))


def _paths_in(text: str) -> list[str]:
    bare = re.findall(r"[\w./\\-]+\.\w+", text)
    return bare + re.findall(r"""[("'<]([^()"'<>\n]+\.\w+)""", text)
