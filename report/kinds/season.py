"""The analyst's report on one season."""

from functools import partial

from report.document import analyst
from report.document.rates import readable_scale
from report.document.site import Links
from report.findings.check import back_test
from report.findings.ranking import rank
from report.fitting import League
from report.kinds.pages import Pages
from report.kinds.report import Contents, Report, data_of, side_tables
from report.reading.season import Season
from report.tables import results


def plan(league: League, pages: Pages, season: Season) -> Report:
    """The report on one season."""
    stem = pages.stems[season.name]
    links = pages.links[stem]
    depends_on = data_of(league, season, compared=True), links, readable_scale(league)
    return Report("season", stem, season, depends_on, partial(_season, league, season, links))


def _season(league: League, season: Season, links: Links) -> Contents:
    ranking = rank(league, season.current(), rank_intervals=True)
    analysis = back_test(league, season, league.has_history(season))
    fits = {method: league.fit(ranking.season, method) for method in analysis.fits}
    tables = {
        "csv": results.player_table(ranking.season, fits, league=league),
        **side_tables(league, analysis),
    }
    if analysis.season is not ranking.season and analysis.scoring:
        tables["backtest.csv"] = results.player_table(season, analysis.fits, league, ranked=False)
    context = analyst.season_context(season, ranking, analysis)
    return Contents(context | {"links": links}, tables, analysis.fits)
