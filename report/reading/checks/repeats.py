"""A player's rows are added up only if they must be one person's, and each is more play."""

import re
from dataclasses import replace

import numpy as np

from estimators.counts import Indices
from report.reading.apply import Rows
from report.reading.cells import numbered, repeated, varies
from report.reading.propose.people import (
    born_apart,
    in_two_groups,
    on_two_teams,
    unexplained_repeats,
)
from report.reading.questions import ADD, SEPARATE, Doubt, Questions, column_flags, flags
from report.reading.season import Mask
from report.reading.vocabulary import meaning, plain

_SEASON = r"(19[0-9]\d|20[0-6]\d)([-/–]\d\d(\d\d)?)?"
_MEASURE = re.compile("(measure|metric|stat|statistic|indicator|variable)(id|name|code|type)?")
# Smaller records are often the same by chance.
_TELLING_TRIALS = 20


def check_repeats(rows: Rows) -> Questions:
    reading = rows.reading
    if not rows.has_repeats or "add" in reading.settled:
        return
    for heading in () if "season" in {*reading.labels, *reading.settled} else reading.spare:
        holds_years = rows.table.sample[heading].share(_SEASON) == 1
        if holds_years and varies(rows.entrant, rows.cells(heading).codes).any():
            cause = f"{heading} holds years, and a player's rows would be added up across them"
            yield Doubt(cause, column_flags("season", heading, "none"))
            return
    if (mixed := in_two_groups(rows)).any():
        kind = reading.labels["group"][0]
        fault = rows.clash(rows.entrant, mixed, f"with a different {kind}", [SEPARATE], kind)
        yield replace(fault, advice=f"For one record, in the group of most trials, give {ADD}")
    if (apart := born_apart(rows)).any():
        born = str(reading.heading("born"))
        yield rows.clash(rows.entrant, apart, f"with a different {born}", [SEPARATE], born)
    if (two_teams := on_two_teams(rows)).any():
        team = rows.frame.team.cat.codes
        group = rows.visit if varies(rows.visit, team)[two_teams].any() else rows.entrant
        why = f"for two teams{' at once' * bool(reading.calendar)}, so may be two people"
        wrong = two_teams & varies(group, team)
        # A trade can explain one period with two teams, but not one after another.
        once = len(np.unique(group[wrong])) == len(np.unique(rows.entrant[wrong]))
        ways = [SEPARATE, *[ADD] * once]
        yield rows.clash(group, wrong, why, ways, reading.labels["team"][0])
    if not rows.is_log and rows.revisited.any():
        yield from list(_other_play(rows, two_teams)) or _one_name_twice(rows, two_teams)


def _other_play(rows: Rows, two_teams: Mask) -> Questions:
    """Rows of one occasion may be other tables, other statistics, or the same play split twice."""
    teams = [rows.cells(heading).codes for heading in rows.reading.labels.get("team", ())]
    twice = repeated(occasion := numbered(rows.occasion, *teams)) & ~two_teams
    if rows.table.sections:
        section = np.searchsorted(rows.table.sections, rows.table.frame.index[rows.at])
        ways = flags("table", *range(1, min(len(rows.table.sections) + 2, 5)))
        if (wrong := varies(rows.visit, section)).any():
            yield rows.clash(rows.visit, wrong, "in two tables", [*ways, ADD])
    measures = [each for each in rows.reading.spare if _MEASURE.fullmatch(plain(each))]
    for heading in dict.fromkeys([*measures, *rows.spare_text] if twice.any() else ()):
        values = (cells := rows.cells(heading))[twice].distinct()
        # A kind of row comes for one player after another, as a remark or a birthplace does not.
        is_kind = 2 * len(values) <= twice.sum() and not meaning(heading).role
        if is_kind and not repeated(numbered(occasion, cells.codes)[twice]).any():
            ways = flags("where", *(f"{heading}={each}" for each in values[:4]))
            fault = rows.clash(occasion, twice, f"for more than one {heading}", ways, heading)
            yield replace(
                fault, advice=f"If all these rows count the same thing, add them up with {ADD}"
            )
            return


def _one_name_twice(rows: Rows, two_teams: Mask) -> Questions:
    if (unclear := unexplained_repeats(rows) & ~two_teams).any():
        telling = [
            f"{rows.reading.heading('player')}+{heading}"
            for heading in rows.spare_text[:8]
            if not repeated(numbered(rows.visit, rows.cells(heading).codes)[unclear]).any()
        ]
        why = "and no id says whether that is one person or two"
        yield rows.clash(
            rows.visit, unclear, why, [*column_flags("player", *telling[:2]), SEPARATE, ADD]
        )
        return
    trials = rows.frame.trials.to_numpy()

    def copied(same: Indices) -> Mask:
        found: Mask = repeated(same) & (trials > 0)
        return found & bool(trials[found].max(initial=0) >= _TELLING_TRIALS or found.mean() > 0.9)

    if copied(same := numbered(rows.visit, trials, rows.frame.successes)).any():
        same = numbered(same, *(rows.cells(heading).codes for heading in rows.table.headings))
        if (wrong := copied(same)).any():
            yield rows.clash(same, wrong, "with every cell the same, as if copied", [ADD])
