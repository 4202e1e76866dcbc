"""Propose which rows are no data, by their look alone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from report.errors import UserError
from report.reading.cells import MISSING, is_missing, matches, one_of, share_matching
from report.reading.faults import Fault, bad_rows
from report.reading.groups import numbered, repeated
from report.reading.numbers import NUMERIC
from report.reading.questions import BLANKS_ARE_ZERO, PLAYER, offer
from report.reading.season import Mask, Reason
from report.reading.spec import Reading
from report.reading.vocabulary import DID_NOT_PLAY, MADE, SUMMARY, SUMMARY_PERIOD


def _without_counts(reading: Reading) -> tuple[Mask, Mask]:
    """Return the rows with no count at all, and those that repeat the headings."""
    table = reading.table
    headings = list(chain(*reading.counts.values(), *reading.test_counts.values()))

    def find() -> tuple[Mask, Mask]:
        blank = [matches(table[each], f"{MISSING}|{DID_NOT_PLAY}") for each in headings]
        again = [one_of(table[each], [table.headings[each].own]) for each in headings]
        return np.all(blank, axis=0), np.all(again, axis=0)

    return table.once(("without counts", *headings), find)


def with_labels_filled(reading: Reading) -> Reading:
    """Fill a label down where it is written only on the first of its rows, as pivot tables do."""
    counted = ~np.any(_without_counts(reading), axis=0)
    for role, with_it in (("season", ()), ("player", ("name", "team", "group"))):
        if (
            role in reading.labels
            and counted.sum() >= 4
            and _is_written_once(reading, role, counted)
        ):
            reading = replace(reading, filled_down=reading.filled_down | {role, *with_it})
    return reading


def _is_written_once(reading: Reading, role: str, counted: Mask) -> bool:
    labels = reading.labels
    blank = matches(reading.label(role), "")[counted]
    is_timed = "period" in labels or "season" in labels
    if blank[0] or blank.mean() < (0.25 if is_timed else 0.5):
        return False
    if role == "player" and "name" in labels:
        has_name = ~is_missing(reading.label("name"))[counted]
        if has_name[blank].any():
            return False
    keys = [reading.label(each)[counted][~blank] for each in {role, "season"} & set(labels)]
    return not repeated(*keys).any()


def without_non_data(reading: Reading, kept: Sequence[str]) -> Reading:
    """Leave out empty rows, repeated headers, and rows whose whole label calls them a summary.

    `kept` are the names that the user called real players.
    """
    table, labels = reading.table, reading.labels
    blank, header = _without_counts(reading)
    unnamed = _unnamed(reading) if "player" in labels else blank
    unwritten = (
        is_missing(table[labels["player"][0]]) if "player" in reading.filled_down else unnamed
    )
    reading = reading.without(Reason.EMPTY, blank & unwritten)
    reading = reading.without(Reason.REPEATED_HEADER, header)
    reading = _without_unnamed(_without_labelled_summaries(reading, kept), unnamed)
    if reading.is_log_of_outcomes:
        reading = _without_blank_outcomes(reading, blank)
    else:
        reading = reading.without(Reason.NO_COUNTS, blank)
    if {"estimator", "estimate"} <= set(table.headings) and "player" in labels:
        # `predict` gives the same counts again for each estimator.
        record = numbered(reading.player_seasons(), reading.live)
        reading = reading.without(Reason.UNWANTED, pd.Series(record).duplicated().to_numpy())
    return require_rows(reading)


def require_rows(reading: Reading) -> Reading:
    """Return the reading as it is, or raise a UserError if it leaves no row."""
    if not reading.live.any():
        where = " that --where allows" if reading.conditions else " under its header"
        raise UserError(f"{reading.table.path} has no rows with a player and counts{where}.")
    return reading


def _without_labelled_summaries(reading: Reading, kept: Sequence[str]) -> Reading:
    for role in filter(reading.labels.__contains__, ("player", "name", "season", "period")):
        cells = reading.label(role)
        everyone = rf"{SUMMARY}|all {re.escape(str(cells.name).removesuffix('s'))}s?"
        says = matches(cells, SUMMARY_PERIOD if role in ("season", "period") else everyone)
        if role == "name" and says.any():
            says &= ~reading.identity[1]  # A row with an id of its own is a player.
        reading = reading.without(Reason.TOTAL, says & ~one_of(cells, kept))
    return reading


def _without_unnamed(reading: Reading, unnamed: Mask) -> Reading:
    """Leave out rows with no player, unless so many have counts that data would be lost."""
    lost = reading.live & unnamed
    counted = reading.table[next(iter(reading.counts.values()))[0]]
    if lost.any() and (lost & matches(counted, NUMERIC)).sum() > max(2, 0.2 * reading.live.sum()):
        faults = bad_rows(lost, f"no player is named under {reading.heading('player')}")
        return reading.asking(*(replace(each, pick=PLAYER) for each in faults))
    return reading.without(Reason.NO_PLAYER, unnamed)


def _without_blank_outcomes(reading: Reading, blank: Mask) -> Reading:
    """Leave out a log's rows with no outcome, unless it may mark only the successes."""
    cells, live = reading.table[reading.counts["successes"][0]], reading.live
    made = one_of(cells, reading.success) if reading.success else matches(cells, MADE)
    # Among words, "none" is an outcome like any other: no complication, say.
    is_word = matches(cells, "none") | made
    unmarked = live & is_missing(cells) & ~is_word
    blank = blank & ~is_word
    if reading.blanks_are_zero or not unmarked.any():
        return reading.without(Reason.NO_COUNTS, blank & ~unmarked)
    successes = (live & made).sum()
    failures = (live & ~blank & ~made).sum()
    if successes and failures >= unmarked.sum():
        return reading.without(Reason.NO_COUNTS, blank)
    cause = f"{cells.name} is blank, which could be an outcome or no attempt at all"
    offers = [replace(BLANKS_ARE_ZERO, meaning="a blank is a failure")] if successes else []
    if failures:
        offers.append(offer("where", f"{cells.name}!=", meaning="a blank is no attempt"))
    fault = Fault(np.flatnonzero(unmarked), lambda _: cause, offers)
    return reading.asking(fault).without(Reason.NO_COUNTS, blank & ~unmarked)


def _unnamed(reading: Reading) -> Mask:
    player = reading.label("player")
    if not (absent := is_missing(player)).any():
        return absent
    if reading.by_id:
        return absent & is_missing(reading.label("name" if "name" in reading.labels else "player"))
    # Na and Nan are names. So is NA among other codes of two letters, and so may a lone one be.
    among_codes = share_matching(player, "(?-i:[A-Z]{2,4})") > 0.9
    is_name = matches(player, "(?-i:Na|Nan)") | (matches(player, "(?-i:NA)") & among_codes)
    lone = ~repeated(player) & matches(player, ".*[a-z].*")
    return absent & ~is_name & ~lone
