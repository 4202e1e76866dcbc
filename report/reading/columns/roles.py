"""Decide which column plays which role, and ask where two could."""

from collections.abc import Mapping
from dataclasses import dataclass

from report.errors import UserError
from report.reading.columns.counts import PAIR
from report.reading.columns.labels import choose_period, choose_player, stand_in_player
from report.reading.columns.lookup import (
    Chooser,
    Source,
    find_header,
    find_source,
    no_such_header,
    title,
)
from report.reading.columns.statistic import Counts, Statistic
from report.reading.columns.vocabulary import COUNT_ROLES
from report.reading.problems import column_flag
from report.reading.table import Table
from report.settings import Settings


@dataclass(frozen=True)
class Roles:
    labels: dict[str, Source]
    """Of every role but the counts. No player means numbered rows."""
    counts: Counts
    test_counts: Counts
    named: frozenset[str]
    """The roles that the user settled, which no check second-guesses."""
    spare: list[int]
    """The columns with no use."""
    headings: Mapping[str, str]
    """Of `counts`, by role."""
    notes: list[str]


def assign_roles(table: Table, settings: Settings, alone: bool, first: Roles | None) -> Roles:
    """`alone` says that there is no second file. For one, `first` has the first's roles."""
    chooser = Chooser(table)
    named, named_test = _named(chooser, settings, alone, is_test=first is not None)
    asked = [*settings.covariate, *settings.difficulty, settings.per_game or ""]
    described = {at for header in asked if (at := find_header(table, header)) is not None}
    labels = {role: source for role, source in named.items() if role not in COUNT_ROLES}
    given = {role: source for role, source in named.items() if role in COUNT_ROLES}
    choose_player(chooser, labels, described)

    def counts(given: Counts, held_out: bool, first_half: Mapping[str, str] | None) -> Counts:
        pool = [at for at in chooser.free() if chooser.meanings[at].held_out == held_out]
        player = labels["player"][0] if labels.get("player") else None
        found = Statistic(
            chooser, given, pool, first_half, tuple(settings.success), player
        ).choose()
        chooser.taken.update(*found.values())
        return found

    marked = bool(named_test) or any(chooser.meanings[at].held_out for at in chooser.free())
    if first is None:
        own = counts(given, False, None)
    elif named_test:
        is_marked = any(chooser.meanings[at].held_out for s in named_test.values() for at in s)
        own = counts(named_test, is_marked, first.headings)
    else:
        own = counts({} if marked else given, marked, first.headings)
    headings = {role: title(table, source) for role, source in own.items()}
    test = counts(named_test, True, headings) if alone and marked else {}

    alone_in_cell = list(own) == ["successes"]
    outcomes = alone_in_cell and not table.sample[own["successes"][0]].share(PAIR) > 0.5
    if own and not outcomes and labels.get("frequency"):
        chooser.ask("a frequency goes with one column of outcomes, and with no other counts")
    for role in ("season", "team", "born", "simulated", *["frequency"] * outcomes):
        _choose_label(chooser, labels, role)
    if not test:
        choose_period(chooser, labels)
    if "player" not in labels:
        stand_in_player(chooser, labels, described, alone, attempts=outcomes)
    if chooser.questions:
        raise UserError(f"{table.place}: {' Also, '.join(chooser.questions)}")
    notes = [
        f"{table.path.name}: {header!r} is not used. Add {column_flag(role, header)}?"
        for role in ("season", "period")
        if role not in labels
        for header in chooser.headers(chooser.near_misses(role, chooser.free(), cutoff=0.87))
    ]
    labels = {role: source for role, source in labels.items() if source}
    spare = [at for at in chooser.free() if at not in described]
    return Roles(labels, own, test, frozenset(named), spare, headings, notes)


def _named(
    chooser: Chooser, settings: Settings, alone: bool, is_test: bool
) -> tuple[dict[str, Source], Counts]:
    """The columns that the user named for this file, and those for the second half."""
    plain: dict[str, Source] = {}
    test: Counts = {}
    for given, header in settings.column.items():
        role, for_test = given.removeprefix("test_"), given.startswith("test_")
        if for_test and not (alone or is_test):
            continue
        source = find_source(chooser.table, header)
        if source is not None:
            (test if for_test else plain)[role] = source
        elif for_test or not is_test:
            chooser.questions.append(no_such_header(chooser.table, header))
    if is_test and test:
        plain = {role: source for role, source in plain.items() if role not in COUNT_ROLES}
    used = [s for role, s in plain.items() if s and role not in ("name", "team")]
    used += [source for source in test.values() if source]
    if len(set(used)) < len(used):
        twice = next(source for source in used if used.count(source) > 1)
        chooser.ask(f"--column gives {title(chooser.table, twice)!r} two roles")
    if chooser.questions:
        raise UserError(f"{chooser.table.place}: {' Also, '.join(chooser.questions)}")
    chooser.taken.update(*(s for r, s in plain.items() if r != "player" or len(s) == 1))
    chooser.taken.update(*test.values())
    return plain, test


def _choose_label(chooser: Chooser, labels: dict[str, Source], role: str) -> None:
    if role in labels:
        return
    found = chooser.offers(role)
    found = chooser.headed(role, found) or found
    if role != "season":
        # Any will do, but a team's name is better than its number.
        found = sorted(found, key=lambda at: not chooser.is_text(at))[:1]
    if source := chooser.only(role, found):
        labels[role] = source
        chooser.taken.update(source)
