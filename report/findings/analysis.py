"""Fit a season once, and gather everything that its report can say."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import estimators
from estimators import Fit
from estimators.evaluation.diagnostics import VarianceSplit, split_variance
from report.document.markup import RateFormat
from report.errors import UserError, quoted
from report.findings.coursework import Coursework, answer_lab
from report.findings.scoring import Scoring, judge
from report.findings.standings import Standings, rank_players
from report.fitting import League
from report.season import Season

Kind = Literal["coursework", "season"]
METHODS: dict[Kind, tuple[str, ...]] = {
    "coursework": estimators.LAB,
    "season": (*estimators.LAB, "auto"),
}
MIN_FITTED, MIN_SCORED = 4, 2


@dataclass(frozen=True)
class Analysis:
    season: Season
    kind: Kind
    fits: Mapping[str, Fit]
    split: VarianceSplit
    rate_format: RateFormat
    scoring: Scoring | None
    coursework: Coursework | None
    standings: Standings | None


def check_size(season: Season) -> None:
    files = quoted(season.origin.files)
    if (fitted := len(season.players)) < MIN_FITTED:
        raise UserError(f"{files}: too few players. A report needs {MIN_FITTED}, not {fitted}.")
    if 0 < season.scored < MIN_SCORED:
        raise UserError(f"{files}: too few players. Only one is in both halves.")


def fit_season(league: League, season: Season, kind: Kind) -> dict[str, Fit]:
    return {method: league.fit(season, method) for method in METHODS[kind]}


def analyse(league: League, season: Season, kind: Kind) -> Analysis:
    fits = fit_season(league, season, kind)
    counts = fits["mle"].counts
    split = split_variance(counts)
    rates = RateFormat.around(counts.rate.mean(), counts.rate.std(), as_percent=kind == "season")
    scoring = judge(season, fits) if season.scored else None
    coursework = standings = None
    if kind == "season":
        standings = rank_players(season, fits["auto"], smallest_gap=10.0**-rates.decimals)
    elif scoring:
        coursework = answer_lab(season, scoring, split, league.settings.formulas)
    return Analysis(season, kind, fits, split, rates, scoring, coursework, standings)
