"""A row that sums or averages other players is no player, wherever it stands."""

import numpy as np

from estimators.counts import Floats, Indices
from report.reading.checks.sums import chance, is_sum
from report.reading.groups import grouped
from report.reading.problems import Fault, flag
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
_OTHER_SIDE = r"(opponents?|opposition|opp)\b.*|.*\bopponents"
# Below these trials a sum is put down to chance, and above the second it is not.
_SMALL, _LARGE = 25, 100


def drop_summaries(rows: Rows) -> None:
    if rows.counts.outcomes:
        return
    marked = rows.name.matches(f"{_AVERAGE}|{_OTHER_SIDE}") & rows.live
    if marked.any():
        marked &= ~is_kept(rows, rows.name)
        rows.drop(Reason.TOTAL, marked & rows.name.matches(_OTHER_SIDE))
        _drop_averages(rows, marked & rows.live)
    if not rows.counts.trials_known:
        return
    if "team" in rows.labels:
        _drop_sums(rows, by_team=True)
    _drop_subtotals(rows)
    _drop_sums(rows, by_team=False)


def _tables(rows: Rows, at: Indices) -> Indices:
    """These rows grouped by season and period."""
    period = [np.nan_to_num(rows.periods.order[at], nan=-1)] if rows.periods else []
    return grouped(rows.season[at], *period)


def _drop_averages(rows: Rows, labelled: Mask) -> None:
    """The label says "average". A real Joe Average has numbers of his own."""
    at = np.flatnonzero(rows.live)
    table, others = _tables(rows, at), ~labelled[at]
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
    sure = (same_rate & same_size) | rows.name[at].matches(_BODY) | (not rows.counts.trials_known)
    rows.drop(Reason.TOTAL, at[~others & sure])
    _ask(rows, at[~others & ~sure & same_rate], "could be an average of the others")


def _drop_sums(rows: Rows, by_team: bool) -> None:
    at = np.flatnonzero(rows.live)
    group = _tables(rows, at)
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
    unlikely = (trials >= _SMALL) & (tables * odds < 0.05) & (others > 2)
    sure = (
        labelled
        | (habit & (by_team | (others > 2)))
        | (unlikely & (trials >= _LARGE) & (others > 3))
    )
    kept = is_kept(rows, rows.name)[sums]
    rows.drop(Reason.TOTAL, sums[sure & ~kept])
    _ask(rows, sums[unlikely & ~sure & ~kept], "is the sum of the others, and could be their total")


def _drop_subtotals(rows: Rows) -> None:
    """Blocks of players, each with its sum below it or above it, that make up the whole table."""
    for downwards in (1, -1):
        at = np.flatnonzero(rows.live)[::downwards]
        counts = rows.counts.trials[at], rows.counts.successes[at]
        # A grand total may stand at either end.
        for start in (0, 1):
            ends = _block_ends(*counts, start)
            whole = len(ends) > 1 and ends[-1] >= len(at) - 2 and counts[0][ends].min() > 0
            if whole and np.log(chance(rows, at[ends])).sum() < np.log(1e-5):
                rows.drop(Reason.TOTAL, at[ends][~is_kept(rows, rows.name)[at[ends]]])
                return


def _block_ends(trials: Floats, successes: Floats, start: int) -> list[int]:
    before = np.cumsum(trials) - trials + 1j * (np.cumsum(successes) - successes)
    # Take a block's sum from all that stands before it, and what precedes the block is left.
    opens_at = before - trials - 1j * successes
    if len(trials) < 6 or not (opens_at[start + 2 :] == before[start]).any():
        return []
    closing = dict(zip(opens_at[::-1].tolist(), range(len(trials) - 1, -1, -1), strict=True))
    ends: list[int] = []
    while start < len(trials) and (end := closing.get(before[start], -1)) > start:
        ends.append(end)
        start = end + 1
    return ends if len(trials) >= 2.5 * len(ends) else []


def _ask(rows: Rows, doubtful: Indices, why: str) -> None:
    if len(doubtful):
        names = rows.name.distinct(doubtful)[:10]
        ways = [
            " ".join(flag("where", f"{rows.name.header}!={name}") for name in names),
            " ".join(flag("keep-player", name) for name in names),
        ]
        rows.faults.append(Fault(doubtful, lambda row: f"{rows.name.cell(row)!r} {why}", ways))
