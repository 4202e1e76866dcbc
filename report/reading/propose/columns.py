"""Give out the roles that describe a row, such as its season and its period."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from report.errors import quoted
from report.reading.cells import is_missing, row_texts, share_matching
from report.reading.groups import varies
from report.reading.questions import Question, offer_each_column
from report.reading.table import Source, Table
from report.reading.times import DATE, NUMBERED
from report.reading.vocabulary import OUTCOME, is_id, words_for

_NOT_A_GAME_DAY = re.compile(".*(birth|born|dob|debut|updated|export|created|loaded).*")


class Columns:
    """One table's columns while roles are being given out, and the questions that arise."""

    def __init__(self, table: Table) -> None:
        self.table, self.sample = table, table.sample
        self.meanings = {heading: each.meaning for heading, each in table.headings.items()}
        self.labels: dict[str, Source] = {}
        """By role. An empty source says that no column has the role."""
        self.taken: set[str] = set()
        self.describing: set[str] = set()
        """The columns that options such as `--covariate` use, which may have a role as well."""
        self.questions: list[Question] = []

    def free(self) -> list[str]:
        """Return the columns that have no role yet."""
        return [heading for heading in self.meanings if heading not in self.taken]

    def suggested_for(self, role: str) -> list[str]:
        """Return the free columns whose headings suggest this role, or with "" none at all."""
        return [heading for heading in self.free() if self.meanings[heading].role == role]

    def word(self, heading: str) -> str:
        """Return a heading in lower case, without punctuation."""
        return self.table.headings[heading].word

    def headed(self, word: str, among: Iterable[str]) -> list[str]:
        """Return those of the columns that are headed with just this word."""
        return [heading for heading in among if self.word(heading) == word]

    def is_binary(self, heading: str) -> bool:
        """Say whether a column holds only outcomes, such as 0 and 1 or yes and no."""
        return share_matching(self.sample[heading], OUTCOME) == 1

    def assign(self, role: str, found: Sequence[str]) -> None:
        """Give a role to its one candidate. With several, ask, and let the first stand in."""
        if len(found) > 1:
            cause = f"the {role} column could be any of {quoted(found)}"
            self.questions.append(Question(cause, offer_each_column(role, found)))
        if found:
            self.labels[role] = (found[0],)
            self.taken.add(found[0])

    def near_misses(self, role: str) -> list[str]:
        """Return the unknown headings that look like a misspelling of this role."""
        words = [word for word in words_for(role) if len(word) > 4]
        return [h for h in self.suggested_for("") if get_close_matches(self.word(h), words, 1, 0.8)]


def choose_label(columns: Columns, role: str) -> None:
    """Give a role to the column whose heading suggests it, unless the user has named one."""
    if role in columns.labels:
        return
    found = columns.suggested_for(role)
    found = columns.headed(role, found) or found
    if role == "team":
        found.sort(key=lambda h: not columns.table.is_text(h))  # A name is better than a number.
    elif role == "born":
        found.sort(key=lambda h: columns.word(h) == "age")
    columns.assign(role, found if role == "season" else found[:1])


def choose_period(columns: Columns, by_game: bool) -> None:
    """Choose the column that divides a season.

    `by_game` allows one such as Game or Round, where there is no other.
    """
    found = columns.suggested_for("period")
    found = [each for each in found if not is_missing(columns.sample[each]).all()] or found
    vague = [each for each in found if columns.word(each) in ("period", "half")]
    for heading in vague:
        found = _without_parts_of_games(columns, heading, found)
    if by_game and not found and not vague:
        found = _numbered_games(columns)
    columns.assign("period", found)


def _without_parts_of_games(columns: Columns, vague: str, found: list[str]) -> list[str]:
    """Return the candidates for the period, less a `vague` one that divides each game.

    A "period" or "half" that changes within a day or a game is no part of a season.
    """
    sample = columns.sample
    games = columns.suggested_for("game")
    dates = [each for each in _game_days(columns) if each != vague]
    if not any(varies(sample[day], sample[vague]).mean() > 0.5 for day in (*dates, *games)):
        rivals = [each for each in dates if sample[each].nunique() > 1]
        return found + rivals if len(found) == 1 else found
    found = [each for each in found if each != vague] or dates
    if not found:
        cause = f"{vague!r} divides each game, so it may not divide the season"
        offers = offer_each_column("period", [*games, vague], if_none="do without periods")
        columns.questions.append(Question(cause, offers))
    return found


def _game_days(columns: Columns) -> list[str]:
    return [
        heading
        for heading in columns.free()
        if share_matching(columns.sample[heading], DATE) > 0.9
        and not _NOT_A_GAME_DAY.fullmatch(columns.word(heading))
    ]


def _numbered_games(columns: Columns) -> list[str]:
    """Return the column that numbers or dates the games, if there is just one.

    An id says which game, but not when it was. With rounds and games, neither says it all.
    """
    games = [
        heading
        for heading in columns.suggested_for("game")
        if not is_id(heading)
        and share_matching(columns.sample[heading], f"{NUMBERED}|{DATE}") > 0.9
    ]
    # Two columns may be one under two names, as round and GW are.
    is_one = len({tuple(row_texts(columns.sample[each]).to_pylist()) for each in games}) == 1
    return games[:1] if is_one else []
