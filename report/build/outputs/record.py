"""The record of outputs on disk.

A change is appended to a journal, which is folded into ledger.json when the run ends. Rewriting
ledger.json for each report would cost the square of their number.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from report.build.outputs.moves import free_name
from report.terminal import note

PRIVATE = ".shrinkage"
OUT_OF_DATE = "out-of-date"
_LONGEST_NAME = 255
_WHAT_WE_WRITE = re.compile(r"[\w-]+(\.[a-z-]+)?\.(html|pdf|docx|csv)")


class Entry(NamedTuple):
    fingerprint: str
    sha256: str
    """Empty when we do not know what was written."""
    replaces: str | None
    """The checksum of our previous version, which an interruption may have left in place."""


UNKNOWN = Entry("", "", None)


class Record:
    def __init__(self, out: Path) -> None:
        self._file = out / PRIVATE / "ledger.json"
        self._journal = out / PRIVATE / "journal.jsonl"
        self._by_stem: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        damaged = [path for path in (self._file, self._journal) if not self._load(path)]
        if damaged:
            self._recover(out, damaged)

    def get(self, name: str) -> Entry | None:
        return self._by_stem[_stem(name)].get(name)

    def under(self, stem: str) -> dict[str, Entry]:
        return dict(self._by_stem[stem])

    def stems(self) -> list[str]:
        return [
            stem
            for stem, entries in self._by_stem.items()
            if "/" not in stem and set(entries.values()) - {UNKNOWN}
        ]

    def update(self, changes: Mapping[str, Entry | None]) -> None:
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

    def _set(self, name: str, entry: Entry | None) -> None:
        if entry:
            self._by_stem[_stem(name)][name] = entry
        else:
            self._by_stem[_stem(name)].pop(name, None)

    def _save(self) -> None:
        entries = {name: e for group in self._by_stem.values() for name, e in group.items()}
        staged = self._file.with_name("incoming-ledger")
        staged.write_text(_as_json(entries), encoding="ascii")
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
                self._set(name, Entry(key, now, before))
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
            f"accounts for is moved to {out / OUT_OF_DATE} before its report is remade."
        )


def _stem(name: str) -> str:
    return name.partition(".")[0]


def _is_inside(name: str) -> bool:
    name = name.removeprefix(f"{OUT_OF_DATE}/")
    is_possible = "\0" not in name and 0 < len(os.fsencode(name)) <= _LONGEST_NAME
    return is_possible and Path(name).name == name and name != ".."


def _as_json(entries: Mapping[str, Entry | None]) -> str:
    return json.dumps({name: entry and entry._asdict() for name, entry in entries.items()})
