"""Choose the column that says who each row is about, and the name to show for each.

A usual heading decides first. Failing that, the player is whatever tells the rows apart.
"""

import re
from collections.abc import Iterable

import numpy as np

from report.reading.cells import codes_of, is_missing, one_of
from report.reading.groups import numbered, repeated
from report.reading.identifiers import (
    holds_codes,
    holds_names,
    holds_whole_numbers,
    is_dense,
    looks_like_id,
    offer_players,
    telling_pairs,
    times_each,
)
from report.reading.names import has_slugs
from report.reading.numbers import numbers_the_rows, rough_numbers
from report.reading.propose.columns import Columns
from report.reading.questions import PLAYER, Question, offer_columns
from report.reading.table import Source
from report.reading.vocabulary import NOT_COUNTS, is_id, may_identify

_PLACE = re.compile("(state|region|province|country|county|district|city|town)(code|name|abbr|id)?")
_MOST_OFFERS = 5


def choose_player(columns: Columns) -> None:
    """Take an id or else a name, by its heading. The id is tested later."""
    labels = columns.labels
    if "player" not in labels:
        names = _names_of_people(columns)
        # Beside a golfer, a column headed "name" may well be the tournament's.
        specific = [each for each in names if columns.word(each) != "name"]
        columns.assign("player", _ids_of_people(columns) or specific or names)
    if "player" not in labels and (whole := _first_and_last_name(columns)):
        labels["player"] = whole
    key = labels.get("player", ())
    # A team may be part of a player's name and still be the team.
    columns.taken.update(h for h in key if len(key) == 1 or columns.meanings[h].role != "team")


def _names_of_people(columns: Columns) -> list[str]:
    return columns.headed("player", columns.suggested_for("player")) or _headed_as_people(columns)


def _headed_as_people(columns: Columns) -> list[str]:
    """Return the free columns that are headed as people, and hold more than yes and no."""
    # A column headed "pitcher" may say only whether the player is one.
    suggested = columns.suggested_for("player")
    return [h for h in suggested if h not in columns.describing and not columns.is_binary(h)]


def _ids_of_people(columns: Columns) -> list[str]:
    if ids := columns.suggested_for("id"):
        return columns.headed("playerid", ids) or ids
    # With no person's name beside it, a bare id that never repeats may only number the rows.
    is_named = _names_of_people(columns) or _first_and_last_name(columns)
    bare = columns.headed("id", columns.free())
    return [each for each in bare if is_named or repeated(columns.sample[each]).any()]


def _first_and_last_name(columns: Columns) -> Source:
    first, last = columns.suggested_for("first")[:1], columns.suggested_for("last")[:1]
    return (*first, *last) if last and columns.table.is_text(last[0]) else ()


def choose_name(columns: Columns) -> None:
    """Find a name to show, if the player's column holds ids or codes."""
    key = columns.labels.get("player", ())
    if key and "name" not in columns.labels:
        is_plain_name = len(key) > 1 and not _is_cryptic(columns, key[0])
        columns.labels["name"] = () if is_plain_name else _name_for(columns, key[0])
        columns.taken.update(columns.labels["name"])


def _is_cryptic(columns: Columns, heading: str) -> bool:
    return is_id(heading) or holds_codes(columns.table, heading)


def _name_for(columns: Columns, key: str) -> Source:
    """Return the column or columns that name the players whom the column `key` identifies."""
    if has_slugs(columns.sample[key]):
        return (key,)
    if people := _peoples_names_for(columns, key):
        return (people[0],)
    if not _is_cryptic(columns, key):
        return ()
    if name := _first_and_last_name(columns):
        return name
    return tuple(_headed_like(columns, key)[:1] or _names_by_values(columns, key)[:1])


def _peoples_names_for(columns: Columns, key: str) -> list[str]:
    """Return the columns headed as people's names that could go with `key`, the best first."""
    table, word = columns.table, columns.word
    people = _headed_as_people(columns)
    if is_id(key) or (holds_codes(table, key) and word(key) != "player"):
        return sorted(
            people,
            key=lambda h: (not table.is_text(h), "display" not in word(h), word(h) != "player"),
        )
    # A kicker needs no other name, but a column headed Player may hold short names or codes.
    is_specific = word(key) != "player" and columns.meanings[key].role and table.is_text(key)
    return [] if is_specific else [each for each in people if word(each).endswith("name")]


