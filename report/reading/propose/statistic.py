"""Propose which columns hold the statistic, and never guess between two."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from report.errors import quoted
from report.reading.cells import repeated
from report.reading.numbers import NUMERIC, counts_up, numbers_the_rows, rough_numbers, shows_rate
from report.reading.propose.columns import Columns, grouping_numbers
from report.reading.questions import NOT_A_PROPORTION, Doubt, column_flags
from report.reading.season import Measure
from report.reading.spec import Counted
from report.reading.table import Source
from report.reading.vocabulary import (
    COUNT_ROLES,
    NOT_COUNTS,
    OUTCOME,
    OUTCOMES,
    PAIR,
    WINS,
    Meaning,
    meaning,
    plain,
    tagged,
)

# Counts win over a rate, which is rounded.
_PROPORTIONS = [
    ("successes", "trials"),
    ("successes", "failures"),
    ("failures", "trials"),
    ("rate", "trials"),
]
MEASURES: dict[tuple[str, ...], Measure] = {
    ("events", "exposure"): "rate",
    ("events", "expected"): "ratio",
    ("total", "trials"): "mean",
    ("value", "trials"): "mean",
    ("value", "se"): "effect",
    ("value", "variance"): "effect",
    ("value",): "mean",
}
"""The statistics that are no proportions. Only the user can choose one, by naming its roles."""
_SIZES = ("n", "count", "att", "attempts", "trials")


def _as_flags(counts: Counted, prefix: str = "") -> str:
    return " ".join(column_flags(prefix + role, "+".join(s))[0] for role, s in counts.items())


def named_measure(columns: Columns, named: Counted) -> Counted:
    """The columns of a count per exposure or of a mean, which the user must name in full."""
    given = {role for role, source in named.items() if source}
    ways = [w for role in ("se", "variance") for w in column_flags(role, *columns.offers(role))]
    ways += column_flags("trials", *(h for h in columns.free() if columns.word(h) in _SIZES))
    if set(named) == {"value"} and ways:
        cause = "each value could be one measurement, or another column could say how precise it is"
        columns.doubts.append(Doubt(cause, ways + column_flags("trials", "none")))
    for form in (form for form in MEASURES if set(form) == given):
        return {role: named[role] for role in form}
    cause = f"the roles {quoted(sorted(given))} make no statistic. {columns.shown()}"
    forms = ", ".join(" with ".join(form) for form in MEASURES if len(form) > 1)
    columns.doubts.append(Doubt(f"{cause}. With --column ROLE=HEADER, name {forms}, or value"))
    return {}


def later_measure(columns: Columns, named: Counted, first: Counted, own_file: bool) -> Counted:
    """The second half of such a statistic: as named, or in a file of its own as the first is."""
    found = dict(named)
    for role, source in first.items() if own_file else ():
        same = tuple(filter(None, (columns.table.find(each) for each in source)))
        found.setdefault(role, same if len(same) == len(source) else ())
    lacking = [role for role in first if not found.get(role)]
    if not lacking and "rate" not in named and (own_file or len(first) > 1):
        return {role: found[role] for role in first}
    if rate := found.get("rate") or found.get("value"):
        return {"rate": rate}
    if own_file or any(named.values()):
        wanted = " ".join(f"--column test_{role}=HEADER" for role in lacking)
        cause = f"the second half lacks a column that the first has. {columns.shown()}"
        columns.doubts.append(Doubt(f"{cause}. Give {wanted}, or --column test_rate=HEADER"))
    return {}


@dataclass(frozen=True)
class Proportion:
    """The search for one half's successes and trials."""

    columns: Columns
    named: Counted
    held_out: bool = False
    """Whether to look among the headings that are marked as a second half's."""
    first: Counted | None = None
    """For a second half, the first half's columns, which it must agree with."""
    success: Sequence[str] = ()

    def choose(self) -> Counted:
        found = self._candidates(agreeing=True)
        if len(found) == 1:
            return found[0]
        if found or (found := self._candidates(agreeing=False)):
            options = quoted(" of ".join(map("+".join, each.values())) for each in found)
            cause = f"the {self._prefix}counts could be any of {options}"
            if self.first and not self._agrees(found[0]):
                first = " of ".join(map("+".join, self.first.values()))
                cause = f"the first half counts {first!r}, but the second only {options}"
            self.columns.doubts.append(Doubt(cause, [self._flags(c, found) for c in found[:8]]))
        else:
            self.columns.doubts.append(self._what_is_missing())
        return {}

    @property
    def _prefix(self) -> str:
        return "" if self.first is None else "test_"

    @property
    def _pool(self) -> list[str]:
        columns = self.columns
        return [h for h in columns.free() if columns.meanings[h].held_out == self.held_out]

    def _candidates(self, agreeing: bool) -> list[Counted]:
        for found in self._by_form():
            found = [each for each in found if not agreeing or self._agrees(each)]
            for preference in (self._same_headings, self._strong, self._spelled):
                found = [each for each in found if preference(each)] or found
            if found:
                # FG beside FGA outranks a loose "made", but a loose "attempts" is a rival to FGA.
                own = {next(iter(each.values())) for each in found if self._statistics(each)}
                return [each for each in found if not own or next(iter(each.values())) in own]
        return []

    def _by_form(self) -> Iterator[list[Counted]]:
        given = {role for role, source in self.named.items() if source}
        given = {"successes", "trials"} if {"successes", "trials"} <= given else given
        records: list[Counted] = []
        for form in _PROPORTIONS if not self.success else ():
            if given <= set(form):
                pairs = [dict(zip(form, c, strict=True)) for c in product(*map(self._for, form))]
                found: list[Counted] = [pair for pair in pairs if self._go_together(pair)]
                records += [pair for pair in found if WINS in self._statistics(pair)]
                yield [pair for pair in found if pair not in records]
        yield records  # Wins and losses stand beside many a statistic.
        if given <= {"successes"}:
            yield [{"successes": (heading,)} for heading in self._self_contained()]
        if given <= {"rate"} and self.first is not None:
            yield [{"rate": source} for source in self._for("rate")]

    def _for(self, role: str) -> list[Source]:
        if role in self.named:
            return [self.named[role]] if self.named[role] else []
        columns = self.columns
        offered = (h for h in self._pool if columns.meanings[h].statistics(role))
        return [(h,) for h in offered if not columns.is_text(h) and not self._is_lookalike(h)]

    def _is_lookalike(self, heading: str) -> bool:
        """R heads its row numbers X, as the lab does its rate. Textbooks call some rates y."""
        cells, headings = self.columns.sample[heading], list(self.columns.meanings)
        if heading == headings[0] == "X" and len(headings) > 2:
            return cells.share(r"\d+") == 1 and not repeated(cells.codes).any()
        if self.columns.word(heading) == "g":
            # G is goals only where the games have another heading.
            return "gp" not in map(plain, headings)
        return self.columns.word(heading) == "y" and not cells.share(r"\d+") > 0.9

    def _meaning(self, source: Source) -> Meaning:
        return self.columns.meanings[source[0]] if len(source) == 1 else Meaning()

    def _statistics(self, counts: Counted) -> set[int]:
        return set.intersection(*(self._meaning(s).statistics(r) for r, s in counts.items()))

    def _go_together(self, pair: Counted) -> bool:
        (one, *more), (other, *others) = pair.values()
        tags = {tag[2] if (tag := tagged(heading)) else None for heading in (one, other)}
        if all(role in self.named for role in pair):
            # Hits in one year are not out of the at-bats in another.
            return bool(more or others) or len(tags - {None}) < 2
        columns, who = self.columns, self.columns.labels.get("player")
        if (
            one == other
            or len(tags) > 1
            or columns.is_text(one)
            or not self._of_one_set(one, other)
        ):
            return False
        is_log = who and columns.is_binary(one)
        if who and is_log and counts_up(columns.sample[other], columns.sample[who[0]].codes):
            return False
        loose = any(each.generic or not each.uses for each in map(self._meaning, pair.values()))
        weak = any(self._meaning(pair[role]).weak for role in pair if role not in self.named)
        return bool(self._statistics(pair)) or (loose and not weak)

    def _of_one_set(self, one: str, other: str) -> bool:
        """Headings that come again, for short and long passes, pair only with their own kind."""
        headings = self.columns.table.headings
        stems = {h: re.sub(r"\.+\d+$", "", each.own) for h, each in headings.items()}
        made, tried = ([h for h in headings if stems[h] == stems[each]] for each in (one, other))
        if headings[one].group or headings[other].group:
            return len(made) == len(tried) == 1 or headings[one].group == headings[other].group
        if len(made) == len(tried):
            return made.index(one) == tried.index(other)
        return len(made) == 1 or abs(list(headings).index(one) - list(headings).index(other)) == 1

    def _self_contained(self) -> list[str]:
        """Columns that need no trials: each cell is an outcome, or made and attempted together."""
        columns, sample, pool = self.columns, self.columns.sample, self._pool

        def fits(heading: str) -> bool:
            is_single = self.named.get("trials") == () or columns.is_text(heading)
            return is_single or not sample[heading].share(OUTCOME) <= 0.9

        def is_usual(heading: str) -> bool:
            known = columns.meanings[heading]
            if not known.role and sample[heading].share(PAIR) > 0.5:
                first = re.split("[-/–]", heading)[0]  # As in FGM-A, or C/ATT.
                known = meaning("made" if plain(first) in ("m", "c") else first)
            return known.role == "successes" and not known.weak

        if "successes" in self.named:
            source = self.named["successes"]
            return list(source) if len(source) == 1 and (self.success or fits(source[0])) else []
        return (
            [h for h in pool if sample[h].one_of(self.success).any()]
            or [h for h in pool if is_usual(h) and fits(h)]
            or [h for h in pool if columns.word(h) in OUTCOMES and fits(h)]
        )

    def _strong(self, counts: Counted) -> bool:
        return not self._meaning(next(iter(counts.values()))).weak

    def _spelled(self, counts: Counted) -> bool:
        return any(self.columns.word(source[0]) == role for role, source in counts.items())

    def _same_headings(self, counts: Counted) -> bool:
        first = self.first or {}
        return all(plain("".join(first.get(r, ()))) == plain("".join(s)) for r, s in counts.items())

    def _agrees(self, counts: Counted) -> bool:
        """Whether a second half holds the first half's statistic, as far as headings show."""
        firsts = (meaning("+".join(source)) for source in (self.first or {}).values())
        first = next((each for each in firsts if not each.generic), None)
        return first is None or all(
            role in self.named
            or self._same_headings({role: source})
            or self._meaning(source).generic
            or self._meaning(source).statistics(role) & {row for _, row in first.uses}
            for role, source in counts.items()
        )

    def _flags(self, counts: Counted, rivals: list[Counted]) -> str:
        """As few options as pick these counts from their rivals."""
        telling = [r for r in counts if sum(each[r] == counts[r] for each in rivals) == 1]
        roles = telling[:1] if telling and self._agrees(counts) else list(counts)
        return _as_flags({role: counts[role] for role in roles}, self._prefix)

    def _what_is_missing(self) -> Doubt:
        columns, prefix = self.columns, self._prefix
        present = {role: found[0] for role in COUNT_ROLES if (found := self._for(role))}
        if len(given := [role for role in present if role in self.named]) > 1:
            both = quoted("+".join(present[role]) for role in given)
            return Doubt(f"{both} do not go together. Name two counts of one time")
        numeric = [h for h in columns.meanings if re.fullmatch(NUMERIC, h)]
        if 2 * len(numeric) > len(columns.meanings):
            return Doubt("this line holds numbers. Add a header, such as player,successes,trials")
        cause, offers = f"no column holds {prefix}successes or {prefix}trials", list(self._offers())
        if usual := given or [role for role in present if not self._meaning(present[role]).weak]:
            wanted = "successes" if usual[0] == "trials" else "trials"
            cause = f"no column holds {prefix}{wanted} to go with {'+'.join(present[usual[0]])!r}"
            offers += [{wanted: (heading,)} for heading in columns.near_misses(wanted)]
        if offers:
            return Doubt(f"{cause}. {columns.shown()}", [_as_flags(c, prefix) for c in offers[:4]])
        form = f"--column {prefix}successes=HEADER --column {prefix}trials=HEADER"
        return Doubt(f"{cause}. {columns.shown()}. Name them, as in {form}. {NOT_A_PROPORTION}")

    def _offers(self) -> Iterator[Counted]:
        """Only on evidence: a rate that two counts give, observed and expected, or outcomes."""
        columns, sample = self.columns, self.columns.sample
        given = {role: source[0] for role, source in self.named.items() if len(source) == 1}
        spare = [h for h in columns.free() if not NOT_COUNTS.fullmatch(columns.word(h))]
        values = {h: rough_numbers(sample[h]) for h in [*given.values(), *spare][:30]}
        counts = {h: each for h, each in values.items() if np.mean(each % 1 == 0) > 0.9}
        rates = [h for h in values if h not in counts or columns.meanings[h].role == "rate"]
        for (made, other), role in product(permutations(counts, 2), ("trials", "failures")):
            offer = {"successes": made, role: other}
            tried = counts[other] + counts[made] * (role == "failures")
            shown = (shows_rate(sample[heading], counts[made], tried) for heading in rates)
            if given.items() <= offer.items() and any(shown):
                yield {each: (heading,) for each, heading in offer.items()}
        observed, expected = ([h for h in values if plain(h).startswith(w)] for w in ("obs", "exp"))
        if len(observed) == len(expected) == 1 and self.first is None and not given:
            yield {"events": (observed[0],), "expected": (expected[0],)}
        binary = [heading for heading in counts if columns.is_binary(heading)]
        who = columns.labels.get("player") or tuple(grouping_numbers(columns))
        rivals = [h for h in counts if h not in (*binary, *who) and not numbers_the_rows(counts[h])]
        if (
            len(binary) == 1
            and who
            and not (given or rivals)
            and repeated(sample[who[0]].codes).any()
        ):
            player = {} if "player" in columns.labels else {"player": who}
            yield {"successes": (binary[0],)} | player
