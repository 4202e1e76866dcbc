"""Make plain `quarto` work in this Python environment when the machine has no Quarto of its own."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from report.program import guarded
from report.quarto.find import find_quarto, install_folder


def link() -> int:
    quarto = find_quarto()
    if not Path(quarto.executable).is_relative_to(install_folder()):
        return 0
    if os.name == "nt":
        name, lines = "quarto.cmd", ["@echo off", "setlocal"]
        lines += [f'set "{key}={value}"' for key, value in quarto.variables.items()]
        lines += [subprocess.list2cmdline([quarto.executable]) + " %*"]
    else:
        name, lines = "quarto", ["#!/bin/sh"]
        lines += [f"export {key}={shlex.quote(value)}" for key, value in quarto.variables.items()]
        lines += [f'exec {shlex.quote(quarto.executable)} "$@"']
    launcher = Path(sys.executable).with_name(name)
    if not launcher.exists():
        launcher.write_text("\n".join(lines) + "\n", encoding="utf-8")
        launcher.chmod(0o755)
    return 0


if __name__ == "__main__":
    raise SystemExit(guarded(link))
