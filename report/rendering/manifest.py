"""The manifest: each file that we wrote to an output folder, its checksum, and its inputs."""

import json
import os
import re
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from report.terminal import note

PRIVATE = ".shrinkage"
"""The hidden folder for our own files, in a project and in an output folder."""
MANIFEST = "manifest.json"
# Releases up to 0.3.0 kept a ledger, and a journal of the changes since it was last saved.
_OLD_LEDGER, _OLD_JOURNAL = "ledger.json", "journal.jsonl"
_OLD_SET_ASIDE = "out-of-date/"
_LIKE_A_REPORT = re.compile(r"[\w-]+(\.[a-z-]+)?\.(html|pdf|docx|csv)")
_LONGEST_NAME = 255

Checksums = dict[str, str]
"""A checksum for each of some files, by the path that leads to it from the output folder."""


@dataclass(frozen=True)
class Provenance:
    """What a report was made from. All of its files have the same provenance."""

    report: str = ""
    """The name that its files share, less their suffixes."""
    document: str = ""
    """The user's document, if it was made from one."""
    recipe: str | None = ""
    """A fingerprint of all that decides what it says. None if it cannot be checked."""
    data: Checksums = field(default_factory=dict)
    settings: Checksums = field(default_factory=dict)
    writing: Checksums = field(default_factory=dict)
    """The user's documents, commentary, templates and code."""
    season: str | None = None
    season_data: str = ""
    """A fingerprint of the part of the data that it uses, if it is about one season."""


@dataclass(frozen=True)
class Entry:
    """One file that we wrote."""

    checksum: str
    """Its SHA-256 as we wrote it, or empty if we never saw it finished."""
    provenance: Provenance
    is_pending: bool = False
    """Whether Quarto has been told to write it, and has not yet said that it did."""


class Manifest:
    """The manifest of one output folder. Change its two mappings, and then call `save`.

    Attributes
    ----------
    files
        The files in the output folder, by their paths within it.
    set_aside
        Those that have been moved away as out of date, by their paths in the folder for those.
    """

    def __init__(self, folder: Path, out: Path) -> None:
        """Read the manifest that `folder` keeps for the output folder `out`, if there is one."""
        self._folder = folder
        self.files: dict[str, Entry] = {}
        self.set_aside: dict[str, Entry] = {}
        try:
            if (folder / MANIFEST).exists():
                self._read()
            else:
                self._read_ledger()
            if not all(map(_is_inside, [*self.files, *self.set_aside])):
                raise ValueError("a name leads out of the folder")
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            self._start_again(out)

    def save(self) -> None:
        """Write the manifest, in such a way that an interruption leaves the previous one whole."""
        sections = {"files": self.files, "set_aside": self.set_aside}
        self._folder.mkdir(parents=True, exist_ok=True)
        unfinished = self._folder / f"{MANIFEST}.new"
        unfinished.write_text(json.dumps(sections, default=vars), encoding="ascii")
        unfinished.replace(self._folder / MANIFEST)
        for name in (_OLD_LEDGER, _OLD_JOURNAL):
            (self._folder / name).unlink(missing_ok=True)

    def _read(self) -> None:
        stored = json.loads((self._folder / MANIFEST).read_bytes())
        self.files = {name: _entry(each) for name, each in stored["files"].items()}
        self.set_aside = {name: _entry(each) for name, each in stored["set_aside"].items()}

    def _read_ledger(self) -> None:
        """Take over an earlier release's checksums. It did not record which files were inputs."""
        ledger, journal = self._folder / _OLD_LEDGER, self._folder / _OLD_JOURNAL
        stored = json.loads(ledger.read_bytes()) if ledger.exists() else {}
        for line in journal.read_bytes().splitlines() if journal.exists() else []:
            stored.update(json.loads(line))
        for name, written in stored.items():
            # In the journal, null says that a file is gone.
            if written is None:
                continue
            provenance = Provenance(document=_document_in(written["fingerprint"]), recipe=None)
            entry = Entry(written["sha256"], provenance, is_pending=not written["sha256"])
            if name.startswith(_OLD_SET_ASIDE):
                self.set_aside[name.removeprefix(_OLD_SET_ASIDE)] = entry
            else:
                self.files[name] = entry

    def _start_again(self, out: Path) -> None:
        """Any file that looks like a report may be ours and may be edited, so it will be kept."""
        names = [path.name for path in out.glob("*") if _LIKE_A_REPORT.fullmatch(path.name)]
        self.files = dict.fromkeys(names, Entry("", Provenance(), is_pending=True))
        self.set_aside = {}
        self.save()
        note(
            f"The manifest of {out} was damaged, so it has been started again. "
            "Each file there will be kept under another name when its report is next made."
        )


def free_name(path: Path, label: str) -> Path:
    """The first of NAME.label-1.pdf, NAME.label-2.pdf and so on that nothing has."""
    candidates = (path.with_stem(f"{path.stem}.{label}-{number}") for number in count(1))
    return next(each for each in candidates if not os.path.lexists(each))


def _entry(stored: dict[str, Any]) -> Entry:
    provenance = Provenance(**stored["provenance"])
    for checksums in (provenance.data, provenance.settings, provenance.writing):
        if not isinstance(checksums, dict):
            raise TypeError("the inputs are not a mapping")
    return Entry(stored["checksum"], provenance, stored["is_pending"])


def _document_in(old_fingerprint: str) -> str:
    """Release 0.3.0's fingerprint was a list in JSON, whose fifth item named the document."""
    items = json.loads(old_fingerprint) if old_fingerprint.startswith("[") else []
    return str(items[4]) if len(items) > 4 else ""


def _is_inside(name: str) -> bool:
    """Whether this is a possible path, and cannot lead out of the output folder."""
    steps = PurePosixPath(name).parts
    if not steps or Path(name).anchor or Path(name).parts != steps or "\0" in name:
        return False
    return all(step != ".." and len(os.fsencode(step)) <= _LONGEST_NAME for step in steps)
