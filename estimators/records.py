"""A season as the estimators see it when they are given more than one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Counts, Indices


@dataclass(frozen=True, eq=False)
class Attempts:
    """A row per attempt."""

    player: Indices
    """The position of the attempt's player in his season's counts."""
    success: NDArray[Any]
    difficulty: Mapping[str, NDArray[Any]]
    """Columns by name. Numbers get a smooth curve, and anything else is a category."""


@dataclass(frozen=True, eq=False)
class Record:
    """One season's counts, with who the players are and when it was."""

    counts: Counts
    people: NDArray[np.int64] | None = None
    """A number per player, the same for the same person in every season."""
    time: float = 0.0
    attempts: Attempts | None = None

    def find(self, people: NDArray[np.int64] | None) -> tuple[Indices, Indices]:
        """Which of these people played this season: their places there, and their places here."""
        if people is None or self.people is None:
            raise ValueError("seasons can be matched only if each one says who its players are")
        here = self._order[np.searchsorted(self.people[self._order][:-1], people)]
        (there,) = np.nonzero(self.people[here] == people)
        return there, here[there]

    @cached_property
    def _order(self) -> Indices:
        return np.argsort(np.asarray(self.people))
