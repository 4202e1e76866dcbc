"""A reading of a table, as a value: all that must be known to turn its cells into rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from estimators.counts import Indices
from report.reading.numbers import Mark
from report.reading.questions import Question
from report.reading.table import Source
from report.reading.times import Calendar
from report.season import Mask, Measure, Reason

Counted = Mapping[str, Source]
"""One half's columns by role: first what is counted, and then any size that goes with it."""


@dataclass(frozen=True, eq=False)
class Reading:
    """`propose` makes one, `apply` follows it, and `describe` puts it in words."""

    # Which column has which role.
    labels: Mapping[str, Source]
    """Every role but the counts. With no player, the rows are numbered."""
    counts: Counted
    test_counts: Counted = field(default_factory=dict)
    measure: Measure = "proportion"
    covariates: Sequence[str] = ()
    difficulty: Sequence[str] = ()
    spare: Sequence[str] = ()
    """The columns with no role, which may still be evidence."""
    settled: frozenset[str] = frozenset()
    """The roles and options that the user gave, which no check second-guesses."""

    # How the cells are spelt.
    by_id: bool = False
    """Whether the player column holds ids, so that rows which share one are one person's."""
    pairs: bool = False
    """Whether a cell such as 74-200 holds both counts."""
    success: Sequence[str] = ()
    """The outcomes that are successes, if not the usual words."""
    blanks_are_zero: bool = False
    running_totals: bool = False
    filled_down: frozenset[str] = frozenset()
    """The roles whose label is written only on the first of its rows."""
    logs: bool = False
    """Whether the values are ratios, whose standard errors are those of their logarithms."""
    decimal: Mark = "point"
    divisors: Mapping[str, float] = field(default_factory=dict)
    """By heading, what a rate with no sign is out of: 100 for a percentage."""
    in_thirds: frozenset[str] = frozenset()
    """The headings under which 6.1 and 6.2 mean 6⅓ and 6⅔, as for innings."""
    categories: frozenset[str] = frozenset()
    """The covariates and difficulties that are not numbers."""
    calendar: Calendar | None = None

    # Which rows count, and for whom. Rows are known by their position in the table.
    conditions: Sequence[str] = ()
    """Those of `--where`, in words."""
    left_out: Mapping[Reason, Indices] = field(default_factory=dict)
    totals: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    """The rows that hold a player's total, and so name no team."""
    namesakes: "pd.Series[str] | None" = None
    """For the rows of people who share a name, what tells them apart."""

    questions: Sequence[Question] = ()
    """What the proposal had to leave open."""

    @property
    def outcomes(self) -> bool:
        """Whether a row holds one outcome or one measurement, and no count of trials."""
        return list(self.counts) in (["successes"], ["value"]) and not self.pairs

    @property
    def has_trials(self) -> bool:
        """A second half may have only its rates."""
        return list(self.counts) != ["rate"]

    @property
    def has_test_trials(self) -> bool:
        return bool(self.test_counts) and list(self.test_counts) != ["rate"]

    @property
    def adds_up(self) -> bool:
        """Whether a row could be the sum of others."""
        return self.has_trials and not self.outcomes and self.measure != "effect"

    def heading(self, *roles: str) -> str | None:
        """Of the first of these roles that has a column."""
        sources = (self.labels.get(role) or self.counts.get(role) for role in roles)
        return next(("+".join(source) for source in sources if source), None)

    def live(self, rows: int) -> Mask:
        """Which of the table's rows are data."""
        live = np.ones(rows, dtype=bool)
        for at in self.left_out.values():
            live[at] = False
        return live

    def without(self, reason: Reason, rows: Indices) -> "Reading":
        if not len(rows):
            return self
        rows = np.union1d(self.left_out[reason], rows) if reason in self.left_out else np.sort(rows)
        return replace(self, left_out={**self.left_out, reason: rows})

    def asking(self, *questions: Question) -> "Reading":
        return replace(self, questions=(*self.questions, *questions)) if questions else self


_COUNTS_IN_WORDS = {
    ("successes", "trials"): "{} out of {}",
    ("successes", "failures"): "{} against {}",
    ("failures", "trials"): "{} as the failures out of {}",
    ("rate", "trials"): "{} as a share of {}",
    ("rate",): "{} alone",
    ("events", "exposure"): "{} per {}",
    ("events", "expected"): "{} over the expected number in {}",
    ("total", "trials"): "{} divided by {}",
    ("value", "trials"): "{}, an average over {}",
    ("value", "se"): "{}, with its standard error in {}",
    ("value", "variance"): "{}, with its variance in {}",
    ("value",): "the average of {}",
}
_LABELS_IN_WORDS = {
    "name": "names",
    "team": "teams",
    "group": "groups",
    "season": "seasons",
    "period": "periods",
}


def describe(readings: Sequence[Reading], words: Mapping[str, str]) -> str:
    """What was read from the data and any second-half file, as clauses of one sentence."""
    data, player = readings[0], words["player"]
    who = f"in {_quoted(data.labels['player'])}" if "player" in data.labels else "(one to a row)"
    said = [f"{_counts(data, data.counts, words)}, for each {player} {who}"]
    others = [
        f"{noun} from {_quoted(data.labels[role])}"
        for role, noun in _LABELS_IN_WORDS.items()
        if role in data.labels and data.labels[role] != data.labels.get("player")
    ]
    said[0] += f", with {_listed(others)}" * bool(others)
    later = [(data, data.test_counts), *((each, each.counts) for each in readings[1:])]
    said += [f"{words['second']} from {_counts(r, counts, words)}" for r, counts in later if counts]
    if allowed := [_quoted((each,)) for each in (*data.covariates, *data.difficulty)]:
        said.append(f"allowing for {_listed(allowed)}")
    if conditions := [each for reading in readings for each in reading.conditions]:
        said.append(f"only rows with {_listed(list(dict.fromkeys(conditions)))}")
    return "; ".join(said)


def _counts(reading: Reading, counts: Counted, words: Mapping[str, str]) -> str:
    shown = [
        _quoted(source) + " (in %)" * (reading.divisors.get(source[0]) == 100)
        for source in counts.values()
    ]
    if tuple(counts) in _COUNTS_IN_WORDS:
        text = _COUNTS_IN_WORDS[tuple(counts)].format(*shown)
    elif reading.pairs:
        text = f"both counts in {shown[0]}"
    else:
        text = f"how often {shown[0]} is {' or '.join(reading.success) or 'a success'}"
    extras = {
        "draws": "with each draw in {} as half a success",
        "sd": "with its standard deviation in {}",
        "games": "times the games in {}",
        "frequency": "with {} as the number of times",
    }
    if counts is reading.counts:
        text += "".join(
            f", {form.format(_quoted(reading.labels[role]))}"
            for role, form in extras.items()
            if role in reading.labels
        )
    if reading.outcomes and "frequency" not in reading.labels:
        text += f", at one {words['attempt']} a row"
    return (
        "the logarithm of " * reading.logs + text + ", as running totals" * reading.running_totals
    )


def _quoted(source: Source) -> str:
    return " + ".join(f"“{heading}”" for heading in source)


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
