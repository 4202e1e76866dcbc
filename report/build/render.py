"""Run Quarto on folders of generated sources."""

import contextlib
import os
import re
import subprocess
import threading
from collections.abc import Iterable
from pathlib import Path

import psutil

from report.errors import UserError
from report.quarto.find import Quarto

# An enclosing `quarto render` sets these for its own project.
_INHERITED = ("QUARTO_PROJECT_", "QUARTO_PROFILE", "QUARTO_LOG", "QUARTO_DOCUMENT_")


class Renderer:
    """Runs any number of Quarto processes at once, and can stop them all."""

    def __init__(self, quarto: Quarto) -> None:
        self._quarto = quarto
        self._running: set[subprocess.Popen[str]] = set()
        self._stopped = False
        self._lock = threading.Lock()

    def render(self, project: Path, font_folders: Iterable[Path]) -> None:
        """Render every source under `project` with one start of Quarto, which is the slow part."""
        (project / "_quarto.yml").write_text('project:\n  render: ["*/report.qmd"]\n')
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_INHERITED)}
        fonts = [*map(str, font_folders), environment.get("TYPST_FONT_PATHS", "")]
        environment |= {**self._quarto.variables}
        environment["TYPST_FONT_PATHS"] = os.pathsep.join(filter(None, fonts))
        with self._lock:
            if self._stopped:
                raise UserError("Rendering was stopped.")
            process = subprocess.Popen(
                [self._quarto.executable, "render"],
                cwd=project,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
            self._running.add(process)
        log, _ = process.communicate()
        with self._lock:
            self._running.remove(process)
        if process.returncode:
            raise UserError(f"Quarto could not render the report:\n{_gist(log)}")

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self._running:
                with contextlib.suppress(psutil.Error):
                    parent = psutil.Process(process.pid)
                    for each in [*parent.children(recursive=True), parent]:
                        with contextlib.suppress(psutil.Error):
                            each.kill()


def _gist(log: str) -> str:
    """From Quarto's first error to the stack trace that follows it."""
    plain = re.sub(r"\x1b\[[\d;]*m", "", log)
    first = re.search(r"(?i)error", plain)
    text = plain[first.start() :] if first else plain[-1000:]
    return "\n".join(re.split(r"(?i)stack trace", text)[0].strip().splitlines()[:12])
