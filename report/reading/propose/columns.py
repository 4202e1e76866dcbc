"""Propose which column has which role, and ask where two could."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import numpy as np

from report.errors import quoted
from report.reading.cells import numbered, repeated, varies
from report.reading.names import has_slugs
from report.reading.numbers import is_text, numbers_the_rows, rough_numbers
from report.reading.questions import Doubt, column_flags
from report.reading.table import Source, Table
from report.reading.times import DATE, NUMBERED
from report.reading.vocabulary import NOT_COUNTS, OUTCOME, is_id, may_identify, words_for

# Dates, money and times are not numbers, and yet name nobody.
_NO_NAME = rf"{DATE}|-?\p{{Sc}} ?[\d.,]+|-?[\d.,]+ ?\p{{Sc}}|\d+(:\d\d)+"
_NOT_A_GAME_DAY = re.compile(".*(birth|born|dob|debut|updated|export|created|loaded).*")


class Columns:
    """One table's columns while roles are being given out, and the doubts that arise."""

    def __init__(self, table: Table) -> None:
        self.table, self.sample = table, table.sample
        self.meanings = {heading: each.meaning for heading, each in table.headings.items()}
        self.labels: dict[str, Source] = {}
        """An empty source says that no column has the role."""
        self.taken: set[str] = set()
        self.doubts: list[Doubt] = []

    def free(self) -> list[str]:
        return [heading for heading in self.meanings if heading not in self.taken]

    def offers(self, role: str) -> list[str]:
        return [heading for heading in self.free() if self.meanings[heading].role == role]

    def word(self, heading: str) -> str:
        return self.table.headings[heading].word

    def headed(self, word: str, among: Iterable[str]) -> list[str]:
        return [heading for heading in among if self.word(heading) == word]

    def is_text(self, heading: str) -> bool:
        return self.table.once(("text", heading), lambda: is_text(self.sample[heading]))

    def is_binary(self, heading: str) -> bool:
        return self.sample[heading].share(OUTCOME) == 1

    def assign(self, role: str, found: Sequence[str]) -> None:
        """The one candidate for a role. With several, it asks, and the first stands in."""
        if len(found) > 1:
            cause = f"the {role} column could be any of {quoted(found)}"
            self.doubts.append(Doubt(cause, column_flags(role, *found)))
        if found:
            self.labels[role] = (found[0],)
            self.taken.add(found[0])

    def near_misses(self, role: str) -> list[str]:
        """Unknown headings that look like a misspelling of this role."""
        words = [word for word in words_for(role) if len(word) > 4]
        return [h for h in self.offers("") if get_close_matches(self.word(h), words, 1, 0.8)]

    def shown(self) -> str:
        """Each column with its type and a few values, for the user to choose from."""

        def one(heading: str) -> str:
            cells = self.sample[heading]
            values = [each[:20] for each in cells[~cells.missing].distinct()[:3]]
            kind = "text: " if self.is_text(heading) else "numbers: "
            return f"{heading!r} ({kind + ', '.join(values) if values else 'empty'})"

        headings = list(self.meanings)
        more = f", and also {quoted(headings[25:], 60)}" * (len(headings) > 25)
        return f"Its columns are {', '.join(map(one, headings[:25]))}{more}"


def choose_player(columns: Columns, described: set[str]) -> None:
    """An id where there is one, with a name to show beside it. The id is tested later."""
    labels, offered = columns.labels, columns.offers("player")
    # A column headed "pitcher" may say only whether the player is one.
    people = [h for h in offered if h not in described and not columns.is_binary(h)]
    names = columns.headed("player", offered) or people
    if "player" not in labels:
        ids = columns.offers("id")
        ids = columns.headed("playerid", ids) or ids or columns.headed("id", columns.free())
        # Beside a golfer, a column headed "name" may well be the tournament's.
        columns.assign("player", ids or [h for h in names if columns.word(h) != "name"] or names)
    if "player" not in labels and (whole := _whole_name(columns)):
        labels["player"] = whole
    key = labels.get("player", ())
    # A team may be part of a player's name and still be the team.
    columns.taken.update(h for h in key if len(key) == 1 or columns.meanings[h].role != "team")
    if "name" not in labels and len(key) == 1:
        others = [h for h in dict.fromkeys([*names, *people]) if h not in key]
        labels["name"] = _name_to_show(columns, key[0], others, described)
    columns.taken.update(labels.get("name", ()))


def _whole_name(columns: Columns) -> Source:
    first, last = columns.offers("first")[:1], columns.offers("last")[:1]
    return (*first, *last) if last and columns.is_text(last[0]) else ()


def _name_to_show(columns: Columns, key: str, others: list[str], described: set[str]) -> Source:
    word = columns.word
    if has_slugs(columns.sample[key]):
        return (key,)
    if is_id(key):
        found = sorted(others, key=lambda h: (not columns.is_text(h), "display" not in word(h)))
    elif word(key) == "player" or not (columns.meanings[key].role and columns.is_text(key)):
        found = [h for h in others if word(h).endswith("name")]
    else:
        return ()
    if name := tuple(found[:1]) or _whole_name(columns):
        return name
    if is_id(key) and word(key) != "id":
        return tuple(_names_for(columns, key)[:1])
    # Beside a bare id, one column with a text for each id names them.
    ids = len(columns.sample[key].texts)
    found = [h for h in _text_columns(columns, described) if len(columns.sample[h].texts) >= ids]
    return tuple(found) if len(found) == 1 and word(key) == "id" else ()


