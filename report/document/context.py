"""What the templates, and the user's commentary, can refer to."""

import inspect
import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from markupsafe import Markup

from estimators import METHODS, normal_prior, scales, stein
from estimators.methods import lab
from report.document import markup
from report.findings.analysis import Analysis

_LAB_CODE = (
    lab.Formulas,
    lab.mle,
    lab.mean,
    lab.efron_morris,
    lab.empirical_bayes,
    lab.em1,
    lab.em2,
    lab.eb1,
    lab.eb2,
    stein.shrink,
    stein.shrink_by_sum_of_squares,
    normal_prior.posterior_mean,
    scales.rate_scale,
    scales.arcsine_scale,
    scales.arcsine,
    scales.Scale.to_rate,
)
LABELS = {name: method.label for name, method in METHODS.items()}


def season_context(analysis: Analysis) -> dict[str, Any]:
    scores = analysis.scoring.scores.values() if analysis.scoring else []
    losses = [score.sse for score in scores] or [0.0]
    split = analysis.split
    context = {
        **vars(analysis),
        "origin": analysis.season.origin,
        "fitted": len(analysis.season.players),
        "scored": analysis.season.scored,
        "raw": analysis.fits["mle"].estimate,
        "rate": analysis.rate_format,
        # Numbers that are read against each other get the same decimals.
        "loss": partial(markup.fixed, decimals=_separating_decimals(losses)),
        "mse": partial(markup.fixed, decimals=markup.decimals_for(_mean(losses, analysis), 3)),
        "variance": partial(markup.fixed, decimals=markup.decimals_for(split.noise, 3)),
        "lab_code": _lab_code,
    }
    return context | {"values": _quotable(analysis, context)}


def _mean(losses: list[float], analysis: Analysis) -> float:
    return min(filter(None, losses), default=0) / max(analysis.season.scored, 1)


def _separating_decimals(losses: list[float]) -> int:
    """Four significant digits, and up to seven if that is what it takes to show the ranking."""
    fewest = markup.decimals_for(max(losses), 4)
    distinct = len({round(loss, fewest + 3) for loss in losses})
    return next(
        d for d in range(fewest, fewest + 4) if len({round(x, d) for x in losses}) >= distinct
    )


def _lab_code() -> Markup:
    sources = (inspect.cleandoc("\n" + inspect.getsource(function)) for function in _LAB_CODE)
    constants = (f"# {name}: {formulas}" for name, formulas in lab.FORMULAS.items())
    return Markup("\n".join(constants) + "\n\n" + "\n\n".join(sources))


def _quotable(analysis: Analysis, formats: Mapping[str, Any]) -> dict[str, Markup]:
    """The values that commentary can quote, as the report prints them."""
    split, scoring, rate = analysis.split, analysis.scoring, analysis.rate_format
    values = {
        "season": markup.as_text(analysis.season.name or ""),
        "players": markup.fixed(len(analysis.season.players)),
        "scored": markup.fixed(analysis.season.scored),
        "mean_rate": rate(analysis.fits["mean"].parameters["centre"]),
        "noise_variance": formats["variance"](split.noise),
        "talent_variance": formats["variance"](split.talent),
        "predicted_gap": formats["variance"](split.predicted_gap),
        "break_even": markup.fixed(split.break_even if split.talent else math.nan),
    }
    for method, fit in analysis.fits.items():
        values[f"weight.{method}"] = markup.fixed(fit.weight.mean(), 3)
    if scoring:
        values["best"] = markup.listing(LABELS[method] for method in scoring.leaders)
        values["observed_gap"] = formats["variance"](scoring.observed_gap)
        values["p_mle_vs_mean"] = markup.p_value(scoring.comparisons["mle", "mean"].p_value)
        for method, score in scoring.scores.items():
            values[f"loss.{method}"] = formats["loss"](score.sse)
            values[f"mse.{method}"] = formats["mse"](score.mse)
            values[f"relative.{method}"] = markup.fixed(score.relative_to_mle, 3)
            values[f"rank.{method}"] = markup.fixed(scoring.ranks[method])
    return values
