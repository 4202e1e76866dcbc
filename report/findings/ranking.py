"""Who is best: the players in order of estimate, and how sure that order is."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from estimators import Fit
from estimators.counts import Floats, Indices
from estimators.evaluation.standouts import within_reach
from report.fitting import League, league_ranks
from report.season import Mask, Season

VERY_LIKELY = 0.95
MAX_TABLE_ROWS = 2_000
TOP_ROWS, BOTTOM_ROWS = 10, 3
# A regular has this share of the trials of a busy player, one at the 90th percentile.
_REGULAR_SHARE = 0.25


@dataclass(frozen=True)
class Entry:
    """One player's line. A number that does not apply is NaN."""

    at: int
    """The position in the season's arrays."""
    rank: int
    name: str
    team: str | None
    successes: float
    trials: float
    raw: float
    estimate: float
    lower: float
    upper: float
    above_average: float
    held_out: float
    expected: float
    over_expected: float
    next_lower: float
    next_upper: float
    side: int
    """+1 if very likely above the league's rate, −1 if very likely below it, and otherwise 0."""

    @property
    def below_average(self) -> float:
        return 1 - self.above_average


@dataclass(frozen=True, eq=False)
class Ranking:
    season: Season
    fit: Fit
    better: Literal["higher", "lower"] | None = None
    """Rank 1 is the highest estimate, unless lower is better."""
    next_attempts: int | None = None

    @property
    def count(self) -> int:
        return len(self.season.players)

    @property
    def average(self) -> float:
        return self.fit.average

    @property
    def has_teams(self) -> bool:
        return self.season.teams is not None

    @property
    def has_difficulty(self) -> bool:
        return self.fit.expected is not None

    @property
    def has_history(self) -> bool:
        """Whether earlier seasons got any weight. They get none if they would mislead."""
        return self.fit.moved is not None and bool(self.fit.moved.earlier.any())

    @cached_property
    def ranks(self) -> Indices:
        return league_ranks(self.fit.estimate, self.better)

    @cached_property
    def order(self) -> Indices:
        return np.argsort(self.ranks, kind="stable")

    @cached_property
    def names(self) -> list[str]:
        """Namesakes are told apart by their ids."""
        namesakes = Counter(self.season.names)
        return [
            str(own if namesakes[own] == 1 else key if own in key else f"{own} ({key})")
            for own, key in zip(self.season.names, self.season.players, strict=True)
        ]

    @cached_property
    def sides(self) -> Indices:
        if self.all_equal or self.average in (0, 1):
            return np.zeros(self.count, np.intp)
        above = self.fit.above_average
        return (above >= VERY_LIKELY).astype(np.intp) - (1 - above >= VERY_LIKELY)

    @property
    def regular_trials(self) -> float:
        return float(np.ceil(_REGULAR_SHARE * np.quantile(self.season.trials, 0.9)))

    @cached_property
    def regulars(self) -> Mask:
        return self.season.trials >= self.regular_trials

    @cached_property
    def table(self) -> list[Entry]:
        return self.entries(self.order[:MAX_TABLE_ROWS])

    @cached_property
    def top(self) -> list[Entry]:
        return self.entries(self.order[:TOP_ROWS])

    @cached_property
    def bottom(self) -> list[Entry]:
        """The last few regulars who are not in `top`. Short records would only fill the chart."""
        rest = self.order[len(self.top) :]
        return self.entries(rest[self.regulars[rest]][-BOTTOM_ROWS:])

    @property
    def sharing_lead(self) -> int:
        return int(np.count_nonzero(self.ranks == 1))

    @property
    def all_equal(self) -> bool:
        """Whether nothing sets the players apart, except perhaps the lengths of equal records."""
        more_is_known = self.has_difficulty or self.has_history
        return self.sharing_lead == self.count or (self.same_raw and not more_is_known)

    @property
    def same_raw(self) -> bool:
        return not np.ptp(self.fit.counts.rate)

    @property
    def rivals(self) -> int:
        """How many others could plausibly equal the first."""
        return within_reach(self.fit, int(self.order[0]))

    @property
    def surely_above(self) -> int:
        return int(np.count_nonzero(self.sides > 0))

    @property
    def surely_below(self) -> int:
        return int(np.count_nonzero(self.sides < 0))

    def entries(self, positions: Iterable[int]) -> list[Entry]:
        teams = self.season.teams
        return [
            Entry(
                at=at,
                rank=int(self.ranks[at]),
                name=self.names[at],
                team=None if teams is None else teams[at] or None,
                side=int(self.sides[at]),
                **{name: float(column[at]) for name, column in self._numbers.items()},
            )
            for at in map(int, positions)
        ]

    @cached_property
    def _numbers(self) -> dict[str, Floats]:
        season, fit = self.season, self.fit
        ahead = fit.next_attempts(self.next_attempts) if self.next_attempts else (None, None)
        columns = {
            "successes": season.successes,
            "trials": season.trials,
            "raw": season.successes / season.trials,
            "estimate": fit.estimate,
            "lower": fit.interval[0],
            "upper": fit.interval[1],
            "above_average": fit.above_average,
            "held_out": season.test_rate,
            "expected": fit.expected,
            "over_expected": fit.over_expected,
            "next_lower": ahead[0],
            "next_upper": ahead[1],
        }
        missing = np.full(self.count, np.nan)
        return {name: missing if each is None else each for name, each in columns.items()}


def rank(league: League, season: Season, fit: Fit | None = None) -> Ranking:
    """Rank one view of a season, such as `season.current()`, by `auto` unless a fit is given."""
    fit = fit or league.fit(season, "auto")
    return Ranking(season, fit, league.better(season), league.settings.attempts)


def extremes(values: Floats, eligible: Mask, rows: int) -> tuple[Indices, Indices]:
    """The positions of the largest positive values and of the largest negative ones."""
    candidates = np.flatnonzero(eligible)
    down = candidates[np.argsort(-values[candidates], kind="stable")]
    up = candidates[np.argsort(values[candidates], kind="stable")]
    return down[values[down] > 0][:rows], up[values[up] < 0][:rows]
