"""Rows that name one player twice: count them once, add them up, or refuse."""

import numpy as np

from estimators.counts import Indices
from report.errors import UserError
from report.reading.rows import Rows
from report.season import Mask, Reason

ALL_TEAMS = r"tot|totals?|\d+ ?(tms?|teams)|- - -"


def resolve_repeats(rows: Rows, season: Indices) -> tuple[Indices, dict[Reason, Indices]]:
    """The season's rows that count, and those that another row already contains."""
    single_trials = rows.counts.trials_known and rows.counts.trials[season].max() == 1
    if rows.counts.per_attempt or (single_trials and rows.periods):
        return season, {}
    dropped = {}
    if _ends_with_its_sum(rows, season):
        season, dropped[Reason.TOTAL] = season[:-1], season[-1:]
    group = _groups(rows.columns["player"].codes[season], *_period_codes(rows, season))
    if group.max() + 1 == len(season):
        return season, dropped

    team = rows.columns.get("team")
    if team:
        is_total = team.matches(ALL_TEAMS, season)
        trials = rows.counts.trials[season]
        adds_up = np.bincount(group, np.where(is_total, trials, -trials)) == 0
        has_total = np.bincount(group, is_total) == 1
        if rows.counts.trials_known:
            has_total &= adds_up
        part = has_total[group] & ~is_total
        dropped[Reason.IN_TOTAL] = season[part]
        season, group, is_total = season[~part], group[~part], is_total[~part]
    can_add = all(half.trials_known for half in (rows.counts, rows.test_counts) if half)
    if can_add and team and "id" in rows.columns and not is_total[_repeated(group)].any():
        # An id shows that rows for different teams are one person's.
        group = _groups(group, team.codes[season])
    # Two games can share a date.
    daily = can_add and rows.periods and rows.periods.kind == "date" and "id" in rows.columns
    if not daily and (repeated := _repeated(group)).any():
        first, second = season[group == group[repeated.argmax()]][:2]
        raise _repeat_error(rows, first, second)
    return season, dropped


def _ends_with_its_sum(rows: Rows, season: Indices) -> bool:
    """A total row in any language equals the sum of the rows above it."""
    successes, trials = rows.counts.successes[season], rows.counts.trials[season]
    enough = len(season) > 4 and successes[-1] > 0 and rows.counts.trials_known
    return bool(
        enough and trials[-1] == trials[:-1].sum() and successes[-1] == successes[:-1].sum()
    )


def _period_codes(rows: Rows, season: Indices) -> list[Indices]:
    return [np.unique(rows.periods.order[season], return_inverse=True)[1]] if rows.periods else []


def _groups(*codes: Indices) -> Indices:
    key = np.zeros(len(codes[0]), dtype=np.int64)
    for each in codes:
        key = key * (int(each.max()) + 1) + each
    return np.unique(key, return_inverse=True)[1]


def _repeated(group: Indices) -> Mask:
    return np.bincount(group)[group] > 1


def _repeat_error(rows: Rows, first: int, second: int) -> UserError:
    who = repr(rows.columns["player"].cell(first))
    if period := rows.columns.get("period"):
        who += f" in {period.header} {period.cell(first)}"
    return UserError(
        f"{rows.table.path}, lines {rows.lines[first]} and {rows.lines[second]}: both have {who}, "
        "and nothing says whether that is one person or two. Merge the rows, or tell them apart "
        "with --column player=HEADER for an id, --column season=HEADER or --column period=HEADER."
    )
