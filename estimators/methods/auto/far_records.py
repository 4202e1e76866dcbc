"""Records so far out that they must not shape the league's level, or a player's past."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Counts, Floats, Record
from estimators.methods.auto.link import Link, league_rate, padded
from estimators.methods.auto.prior_scales import FAR, SDS_PER_MAD


@dataclass(frozen=True)
class FarRecords:
    """Each list has an array for each season, with a value for each of its players."""

    people: Sequence[NDArray[np.int64]]
    distances: Sequence[Floats]
    """From the season's median, in standard deviations."""

    @classmethod
    def of(
        cls, link: Link, seasons: Sequence[Record], records: Sequence[Counts], dispersion: float
    ) -> "FarRecords":
        people = [np.asarray(season.people) for season in seasons]
        return cls(people, [_distances(link, each, dispersion) for each in records])

    def without_far_players(self, records: Sequence[Counts]) -> Sequence[Counts]:
        """Each season's records, less those of anyone who is far out in any of the seasons.

        One outbreak can treble a league's rate, though nobody else's has moved. The same people are
        left out of every season, since otherwise their coming and going would look like a change.
        """
        far_people = self._people_beyond(FAR)
        kept = [np.flatnonzero(~np.isin(each, far_people)) for each in self.people]
        if len(far_people) == 0 or min(map(len, kept)) == 0:
            return records
        return [record[rows] for record, rows in zip(records, kept, strict=True)]

    def is_one_off(self) -> list[NDArray[np.bool_]]:
        """Whether each record is far out, while the player's others are not even half as far."""
        people, seasons = np.unique(self._people_beyond(FAR / 2), return_counts=True)
        return [
            (distances > FAR) & np.isin(own, people[seasons == 1])
            for own, distances in zip(self.people, self.distances, strict=True)
        ]

    def _people_beyond(self, distance: float) -> NDArray[np.int64]:
        """Each person, once for each such record."""
        return np.concatenate(self.people)[np.concatenate(self.distances) > distance]


def _distances(link: Link, counts: Counts, dispersion: float) -> Floats:
    """On the link's scale. The variance is the league's, by its median, plus the record's noise."""
    records = padded(link, counts, dispersion)
    linked = link.family.link(records.rate) / link.unit
    noise = dispersion * link.noise(league_rate(counts)) / records.trials
    distance = np.abs(linked - np.median(linked))
    return np.asarray(distance / np.sqrt((SDS_PER_MAD * np.median(distance)) ** 2 + noise))
