"""Propose a reading of each file from its own evidence. Options override what would be guessed.

This is the only step that sees the options. It leaves a row out, or gives two rows to one player,
only on proof. What it cannot settle, it puts as a question with the options that do.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from report.errors import UserError, quoted
from report.reading.apply import Rows, apply
from report.reading.cells import numbered, varies
from report.reading.propose import people, sifting, spelling, totals
from report.reading.propose.columns import (
    Columns,
    choose_label,
    choose_period,
    choose_player,
    stand_in_player,
)
from report.reading.propose.statistic import MEASURES, Proportion, later_measure, named_measure
from report.reading.questions import Doubt, column_flags
from report.reading.season import Reason
from report.reading.spec import Counted, Reading
from report.reading.table import Source, Table
from report.reading.vocabulary import COUNT_ROLES, PAIR, plain
from report.settings.reading import ReadingSettings

_OTHER_ROLES = {role for form in MEASURES for role in form} - {"trials"}
_COUNTED = {*COUNT_ROLES, *_OTHER_ROLES}
_CLASS = (
    r"(r|rs|redshirt)?[ .-]*(fr|so|jr|sr|gr|fy|soph|grad|freshman|sophomore|junior|senior|graduate"
    r"|[1-6](st|nd|rd|th)( year)?)\.?( ?\(?rs\)?)?"
)


def propose(tables: Sequence[Table], options: ReadingSettings) -> list[Rows]:
    """Read the data, and any second-half file.

    Some evidence, such as a row that sums others, shows only once the cells are typed. So a draft
    of the reading is applied, amended, and applied again.

    Parameters
    ----------
    tables : sequence of Table
        The data, and then any second half.
    options : ReadingSettings

    Returns
    -------
    list of Rows
        Each table as its final reading has it, with one code for one player in both.
    """
    sifting.check_conditions(tables, options.where)
    readings: list[Reading] = []
    for table in tables:
        reading = _roles(table, options, len(tables) == 1, readings[0] if readings else None)
        reading = sifting.with_labels_filled(reading)
        readings.append(people.with_id(sifting.with_conditions(reading, options)))
    kept, end = options.keep_player, options.through
    files: list[Rows] = []
    for reading in people.with_ids_tested(readings):
        reading = _with_real_times(sifting.without_non_data(reading, kept))
        rows = apply(spelling.with_spelling(reading, options, files[0] if files else None))
        amendments: list[Callable[[Rows], Reading]] = [
            partial(spelling.in_order, given=options.order),
            people.with_namesakes_by_birth,
            *totals.amendments(reading, kept),
            *([_without_bad_rows] if options.bad_rows else []),
            *([people.with_namesakes_separated] if options.repeats == "separate" else []),
            *([partial(spelling.through, typed=end, wanted=options.season)] if end else []),
        ]
        for amend in amendments:
            if (amended := amend(rows)) is not rows.reading:
                rows = apply(amended)
        files.append(rows)
    if len(files) == 2:
        data, test = people.matched(*files)
        if options.bad_rows and (amended := _without_bad_rows(test)) is not test.reading:
            data, test = people.matched(files[0], apply(amended))
        files = [data, test]
    _check_options(files, options)
    return files


def _check_options(files: Sequence[Rows], options: ReadingSettings) -> None:
    """An option takes effect, or it is an error."""
    reading, timed = files[0].reading, [bool(rows.reading.calendar) for rows in files]
    measure, labels, kept = reading.measure, reading.labels, options.keep_player
    apart = reading.test_counts or (len(files) == 2 and not timed[1])
    periods = "needs a column of periods. Name one, as in --column period=HEADER"
    won = reading.heading("successes", "failures")
    wins = won and (won == reading.heading("draws")) == reading.outcomes
    outcomes = reading.outcomes and measure == "proportion"
    found = not kept or any(rows.names.one_of(kept).any() for rows in files)
    for wrong, cause in (
        (options.split and apart, "the halves are already apart, so leave out --split"),
        (options.split and not any(timed), f"--split {periods}"),
        (options.order and not any(timed), f"--order {periods}"),
        (options.through and not all(timed), f"--through {periods}"),
        (options.per_game and not reading.adds_up, "--per-game needs counts to multiply"),
        (options.per != 1 and "events" not in reading.counts, "--per needs the role events"),
        (options.scale in ("log", "linear") and measure != "effect", "this --scale needs an se"),
        ("sd" in labels and (measure != "mean" or reading.outcomes), "sd needs a mean's trials"),
        (options.success and measure != "proportion", "--success needs a proportion"),
        (options.min_trials > 1 and measure == "effect", "--min-trials needs trials, and not se"),
        ("frequency" in labels and not outcomes, "a frequency goes with one column of outcomes"),
        (
            "draws" in labels and not wins,
            "draws go with counts of wins, or are a log's own results",
        ),
        (not found, f"no row is named {quoted(kept)}, so check --keep-player"),
    ):
        if wrong:
            raise UserError(f"{files[0].table.path}: {cause}.")


def _roles(table: Table, options: ReadingSettings, alone: bool, first: Reading | None) -> Reading:
    """`alone` says that there is no second file. For one, `first` is the first's reading."""
    columns = Columns(table)
    named, named_test = _named(columns, options, alone, is_test=first is not None)
    labels = columns.labels = {role: s for role, s in named.items() if role not in _COUNTED}
    covariates = [table.require(h) for h in ([] if first else options.covariate)]
    difficulty = [table.require(h) for h in options.difficulty]
    for role, typed in (("group", None if first else options.group), ("games", options.per_game)):
        if typed and (heading := (table.find if first else table.require)(typed)):
            labels[role] = (heading,)
    described = {*covariates, *difficulty}
    described.update(*(labels.get(role, ()) for role in ("group", "games", "draws")))
    choose_player(columns, described)
    given = {role: source for role, source in named.items() if role in _COUNTED}
    counts, test_counts = _statistic(columns, given, named_test, options, alone, first)
    alone_in_cell = list(counts) == ["successes"]
    pairs = alone_in_cell and not options.success and _holds_pairs(columns, counts)
    log = (alone_in_cell and not pairs) or list(counts) == ["value"]
    for role in ("season", "team", "born", "stint", "simulated"):
        choose_label(columns, role)
    if "trials" in counts and {"value", "total"} & set(counts):
        choose_label(columns, "sd")
    if alone_in_cell and log:
        choose_label(columns, "frequency")
    if not test_counts and "period" not in labels:
        choose_period(columns, by_game=alone or bool(options.split or options.through))
    if "player" not in labels and counts:
        stand_in_player(columns, described, may_number=alone, log=log)
    if columns.doubts:
        raise UserError(f"{table.place}: {' Also, '.join(map(str, columns.doubts))}")
    chosen = ("split", "through", "scale", "repeats", "running_totals")
    settled = {*named, *(name for name in chosen if getattr(options, name))}
    return Reading(
        table,
        {role: source for role, source in labels.items() if source},
        counts,
        test_counts,
        first.measure if first else MEASURES.get(tuple(counts), "proportion"),
        list(dict.fromkeys(covariates)),
        list(dict.fromkeys(difficulty)),
        [heading for heading in columns.free() if heading not in described],
        frozenset(settled | ({"add"} if options.repeats == "add" else set())),
        pairs=pairs,
        logs=options.scale == "log",
        success=options.success,
        blanks_are_zero=bool(options.blanks),
        running_totals=options.running_totals == "yes",
    )


