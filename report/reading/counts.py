"""The numbers of each row, as a total and a size, and the rows in which they are impossible."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from estimators.counts import MAX_TRIALS, Floats
from report.reading.cells import MISSING, UNSAVED, Cells
from report.reading.numbers import (
    NUMERIC,
    fits_no_count,
    has_percent_sign,
    is_fractional,
    numbers,
    rounding,
)
from report.reading.questions import NOT_A_PROPORTION, Fault, Question, bad_cells, bad_rows, flags
from report.reading.season import Mask
from report.reading.spec import Counted, Reading
from report.reading.table import Table
from report.reading.vocabulary import DRAWN, MADE, OUTCOME, PAIR, plain

ZERO = flags("blanks", "zero")
WHOLE = ("successes", "failures", "trials", "events", "draws", "frequency", "games")
"""The roles that count things. The others measure them."""
_POWERS = {"se": -2.0, "variance": -1.0}
"""What makes a size, which is a precision, of each."""
_SIGNED = ("value", "total", "rate")
_GAMES = ("gp", "games", "gamesplayed", "matches", "g")
# More rows than one in so many are no slips: the statistic is not what it was taken for.
_STRAY = 100


def count_cells(reading: Reading, counts: Counted) -> dict[str, list[Cells]]:
    """The columns of each role, with cells such as 74-200 taken apart."""
    columns = {role: [reading.table[h] for h in source] for role, source in counts.items()}
    if not reading.pairs or list(counts) != ["successes"]:
        return columns
    (cells,) = columns["successes"]
    is_record = plain(cells.name) in ("wl", "record", "wonlost", "winloss")
    made, rest = ([cells.replaced(f"^{PAIR}$", part)] for part in (r"\1", r"\2"))
    return {"successes": made, "failures" if is_record else "trials": rest}


def drawn_games(results: Cells) -> Mask:
    """Only beside wins or losses is a D or a T a draw."""
    return results.matches(DRAWN) & results.matches("w|win|won|l|loss|lost").any()


def read_counts(reading: Reading, questions: list[Question]) -> dict[str, Any]:
    """`successes` and `trials` in every row, any for a second half, and whether any is `rounded`.

    Where a half has no trials, its successes hold the rate and its trials are 1 or 0. The rows
    that are wrong are added to `questions`.
    """
    table = reading.table
    reader = _Reader(table, reading, reading.live, questions, np.zeros(len(table), dtype=bool))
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
    if "sd" in reading.labels:
        spread = reader.column("sd", table[reading.labels["sd"][0]], whole=False)
        # A mean of n measurements with a known spread tells as much of the noise as n rows.
        columns["extra_rows"] = (columns["trials"] - 1).clip(0) * ~np.isnan(spread)
        columns["within"] = columns["extra_rows"] * np.nan_to_num(spread) ** 2
    return columns | ({"rounded": reader.rounded} if reader.rounded.any() else {})


@dataclass
class _Reader:
    table: Table
    reading: Reading
    live: Mask
    questions: list[Question]
    rounded: Mask

    def outcomes(self) -> tuple[Floats, Floats]:
        """A row per attempt, or per outcome with the number of times that it happened."""
        cells, words = self.table[self.reading.counts["successes"][0]], self.reading.success
        drawn = drawn_games(cells)
        made = cells.one_of(words) if words else cells.matches(MADE) & ~drawn
        known = cells.matches(f"{OUTCOME}|{MISSING}") | drawn
        if not words and (unknown := ~known & self.live).any():
            why = "but with no trials column each row must be 0 or 1"
            ways = flags("success", *cells[made & ~cells.matches(NUMERIC)].distinct())
            self.questions += bad_cells(cells, unknown, why, [" ".join(ways)] * bool(ways))
        trials = np.ones(len(made)) * self.beside("frequency", 1)
        halves = drawn & ~made & ("draws" in self.reading.labels)
        return np.where(halves, 0.5, made) * trials, trials

    def half(self, counts: Counted) -> tuple[Floats, Floats]:
        reading, is_first = self.reading, counts is self.reading.counts
        columns = count_cells(reading, counts)
        games = self.beside("games", 1) if is_first and "games" in reading.labels else None
        (role, part), *sizes = ((r, self.total(r, cells, games)) for r, cells in columns.items())
        if not sizes:
            return part, 1.0 * ~np.isnan(part)
        ((size_role, size),) = sizes
        name, size_name = ("+".join(c.name for c in cells) for cells in columns.values())
        no_part, no_size = (np.all([c.missing for c in cells], 0) for cells in columns.values())

        # A blank beside a number is lost data, unless it is a zero or an absent second half.
        is_average, zero = role in ("rate", "value"), reading.blanks_are_zero
        if not zero and (is_first or not is_average):
            self.questions += bad_rows(no_part & (size > 0), f"{name} is missing", ZERO)
        if size_role == "failures":
            self.questions += bad_rows(
                no_size & ~no_part & (not zero), f"{size_name} is missing", ZERO
            )
        else:
            lost = no_size & ~no_part & ((part != 0) | (is_average and is_first))
            self.questions += bad_rows(lost, f"{size_name} is missing")
        if size_role in _POWERS or role == "total":
            wrong = (size == 0) & ((np.abs(part) > 0) | (role != "total"))
            self.questions += bad_rows(wrong, f"{size_name} is 0, so {name} cannot be weighed")

        part, size = np.nan_to_num(part), np.nan_to_num(size)
        if is_average:
            size = size if zero and is_first else np.where(no_part, 0, size)
            if size_role in _POWERS:
                size = np.where(size > 0, size, np.inf) ** _POWERS[size_role]
            return self.made(columns[role][0], part, size) if role == "rate" else part * size, size
        draws = self.beside("draws", 0) if is_first else 0
        if size_role == "failures":
            return part + draws / 2, part + size + draws
        if reading.measure == "proportion":
            why = f"trials, but {name} cannot exceed {size_name}"
            too_many = (part + draws > size) & (size >= 0) & ~no_size
            self.impossible(
                too_many, lambda row: f"{part[row]:,.10g} {role} in {size[row]:,.0f} {why}"
            )
        return size - part - draws / 2 if role == "failures" else part + draws / 2, size

    def made(self, cells: Cells, rate: Floats, trials: Floats) -> Floats:
        """The whole numbers of successes behind rates."""
        slack = rounding(cells) / self.divisors(cells)
        inexact = fits_no_count(rate, slack, trials) & self.live
        self.rounded |= inexact
        # Some programs cut a rate short where others round it.
        is_cut_short = not fits_no_count(rate + slack, slack, trials)[self.live].any()
        if not self.are_stray(inexact) and not is_cut_short and "games" not in self.reading.labels:
            why = "which no whole number of successes gives"
            self.impossible(inexact, lambda row: f"{cells.name} is {cells.text(row)!r}, {why}")
        return np.rint(rate * trials)

    def are_stray(self, rows: Mask) -> bool:
        return bool((rows & self.live).sum() <= max(1, self.live.sum() / _STRAY))

    def impossible(self, rows: Mask, cause: Callable[[int], str]) -> None:
        """Under headings of the user's choice, even a few may be the best players' true figures."""
        if len(at := np.flatnonzero(rows & self.live)):
            is_stray, is_chosen = self.are_stray(rows), "successes" in self.reading.settled
            advice = f"Unless these are slips, this is no proportion. {NOT_A_PROPORTION}"
            is_slip = is_stray and (len(at) == 1 or not is_chosen)
            self.questions.append(Fault(at, cause, (), is_stray, advice="" if is_slip else advice))

    def total(self, role: str, parts: list[Cells], games: Floats | int | None = None) -> Floats:
        """NaN where every part is missing."""
        games = None if role in ("rate", "value", *_POWERS) else games
        each = [self.column(role, cells, whole=role in WHOLE and games is None) for cells in parts]
        total = each[0]
        if len(parts) > 1:
            absent = np.all([cells.missing for cells in parts], 0)
            total = np.where(absent, np.nan, np.nansum(each, 0))
            for cells in parts if not self.reading.blanks_are_zero else ():
                unknown = cells.missing & ~absent
                self.questions += bad_cells(cells, unknown, "so the sum is not known", ZERO)
        if games is None or role not in WHOLE:
            return total if games is None else total * games
        self.rounded |= is_fractional(total * games)
        return np.rint(total * games)

    def beside(self, role: str, otherwise: int) -> Floats | int:
        """A count that may go with the others, such as the draws."""
        if role not in self.reading.labels:
            return otherwise
        parts = [self.table[heading] for heading in self.reading.labels[role]]
        if role == "games" or not self.reading.blanks_are_zero:
            cause = f"{self.reading.heading(role)} is missing"
            self.questions += bad_rows(parts[0].missing, cause, ZERO * (role != "games"))
        return np.nan_to_num(self.total(role, parts))

    def divisors(self, cells: Cells) -> Floats:
        return np.where(has_percent_sign(cells), 100, self.reading.divisors.get(cells.name, 1))

    def column(self, role: str, cells: Cells, whole: bool) -> Floats:
        is_share = role == "rate" and self.reading.measure == "proportion"
        values = numbers(cells, None if is_share else self.reading.decimal)
        if role not in _SIGNED:
            values[has_percent_sign(cells)] = np.nan
            self.questions += bad_cells(cells, values < 0, "which is negative")
            self.questions += bad_cells(cells, values > MAX_TRIALS, f"above {MAX_TRIALS:,.0f}")
        if (unread := np.isnan(values) & ~cells.missing).any():
            unsaved = cells.one_of([UNSAVED])
            self.questions += bad_cells(cells, unread & ~unsaved, "which is not a number")
            advice = "Open the workbook in a spreadsheet, and save it"
            found = bad_rows(unsaved, f"{cells.name} is {UNSAVED}")
            self.questions += (replace(each, droppable=False, advice=advice) for each in found)
        if is_share:
            rate, why = values / self.divisors(cells), "but a rate lies from 0 to 1"
            why += ", or to 100 with a % sign or --scale percent"
            outside = (rate < 0) | (rate > 1)
            self.impossible(outside, lambda row: f"{cells.name} is {cells.text(row)!r}, {why}")
            return rate
        if self.reading.logs and role in _SIGNED:
            why = "which has no logarithm (if it is one already, leave out --scale log)"
            self.questions += bad_cells(cells, values <= 0, why)
            return np.log(np.where(values > 0, values, np.nan))
        if cells.name in self.reading.in_thirds:
            return np.floor(values) + values % 1 * 10 / 3
        # A draw is half a win, and a shared sack half an event.
        steps = 2 if role in ("successes", "failures", "events") else 1
        if whole and (fractional := is_fractional(steps * values)).any():
            games = [h for word in _GAMES for h in self.table.headings if plain(h) == word]
            ways = flags("per-game", *games[: "games" not in self.reading.labels])
            why = "which is fractional. Give totals, not per-game averages; for a mean, name value"
            found = bad_cells(cells, fractional, why, ways)
            self.questions += (replace(f, droppable=self.are_stray(fractional)) for f in found)
        return np.rint(steps * values) / steps if whole else values
