"""The report that links the seasons, and follows players and the league over time."""

from collections.abc import Sequence
from functools import partial

from report.document import analyst
from report.document.rates import readable_scale
from report.findings.check import back_test
from report.findings.overview import Overview, SeasonSummary
from report.findings.ranking import rank
from report.fitting import League
from report.kinds.pages import OVERVIEW, Pages
from report.kinds.report import Contents, Report, data_of
from report.reading.messages import describe_failures_publicly
from report.reading.season import Failure
from report.tables import results


def plan(league: League, pages: Pages, failures: Sequence[Failure]) -> Report:
    """The overview of every season that has a page, which also names those that failed."""
    shown = [(pages.stems[each.name], data_of(league, each)) for each in pages.seasons]
    failed = describe_failures_publicly(failures, league.read.paths)
    depends_on = shown, failed, pages.links[OVERVIEW], readable_scale(league)
    contents = partial(_overview, league, pages, failures, failed)
    return Report(OVERVIEW, OVERVIEW, None, depends_on, contents)


def _overview(
    league: League, pages: Pages, failures: Sequence[Failure], not_reported: Sequence[str]
) -> Contents:
    with_history = any(map(league.has_history, pages.seasons))
    summaries = [
        SeasonSummary(
            pages.stems[season.name],
            rank(league, season.current()),
            back_test(league, season, with_history).scoring,
        )
        for season in pages.seasons
    ]
    overview = Overview(summaries, failures)
    fits = [(each.ranking.season, each.ranking.fit) for each in summaries]
    tables = {"players.csv": results.seasons_table(league, fits), "seasons.csv": overview.table}
    losses = [
        (scoring.season.name, method, score)
        for scoring in overview.scorings.values()
        for method, score in scoring.scores.items()
    ]
    if losses:
        tables["csv"] = results.overview_table(losses)
    added = {"links": pages.links[OVERVIEW], "not_reported": not_reported}
    return Contents(analyst.overview_context(overview) | added, tables)
