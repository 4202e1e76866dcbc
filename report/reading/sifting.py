"""Set aside the rows that are not data by their look alone, and those that `--where` excludes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from report.errors import UserError, did_you_mean, quoted
from report.reading.columns.lookup import find_header
from report.reading.columns.numbers import NUMERIC
from report.reading.columns.scope import Scope
from report.reading.groups import firsts, grouped, repeated
from report.reading.table import Column, Table
from report.season import Mask, Reason
from report.settings import Settings

_SUMMARY = (
    r"(.* )?(sub-?)?totals?|((league|lg|tour|team|field|overall) ?)?(averages?|avg\.?|mean|median)"
    r"|(sub-?)?totals?( ?:| [–-]| for) .*|overall|all( players| teams)?|sum"
    r"|minimum|maximum|(std?\.?|standard) ?dev(iation)?\.?|rank in \d+ .*"
    r"|gesamt|insgesamt|summe|totale|totaal|totalt|итого|всего|合計|合计"
)
_UNIT = r"(:| per .*| \(.*\))?"
TOTAL = rf"({_SUMMARY}|team|league|opponents?|opp\.?){_UNIT}"
_ALL_TIME = r"tot|career|season|full season|ytd|\d+ (yrs?|years|seasons)|162 game avg\.?"
TOTAL_PERIOD = rf"({_SUMMARY}|{_ALL_TIME}){_UNIT}"
_DID_NOT_PLAY = (
    r"dn[pd]\b.*|did not .*|inactive|not with team|bye( week)?|(player )?suspended"
    r"|not (available|applicable|reported)|no data"
)


def where_headers(table: Table, settings: Settings) -> dict[str, int]:
    """The conditions that concern this file, with their columns. A key ends in ! for !=."""
    found = {key: find_header(table, key.removesuffix("!").strip()) for key in settings.where}
    return {key: at for key, at in found.items() if at is not None}


def is_kept(scope: Scope, names: Column) -> Mask:
    """The rows that the user vouched for."""
    kept = scope.settings.keep_player
    return (
        names.matches("|".join(map(re.escape, kept))) if kept else np.zeros(len(scope.live), bool)
    )


def sift(
    scope: Scope,
    labels: dict[str, Column],
    counts: Sequence[Column],
    filters: Mapping[str, Column],
    by_id: bool,
) -> None:
    no_counts = np.all([c.missing | c.matches(_DID_NOT_PLAY) for c in counts], axis=0)
    own = {each.text: each.own for each in scope.table.headings}
    header = np.all([c.matches(re.escape(own[c.header])) for c in counts], axis=0)
    _fill_down(labels, ~no_counts & ~header)
    filled = {column.header: column for column in labels.values()}
    for key, column in filters.items():
        scope.live &= _passes(scope, key, filled.get(column.header, column))

    unnamed = _unnamed(labels, by_id) if "player" in labels else no_counts
    scope.drop(Reason.EMPTY, unnamed & no_counts)
    scope.drop(Reason.REPEATED_HEADER, header)
    for role, label in {
        "player": TOTAL,
        "name": TOTAL,
        "season": TOTAL_PERIOD,
        "period": TOTAL_PERIOD,
    }.items():
        if role in labels:
            scope.drop(Reason.TOTAL, labels[role].matches(label) & ~is_kept(scope, labels[role]))
    lost = scope.live & unnamed
    if lost.any() and (lost & counts[0].matches(NUMERIC)).sum() > max(2, 0.2 * scope.live.sum()):
        scope.bad(lost, lambda row: "no player is named")
    else:
        scope.drop(Reason.NO_PLAYER, unnamed)
    scope.drop(Reason.NO_COUNTS, no_counts)
    if {"estimator", "estimate"} <= set(scope.table.headers) and "player" in labels:
        # `predict` gives the same counts again for each estimator.
        at = np.flatnonzero(scope.live)
        keys = (labels[role].codes[at] for role in ("player", "season") if role in labels)
        scope.live[np.delete(at, firsts(grouped(*keys)))] = False
    if not scope.live.any():
        where = " that --where allows" if filters else " under its header"
        raise UserError(f"{scope.table.path} has no rows with a player and counts{where}.")


def _unnamed(labels: Mapping[str, Column], by_id: bool) -> Mask:
    player = labels["player"]
    if not player.missing.any():
        return player.missing
    if by_id:
        return player.missing & labels.get("name", player).missing
    # Na and Nan are names, and so may a lone NA be.
    real = player.matches("(?-i:Na|Nan)") | (~repeated(player.codes) & player.matches(".*[a-z].*"))
    return player.missing & ~real


def _fill_down(labels: dict[str, Column], has_counts: Mask) -> None:
    """Merged cells and pivot tables write a label only on the first of its rows."""
    by_player = False
    for role in ("season", "player", "name", "team"):
        if role not in labels or not labels[role].missing.any() or has_counts.sum() < 4:
            continue
        column, at = labels[role], np.flatnonzero(has_counts)
        blank = column.matches("")[at]
        written = at[~blank]
        within = [labels["season"].codes[written]] if "season" in labels else []
        once_each = not repeated(grouped(column.codes[written], *within)).any()
        if role in ("season", "player"):
            timed = "period" in labels or "season" in labels
            evident = once_each and blank.mean() >= (0.25 if timed else 0.5)
            by_player = role == "player" and evident and not blank[0]
            if role == "player" and "name" in labels:
                by_player = evident = by_player and bool(labels["name"].missing[at][blank].all())
        else:
            evident = by_player
        if evident and not blank[0]:
            codes = column.codes.copy()
            codes[at] = codes[written][np.cumsum(~blank) - 1]
            labels[role] = replace(column, codes=codes)


def _passes(scope: Scope, key: str, column: Column) -> Mask:
    wanted = [value.strip() for value in scope.settings.where[key]]
    found = [column.matches(re.escape(value) + (r"(\.0+)?" * value.isdigit())) for value in wanted]
    excludes = key.endswith("!")
    for value, rows in zip(wanted, found, strict=True):
        # A value to exclude may be in only one of two files.
        if not rows.any() and not (excludes and scope.settings.test):
            seen = column.distinct()[:5000]
            hint = did_you_mean(value, seen) or f" It has {quoted(seen)}."
            raise UserError(f"{scope.table.path}: {column.header} is never {value!r}.{hint}")
    passes: Mask = np.any(found, axis=0) != excludes
    return passes
