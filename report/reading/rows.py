"""A table's rows as typed columns, with those that are not data set aside."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from estimators.counts import Floats, Indices
from report.errors import UserError
from report.reading.counts import (
    Fault,
    Half,
    looks_like_outcomes,
    read_attempts,
    read_half,
)
from report.reading.covariates import Covariate, must_be_filled, read_covariate
from report.reading.headers import COUNT_ROLES, missing_role, require_header, usual_role
from report.reading.identity import one_spelling_per_player, one_spelling_per_season
from report.reading.numbers import Readings, evident_mark
from report.reading.periods import Periods, read_periods
from report.reading.table import MISSING, Column, Table
from report.season import Categories, Mask, Reason
from report.settings import Settings

TOTAL = (
    r"((.* )?(sub)?totals?|((league|lg|tour|team|field) ?)?(averages?|avg\.?)|overall|all players)"
    r"(:| per .*| \(.*\))?"
)
TOTAL_PERIOD = TOTAL + "|tot|all|career|season|full season|sum"


@dataclass(frozen=True)
class Rows:
    table: Table
    lines: Indices
    columns: Mapping[str, Column]
    live: Mask
    dropped: Mapping[Reason, Indices]
    counts: Half
    test_counts: Half | None
    periods: Periods | None
    covariates: list[Covariate]
    faults: list[Fault]
    difficulty: Mapping[str, Floats | Categories]

    @cached_property
    def season_values(self) -> Mask:
        """Which of the season column's distinct values name a season."""
        return self.columns["season"].used(self.live)

    def error(self, row: int, cause: str) -> UserError:
        unit = "line" if self.table.header_line else "row"
        return UserError(f"{self.table.path}, {unit} {self.lines[row]}: {cause}.")


def read_rows(table: Table, roles: Mapping[str, int], settings: Settings, held_out: bool) -> Rows:
    """`held_out` says that this is a second-half file, which may give rates without trials."""
    extra = [] if held_out else [require_header(table, header) for header in settings.covariate]
    # A held-out column has no role when another wins over it, and is no less held out.
    usual = [(usual_role(table.headers[at]), at) for at in extra]
    for role, at in [*roles.items(), *(pair for pair in usual if pair[0].startswith("test_"))]:
        if at in extra and role.removeprefix("test_") in COUNT_ROLES:
            raise UserError(f"{table.path}: {table.headers[at]} holds {role}, so is no covariate.")
    hard = [require_header(table, header) for header in settings.difficulty]
    wanted = sorted({*roles.values(), *extra, *hard})
    cells, lines = table.load(wanted)
    named = {at for role, at in roles.items() if role in settings.column}
    loaded = {
        at: Column.of(table.headers[at], column, guessed=at not in named)
        for at, column in zip(wanted, cells, strict=True)
    }
    columns = {role: loaded[at] for role, at in roles.items()}
    columns["player"] = one_spelling_per_player(columns["player"])
    if "season" in columns:
        columns["season"] = one_spelling_per_season(columns["season"])
    numeric = [role for role in columns if role.removeprefix("test_") in COUNT_ROLES]
    if not numeric:
        raise missing_role(table, "rate" if held_out else "successes", roles)
    live, dropped = _set_aside(columns, numeric)
    if not live.any():
        raise UserError(f"{table.path} has no rows with a player and counts under its header.")

    readings = {role: Readings.of(columns[role], live) for role in numeric}
    mark = settings.decimal or (evident_mark(readings.values()) if table.separator else "point")

    def half(prefix: str, trials_optional: bool) -> Half:
        own = {role: readings[prefix + role] for role in COUNT_ROLES if prefix + role in readings}
        if "trials" in own and len(own) == 1:
            raise missing_role(table, prefix + "successes", roles)
        if "trials" in own or ("rate" in own and trials_optional):
            return read_half(table, own, mark, may_be_blank=trials_optional)
        repeated = columns["player"].used(live).sum() < live.sum()
        outcomes = own.get("successes") if repeated and not prefix else None
        if outcomes and looks_like_outcomes(outcomes.column, live):
            return read_attempts(outcomes.column)
        raise missing_role(table, prefix + "trials", roles)

    counts = half("", held_out)
    test_counts = half("test_", True) if any(r.startswith("test_") for r in numeric) else None
    faults = counts.faults + (test_counts.faults if test_counts else [])
    periods = None
    if period := columns.get("period"):
        periods = read_periods(table.path, period, live, settings.dates)
        cause = "which is not a half, week, month or date like the others"
        faults.append(
            Fault(
                np.isnan(periods.order), lambda r: f"{period.header} is {period.cell(r)!r}, {cause}"
            )
        )
    covariates = [read_covariate(table, loaded[at], live, mark) for at in extra]
    faults += [must_be_filled(loaded[at]) for at in extra]
    faults = [fault for fault in faults if (fault.rows & live).any()]
    difficulty: dict[str, Floats | Categories] = {}
    for column in (loaded[at] for at in hard):
        read = read_covariate(table, column, live, mark)
        levels = tuple(column.values.to_pylist())
        difficulty[column.header] = (
            Categories(column.codes, levels) if read.categorical else read.values
        )
    return Rows(
        table,
        lines,
        columns,
        live,
        dropped,
        counts,
        test_counts,
        periods,
        covariates,
        faults,
        difficulty,
    )


def _set_aside(
    columns: Mapping[str, Column], numeric: list[str]
) -> tuple[Mask, dict[Reason, Indices]]:
    player = columns["player"]
    no_counts = np.logical_and.reduce([columns[role].matches(MISSING) for role in numeric])
    headers = [columns[role].matches(re.escape(columns[role].header)) for role in numeric]
    labels = {"player": TOTAL, "name": TOTAL, "season": TOTAL_PERIOD, "period": TOTAL_PERIOD}
    totals = [columns[role].matches(label) for role, label in labels.items() if role in columns]
    unnamed = player.equals("")
    tests = {
        Reason.EMPTY: unnamed & no_counts,
        Reason.REPEATED_HEADER: np.logical_and.reduce(headers),
        Reason.TOTAL: np.logical_or.reduce(totals),
        Reason.NO_PLAYER: unnamed,
        Reason.NO_COUNTS: no_counts,
    }
    live = np.ones(len(unnamed), dtype=bool)
    dropped = {}
    for reason, rows in tests.items():
        dropped[reason] = np.flatnonzero(live & rows)
        live &= ~rows
    return live, dropped
