"""The numbers of each row, as a total and a size, and the rows in which they are impossible."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from estimators.counts import MAX_TRIALS, Floats
from report.reading.numbers import (
    NUMERIC,
    fits_no_count,
    has_percent_sign,
    is_fractional,
    numbers,
    rounding,
)
from report.reading.questions import (
    NOT_A_PROPORTION,
    Fault,
    Question,
    Questions,
    bad_cells,
    bad_rows,
    flags,
)
from report.reading.spec import Counted, Reading
from report.reading.table import (
    UNSAVED,
    Cells,
    Source,
    Table,
    distinct,
    matches,
    missing,
    per_text,
    replaced,
)
from report.reading.vocabulary import MADE, OUTCOME, PAIR, plain
from report.season import Mask

ZERO = flags("blanks", "zero")
WHOLE = ("successes", "failures", "trials", "events", "draws", "frequency", "games")
"""The roles that count things. The others measure them."""
_SIGNED = ("value", "total", "rate")
_GAMES = ("gp", "games", "gamesplayed", "matches", "g")
# More rows than one in so many are no slips: the statistic is not what it was taken for.
_STRAY = 100


def count_cells(table: Table, reading: Reading, counts: Counted) -> dict[str, list[Cells]]:
    """The columns of each role, with cells such as 74-200 taken apart."""
    columns = {role: [table[heading] for heading in source] for role, source in counts.items()}
    if not reading.pairs or list(counts) != ["successes"]:
        return columns
    (cells,) = columns["successes"]
    is_record = plain(str(cells.name)) in ("wl", "record", "wonlost", "winloss")
    made, rest = ([replaced(cells, f"^{PAIR}$", part)] for part in (r"\1", r"\2"))
    return {"successes": made, "failures" if is_record else "trials": rest}


def read_counts(
    table: Table, reading: Reading, live: Mask, questions: list[Question]
) -> dict[str, NDArray[Any]]:
    """`successes` and `trials` in every row, any for a second half, and whether any is `rounded`.

    Where a half has no trials, its successes hold the rate and its trials are 1 or 0. The rows
    that are wrong are added to `questions`.
    """
    reader = _Reader(table, reading, live, questions)
    if reading.outcomes and reading.measure == "proportion":
        halves = {"": reader.outcomes()}
    else:
        halves = {"": reader.half(reading.counts)}
    if reading.test_counts:
        halves["test_"] = reader.half(reading.test_counts)
    columns = {
        prefix + name: np.nan_to_num(values, copy=False)
        for prefix, half in halves.items()
        for name, values in zip(("successes", "trials"), half, strict=True)
    }
    return columns | ({"rounded": reader.rounded} if reader.rounded.any() else {})


class _Reader:
    def __init__(self, table: Table, reading: Reading, live: Mask, questions: list[Question]):
        self.table, self.reading, self.live, self.questions = table, reading, live, questions
        self.rounded = np.zeros(len(table), dtype=bool)

    def outcomes(self) -> tuple[Floats, Floats]:
        """A row per attempt, or per outcome with the number of times that it happened."""
        cells, words = self.table[self.reading.counts["successes"][0]], self.reading.success
        made = matches(cells, "|".join(map(re.escape, words)) or MADE)
        if not words and (unknown := ~matches(cells, OUTCOME) & ~missing(cells) & self.live).any():
            why = "but with no trials column each row must be 0 or 1"
            ways = flags("success", *distinct(cells, made & ~matches(cells, NUMERIC)))
            self.questions += bad_cells(cells, unknown, why, [" ".join(ways)] * bool(ways))
        trials = self.required("frequency") if "frequency" in self.reading.labels else 1.0
        return made.astype(np.float64) * trials, np.ones(len(made)) * trials

    def half(self, counts: Counted) -> tuple[Floats, Floats]:
        reading, is_first = self.reading, counts is self.reading.counts
        columns = count_cells(self.table, reading, counts)
        names = {role: "+".join(str(c.name) for c in parts) for role, parts in columns.items()}
        blank = {role: np.all([missing(c) for c in parts], 0) for role, parts in columns.items()}
        averaged = is_first and "games" in reading.labels
        values = {role: self.total(role, parts, averaged) for role, parts in columns.items()}
        (role, part), *sizes = values.items()
        if not sizes:
            return part, 1.0 * ~np.isnan(part)
        ((size_role, size),) = sizes
        self.questions += self.unpaired(names, blank, values, is_first)
        if role in ("rate", "value"):
            # A second half with no rate is not scored, whatever its trials.
            size = size if reading.blanks_are_zero and is_first else np.where(blank[role], 0, size)
            if size_role == "se":
                self.questions += bad_cells(
                    columns["se"][0], values["se"] == 0, "which is no error"
                )
                size = np.divide(1, size**2, out=np.zeros(len(size)), where=size > 0)
            return self.made(columns[role][0], part, size) if role == "rate" else part * size, size
        if reading.measure != "proportion":
            return part, size

        part, size = np.nan_to_num(part), np.nan_to_num(size)
        draws = self.required("draws") if is_first and "draws" in reading.labels else 0.0
        if size_role == "failures":
            return part + draws / 2, part + size + draws
        self.impossible(
            (part + draws > size) & (values["trials"] >= 0),
            lambda row: (
                f"{part[row]:,.10g} {role} in {size[row]:,.0f} trials, "
                f"but {names[role]} cannot exceed {names['trials']}"
            ),
        )
        return part + draws / 2 if role == "successes" else size - part - draws / 2, size

    def unpaired(
        self,
        names: Mapping[str, str],
        blank: Mapping[str, Mask],
        values: Mapping[str, Floats],
        is_first: bool,
    ) -> Questions:
        """A blank beside a number is lost data, unless the user says that it is a zero."""
        part, size = names
        is_average = part in ("rate", "value")
        if not self.reading.blanks_are_zero and (is_first or not is_average):
            lost = blank[part] & ~blank[size] & (values[size] != 0)
            yield from bad_rows(lost, f"{names[part]} is missing", ZERO * (part != "value"))
        if size != "failures":
            lost = blank[size] & ~blank[part] & ((values[part] != 0) | (is_average and is_first))
            yield from bad_rows(lost, f"{names[size]} is missing")
        elif not self.reading.blanks_are_zero:
            yield from bad_rows(blank[size] & ~blank[part], f"{names[size]} is missing", ZERO)
        if part == "total":
            lost = (values[size] == 0) & (np.abs(values[part]) > 0)
            yield from bad_rows(lost, f"{names[size]} is 0, but {names[part]} is not")

    def made(self, cells: Cells, rate: Floats, trials: Floats) -> Floats:
        """The whole numbers of successes behind rates."""
        slack = rounding(cells) / self.divisors(cells)
        inexact = fits_no_count(rate, slack, trials) & self.live
        # Some programs cut a rate short where others round it.
        if (
            "games" not in self.reading.labels
            and fits_no_count(rate + slack, slack, trials)[self.live].any()
        ):
            self.impossible(
                inexact,
                lambda row: (
                    f"no whole number of successes in {trials[row]:,.0f} trials gives "
                    f"{cells.name} of {cells.iloc[row]}"
                ),
                may_round=True,
            )
        self.rounded |= inexact
        return np.rint(rate * trials)

    def impossible(self, rows: Mask, cause: Any, may_round: bool = False) -> None:
        at = np.flatnonzero(rows & self.live)
        if len(at) > max(1, self.live.sum() / _STRAY):
            advice = f"If so many are no slips, this is not a proportion. {NOT_A_PROPORTION}"
            self.questions.append(Fault(at, cause, advice=advice))
        elif not may_round:
            self.questions += bad_rows(rows, cause)

    def total(self, role: str, parts: list[Cells], averaged: bool) -> Floats:
        """NaN where every part is missing."""
        averaged = averaged and role not in ("rate", "value", "se")
        each = [self.column(role, cells, whole=role in WHOLE and not averaged) for cells in parts]
        total = each[0]
        if len(parts) > 1:
            absent = np.all([missing(cells) for cells in parts], 0)
            total = np.where(absent, np.nan, np.nansum(each, 0))
            for cells in parts if not self.reading.blanks_are_zero else ():
                self.questions += bad_cells(
                    cells, missing(cells) & ~absent, "so the sum is not known", ZERO
                )
        if averaged:
            total = total * self.required("games", needed=total != 0)
            if role in WHOLE:
                self.rounded |= is_fractional(total)
                return np.rint(total)
        return total

    def required(self, role: str, needed: Mask | bool = True) -> Floats:
        """A count that goes with the others, such as the draws."""
        source: Source = self.reading.labels[role]
        total = self.total(role, [self.table[heading] for heading in source], averaged=False)
        if role == "games" or not self.reading.blanks_are_zero:
            blank = np.all([missing(self.table[heading]) for heading in source], 0) & needed
            self.questions += bad_rows(
                blank, f"{'+'.join(source)} is missing", ZERO * (role != "games")
            )
        return np.nan_to_num(total)

    def divisors(self, cells: Cells) -> Floats:
        return np.where(has_percent_sign(cells), 100, self.reading.divisors.get(str(cells.name), 1))

    def column(self, role: str, cells: Cells, whole: bool) -> Floats:
        is_share = role == "rate" and self.reading.measure == "proportion"
        values = numbers(cells, None if is_share else self.reading.decimal)
        if role not in _SIGNED:
            values[has_percent_sign(cells)] = np.nan
            self.questions += bad_cells(cells, values < 0, "which is negative")
            self.questions += bad_cells(cells, values > MAX_TRIALS, f"above {MAX_TRIALS:,.0f}")
        if (unread := np.isnan(values)).any():
            unsaved = per_text(cells, lambda texts: pc.equal(texts, UNSAVED))
            cause = f"{cells.name} is {UNSAVED}; open the workbook in a spreadsheet and save it"
            self.questions += [Fault(np.flatnonzero(unsaved), lambda _: cause)] * bool(
                unsaved.any()
            )
            self.questions += bad_cells(
                cells, unread & ~unsaved & ~missing(cells), "which is not a number"
            )
        if is_share:
            return self.share(cells, values)
        if cells.name in self.reading.in_thirds:
            return np.floor(values) + values % 1 * 10 / 3
        # A draw is half a win, and a shared sack half an event.
        steps = 2 if role in ("successes", "failures", "events") else 1
        if whole and (fractional := is_fractional(steps * values)).any():
            games = [h for word in _GAMES for h in self.table.headings if plain(h) == word]
            ways = flags("per-game", *games[: "games" not in self.reading.labels])
            why = "which is fractional. If these are per-game averages, totals are needed"
            self.questions += bad_cells(
                cells, fractional, why + "; a mean has the role value", ways
            )
        return np.rint(steps * values) / steps if whole else values

    def share(self, cells: Cells, values: Floats) -> Floats:
        rate = values / self.divisors(cells)
        if (outside := ((rate < 0) | (rate > 1)) & self.live).any():
            is_open = "scale" not in self.reading.settled and np.nanmax(rate[outside]) > 1
            ways = (
                flags("scale", "percent") if is_open and not (values[outside] > 100).any() else []
            )
            cause = "but a rate lies from 0 to 1, or from 0% to 100%"
            if ways and not self.reading.divisors.get(str(cells.name), 1) > 1:
                self.questions += bad_cells(cells, outside, cause, ways)
            else:
                self.impossible(
                    outside, lambda row: f"{cells.name} is {cells.iloc[row]!r}, {cause}"
                )
        return rate
