"""The first draft of a reading: which column has which role."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from report.errors import UserError
from report.reading.propose.columns import Columns, choose_label, choose_period
from report.reading.propose.players import choose_name, choose_player, choose_unit
from report.reading.propose.statistic import choose_statistic, holds_pairs
from report.reading.questions import Unsettled
from report.reading.roles import FORMS, LABEL_ROLES, NUMERIC_ROLES, STATISTIC_ROLES
from report.reading.spec import Counted, Reading
from report.reading.table import Source, Subtracted, Table, formula
from report.settings.reading import ReadingSettings

_OPTIONS_THAT_SETTLE = ("split", "through", "scale", "repeats", "running_totals", "per_game")
# These only describe what another role holds, so they may share its column.
_MAY_SHARE_A_COLUMN = ("name", "team", "draws")
# One size can serve both halves, as a hospital's beds or an airline's distance per week may.
_SIZES = ("trials", "exposure", "expected")


def assign_roles(
    table: Table, options: ReadingSettings, alone: bool, first: Reading | None
) -> Reading:
    """Give out the roles: as the user named them, and the others by their headings and values.

    Parameters
    ----------
    table : Table
    options : ReadingSettings
    alone : bool
        Whether there is no second file.
    first : Reading or None
        For the second file, the reading of the first.

    Raises
    ------
    Unsettled
        With every question about the header.
    """
    columns = Columns(table)
    named, named_test = _named_columns(columns, options, alone, is_test=first is not None)
    columns.labels = {role: s for role, s in named.items() if role not in STATISTIC_ROLES}
    covariates, difficulty = _describing_columns(columns, options, is_test=first is not None)
    choose_player(columns)
    named_counts = {role: source for role, source in named.items() if role in STATISTIC_ROLES}
    counts, test_counts = choose_statistic(
        columns, named_counts, named_test, options.success, alone, first
    )
    pairs = not options.success and holds_pairs(columns, counts)
    is_log = list(counts) in (["successes"], ["value"]) and not pairs
    _choose_labels(columns, counts, is_log)
    if not test_counts and "period" not in columns.labels:
        choose_period(columns, by_game=alone or bool(options.split or options.through))
    if "player" not in columns.labels and counts:
        choose_unit(columns, may_number=alone, is_log=is_log)
    choose_name(columns)
    if columns.questions:
        place, examples = table.place, table.examples
        raise Unsettled([replace(q, place=place, columns=examples) for q in columns.questions])
    return Reading(
        table,
        {role: source for role, source in columns.labels.items() if source},
        counts,
        test_counts,
        first.measure if first else FORMS[tuple(counts)].measure,
        covariates,
        difficulty,
        spare=[heading for heading in columns.free() if heading not in columns.describing],
        settled=_settled(named, options),
        pairs=pairs,
        logs=options.scale == "log",
        success=options.success,
        blanks_are_zero=bool(options.blanks),
        running_totals=options.running_totals == "yes",
    )


def _settled(named: Iterable[str], options: ReadingSettings) -> frozenset[str]:
    given = [name for name in _OPTIONS_THAT_SETTLE if getattr(options, name)]
    return frozenset([*named, *given, *(["add"] if options.repeats == "add" else [])])


def _describing_columns(
    columns: Columns, options: ReadingSettings, is_test: bool
) -> tuple[list[str], list[str]]:
    """Note the columns that other options name, and return the covariates and the difficulties.

    A second file describes no player, and need not have the first's games.
    """
    table, labels = columns.table, columns.labels
    covariates = [] if is_test else list(dict.fromkeys(map(table.require, options.covariate)))
    difficulty = list(dict.fromkeys(map(table.require, options.difficulty)))
    if options.group and not is_test:
        labels["group"] = (table.require(options.group),)
    if options.per_game and not _is_none(table, options.per_game):
        games = table.find(options.per_game) if is_test else table.require(options.per_game)
        labels["games"] = (games,) if games else ()
    columns.describing.update(covariates, difficulty)
    columns.describing.update(*(labels.get(role, ()) for role in ("group", "games", "draws")))
    return covariates, difficulty


def _choose_labels(columns: Columns, counts: Counted, is_log: bool) -> None:
    for role, label in LABEL_ROLES.items():
        if label.found_by_heading:
            choose_label(columns, role)
    if "trials" in counts and ("value" in counts or "total" in counts):
        choose_label(columns, "sd")
    if is_log and "successes" in counts:
        choose_label(columns, "frequency")


def _is_none(table: Table, typed: str) -> bool:
    return typed.lower() == "none" and not table.find(typed)


def _named_columns(
    columns: Columns, options: ReadingSettings, alone: bool, is_test: bool
) -> tuple[dict[str, Source], dict[str, Source]]:
    """Return the columns that the user named for this file, and those for its second half."""
    table = columns.table
    own: dict[str, Source] = {}
    test: dict[str, Source] = {}
    named: Mapping[Any, str] = options.column
    for role, typed in named.items():
        if role.startswith("test_"):
            if alone or is_test:
                test[role.removeprefix("test_")] = _source(table, role, typed)
        # A second file need not have the first's columns.
        elif not is_test or _is_none(table, typed) or table.find_source(typed):
            own[role] = _source(table, role, typed)
    if is_test and test:
        own = {role: source for role, source in own.items() if role not in STATISTIC_ROLES}
    _check_one_role_each(table, own, test)
    for role, source in own.items():
        # Of the columns that are joined to name a player, one may still be the team.
        if role != "draws" and (role != "player" or len(source) == 1):
            columns.taken.update(source)
    columns.taken.update(*test.values())
    return own, test


def _source(table: Table, role: str, typed: str) -> Source:
    source = () if _is_none(table, typed) else table.require_source(typed)
    role = role.removeprefix("test_")
    if len(source) > 1 and role in NUMERIC_ROLES and not NUMERIC_ROLES[role].can_be_summed:
        raise UserError(f"--column {role}: these cannot be added up. Name one column.")
    if role in LABEL_ROLES and any(isinstance(each, Subtracted) for each in source):
        raise UserError(f"--column {role}: only counts can be subtracted. To join columns, use +.")
    return source


def _check_one_role_each(table: Table, own: Counted, test: Counted) -> None:
    used = [source for role, source in own.items() if role not in _MAY_SHARE_A_COLUMN]
    used += [s for role, s in test.items() if role not in _SIZES or s != own.get(role)]
    for typed, times in Counter(map(formula, filter(None, used))).items():
        if times > 1:
            raise UserError(f"{table.place}: --column gives {typed!r} two roles.")
