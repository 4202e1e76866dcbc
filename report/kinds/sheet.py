"""One page on a team or a few players."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from estimators.counts import Indices
from report.document import analyst
from report.document.rates import readable_scale
from report.document.site import Links
from report.errors import UserError, quoted
from report.findings.ranking import Ranking, rank
from report.fitting import League
from report.kinds.pages import Pages
from report.kinds.report import Contents, Report, data_of
from report.reading.season import Season
from report.tables import results


def plan(league: League, pages: Pages, season: Season) -> Report:
    """The sheet for one season, or with --next for the season after it."""
    settings, choice = league.settings, league.choice
    view = season.whole() if settings.next else season.current()
    assert choice
    chosen = choice.positions(view)
    if not len(chosen):
        raise UserError(f"there is no record for {quoted([*settings.team, *settings.player])}.")
    people = np.flatnonzero(np.isin(view.people, choice.people))
    names = [*choice.teams, *view.names[people]]
    whose = ["team" if choice.teams else "player", *choice.teams, *view.players[people]]
    stem_of = pages.projection_stem if settings.next else pages.own_stem
    stem = stem_of(season.name, *whose)
    links = pages.sheet_links(season, names)
    depends_on = data_of(league, season, compared=True), links, readable_scale(league)
    contents = partial(_sheet, league, season, chosen, names, links)
    return Report("sheet", stem, season, depends_on, contents)


def _sheet(
    league: League, season: Season, chosen: Indices, names: Sequence[str], links: Links
) -> Contents:
    if league.settings.next:
        projection = league.project(season)
        ranking = Ranking(league, projection.season, projection.fit, rank_intervals=True)
        target = projection.name
        table = results.projection_table(league, [projection])
    else:
        ranking = rank(league, season.current(), rank_intervals=True)
        target = None
        table = results.prediction_table(league, ranking.season, [ranking.fit])
    context = analyst.sheet_context(season, ranking, chosen, names, target)
    return Contents(context | {"links": links}, {"csv": table})
