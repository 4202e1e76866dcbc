"""Run Quarto: once in the user's project, or many at once in scratch copies of it."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir, mkdtemp

import psutil

from report.document.commentary import Commentary
from report.errors import UserError
from report.paths import cache_folder, has_brackets
from report.quarto import PREPARED
from report.quarto.find import Quarto
from report.rendering import bypass, look, options
from report.rendering.freshness import named_files
from report.rendering.in_place import SETTINGS, private_folder
from report.rendering.record import PRIVATE
from report.rendering.request import Request

# Each Quarto takes a few hundred megabytes, and one Python thread cannot feed more.
WORKERS = min(os.cpu_count() or 1, 4)
# An enclosing `quarto render` sets these for its own project.
_INHERITED = ("QUARTO_PROJECT_", "QUARTO_LOG", "QUARTO_DOCUMENT_")
_PROJECT = 'project:\n  render: ["/shrinkage-*.qmd"]\n'


class Render:
    """One `quarto render`, which starts at once."""

    def __init__(
        self, quarto: Quarto, project: Path, arguments: Sequence[str], variables: Mapping[str, str]
    ) -> None:
        self.project = project
        inherited = {k: v for k, v in quarto.environment.items() if not k.startswith(_INHERITED)}
        self._process = subprocess.Popen(
            [*quarto.command, "render", *arguments],
            cwd=project,
            env={**inherited, PREPARED: "1", **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def finish(self) -> list[str]:
        """Close its input, wait for it, and return its warnings."""
        try:
            log = re.sub(r"\x1b\[[\d;]*m", "", self._process.communicate()[0])
        finally:
            self.stop()
        if self._process.returncode:
            raise UserError(_gist(log))
        return re.findall(r"(?im)(?:\bwarning:|^warn\b:?|^\[warning\]|^\(W\))\s*(.+)", log)

    def stop(self) -> None:
        with contextlib.suppress(psutil.Error):
            parent = psutil.Process(self._process.pid) if self._process.poll() is None else None
            for each in [parent, *parent.children(recursive=True)] if parent else ():
                with contextlib.suppress(psutil.Error):
                    each.kill()


def _gist(log: str) -> str:
    """The extension's own message, or Quarto's first error up to the stack trace that follows."""
    if ours := re.search(r"(?m)^Error in the report: (.*)", log):
        return ours[1]
    first = re.search(r"(?i)error", log)
    text = re.split(r"(?i)stack trace", log[first.start() :] if first else log[-1000:])[0]
    return "Quarto could not render the report:\n" + "\n".join(text.strip().splitlines()[:20])


def passed_on(request: Request) -> list[str]:
    """The flags of the user's Quarto that one of ours needs, to run the same code."""
    pairs = (f"{key}:{json.dumps(value)}" for key, value in request.command.parameters.items())
    return [*request.command.arguments, *(word for pair in pairs for word in ("-P", pair))]


@dataclass
class Draft:
    stem: str
    stamp: str
    folder: Path
    """The figures and attachments, which the sources expect in a folder of the same name."""
    sources: Mapping[str, str]
    """Quarto's source for each output, by the output's suffix."""
    tables: Mapping[str, Path]
    """Finished CSV files, by name."""
    font_warning: str | None
    bypassed: list[str]
    """What was taken out of the source for HTML."""
    files: dict[str, Path] = field(default_factory=dict)
    """What Quarto has made so far, by name."""
    error: str | None = None


Unit = tuple[Draft, str]


