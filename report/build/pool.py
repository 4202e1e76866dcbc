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
from report.build.stage import Stage
from report.errors import UserError
from report.quarto.find import Quarto

# Each Quarto takes a few hundred megabytes, and one Python thread cannot feed more.
WORKERS = min(os.cpu_count() or 1, 4)

Unit = tuple[Draft, str]


@dataclass
class Rendered:
    draft: Draft
    files: dict[str, Path] = field(default_factory=dict)
    """By format."""
    error: str | None = None


class Pool:
    def __init__(self, quarto: Quarto, stage: Stage, scratch: Path) -> None:
        self._renderer = Renderer(quarto, stage.variables)
        self._stage, self._scratch = stage, scratch
        self._threads = ThreadPoolExecutor(WORKERS)
        self._running: dict[Future[list[str | None]], Sequence[Unit]] = {}
        self._unfinished: dict[Path, Rendered] = {}
        self.warnings: list[str] = []

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        self._renderer.stop()
        self._threads.shutdown(cancel_futures=True)

    def submit(self, drafts: Sequence[Draft], spread: bool) -> None:
        """Render these in one Quarto or, to `spread` a little work, in one per format."""
        units = [(draft, format) for draft in drafts for format in draft.documents]
        self._unfinished |= {draft.folder: Rendered(draft) for draft in drafts}
        formats = dict.fromkeys(format for _, format in units)
        groups = [[u for u in units if u[1] == f] for f in formats] if spread else [units]
        for group in filter(None, groups):
            self._running[self._threads.submit(self._render, group)] = group

    def finished(self, until_running: int) -> Iterator[Rendered]:
        """Yield whole reports, waiting until no more than this many Quartos are at work."""
        while self._running:
            timeout = None if len(self._running) > until_running else 0
            done, _ = wait(self._running, timeout, FIRST_COMPLETED)
            if not done:
                return
            for future in done:
                units = self._running.pop(future)
                for (draft, format), error in zip(units, future.result(), strict=True):
                    rendered = self._unfinished[draft.folder]
                    rendered.error = rendered.error or error
                    rendered.files[format] = draft.folder / f"report.{format}"
                    if len(rendered.files) == len(draft.documents):
                        yield self._unfinished.pop(draft.folder)

    def _render(self, units: Sequence[Unit]) -> list[str | None]:
        """Each unit's error, or None where its file now lies in its draft's folder."""
        folder = Path(mkdtemp(dir=self._scratch))
        try:
            project = self._stage.set_up(folder)
            for draft, format in units:
                shutil.copytree(draft.folder, project / draft.folder.name, dirs_exist_ok=True)
                source = project / f"{draft.folder.name}-{format}.qmd"
                source.write_text(draft.documents[format], encoding="utf-8", newline="\n")
            self.warnings += self._renderer.render(project, self._stage.arguments)
            for draft, format in units:
                made = project / f"{draft.folder.name}-{format}.{format}"
                if not made.is_file():
                    raise UserError(f"Quarto made no {format} file. Does the template set another?")
                shutil.copyfile(made, draft.folder / f"report.{format}")
            return [None] * len(units)
        except UserError as error:
            # Quarto stops at the first bad source, so find out which are good.
            return [str(error)] if len(units) == 1 else [self._render([unit])[0] for unit in units]
        finally:
            shutil.rmtree(folder, ignore_errors=True)
