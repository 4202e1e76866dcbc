"""Decide which columns say who a row is about, and when."""

import re

import numpy as np

from report.errors import quoted
from report.reading.columns.counts import OUTCOME
from report.reading.columns.lookup import Chooser, Source
from report.reading.columns.periods import DATE
from report.reading.groups import grouped, repeated, varies
from report.reading.problems import column_flag

Labels = dict[str, Source]
_PART_OF_A_GAME = ("period", "half")
_NOT_A_GAME_DAY = re.compile(".*(birth|born|dob|debut|updated|export|created|loaded).*")


def is_id(word: str, role: str) -> bool:
    return role == "id" or word.endswith("id")


def choose_player(chooser: Chooser, labels: Labels, described: set[int]) -> None:
    """An id where there is one, with a name to show beside it. The checks test the id later."""
    table = chooser.table
    offered = [at for at in chooser.offers("player") if at not in labels.get("player", ())]
    # A column headed "pitcher" may say only whether the player is one.
    people = [at for at in offered if at not in described and table.sample[at].share(OUTCOME) != 1]
    names = [at for at in offered if chooser.word(at) == "player"] or people
    firsts, lasts = chooser.offers("first")[:1], chooser.offers("last")[:1]
    whole_name = (*firsts, *lasts) if lasts and chooser.is_text(lasts[0]) else ()
    if "player" not in labels:
        ids = chooser.offers("id")
        ids = [at for at in ids if chooser.word(at) == "playerid"] or ids
        ids = ids or [at for at in chooser.free() if chooser.word(at) == "id"]
        # Beside a golfer, a column headed "name" may well be the tournament's.
        found = ids or [at for at in names if chooser.word(at) != "name"] or names
        if len(found) > 1:
            headers = chooser.headers(found)
            cause = f"the player column could be any of {quoted(headers)}"
            chooser.ask(cause, (column_flag("player", header) for header in headers))
        if found or whole_name:
            labels["player"] = (found[0],) if found else whole_name
    key = labels.get("player", ())
    if "name" not in labels and len(key) == 1:
        word, role = chooser.word(key[0]), chooser.meanings[key[0]].role
        shown = [at for at in dict.fromkeys([*names, *people]) if at not in key]
        if is_id(word, role):
            shown.sort(key=lambda at: not chooser.is_text(at))
        else:
            shown = [at for at in shown if chooser.word(at).endswith("name")]
        is_code = is_id(word, role) or not chooser.is_text(key[0])
        if is_code or word == "player" or not role:
            labels["name"] = (shown[0],) if shown else whole_name
    if len(key) == 1 and chooser.word(key[0]) == "id" and not labels.get("name"):
        text = [at for at in _text_columns(chooser, described) if at not in key]
        several = [
            at for at in text if len(table.sample[at].values) >= len(table.sample[key[0]].values)
        ]
        labels["name"] = tuple(several) if len(several) == 1 else ()
    chooser.taken.update(
        labels.get("name", ()), (at for at in key if chooser.meanings[at].role != "team")
    )


def stand_in_player(
    chooser: Chooser, labels: Labels, described: set[int], may_number: bool
) -> None:
    """With no usual heading: the one column of text that tells the rows apart, or their numbers."""
    sample = chooser.table.sample
    times = [at for role in ("season", "period") for at in labels.get(role, ())]
    text = _text_columns(chooser, described) or list(labels.get("team", ()))

    def tells_apart(at: int) -> bool:
        filled = ~sample[at].missing & ~sample[at].matches(re.escape(sample[at].header))
        keys = (sample[each].codes[filled] for each in (at, *times))
        return bool(filled.any() and np.mean(repeated(grouped(*keys))) < 0.3)

    distinct = [at for at in text if tells_apart(at)]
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
    return [at for at in unknown if chooser.is_text(at) and sample[at].share(DATE) < 0.5]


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
    games = [
        at for at in chooser.free() if re.fullmatch("(game|match)(id|pk|no)?", chooser.word(at))
    ]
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
    if len(found) > 1:
        headers = chooser.headers(found)
        cause = f"the period column could be any of {quoted(headers)}"
        chooser.ask(cause, (column_flag("period", header) for header in headers))
    elif found:
        labels["period"] = (found[0],)
        chooser.taken.add(found[0])