class Stage:
    """Renders drafts in the background on every core, while the caller writes more."""

    def __init__(self, request: Request, quarto: Quarto) -> None:
        self._request, self._quarto = request, quarto
        self._temporary = _scratch_folder(request.settings.out)
        self.scratch = Path(self._temporary.name)
        self._threads = ThreadPoolExecutor(WORKERS)
        self._running: dict[Future[list[str | None]], Sequence[Unit]] = {}
        self._started: list[Render] = []
        self._waiting: list[Render] = []
        self._is_open = True
        self.warnings: list[str] = []

        self.extension = look.extension_files(request.folder)
        commentary, named = Commentary(request.folder), named_files(request)
        files = {Path(os.path.abspath(path)) for path in [*named, *commentary.images]}  # noqa: PTH100
        # A file given by an absolute path is found where it is.
        self._files = files - {path for path in named if path.is_absolute()}
        self._root = Path(os.path.commonpath([request.folder.resolve(), *self._files]))
        self._arguments = passed_on(request)
        if request.document and request.document.languages:
            self._arguments += [
                "--execute-dir",
                str(request.folder.resolve()),
                "--no-execute-daemon",
            ]
        has_a_say = [
            *(options.for_format(request.options, format) for format in request.formats),
            *(self._arguments, named, request.has_own_parts, request.document),
        ]
        self.is_all_ours = not any(has_a_say)
        """Whether the user has had no way to name a font, an image or a script."""
        # Typst spends a third of its time listing the machine's fonts. Ours are in `font-paths`.
        self._variables = {"TYPST_IGNORE_SYSTEM_FONTS": "true"} if self.is_all_ours else {}

    def __enter__(self) -> "Stage":
        return self

    def __exit__(self, *_: object) -> None:
        self._is_open = False
        for render in self._started:
            render.stop()
        self._threads.shutdown(cancel_futures=True)
        for render in self._waiting:
            with contextlib.suppress(UserError):
                render.finish()
        self._temporary.cleanup()

    def warm_up(self, quartos: int) -> None:
        """Have this many Quartos start while we import or fit, and hold them until there is work.

        Each waits in a pre-render step for its input to close, and then lists its sources again.
        """
        while len(self._waiting) < min(WORKERS, quartos):
            project = self._set_up()
            (project / "_quarto.yml").write_text(_PROJECT + "  pre-render: _wait.py\n")
            (project / "_wait.py").write_text("import sys\nsys.stdin.read()\n")
            self._waiting.append(self._start(project))

    def submit(self, drafts: Sequence[Draft], spread: bool) -> None:
        """Render these in one Quarto or, to `spread` a little work, in one per format."""
        units = [(draft, suffix) for draft in drafts for suffix in draft.sources]
        suffixes = dict.fromkeys(suffix for _, suffix in units)
        groups = [[u for u in units if u[1] == s] for s in suffixes] if spread else [units]
        for group in filter(None, groups):
            warm = self._waiting.pop() if self._waiting else None
            self._running[self._threads.submit(self._render, group, warm)] = group

    def finished(self, until_running: int) -> Iterator[Draft]:
        """Yield whole reports, waiting until no more than this many Quartos are at work."""
        while self._running:
            timeout = None if len(self._running) > until_running else 0
            done, _ = wait(self._running, timeout, FIRST_COMPLETED)
            if not done:
                return
            for future in done:
                units = self._running.pop(future)
                for (draft, suffix), error in zip(units, future.result(), strict=True):
                    draft.error = draft.error or error
                    draft.files[f"{draft.stem}.{suffix}"] = draft.folder / f"report.{suffix}"
                    if len(draft.files) == len(draft.sources):
                        yield draft

    def _set_up(self) -> Path:
        """Copy what the options name, each as far from the project as it is from the user's."""
        folder = Path(mkdtemp(dir=self.scratch))
        project = folder / self._request.folder.resolve().relative_to(self._root)
        for file in self._files:
            if not file.name.startswith("_quarto"):
                copy = folder / file.relative_to(self._root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        look.write_changed(project / look.EXTENSION, self.extension)
        (project / "_quarto.yml").write_text(_PROJECT)
        return project

    def _start(self, project: Path) -> Render:
        self._started.append(
            render := Render(self._quarto, project, self._arguments, self._variables)
        )
        if not self._is_open:
            render.stop()
        return render

    def _render(self, units: Sequence[Unit], warm: Render | None = None) -> list[str | None]:
        """Each unit's error, or None where its file now lies in its draft's folder."""
        project = warm.project if warm else self._set_up()
        try:
            for draft, suffix in units:
                shutil.copytree(draft.folder, project / draft.folder.name, dirs_exist_ok=True)
                name = f"{draft.folder.name}-{suffix}.qmd"
                look.write_changed(project, {name: draft.sources[suffix]})
                if (settings := draft.folder / SETTINGS).exists():
                    look.write_changed(
                        project / private_folder(name), {SETTINGS: settings.read_text()}
                    )
            self.warnings += (warm or self._start(project)).finish()
            for draft, suffix in units:
                made = project / f"{draft.folder.name}-{suffix}.{suffix}"
                if not made.is_file():
                    raise UserError(f"Quarto made no {suffix} file. Does the template set another?")
                content = made.read_bytes()
                if suffix == "html" and draft.bypassed:
                    content = bypass.put_back(content, draft.bypassed)
                (draft.folder / f"report.{suffix}").write_bytes(content)
            return [None] * len(units)
        except UserError as error:
            # Quarto stops at the first bad source, so find out which are good.
            if len(units) == 1 or not self._is_open:
                return [str(error)] * len(units)
            return [self._render([unit])[0] for unit in units]
        finally:
            shutil.rmtree(project, ignore_errors=True)


def _scratch_folder(out: Path) -> TemporaryDirectory[str]:
    for parent in (Path(gettempdir()), cache_folder(), out.resolve() / PRIVATE):
        if parent.is_dir() and not has_brackets(parent):
            return TemporaryDirectory(prefix="shrinkage-", dir=parent, ignore_cleanup_errors=True)
    raise UserError("Quarto cannot work under a name with brackets. Set TMPDIR to another folder.")
