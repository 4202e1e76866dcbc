"""Propose which rows are sums or averages of others. Leaving a row out takes proof."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from estimators.counts import Floats, Indices
from report.reading.apply import Rows
from report.reading.cells import MISSING, numbered
from report.reading.numbers import rough_numbers
from report.reading.questions import ADD, Fault, flags
from report.reading.season import Mask, Reason
from report.reading.spec import Reading

_EVERYTHING = r"all|overall|totals?|combined|all situations"
_ALL_TEAMS = rf"{_EVERYTHING}|tot|multi(ple)?|\d+ ?(tms?|teams)|- - -"
# Labels that a summary may have, but a person, a firm or a school too. The numbers must agree.
_SUM = r"team|league|all|sum|both|combined|squad|.* (sub-?)?totals?"
_RIVALS = r"opp\.?|(opp\.|opponents?|opposition) .*|.* opponents"
_STATISTICS = {
    "mean": r"mean|.* (average|avg\.?|mean)",
    "median": "median",
    "min": "min",
    "max": "max",
}
_HINTS = "|".join([_SUM, _RIVALS, *_STATISTICS.values(), "totals? .*"])
# Below these trials a sum is put down to chance, and above the second it is not.
_SMALL, _LARGE = 25, 100


def amendments(reading: Reading, kept: Sequence[str]) -> list[Callable[[Rows], Reading]]:
    """From the smallest sums to the largest, since each must be gone for the next to add up."""
    averages = partial(_without_averages, kept=kept)
    if not reading.adds_up:
        return [_with_player_totals, averages]
    return [
        _with_player_totals,
        _without_season_totals,
        averages,
        partial(_without_sums, kept=kept, by_team=True),
        partial(_without_subtotals, kept=kept),
        partial(_without_sums, kept=kept, by_team=False),
        partial(_without_other_wholes, kept=kept),
    ]


def _total(values: ArrayLike, group: Indices) -> Floats:
    """For each row, the sum over its group."""
    return np.bincount(group, values).astype(np.float64, copy=False)[group]


def _is_sum(rows: Rows, group: Indices, others: int) -> Mask:
    """Whether each row is the sum of the rest of its group, of which `others` have trials."""
    trials, made = rows.frame.trials.to_numpy(), rows.frame.successes.to_numpy()
    found: Mask = np.abs(_total(trials, group) - 2 * trials) < 1e-9 * trials
    if not found.any():
        return found
    # Successes that were worked out from rounded rates or means add up only roughly.
    slack = (0.006 if {"rate", "value"} & set(rows.reading.counts) else 1e-9) * trials
    found &= np.abs(_total(made, group) - 2 * made) <= slack
    if rows.reading.has_test_trials:
        later = rows.frame.test_trials.to_numpy()
        found &= np.isclose(_total(later, group), 2 * later) | (later == 0)
    return found & (_total(trials > 0, group) > others)


def _chance(rows: Rows) -> Floats:
    """Roughly how often a real record of each row's size would match a sum in both counts."""
    trials, made = rows.frame.trials.to_numpy().clip(1), rows.frame.successes.to_numpy()
    odds: Floats = 2 / (trials * np.sqrt(1 + np.abs(made * (trials - made)) / trials))
    return odds.clip(max=1)


def _with_player_totals(rows: Rows) -> Reading:
    """A player with a row for the total and rows for its parts is counted once."""
    reading, trials = rows.reading, rows.frame.trials.to_numpy()
    if reading.outcomes or not rows.revisited.any():
        return reading
    visit, all_teams = rows.visit, np.zeros(len(trials), dtype=bool)
    if "team" in reading.labels:
        team = rows.reading.label("team")[rows.at]
        tot = team.matches("tot")
        is_tottenham = tot.any() and rows.revisited[tot].mean() < 0.5
        all_teams = team.matches(_ALL_TEAMS) & ~(tot & is_tottenham)
    labelled = all_teams.copy()
    for says in (rows.cells(heading).matches(_EVERYTHING) for heading in rows.spare_text):
        labelled |= says & (_total(says, visit) == 1)
    # A total is a player's largest row. There may be a lesser one for each league too.
    largest = pd.Series(trials + 0.25 * labelled).groupby(visit).transform("idxmax").to_numpy()
    totals = labelled & rows.revisited & (largest == np.arange(len(trials)))
    if reading.adds_up:
        totals |= _unlabelled_totals(rows) & (_total(totals, visit) == 0)
    wrong = all_teams & rows.revisited & (_total(totals, visit) == 0)
    wrong |= all_teams & totals & ~np.isclose(_total(trials * ~all_teams, visit), trials)
    if wrong.any() and reading.adds_up and "games" not in reading.labels:
        ways = flags("where", *(f"{team.name}!={each}" for each in team[all_teams].distinct()))
        why = "and the row for all teams is not the sum of the others"
        reading = reading.asking(rows.clash(visit, wrong, why, [" ".join([*ways, ADD])]))
    # The total is kept, because the parts may be rounded or lack their trials.
    reading = reading.without(Reason.IN_TOTAL, rows.at[(_total(totals, visit) > 0) & ~totals])
    teamless = rows.at[totals | all_teams]
    return replace(reading, totals=teamless) if len(teamless) else reading


