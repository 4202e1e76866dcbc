"""Say which counts no column was found for, and which columns could hold them."""

import re
from collections.abc import Mapping
from itertools import chain, permutations

import numpy as np

from estimators.counts import Floats
from report.errors import quoted
from report.reading.columns.lookup import Chooser, Source, title
from report.reading.columns.numbers import NUMERIC, rough_numbers, shows_rate
from report.reading.columns.vocabulary import COUNT_ROLES, NOT_COUNTS
from report.reading.problems import column_flag

_OFFERED = 4


def ask_for_counts(
    chooser: Chooser, present: Mapping[str, Source], named: set[str], prefix: str
) -> None:
    """`present` has a column for some count roles, but no two of them go together."""
    table = chooser.table
    given = [role for role in present if role in named]
    if len(given) > 1:
        both = quoted(title(table, present[role]) for role in given)
        chooser.ask(f"{both} do not go together. Name two counts of one time")
        return
    if not present and sum(bool(re.fullmatch(NUMERIC, each.own)) for each in table.headings) > 1:
        chooser.ask("this line holds numbers. Add a header, such as player,successes,trials")
        return

    usual = (role for role, source in present.items() if not chooser.meanings[source[0]].weak)
    if have := next(chain(given, usual), None):
        wanted = "successes" if have == "trials" else "trials"
        cause = f"no column holds {prefix}{wanted} to go with {title(table, present[have])!r}"
        options = _partners(chooser, have, present[have], wanted, have in named)
        if have == "rate" and have not in named:
            options = _behind_rate(chooser, present[have]) or options
    else:
        cause, options = f"no column holds {prefix}successes or {prefix}trials", _pairs(chooser)
    ways = [
        " ".join(column_flag(prefix + role, title(table, source)) for role, source in each.items())
        for each in options
    ]
    cause += f". It has {quoted(table.headers)}"
    if not ways:
        cause += f". Add {'one' if have else 'them'}"
    elif len(ways) > _OFFERED:
        cause, ways = f"{cause}. Name the columns that you mean, as in {ways[0]}", []
    chooser.ask(cause, ways)


def _spare_counts(chooser: Chooser) -> dict[int, Floats]:
    spare = (
        at
        for at in chooser.free()
        if chooser.meanings[at].role in ("", *COUNT_ROLES)
        and (chooser.meanings[at].weak or not NOT_COUNTS.fullmatch(chooser.word(at)))
    )
    return {at: values for at in spare if _are_counts(values := _numbers(chooser, (at,)))}


def _pairs(chooser: Chooser) -> list[dict[str, Source]]:
    """Columns of which the one never exceeds the other."""
    numbers = _spare_counts(chooser)
    return [
        {"successes": (made,), "trials": (tried,)}
        for made, tried in permutations(list(numbers)[:12], 2)
        if not (numbers[made] > numbers[tried]).any()
    ]


def _behind_rate(chooser: Chooser, rate: Source) -> list[dict[str, Source]]:
    """The counts that this rate was worked out from, such as wins and losses."""
    numbers, shown = _spare_counts(chooser), chooser.table.sample[rate[0]]
    found: list[dict[str, Source]] = [
        {"successes": (made,), role: (other,)}
        for made, other in permutations(list(numbers)[:12], 2)
        for role, more in (("trials", 0), ("failures", numbers[made]))
        if shows_rate(shown, numbers[made], numbers[other] + more)
    ]
    return found[:1]


def _partners(
    chooser: Chooser, have: str, source: Source, wanted: str, is_named: bool
) -> list[dict[str, Source]]:
    """Columns that could go with this one: a misspelt heading, or else any of the right size."""
    known, numbers = _numbers(chooser, source), _spare_counts(chooser)
    spare = [at for at in numbers if at not in source]
    spare.sort(key=lambda at: chooser.meanings[at].role != wanted)
    options = []
    for at in chooser.near_misses(wanted, spare) or spare:
        too_many = numbers[at] > known if have == "trials" else known > numbers[at]
        if have == "rate" or too_many.mean() < 0.1:
            role = chooser.meanings[at].role
            # A column that is known for another statistic pairs only when both are named.
            both = {have: source} if role and not is_named else {}
            options.append({**both, "failures" if role == "failures" else wanted: (at,)})
    return options


def _numbers(chooser: Chooser, source: Source) -> Floats:
    total: Floats = np.sum([rough_numbers(chooser.table.sample[at]) for at in source], axis=0)
    return total


def _are_counts(values: Floats) -> bool:
    read = values[~np.isnan(values)]
    return len(read) > len(values) / 2 and np.mean((read >= 0) & (read == np.rint(read))) > 0.7
