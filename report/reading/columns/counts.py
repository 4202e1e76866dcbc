"""Turn the count and rate columns of one half into numbers, and find the rows that are wrong."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from estimators.counts import MAX_TRIALS, Floats
from report.errors import did_you_mean, quoted
from report.reading.columns.numbers import NUMERIC, Readings, as_counts, is_text
from report.reading.columns.rates import Reference, read_rates
from report.reading.columns.scope import Scope
from report.reading.columns.vocabulary import plain
from report.reading.problems import flag
from report.reading.table import Column
from report.season import Mask

MADE = "1|1[.,]0*|true|t|yes|y|made|make|made shot|hit|good|success|wahr|vrai"
MISSED = "0|0[.,]0*|false|f|no|n|missed|miss|missed shot|no good|blocked|failure|falsch|faux"
OUTCOME = f"{MADE}|{MISSED}"
PAIR = r"(\d[\d,.]*) ?(?:[-/–]|-?of-?|-?for-?) ?(\d[\d,.]*)"
_GAMES = ("gp", "games", "gamesplayed", "matches", "g")
_LIKELY_SUCCESS = "goal|scored|made|good|in|won|win|hit|yes|success.*|complete.*|converted"
_ZERO = [flag("blanks", "zero")]
Parts = Sequence[Readings]


@dataclass(frozen=True)
class Half:
    """Per row. Where trials are unknown, `successes` holds the rate and `trials` is 1 or 0."""

    successes: Floats
    trials: Floats
    trials_known: bool = True
    rounded: Mask | None = None
    outcomes: bool = False
    """Whether no column holds trials, so each row is one attempt, or as many as its frequency."""
    in_percent: bool = False


def as_pairs(column: Column, live: Mask) -> dict[str, list[Column]] | None:
    """A column of cells such as 74-200 as two columns, if that is what it holds."""
    if not column[live].share(PAIR) > 0.5:
        return None
    made, tried = (
        column.rewritten(pc.replace_substring_regex(column.values, f"^{PAIR}$", part))
        for part in (r"\1", r"\2")
    )
    is_record = plain(column.header) in ("wl", "record", "wonlost", "winloss")
    return {"successes": [made], "failures" if is_record else "trials": [tried]}


def read_outcomes(scope: Scope, column: Column, times: Column | None, check_words: bool) -> Half:
    """A row per attempt, or per outcome with the `times` that it happened."""
    words, seen = scope.settings.success, column.distinct(scope.live)
    made, unknown = column.matches(MADE), ~column.matches(OUTCOME) & scope.live
    if words:
        folded = {each.casefold() for each in seen}
        words = [
            w for each in words for w in ([each] if each.casefold() in folded else each.split(","))
        ]
        for word in (w for w in words if check_words and w.strip().casefold() not in folded):
            hint = did_you_mean(word, seen) or f" It has {quoted(seen)}."
            scope.doubts.append(f"{column.header} is never {word!r}.{hint}")
        made = column.matches("|".join(re.escape(word.strip()) for word in words))
    elif unknown.any():
        likely = column.distinct(scope.live & column.matches(f"{MADE}|{_LIKELY_SUCCESS}"))
        ways = [" ".join(flag("success", each) for each in likely)] if likely else []
        if unknown[scope.live].mean() > 0.1 and is_text(column[scope.live]):
            cause = (
                f"{column.header} holds {quoted(seen, 12)}, and nothing says which are successes"
            )
            scope.doubt(cause, ways or [flag("success", each) for each in seen[:4]])
        else:
            why = "but with no trials column each row must be 0 or 1"
            worded = not column[unknown].matches(NUMERIC).any()
            scope.bad_cells(column, unknown, why, ways if worded else ())
    trials = np.ones(len(made))
    if times:
        trials = np.nan_to_num(_counts(scope, Readings.of(times, scope.live), whole=True))
        if not scope.settings.blanks:
            scope.bad(times.missing, lambda row: f"{times.header} is missing", _ZERO)
    return Half(made * trials, trials, outcomes=True)


def read_half(
    scope: Scope, columns: Mapping[str, Parts], games: Readings | None, first: Reference | None
) -> Half:
    """From two of successes, failures, trials and a rate, or a second half from its rate alone."""
    headers = {r: "+".join(each.column.header for each in parts) for r, parts in columns.items()}
    blank = {r: np.all([each.column.missing for each in parts], 0) for r, parts in columns.items()}
    counts = {r: _total(scope, parts, games) for r, parts in columns.items() if r != "rate"}
    rounded = None
    if games:
        rounded = np.any([np.abs(each - np.rint(each)) > 1e-6 for each in counts.values()], 0)
        counts = {role: np.rint(values) for role, values in counts.items()}
    in_percent = False
    if "rate" in columns:
        rate, inexact, in_percent = read_rates(scope, columns["rate"], counts.get("trials"), first)
        if "trials" not in counts:
            known = (~np.isnan(rate)).astype(np.float64)
            return Half(np.nan_to_num(rate), known, False, in_percent=in_percent)
        rounded = inexact if rounded is None else rounded | inexact
        counts["successes"] = np.rint(rate * counts["trials"])
        if first:
            # A second half with no rate is not scored, whatever its trials.
            counts["trials"] = np.where(blank["rate"], 0, counts["trials"])
    _check_rows(scope, counts, headers, blank, may_be_absent=first is not None)
    counts = {role: np.nan_to_num(values) for role, values in counts.items()}
    trials = counts["trials"] if "trials" in counts else counts["successes"] + counts["failures"]
    successes = counts["successes"] if "successes" in counts else trials - counts["failures"]
    return Half(successes, trials, rounded=rounded, in_percent=in_percent)


def _check_rows(
    scope: Scope,
    counts: Mapping[str, Floats],
    headers: Mapping[str, str],
    blank: Mapping[str, Mask],
    may_be_absent: bool,
) -> None:
    part, whole = headers
    some = np.nan_to_num(counts.get(part, counts.get("successes", 0.0)))
    if not scope.settings.blanks:
        lost = blank[part] & ~(counts[whole] == 0) & ~blank[whole]
        scope.bad(lost, lambda row: f"{headers[part]} is missing", _ZERO)
    if whole == "trials":
        # A second half may be absent, but successes without their trials are lost data.
        unknown = ~blank[part] & (part == "rate" and not may_be_absent)
        lost = blank[whole] & ((some > 0) | unknown)
        scope.bad(lost, lambda row: f"{headers[whole]} is missing")
    elif not scope.settings.blanks:
        scope.bad(blank[whole] & ~blank[part], lambda row: f"{headers[whole]} is missing", _ZERO)
    if whole == "trials" and part != "rate":
        scope.bad(
            (some > counts[whole]) & (counts[whole] >= 0),
            lambda row: (
                f"{some[row]:,.0f} {part} in {counts[whole][row]:,.0f} trials, "
                f"but {headers[part]} cannot exceed {headers[whole]}"
            ),
        )


def _total(scope: Scope, parts: Parts, games: Readings | None) -> Floats:
    """NaN where every part is missing."""
    each = [_counts(scope, part, whole=games is None) for part in parts]
    total = each[0]
    if len(each) > 1:
        absent = np.all([part.column.missing for part in parts], 0)
        total = np.where(absent, np.nan, np.nansum(each, 0))
        for column in (part.column for part in parts if not scope.settings.blanks):
            scope.bad_cells(column, column.missing & ~absent, "so the sum is not known", _ZERO)
    if games is None:
        return total
    played = _counts(scope, games, whole=True)
    scope.bad(games.column.missing & (total > 0), lambda row: f"{games.column.header} is missing")
    return total * played


def _counts(scope: Scope, readings: Readings, whole: bool) -> Floats:
    column = readings.column
    distinct = as_counts(readings, scope.mark, scope.table.separator)
    if distinct is None:
        example = column.values[int(readings.open.argmax())].as_py()
        cause = f"{example!r} could have a decimal mark or a thousands separator"
        scope.doubt(cause, (flag("decimal", mark) for mark in ("point", "comma")))
        distinct = np.fmax(readings.point, readings.comma)
    counts = distinct[column.codes]
    scope.bad_cells(column, np.isnan(counts) & ~column.missing, "which is not a number")
    scope.bad_cells(column, counts < 0, "which is negative")
    scope.bad_cells(column, counts > MAX_TRIALS, f"above {MAX_TRIALS:,.0f}")
    if not whole:
        return counts
    fractional = (np.abs(distinct - np.rint(distinct)) > 1e-6)[column.codes]
    if fractional.any():
        by_word = {plain(header): header for header in scope.table.headers}
        ways = [flag("per-game", by_word[word]) for word in _GAMES if word in by_word]
        why = "which is fractional. If these are per-game averages, totals are needed"
        scope.bad_cells(column, fractional, why, () if scope.settings.per_game else ways[:1])
    return np.rint(counts)
