"""One run at a time in a project, because its runs share the files that Quarto is given.

A run holds a file lock while its Python works. But pre-render ends before Quarto renders, so a run
can hand the project over to a Quarto process. That lasts until post-render, or until the process
ends.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from report.rendering.manifest import PRIVATE
from report.terminal import note

FILE = "lock"
_HANDOVER = Path(PRIVATE, "rendering.json")
# A preview lives on after a render that fails, and no post-render comes to end its turn.
_PREVIEW_SECONDS = 60
_SECONDS_BETWEEN_TRIES = 0.1


@dataclass(frozen=True)
class Handover:
    """A render that Quarto has under way in the project, or that it never finished."""

    pid: int
    started: float
    """When that process started. A later process may be given the same pid."""
    expires: float | None
    intermediates: list[str]
    """The files that Quarto writes beside its sources, and removes if it finishes."""
    not_ours: list[str] | None
    """For a site, the files that were in the output folder and are not Quarto's."""

    @property
    def is_to_this_process(self) -> bool:
        """Whether that Quarto is the one that started this script."""
        return self.pid in [process.pid for process in psutil.Process().parents()]

    @property
    def is_under_way(self) -> bool:
        if self.expires is not None and time.time() > self.expires:
            return False
        try:
            process = psutil.Process(self.pid)
            # The system's idea of a start time moves a little when its clock is corrected.
            is_same = abs(process.create_time() - self.started) < 2
            return bool(is_same and process.status() != psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return False


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other run is at work in this folder, and keep others out meanwhile."""
    # filelock brings asyncio with it, which post-render does without.
    from filelock import FileLock, Timeout

    (folder / PRIVATE).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / PRIVATE / FILE)
    has_said_so = False
    while True:
        with suppress(Timeout):
            lock.acquire(timeout=0)
            handover = read_handover()
            if not (handover and handover.is_under_way) or handover.is_to_this_process:
                break
            lock.release()
        if not has_said_so:
            note(f"Waiting for another run in {folder.resolve()}.")
            has_said_so = True
        time.sleep(_SECONDS_BETWEEN_TRIES)
    try:
        yield
    finally:
        lock.release()


def hand_over(
    pid: int, intermediates: list[Path], not_ours: list[str] | None, is_preview: bool = False
) -> None:
    """Keep other runs out of the project in the current folder while this Quarto renders."""
    with suppress(psutil.NoSuchProcess):
        handover = Handover(
            pid,
            psutil.Process(pid).create_time(),
            time.time() + _PREVIEW_SECONDS if is_preview else None,
            [os.fspath(path) for path in intermediates],
            not_ours,
        )
        _HANDOVER.write_text(json.dumps(vars(handover)), encoding="ascii")


def read_handover() -> Handover | None:
    """The last handover in the current folder's project, unless it has been ended."""
    try:
        return Handover(**json.loads(_HANDOVER.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def end_handover() -> None:
    _HANDOVER.unlink(missing_ok=True)
