"""The lab's report: six estimators, fitted to one half and scored on the other."""

from functools import partial

from estimators import LAB
from report.document.context import coursework_context
from report.document.site import Links
from report.findings.analysis import analyse, check_size
from report.fitting import League
from report.kinds import season as season_kind
from report.kinds import stein
from report.kinds.pages import Pages
from report.kinds.report import Contents, Report, data_of, side_tables
from report.reading.season import Season
from report.tables import results
from report.terminal import note


def obstacle(league: League) -> str | None:
    """Why the lab's report cannot be made from this data, if it cannot."""
    seasons = (each for each in league.read.seasons if isinstance(each, Season))
    if any(season.measure != "proportion" for season in seasons):
        return (
            "The lab's estimators take successes in trials, so this data cannot have a coursework "
            "report. Use --kind season, or --kind stein."
        )
    return None


def plan(league: League, pages: Pages, season: Season) -> Report:
    """The report on one season. Without a second half, that is a season report."""
    if not season.scored:
        which = f"Season {season.name} has" if season.name else "There is"
        note(f"{which} no second half to score against, so it gets a season report.")
        return season_kind.plan(league, pages, season)
    check_size(season)
    stem = pages.stems[season.name]
    links = pages.links[stem]
    contents = partial(_coursework, league, season, links)
    return Report("coursework", stem, season, ("lab", data_of(league, season), links), contents)


def _coursework(league: League, season: Season, links: Links) -> Contents:
    analysis = analyse(league, season, LAB)
    tables = {"csv": results.player_table(season, analysis.fits), **side_tables(league, analysis)}
    context = coursework_context(analysis, stein.findings_of(league, season), league)
    return Contents(context | {"links": links}, tables, analysis.fits)
