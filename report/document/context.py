"""The template contexts of the lab, the blank lab and the James–Stein report.

A context holds the names that templates can use. Its `values` are what a user's own text can
quote. docs/templates.md lists those, and users' documents rely on them.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import median_low
from typing import Any

from markupsafe import Markup

from report.document import markup
from report.document.figures.methods import MAX_PULLS
from report.document.listing import code_block, find_listing
from report.document.markup import LossFormat, RateFormat
from report.findings.analysis import Analysis, Spread
from report.findings.coursework import Coursework, answer_lab
from report.findings.exercise import Exercise
from report.findings.scoring import Scoring
from report.findings.stein import Stein
from report.fitting import League
from report.reading.season import Season
from report.settings import ANSWERS

_RATIO = LossFormat(3, digits=2)


@dataclass(frozen=True)
class Edition:
    """How the formulas of one edition of the lab are printed."""

    constant: Markup
    """The numerator in the Efron–Morris factor, which reads the same in LaTeX and Python."""
    arcsine: Markup
    """The transform, in LaTeX."""
    ratio: Markup
    """What is under the transform's root, in Python."""
    offsets: str


EDITIONS = {
    "typeset": Edition(
        Markup("K - 1"),
        Markup(r"\arcsin \sqrt{\frac{H_i + 3/8}{N_i + 3/4}}"),
        Markup("(H + 3 / 8) / (N + 3 / 4)"),
        "3/8 and 3/4",
    ),
    "handout": Edition(
        Markup("K + 1"),
        Markup(r"\arcsin \sqrt{\min \left(1, \frac{H_i + 1/2}{N_i + 1/4} \right)}"),
        Markup("(H + 1 / 2) / (N + 1 / 4)"),
        "1/2 and 1/4",
    ),
}


def coursework_context(analysis: Analysis, league: League) -> dict[str, Any]:
    """The template context of the finished lab, apart from its parts on James–Stein."""
    coursework = answer_lab(league, analysis)
    rate, centred_loss = _rate_format(analysis.season), coursework.efron_morris.centred_loss
    context = analysis_context(analysis, "coursework", rate, centred_loss)
    context["values"] |= _coursework_values(coursework, context["loss"])
    return context | {
        "coursework": coursework,
        "edition": EDITIONS[league.settings.formulas],
        "other_edition": EDITIONS[coursework.other_formulas.name],
        "with_margin": _with_margin,
        "listing": cache(partial(find_listing, league, analysis.season)),
    }


def exercise_context(exercise: Exercise, league: League) -> dict[str, Any]:
    """The template context of the blank lab. Its values come from the student's functions."""
    context = _season_context(exercise.season, _rate_format(exercise.season))
    context["values"] |= _exercise_values(exercise)
    return context | {
        "kind": "exercise",
        "exercise": exercise,
        "edition": EDITIONS[league.settings.formulas],
        "statistic": _statistic(exercise.season, league),
        "answers_code": code_block(Path(ANSWERS)),
    }


def stein_context(stein: Stein, league: League) -> dict[str, Any]:
    """What the parts on James–Stein need. The lab's report has these too."""
    season, rate = stein.season, _rate_format(stein.season)
    context = _season_context(season, rate)
    context["values"] |= {
        "stein.factor": markup.fixed(stein.fit.factor, 3),
        "stein.centre": rate(stein.centre),
        "stein.sum_of_squares": markup.significant(stein.fit.sum_of_squares, 4),
    }
    return context | {
        "kind": "stein",
        "stein": stein,
        "statistic": _statistic(season, league),
        "pull": partial(_pull, decimals=rate.decimals),
        "max_pulls": MAX_PULLS,
    }


def _pull(player: Any, decimals: int) -> Markup:
    """A row's estimate less its raw rate, as the two are printed, so that the row adds up."""
    difference = round(player.estimate, decimals) - round(player.raw, decimals)
    return markup.fixed(difference, decimals, sign=True)


