"""This installation: its version, and where its own files and its caches are."""

import os
from importlib.resources import files
from pathlib import Path

import platformdirs

from report.errors import UserError

VERSION = "0.3.0"
SAMPLES = Path(str(files("report.data")))
TEMPLATES = Path(str(files("report.templates")))
DOCUMENT = "report.qmd"
INDEX = "index.qmd"
GENERATED = ".shrinkage/report.yml"
"""What pre-render tells Quarto about the document. A project lists it in `metadata-files`."""


def has_brackets(folder: Path) -> bool:
    """Quarto takes such a path for a pattern, and then finds neither documents nor templates."""
    return any(mark in str(folder.resolve()) for mark in "[]{}")


def check_quarto_can_work_in(project: Path) -> None:
    if has_brackets(project):
        raise UserError(f"Quarto cannot work in {project.resolve()}. Use a name without brackets.")


def own_template(project: Path, name: str) -> Path | None:
    """The project's replacement for one of our templates. A checkout's own copy is not one."""
    own, ours = project / "templates" / name, TEMPLATES / name
    if own.is_file() and not (ours.is_file() and own.read_bytes() == ours.read_bytes()):
        return own
    return None


def cache_folder() -> Path:
    return _chosen("SHRINKAGE_CACHE_DIR") or platformdirs.user_cache_path("shrinkage-report")


def data_folder() -> Path:
    return _chosen("SHRINKAGE_DATA_DIR") or cache_folder() / "data"


def _chosen(variable: str) -> Path | None:
    # Neither cmd nor PowerShell expands ~ when it sets a variable.
    chosen = os.environ.get(variable)
    return Path(chosen).expanduser().resolve() if chosen else None
