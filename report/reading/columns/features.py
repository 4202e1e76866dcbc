"""Columns that describe a player or an attempt: covariates and difficulty."""

from collections.abc import Sequence

import numpy as np

from estimators.counts import Floats
from report.reading.columns.counts import MADE, OUTCOME
from report.reading.columns.numbers import Readings, evident_mark
from report.reading.columns.scope import Scope
from report.reading.table import Column
from report.season import Categories

MAX_LEVELS = 40
Feature = Floats | Categories


def read_feature(scopes: Sequence[Scope], columns: Sequence[Column], what: str) -> list[Feature]:
    """One column in each file, read alike: as numbers, or as categories with the same levels."""
    column = Column.stacked(columns)
    filled = np.concatenate([scope.live for scope in scopes]) & ~column.missing
    readings = Readings.of(column, filled)
    numbers = readings.under(evident_mark([readings]) or scopes[0].mark or "point")[column.codes]
    unread = filled & np.isnan(numbers)
    feature: Feature = numbers
    if unread.any() and column.matches(OUTCOME)[filled].all():
        feature, unread = column.matches(MADE).astype(np.float64), unread & False
    elif _is_text(column.used(unread).sum(), column.used(filled).sum()):
        levels = tuple(sorted(column.distinct(filled)))
        if len(levels) > MAX_LEVELS:
            example = column.cell(int(unread.argmax()))
            scopes[0].doubt(
                f"the {what} {column.header} holds text, such as {example!r},"
                f" with {len(levels):,} different values. The limit is {MAX_LEVELS}"
            )
        position = {level: at for at, level in enumerate(levels)}
        codes = np.array([position.get(each, 0) for each in column.values.to_pylist()], np.intp)
        feature, unread = Categories(codes[column.codes], levels), unread & False
    features, start = [], 0
    for scope, own in zip(scopes, columns, strict=True):
        rows = start + np.arange(len(own.codes))
        start += len(rows)
        scope.bad(own.missing, lambda row: f"the {what} {column.header} is missing")
        scope.bad_cells(own, unread[rows], "which is not a number like the others")
        features.append(feature[rows] if len(scopes) > 1 else feature)
    return features


def _is_text(unread: int, distinct: int) -> bool:
    """A slip among many numbers does not make them categories, but "5+" after 1 to 4 does."""
    return unread > 0 and (distinct < 8 or unread > 0.2 * distinct)
