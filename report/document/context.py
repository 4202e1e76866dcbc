"""The names that templates can use, and the values that a user's own text can quote.

docs/templates.md lists both. Users' stored templates rely on them, so add, but change none.
"""

import math
from collections.abc import Mapping
from functools import cache, partial
from statistics import median_low
from typing import Any

from markupsafe import Markup

from report.document import markup
from report.document.library_code import lab_code
from report.document.markup import LossFormat, RateFormat
from report.findings.analysis import Analysis
from report.findings.coursework import Coursework, answer_lab
from report.findings.scoring import Scoring
from report.fitting import League
from report.reading.plain_csv import plain_files


def analysis_context(analysis: Analysis, kind: str, rate: RateFormat) -> dict[str, Any]:
    """What every report on one season has."""
    return _context(analysis, kind, rate, LossFormat.separating(_losses(analysis)))


def coursework_context(analysis: Analysis, league: League) -> dict[str, Any]:
    coursework = answer_lab(league, analysis)
    raw = analysis.fits["mle"].estimate
    rate = RateFormat.around(raw.mean(), raw.std(), as_percent=False)
    loss = LossFormat.separating([*_losses(analysis), coursework.efron_morris.centred_loss])
    context = _context(analysis, "coursework", rate, loss)
    context["values"] |= _coursework_values(coursework, loss)
    return context | {
        "coursework": coursework,
        "plain_files": cache(partial(plain_files, analysis.season, league.read.paths)),
        "lab_code": lab_code,
    }


def _losses(analysis: Analysis) -> list[float]:
    return [score.sse for score in analysis.scoring.scores.values()] if analysis.scoring else []


def _context(analysis: Analysis, kind: str, rate: RateFormat, loss: LossFormat) -> dict[str, Any]:
    season = analysis.season
    middle_mse = median_low(_losses(analysis) or [0]) / max(season.scored, 1)
    context = {
        "kind": kind,
        "season": season,
        "origin": season.origin,
        "fitted": len(season.players),
        "scored": season.scored,
        "raw": analysis.fits["mle"].estimate,
        "rates": analysis.rates,
        "trials": analysis.trials,
        "fits": analysis.fits,
        "limits": analysis.limits,
        "split": analysis.split,
        "scoring": analysis.scoring,
        "coursework": None,
        "standings": None,
        "rate": rate,
        "rate_format": rate,
        "loss": loss,
        "mse": LossFormat(markup.decimals_for(middle_mse, 3)),
        "ratio": LossFormat(3, digits=2),
        "variance": partial(markup.significant, digits=3),
    }
    values = _first_half_values(analysis, context)
    if analysis.scoring:
        values |= _scoring_values(analysis.scoring, context)
    return context | {"values": values}


def _first_half_values(analysis: Analysis, formats: Mapping[str, Any]) -> dict[str, Markup]:
    split, variance = analysis.split, formats["variance"]
    return {
        "season": markup.as_text(analysis.season.name or ""),
        "players": markup.fixed(len(analysis.season.players)),
        "scored": markup.fixed(analysis.season.scored),
        "mean_rate": formats["rate"](analysis.rates.mean),
        "total_variance": variance(split.total),
        "noise_variance": variance(split.noise),
        "talent_variance": variance(split.talent),
        "predicted_gap": variance(split.predicted_gap),
        "break_even": markup.fixed(split.break_even if split.talent else math.nan),
        **{f"weight.{m}": markup.fixed(fit.weight.mean(), 3) for m, fit in analysis.fits.items()},
    }


def _scoring_values(scoring: Scoring, formats: Mapping[str, Any]) -> dict[str, Markup]:
    values = {
        "best": markup.listing(scoring.fits[method].label for method in scoring.leaders),
        "observed_gap": formats["variance"](scoring.observed_gap),
        "unpredictable": markup.significant(scoring.unpredictable, 2),
        "p_mle_vs_mean": markup.p_value(scoring.comparisons["mle", "mean"].p_value),
    }
    tests, nothing = scoring.against_best, Markup(markup.NO_VALUE)
    for method, score in scoring.scores.items():
        test, line = tests.get(method), scoring.trends.get(method)
        values[f"loss.{method}"] = formats["loss"](score.sse)
        values[f"mse.{method}"] = formats["mse"](score.mse)
        values[f"relative.{method}"] = formats["ratio"](score.relative_to_mle)
        values[f"rank.{method}"] = markup.fixed(scoring.ranks[method])
        values[f"p_vs_best.{method}"] = markup.p_value(test.p_adjusted) if test else nothing
        values[f"slope.{method}"] = markup.fixed(line.slope, 2) if line else nothing
    return values


def _coursework_values(coursework: Coursework, loss: LossFormat) -> dict[str, Markup]:
    return {
        "james_stein_loss": loss(coursework.efron_morris.centred_loss),
        **{f"closer.{m}": markup.fixed(count) for m, count in coursework.duel.closer.items()},
        **{f"moved_away.{m}": markup.fixed(count) for m, count in coursework.moved_away.items()},
    }
