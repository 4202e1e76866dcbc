"""The names that the analyst's templates can use. docs/seasons.md lists them."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from markupsafe import Markup

from report.document import markup
from report.document.career_view import career_view
from report.document.context import analysis_context
from report.document.rates import Rates
from report.findings.analysis import Analysis
from report.findings.changes import Changes
from report.findings.check import check_estimates
from report.findings.difficulty import find_difficulty
from report.findings.luck import find_luck
from report.findings.overview import CLOSE, Overview
from report.findings.projection import TrackRecord, find_effects
from report.findings.ranking import VERY_LIKELY, Ranking
from report.findings.sheet import Sheet
from report.findings.standings import Standings
from report.findings.trust import Trust
from report.fitting import League

Context = dict[str, Any]


def season_context(
    league: League, ranking: Ranking, analysis: Analysis, changes: Sequence[Changes]
) -> Context:
    own = _ranking_context(league, ranking)
    shared = analysis_context(analysis, "season", own["rate"])
    first_half, scoring = (analysis.season, analysis.fits["auto"]), analysis.scoring
    return {
        **shared,
        **own,
        "season": analysis.season,
        "values": shared["values"] | own["values"],
        "changes": changes,
        "luck": find_luck(ranking),
        "difficulty": find_difficulty(ranking),
        "check": scoring and check_estimates(Ranking(*first_half, ranking.better), scoring),
        "standings": Standings(*first_half),
    }


def projection_context(
    league: League, ranking: Ranking, target: str, record: TrackRecord | None
) -> Context:
    found = {"target": target, "record": record, "effects": find_effects(ranking.fit)}
    return _ranking_context(league, ranking) | found | {"season": None}


def sheet_context(league: League, sheet: Sheet, target: str | None) -> Context:
    context = _ranking_context(league, sheet.ranking)
    values = {key: value for key, value in context["values"].items() if key != "leader"}
    season = None if target else sheet.ranking.season
    return context | {"sheet": sheet, "target": target, "values": values, "season": season}


def overview_context(league: League, overview: Overview) -> Context:
    latest = overview.seasons[-1].ranking
    rate = _rates(league, latest)
    return {
        "overview": overview,
        "career_view": partial(career_view, overview.seasons, rate),
        "close": CLOSE,
        "very_likely": VERY_LIKELY,
        "ranking": latest,
        "rate": rate,
        "origin": latest.season.origin,
        "season": None,
    }


def _ranking_context(league: League, ranking: Ranking) -> Context:
    season, trust = ranking.season, Trust(ranking)
    rate = _rates(league, ranking)
    values: dict[str, Markup] = {
        "season": markup.as_text(season.name or ""),
        "through": markup.as_text(season.through or ""),
        "ranked": markup.fixed(ranking.count),
        "leader": markup.listing(p.name for p in ranking.top if p.rank == 1),
        "league_rate": rate(ranking.average),
        "half_signal": markup.fixed(trust.half_signal or math.nan),
    }
    return {
        "season": season,
        "origin": season.origin,
        "ranking": ranking,
        "trust": trust,
        "has_history": ranking.has_history,
        "very_likely": VERY_LIKELY,
        "rate": rate,
        "number": _number,
        "values": values,
    }


def _rates(league: League, ranking: Ranking) -> Rates:
    is_batting = league.read.words["statistic"] == "batting average"
    return Rates.of(ranking, league.settings.rates or ("batting" if is_batting else None))


def _number(value: float) -> Markup:
    """A value of the user's own column, to four digits and with no trailing zeros."""
    digits = np.format_float_positional(value, precision=4, fractional=False, trim="-")
    return Markup(digits.replace("-", "−"))
