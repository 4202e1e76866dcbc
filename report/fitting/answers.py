"""Run the six functions that a student writes in a blank lab's answers.py."""

from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from estimators.counts import Counts, Floats
from estimators.methods.own import BadEstimates, RateFunction, returned_rates
from report.errors import UserError
from report.fitting.own import load_module, running
from report.settings import ANSWERS


@dataclass(frozen=True)
class Answer:
    """What came of calling one of the student's functions."""

    state: Literal["runs", "unwritten", "fails"]
    estimate: Floats | None = None
    """A finite number for each player, if it runs. It may lie outside [0, 1]."""
    problem: str = ""
    """Why there is no estimate, as a sentence."""


class Answers:
    """The answers.py of the current folder, loaded once. No mistake in it raises an error."""

    def __init__(self) -> None:
        self._module: ModuleType | None = None
        self._problem = f"There is no {ANSWERS} in the project's folder."
        if Path(ANSWERS).is_file():
            try:
                self._module = load_module(Path(ANSWERS))
            except UserError as error:
                self._problem = as_sentence(error)

    def function(self, method: str) -> RateFunction:
        """Her function of this name. What it raises becomes a `UserError` that gives the line."""

        def call(successes: Floats, trials: Floats) -> ArrayLike:
            with running(ANSWERS, method):
                rates: ArrayLike = getattr(self._module, method)(successes, trials)
            return rates

        call.__name__ = method
        return call

    def run(self, method: str, counts: Counts) -> Answer:
        """Call her function of this name on a first half."""
        if self._module is None:
            return Answer("fails", problem=self._problem)
        if not hasattr(self._module, method):
            return Answer("unwritten", problem=f"{ANSWERS} has no function {method}.")
        try:
            estimate = returned_rates(self.function(method), method, counts)
        except (UserError, BadEstimates) as error:
            if isinstance(error.__cause__, NotImplementedError):
                return Answer("unwritten", problem=f"{method} is not written yet.")
            return Answer("fails", problem=as_sentence(error))
        if not np.isfinite(estimate).all():
            return Answer("fails", problem=_not_finite(method, estimate, counts))
        return Answer("runs", estimate)


def as_sentence(error: Exception) -> str:
    """An error's message, ending in one full stop."""
    return str(error).rstrip(" .") + "."


def _not_finite(method: str, estimate: Floats, counts: Counts) -> str:
    positions = np.flatnonzero(~np.isfinite(estimate))
    problem = f"{method} returned NaN or infinity for {len(positions):,} of {len(counts):,} players"
    # One bad angle spoils every estimate, by way of their mean.
    if method in ("em2", "eb2") and (counts.successes == counts.trials).any():
        return f"{problem}. Some never miss, so check that the arcsine's argument is at most 1."
    return f"{problem}."
