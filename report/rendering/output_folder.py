"""The one rule for the output folder.

What we did not write is never lost. What no longer matches its inputs does not keep its name.

A file is ours only while it has the checksum that the manifest gives it. Every step here leaves
the rule true if the program is killed straight after it, and expects the project's lock to be held.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from report.errors import UserError, quoted
from report.files import sha256
from report.rendering.manifest import MANIFEST, PRIVATE, Entry, Manifest, Provenance, free_name
from report.terminal import note

OUT_OF_DATE = "out-of-date"
_OLDER_LABEL = re.compile(r"\.older-\d+(?=\.\w+$)")
_CHOOSE_ANOTHER = "Move it, or choose another output folder."


class FileInUse(UserError):
    """Windows lets nobody replace a file that a PDF viewer or Excel has open."""


class OutputFolder:
    """An output folder and its manifest. A file is named by its path within the folder.

    Attributes
    ----------
    path
        The folder.
    out_of_date
        The folder to which stale files are moved.
    inputs
        The files that this run reads. They are never moved or replaced.
    """

    def __init__(self, path: Path, is_site: bool = False) -> None:
        """Open the output folder of the project in the current folder."""
        self.path = path
        self.inputs: list[Path] = []
        # Quarto empties a site's output folder and publishes all of it, so nothing is kept there.
        self.out_of_date = Path(f"_{OUT_OF_DATE}") if is_site else path / OUT_OF_DATE
        self._private = _private_folder(path, is_site)
        # The manifest follows a change of the project's type.
        former = _private_folder(path, not is_site)
        if former.is_dir() and (is_site or not (self._private / MANIFEST).exists()):
            _move_manifest(former, self._private)
        self._manifest = Manifest(self._private, path)
        self._moved: dict[str, Path] = {}

    def is_current(self, names: Iterable[str], provenance: Provenance) -> bool:
        """Whether these files, and the report's tables, are untouched and from the same recipe."""
        tables = [name for name in self._files_of(provenance.report) if name.endswith(".csv")]
        for name in [*names, *tables]:
            entry = self._manifest.files.get(name)
            if not (entry and entry.provenance.recipe == provenance.recipe and self._is_ours(name)):
                return False
        return True

    def keep(self, provenance: Provenance) -> None:
        """Keep a report that `is_current`, less any format of it that is from another recipe."""
        self._set_aside_other_versions(provenance)
        self.update(lambda old: provenance if old.report == provenance.report else old)

    def update(self, updated: Callable[[Provenance], Provenance]) -> None:
        """Give each file the provenance that `updated` returns for its present one."""
        files = self._manifest.files
        changed = {
            name: replace(entry, provenance=updated(entry.provenance))
            for name, entry in files.items()
        }
        if changed != files:
            files.update(changed)
            self._manifest.save()

    def check_free(self, names: Iterable[str]) -> None:
        """Raise a UserError if an input, or anything that we did not write, has such a name."""
        for name in names:
            path = self.path / name
            if self._is_input(path):
                raise UserError(
                    f"{path} is an input, and the report would replace it. {_CHOOSE_ANOTHER}"
                )
            if os.path.lexists(path) and not (name in self._manifest.files and path.is_file()):
                raise UserError(
                    f"{path} is in the way, and shrinkage did not write it. {_CHOOSE_ANOTHER}"
                )

    def publish(self, files: Mapping[str, Path], provenance: Provenance) -> None:
        """Copy a report's files into the folder, each under the name that is its key."""
        self._make_way(files, provenance)
        self._private.mkdir(parents=True, exist_ok=True)
        for name, source in files.items():
            self._put(name, shutil.copyfile(source, self._private / "incoming"), provenance)

    def expect(self, names: Collection[str], provenance: Provenance) -> None:
        """Make way for files that Quarto is about to write here itself. `record` follows."""
        self._make_way(names, provenance)
        for name in names:
            checksum = self._manifest.files[name].checksum if self._is_ours(name) else ""
            self._manifest.files[name] = Entry(checksum, provenance, is_pending=True)
        self._manifest.save()

    def record(self, written: Iterable[str]) -> None:
        """Record what Quarto has just written. A file that was not expected has no known inputs."""
        files = self._manifest.files
        for name in written:
            if (self.path / name).is_file():
                is_expected = name in files and files[name].is_pending
                provenance = files[name].provenance if is_expected else Provenance()
                files[name] = Entry(sha256(self.path / name), provenance)
                self._drop_older_copy(name, provenance)
        self._manifest.save()

    def back_up_namesakes(self) -> None:
        """Before a render, copy each file of the user's that Quarto might replace.

        Quarto copies a document's images and other resources to the same paths in the output
        folder, over whatever is there. We cannot know which, so `keep_replaced` looks afterwards.
        """
        self._restore_backups()
        for name in self._namesakes():
            if not self._is_ours(name):
                (self._backups / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.path / name, self._backups / name)

    def keep_replaced(self) -> None:
        """After a render, keep each file that Quarto replaced, and record Quarto's copies."""
        untouched = self._restore_backups()
        names = [name for name in self._namesakes() if name not in untouched]
        self.record(name for name in names if sha256(Path(name)) == sha256(self.path / name))

    def amend(self, name: str, edit: Callable[[str], str]) -> None:
        """Change the text of a file, if it is as we wrote it. Its provenance stays."""
        with suppress(FileInUse):
            if not self._is_ours(name):
                return
            text = (self.path / name).read_bytes().decode()
            if (edited := edit(text)) != text:
                self._check_not_open(name)
                incoming = self._private / "incoming"
                incoming.write_bytes(edited.encode())
                self._put(name, incoming, self._manifest.files[name].provenance)

    def set_aside_stale(self, is_stale: Callable[[Provenance], bool]) -> None:
        """Move each file whose provenance `is_stale` to the folder for out-of-date files."""
        files = self._manifest.files
        self._set_aside([name for name, entry in files.items() if is_stale(entry.provenance)])

    def tell_set_aside(self, expected: Collection[str] = ()) -> None:
        """Name the files that were set aside, unless they are made again or `expected` to be."""
        listed = [
            name if place == self.out_of_date / name else f"{name} (as {place.name})"
            for name, place in self._moved.items()
            if place.exists() and not (name in expected and place == self.out_of_date / name)
        ]
        self._moved.clear()
        if listed:
            note(f"Out of date, so moved to {self.out_of_date}: {', '.join(listed)}.")

    def contents(self) -> list[str]:
        """Every file in the folder, ours or not."""
        paths = (path for path in self.path.rglob("*") if not path.is_dir() or path.is_symlink())
        return sorted(path.relative_to(self.path).as_posix() for path in paths)

    def not_ours(self) -> list[str]:
        """The files in the folder that we did not write, or that have been changed since."""
        return [name for name in self.contents() if not self._is_ours(name)]

    def move_out(self, names: Collection[str]) -> None:
        """Take these files, which are not ours, out of a site, where Quarto would delete them."""
        for name in names:
            if self._is_input(self.path / name):
                raise UserError(f"{self.path / name} is an input, and Quarto would delete it.")
        for name in names:
            place = self.out_of_date / name
            _move(self.path / name, free_name(place, "kept") if os.path.lexists(place) else place)
        if names:
            note(
                f"Quarto empties a site's output folder, so these are now in {self.out_of_date}: "
                f"{quoted(names, 5)}."
            )

    @property
    def _backups(self) -> Path:
        return self._private / "backups"

    def _namesakes(self) -> list[str]:
        """The files in the folder whose paths are also those of other files in the project."""
        if self.path.resolve() == Path.cwd().resolve():
            return []
        names = (name for name in self.contents() if not name.startswith(PRIVATE))
        return [name for name in names if Path(name).is_file() and (self.path / name).is_file()]

    def _restore_backups(self) -> list[str]:
        """Bring back each backup whose original has changed. Return the names of the others."""
        untouched = []
        for backup in [path for path in self._backups.rglob("*") if path.is_file()]:
            name = backup.relative_to(self._backups).as_posix()
            path = self.path / name
            if path.is_file() and sha256(path) != sha256(backup):
                kept = free_name(path, "kept")
                _move(backup, kept)
                note(f"Quarto replaced {path} with the project's file. Yours is now {kept}.")
            else:
                untouched.append(name)
        shutil.rmtree(self._backups, ignore_errors=True)
        return untouched

    def _make_way(self, names: Collection[str], provenance: Provenance) -> None:
        """Leave under these names only untouched files of this recipe, and no older version."""
        self.check_free(names)
        present = [name for name in names if (self.path / name).exists()]
        for name in present:
            self._check_not_open(name)
        for name in present:
            if not (self._is_ours(name) or self._manifest.files[name].is_pending):
                path, kept = self.path / name, free_name(self.path / name, "edited")
                _move(path, kept)
                note(f"{path} was changed after it was written. That version is now {kept}.")
        self._set_aside(
            name
            for name in present
            if not self._is_ours(name)
            or self._manifest.files[name].provenance.recipe != provenance.recipe
        )
        self._set_aside_other_versions(provenance)

    def _set_aside_other_versions(self, provenance: Provenance) -> None:
        """A PDF that was not asked for this time must not stay beside a page that disagrees."""
        files = self._files_of(provenance.report).items()
        self._set_aside(n for n, entry in files if entry.provenance.recipe != provenance.recipe)

    def _put(self, name: str, incoming: Path, provenance: Provenance) -> None:
        """Rename `incoming` to a name that is free, or that has an untouched file of ours."""
        path = self.path / name
        # In this order, the manifest never describes one version while the folder holds another.
        with _using(path):
            path.unlink(missing_ok=True)
        self._manifest.files[name] = Entry(sha256(incoming), provenance)
        self._manifest.save()
        _move(incoming, path)
        self._drop_older_copy(name, provenance)

    def _set_aside(self, names: Iterable[str]) -> None:
        names = [name for name in names if not self._is_input(self.path / name)]
        for name in names:
            try:
                self._set_aside_one(name)
            except FileInUse as error:
                note(f"Warning: {name} is out of date. {error}")
        if names:
            self._manifest.save()

    def _set_aside_one(self, name: str) -> None:
        entry, place = self._manifest.files[name], self.out_of_date / name
        if (self.path / name).is_file():
            self._check_not_open(name)
            is_ours = self._is_ours(name)
            if is_ours:
                self._drop_older_copy(name, entry.provenance)
                place = free_name(place, "older") if os.path.lexists(place) else place
            else:
                place = free_name(place, "kept" if entry.is_pending else "edited")
            _move(self.path / name, place)
            self._moved[name] = place
            if is_ours:
                self._manifest.set_aside[place.relative_to(self.out_of_date).as_posix()] = entry
        del self._manifest.files[name]

    def _drop_older_copy(self, name: str, newer: Provenance) -> None:
        """Delete the out-of-date copy of a file that has a newer version, if nobody has edited it.

        A copy that came from another document stays: it may be all that is left of that document.
        """
        for copy, older in list(self._manifest.set_aside.items()):
            is_same_file = name in (copy, _OLDER_LABEL.sub("", copy))
            if not is_same_file or older.provenance.document not in ("", newer.document):
                continue
            path = self.out_of_date / copy
            with suppress(OSError):
                if sha256(path) == older.checksum and not self._is_input(path):
                    path.unlink()
                    del self._manifest.set_aside[copy]
                    # This fails, as it should, unless the folder is now empty.
                    path.parent.rmdir()

    def _files_of(self, report: str) -> dict[str, Entry]:
        files = self._manifest.files.items()
        return {name: entry for name, entry in files if entry.provenance.report == report}

    def _is_ours(self, name: str) -> bool:
        entry, path = self._manifest.files.get(name), self.path / name
        with _using(path):
            return entry is not None and path.is_file() and sha256(path) == entry.checksum

    def _is_input(self, path: Path) -> bool:
        return path.exists() and any(each.exists() and each.samefile(path) for each in self.inputs)

    def _check_not_open(self, name: str) -> None:
        # Renaming a file to its own name changes nothing, but needs what replacing it needs.
        with _using(self.path / name):
            (self.path / name).replace(self.path / name)


def _private_folder(out: Path, is_site: bool) -> Path:
    """Where the manifest of an output folder is kept."""
    if not is_site:
        return out / PRIVATE
    here, there = Path.cwd().resolve(), out.resolve()
    name = there.relative_to(here) if there.is_relative_to(here) else there
    return Path(PRIVATE, "sites", hashlib.sha256(name.as_posix().encode()).hexdigest()[:12])


def _move_manifest(old: Path, new: Path) -> None:
    """Move a manifest, or an earlier release's ledger, to another private folder."""
    for path in old.glob("*.json*"):
        _move(path, new / path.name)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with _using(source):
        shutil.move(source, target)


@contextmanager
def _using(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise FileInUse(
            f"{path} is open in another program, or is read-only. Close it, and run this again."
        ) from error
