"""Put reports into the output folder, and never lose a file that we cannot make again."""

import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path

from report.errors import UserError
from report.files import sha256
from report.rendering.record import (
    OUT_OF_DATE,
    PRIVATE,
    Journal,
    Stamp,
    Written,
    free_name,
    stem_of,
)
from report.terminal import note


class FileInUse(UserError):
    """Windows lets nobody replace a file that a PDF viewer or Excel has open."""


class Ledger:
    """Use inside `locked()`. A method that raises `FileInUse` has changed nothing."""

    def __init__(self, out: Path, inputs: Iterable[Path] = (), home: Path | None = None) -> None:
        """`inputs` are never touched. `home` takes the record and what is out of date."""
        self._out, self._home = out, home or out
        self._inputs = [path for path in inputs if path.exists()]
        self._scratch = self._home / PRIVATE / "moving"

    @contextmanager
    def locked(self) -> Iterator["Ledger"]:
        # filelock brings asyncio with it, which a run that changes nothing does without.
        from filelock import FileLock, Timeout

        self._out.mkdir(parents=True, exist_ok=True)
        (self._home / PRIVATE).mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._home / PRIVATE / "lock")
        try:
            held = lock.acquire(timeout=0)
        except Timeout:
            note(f"Waiting for another run that is writing to {self._out}.")
            held = lock.acquire()
        with held:
            self._record = Journal(self._out, self._home)
            self._scratch.mkdir(exist_ok=True)
            try:
                yield self
            finally:
                self._record.close()
                shutil.rmtree(self._scratch, ignore_errors=True)

    def is_current(self, name: str, fingerprint: str) -> bool:
        """The one test of freshness: made from just this, and untouched since."""
        entry = self._record.get(name)
        return bool(entry and entry.is_from(fingerprint) and self._found(name) == entry.sha256)

    def files_of(self, stem: str) -> list[str]:
        return list(self._record.under(stem))

    def files(self) -> list[str]:
        return [name for name in self._record.entries() if not _is_shelved(name)]

    def check_free(self, names: Iterable[str]) -> None:
        for name in names:
            path = self._out / name
            if self.is_input(path):
                raise UserError(
                    f"{path} is an input, and the report would replace it. "
                    "Move it, or choose another folder with --out."
                )
            if os.path.lexists(path) and not (self._record.get(name) and path.is_file()):
                raise UserError(
                    f"{path} is in the way, and shrinkage did not write it. "
                    "Move it, or choose another folder with --out."
                )

    def is_input(self, path: Path) -> bool:
        return path.exists() and any(map(path.samefile, self._inputs))

    def publish(self, stem: str, files: Mapping[str, Path], fingerprint: str) -> None:
        """Replace some of a report's files, and remove any table that it no longer has."""
        self.check_free(files)
        tables = (name for name in self.files_of(stem) if name.endswith(".csv"))
        retired = [n for n in tables if n not in files and not self.is_input(self._out / n)]
        ours, kept = self._sort_out([*files, *retired])
        moves = [(self._out / name, place) for name, place in kept.items()]
        for at, (name, path) in enumerate(files.items()):
            moves.append((shutil.copyfile(path, self._scratch / f"new-{at}"), self._out / name))
        moves += [(self._out / n, self._scratch / Path(n).name) for n in retired if n in ours]
        entries = {n: Written(fingerprint, sha256(path), ours.get(n)) for n, path in files.items()}
        self._commit(moves, entries, forget=retired)
        self._tell_kept(kept)

    def amend(self, name: str, edit: Callable[[str], str]) -> None:
        """Change the text of a file, if it is as we wrote it. It stays as fresh as it was."""
        entry, path = self._record.get(name), self._scratch / "amended"
        if entry and (checksum := self._checksum_if_ours(name)):
            text = (self._out / name).read_bytes().decode()
            if (edited := edit(text)) != text:
                path.write_bytes(edited.encode())
                entries = {name: Written(entry.fingerprint, sha256(path), checksum)}
                self._commit([(path, self._out / name)], entries)

    def expect(self, names: Collection[str], fingerprint: str, strictly: bool = True) -> None:
        """Make way for files that Quarto may now write here itself. `record.confirm` follows.

        Unless `strictly`, a file that the record does not know is kept aside, and not refused.
        """
        names = [name for name in names if not self.is_current(name, fingerprint)]
        strangers = [n for n in names if not (strictly or self._record.get(n))]
        self._record.update(dict.fromkeys(strangers, Written(fingerprint, "", None)))
        self.check_free(names)
        ours, kept = self._sort_out(names)
        for name in ours:
            # Renaming a file to its own name changes nothing, but needs what replacing it needs.
            with _using(self._out / name):
                (self._out / name).replace(self._out / name)
        moves = [(self._out / name, place) for name, place in kept.items()]
        self._commit(moves, {name: Written(fingerprint, "", ours.get(name)) for name in names})
        self._tell_kept(kept)

    def withdraw(self, names: Iterable[str], fingerprint: str) -> None:
        """Set aside what Quarto is about to make again, in case it fails. `confirm` tidies up."""
        ours = [name for name in names if self._checksum_if_ours(name)]
        self.set_aside([n for n in ours if not self._is_made_from(n, fingerprint)], quietly=True)

    def sweep(self, is_stale: Callable[[str, Stamp], bool]) -> bool:
        """Set aside each file that `is_stale` by its name and stamp. Say whether any was."""
        stamps = {n: Stamp.read(e.fingerprint) for n, e in self._record.entries().items()}
        stale = [n for n, s in stamps.items() if s and not _is_shelved(n) and is_stale(n, s)]
        for _, names in groupby(stale, stem_of):
            self.set_aside(list(names))
        return bool(stale)

    def set_aside_others(self, stem: str, fingerprint: str, spared: Collection[str] = ()) -> None:
        """Set aside this report's files that were made from something else."""
        names = (name for name in self.files_of(stem) if name not in spared)
        self.set_aside([name for name in names if not self._is_made_from(name, fingerprint)])

    def set_aside(self, names: Sequence[str], quietly: bool = False) -> None:
        """Move these to out-of-date/, where each replaces only an untouched older copy."""
        folder = self._home / OUT_OF_DATE
        names = [name for name in names if not self.is_input(self._out / name)]
        try:
            ours, places = self._sort_out(names, edited_into=folder)
            entries = {}
            for name, checksum in ours.items():
                shelved, entry = f"{OUT_OF_DATE}/{name}", self._record.get(name)
                assert entry
                is_free = not os.path.lexists(folder / name)
                earlier = self._checksum_if_ours(shelved) if self._supersedes(name) else None
                if earlier or is_free:
                    places[name] = folder / name
                    entries[shelved] = Written(entry.fingerprint, checksum, earlier)
                else:
                    places[name] = free_name(folder / name, "older")
            self._commit([(self._out / n, to) for n, to in places.items()], entries, forget=names)
        except FileInUse as error:
            note(f"Warning: the files of {stem_of(names[0])} are out of date. {error}")
            return
        if places and not quietly:
            listed = (n if to == folder / n else f"{n} (as {to.name})" for n, to in places.items())
            note(f"Out of date, so moved to {folder}: {', '.join(listed)}.")

    def _supersedes(self, name: str) -> bool:
        """A copy that came from another document may be all that is left of that document."""
        entries = self._record.get(name), self._record.get(f"{OUT_OF_DATE}/{name}")
        new, old = (entry.source if entry else "" for entry in entries)
        return old in ("", new) and not self.is_input(self._home / OUT_OF_DATE / name)

    def _commit(
        self,
        moves: list[tuple[Path, Path]],
        entries: Mapping[str, Written],
        forget: Iterable[str] = (),
    ) -> None:
        for folder in {target.parent for _, target in moves}:
            folder.mkdir(parents=True, exist_ok=True)
        before = {name: self._record.get(name) for name in entries}
        # The record goes first: a crash then leaves files that are ours and out of date.
        self._record.update(entries)
        try:
            _move_all(moves, self._scratch)
        except UserError:
            self._record.update(before)
            raise
        settled = {n: e._replace(replaces=None) for n, e in entries.items() if e.sha256}
        self._record.update({**settled, **dict.fromkeys(forget)})

    def _sort_out(
        self, names: Iterable[str], edited_into: Path | None = None
    ) -> tuple[dict[str, str], dict[str, Path]]:
        """The checksums of the files that are as we wrote them, and a safe place for the rest."""
        ours, kept = {}, {}
        for name in names:
            if checksum := self._checksum_if_ours(name):
                ours[name] = checksum
            elif (entry := self._record.get(name)) and (self._out / name).is_file():
                if entry.sha256:
                    kept[name] = free_name((edited_into or self._out) / name, "edited")
                else:
                    kept[name] = free_name(self._home / OUT_OF_DATE / name, "kept")
        return ours, kept

    def _tell_kept(self, kept: Mapping[str, Path]) -> None:
        for name, place in kept.items():
            path = self._out / name
            was = "was" if place.parent == path.parent else "may have been"
            note(f"{path} {was} changed after it was written. That version is now {place}.")

    def _is_made_from(self, name: str, fingerprint: str) -> bool:
        entry = self._record.get(name)
        if not (entry and entry.is_from(fingerprint)):
            return False
        return entry.replaces in (None, entry.sha256) or self._found(name) != entry.replaces

    def _checksum_if_ours(self, name: str) -> str | None:
        entry = self._record.get(name)
        found = self._found(name) if entry else None
        return found if entry and found in (entry.sha256, entry.replaces) else None

    def _found(self, name: str) -> str | None:
        path = (self._home if _is_shelved(name) else self._out) / name
        with _using(path):
            return sha256(path) if path.is_file() else None


def _is_shelved(name: str) -> bool:
    return name.startswith(f"{OUT_OF_DATE}/")


@contextmanager
def _using(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise FileInUse(
            f"{path} is open in another program, or is read-only. Close it, and run this again."
        ) from error


def _move_all(moves: Sequence[tuple[Path, Path]], scratch: Path) -> None:
    """Make every move or none. Each is a rename, so that no file is ever seen half-written."""
    with ExitStack() as undo:
        for number, (source, target) in enumerate(moves):
            backup = scratch / f"backup-{number}" if target.exists() else None
            with _using(target if source.parent == scratch else source):
                if backup:
                    # Keep its time but not its mode: a read-only backup could not be removed.
                    shutil.copyfile(target, backup)
                    status = target.stat()
                    os.utime(backup, ns=(status.st_atime_ns, status.st_mtime_ns))
                source.replace(target)
            if backup:
                undo.callback(backup.replace, target)
            undo.callback(target.replace, source)
        undo.pop_all()
