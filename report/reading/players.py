"""Who is in a season, and who is the same person in another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from estimators.counts import Floats, Indices
from report.arrays import to_numpy
from report.reading.columns.numbers import rough_numbers
from report.reading.columns.vocabulary import plain
from report.reading.groups import firsts, grouped
from report.reading.limits import check_limit
from report.reading.rows import Rows
from report.season import Texts

# With no id, a name that comes back after longer than this is a namesake's.
LONGEST_ABSENCE = 10


@dataclass(frozen=True)
class Roster:
    """A season's players, in order of appearance."""

    players: Texts
    names: Texts
    people: NDArray[np.int64]


class People:
    """Numbers people as the seasons come, so that no later season changes an earlier number."""

    def __init__(self, data: Rows) -> None:
        count = len(data.player.values)
        self._number, self._next = np.full(count, -1, np.int64), 0
        self._last_seen, self._born = np.full((2, count), np.nan)
        column = data.labels.get("born")
        self._stated = rough_numbers(column) if column else None
        self._states_age = bool(column and plain(column.header) == "age")

    def roster(
        self, files: Sequence[tuple[Rows, Indices]], time: float | None
    ) -> tuple[Roster, list[Indices]]:
        """The season that these rows make, and each row's position in it."""
        codes = np.concatenate([rows.player.codes[at] for rows, at in files])
        position = grouped(codes)
        opening = firsts(position)
        check_limit(files[0][0].table.path, "players in a season", len(opening))
        ends = np.cumsum([len(at) for _, at in files])[:-1]
        own = np.split(opening, np.searchsorted(opening, ends))
        players, names, rows_of = [], [], []
        for (rows, at), new, start in zip(files, own, [0, *ends], strict=True):
            rows_of.append(at[new - start])
            players.append(rows.player[rows_of[-1]].cells())
            names.append(players[-1])
            if "name" in rows.labels:
                name = rows.name[rows_of[-1]]
                blank = to_numpy(pc.binary_length(name.values))[name.codes] == 0
                names[-1] = name.cells()
                names[-1][blank] = players[-1][blank]
        if time is not None and time > 1800:
            self._forget_namesakes(files[0][0], rows_of[0], time)
        codes = codes[opening]
        new = codes[self._number[codes] < 0]
        self._number[new] = self._next + np.arange(len(new))
        self._next += len(new)
        roster = Roster(_joined(players), _joined(names), self._number[codes])
        return roster, np.split(position, ends)

    def _forget_namesakes(self, rows: Rows, at: Indices, year: float) -> None:
        codes = rows.player.codes[at]
        other = year - self._last_seen[codes] > LONGEST_ABSENCE
        self._last_seen[codes] = year
        if self._stated is not None:
            born: Floats = year - self._stated[at] if self._states_age else self._stated[at]
            apart = np.abs(born - self._born[codes])
            # The column is believed only where it fits nearly everyone who returns.
            if np.sum(apart <= 2) >= 3 * np.sum(apart > 2):
                other |= apart > 2
            self._born[codes] = born
        # Where nobody was seen for years, it is the seasons that are missing.
        if other.sum() <= 0.5 * len(codes):
            self._number[codes[other & ~rows.has_id[at]]] = -1


def _joined(texts: list[Texts]) -> Texts:
    return texts[0] if len(texts) == 1 else np.concatenate(texts)
