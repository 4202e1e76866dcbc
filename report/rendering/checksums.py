"""Checksums of a report's inputs, and the test of whether they still hold."""

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from report.errors import UserError
from report.files import read_text, sha256
from report.rendering.manifest import Checksums, Provenance
from report.settings.layers import Layer, split_front_matter

# These settings say which reports to make, and change none that has been made.
_CHOICE_OF_REPORTS = ("season", "team", "player", "next", "to", "out", "format")


def fingerprint(*things: object) -> str:
    """A short checksum of the `repr` of some values."""
    return hashlib.sha256(repr(things).encode()).hexdigest()[:32]


def of_contents(path: Path) -> str:
    """The checksum of a file, or of all that is in a folder. It is empty if there is nothing."""
    if not path.is_dir():
        return sha256(path) if path.is_file() else ""
    files = sorted(each for each in path.rglob("[!.]*.*") if each.suffix != ".pyc")
    named = [(each.relative_to(path).as_posix(), sha256(each)) for each in files if each.is_file()]
    return fingerprint(named) if named else ""


def of_settings(path: Path) -> str:
    """The checksum of what a YAML file sets, or of the settings in a document's front matter.

    A comment changes nothing, and neither does a setting that only chooses among reports.
    """
    if not path.is_file():
        return ""
    try:
        if {".yml", ".yaml"} & set(path.suffixes):
            options = Layer(path.name, read_text(path)).as_written
        else:
            front_matter = Layer(path.name, split_front_matter(read_text(path))[0]).as_written
            options = {"shrinkage": front_matter.get("shrinkage")}
    except UserError:
        return sha256(path)
    ours = options.pop("shrinkage", None) or {}
    if isinstance(ours, dict):
        ours = {key: value for key, value in ours.items() if key not in _CHOICE_OF_REPORTS}
    # Of the project's own section, only its type reaches a page.
    section = options.pop("project", None)
    project_type = section.get("type") if isinstance(section, dict) else None
    return fingerprint(ours, options, project_type)


def of_each(paths: Iterable[Path], checksum: Callable[[Path], str], out: Path) -> Checksums:
    """Each file's checksum, by its path from the output folder, so that a project can be moved."""
    return {_path_from(out, path): checksum(path) for path in paths}


def staleness_test(out: Path) -> Callable[[Provenance], bool]:
    """A function that says whether any input of a report in `out` has changed.

    It reads each input once, however many reports are made from it.
    """

    @cache
    def now(name: str, checksum: Callable[[Path], str]) -> str:
        return checksum(Path(os.path.normpath(out.resolve() / name)))

    def differ(recorded: Checksums, checksum: Callable[[Path], str]) -> bool:
        return any(now(name, checksum) != then for name, then in recorded.items())

    def is_stale(provenance: Provenance) -> bool:
        return (
            provenance.recipe is None
            or differ(provenance.settings, of_settings)
            or differ(provenance.writing, of_contents)
            or differ(provenance.data, of_contents)
        )

    return is_stale


def _path_from(out: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path, out.resolve())).as_posix()
    except ValueError:
        # On Windows, no relative path leads from one drive to another.
        return path.absolute().as_posix()
