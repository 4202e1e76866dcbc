"""Make one season from its checked rows, whichever way its halves came."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from estimators.counts import Indices
from report.errors import UserError
from report.reading.cuts import Calendar, end_of_first_half
from report.reading.groups import repeated
from report.reading.parts import Part
from report.reading.players import People
from report.reading.rows import Rows
from report.reading.summary import describe_roles, describe_season
from report.reading.views import Ledger, Stretch, TooFewPlayers
from report.season import Cut, Omission, Season, Texts

Apart = Literal["files", "columns", "split"] | None


def build_season(
    files: Sequence[tuple[Rows, Indices]],
    people: People,
    dropped: Sequence[Omission],
    facts: Mapping[str, Any],
    words: Mapping[str, str],
    usual_split: str | None,
) -> Season:
    """`files` has this season's rows in the data, and then in any second-half file."""
    data, at = files[0]
    settings, path = data.settings, data.table.path
    roster, positions = people.roster(files, facts["time"])
    first, *later = (
        Stretch(
            Part.of(rows, rows.counts, own, position),
            Calendar.of(rows.periods) if rows.periods else None,
        )
        for (rows, own), position in zip(files, positions, strict=True)
    )
    second, has_trials, cut = None, True, None
    apart_by: Apart = None
    if later:
        test = files[1][0]
        apart_by, has_trials = "files", test.counts.trials_known
        second = _divide(test, later[0], settings.split)[1] if settings.split else later[0]
        first = _first_of(data, first, settings.split)[0] if settings.split else first
        _check_overlap(data, first, test, second, roster.players)
    elif data.test_counts:
        apart_by, has_trials = "columns", data.test_counts.trials_known
        second = Stretch(Part.of(data, data.test_counts, at, positions[0]), None)
    elif data.periods:
        apart_by = "split" if settings.split else None
        first, second, cut = _first_of(data, first, settings.split or usual_split)
    if second and not has_trials and repeated(second.part.player[second.part.trials > 0]).any():
        raise UserError(
            f"{files[-1][0].table.path}: a player has several second-half rates, which cannot be "
            "added up without their trials. Add a column of trials."
        )

    roles = describe_roles([rows for rows, _ in files])
    describe = partial(describe_season, roles, words, apart_by is not None)
    ledger = Ledger(roster, max(settings.min_trials, 1), tuple(dropped), describe, dict(facts))
    try:
        try:
            season = ledger.season([first], second, has_trials, halved=second is not None)
        except TooFewPlayers:
            if apart_by or second is None:
                raise
            # Too early in the season for a back-test, but not for standings.
            return ledger.season([first, second])
    except TooFewPlayers as error:
        raise UserError(f"{path}: {error}") from error
    return replace(season, cut=cut, apart_by=apart_by)


def _divide(rows: Rows, stretch: Stretch, split: str | None) -> tuple[Stretch, Stretch, float]:
    part = stretch.part
    if rows.periods is None or part.order is None:
        return stretch, stretch, np.inf
    last = end_of_first_half(rows.table.path, rows.periods, part.order, split)
    early = part.order <= last
    return replace(stretch, part=part[early]), replace(stretch, part=part[~early]), last


def _first_of(
    rows: Rows, stretch: Stretch, split: str | None
) -> tuple[Stretch, Stretch, Cut | None]:
    """As `_divide`, where there must be a first half."""
    first, second, last = _divide(rows, stretch, split)
    calendar, order = stretch.calendar, stretch.part.order
    if rows.periods is None or calendar is None or order is None:
        return first, second, None
    if not len(first.part.player):
        hint = " For several seasons give only the month and day, as in --split 06-30."
        raise UserError(
            f"{rows.table.path}: --split {split} comes before the first {calendar.header}, "
            f"{calendar.ends(order)[0]}." + hint * (rows.periods.kind == "date")
        )
    return first, second, calendar.cut(order, last, at_middle=split is None)


def _check_overlap(data: Rows, first: Stretch, test: Rows, second: Stretch, players: Texts) -> None:
    later = second.part.player
    if len(later) and later.min() > first.part.player.max():
        raise UserError(
            f"{test.table.path}: none of its players, such as {players[later[0]]!r}, is in "
            f"{data.table.path}, which has {players[0]!r}."
        )
