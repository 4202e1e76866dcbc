"""Seasons or periods that stand side by side, as H_2031 and H_2032, are put under one another."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from report.reading.table import Heading, Table, as_series, check_limit, written
from report.reading.vocabulary import COUNT_ROLES, meaning, meaning_of, plain, tagged


def lengthened(table: Table, typed: Iterable[str]) -> Table:
    """The table with a season or period column, or as it is if no counts are headed that way.

    `typed` are the headings that the user named, which may be one year's or every year's.
    """
    named = {plain(part) for heading in typed for part in heading.split("+")}
    found = {heading: parts for heading in table.headings if (parts := tagged(heading))}
    roles = {
        role
        for stem, role, _ in found.values()
        if meaning(stem).role in COUNT_ROLES or plain(stem) in named
    }
    if len(roles) != 1 or any(plain(heading) in named for heading in found):
        return table
    (role,) = roles
    tags = {heading: (stem, tag) for heading, (stem, each, tag) in found.items() if each == role}
    shared = {h: each for h, each in table.headings.items() if h not in tags}
    others = {meaning_of(each).role for each in shared.values()}
    # Beside last year's columns, those with no year are this year's. Beside months, a total.
    if role == "season" and (role in others or {"successes", "trials"} <= others):
        return table

    stems = {plain(stem): stem for stem, _ in tags.values()}
    labels = list(dict.fromkeys(tag for _, tag in tags.values()))
    unit = role if role == "season" else "week" if labels[0][0] in "wW" else "month"
    shared = {h: each for h, each in shared.items() if plain(each.own) not in (*stems, unit)}
    check_limit(table.path, "rows", len(table) * len(labels))
    blocks = {label: table.frame[list(shared)].assign(**{unit: label}) for label in labels}
    for heading, (stem, tag) in tags.items():
        blocks[tag][stems[plain(stem)]] = as_series(written(table[heading])).array
    added = {each: Heading(each, each) for each in (*stems.values(), unit)}
    return replace(table, frame=pd.concat(blocks.values()), headings=shared | added)
