"""Who rose and who fell, since the previous period or since the previous season."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from estimators.counts import Floats, Indices
from report.findings.analysis import MIN_FITTED
from report.findings.ranking import Entry, Ranking, extremes, rank
from report.fitting import League
from report.reading.season import Mask, Season

ROWS = 3
# A move under this share of the estimate's own standard deviation is not news.
_SMALLEST_MOVE = 0.1


@dataclass(frozen=True)
class Move:
    """One player's row in two rankings."""

    before: Entry
    now: Entry
    beyond: float
    """The change in the estimate, less the change that the regulars share."""

    @property
    def added(self) -> Entry:
        """The later row, with only the record that it has added to the earlier."""
        return replace(self.now, successes=self.new_successes, trials=self.new_trials)

    @property
    def new_successes(self) -> float:
        return self.now.successes - self.before.successes

    @property
    def new_trials(self) -> float:
        return self.now.trials - self.before.trials


@dataclass(frozen=True, eq=False)
class Changes:
    """Two rankings compared. A regular is a player who qualifies in both."""

    before: Ranking
    now: Ranking
    within_season: bool

    @property
    def since(self) -> str | None:
        """Such as "week 9", or the previous season's name."""
        return self.before.season.through if self.within_season else self.before.season.name

    @cached_property
    def shared(self) -> float:
        """The regulars' median change. When the whole league moves, that is nobody's rise."""
        return float(np.median(self._change[self._regulars])) if self._regulars.any() else 0.0

    @cached_property
    def risers(self) -> list[Move]:
        return self._moves(self._extremes[0])

    @cached_property
    def fallers(self) -> list[Move]:
        return self._moves(self._extremes[1])

    def of(self, entry: Entry) -> Move | None:
        """None for a player who was not ranked before."""
        return self._moves([entry.at])[0] if self._earlier[entry.at] >= 0 else None

    def _moves(self, positions: Iterable[int]) -> list[Move]:
        now = self.now.entries(positions)
        before = self.before.entries(self._earlier[each.at] for each in now)
        beyond = (float(self._change[each.at] - self.shared) for each in now)
        return list(map(Move, before, now, beyond))

    @cached_property
    def _earlier(self) -> Indices:
        """Each player's position in the earlier ranking, or −1."""
        return pd.Index(self.before.season.people).get_indexer(pd.Index(self.now.season.people))

    @cached_property
    def _change(self) -> Floats:
        return self.now.fit.estimate - self.before.fit.estimate[self._earlier]

    @cached_property
    def _regulars(self) -> Mask:
        """A short record's estimate says more about the player's peers than about the player."""
        before, now = (each.frame["qualified"].to_numpy(bool) for each in (self.before, self.now))
        return np.asarray((self._earlier >= 0) & now & before[self._earlier])

    @cached_property
    def _extremes(self) -> tuple[Indices, Indices]:
        beyond = self._change - self.shared
        # Standing still while the rest rise is no fall, so the player's own move must be news too.
        smaller = np.minimum(np.abs(beyond), np.abs(self._change))
        eligible = self._regulars & (smaller > _SMALLEST_MOVE * self.now.fit.sd)
        # Nobody falls whose estimate went up, or who did well in the period, or who sat it out.
        eligible &= beyond * self._change > 0
        if self.within_season:
            eligible &= beyond * self._new_surplus() > 0
        return extremes(beyond, eligible, ROWS)

    def _new_surplus(self) -> Floats:
        """The period's successes, less those that the earlier estimate led one to expect."""
        now, before = self.now.fit, self.before.fit
        tried = now.counts.trials - before.counts.trials[self._earlier]
        estimate = before.estimate[self._earlier]
        if now.over_expected is not None and before.over_expected is not None:
            over = now.over_expected - before.over_expected[self._earlier]
            return (over - tried * (estimate - before.average)) * (tried > 0)
        return now.counts.successes - before.counts.successes[self._earlier] - tried * estimate


def previous_season(league: League, season: Season) -> Season | None:
    """The latest before this one, if the seasons have an order in time."""
    if season.time is None:
        return None
    earlier = [s for s in league.read.known if s.time is not None and s.time < season.time]
    return earlier[-1] if earlier else None


def find_changes(league: League, season: Season, now: Ranking) -> list[Changes]:
    """Since the previous period and since the previous season, where each can be ranked."""
    previous = previous_season(league, season)
    views = (season.before_latest(), True), (previous and previous.whole(), False)
    return [
        Changes(rank(league, view), now, within_season)
        for view, within_season in views
        if view and len(view.players) >= MIN_FITTED
    ]
