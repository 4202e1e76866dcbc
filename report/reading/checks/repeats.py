"""A player's rows are added up only if they must be one person's, and each is more play."""

import re
from dataclasses import replace

import numpy as np

from estimators.counts import Indices
from report.reading.cells import Cells, distinct, share_matching
from report.reading.checks.units import alternatives, check_unused_ids, is_kind_of_row
from report.reading.faults import Fault, Problems
from report.reading.groups import numbered, repeated, varies
from report.reading.identifiers import holds_names
from report.reading.propose.people import (
    born_apart,
    copied_rows,
    in_two_groups,
    on_two_teams,
    unexplained_repeats,
)
from report.reading.questions import (
    ADD,
    SEPARATE,
    Offer,
    Pick,
    Question,
    offer,
    offer_columns,
    offer_each,
    offer_each_column,
)
from report.reading.rows import Rows
from report.reading.season import Mask
from report.reading.table import LIMITS
from report.reading.times import DATE
from report.reading.vocabulary import meaning, plain

_SEASON = r"(19[0-9]\d|20[0-6]\d)([-/–]\d\d(\d\d)?)?"
_MEASURE = re.compile("(measure|metric|stat|statistic|indicator|variable)(id|name|code|type)?")
# Smaller records are often the same by chance.
_TELLING_TRIALS = 20
_MOST_VALUES = 6


def check_repeats(rows: Rows) -> Problems:
    """Yield what speaks against adding up each player's rows."""
    unused_id = list(check_unused_ids(rows))
    yield from unused_id
    # That id would settle the other questions too, but it stops only the seasons that it touches.
    stops_all = unused_id and len(rows.timeline) == 1
    if rows.has_repeats and "add" not in rows.reading.settled and not stops_all:
        yield from _check_repeats(rows)


def _check_repeats(rows: Rows) -> Problems:
    if question := _ask_about_years(rows):
        yield question
        return
    labels = rows.reading.labels
    if (mixed := in_two_groups(rows)).any():
        group = labels["group"][0]
        in_largest = replace(ADD, meaning="make one record, in the group of most trials")
        in_each = replace(SEPARATE, meaning="make a record in each group")
        why = f"with a different {group}"
        yield _clash(rows, rows.entrant, mixed, why, [in_each, in_largest], group)
    if (apart := born_apart(rows)).any():
        born = labels["born"][0]
        yield _clash(rows, rows.entrant, apart, f"with a different {born}", [SEPARATE], born)
    if (two_teams := on_two_teams(rows)).any():
        yield _two_teams(rows, two_teams)
    if not rows.is_log and rows.shares_period.any():
        asked = two_teams | copied_rows(rows)
        yield from (
            list(_other_play(rows, asked))
            or list(_one_name_twice(rows, asked))
            or list(_copies(rows, asked))
            or _one_id_twice(rows, asked)
        )


def _clash(
    rows: Rows,
    group: Indices,
    wrong: Mask,
    why: str,
    offers: list[Offer],
    heading: str | None = None,
) -> Fault:
    """Like `Rows.clash`, but first offer the columns that would tell the rows apart."""
    others = alternatives(rows, group, wrong, heading)
    if others.proves_namesakes:
        # Adding would merge two people, and separating could divide one who was traded.
        offers = [each for each in offers if each.options not in (ADD.options, SEPARATE.options)]
    return rows.clash(group, wrong, why, [*others.offers, *offers], heading)


def _ask_about_years(rows: Rows) -> Question | None:
    reading = rows.reading
    if "season" in reading.labels or "season" in reading.settled:
        return None
    for heading in reading.spare:
        holds_years = share_matching(rows.table.sample[heading], _SEASON) == 1
        if holds_years and varies(rows.entrant, rows.cells(heading)).any():
            cause = f"{heading} holds years, and a player's rows would be added up across them"
            return Question(cause, offer_each_column("season", [heading], "they are no seasons"))
    return None


def _two_teams(rows: Rows, two_teams: Mask) -> Fault:
    team = rows.frame.team
    at_once = " at once" if rows.reading.calendar else ""
    in_one_period = varies(rows.player_period, team)[two_teams].any()
    group = rows.player_period if in_one_period else rows.entrant
    wrong = two_teams & varies(group, team)
    offers = [replace(SEPARATE, meaning="they are namesakes, one for each team")]
    # A trade can explain one period with two teams, but not one after another.
    if len(np.unique(group[wrong])) == len(np.unique(rows.entrant[wrong])):
        offers.append(replace(ADD, meaning="they changed teams, so add up their rows"))
    why = f"for two teams{at_once}, so may be two people"
    return _clash(rows, group, wrong, why, offers, rows.reading.labels["team"][0])


