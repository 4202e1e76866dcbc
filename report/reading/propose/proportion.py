"""Find a proportion's columns by their headings, and never guess between two."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import isnan

from report.errors import quoted
from report.reading.cells import codes_of, one_of, share_matching
from report.reading.numbers import NUMERIC, counts_up, numbers_the_rows, rough_numbers
from report.reading.propose.columns import Columns
from report.reading.propose.evidence import evident_statistics
from report.reading.questions import (
    NOT_A_PROPORTION,
    STATISTIC,
    Offer,
    Pick,
    Question,
    offer_columns,
)
from report.reading.roles import FORMS
from report.reading.spec import Counted
from report.reading.table import Source, formula
from report.reading.vocabulary import (
    COUNT_ROLES,
    OUTCOME,
    OUTCOMES,
    PAIR,
    WINS,
    Meaning,
    meaning,
    plain,
    tagged,
)

_PAIRS_OF_ROLES = [
    roles for roles, form in FORMS.items() if form.measure == "proportion" and len(roles) == 2
]
_MOST_RIVALS, _MOST_OFFERS = 8, 4


@dataclass(frozen=True)
class Proportion:
    """The search for one half's successes and trials."""

    columns: Columns
    named: Counted
    """The columns that the user named, by role."""
    held_out: bool = False
    """Whether to look among the headings that are marked as a second half's."""
    first: Counted | None = None
    """For a second half, the first half's columns, which it must agree with."""
    success: Sequence[str] = ()
    """The outcomes that the user called successes."""

    def choose(self) -> Counted:
        """Return the one set of columns that fits. If there is none or several, add a question."""
        found = self.candidates()
        if len(found) == 1:
            return found[0]
        found = found or self.candidates(agreeing=False)
        self.columns.questions.append(self._which_one(found) if found else self._what_is_missing())
        return {}

    def candidates(self, agreeing: bool = True) -> list[Counted]:
        """Return the best sets of columns in the best form that has any.

        With `agreeing`, a second half has to hold the first half's statistic.
        """
        for found in self._by_form():
            if found := [each for each in found if not agreeing or self._agrees(each)]:
                return self._best_of(found)
        return []

    def _best_of(self, found: list[Counted]) -> list[Counted]:
        for is_better in (self._has_same_headings, self._is_unambiguous, self._is_headed_by_role):
            found = list(filter(is_better, found)) or found
        # FG beside FGA outranks a loose "made", but a loose "attempts" is a rival to FGA.
        specific = {_counted(each) for each in found if self._statistics(each)}
        return [each for each in found if not specific or _counted(each) in specific]

    @property
    def _prefix(self) -> str:
        return "" if self.first is None else "test_"

    @property
    def _pool(self) -> list[str]:
        columns = self.columns
        return [h for h in columns.free() if columns.meanings[h].held_out == self.held_out]

    def _by_form(self) -> Iterator[list[Counted]]:
        """Yield the sets of columns in each form that the named roles allow, the best first."""
        given = {role for role, source in self.named.items() if source}
        if {"successes", "trials"} <= given:
            given = {"successes", "trials"}
        wins_and_losses: list[Counted] = []
        for roles in _PAIRS_OF_ROLES:
            if given <= set(roles) and not self.success:
                found = self._pairs(roles)
                wins_and_losses += [each for each in found if WINS in self._statistics(each)]
                yield [each for each in found if each not in wins_and_losses]
        yield wins_and_losses  # They stand beside many a statistic, so they come after it.
        if given <= {"successes"}:
            yield [{"successes": (heading,)} for heading in self._self_contained()]
        if given <= {"rate"} and self.first is not None:
            yield [{"rate": source} for source in self._sources("rate")]

    def _pairs(self, roles: Sequence[str]) -> list[Counted]:
        pairs = (
            dict(zip(roles, each, strict=True)) for each in product(*map(self._sources, roles))
        )
        return [pair for pair in pairs if self._go_together(pair)]

    def _sources(self, role: str) -> list[Source]:
        """Return the columns that could have a role."""
        if role in self.named:
            return [self.named[role]] if self.named[role] else []
        columns = self.columns
        suggested = (h for h in self._pool if columns.meanings[h].statistics(role))
        return [
            (h,) for h in suggested if not columns.table.is_text(h) and not self._is_lookalike(h)
        ]

    def _is_lookalike(self, heading: str) -> bool:
        """Say whether a heading of one letter means something else here."""
        columns = self.columns
        word = self.columns.word(heading)
        if word == "x":
            return not _is_the_labs_rate(columns, heading)
        if word == "g":
            # G is goals only where the games have another heading.
            return not columns.headed("gp", columns.meanings)
        # Textbooks call the number of successes y, but some rates too.
        return word == "y" and not share_matching(columns.sample[heading], r"\d+") > 0.9

    def _meaning(self, source: Source) -> Meaning:
        return self.columns.meanings[source[0]] if len(source) == 1 else Meaning()

    def _statistics(self, counts: Counted) -> set[int]:
        """Return the known statistics in which all these headings have these roles."""
        return set.intersection(*(self._meaning(s).statistics(r) for r, s in counts.items()))

    def _go_together(self, pair: Counted) -> bool:
        one, other = pair.values()
        tags = {tag[2] if (tag := tagged(source[0])) else None for source in (one, other)}
        if all(role in self.named for role in pair):
            # Hits in one year are not out of the at-bats in another.
            return len(one) + len(other) > 2 or len(tags - {None}) < 2
        if len(tags) > 1 or not self._could_pair(one[0], other[0]):
            return False
        loose = any(each.generic or not each.uses for each in map(self._meaning, pair.values()))
        weak = any(self._meaning(pair[role]).weak for role in pair if role not in self.named)
        return bool(self._statistics(pair)) or (loose and not weak)

    def _could_pair(self, counted: str, size: str) -> bool:
        columns = self.columns
        player = self.columns.labels.get("player")
        if counted == size or columns.table.is_text(counted) or not self._of_one_set(counted, size):
            return False
        # In a log, a column headed "attempt" may only number each player's attempts.
        if player and columns.is_binary(counted):
            return not counts_up(columns.sample[size], codes_of(columns.sample[player[0]]))
        return True

    def _of_one_set(self, one: str, other: str) -> bool:
        """Say whether two columns belong together, where their headings are repeated.

        Headings that come again, for short and long passes, pair only with their own kind.
        """
        headings = self.columns.table.headings
        stems = {h: re.sub(r"\.+\d+$", "", each.own) for h, each in headings.items()}
        made, tried = ([h for h in headings if stems[h] == stems[each]] for each in (one, other))
        if headings[one].group or headings[other].group:
            return len(made) == len(tried) == 1 or headings[one].group == headings[other].group
        if len(made) == len(tried):
            return made.index(one) == tried.index(other)
        return len(made) == 1 or abs(list(headings).index(one) - list(headings).index(other)) == 1

    def _self_contained(self) -> list[str]:
        """Return the columns that need no trials: outcomes, or made and attempted in one cell."""
        if "successes" in self.named:
            source = self.named["successes"]
            fits = len(source) == 1 and (self.success or self._needs_no_trials(source[0]))
            return list(source) if fits else []
        columns = self.columns
        if holding := [h for h in self._pool if one_of(columns.sample[h], self.success).any()]:
            return holding
        usual = filter(self._is_headed_as_successes, self._pool)
        outcomes = (h for h in self._pool if columns.word(h) in OUTCOMES)
        is_complete = self._needs_no_trials
        return list(filter(is_complete, usual)) or list(filter(is_complete, outcomes))

    def _needs_no_trials(self, heading: str) -> bool:
        if self.named.get("trials") == () or self.columns.table.is_text(heading):
            return True
        share = share_matching(self.columns.sample[heading], OUTCOME)
        return share > 0.9 or isnan(share)  # The share of an empty column is NaN.

    def _is_headed_as_successes(self, heading: str) -> bool:
        known = self.columns.meanings[heading]
        if not known.role and share_matching(self.columns.sample[heading], PAIR) > 0.5:
            first = re.split("[-/–]", heading)[0]  # As in FGM-A, or C/ATT.
            known = meaning("made" if plain(first) in ("m", "c") else first)
        return known.role == "successes" and not known.weak

    def _is_unambiguous(self, counts: Counted) -> bool:
        return not self._meaning(_counted(counts)).weak

    def _is_headed_by_role(self, counts: Counted) -> bool:
        return any(self.columns.word(source[0]) == role for role, source in counts.items())

    def _has_same_headings(self, counts: Counted) -> bool:
        first = self.first or {}
        return all(plain("".join(first.get(r, ()))) == plain("".join(s)) for r, s in counts.items())

    def _agrees(self, counts: Counted) -> bool:
        """Say whether a second half holds the first half's statistic, as far as headings show."""
        meanings = (meaning(formula(source)) for source in (self.first or {}).values())
        first = next((each for each in meanings if not each.generic), None)
        if first is None:
            return True
        statistics = {row for _, row in first.uses}
        return all(
            role in self.named
            or self._has_same_headings({role: source})
            or self._meaning(source).generic
            or self._meaning(source).statistics(role) & statistics
            for role, source in counts.items()
        )

    def _which_one(self, found: list[Counted]) -> Question:
        rivals = quoted(map(_in_words, found))
        cause = f"the {self._prefix}counts could be any of {rivals}"
        if self.first and not self._agrees(found[0]):
            cause = f"the first half counts {_in_words(self.first)!r}, but the second only {rivals}"
        offers = [self._offer_among(each, found) for each in found[:_MOST_RIVALS]]
        return Question(cause, offers, pick=self._pick)

    def _offer_among(self, counts: Counted, rivals: list[Counted]) -> Offer:
        """Offer as few options as pick these counts from their rivals."""
        telling = [r for r in counts if sum(each.get(r) == counts[r] for each in rivals) == 1]
        roles = telling[:1] if telling and self._agrees(counts) else list(counts)
        headings = {self._prefix + role: formula(counts[role]) for role in roles}
        return offer_columns(_in_words(counts), **headings)

    @property
    def _pick(self) -> Pick:
        return (
            STATISTIC if self.first is None else Pick("columns", ["test_successes", "test_trials"])
        )

    def _what_is_missing(self) -> Question:
        columns, prefix = self.columns, self._prefix
        present = {role: found[0] for role in COUNT_ROLES if (found := self._sources(role))}
        given = [role for role in present if role in self.named]
        if len(given) > 1:
            both = quoted(formula(present[role]) for role in given)
            return Question(f"{both} do not go together", advice="Name two counts of one time")
        numeric_headings = [each for each in columns.meanings if re.fullmatch(NUMERIC, each)]
        if 2 * len(numeric_headings) > len(columns.meanings):
            advice = "Add a header, such as player,successes,trials"
            return Question("this line holds numbers", advice=advice)
        cause = f"no column holds {prefix}successes or {prefix}trials"
        evident = list(evident_statistics(columns, self.named, is_first=self.first is None))
        if usual := given or [role for role in present if not self._meaning(present[role]).weak]:
            wanted = "successes" if usual[0] == "trials" else "trials"
            cause = f"no column holds {prefix}{wanted} to go with {formula(present[usual[0]])!r}"
            evident += [{wanted: heading} for heading in columns.near_misses(wanted)]
        return self._ask_for_columns(cause, evident[:_MOST_OFFERS])

    def _ask_for_columns(self, cause: str, found: Sequence[Mapping[str, str]]) -> Question:
        prefix = self._prefix
        offers = [offer_columns(**{prefix + role: h for role, h in each.items()}) for each in found]
        form = f"--column {prefix}successes=HEADER --column {prefix}trials=HEADER"
        return Question(cause, offers, f"Name them, as in {form}. {NOT_A_PROPORTION}", self._pick)


def _counted(counts: Counted) -> Source:
    return next(iter(counts.values()))


def _in_words(counts: Counted) -> str:
    return " of ".join(map(formula, counts.values()))


def _is_the_labs_rate(columns: Columns, heading: str) -> bool:
    """Say whether a column headed X is a rate.

    The lab's files head a rate X, and have no other counts than N.
    Elsewhere X is a coordinate, R's row numbers, or a textbook's number of successes.
    """
    cells = columns.sample[heading]
    if share_matching(cells, r"[\d,]+") == 1 and rough_numbers(cells).max() > 1:
        return False
    others = [each for each in columns.meanings if each != heading]
    unknown = [
        each for each in others if not columns.meanings[each].role and each in columns.free()
    ]
    trials = [each for each in others if columns.meanings[each].role == "trials"]
    is_plain = all(columns.word(each) == "n" or columns.meanings[each].held_out for each in trials)
    has_y = columns.headed("y", others)
    return is_plain and not has_y and all(_is_no_count(columns, each) for each in unknown)


def _is_no_count(columns: Columns, heading: str) -> bool:
    is_row_number = numbers_the_rows(rough_numbers(columns.sample[heading]))
    return heading in columns.describing or columns.table.is_text(heading) or is_row_number
