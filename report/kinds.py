"""The kinds of report: which to make, and what each one fits, finds and fills."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from estimators import LAB
from estimators.counts import Indices
from report.document import analyst
from report.document.context import coursework_context
from report.document.site import Links
from report.errors import UserError, quoted
from report.findings.analysis import MIN_FITTED, MIN_SCORED, Analysis, analyse, check_size
from report.findings.changes import find_changes, previous_season
from report.findings.overview import Overview, SeasonSummary
from report.findings.projection import TESTED_SEASONS, track_record
from report.findings.ranking import rank
from report.findings.sheet import Sheet
from report.fitting import NO_HISTORY, League
from report.pages import Pages
from report.season import Failure, Season
from report.settings.load import refuse
from report.stems import OVERVIEW
from report.tables import results
from report.tables.seasons import season_table
from report.terminal import note

# Settings that only the analyst's reports show.
_ANALYSTS = "better", "attempts", "team", "player", "next", "rates"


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
    settings, seasons, pages = league.settings, league.read.seasons, Pages(league)
    given = [name for name in _ANALYSTS if getattr(settings, name)]
    if given and settings.kind == "coursework":
        raise UserError(f"--{given[0]} has no effect on a coursework report. Use --kind season.")
    if league.choice and league.extra:
        raise UserError("--also has no effect on a sheet, which shows only `auto`. Leave it out.")
    is_lab = len(pages.stems) == 1 and not given and not settings.difficulty
    has_halves = any(isinstance(s, Season) and s.apart_by in ("files", "columns") for s in seasons)
    kind = settings.kind or ("coursework" if is_lab and has_halves else "season")
    if kind == "season" and any(isinstance(each, Season) for each in seasons):
        refuse(settings, "without", "has no effect here: only a coursework report has appendices.")
    if settings.next or league.choice:
        plan = _sheet_report if league.choice else _projection_report
        failures = [each for each in seasons if isinstance(each, Failure)]
        return [*(_planned(plan, league, pages, s) for s in _singled_out(league)), *failures]
    return [
        _planned(partial(_season_report, kind=kind), league, pages, each)
        if isinstance(each, Season)
        else each
        for each in seasons
    ]


def last_reports(
    league: League, made: Sequence[Report], failures: Sequence[Failure]
) -> list[Report]:
    """The reports that link to the first ones, and so must know which of them were made."""
    pages = Pages(league, (failure.name for failure in failures))
    if not made or not pages.has_overview or league.settings.next or league.choice:
        return []
    shown = [(pages.stems[each.name], _data(league, each)) for each in pages.seasons]
    depends_on = shown, [(f.name, f.public) for f in failures]
    contents = partial(_overview, league, pages, failures)
    return [Report(OVERVIEW, OVERVIEW, None, depends_on, contents)]


def _planned(
    plan: Callable[[League, Pages, Season], Report], league: League, pages: Pages, season: Season
) -> Report | Failure:
    try:
        check_size(replace(season.current(), test_rate=None))
        return plan(league, pages, season)
    except UserError as error:
        return Failure(season.name, str(error), public=str(error))


def _singled_out(league: League) -> list[Season]:
    """The seasons that get a sheet or a projection: the latest, unless --season names others."""
    if league.settings.next:
        return [league.latest()]
    seasons = [each for each in league.read.seasons if isinstance(each, Season)]
    if league.settings.season or not (choice := league.choice):
        return seasons
    present = [each for each in seasons if len(choice.positions(each.current()))] or seasons[-1:]
    return present[-1:] if present and present[-1].time is not None else present


def _data(league: League, season: Season, compared: bool = False) -> object:
    """A season's data, the earlier seasons that its fits use, and any that it is compared with."""
    previous = previous_season(league, season) if compared else None
    facts = season.name, season.omissions, season.rounded, season.cut, season.origin
    return season.checksum(), facts, league.depends_on(season), previous and _data(league, previous)


def _season_report(league: League, pages: Pages, season: Season, kind: str) -> Report:
    stem = pages.stems[season.name]
    links = pages.links[stem]
    if kind == "coursework":
        if season.scored:
            check_size(season)
            contents = partial(_coursework, league, season, links)
            return Report(
                "coursework", stem, season, ("lab", _data(league, season), links), contents
            )
        which = f"Season {season.name} has" if season.name else "There is"
        note(f"{which} no second half to score against, so it gets a season report.")
    depends_on = _data(league, season, compared=True), links
    return Report("season", stem, season, depends_on, partial(_season, league, season, links))


def _coursework(league: League, season: Season, links: Links) -> Contents:
    analysis = analyse(league, season, LAB)
    tables = {"csv": results.player_table(season, analysis.fits), **_side_tables(league, analysis)}
    return Contents(coursework_context(analysis, league) | {"links": links}, tables)


