"""Decide which columns say who a row is about, and when."""

import re

import numpy as np

from report.errors import quoted
from report.reading.columns.counts import OUTCOME
from report.reading.columns.lookup import Chooser, Source
from report.reading.columns.periods import DATE
from report.reading.columns.vocabulary import meaning
from report.reading.groups import grouped, repeated, varies
from report.reading.problems import column_flag

Labels = dict[str, Source]
_PART_OF_A_GAME = ("period", "half")
_NO_NAME = rf"{DATE}|-?\p{{Sc}} ?[\d.,]+|-?[\d.,]+ ?\p{{Sc}}|\d+(:\d\d)+"
"""Dates, money and times are not numbers, and yet name nobody."""
_GAME = re.compile("(game|match)(id|pk|no|num|number|day|code|key)?")
_NOT_A_GAME_DAY = re.compile(".*(birth|born|dob|debut|updated|export|created|loaded).*")


def is_id(header: str) -> bool:
    return meaning(header).role == "id" or bool(re.search(r"(\b|_)(?i:id)$|[a-z]I[Dd]$", header))


def choose_player(chooser: Chooser, labels: Labels, described: set[int]) -> None:
    """An id where there is one, with a name to show beside it. The checks test the id later."""
    offered = chooser.offers("player")
    # A column headed "pitcher" may say only whether the player is one.
    sample = chooser.table.sample
    people = [at for at in offered if at not in described and sample[at].share(OUTCOME) != 1]
    names = chooser.headed("player", offered) or people
    if "player" not in labels:
        ids = chooser.offers("id")
        ids = chooser.headed("playerid", ids) or ids or chooser.headed("id", chooser.free())
        # Beside a golfer, a column headed "name" may well be the tournament's.
        found = ids or [at for at in names if chooser.word(at) != "name"] or names
        if key := chooser.only("player", found) or _whole_name(chooser):
            labels["player"] = key
    key = labels.get("player", ())
    # A team may be part of a player's name and still be the team.
    chooser.taken.update(at for at in key if chooser.meanings[at].role != "team")
    if "name" not in labels and len(key) == 1:
        others = [at for at in dict.fromkeys([*names, *people]) if at not in key]
        labels["name"] = _name_to_show(chooser, key[0], others, described)
    chooser.taken.update(labels.get("name", ()))


def _whole_name(chooser: Chooser) -> Source:
    first, last = chooser.offers("first")[:1], chooser.offers("last")[:1]
    return (*first, *last) if last and chooser.is_text(last[0]) else ()


def _name_to_show(chooser: Chooser, key: int, others: list[int], described: set[int]) -> Source:
    table = chooser.table
    if is_id(table.headers[key]):
        found = sorted(
            others, key=lambda at: (not chooser.is_text(at), "display" not in chooser.word(at))
        )
    elif chooser.word(key) == "player" or not (chooser.meanings[key].role and chooser.is_text(key)):
        found = [at for at in others if chooser.word(at).endswith("name")]
    else:
        return ()
    if name := tuple(found[:1]) or _whole_name(chooser):
        return name
    if is_id(table.headers[key]) and (stem := chooser.word(key).removesuffix("id")):
        # Facility ID goes with Facility Name, or with Facility.
        return tuple(at for at in chooser.free() if chooser.word(at) in (stem, stem + "name"))[:1]
    # Beside a bare id, one column with a text for each id names them.
    ids = len(table.sample[key].values)
    texts = [at for at in _text_columns(chooser, described) if len(table.sample[at].values) >= ids]
    return tuple(texts) if len(texts) == 1 and chooser.word(key) == "id" else ()


def stand_in_player(
    chooser: Chooser, labels: Labels, described: set[int], alone: bool, attempts: bool
) -> None:
    """With no usual heading: the one column of text that tells the rows apart, or their numbers."""
    sample = chooser.table.sample
    times = [at for role in ("season", "period") for at in labels.get(role, ())]
    text = _text_columns(chooser, described) or list(labels.get("team", ()))

    def tells_apart(at: int) -> bool:
        filled = ~sample[at].missing & ~sample[at].matches(re.escape(sample[at].header))
        keys = (sample[each].codes[filled] for each in (at, *times))
        return bool(filled.any() and np.mean(repeated(grouped(*keys))) < 0.3)

    distinct = [at for at in text if not attempts and tells_apart(at)]
    may_number = alone and not attempts
    if len(distinct) == 1:
        labels["player"] = (distinct[0],)
        chooser.taken.add(distinct[0])
        if labels.get("team") == labels["player"]:
            del labels["team"]
    elif text or times or not may_number:
        unknown = [at for at in chooser.free() if not chooser.meanings[at].role]
        unknown.sort(key=lambda at: len(sample[at].values) == len(sample[at].codes))
        teams = [at for at in labels.get("team", ()) if at not in text]
        offered = distinct or [*teams, *text] or unknown or times
        ways = [column_flag("player", header) for header in chooser.headers(offered[:5]) if header]
        ways += [column_flag("player", "none")] if may_number and not times else []
        chooser.ask(f"no column holds the players. It has {quoted(chooser.table.headers)}", ways)


def _text_columns(chooser: Chooser, described: set[int]) -> list[int]:
    unknown = (at for at in chooser.free() if not chooser.meanings[at].role and at not in described)
    sample = chooser.table.sample
    return [at for at in unknown if chooser.is_text(at) and sample[at].share(_NO_NAME) < 0.5]


def choose_period(chooser: Chooser, labels: Labels) -> None:
    if "period" in labels:
        return
    sample, found = chooser.table.sample, chooser.offers("period")
    found = [at for at in found if not chooser.is_blank(at)] or found
    dates = [
        at
        for at in chooser.free()
        if sample[at].share(DATE) > 0.9 and not _NOT_A_GAME_DAY.fullmatch(chooser.word(at))
    ]
    games = [at for at in chooser.free() if _GAME.fullmatch(chooser.word(at))]
    parts = [at for at in found if chooser.word(at) in _PART_OF_A_GAME]
    for part in parts:
        # A period that changes within one day or game is a quarter, and no part of a season.
        days = [at for at in (*dates, *games) if at != part]
        if any(varies(grouped(sample[at].codes), sample[part].codes).mean() > 0.5 for at in days):
            found = [at for at in found if at != part] or [at for at in dates if at != part]
            if not found:
                header = chooser.table.headers[part]
                ways = (column_flag("period", h) for h in (*chooser.headers(games), header, "none"))
                chooser.ask(f"{header!r} divides each game, so it may not divide the season", ways)
        elif len(found) == 1:
            found += [at for at in dates if at != part and len(sample[at].values) > 1]
    if source := chooser.only("period", found):
        labels["period"] = source
        chooser.taken.update(source)
