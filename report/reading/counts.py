"""The numbers of each row, as a total and a size, and the rows in which they are impossible.

The total is the successes, the events or a sum of measurements. The size is the trials, the
exposure, or for an estimate 1/se². `Counts` calls the two `successes` and `trials` in every case.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from scipy import special

from estimators.counts import MAX_TRIALS, Floats
from report.reading.cells import (
    MISSING,
    UNSAVED,
    Cells,
    distinct,
    is_missing,
    matches,
    one_of,
    replaced,
)
from report.reading.faults import Fault, Problem, bad_cells, bad_rows
from report.reading.numbers import (
    NUMERIC,
    fits_no_count,
    has_percent_sign,
    is_fractional,
    numbers,
    rough_numbers,
    rounding,
)
from report.reading.questions import (
    BLANKS_ARE_ZERO,
    DROP_BAD_ROWS,
    NOT_A_PROPORTION,
    STATISTIC,
    Offer,
    offer,
)
from report.reading.roles import NUMERIC_ROLES
from report.reading.season import Mask
from report.reading.spec import Counted, Reading
from report.reading.table import Source, Subtracted, formula
from report.reading.vocabulary import DRAWN, MADE, OUTCOME, PAIR, plain

MINUTES_AND_SECONDS = r"\d+:[0-5]\d"

_GAMES = ("gp", "games", "gamesplayed", "matches", "g")
# More rows than one in so many are no slips: the statistic is not what it was taken for.
_STRAY = 100
# Totals grow about as fast as the games played, and averages per game hardly at all.
_SLOPE_OF_TOTALS = 0.75


def count_cells(reading: Reading, counts: Counted) -> dict[str, list[Cells]]:
    """Return the columns of each role, with cells such as 74-200 taken apart."""
    columns = {role: [reading.table[h] for h in source] for role, source in counts.items()}
    if not reading.pairs or list(counts) != ["successes"]:
        return columns
    (cells,) = columns["successes"]
    is_won_and_lost = plain(str(cells.name)) in ("wl", "record", "wonlost", "winloss")
    made, rest = ([replaced(cells, f"^{PAIR}$", part)] for part in (r"\1", r"\2"))
    return {"successes": made, "failures" if is_won_and_lost else "trials": rest}


def drawn_games(results: Cells) -> Mask:
    """Say which results are draws. Only beside wins or losses is a D or a T one."""
    return matches(results, DRAWN) & matches(results, "w|win|won|l|loss|lost").any()


def offer_per_game(reading: Reading) -> list[Offer]:
    """Offer to multiply by a column of games, unless the sizes grow with it as totals do."""
    table = reading.table.sample
    counted = list(chain(*reading.counts.values()))
    games = [h for word in _GAMES for h in table.headings if plain(h) == word and h not in counted]
    if not games or "games" in reading.labels or "per_game" in reading.settled:
        return []
    played = rough_numbers(table[games[0]])
    size = rough_numbers(table[counted[-1]])
    usable = (played > 0) & (size > 0)
    if len(np.unique(played[usable])) > 2:
        slope, _ = np.polyfit(np.log(played[usable]), np.log(size[usable]), 1)
        if slope > _SLOPE_OF_TOTALS:
            return []
    return [offer("per-game", games[0], meaning="they are averages per game")]


def read_counts(reading: Reading, problems: list[Problem]) -> dict[str, Any]:
    """Read the statistic's numbers in every row of the table.

    Parameters
    ----------
    reading : Reading
    problems : list
        The rows that are wrong are added to it.

    Returns
    -------
    dict
        The columns `successes` and `trials`, any for a second half, and any others that
        `Rows.frame` describes. Where a half has only rates, its successes hold the rate and its
        trials are 1 or 0.
    """
    reader = _CountReader(reading, problems, np.zeros(len(reading.table), dtype=bool))
    halves = {"": reader.outcomes() if reading.is_log_of_outcomes else reader.half(reading.counts)}
    if reading.test_counts:
        halves["test_"] = reader.half(reading.test_counts)
    columns = {}
    for prefix, (total, size) in halves.items():
        columns[f"{prefix}successes"] = np.nan_to_num(total, copy=False)
        columns[f"{prefix}trials"] = np.nan_to_num(size, copy=False)
    if "sd" in reading.labels:
        spread = reader.column("sd", reading.table[reading.labels["sd"][0]], whole=False)
        # A mean of n measurements with a known spread tells as much of the noise as n rows.
        columns["extra_rows"] = (columns["trials"] - 1).clip(0) * ~np.isnan(spread)
        columns["within"] = columns["extra_rows"] * np.nan_to_num(spread) ** 2
    return columns | ({"rounded": reader.rounded} if reader.rounded.any() else {})


@dataclass(frozen=True)
class _Numbers:
    """One role's numbers in every row."""

    role: str
    heading: str
    values: Floats
    """NaN where a cell is blank or unreadable."""
    blank: Mask
    cells: Cells
    """Of its first column."""

    @property
    def or_zero(self) -> Floats:
        return np.nan_to_num(self.values)


