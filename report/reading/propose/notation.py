"""Propose how numbers and outcomes are written. The values decide, and the headings only hint."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from estimators.counts import Floats
from report.errors import did_you_mean, quoted
from report.reading.apply import apply
from report.reading.cells import (
    Cells,
    codes_of,
    distinct,
    fully_match,
    is_missing,
    matches,
    texts_of,
)
from report.reading.counts import count_cells, drawn_games
from report.reading.faults import bad_cells
from report.reading.numbers import (
    evident_mark,
    fits_no_count,
    has_percent_sign,
    is_text,
    numbers,
    rough_numbers,
    rounding,
    under_each_mark,
)
from report.reading.questions import Pick, Question, offer, offer_each
from report.reading.roles import NUMERIC_ROLES
from report.reading.rows import Rows
from report.reading.spec import Counted, Reading
from report.reading.table import LIMITS
from report.reading.vocabulary import MADE, OUTCOME, plain, rate_base
from report.settings.reading import ReadingSettings

_LIKELY_SUCCESS = f"{MADE}|goal|scored|in|success.*|complete.*|converted"
# How far a second half's average may lie from the first's and still show its scale.
_SAME_SCALE = 5
_PARTS_OF_ONE = {"thirds": 3, "overs": 6}
_NOTATIONS = {
    "thirds": "x.2 is two thirds, as for innings",
    "overs": "x.2 is two balls of six, as for overs",
    "decimal": "x.2 is two tenths",
}
_HEADED_AS = {"thirds": "ip|inn|inns|innings(pitched)?", "overs": "o|ov|overs(bowled)?"}
# A notation is taken unasked if decimals would look like it less often than this.
_BEYOND_CHANCE = 1e-6


def with_notation(reading: Reading, options: ReadingSettings, first: Rows | None) -> Reading:
    """Say how each column is written. `first` is the first half's file, if this is the second's."""
    if reading.is_log_of_outcomes:
        reading = _with_outcomes(reading, is_first=first is None)
    reading = _with_decimal_mark(reading, options)
    for counts in (reading.counts, reading.test_counts):
        if "rate" in counts and reading.measure == "proportion":
            reading = _with_scale(reading, counts, options, first)
        for heading in counts.get("exposure", ()):
            reading = _with_parts_of_one(reading, heading, options.notation, first)
    if "lower" in reading.counts:
        reading = replace(reading, confidence=options.confidence or _headed_level(reading.counts))
    return _with_categories(reading, first)


def _with_outcomes(reading: Reading, is_first: bool) -> Reading:
    """Say which words of a log are successes."""
    cells = reading.table[reading.counts["successes"][0]]
    if reading.success:
        return _with_given_outcomes(reading, distinct(cells[reading.live]), is_first)
    filled = cells[reading.live & ~is_missing(cells)]
    unknown = ~matches(filled, OUTCOME) & ~drawn_games(filled)
    if not len(filled) or unknown.mean() <= 0.1 or not is_text(filled.head(100_000)):
        return reading
    seen = distinct(filled)
    likely = distinct(filled[matches(filled, _LIKELY_SUCCESS)])
    question = Question(
        f"{cells.name} holds {quoted(seen, 12)}, and nothing says which are successes",
        [offer("success", *likely)] if likely else [],
        "Name each with --success VALUE",
        Pick("successes", seen[: LIMITS["categories"]]),
    )
    # Until that is settled any word will do, so that the rows are not all called unreadable.
    return replace(reading, success=seen[:1]).asking(question)


def _with_given_outcomes(reading: Reading, seen: list[str], is_first: bool) -> Reading:
    folded = {each.casefold() for each in seen}
    lists = ([each] if each.casefold() in folded else each.split(",") for each in reading.success)
    words = [word.strip() for word in chain(*lists)]
    for word in words:
        if is_first and word.casefold() not in folded:
            cause = f"{reading.heading('successes')} is never {word!r}.{did_you_mean(word, seen)}"
            reading = reading.asking(Question(f"{cause} It has {quoted(seen)}"))
    return replace(reading, success=words)


def _with_decimal_mark(reading: Reading, options: ReadingSettings) -> Reading:
    """Say whether 1,250 is more than a thousand."""
    if options.decimal or reading.table.separator is None:
        return replace(reading, decimal=options.decimal or "point")
    marked = [(role, texts, *under_each_mark(texts)) for role, texts in _marked_numbers(reading)]
    if mark := evident_mark((point, comma) for _, _, point, comma in marked):
        return replace(reading, decimal=mark)
    for role, texts, point, comma in marked:
        is_open = np.abs(point - comma) > 0
        if (role == "rate" and reading.measure == "proportion") or not is_open.any():
            continue
        thousands = replace(reading, decimal="point" if (point > comma).any() else "comma")
        # Fixed decimals would mark every value, so a plain 200 beside 1.250 means thousands.
        if NUMERIC_ROLES[role].is_whole and (point == comma).any():
            return thousands
        if reading.table.separator != ",":
            cause = (
                f"'{texts[is_open.argmax()]}' could have a decimal mark or a thousands separator"
            )
            meanings = {
                "point": "1.250 is one and a quarter",
                "comma": "1,250 is one and a quarter",
            }
            return thousands.asking(Question(cause, offer_each("decimal", meanings)))
    return replace(reading, decimal="point")


def _marked_numbers(reading: Reading) -> Iterator[tuple[str, pa.Array]]:
    """Yield the role and the distinct values of each column of counts with a point or a comma.

    Values in rows that are left out, such as a league's average, are no evidence.
    """
    for counts in (reading.counts, reading.test_counts):
        for role, columns in count_cells(reading, counts).items():
            for cells in columns:
                if fully_match(texts_of(cells), ".*[.,].*").any():
                    used = pd.unique(codes_of(cells)[reading.live])
                    yield role, texts_of(cells).take(used[:20_000])


def _with_parts_of_one(
    reading: Reading, heading: str, given: str | None, first: Rows | None
) -> Reading:
    """Say whether the decimal of an exposure counts tenths, thirds or balls, or else ask.

    An exposure whose one decimal never passes 2 may be in thirds, and never past 5 in overs.
    """
    cells = reading.table[heading]
    values = np.nan_to_num(numbers(cells, reading.decimal)) * reading.live
    tenths = np.round(values % 1 * 10, 3) % 10
    possible = _possible_notations(np.unique(values[tenths > 0]), tenths)
    headed = [name for name in possible if re.fullmatch(_HEADED_AS[name], plain(heading))]
    evident = [name for name, chance in possible.items() if chance < _BEYOND_CHANCE]
    given = given or _notation_of_first_half(first.reading if first else reading)
    chosen = given or next(iter(headed + evident), None)
    if chosen in _PARTS_OF_ONE:
        parts = _PARTS_OF_ONE[chosen]
        faults = bad_cells(cells, ~np.isin(tenths, range(parts)), f"which is not in {chosen}")
        return replace(reading, parts_of_one={**reading.parts_of_one, heading: parts}).asking(
            *faults
        )
    # Halves alone, as in 2.5 years, are decimals.
    if chosen or not possible or np.isin(tenths, (0, 5)).all():
        return reading
    most = _PARTS_OF_ONE[next(iter(possible))] - 1
    cause = f"the decimal of {heading} is never above {most}, so it may not count tenths"
    meanings = {name: _NOTATIONS[name] for name in (*possible, "decimal")}
    return reading.asking(Question(cause, offer_each("notation", meanings)))


def _possible_notations(fractions: Floats, tenths: Floats) -> dict[str, float]:
    """Return the notations that fit, each with the chance that decimals would fit it too.

    `fractions` are the distinct values that are not whole, and `tenths` is each row's decimal.
    """
    digits = set(np.unique(tenths).tolist()) - {0}
    # A column that only ever ends in one digit may be on some other grid, so it proves nothing.
    evidence = len(fractions) if len(digits) > 1 else 0
    return {
        name: ((parts - 1) / 9) ** evidence
        for name, parts in _PARTS_OF_ONE.items()
        if digits and digits <= set(range(parts))
    }


def _notation_of_first_half(first: Reading) -> str | None:
    used = first.parts_of_one.values()
    return next((name for name, parts in _PARTS_OF_ONE.items() if parts in used), None)


def _headed_level(counts: Counted) -> float:
    """Return the level that headings such as lower90, or 5% and 95%, give. It is otherwise 95."""
    found = [re.search(r"\d+(\.\d+)?", counts[role][0]) for role in ("lower", "upper")]
    low, high = (float(each[0]) if each else np.nan for each in found)
    if low == high and 50 <= high < 100:
        return high
    return high - low if low + high == 100 and 50 <= high - low < 100 else 95


def _with_scale(
    reading: Reading, counts: Counted, options: ReadingSettings, first: Rows | None
) -> Reading:
    """Say whether a rate of 0.7 is seven in ten or seven in a thousand."""
    heading = counts["rate"][0]
    divisor = rate_base(heading)
    if not divisor and options.scale:
        divisor = 100 if options.scale == "percent" else 1
    if not divisor:
        in_percent, questions = _is_in_percent(reading, counts, first)
        reading = reading.asking(*questions)
        divisor = 100 if in_percent else 1
    return replace(reading, divisors={**reading.divisors, heading: divisor})


def _is_in_percent(
    reading: Reading, counts: Counted, first: Rows | None
) -> tuple[bool, list[Question]]:
    """Judge the rates that have no % sign, and ask if they could be on either scale."""
    table, heading = reading.table, counts["rate"][0]
    cells = table[heading]
    values = numbers(table[heading], None)
    bare = np.flatnonzero(reading.live & ~has_percent_sign(cells) & (values > 0))[:50_000]
    if not len(bare):
        return False, []
    parts = [numbers(table[each], reading.decimal)[bare] for each in counts.get("trials", ())]
    trials = np.sum(parts, axis=0) if parts else None
    values = values[bare]
    in_percent = _shows_percent(heading, values, rounding(cells)[bare], trials)
    if in_percent is None and (first or counts is reading.test_counts):
        in_percent = _like_first_half(reading, heading, values.mean(), first)
    # Sites head fractions with a % sign too, so that heading leaves 0.7 open.
    if in_percent is None and _headed_percent(heading) and values.max() <= 1:
        example = values[0]
        cause = f"{example:g} under {heading} could mean {example:g}% or {100 * example:g}%"
        meanings = {"percent": f"it is {example:g}%", "fraction": f"it is {100 * example:g}%"}
        return False, [Question(cause, offer_each("scale", meanings))]
    return bool(in_percent), []


def _headed_percent(heading: str) -> bool:
    """Say whether a heading suggests percentages.

    Rates of clicks and conversions are usually percentages, with or without the sign.
    """
    return bool(re.search("pct|percent|^ctr$|^conversionrate$", plain(heading)))


def _shows_percent(
    heading: str, values: Floats, slack: Floats, trials: Floats | None
) -> bool | None:
    """Say whether a column's own values show it to be in percent, or None if they do not say."""
    above_one = np.mean(values > 1)
    # One stray 1.2 among fractions must be an error, and not turn them all into percentages.
    if above_one >= 0.5:
        return True
    if trials is None:
        return True if _headed_percent(heading) and above_one > 0.2 else None
    # Only the right reading gives whole numbers of successes.
    misfits_as_fraction = np.mean(fits_no_count(values, slack, trials) | (values > 1))
    misfits_as_percent = np.mean(fits_no_count(values / 100, slack / 100, trials))
    no_fraction = misfits_as_fraction > 0.2 or (above_one and _headed_percent(heading))
    if misfits_as_percent <= 0.02 and no_fraction:
        return True
    return False if misfits_as_percent > 0.2 else None


