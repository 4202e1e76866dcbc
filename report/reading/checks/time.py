"""Later counts are later play: no week stands for two, and a second half comes second."""

import re

import numpy as np
import pandas as pd

from estimators.counts import Floats
from report.reading.apply import Rows
from report.reading.cells import numbered, varies
from report.reading.questions import NO_PERIODS, Doubt, Questions, column_flags, flags
from report.reading.times import PHASES, Calendar, in_time_order
from report.reading.vocabulary import plain

_PHASE = "|".join([*PHASES.values(), "league|cup"])
_PHASE_HEADING = re.compile("(season|game)(type|phase)|(is)?(playoffs?|postseason)(game)?|phase")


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
    change = frame.period.groupby(rows.career, sort=False).diff().to_numpy()
    back, on = change < 0, change > 0
    fewer, more = sorted([back.sum(), on.sum()])
    if 2 * fewer > more or not fewer:
        return
    in_a_game = plain(heading) in ("period", "round", "rd", "day") and frame.period.max() < 9
    if in_a_game and fewer >= 2 * len(np.unique(rows.career)):
        cause = f"{heading} starts again and again for each player, so it may divide each game"
        yield Doubt(cause, column_flags("period", "none", heading))
        return
    again = back & pd.Series(rows.visit).duplicated().to_numpy()
    flips = frame.successes.groupby(rows.career).diff().fillna(0) != 0
    is_sorted_by_outcome = rows.per_attempt and np.array_equal(flips, back)
    steady = 1 < len(np.unique(rows.career[again])) == again.sum() and 3 * back.sum() <= on.sum()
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
            yield Doubt(
                f"{cause}. Are the files swapped? If not, ignore the seasons",
                column_flags("season", "none"),
            )
    elif shared:
        yield from [
            each for name in shared for each in _periods(data, first[name], test, later[name])
        ][:1]
    else:
        ways = [
            flags("where", f"{rows.reading.heading('season')}={list(seasons)[-1]}")[0]
            for rows, seasons, other in ((data, first, later), (test, later, first))
            if list(other) == [None] and seasons
        ]
        cause = f"it has no season in common with {data.table.path}"
        yield Doubt(f"{cause}. With several seasons, both files need a season column", ways)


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
    counts = ["successes", "trials"]
    totals = (
        early[early.player.isin(late.player) & (early.trials > 0)].groupby("player")[counts].sum()
    )
    late = late[late.player.isin(totals.index)]
    running = late.groupby("period").trials.sum().cumsum()
    if len(running) < 2:
        return None
    last = float((running - totals.trials.sum()).abs().idxmin())
    so_far = late[late.period <= last].groupby("player")[counts].sum().reindex(totals.index)
    same = np.asarray(np.isclose(so_far, totals).all(axis=1))
    enough = same.mean() > 0.8 and totals.trials[same].sum() >= 20
    return last if enough and last < running.index[-1] else None
