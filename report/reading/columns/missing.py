"""Say which counts no column was found for, and which columns could hold them."""

import re
from collections.abc import Mapping
from itertools import permutations

import numpy as np

from estimators.counts import Floats
from report.errors import quoted
from report.reading.columns.lookup import Chooser, Source, title
from report.reading.columns.numbers import NUMERIC, rough_numbers
from report.reading.columns.vocabulary import COUNT_ROLES, NOT_COUNTS
from report.reading.problems import column_flag

_OFFERED = 4


def ask_for_counts(
    chooser: Chooser, present: Mapping[str, Source], named: set[str], prefix: str
) -> None:
    """`present` has a column for some count roles, but no two of them go together."""
    table = chooser.table
    if len(named & set(present)) > 1:
        given = quoted(title(table, present[role]) for role in present if role in named)
        chooser.ask(
            f"{given} do not go together. Name two counts of one time, or a rate and its trials"
        )
        return
    if sum(bool(re.fullmatch(NUMERIC, each.own)) for each in table.headings) > 1 and not present:
        chooser.ask("this line holds numbers. Add a header, such as player,successes,trials")
        return
    sure = {r: s for r, s in present.items() if r in named or not chooser.meanings[s[0]].weak}
    have = next(iter({r: s for r, s in sure.items() if r in named} or sure), None)
    wanted = (
        ["successes", "trials"] if not have else ["successes" if have == "trials" else "trials"]
    )
    spare = [
        at
        for at in chooser.free()
        if chooser.meanings[at].role in ("", *COUNT_ROLES)
        and (chooser.meanings[at].weak or not NOT_COUNTS.fullmatch(chooser.word(at)))
        and not (have and at in sure[have])
    ]
    # A misspelt heading is the likeliest, and then one that is known for another statistic.
    misspelt = chooser.near_misses(wanted[0], spare)
    spare.sort(key=lambda at: (at not in misspelt, chooser.meanings[at].role not in wanted))
    numbers = {at: values for at in spare if _are_counts(values := _numbers(chooser, (at,)))}

    def option(role: str, source: Source) -> str:
        return column_flag(prefix + role, title(table, source))

    if have is None:
        ways = [
            f"{option('successes', (made,))} {option('trials', (tried,))}"
            for made, tried in permutations(list(numbers)[:12], 2)
            if not (numbers[made] > numbers[tried]).any()
        ]
    else:
        known, ways = _numbers(chooser, sure[have]), []
        for at, values in numbers.items():
            too_many = values > known if have == "trials" else known > values
            if have == "rate" or too_many.mean() < 0.1:
                role = "failures" if chooser.meanings[at].role == "failures" else wanted[0]
                ways.append(
                    f"{option(have, sure[have])} "
                    * (have not in named and bool(chooser.meanings[at].role))
                    + option(role, (at,))
                )
    cause = f"no column holds {' or '.join(prefix + role for role in wanted)}"
    if have:
        cause += f" to go with {title(table, sure[have])!r}"
    cause += f". It has {quoted(table.headers)}"
    if not ways:
        cause += f". Add {'one' if have else 'them'}"
    elif len(ways) > _OFFERED and not misspelt:
        cause, ways = f"{cause}. Name the columns that you mean, as in {ways[0]}", []
    chooser.ask(cause, ways[:_OFFERED])


def _numbers(chooser: Chooser, source: Source) -> Floats:
    total: Floats = np.sum([rough_numbers(chooser.table.sample[at]) for at in source], axis=0)
    return total


def _are_counts(values: Floats) -> bool:
    read = values[~np.isnan(values)]
    return len(read) > len(values) / 2 and np.mean((read >= 0) & (read == np.rint(read))) > 0.7
