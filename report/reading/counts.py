"""Turn the count and rate columns of one half into numbers, and find the rows that are wrong."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from estimators.counts import MAX_TRIALS, Floats
from report.errors import UserError
from report.reading.headers import flag, plain
from report.reading.numbers import Readings, as_counts, half_last_digit, percent_signs
from report.reading.table import MISSING, Column, Table
from report.season import Mask

MADE = "1|1[.,]0*|true|t|yes|y|made|make|hit|good|success"
MISSED = "0|0[.,]0*|false|f|no|n|missed|miss|blocked|failure"


@dataclass(frozen=True)
class Fault:
    """Rows that are wrong in one way. A fault spoils only the seasons that it touches."""

    rows: Mask
    cause: Callable[[int], str]


@dataclass(frozen=True)
class Half:
    """Per row. Where trials are unknown, `successes` holds the rate and `trials` is 1 or 0."""

    successes: Floats
    trials: Floats
    trials_known: bool
    faults: list[Fault]
    rounded: Mask | None = None
    per_attempt: bool = False


def looks_like_outcomes(column: Column, live: Mask) -> bool:
    """Whether nearly every row says made or missed. The exceptions are then faults."""
    return bool(column.matches(f"{MADE}|{MISSED}")[live].mean() > 0.9)


def read_attempts(column: Column) -> Half:
    made = column.matches(MADE)
    fault = Fault(
        ~made & ~column.matches(MISSED),
        lambda row: f"{_cell(column, row)}, but with no trials column each row must be 0 or 1",
    )
    return Half(made.astype(np.float64), np.ones(len(made)), True, [fault], per_attempt=True)


def read_half(
    table: Table, columns: Mapping[str, Readings], mark: str | None, may_be_blank: bool
) -> Half:
    """Read `successes` and `trials`, `rate` and `trials`, or a `rate` alone."""
    if "trials" not in columns:
        rate, _, faults = _rates(table, columns["rate"], None)
        return Half(np.nan_to_num(rate), (~np.isnan(rate)).astype(np.float64), False, faults)

    trials, faults = _counts(table, columns["trials"], mark)
    rounded = None
    if "successes" in columns:
        given = columns["successes"].column
        successes, more = _counts(table, columns["successes"], mark)
    else:
        given = columns["rate"].column
        rate, slack, more = _rates(table, columns["rate"], trials)
        successes, rounded = np.rint(rate * trials), _not_whole(rate, slack, trials)
    tried = columns["trials"].column
    no_successes, no_trials = given.matches(MISSING), tried.matches(MISSING)
    # A second half may be absent, but successes without their trials are lost data.
    stray = ~no_successes & (successes != 0) if may_be_blank else ~no_successes
    faults += [
        *more,
        Fault(no_successes & (trials > 0), lambda row: f"{given.header} is missing"),
        Fault(no_trials & stray, lambda row: f"{tried.header} is missing"),
        Fault(
            successes > trials,
            lambda row: (
                f"{successes[row]:,.0f} successes in {trials[row]:,.0f} trials. "
                f"{given.header} cannot exceed {tried.header}: correct the row"
            ),
        ),
    ]
    return Half(np.nan_to_num(successes), np.nan_to_num(trials), True, faults, rounded)


def _counts(table: Table, readings: Readings, mark: str | None) -> tuple[Floats, list[Fault]]:
    column = readings.column
    distinct = as_counts(readings, mark, table.separator)
    if distinct is None:
        example = column.values[int(readings.open.argmax())].as_py()
        raise UserError(
            f"{table.path}: {example!r} under {column.header} could have a decimal mark or a "
            "thousands separator. Settle it with --decimal point or --decimal comma."
        )
    whole = np.rint(distinct)
    fractional = (np.abs(distinct - whole) > 1e-6)[column.codes]
    counts = whole[column.codes]
    return counts, [
        _not_a_number(column, counts),
        Fault((distinct < 0)[column.codes], lambda row: f"{_cell(column, row)}, which is negative"),
        Fault(
            fractional,
            lambda row: (
                f"{_cell(column, row)}, which is fractional. Successes and trials must be "
                "whole totals: if these are per-game averages, export the totals instead"
            ),
        ),
        Fault(counts > MAX_TRIALS, lambda row: f"{_cell(column, row)}, above {MAX_TRIALS:,.0f}"),
    ]


def _rates(
    table: Table, readings: Readings, trials: Floats | None
) -> tuple[Floats, Floats, list[Fault]]:
    """Rates as fractions, how far rounding may have moved each, and the faults."""
    column = readings.column
    written, slack = readings.decimals()[column.codes], half_last_digit(column)[column.codes]
    signed = percent_signs(column)[column.codes]
    bare = readings.used[column.codes] & ~signed & (written > 0)
    if bare.any() and trials is not None:
        _refuse_counts_as_rates(table, column, written[bare], trials[bare])
    in_percent = bare.any() and _are_percentages(
        table, column.header, written[bare], slack[bare], None if trials is None else trials[bare]
    )
    divisor = np.where(signed | in_percent, 100, 1)
    rate = written / divisor
    outside = Fault(
        (rate < 0) | (rate > 1),
        lambda row: (
            f"{_cell(column, row)}, but a rate lies from 0 to 1, or from 0% to 100%. "
            "Correct it, or write percentages with their sign"
        ),
    )
    return rate, slack / divisor, [_not_a_number(column, rate), outside]


def _are_percentages(
    table: Table, header: str, values: Floats, slack: Floats, trials: Floats | None
) -> bool:
    """One stray 1.2 among fractions must be an error, and not turn them all into percentages."""
    if np.mean(values > 1) >= 0.5:
        return True
    headed_percent = "pct" in plain(header) or "percent" in plain(header)
    if trials is None:
        return bool(headed_percent and np.mean(values > 1) > 0.2)
    # Rare events: 0.8 may be 0.8%. Only the right reading gives whole numbers of successes.
    as_fraction = np.mean(_not_whole(values, slack, trials) | (values > 1))
    as_percent = np.mean(_not_whole(values / 100, slack / 100, trials))
    # How likely it is that fractions would all happen to give whole numbers as percentages too.
    coincidence = np.prod(np.minimum(2 * slack / 100 * trials, 1))
    if headed_percent and as_percent == 0 and as_fraction <= 0.2 and coincidence < 0.05:
        raise UserError(
            f"{table.path}: {values[0]:g} under {header} could mean {values[0]:g}% or "
            f"{100 * values[0]:g}%. Write the % signs, or head a column of fractions 'rate'."
        )
    return bool(as_percent == 0 and as_fraction > 0.2)


def _refuse_counts_as_rates(table: Table, column: Column, values: Floats, trials: Floats) -> None:
    """The lab calls its rate X, and textbooks call the number of successes x."""
    whole = (values == np.rint(values)).all() and values.max() > 1
    if column.header in ("x", "X") and column.guessed and whole and not (values > trials).any():
        raise UserError(
            f"{table.path}: {column.header} could hold successes or percentages. Settle it with "
            f"{flag('successes', column.header)} or {flag('rate', column.header)}."
        )


def _not_whole(rate: Floats, slack: Floats, trials: Floats) -> Mask:
    successes = rate * trials
    return np.abs(successes - np.rint(successes)) > (slack + 1e-7) * trials


def _not_a_number(column: Column, values: Floats) -> Fault:
    rows = np.isnan(values) & ~column.matches(MISSING)
    return Fault(rows, lambda row: f"{_cell(column, row)}, which is not a number")


def _cell(column: Column, row: int) -> str:
    return f"{column.header} is {column.cell(row)!r}"