def _holds_pairs(columns: Columns, counts: Counted) -> bool:
    return columns.sample[counts["successes"][0]].share(PAIR) > 0.5


def _statistic(
    columns: Columns,
    named: Counted,
    named_test: Counted,
    options: ReadingSettings,
    alone: bool,
    first: Reading | None,
) -> tuple[Counted, Counted]:
    """This file's counts, and any that it has for a second half."""

    def take(counts: Counted) -> Counted:
        columns.taken.update(*counts.values())
        return counts

    if first and first.measure != "proportion":
        return take(later_measure(columns, named_test, first.counts, own_file=True)), {}
    if _OTHER_ROLES & {role for role, source in named.items() if source}:
        own = take(named_measure(columns, named))
        return own, take(later_measure(columns, named_test, own, False)) if alone and own else {}
    if strays := _OTHER_ROLES & set(named_test):
        raise UserError(f"--column test_{min(strays)} needs the first half's {min(strays)} too.")
    search = partial(Proportion, columns, success=options.success)
    marked = bool(named_test) or any(columns.meanings[h].held_out for h in columns.free())
    if first is None:
        own = take(search(named).choose())
        later = take(search(named_test, True, own).choose()) if alone and marked else {}
        if list(later) == ["successes"] and not _holds_pairs(columns, later):
            columns.doubts.append(
                Doubt("no column holds test_trials. Give --column test_trials=HEADER")
            )
        return own, later
    if named_test:
        marked = any(columns.meanings[h].held_out for source in named_test.values() for h in source)
    return take(search(named_test or ({} if marked else named), marked, first.counts).choose()), {}


