"""Add one season's rows up into one record per player."""

from dataclasses import dataclass

import numpy as np

from estimators.counts import Floats, Indices
from report.reading.counts import Half
from report.reading.covariates import Covariate
from report.reading.limits import check_limit
from report.reading.repeats import resolve_repeats
from report.reading.rows import Rows
from report.season import Mask, Reason, Texts


@dataclass(frozen=True)
class Record:
    """Per player. Where trials are unknown, `successes` is the rate and `trials` is 1 or 0."""

    successes: Floats
    trials: Floats
    trials_known: bool


@dataclass(frozen=True)
class Roster:
    """A season's players in order of appearance, and the rows that count for them."""

    rows: Rows
    counted: Indices
    player_of: Indices
    players: Texts
    names: Texts
    dropped: dict[Reason, Indices]

    def record(self, half: Half, among: Mask | bool = True) -> Record:
        successes, trials = half.successes[self.counted], half.trials[self.counted]
        return Record(self._sum(successes * among), self._sum(trials * among), half.trials_known)

    def rounded(self, half: Half | None) -> int:
        return int(half.rounded[self.counted].sum()) if half and half.rounded is not None else 0

    def covariates(self, among: Mask | bool) -> Floats | None:
        """Each covariate's mean over a player's first-half trials, with categories as shares."""
        if not self.rows.covariates:
            return None
        weight = self.rows.counts.trials[self.counted] * among
        columns = [self._sum(x * weight) for c in self.rows.covariates for x in self._expand(c)]
        return np.column_stack(columns) / np.maximum(self._sum(weight), 1)[:, None]

    def _expand(self, covariate: Covariate) -> list[Floats]:
        values = covariate.values[self.counted]
        if not covariate.categorical:
            return [values]
        return [(values == level).astype(np.float64) for level in np.unique(values)]

    def _sum(self, values: Floats) -> Floats:
        return np.bincount(self.player_of, values).astype(np.float64)


def read_roster(rows: Rows, season: Indices) -> Roster:
    """Raises for the season's first faulty line."""
    faulty = [(season[f.rows[season].argmax()], f) for f in rows.faults if f.rows[season].any()]
    if faulty:
        row, fault = min(faulty, key=lambda pair: pair[0])
        raise rows.error(row, fault.cause(row))
    counted, dropped = resolve_repeats(rows, season)
    player = rows.columns["player"]
    _, first, index = np.unique(player.codes[counted], return_index=True, return_inverse=True)
    check_limit(rows.table.path, "players in a season", len(first))
    order = np.argsort(first)
    opening_rows = counted[first[order]]
    players = names = player.cells(opening_rows)
    player_of = np.argsort(order)[index]
    if name := rows.columns.get("name"):
        # A "name" that changes between one player's rows names something else, such as the event.
        steady = np.array_equal(name.codes[counted], name.codes[opening_rows][player_of])
        if steady or "id" in rows.columns or not name.guessed:
            names = name.cells(opening_rows)
            names = np.where(names == "", players, names)
    return Roster(rows, counted, player_of, players, names, dropped)
