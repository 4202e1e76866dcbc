"""Notes and progress, on standard error so that results can be piped."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BAR_WIDTH = 20


def printable(text: str) -> str:
    """Text that cannot move the cursor, recolour the terminal or reorder a line."""
    return _CONTROL.sub("\ufffd", text)


_listeners: list[list[str]] = []


@contextmanager
def recording() -> Iterator[list[str]]:
    """Collect the notes given meanwhile, so that a run that skips this work can repeat them."""
    _listeners.append([])
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


def note(message: str) -> None:
    for listener in _listeners:
        listener.append(message)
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
    steps = iter(range(1, total + 1))

    def print_step(message: str) -> None:
        done = next(steps)
        filled = "#" * (_BAR_WIDTH * done // total)
        note(f"[{filled:.<{_BAR_WIDTH}}] {done}/{total} {message}" if total > 1 else message)

    yield print_step
