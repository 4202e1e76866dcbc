"""Render drafts in the background on every core, while the caller writes more."""

import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

from report.build.render import Renderer
from report.build.sources import Draft
from report.errors import UserError
from report.quarto.find import Quarto

# Each Quarto takes a few hundred megabytes, and one Python thread cannot feed more.
WORKERS = min(os.cpu_count() or 1, 4)
# More reports per start of Quarto save little, and make progress jump.
REPORTS_PER_START = 3

Unit = tuple[Draft, str]


@dataclass
class Printed:
    draft: Draft
    files: dict[str, Path] = field(default_factory=dict)
    """By format."""
    error: str | None = None


class Press:
    def __init__(self, quarto: Quarto, scratch: Path) -> None:
        self._renderer, self._scratch = Renderer(quarto), scratch
        self._pool = ThreadPoolExecutor(WORKERS)
        self._running: dict[Future[list[str | None]], Sequence[Unit]] = {}
        self._printing: dict[str, Printed] = {}

    def __enter__(self) -> "Press":
        return self

    def __exit__(self, *_: object) -> None:
        self._renderer.stop()
        self._pool.shutdown(cancel_futures=True)

    def submit(self, drafts: Sequence[Draft], spread: bool) -> None:
        """Render these in one Quarto or, to `spread` the last of the work, in one per format."""
        units = [(draft, format) for draft in drafts for format in draft.sources]
        self._printing |= {draft.stem: Printed(draft) for draft in drafts}
        formats = dict.fromkeys(format for _, format in units)
        groups = [[u for u in units if u[1] == f] for f in formats] if spread else [units]
        for group in filter(None, groups):
            self._running[self._pool.submit(self._render, group)] = group

    def finished(self, until_running: int) -> Iterator[Printed]:
        """Yield whole reports, waiting until no more than this many Quartos are at work."""
        while self._running:
            timeout = None if len(self._running) > until_running else 0
            done, _ = wait(self._running, timeout, FIRST_COMPLETED)
            if not done:
                return
            for future in done:
                units = self._running.pop(future)
                for (draft, format), error in zip(units, future.result(), strict=True):
                    printed = self._printing[draft.stem]
                    printed.error = error or printed.error
                    printed.files[format] = draft.sources[format] / f"report.{format}"
                    if len(printed.files) == len(draft.sources):
                        yield self._printing.pop(draft.stem)

    def _render(self, units: Sequence[Unit]) -> list[str | None]:
        """Each unit's error, or None where its file now lies beside its source."""
        project = Path(mkdtemp(dir=self._scratch))
        try:
            for at, (draft, format) in enumerate(units):
                shutil.copytree(draft.sources[format], project / str(at))
            fonts = {folder for draft, _ in units for folder in draft.fonts.folders}
            self._renderer.render(project, sorted(fonts))
            for at, unit in enumerate(units):
                _collect(project / str(at), *unit)
            return [None] * len(units)
        except UserError as error:
            # Quarto stops at the first bad source, so find out which are good.
            return [str(error)] if len(units) == 1 else [self._render([unit])[0] for unit in units]
        finally:
            shutil.rmtree(project, ignore_errors=True)


def _collect(folder: Path, draft: Draft, format: str) -> None:
    made = folder / f"report.{format}"
    if not made.is_file():
        raise UserError(f"Quarto made no {format} file. Does the template set that format?")
    made.replace(draft.sources[format] / made.name)
