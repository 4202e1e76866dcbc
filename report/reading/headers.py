"""Decide which column plays which role, and never guess between two."""

import re
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches

from report.errors import UserError, did_you_mean, quoted
from report.reading.table import Table

# Headers are compared in lower case, without punctuation, and with % spelled pct.
LABELS = {
    "id": "playerid golferid kickerid batterid athleteid personid mlbamid playeradditional",
    "player": "player playername name fullname golfer kicker batter hitter shooter athlete "
    "golfername kickername kickerplayername battername",
    "season": "season year yearid seasonid",
    "period": "period half month week wk date gamedate",
    "team": "team tm teamid club posteam",
    "simulated": "simulated",
}
# Successes, trials and rate, by statistic. The first row goes with any other.
STATISTICS = [
    (
        "successes success made makes shotmade shotmadeflag converted",
        "trials attempts att attempted tries n",
        "rate x pct percent percentage pctmade madepct makepct successrate successpct",
    ),
    ("puttsmade puttsholed holed", "putts puttsattempted puttattempts", "puttpct"),
    ("fairwayshit", "possiblefairways fairways", "fairwaypct fairwaypercentage"),
    ("greenshit gir", "holes holesplayed", "girpct"),
    ("h hits", "ab atbats", "avg ba battingaverage"),
    ("ft ftm ftmade freethrowsmade", "fta ftatt freethrowsattempted", "ftpct"),
    ("fg fgm fgmade fieldgoalsmade", "fga fgatt fieldgoalsattempted", "fgpct"),
    ("3p 3pm fg3 fg3m", "3pa fg3a", "3ppct fg3pct"),
    ("2p 2pm fg2 fg2m", "2pa fg2a", "2ppct fg2pct"),
]
COUNT_ROLES = ("successes", "trials", "rate")
HALVES = {"": ("", "train", "firsthalf", "1sthalf"), "test_": ("test", "secondhalf", "2ndhalf")}

_SYNONYMS = {word: (role, 0) for role, words in LABELS.items() for word in words.split()} | {
    spelling: (half + role, family)
    for family, statistic in enumerate(STATISTICS)
    for role, words in zip(COUNT_ROLES, statistic, strict=True)
    for word in words.split()
    for half, marks in HALVES.items()
    for mark in marks
    for spelling in (mark + word, word + mark)
}


def plain(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.casefold().replace("%", "pct"))


def recogniser(named: Iterable[str]) -> Callable[[str], bool]:
    """A test for cells that look like headers: the usual ones, and those that the user named."""
    extra = {plain(header) for header in named} - {""}
    return lambda cell: plain(cell) in _SYNONYMS or plain(cell) in extra


def find_header(table: Table, header: str) -> int | None:
    """The position of a column that the user named: exactly, or else loosely."""
    exact = [at for at, h in enumerate(table.headers) if h == header]
    found = exact or [at for at, h in enumerate(table.headers) if plain(h) == plain(header) != ""]
    if len(found) > 1:
        raise UserError(f"{_where(table)}: {len(found)} columns are headed {header!r}. Rename one.")
    return found[0] if found else None


def require_header(table: Table, header: str) -> int:
    position = find_header(table, header)
    if position is None:
        hint = did_you_mean(header, table.headers) or f" It has {quoted(table.headers)}."
        raise UserError(f"{_where(table)}: no column is headed {header!r}.{hint}")
    return position


