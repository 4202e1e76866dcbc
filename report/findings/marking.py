"""The verdict on one function of a blank lab. The student's tests and `shrinkage mark` share it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import estimators
from estimators.checking import TOLERANCE
from estimators.counts import Counts, Floats
from report.errors import UserError
from report.findings.exercise import exercise_season, summed_loss
from report.fitting.answers import Answers, as_sentence
from report.reading import read_input
from report.settings import Settings

Verdict = Literal["agrees", "differs", "fails", "unwritten", "hangs", "crashes"]


@dataclass(frozen=True)
class AnswerKey:
    """One student's data, and our estimates from it."""

    counts: Counts
    held_out: Floats
    formulas: str
    estimates: Mapping[str, Floats]
    limits: Mapping[str, str]
    """By estimator, any floor or clip that acted on this data. The lab asks for neither."""

    def loss(self, method: str) -> float:
        return summed_loss(self.estimates[method], self.held_out)


@dataclass(frozen=True)
class Mark:
    """The verdict on one function."""

    verdict: Verdict
    message: str
    loss: float = math.nan
    """That of her estimates on her data, if she has any."""
    hint: str = ""
    """What would improve code that agrees."""
    matches_key: bool = False
    """Whether her estimates on her data are ours."""


def answer_key(settings: Settings) -> AnswerKey:
    """Read the data that these settings name, and fit the lab's six estimators to it."""
    season = exercise_season(read_input(settings))
    assert season.test_rate is not None
    fits = {
        method: estimators.fit(season.successes, season.trials, method, formulas=settings.formulas)
        for method in estimators.LAB
    }
    estimates = {method: fit.estimate for method, fit in fits.items()}
    limits = {method: limit for method, fit in fits.items() if (limit := _limit(fit))}
    return AnswerKey(season.counts, season.test_rate, settings.formulas, estimates, limits)


def _limit(fit: estimators.Fit) -> str:
    """What goes wrong with the lab's formula on this data, and what we do about it."""
    if fit.shrinkage.floored:
        quantity = "the factor" if "factor" in fit.parameters else "τ²"
        return (
            f"{quantity} comes out negative, which pushes the estimates past the mean and so "
            "reverses their order. Ours uses 0 in its place"
        )
    if not fit.shrinkage.clipped:
        return ""
    if fit.method in ("em2", "eb2"):
        return "a shrunken angle falls outside 0 to π/2. Ours clips it to that range"
    return "an estimate falls outside 0 to 1. Ours clips it to that range"


def mark_function(answers: Answers, method: str, key: AnswerKey) -> Mark:
    """Run her function on her own data, and compare it with ours there and on simulated data."""
    answer = answers.run(method, key.counts)
    if answer.estimate is None:
        return Mark("unwritten" if answer.state == "unwritten" else "fails", answer.problem)
    loss = summed_loss(answer.estimate, key.held_out)
    try:
        agreement = estimators.check(answers.function(method), method, key.formulas)
    except UserError as error:
        cause = "It runs on the lab's data, but must work for any successes and trials."
        return Mark("fails", f"{as_sentence(error)} {cause}", loss)
    if not agreement:
        return Mark("differs", agreement.message, loss)

    gap = abs(answer.estimate - key.estimates[method]).max()
    if gap <= TOLERANCE:
        return Mark("agrees", agreement.message, loss, agreement.hint, matches_key=True)
    if method in key.limits:
        hint = (
            f"Hint: on this data {key.limits[method]}. The lab does not ask for that, but it "
            "makes better sense, and it changes the loss."
        )
        return Mark("agrees", f"Your {method} agrees with ours. {hint}", loss, hint)
    return Mark(
        "differs",
        f"Your {method} agrees with ours on simulated data, but on the lab's data its estimates "
        f"are out by up to {gap:.2g}. Look for rounding, or for a case that it treats specially.",
        loss,
    )
