"""Later counts are later play: no week stands for two, and a second half comes second.

Season-to-date figures hold the earlier ones, so adding or scoring them would count play twice.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import pandas as pd
from scipy import special

from estimators.counts import Floats
from estimators.families import BINOMIAL
from report.errors import UserError
from report.reading.apply import Rows
from report.reading.cells import numbered, varies
from report.reading.questions import NO_PERIODS, Doubt, Fault, Questions, column_flags, flags
from report.reading.season import Mask
from report.reading.times import PHASES, Calendar, in_time_order
from report.reading.vocabulary import plain

_PHASE = "|".join([*PHASES.values(), "league|cup"])
_PHASE_HEADING = re.compile("(season|game)(type|phase)|(is)?(playoffs?|postseason)(game)?|phase")
_COUNTS = ["successes", "trials"]
_ENOUGH = 20


def check_restarts(rows: Rows) -> Questions:
    """Weeks that start again, as in the playoffs, are not the same weeks."""
    calendar, frame, sample = rows.reading.calendar, rows.frame, rows.table.sample
    if calendar is None or calendar.kind == "date" or "period" in rows.reading.settled:
        return
    heading = calendar.heading
    same = f". If it is the same {heading}, give {column_flags('period', heading)[0]}"
    for phase in rows.reading.spare if calendar.kind == "number" else ():
        if _PHASE_HEADING.fullmatch(plain(phase)) or sample[phase].share(_PHASE) > 0.9:
            cells = rows.cells(phase)
            if varies(numbered(frame.season, frame.period), cells.codes).any():
                usual = cells.texts[int(np.bincount(cells.codes).argmax())].as_py()
                cause = f"a {heading} comes under more than one {phase}, so may stand for two"
                yield Doubt(cause + same, [*flags("where", f"{phase}={usual}"), NO_PERIODS])
                return
    # Rows that run in time order, go back to a period that the player has had, and run on.
    change = frame.period.groupby(rows.entrant, sort=False).diff().to_numpy()
    back, on = change < 0, change > 0
    fewer, more = sorted([back.sum(), on.sum()])
    if 2 * fewer > more or not fewer:
        return
    in_a_game = plain(heading) in ("period", "round", "rd", "day") and frame.period.max() < 9
    if in_a_game and fewer >= 2 * len(np.unique(rows.entrant)):
        cause = f"{heading} starts again and again for each player, so it may divide each game"
        yield Doubt(cause, column_flags("period", "none", heading))
        return
    again = back & pd.Series(rows.visit).duplicated().to_numpy()
    flips = frame.successes.groupby(rows.entrant).diff().fillna(0) != 0
    is_sorted_by_outcome = rows.per_attempt and np.array_equal(flips, back)
    steady = 1 < len(np.unique(rows.entrant[again])) == again.sum() and 3 * back.sum() <= on.sum()
    if steady and not is_sorted_by_outcome:
        cause = f"{heading} goes back on line {rows.table.frame.index[rows.at[again][0]]}, and for "
        cause += "other players too, as if playoffs or another season followed"
        yield Doubt(f"{cause}{same}. For one part, give --where HEADER=VALUE", [NO_PERIODS])


def check_second_half(data: Rows, test: Rows) -> Questions:
    """A second-half file holds a later time than the first half, and none of the same play."""
    first, later = data.by_season, test.by_season
    shared = [name for name in first if name in later]
    if len(first) == len(later) == 1 and not shared:
        (one,), (other,) = first, later
        if one is None or other is None:
            yield from _periods(data, first[one], test, later[other])
        elif (times := in_time_order([one, other]))[one] is not None and [*times] != [one, other]:
            cause = f"its season, {other}, comes before the {one} of {data.table.path}"
            cause += ". Are the files swapped? If not, ignore the seasons"
            yield Doubt(cause, column_flags("season", "none"))
    elif shared:
        doubts = (_periods(data, first[name], test, later[name]) for name in shared)
        yield from islice(chain.from_iterable(doubts), 1)
    else:
        cause = f"it has no season in common with {data.table.path}"
        yield Doubt(f"{cause}. Give both files a season column, or choose one season with --where")


def _periods(data: Rows, early: pd.DataFrame, test: Rows, late: pd.DataFrame) -> Questions:
    calendar, own = test.reading.calendar, data.reading.calendar
    if calendar is None or "split" in test.reading.settled or late.period.isna().all():
        return
    played = np.unique(late.period.dropna())
    start = f"it starts at {calendar.heading} {calendar.labels[played[0]]}"
    if test.reading.has_trials and (last := _repeats_first_half(early, late)) is not None:
        cause = (
            f"its rows up to {calendar.heading} {calendar.labels[last]} add up to {data.table.path}"
        )
        yield Doubt(f"{cause}, so are the first half", flags("split", calendar.labels[last]))
    elif own and own.kind == calendar.kind != "name":
        before = np.unique(early.period.dropna())
        if len(before) and not _follows(own, before, played):
            ways = flags("split", own.labels[before[-1]]) if played[-1] > before[-1] else []
            cause = f"{start}, and {data.table.path} runs to {own.labels[before[-1]]}"
            yield Doubt(f"{cause}, but a second half comes later", [*ways, NO_PERIODS])
    elif own is None and calendar.kind == "number" and played[0] <= 1:
        middle = [calendar.labels[played[(len(played) - 1) // 2]]] * (len(played) > 1)
        cause = f"{start}, so it may hold the first half too. Say where the first half ends"
        yield Doubt(cause, flags("split", *middle, int(played[0]) - 1))


def _follows(own: Calendar, before: Floats, after: Floats) -> bool:
    """One month may be shared, as when a season is cut in mid-July."""
    if own.kind == "month":
        first, second = np.floor(before) % 12, np.floor(after) % 12
        wait, wait_if_swapped = (second[0] - first[-1]) % 12, (first[0] - second[-1]) % 12
        return bool(len(np.intersect1d(first, second)) <= (wait == 0) and wait <= wait_if_swapped)
    new_year = own.kind == "number" and 48 <= before[-1] <= 53 and after[-1] < before[0]
    return bool(new_year or (after[0] >= before[-1] and after[-1] > before[-1]))


def _repeats_first_half(early: pd.DataFrame, late: pd.DataFrame) -> float | None:
    """The period up to which the second file's counts are the first file's, if there is one."""
    totals = early[early.player.isin(late.player) & (early.trials > 0)]
    totals = totals.groupby("player")[_COUNTS].sum()
    late = late[late.player.isin(totals.index)]
    running = late.groupby("period").trials.sum().cumsum()
    if len(running) < 2:
        return None
    last = float((running - totals.trials.sum()).abs().idxmin())
    so_far = late[late.period <= last].groupby("player")[_COUNTS].sum().reindex(totals.index)
    same = np.asarray(np.isclose(so_far, totals).all(axis=1))
    enough = same.mean() > 0.8 and totals.trials[same].sum() >= 20
    return last if enough and last < running.index[-1] else None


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
        earlier = frame[_COUNTS].iloc[order].groupby(data.entrant[order], sort=False).shift()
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
        rises = grows.groupby(pd.Series(data.entrant, data.at)[grows.index]).sum()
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
