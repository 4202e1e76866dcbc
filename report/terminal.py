"""Running as a program: notes and progress on standard error, so that results can be piped, and
errors as one message and an exit status.
"""

import gc
import io
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

from report.errors import UserError

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BAR_WIDTH = 20


def printable(text: str) -> str:
    """Text that cannot move the cursor, recolour the terminal or reorder a line."""
    return _CONTROL.sub("\ufffd", text)


_listeners: list[list[str]] = []
_printed: list[set[str]] = []


@contextmanager
def recording() -> Iterator[list[str]]:
    """Collect the notes given meanwhile, so that a run that skips this work can repeat them."""
    _listeners.append([])
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


@contextmanager
def without_repeats() -> Iterator[None]:
    """Print each note once. Several documents mostly read the same data, and say the same of it."""
    _printed.append(set())
    try:
        yield
    finally:
        _printed.pop()


def note(message: str) -> None:
    """Tell the user something, on standard error."""
    for listener in _listeners:
        listener.append(message)
    if _printed:
        if message in _printed[-1]:
            return
        _printed[-1].add(message)
    print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def progress(total: int) -> Iterator[Callable[[str], None]]:
    """Yield a function to call with a message as each of `total` steps ends."""
    if total > 1 and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Rendering", total=total)

            def advance(message: str) -> None:
                note(message)
                bar.advance(task)

            yield advance
        return

    # Logs, and Quarto's relay of a pre-render script, cannot redraw a line.
    steps = count(1)

    def print_step(message: str) -> None:
        done = min(next(steps), total)
        filled = "#" * (_BAR_WIDTH * done // max(total, 1))
        note(f"[{filled:.<{_BAR_WIDTH}}] {done}/{total} {message}" if total > 1 else message)

    yield print_step


def as_program(command: Callable[[], int]) -> int:
    """Run a command that has this process to itself."""
    # The matrices here are small, and Quarto needs the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a file or a pipe a code page, which lacks most of the world's letters.
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Searching the scientific libraries for garbage, as they load and at exit, is a tenth of a run.
    gc.set_threshold(200_000)
    status = guarded(command)
    gc.freeze()
    return status


def guarded(command: Callable[[], int]) -> int:
    """Turn what the user can fix into one message and an exit status."""
    try:
        return command()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UserError, OSError) as error:
        note(f"Error: {error}")
    except KeyboardInterrupt:
        note("Interrupted. Whatever was finished is kept.")
        return 130
    return 1