def _like_first_half(
    reading: Reading, heading: str, mean: float, first: Rows | None
) -> bool | None:
    """Take the scale that puts the second half near the first, or else the same heading's scale."""
    earlier = first or apply(replace(reading, test_counts={}))
    average = earlier.frame.successes.sum() / max(earlier.frame.trials.sum(), 1)
    for in_percent, later in ((False, mean), (True, mean / 100)):
        if average / _SAME_SCALE < later < average * _SAME_SCALE:
            return in_percent
    for other, divisor in earlier.reading.divisors.items():
        if plain(other) == plain(heading):
            return divisor == 100
    return False if mean < average * _SAME_SCALE else None


def _with_categories(reading: Reading, first: Rows | None) -> Reading:
    """Say which covariates and difficulties are categories, and refuse too many levels."""
    table, live, most = reading.table, reading.live, LIMITS["categories"]
    if first:
        alike = zip(reading.difficulty, first.reading.difficulty, strict=True)
        categories = [own for own, theirs in alike if theirs in first.reading.categories]
    else:
        features = (*reading.covariates, *reading.difficulty)
        categories = [heading for heading in features if _is_category(table[heading][live])]
    for heading in (*categories, *reading.labels.get("group", ())):
        if len(levels := distinct(table[heading][live])) > most:
            cause = f"{heading} has {len(levels):,} different values, such as {levels[0]!r}"
            reading = reading.asking(Question(f"{cause}. The limit is {most}"))
    return replace(reading, categories=frozenset(categories))


def _is_category(cells: Cells) -> bool:
    """Say whether a column holds categories, and not numbers.

    A slip among many numbers does not make them categories, but "5+" after 1 to 4 does.
    """
    filled = cells[~is_missing(cells)]
    words = filled[np.isnan(rough_numbers(filled))].nunique()
    if not words or matches(filled, OUTCOME).all():
        return False
    return filled.nunique() < 8 or words > 0.2 * filled.nunique()
