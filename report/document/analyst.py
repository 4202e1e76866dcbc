"""The template context of each of the analyst's reports, and the values that a document can quote.

A context holds three sorts of thing: claims from `report/findings/`, finished tables under `table`,
and the functions that print numbers. docs/extending.md shows how to add a sentence.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from markupsafe import Markup

from estimators.counts import Indices
from report.document import markup, summary_tables
from report.document.career_view import career_view
from report.document.context import lab_values
from report.document.player_tables import PlayerTables, level_of
from report.document.rates import Rates, compared
from report.document.units import Units, number
from report.findings import selection
from report.findings.analysis import Analysis
from report.findings.changes import find_changes, find_news
from report.findings.check import BacktestSummary, find_check, find_early_leaders
from report.findings.difficulty import find_difficulty, find_effects
from report.findings.funnel import find_luck, find_outliers, funnel_is_adjusted
from report.findings.headline import find_headline
from report.findings.method import describe_model, most_moved
from report.findings.overview import Overview, find_course, find_seasons_check
from report.findings.ranking import VERY_LIKELY, Ranking
from report.findings.sheet import find_sheet
from report.findings.source import describe_source
from report.paths import VERSION
from report.reading.season import Season

Context = dict[str, Any]
# A value such as `leader` lists at most this many names.
_NAMES_IN_A_VALUE = 12
_NO_VALUE = markup.fixed(math.nan)


def season_context(season: Season, ranking: Ranking, analysis: Analysis) -> Context:
    """The context of a season's report, from its ranking and the back-test on its halves."""
    context, tables = _ranking_context(ranking)
    rate, units, scoring = context["rate"], context["units"], analysis.scoring
    outliers, luck = find_outliers(ranking), find_luck(ranking)
    changes = find_news(season, ranking, rate.decimals)
    claims = {
        "outliers": outliers,
        "funnel_is_adjusted": funnel_is_adjusted(ranking),
        "luck": luck,
        "changes": changes,
        "difficulty": find_difficulty(ranking, rate.decimals),
        "check": find_check(scoring) if scoring else None,
        "early_leaders": find_early_leaders(scoring) if scoring else None,
    }
    context["table"] |= {
        "outliers": tables.outliers(outliers),
        "luck": tables.luck(luck),
        "changes": {each: tables.changes(each) for each in changes},
        "over_expected": tables.over_expected(),
        "losses": summary_tables.losses(scoring, rate, units) if scoring else None,
    }
    context["values"] = lab_values(analysis, rate) | context["values"]
    return context | claims | {"season": analysis.season}


def projection_context(ranking: Ranking, target: str, backtest: BacktestSummary | None) -> Context:
    """The context of a projection. `target` is the name of the season projected."""
    context, _ = _ranking_context(ranking, target)
    players = ranking.league.read.words["players"]
    context["table"]["backtest"] = backtest and summary_tables.backtests(
        backtest, context["rate"], context["units"], players
    )
    context["values"] |= {
        "target": markup.as_text(target),
        "tested_seasons": markup.fixed(len(backtest.seasons) if backtest else 0),
        "relative_to_marcel": markup.fixed(
            backtest.total.relative_to_marcel if backtest else math.nan, 2
        ),
    }
    uses_age = ranking.league.marcel_uses_age(ranking.season)
    return context | {"backtest": backtest, "marcel_uses_age": uses_age}


def sheet_context(
    season: Season, ranking: Ranking, chosen: Indices, names: Sequence[str], target: str | None
) -> Context:
    """The context of a sheet on the `chosen` players, of a projection if there is a `target`."""
    context, tables = _shared_context(ranking, target)
    sheet = find_sheet(ranking, chosen, names, is_projection=bool(target))
    changes = [] if target else find_changes(season, ranking, context["rate"].decimals)
    context["table"] = {
        "sheet": tables.sheet(sheet, changes),
        "steps": tables.steps(sheet.listed) if sheet.places else None,
    }
    context["values"]["chosen"] = markup.fixed(sheet.count)
    return context | {"sheet": sheet, "changes": changes}


