"""Weeks that start again, as in the playoffs, are not the same weeks."""

import re
from dataclasses import replace

import numpy as np

from report.reading.columns.counts import MADE, OUTCOME
from report.reading.columns.periods import PHASES, Periods
from report.reading.columns.vocabulary import plain
from report.reading.groups import firsts, grouped, steps, varies
from report.reading.problems import column_flag, flag
from report.reading.rows import Rows
from report.reading.table import Column

_PHASE_HEADING = re.compile("(season|game)(type|phase)|(is)?(playoffs?|postseason)(game)?|phase")


def keep_phases_apart(rows: Rows) -> None:
    """A column of words such as REG and POST puts the playoffs' weeks after the others."""
    periods, table = rows.periods, rows.table
    if periods is None or periods.kind != "number":
        return
    phases = "|".join(PHASES.values())
    headed = [at for at in rows.roles.spare if _PHASE_HEADING.fullmatch(plain(table.headers[at]))]
    found = [at for at in rows.roles.spare if table.sample[at].share(phases) > 0.9] or headed
    if not found:
        return
    (phase,) = table.columns(found[:1])
    shift = np.sum([amount * phase.matches(words) for amount, words in PHASES.items()], axis=0)
    is_flag = phase.share(OUTCOME) == 1 and bool(re.search("playoff|post", plain(phase.header)))
    if is_flag:
        shift = max(PHASES) * phase.matches(MADE)
    elif phase.share(phases) != 1:
        _ask_if_weeks_collide(rows, periods, phase)
        return
    at = np.flatnonzero(rows.live & ~np.isnan(periods.order))
    # Where the playoffs carry on from the last week, the numbers already say it all.
    before, after = (at[each] for each in steps(rows.season[at], (shift + periods.order)[at]))
    crossing = shift[before] != shift[after]
    if (periods.order[after] > periods.order[before])[crossing].all():
        return
    order = periods.order + shift
    labels = {
        float(order[row]): periods.column.cell(row)
        + (
            f" ({phase.header if is_flag else phase.cell(row)})"
            if order[row] != periods.order[row]
            else ""
        )
        for row in at[firsts(grouped(order[at]))]
    }
    rows.periods = replace(periods, order=order, labels=labels)


def _ask_if_weeks_collide(rows: Rows, periods: Periods, phase: Column) -> None:
    at = np.flatnonzero(rows.live & ~np.isnan(periods.order))
    collide = varies(grouped(rows.season[at], periods.order[at]), phase.codes[at])
    if collide.any() and "period" not in rows.roles.named:
        week = f"{periods.column.header} {periods.column.cell(at[collide][0])}"
        _ask_which(rows, periods, phase, f"{week} comes under more than one {phase.header}")


def _ask_which(rows: Rows, periods: Periods, phase: Column, cause: str) -> None:
    usual = phase.values[int(np.bincount(phase.codes[rows.live]).argmax())].as_py()
    ways = [flag("where", f"{phase.header}={usual}")]
    ways += [] if "season" in rows.labels else [column_flag("season", phase.header)]
    header = periods.column.header
    rows.doubt(
        f"{cause}, so one {header} may stand for two", [*ways, column_flag("period", header)]
    )


def check_restarts(rows: Rows) -> None:
    """Rows that run in time order, go back to a week that the player has had, and run on."""
    periods = rows.periods
    if periods is None or periods.kind == "date" or "period" in rows.roles.named or rows.doubts:
        return
    at = np.flatnonzero(rows.live & ~np.isnan(periods.order))
    career, order = rows.careers(at), periods.order[at]
    before, after = steps(career)
    change = order[after] - order[before]
    back, on = change < 0, change > 0
    header, table = periods.column.header, rows.table
    fewer, more = sorted([back.sum(), on.sum()])
    in_a_game = plain(header) == "period" and periods.kind == "number" and order.max(initial=0) < 9
    if in_a_game and 2 * fewer <= more and fewer >= 2 * (career.max(initial=0) + 1):
        cause = f"{header} starts again and again for each player, so it may divide each game"
        rows.doubt(cause, (column_flag("period", each) for each in ("none", header)))
        return
    if not back.any() or 2 * back.sum() > on.sum():
        return
    when = grouped(career, order)
    again = back & (firsts(when)[when[after]] != after)
    if not again.any():
        return
    row = at[after[again][0]]
    cause = f"{header} goes back to {periods.column.cell(row)} on line {rows.lines[row]}"
    few = [p for p in rows.roles.spare if len(table.sample[p].values) <= 5]
    for column in table.columns(few):
        codes = column.codes[at]
        changes = codes[after] != codes[before]
        if changes[again].all() and back[changes].mean() > 0.8 and varies(when, codes).any():
            _ask_which(rows, periods, column, f"{cause}, where {column.header} changes")
            return
    restarting = len(np.unique(career[after[again]]))
    steady = restarting == again.sum() and 3 * back.sum() <= on.sum()
    made = rows.counts.successes[at]
    sorted_by_outcome = rows.per_attempt and np.array_equal(made[after] != made[before], back)
    if restarting > 1 and steady and not sorted_by_outcome:
        cause += f" ({restarting:,} players), as if playoffs or another season followed"
        rows.doubt(f"{cause}. If so, add a column that says which", [column_flag("period", header)])
