"""Propose which of a player's rows are the total of the others, so that nothing counts twice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from estimators.counts import Floats, Indices
from report.reading.cells import MISSING, Cells, codes_of, distinct, matches
from report.reading.faults import Fault
from report.reading.groups import group_sum
from report.reading.questions import ADD, offer
from report.reading.rows import Rows
from report.reading.season import Mask, Reason
from report.reading.spec import Reading

_EVERYTHING = r"all|overall|totals?|combined|all situations"
_ALL_TEAMS = rf"{_EVERYTHING}|tot|multi(ple)?|\d+ ?(tms?|teams)|- - -"


def is_sum(rows: Rows, group: Indices, others: int) -> Mask:
    """Say whether each row is the sum of the rest of its group, of which `others` have trials."""
    trials, made = rows.frame.trials.to_numpy(), rows.frame.successes.to_numpy()
    # A row is the sum of the rest if the whole group comes to twice the row.
    found: Mask = np.abs(group_sum(trials, group) - 2 * trials) < 1e-9 * trials
    if not found.any():
        return found
    # Successes that were worked out from rounded rates or means add up only roughly.
    slack = (0.006 if {"rate", "value"} & set(rows.reading.counts) else 1e-9) * trials
    found &= np.abs(group_sum(made, group) - 2 * made) <= slack
    if rows.reading.has_test_trials:
        later = rows.frame.test_trials.to_numpy()
        found &= np.isclose(group_sum(later, group), 2 * later) | (later == 0)
    return found & (group_sum(trials > 0, group) > others)


def chance_of_sum(rows: Rows) -> Floats:
    """Return roughly how often a real record of each row's size would match a sum in both counts.

    The trials match about 2 times in n, and then the successes about once in their spread.
    """
    trials = rows.frame.trials.to_numpy().clip(1)
    made = rows.frame.successes.to_numpy()
    spread = np.sqrt(1 + np.abs(made * (trials - made)) / trials)
    chance: Floats = 2 / (trials * spread)
    return chance.clip(max=1)


def is_habit(found: Mask, chance: Floats, groups: int) -> bool:
    """Say whether so many of the groups hold a sum that it is no accident."""
    return bool(2 * found.sum() > groups > 1 and np.log(chance[found]).sum() < np.log(1e-4))


def with_player_totals(rows: Rows) -> Reading:
    """Keep only the total of a player who has a row for it and rows for its parts.

    The total is kept, and not the parts, because they may be rounded or lack their trials.
    """
    reading = rows.reading
    if reading.outcomes or not rows.shares_period.any():
        return reading
    own = rows.player_period
    all_teams = _for_all_teams(rows)
    totals = _largest_of(rows, all_teams | _labelled(rows, partial(matches, pattern=_EVERYTHING)))
    if reading.adds_up:
        totals |= _unlabelled_totals(rows) & (group_sum(totals, own) == 0)
        totals |= _labelled_like(rows, totals) & (group_sum(totals, own) == 0)
        reading = reading.asking(*_check_team_totals(rows, all_teams, totals))
    reading = reading.without(Reason.IN_TOTAL, rows.at[(group_sum(totals, own) > 0) & ~totals])
    teamless = rows.at[totals | all_teams]
    return replace(reading, totals=teamless) if len(teamless) else reading


def _for_all_teams(rows: Rows) -> Mask:
    """Return the rows whose team is a label such as TOT or 2TM."""
    if "team" not in rows.reading.labels:
        return np.zeros(len(rows.frame), dtype=bool)
    team = rows.reading.label("team").iloc[rows.at]
    tot = matches(team, "tot")
    is_tottenham = tot.any() and rows.shares_period[tot].mean() < 0.5
    return matches(team, _ALL_TEAMS) & ~(tot & is_tottenham)


def _labelled(rows: Rows, has_label: Callable[[Cells], Mask], more: Sequence[str] = ()) -> Mask:
    """Return the rows that alone among their player's have a label in some column of text."""
    found = np.zeros(len(rows.frame), dtype=bool)
    for heading in (*rows.spare_text, *more):
        says = has_label(rows.cells(heading))
        found |= says & (group_sum(says, rows.player_period) == 1)
    return found


