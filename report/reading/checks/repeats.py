"""A player's rows are added up only if they must be one person's, and each is more play."""

import re
from collections.abc import Sequence
from itertools import chain, combinations

import numpy as np

from estimators.counts import Indices
from report.errors import quoted
from report.reading.apply import Rows
from report.reading.propose.people import born_apart, is_log, on_two_teams, unexplained_repeats
from report.reading.propose.totals import partner, spare_text
from report.reading.questions import ADD, SEPARATE, Doubt, Fault, Questions, column_flags, flags
from report.reading.table import codes, distinct, numbered, repeated, share, texts, varies
from report.reading.vocabulary import NOT_PEOPLE, is_id, meaning, plain
from report.season import Mask

_SEASON = r"(19[0-9]\d|20[0-6]\d)([-/–]\d\d(\d\d)?)?"
_MEASURE = re.compile("(measure|metric|stat|statistic|indicator|variable)(id|name|code|type)?")
# Smaller records are often the same by chance.
_TELLING_TRIALS = 20
_MAX_SPLITS = 40


def check_repeats(rows: Rows) -> Questions:
    reading, frame = rows.reading, rows.frame
    if not rows.has_repeats or "add" in reading.settled:
        return
    if "season" not in reading.labels and "season" not in reading.settled:
        for heading in reading.spare:
            if (
                share(rows.table.sample[heading], _SEASON) == 1
                and varies(rows.career, codes(rows.cells(heading))).any()
            ):
                cause = f"{heading} holds years, and a player's rows would be added up across them"
                yield Doubt(cause, column_flags("season", heading, "none"))
                return
    if (apart := born_apart(rows)).any():
        born = reading.heading("born")
        ways = [*column_flags("player", f"{reading.heading('player')}+{born}"), ADD]
        yield from _pairs(
            rows, rows.career, apart, f"with a different {born}", ways, codes(rows.cells(str(born)))
        )
    two_teams = on_two_teams(rows)
    if two_teams.any():
        team = frame.team.cat.codes.to_numpy()
        together = rows.visit if varies(rows.visit, team)[two_teams].any() else rows.career
        why = f"for two teams{' at once' * bool(reading.calendar)}, so may be two people"
        yield from _pairs(
            rows, together, two_teams & varies(together, team), why, [SEPARATE, ADD], team
        )
    unclear = unexplained_repeats(rows) & ~two_teams
    if not is_log(rows) or reading.spare or rows.table.sections:
        if counted_twice := list(_counted_twice(rows)):
            yield from counted_twice
        elif unclear.any():
            ways = [*_telling_columns(rows, unclear), SEPARATE, ADD]
            yield from _pairs(
                rows, rows.visit, unclear, "and no id says whether that is one person or two", ways
            )


def _pairs(
    rows: Rows,
    group: Indices,
    wrong: Mask,
    why: str,
    ways: Sequence[str],
    differing: Indices | None = None,
) -> Questions:
    """Each `wrong` row conflicts with another of its group: one that differs in `differing`."""

    def other(row: int) -> int:
        return partner(rows.at, group, row, differing)

    def cause(row: int) -> str:
        when = ""
        if (
            rows.reading.calendar
            and (period := rows.label("period")).iloc[row] == period.iloc[other(row)]
        ):
            when = f" in {period.name} {period.iloc[row]}"
        return f"both have {rows.names.iloc[row]!r}{when}, {why}"

    if wrong.any():
        yield Fault(rows.at[wrong], cause, ways, partner=other)


def _telling_columns(rows: Rows, twice: Mask) -> list[str]:
    """Options for the unused columns that tell these rows apart."""
    reading, ways = rows.reading, []
    ids = [h for h in reading.spare if is_id(h) and not NOT_PEOPLE.fullmatch(plain(h))]
    for heading in list(dict.fromkeys([*ids, *spare_text(rows)]))[:8]:
        values = codes(cells := rows.cells(heading))[twice]
        if not repeated(numbered(rows.visit[twice], values)).any():
            if 2 * len(np.unique(values)) > len(values):
                ways += column_flags("player", f"{reading.heading('player')}+{heading}")
            elif not reading.calendar and not meaning(heading).role:
                ways += flags("where", f"{heading}={distinct(cells, twice)[0]}")
    return ways[:2]


def _counted_twice(rows: Rows) -> Questions:
    """Rows of one player and period may be other statistics, other tables, or the same play."""
    if rows.per_attempt or not rows.revisited.any():
        return
    visit, sections = rows.visit, rows.table.sections
    if sections:
        section = np.searchsorted(sections, rows.table.frame.index[rows.at])
        ways = [*flags("table", *range(1, min(len(sections) + 2, 5))), ADD]
        yield from _pairs(rows, visit, varies(visit, section), "in two tables", ways, section)
    for heading in [h for h in rows.reading.spare if _MEASURE.fullmatch(plain(h))][:1]:
        which = codes(cells := rows.cells(heading))
        ways = flags("where", *(f"{heading}={each}" for each in distinct(cells)[:4]))
        yield from _pairs(
            rows, visit, varies(visit, which), f"for more than one {heading}", ways, which
        )
    yield from _splits(rows)
    yield from _copies(rows)


def _splits(rows: Rows) -> Questions:
    """Home and away are the same play as day and night, and so have the same sums."""
    frame, visit = rows.frame, rows.visit
    if np.bincount(visit).max() < 4 or frame.trials.sum() < _TELLING_TRIALS:
        return
    # Under random weights, equal sums are equal for every player and in both counts.
    weights = np.random.default_rng(0).integers(1, 1 << 20, (2, visit.max() + 1))[:, visit]
    counts = (weights[0] * frame.trials + weights[1] * frame.successes) * rows.revisited
    for heading in (h for h in spare_text(rows) if len(texts(rows.table.sample[h])) <= _MAX_SPLITS):
        level = codes(cells := rows.cells(heading))
        sums = counts.groupby(level).sum()
        if len(sums) <= _MAX_SPLITS and (same := _equal_sums(sums[sums > 0].to_dict())):
            one, other = (distinct(cells, np.isin(level, each)) for each in same)
            way = " ".join(flags("where", *(f"{heading}={each}" for each in one)))
            why = f"and {heading} {quoted(one)} add up to the same as {quoted(other)}"
            yield from _pairs(rows, visit, rows.revisited, why, [way])
            return


def _equal_sums(sums: dict[int, float]) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    """Two sets of two or three keys, with no value in common and the same sum."""
    seen: dict[float, tuple[int, ...]] = {}
    for chosen in chain(combinations(sums, 2), combinations(sums, 3)):
        earlier = seen.setdefault(sum(sums[key] for key in chosen), chosen)
        if {sums[key] for key in earlier}.isdisjoint(sums[key] for key in chosen):
            return earlier, chosen
    return None


def _copies(rows: Rows) -> Questions:
    trials = rows.frame.trials.to_numpy()

    def copied(same: Indices) -> Mask:
        found = repeated(same) & (trials > 0)
        return found & (trials[found].max(initial=0) >= _TELLING_TRIALS or found.mean() > 0.9)

    same = numbered(rows.visit, trials, rows.frame.successes)
    if copied(same).any():
        same = numbered(same, *(codes(rows.cells(heading)) for heading in rows.table.headings))
        yield from _pairs(rows, same, copied(same), "with every cell the same, as if copied", [ADD])
