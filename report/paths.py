"""This installation: its version, and where its own files and its caches are."""

import csv
import hashlib
import os
from functools import cache
from importlib.resources import files
from pathlib import Path

import platformdirs

from report.errors import UserError

VERSION = "0.4.0"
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
    """The project's replacement for one of our templates, or None if ours is to be used.

    A copy that nobody has edited is no replacement. Its owner gets the current template, with
    whatever has been corrected since the copy was made.
    """
    own, ours = project / "templates" / name, TEMPLATES / name
    if not own.is_file():
        return None
    is_current = ours.is_file() and _checksum(own) == _checksum(ours)
    if is_current or release_copied_from(own, name):
        return None
    return own


def release_copied_from(copy: Path, name: str) -> str | None:
    """The first release whose template `name` was the same as this file, if there is one."""
    return released_templates().get(name, {}).get(_checksum(copy))


@cache
def released_templates() -> dict[str, dict[str, str]]:
    """For each template that an earlier release had, the release of each of its checksums."""
    releases: dict[str, dict[str, str]] = {}
    with (TEMPLATES / "released" / "checksums.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            releases.setdefault(row["template"], {})[row["sha256"]] = row["release"]
    return releases


def _checksum(template: Path) -> str:
    # Git on Windows changes the ends of lines, and that is no edit by the user.
    return hashlib.sha256(template.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def cache_folder() -> Path:
    return _chosen("SHRINKAGE_CACHE_DIR") or platformdirs.user_cache_path("shrinkage-report")


def data_folder() -> Path:
    return _chosen("SHRINKAGE_DATA_DIR") or cache_folder() / "data"


def _chosen(variable: str) -> Path | None:
    # Neither cmd nor PowerShell expands ~ when it sets a variable.
    chosen = os.environ.get(variable)
    return Path(chosen).expanduser().resolve() if chosen else None
