"""The output folder: which files we wrote, from what, and replacing them safely."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TypedDict

from filelock import FileLock, Timeout

from report.digest import sha256
from report.errors import UserError
from report.terminal import note


class Entry(TypedDict):
    fingerprint: str
    sha256: str
    replaces: str | None
    """The checksum of our previous version, which an interruption may have left in place."""


class Ledger:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._private = out / ".shrinkage"
        self._file = self._private / "ledger.json"
        self._entries: dict[str, Entry] = {}

    @contextmanager
    def locked(self) -> Iterator["Ledger"]:
        self._private.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._private / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            note(f"Waiting for another run that is writing to {self._out}.")
            lock.acquire()
        try:
            self._entries = self._read()
            yield self
        finally:
            lock.release()

    def is_current(self, name: str, fingerprint: str) -> bool:
        entry = self._entries.get(name)
        return bool(
            entry and entry["fingerprint"] == fingerprint and self._found(name) == entry["sha256"]
        )

    def files_of(self, stem: str) -> list[str]:
        return [name for name in self._entries if name.partition(".")[0] == stem]

    def check_free(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._entries and (self._out / name).exists():
                raise UserError(
                    f"{self._out / name} is in the way, and shrinkage did not write it. "
                    "Move it, or choose another folder with --out."
                )

    def publish(self, files: Mapping[str, Path], fingerprint: str, retire: Iterable[str]) -> None:
        """Replace a report's files, each by a rename, so that none is ever seen half-written."""
        self.check_free(files)
        staged = {name: self._private / f"incoming-{at}" for at, name in enumerate(files)}
        for name, path in files.items():
            shutil.copyfile(path, staged[name])
            if self._was_edited(name):
                self._set_aside(name)
            entry = Entry(fingerprint=fingerprint, sha256=sha256(path), replaces=self._found(name))
            self._entries[name] = entry
        # The ledger goes first: an interruption then leaves files that are ours and out of date.
        self._write()
        for name, path in staged.items():
            path.replace(self._out / name)
        for name in retire:
            if name in self._entries and not self._was_edited(name):
                (self._out / name).unlink(missing_ok=True)
            self._entries.pop(name, None)
        self._write()

    def _found(self, name: str) -> str | None:
        path = self._out / name
        return sha256(path) if path.is_file() else None

    def _was_edited(self, name: str) -> bool:
        entry = self._entries.get(name)
        return bool(entry and self._found(name) not in (None, entry["sha256"], entry["replaces"]))

    def _set_aside(self, name: str) -> None:
        path = self._out / name
        candidates = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
        kept = path.rename(next(each for each in candidates if not each.exists()))
        note(f"{path} was changed after it was written. That version is now {kept.name}.")

    def _read(self) -> dict[str, Entry]:
        if not self._file.exists():
            return {}
        try:
            entries: dict[str, Entry] = json.loads(self._file.read_bytes())
        except ValueError as error:
            raise UserError(
                f"{self._file} is damaged. Choose another folder with --out."
            ) from error
        return entries

    def _write(self) -> None:
        staged = self._private / "incoming-ledger"
        staged.write_text(json.dumps(self._entries, indent=1, sort_keys=True))
        staged.replace(self._file)