def _other_play(rows: Rows, asked: Mask) -> Problems:
    """Ask about a player's rows of one occasion that a table or a column tells apart.

    Rows of one occasion may be other tables, other statistics, or the same play split twice.
    """
    yield from _two_tables(rows)
    teams = [rows.cells(heading) for heading in rows.reading.labels.get("team", ())]
    occasion = numbered(rows.entrant, rows.occasion, *teams)
    if not (twice := repeated(occasion) & ~asked).any():
        return
    kinds = _kinds_of_row(rows, twice)
    alone = (each for each in kinds if not repeated(occasion[twice], kinds[each]).any())
    if heading := next(alone, None):
        yield _several_kinds(rows, occasion, twice, heading)
    elif kinds and not repeated(occasion[twice], *kinds.values()).any():
        # Such as a row for each measure and sex. Once one is chosen, the other is asked about.
        heading = next(each for each in kinds if varies(occasion[twice], kinds[each]).any())
        yield _several_kinds(rows, occasion, varies(occasion, rows.cells(heading)), heading)


def _kinds_of_row(rows: Rows, twice: Mask) -> dict[str, Cells]:
    """Return the columns whose values come for one player after another, unlike a remark's."""
    measures = [each for each in rows.reading.spare if _MEASURE.fullmatch(plain(each))]
    words = [each for each in rows.spare_text if holds_names(rows.table, each)]
    unknown = [h for h in (*measures, *words) if rows.table.suggested_role(h) in ("", "unit")]
    columns = {heading: rows.cells(heading)[twice] for heading in unknown}
    return {h: cells for h, cells in columns.items() if 2 * cells.nunique() <= len(cells)}


def _two_tables(rows: Rows) -> Problems:
    if not rows.table.sections:
        return
    section = np.searchsorted(rows.table.sections, rows.table.frame.index[rows.at])
    if (wrong := varies(rows.player_period, section)).any():
        tables = range(1, min(len(rows.table.sections) + 1, _MOST_VALUES) + 1)
        offers = [offer("table", number, meaning=f"use only table {number}") for number in tables]
        yield rows.clash(rows.player_period, wrong, "in two tables", [*offers, ADD])


def _several_kinds(rows: Rows, occasion: Indices, twice: Mask, heading: str) -> Fault:
    cells = rows.cells(heading)
    why = f"for more than one {heading}"
    values = distinct(cells[twice])[:_MOST_VALUES]
    one_kind = offer_each("where", {f"{heading}={each}": "use only those rows" for each in values})
    add = replace(ADD, meaning="all these rows count the same thing, so add them up")
    fault = _clash(rows, occasion, twice, why, [*one_kind, add], heading)
    if is_kind_of_row(rows, cells):
        # Where everyone has each kind of row, they are seldom to be ranked against one another.
        fault = replace(fault, offers=sorted(fault.offers, key=lambda each: each not in one_kind))
    if cells.nunique() > len(values):
        advice = f"Any other {heading} can be chosen with --where"
        pick = Pick("rows", distinct(cells)[: LIMITS["categories"]], heading)
        fault = replace(fault, advice=advice, pick=pick)
    return fault


def _one_name_twice(rows: Rows, asked: Mask) -> Problems:
    if not (unclear := unexplained_repeats(rows) & ~asked).any():
        return
    dates = [
        heading
        for heading in rows.spare_text
        if share_matching(rows.table.sample[heading], DATE) > 0.9
        and not repeated(rows.entrant, rows.cells(heading))[unclear].any()
    ]
    offers = [SEPARATE, ADD]
    if dates and rows.reading.calendar:
        offers = [replace(ADD, meaning=f"they differ in {dates[0]}, so add them up"), SEPARATE]
    elif dates and unclear.mean() > 0.5:
        offers.insert(0, offer_columns("each row is another day's", period=dates[0]))
    why = "and no id says whether they are one and the same"
    yield _clash(rows, rows.player_period, unclear, why, offers)


def _one_id_twice(rows: Rows, asked: Mask) -> Problems:
    """Ask about two rows of one occasion for a unit that is no person.

    A person's id may have a row for each game or stint, but a hospital's has no such reason.
    """
    reading = rows.reading
    headings = [*reading.labels.get("player", ()), *reading.labels.get("name", ())]
    are_people = any(meaning(each).role in ("id", "player", "first", "last") for each in headings)
    if are_people or not (twice := repeated(rows.entrant, rows.occasion) & ~asked).any():
        return
    add = replace(ADD, meaning="no row includes another, so add them up")
    fault = _clash(rows, rows.player_period, twice, "and nothing says that they add up", [add])
    yield replace(fault, advice="To use only some of the rows, give --where HEADER=VALUE")


def _copies(rows: Rows, asked: Mask) -> Problems:
    trials = rows.frame.trials.to_numpy()

    def copied(same: Indices) -> Mask:
        found: Mask = repeated(same) & (trials > 0) & ~asked
        return found & bool(trials[found].max(initial=0) >= _TELLING_TRIALS or found.mean() > 0.9)

    # The counts are quicker to compare than every cell.
    if copied(same := numbered(rows.player_period, trials, rows.frame.successes)).any():
        same = numbered(same, *map(rows.cells, rows.table.headings))
        if (wrong := copied(same)).any():
            add = replace(ADD, meaning="each is more play, so add them up")
            yield rows.clash(same, wrong, "with every cell the same, as if copied", [add])
