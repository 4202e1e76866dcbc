"""Rates, and whether 0.7 is seven in ten or seven in a thousand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from estimators.counts import Floats
from report.reading.columns.numbers import Readings, half_last_digit, percent_signs
from report.reading.columns.scope import Scope
from report.reading.columns.vocabulary import plain, rate_base
from report.reading.problems import flag
from report.season import Mask

_SCALES = [flag("scale", "percent"), flag("scale", "fraction")]
# How far a second half's average may lie from the first's and still show its scale.
_SAME_SCALE = 5


@dataclass(frozen=True)
class Reference:
    """What the first half says about the second half's rates."""

    average: float
    rate_heading: str | None
    in_percent: bool


def read_rates(
    scope: Scope, parts: Sequence[Readings], trials: Floats | None, first: Reference | None
) -> tuple[Floats, Mask, bool]:
    """Rates as fractions, which of them fit no whole count, and whether they were percentages."""
    readings, column = parts[0], parts[0].column
    if len(parts) > 1:
        scope.doubt("rates cannot be added up with +. Name one column")
    written, slack = readings.decimals()[column.codes], half_last_digit(column)[column.codes]
    signed = percent_signs(column)[column.codes]
    bare = scope.live & ~signed & (written > 0)
    divisor = 1.0
    if base := rate_base(column.header):
        divisor = base
    elif scope.settings.scale:
        divisor = 100 if scope.settings.scale == "percent" else 1
    elif bare.any():
        tried = None if trials is None else np.nan_to_num(trials[bare])
        evidence = _evidence(column.header, written[bare], slack[bare], tried)
        if evidence is None and first:
            evidence = _by_first_half(column.header, written[bare], first)
        if evidence is None and _is_open(column.header, written[bare], slack[bare], tried, first):
            value = written[bare][0]
            cause = f"{value:g} under {column.header} could mean {value:g}% or {100 * value:g}%"
            scope.doubt(cause, _SCALES)
        divisor = 100 if evidence else 1
    divisors = np.where(signed, 100, divisor)
    rate = written / divisors
    scope.bad_cells(column, np.isnan(rate) & ~column.missing, "which is not a number")
    may_be_percent = divisor == 1 and not scope.settings.scale and not (written[bare] > 100).any()
    why = "but a rate lies from 0 to 1, or from 0% to 100%"
    ways = _SCALES[:1] if may_be_percent and (written[bare] > 1).any() else ()
    scope.bad_cells(column, (rate < 0) | (rate > 1), why, ways)
    inexact = (
        np.zeros(len(rate), bool) if trials is None else not_whole(rate, slack / divisors, trials)
    )
    return rate, inexact, divisor == 100


def _headed_percent(header: str) -> bool:
    """Rates of clicks and conversions are usually percentages, with or without the sign."""
    return bool(re.search("pct|percent|^ctr$|^conversionrate$", plain(header)))


def _evidence(header: str, values: Floats, slack: Floats, trials: Floats | None) -> bool | None:
    """Whether the column itself shows percentages. None if it does not say."""
    above_one = np.mean(values > 1)
    # One stray 1.2 among fractions must be an error, and not turn them all into percentages.
    if above_one >= 0.5:
        return True
    if trials is None:
        return True if _headed_percent(header) and above_one > 0.2 else None
    # Only the right reading gives whole numbers of successes.
    as_fraction = np.mean(not_whole(values, slack, trials) | (values > 1))
    as_percent = np.mean(not_whole(values / 100, slack / 100, trials))
    if as_percent <= 0.02 and (as_fraction > 0.2 or (above_one and _headed_percent(header))):
        return True
    return False if as_percent > 0.2 and as_fraction <= 0.2 else None


def _by_first_half(header: str, values: Floats, first: Reference) -> bool | None:
    """The scale that puts the second half near the first, or else the same heading's scale."""
    for in_percent, average in ((False, values.mean()), (True, values.mean() / 100)):
        if first.average / _SAME_SCALE < average < first.average * _SAME_SCALE:
            return in_percent
    return first.in_percent if plain(header) == plain(first.rate_heading or "") else None


def _is_open(
    header: str, values: Floats, slack: Floats, trials: Floats | None, first: Reference | None
) -> bool:
    """Sites head fractions with a % sign too, so that heading leaves 0.7 open."""
    if not _headed_percent(header) or (values > 1).any():
        return False
    if trials is None:
        return first is not None and first.average < values.mean() / _SAME_SCALE
    return bool(np.mean(not_whole(values / 100, slack / 100, trials)) <= 0.2)


def not_whole(rate: Floats, slack: Floats, trials: Floats) -> Mask:
    """Whether a rate fits no whole number of successes, even allowing for its rounding."""
    successes = rate * trials
    return np.abs(successes - np.rint(successes)) > (slack + 1e-7) * trials