def _unlabelled_totals(rows: Rows) -> Mask:
    """A sum is a total if its team is none, or if it is too exact to be chance."""
    frame, found = rows.frame, _is_sum(rows, rows.visit, others=2)
    if not found.any():
        return found
    eligible, odds = int((np.bincount(rows.visit) > 2).sum()), _chance(rows)
    sure = (eligible * odds < 0.02) | _is_habit(found, odds, eligible)
    if "team" in frame:
        sure |= ~frame.team.isin(frame.team[~found]) & (frame.trials >= 12)
    for heading in (*rows.spare_text, *rows.reading.labels.get("team", ())):
        says = rows.cells(heading).matches(f"{MISSING}|.*[,/+].*")
        sure |= says & (_total(says, rows.visit) == 1)
    # A stint of its own marks a row as play of its own.
    return np.asarray(found & sure & ~(frame.stint > 0 if "stint" in frame else np.False_))


def _is_habit(found: Mask, odds: Floats, groups: int) -> bool:
    """A sum in most of the groups that could have one is no accident."""
    return bool(2 * found.sum() > groups > 1 and np.log(odds[found]).sum() < np.log(1e-4))


def _without_season_totals(rows: Rows) -> Reading:
    """Some sites give the whole season as week 0, with no week, or as one more period."""
    frame, calendar = rows.frame, rows.reading.calendar
    if calendar is None:
        return rows.reading
    odd = (frame.period.isna() | ((frame.period == 0) & (calendar.kind == "number"))).to_numpy()
    found = _is_sum(rows, rows.entrant, others=1) & odd if odd.any() else odd
    if found.sum() <= 0.9 * odd.sum() or frame.trials[found].sum() < 10:
        found = _is_sum(rows, rows.entrant, others=3)
        found &= found.sum() > max(1, 0.8 * np.count_nonzero(np.bincount(rows.entrant) > 3))
    return rows.reading.without(Reason.TOTAL, rows.at[found])


def _tables(rows: Rows) -> Indices:
    """A number for each season and period, within which players would be summed."""
    return numbered(*(rows.frame[key] for key in ("season", "period") if key in rows.frame))


def _says(rows: Rows, pattern: str) -> Mask:
    # One pass over all the names finds the few that any of the labels could apply to.
    names = rows.names
    at = rows.table.once(("hinted", names.name), lambda: np.flatnonzero(names.matches(_HINTS)))
    return np.isin(rows.at, at[names[at].matches(pattern)])


def _judged(rows: Rows, kept: Sequence[str], sure: Mask, doubtful: Mask, why: str) -> Reading:
    """A row with an id of its own is a player, so that there even proof only raises a question."""
    if not (sure | doubtful).any():
        return rows.reading
    names, has_id = rows.names, rows.frame.has_id.to_numpy()
    is_open = ~names.one_of(kept)[rows.at]
    reading = rows.reading.without(Reason.TOTAL, rows.at[sure & is_open & ~has_id])
    if len(at := rows.at[is_open & np.where(has_id, sure, doubtful & ~sure)]):
        listed = names[at].distinct()[:10]
        ways = (
            flags("where", *(f"{names.name}!={each}" for each in listed)),
            flags("keep-player", *listed),
        )
        fault = Fault(at, lambda row: f"{names.text(row)!r} {why}", [" ".join(w) for w in ways])
        return reading.asking(fault)
    return reading


def _without_averages(rows: Rows, kept: Sequence[str]) -> Reading:
    """A spreadsheet's Mean or Max has the others' numbers, and a player of that name has not."""
    labelled = {name: _says(rows, pattern) for name, pattern in _STATISTICS.items()}
    if not (says := np.any(list(labelled.values()), 0)).any():
        return rows.reading
    counts, table = rows.frame[["successes", "trials"]], _tables(rows)
    others = counts.mask(pd.Series(says, counts.index), axis=0).groupby(table)
    gaps = {
        name: (others.agg(name).iloc[table] - counts.to_numpy()).abs().max(axis=1)
        for name in labelled
    }
    agrees = np.any([labelled[name] & (gap <= 0.5) for name, gap in gaps.items()], 0)
    # Nobody has a fraction of a trial.
    sizes = [rough_numbers(rows.cells(each)) for each in rows.reading.counts.get("trials", ())]
    sure = says & (sum(sizes) % 1 > 0) & ("games" not in rows.reading.labels)
    doubtful = agrees & (_total(agrees & (counts.trials >= _LARGE), table) > 0)
    return _judged(rows, kept, sure, doubtful, "could be an average or an extreme of the others")


