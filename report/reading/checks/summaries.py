"""A row that sums or averages other players is no player, wherever it stands."""

import numpy as np

from estimators.counts import Floats
from report.reading.checks.possible_totals import (
    LARGE,
    SMALL,
    WHOLE,
    ask_if_player,
    check_possible_totals,
)
from report.reading.checks.sums import chance, is_sum
from report.reading.groups import grouped
from report.reading.rows import Rows
from report.reading.sifting import is_kept
from report.season import Mask, Reason

_AVERAGE = r".*\b(averages?|avg|mean|median|durchschnitt|moyenne|promedio)\b.*"
_BODY = (
    r".*(\b(tour|league|lg|field|team|squad|club|conference|division|national|state|regional|"
    r"season|career|overall|all|player|players|group|class|school|company|weighted|of)\b"
    r"|(?-i:\b[A-Z]{2,5}\b.*[a-z])|\d).*"
)
_SUM = r".*\b(totals?|team|all|overall|combined|league|squad|sum)\b.*"
_EVERYONE = r".*\b(tour|league|nationwide)\b.*"
_OTHER_SIDE = r"(opponents?|opposition|opp)\b.*|.*\bopponents"


def drop_summaries(rows: Rows) -> None:
    if rows.counts.outcomes:
        return
    # One pass over all the names finds the few that any of the labels could apply to.
    marked = rows.name.matches(f"{_AVERAGE}|{_EVERYONE}|{_OTHER_SIDE}|{WHOLE}|min|max")
    marked &= rows.live & ~is_kept(rows, rows.name)
    if marked.any():
        rows.drop(Reason.TOTAL, marked & rows.name.matches(_OTHER_SIDE))
        _drop_averages(rows, marked & rows.live & rows.name.matches(f"{_AVERAGE}|{_EVERYONE}"))
    if not rows.counts.trials_known:
        return
    if "team" in rows.labels:
        _drop_sums(rows, by_team=True)
    _drop_subtotals(rows)
    _drop_sums(rows, by_team=False)
    check_possible_totals(rows, marked)


def _drop_averages(rows: Rows, labelled: Mask) -> None:
    """The label says "average". A real Joe Average has numbers of his own."""
    at = np.flatnonzero(rows.live)
    table, others = rows.by_period(at, rows.season[at]), ~labelled[at]
    trials, successes = rows.counts.trials[at], rows.counts.successes[at]
    players, all_trials, all_successes = (
        np.maximum(np.bincount(table, values * others)[table], 1e-9)
        for values in (1.0, trials, successes)
    )
    rate, usual = successes / np.maximum(trials, 1), all_successes / all_trials
    same_rate = np.abs(rate - usual) <= 0.05 * np.minimum(usual, 1 - usual) + 0.5 / np.maximum(
        trials, 1
    )
    same_size = (np.abs(trials * players / all_trials - 1) <= 0.15) | (trials >= all_trials)
    says = rows.name[at].matches(_AVERAGE)
    sure = (same_rate & same_size) | (says & rows.name[at].matches(_BODY))
    if not rows.counts.trials_known:
        sure = says
    # Where many names hold the word, as in a table of leagues, it marks nothing.
    sure &= says | (np.bincount(table, ~others)[table] <= 2)
    rows.drop(Reason.TOTAL, at[~others & sure])
    ask_if_player(rows, at[says & ~others & ~sure & same_rate], "could be an average of the others")


def _drop_sums(rows: Rows, by_team: bool) -> None:
    at = np.flatnonzero(rows.live)
    group = rows.by_period(at, rows.season[at])
    if by_team:
        group = grouped(group, rows.labels["team"].codes[at])
    found = is_sum(rows, at, group, others=2)
    if not found.any():
        return
    sizes = np.bincount(group)
    sums, others = at[found], sizes[group[found]] - 1
    names, trials, odds = rows.name[sums], rows.counts.trials[sums], chance(rows, sums)
    labelled = names.matches(_SUM)
    if by_team:
        labelled |= names.cells() == rows.labels["team"][sums].cells()
    tables = np.count_nonzero(sizes > 2)
    # The same label in most tables, or one row in most teams, is a habit and no accident.
    habit = 2 * len(sums) > tables > 1 and np.log(odds).sum() < np.log(1e-4)
    unlikely = (trials >= SMALL) & (tables * odds < 0.05) & (others > 2)
    sure = (
        labelled
        | (habit & (by_team | (others > 2)))
        | (unlikely & (trials >= LARGE) & (others > 3))
    )
    kept = is_kept(rows, rows.name)[sums]
    rows.drop(Reason.TOTAL, sums[sure & ~kept])
    ask_if_player(
        rows, sums[unlikely & ~sure & ~kept], "is the sum of the others, and could be their total"
    )


def _drop_subtotals(rows: Rows) -> None:
    """Blocks of players, each with its sum below it or above it, that make up the whole table."""
    for downwards in (1, -1):
        at = np.flatnonzero(rows.live)[::downwards]
        counts = rows.counts.trials[at], rows.counts.successes[at]
        # A grand total may stand at either end.
        for start in (0, 1):
            ends = _block_ends(*counts, start)
            whole = len(ends) > 1 and ends[-1] >= len(at) - 2 and counts[0][ends].min() > 0
            if whole and np.log(chance(rows, at[ends])).sum() < np.log(1e-3):
                rows.drop(Reason.TOTAL, at[ends][~is_kept(rows, rows.name)[at[ends]]])
                return


def _block_ends(trials: Floats, successes: Floats, start: int) -> list[int]:
    if len(trials) < 6 or not (np.cumsum(trials[start:]) == 2 * trials[start:])[2:].any():
        return []
    before = np.cumsum(trials) - trials + 1j * (np.cumsum(successes) - successes)
    # Take a block's sum from all that stands before it, and what precedes the block is left.
    opens_at = before - trials - 1j * successes
    closing = dict(zip(opens_at[::-1].tolist(), range(len(trials) - 1, -1, -1), strict=True))
    ends: list[int] = []
    while start < len(trials) and (end := closing.get(before[start], -1)) > start:
        ends.append(end)
        start = end + 1
    return ends if len(trials) >= 2.5 * len(ends) else []
