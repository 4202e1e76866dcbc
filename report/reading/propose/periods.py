"""Propose which columns tell the time, and in what order the periods came."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from estimators.counts import Floats
from report.errors import UserError, quoted
from report.reading.cells import distinct, is_missing, share_matching
from report.reading.groups import repeated, varies
from report.reading.questions import NO_PERIODS, Pick, Question, offer_columns, offer_each
from report.reading.rows import Rows
from report.reading.season import Reason
from report.reading.spec import Reading
from report.reading.timeline import in_time_order
from report.reading.times import Calendar, date_order, parse_period
from report.reading.vocabulary import plain

_CLASS = (
    r"(r|rs|redshirt)?[ .-]*(fr|so|jr|sr|gr|fy|soph|grad|freshman|sophomore|junior|senior|graduate"
    r"|[1-6](st|nd|rd|th)( year)?)\.?( ?\(?rs\)?)?"
)
_TWO_YEARS = r"\D*(\d\d)?\d\d[-/_](\d\d)?\d\d\D*|\d{6}|\d{8}"
_MONTHS, _WEEKS = 12, 53
# If a smaller share of the players come in two years, those may be years of birth or publication.
_RETURNING = 0.25


def with_real_times(reading: Reading) -> Reading:
    """Drop a season that is a class or a year of birth, or a period that is a last game's date."""
    for role in ("season", "period"):
        if role in reading.labels and is_missing(reading.label(role))[reading.live].all():
            reading = _without_role(reading, role)
    if "season" in reading.labels and "season" not in reading.settled:
        reading = _with_real_seasons(reading)
    if "period" in reading.labels and not {"period", "split", "through"} & reading.settled:
        live = reading.live
        seasons = [reading.label("season")[live]] if "season" in reading.labels else []
        one_row_each = not repeated(reading.identity[0][live], *seasons).any()
        if one_row_each and reading.label("period")[live].nunique() > 1:
            reading = _without_role(reading, "period")
    return reading


def _without_role(reading: Reading, role: str) -> Reading:
    return replace(reading, labels={each: s for each, s in reading.labels.items() if each != role})


def _with_real_seasons(reading: Reading) -> Reading:
    player = reading.identity[0][reading.live]
    season = reading.label("season")[reading.live]
    values = distinct(season)
    heading = str(season.name)
    is_class = np.mean([bool(re.fullmatch(_CLASS, each.lower())) for each in values]) > 0.5
    if not is_class and not (len(values) > 1 and plain(heading) in ("year", "yr")):
        return reading
    returning = player[varies(player, season)].nunique() / player.nunique()
    if is_class and not returning:
        return _without_role(reading, "season")
    two_full_seasons = len(values) == 2 and player.nunique() >= 8
    if not is_class and (returning >= _RETURNING or two_full_seasons):
        return reading
    who = "few players have" if returning else "no player has"
    why = "" if returning >= _RETURNING else f", and {who} two of them"
    cause = f"{heading} holds {quoted(values, 5)}{why}, so they may not be seasons"
    offers = [
        offer_columns("they are no seasons", season="none"),
        offer_columns("they are seasons", season=heading),
    ]
    return reading.asking(Question(cause, offers))


def with_calendar(reading: Reading, dates: str | None) -> Reading:
    """Work out where each period stands in time. `dates` is the user's `--dates`."""
    if "period" not in reading.labels:
        return reading
    cells = reading.label("period")
    filled = cells[reading.live & ~is_missing(cells)]
    rows_of: Any = filled.value_counts().loc[distinct(filled)].to_dict()
    order, questions = date_order(rows_of, dates)
    return replace(reading, calendar=Calendar.of(str(cells.name), rows_of, order)).asking(
        *questions
    )


def in_order(rows: Rows, given: Sequence[str]) -> Reading:
    """Put the periods in time order, which never comes from the order of the rows.

    `given` is the user's `--order`: every period, or only the first month or week.
    """
    calendar = rows.reading.calendar
    if calendar is None:
        return rows.reading
    if calendar.kind == "name" or len(given) > 1:
        return _ordered_by_name(rows, calendar, given)
    seen = np.unique(np.floor(list(calendar.moments.values())))
    all_year = seen[0] <= 6 and 48 <= seen[-1] <= _WEEKS
    if calendar.kind == "month" or (calendar.are_weeks and (all_year or given)):
        return _from_its_start(rows, calendar, seen, given)
    if given:
        raise UserError(f"{rows.table.path}: --order needs every {calendar.heading}, in order.")
    return rows.reading