def _without_sums(rows: Rows, kept: Sequence[str], by_team: bool) -> Reading:
    """Rows that are the exact sum of a team or a table, and that nothing marks as a person."""
    frame = rows.frame
    if by_team and "team" not in frame:
        return rows.reading
    group = numbered(_tables(rows), frame.team.cat.codes) if by_team else _tables(rows)
    if not (found := _is_sum(rows, group, others=2)).any():
        return rows.reading
    labelled, sizes, odds = _says(rows, _SUM), np.bincount(group), _chance(rows)
    if by_team:
        labelled |= np.asarray(rows.names.written())[rows.at] == frame.team.to_numpy()
    # Other rows of the same name, which sum nothing, mark a person.
    nobody = _total(found - 0.5, frame.player.to_numpy()) > 0
    trials, others, tables = frame.trials.to_numpy(), sizes[group] - 1, (sizes > 2).sum()
    unlikely = (trials >= _SMALL) & (tables * odds < 0.05) & (others > 2)
    habit = nobody & _is_habit(found, odds, tables) & (by_team | (others > 2))
    sure = found & (labelled | habit | (unlikely & (trials >= _LARGE) & (others > 3)))
    why = "is the sum of the others, and could be their total"
    return _judged(rows, kept, sure, found & unlikely & nobody, why)


def _without_subtotals(rows: Rows, kept: Sequence[str]) -> Reading:
    """Blocks of players, each with its sum below it or above it, that make up the whole table."""
    trials, made = rows.frame.trials.to_numpy(), rows.frame.successes.to_numpy()
    # A grand total, or the opponents', may stand at either end.
    for step, start in ((1, 0), (1, 1), (-1, 0), (-1, 1)):
        if ends := _block_ends(trials[::step], made[::step], start):
            found = np.zeros(len(trials), dtype=bool)
            found[::step][ends] = True
            odds, is_lone = _chance(rows)[found], len(ends) == 1
            if np.log(odds).sum() < np.log(1e-3 if is_lone and ends[0] - start > 3 else 1e-4):
                return _judged(rows, kept, found, found, "is the sum of the rows beside it")
    return rows.reading


def _block_ends(trials: Floats, successes: Floats, start: int) -> list[int]:
    if len(trials) < 6 or not (np.cumsum(trials[start:]) == 2 * trials[start:])[2:].any():
        return []
    records = trials + 1j * successes
    before = np.cumsum(records) - records
    # Take a block's sum from all that stands before it, and what precedes the block is left.
    closing = dict(zip((before - records)[::-1].tolist(), range(len(trials))[::-1], strict=True))
    ends: list[int] = []
    while start < len(trials) and (end := closing.get(before[start], -1)) > start:
        ends.append(end)
        start = end + 1
    return ends if start >= len(trials) - 1 >= 2.5 * len(ends) - 1 else []


def _without_other_wholes(rows: Rows, kept: Sequence[str]) -> Reading:
    """Opponents, a nation with a few cases from no region, or regions of which not all is shown."""
    if rows.reading.questions:
        return rows.reading
    table, trials = _tables(rows), rows.frame.trials.to_numpy()
    sizes, rest = np.bincount(table), _total(trials, table) - trials
    large = (trials > 0.6 * rest) & (sizes[table] > 3)
    totals = rows.reading.left_out.get(Reason.TOTAL, rows.at[:0])
    sure = large & _says(rows, _RIVALS) & bool(len(totals))
    doubtful = large & (trials >= _LARGE) & (rows.at == rows.at[-1]) & (rows.at[-1] - 1 in totals)
    near = (np.abs(rest - trials) < 0.01 * trials) & (sizes[table] > 5) & (trials >= _LARGE)
    made = rows.frame.successes.to_numpy()
    near &= np.abs(_total(made, table) - 2 * made) < 0.01 * made
    doubtful |= near & (2 * near.sum() > len(sizes))
    if (hinted := _says(rows, _HINTS)).any():
        others = pd.Series(trials).mask(hinted).groupby(table)
        towers = (trials > 1.5 * others.transform("max").to_numpy()) & (trials >= _LARGE)
        whole = towers & (trials > 0.95 * others.transform("sum")) & (others.transform("count") > 3)
        doubtful |= (sums := np.asarray(whole) & _says(rows, _SUM))
        doubtful |= towers & _says(rows, _RIVALS) & (_total(sums, table) > 0)
        # One firm may be called so, but hardly two in a table.
        for says in (towers & _says(rows, "totals? .*"), _says(rows, ".* (sub-?)?totals?")):
            doubtful |= says & (_total(says, table) > 1)
    return _judged(rows, kept, sure, doubtful, "could be a total, by its size or its label")
