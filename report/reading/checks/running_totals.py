"""Season-to-date figures hold the earlier ones, so adding them up would count play twice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from estimators.families import BINOMIAL
from report.errors import UserError
from report.reading.faults import Fault, Problems
from report.reading.questions import Question, offer_each
from report.reading.rows import Rows
from report.reading.season import Mask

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
        """Say whether each later record could include the earlier one."""
        made, tried = (self.later - self.earlier).to_numpy().T
        failed = tried - made if measure == "proportion" else tried
        return np.asarray((failed >= 0) & ((made >= 0) | (measure == "mean")))


def _steps(files: Sequence[Rows]) -> _Steps | None:
    """Pair each record with the one from the file, the half or the period before it."""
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
        earlier = frame[frame.test_trials > 0]
        columns = ["test_successes", "test_trials"]
    elif "period" in frame:
        order = np.argsort(frame.period.to_numpy(), kind="stable")
        earlier = frame[_COUNTS].iloc[order].groupby(data.entrant[order], sort=False).shift()
    else:
        return None
    earlier = earlier[_COUNTS].dropna()
    return _Steps(columns, frame.loc[earlier.index, columns].set_axis(_COUNTS, axis=1), earlier)


def differenced(files: list[Rows]) -> list[Rows]:
    """Turn running totals into the play of each period by itself."""
    rows = files[-1]
    steps = _steps(files)
    if not steps:
        raise UserError(f"{rows.table.path}: --running-totals needs counts at two times or more.")
    frame = rows.frame.copy()
    frame.loc[steps.later.index, steps.columns] = (steps.later - steps.earlier).to_numpy()
    falls = np.sort(steps.later.index[~steps.hold(rows.reading.measure)])
    fault = Fault(falls, lambda row: f"the running total of {rows.names.iloc[row]!r} falls")
    problems = [*rows.problems, fault] if len(falls) else rows.problems
    return [*files[:-1], replace(rows, frame=frame, problems=problems)]


def check_running_totals(files: Sequence[Rows]) -> Problems:
    """Ask if later counts seem to include the earlier ones."""
    data, measure = files[0], files[0].reading.measure
    if "running_totals" in data.reading.settled or data.per_attempt or not (steps := _steps(files)):
        return
    if not len(steps.later) or steps.hold(measure).mean() < 0.98:
        return
    too_alike = measure == "proportion" and _too_alike(steps.later, steps.earlier)
    by_period = len(files) == 1 and steps.columns == _COUNTS
    if too_alike or (by_period and _grow_beyond_chance(data, steps)):
        cause = "its later counts seem to include the earlier ones, as running totals do"
        meanings = {"yes": "they do", "no": "each row is new play"}
        yield Question(cause, offer_each("running-totals", meanings))


def _grow_beyond_chance(rows: Rows, steps: _Steps) -> bool:
    later, earlier = steps.later.trials, steps.earlier.trials
    grows = later > earlier
    rises = grows.groupby(pd.Series(rows.entrant, rows.at)[grows.index]).sum()
    # Separate records come in any order, so that k + 1 of them rise with the chance 1/(k + 1)!.
    log_of_odds = special.gammaln(rises + 2).sum()
    steadily = rises.max() > 1 and later.sum() > 1.3 * earlier.sum()
    steadily |= (later > 1.4 * earlier).all()
    return bool(grows.mean() > 0.6 and log_of_odds > np.log(20 if steadily else 500))


def _too_alike(later: pd.DataFrame, earlier: pd.DataFrame) -> bool:
    """Say whether the rates are far closer than separate attempts would leave them."""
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
