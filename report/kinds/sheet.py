"""One page on a team or a few players."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from estimators.counts import Indices
from report.document import analyst
from report.errors import UserError, quoted
from report.findings.changes import find_changes
from report.findings.ranking import Ranking, rank
from report.findings.sheet import Sheet
from report.fitting import League
from report.kinds.pages import Pages
from report.kinds.report import Contents, Report, data_of
from report.reading.season import Season
from report.settings.load import refuse
from report.tables import results


def plan(league: League, pages: Pages, season: Season) -> Report:
    """The sheet for one season, or with --next for the season after it."""
    settings, choice = league.settings, league.choice
    refuse(settings, "listed", "has no effect on a sheet, which lists whoever is on it.")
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
    return Report("sheet", stem, season, data_of(league, season, compared=True), contents)


def _sheet(league: League, season: Season, chosen: Indices, names: Sequence[str]) -> Contents:
    if league.settings.next:
        projection = league.project(season)
        ranking = Ranking(league, projection.season, projection.fit, rank_intervals=True)
        sheet = Sheet(ranking, chosen, names)
        table = results.projection_table(league, [projection])
        return Contents(analyst.sheet_context(sheet, projection.name), {"csv": table})
    ranking = rank(league, season.current(), rank_intervals=True)
    sheet = Sheet(ranking, chosen, names, find_changes(league, season, ranking))
    table = results.prediction_table(league, ranking.season, [ranking.fit])
    return Contents(analyst.sheet_context(sheet, None), {"csv": table})
