"""What a blank lab shows: the losses of the student's own functions, and nothing of ours."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from estimators import LAB, METHODS
from estimators.counts import Floats
from estimators.evaluation.diagnostics import ROUNDING
from estimators.evaluation.losses import ranks, ratio
from report.errors import UserError, quoted
from report.findings.analysis import check_size
from report.fitting.answers import Answer
from report.reading.season import Failure, Input, Season


def exercise_season(read: Input) -> Season:
    """The one season that an exercise is set on. Data that cannot be one is the user's error."""
    if len(read.seasons) > 1:
        names = quoted(each.name or "" for each in read.seasons)
        raise UserError(
            f"A blank lab takes one season, and this data has {names}. "
            "Choose one with the setting `season`, or with `init --season`."
        )
    season = read.seasons[0]
    if isinstance(season, Failure):
        raise UserError(str(season))
    if season.measure != "proportion":
        raise UserError("A blank lab takes successes in trials, which this data does not have.")
    if not season.scored:
        raise UserError("A blank lab needs a second half to score against. Name it as `test`.")
    check_size(season)
    return season


def summed_loss(estimate: Floats, held_out: Floats) -> float:
    """The lab's loss. Unlike `estimators.score`, it takes estimates that are not possible rates."""
    return float(np.nansum((estimate - held_out) ** 2))


@dataclass(frozen=True)
class Exercise:
    """The student's six answers on one season."""

    season: Season
    answers: Mapping[str, Answer]

    @property
    def labels(self) -> dict[str, str]:
        return {method: METHODS[method].label for method in LAB}

    @property
    def held_out(self) -> Floats:
        assert self.season.test_rate is not None
        return self.season.test_rate

    @property
    def predictions(self) -> dict[str, Floats]:
        """The estimates of each function that runs."""
        answers = self.answers.items()
        return {method: each.estimate for method, each in answers if each.estimate is not None}

    @cached_property
    def losses(self) -> pd.DataFrame:
        """A row for each function that runs, with its `sse`, `mse`, `rank` and ratio to the MLE."""
        sse = pd.Series(
            {method: summed_loss(each, self.held_out) for method, each in self.predictions.items()},
            dtype=float,
        )
        columns = {
            "sse": sse,
            "mse": sse / self.season.scored,
            "relative_to_mle": [ratio(loss, sse.get("mle", np.nan)) for loss in sse],
            "rank": ranks(sse),
        }
        return pd.DataFrame(columns).rename_axis("estimator")

    @property
    def leaders(self) -> list[str]:
        """Those with the lowest loss, among the functions that run."""
        return list(self.losses.index[self.losses["rank"] == 1])

    @property
    def unwritten(self) -> list[str]:
        return [method for method, each in self.answers.items() if each.state == "unwritten"]

    @property
    def failures(self) -> list[str]:
        """Why functions fail. A fault that stops all six, such as a syntax error, stands once."""
        problems = (each.problem for each in self.answers.values() if each.state == "fails")
        return list(dict.fromkeys(problems))

    @property
    def missing(self) -> list[str]:
        """The functions that gave no estimates."""
        return [method for method in self.answers if method not in self.predictions]

    @property
    def reversed(self) -> list[str]:
        """The functions whose estimates fall as the raw rates rise, as with a negative weight."""
        deviations = self.season.counts.rate - self.season.counts.rate.mean()
        covariances = {
            method: np.mean(deviations * (estimate - estimate.mean()))
            for method, estimate in self.predictions.items()
        }
        return [method for method, covariance in covariances.items() if covariance < -ROUNDING]

    @property
    def impossible(self) -> dict[str, int]:
        """For each function that predicts rates outside [0, 1], how many it predicts."""
        counts = {
            method: int(np.count_nonzero((estimate < -ROUNDING) | (estimate > 1 + ROUNDING)))
            for method, estimate in self.predictions.items()
        }
        return {method: count for method, count in counts.items() if count}
