"""The small files by which a shell finds our Quarto, and Quarto finds our Python."""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path, PurePath

from report.errors import UserError

_MARK = "shrinkage-report's link to "


def shell_script(launcher: str, variables: Mapping[str, str]) -> str:
    lines = ["#!/bin/sh", f"# {_MARK}{json.dumps(launcher)}"]
    lines += [f"export {key}={shlex.quote(value)}" for key, value in variables.items()]
    return "\n".join([*lines, f'exec {shlex.quote(launcher)} "$@"', ""])


def batch_file(launcher: str) -> str:
    """All ASCII, since cmd reads a file in the console's code page. It lies beside python.exe."""
    lines = [f"@rem {_MARK}{json.dumps(launcher)}", '@"%~dp0python.exe" -P -m report quarto %*']
    return "\r\n".join([*lines, ""])


def link_target(path: Path) -> Path | None:
    """The launcher behind `path`, if that is one of these scripts."""
    with path.open(encoding="ascii", errors="replace") as file:
        marked = re.search(f'{_MARK}(".*")', file.read(4096))
    return Path(json.loads(marked[1])) if marked else None


def python_variables(python: PurePath) -> dict[str, str]:
    # Quarto asks Python for its own path and reads the answer as UTF-8. On Windows, Python would
    # answer in the local code page, and a user called José would have no Python.
    return {"QUARTO_PYTHON": python.as_posix(), "PYTHONIOENCODING": "utf-8"}


def environment_file(python: PurePath) -> str:
    """The text of `_environment.local`, to be saved as UTF-8."""
    return "".join(f"{key}={_quoted(value)}\n" for key, value in python_variables(python).items())


def _quoted(path: str) -> str:
    # Quarto has no escapes here: a value ends at the next quote of the kind that opened it.
    quote = '"' if "'" in path else "'"
    if quote in path:
        raise UserError(
            f"Quarto cannot be told of the Python at {path}, whose path has both kinds of "
            "quotation mark. Install shrinkage-report in an environment somewhere else."
        )
    return quote + path + quote
