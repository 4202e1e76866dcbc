"""Propose which rows are sums or averages of others. Leaving a row out takes proof."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from estimators.counts import Floats, Indices
from report.reading.apply import Rows
from report.reading.numbers import is_fractional, is_text, rough_numbers
from report.reading.propose.sifting import is_kept
from report.reading.questions import ADD, Fault, flag
from report.reading.spec import Reading
from report.reading.table import MISSING, distinct, matches, numbered, written
from report.reading.vocabulary import SUMMARY_PERIOD
from report.season import Mask, Reason

_ALL_TEAMS = r"tot|totals?|all|overall|combined|multi(ple)?|\d+ ?(tms?|teams)|- - -"
_ALL_SITUATIONS = r"all|overall|totals?|combined|all situations"
# Labels that a summary may have, but a person, a firm or a school too. The numbers must agree.
_MAY_BE_SUM = r"team|league|all|sum|both|combined|squad|.* (sub-?)?totals?"
_MAY_BE_RIVALS = r"opp\.?|(opp\.|opponents?|opposition) .*|.* opponents"
_STATISTICS = {
    "mean": r"mean|.* (average|avg\.?|mean)",
    "median": r"(.* )?median",
    "min": "min",
    "max": "max",
}
# Below these trials a sum is put down to chance, and above the second it is not.
_SMALL, _LARGE = 25, 100


def spare_text(rows: Rows) -> list[str]:
    return [heading for heading in rows.reading.spare if is_text(rows.table.sample[heading])]


def _total(values: "pd.Series[float] | Mask | Floats", group: Indices) -> Floats:
    """For each row, the sum over its group."""
    return np.bincount(group, values)[group] if len(group) else np.empty(0)


def _is_sum(rows: Rows, frame: pd.DataFrame, group: Indices, others: int) -> Mask:
    """Whether each row is the sum of the rest of its group, of which `others` have trials."""
    trials = frame.trials.to_numpy()
    found: Mask = (np.abs(_total(trials, group) - 2 * trials) <= 1e-9 * trials) & (trials > 0)
    if not rows.reading.adds_up or not found.any():
        return found & False
    # Successes that were worked out from rounded rates or means add up only roughly.
    slack = (0.006 if {"rate", "value"} & set(rows.reading.counts) else 1e-9) * trials
    found &= np.abs(_total(frame.successes, group) - 2 * frame.successes.to_numpy()) <= slack
    if rows.reading.has_test_trials:
        later = frame.test_trials.to_numpy()
        found &= np.isclose(_total(later, group), 2 * later) | (later == 0)
    return found & (_total(trials > 0, group) > others)


def _chance(frame: pd.DataFrame) -> Floats:
    """Roughly how often a real record of this size would match a sum in both counts."""
    trials, made = frame.trials.to_numpy(), frame.successes.to_numpy()
    return np.minimum(1.0, 2 / (trials * np.sqrt(1 + np.abs(made * (trials - made)) / trials)))


def with_player_totals(rows: Rows) -> Reading:
    """A player with a row for the total and rows for its parts is counted once."""
    reading, frame = rows.reading, rows.frame
    if reading.outcomes or not rows.has_repeats:
        return reading
    if rows.revisited.any():
        labelled = np.zeros(len(frame), dtype=bool)
        if "team" in frame:
            team = rows.label("team").iloc[rows.at]
            tot = matches(team, "tot")
            is_tottenham = tot.any() and rows.revisited[tot].mean() < 0.5
            labelled = matches(team, _ALL_TEAMS) & ~(tot & is_tottenham)
        whole = labelled.copy()
        for heading in spare_text(rows):
            says = matches(rows.cells(heading), _ALL_SITUATIONS)
            largest = frame.trials.groupby(rows.visit).transform("max") if says.any() else 0
            whole |= says & (_total(says, rows.visit) == 1) & (frame.trials >= largest).to_numpy()
        # Of a player's labelled totals, the largest: there may be one for each league too.
        candidates = frame.trials.reset_index(drop=True)[whole & rows.revisited]
        totals = np.zeros(len(frame), dtype=bool)
        totals[candidates.groupby(rows.visit[candidates.index]).idxmax()] = True
        reading = reading.asking(*_not_the_sum(rows, totals & labelled, labelled))
        totals |= _unlabelled_totals(rows) & (_total(whole, rows.visit) == 0)
        # The total is kept, because the parts may be rounded or lack their trials.
        parts = (_total(totals, rows.visit) > 0) & ~totals
        reading = reading.without(Reason.IN_TOTAL, rows.at[parts])
        if (totals | labelled).any():
            reading = replace(reading, totals=rows.at[totals | labelled])
    return reading


def _not_the_sum(rows: Rows, totals: Mask, labelled: Mask) -> list[Fault]:
    trials, reading = rows.frame.trials.to_numpy(), rows.reading
    wrong = totals & ~np.isclose(_total(trials * ~labelled, rows.visit), trials)
    if not wrong.any() or not reading.adds_up or "games" in reading.labels:
        return []
    team = rows.label("team")
    way = " ".join(
        flag("where", f"{team.name}!={each}") for each in distinct(team, rows.at[labelled])
    )
    return [
        Fault(
            rows.at[wrong],
            lambda row: (
                f"the {team.iloc[row]} row of {rows.names.iloc[row]!r} is not the sum of the others"
            ),
            [way if reading.by_id else f"{way} {ADD}"],
            partner=lambda row: partner(rows.at, rows.visit, row),
        )
    ]


def partner(at: Indices, group: Indices, row: int, differing: Indices | None = None) -> int:
    """Another of the rows `at` in this row's group, and one that differs from it."""
    own, differing = np.searchsorted(at, row), at if differing is None else differing
    return int(at[(group == group[own]) & (differing != differing[own])][0])


