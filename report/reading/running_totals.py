"""Season-to-date figures hold the earlier ones, so adding or scoring them counts play twice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from estimators.families import BINOMIAL
from report.errors import UserError
from report.reading.apply import Rows
from report.reading.questions import Doubt, Fault, Questions, flags
from report.season import Mask

_COUNTS = ["successes", "trials"]
_ENOUGH = 20


@dataclass(frozen=True)
class _Steps:
    """Each record that follows another of its player's, and that other."""

    columns: list[str]
    """Of the last file, where the later records are."""
    later: pd.DataFrame
    earlier: pd.DataFrame

    def hold(self, measure: str) -> Mask:
        """Whether each later record could include the earlier one."""
        made, tried = (self.later - self.earlier).to_numpy().T
        failed = tried - made * (measure == "proportion")
        return np.asarray((failed >= 0) & ((made >= 0) | (measure == "mean")))


def _steps(files: Sequence[Rows]) -> _Steps | None:
    data, test = files[0], files[-1]
    frame, columns = test.frame, _COUNTS
    if not data.reading.adds_up or not test.reading.adds_up:
        return None
    if test is not data:
        keys = ["player", "season"] if len(data.timeline) > 1 else ["player"]
        own = np.array([data.seasons.index(s) if s in data.seasons else -1 for s in test.seasons])
        players = frame.loc[frame.trials > 0].assign(season=lambda each: own[each.season])[keys]
        earlier = players.join(data.frame.groupby(keys, sort=False)[_COUNTS].sum(), on=keys)
    elif data.reading.has_test_trials:
        earlier, columns = frame[frame.test_trials > 0], ["test_successes", "test_trials"]
    elif "period" in frame:
        order = np.argsort(frame.period.to_numpy(), kind="stable")
        earlier = frame[_COUNTS].iloc[order].groupby(data.career[order], sort=False).shift()
    else:
        return None
    earlier = earlier[_COUNTS].dropna()
    return _Steps(columns, frame.loc[earlier.index, columns].set_axis(_COUNTS, axis=1), earlier)


def differenced(files: list[Rows]) -> list[Rows]:
    """Running totals as the play of each period by itself."""
    rows, steps = files[-1], _steps(files)
    if not steps:
        raise UserError(f"{rows.table.path}: --running-totals needs counts at two times or more.")
    frame = rows.frame.copy()
    frame.loc[steps.later.index, steps.columns] = (steps.later - steps.earlier).to_numpy()
    falls = np.sort(steps.later.index[~steps.hold(rows.reading.measure)])
    fault = Fault(falls, lambda row: f"the running total of {rows.names.text(row)!r} falls")
    questions = [*rows.questions, *[fault] * bool(len(falls))]
    return [*files[:-1], replace(rows, frame=frame, questions=questions)]


def check_running_totals(files: Sequence[Rows]) -> Questions:
    data, measure = files[0], files[0].reading.measure
    if "running_totals" in data.reading.settled or data.per_attempt or not (steps := _steps(files)):
        return
    if not len(steps.later) or steps.hold(measure).mean() < 0.98:
        return
    evident = measure == "proportion" and _too_alike(steps.later, steps.earlier)
    if len(files) == 1 and steps.columns == _COUNTS:
        grows = steps.later.trials > steps.earlier.trials
        rises = grows.groupby(pd.Series(data.career, data.at)[grows.index]).sum()
        # Separate records come in any order, so that k + 1 of them rise with the chance 1/(k + 1)!.
        surprise = special.gammaln(rises + 2).sum()
        steadily = rises.max() > 1 and steps.later.trials.sum() > 1.3 * steps.earlier.trials.sum()
        steadily |= (steps.later.trials > 1.4 * steps.earlier.trials).all()
        evident |= grows.mean() > 0.6 and surprise > np.log(20 if steadily else 500)
    if evident:
        cause = "its later counts seem to include the earlier ones, as running totals do"
        yield Doubt(cause, flags("running-totals", "yes", "no"))


def _too_alike(later: pd.DataFrame, earlier: pd.DataFrame) -> bool:
    """Rates far closer than separate attempts would leave them."""
    both = later + earlier
    noise = BINOMIAL.variance(both.successes / both.trials) * (
        1 / later.trials + 1 / earlier.trials
    )
    usable = (earlier.trials > 0) & (later.trials > earlier.trials) & (noise > 0)
    gap = later.successes / later.trials - earlier.successes / earlier.trials
    squares = (gap**2 / noise)[usable]
    # The squares average 1 or more for separate attempts, and this much if one holds the other.
    if_held = ((later.trials - earlier.trials) / both.trials)[usable].mean()
    is_rare = len(squares) >= _ENOUGH and special.chdtr(len(squares), squares.sum()) < 0.001
    return bool(is_rare and if_held / 3 < squares.mean() < 2 * if_held)
