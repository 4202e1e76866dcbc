"""Later counts are later play: no week stands for two, and a second half comes second."""

import re
from itertools import chain, islice

import numpy as np
import pandas as pd

from estimators.counts import Floats
from report.reading.cells import share_matching
from report.reading.faults import Problems
from report.reading.groups import varies
from report.reading.questions import NO_PERIODS, Offer, Question, offer, offer_columns
from report.reading.rows import Rows
from report.reading.timeline import in_time_order
from report.reading.times import PHASES, Calendar
from report.reading.vocabulary import plain

_PHASE = "|".join([*PHASES.values(), "league|cup"])
_PHASE_HEADING = re.compile("(season|game)(type|phase)|(is)?(playoffs?|postseason)(game)?|phase")
_COUNTS = ["successes", "trials"]


def check_restarts(rows: Rows) -> Problems:
    """Ask if the weeks start again, as in the playoffs, and so are not the same weeks."""
    calendar = rows.reading.calendar
    if calendar is None or calendar.kind == "date" or "period" in rows.reading.settled:
        return
    question = _ask_about_phases(rows, calendar) or _ask_about_going_back(rows, calendar.heading)
    if question:
        yield question


def _same_periods(heading: str) -> Offer:
    return offer_columns(f"it is the same {heading}", period=heading)


def _ask_about_phases(rows: Rows, calendar: Calendar) -> Question | None:
    """Ask if one week stands under two phases, such as the season and the playoffs.

    A column may say which part of the season a week belongs to.
    """
    if calendar.kind != "number":
        return None
    heading, sample = calendar.heading, rows.table.sample
    for phase in rows.reading.spare:
        if _PHASE_HEADING.fullmatch(plain(phase)) or share_matching(sample[phase], _PHASE) > 0.9:
            cells = rows.cells(phase)
            if varies(rows.time, cells).any():
                usual = offer("where", f"{phase}={cells.mode().iloc[0]}", meaning="use only those")
                cause = f"a {heading} comes under more than one {phase}, so may stand for two"
                return Question(cause, [usual, NO_PERIODS, _same_periods(heading)])
    return None


def _ask_about_going_back(rows: Rows, heading: str) -> Question | None:
    """Ask if the order of the rows shows that the periods start again.

    Rows may run in time order, go back to a period that the player has had, and run on.
    """
    frame = rows.frame
    change = frame.period.groupby(rows.entrant, sort=False).diff().to_numpy()
    back = change < 0
    on = change > 0
    fewer, more = sorted([back.sum(), on.sum()])
    if 2 * fewer > more or not fewer:
        return None
    in_a_game = plain(heading) in ("period", "round", "rd", "day") and frame.period.max() < 9
    if in_a_game and fewer >= 2 * len(np.unique(rows.entrant)):
        cause = f"{heading} starts again and again for each player, so it may divide each game"
        return Question(cause, [offer_columns("it does", period="none"), _same_periods(heading)])
    again = back & pd.Series(rows.player_period).duplicated().to_numpy()
    flips = frame.successes.groupby(rows.entrant).diff().fillna(0) != 0
    is_sorted_by_outcome = rows.per_attempt and np.array_equal(flips, back)
    once_each = 1 < len(np.unique(rows.entrant[again])) == again.sum()
    if not once_each or 3 * back.sum() > on.sum() or is_sorted_by_outcome:
        return None
    line = rows.table.frame.index[rows.at[again][0]]
    return Question(
        f"{heading} goes back on line {line}, and for other players too, as if playoffs or "
        "another season followed",
        [NO_PERIODS, _same_periods(heading)],
        "For one part of the season, give --where HEADER=VALUE",
    )


def check_second_half(data: Rows, test: Rows) -> Problems:
    """Ask unless a second-half file holds a later time, and none of the same play."""
    first, later = data.by_season, test.by_season
    if shared := [name for name in first if name in later]:
        questions = (_periods(data, first[name], test, later[name]) for name in shared)
        yield from islice(chain.from_iterable(questions), 1)
    elif len(first) != 1 or len(later) != 1:
        advice = "Give both files a season column, or choose one season with --where"
        yield Question(f"it has no season in common with {data.table.path}", advice=advice)
    else:
        (one,), (other,) = first, later
        if one is None or other is None:
            yield from _periods(data, first[one], test, later[other])
        elif (times := in_time_order([one, other]))[one] is not None and [*times] != [one, other]:
            cause = f"its season, {other}, comes before the {one} of {data.table.path}"
            ignore = offer_columns("ignore the seasons", season="none")
            yield Question(cause, [ignore], "Swap the files if they are the wrong way round")


def _offer_split(period: object) -> Offer:
    return offer("split", period, meaning=f"the first half ends with {period}")


def _periods(data: Rows, early: pd.DataFrame, test: Rows, late: pd.DataFrame) -> Problems:
    """Compare the periods of one season's rows in the two files."""
    calendar, own, path = test.reading.calendar, data.reading.calendar, data.table.path
    if calendar is None or "split" in test.reading.settled or late.period.isna().all():
        return
    played = np.unique(late.period.dropna())
    labels = calendar.labels
    start = f"it starts at {calendar.heading} {labels[played[0]]}"
    if test.reading.has_trials and (last := _repeats_first_half(early, late)) is not None:
        cause = f"its rows up to {calendar.heading} {labels[last]} add up to {path}"
        yield Question(f"{cause}, so are the first half", [_offer_split(labels[last])])
    elif own and own.kind == calendar.kind != "name":
        before = np.unique(early.period.dropna())
        if len(before) and not _follows(own, before, played):
            end = own.labels[before[-1]]
            offers = [_offer_split(end)] if played[-1] > before[-1] else []
            cause = f"{start}, and {path} runs to {end}, but a second half comes later"
            yield Question(cause, [*offers, NO_PERIODS])
    elif own is None and calendar.kind == "number" and played[0] <= 1:
        middle = labels[played[(len(played) - 1) // 2]]
        offers = [_offer_split(middle)] if len(played) > 1 else []
        offers.append(offer("split", int(played[0]) - 1, meaning="it is all second half"))
        advice = "Say where the first half ends"
        yield Question(f"{start}, so it may hold the first half too", offers, advice)


def _follows(own: Calendar, before: Floats, after: Floats) -> bool:
    """Say whether periods come after others. A season cut in mid-July has July in both."""
    if own.kind == "month":
        first, second = np.floor(before) % 12, np.floor(after) % 12
        wait, wait_if_swapped = (second[0] - first[-1]) % 12, (first[0] - second[-1]) % 12
        return bool(len(np.intersect1d(first, second)) <= (wait == 0) and wait <= wait_if_swapped)
    new_year = own.kind == "number" and 48 <= before[-1] <= 53 and after[-1] < before[0]
    return bool(new_year or (after[0] >= before[-1] and after[-1] > before[-1]))


def _repeats_first_half(early: pd.DataFrame, late: pd.DataFrame) -> float | None:
    """Return the period up to which the second file's counts are the first file's, if any."""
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
