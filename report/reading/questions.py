"""What is unclear in a file, and the options that would settle it."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal

from report.errors import UserError, quoted
from report.settings.reading import ReadingSettings

SOMEONE_CAN_ANSWER = ContextVar("someone_can_answer", default=False)
"""Whether to stop for faults in rows too. Otherwise only the seasons that they touch fail."""

NOT_A_PROPORTION = (
    "For another statistic, name its roles with --column ROLE=HEADER: events and exposure, events "
    "and expected, total or value with trials, value and se, or value, lower and upper"
)
_COLUMNS_WITH_VALUES, _COLUMNS_NAMED = 25, 60


@dataclass(frozen=True)
class Offer:
    """Options that answer a question."""

    options: tuple[tuple[str, str], ...]
    """Each option's name and value, such as ("column", "player=county")."""
    meaning: str = ""
    """The same answer in words."""
    outcome: str = ""
    """What trying it gave, such as "24 counties, 3.1% overall"."""

    def __add__(self, other: "Offer") -> "Offer":
        meanings = filter(None, [self.meaning, other.meaning])
        return Offer(self.options + other.options, ", and ".join(meanings))

    def __str__(self) -> str:
        return " ".join(flag(name, value) for name, value in self.options)

    @property
    def columns(self) -> dict[str, str]:
        """The headings that it names, by role."""
        return dict(value.split("=", 1) for name, value in self.options if name == "column")

    @property
    def explanation(self) -> str:
        """Its meaning and its outcome."""
        return ": ".join(filter(None, [self.meaning, self.outcome]))


def offer(option: str, *values: object, meaning: str = "") -> Offer:
    """Offer an option, given once for each value."""
    return Offer(tuple((option, str(value)) for value in values), meaning)


def offer_each(option: str, meanings: Mapping[str, str]) -> list[Offer]:
    """Make an offer for each value of an option, from what each value means."""
    return [offer(option, value, meaning=meaning) for value, meaning in meanings.items()]


def offer_columns(meaning: str = "", **headings: object) -> Offer:
    """Offer to give columns these roles, as in `offer_columns(trials="AB")`."""
    pairs = (f"{role}={heading}" for role, heading in headings.items())
    return offer("column", *pairs, meaning=meaning)


def offer_each_column(role: str, headings: Iterable[object], if_none: str = "") -> list[Offer]:
    """Offer each column for a role, and no column at all if `if_none` says what that means."""
    offers = [offer_columns(**{role: str(heading)}) for heading in headings]
    return [*offers, offer_columns(if_none, **{role: "none"})] if if_none else offers


ADD = offer("repeats", "add", meaning="add up the rows of each")
SEPARATE = offer("repeats", "separate", meaning="keep them apart, as namesakes")
NO_PERIODS = offer_columns("do without periods", period="none") + ADD
BLANKS_ARE_ZERO = offer("blanks", "zero", meaning="a blank means 0")
DROP_BAD_ROWS = offer("bad-rows", "drop", meaning="leave such rows out")


@dataclass(frozen=True)
class Pick:
    """What a user in a terminal can choose for a question, if no offer is right."""

    what: Literal["statistic", "columns", "successes", "order", "rows"]
    among: Sequence[str] = ()
    """The roles to find columns for, or the values to choose from or to put in order."""
    heading: str = ""
    """For rows, the column whose values they are chosen by."""


STATISTIC, PLAYER = Pick("statistic"), Pick("columns", ["player"])


@dataclass(frozen=True)
class Question:
    """Something that has to be settled. One about a whole file stops every season."""

    cause: str
    offers: Sequence[Offer] = ()
    advice: str = ""
    """How to answer where no offer fits, for a user who cannot be asked."""
    pick: Pick | None = None
    place: str = ""
    """The file, and any lines in it."""
    extent: str = ""
    """For a fault in rows, how many more there are like it."""
    about_rows: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    """A few values of each of the file's columns, by heading."""

    @property
    def statement(self) -> str:
        """The place and the cause, as a sentence."""
        return f"{self.place}: {self.cause}{f' ({self.extent})' if self.extent else ''}."

    @property
    def needs_columns(self) -> bool:
        """Whether the user may have to name a column that no offer names."""
        if self.about_rows or not self.pick or self.pick.what not in ("statistic", "columns"):
            return False
        return self.pick == PLAYER or bool(self.advice) or not self.offers

    @property
    def way_out(self) -> str:
        """How to answer it, for a user who cannot be asked: advice, and a line for each offer."""
        sentences = []
        if self.needs_columns and self.columns:
            sentences.append(_list_columns(self.columns))
        if self.advice:
            sentences.append(f"{self.advice}.")
        if self.offers:
            sentences.append(
                "Settle it with:" if len(self.offers) == 1 else "Settle it with one of:"
            )
        elif self.about_rows and not self.advice:
            sentences.append("Correct the file.")
        offers = (f"\n  {each}  ({each.explanation})".removesuffix("  ()") for each in self.offers)
        return " ".join(sentences) + "".join(offers)


def as_message(questions: Iterable[Question]) -> str:
    """Write the questions under one another. Those with the same way out share it."""
    statements: dict[str, dict[str, None]] = defaultdict(dict)
    for question in questions:
        statements[question.way_out][question.statement] = None
    parts = ("\n".join(alike) + f" {way_out}".rstrip() for way_out, alike in statements.items())
    return "\n".join(parts)


def _list_columns(columns: Mapping[str, str]) -> str:
    headings = list(columns)
    shown = ", ".join(f"{each!r} ({columns[each]})" for each in headings[:_COLUMNS_WITH_VALUES])
    others = quoted(headings[_COLUMNS_WITH_VALUES:], _COLUMNS_NAMED)
    return f"Its columns are {shown}, and also {others}." if others else f"Its columns are {shown}."


@dataclass(eq=False)
class Unsettled(UserError):
    """The input cannot be read until these questions are answered."""

    questions: Sequence[Question]
    settings: ReadingSettings | None = None
    """Those that it was read with."""
    try_answer: Callable[[Question, Offer], Offer] | None = None
    """Gives an answer its outcome, or raises a UserError that says why it does not work."""
    spares_seasons: bool = False
    """Whether some seasons can be read even with no answer."""

    def __str__(self) -> str:
        return as_message(self.questions)


def flag(option: str, value: object) -> str:
    """Write an option so that it can be pasted into a shell, whatever the file put in its value."""
    # A value that starts with a dash would be taken for another option.
    return f"--{option}{'=' if str(value).startswith('-') else ' '}{shell_word(value)}"


def shell_word(value: object) -> str:
    """Quote a value only if it needs it, and with double quotes if they serve, as Windows needs."""
    text = str(value)
    if re.fullmatch(r"[\w=.,%+/:-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`\\]|!(?!=)', text) else f'"{text}"'


def changed_settings(settings: ReadingSettings, answer: Offer) -> dict[str, Any]:
    """Return the settings that an answer changes, by their flags' names, with their new values.

    Roles are added to those already named, and a list of conditions or of names grows.
    """
    changes: dict[str, Any] = {}
    for name, value in answer.options:
        current = getattr(settings, name.replace("-", "_"), None)
        if name == "column":
            changes[name] = {**settings.column, **answer.columns}
        elif isinstance(current, list):
            changes[name] = [*changes.get(name, current), value]
        else:
            changes[name] = value
    return changes
