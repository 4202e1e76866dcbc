"""What lets a reader repeat a report: the listing's data files, the source, and the versions."""

import inspect
import platform
import re
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from markupsafe import Markup

from estimators import normal_prior, scales, stein
from estimators.methods import lab
from report.fitting import League
from report.paths import VERSION
from report.reading.plain_csv import PlainCsv, plain_files
from report.reading.season import Season

# What can stand between quotes in a listing as it is.
_SAFE_PATH = re.compile(r"[\w .,%()/+'-]+")
_PRINTED = (
    lab.Formulas,
    lab.mle,
    lab.mean,
    lab.efron_morris,
    lab.empirical_bayes,
    lab.em1,
    lab.em2,
    lab.eb1,
    lab.eb2,
    stein.shrink,
    stein.shrink_by_sum_of_squares,
    normal_prior.posterior_mean,
    scales.rate_scale,
    scales.arcsine_scale,
    scales.arcsine,
    scales.Scale.to_rate,
)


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


def lab_code() -> Markup:
    """The library's own source for the lab's estimators."""
    sources = (inspect.cleandoc("\n" + inspect.getsource(function)) for function in _PRINTED)
    constants = (f"# {name}: {formulas}" for name, formulas in lab.FORMULAS.items())
    return Markup("\n".join(constants) + "\n\n" + "\n\n".join(sources))


def versions(quarto_version: str) -> dict[str, str]:
    """The software that made a report."""
    libraries = ("NumPy", "pandas", "SciPy", "statsmodels", "Matplotlib")
    return {
        "shrinkage-report": VERSION,
        "Python": platform.python_version(),
        **{name: version(name) for name in libraries},
        "Quarto": quarto_version,
    }
