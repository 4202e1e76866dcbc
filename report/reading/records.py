"""Divide the rows into seasons, and each season into the half that is fitted and the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from report.errors import UserError
from report.reading.messages import dropped_rows, without_paths
from report.reading.refusals import describe_faults, faults_touching
from report.reading.roster import enrol
from report.reading.rows import Rows
from report.reading.season import Cut, Failure, Season
from report.reading.snapshot import Plan, RowSlice, Snapshot, TooFewPlayers
from report.reading.table import check_limit

Failures = dict[int, str]
"""Why a season cannot be read, by its place in time."""


def build_seasons(files: Mapping[str, Rows], plan: Plan) -> Iterator[Season | Failure]:
    """Yield every season of the data, in time order.

    Parameters
    ----------
    files : mapping
        The data, and then any second half, under the names that reports show.
    plan : Plan

    Yields
    ------
    Season or Failure
        A fault in the rows stops only the seasons that it touches.
    """
    both = list(files.values())
    data, test = both[0], both[-1]
    failed = {
        place: message
        for place, name in enumerate(data.timeline)
        if (message := describe_faults(both, name))
    }
    roster, frames = enrol(both, failed)
    first, *later = map(RowSlice, frames, [rows.reading.calendar for rows in both])
    undivided = Snapshot(plan, roster, [first])

    @cache
    def divided(in_second_file: bool) -> Snapshot:
        halves = _halves(undivided, data, test, later[0] if in_second_file else None, failed)
        return _with_since(halves, data, failed) if plan.since else halves

    dropped = [dropped_rows(rows, file) for file, rows in files.items()]
    for place, (name, time) in enumerate(data.timeline.items()):
        # A second file need not have every season.
        snapshot = divided(test is not data and name in test.timeline)
        omissions = tuple(chain.from_iterable(each.get(name, ()) for each in dropped))
        try:
            check_limit(data.table.path, "players in a season", len(roster.names[roster.of(place)]))
            if place in failed:
                raise UserError(failed[place])
            _check_second_half(snapshot, place, data, test)
            yield _season(snapshot, place, {"name": name, "time": time, "omissions": omissions})
        except UserError as error:
            paths = {file: rows.table.path for file, rows in files.items()}
            public = without_paths(str(error), paths)
            yield Failure(name, str(error), public, faults_touching(both, name))


def _halves(
    undivided: Snapshot, data: Rows, test: Rows, later: RowSlice | None, failed: Failures
) -> Snapshot:
    """Divide every season: by a second file (`later`), by its own columns, or by its periods."""
    (first,), plan = undivided.first, undivided.plan
    option = f"{data.table.path}: --split"
    if later:
        whole = replace(undivided, apart_by="files", second_has_trials=test.reading.has_trials)
        second = later
        if plan.split and first.calendar:
            first, _ = _divide(first, option, plan.split, failed)
        if plan.split and later.calendar:
            _, second = _divide(later, f"{test.table.path}: --split", plan.split, failed, True)
    elif data.reading.test_counts:
        has_trials = data.reading.has_test_trials
        whole = replace(undivided, apart_by="columns", second_has_trials=has_trials)
        counts = {name: first.frame[f"test_{name}"] for name in ("successes", "trials")}
        second = RowSlice(first.frame[["season", "player"]].assign(**counts), None)
    elif first.calendar:
        whole = replace(undivided, apart_by="split" if plan.split else None)
        first, second = _divide(first, option, plan.split or plan.usual_split, failed)
        return replace(whole, first=[first], second=second, halved=True, whole=whole)
    else:
        return undivided
    # Rates without their trials cannot be added to the first half.
    whole = replace(whole, first=[first, second] if whole.second_has_trials else [first])
    return replace(whole, first=[first], second=second, halved=True, whole=whole)


def _divide(
    rows: RowSlice, option: str, split: str | None, failed: Failures, may_precede: bool = False
) -> tuple[RowSlice, RowSlice]:
    """Return the rows up to the period `split`, by default each season's middle one, and the rest.

    A season that `split` does not fit is added to `failed`.
    """
    assert rows.calendar is not None
    last = {}
    for place, played in rows.periods().items():
        last[place] = played[(len(played) - 1) // 2]
        try:
            if split:
                last[place] = rows.calendar.end_of(option, split, played, may_precede)
        except UserError as error:
            failed.setdefault(place, str(error))
    is_early = rows.frame.period <= rows.frame.season.map(last)
    return rows.where(is_early), rows.where(~is_early)


def _with_since(halves: Snapshot, data: Rows, failed: Failures) -> Snapshot:
    """Find the period of `--since` in each season that it falls within.

    It has to fall within the last season shown, or with its year within any season shown.
    """
    current = halves if halves.apart_by or halves.whole is None else halves.whole
    rows = current.first[-1]
    typed = str(halves.plan.since)
    option = f"{data.table.path}: --since"
    assert rows.calendar is not None
    played = rows.periods()
    ends = {place: rows.calendar.end_of(option, typed, played[place], True) for place in played}
    since = {at: end for at, end in ends.items() if played[at][0] <= end < played[at][-1]}
    names = list(data.timeline)
    wanted = halves.plan.shown
    shown = [place for place in played if not wanted or names[place] in wanted]
    required = shown if rows.calendar.has_year(typed) else shown[-1:]
    if required and not since.keys() & required:
        first, last = (rows.calendar.labels[period] for period in played[shown[-1]][[0, -1]])
        failed.setdefault(
            shown[-1],
            f"{option} {typed} leaves nothing to compare. The {rows.calendar.heading} runs from "
            f"{first} to {last}, so give one from the first and before the last.",
        )
    return replace(halves, since=since, whole=halves.whole and replace(halves.whole, since=since))


def _check_second_half(snapshot: Snapshot, place: int, data: Rows, test: Rows) -> None:
    """Refuse a second half that has none of the first half's players, or several rates for one."""
    if snapshot.second is None:
        return
    first = snapshot.first[0].of(place).frame
    second = snapshot.second.of(place).frame
    if snapshot.apart_by == "files" and second.player.min() > first.player.max():
        players = snapshot.roster.players
        stranger, known = players[second.player.iloc[0]], players[first.player.iloc[0]]
        raise UserError(
            f"{test.table.path}: none of its players, such as {stranger!r}, is in "
            f"{data.table.path}, which has {known!r}."
        )
    if not snapshot.second_has_trials and not second.player[second.trials > 0].is_unique:
        raise UserError(
            f"{test.table.path}: a player has several second-half rates, which cannot be added up "
            "without their trials. Add a column of trials."
        )


def _season(snapshot: Snapshot, place: int, own_fields: dict[str, Any]) -> Season:
    """Return a season as it is first shown, with where its halves were divided."""
    if snapshot.second is None or snapshot.whole is None:
        return snapshot.season(place, own_fields)
    first = snapshot.first[0].of(place)
    plan = snapshot.plan
    cut = None
    if snapshot.apart_by in (None, "split") and first.calendar and (early := first.ends()):
        at_middle = not (plan.split or plan.usual_split)
        cut = Cut(first.calendar.heading, early, snapshot.second.of(place).ends(), at_middle)
    try:
        return replace(snapshot.season(place, own_fields), cut=cut, apart_by=snapshot.apart_by)
    except TooFewPlayers:
        if snapshot.apart_by:
            raise
        # It is too early for a back-test, but not for a ranking.
        return snapshot.whole.season(place, own_fields)