def overview_context(overview: Overview) -> Context:
    """The context of the overview. Its ranking, and the values from that, are the last season's."""
    ranking = replace(overview.seasons[-1].ranking, rank_intervals=True)
    context, _ = _shared_context(ranking)
    rate, units, headings = context["rate"], context["units"], context["headings"]
    context["table"] = {
        "seasons": summary_tables.seasons(overview, rate, units, headings),
        "careers": summary_tables.careers(overview, rate, units, headings),
        "losses": summary_tables.season_losses(overview, units),
    }
    context["values"] |= _values_with_names(ranking, rate) | {
        "seasons": markup.fixed(len(overview.seasons)),
        "first_season": markup.as_text(overview.seasons[0].name or ""),
    }
    return context | {
        "season": None,
        "overview": overview,
        "course": find_course(overview, rate.decimals),
        "check": find_seasons_check(overview),
        "career_view": partial(career_view, overview.seasons, rate),
        "prediction_names": summary_tables.prediction_names(ranking.league, units),
    }


def _ranking_context(ranking: Ranking, target: str | None = None) -> tuple[Context, PlayerTables]:
    """What a season's report and a projection share: page one, and the full table."""
    context, tables = _shared_context(ranking, target)
    rate = context["rate"]
    context["headline"] = find_headline(ranking, rate.decimals, is_projection=bool(target))
    context["charted"] = selection.charted(ranking)
    context["version"] = VERSION
    context["source"] = describe_source(ranking)
    context["table"] = {
        "top": tables.front_page(),
        "groups": tables.groups(),
        "coefficients": summary_tables.coefficients(ranking),
        "steps": tables.steps(most_moved(ranking)),
        # This one is slow to make and differs by format, so the template calls for it.
        "full": tables.full,
    }
    context["values"] |= _values_with_names(ranking, rate)
    return context, tables


def _shared_context(ranking: Ranking, target: str | None = None) -> tuple[Context, PlayerTables]:
    """What all four kinds have. None of its values names a player."""
    season = ranking.season
    rate = Rates.of(ranking)
    model = describe_model(ranking, rate.decimals)
    units = Units(ranking, rate)
    tables = PlayerTables(ranking, rate, units, is_projection=bool(target))
    values = {
        "season": markup.as_text(season.name or ""),
        "through": markup.as_text(season.through or ""),
        "statistic": markup.as_text(units.statistic),
        "ranked": markup.fixed(ranking.count),
        "qualified": markup.fixed(len(ranking.ranked)),
        "league_rate": rate(ranking.average),
        "half_signal": units.length(model.half_signal) if model.half_signal else _NO_VALUE,
    }
    context = {
        "season": None if target else season,
        "origin": season.origin,
        "target": target,
        "ranking": ranking,
        "model": model,
        "effects": find_effects(ranking, rate.decimals),
        "headings": tables.headings,
        "level": level_of(ranking),
        "very_likely": VERY_LIKELY,
        "rate": rate,
        "units": units,
        "number": number,
        "compared": compared,
        "values": values,
    }
    return context, tables


def _values_with_names(ranking: Ranking, rate: Rates) -> dict[str, Markup]:
    """Both ends of the ranking. With groups, the largest have a first and a last each."""
    groups = ranking.groups[:_NAMES_IN_A_VALUE]
    leaders = np.concatenate([group.leaders for group in groups])
    trailers = np.concatenate([group.trailers for group in groups])
    frame = ranking.frame
    ahead, behind = (len(selection.clearly(ranking, ranking.ranked, side)) for side in (+1, -1))
    values = {
        "leader": _names(frame["name"].take(leaders).tolist()),
        "last": _names(frame["name"].take(trailers).tolist()),
        "above_average": markup.fixed(behind if ranking.better == "lower" else ahead),
        "below_average": markup.fixed(ahead if ranking.better == "lower" else behind),
        **dict.fromkeys(["leader_estimate", "leader_chance", "last_estimate"], _NO_VALUE),
    }
    if len(groups) == 1 and len(leaders):
        values["leader_estimate"] = rate(frame["estimate"].iat[leaders[0]])
        values["leader_chance"] = markup.chance(frame["chance_best"].iat[leaders[0]])
    if len(groups) == 1 and len(trailers):
        values["last_estimate"] = rate(frame["estimate"].iat[trailers[0]])
    return values


def _names(names: Sequence[str]) -> Markup:
    return markup.listing(names, _NAMES_IN_A_VALUE) if names else _NO_VALUE
