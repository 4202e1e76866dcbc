"""Whose estimate rose and fell most, since earlier in the season or since the previous season."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from estimators.counts import Floats, Indices
from report.findings.analysis import MIN_FITTED
from report.findings.ranking import Entry, Ranking, extremes, rank
from report.fitting import League
from report.reading.season import Mask, Season

_ROWS = 3
# A move is news from this share of a typical estimate's posterior standard deviation.
_SMALLEST_MOVE = 0.25


@dataclass(frozen=True)
class Move:
    """One player's rows in two rankings."""

    before: Entry
    now: Entry
    change: float
    """The printed estimate now, less the printed estimate before."""


@dataclass(frozen=True, eq=False)
class Changes:
    """A ranking against an earlier one."""

    before: Ranking
    now: Ranking
    within_season: bool
    decimals: int

    @property
    def since(self) -> str | None:
        """Such as "week 9", or the previous season's name."""
        return self.before.season.through if self.within_season else self.before.season.name

    @cached_property
    def rises(self) -> list[Move]:
        """The few largest that are news, from the largest down."""
        return self._moves(self._largest[0])

    @cached_property
    def falls(self) -> list[Move]:
        return self._moves(self._largest[1])

    @property
    def rose_most(self) -> list[Move]:
        """The largest rise, and any that prints as the same size."""
        return [move for move in self.rises if move.change == self.rises[0].change]

    @property
    def fell_most(self) -> list[Move]:
        return [move for move in self.falls if move.change == self.falls[0].change]

    @property
    def leaves_out_tiny(self) -> bool:
        """Whether somebody who is ranked both times has too tiny a record to be considered."""
        return bool((self._ranked_twice & self.now.is_tiny).any())

    @property
    def average_change(self) -> float:
        """The league's printed average now, less its printed average before."""
        before, now = np.round([self.before.average, self.now.average], self.decimals)
        return float(round(now - before, self.decimals))

    @cached_property
    def new_records(self) -> tuple[Floats, Floats]:
        """Each player's successes and trials since then. Across seasons, that is all of them."""
        now, before = self.now.season, self.before.season
        has_earlier = self.within_season & (self._earlier >= 0)
        successes = now.successes - np.where(has_earlier, before.successes[self._earlier], 0)
        trials = now.trials - np.where(has_earlier, before.trials[self._earlier], 0)
        return successes, trials

    @cached_property
    def change(self) -> Floats:
        """Each player's printed estimate less the earlier printed one, or NaN for a newcomer."""
        now = self.now.fit.estimate.round(self.decimals)
        before = self.before.fit.estimate.round(self.decimals)[self._earlier]
        return np.where(self._earlier >= 0, (now - before).round(self.decimals), np.nan)

    def _moves(self, positions: Iterable[int]) -> list[Move]:
        """Both rows of players who are in both rankings, given by their positions now."""
        now = self.now.entries(positions)
        before = self.before.entries(self._earlier[each.at] for each in now)
        return list(map(Move, before, now, (self.change[each.at] for each in now)))

    @cached_property
    def _earlier(self) -> Indices:
        """Each player's position in the earlier ranking, or −1."""
        return pd.Index(self.before.season.people).get_indexer(pd.Index(self.now.season.people))

    @cached_property
    def _ranked_twice(self) -> Mask:
        was_ranked = np.isin(self._earlier, self.before.ranked)
        return was_ranked & self.now.frame["rank"].notna().to_numpy()

    @cached_property
    def _largest(self) -> tuple[Indices, Indices]:
        # A short record's estimate says more about the player's peers than about the player.
        eligible = self._ranked_twice & ~self.now.is_tiny
        # The estimate of one who sat the period out moves only with the league's.
        eligible &= self.new_records[1] > 0
        if eligible.any():
            typical_sd = np.median(self.now.fit.sd[eligible])
            eligible &= np.abs(self.change) >= _SMALLEST_MOVE * typical_sd
        return extremes(self.change, eligible, _ROWS)


def find_changes(season: Season, now: Ranking, decimals: int) -> list[Changes]:
    """Compare a season's ranking with earlier in the season, and with the previous season.

    With --since, only the first comparison is made.
    """
    league = now.league
    views = [(season.before_latest(), True)]
    if not league.settings.since and (previous := previous_season(league, season)):
        views.append((previous.whole(), False))
    return [
        Changes(rank(league, view), now, within_season, decimals)
        for view, within_season in views
        if view and len(view.players) >= MIN_FITTED
    ]


def find_news(season: Season, now: Ranking, decimals: int) -> list[Changes]:
    """Those of `find_changes` in which somebody moved, and the one that --since asks for."""
    found = find_changes(season, now, decimals)
    return [each for each in found if each.rises or each.falls or now.league.settings.since]


def previous_season(league: League, season: Season) -> Season | None:
    """The latest season before this one, if the seasons have an order in time."""
    if season.time is None:
        return None
    earlier = [s for s in league.read.known if s.time is not None and s.time < season.time]
    return earlier[-1] if earlier else None
