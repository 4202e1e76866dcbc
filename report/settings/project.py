"""A Quarto project: where it is, its configuration in Quarto's order, and its documents."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from report.errors import UserError
from report.files import read_text
from report.paths import DOCUMENT, GENERATED
from report.settings.documents import Document, find_documents, read_document
from report.settings.layers import Layer, Options, as_list, merged

CONFIG = ("_quarto.yml", "_quarto.yaml")
LOCAL_CONFIG = ("_quarto.yml.local", "_quarto.yaml.local")


@dataclass(frozen=True)
class Project:
    folder: Path
    layers: list[Layer]
    """The weakest first."""
    options: Options
    variables: Options
    """The user's own, from _variables.yml."""
    documents: list[Document]
    """The files that use the report. The main one comes first."""

    @property
    def is_site(self) -> bool:
        """A website or a book: Quarto gives it a look, and empties and publishes its output."""
        return str((self.options.get("project") or {}).get("type", "default")) != "default"

    @property
    def main_document(self) -> Document | None:
        """The one that is the report, and whose settings every command follows."""
        return self.documents[0] if self.documents and not self.is_site else None


def find_project() -> Path:
    """As Quarto does: the nearest folder upwards that has a _quarto.yml, or else this one."""
    here = Path.cwd()
    folders = (each for each in [here, *here.parents] if any((each / n).is_file() for n in CONFIG))
    return next(folders, here)


def open_project(folder: Path = Path()) -> Project:
    base = _layers(folder, *CONFIG)
    listed = [name for layer in base for name in as_list(layer.options.get("metadata-files"))]
    base += [layer for name in listed if name != GENERATED for layer in _layers(folder, name)]
    local = _layers(folder, *LOCAL_CONFIG)
    # Quarto lets the first profile named win, so it is applied last.
    profiles = [
        layer
        for name in reversed(_active_profiles(folder, _merged([*base, *local]).get("profile")))
        for layer in _layers(folder, f"_quarto-{name}.yml", f"_quarto-{name}.yaml")
    ]
    layers = [*base, *profiles, *local]
    options, variables = _merged(layers), _merged(_layers(folder, "_variables.yml"))
    if GENERATED in listed:
        return Project(
            folder, layers, options, variables, find_documents(folder, options, variables)
        )
    if (folder / DOCUMENT).is_file():
        check_needs_no_set_up(read_document(folder, DOCUMENT))
    return Project(folder, layers, options, variables, [])


def check_needs_no_set_up(document: Document) -> None:
    if document.parts:
        raise UserError(
            f"{document.name} uses parts of the report, so _quarto.yml needs `metadata-files: "
            f"[{GENERATED}]`, and under `project:` both `output-dir: reports` and "
            "`post-render: _shrinkage.py after`."
        )


def _layers(folder: Path, *spellings: str) -> list[Layer]:
    found = [name for name in spellings if (folder / name).is_file()]
    return [Layer(name, read_text(folder / name)) for name in found[:1]]


def _merged(layers: list[Layer]) -> Options:
    return merged(layer.options for layer in layers)


def _active_profiles(folder: Path, declared: Any) -> list[str]:
    declared = declared if isinstance(declared, dict) else {}
    files = _layers(folder, "_environment.local") + _layers(folder, "_environment")
    stored = re.search(r"(?m)^QUARTO_PROFILE=['\"]?([^'\"\n]+)", "\n".join(f.text for f in files))
    named = os.environ.get("QUARTO_PROFILE") or (stored and stored[1]) or declared.get("default")
    active = re.findall(r"[^\s,]+", ",".join(map(str, as_list(named))))
    groups = as_list(declared.get("group"))
    for group in groups if groups and isinstance(groups[0], list) else [groups]:
        if group and not set(group) & set(active):
            active.append(group[0])
    return active
