"""A covariate describes a player, and a difficulty an attempt. Neither is an outcome."""

from collections.abc import Sequence

import numpy as np

from report.errors import UserError
from report.reading.columns.features import Feature, read_feature
from report.reading.columns.vocabulary import meaning_of
from report.reading.groups import steps
from report.reading.problems import flag
from report.reading.rows import Rows
from report.season import Categories


def check_features(files: Sequence[Rows]) -> None:
    data = files[0]
    for asked in dict.fromkeys(data.settings.covariate):
        column = data.described[asked]
        _refuse_outcomes(data, column.header, "covariate")
        (data.covariates[column.header],) = read_feature([data], [column], "covariate")
        if data.per_attempt and _varies_by_attempt(data, data.covariates[column.header]):
            data.doubt(
                f"{column.header} varies from attempt to attempt, so as a covariate it would "
                "reward easy attempts. In place of --covariate, give "
                + flag("difficulty", column.header)
            )
    for asked in dict.fromkeys(data.settings.difficulty):
        columns = [rows.described[asked] for rows in files]
        _refuse_outcomes(data, columns[0].header, "difficulty")
        for rows, feature in zip(files, read_feature(files, columns, "difficulty"), strict=True):
            rows.difficulty[columns[0].header] = feature
            if not rows.per_attempt:
                rows.doubt(
                    "--difficulty needs a row for each attempt, and these rows hold totals. For "
                    f"what describes a player, give {flag('covariate', asked)} in its place"
                )


def _refuse_outcomes(rows: Rows, header: str, what: str) -> None:
    table = rows.table
    position = table.headers.index(header)
    roles = {**rows.roles.counts, **{f"test_{r}": s for r, s in rows.roles.test_counts.items()}}
    found = [role for role, source in roles.items() if position in source]
    # A held-out column has no role when another wins over it, and is no less held out.
    meaning = meaning_of(table.headings[position])
    if role := found[0] if found else f"test_{meaning.role}" * meaning.held_out:
        raise UserError(f"{table.path}: {header} holds {role}, so is no {what}.")


def _varies_by_attempt(rows: Rows, feature: Feature) -> bool:
    """A birthday or a trade changes a player's value once, and now and then twice."""
    values = feature.codes if isinstance(feature, Categories) else feature
    at = np.flatnonzero(rows.live & ~np.isnan(values))
    career = rows.careers(at)
    before, after = steps(career, rows.periods.order[at] if rows.periods else None)
    changes = np.bincount(career[after], values[at[after]] != values[at[before]])
    return bool(len(after) and (np.mean(changes > 1) > 0.1 or changes.sum() > 0.25 * len(after)))
