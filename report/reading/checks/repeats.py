"""Rows that name one player twice are added up only where they must be one person's."""

import numpy as np

from estimators.counts import Indices
from report.reading.checks.additions import check_additions
from report.reading.checks.pairs import ADD, SEPARATE, refuse_pairs
from report.reading.columns.vocabulary import meaning_of, plain
from report.reading.groups import firsts, grouped, repeated, steps, varies
from report.reading.problems import column_flag, flag
from report.reading.rows import Rows
from report.season import Mask


def check_repeats(rows: Rows) -> None:
    at = np.flatnonzero(rows.live)
    career = rows.careers(at)
    if not repeated(career).any() or rows.settings.repeats == "add":
        return
    is_log = rows.counts.outcomes or (rows.per_attempt and len(at) > 3)
    if is_log and "team" not in rows.labels and not rows.roles.spare and not rows.table.sections:
        return  # No column could show that a name's attempts are not one person's.
    when = rows.by_period(at, career)
    by_id = np.bincount(career, ~rows.has_id[at])[career] == 0
    two_teams = _on_two_teams(rows, at, career, when, by_id)
    twice = repeated(when) & ~two_teams & (not is_log)
    if rows.settings.repeats == "separate":
        _separate(rows, at, two_teams, twice & ~by_id)
        two_teams = two_teams & False
    else:
        ways = [*_telling_columns(rows, at, when, twice & ~by_id), SEPARATE, ADD]
        cause = "and no id says whether that is one person or two"
        refuse_pairs(rows, at, when, twice & ~by_id, cause, ways)
    if two_teams.any():
        team = rows.labels["team"].codes[at]
        together = when if varies(when, team)[two_teams].any() else career
        shown = two_teams & varies(together, team)
        cause = f"for two teams{' at once' * bool(rows.periods)}, so may be two people"
        refuse_pairs(rows, at, together, shown, cause, [SEPARATE, ADD], team)
    if (added := repeated(when) & (by_id | is_log)).any():
        check_additions(rows, at[added], grouped(when[added]))


def _on_two_teams(rows: Rows, at: Indices, career: Indices, when: Indices, by_id: Mask) -> Mask:
    """The rows of names whose teams cannot be one person's, even with trades."""
    column = rows.labels.get("team")
    if column is None or not (moved := varies(career, column.codes[at])).any():
        return np.zeros(len(at), dtype=bool)
    team = column.codes[at]

    def distinct(among: Indices, *keys: Indices) -> Indices:
        return among[firsts(grouped(*(key[among] for key in keys)))]

    def per_career(among: Indices) -> Indices:
        return np.bincount(career[among], minlength=career.max() + 1)[career]

    spells = distinct(np.flatnonzero(moved & ~column.missing[at]), when, team)
    overlaps = per_career(distinct(spells[repeated(when[spells])], when))
    if not rows.periods:
        return (overlaps > 0) & ~by_id
    teams, periods = per_career(distinct(spells, career, team)), per_career(distinct(spells, when))
    order = rows.periods.order[at[spells]]
    before, after = (spells[each] for each in steps(career[spells], order))
    moves = per_career(after[team[before] != team[after]])
    # A trade may fall within a month, but a name alone is too little to assume one within a week.
    trades = teams - 1 if rows.periods.are_long else 0
    by_name = (overlaps > trades) | (moves > teams + 1) | (overlaps == periods)
    return np.where(by_id, overlaps > teams + 1, by_name & (teams > 1))


def _separate(rows: Rows, at: Indices, by_team: Mask, by_row: Mask) -> None:
    """Namesakes go by their team in every season, or else by their line."""
    player = rows.player
    keys: dict[int, str] = {}
    if by_team.any():
        team = rows.labels["team"]
        split = at[np.isin(player.codes[at], player.codes[at[by_team]])]
        keys |= dict(
            zip(split, player[split].cells() + " (" + team[split].cells() + ")", strict=True)
        )
    keys |= {row: f"{player.cell(row)} (line {rows.lines[row]})" for row in at[by_row]}
    rows.labels["name"] = rows.name
    rows.player = player.with_cells(np.fromiter(keys, np.intp), keys.values())


def _telling_columns(rows: Rows, at: Indices, when: Indices, twice: Mask) -> list[str]:
    """Options for the unused columns that tell these rows apart."""
    if not twice.any():
        return []
    table, ways = rows.table, []
    group = grouped(when[twice])
    ids = [p for p in rows.roles.spare if plain(table.headers[p]).endswith("id")]
    positions = list(dict.fromkeys([*ids, *rows.spare_text]))[:8]
    for position, column in zip(positions, table.columns(positions), strict=True):
        values = column.codes[at[twice]]
        if column.header and not repeated(grouped(group, values)).any():
            few = 2 * len(np.unique(values)) <= len(values)
            if few and not rows.periods and not meaning_of(table.headings[position]).role:
                ways.append(flag("where", f"{column.header}={column.cell(at[twice][0])}"))
            elif position in ids:
                ways.append(column_flag("player", column.header))
            elif not few:
                ways.append(column_flag("player", f"{rows.player.header}+{column.header}"))
    return ways[:2]
