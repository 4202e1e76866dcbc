"""The small script that makes plain `quarto` start the copy in our cache."""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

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
