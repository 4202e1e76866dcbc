"""What is wrong or unclear in a file, and the options that settle it."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from estimators.counts import Indices


@dataclass(frozen=True)
class Fault:
    """Rows that are wrong in one way. A fault spoils only the seasons that it touches."""

    rows: Indices
    cause: Callable[[int], str]
    """Given the first of the rows."""
    ways_out: Sequence[str] = ()
    droppable: bool = False
    """Whether each row is wrong by itself, so that `--bad-rows drop` is a way out."""
    partner: Callable[[int], int] | None = None
    """The row that a row conflicts with."""


def flag(option: str, value: object) -> str:
    """An option as it can be pasted into a shell, whatever the file put in its value."""
    text = str(value)
    if not re.fullmatch(r"[\w=.,%+/:-]+", text):
        text = shlex.quote(text) if re.search(r'["$`\\]|!(?!=)', text) else f'"{text}"'
    return f"--{option}{'=' if str(value).startswith('-') else ' '}{text}"


def column_flag(role: str, header: str) -> str:
    return flag("column", f"{role}={header}")


def ask(cause: str, ways_out: Iterable[str] = ()) -> str:
    """A sentence with the cause, and one with the ways out if there are any."""
    ways = " or ".join(dict.fromkeys(ways_out))
    return f"{cause}. Settle it with {ways}." if ways else f"{cause}."
