"""A row that is the sum of a player's other rows is his total, and he is counted once."""

import numpy as np

from estimators.counts import Indices
from report.reading.checks.sums import chance, is_sum, slack
from report.reading.groups import firsts, grouped, repeated
from report.reading.problems import Fault, flag
from report.reading.rows import Rows
from report.reading.sifting import TOTAL_PERIOD
from report.reading.table import MISSING
from report.season import Mask, Reason

ALL_TEAMS = r"tot|totals?|all|overall|combined|multi(ple)?|\d+ ?(tms?|teams)|- - -"


def drop_player_totals(rows: Rows) -> None:
    if rows.counts.outcomes:
        return
    at = np.flatnonzero(rows.live)
    group = rows.careers(at)
    if not repeated(group).any():
        return
    group = rows.by_period(at, group)
    if repeated(group).any():
        _drop_parts(rows, at, group)
    if rows.periods:
        _drop_totals_over_periods(rows)


def _drop_parts(rows: Rows, at: Indices, group: Indices) -> None:
    labelled = _labelled_totals(rows, at, group)
    totals = _checked(rows, at, group, labelled)
    free = np.bincount(group, labelled)[group] == 0
    totals[free] = _unlabelled_totals(rows, at[free], grouped(group[free]))
    # The total is kept, because parts may be rounded or lack their trials. They name the teams.
    rows.drop(Reason.IN_TOTAL, at[(np.bincount(group, totals)[group] > 0) & ~totals])
    if (team := rows.labels.get("team")) and (totals | labelled).any():
        rows.labels["team"] = team.with_cells(at[totals | labelled], [""])


def _labelled_totals(rows: Rows, at: Indices, group: Indices) -> Mask:
    if "team" not in rows.labels:
        return np.zeros(len(at), dtype=bool)
    team = rows.labels["team"][at]
    tot = team.matches("tot")
    is_tottenham = tot.any() and repeated(group)[tot].mean() < 0.5
    return team.matches(ALL_TEAMS) & ~(tot & is_tottenham)


def _checked(rows: Rows, at: Indices, group: Indices, labelled: Mask) -> Mask:
    """Of each player's labelled totals, the largest: there may be one for each league too."""
    trials = rows.counts.trials[at]
    candidates = np.flatnonzero(labelled & repeated(group))
    candidates = candidates[np.argsort(-trials[candidates], kind="stable")]
    largest = candidates[firsts(grouped(group[candidates]))]
    parts = np.bincount(group, trials * ~labelled)[group[largest]]
    exact = rows.counts.trials_known and not rows.settings.per_game
    wrong = (parts != trials[largest]) & exact
    if wrong.any():
        team = rows.labels["team"]
        labels = team.distinct(at[labelled])

        def cause(row: int) -> str:
            return (
                f"the {team.cell(row)} row of {rows.name.cell(row)!r} is not the sum of the others"
            )

        def partner(row: int) -> int:
            return int(next(r for r in at[group == group[np.searchsorted(at, row)]] if r != row))

        without = " ".join(flag("where", f"{team.header}!={label}") for label in labels)
        adding = "" if rows.has_id.any() else " " + flag("repeats", "add")
        rows.faults.append(
            Fault(np.sort(at[largest[wrong]]), cause, [without + adding], False, partner)
        )
    totals = np.zeros(len(at), dtype=bool)
    totals[largest] = True
    return totals


def _unlabelled_totals(rows: Rows, at: Indices, group: Indices) -> Mask:
    """A sum is a total if some cell says so, or if it is too exact to be chance."""
    found = is_sum(rows, at, group, others=2)
    if not found.any():
        return found
    eligible = np.count_nonzero(np.bincount(group) > 2)
    odds = chance(rows, at[found])
    unlikely = eligible * odds < 0.02
    if 2 * found.sum() > eligible and np.log(odds).sum() < np.log(0.01):
        return found
    marked = np.zeros(len(at), dtype=bool)
    for column in [*rows.table.columns(rows.spare_text), *filter(None, [rows.labels.get("team")])]:
        says = column[at].matches(f"{ALL_TEAMS}|{TOTAL_PERIOD}|{MISSING}|.*[,/+].*")
        marked |= says & (np.bincount(group, says)[group] == 1)
    if team := rows.labels.get("team"):
        # A "team" for which nobody else plays, and which sums this player's others, is no team.
        others = rows.live.copy()
        others[at[found]] = False
        marked |= ~team.used(others)[team.codes[at]] & (rows.counts.trials[at] >= 12)
    found[found] = unlikely | marked[found]
    return found


def _drop_totals_over_periods(rows: Rows) -> None:
    """Some sites give the whole season as week 0, or with no week."""
    assert rows.periods
    at = np.flatnonzero(rows.live)
    career = rows.careers(at)
    order = rows.periods.order[at]
    odd = np.isnan(order) | ((order == 0) & (rows.periods.kind == "number"))
    if odd.any() and rows.counts.trials_known:
        trials, made = rows.counts.trials[at], rows.counts.successes[at]
        matches = odd & (np.bincount(career, trials * ~odd)[career] == trials)
        # A test and its retest have the same trials too.
        matches &= np.abs(np.bincount(career, made * ~odd)[career] - made) <= slack(rows, trials)
        if matches.sum() > 0.9 * odd.sum() and trials[matches].sum() >= 10:
            rows.drop(Reason.TOTAL, at[matches])
            return
    found = is_sum(rows, at, career, others=3)
    if found.sum() > max(1, 0.8 * np.count_nonzero(np.bincount(career) > 3)):
        rows.drop(Reason.TOTAL, at[found])
