"""Rows that name one player twice are added up only where they must be one person's."""

from dataclasses import replace

import numpy as np

from estimators.counts import Floats, Indices
from report.arrays import text_array
from report.reading.columns.numbers import NUMERIC
from report.reading.columns.vocabulary import meaning_of, plain
from report.reading.groups import firsts, grouped, repeated, steps, varies
from report.reading.problems import Fault, column_flag, flag
from report.reading.rows import Rows
from report.reading.table import Column
from report.season import Mask

_ADD, _SEPARATE = flag("repeats", "add"), flag("repeats", "separate")


def check_repeats(rows: Rows) -> None:
    at = np.flatnonzero(rows.live)
    career = rows.careers(at)
    if not repeated(career).any() or rows.settings.repeats == "add":
        return
    order = np.nan_to_num(rows.periods.order[at]) if rows.periods else np.zeros(len(at))
    when = grouped(career, order)
    by_id = np.bincount(career, ~rows.has_id[at])[career] == 0
    two_teams = _on_two_teams(rows, at, career, when, order, by_id)
    twice = repeated(when) & ~two_teams & (not _is_log_of_attempts(rows, when))
    if rows.settings.repeats == "separate":
        _separate(rows, at, two_teams, twice & ~by_id)
        two_teams = two_teams & False
    else:
        ways = [*_telling_columns(rows, at, when, twice & ~by_id), _SEPARATE, _ADD]
        cause = "and no id says whether that is one person or two"
        _refuse(rows, at, when, twice & ~by_id, cause, ways)
    if two_teams.any():
        team = rows.labels["team"].codes[at]
        together = when if varies(when, team)[two_teams].any() else career
        shown = two_teams & varies(together, team)
        cause = f"for two teams{' at once' * bool(rows.periods)}, so may be two people"
        _refuse(rows, at, together, shown, cause, [_SEPARATE, _ADD], team)
    if (twice & by_id).any():
        _check_copies(rows, at[twice & by_id], grouped(when[twice & by_id]))


def _is_log_of_attempts(rows: Rows, when: Indices) -> bool:
    return rows.counts.outcomes or (rows.per_attempt and len(when) > 3)


def _on_two_teams(
    rows: Rows, at: Indices, career: Indices, when: Indices, order: Floats, by_id: Mask
) -> Mask:
    """The rows of names whose teams cannot be one person's, even with trades."""
    if "team" not in rows.labels:
        return np.zeros(len(at), dtype=bool)
    team = rows.labels["team"]
    known = np.flatnonzero(~team.missing[at] & varies(career, team.codes[at]))
    spells = known[firsts(grouped(when[known], team.codes[at][known]))]
    count = career.max() + 1
    teams = np.bincount(
        career[spells[firsts(grouped(career[spells], team.codes[at][spells]))]], minlength=count
    )
    shared = spells[repeated(when[spells])]
    overlaps = np.bincount(career[shared[firsts(grouped(when[shared]))]], minlength=count)
    if not rows.periods:
        return (overlaps > 0)[career] & ~by_id
    before, after = (spells[each] for each in steps(career[spells], order[spells]))
    moves = np.bincount(career[after], team.codes[at][before] != team.codes[at][after], count)
    # A trade may fall within a month, but a name alone is too little to assume one within a week.
    brief = (
        rows.periods.kind == "date"
        or len(rows.periods.labels) > 12
        or "w" in plain(rows.periods.column.header)
    )
    periods = np.bincount(career[firsts(when)], minlength=count)
    by_name = (overlaps > (0 if brief else teams - 1)) | (moves > teams + 1) | (overlaps == periods)
    clash: Mask = np.where(by_id, (overlaps > teams + 1)[career], (by_name & (teams > 1))[career])
    return clash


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
    both = Column.stacked([player, Column.of("", text_array(keys.values()))])
    codes = both.codes[: len(player.codes)].copy()
    codes[list(keys)] = both.codes[len(codes) :]
    rows.labels["name"], rows.player = rows.name, replace(both, codes=codes)


def _telling_columns(rows: Rows, at: Indices, when: Indices, twice: Mask) -> list[str]:
    """Options for the unused columns that tell these rows apart."""
    if not twice.any():
        return []
    table, ways = rows.table, []
    group = grouped(when[twice])
    ids = [p for p in rows.roles.spare if plain(table.headers[p]).endswith("id")]
    texts = [p for p in rows.roles.spare if table.sample[p].share(NUMERIC) < 0.5]
    positions = list(dict.fromkeys([*ids, *texts]))[:8]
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


def _check_copies(rows: Rows, at: Indices, group: Indices) -> None:
    """An id shows one person, but not that a row pasted twice, or a second table, is more play."""
    if rows.table.sections:
        section = np.searchsorted(rows.table.sections, rows.lines[at])
        tables = [flag("table", n + 1) for n in range(min(len(rows.table.sections) + 1, 4))]
        across = varies(group, section)
        _refuse(rows, at, group, across, "in two tables", [*tables, _ADD], section)
    trials = rows.counts.trials[at]
    same = grouped(group, trials, rows.counts.successes[at])
    copied = repeated(same) & (trials > 0)
    if (copied & (trials >= 20)).any() or copied.sum() > max(4, 0.9 * rows.live.sum()):
        labels = [rows.labels[role] for role in ("team",) if role in rows.labels]
        others = (each.codes[at] for each in (*rows.table.columns(rows.roles.spare), *labels))
        same = grouped(same, *others)
        copied &= repeated(same)
        if (copied & (trials >= 20)).any() or copied.sum() > 0.9 * rows.live.sum():
            _refuse(rows, at, same, copied, "with every cell the same, as if copied", [_ADD])


def _refuse(
    rows: Rows,
    at: Indices,
    group: Indices,
    wrong: Mask,
    why: str,
    ways_out: list[str],
    differing: Indices | None = None,
) -> None:
    if not wrong.any():
        return
    who = rows.name

    def cause(row: int) -> str:
        period = rows.periods.column if rows.periods else None
        same = period and period.codes[row] == period.codes[partner(row)]
        when = f" in {period.header} {period.cell(row)}" if period and same else ""
        return f"both have {who.cell(row)!r}{when}, {why}"

    def partner(row: int) -> int:
        own = np.searchsorted(at, row)
        other = at != row if differing is None else differing != differing[own]
        return int(at[(group == group[own]) & other][0])

    rows.faults.append(Fault(at[wrong], cause, ways_out, partner=partner))
