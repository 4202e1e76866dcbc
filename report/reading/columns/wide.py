"""Seasons or periods that stand side by side, as H_2031 and H_2032, are put under one another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from estimators.counts import Indices
from report.arrays import text_array
from report.reading.columns.vocabulary import COUNT_ROLES, meaning, meaning_of, plain, tagged
from report.reading.limits import check_limit
from report.reading.table import Heading, Table
from report.settings import Settings


def lengthened(table: Table, settings: Settings) -> Table:
    """The table with a season or period column, or as it is if no counts are headed that way."""
    named = {plain(part) for header in settings.column.values() for part in header.split("+")}
    found = {at: parts for at, each in enumerate(table.headings) if (parts := tagged(each.text))}
    roles = {
        role
        for stem, role, _ in found.values()
        if meaning(stem).role in COUNT_ROLES or plain(stem) in named
    }
    if len(roles) != 1 or any(plain(table.headers[at]) in named for at in found):
        return table
    (role,) = roles
    tags = {at: (stem, tag) for at, (stem, each, tag) in found.items() if each == role}
    shared = [at for at in range(len(table.headings)) if at not in tags]
    others = {meaning_of(table.headings[at]).role for at in shared}
    # Beside last year's columns, those with no year are this year's. Beside months, a total.
    if role == "season" and (role in others or {"successes", "trials"} <= others):
        return table
    stems = {plain(stem): stem for stem, _ in tags.values()}
    shared = [at for at in shared if plain(table.headings[at].own) not in stems]
    labels = list(dict.fromkeys(tag for _, tag in tags.values()))
    place = {(plain(stem), tag): at for at, (stem, tag) in tags.items()}
    sources: list[list[int | None]] = [[at] * len(labels) for at in shared]
    sources += [[place.get((stem, tag)) for tag in labels] for stem in stems]

    def stack(cells: dict[int, pa.Array], rows: int, at: int) -> pa.ChunkedArray:
        if at == len(sources):
            parts = [pa.repeat(text_array([tag])[0], rows) for tag in labels]
        else:
            blank = pa.nulls(rows, pa.string())
            parts = [blank if each is None else cells[each] for each in sources[at]]
        return pa.chunked_array([c for part in parts for c in getattr(part, "chunks", [part])])

    def load(wanted: Sequence[int]) -> tuple[list[pa.Array], Indices]:
        needed = {each for at in wanted if at < len(sources) for each in sources[at]}
        order = sorted(each for each in needed if each is not None) or [0]
        columns, lines = table.load(order)
        check_limit(table.path, "rows", len(lines) * len(labels))
        cells = dict(zip(order, columns, strict=True))
        return [stack(cells, len(lines), at) for at in wanted], np.tile(lines, len(labels))

    def peek() -> list[pa.Array]:
        cells = dict(enumerate(table.peek()))
        return [stack(cells, len(cells[0]), at) for at in range(len(sources) + 1)]

    unit = role if role == "season" else "week" if labels[0][0] in "wW" else "month"
    added = [Heading(stem, stem) for stem in (*stems.values(), unit)]
    headings = [table.headings[at] for at in shared] + added
    return replace(table, headings=headings, load=load, peek=peek)