def _season(league: League, season: Season, links: Links) -> Contents:
    ranking = rank(league, season.current())
    methods = _methods(league.has_history(season))
    analysis = _back_test(league, season, methods)
    fits = {method: league.fit(ranking.season, method) for method in analysis.fits}
    tables = {
        "csv": results.player_table(ranking.season, fits, league=league),
        **_side_tables(league, analysis),
    }
    if analysis.season is not ranking.season and analysis.scoring:
        tables["backtest.csv"] = results.player_table(season, analysis.fits)
    changes = find_changes(league, season, ranking)
    context = analyst.season_context(league, ranking, analysis, changes)
    return Contents(context | {"links": links}, tables)


def _methods(with_history: bool) -> tuple[str, ...]:
    return (*LAB, NO_HISTORY, "auto") if with_history else (*LAB, "auto")


def _back_test(league: League, season: Season, methods: Sequence[str]) -> Analysis:
    """The first half against the second. Where either is too small, the ranking goes unchecked."""
    if len(season.players) < MIN_FITTED or season.scored < MIN_SCORED:
        season = season.current()
        if season.scored:
            season = replace(season, test_rate=None, test_trials=None, test_attempts=None)
    return analyse(league, season, methods)


def _side_tables(league: League, analysis: Analysis) -> dict[str, pa.Table]:
    tables = {"losses.csv": results.loss_table(analysis.scoring)} if analysis.scoring else {}
    return tables | _left_out(league, analysis.season)


def _left_out(league: League, season: Season) -> dict[str, pa.Table]:
    if not season.omissions:
        return {}
    words, minimum = league.read.words, league.settings.min_trials
    return {"left-out.csv": results.omission_table(season, words, minimum)}


def _overview(league: League, pages: Pages, failures: Sequence[Failure]) -> Contents:
    methods = _methods(any(map(league.has_history, pages.seasons)))
    summaries = [
        SeasonSummary.of(
            rank(league, season.current()),
            pages.stems[season.name],
            _back_test(league, season, methods).scoring,
        )
        for season in pages.seasons
    ]
    overview = Overview(summaries, failures)
    rows = [(s.name, m, score) for s in overview.scored for m, score in s.scores.items()]
    tables = {"csv": results.overview_table(rows), "seasons.csv": season_table(summaries)}
    return Contents(analyst.overview_context(league, overview), tables)


def _projection_report(league: League, pages: Pages, season: Season) -> Report:
    stem = pages.own_stem("projection", season.name and "after", season.name)
    tested = [s for s in league.read.known if (s.time or 0) <= (season.time or 0)]
    # Marcel's first test draws on three seasons, even where `auto` is given no history.
    depends_on = [_data(league, each) for each in [*tested[-TESTED_SEASONS - 3 :], season]]
    return Report("projection", stem, season, depends_on, partial(_projection, league, season))


def _projection(league: League, season: Season) -> Contents:
    projection = league.project(season)
    ranking = rank(league, projection.season, projection.fit)
    others = [league.project(season, method) for method in league.extra if method != "auto"]
    methods = dict.fromkeys(("auto", "marcel", *league.extra))
    backtests = league.backtests(methods, upto=season, last=TESTED_SEASONS)
    tables = {
        "csv": results.projection_table(league, [projection, *others]),
        **_left_out(league, ranking.season),
    }
    if backtests:
        tables["backtest.csv"] = results.backtest_table(backtests)
    record = track_record(backtests)
    return Contents(analyst.projection_context(league, ranking, projection.name, record), tables)


def _sheet_report(league: League, pages: Pages, season: Season) -> Report:
    settings, choice = league.settings, league.choice
    view = season.whole() if settings.next else season.current()
    assert choice
    chosen = choice.positions(view)
    if not len(chosen):
        raise UserError(f"there is no record for {quoted([*settings.team, *settings.player])}.")
    people = np.flatnonzero(np.isin(view.people, choice.people))
    names = [*choice.teams, *view.names[people]]
    when = ("projection", season.name and "after", season.name) if settings.next else (season.name,)
    stem = pages.own_stem(
        *when, "team" if choice.teams else "player", *choice.teams, *view.players[people]
    )
    contents = partial(_sheet, league, season, chosen, names)
    return Report("sheet", stem, season, _data(league, season, compared=True), contents)


def _sheet(league: League, season: Season, chosen: Indices, names: Sequence[str]) -> Contents:
    if league.settings.next:
        projection = league.project(season)
        sheet = Sheet(rank(league, projection.season, projection.fit), chosen, names)
        table = results.projection_table(league, [projection])
        return Contents(analyst.sheet_context(league, sheet, projection.name), {"csv": table})
    ranking = rank(league, season.current())
    sheet = Sheet(ranking, chosen, names, find_changes(league, season, ranking))
    table = results.prediction_table(league, ranking.season, [ranking.fit])
    return Contents(analyst.sheet_context(league, sheet, None), {"csv": table})