def _names_for(columns: Columns, id_heading: str) -> list[str]:
    """Facility ID goes with Facility Name, or with Facility."""
    stem = columns.word(id_heading).removesuffix("id")
    return [h for h in columns.free() if columns.word(h) in (stem, stem + "name")]


def stand_in_player(columns: Columns, described: set[str], may_number: bool, log: bool) -> None:
    """With no usual heading: the one column of text that tells the rows apart, or their numbers."""
    sample, labels = columns.sample, columns.labels
    times = [h for role in ("season", "period") for h in labels.get(role, ())]
    text = _text_columns(columns, described) or list(labels.get("team", ()))
    ids = list(filter(may_identify, columns.free()))

    def tells_apart(heading: str) -> bool:
        filled = ~sample[heading].missing & ~sample[heading].matches(re.escape(heading))
        keys = (sample[each].codes[filled] for each in (heading, *times))
        return bool(filled.any() and np.mean(repeated(numbered(*keys))) < 0.3)

    teams = [h for h in labels.get("team", ()) if h not in text]
    found = [name for each in ids for name in _names_for(columns, each)]
    units = columns.offers("unit")
    for among in (text, teams, units) if not log else ():
        found = found or list(filter(tells_apart, among))
    if not found and len(ids) == 1 and len(text) <= 1 and not log:
        found = text or ids  # The id then tells any namesakes apart.
    if len(found) == 1:
        columns.assign("player", found)
        if labels.get("team") == labels["player"]:
            del labels["team"]
    elif text or units or times or log or not may_number:
        # Those who made the attempts come again and again, but a league's name is in every row.
        numeric = [h for h in columns.offers("") if not NOT_COUNTS.fullmatch(columns.word(h))]
        others = [h for h in (*teams, *text, *ids, *numeric) if not columns.is_binary(h)]
        again = {h for h in others if 1 < len(sample[h].texts) <= 0.75 * len(sample)}
        offered = (found or units)[:5] or (list(again) if log and len(again) == 1 else [])
        form = ". Name it, as in --column player=HEADER" + ", or give none" * may_number
        cause = f"no column holds the players. {columns.shown()}{form * (not offered)}"
        columns.doubts.append(Doubt(cause, column_flags("player", *offered)))


def grouping_numbers(columns: Columns) -> list[str]:
    """The one column, if there is just one, that is neither an outcome nor the rows' numbers."""
    free = {h: columns.sample[h] for h in columns.free() if not columns.is_binary(h)}
    others = [h for h, cells in free.items() if not numbers_the_rows(rough_numbers(cells))]
    return [h for h in others if len(others) == 1 and repeated(free[h].codes).mean() > 0.5]


def _text_columns(columns: Columns, described: set[str]) -> list[str]:
    unknown = (h for h in columns.free() if columns.meanings[h].role in ("", "unit"))
    unknown = (h for h in unknown if h not in described and columns.is_text(h))
    return [h for h in unknown if columns.sample[h].share(_NO_NAME) < 0.5]


def choose_label(columns: Columns, role: str) -> None:
    if role not in columns.labels:
        found = columns.offers(role)
        found = columns.headed(role, found) or found
        if role == "team":
            found.sort(key=lambda h: not columns.is_text(h))  # A name is better than a number.
        elif role == "born":
            found.sort(key=lambda h: columns.word(h) == "age")
        columns.assign(role, found if role == "season" else found[:1])


def choose_period(columns: Columns, by_game: bool) -> None:
    """`by_game` allows a column such as Game or Round, where there is no other."""
    sample, found = columns.sample, columns.offers("period")
    found = [h for h in found if not sample[h].missing.all()] or found
    parts = [h for h in found if columns.word(h) in ("period", "half")]
    games = columns.offers("game")
    dates = [
        h
        for h in (columns.free() if parts else ())
        if sample[h].share(DATE) > 0.9 and not _NOT_A_GAME_DAY.fullmatch(columns.word(h))
    ]
    for part in parts:
        # A period that changes within one day or game is a quarter, and no part of a season.
        days = [h for h in (*dates, *games) if h != part]
        if any(varies(sample[h].codes, sample[part].codes).mean() > 0.5 for h in days):
            found = [h for h in found if h != part] or [h for h in dates if h != part]
            if not found:
                cause = f"{part!r} divides each game, so it may not divide the season"
                columns.doubts.append(Doubt(cause, column_flags("period", *games, part, "none")))
        elif len(found) == 1:
            found += [h for h in dates if h != part and len(sample[h].texts) > 1]
    if by_game and not found and not parts:
        # An id says which game, but not when it was. With rounds and games, neither says it all.
        games = [h for h in games if not is_id(h) and sample[h].share(f"{NUMBERED}|{DATE}") > 0.9]
        found = games if len(games) == 1 else []
    columns.assign("period", found)