@dataclass
class _CountReader:
    """Reads the numbers of one table, and collects what is wrong with them."""

    reading: Reading
    problems: list[Problem]
    rounded: Mask
    """The rows whose counts had to be rounded to whole numbers."""

    def outcomes(self) -> tuple[Floats, Floats]:
        """Read a row per attempt, or per outcome with the number of times that it happened."""
        reading = self.reading
        cells, words = reading.table[reading.counts["successes"][0]], reading.success
        drawn = drawn_games(cells)
        made = one_of(cells, words) if words else matches(cells, MADE) & ~drawn
        unknown = ~matches(cells, f"{OUTCOME}|{MISSING}") & ~drawn & reading.live
        if not words and unknown.any():
            why = "but with no trials column each row must be 0 or 1"
            successes = distinct(cells[made & ~matches(cells, NUMERIC)])
            others_fail = offer("success", *successes, meaning="any other outcome is a failure")
            faults = bad_cells(cells, unknown, why, [others_fail] if successes else [])
            self.problems += (replace(each, pick=STATISTIC) for each in faults)
        trials = np.ones(len(made)) * self.beside("frequency", otherwise=1)
        counts_half = drawn & ~made & ("draws" in reading.labels)
        return np.where(counts_half, 0.5, made) * trials, trials

    def half(self, counts: Counted) -> tuple[Floats, Floats]:
        """Turn one half's columns into each row's total and size."""
        is_first = counts is self.reading.counts
        games = self.beside("games", 1) if is_first and "games" in self.reading.labels else None
        counted, *others = (
            self.role_numbers(role, counts.get(role, counts.get("successes", ())), cells, games)
            for role, cells in count_cells(self.reading, counts).items()
        )
        if not others:
            return counted.values, 1.0 * ~np.isnan(counted.values)
        size = self.se_from_limits(counted, *others) if "lower" in counts else others[0]
        self.check_blanks(counted, size, is_first)
        if counted.role in ("rate", "value"):
            return self.from_averages(counted, size, is_first)
        if self.reading.measure == "proportion":
            return self.from_counts(counted, size, self.beside("draws", 0) if is_first else 0)
        if counted.role == "total":
            self.check_weighable(counted, size, np.abs(counted.values) > 0)
        return counted.or_zero, size.or_zero

    def se_from_limits(self, value: _Numbers, lower: _Numbers, upper: _Numbers) -> _Numbers:
        """Return se = (upper − lower) / 2z, where z is 1.96 for limits at 95%."""
        is_outside = (value.values < lower.values) | (value.values > upper.values)
        cause = f"{value.heading} does not lie between {lower.heading} and {upper.heading}"
        self.problems += bad_rows(is_outside, cause)
        z = special.ndtri(0.5 + self.reading.confidence / 200)
        se = np.abs(upper.values - lower.values) / (2 * z)
        heading = f"the distance from {lower.heading} to {upper.heading}"
        return _Numbers("se", heading, se, lower.blank | upper.blank, lower.cells)

    def check_blanks(self, counted: _Numbers, size: _Numbers, is_first: bool) -> None:
        """Report the rows in which only one of the two counts is blank.

        A blank beside a number is lost data, unless it is a zero or an absent second half.
        """
        is_average = counted.role in ("rate", "value")
        are_zero = self.reading.blanks_are_zero
        if not are_zero and (is_first or not is_average):
            lost = counted.blank & (size.values > 0)
            self.problems += bad_rows(lost, f"{counted.heading} is missing", _for_blanks(counted))
        lost = size.blank & ~counted.blank
        if size.role != "failures":
            lost &= (counted.values != 0) | (is_average and is_first)
            self.problems += bad_rows(lost, f"{size.heading} is missing")
        elif not are_zero:
            self.problems += bad_rows(lost, f"{size.heading} is missing", _for_blanks(size))

    def check_weighable(self, counted: _Numbers, size: _Numbers, rows: Mask | bool = True) -> None:
        cause = f"{size.heading} is 0, so {counted.heading} cannot be weighed"
        self.problems += bad_rows((size.values == 0) & rows, cause)

    def from_averages(
        self, average: _Numbers, size: _Numbers, is_first: bool
    ) -> tuple[Floats, Floats]:
        """Return the totals and sizes of rates, means or estimates."""
        given = size.or_zero
        if not (self.reading.blanks_are_zero and is_first):
            given = np.where(average.blank, 0, given)
        if average.role == "rate":
            return self.successes_behind(average.cells, average.or_zero, given), given
        if size.role == "trials":
            return average.or_zero * given, given
        self.check_weighable(average, size)
        variance = given**2 if size.role == "se" else given
        precision = 1 / np.where(given > 0, variance, np.inf)
        return average.or_zero * precision, precision

    def from_counts(
        self, counted: _Numbers, size: _Numbers, draws: Floats | int
    ) -> tuple[Floats, Floats]:
        """Return the successes and trials of a proportion, in which a draw is half a success."""
        count, other = counted.or_zero, size.or_zero
        if size.role == "failures":
            return count + draws / 2, count + other + draws
        self.impossible(
            (count + draws > other) & (other >= 0) & ~size.blank,
            lambda row: (
                f"{count[row]:,.10g} {counted.role} in {other[row]:,.10g} trials, "
                f"but {counted.heading} cannot exceed {size.heading}"
            ),
        )
        if counted.role == "failures":
            return other - count - draws / 2, other
        return count + draws / 2, other

    def successes_behind(self, cells: Cells, rate: Floats, trials: Floats) -> Floats:
        """Return the whole numbers of successes that give these rates."""
        live = self.reading.live
        slack = rounding(cells) / self.divisors(cells)
        inexact = fits_no_count(rate, slack, trials) & live
        self.rounded |= inexact
        # Some programs cut a rate short where others round it.
        is_cut_short = not fits_no_count(rate + slack, slack, trials)[live].any()
        if not self.are_stray(inexact) and not is_cut_short and "games" not in self.reading.labels:
            why = "which no whole number of successes gives"
            self.impossible(inexact, lambda row: f"{cells.name} is {cells.iloc[row]!r}, {why}")
        return np.rint(rate * trials)

    def are_stray(self, rows: Mask) -> bool:
        """Say whether these rows are few enough to be slips."""
        live = self.reading.live
        return bool((rows & live).sum() <= max(1, live.sum() / _STRAY))

    def impossible(self, rows: Mask, cause: Callable[[int], str]) -> None:
        """Report rows that no proportion could have."""
        if not len(at := np.flatnonzero(rows & self.reading.live)):
            return
        # Under headings of the user's choice, even a few may be the best players' true figures.
        is_stray = self.are_stray(rows)
        is_chosen = "successes" in self.reading.settled
        is_slip = is_stray and (len(at) == 1 or not is_chosen)
        advice = f"Unless these are slips, this is no proportion. {NOT_A_PROPORTION}"
        self.problems.append(
            Fault(at, cause, droppable=is_stray, advice="" if is_slip else advice, pick=STATISTIC)
        )

    def role_numbers(
        self, role: str, source: Source, parts: list[Cells], games: Floats | int | None = None
    ) -> _Numbers:
        """Add up a role's columns, and multiply by any games."""
        games = games if NUMERIC_ROLES[role].is_total else None
        whole = NUMERIC_ROLES[role].is_whole and games is None
        terms = [self.column(role, cells, whole) for cells in parts]
        values = terms[0]
        blank = np.all([is_missing(cells) for cells in parts], axis=0)
        if len(parts) > 1:
            signs = np.array([[-1 if isinstance(each, Subtracted) else 1] for each in source])
            values = np.where(blank, np.nan, np.nansum(signs * terms, axis=0))
            self.check_sum(role, source, values, blank)
        if games is not None:
            values = values * games
            if NUMERIC_ROLES[role].is_whole or role == "events":
                self.rounded |= is_fractional(values)
                values = np.rint(values)
        return _Numbers(role, formula(source), values, blank, parts[0])

    def check_sum(self, role: str, source: Source, values: Floats, blank: Mask) -> None:
        for heading in source:
            cells = self.reading.table[heading]
            unknown = is_missing(cells) & ~blank & (not self.reading.blanks_are_zero)
            self.problems += bad_cells(cells, unknown, "so the sum is not known", [BLANKS_ARE_ZERO])
        if not NUMERIC_ROLES[role].is_signed:
            self.problems += bad_rows(values < 0, f"{formula(source)} is negative")

    def beside(self, role: str, otherwise: int) -> Floats | int:
        """Return a count that may go with the statistic's own, such as the draws."""
        if role not in self.reading.labels:
            return otherwise
        source = self.reading.labels[role]
        found = self.role_numbers(role, source, [self.reading.table[each] for each in source])
        if role == "games":
            self.problems += bad_rows(found.blank, f"{found.heading} is missing")
        elif not self.reading.blanks_are_zero:
            self.problems += bad_rows(found.blank, f"{found.heading} is missing", [BLANKS_ARE_ZERO])
        return found.or_zero

    def divisors(self, cells: Cells) -> Floats:
        """Return what each rate is out of: 100 for a percentage."""
        usual = self.reading.divisors.get(str(cells.name), 1)
        return np.where(has_percent_sign(cells), 100, usual)

    def column(self, role: str, cells: Cells, whole: bool) -> Floats:
        """Read one column's numbers in the notation that the reading gives it."""
        is_share = role == "rate" and self.reading.measure == "proportion"
        values = numbers(cells, None if is_share else self.reading.decimal)
        if role == "exposure" and np.isnan(values).any():
            values = np.where(np.isnan(values), _minutes(cells), values)
        if not NUMERIC_ROLES[role].is_signed:
            values[has_percent_sign(cells)] = np.nan
            self.problems += bad_cells(cells, values < 0, "which is negative")
            self.problems += bad_cells(cells, values > MAX_TRIALS, f"above {MAX_TRIALS:,.0f}")
        self.check_readable(cells, values)
        if is_share:
            return self.as_proportions(cells, values)
        if self.reading.logs and NUMERIC_ROLES[role].is_signed:
            why = "which has no logarithm (if it is one already, leave out --scale log)"
            self.problems += bad_cells(cells, values <= 0, why)
            return np.log(np.where(values > 0, values, np.nan))
        if parts := self.reading.parts_of_one.get(str(cells.name)):
            whole_part, tenths = np.divmod(np.rint(10 * values), 10)
            return whole_part + tenths / parts
        return self.as_whole(role, cells, values) if whole else values

    def check_readable(self, cells: Cells, values: Floats) -> None:
        if not np.isnan(values).any():
            return
        unread = np.isnan(values) & ~is_missing(cells)
        unsaved = one_of(cells, [UNSAVED])
        faults = bad_cells(cells, unread & ~unsaved, "which is not a number")
        self.problems += (replace(each, pick=STATISTIC) for each in faults)
        advice = "Open the workbook in a spreadsheet, and save it"
        faults = bad_rows(unsaved, f"{cells.name} is {UNSAVED}")
        self.problems += (replace(each, droppable=False, advice=advice) for each in faults)

    def as_proportions(self, cells: Cells, values: Floats) -> Floats:
        rate = values / self.divisors(cells)
        why = "but a rate lies from 0 to 1, or to 100 with a % sign or --scale percent"
        outside = (rate < 0) | (rate > 1)
        self.impossible(outside, lambda row: f"{cells.name} is {cells.iloc[row]!r}, {why}")
        return rate

    def as_whole(self, role: str, cells: Cells, values: Floats) -> Floats:
        steps = 2 if role in ("successes", "failures") else 1  # A draw is half a win.
        fractional = is_fractional(steps * values) & self.reading.live
        if fractional.any():
            why = "which is fractional. Counts are totals, and not per-game averages"
            (fault,) = bad_cells(cells, fractional, why, offer_per_game(self.reading))
            if not self.are_stray(fractional):
                fault = replace(fault, droppable=False, advice=NOT_A_PROPORTION)
            self.problems.append(replace(fault, pick=STATISTIC))
        return np.where(fractional, values, np.rint(steps * values) / steps)


def _for_blanks(column: _Numbers) -> list[Offer]:
    """Return the ways to treat a column's blanks, the likelier first."""
    if column.role == "value" or not column.blank.any():
        return []  # An estimate that is missing is not an estimate of 0.
    # A file that writes its zeros out, or writes NA, does not mean 0 by it.
    if (column.values == 0).any() or matches(column.cells[column.blank], ".*[a-z].*").any():
        return [DROP_BAD_ROWS, replace(BLANKS_ARE_ZERO, meaning="count each as 0")]
    return [BLANKS_ARE_ZERO]


def _minutes(cells: Cells) -> Floats:
    """Read times such as 34:12 as minutes. Other cells give NaN."""
    minutes = numbers(replaced(cells, r":.*", ""), None)
    seconds = numbers(replaced(cells, r".*:", ""), None)
    return np.where(matches(cells, MINUTES_AND_SECONDS), minutes + seconds / 60, np.nan)
