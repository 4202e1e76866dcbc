"""Move several files as one step, although another program may hold any of them open."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from report.errors import UserError


class FileInUse(UserError):
    """Windows lets nobody replace a file that a PDF viewer or Excel has open."""


@contextmanager
def using(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise FileInUse(
            f"{path} is open in another program, or is read-only. Close it, and run this again."
        ) from error


def check_not_in_use(path: Path) -> None:
    """Renaming a file to its own name changes nothing, but needs what replacing it needs."""
    with using(path):
        path.replace(path)


def move_all(moves: Sequence[tuple[Path, Path]], scratch: Path) -> None:
    """Make every move or none. Each is a rename, so that no file is ever seen half-written."""
    with ExitStack() as undo:
        for number, (source, target) in enumerate(moves):
            backup = scratch / f"backup-{number}" if target.exists() else None
            with using(target if source.parent == scratch else source):
                if backup:
                    _back_up(target, backup)
                source.replace(target)
            if backup:
                undo.callback(backup.replace, target)
            undo.callback(target.replace, source)
        undo.pop_all()


def _back_up(path: Path, backup: Path) -> None:
    """Keep its time but not its mode: a read-only backup could not be written over or removed."""
    shutil.copyfile(path, backup)
    status = path.stat()
    os.utime(backup, ns=(status.st_atime_ns, status.st_mtime_ns))


def free_name(path: Path, label: str) -> Path:
    """The first of NAME.label-1.pdf, NAME.label-2.pdf... that nothing has."""
    candidates = (path.with_stem(f"{path.stem}.{label}-{number}") for number in count(1))
    return next(each for each in candidates if not os.path.lexists(each))
