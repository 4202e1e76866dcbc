"""Propose a reading of each file from its own evidence. Options override what would be guessed.

This is the only step that sees the options. It leaves a row out, or gives two rows to one player,
only on proof. What it cannot settle, it puts as a question with the options that do.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from report.reading.apply import apply
from report.reading.propose import notation, people, periods, sifting, summaries, totals
from report.reading.propose.assigning import assign_roles
from report.reading.propose.conditions import check_conditions, with_conditions
from report.reading.propose.matching import matched
from report.reading.propose.options import check_options
from report.reading.rows import Rows
from report.reading.season import Reason
from report.reading.spec import Reading
from report.reading.table import Table
from report.settings import Settings
from report.settings.reading import ReadingSettings

Amendment = Callable[[Rows], Reading]
"""Looks at the rows that a draft gives, and returns a better draft or the same one."""


def propose(tables: Sequence[Table], options: Settings) -> list[Rows]:
    """Read the data, and any second-half file.

    Some evidence, such as a row that sums others, shows only once the cells are typed. So a draft
    of the reading is applied, amended, and applied again.

    Parameters
    ----------
    tables : sequence of Table
        The data, and then any second half.
    options : Settings

    Returns
    -------
    list of Rows
        Each table as its final reading has it, with one code for one player in both.
    """
    check_conditions(tables, options.where)
    readings: list[Reading] = []
    for table in tables:
        reading = assign_roles(table, options, len(tables) == 1, readings[0] if readings else None)
        reading = with_conditions(sifting.with_labels_filled(reading), options)
        readings.append(people.with_id(reading))
    files: list[Rows] = []
    for reading in people.with_ids_tested(readings):
        files.append(_amended(reading, options, files[0] if files else None))
    if len(files) == 2:
        files = _with_players_matched(files[0], files[1], drop_unmatched=bool(options.bad_rows))
    check_options(files, options)
    return files


def _amended(reading: Reading, options: ReadingSettings, first: Rows | None) -> Rows:
    """Complete a reading whose roles are given out. `first` is the first half's file, if any."""
    reading = sifting.without_non_data(reading, options.keep_player)
    reading = people.with_ages(periods.with_real_times(reading))
    reading = periods.with_calendar(notation.with_notation(reading, options, first), options.dates)
    rows = apply(reading)
    for amend in _amendments(options):
        if (amended := amend(rows)) is not rows.reading:
            rows = apply(sifting.require_rows(amended))
    return rows


def _amendments(options: ReadingSettings) -> Iterator[Amendment]:
    yield partial(periods.in_order, given=options.order)
    yield people.with_namesakes_by_birth
    # From the smallest sums to the largest, since each must be gone for the next to add up.
    yield totals.with_player_totals
    yield totals.without_season_totals
    for search in summaries.SEARCHES:
        yield partial(summaries.without_summaries, search=search, kept=options.keep_player)
    if options.bad_rows or not options.repeats:
        yield people.with_copies_marked
    if options.bad_rows:
        yield _without_bad_rows
    if options.repeats == "separate":
        yield partial(people.with_namesakes_separated, has_second_file=bool(options.test))
    if options.through:
        yield partial(periods.through, typed=options.through, wanted=options.season)


def _with_players_matched(first: Rows, second: Rows, drop_unmatched: bool) -> list[Rows]:
    data, test = matched(first, second)
    if drop_unmatched and (amended := _without_bad_rows(test)) is not test.reading:
        data, test = matched(first, apply(amended))
    return [data, test]


def _without_bad_rows(rows: Rows) -> Reading:
    return rows.reading.without(Reason.BAD, rows.droppable)
