"""Run `quarto render`, and make a message of what it prints."""

import re
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from report.errors import UserError
from report.quarto import PREPARED
from report.quarto.find import Quarto

# An enclosing `quarto render` sets these for its own project.
_NOT_INHERITED = ("QUARTO_PROJECT_", "QUARTO_LOG", "QUARTO_DOCUMENT_")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_WARNING = re.compile(r"(?im)(?:\bwarning:|^warn\b:?|^\[warning\]|^\(W\))\s*(.+)")
_LINES_OF_AN_ERROR = 20


def render(
    quarto: Quarto,
    folder: Path,
    arguments: Sequence[str],
    variables: Mapping[str, str],
    on_start: Callable[[int], None],
) -> list[str]:
    """Run `quarto render` in a folder and wait for it. An interruption stops it.

    Parameters
    ----------
    arguments
        What follows `quarto render`.
    variables
        Added to its environment.
    on_start
        Called with its process id.

    Returns
    -------
    Quarto's warnings.

    Raises
    ------
    UserError
        If the render fails.
    """
    environment = {
        name: value
        for name, value in quarto.environment.items()
        if not name.startswith(_NOT_INHERITED)
    }
    with subprocess.Popen(
        [*quarto.command, "render", *arguments],
        cwd=folder,
        env={**environment, PREPARED: "1", **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            on_start(process.pid)
            log = _COLOUR.sub("", process.communicate()[0])
        finally:
            if process.poll() is None:
                stop(process.pid)
    if process.returncode:
        raise UserError(_first_error(log))
    return _WARNING.findall(log)


def stop(pid: int) -> None:
    """Kill a process that this one started, and all that it started in turn."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.ppid() != psutil.Process().pid:
            return
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                each.kill()


def _first_error(log: str) -> str:
    """The message of one of our filters, or else Quarto's first error without its stack trace."""
    if ours := re.search(r"(?m)^Error in the report: (.*)", log):
        return ours[1]
    first = re.search(r"(?i)error", log)
    text = log[first.start() :] if first else log[-1000:]
    lines = re.split(r"(?i)stack trace", text)[0].strip().splitlines()
    return "\n".join(["Quarto could not render the report:", *lines[:_LINES_OF_AN_ERROR]])
