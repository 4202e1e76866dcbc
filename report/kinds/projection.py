"""Next season's rates, and how earlier projections fared."""

from functools import partial

from report.document import analyst
from report.document.rates import readable_scale
from report.document.site import Links
from report.findings.check import TESTED_SEASONS, summarise_backtests
from report.findings.ranking import Ranking
from report.fitting import League
from report.kinds.pages import Pages
from report.kinds.report import Contents, Report, data_of, left_out
from report.reading.season import Season
from report.tables import results


def plan(league: League, pages: Pages, season: Season) -> Report:
    """The projection that follows one season."""
    stem = pages.projection_stem(season.name)
    tested = [s for s in league.read.known if (s.time or 0) <= (season.time or 0)]
    # Marcel's first test draws on three seasons, even where the estimator is given no history.
    data = [data_of(league, each) for each in [*tested[-TESTED_SEASONS - 3 :], season]]
    links = pages.links[stem]
    contents = partial(_projection, league, season, links)
    return Report("projection", stem, season, (data, links, readable_scale(league)), contents)


def _projection(league: League, season: Season, links: Links) -> Contents:
    projection = league.project(season)
    ranking = Ranking(league, projection.season, projection.fit, rank_intervals=True)
    others = [league.project(season, each) for each in league.extra if each != league.estimator]
    methods = dict.fromkeys((league.estimator, "marcel", *league.extra))
    backtests = league.backtests(methods, upto=season, last=TESTED_SEASONS)
    tables = {
        "csv": results.projection_table(league, [projection, *others]),
        **left_out(league, ranking.season),
    }
    if backtests:
        tables["backtest.csv"] = results.backtest_table(backtests)
    shown = league.backtests((league.estimator, "marcel", "mle"), upto=season, last=TESTED_SEASONS)
    backtest = summarise_backtests(shown, league.estimator)
    context = analyst.projection_context(ranking, projection.name, backtest)
    return Contents(context | {"links": links}, tables)
