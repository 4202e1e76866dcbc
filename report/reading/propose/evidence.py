"""Statistics that the values themselves point to, where the headings give none.

These are only ever offered. Two columns are never paired just because one is the smaller.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import permutations, product, takewhile

import numpy as np

from estimators.counts import Floats
from report.reading.groups import repeated
from report.reading.numbers import numbers_the_rows, rough_numbers, shows_rate
from report.reading.propose.columns import Columns
from report.reading.propose.players import grouping_numbers
from report.reading.roles import FORMS
from report.reading.spec import Counted
from report.reading.vocabulary import NOT_COUNTS, plain

_MOST_COLUMNS = 30
_LIMITS = "low|^(ci)?l(b|cl|ci)$", "upp|high|^(ci)?u(b|cl|ci)$"
_CONFIDENCE = re.compile("lower|conf|limit|ci|cl|lb|95")
# The plain words for an estimate. They tell it from other numbers, such as a p-value or a weight.
_ESTIMATE = re.compile(
    r"yi?|(point)?est(imate)?|.*effect(size)?|es|beta|coef(ficient)?|s?md|(log|ln)(or|rr|hr)"
    r"|mean(diff(erence)?)?|rate|value"
)


def evident_statistics(
    columns: Columns, named: Counted, is_first: bool
) -> Iterator[dict[str, str]]:
    """Yield each statistic for which there is evidence, as its headings by role."""
    given = {role: source[0] for role, source in named.items() if len(source) == 1}
    spare = [each for each in columns.free() if not NOT_COUNTS.fullmatch(columns.word(each))]
    headings = [*given.values(), *spare][:_MOST_COLUMNS]
    values = {heading: rough_numbers(columns.sample[heading]) for heading in headings}
    counts = {heading: each for heading, each in values.items() if np.mean(each % 1 == 0) > 0.9}
    for found in _counts_behind_a_rate(columns, values, counts):
        if given.items() <= found.items():
            yield found
    if not given and is_first:
        yield from _x_out_of_n(columns)
        yield from _observed_and_expected(columns, headings)
        yield from _estimates_with_errors(columns)
    if not given:
        yield from _log_of_outcomes(columns, counts)


def _counts_behind_a_rate(
    columns: Columns, values: Mapping[str, Floats], counts: Mapping[str, Floats]
) -> Iterator[dict[str, str]]:
    """Yield each two columns of counts whose rate a third column shows."""
    rates = [h for h in values if h not in counts or columns.meanings[h].role == "rate"]
    rates = [each for each in rates if not columns.table.is_text(each)]
    for made, other in permutations(counts, 2):
        for role, tried in (("trials", counts[other]), ("failures", counts[made] + counts[other])):
            if any(shows_rate(columns.sample[each], counts[made], tried) for each in rates):
                yield {"successes": made, role: other}


def _x_out_of_n(columns: Columns) -> Iterator[dict[str, str]]:
    """Yield the columns x and n, which are a textbook's successes and trials."""
    for x, n in product(*(columns.headed(word, columns.free()) for word in ("x", "n"))):
        if not numbers_the_rows(rough_numbers(columns.sample[x])):
            yield {"successes": x, "trials": n}


def _observed_and_expected(columns: Columns, headings: Sequence[str]) -> Iterator[dict[str, str]]:
    observed = [each for each in headings if plain(each).startswith("obs")]
    observed = observed or [h for h in headings if columns.meanings[h].role == "successes"]
    expected = [each for each in headings if re.match("exp(?!os)", plain(each))]
    if len(observed) == len(expected) == 1:
        yield {"events": observed[0], "expected": expected[0]}


def _estimates_with_errors(columns: Columns) -> Iterator[dict[str, str]]:
    """Yield each column that is headed as a precision, with the estimate that it may go with."""
    numeric = [each for each in columns.free() if not columns.table.is_text(each)][:_MOST_COLUMNS]
    # A standard error is often headed after its estimate, as seTE is after TE.
    for value, error in permutations(numeric, 2):
        if plain(error) in (f"se{plain(value)}", f"{plain(value)}se"):
            yield {"value": value, "se": error}
    for precision in precision_columns(columns):
        # A plain Low and High are more often the ends of a range than confidence limits.
        if "lower" in precision and not _CONFIDENCE.search(plain(precision["lower"])):
            continue
        by_heading = [each for each in numeric if _ESTIMATE.fullmatch(plain(each))]
        for value in by_heading or _unknown_before(columns, numeric, precision.values()):
            yield {"value": value, **precision}


def precision_columns(columns: Columns) -> Iterator[dict[str, str]]:
    """Yield each way in which the headings say how precise a value is, as headings by role."""
    for (_, *roles), form in FORMS.items():
        if form.measure == "effect" and len(roles) == 1:
            yield from ({roles[0]: heading} for heading in columns.suggested_for(roles[0]))
    lower, upper = (
        [h for h in columns.free() if re.search(pattern, columns.word(h))] for pattern in _LIMITS
    )
    if len(lower) == len(upper) == 1:
        yield {"lower": lower[0], "upper": upper[0]}


def _unknown_before(columns: Columns, numeric: list[str], precision: Collection[str]) -> list[str]:
    """Return the last column of unknown numbers before a precision, where an estimate stands."""
    if not set(precision) <= set(numeric):
        return []
    before = takewhile(lambda heading: heading not in precision, numeric)
    return [each for each in before if not columns.meanings[each].role][-1:]


def _log_of_outcomes(columns: Columns, counts: Mapping[str, Floats]) -> Iterator[dict[str, str]]:
    """Yield the only column of 0 and 1, if players repeat and nothing else is counted."""
    binary = list(filter(columns.is_binary, counts))
    player = columns.labels.get("player") or tuple(grouping_numbers(columns))
    rivals = [h for h in counts if h not in (*binary, *player) and not numbers_the_rows(counts[h])]
    if len(binary) == 1 and player and not rivals and repeated(columns.sample[player[0]]).any():
        named = {} if "player" in columns.labels else {"player": player[0]}
        yield {"successes": binary[0], **named}
