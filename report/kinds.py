"""The kinds of report: which to make, and what each one fits, finds and fills."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import pyarrow as pa

from estimators import LAB
from report.document.context import analysis_context, coursework_context
from report.document.markup import RateFormat
from report.errors import UserError
from report.findings.analysis import analyse, check_size
from report.findings.overview import Overview, SeasonSummary
from report.findings.standings import rank_players
from report.fitting import League
from report.season import Failure, Season
from report.stems import OVERVIEW, file_stems
from report.tables import results
from report.terminal import note

Kind = Literal["coursework", "season"]
_METHODS = {"coursework": LAB, "season": (*LAB, "auto")}


@dataclass(frozen=True)
class Contents:
    context: Mapping[str, Any]
    """The names that the report's templates can use."""
    tables: Mapping[str, pa.Table]
    """Its CSV files, by suffix."""


@dataclass(frozen=True)
class Report:
    kind: str
    """Its template is KIND.qmd.j2."""
    stem: str
    season: Season | None
    depends_on: object
    """What can change it, besides settings and templates. Its repr is fingerprinted."""
    contents: Callable[[], Contents]
    """Deferred, because a report that is up to date fits nothing."""


def first_reports(league: League) -> list[Report | Failure]:
    """The reports that stand on the data alone."""
    seasons = league.read.seasons
    return [
        _season_report(league, season, stem) if isinstance(season, Season) else season
        for season, stem in zip(seasons, file_stems([s.name for s in seasons]), strict=True)
    ]


def last_reports(
    league: League, made: Sequence[Report], failures: Sequence[Failure]
) -> list[Report]:
    """The reports that link to the first ones, and so must know which of them were made."""
    if len(league.read.seasons) == 1 or not made:
        return []
    linked = [(report.stem, report.depends_on) for report in made]
    depends_on = linked, [(f.name, f.public) for f in failures], league.settings.to
    return [
        Report(OVERVIEW, OVERVIEW, None, depends_on, partial(_overview, league, made, failures))
    ]


def _season_report(league: League, season: Season, stem: str) -> Report | Failure:
    try:
        check_size(season)
    except UserError as error:
        return Failure(season.name, str(error), public=str(error))
    alone = len(league.read.seasons) == 1
    kind: Kind = league.settings.kind or ("coursework" if alone else "season")
    if kind == "coursework" and not season.scored:
        kind = "season"
        which = f"Season {season.name} has" if season.name else "There is"
        note(f"{which} no second half to score against, so the report is a forecast.")
    facts = season.name, season.omissions, season.rounded, season.cut, season.origin
    depends_on = kind, season.checksum(), facts
    return Report(kind, stem, season, depends_on, partial(_season, league, season, kind))


def _season(league: League, season: Season, kind: Kind) -> Contents:
    analysis = analyse(league, season, _METHODS[kind])
    tables = {"csv": results.player_table(season, analysis.fits)}
    if analysis.scoring:
        tables["losses.csv"] = results.loss_table(analysis.scoring)
    if season.omissions:
        words, minimum = league.read.words, league.settings.min_trials
        tables["left-out.csv"] = results.omission_table(season, words, minimum)
    if kind == "coursework":
        return Contents(coursework_context(analysis, league), tables)
    rate = RateFormat.around(analysis.rates.mean, analysis.fits["mle"].estimate.std(), True)
    standings = rank_players(season, analysis.fits["auto"], smallest_gap=10.0**-rate.decimals)
    return Contents(analysis_context(analysis, kind, rate) | {"standings": standings}, tables)


def _overview(league: League, made: Sequence[Report], failures: Sequence[Failure]) -> Contents:
    summaries = []
    for report in made:
        season = report.season
        assert season
        scoring = analyse(league, season, _METHODS[report.kind]).scoring
        summaries.append(SeasonSummary.of(season, report.stem, scoring))
    overview = Overview(summaries, failures)
    rows = [(s.name, m, score) for s in overview.scored for m, score in s.scores.items()]
    context = {
        "overview": overview,
        "origin": made[0].season and made[0].season.origin,
        "season": None,
    }
    return Contents(context, {"csv": results.overview_table(rows)})
