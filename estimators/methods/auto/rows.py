"""From seasons of records to the rows that the model is fitted to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Counts, Floats, Indices, Record
from estimators.methods.auto.design import Design, Matrix, SizeCurve, stacked
from estimators.methods.auto.far_records import ordinary_records
from estimators.methods.auto.history import Earlier
from estimators.methods.auto.levels import Levels, league_levels, level_of_one_season
from estimators.methods.auto.link import Link, padded
from estimators.methods.auto.pooling import Cells
from estimators.methods.auto.prior_scales import Extent, median_trials, sd_of_ordinary_records

ENOUGH_ROWS, FEWEST_SEASONS = 4000, 3
"""Older seasons stop teaching the model once it has these. They still count for a player."""
MOST_ROWS = 20_000
"""Beyond this, the model is fitted to a sample of the players."""
FEWEST_SAMPLED = 2000
"""A season with fewer players is always taken whole."""


@dataclass(frozen=True)
class Rows:
    """A row for each player in each season, in order of season; or for each cell of players."""

    total: Floats
    trials: Floats
    multiplicity: Floats
    """How many players the row stands for."""
    league_rate: Floats
    """The league's rate in the row's season."""
    matrix: Matrix
    season: Indices
    people: NDArray[np.int64]
    past: Sequence[Earlier] = ()

    @classmethod
    def without_past(cls, design: Design, cells: Cells, level: float) -> "Rows":
        counts, rows = cells.counts, len(cells.counts)
        return cls(
            total=counts.successes,
            trials=counts.trials,
            multiplicity=cells.players,
            league_rate=np.full(rows, level),
            matrix=design.matrix(counts),
            season=np.zeros(rows, np.intp),
            people=np.arange(rows),
        )

    def __len__(self) -> int:
        return len(self.trials)

    def runs(self, length: int) -> Iterator["Rows"]:
        """The same rows, so many at a time."""
        for start in range(0, len(self), length):
            run = slice(start, start + length)
            yield Rows(
                total=self.total[run],
                trials=self.trials[run],
                multiplicity=self.multiplicity[run],
                league_rate=self.league_rate[run],
                matrix=self.matrix[run],
                season=self.season[run],
                people=self.people[run],
                past=[season.among(run) for season in self.past],
            )


@dataclass(frozen=True)
class Window:
    """The seasons that one fit looks at. The last is the one that is estimated."""

    seasons: Sequence[Record]
    records: Sequence[Counts]
    """With difficulty, the rates on the league's mix and the trials that they are worth."""
    link: Link
    times: Floats
    """In usual steps between seasons."""
    levels: Levels
    cells: Cells
    """The last season's players."""
    design: Design
    extents: Sequence[Extent]
    """For each season."""

    @classmethod
    def of(cls, seasons: Sequence[Record], records: Sequence[Counts]) -> "Window":
        link = max(map(Link.of, records), key=lambda link: link.unit)
        times = np.array([season.time for season in seasons], dtype=np.float64)
        if len(times) > 1:
            times /= np.median(np.diff(times))
        dispersion = records[-1].known_dispersion or guess_dispersion(records[-1])
        if len(seasons) == 1:
            levels = level_of_one_season(link, records[0], dispersion)
        else:
            ordinary = ordinary_records(link, seasons, records, dispersion)
            levels = league_levels(link, records[-1], ordinary, times, dispersion)
        if len(seasons) == 1 and seasons[0].attempts is None:
            cells = Cells.pooled(records[0])
        else:
            cells = Cells.apart(seasons[-1].counts)
        design = Design.of(cells, records)
        extents = [Extent.of(padded(link, each, dispersion)) for each in records]
        return cls(seasons, records, link, times, levels, cells, design, extents)

    @property
    def level(self) -> float:
        """The league's rate in the last season."""
        return float(self.levels.rates[-1])

    def last_rows(self) -> Rows:
        """The rows that are estimated."""
        return self._rows(len(self.seasons) - 1, share=1.0)

    def training_rows(self) -> Rows:
        """The rows that the hyperparameters are learnt from."""
        sizes = np.cumsum([len(season.counts) for season in reversed(self.seasons)])
        enough = int(np.count_nonzero(sizes <= ENOUGH_ROWS))
        used = min(max(enough, FEWEST_SEASONS), len(sizes))
        return self._rows(len(sizes) - used, share=MOST_ROWS / sizes[used - 1])

    def _rows(self, first: int, share: float) -> Rows:
        """The seasons from `first` on, with the same share of the players in each."""
        if self.cells.is_pooled:
            return Rows.without_past(self.design, self.cells, self.level)
        last = len(self.seasons) - 1
        parts = [self._season_rows(at, share) for at in range(first, last + 1)]
        season = np.concatenate([part.season for part in parts])
        people = np.concatenate([part.people for part in parts])
        return Rows(
            total=np.concatenate([part.total for part in parts]),
            trials=np.concatenate([part.trials for part in parts]),
            multiplicity=np.ones(len(people)),
            league_rate=self.levels.rates[season],
            matrix=stacked([part.matrix for part in parts]),
            season=season,
            people=people,
            past=[self._earlier(at, people, season) for at in range(last)],
        )

    def _season_rows(self, at: int, share: float) -> Rows:
        counts, people = self.seasons[at].counts, self.seasons[at].people
        if people is None:
            people = np.arange(len(counts))
        is_last = at == len(self.seasons) - 1
        curve = None if is_last else SizeCurve.of(Cells.apart(counts))
        kept = _sample(people, share)
        if len(kept) < len(counts):
            counts = counts[kept]
        return Rows(
            total=self.records[at].successes[kept],
            trials=self.records[at].trials[kept],
            multiplicity=np.ones(len(kept)),
            league_rate=np.full(len(kept), self.levels.rates[at]),
            matrix=self.design.matrix(counts, curve),
            season=np.full(len(kept), at),
            people=people[kept],
        )

    def _earlier(self, at: int, people: NDArray[np.int64], season: Indices) -> Earlier:
        """Season `at`, as the past of the later rows."""
        start = int(np.searchsorted(season, at, side="right"))
        who, found = self.seasons[at].find(people[start:])
        record, link = self.records[at], self.link
        then, now = self.levels.rates[at], self.levels.rates[season[start:][who]]
        # To first order, a record keeps its distance from the league, and its noise, on the link.
        restated = now + (record.rate[found] - then) * link.slope(now) / link.slope(then)
        rate, trials = np.zeros((2, len(season) - start))
        rate[who] = np.clip(restated, *link.family.bounds)
        trials[who] = record.trials[found] * link.noise(now) / link.noise(then)
        return Earlier(start, rate, trials, self.times[at + 1] - self.times[at])


def guess_dispersion(counts: Counts) -> float:
    """That of Poisson counts. For means, the φ at which noise alone would explain the records."""
    if counts.family.discrete:
        return 1.0
    return float(sd_of_ordinary_records(counts) ** 2 * median_trials(counts))


def _sample(people: NDArray[np.int64], share: float) -> Indices:
    """The positions of about this share of the people, who are the same in every season."""
    # Multiples of the golden ratio spread any run of numbers evenly over [0, 1).
    draw = people % 2**31 * (5**0.5 - 1) / 2 % 1
    return np.flatnonzero(draw < max(share, FEWEST_SAMPLED / len(people)))
