"""The template contexts of the finished lab, the blank lab and the James–Stein report.

A template context holds the names that a report's templates can use: its findings, the functions
that print its numbers, and under `values` what a user's own text can quote.
"""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from report.document import markup, values
from report.document.figures.methods import MAX_PULLS
from report.document.listing import code_block, find_listing
from report.document.markup import RateFormat
from report.document.values import Formats
from report.findings.analysis import Analysis, Range
from report.findings.coursework import answer_lab
from report.findings.exercise import Exercise
from report.findings.stein import Stein
from report.fitting import League
from report.reading.season import Season
from report.settings import ANSWERS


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


def coursework_context(analysis: Analysis, stein: Stein, league: League) -> dict[str, Any]:
    """The template context of the finished lab, which can place the parts on James–Stein too."""
    coursework = answer_lab(league, analysis)
    formats = _formats(analysis, also=coursework.efron_morris.centred_loss)
    context = stein_context(stein, league)
    context["values"] |= values.of_analysis(analysis, context["rate"], formats)
    context["values"] |= values.of_coursework(coursework, formats)
    return context | {
        "coursework": coursework,
        "fits": analysis.fits,
        "scoring": analysis.scoring,
        "split": analysis.split,
        "rates": analysis.rates,
        "trials": analysis.trials,
        "edition": EDITIONS[league.settings.formulas],
        "other_edition": EDITIONS[coursework.other_formulas.name],
        "listing": cache(partial(find_listing, league, analysis.season)),
        "loss": formats.loss,
        "mse": formats.mse,
        "ratio": formats.ratio,
        "variance": formats.variance,
        "with_margin": _with_margin,
    }


def exercise_context(exercise: Exercise, league: League) -> dict[str, Any]:
    """The template context of the blank lab. Its values come from the student's functions."""
    context = _season_context(exercise.season, league)
    context["values"] |= values.of_exercise(exercise)
    return context | {
        "exercise": exercise,
        "edition": EDITIONS[league.settings.formulas],
        "answers_code": code_block(Path(ANSWERS)),
    }


def stein_context(stein: Stein, league: League) -> dict[str, Any]:
    """The template context of the James–Stein report."""
    context = _season_context(stein.season, league)
    context["values"] |= values.of_stein(stein, context["rate"])
    return context | {
        "stein": stein,
        "pull": partial(_pull, decimals=context["rate"].decimals),
        "max_pulls": MAX_PULLS,
    }


def lab_values(analysis: Analysis, rate: RateFormat) -> values.Values:
    """The lab's values, for another kind of report on the same season."""
    found = values.of_analysis(analysis, rate, _formats(analysis))
    return values.of_season(analysis.season) | found


def _season_context(season: Season, league: League) -> dict[str, Any]:
    return {
        "season": season,
        "origin": season.origin,
        "fitted": len(season.players),
        "scored": season.scored,
        "statistic": _statistic(season, league),
        "rate": _rate_format(season),
        "values": values.of_season(season),
    }


def _formats(analysis: Analysis, also: float | None = None) -> Formats:
    scores = analysis.scoring.scores.values() if analysis.scoring else ()
    return Formats.for_losses([score.sse for score in scores], analysis.season.scored, also)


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
        return RateFormat.around(raw.mean(), raw.std())
    spread = raw.std() if not Range.of(raw).alike else raw.mean()
    return RateFormat(as_percent=False, decimals=markup.decimals_for(spread, 3))


def _statistic(season: Season, league: League) -> str:
    """What the report calls the number that is estimated."""
    words = league.read.words
    usual = {"proportion": f"{words['success']} rate", "effect": "value"}
    return words["statistic"] or usual.get(season.measure, season.measure)
