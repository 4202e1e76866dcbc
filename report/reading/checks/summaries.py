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
_EVERYONE = r".*\b(tour|league|nationwide)\b.*"
_OTHER_SIDE = r"(opponents?|opposition|opp)\b.*|.*\bopponents"
_WHOLE = r"((sub-?)?totals?|all|overall)\b.*"
# Below these trials a sum is put down to chance, and above the second it is not.
_SMALL, _LARGE = 25, 100


def drop_summaries(rows: Rows) -> None:
    if rows.counts.outcomes:
        return
    # One pass over all the names finds the few that any of the labels could apply to.
    marked = rows.name.matches(f"{_AVERAGE}|{_EVERYONE}|{_OTHER_SIDE}|{_WHOLE}|min|max")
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
    _check_footer(rows)
    _check_named_total(rows)
    if (marked & rows.live).any():
        _drop_extremes(rows, marked & rows.live)
        _check_wholes(rows, marked & rows.name.matches(_WHOLE))
    _check_near_sums(rows)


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
    _ask(rows, at[says & ~others & ~sure & same_rate], "could be an average of the others")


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


def _check_footer(rows: Rows) -> None:
    """A team's total may be followed by its opponents', under any name."""
    at = np.flatnonzero(rows.live)
    trials, kept = rows.counts.trials, is_kept(rows, rows.name)
    if len(at) > 5 and not kept[at[-2]] and trials[at[-2]] >= _LARGE:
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
        _ask(rows, at[-1:], "follows a total and is nearly as large, so could be one too")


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
        _ask(rows, real, "is too small to be a total")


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
    large &= trials >= _SMALL
    sure = large & (trials >= np.bincount(table, rest)[table])
    rows.drop(Reason.TOTAL, at[sure])
    _ask(rows, at[large & ~sure], "is far larger than the others, and could be a total")


def _check_near_sums(rows: Rows) -> None:
    """A nation's row also counts the few cases that belong to none of its regions."""
    at = np.flatnonzero(rows.live)
    table = rows.by_period(at, rows.season[at])
    sizes, near = np.bincount(table), rows.counts.trials[at] >= _LARGE
    for counts in (rows.counts.trials[at], rows.counts.successes[at]):
        near &= np.abs(np.bincount(table, counts)[table] - 2 * counts) < 0.01 * counts
        if not near.any():
            return
    near &= (sizes > 5)[table] & ~is_kept(rows, rows.name)[at]
    if 2 * near.sum() > len(sizes) and not rows.faults:
        _ask(rows, at[near], "is nearly the sum of the others, and could be their total")


def _ask(rows: Rows, doubtful: Indices, why: str) -> None:
    if len(doubtful):
        names = rows.name.distinct(doubtful)[:10]
        ways = [
            " ".join(flag("where", f"{rows.name.header}!={name}") for name in names),
            " ".join(flag("keep-player", name) for name in names),
        ]
        rows.faults.append(Fault(doubtful, lambda row: f"{rows.name.cell(row)!r} {why}", ways))