def _unlabelled_totals(rows: Rows) -> Mask:
    """A sum is a total if some cell says so, or if it is too exact to be chance."""
    frame, visit = rows.frame, rows.visit
    found = _is_sum(rows, frame, visit, others=2)
    if not found.any():
        return found
    eligible, odds = np.count_nonzero(np.bincount(visit) > 2), _chance(frame[found])
    if 2 * found.sum() > eligible and np.log(odds).sum() < np.log(0.01):
        return found
    marked = np.zeros(len(frame), dtype=bool)
    for heading in (*spare_text(rows), *rows.reading.labels.get("team", ())):
        says = matches(rows.cells(heading), f"{_ALL_TEAMS}|{SUMMARY_PERIOD}|{MISSING}|.*[,/+].*")
        marked |= says & (_total(says, visit) == 1)
    if "team" in frame:
        # A "team" for which nobody else plays, and which sums this player's others, is no team.
        marked |= (~frame.team.isin(frame.team[~found]) & (frame.trials >= 12)).to_numpy()
    # A stint of its own marks a row as play of its own.
    numbered_stint = frame.stint.to_numpy()[found] > 0 if "stint" in frame else np.False_
    found[found] = ((eligible * odds < 0.02) | marked[found]) & ~numbered_stint
    return found


def without_season_totals(rows: Rows) -> Reading:
    """Some sites give the whole season as week 0, with no week, or as one more period."""
    frame, calendar = rows.frame, rows.reading.calendar
    if calendar is None or not rows.reading.adds_up:
        return rows.reading
    odd = (frame.period.isna() | ((frame.period == 0) & (calendar.kind == "number"))).to_numpy()
    found = _is_sum(rows, frame, rows.career, others=1) & odd if odd.any() else odd
    if found.sum() <= 0.9 * odd.sum() or frame.trials[found].sum() < 10:
        found = _is_sum(rows, frame, rows.career, others=3)
        found &= found.sum() > max(1, 0.8 * np.count_nonzero(np.bincount(rows.career) > 3))
    return rows.reading.without(Reason.TOTAL, rows.at[found])


def without_summaries(rows: Rows, kept: Sequence[str]) -> Reading:
    """Rows that sum or average other players."""
    return _Summaries(rows, kept).reading if rows.reading.adds_up else rows.reading