def _from_its_start(rows: Rows, calendar: Calendar, seen: Floats, given: Sequence[str]) -> Reading:
    """Order months, or weeks of the calendar, in a season that may run over New Year."""
    reading = rows.reading
    cycle = _MONTHS if calendar.kind == "month" else _WEEKS
    if given:
        style = replace(calendar.style, numbers_are_months=cycle == _MONTHS)
        moment = parse_period(given[0], style)
        if not moment or moment[0] != calendar.kind:
            raise UserError(f"{rows.table.path}: --order {given[0]} is no {calendar.heading}.")
        starts = [float(np.floor(moment[1]))]
    else:
        starts = _possible_starts(rows, seen, cycle)
    timed = rows.frame.dropna(subset="period")
    stretch = np.searchsorted(sorted(starts), timed.period, side="right") % len(starts)
    # The start does not matter if each season lies wholly between two of the possible ones.
    if varies(timed.season, stretch).any():
        question = _ask_for_start(calendar, starts)
        if varies(rows.entrant, rows.frame.period).mean() < _RETURNING:
            # With one month for nearly every player, it may be a number of months.
            none = offer_columns("it is no period of time", period="none")
            question = replace(question, offers=[none, *question.offers])
        reading = reading.asking(question)
    moments = {text: at + cycle * (at < starts[0]) for text, at in calendar.moments.items()}
    calendar = replace(calendar, moments=moments, start=starts[0], cycle=cycle)
    return replace(reading, calendar=calendar)


def _ask_for_start(calendar: Calendar, starts: Sequence[float]) -> Question:
    labels = calendar.labels
    names = [labels[min(moment for moment in labels if moment >= start)] for start in starts]
    meanings = {name.replace(",", " "): f"it starts with {calendar.name(name)}" for name in names}
    cause = f"the season could start with any of {calendar.heading} {quoted(names)}"
    return Question(cause, offer_each("order", meanings))


def _possible_starts(rows: Rows, seen: Floats, cycle: int) -> list[float]:
    """Return the months or weeks with which the season could start.

    A season starts in January or after its longest break. Return one start if these agree.
    """
    idle = pd.Series(np.diff(seen, prepend=seen[-1] - cycle) - 1, seen)
    after_break = idle.index[idle == idle.max()].tolist()
    january = float(seen[0])
    season = rows.reading.label("season") if "season" in rows.reading.labels else None
    two_years = season is not None and share_matching(season, _TWO_YEARS) > 0.5
    by_year = season is not None and plain(str(season.name)).startswith("y") and not two_years
    if two_years and not idle.max():
        return list(idle.index)
    is_clear = not by_year and idle.max() >= 2 * idle.nlargest(2).min() and idle.max() > cycle / 6
    starts = after_break[:1] if is_clear or not idle.max() else [january, *after_break]
    # The rows' order decides nothing, but if it runs round from another start, we ask.
    written = np.floor(rows.frame.period.dropna()).unique()
    runs_round = (np.diff((written - written[0]) % cycle) > 0).all()
    rival = [written[0]] if runs_round and (idle[written[0]] or len(seen) > 5) else []
    return list(dict.fromkeys([*rival, *starts]))


def _ordered_by_name(rows: Rows, calendar: Calendar, given: Sequence[str]) -> Reading:
    """Order periods such as "spring" and "autumn" as the user gave them, or by their years."""
    reading = rows.reading
    cells = rows.reading.label("period").iloc[rows.at]
    names = distinct(cells[~is_missing(cells)])
    if given:
        if unplaced := [name for name in names if name.lower() not in given]:
            raise UserError(f"{rows.table.path}: --order leaves out {quoted(unplaced)}.")
        names.sort(key=lambda name: list(given).index(name.lower()))
    elif None not in (times := in_time_order(names)).values():
        names = list(times)
    elif len(names) > 1:
        cause = f"nothing shows the order in time of {calendar.heading} {quoted(names, 6)}"
        advice = "Give them all in order, as in --order FIRST,SECOND, or do without"
        reading = reading.asking(Question(cause, [NO_PERIODS], advice, Pick("order", names)))
    moments = {name: float(at) for at, name in enumerate(names)}
    return replace(reading, calendar=replace(calendar, kind="name", moments=moments))


def through(rows: Rows, typed: str, wanted: Sequence[str]) -> Reading:
    """Leave out the rows after the period of `--through`.

    It ends the last of the `wanted` seasons, or each if they are in no order of time. A date with
    its year ends all seasons.
    """
    calendar, option = rows.reading.calendar, f"{rows.table.path}: --through"
    if calendar is None:
        return rows.reading
    shown = [name for name in rows.timeline if not wanted or name in wanted]
    ended = shown if None in rows.timeline.values() else shown[-1:]
    later = [rows.at[:0]]
    is_dated = calendar.has_year(typed)
    for name in rows.timeline if is_dated else ended:
        period = rows.by_season[name].period
        may_precede = is_dated and name not in shown[:1]
        last = calendar.end_of(option, typed, period.dropna().unique(), may_precede)
        later.append(period.index[period > last].to_numpy())
    return rows.reading.without(Reason.UNWANTED, np.concatenate(later))
