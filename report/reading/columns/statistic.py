"""Decide which columns hold the counts, and never guess between two statistics."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from report.errors import quoted
from report.reading.columns.counts import OUTCOME, PAIR
from report.reading.columns.lookup import Chooser, Source, title
from report.reading.columns.missing import ask_for_counts
from report.reading.columns.numbers import counts_up, rough_numbers
from report.reading.columns.vocabulary import OUTCOMES, Meaning, meaning, plain, tagged
from report.reading.groups import grouped
from report.reading.problems import column_flag

Counts = dict[str, Source]
# Counts win over a rate, which is rounded.
_FORMS = [
    ("successes", "trials"),
    ("successes", "failures"),
    ("failures", "trials"),
    ("rate", "trials"),
]


@dataclass(frozen=True)
class Statistic:
    """The search for one half's counts."""

    chooser: Chooser
    named: Counts
    pool: list[int]
    """The columns that may be guessed."""
    first_half: Mapping[str, str] | None = None
    """For a second half: the first half's headings by role, which it must agree with."""
    successes: tuple[str, ...] = ()
    """The outcomes that the user counts as successes."""
    player: int | None = None

    def choose(self) -> Counts:
        found = self._candidates(agreeing=True)
        if len(found) == 1:
            return found[0]
        table = self.chooser.table
        if found or (found := self._candidates(agreeing=False)):
            options = quoted(" of ".join(title(table, s) for s in c.values()) for c in found)
            cause = f"the {self._prefix}counts could be any of {options}"
            if not self._agrees(found[0]) and self.first_half:
                first = " of ".join(self.first_half.values())
                cause = f"the first half counts {first!r}, but the second only {options}"
            self.chooser.ask(cause, (self._flags(each, found) for each in found[:8]))
        else:
            self._ask_for_missing()
        return {}

    @property
    def _prefix(self) -> str:
        return "" if self.first_half is None else "test_"

    def _candidates(self, agreeing: bool) -> list[Counts]:
        for found in self._by_form():
            found = [each for each in found if not agreeing or self._agrees(each)]
            for preference in (self._same_headings, self._strong, self._spelled):
                found = [each for each in found if preference(each)] or found
            if found:
                # FG beside FGA outranks a loose "made", but a loose "attempts" is a rival to FGA.
                own = {next(iter(c.values())) for c in found if self._one_statistic(c)}
                return [c for c in found if not own or next(iter(c.values())) in own]
        return []

    def _by_form(self) -> Iterator[list[Counts]]:
        given = {role for role, source in self.named.items() if source}
        if {"successes", "trials"} <= given:
            given = {"successes", "trials"}
        for form in _FORMS if not self.successes else ():
            if given <= set(form):
                pairs = (dict(zip(form, c, strict=True)) for c in product(*map(self._for, form)))
                yield [pair for pair in pairs if self._go_together(pair)]
        if given <= {"successes"}:
            yield [{"successes": source} for source in self._self_contained()]
        if given <= {"rate"} and self.first_half is not None:
            yield [{"rate": source} for source in self._for("rate")]

    def _for(self, role: str) -> list[Source]:
        if role in self.named:
            return [self.named[role]] if self.named[role] else []
        offered = (at for at in self.pool if self.chooser.meanings[at].role == role)
        return [(at,) for at in offered if not self.chooser.is_text(at) and self._fits(at)]

    def _fits(self, at: int) -> bool:
        """Textbooks call the successes y, and now and then the rate."""
        return self.chooser.word(at) != "y" or self.chooser.table.sample[at].share(r"\d+") > 0.9

    def _meaning(self, source: Source) -> Meaning:
        return self.chooser.meanings[source[0]] if len(source) == 1 else Meaning()

    def _go_together(self, pair: Counts) -> bool:
        (role, one), (other_role, other) = pair.items()
        tags = {tag[2] for at in (*one, *other) if (tag := tagged(self.chooser.table.headers[at]))}
        if len(tags) > 1 and len(one) == len(other) == 1:
            return False  # Hits in one year are not out of the at-bats in another.
        if role in self.named and other_role in self.named:
            return True
        if len(tags) == 1 and not all(
            tagged(self.chooser.table.headers[at]) for at in (*one, *other)
        ):
            return False
        groups = {self.chooser.table.headings[at].group for at in (*one, *other)}
        twins = any(self._has_twin(at) for at in (*one, *other))
        if (twins and len(groups) > 1) or self.chooser.is_text(one[0]):
            return False
        if self._numbers_the_attempts(one[0], other[0]):
            return False
        if {self.chooser.word(one[0])} == {"g"} and "gp" not in map(
            plain, self.chooser.table.headers
        ):
            return False  # G is goals only where the games have another heading.
        meanings = self._meaning(one), self._meaning(other)
        loose = any(each.generic or not each.statistics for each in meanings)
        weak = any(self._meaning(pair[r]).weak for r in pair if r not in self.named)
        return self._one_statistic(pair) or (loose and not weak)

    def _has_twin(self, at: int) -> bool:
        return self.chooser.table.headings[at].text != self.chooser.table.headings[at].own

    def _numbers_the_attempts(self, outcome: int, column: int) -> bool:
        """In a log of attempts, a column headed "attempt" may count 1, 2, 3."""
        sample = self.chooser.table.sample
        if self.player is None or sample[outcome].share(OUTCOME) != 1:
            return False
        numbers, player = rough_numbers(sample[column]), grouped(sample[self.player].codes)
        return counts_up(sample[column].header, numbers, player)

    def _self_contained(self) -> list[Source]:
        """Columns that need no trials: each cell is an outcome, or made and attempted together."""
        chooser, sample = self.chooser, self.chooser.table.sample
        no_trials = self.named.get("trials") == ()

        def fits(at: int) -> bool:
            column = sample[at]
            return no_trials or chooser.is_text(at) or not column.share(OUTCOME) <= 0.9

        if "successes" in self.named:
            source = self.named["successes"]
            return [source] if len(source) == 1 and (self.successes or fits(source[0])) else []
        if self.successes:
            wanted = "|".join(map(re.escape, self.successes))
            if holding := [at for at in self.pool if sample[at].matches(wanted).any()]:
                return [(at,) for at in holding]
        usual = [at for at in self.pool if chooser.meanings[at].role == "successes"]
        for at in self.pool:
            first_word = re.split("[-/–]", chooser.table.headings[at].own)[0]
            if meaning(first_word).role == "successes" or plain(first_word) in ("m", "c"):
                usual += [at] if at not in usual and sample[at].share(PAIR) > 0.5 else []
        found = [at for at in usual if not chooser.meanings[at].weak and fits(at)]
        worded = [at for at in self.pool if chooser.word(at) in OUTCOMES and fits(at)]
        return [(at,) for at in found or worded]

    def _one_statistic(self, counts: Counts) -> bool:
        return bool(frozenset.intersection(*(self._meaning(s).statistics for s in counts.values())))

    def _strong(self, counts: Counts) -> bool:
        return not self._meaning(next(iter(counts.values()))).weak

    def _spelled(self, counts: Counts) -> bool:
        return any(self.chooser.word(source[0]) == role for role, source in counts.items())

    def _same_headings(self, counts: Counts) -> bool:
        first, table = self.first_half or {}, self.chooser.table
        return all(plain(first.get(r, "")) == plain(title(table, s)) for r, s in counts.items())

    def _agrees(self, counts: Counts) -> bool:
        """Whether a second half holds the first half's statistic, as far as headings show."""
        firsts = (meaning(header) for header in (self.first_half or {}).values())
        first = next((each for each in firsts if not each.generic), None)
        return first is None or all(
            role in self.named
            or self._same_headings({role: source})
            or self._meaning(source).generic
            or self._meaning(source).statistics & first.statistics
            for role, source in counts.items()
        )

    def _flags(self, counts: Counts, rivals: list[Counts]) -> str:
        """As few options as pick these counts from their rivals."""
        telling = [r for r in counts if sum(each[r] == counts[r] for each in rivals) == 1]
        roles = telling[:1] if telling and self._agrees(counts) else list(counts)
        table = self.chooser.table
        return " ".join(column_flag(self._prefix + r, title(table, counts[r])) for r in roles)

    def _ask_for_missing(self) -> None:
        present = {
            r: s[0] for r in ("successes", "failures", "rate", "trials") if (s := self._for(r))
        }
        ask_for_counts(self.chooser, present, set(self.named), self._prefix)
