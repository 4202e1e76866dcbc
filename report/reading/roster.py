"""List who played in each season, and decide who is the same person from season to season.

An entrant is one player in one season. Entrants are numbered season by season, so that each
season's entrants are one stretch of the roster.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from estimators.counts import Floats, Indices
from report.reading.apply import is_age
from report.reading.cells import row_texts
from report.reading.rows import Rows
from report.reading.season import Mask, Texts

# With no id, a name that comes back after more years than this is a namesake's.
LONGEST_ABSENCE = 10
# An age or a year of birth may be off by this many years and still be the same person's.
_BIRTH_SLACK = 2


@dataclass(frozen=True)
class Roster:
    """The entrants of all seasons, in time order."""

    players: Texts
    names: Texts
    people: NDArray[np.int64]
    """A number for each entrant, which is the same for one person in every season."""
    starts: Indices
    """Where each season's entrants start, and then where the last season's end."""

    def of(self, season: int) -> slice:
        """Return the stretch that holds the entrants of the season at this place in time."""
        return slice(int(self.starts[season]), int(self.starts[season + 1]))


def enrol(files: Sequence[Rows], failed: Collection[int]) -> tuple[Roster, list[pd.DataFrame]]:
    """Make the roster, and number each file's rows by it.

    Parameters
    ----------
    files : sequence of Rows
        The data, and then any second half.
    failed : collection of int
        The places in time of the seasons that cannot be read. They get no entrants.

    Returns
    -------
    Roster
    list of DataFrame
        Each file's rows, sorted by `season`, which is now a place in time. `player` is now the
        entrant's position in the roster.
    """
    data = files[0]
    places = {name: place for place, name in enumerate(data.timeline) if place not in failed}
    frames = [_sorted_by_season(rows, places) for rows in files]
    keys = pd.concat([frame[["season", "player"]] for frame in frames], ignore_index=True)
    # A second file may bring new entrants to any season, and they follow that season's others.
    keys = keys.sort_values("season", kind="stable") if len(files) > 1 else keys
    entrant = keys.groupby(["season", "player"], sort=False).ngroup().sort_index().to_numpy()
    by_file: list[Any] = np.split(entrant, [len(frames[0])])

    first_rows = map(_first_rows, files, frames, by_file)
    entrants = pd.concat(first_rows).drop_duplicates("entrant").sort_values("entrant")
    players = names = np.asarray(data.players.take(entrants.player.to_numpy()))
    if "name" in entrants:
        names = np.where(entrants["name"].fillna("") == "", players, entrants["name"])
    starts = np.searchsorted(entrants.season, np.arange(len(data.timeline) + 1))
    roster = Roster(players, names, _people(data, entrants, starts), starts)
    return roster, [frame.assign(player=own) for frame, own in zip(frames, by_file, strict=False)]


def _sorted_by_season(rows: Rows, places: Mapping[str | None, int]) -> pd.DataFrame:
    """Return the rows of the seasons that have a place, with that place as their `season`."""
    frame = rows.with_parts()
    place = np.array([places.get(name, -1) for name in rows.seasons], np.int16)[frame.season]
    frame = frame.assign(season=place)
    if place.min() < 0:
        frame = frame[frame.season >= 0]
    is_sorted = frame.season.is_monotonic_increasing
    return frame if is_sorted else frame.sort_values("season", kind="stable")


def _first_rows(rows: Rows, frame: pd.DataFrame, entrant: Indices) -> pd.DataFrame:
    """Return what each entrant's first row in one file says of who the player is."""
    first = frame.filter(["season", "player", "has_id", "born"]).assign(entrant=entrant)
    first = first.drop_duplicates("entrant")
    if "name" in rows.reading.labels or rows.reading.namesakes is not None:
        first["name"] = np.asarray(row_texts(rows.names.iloc[first.index]))
    return first


def _people(data: Rows, entrants: pd.DataFrame, starts: Indices) -> NDArray[np.int64]:
    """Number people as the seasons come, so that no later season changes an earlier number."""
    players, has_id = entrants.player.to_numpy(), entrants.has_id.to_numpy()
    births = np.asarray(entrants.get("born", np.full(len(entrants), np.nan)))
    are_ages = is_age(data.reading.heading("born"))
    person = np.full(len(data.players), -1, np.int64)
    last_seen, last_born = np.full((2, len(person)), np.nan)
    people = np.empty(len(entrants), np.int64)
    count = 0
    for year, (start, end) in zip(data.timeline.values(), pairwise(starts), strict=True):
        who = players[start:end]
        if len(who) and year is not None and year > 1800:
            born = births[start:end] + (year if are_ages else 0)
            namesake = _is_namesake(year - last_seen[who], np.abs(born - last_born[who]))
            person[who[namesake & ~has_id[start:end]]] = -1
            last_seen[who], last_born[who] = year, born
        new = who[person[who] < 0]
        person[new] = count + np.arange(len(new))
        count += len(new)
        people[start:end] = person[who]
    return people


def _is_namesake(years_away: Floats, births_apart: Floats) -> Mask:
    """Say which of a season's players only share a name with someone who played before."""
    namesake = years_away > LONGEST_ABSENCE
    same_birth = births_apart <= _BIRTH_SLACK
    other_birth = births_apart > _BIRTH_SLACK
    # The births are believed only where they fit nearly everyone who returns.
    if same_birth.sum() >= 3 * other_birth.sum():
        namesake |= other_birth
    # Where most were not seen for years, it is the seasons that are missing.
    return namesake & bool(namesake.mean() <= 0.5)
