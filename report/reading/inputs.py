"""From settings to seasons: open the files, and divide their rows by season."""

import re

import numpy as np

from estimators.counts import Indices
from report.digest import sha256
from report.errors import UserError, did_you_mean, quoted
from report.reading.counts import MADE
from report.reading.datasets import DATASETS, open_dataset
from report.reading.files import open_table
from report.reading.headers import COUNT_ROLES, assign_roles, find_header, flag, near_miss
from report.reading.limits import check_limit
from report.reading.rows import Rows, read_rows
from report.reading.seasons import build_season
from report.reading.table import MISSING, Table
from report.season import Failure, Input, Origin, Season
from report.settings import Settings


def read_input(settings: Settings) -> Input:
    """Every season that the settings ask for. With no input, that is the simulated one."""
    dataset = None
    if settings.data:
        tables = [open_table(path, settings) for path in (settings.data, settings.test) if path]
    else:
        dataset = DATASETS[settings.dataset or "simulated"]
        tables, settings = open_dataset(dataset, settings)
    notes = [table.note for table in tables if table.note]
    data = _first_file(tables[0], settings, len(tables) > 1, notes)
    test = _second_file(tables[1], settings) if len(tables) > 1 else None

    groups = _by_season(data)
    test_groups = _pair_seasons(data, groups, test, notes) if test else {}
    for wanted in settings.season:
        if wanted not in groups:
            known = [each for each in groups if each]
            hint = f" It has {quoted(known)}." if known else " It has no season column."
            hint = did_you_mean(wanted, known) + hint
            raise UserError(f"{data.table.path} has no season {wanted!r}.{hint}")

    marked = data.columns.get("simulated")
    origin = Origin(
        # A whole file's checksum would change every season's report when one season changes.
        files={t.path.name: sha256(t.path) if len(groups) == 1 else None for t in tables},
        simulated=bool(marked and marked.matches(MADE).any()),
        credit=dataset.credit if dataset else None,
    )
    seasons: list[Season | Failure] = []
    for name, rows in groups.items():
        later = (test, test_groups[name]) if test and name in test_groups else None
        try:
            seasons.append(build_season(name, (data, rows), later, settings, origin))
        except UserError as error:
            public = str(error)
            for table in tables:
                public = public.replace(str(table.path), table.path.name)
            seasons.append(Failure(name, str(error), public))
    shown = [each for each in seasons if not settings.season or each.name in settings.season]
    words = settings.words.over(dataset.words if dataset else {})
    known = [each for each in seasons if isinstance(each, Season)]
    return Input(shown, words, notes, known, list(groups), {t.path.name: t.path for t in tables})


def _first_file(table: Table, settings: Settings, has_test_file: bool, notes: list[str]) -> Rows:
    named: dict[str, str] = {
        role: header
        for role, header in settings.column.items()
        if not (has_test_file and role.startswith("test_"))
    }
    roles = assign_roles(table, named)
    if has_test_file:
        roles = {role: at for role, at in roles.items() if not role.startswith("test_")}
    if settings.split and (has_test_file or any(role.startswith("test_") for role in roles)):
        raise UserError(f"{table.path}: the halves are already apart, so leave out --split.")
    if settings.split and "period" not in roles:
        raise UserError(
            f"{table.path}: --split needs a column of periods. Give {flag('period', 'HEADER')}."
        )
    for role in ("season", "period", "test_successes", "test_rate"):
        if role not in roles and (header := near_miss(table, role, roles, cutoff=0.87)):
            notes.append(f"{table.path.name}: {header!r} is not used. Add {flag(role, header)}?")
    rows = read_rows(table, roles, settings, held_out=False)
    if rows.counts.per_attempt:
        notes.append(f"{table.path.name}: no column holds trials, so each row is one attempt.")
    return rows


def _second_file(table: Table, settings: Settings) -> Rows:
    """Its counts may be headed like the first file's, or with the test roles."""
    named: dict[str, str] = {
        role: header
        for role, header in settings.column.items()
        if role.startswith("test_") or find_header(table, header) is not None
    }
    held_out = {role.removeprefix("test_"): h for role, h in named.items() if "test_" in role}
    if held_out:
        shared = {r: h for r, h in named.items() if r.removeprefix("test_") not in COUNT_ROLES}
        named = shared | held_out
    roles = assign_roles(table, named)
    later = {role.removeprefix("test_"): at for role, at in roles.items() if "test_" in role}
    roles = {role: at for role, at in roles.items() if "test_" not in role}
    if later and not held_out:
        roles = {role: at for role, at in roles.items() if role not in COUNT_ROLES} | later
    return read_rows(table, roles, settings, held_out=True)


def _by_season(rows: Rows) -> dict[str | None, Indices]:
    live = np.flatnonzero(rows.live)
    column = rows.columns.get("season")
    if column is None:
        return {None: live}
    if (blank := column.matches(MISSING, live)).any():
        raise rows.error(live[blank.argmax()], f"{column.header} is missing")
    check_limit(rows.table.path, "seasons", int(rows.season_values.sum()))
    live = live[np.argsort(column.codes[live], kind="stable")]
    groups = np.split(live, np.flatnonzero(np.diff(column.codes[live])) + 1)
    named = sorted(((column.cell(g[0]), g) for g in groups), key=lambda pair: _natural(pair[0]))
    return dict(named)


def _natural(name: str) -> list[str]:
    """An order in which season 9 comes before season 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _pair_seasons(
    data: Rows, groups: dict[str | None, Indices], test: Rows, notes: list[str]
) -> dict[str | None, Indices]:
    later = _by_season(test)
    if len(groups) == len(later) == 1:
        # One season may be predicted from another, as last year's file predicts this year's.
        return dict(zip(groups, later.values(), strict=True))
    if not groups.keys() & later.keys():
        raise UserError(
            f"{data.table.path} and {test.table.path} have no season in common. "
            "With several seasons, both files need a season column."
        )
    for name in (name for name in later if name not in groups):
        notes.append(
            f"{test.table.path.name}: {len(later[name]):,} rows of season {name} are not used, "
            "because it has no first half."
        )
    return later
