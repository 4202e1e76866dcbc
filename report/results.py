"""A report's tables, figures and values, for a notebook or a `{python}` chunk in report.qmd."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from contextlib import chdir
from functools import cached_property
from html import unescape
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from estimators import Fit
from report.build.own_document import SETTINGS
from report.build.sources import fill
from report.document import parts
from report.document.figures import canvas
from report.document.fill import Writer
from report.document.fonts import fonts_for
from report.errors import UserError, did_you_mean, quoted
from report.fitting import League
from report.kinds import Report, first_reports
from report.reading import read_input
from report.season import Failure
from report.settings.load import load_settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

T = TypeVar("T")


def load(**settings: object) -> Results:
    """The analysis behind this project's report. Keywords are settings, and win over the project's.

    >>> load(dataset="efron-morris", kind="coursework").table("losses").shape[0]
    6
    """
    flags = {name.replace("_", "-"): value for name, value in settings.items()}
    if isinstance(flags.get("season"), int):
        flags["season"] = str(flags["season"])
    # In a render, the run's own flags count too, so that her numbers are the report's.
    project = Path(os.environ.get("QUARTO_PROJECT_DIR", ""))
    is_rendering = "QUARTO_DOCUMENT_PATH" in os.environ and (project / SETTINGS).is_file()
    with chdir(project if is_rendering else Path()):
        run = json.loads(Path(SETTINGS).read_bytes()) if is_rendering else {}
        chosen = load_settings(run, over=flags)
        league = League(read_input(chosen), chosen)
        [report, *others] = first_reports(league)
    if others:
        names = quoted(each.name or "" for each in league.read.seasons)
        raise UserError(f"The data has the seasons {names}. Choose one with load(season=...).")
    if isinstance(report, Failure):
        raise UserError(str(report))
    return Results(league, report)


class Results:
    """One report's analysis. Each table and figure is made anew, so it is yours to change."""

    def __init__(self, league: League, report: Report) -> None:
        self._league, self._report, self._contents = league, report, report.contents()

    def table(self, name: str) -> pd.DataFrame:
        """One of the report's CSV files: `players`, `losses`, and so on."""
        return _pick(name, self._tables, "table").copy()

    def figure(self, name: str) -> Figure:
        """A figure, by the name of its part, such as `combined-plot`."""
        draw = _pick(name, self._figures, "figure")
        assert self._report.season
        with canvas.style(fonts_for("".join(self._report.season.names)).families):
            return draw()

    @property
    def fits(self) -> Mapping[str, Fit]:
        """Each estimator's fit to the first half."""
        return dict(self._contents.context.get("fits", {}))

    @property
    def values(self) -> dict[str, str]:
        """What `{{< var NAME >}}` prints."""
        values = self._contents.context.get("values", {})
        return {name: unescape(str(text)).replace("\u2060", "") for name, text in values.items()}

    def __repr__(self) -> str:
        return (
            f"<{self._report.kind} report; tables {quoted(self._tables)}; "
            f"figures {quoted(self._figures)}>"
        )

    @property
    def _tables(self) -> dict[str, pd.DataFrame]:
        tables = self._contents.tables.items()
        return {suffix.removesuffix("csv")[:-1] or "players": table for suffix, table in tables}

    @cached_property
    def _figures(self) -> dict[str, Callable[[], Figure]]:
        [source] = fill(
            self._report, self._contents, ["pdf"], Writer(self._league), ".", "", everything=True
        )
        return {
            piece.names[0]: draw
            for piece in source.pieces
            for file, draw in source.figures.items()
            if isinstance(piece, parts.Part) and file in piece.text
        }


def _pick(name: str, choices: Mapping[str, T], what: str) -> T:
    if name not in choices:
        hint = did_you_mean(name, choices)
        raise UserError(f"The report has no {what} {name!r}.{hint} There are {quoted(choices)}.")
    return choices[name]
