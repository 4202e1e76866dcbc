"""A report's tables, figures and values, for a notebook or a `{python}` chunk in a document."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Callable, Mapping
from contextlib import chdir, nullcontext, redirect_stderr
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from estimators import LAB, Fit
from report.document import markup, parts
from report.document.figures import canvas
from report.document.fill import Writer
from report.document.fonts import fonts_for
from report.errors import UserError, did_you_mean, quoted
from report.findings.marking import Mark, answer_key, mark_function
from report.fitting import League
from report.fitting.answers import Answers
from report.kinds import Report, first_reports, with_defaults
from report.reading import read_input
from report.reading.season import Failure
from report.rendering.metadata import SETTINGS
from report.rendering.source import private_folder
from report.rendering.sources import fill
from report.settings.load import load_settings, relative_to_project
from report.settings.project import Project, find_project
from report.terminal import note

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")
# A column, and the one that it may repeat. Two estimators that happen to agree are both kept.
_SECOND_NAMES = (
    ("name", "player"),
    ("value", "raw"),
    ("raw", "mle"),
    ("qualified_rank", "rank"),
    ("estimate", "james-stein"),
)


def load(**settings: Any) -> Results:
    """The analysis behind this project's report. The project is found as Quarto finds it.

    Parameters
    ----------
    **settings
        Any of the project's settings, which they outrank. `data` and `test` may be DataFrames,
        and `also` may hold functions. Paths start from the current folder.

    Returns
    -------
    Results
        One report's tables, figures, fits and values. In a document, they are that document's.

    Raises
    ------
    UserError
        If a setting or the data cannot be used, or if the data has several seasons and `season`
        chooses none.

    Examples
    --------
    >>> load(dataset="efron-morris", kind="coursework").table("losses").shape[0]
    6
    """
    flags = _as_flags(settings)
    inputs = {name: flags[name] for name in ("data", "test") if name in flags}
    frames: dict[str, pd.DataFrame] = {
        name: given for name, given in inputs.items() if isinstance(given, pd.DataFrame)
    }
    render = _render_under_way()
    project = Path(render["project"]) if render else find_project()
    # Among the settings, a frame goes by its name, as a file does.
    flags = relative_to_project(flags, project) | {name: name for name in frames}
    with chdir(project):
        # A render's settings are whole, and its document need not be the project's main one.
        stored = Project(project, [], {}, {}, []) if render else None
        chosen = with_defaults(
            load_settings(render["settings"] if render else {}, stored, over=flags)
        )
        league = League(read_input(chosen, frames), chosen)
        # The render has given its notes already, and a chunk would print them in the document.
        with redirect_stderr(io.StringIO()) if render else nullcontext():
            results = Results(league, _only_report(league), project)
    # A document says on its first page whether its own data is simulated.
    is_documents_data = render and not {"data", "dataset"} & set(flags)
    if results.simulated and not is_documents_data:
        note("This data is simulated.")
    return results


def _as_flags(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Keyword arguments under the flags' names. A season's name is text, even if it is a year."""
    flags = {name.replace("_", "-"): value for name, value in settings.items()}
    if isinstance(flags.get("season"), int):
        flags["season"] = str(flags["season"])
    return flags


def _only_report(league: League) -> Report:
    report, *others = first_reports(league)
    if others:
        names = quoted(each.name or "" for each in league.read.seasons)
        raise UserError(f"The data has the seasons {names}. Choose one with load(season=...).")
    if isinstance(report, Failure):
        raise UserError(str(report))
    return report


def check_answer(method: str, project: str | Path | None = None) -> Mark:
    """Check one function of a blank lab's answers.py, as `shrinkage mark` does.

    Parameters
    ----------
    method : str
        One of "mle", "mean", "em1", "em2", "eb1" and "eb2".
    project : str or Path, optional
        The lab's folder, whose settings give the data and the formulas. By default it is found
        as Quarto finds it.

    Returns
    -------
    Mark
        Its `verdict` is "agrees", "differs", "fails" or "unwritten", and its `message` says why.
        Its `hint` may say how to improve code that agrees.

    Raises
    ------
    UserError
        If the lab has no such function, or if its data cannot be read.
    """
    if method not in LAB:
        raise UserError(f"The lab has no function {method!r}. There are {quoted(LAB)}.")
    with chdir(project or find_project()):
        key = answer_key(load_settings({}))
        return mark_function(Answers(), method, key)


def _render_under_way() -> dict[str, Any] | None:
    """The project and the settings, flags included, of the document whose code this is."""
    names = "QUARTO_PROJECT_DIR", "QUARTO_DOCUMENT_PATH", "QUARTO_DOCUMENT_FILE"
    root, folder, file = (os.environ.get(name) for name in names)
    root = os.environ.get("QUARTO_PROJECT_ROOT", root)
    if not (root and folder):
        return None
    name = Path(os.path.relpath(Path(folder, file or "report.qmd").resolve(), Path(root).resolve()))
    path = Path(root, private_folder(name.as_posix()), SETTINGS)
    return json.loads(path.read_bytes()) if path.is_file() else None