def _named(
    columns: Columns, options: ReadingSettings, alone: bool, is_test: bool
) -> tuple[dict[str, Source], dict[str, Source]]:
    """The columns that the user named for this file, and those for the second half."""
    table = columns.table
    own: dict[str, Source] = {}
    test: dict[str, Source] = {}
    for given, typed in options.column.items():
        role, for_test = given.removeprefix("test_"), given.startswith("test_")
        parts = [typed] if typed in table.headings else [each.strip() for each in typed.split("+")]
        if typed.lower() == "none" and not table.find(typed):
            parts = []
        if for_test:
            named, applies = test, alone or is_test
        else:
            # A second file need not have the first's columns.
            named, applies = own, not is_test or all(table.find(p) for p in parts)
        if applies:
            named[role] = tuple(table.require(part) for part in parts)
        if len(parts) > 1 and role in ("rate", "se"):
            raise UserError(f"--column {given}: these cannot be added up with +. Name one column.")
    if is_test and test:
        own = {role: source for role, source in own.items() if role not in _COUNTED}
    used = [s for role, s in own.items() if s and role not in ("name", "team", "draws")]
    used += filter(None, test.values())
    for source in (each for each in used if used.count(each) > 1):
        raise UserError(f"{table.place}: --column gives {'+'.join(source)!r} two roles.")
    columns.taken.update(
        *(s for r, s in own.items() if r != "draws" and (r != "player" or len(s) == 1)),
        *test.values(),
    )
    return own, test


def _with_real_times(reading: Reading) -> Reading:
    """Seasons are no class or year of birth, and periods no date of a player's last game."""
    live, labels = reading.live, dict(reading.labels)
    player = reading.identity[0].codes[live]
    for role in ("season", "period"):
        if role in labels and reading.label(role).missing[live].all():
            del labels[role]
    season = reading.label("season").codes[live] if "season" in labels else None
    if season is not None and "season" not in reading.settled:
        cells = reading.label("season")
        values = cells[live].distinct()
        is_class = (
            sum(bool(re.fullmatch(_CLASS, each.lower())) for each in values) > len(values) / 2
        )
        if is_class or (len(values) > 1 and plain(cells.name) in ("year", "yr")):
            returns = varies(player, season).any()
            crowded = len(values) == 2 and len(np.unique(player)) >= 8
            if is_class and not returns:
                del labels["season"]
            elif is_class or not (returns or crowded):
                why = ", and no player has two of them" * (not returns)
                cause = f"{cells.name} holds {quoted(values, 5)}{why}, so they may not be seasons"
                reading = reading.asking(Doubt(cause, column_flags("season", "none", cells.name)))
    if "period" in labels and not {"period", "split", "through"} & reading.settled:
        entrant = numbered(player, season) if season is not None and "season" in labels else player
        period = reading.label("period").codes[live]
        if np.bincount(entrant).max() == 1 and period.min() < period.max():
            del labels["period"]
    return replace(reading, labels=labels)


def _without_bad_rows(rows: Rows) -> Reading:
    return rows.reading.without(Reason.BAD, rows.droppable)
