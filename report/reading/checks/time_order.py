"""Time order comes from evidence: dates, years, or an order of rows that every player shares."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from estimators.counts import Floats
from report.errors import UserError, quoted
from report.reading.checks.restarts import check_restarts, keep_phases_apart
from report.reading.columns.periods import Periods, parse_period
from report.reading.columns.seasons import in_time_order
from report.reading.columns.vocabulary import plain
from report.reading.groups import firsts, grouped, steps
from report.reading.problems import column_flag, flag
from report.reading.rows import Rows

_TWO_YEARS = r"\D*(\d\d)?\d\d[-/_](\d\d)?\d\d\D*|\d{6}|\d{8}"
Step = tuple[float, float]


def put_in_order(rows: Rows) -> None:
    periods, given = rows.periods, rows.settings.order
    if periods is None:
        return
    if periods.kind == "name" or len(given) > 1:
        rows.periods = _by_name(rows, periods)
        return
    seen = np.unique(np.floor(periods.order[rows.live & ~np.isnan(periods.order)]))
    if periods.kind == "month":
        rows.periods = _from_its_start(rows, periods, seen, cycle=12)
    elif periods.are_weeks and (given or (len(seen) > 1 and seen[0] <= 6 and 48 <= seen[-1] <= 53)):
        rows.periods = _from_its_start(rows, periods, seen, cycle=53)
    elif given:
        raise UserError(
            f"{rows.table.path}: --order needs every {periods.column.header}, in order."
        )
    keep_phases_apart(rows)


def check_periods(rows: Rows) -> None:
    if rows.periods:
        why = "which is not a half, week, month or date like the others"
        rows.bad_cells(rows.periods.column, np.isnan(rows.periods.order), why)
        check_restarts(rows)


def _steps_taken(rows: Rows, values: Floats) -> list[Step]:
    """Each change of period from one of a player's rows to his next."""
    at = np.flatnonzero(rows.live & ~np.isnan(values))
    before, after = (values[at[each]] for each in steps(rows.careers(at)))
    distinct = firsts(grouped(before, after))
    return [(a, b) for a, b in zip(before[distinct], after[distinct], strict=True) if a != b]


def _from_its_start(rows: Rows, periods: Periods, seen: Floats, cycle: int) -> Periods:
    """Months, or weeks of the calendar, in a season that may run over New Year."""
    if given := rows.settings.order:
        moment = parse_period(given[0], replace(periods.style, numbers_are_months=cycle == 12))
        if not moment or moment[0] != periods.kind:
            raise UserError(f"{rows.table.path}: --order {given[0]} is no {periods.column.header}.")
        starts = [float(np.floor(moment[1]))]
    else:
        starts = _possible_starts(rows, periods, seen, cycle)
    if len(starts) > 1 and _order_matters(rows, periods, starts):
        labels = [periods.labels[min(k for k in periods.labels if k >= each)] for each in starts]
        cause = f"the season could start with any of {periods.column.header} {quoted(labels)}"
        rows.doubt(cause, (flag("order", label.replace(",", " ")) for label in labels))

    def shifted(order: Floats | float) -> Floats:
        return np.where(order < starts[0], order + cycle, order)

    labels_after = {float(shifted(order)): text for order, text in periods.labels.items()}
    order = shifted(periods.order)
    return replace(periods, order=order, labels=labels_after, start=starts[0], cycle=cycle)


def _possible_starts(rows: Rows, periods: Periods, seen: Floats, cycle: int) -> list[float]:
    """One start if the evidence agrees, and otherwise its rivals."""
    idle = dict(zip(seen.tolist(), np.diff(seen, prepend=seen[-1] - cycle) - 1, strict=True))
    longest, january = max(idle.values()), float(seen[0])
    after_break = [start for start in idle if idle[start] == longest]
    season = rows.labels.get("season")
    two_years = bool(season and season[rows.live].share(_TWO_YEARS) > 0.5)
    by_year = bool(season and plain(season.header).startswith("y") and not two_years)

    taken = _steps_taken(rows, np.floor(periods.order))
    by_rows = [
        start
        for start in idle
        if len({(b - start) % cycle > (a - start) % cycle for a, b in taken}) == 1
    ]
    # Any three months fit some start, forwards or backwards, and so do a few in alphabetical order.
    if len(by_rows) == 1 and (len(seen) > 4 or by_rows[0] in [*after_break, january]):
        (start,) = by_rows
        if start != january:
            return [start, january] if by_year else [start]
        # Rows in the calendar's order may only have been sorted.
        if two_years and january in after_break and longest <= 1:
            return list(idle)
        if by_year or january in after_break:
            return [january]
        return after_break if two_years and len(after_break) == 1 else [january, *after_break]
    if after_break == [january] or (not longest and not two_years):
        return [january]
    runner_up = sorted(idle.values())[-2]
    if not by_year and longest >= 2 * runner_up and longest > cycle / 6:
        return after_break[:1]
    return list(dict.fromkeys([*after_break, january]))


def _order_matters(rows: Rows, periods: Periods, starts: list[float]) -> bool:
    """Not if each season lies wholly between two of the possible starts."""
    at = np.flatnonzero(rows.live & ~np.isnan(periods.order))
    stretch = np.searchsorted(sorted(starts), periods.order[at], side="right") % len(starts)
    return len(firsts(grouped(rows.season[at], stretch))) > len(firsts(grouped(rows.season[at])))


def _by_name(rows: Rows, periods: Periods) -> Periods:
    """Periods such as "spring" and "autumn", in the order given, dated, or of the rows."""
    column = periods.column
    texts: list[str] = column.values.to_pylist()
    seen = [int(code) for code in np.flatnonzero(column.used(rows.live & ~column.missing))]
    given = {text: at for at, text in enumerate(rows.settings.order)}
    if given:
        place = {code: given.get(texts[code].lower(), np.nan) for code in seen}
        if unplaced := [texts[code] for code in seen if np.isnan(place[code])]:
            raise UserError(f"{rows.table.path}: --order leaves out {quoted(unplaced)}.")
    elif None not in (times := in_time_order([texts[code] for code in seen])).values():
        place = {code: times[texts[code]] or 0.0 for code in seen}
    else:
        shared = _shared_order(
            _steps_taken(rows, np.where(column.missing, np.nan, column.codes)), seen
        )
        names = [texts[code] for code in shared or seen]
        if not shared or (len(names) > 1 and names == sorted(names) and len(names) != 2):
            ways = [flag("order", ",".join(names))] if len(names) < 40 else []
            ways.append(f"{column_flag('period', 'none')} {flag('repeats', 'add')}")
            rows.doubt(
                f"nothing shows the order in time of {column.header} {quoted(names, 6)}", ways
            )
        place = {code: at for at, code in enumerate(shared or seen)}
    order = np.array([place.get(code, np.nan) for code in range(len(texts))], np.float64)
    labels = {float(at): texts[code] for code, at in place.items()}
    return replace(periods, kind="name", order=order[column.codes], labels=labels)


def _shared_order(taken: list[Step], seen: list[int]) -> list[int] | None:
    """The one order that agrees with every player's rows, if there is just one."""
    sorter = TopologicalSorter[int](dict.fromkeys(seen, ()))
    for before, after in taken:
        sorter.add(int(after), int(before))
    try:
        order = list(sorter.static_order())
    except CycleError:
        return None
    return order if set(pairwise(order)) <= set(taken) else None
