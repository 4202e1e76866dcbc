"""Propose which rows to leave out by their look alone, and those that `--where` excludes."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from estimators.counts import Floats
from report.errors import UserError, did_you_mean, quoted
from report.reading.cells import MISSING, Cells, numbered, repeated
from report.reading.counts import ZERO
from report.reading.numbers import NUMERIC, rough_numbers
from report.reading.questions import Fault, bad_cells, bad_rows, flags
from report.reading.season import Mask, Reason
from report.reading.spec import Reading
from report.reading.table import Table
from report.reading.times import Style, date_order, in_time_order, parse_period
from report.reading.vocabulary import DID_NOT_PLAY, MADE, SUMMARY, SUMMARY_PERIOD
from report.settings.reading import OPERATOR, ReadingSettings

_COMPARISONS = {
    "<": (operator.lt, "below {}"),
    "<=": (operator.le, "at most {}"),
    ">": (operator.gt, "above {}"),
    ">=": (operator.ge, "at least {}"),
}


def condition_on(table: Table, typed: str) -> tuple[str, str, str] | None:
    """Its heading, sign and value, if the table has the column. A heading may hold a sign too."""
    splits = [
        (typed[: m.start()].strip(), m[0], typed[m.end() :]) for m in OPERATOR.finditer(typed)
    ]
    name, sign, value = ([each for each in splits if each[0] in table.headings][-1:] or splits)[0]
    heading = table.find(name)
    return (heading, sign.replace("==", "="), value.strip()) if heading else None


def check_conditions(tables: Sequence[Table], where: Sequence[str]) -> None:
    for typed in where:
        if not any(condition_on(table, typed) for table in tables):
            tables[0].require(OPERATOR.split(typed)[0].strip())


def _without_counts(reading: Reading) -> tuple[Mask, Mask]:
    """The rows with nothing under any count's heading, and those that repeat the headings."""
    table = reading.table
    headings = list(chain(*reading.counts.values(), *reading.test_counts.values()))

    def make() -> tuple[Mask, Mask]:
        blank = np.all([table[h].matches(f"{MISSING}|{DID_NOT_PLAY}") for h in headings], 0)
        again = np.all([table[h].one_of([table.headings[h].own]) for h in headings], 0)
        return blank, again

    return table.once(("without counts", *headings), make)


def with_labels_filled(reading: Reading) -> Reading:
    """Merged cells and pivot tables write a label only on the first of its rows."""
    counted, labels = ~np.any(_without_counts(reading), 0), reading.labels
    for role in (each for each in ("season", "player") if each in labels and counted.sum() >= 4):
        if not (blank := reading.label(role).matches("")[counted]).any():
            continue
        keys = [reading.label(r).codes[counted] for r in {role, "season"} & set(labels)]
        timed = "period" in labels or "season" in labels
        evident = not blank[0] and blank.mean() >= (0.25 if timed else 0.5)
        if role == "player" and "name" in labels:
            evident = evident and reading.label("name").missing[counted][blank].all()
        if evident and not repeated(numbered(*keys)[~blank]).any():
            with_it = {"name", "team", "group"} if role == "player" else set()
            reading = replace(reading, filled_down=reading.filled_down | {role} | with_it)
    return reading


def with_conditions(reading: Reading, options: ReadingSettings) -> Reading:
    """Values that one column is to equal are alternatives. All else must hold at once."""
    table = reading.table
    found = [each for typed in options.where if (each := condition_on(table, typed))]
    roles = {source[0]: role for role, source in reading.labels.items() if len(source) == 1}
    passes, said = np.ones(len(table), dtype=bool), []
    for heading, sign in dict.fromkeys(each[:2] for each in found):
        values = [each[2] for each in found if each[:2] == (heading, sign)]
        role = roles.get(heading)
        role = "name" if role == "player" and reading.labels.get("name") == (heading,) else role
        cells = reading.label(role) if role else table[heading]
        if sign in _COMPARISONS:
            compare, form = _COMPARISONS[sign]
            for value in values:
                own, bound = _comparable(table, cells, role, sign, value, options)
                # A row that cannot be compared stays, and is asked about unless it is no data.
                unread = np.isnan(own) & ~cells.missing
                passes &= compare(own, bound) | unread
                why = f"which --where cannot compare with {value}"
                reading = reading.asking(*bad_cells(cells, unread, why))
                said.append(f"“{heading}” {form.format(value)}")
        else:
            # A value to exclude may be in only one of two files.
            must_occur = sign == "=" or not options.test
            equal = np.any([_equal(table, cells, value, must_occur) for value in values], 0)
            passes &= equal == (sign == "=")
            listed = " or ".join(value or "blank" for value in values)
            said.append(f"“{heading}” {'equal to' if sign == '=' else 'other than'} {listed}")
    return replace(reading, conditions=said).without(Reason.UNWANTED, ~passes)


