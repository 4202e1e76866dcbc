"""Start conda-forge's build of Quarto, whose environment we never activate."""

import os
import shutil
import sys
from pathlib import Path

SERIES = "1.9"
"""The one that we install, and whose launcher `deno_command` follows."""

_TOOLS = {
    "DENO": "deno",
    "PANDOC": "pandoc",
    "ESBUILD": "esbuild",
    "TYPST": "typst",
    "DART_SASS": "sass",
}
_DENO_OPTIONS = "--unstable-ffi --unstable-kv --no-config --no-lock --cached-only --no-check"
# Exactly the launcher's: V8 discards the code that it has cached whenever these differ.
_V8_OPTIONS = (
    "--enable-experimental-regexp-engine,--max-old-space-size=8192,--max-heap-size=8192,"
    "--stack-trace-limit=100"
)


def prefix_of(launcher: Path) -> Path | None:
    """The conda environment that holds this Quarto, if one does."""
    prefixes = launcher.parents[1:3]
    return next((each for each in prefixes if any(each.glob("conda-meta/quarto-[0-9]*"))), None)


def program(prefix: Path, name: str) -> str | None:
    folders = prefix / "bin", prefix / "Library" / "bin", prefix / "Scripts"
    return shutil.which(name, path=os.pathsep.join(map(str, folders)))


def variables(prefix: Path, launcher: Path) -> dict[str, str]:
    """What activating and the launcher would set. Activating breaks on a path with a space."""
    root = launcher.parents[1]
    plugin = next(root.glob("*/deno_dom.*"), None)
    values = {
        **{f"QUARTO_{key}": program(prefix, name) for key, name in _TOOLS.items()},
        "QUARTO_BIN_PATH": launcher.parent,
        "QUARTO_SHARE_PATH": root / "share" / "quarto",
        "QUARTO_DENO_DOM": plugin,
        "DENO_DOM_PLUGIN": plugin,
        "DENO_NO_UPDATE_CHECK": "1",
        "DENO_TLS_CA_STORE": "system,mozilla",
    }
    if sys.platform == "win32":
        values["NO_COLOR"] = "TRUE"
        # Windows looks along PATH for the libraries that Typst and the plugin are linked to.
        values["PATH"] = os.pathsep.join([os.environ.get("PATH", ""), str(launcher.parent)])
    return {key: str(value) for key, value in values.items() if value}


def deno_command(deno: str, launcher: Path) -> list[str]:
    """What the launcher runs. On Windows it leaves these paths unquoted, so a space breaks it."""
    v8 = ",".join(filter(None, [_V8_OPTIONS, os.environ.get("QUARTO_DENO_V8_OPTIONS")]))
    options = [*_DENO_OPTIONS.split(), "--allow-all", f"--v8-flags={v8}"]
    options += os.environ.get("QUARTO_DENO_EXTRA_OPTIONS", "").split()
    return [deno, "run", *options, str(launcher.with_name("quarto.js"))]
