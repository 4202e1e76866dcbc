"""A second-half file holds a later time than the first half, and none of the same play."""

import numpy as np

from estimators.counts import Floats, Indices
from report.reading.columns.periods import Periods
from report.reading.columns.seasons import in_time_order
from report.reading.groups import grouped, members
from report.reading.problems import column_flag, flag
from report.reading.rows import Rows


def season_rows(rows: Rows) -> dict[str | None, Indices]:
    """The rows of each season, by its name."""
    at, column = np.flatnonzero(rows.live), rows.labels.get("season")
    if column is None:
        return {None: at}
    at = at[~column.missing[at]]
    return {column.cell(at[each[0]]): at[each] for each in members(column.codes[at])}


def check_second_half(data: Rows, test: Rows) -> None:
    first, later = season_rows(data), season_rows(test)
    if len(first) == len(later) == 1:
        (one, early), (other, late) = *first.items(), *later.items()
        if one is None or other is None or one == other:
            _check_periods(data, early, test, late)
            return
        times = in_time_order([one, other])
        if times[one] is not None and list(times) != [one, other]:
            cause = f"its season, {other}, comes before the {one} of {data.table.path}"
            test.doubt(
                f"{cause}. Are the files swapped? If not, ignore the seasons",
                [column_flag("season", "none")],
            )
        return
    shared = [name for name in first if name in later]
    for name in shared:
        if not test.doubts:
            _check_periods(data, first[name], test, later[name])
    if not shared:
        ways = [
            flag("where", f"{rows.labels['season'].header}={list(seasons)[-1]}")
            for rows, seasons, other in ((data, first, later), (test, later, first))
            if list(other) == [None] and seasons
        ]
        cause = f"it has no season in common with {data.table.path}"
        test.doubt(f"{cause}. With several seasons, both files need a season column", ways)


def _check_periods(data: Rows, early: Indices, test: Rows, late: Indices) -> None:
    periods, own = test.periods, data.periods
    if periods is None or test.settings.split:
        return
    late = late[~np.isnan(periods.order[late])]
    played = np.unique(periods.order[late])
    if not len(played):
        return
    header, start = periods.column.header, periods.labels[played[0]]
    if (repeats_to := _repeats_first_half(data, early, test, late)) is not None:
        last = periods.labels[repeats_to]
        cause = f"its rows up to {header} {last} add up to {data.table.path}, so are the first half"
        test.doubt(cause, [flag("split", last)])
    elif own and own.kind == periods.kind != "name":
        before = np.unique(own.order[early][~np.isnan(own.order[early])])
        if len(before) and not _follows(own, before, played):
            last = own.labels[before[-1]]
            ways = [flag("split", last)] if played[-1] > before[-1] else []
            ways.append(f"{column_flag('period', 'none')} {flag('repeats', 'add')}")
            cause = f"it starts at {header} {start}, and {data.table.path} runs to {last}"
            test.doubt(f"{cause}, but a second half comes later", ways)
    elif own is None and periods.kind == "number" and played[0] <= 1:
        ways = [flag("split", periods.labels[played[(len(played) - 1) // 2]])] * (len(played) > 1)
        cause = f"it starts at {header} {start}, so it may hold the first half too"
        test.doubt(
            f"{cause}. Say where the first half ends", [*ways, flag("split", int(played[0]) - 1)]
        )


def _follows(own: Periods, before: Floats, after: Floats) -> bool:
    """One month may be shared, as when a season is cut in mid-July."""
    if own.kind == "month":
        first, second = np.floor(before) % 12, np.floor(after) % 12
        wait, wait_if_swapped = (second[0] - first[-1]) % 12, (first[0] - second[-1]) % 12
        return bool(len(np.intersect1d(first, second)) <= (wait == 0) and wait <= wait_if_swapped)
    new_year = own.kind == "number" and 48 <= before[-1] <= 53 and after[-1] < before[0]
    return bool(new_year or (after[0] >= before[-1] and after[-1] > before[-1]))


def _repeats_first_half(data: Rows, early: Indices, test: Rows, late: Indices) -> float | None:
    """The period up to which the second file's counts are the first file's, if there is one."""
    assert test.periods
    if not test.counts.trials_known:
        return None
    player = grouped(np.concatenate([data.player.codes[early], test.player.codes[late]]))
    first, later, count = player[: len(early)], player[len(early) :], player.max() + 1
    halves = [
        (data.counts.trials, test.counts.trials),
        (data.counts.successes, test.counts.successes),
    ]
    totals = [np.bincount(first, own[early], count) for own, _ in halves]
    shared = (totals[0] > 0) & (np.bincount(later, minlength=count) > 0)
    order = test.periods.order[late]
    periods, period = np.unique(order, return_inverse=True)
    running = np.cumsum(np.bincount(period, test.counts.trials[late] * shared[later]))
    nearest = int(np.abs(running - totals[0][shared].sum()).argmin())
    same = shared.copy()
    for total, (_, other) in zip(totals, halves, strict=True):
        same &= total == np.bincount(later, other[late] * (period <= nearest), count)
    enough = same.sum() > 0.8 * shared.sum() and totals[0][same].sum() >= 20
    return float(periods[nearest]) if enough and nearest < len(periods) - 1 else None
