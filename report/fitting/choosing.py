"""Which players the user means: by --team, by --player, or as the two that are compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from estimators.counts import Indices
from report.errors import UserError, quoted
from report.fitting.league_table import records
from report.fitting.names import matches, suggestions
from report.reading.season import Input, Season

_MOST_LISTED = 10


@dataclass(frozen=True)
class Choice:
    """The teams and the people whose rows are shown."""

    teams: list[str]
    """As the data spells them."""
    people: list[int]

    @classmethod
    def of(
        cls, seasons: Sequence[Season], teams: Sequence[str], players: Sequence[str], read: Input
    ) -> "Choice":
        found = [_find_team(typed, seasons) for typed in teams]
        people = [find_player(typed, seasons, read) for typed in players]
        return cls(found, [int(season.people[at]) for season, at in people])

    def positions(self, season: Season) -> Indices:
        """Of the chosen people in this season, and of all who played for the chosen teams."""
        chosen = np.isin(season.people, self.people)
        for team in self.teams:
            chosen[season.rosters.get(team, [])] = True
        return np.flatnonzero(chosen)


def find_player(
    typed: str, seasons: Sequence[Season], read: Input, prefer_latest: bool = False
) -> tuple[Season, int]:
    """Find the one person whom a name fits. Return the last season played, and the position in it.

    With `prefer_latest`, a name that fits several means the one who is in the last season.
    """
    tables = [
        records(season).assign(person=season.people, season=number)
        for number, season in enumerate(seasons)
    ]
    everyone = pd.concat(tables).drop_duplicates(["person", "name"], keep="last")
    names = everyone["name"].tolist()
    found = everyone.iloc[matches(typed, everyone["player"].tolist(), names)]
    found = found.drop_duplicates("person", keep="last")
    in_latest = found[found["season"] == len(seasons) - 1]
    if prefer_latest and len(in_latest):
        found = in_latest
    if len(found) > 1:
        raise UserError(_which_one(typed, found, read.words["players"]))
    if len(found) == 0:
        where = f" in season {seasons[0].name}" if len(seasons) == 1 and seasons[0].name else ""
        hint = _why_absent(typed, seasons, read) or suggestions(typed, names)
        raise UserError(f"There is no {read.words['player']} {typed!r}{where}.{hint}")
    person = found["person"].iloc[0]
    last = next(season for season in reversed(seasons) if person in season.people)
    return last, int(np.argmax(last.people == person))


def _which_one(typed: str, found: pd.DataFrame, players: str) -> str:
    listed = found.head(_MOST_LISTED).reindex(columns=["player", "name", "team"]).fillna("")
    described = [_describe(*each) for each in listed.itertuples(index=False)]
    if len(found) > _MOST_LISTED:
        described.append("and more")
    return (
        f"{typed!r} fits {len(found):,} {players}: {'; '.join(described)}. "
        "Which one? Give what is in quotes."
    )


def _describe(key: str, name: str, team: str) -> str:
    known_by = [each for each in (name, team) if each and each not in key]
    return f"{key!r} ({', '.join(known_by)})" if known_by else repr(key)


def _why_absent(typed: str, seasons: Sequence[Season], read: Input) -> str:
    """A sentence on a player who is in the data but not in these seasons' fits, if there is one."""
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
