"""Find the columns that the user names, and keep track of those that have no role yet."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from report.errors import UserError, did_you_mean, quoted
from report.reading.columns.numbers import is_text
from report.reading.columns.vocabulary import Meaning, meaning_of, plain, words_for
from report.reading.problems import ask, column_flag
from report.reading.table import Table

Source = tuple[int, ...]
"""The columns of one role: several are added up or joined, and none means that it has none."""


def find_header(table: Table, header: str) -> int | None:
    """Exactly, or else loosely, or else with the group that stands above it."""
    if header in table.headers and header:
        return table.headers.index(header)
    for spell in (lambda each: each.text, lambda each: f"{each.group} {each.own}"):
        found = [
            at for at, h in enumerate(table.headings) if plain(spell(h)) == plain(header) != ""
        ]
        if len(found) == 1:
            return found[0]
    return None


def find_source(table: Table, text: str) -> Source | None:
    """A header, or several joined by +, or the word none."""
    if text in table.headers or "+" not in text:
        position = find_header(table, text)
        return (position,) if position is not None else () if text.lower() == "none" else None
    parts = [find_header(table, part.strip()) for part in text.split("+")]
    return None if None in parts else tuple(at for at in parts if at is not None)


def no_such_header(table: Table, text: str) -> str:
    header = next((p for p in text.split("+") if find_header(table, p.strip()) is None), text)
    twins = [each.text for each in table.headings if plain(each.own) == plain(header) != ""]
    if twins:
        return f"{len(twins)} columns are headed {header!r}. Name one of {quoted(twins)}."
    hint = did_you_mean(header, table.headers) or f" It has {quoted(table.headers)}."
    return f"no column is headed {header!r}.{hint}"


def require_header(table: Table, header: str) -> int:
    position = find_header(table, header)
    if position is None:
        raise UserError(f"{table.place}: {no_such_header(table, header)}")
    return position


def title(table: Table, source: Source) -> str:
    return "+".join(table.headers[at] for at in source)


class Chooser:
    """One table's columns while roles are being given out, and the questions that arise."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.meanings: list[Meaning] = [meaning_of(heading) for heading in table.headings]
        self.taken: set[int] = set()
        self.questions: list[str] = []

    def free(self) -> list[int]:
        return [at for at in range(len(self.meanings)) if at not in self.taken]

    def offers(self, role: str) -> list[int]:
        return [at for at in self.free() if self.meanings[at].role == role]

    def word(self, at: int) -> str:
        return plain(self.table.headings[at].own)

    def headed(self, word: str, among: Iterable[int]) -> list[int]:
        return [at for at in among if self.word(at) == word]

    def only(self, role: str, found: Sequence[int]) -> Source:
        """The one candidate for a role. With several, it asks, and the first stands in."""
        if len(found) > 1:
            headers = self.headers(found)
            cause = f"the {role} column could be any of {quoted(headers)}"
            self.ask(cause, (column_flag(role, header) for header in headers))
        return tuple(found[:1])

    def is_text(self, at: int) -> bool:
        return is_text(self.table.sample[at])

    def is_blank(self, at: int) -> bool:
        return bool(self.table.sample[at].missing.all())

    def headers(self, positions: Iterable[int]) -> list[str]:
        return [self.table.headers[at] for at in positions]

    def ask(self, cause: str, ways_out: Iterable[str] = ()) -> None:
        self.questions.append(ask(cause, ways_out))

    def near_misses(self, role: str, among: Sequence[int], cutoff: float = 0.8) -> list[int]:
        """Unknown headings that look like a misspelling of this role."""
        words = [word for word in words_for(role) if len(word) > 4]
        unknown = (at for at in among if not self.meanings[at].role)
        return [at for at in unknown if get_close_matches(self.word(at), words, 1, cutoff)]
