"""Put seasons or periods that stand side by side, as H_2031 and H_2032, under one another."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from report.reading.cells import row_texts
from report.reading.table import Heading, Table, check_limit
from report.reading.vocabulary import COUNT_ROLES, meaning, plain, tagged


class _Tag(NamedTuple):
    """The parts of a heading such as H_2031."""

    stem: str
    role: str
    time: str


def lengthened(table: Table, typed: Iterable[str]) -> Table:
    """Return the table with a row for each time, or as it is if no times stand side by side.

    `typed` are the headings that the user named for the statistic. They may be one
    year's or every year's.
    """
    named = {plain(part) for each in typed for part in (*each.split("+"), *re.split("[+-]", each))}
    tags = _tags_to_stack(table, named)
    if not tags:
        return table
    # Answers are tried on the same table, which then keeps what was worked out from its cells.
    return table.once(("lengthened", *tags), lambda: _stacked(table, tags))


def _tags_to_stack(table: Table, named: set[str]) -> dict[str, _Tag]:
    tags = {heading: _Tag(*parts) for heading in table.headings if (parts := tagged(heading))}
    counts = [
        t for t in tags.values() if meaning(t.stem).role in COUNT_ROLES or plain(t.stem) in named
    ]
    roles = {tag.role for tag in counts}
    if len(roles) != 1 or named & set(map(plain, tags)):
        return {}
    tags = {heading: tag for heading, tag in tags.items() if tag.role in roles}
    untagged = [each for heading, each in table.headings.items() if heading not in tags]
    # Beside months, a column with no month is their total, and may give way to them.
    return tags if roles == {"period"} or _are_the_seasons(counts, untagged, named) else {}


def _are_the_seasons(counts: Sequence[_Tag], untagged: Sequence[Heading], named: set[str]) -> bool:
    """Say whether columns with a year hold the statistic, and are no mere extras beside it."""
    words, roles = {each.word for each in untagged}, {each.meaning.role for each in untagged}
    stems = {plain(tag.stem) for tag in counts}
    # Beside last year's columns, those with no year are this year's.
    if "season" in roles or {"successes", "trials"} <= roles or stems & words:
        return False
    return len(counts) > 1 and not (named and named <= words)


def _stacked(table: Table, tags: Mapping[str, _Tag]) -> Table:
    stems = {plain(tag.stem): tag.stem for tag in tags.values()}
    times = list(dict.fromkeys(tag.time for tag in tags.values()))
    unit = _heading_for(next(iter(tags.values())))
    shared = {
        heading: each
        for heading, each in table.headings.items()
        if heading not in tags and each.word not in (*stems, unit)
    }
    check_limit(table.path, "rows", len(table) * len(times))
    blocks = {time: table.frame[list(shared)].assign(**{unit: time}) for time in times}
    for heading, tag in tags.items():
        column = pd.arrays.ArrowExtensionArray(row_texts(table[heading]))
        blocks[tag.time][stems[plain(tag.stem)]] = column
    added = {each: Heading(each) for each in (*stems.values(), unit)}
    return replace(table, frame=pd.concat(blocks.values()), headings=shared | added)


def _heading_for(tag: _Tag) -> str:
    if tag.role == "season":
        return "season"
    return "week" if tag.time.lower().startswith("w") else "month"
