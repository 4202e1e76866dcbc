"""Later counts are later play: no week stands for two, and no record includes an earlier one."""

import numpy as np
import pandas as pd
from scipy import special

from estimators.counts import Floats
from estimators.families import BINOMIAL
from report.reading.apply import Rows, holds, successive
from report.reading.propose.spelling import which_phase
from report.reading.questions import ADD, Doubt, Questions, column_flags, flags
from report.reading.table import codes, texts, varies
from report.reading.times import Calendar, in_time_order
from report.reading.vocabulary import plain

_ENOUGH = 20


def check_restarts(rows: Rows) -> Questions:
    """Rows that run in time order, go back to a period that the player has had, and run on."""
    calendar, frame = rows.reading.calendar, rows.frame
    if calendar is None or calendar.kind == "date" or "period" in rows.reading.settled:
        return
    change = frame.period.groupby(rows.career, sort=False).diff().to_numpy()
    back, on, heading = change < 0, change > 0, calendar.heading
    fewer, more = sorted([back.sum(), on.sum()])
    if 2 * fewer > more or not fewer:
        return
    in_a_game = plain(heading) in ("period", "round", "rd", "day") and frame.period.max() < 9
    if in_a_game and fewer >= 2 * len(np.unique(rows.career)):
        cause = f"{heading} starts again and again for each player, so it may divide each game"
        yield Doubt(cause, column_flags("period", "none", heading))
        return
    again = back & pd.Series(rows.visit).duplicated().to_numpy()
    if back.sum() > on.sum() or not again.any():
        return
    row = rows.at[again][0]
    cause = f"{heading} goes back to {rows.label('period').iloc[row]} on line {rows.table.frame.index[row]}"
    for phase in (h for h in rows.reading.spare if len(texts(rows.table.sample[h])) <= 5):
        values = codes(rows.cells(phase))
        changes = (pd.Series(values).groupby(rows.career).diff().fillna(0) != 0).to_numpy()
        if changes[again].all() and back[changes].mean() > 0.8 and varies(rows.visit, values).any():
            yield which_phase(rows, phase, f"{cause}, where {phase} changes")
            return
    restarting = len(np.unique(rows.career[again]))
    flips = frame.successes.groupby(rows.career).diff().fillna(0) != 0
    sorted_by_outcome = rows.per_attempt and np.array_equal(flips, back)
    if 1 < restarting == again.sum() and 3 * back.sum() <= on.sum() and not sorted_by_outcome:
        cause += f" ({restarting:,} players), as if playoffs or another season followed"
        yield Doubt(
            f"{cause}. If so, add a column that says which", column_flags("period", heading)
        )


def check_running_totals(data: Rows, test: Rows | None) -> Questions:
    """Season-to-date figures hold the earlier ones, so adding or scoring them counts play twice."""
    if "running_totals" in data.reading.settled or data.per_attempt:
        return
    if not (found := successive(data, test)):
        return
    rows, prefix, earlier = found
    later = rows.frame.loc[earlier.index, [prefix + name for name in earlier]].set_axis(
        earlier.columns, axis=1
    )
    if not len(later) or holds(later, earlier, rows.reading).mean() < 0.98:
        return
    evident = data.reading.measure == "proportion" and _too_alike(later, earlier)
    if not test and not prefix:
        # Separate records come in any order, so that k of them rise with the chance 1/k!.
        rises = (later.trials > earlier.trials).groupby(
            pd.Series(rows.career, rows.at)[later.index]
        )
        odds = special.gammaln(rises.sum() + 1 + 1).sum()
        doubled = later.trials.sum() > 1.3 * earlier.trials.sum() and rises.sum().max() > 1
        grows = rises.sum().sum() > 0.6 * len(later)
        evident |= grows and odds > np.log(20 if doubled else 500)
    if evident:
        cause = "its later counts seem to include the earlier ones, as running totals do"
        yield Doubt(cause, flags("running-totals", "yes", "no"))


def _too_alike(later: pd.DataFrame, earlier: pd.DataFrame) -> bool:
    """Rates far closer than separate attempts would leave them."""
    variance = BINOMIAL.variance(
        (later.successes + earlier.successes) / (later.trials + earlier.trials)
    )
    usable = (earlier.trials > 0) & (later.trials > earlier.trials) & (variance > 0)
    if usable.sum() < _ENOUGH:
        return False
    gap = later.successes / later.trials - earlier.successes / earlier.trials
    squares = (gap**2 / (variance * (1 / later.trials + 1 / earlier.trials)))[usable]
    # The squares average 1 or more for separate attempts, and this much if one holds the other.
    if_held = ((later.trials - earlier.trials) / (later.trials + earlier.trials))[usable].mean()
    is_rare = special.chdtr(len(squares), squares.sum()) < 0.001
    return bool(is_rare and if_held / 3 < squares.mean() < 2 * if_held)


def check_second_half(data: Rows, test: Rows) -> Questions:
    """A second-half file holds a later time than the first half, and none of the same play."""
    first, later = data.by_season, test.by_season
    shared = [name for name in first if name in later]
    if len(first) == len(later) == 1 and not shared:
        (one,), (other,) = first, later
        if one is None or other is None:
            yield from _periods(data, first[one], test, later[other])
        elif (times := in_time_order([one, other]))[one] is not None and list(times) != [
            one,
            other,
        ]:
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
            yield Doubt(
                f"{cause}, but a second half comes later",
                [*ways, f"{column_flags('period', 'none')[0]} {ADD}"],
            )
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
    same = np.isclose(so_far, totals).all(axis=1)
    enough = same.mean() > 0.8 and totals.trials[same].sum() >= _ENOUGH
    return last if enough and last < running.index[-1] else None
