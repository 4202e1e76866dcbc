"""An id shows that rows are one person's, but not that each of them is more play."""

import numpy as np

from estimators.counts import Indices
from report.reading.checks.pairs import ADD, refuse_pairs
from report.reading.columns.numbers import NUMERIC
from report.reading.groups import grouped, repeated, varies
from report.reading.problems import column_flag, flag
from report.reading.rows import Rows

_SEASON = r"(19[0-9]\d|20[0-6]\d)([-/–]\d\d(\d\d)?)?"
_WHOLE = r"all|overall|totals?|combined|all situations|season|full season"
# Smaller records are often the same by chance.
_TELLING_TRIALS = 20


def check_additions(rows: Rows, at: Indices, group: Indices) -> None:
    """These rows are about to be added up within their groups."""
    _check_unused_seasons(rows, at, group)
    if not rows.per_attempt:
        _check_tables(rows, at, group)
        _check_overlap(rows, at, group)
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


def _check_overlap(rows: Rows, at: Indices, group: Indices) -> None:
    """A row for "all" situations holds the others, even where they do not add up to it."""
    sample = rows.table.sample
    texts = [each for each in rows.roles.spare if sample[each].share(NUMERIC) < 0.5]
    for column in rows.table.columns(
        [each for each in texts if sample[each].matches(_WHOLE).any()]
    ):
        whole = column[at].matches(_WHOLE)
        if (mixed := varies(group, whole)).any():
            label = column.cell(at[whole & mixed][0])
            why = f"and the row whose {column.header} is {label!r} may hold the other"
            ways = [flag("where", f"{column.header}={label}"), ADD]
            refuse_pairs(rows, at, group, mixed, why, ways, whole.astype(np.intp))
            return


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