def _headed_like(columns: Columns, id_heading: str) -> list[str]:
    """Facility ID goes with Facility Name, or with Facility."""
    stem = re.sub("(id|code)$", "", columns.word(id_heading))
    return [h for h in columns.free() if stem and columns.word(h) in (stem, stem + "name")]


def _names_by_values(columns: Columns, key: str) -> list[str]:
    """Return the columns with one text for each id, and few ids for each text, the best first."""
    ids, ranks = columns.sample[key], {}
    for heading in _text_columns(columns):
        cells = columns.sample[heading]
        filled = ~is_missing(ids)
        # Over the years a few are renamed, but a column that describes a row changes for most.
        names_each = times_each(ids[filled], codes_of(cells[filled])) if filled.any() else np.inf
        most_names = 2 if "name" in columns.word(heading) else 1.1
        if columns.is_binary(heading) or names_each > most_names:
            continue
        variety = cells.nunique() / ids.nunique()
        word = columns.word(heading)
        is_unit = columns.meanings[heading].role == "unit"
        is_headed_so = is_unit or "name" in word or bool(_PLACE.fullmatch(word))
        if variety >= (0.4 if is_headed_so else 0.6) and not holds_codes(columns.table, heading):
            ranks[heading] = (is_headed_so and variety >= 0.8, variety)
    return sorted(ranks, key=lambda heading: ranks[heading], reverse=True)


def _text_columns(columns: Columns) -> list[str]:
    return [
        heading
        for heading in columns.free()
        if columns.table.suggested_role(heading) in ("", "unit")
        and heading not in columns.describing
        and holds_names(columns.table, heading)
    ]


def choose_unit(columns: Columns, may_number: bool, is_log: bool) -> None:
    """Find the players where no heading is a usual one: hospitals, counties or studies, say.

    Parameters
    ----------
    columns : Columns
        With the counts, the season and the period already chosen.
    may_number : bool
        Whether the rows may be numbered if no column could be their id.
    is_log : bool
        Whether each row is one attempt or measurement.
    """
    search = _UnitSearch(columns)
    found = search.named_by_ids if is_log else search.telling_columns()
    if len(found) == 1:
        columns.assign("player", found)
        if columns.labels.get("team") == columns.labels["player"]:
            del columns.labels["team"]
        return
    may_number = may_number and not is_log and not search.time_headings
    offered = found or (search.recurring_columns() if is_log else search.possible_columns())
    if offered or search.text or not may_number:
        offers = offer_players(offered[:_MOST_OFFERS])
        if may_number and not (offered and search.text):
            offers.append(offer_columns("number the rows", player="none"))
        cause = "no heading says which column holds the players, or whatever is to be ranked"
        advice = "" if offers else "Name it, as in --column player=HEADER"
        columns.questions.append(Question(cause, offers, advice, PLAYER))