def assign_roles(table: Table, named: Mapping[str, str]) -> dict[str, int]:
    """Column positions by role. `id` is there as well when the player column holds ids."""
    roles = {role: require_header(table, header) for role, header in named.items()}
    if len(set(roles.values())) < len(roles) and roles.get("player") != roles.get("name", -1):
        raise UserError(f"{_where(table)}: --column gives one column two roles.")

    def offers(role: str) -> list[int]:
        found = [at for at, h in enumerate(table.headers) if _meaning(h)[0] == role]
        return [at for at in found if at not in roles.values()]

    def settle(role: str, found: list[int]) -> None:
        spelled = [at for at in found if plain(table.headers[at]) == plain(role)]
        if role not in roles and found:
            roles[role] = _only(table, role, spelled or found)

    _assign_player(table, roles, offers, settle)
    for half in HALVES:
        counts = [half + role for role in COUNT_ROLES]
        for role in counts:
            # Counts win over a rate, which is rounded.
            if role.endswith("rate") and counts[0] in roles and counts[1] in roles:
                continue
            if role.endswith("successes") and counts[2] in named:
                continue
            settle(role, _same_statistic(table, offers(role), roles))
    settle("season", offers("season"))
    if not any(role.startswith("test_") for role in roles):
        settle("period", offers("period"))
    return roles | {role: found[0] for role in ("team", "simulated") if (found := offers(role))}


def _assign_player(
    table: Table,
    roles: dict[str, int],
    offers: Callable[[str], list[int]],
    settle: Callable[[str, list[int]], None],
) -> None:
    plain_headers = [plain(header) for header in table.headers]
    if "player" not in roles:
        settle("player", offers("id"))
        # Beside a column headed "player", a bare "id" may number the rows instead.
        if "id" in plain_headers and "player" not in plain_headers:
            settle("player", [plain_headers.index("id")])
        names = offers("player")
        if [plain_headers[at] for at in names].count("name") < len(names):
            names = [at for at in names if plain_headers[at] != "name"]
        settle("player", names)
    if "player" not in roles:
        raise missing_role(table, "player", roles)
    header = plain_headers[roles["player"]]
    if header == "id" or _meaning(header)[0] == "id":
        roles["id"] = roles["player"]
    # Beside a golfer, a column headed "name" may well be the tournament's.
    if "id" in roles:
        settle("name", offers("player"))
    elif header == "player" or _meaning(header)[0] is None:
        settle("name", [at for at in offers("player") if plain_headers[at].endswith("name")])


def usual_role(header: str) -> str:
    return _meaning(header)[0] or ""


def _meaning(header: str) -> tuple[str | None, int]:
    return _SYNONYMS.get(plain(header), (None, 0))


def _same_statistic(table: Table, found: list[int], roles: Mapping[str, int]) -> list[int]:
    """Keep the candidates that can go with the columns already chosen: FTA with FT, not FGA."""
    chosen = {_meaning(table.headers[at])[1] for at in roles.values()} - {0}
    return [at for at in found if not chosen or _meaning(table.headers[at])[1] in {0, *chosen}]


def _only(table: Table, role: str, found: list[int]) -> int:
    if len(found) > 1:
        headers = [table.headers[at] for at in found]
        way_out = " or ".join(flag(role, header) for header in headers)
        raise UserError(
            f"{_where(table)}: the {role} column could be any of {quoted(headers)}. "
            + (f"Settle it with {way_out}." if len(set(headers)) > 1 else "Rename one.")
        )
    return found[0]


def flag(role: str, header: str) -> str:
    pair = f"{role}={header}"
    return f"--column {pair}" if re.fullmatch(r"[\w=.%-]+", pair) else f'--column "{pair}"'


def near_miss(table: Table, role: str, roles: Mapping[str, int], cutoff: float = 0.8) -> str | None:
    """An unused header that looks like a misspelling of this role."""
    words = [word for word, meaning in _SYNONYMS.items() if meaning[0] == role and len(word) > 4]
    for at, header in enumerate(table.headers):
        unused = at not in roles.values() and _meaning(header)[0] is None
        if unused and get_close_matches(plain(header), words, n=1, cutoff=cutoff):
            return header
    return None


def missing_role(table: Table, role: str, roles: Mapping[str, int]) -> UserError:
    if header := near_miss(table, role, roles):
        way_out = f"Did you mean {header!r}? Then give {flag(role, header)}."
    else:
        way_out = f"It has {quoted(table.headers)}. Add one, or give {flag(role, 'HEADER')}."
    what = "the players" if role == "player" else role
    return UserError(f"{_where(table)}: no column holds {what}. {way_out}")


def _where(table: Table) -> str:
    return f"{table.path}, line {table.header_line}" if table.header_line else str(table.path)
