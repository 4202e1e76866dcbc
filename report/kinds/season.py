"""The analyst's report on one season."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from estimators import LAB
from report.document import analyst
from report.document.site import Links
from report.findings.analysis import MIN_FITTED, MIN_SCORED, Analysis, analyse
from report.findings.changes import find_changes
from report.findings.ranking import rank
from report.fitting import NO_HISTORY, League
from report.kinds.report import Contents, Report, data_of, side_tables
from report.pages import Pages
from report.season import Season
from report.tables import results


def plan(league: League, pages: Pages, season: Season) -> Report:
    stem = pages.stems[season.name]
    links = pages.links[stem]
    depends_on = data_of(league, season, compared=True), links
    return Report("season", stem, season, depends_on, partial(_season, league, season, links))


def _season(league: League, season: Season, links: Links) -> Contents:
    ranking = rank(league, season.current())
    methods = methods_of(league.has_history(season))
    analysis = back_test(league, season, methods)
    fits = {method: league.fit(ranking.season, method) for method in analysis.fits}
    tables = {
        "csv": results.player_table(ranking.season, fits, league=league),
        **side_tables(league, analysis),
    }
    if analysis.season is not ranking.season and analysis.scoring:
        tables["backtest.csv"] = results.player_table(season, analysis.fits)
    changes = find_changes(league, season, ranking)
    context = analyst.season_context(league, ranking, analysis, changes)
    return Contents(context | {"links": links}, tables)


def methods_of(with_history: bool) -> tuple[str, ...]:
    return (*LAB, NO_HISTORY, "auto") if with_history else (*LAB, "auto")


def back_test(league: League, season: Season, methods: Sequence[str]) -> Analysis:
    """The first half against the second. Where either is too small, the ranking goes unchecked."""
    if len(season.players) < MIN_FITTED or season.scored < MIN_SCORED:
        season = season.current()
        if season.scored:
            season = replace(season, test_rate=None, test_trials=None, test_attempts=None)
    return analyse(league, season, methods)