def _largest_of(rows: Rows, labelled: Mask) -> Mask:
    """Return those of the labelled rows that are their players' largest.

    A total is a player's largest row. There may be a lesser one for each league too.
    """
    # A quarter of a trial lets a labelled row win a tie.
    size = pd.Series(rows.frame.trials.to_numpy() + 0.25 * labelled)
    largest = size.groupby(rows.player_period).transform("idxmax").to_numpy()
    return np.asarray(labelled & rows.shares_period & (largest == size.index))


def _labelled_like(rows: Rows, totals: Mask) -> Mask:
    """Return the rows that have the same label as the known totals.

    A label such as "Persons" that marks a total for most players marks one for all.
    """
    if totals.sum() < 2:
        return totals

    def marks_totals(cells: Cells) -> Mask:
        label = codes_of(cells)
        proved = group_sum(totals, label)
        return (proved >= 2) & (2 * proved >= group_sum(rows.shares_period, label))

    return _largest_of(rows, _labelled(rows, marks_totals))


def _unlabelled_totals(rows: Rows) -> Mask:
    """Return the rows that are the sum of their players' others, and so are totals.

    A sum is a total if it has no team, or if it is too exact to be chance.
    """
    frame = rows.frame
    found = is_sum(rows, rows.player_period, others=2)
    if not found.any():
        return found
    eligible = int((np.bincount(rows.player_period) > 2).sum())
    chance = chance_of_sum(rows)
    sure = (eligible * chance < 0.02) | is_habit(found, chance, eligible)
    if "team" in frame:
        sure |= np.asarray(~frame.team.isin(frame.team[~found]) & (frame.trials >= 12))
    blank_or_several = partial(matches, pattern=f"{MISSING}|.*[,/+].*")
    sure |= _labelled(rows, blank_or_several, rows.reading.labels.get("team", ()))
    if "stint" in frame:
        sure &= ~(frame.stint.to_numpy() > 0)  # A stint of its own marks play of its own.
    return np.asarray(found & sure)


def _check_team_totals(rows: Rows, all_teams: Mask, totals: Mask) -> Iterator[Fault]:
    own = rows.player_period
    trials = rows.frame.trials.to_numpy()
    wrong = all_teams & rows.shares_period & (group_sum(totals, own) == 0)
    wrong |= all_teams & totals & ~np.isclose(group_sum(trials * ~all_teams, own), trials)
    if wrong.any() and "games" not in rows.reading.labels:
        team = rows.reading.label("team").iloc[rows.at]
        conditions = (f"{team.name}!={label}" for label in distinct(team[all_teams]))
        parts_only = offer("where", *conditions, meaning="leave the totals out") + ADD
        why = "and the row for all teams is not the sum of the others"
        yield rows.clash(own, wrong, why, [parts_only])


def without_season_totals(rows: Rows) -> Reading:
    """Leave out a whole season that is given as week 0, with no week, or as one more period."""
    frame, calendar = rows.frame, rows.reading.calendar
    if calendar is None or not rows.reading.adds_up:
        return rows.reading
    odd = (frame.period.isna() | ((frame.period == 0) & (calendar.kind == "number"))).to_numpy()
    found = is_sum(rows, rows.entrant, others=1) & odd if odd.any() else odd
    if found.sum() <= 0.9 * odd.sum() or frame.trials[found].sum() < 10:
        found = is_sum(rows, rows.entrant, others=3)
        with_enough_rows = np.count_nonzero(np.bincount(rows.entrant) > 3)
        found &= found.sum() > max(1, 0.8 * with_enough_rows)
    return rows.reading.without(Reason.TOTAL, rows.at[found])
