"""Rows that are no exact sum of the rest, but whose place, label or size suggests a summary."""

import numpy as np

from estimators.counts import Indices
from report.reading.checks.sums import is_sum
from report.reading.problems import Fault, flag
from report.reading.rows import Rows
from report.reading.sifting import is_kept
from report.season import Mask, Reason

WHOLE = r"((sub-?)?totals?|all|overall)\b.*"
# Below these trials a sum is put down to chance, and above the second it is not.
SMALL, LARGE = 25, 100


def check_possible_totals(rows: Rows, marked: Mask) -> None:
    """Only the `marked` rows have a label that a summary might have."""
    _check_footer(rows)
    _check_named_total(rows)
    if (marked & rows.live).any():
        _drop_extremes(rows, marked & rows.live)
        _check_wholes(rows, marked & rows.name.matches(WHOLE))
    _check_near_sums(rows)


def _check_footer(rows: Rows) -> None:
    """A team's total may be followed by its opponents', under any name."""
    at = np.flatnonzero(rows.live)
    trials, kept = rows.counts.trials, is_kept(rows, rows.name)
    if len(at) > 5 and not kept[at[-2]] and trials[at[-2]] >= LARGE:
        is_total = is_sum(rows, at[:-1], np.zeros(len(at) - 1, np.intp), others=4)[-1]
        rows.drop(Reason.TOTAL, at[-2:-1] if is_total else at[:0])
        at = np.flatnonzero(rows.live)
    last = at[-1]
    after_total = last - 1 in rows.dropped.get(Reason.TOTAL, ())
    if (
        after_total
        and len(at) > 3
        and trials[last] > 0.6 * trials[at[:-1]].sum()
        and not kept[last]
    ):
        ask_if_player(rows, at[-1:], "follows a total and is nearly as large, so could be one too")


def _check_named_total(rows: Rows) -> None:
    """A row called Total that is smaller than its neighbours sums nothing: it may be a firm."""
    at = rows.dropped.get(Reason.TOTAL, np.empty(0, np.intp))
    at = at[(at > 0) & (at < len(rows.live) - 1)]
    trials, successes = rows.counts.trials, rows.counts.successes
    small = (trials[at] < np.minimum(trials[at - 1], trials[at + 1])) & (trials[at] > 0)
    valid = (successes[at] >= 0) & (successes[at] <= trials[at])
    named = rows.name[at].matches("total|sum") if len(at) else small
    real = at[small & valid & named & rows.live[at - 1] & rows.live[at + 1]]
    if len(real):
        rows.live[real] = True
        rows.dropped[Reason.TOTAL] = np.setdiff1d(rows.dropped[Reason.TOTAL], real)
        ask_if_player(rows, real, "is too small to be a total")


def _drop_extremes(rows: Rows, marked: Mask) -> None:
    """Min and Max are names too, unless they have the fewest and the most trials of the rest."""
    least, most = (marked & rows.name.matches(word) for word in ("min", "max"))
    trials, rest = rows.counts.trials, rows.counts.trials[rows.live & ~least & ~most]
    if len(rest) and rest.min() in trials[least] and rest.max() in trials[most]:
        rows.drop(Reason.TOTAL, least | most)


def _check_wholes(rows: Rows, labelled: Mask) -> None:
    """A row such as "All hospitals" may sum more rows than the table shows, or only some."""
    at = np.flatnonzero(rows.live)
    table, trials, labelled = (
        rows.by_period(at, rows.season[at]),
        rows.counts.trials[at],
        labelled[at],
    )
    rest, largest = trials * ~labelled, np.zeros(table.max() + 1)
    np.maximum.at(largest, table, rest)
    large = labelled & (trials > 1.5 * largest[table]) & (np.bincount(table, rest > 0)[table] > 2)
    large &= trials >= SMALL
    sure = large & (trials >= np.bincount(table, rest)[table])
    rows.drop(Reason.TOTAL, at[sure])
    ask_if_player(rows, at[large & ~sure], "is far larger than the others, and could be a total")


def _check_near_sums(rows: Rows) -> None:
    """A nation's row also counts the few cases that belong to none of its regions."""
    at = np.flatnonzero(rows.live)
    table = rows.by_period(at, rows.season[at])
    sizes, near = np.bincount(table), rows.counts.trials[at] >= LARGE
    for counts in (rows.counts.trials[at], rows.counts.successes[at]):
        near &= np.abs(np.bincount(table, counts)[table] - 2 * counts) < 0.01 * counts
        if not near.any():
            return
    near &= (sizes > 5)[table] & ~is_kept(rows, rows.name)[at]
    if 2 * near.sum() > len(sizes) and not rows.faults:
        ask_if_player(rows, at[near], "is nearly the sum of the others, and could be their total")


def ask_if_player(rows: Rows, doubtful: Indices, why: str) -> None:
    if len(doubtful):
        names = rows.name.distinct(doubtful)[:10]
        ways = [
            " ".join(flag("where", f"{rows.name.header}!={name}") for name in names),
            " ".join(flag("keep-player", name) for name in names),
        ]
        rows.faults.append(Fault(doubtful, lambda row: f"{rows.name.cell(row)!r} {why}", ways))
