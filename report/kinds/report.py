"""What every kind of report has in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from estimators import Fit
from report.findings.analysis import Analysis
from report.findings.changes import previous_season
from report.fitting import League
from report.reading.season import Season
from report.tables import results


@dataclass(frozen=True)
class Contents:
    """What a report is made from, once its estimators have been fitted."""

    context: Mapping[str, Any]
    """The names that the report's templates can use."""
    tables: Mapping[str, pd.DataFrame]
    """Its CSV files, by suffix."""
    fits: Mapping[str, Fit] = field(default_factory=dict)
    """Each estimator's fit to the first half, for `report.load()`."""


@dataclass(frozen=True)
class Report:
    """One report that a run intends to make."""

    kind: str
    """Its template is KIND.qmd.j2."""
    stem: str
    """The name of its files, without their suffixes."""
    season: Season | None
    """None for the overview."""
    depends_on: object
    """What can change it, besides settings and templates. Its repr is fingerprinted."""
    contents: Callable[[], Contents]
    """Deferred, because a report that is up to date fits nothing."""


def data_of(league: League, season: Season, compared: bool = False) -> object:
    """A season's data, the earlier seasons that its fits use, and any that it is compared with."""
    previous = previous_season(league, season) if compared else None
    facts = season.name, season.omissions, season.rounded, season.cut, season.origin
    return (
        season.checksum(),
        facts,
        league.depends_on(season),
        previous and data_of(league, previous),
    )


def side_tables(league: League, analysis: Analysis) -> dict[str, pd.DataFrame]:
    """The CSV files of the losses and of what was left out, by suffix, where there are any."""
    tables = {"losses.csv": results.loss_table(analysis.scoring)} if analysis.scoring else {}
    return tables | left_out(league, analysis.season)


def left_out(league: League, season: Season) -> dict[str, pd.DataFrame]:
    """The CSV file of the rows and players that were left out, by suffix, if there are any."""
    if not season.omissions:
        return {}
    words, minimum = league.read.words, league.settings.min_trials
    return {"left-out.csv": results.omission_table(season, words, minimum)}
