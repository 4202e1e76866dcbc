"""Put reports into the output folder, and never lose a file that we cannot make again."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from report.build.outputs.last_run import forget_run
from report.build.outputs.moves import check_not_in_use, free_name, move_all, using
from report.build.outputs.record import OUT_OF_DATE, PRIVATE, UNKNOWN, Entry, Record
from report.digest import sha256
from report.errors import UserError
from report.terminal import note


class Ledger:
    """Use inside `locked()`. A method that raises `FileInUse` has changed nothing."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._scratch = out / PRIVATE / "moving"
        self._made_now: set[str] = set()

    @contextmanager
    def locked(self) -> Iterator["Ledger"]:
        # filelock brings asyncio with it, which a run that changes nothing does without.
        from filelock import FileLock, Timeout

        (self._out / PRIVATE).mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._out / PRIVATE / "lock")
        try:
            held = lock.acquire(timeout=0)
        except Timeout:
            note(f"Waiting for another run that is writing to {self._out}.")
            held = lock.acquire()
        with held:
            self._record = Record(self._out)
            self._scratch.mkdir(exist_ok=True)
            try:
                yield self
            finally:
                self._record.close()
                shutil.rmtree(self._scratch, ignore_errors=True)

    def is_current(self, name: str, fingerprint: str) -> bool:
        entry = self._record.get(name)
        return bool(
            entry and entry.fingerprint == fingerprint and self._found(name) == entry.sha256
        )

    def files_of(self, stem: str) -> list[str]:
        return list(self._record.under(stem))

    def fingerprints_of(self, stem: str) -> set[str]:
        """What this report's files were recorded as made from. No file is read."""
        return {entry.fingerprint for entry in self._record.under(stem).values()}

    def stems(self) -> list[str]:
        """Every report that has a file here."""
        return self._record.stems()

    def check_free(self, names: Iterable[str]) -> None:
        for name in names:
            path = self._out / name
            if os.path.lexists(path) and not (self._record.get(name) and path.is_file()):
                raise UserError(
                    f"{path} is in the way, and shrinkage did not write it. "
                    "Move it, or choose another folder with --out."
                )

    def publish(
        self, files: Mapping[str, Path], fingerprint: str, retire: Iterable[str] = ()
    ) -> None:
        """Replace a report's files, and remove the `retire` ones that it no longer has."""
        self.check_free(files)
        retired = [name for name in retire if self._record.get(name) and name not in files]
        ours, kept = self._sort_out([*files, *retired])
        moves = [(self._out / name, place) for name, place in kept.items()]
        for name, path in files.items():
            moves.append((shutil.copyfile(path, self._scratch / name), self._out / name))
        moves += [(self._out / name, self._scratch / name) for name in retired if name in ours]
        entries = {n: Entry(fingerprint, sha256(path), ours.get(n)) for n, path in files.items()}
        forget_run(self._out)
        self._commit(moves, entries, forget=retired)
        self._made_now.update(files)
        self._tell_kept(kept)

    def set_aside_stale(
        self, stem: str, fingerprint: str | None, keep: Collection[str] = ()
    ) -> list[str]:
        """Move away this report's files that were made from something else; with None, all."""
        spared = {*keep, *(self._made_now.intersection(self.files_of(stem)) if fingerprint else ())}
        stale = [
            name
            for name in self.files_of(stem)
            if name not in spared and not (fingerprint and self._is_made_from(name, fingerprint))
        ]
        folder = self._out / OUT_OF_DATE
        ours, places = self._sort_out(stale, edited_into=folder)
        entries = {}
        for name, checksum in ours.items():
            shelved = f"{OUT_OF_DATE}/{name}"
            earlier = self._checksum_if_ours(shelved)
            if earlier or not os.path.lexists(folder / name):
                places[name], entries[shelved] = folder / name, Entry("", checksum, earlier)
            else:
                places[name] = free_name(folder / name, "older")
        moves = [(self._out / name, place) for name, place in places.items()]
        self._commit(moves, entries, forget=stale)
        if places:
            forget_run(self._out)
            listed = (n if n == to.name else f"{n} (as {to.name})" for n, to in places.items())
            note(f"Out of date, so moved to {folder}: {', '.join(listed)}.")
        return list(places)

    def expect(self, names: Collection[str], fingerprint: str) -> None:
        """Make way for files that Quarto is about to write here itself. `confirm` follows."""
        self.check_free(names)
        ours, kept = self._sort_out(names)
        for name in ours:
            check_not_in_use(self._out / name)
        moves = [(self._out / name, place) for name, place in kept.items()]
        self._commit(moves, {name: Entry(fingerprint, "", ours.get(name)) for name in names})
        self._made_now.update(names)
        self._tell_kept(kept)

    def confirm(self, names: Iterable[str]) -> None:
        """Record what Quarto has just written. A name that was not expected is not ours."""
        for name in names:
            entry = self._record.get(name)
            if entry and entry != UNKNOWN and not entry.sha256 and (found := self._found(name)):
                self._record.update({name: Entry(entry.fingerprint, found, None)})

    def _commit(
        self,
        moves: list[tuple[Path, Path]],
        entries: Mapping[str, Entry],
        forget: Iterable[str] = (),
    ) -> None:
        for folder in {target.parent for _, target in moves}:
            folder.mkdir(exist_ok=True)
        before = {name: self._record.get(name) for name in entries}
        # The record goes first: a crash then leaves files that are ours and out of date.
        self._record.update(entries)
        try:
            move_all(moves, self._scratch)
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
                    kept[name] = free_name(self._out / OUT_OF_DATE / name, "kept")
        return ours, kept

    def _tell_kept(self, kept: Mapping[str, Path]) -> None:
        for name, place in kept.items():
            was = "was" if place.parent == self._out else "may have been"
            now = place.relative_to(self._out)
            note(
                f"{self._out / name} {was} changed after it was written. That version is now {now}."
            )

    def _is_made_from(self, name: str, fingerprint: str) -> bool:
        entry = self._record.get(name)
        if not entry or entry.fingerprint != fingerprint:
            return False
        return entry.replaces in (None, entry.sha256) or self._found(name) != entry.replaces

    def _checksum_if_ours(self, name: str) -> str | None:
        entry = self._record.get(name)
        found = self._found(name) if entry else None
        return found if entry and found in (entry.sha256, entry.replaces) else None

    def _found(self, name: str) -> str | None:
        path = self._out / name
        with using(path):
            return sha256(path) if path.is_file() else None
