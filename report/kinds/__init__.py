"""The kinds of report, and which of them a run makes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from estimators.registry import METHODS
from report.errors import UserError
from report.findings.analysis import check_fitted
from report.fitting import League
from report.kinds import coursework, exercise, overview, projection, sheet, stein
from report.kinds import season as season_kind
from report.kinds.pages import Pages
from report.kinds.report import Contents, Report
from report.reading.season import Failure, Season
from report.settings import Settings
from report.settings.usage import ESTIMATOR_OPTIONS, kind_uses, why_unused

__all__ = ["KINDS", "Contents", "Report", "first_reports", "last_reports", "with_defaults"]

# These ask for a ranking. Even as stored settings, they rule out the reports that have none.
_FOR_RANKINGS = (
    "better",
    "attempts",
    "team",
    "player",
    "next",
    "rates",
    "group",
    "qualify",
    "listed",
)


@dataclass(frozen=True)
class Kind:
    """One kind of report. `plan` is the function of that name in the kind's module."""

    plan: Callable[..., Report]
    takes_document: bool = False
    """Whether a document of the user's own can take the place of its outline."""
    is_series: bool = False
    """Whether it is one of several seasons' linked pages, even when it is made alone."""
    obstacle: Callable[[League], str | None] = lambda _: None
    """Why it cannot honour the settings or the data, if it cannot."""
    defaults: Callable[[Settings], Mapping[str, object]] = lambda _: {}
    """Its own defaults for some settings."""


KINDS = {
    "coursework": Kind(coursework.plan, takes_document=True, obstacle=coursework.obstacle),
    "exercise": Kind(exercise.plan, takes_document=True, obstacle=exercise.obstacle),
    "stein": Kind(stein.plan, takes_document=True, defaults=stein.defaults),
    "season": Kind(season_kind.plan, takes_document=True, is_series=True),
    "sheet": Kind(sheet.plan),
    "projection": Kind(projection.plan),
    "overview": Kind(overview.plan),
}


def with_defaults(settings: Settings) -> Settings:
    """The settings that a report is read and made with."""
    own = KINDS[settings.kind].defaults(settings) if settings.kind else {}
    return settings.model_copy(update={k: own[k] for k in own.keys() - settings.model_fields_set})


def first_reports(league: League) -> list[Report | Failure]:
    """The reports that stand on the data alone, and a failure for each season that has none."""
    settings = league.settings
    seasons = league.read.seasons
    pages = Pages(league)
    if settings.kind:
        _check_can_make(settings.kind, league)
    if settings.next or league.choice:
        # With --next, a sheet is taken from the projection, so the options must suit both.
        if league.choice:
            _refuse_unused("sheet", settings.flags, settings)
        if settings.next:
            others = [flag for flag in settings.flags if flag not in ("team", "player")]
            _refuse_unused("projection", others, settings)
        kind = "sheet" if league.choice else "projection"
        reports = [_planned(kind, league, pages, season) for season in _singled_out(league)]
        return [*reports, *(each for each in seasons if isinstance(each, Failure))]
    kind = settings.kind or _default_kind(league, pages)
    if any(isinstance(each, Season) for each in seasons):
        _refuse_unused(kind, settings.flags, settings)
    return [
        _planned(kind, league, pages, each) if isinstance(each, Season) else each
        for each in seasons
    ]


def last_reports(
    league: League, made: Sequence[Report], failures: Sequence[Failure]
) -> list[Report]:
    """The reports that link to the first ones, and so must know which of them were made."""
    pages = Pages(league, (failure.name for failure in failures))
    if not made or not pages.has_overview or league.settings.next or league.choice:
        return []
    return [KINDS["overview"].plan(league, pages, failures)]


def _default_kind(league: League, pages: Pages) -> str:
    """Coursework for one season that came in two halves, if it suits the options. Else season."""
    settings = league.settings
    seasons = [each for each in league.read.seasons if isinstance(each, Season)]
    has_halves = any(season.apart_by in ("files", "columns") for season in seasons)
    if len(pages.stems) > 1 or not has_halves or coursework.obstacle(league):
        return "season"
    if settings.difficulty or any(map(settings.is_changed, _FOR_RANKINGS)):
        return "season"
    suits_flags = all(_takes_effect(flag, "coursework", settings) for flag in settings.flags)
    return "coursework" if suits_flags else "season"


def _check_can_make(kind: str, league: League) -> None:
    """Raise a UserError if the kind that the user named does not suit the settings or the data."""
    for option in _FOR_RANKINGS:
        if kind != "season" and league.settings.is_changed(option):
            raise UserError(why_unused(kind, option))
    if obstacle := KINDS[kind].obstacle(league):
        raise UserError(obstacle)


def _refuse_unused(kind: str, options: Iterable[str], settings: Settings) -> None:
    """Raise a UserError for the first of these options that would do nothing to this kind."""
    for option in options:
        if not _takes_effect(option, kind, settings):
            raise UserError(why_unused(kind, option))


def _takes_effect(option: str, kind: str, settings: Settings) -> bool:
    """Whether the kind uses an option itself, or an estimator that --also adds to it does."""
    if kind_uses(kind, option):
        return True
    if option not in ESTIMATOR_OPTIONS or not kind_uses(kind, "also"):
        return False
    added = [METHODS[name] for name in map(str, settings.also) if name in METHODS]
    is_auto_added = option == "dispersion" and "auto" in settings.also
    return is_auto_added or any(getattr(method, ESTIMATOR_OPTIONS[option]) for method in added)


def _planned(kind: str, league: League, pages: Pages, season: Season) -> Report | Failure:
    """One season's report of this kind, or the reason why it can have none."""
    try:
        check_fitted(season.current())
        return KINDS[kind].plan(league, pages, season)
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
