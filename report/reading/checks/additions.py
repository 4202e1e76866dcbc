"""An id shows that rows are one person's, but not that each of them is more play."""

import re
from itertools import chain, combinations

import numpy as np

from estimators.counts import Indices
from report.errors import quoted
from report.reading.checks.pairs import ADD, refuse_pairs
from report.reading.columns.vocabulary import plain
from report.reading.groups import grouped, repeated, varies
from report.reading.problems import column_flag, flag
from report.reading.rows import Rows

_SEASON = r"(19[0-9]\d|20[0-6]\d)([-/–]\d\d(\d\d)?)?"
_WHOLE = r"all|overall|totals?|combined|all situations|season|full season"
_MEASURE = re.compile("(measure|metric|stat|statistic|indicator|variable)(id|name|code|type)?")
# Smaller records are often the same by chance.
_TELLING_TRIALS = 20
_MAX_SPLITS = 40


def check_additions(rows: Rows, at: Indices, group: Indices) -> None:
    """These rows are about to be added up within their groups."""
    _check_unused_seasons(rows, at, group)
    if not rows.per_attempt:
        _check_tables(rows, at, group)
        _check_measures(rows, at, group)
        if not _has_row_for_all(rows, at, group):
            _check_splits(rows, at, group)
        _check_copies(rows, at, group)


def _check_unused_seasons(rows: Rows, at: Indices, group: Indices) -> None:
    if "season" in rows.labels or "season" in rows.roles.named:
        return
    years = [each for each in rows.roles.spare if rows.table.sample[each].share(_SEASON) == 1]
    for column in rows.table.columns(years):
        if varies(grouped(rows.player.codes[at]), column.codes[at]).any():
            cause = (
                f"{column.header} holds years, and a player's rows would be added up across them"
            )
            rows.doubt(cause, (column_flag("season", each) for each in (column.header, "none")))
            return


def _check_tables(rows: Rows, at: Indices, group: Indices) -> None:
    if sections := rows.table.sections:
        section = np.searchsorted(sections, rows.lines[at])
        tables = [flag("table", n + 1) for n in range(min(len(sections) + 1, 4))]
        refuse_pairs(
            rows, at, group, varies(group, section), "in two tables", [*tables, ADD], section
        )


def _check_measures(rows: Rows, at: Indices, group: Indices) -> None:
    """A long table has a row for each statistic, and a column that says which."""
    headed = [p for p in rows.roles.spare if _MEASURE.fullmatch(plain(rows.table.headers[p]))]
    for column in rows.table.columns(headed[:1]):
        codes = column.codes[at]
        ways = [flag("where", f"{column.header}={each}") for each in column.distinct(at)[:4]]
        why = f"for more than one {column.header}"
        refuse_pairs(rows, at, group, varies(group, codes), why, [*ways, ADD], codes)


def _has_row_for_all(rows: Rows, at: Indices, group: Indices) -> bool:
    """A row for "all" situations holds the others, even where they do not add up to it."""
    holding = [each for each in rows.spare_text if rows.table.sample[each].matches(_WHOLE).any()]
    for column in rows.table.columns(holding):
        whole = column[at].matches(_WHOLE)
        if (mixed := varies(group, whole)).any():
            label = column.cell(at[whole & mixed][0])
            why = f"and the row whose {column.header} is {label!r} may hold the other"
            ways = [flag("where", f"{column.header}={label}"), ADD]
            refuse_pairs(rows, at, group, mixed, why, ways, whole.astype(np.intp))
            return True
    return False


def _check_splits(rows: Rows, at: Indices, group: Indices) -> None:
    """Home and away are the same play as day and night, and so have the same sums."""
    sample, half = rows.table.sample, rows.counts
    few = [each for each in rows.spare_text if len(sample[each].values) <= _MAX_SPLITS]
    if np.bincount(group).max() < 4 or half.trials[at].sum() < _TELLING_TRIALS:
        return
    for column in rows.table.columns(few):
        level = grouped(column.codes[at])
        if level.max() >= _MAX_SPLITS:
            continue
        # Under random weights, equal sums are equal for every player and in both counts.
        weights = np.random.default_rng(0).integers(1, 1 << 20, (2, group.max() + 1))[:, group]
        counts = weights[0] * half.trials[at] + weights[1] * half.successes[at]
        if same := _equal_sums(np.bincount(level, counts).tolist()):
            one, other = (column.distinct(at[np.isin(level, each)]) for each in same)
            ways = [" ".join(flag("where", f"{column.header}={each}") for each in one), ADD]
            why = f"and {column.header} {quoted(one)} add up to the same as {quoted(other)}"
            refuse_pairs(rows, at, group, np.ones(len(at), dtype=bool), why, ways)
            return


def _equal_sums(sums: list[float]) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    """Two sets of two or three positions, with no value in common and the same sum."""
    seen: dict[float, tuple[int, ...]] = {}
    filled = [at for at, each in enumerate(sums) if each > 0]
    for chosen in chain(combinations(filled, 2), combinations(filled, 3)):
        earlier = seen.setdefault(sum(sums[at] for at in chosen), chosen)
        if {sums[at] for at in earlier}.isdisjoint(sums[at] for at in chosen):
            return earlier, chosen
    return None


def _check_copies(rows: Rows, at: Indices, group: Indices) -> None:
    trials = rows.counts.trials[at]

    def suspect(same: Indices) -> bool:
        copied = repeated(same) & (trials > 0)
        return bool(
            trials[copied].max(initial=0) >= _TELLING_TRIALS or copied.sum() > 0.9 * rows.live.sum()
        )

    same = grouped(group, trials, rows.counts.successes[at])
    if suspect(same):
        others = [
            *rows.table.columns(rows.roles.spare),
            *rows.described.values(),
            *rows.labels.values(),
        ]
        same = grouped(same, *(each.codes[at] for each in others))
        if suspect(same):
            why = "with every cell the same, as if copied"
            refuse_pairs(rows, at, same, repeated(same) & (trials > 0), why, [ADD])
