"""The record of outputs on disk: what each file was made from, and its checksum.

A change is appended to a journal, which is folded into ledger.json when the run ends. Rewriting
ledger.json for each report would cost the square of their number. Post-render imports this module
alone, so it needs nothing slow.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from report.files import sha256
from report.terminal import note

PRIVATE = ".shrinkage"
OUT_OF_DATE = "out-of-date"
_LONGEST_NAME = 255
_WHAT_WE_WRITE = re.compile(r"[\w-]+(\.[a-z-]+)?\.(html|pdf|docx|csv)")
_SUFFIXES = re.compile(r"(\.[a-z-]+)?\.csv$|\.\w+$")


class Stamp(NamedTuple):
    """What an output was made from. Each field but `season` and `source` is a fingerprint."""

    files: str
    """The input files, whole."""
    season: str | int | None
    """Its season's name, or 0 for a report on every season."""
    data: str
    """What that season's numbers depend on."""
    rest: str
    """Settings, options, and this package."""
    source: str = ""
    """The user's document, if it is made from one."""
    words: str = ""
    """That document's text, the commentary and the project's templates."""

    def __str__(self) -> str:
        return json.dumps(self)

    @classmethod
    def read(cls, fingerprint: str) -> "Stamp | None":
        """Release 0.2.0 wrote the first four fields, and 0.1.0 a bare fingerprint."""
        try:
            return cls(*json.loads(fingerprint)) if fingerprint.startswith("[") else None
        except (ValueError, TypeError):
            return None


class Written(NamedTuple):
    fingerprint: str
    sha256: str
    """Empty when we do not know what was written."""
    replaces: str | None
    """The checksum of our previous version, which an interruption may have left in place."""

    @property
    def source(self) -> str:
        stamp = Stamp.read(self.fingerprint)
        return stamp.source if stamp else ""

    def is_from(self, fingerprint: str) -> bool:
        """The input files may differ, since a change to one season leaves the others right."""
        then, now = Stamp.read(self.fingerprint), Stamp.read(fingerprint)
        return then[1:] == now[1:] if then and now else self.fingerprint == fingerprint


UNKNOWN = Written("", "", None)


class Journal:
    def __init__(self, out: Path, home: Path) -> None:
        self._file = home / PRIVATE / "ledger.json"
        self._journal = home / PRIVATE / "journal.jsonl"
        self._by_stem: defaultdict[str, dict[str, Written]] = defaultdict(dict)
        damaged = [path for path in (self._file, self._journal) if not self._load(path)]
        if damaged:
            self._recover(out, damaged)

    def get(self, name: str) -> Written | None:
        return self._by_stem[stem_of(name)].get(name)

    def under(self, stem: str) -> dict[str, Written]:
        return dict(self._by_stem[stem])

    def entries(self) -> dict[str, Written]:
        return {name: entry for group in self._by_stem.values() for name, entry in group.items()}

    def update(self, changes: Mapping[str, Written | None]) -> None:
        """None forgets a name."""
        if changes:
            with self._journal.open("a", encoding="ascii") as journal:
                journal.write(_as_json(changes) + "\n")
        for name, entry in changes.items():
            self._set(name, entry)

    def close(self) -> None:
        # A virus scanner or a syncing program may hold the record. The journal then serves.
        if self._journal.exists():
            with suppress(PermissionError):
                self._save()

    def _set(self, name: str, entry: Written | None) -> None:
        if entry:
            self._by_stem[stem_of(name)][name] = entry
        else:
            self._by_stem[stem_of(name)].pop(name, None)

    def _save(self) -> None:
        staged = self._file.with_name("incoming-ledger")
        staged.write_text(_as_json(self.entries()), encoding="ascii")
        staged.replace(self._file)
        self._journal.unlink(missing_ok=True)

    def _load(self, path: Path) -> bool:
        """Take in every entry that makes sense, and say whether all did."""
        try:
            text = path.read_bytes()
            parts = text.splitlines() if path == self._journal else [text]
            taken = [self._take(*item) for part in parts for item in json.loads(part).items()]
        except FileNotFoundError:
            return True
        except (IsADirectoryError, ValueError, AttributeError, RecursionError):
            return False
        return all(taken)

    def _take(self, name: str, value: object) -> bool:
        if not _is_inside(name):
            return False
        match value:
            case None:
                self._set(name, None)
            case {"fingerprint": str(key), "sha256": str(now), "replaces": str() | None as before}:
                self._set(name, Written(key, now, before))
            case _:
                return False
        return True

    def _recover(self, out: Path, damaged: list[Path]) -> None:
        for path in out.iterdir():
            if _WHAT_WE_WRITE.fullmatch(path.name) and not self.get(path.name):
                self._set(path.name, UNKNOWN)
        for path in damaged:
            path.rename(free_name(path, "damaged"))
        self._save()
        note(
            f"{damaged[0]} was damaged, so it has been started again. A file that it no longer "
            f"accounts for is moved to {OUT_OF_DATE}/ before its report is remade."
        )


def confirm(out: Path, names: Iterable[str]) -> None:
    """Record what Quarto has just written. A name that was not expected is not ours.

    This takes no lock: at worst the line is lost, and the file is then kept as if edited.
    """
    if not (out / PRIVATE).is_dir():
        return
    record = Journal(out, out)
    for name in names:
        if (entry := record.get(name)) and entry != UNKNOWN and (out / name).is_file():
            record.update({name: Written(entry.fingerprint, sha256(out / name), None)})
            # The same document's previous version has now been replaced, as it would be in place.
            old, path = record.get(f"{OUT_OF_DATE}/{name}"), out / OUT_OF_DATE / name
            if old and old.source == entry.source != "" and path.is_file():
                with suppress(OSError):
                    if sha256(path) == old.sha256:
                        path.unlink()
                        record.update({f"{OUT_OF_DATE}/{name}": None})
                        path.parent.rmdir()


def stem_of(name: str) -> str:
    """The report that a file belongs to."""
    return _SUFFIXES.sub("", name)


def free_name(path: Path, label: str) -> Path:
    """The first of NAME.label-1.pdf, NAME.label-2.pdf... that nothing has."""
    candidates = (path.with_stem(f"{path.stem}.{label}-{number}") for number in count(1))
    return next(each for each in candidates if not os.path.lexists(each))


def _is_inside(name: str) -> bool:
    steps = name.split("/")
    is_possible = all(0 < len(os.fsencode(step)) <= _LONGEST_NAME for step in steps)
    return (
        is_possible and "\0" not in name and Path(name).parts == tuple(steps) and ".." not in steps
    )


def _as_json(entries: Mapping[str, Written | None]) -> str:
    return json.dumps({name: entry and entry._asdict() for name, entry in entries.items()})
