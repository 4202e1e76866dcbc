"""Run Quarto, and say what matters in its log."""

import contextlib
import re
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from report.errors import UserError
from report.quarto import PREPARED
from report.quarto.find import Quarto

# An enclosing `quarto render` sets these for its own project.
_INHERITED = ("QUARTO_PROJECT_", "QUARTO_LOG", "QUARTO_DOCUMENT_")


class Renderer:
    """Runs any number of Quarto processes at once, and can stop them all."""

    def __init__(self, quarto: Quarto, variables: Mapping[str, str] | None = None) -> None:
        self._quarto, self._variables = quarto, {PREPARED: "1", **(variables or {})}
        self._running: set[subprocess.Popen[str]] = set()
        self._stopped = False
        self._lock = threading.Lock()

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def render(self, project: Path, arguments: Sequence[str]) -> list[str]:
        """Run `quarto render` once, and return its warnings."""
        inherited = self._quarto.environment.items()
        environment = {k: v for k, v in inherited if not k.startswith(_INHERITED)} | self._variables
        with self._lock:
            if self._stopped:
                raise UserError("Rendering was stopped.")
            process = subprocess.Popen(
                [*self._quarto.command, "render", *arguments],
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
        log = re.sub(r"\x1b\[[\d;]*m", "", log)
        if process.returncode:
            raise UserError(_gist(log))
        return re.findall(r"(?im)(?:\bwarning:|^warn\b:?|^\[warning\]|^\(W\))\s*(.+)", log)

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
    """The extension's own message, or Quarto's first error up to the stack trace that follows."""
    if ours := re.search(r"(?m)^Error in the report: (.*)", log):
        return ours[1]
    first = re.search(r"(?i)error", log)
    text = re.split(r"(?i)stack trace", log[first.start() :] if first else log[-1000:])[0]
    return "Quarto could not render the report:\n" + "\n".join(text.strip().splitlines()[:20])
