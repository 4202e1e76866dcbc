"""Columns that the prior of `auto` may depend on."""

from dataclasses import dataclass

import numpy as np

from estimators.counts import Floats
from report.errors import UserError
from report.reading.counts import MADE, MISSED, Fault
from report.reading.numbers import Readings, evident_mark
from report.reading.table import MISSING, Column, Table
from report.season import Mask

MAX_LEVELS = 40


@dataclass(frozen=True)
class Covariate:
    """A numeric column, or a column of categories as level numbers."""

    values: Floats
    categorical: bool = False


def must_be_filled(column: Column) -> Fault:
    return Fault(column.matches(MISSING), lambda row: f"the covariate {column.header} is missing")


def read_covariate(table: Table, column: Column, live: Mask, mark: str | None) -> Covariate:
    readings = Readings.of(column, live)
    numbers = readings.under(evident_mark([readings]) or mark or "point")[column.codes]
    filled = live & ~column.matches(MISSING)
    if not np.isnan(numbers[filled]).any():
        return Covariate(numbers)
    if column.matches(f"{MADE}|{MISSED}")[filled].all():
        return Covariate(column.matches(MADE).astype(np.float64))
    used = column.used(filled)
    if used.sum() > MAX_LEVELS:
        text = column.cell(int((filled & np.isnan(numbers)).argmax()))
        raise UserError(
            f"{table.path}: the covariate {column.header} holds text, such as {text!r}, "
            f"with {used.sum():,} different values. The limit is {MAX_LEVELS}."
        )
    return Covariate(column.codes.astype(np.float64), categorical=True)
