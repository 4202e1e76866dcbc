"""The values that a user's own text can quote as `{{< var NAME >}}`, printed as the report does.

docs/templates.md lists them. Users' documents rely on their names.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median_low

from markupsafe import Markup

from report.document import markup
from report.document.markup import LossFormat
from report.findings.analysis import Analysis
from report.findings.coursework import Coursework
from report.findings.exercise import Exercise
from report.findings.scoring import Scoring
from report.findings.stein import Stein
from report.reading.season import Season

Format = Callable[[float], Markup]
Values = dict[str, Markup]


@dataclass(frozen=True)
class Formats:
    """How one report prints each sort of number that compares estimators."""

    loss: Format
    mse: Format
    ratio: Format
    variance: Format

    @classmethod
    def for_losses(
        cls, losses: Sequence[float], scored: int, also: float | None = None
    ) -> "Formats":
        """Formats in which unequal summed losses, and any one `also`, never print alike."""
        middle_mse = median_low(losses) / scored if losses else 0
        return cls(
            loss=LossFormat.separating(losses if also is None else [*losses, also]),
            mse=LossFormat(markup.decimals_for(middle_mse, 3)),
            ratio=LossFormat(3, digits=2),
            variance=markup.significant,
        )


def of_season(season: Season) -> Values:
    """Those that every report on one season has."""
    return {
        "season": markup.as_text(season.name or ""),
        "players": markup.fixed(len(season.players)),
        "scored": markup.fixed(season.scored),
    }


def of_analysis(analysis: Analysis, rate: Format, formats: Formats) -> Values:
    """Those of the fits to the first half, and of their scores if there is a second."""
    split, fits = analysis.split, analysis.fits
    values = {
        "mean_rate": rate(analysis.rates.mean),
        "total_variance": formats.variance(split.total),
        "noise_variance": formats.variance(split.noise),
        "talent_variance": formats.variance(split.talent),
        "predicted_gap": formats.variance(split.predicted_gap),
        "break_even": markup.fixed(split.break_even if split.talent else math.nan),
        **{f"weight.{method}": markup.fixed(fit.weight.mean(), 3) for method, fit in fits.items()},
    }
    return values | (_of_scoring(analysis.scoring, formats) if analysis.scoring else {})


def _of_scoring(scoring: Scoring, formats: Formats) -> Values:
    values = {
        "best": markup.listing(scoring.labels[method] for method in scoring.leaders),
        "observed_gap": formats.variance(scoring.observed_gap),
        "unpredictable": markup.significant(scoring.unpredictable, 2),
        "p_mle_vs_mean": markup.p_value(scoring.comparisons["mle", "mean"].p_value),
    }
    tests = scoring.against_best
    undefined = markup.fixed(math.nan)
    for method, score in scoring.scores.items():
        test = tests.get(method)
        line = scoring.trends.get(method)
        values[f"loss.{method}"] = formats.loss(score.sse)
        values[f"mse.{method}"] = formats.mse(score.mse)
        values[f"relative.{method}"] = formats.ratio(score.relative_to_mle)
        values[f"rank.{method}"] = markup.fixed(scoring.ranks[method])
        values[f"p_vs_best.{method}"] = markup.p_value(test.p_adjusted) if test else undefined
        values[f"slope.{method}"] = markup.fixed(line.slope, 2) if line else undefined
    return values


def of_coursework(coursework: Coursework, formats: Formats) -> Values:
    """Those that only the finished lab has."""
    return {
        "best_weight": markup.fixed(coursework.best_weight, 3),
        "james_stein_loss": formats.loss(coursework.efron_morris.centred_loss),
        **{f"closer.{m}": markup.fixed(count) for m, count in coursework.duel.closer.items()},
        **{f"moved_away.{m}": markup.fixed(count) for m, count in coursework.moved_away.items()},
    }


def of_exercise(exercise: Exercise) -> Values:
    """Those of the student's functions. One that she has not got yet prints as a reminder."""
    losses = exercise.losses
    formats = Formats.for_losses(losses["sse"].tolist(), exercise.season.scored)
    columns: dict[str, tuple[str, Format]] = {
        "loss": ("sse", formats.loss),
        "mse": ("mse", formats.mse),
        "relative": ("relative_to_mle", formats.ratio),
        "rank": ("rank", markup.fixed),
    }
    leaders = [exercise.labels[method] for method in exercise.leaders]
    values = {"best": markup.listing(leaders or ["[no function runs yet]"])}
    for method, answer in exercise.answers.items():
        state = "is not written" if answer.state == "unwritten" else "fails"
        reminder = markup.printed(markup.as_text(f"[{method} {state}]"), math.nan)
        for name, (column, show) in columns.items():
            number = losses[column].get(method)
            values[f"{name}.{method}"] = reminder if number is None else show(number)
    return values


def of_stein(stein: Stein, rate: Format) -> Values:
    """Those of James–Stein with Brown's centre."""
    return {
        "stein.factor": markup.fixed(stein.fit.factor, 3),
        "stein.centre": rate(stein.centre),
        "stein.sum_of_squares": markup.significant(stein.fit.sum_of_squares, 4),
    }