class _Summaries:
    """Each test sees only the rows that the earlier ones left."""

    def __init__(self, rows: Rows, kept: Sequence[str]) -> None:
        self.rows, self.reading = rows, rows.reading
        keys = [rows.frame[key] for key in ("season", "period") if key in rows.frame]
        hints = "|".join(
            [_MAY_BE_SUM, _MAY_BE_RIVALS, *_STATISTICS.values(), "totals? .*|average|avg"]
        )
        self.frame = rows.frame.assign(
            table=numbered(*keys),
            hinted=matches(rows.names, hints)[rows.at],
            kept=is_kept(rows.names, kept)[rows.at],
        )
        self.too_small_for_a_total()
        if self.frame.hinted.any():
            self.statistics()
        rivals = self.frame[self.says(_MAY_BE_RIVALS)]
        self.frame = self.frame.drop(rivals.index) if len(rivals) else self.frame
        if "team" in self.frame:
            self.sums(numbered(self.frame.table, self.frame.team.cat.codes), by_team=True)
        self.blocks()
        self.sums(self.frame.table.to_numpy(), by_team=False)
        self.frame = pd.concat([self.frame, rivals]).sort_index() if len(rivals) else self.frame
        self.rivals()
        self.near_sums()

    def says(self, pattern: str) -> Mask:
        found = self.frame.hinted.to_numpy().copy()
        if found.any():
            found[found] = matches(self.rows.names.iloc[self.frame.index[found]], pattern)
        return found

    def drop(self, found: Mask) -> None:
        """A row with an id of its own is a player, so there even proof only raises a question."""
        if found.any():
            self.ask(
                found & self.frame.has_id.to_numpy(), "has the numbers of a summary, but an id"
            )
            found = found & ~(self.frame.kept | self.frame.has_id).to_numpy()
            self.reading = self.reading.without(Reason.TOTAL, self.frame.index.to_numpy()[found])
            self.frame = self.frame[~found]

    def ask(self, found: Mask, why: str) -> None:
        if found.any():
            self.ask_about(self.frame.index[found & ~self.frame.kept].to_numpy(), why)

    def ask_about(self, at: Indices, why: str) -> None:
        names = self.rows.names
        listed = distinct(names, at)[:10]
        ways = [
            " ".join(flag("where", f"{names.name}!={name}") for name in listed),
            " ".join(flag("keep-player", name) for name in listed),
        ]
        if len(at) and "player" in self.reading.labels:
            self.reading = self.reading.asking(
                Fault(at, lambda row: f"{names.iloc[row]!r} {why}", ways)
            )

    def too_small_for_a_total(self) -> None:
        """A row called Total amid larger ones sums nothing: it may be a firm."""
        at = self.reading.left_out.get(Reason.TOTAL, np.empty(0, np.intp))
        if len(at) and "trials" in self.reading.counts:
            size = rough_numbers(self.rows.table[self.reading.counts["trials"][0]])[at]
            before, after = (self.frame.trials.reindex(at + step).to_numpy() for step in (-1, 1))
            small = (size > 0) & (size < np.minimum(before, after))
            firms = at[small & matches(self.rows.names.iloc[at], "total")]
            if len(firms):
                rest = np.setdiff1d(at, firms)
                self.reading = replace(
                    self.reading, left_out={**self.reading.left_out, Reason.TOTAL: rest}
                )
                self.ask_about(firms, "is too small to be a total")

    def statistics(self) -> None:
        """A spreadsheet's Mean or Max has the others' numbers, and a player of that name has not."""
        frame, counts = self.frame, ["successes", "trials"]
        labelled = {name: self.says(pattern) for name, pattern in _STATISTICS.items()}
        others = frame[counts].mask(
            pd.Series(np.any(list(labelled.values()), 0), frame.index), axis=0
        )
        agrees = np.zeros(len(frame), dtype=bool)
        for name, says in ((name, says) for name, says in labelled.items() if says.any()):
            gap = (others.groupby(frame.table).transform(name) - frame[counts]).abs()
            agrees |= says & (gap <= 0.5).all(axis=1).to_numpy()
        table, large = frame.table.to_numpy(), (frame.trials >= _LARGE).to_numpy()
        # Nobody has a fraction of a trial, and two such rows in one table are no accident.
        inexact = is_fractional(frame.trials.to_numpy()) & ("trials" in self.reading.counts)
        sure = agrees & (
            inexact
            | ((_total(agrees, table) > 1) & (_total(agrees & (frame.trials >= _SMALL), table) > 0))
        )
        self.ask(
            agrees & ~sure & large & ~frame.has_id.to_numpy(), "could be an average of the others"
        )
        self.drop(sure)

    def sums(self, group: Indices, by_team: bool) -> None:
        frame, rows = self.frame, self.rows
        found = _is_sum(rows, frame, group, others=2)
        if not found.any():
            return
        labelled = self.says(_MAY_BE_SUM)[found]
        sums, sizes = frame[found], np.bincount(group)
        if by_team:
            labelled |= np.asarray(written(rows.names.iloc[sums.index])) == sums.team.to_numpy()
        # An id marks a person, and so do other rows of the same name that sum nothing.
        usual = (
            pd.Series(found).groupby(frame.player.to_numpy()).transform("mean").to_numpy()[found]
        )
        nobody = (usual > 0.5) & ~sums.has_id.to_numpy()
        odds, others, tables = _chance(sums), sizes[group[found]] - 1, np.count_nonzero(sizes > 2)
        # The same label in most tables, or one row in most teams, is a habit and no accident.
        habit = 2 * len(sums) > tables > 1 and np.log(odds).sum() < np.log(1e-4)
        unlikely = (sums.trials.to_numpy() >= _SMALL) & (tables * odds < 0.05) & (others > 2)
        beyond_chance = unlikely & (sums.trials.to_numpy() >= _LARGE) & (others > 3)
        sure, doubtful = found.copy(), found.copy()
        sure[found] = labelled | beyond_chance | (nobody & habit & (by_team | (others > 2)))
        doubtful[found] = unlikely & nobody
        self.ask(doubtful & ~sure, "is the sum of the others, and could be their total")
        self.drop(sure)

    def blocks(self) -> None:
        """Blocks of players, each with its sum below it or above it, that make up the whole table."""
        trials, made = self.frame.trials.to_numpy(), self.frame.successes.to_numpy()
        # A grand total may stand at either end.
        for step, start in ((1, 0), (1, 1), (-1, 0), (-1, 1)):
            ends = _block_ends(trials[::step], made[::step], start)
            found = np.zeros(len(trials), dtype=bool)
            found[::step][ends] = True
            whole = len(ends) > 1 and ends[-1] >= len(trials) - 2 and trials[found].min() > 0
            if whole and np.log(_chance(self.frame[found])).sum() < np.log(1e-4):
                return self.drop(found)

    def rivals(self) -> None:
        """A team's total may be followed by its opponents', under any name."""
        frame = self.frame
        if len(frame) > 5 and frame.trials.iloc[-2] >= _LARGE and frame.table.iloc[-1] == 0:
            is_total = _is_sum(self.rows, frame[:-1], frame.table.to_numpy()[:-1], others=4)[-1]
            self.drop((np.arange(len(frame)) == len(frame) - 2) & is_total)
        if not len(totals := self.reading.left_out.get(Reason.TOTAL, ())):
            return
        frame = self.frame
        table, trials = frame.table.to_numpy(), frame.trials.to_numpy()
        large = (trials > 0.6 * (_total(trials, table) - trials)) & (np.bincount(table)[table] > 3)
        last = (frame.index == frame.index[-1]) & (frame.index[-1] - 1 in totals)
        says = self.says(_MAY_BE_RIVALS)
        self.ask(
            large & last & ~says, "follows a total and is nearly as large, so could be one too"
        )
        self.drop(large & says)

    def near_sums(self) -> None:
        """A nation's row also counts the few cases that belong to none of its regions."""
        frame = self.frame
        table, trials = frame.table.to_numpy(), frame.trials.to_numpy()
        sizes, near = np.bincount(table), (trials >= _LARGE) & ~frame.has_id.to_numpy()
        for counts in (trials, frame.successes.to_numpy()):
            near &= np.abs(_total(counts, table) - 2 * counts) < 0.01 * counts
        if (
            2 * (near := near & (sizes > 5)[table]).sum() > len(sizes)
            and not self.reading.questions
        ):
            self.ask(near, "is nearly the sum of the others, and could be their total")
        elif (says := self.says(r"totals? .*|.* totals?") & ~frame.has_id.to_numpy()).any():
            # The totals of regions may sum more rows than the table shows.
            rest = frame.trials.mask(says).groupby(table)
            large = says & (trials > 1.5 * rest.transform("max").to_numpy()) & (sizes > 3)[table]
            whole = self.says(".* totals?") & (trials >= rest.transform("sum").to_numpy())
            several = _total(large, table) > 1
            self.ask(
                large & (whole | several) & (trials >= _LARGE),
                "is far larger than the others, and could be a total",
            )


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
