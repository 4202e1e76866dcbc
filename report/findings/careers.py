"""Every player's seasons together, as columns for the overview's career view."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Floats, Indices
from report.findings.ranking import Ranking

MAX_CAREERS = 50_000
MAX_RECORDS = 250_000


@dataclass(frozen=True)
class Careers:
    """A record is one player's season. Records are in order of player, and then of season."""

    total: int
    """How many players there are. Past the limits, those with the fewest trials are not here."""
    names: list[list[str]]
    """Each player's names, the latest first. Players are in order of their trials, most first."""
    starts: Indices
    """Where each player's records start, and where the last ends."""
    season: Indices
    name: list[int]
    team: list[str]
    rank: Indices
    successes: Floats
    trials: Floats
    estimate: Floats
    lower: Floats
    upper: Floats


def gather_careers(rankings: Sequence[Ranking]) -> Careers:
    """The numbers are those of each season's own ranking, given in time order."""
    _, person = np.unique(np.concatenate([r.season.people for r in rankings]), return_inverse=True)
    trials = np.concatenate([r.season.trials for r in rankings])
    busiest = np.argsort(-np.bincount(person, trials), kind="stable")
    ends = np.cumsum(np.bincount(person)[busiest])
    starts = np.r_[0, ends[ends <= MAX_RECORDS][:MAX_CAREERS]]
    kept = np.argsort(np.argsort(busiest)[person], kind="stable")[: starts[-1]]

    def column(parts: Sequence[Any]) -> NDArray[Any]:
        return np.concatenate(parts)[kept]

    names = column([np.array(r.names, dtype=object) for r in rankings]).tolist()
    teams = [r.season.teams if r.has_teams else np.full(r.count, "", object) for r in rankings]
    return Careers(
        total=len(busiest),
        names=[list(dict.fromkeys(names[a:b][::-1])) for a, b in pairwise(starts.tolist())],
        starts=starts,
        name=[
            list(dict.fromkeys(names[a:b][::-1])).index(n)
            for a, b in pairwise(starts.tolist())
            for n in names[a:b]
        ],
        season=np.repeat(np.arange(len(rankings)), [r.count for r in rankings])[kept],
        team=column(teams).tolist(),
        rank=column([r.ranks for r in rankings]),
        successes=column([r.season.successes for r in rankings]),
        trials=trials[kept],
        estimate=column([r.fit.estimate for r in rankings]),
        lower=column([r.fit.interval[0] for r in rankings]),
        upper=column([r.fit.interval[1] for r in rankings]),
    )