class Value(str):
    """A value as the report prints it. Inline, it shows as that text, without quotation marks."""

    markdown: str

    @classmethod
    def of(cls, shown: object) -> Value:
        markdown = str(markup.as_text(shown))
        # An asterisk of the user's is escaped, so any that is left is our emphasis.
        value = cls(markup.plain(markdown.replace("*", "")))
        value.markdown = markdown
        return value

    def _repr_markdown_(self) -> str:
        return self.markdown


class Results:
    """One report's analysis, as `load` returns it.

    Each table and figure is made anew, so it is yours to change.

    Attributes
    ----------
    values : dict of str
        The report's values by name, as it prints them.
    numbers : dict of float
        Those that are numbers, unrounded.
    fits : dict of estimators.Fit
        Each estimator's fit to the first half. A projection, a sheet and a blank lab have none.
    simulated : bool
        Whether a computer made the data up.

    Examples
    --------
    >>> results = load(dataset="efron-morris", kind="coursework")
    >>> results.values["players"], results.numbers["players"]
    ('18', 18.0)
    """

    def __init__(self, league: League, report: Report, project: Path) -> None:
        self._league = league
        self._report = report
        self._contents = report.contents()
        self._project = project

    def table(self, name: str, *, every_column: bool = False) -> pd.DataFrame:
        """One of the report's CSV files.

        Parameters
        ----------
        name : str
            "players", "losses", and so on.
        every_column : bool
            Whether to keep the columns that are empty or that only repeat another, as the file
            does. They are left out by default, so that the table fits on a page.

        Returns
        -------
        DataFrame
            A copy. Its `attrs["simulated"]` says whether the data is.
        """
        table = _pick(name, self._tables, "table")
        table = table.drop(columns=[] if every_column else _idle_columns(table))
        table.attrs["simulated"] = self.simulated
        return table

    def figure(self, name: str) -> Figure:
        """One of the report's figures.

        Parameters
        ----------
        name : str
            Its part, such as "combined-plot".

        Returns
        -------
        matplotlib.figure.Figure
            A new one at each call.
        """
        draw = _pick(name, self._figures, "figure")
        assert self._report.season
        with canvas.style(fonts_for("".join(self._report.season.names)).families):
            return draw()

    @property
    def simulated(self) -> bool:
        """Whether a computer made the data up."""
        return bool(self._report.season and self._report.season.origin.simulated)

    @property
    def fits(self) -> Mapping[str, Fit]:
        """Each estimator's fit to the first half, labelled by player."""
        return dict(self._contents.fits)

    @property
    def values(self) -> dict[str, Value]:
        """What `{{< var NAME >}}` prints."""
        values = self._contents.context.get("values", {})
        return {name: Value.of(text) for name, text in values.items()}

    @property
    def numbers(self) -> dict[str, float]:
        """The values that are numbers, unrounded. One that prints as a dash is NaN."""
        return markup.numbers(self._contents.context.get("values", {}))

    def __repr__(self) -> str:
        return (
            f"<{self._report.kind} report{' on simulated data' if self.simulated else ''}; "
            f"tables {quoted(self._tables)}>"
        )

    @property
    def _tables(self) -> dict[str, pd.DataFrame]:
        """The CSV files by name: REPORT.losses.csv is "losses", and REPORT.csv is "players"."""
        return {
            "players" if suffix == "csv" else suffix.removesuffix(".csv"): table
            for suffix, table in self._contents.tables.items()
        }

    @cached_property
    def _figures(self) -> dict[str, Callable[[], Figure]]:
        writer = Writer(self._league, self._project)
        [source] = fill(self._report, self._contents, ["pdf"], writer, ".", "", everything=True)
        return {
            piece.names[0]: draw
            for piece in source.pieces
            for file, draw in source.figures.items()
            if isinstance(piece, parts.Part) and file in piece.text
        }


def _idle_columns(table: pd.DataFrame) -> list[str]:
    """The columns that are empty, or that hold another's values under a second name."""
    if table.empty:
        return []
    empty = [name for name, column in table.items() if column.isna().all()]
    pairs = (pair for pair in _SECOND_NAMES if set(pair) <= set(table.columns))
    repeated = [second for second, first in pairs if table[second].equals(table[first])]
    return list(dict.fromkeys([*map(str, empty), *repeated]))


def _pick(name: str, choices: Mapping[str, T], what: str) -> T:
    if name not in choices:
        hint = did_you_mean(name, choices)
        raise UserError(f"The report has no {what} {name!r}.{hint} There are {quoted(choices)}.")
    return choices[name]