def _equal(table: Table, cells: Cells, value: str, must_occur: bool) -> Mask:
    found = cells.matches(re.escape(value) + r"(\.0+)?" * value.isdigit() or MISSING)
    if must_occur and not found.any():
        seen = cells.texts[:5000].to_pylist()
        hint = did_you_mean(value, seen) or f" It has {quoted(seen)}."
        raise UserError(f"{table.path}: {cells.name} is never {value!r}.{hint}")
    return found


def _comparable(
    table: Table, cells: Cells, role: str | None, sign: str, value: str, options: ReadingSettings
) -> tuple[Floats, float]:
    """Each row and the bound, as numbers, as seasons or as days."""
    bound = rough_numbers(Cells.of([value]))[0]
    # Semicolons separate columns where the comma is the decimal mark.
    own = rough_numbers(cells, options.decimal or ("comma" if table.separator == ";" else "point"))
    if not np.isnan(bound) and 2 * np.isfinite(own).sum() > (~cells.missing).sum():
        return own, bound
    not_data = f"{MISSING}|{SUMMARY_PERIOD}|{re.escape(cells.name)}"
    names = cells[~cells.matches(not_data)].distinct()
    times = in_time_order(list({*names, value})) if role == "season" else {}
    if times.get(value) is None:
        order, doubts = date_order(names, options.dates)
        if doubts:
            raise UserError(f"{table.path}: {doubts[0]}")
        # "Up to May 2024" runs to the end of May.
        kind, bound = parse_period(value, Style(order), end=sign in ("<=", ">")) or (None, 0)
        moments = {name: parse_period(name, Style(order)) for name in names}
        times = {n: each[1] for n, each in moments.items() if each and each[0] == kind != "month"}
        if not times:
            raise UserError(
                f"{table.path}: --where compares numbers, or dates with their year, and not "
                f"{quoted(names, 3)} with {value!r}. To end a season early, give --through."
            )
        times[value] = times.get(value, bound)
    return cells.looked_up(times), times[value] or 0


def without_non_data(reading: Reading, kept: Sequence[str]) -> Reading:
    """Empty rows, repeated headers, and rows whose whole label says that they are a summary."""
    table, labels = reading.table, reading.labels
    blank, header = _without_counts(reading)
    unnamed = _unnamed(reading) if "player" in labels else blank
    unwritten = table[labels["player"][0]].missing if "player" in reading.filled_down else unnamed
    reading = reading.without(Reason.EMPTY, blank & unwritten)
    reading = reading.without(Reason.REPEATED_HEADER, header)
    for role in (each for each in ("player", "name", "season", "period") if each in labels):
        cells = reading.label(role)
        everyone = rf"{SUMMARY}|all {re.escape(cells.name.removesuffix('s'))}s?"
        says = cells.matches(SUMMARY_PERIOD if role in ("season", "period") else everyone)
        if role == "name" and says.any():
            says &= ~reading.identity[1]  # A row with an id of its own is a player.
        reading = reading.without(Reason.TOTAL, says & ~cells.one_of(kept))
    counted = table[next(iter(reading.counts.values()))[0]]
    lost = reading.live & unnamed
    if lost.any() and (lost & counted.matches(NUMERIC)).sum() > max(2, 0.2 * reading.live.sum()):
        reading = reading.asking(*bad_rows(lost, "no player is named"))
    else:
        reading = reading.without(Reason.NO_PLAYER, unnamed)
    live = reading.live
    if reading.outcomes and (unmarked := live & counted.missing).any():
        marks = counted.one_of(reading.success) if reading.success else counted.matches(MADE)
        made, missed = (live & marks).sum(), (live & ~blank & ~marks).sum()
        # Some keep a log by marking only the successes.
        asks = reading.measure == "proportion" and (missed < unmarked.sum() or not made)
        if asks and not reading.blanks_are_zero:
            cause = f"{counted.name} is blank, which could be an outcome or no attempt at all"
            ways = ZERO * bool(made) + flags("where", f"{counted.name}!=") * bool(made and missed)
            reading = reading.asking(Fault(np.flatnonzero(unmarked), lambda _: cause, ways))
        blank = blank & ~(unmarked & (asks or reading.blanks_are_zero))
    reading = reading.without(Reason.NO_COUNTS, blank)
    if {"estimator", "estimate"} <= set(table.headings) and "player" in labels:
        # `predict` gives the same counts again for each estimator.
        record = numbered(reading.player_seasons(), reading.live)
        reading = reading.without(Reason.UNWANTED, pd.Series(record).duplicated().to_numpy())
    if not reading.live.any():
        where = " that --where allows" if reading.conditions else " under its header"
        raise UserError(f"{table.path} has no rows with a player and counts{where}.")
    return reading


def _unnamed(reading: Reading) -> Mask:
    player = reading.label("player")
    if not (absent := player.missing).any():
        return absent
    if reading.by_id:
        role = "name" if "name" in reading.labels else "player"
        return absent & reading.label(role).missing
    # Na and Nan are names, and so may a lone NA be.
    lone = ~repeated(player.codes) & player.matches(".*[a-z].*")
    return absent & ~(player.matches("(?-i:Na|Nan)") | lone)
