"""Find a Quarto that is new enough, installing one if there is none."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from report.errors import UserError
from report.paths import cache_folder
from report.terminal import note

OLDEST = (1, 7)
INSTALLED_SERIES = "1.9"
INSTALLED_MARK = "install-finished"
_TOOLS = {
    "DENO": "deno",
    "PANDOC": "pandoc",
    "ESBUILD": "esbuild",
    "TYPST": "typst",
    "DART_SASS": "sass",
}


@dataclass(frozen=True)
class Quarto:
    executable: str
    variables: Mapping[str, str]
    """What conda-forge's build needs in its environment; empty for any other."""
    version: str

    def run_for_user(self, arguments: Sequence[str]) -> int:
        environment = {"QUARTO_PYTHON": sys.executable, **os.environ, **self.variables}
        return subprocess.run([self.executable, *arguments], env=environment).returncode


def install_folder() -> Path:
    return cache_folder() / f"quarto-{INSTALLED_SERIES}"


def find_quarto() -> Quarto:
    """The Quarto that is running us, or else the one on PATH, or else our own."""
    for folders in (os.environ.get("QUARTO_BIN_PATH"), os.environ.get("PATH")):
        found = shutil.which("quarto", path=folders) if folders else None
        if found and (quarto := _probe(found)):
            if tuple(map(int, quarto.version.split(".")[:2])) >= OLDEST:
                return quarto
            oldest = ".".join(map(str, OLDEST))
            note(f"Quarto {quarto.version} is older than {oldest}, so a newer one is used instead.")
            break

    prefix = install_folder()
    if not (prefix / INSTALLED_MARK).exists():
        # In a process of its own, so that the installer's threads end with it.
        subprocess.run([sys.executable, "-P", "-m", "report.quarto.install"], stdout=2)
    found = _conda_program(prefix, "quarto") if (prefix / INSTALLED_MARK).exists() else None
    if found and (quarto := _probe(found)):
        return quarto
    raise UserError(
        f"Quarto is needed, and no working copy could be put in {prefix}. "
        "Install it from https://quarto.org/docs/get-started/ and run this again."
    )


def _probe(executable: str) -> Quarto | None:
    variables = _conda_variables(Path(executable))
    answer = subprocess.run(
        [executable, "--version"], env={**os.environ, **variables}, capture_output=True, text=True
    )
    version = re.match(r"\d+\.\d+\.\d+", answer.stdout)
    return Quarto(executable, variables, version[0]) if version else None


def _conda_variables(executable: Path) -> dict[str, str]:
    """Set directly, because the package's activation script breaks on a path with a space."""
    for prefix in executable.resolve().parents[1:3]:
        if any(prefix.glob("conda-meta/quarto-[0-9]*.json")):
            root = prefix / "Library" if os.name == "nt" else prefix
            paths = {
                **{key: _conda_program(prefix, name) for key, name in _TOOLS.items()},
                "DENO_DOM": next(root.glob("*/deno_dom.*"), None),
                "SHARE_PATH": root / "share" / "quarto",
            }
            return {f"QUARTO_{key}": str(path) for key, path in paths.items() if path}
    return {}


def _conda_program(prefix: Path, name: str) -> str | None:
    folders = prefix / "bin", prefix / "Library" / "bin", prefix / "Scripts"
    return shutil.which(name, path=os.pathsep.join(map(str, folders)))
