"""Season-to-date figures hold the earlier ones, so adding or scoring them counts play twice."""

import numpy as np

from estimators.counts import Floats, Indices
from report.reading.columns.counts import Half
from report.reading.groups import grouped, steps
from report.reading.problems import flag
from report.reading.rows import Rows
from report.reading.table import Column
from report.season import Mask

_WAYS = [flag("running-totals", answer) for answer in ("yes", "no")]
_ENOUGH = 20
Record = tuple[Floats, Floats]


def check_running_totals(data: Rows, test: Rows | None) -> None:
    if data.settings.running_totals == "no" or data.counts.outcomes:
        return
    at = np.flatnonzero(data.live)
    if test and test.counts.trials_known:
        second = np.flatnonzero(test.live)
        _against_first_half(test, test.counts, second, _first_halves(data, at, test, second))
    elif data.test_counts and data.test_counts.trials_known:
        _against_first_half(data, data.test_counts, at, _record(data.counts, at))
    elif data.periods and not test and not data.per_attempt:
        career, order = data.careers(at), data.periods.order[at]
        before, after = steps(career, order)
        earlier, later = _record(data.counts, at[before]), _record(data.counts, at[after])
        several = len(after) >= max(_ENOUGH, 1.5 * (career.max() + 1))
        grows = several and _holds(later, earlier).mean() > 0.98
        evident = grows and np.mean(later[1] > earlier[1]) > 0.6
        _settle(data, data.counts, at[after], earlier, bool(evident) or _too_alike(later, earlier))


def _record(half: Half, at: Indices) -> Record:
    return half.successes[at], half.trials[at]


def _first_halves(data: Rows, at: Indices, test: Rows, later: Indices) -> Record:
    """For each of the second file's rows, its player's totals in the first."""
    keys = [np.concatenate([data.player.codes[at], test.player.codes[later]])]
    own, other = data.labels.get("season"), test.labels.get("season")
    if own and other and max(len(own.distinct(at)), len(other.distinct(later))) > 1:
        keys.append(Column.stacked([own[at], other[later]]).codes)
    player = grouped(*keys)
    successes, trials = (
        np.bincount(player[: len(at)], each, len(player)).astype(np.float64)[player[len(at) :]]
        for each in _record(data.counts, at)
    )
    return successes, trials


def _against_first_half(rows: Rows, half: Half, at: Indices, first: Record) -> None:
    both = (half.trials[at] > 0) & (first[1] > 0)
    at, first = at[both], (first[0][both], first[1][both])
    _settle(rows, half, at, first, _too_alike(_record(half, at), first))


def _holds(later: Record, earlier: Record) -> Mask:
    return (later[0] >= earlier[0]) & (later[1] - later[0] >= earlier[1] - earlier[0])


def _too_alike(later: Record, earlier: Record) -> bool:
    """Larger in every count, with rates far closer than separate attempts would leave them."""
    if len(later[0]) < _ENOUGH or _holds(later, earlier).mean() < 0.98:
        return False
    pooled = (later[0] + earlier[0]) / np.maximum(later[1] + earlier[1], 1)
    usable = (earlier[1] > 0) & (later[1] > earlier[1]) & (pooled > 0) & (pooled < 1)
    (made, tried), (made_before, tried_before) = (
        (a[usable], b[usable]) for a, b in (later, earlier)
    )
    noise = (pooled * (1 - pooled))[usable] * (1 / tried + 1 / tried_before)
    squares = (made / tried - made_before / tried_before) ** 2 / noise
    if len(squares) < _ENOUGH:
        return False
    # The squares average 1 or more for separate attempts, and this much if one holds the other.
    if_held = np.mean((tried - tried_before) / (tried + tried_before))
    spread = 2 / (9 * len(squares))
    rarely_below = (1 - spread - 3.1 * np.sqrt(spread)) ** 3  # One time in 1,000 (Wilson–Hilferty).
    return bool(if_held / 3 < squares.mean() < min(rarely_below, 2 * if_held))


def _settle(rows: Rows, half: Half, at: Indices, earlier: Record, evident: bool) -> None:
    if rows.settings.running_totals:
        falls = np.zeros(len(rows.live), dtype=bool)
        falls[at] = ~_holds(_record(half, at), earlier)
        rows.bad(falls, lambda row: f"the running total of {rows.name.cell(row)!r} falls")
        half.successes[at] -= earlier[0]
        half.trials[at] -= earlier[1]
    elif evident:
        rows.doubt("its later counts seem to include the earlier ones, as running totals do", _WAYS)
