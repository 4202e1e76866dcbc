"""Which players the user means: by --team, by --player, or as the two that are compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from estimators.counts import Indices
from report.errors import UserError, quoted
from report.fitting.names import matches, suggestions
from report.season import Input, Season


@dataclass(frozen=True)
class Choice:
    teams: list[str]
    """As the data spells them."""
    people: list[int]

    @classmethod
    def of(
        cls, seasons: Sequence[Season], teams: Sequence[str], players: Sequence[str], read: Input
    ) -> "Choice":
        found = [_find_team(typed, seasons) for typed in teams]
        return cls(found, [_find_person(typed, seasons, read) for typed in players])

    def positions(self, season: Season) -> Indices:
        chosen = np.isin(season.people, self.people)
        for team in self.teams:
            chosen[season.rosters.get(team, [])] = True
        return np.flatnonzero(chosen)


def find_player(typed: str, season: Season, read: Input) -> int:
    """The position of the one player in this season whom the name fits."""
    return int(np.argmax(season.people == _find_person(typed, [season], read)))


def _find_person(typed: str, seasons: Sequence[Season], read: Input) -> int:
    """The one person in these seasons whom the name fits. Otherwise, ask."""
    people, keys, names, teams = _everyone(seasons)
    found = {people[at]: at for at in matches(typed, keys, names)}
    if len(found) == 1:
        return next(iter(found))
    if found:
        described = (_describe(keys[at], names[at], teams[at]) for at in list(found.values())[:10])
        raise UserError(
            f"{typed!r} fits {len(found):,} {read.words['players']}: {'; '.join(described)}"
            f"{'; and more' if len(found) > 10 else ''}. Which one? Give what is in quotes."
        )
    where = f" in season {seasons[0].name}" if len(seasons) == 1 and seasons[0].name else ""
    hint = _why_absent(typed, seasons, read) or suggestions(typed, names)
    raise UserError(f"There is no {read.words['player']} {typed!r}{where}.{hint}")


def _everyone(seasons: Sequence[Season]) -> tuple[list[int], list[str], list[str], list[str]]:
    """People, their keys, names and teams. A person is listed once for each season."""
    people, keys, names = [], [], []
    teams: list[str] = []
    for season in seasons:
        people += season.people.tolist()
        keys += season.players.tolist()
        names += season.names.tolist()
        teams += [""] * len(season.players) if season.teams is None else season.teams.tolist()
    return people, keys, names, teams


def _describe(key: str, name: str, team: str) -> str:
    known_by = [each for each in (name, team) if each and each not in key]
    return f"{key!r} ({', '.join(known_by)})" if known_by else repr(key)


def _why_absent(typed: str, seasons: Sequence[Season], read: Input) -> str:
    for season in seasons:
        for omission in (each for each in season.omissions if each.stage == "fit"):
            if found := matches(typed, omission.items, omission.items):
                name, attempts = omission.items[found[0]], read.words["attempts"]
                return f" {name!r} is left out of the fit, for having too few {attempts}."
    searched = {season.name for season in seasons}
    for season in reversed([each for each in read.known if each.name not in searched]):
        whole = season.whole()
        if found := matches(typed, whole.players.tolist(), whole.names.tolist()):
            name = whole.names[found[0]]
            return f" {name!r} is in season {season.name}: add --season {season.name}."
    return ""


def _find_team(typed: str, seasons: Sequence[Season]) -> str:
    teams = sorted({team for season in seasons for team in season.rosters if team})
    if not teams:
        raise UserError("--team needs a column of teams. Name it with --column team=HEADER.")
    found = [teams[at] for at in matches(typed, teams, teams)]
    if len(found) > 1:
        raise UserError(f"{typed!r} fits {len(found):,} teams: {quoted(found)}. Which one?")
    if not found:
        hint = suggestions(typed, teams) or f" There are {quoted(teams, 40)}."
        raise UserError(f"There is no team {typed!r}.{hint}")
    return found[0]
