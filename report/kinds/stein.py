"""The James–Stein report: the theory, a simulation, and the models applied to one season."""

from dataclasses import replace
from functools import partial

from report.document.context import stein_context
from report.document.site import Links
from report.findings.stein import THRESHOLD, FieldTest, Stein
from report.fitting import League
from report.kinds.pages import Pages
from report.kinds.report import Contents, Report, data_of, left_out
from report.reading import read_input
from report.reading.season import Season
from report.settings import Settings
from report.tables import results

_BROWNS_GROUPS = {"all": [], "non-pitchers": ["pitcher=0"], "pitchers": ["pitcher=1"]}


def defaults(settings: Settings) -> dict[str, object]:
    """On Brown's data, the report is about the batters of that paper."""
    return {"min_trials": THRESHOLD} if settings.dataset == "brown-2005" else {}


def plan(league: League, pages: Pages, season: Season) -> Report:
    """The report on every row of a season, unless the user set a second half apart."""
    stem = pages.stems[season.name]
    links = pages.links[stem]
    contents = partial(_contents, league, season.current(), links)
    return Report("stein", stem, season, ("stein", data_of(league, season), links), contents)


def findings_of(league: League, season: Season) -> Stein:
    """What the parts on James–Stein say about a season, in whichever document."""
    dataset = league.settings.dataset
    field_test = _field_test if dataset == "brown-2005" else None
    # A variant, or any other subset, no longer gives the paper's estimates.
    is_classic = dataset == "efron-morris" and len(season.players) == 18
    is_binomial = season.measure == "proportion"
    dispersion = None if is_binomial else league.fit(season, "james-stein").dispersion
    return Stein(season, is_classic, field_test, dispersion)


def _contents(league: League, season: Season, links: Links) -> Contents:
    found = findings_of(league, season)
    fits = {method: league.fit(season, method) for method in ("mle", "james-stein")}
    if found.is_classic:
        # The report shrinks these batters on their paper's scale, so its files must do so too.
        fits["james-stein"] = replace(fits["james-stein"], shrinkage=found.shrinkage)
    table = results.player_table(season, fits).assign(estimate=fits["james-stein"].estimate)
    context = stein_context(found, league) | {"fits": fits, "links": links}
    return Contents(context, {"csv": table} | left_out(league, season), fits)


def _field_test() -> FieldTest:
    """Brown's three groups, read afresh so that no setting of the user's can change that table."""
    leagues = {}
    for group, where in _BROWNS_GROUPS.items():
        flags = {"dataset": "brown-2005", "min-trials": THRESHOLD, "where": where}
        settings = Settings.model_validate(flags)
        leagues[group] = League(read_input(settings), settings)
    return FieldTest.of(leagues)
