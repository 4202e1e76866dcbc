"""Find a Quarto that is new enough, installing one if there is none."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from report.errors import UserError
from report.paths import cache_folder
from report.quarto import conda
from report.quarto.launchers import link_target, python_variables
from report.terminal import note

OLDEST = (1, 7)
INSTALLED_MARK = "install-finished"
_BUILT_BY_CONDA_FORGE = ("linux-x86_64", "win-amd64", "macosx-")
_DOWNLOADS = "https://quarto.org/docs/download/"


@dataclass(frozen=True)
class Quarto:
    executable: str
    """Its launcher. Start Quarto with `command`, which also works where the launcher does not."""
    command: list[str]
    variables: Mapping[str, str]
    """What it needs in its environment."""
    version: str
    share: Path
    """The folder of its formats, filters and fonts."""

    @property
    def environment(self) -> dict[str, str]:
        return {**python_variables(Path(sys.executable)), **os.environ, **self.variables}

    def run_for_user(self, arguments: Sequence[str]) -> int:
        is_for_launcher = {"--paths", "--version", "-v"}.intersection(arguments[:1])
        command = [self.executable] if is_for_launcher else self.command
        return subprocess.run([*command, *arguments], env=self.environment).returncode


def install_folder() -> Path:
    return cache_folder() / f"quarto-{conda.SERIES}"


def find_quarto() -> Quarto:
    """The Quarto that is running us, or else the one on PATH, or else our own."""
    for folders in (os.environ.get("QUARTO_BIN_PATH"), os.environ.get("PATH")):
        found = shutil.which("quarto", path=folders) if folders else None
        if found and (quarto := quarto_at(Path(found))):
            if not (fault := _fault(quarto)):
                return quarto
            note(f"Quarto {quarto.version} {fault}, so another is used instead.")
            break

    prefix = install_folder()
    if not (prefix / INSTALLED_MARK).exists():
        _check_conda_forge_has_quarto()
        # In a process of its own, so that the installer's threads end with it.
        subprocess.run([sys.executable, "-P", "-m", "report.quarto.install"], stdout=2)
    if (prefix / INSTALLED_MARK).exists() and (quarto := quarto_in(prefix)):
        return quarto
    raise UserError(
        f"Quarto is needed, and no working copy could be put in {prefix}. "
        f"Install it from {_DOWNLOADS} and run this again."
    )


def quarto_in(prefix: Path) -> Quarto | None:
    launcher = conda.program(prefix, "quarto")
    return quarto_at(Path(launcher)) if launcher else None


def quarto_at(found: Path) -> Quarto | None:
    """A usual install is described by its files. Only another program's wrapper is run."""
    try:
        launcher = (link_target(found) or found).resolve(strict=True)
        if prefix := conda.prefix_of(launcher):
            return _from_conda(prefix, launcher)
        share = launcher.parent.parent / "share"
        if not (share / "version").is_file():
            return _from_wrapper(found)
        variables = {"QUARTO_SHARE_PATH": str(share)}
        return Quarto(str(found), [str(found)], variables, _version_in(share), share)
    except (OSError, ValueError):
        return None


def _from_conda(prefix: Path, launcher: Path) -> Quarto:
    variables = conda.variables(prefix, launcher)
    share = Path(variables["QUARTO_SHARE_PATH"])
    version = _version_in(share)
    command = [str(launcher)]
    if version.startswith(f"{conda.SERIES}.") and "QUARTO_DENO" in variables:
        command = conda.deno_command(variables["QUARTO_DENO"], launcher)
    return Quarto(str(launcher), command, variables, version, share)


def _from_wrapper(wrapper: Path) -> Quarto:
    def ask(option: str) -> str:
        answer = subprocess.run([wrapper, option], stdin=subprocess.DEVNULL, capture_output=True)
        return answer.stdout.decode(errors="replace").strip()

    share = Path(ask("--paths").rpartition("\n")[2])
    version = _version_in(share) if (share / "version").is_file() else _version(ask("--version"))
    return Quarto(str(wrapper), [str(wrapper)], {}, version, share)


def _version_in(share: Path) -> str:
    return _version((share / "version").read_text(encoding="utf-8"))


def _version(text: str) -> str:
    if version := re.match(r"\d+\.\d+\.\d+", text):
        return version[0]
    raise ValueError(f"{text!r} is not a version")


def _fault(quarto: Quarto) -> str | None:
    if tuple(map(int, quarto.version.split(".")[:2])) < OLDEST:
        return f"is older than {OLDEST[0]}.{OLDEST[1]}"
    start = quarto.command[0]
    if "QUARTO_DENO" in quarto.variables and start.lower().endswith(".cmd") and " " in start:
        return "from conda-forge cannot start from a folder with a space in its name"
    return None


def _check_conda_forge_has_quarto() -> None:
    system = sysconfig.get_platform()
    if system.startswith(_BUILT_BY_CONDA_FORGE):
        return
    how = {
        "linux-aarch64": "Install the Linux Arm64 package",
        "win-arm64": "Install the Windows package, which runs by emulation,",
    }.get(system, "Install it")
    raise UserError(
        f"Quarto is needed, and conda-forge has none for {system} that could be installed for you. "
        f"{how} from {_DOWNLOADS} and run this again."
    )
