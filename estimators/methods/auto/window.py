"""The seasons that one fit looks at, on a common footing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Floats, Indices
from estimators.methods.auto.difficulty import Difficulty, fit_difficulty
from estimators.methods.auto.level import Levels, league_levels
from estimators.methods.auto.memory import Earlier
from estimators.records import Record

WINDOW = 8
"""No season further back than this many is looked at."""


@dataclass(frozen=True)
class Window:
    """The last season is the one that is estimated."""

    seasons: Sequence[Record]
    rates: Sequence[Floats]
    trials: Sequence[Floats]
    """With difficulty, the rates on the league's mix and the trials that they are worth."""
    times: Floats
    """In usual steps between seasons."""
    levels: Levels
    difficulty: Difficulty | None

    def past(self, people: NDArray[np.int64], season: Indices) -> list[Earlier]:
        """The earlier records of these people, who are listed in order of season."""
        level = self.levels.rate
        unit = level * (1 - level)
        found = []
        for at, record in enumerate(self.seasons[:-1]):
            start = int(np.searchsorted(season, at, side="right"))
            target = season[start:]
            who, rows = record.find(people[start:])
            # To first order this keeps his distance from the league the same in log odds.
            stretch = unit[target[who]] / unit[at]
            rate, trials = np.zeros((2, len(target)))
            rate[who] = level[target[who]] + stretch * (self.rates[at][rows] - level[at])
            trials[who] = self.trials[at][rows] / stretch
            found.append(Earlier(start, rate, trials, self.times[at + 1] - self.times[at]))
        return found


def open_window(seasons: Sequence[Record]) -> Window:
    """Take the last seasons, allow for difficulty, and find the league's level in each."""
    seasons = seasons[-WINDOW - 1 :]
    last = seasons[-1]
    if (np.diff([season.time for season in seasons]) <= 0).any():
        raise ValueError("each season's time must be later than that of the one before it")
    difficulty, records = None, [(s.counts.rate, s.counts.trials) for s in seasons]
    if last.attempts is not None:
        attempts = [season.attempts for season in seasons if season.attempts is not None]
        if len(attempts) < len(seasons):
            raise ValueError("with difficulty, every earlier season needs its attempts too")
        difficulty, records = fit_difficulty(attempts)
    if not any(len(season.find(last.people)[0]) for season in reversed(seasons[:-1])):
        # Seasons with no player in common are other leagues.
        seasons, records = seasons[-1:], records[-1:]

    times = np.array([season.time for season in seasons], dtype=np.float64)
    times /= np.median(np.diff(times)) if len(times) > 1 else 1
    rates, trials = zip(*records, strict=True)
    tried = np.array([season.counts.trials.sum() for season in seasons])
    made = np.array([rate @ s.counts.trials for rate, s in zip(rates, seasons, strict=True)])
    levels = league_levels(np.clip(made, 0, tried), tried, np.append(times, times[-1] + 1))
    return Window(seasons, rates, trials, times, levels, difficulty)
