"""The names that the analyst's templates can use, and the values that a document can quote.

docs/seasons.md lists both. Users' stored templates rely on them, so add, but change none.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from markupsafe import Markup

from report.document import markup
from report.document.career_view import career_view
from report.document.context import analysis_context
from report.document.figures.labels import distinct_labels
from report.document.rates import Rates, Units, number
from report.findings.analysis import Analysis
from report.findings.changes import Changes
from report.findings.check import Check, TrackRecord
from report.findings.difficulty import find_difficulty, find_effects
from report.findings.overview import CLOSE, Overview
from report.findings.ranking import MAX_TABLE_ROWS, VERY_LIKELY, Entry, Ranking
from report.findings.sheet import Sheet
from report.findings.standings import Standings
from report.findings.trust import Trust

Context = dict[str, Any]
_TEAM_WIDTH, _NAME_AND_TEAM, _NAMED = 16, 36, 12
_NO_VALUE = markup.fixed(math.nan)


def season_context(ranking: Ranking, analysis: Analysis, changes: Sequence[Changes]) -> Context:
    """A season report's names: its ranking's, and those of the back-test on its halves."""
    own = _league_context(ranking)
    shared = analysis_context(analysis, "season", own["rate"])
    return (
        shared
        | own
        | {
            "season": analysis.season,
            "values": shared["values"] | own["values"],
            "changes": changes,
            "luck": own["trust"].luck,
            "difficulty": find_difficulty(own["ranking"]),
            "check": analysis.scoring and Check(analysis.scoring),
            "standings": Standings(ranking.league, analysis.season, analysis.fits["auto"]),
        }
    )


def projection_context(ranking: Ranking, target: str, record: TrackRecord | None) -> Context:
    """A projection's names. `target` is the season projected."""
    context = _league_context(ranking)
    context["values"] |= {
        "target": markup.as_text(target),
        "tested_seasons": markup.fixed(len(record.seasons) if record else 0),
        "relative_to_marcel": markup.fixed(record.relative if record else math.nan, 2),
    }
    return context | {"target": target, "record": record, "season": None}


def sheet_context(sheet: Sheet, target: str | None) -> Context:
    """A sheet's names. Its values name nobody who is not on it."""
    context = _context(sheet.ranking)
    context["values"] |= {"chosen": markup.fixed(len(sheet.rows))}
    season = None if target else sheet.ranking.season
    return context | {"sheet": sheet, "target": target, "season": season}


def overview_context(overview: Overview) -> Context:
    """The overview's names. Its ranking, and the values from that, are the last season's."""
    context = _league_context(replace(overview.seasons[-1].ranking, rank_intervals=True))
    context["values"] |= {
        "seasons": markup.fixed(len(overview.seasons)),
        "first_season": markup.as_text(overview.seasons[0].name or ""),
    }
    view = partial(career_view, overview.seasons, context["rate"])
    return context | {"overview": overview, "career_view": view, "close": CLOSE, "season": None}


def _context(ranking: Ranking) -> Context:
    ranking = Standings.of(ranking)
    season, trust, rate = ranking.season, Trust(ranking), Rates.of(ranking)
    units = Units(ranking, rate)
    values = {
        "season": markup.as_text(season.name or ""),
        "through": markup.as_text(season.through or ""),
        "statistic": markup.as_text(units.statistic),
        "ranked": markup.fixed(ranking.count),
        "qualified": markup.fixed(len(ranking.ranked)),
        "league_rate": rate(ranking.average),
        "half_signal": units.length(trust.half_signal) if trust.half_signal else _NO_VALUE,
    }
    return {
        "season": season,
        "origin": season.origin,
        "ranking": ranking,
        "trust": trust,
        "effects": find_effects(ranking),
        "has_history": ranking.has_history,
        "very_likely": VERY_LIKELY,
        "max_listed": MAX_TABLE_ROWS,
        "rate": rate,
        "units": units,
        "number": number,
        "shortened": partial(distinct_labels, width=_TEAM_WIDTH),
        "crowds_a_line": _crowds_a_line,
        "target": None,
        "values": values,
    }


def _league_context(ranking: Ranking) -> Context:
    """With the values that name players. The largest groups have a first and a last each."""
    context = _context(ranking)
    groups, rate = context["ranking"].groups, context["rate"]
    first = [player for each in groups[:_NAMED] for player in each.leaders]
    last = [player for each in groups[:_NAMED] for player in each.trailers]
    alone = len(groups) == 1
    context["values"] |= {
        "leader": _names(first),
        "leader_estimate": rate(first[0].estimate) if alone and first else _NO_VALUE,
        "leader_chance": markup.chance(first[0].chance_best) if alone and first else _NO_VALUE,
        "last": _names(last),
        "last_estimate": rate(last[0].estimate) if alone and last else _NO_VALUE,
        "above_average": markup.fixed(context["ranking"].clearly(+1, 0)[1]),
        "below_average": markup.fixed(context["ranking"].clearly(-1, 0)[1]),
    }
    return context


def _crowds_a_line(players: Sequence[Entry]) -> bool:
    """Whether most of these names are too long to share a printed line with their teams."""
    lengths = [len(each.name) + min(len(each.team or ""), _TEAM_WIDTH) for each in players]
    return sum(length > _NAME_AND_TEAM for length in lengths) > len(lengths) / 2


def _names(players: Sequence[Entry]) -> Markup:
    return markup.listing((player.name for player in players), _NAMED) if players else _NO_VALUE
