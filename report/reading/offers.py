"""Try each answer before it is offered, and say what would follow from it.

To try an answer is to read the same input again with its options. The answer works if the question
is then gone, and nothing new has come up that cannot be settled in turn.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from report.errors import UserError
from report.reading.questions import Offer, Question, changed_settings
from report.reading.rows import Rows
from report.settings import Settings
from report.settings.reading import ReadingSettings

# With more questions about the header than this still open, the rows are not checked for an offer.
_LOOK_AHEAD = 2


@dataclass(frozen=True)
class Outcome:
    """What reading the input with some settings came to."""

    questions: Sequence[Question]
    summary: str = ""
    """Such as "24 counties, 3.1% overall". Empty if the reading did not get as far as the rows."""


class OfferTester:
    """Tries answers to the questions that one reading left open.

    Parameters
    ----------
    read : callable
        Reads the input with other settings. It raises a UserError if they cannot be followed.
    settings : Settings
        Those that left the questions open.
    questions : sequence of Question
        All that are open.
    """

    def __init__(
        self, read: Callable[[Settings], Outcome], settings: Settings, questions: Sequence[Question]
    ) -> None:
        self._read, self._settings = read, settings
        self._open = {_topic(each) for each in questions}
        self._outcomes: dict[object, Outcome] = {}

    def vetted(self, question: Question) -> Question:
        """Keep the offers that work, each with its outcome. If none does, say why not."""
        offers, failures = [], []
        for each in question.offers:
            try:
                offers.append(self.try_answer(question, each))
            except UserError as error:
                failures.append(f"With {each}: {str(error).removesuffix('.')}")
        # A faulty row's own cause says more than the failure of a way round it.
        explains = failures and not offers and not question.about_rows
        advice = ". ".join(filter(None, [question.advice, failures[0] if explains else ""]))
        return replace(question, offers=offers, advice=advice)

    def questions_after(self, question: Question) -> list[Question]:
        """Return the new questions that a vetted question's offer leads to, if it has only one.

        Trying the offer has brought them up, so the user need not run again to hear of them.
        """
        if len(question.offers) != 1:
            return []
        (only,) = question.offers
        following = self._outcomes[only.options].questions
        tester = OfferTester(self._read, _with_answer(self._settings, only), following)
        new = [tester.vetted(each) for each in following if _topic(each) not in self._open]
        # The file's columns need no second listing.
        columns = {} if question.needs_columns else question.columns
        return [replace(each, place=f"After {only}: {each.place}", columns=columns) for each in new]

    def try_answer(self, question: Question, answer: Offer) -> Offer:
        """Return the answer with its outcome, or raise a UserError that says why it fails."""
        if answer.options not in self._outcomes:
            self._outcomes[answer.options] = self._follow(self._settings, answer, _LOOK_AHEAD)
        outcome = self._outcomes[answer.options]
        for each in outcome.questions:
            is_new = _topic(each) not in self._open
            if _topic(each) == _topic(question) or (is_new and _is_dead_end(each)):
                raise UserError(each.statement)
        said = [outcome.summary, "more to settle" if outcome.questions else ""]
        named: Mapping[Any, str] = self._settings.column
        said += [
            f"in place of {role}={named[role]}"
            for role, heading in answer.columns.items()
            if named.get(role, heading) != heading
        ]
        return replace(answer, outcome="; ".join(filter(None, said)))

    def _follow(self, settings: Settings, answer: Offer, look_ahead: int) -> Outcome:
        """Read with an answer.

        If the header is still unclear, the next question's first offer stands in, so that the rows
        are checked too. Its figures are not shown, since the user may answer otherwise.
        """
        settings = _with_answer(settings, answer)
        outcome = self._read(settings)
        if outcome.summary or not look_ahead or not outcome.questions[0].offers:
            return outcome
        with suppress(UserError):
            further = self._follow(settings, outcome.questions[0].offers[0], look_ahead - 1)
            known = {_topic(each) for each in outcome.questions}
            refuting = [q for q in further.questions if _is_dead_end(q) and _topic(q) not in known]
            return Outcome([*outcome.questions, *refuting])
        return outcome


def _topic(question: Question) -> tuple[str, str]:
    return question.place, question.cause


def _is_dead_end(question: Question) -> bool:
    """Say whether a question can be settled only by changing the file or an earlier answer."""
    return not question.offers and (question.about_rows or not question.pick)


def _with_answer(settings: Settings, answer: Offer) -> Settings:
    try:
        changes = ReadingSettings.model_validate(changed_settings(settings, answer))
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"--{problem['loc'][0]}: {problem['msg']}.") from error
    return settings.model_copy(update=changes.model_dump(exclude_unset=True))


def summarise(rows: Rows, words: Mapping[str, str], per: float) -> str:
    """Say how many players the rows hold, and what the statistic is over all of them."""
    frame = rows.frame.drop(rows.droppable)
    count = frame.player[frame.trials > 0].nunique()
    said = f"{count:,} {words['player' if count == 1 else 'players']}"
    if not count:
        return said
    if len(rows.timeline) > 1:
        said += f" in {len(rows.timeline):,} seasons"
    if rows.questions:
        return said  # The answer to any of them could change the numbers.
    overall = per * frame.successes.sum() / frame.trials.sum()
    if rows.reading.measure == "proportion":
        return f"{said}, {_three_digits(100 * overall)}% overall"
    if rows.reading.measure == "rate":
        unit = words["attempt"] if per == 1 else f"{per:,.10g} {words['attempts']}"
        return f"{said}, {_three_digits(overall)} per {unit} overall"
    return f"{said}, {_three_digits(overall)} overall"


def _three_digits(number: float) -> str:
    return np.format_float_positional(number, 3, fractional=False, trim="-")