class _UnitSearch:
    """The columns that could hold the players, by kind."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self.sample, labels = columns, columns.sample, columns.labels
        self.time_headings = [*labels.get("season", ()), *labels.get("period", ())]
        times = [self.sample[each] for each in self.time_headings]
        self.time = numbered(*times) if times else np.zeros(len(self.sample), np.intp)
        self.teams = list(labels.get("team", ()))
        self.text = _text_columns(columns) or self.teams
        self.units = columns.suggested_for("unit")
        self.ids = list(filter(may_identify, columns.free()))
        self.named_by_ids = [name for each in self.ids for name in _headed_like(columns, each)]
        self.numbers = [
            heading
            for heading in (*columns.suggested_for(""), *columns.headed("x", columns.free()))
            if heading not in columns.describing and holds_whole_numbers(columns.table, heading)
        ]

    def tells_apart(self, heading: str) -> bool:
        """Say whether most rows differ in this column from all others of their time."""
        cells = self.sample[heading]
        filled = ~is_missing(cells) & ~one_of(cells, [heading])
        return bool(filled.any() and repeated(cells[filled], self.time[filled]).mean() < 0.3)

    def could_be_id(self, heading: str) -> bool:
        """Say whether a column's values behave as an id's do.

        An id tells the rows apart, and unlike a row's number it comes again at other times.
        """
        recurs = not self.time.any() or times_each(self.sample[heading], self.time) > 1.2
        return self.tells_apart(heading) and recurs

    def possible_ids(self) -> list[str]:
        """Return the columns of ids or whole numbers whose values behave as ids do."""
        return list(filter(self.could_be_id, dict.fromkeys([*self.ids, *self.numbers])))

    def telling_columns(self) -> list[str]:
        """Return the likeliest kind of column that tells the rows apart. One is taken unasked."""
        ids = list(filter(self.could_be_id, self.ids))
        if name := self.columns.labels.get("name"):
            return ids or list(name[:1])  # The user has said what they are called.
        if names := [name for each in ids for name in _headed_like(self.columns, each)]:
            return names
        # If each team has one row at a time, words such as a matchup may only describe its games.
        text = list(dict.fromkeys([*self.teams, *self.text])) if self.time_headings else self.text
        for kind in (self.named_by_ids, text, self.teams, self.units):
            if found := list(filter(self.tells_apart, kind)):
                return self.best_of(found)
        if ids := list(filter(self.is_sure_id, ids)):
            return ids
        if numbers := self.possible_ids():
            serial = [h for h in numbers if numbers_the_rows(rough_numbers(self.sample[h]))]
            return serial if not self.text and len(numbers) == 1 else []
        # Nothing tells the rows apart, so the checks of repeated rows will have their say.
        if len(self.ids) == 1 and len(self.text) <= 1:
            return self.named_by_ids or self.text or self.ids
        return self.named_by_ids

    def best_of(self, found: list[str]) -> list[str]:
        """Prefer names to codes, and a heading such as County if its column has no repeats."""
        found = [each for each in found if not holds_codes(self.columns.table, each)] or found
        repeats = {each: repeated(self.sample[each], self.time).sum() for each in found}
        unique = [each for each in found if not repeats[each]]
        if len(unique) == 1 and unique[0] in self.units:
            return unique
        return sorted(found, key=lambda h: (h not in self.teams, repeats[h], h not in self.units))

    def is_sure_id(self, heading: str) -> bool:
        """Say whether a column that is headed as an id can be taken for the players' unasked.

        Serial numbers beside names that repeat may only number a unit's several rows.
        """
        if not self.text or not numbers_the_rows(rough_numbers(self.sample[heading])):
            return True
        # Namesakes in different places are different units.
        text = {each: self.sample[each] for each in self.text}
        names = _names_by_values(self.columns, heading)[:1]
        places = [each for each in text if _PLACE.fullmatch(self.columns.word(each))]
        return any(
            not repeated(text[name], text[place]).any() for name in names for place in places
        )

    def possible_columns(self) -> list[str]:
        """Return the columns and pairs to offer where none is sure, the likeliest first."""
        table = self.columns.table
        numbers = self.possible_ids()
        ids = [h for h in numbers if looks_like_id(table, h) or is_dense(self.sample[h])]
        names = list(dict.fromkeys([*self.units, *self.teams, *self.text]))
        names = [each for each in names if self.sample[each].nunique() > 1]
        pairs = telling_pairs({each: self.sample[each] for each in [*names, *self.ids]}, self.time)
        pairs = [each for each in pairs if not set(each.split("+")) & set(numbers)]
        names.sort(key=lambda each: -self.sample[each].nunique())
        likely = list(dict.fromkeys([*pairs[:2], *ids[:2], *names[:1], *self.ids[:1], *names[1:2]]))
        return likely or numbers

    def recurring_columns(self) -> list[str]:
        """Return the columns that could say who made each attempt of a log.

        Those who made a log's attempts come again and again, but a league is in every row.
        """
        columns = self.columns

        def recur(headings: Iterable[str]) -> list[str]:
            most = 0.75 * len(self.sample)
            found = [h for h in dict.fromkeys(headings) if not columns.is_binary(h)]
            return [each for each in found if 1 < self.sample[each].nunique() <= most]

        numbers = recur(each for each in self.numbers if not is_id(each))
        codes = [each for each in numbers if looks_like_id(columns.table, each)]
        others = recur([*self.ids, *codes, *self.teams, *self.text])
        # There are more players than teams or venues.
        others.sort(key=lambda each: -self.sample[each].nunique())
        only_number = [each for each in numbers if not NOT_COUNTS.fullmatch(columns.word(each))]
        return self.units or others or (only_number if len(numbers) == 1 else [])


def grouping_numbers(columns: Columns) -> list[str]:
    """Return the one column, if there is just one, that is neither outcomes nor rows' numbers."""
    free = {h: columns.sample[h] for h in columns.free() if not columns.is_binary(h)}
    others = [h for h, cells in free.items() if not numbers_the_rows(rough_numbers(cells))]
    return [h for h in others if len(others) == 1 and repeated(free[h]).mean() > 0.5]