def _with_margin(gap: float, margin: float) -> Markup:
    """Such as "0.023 ± 0.019", with enough digits to show which of the two is larger."""
    digits = 2
    while digits < 6 and markup.significant(gap, digits) == markup.significant(margin, digits):
        digits += 1
    return Markup("\u00a0±\u00a0").join(markup.significant(x, digits) for x in (gap, margin))


def _rate_format(season: Season) -> RateFormat:
    raw = season.counts.rate
    if season.measure == "proportion":
        return RateFormat.around(raw.mean(), raw.std(), as_percent=False)
    spread = raw.std() if not Spread.of(raw).alike else raw.mean()
    return RateFormat(as_percent=False, decimals=markup.decimals_for(spread, 3))


def _statistic(season: Season, league: League) -> str:
    """What the report calls the number that is estimated."""
    words = league.read.words
    usual = {"proportion": f"{words['success']} rate", "effect": "value"}
    return words["statistic"] or usual.get(season.measure, season.measure)


def _season_context(season: Season, rate: RateFormat) -> dict[str, Any]:
    return {
        "season": season,
        "origin": season.origin,
        "fitted": len(season.players),
        "scored": season.scored,
        "rate": rate,
        "rate_format": rate,
        "values": {
            "season": markup.as_text(season.name or ""),
            "players": markup.fixed(len(season.players)),
            "scored": markup.fixed(season.scored),
        },
    }


def analysis_context(
    analysis: Analysis, kind: str, rate: RateFormat, *more_losses: float
) -> dict[str, Any]:
    """What every report on one season has. Unequal losses, these too, never print alike."""
    season = analysis.season
    losses = [score.sse for score in analysis.scoring.scores.values()] if analysis.scoring else []
    context: dict[str, Any] = _season_context(season, rate) | {
        "kind": kind,
        "raw": analysis.fits["mle"].estimate,
        "rates": analysis.rates,
        "trials": analysis.trials,
        "fits": analysis.fits,
        "split": analysis.split,
        "scoring": analysis.scoring,
        "coursework": None,
        "standings": None,
        "loss": LossFormat.separating([*losses, *more_losses]),
        "mse": _mse_format([loss / season.scored for loss in losses]),
        "ratio": _RATIO,
        "variance": partial(markup.significant, digits=3),
    }
    context["values"] |= _first_half_values(analysis, context)
    if analysis.scoring:
        context["values"] |= _scoring_values(analysis.scoring, context)
    return context


def _first_half_values(analysis: Analysis, formats: Mapping[str, Any]) -> dict[str, Markup]:
    split, variance = analysis.split, formats["variance"]
    return {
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
    tests, nothing = scoring.against_best, markup.fixed(math.nan)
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
        "best_weight": markup.fixed(coursework.best_weight, 3),
        "james_stein_loss": loss(coursework.efron_morris.centred_loss),
        **{f"closer.{m}": markup.fixed(count) for m, count in coursework.duel.closer.items()},
        **{f"moved_away.{m}": markup.fixed(count) for m, count in coursework.moved_away.items()},
    }


def _exercise_values(exercise: Exercise) -> dict[str, Markup]:
    losses = exercise.losses
    formats: dict[str, tuple[str, Callable[[float], Markup]]] = {
        "loss": ("sse", LossFormat.separating(losses["sse"].tolist())),
        "mse": ("mse", _mse_format(losses["mse"].tolist())),
        "relative": ("relative_to_mle", _RATIO),
        "rank": ("rank", markup.fixed),
    }
    leaders = [exercise.labels[method] for method in exercise.leaders]
    values = {"best": markup.listing(leaders or ["[no function runs yet]"])}
    for method, answer in exercise.answers.items():
        state = "is not written" if answer.state == "unwritten" else "fails"
        absent = markup.printed(markup.as_text(f"[{method} {state}]"), math.nan)
        for name, (column, show) in formats.items():
            found = losses[column].get(method)
            values[f"{name}.{method}"] = absent if found is None else show(found)
    return values


def _mse_format(errors: Sequence[float]) -> LossFormat:
    """Three digits of the middle one of these mean squared errors."""
    return LossFormat(markup.decimals_for(median_low(errors or [0]), 3))
