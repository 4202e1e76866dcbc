"""What lets a reader repeat a report: the code, the files that it reads, and the versions."""

import platform
import re
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from markupsafe import Markup

from report.files import read_text
from report.fitting import League
from report.paths import VERSION
from report.reading.plain_csv import PlainCsv, plain_files
from report.reading.season import Season
from report.terminal import printable

# What can stand between quotes in a listing as it is.
_SAFE_PATH = re.compile(r"[\w .,%()/+'-]+")


@dataclass(frozen=True)
class Listing:
    """What the listing reads: the user's two files if they are plain, or else the report's CSV."""

    files: tuple[PlainCsv, PlainCsv] | None
    folder: str
    """Where the report's CSV is, with a closing slash, or nothing."""
    from_project: bool
    """Whether the paths lead from the project's folder. Otherwise they are bare names."""


def find_listing(league: League, season: Season) -> Listing:
    """Paths that work from the project's folder, where there is one, and name no machine."""
    paths = league.read.paths
    files = plain_files(season, paths)
    if not any(Path().glob("_quarto.y*ml")):
        return Listing(files, "", from_project=False)
    if files:
        first, second = (replace(file, name=_from_project(paths[file.name])) for file in files)
        if first.name and second.name:
            return Listing((first, second), "", from_project=True)
    out = _from_project(league.settings.out)
    return Listing(None, out and f"{out}/", from_project=bool(out))


def _from_project(path: Path) -> str:
    """Nothing for a path that the user did not give relative to the project, and is outside it."""
    if path.is_absolute():
        if not path.is_relative_to(Path.cwd()):
            return ""
        path = path.relative_to(Path.cwd())
    return path.as_posix() if _SAFE_PATH.fullmatch(path.as_posix()) else ""


def code_block(path: Path) -> Markup:
    """A Python file of the user's, as Markdown that prints it and runs nothing in it."""
    if not path.is_file():
        return Markup("")
    code = printable(read_text(path).expandtabs(4)).strip("\n")
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return Markup(f'{fence} {{.python shortcodes="false"}}\n{code}\n{fence}')


def versions(quarto_version: str) -> dict[str, str]:
    """The software that made a report."""
    libraries = ("NumPy", "pandas", "SciPy", "statsmodels", "Matplotlib")
    return {
        "shrinkage-report": VERSION,
        "Python": platform.python_version(),
        **{name: version(name) for name in libraries},
        "Quarto": quarto_version,
    }
