"""The claims of page one: who clearly differs, how firm the top is, and what was allowed for."""

from dataclasses import dataclass

import numpy as np

from estimators import Fit
from estimators.counts import Floats, Indices
from report.findings import selection
from report.findings.ranking import Entry, Ranking, side_of

# A trend in size with less posterior probability than this cannot have moved a verdict.
_NEGLIGIBLE_TREND = 0.01
# If the model uses less than this share of a trend, it has put the trend down to luck.
_MOSTLY_LUCK = 0.3
# One player dominates an average of counts that would be under this share of itself without it.
_DOMINATED = 2 / 3


@dataclass(frozen=True)
class Players:
    """A number of players, of whom a sentence names a few."""

    count: int
    named: list[Entry]

    @classmethod
    def of(cls, ranking: Ranking, positions: Indices, shown: Indices) -> "Players":
        """Name all of a few, or else the first of many, but only those who are `shown`."""
        return cls(len(positions), ranking.entries(selection.worth_naming(positions, shown)))

    @property
    def all_named(self) -> bool:
        return len(self.named) == self.count


@dataclass(frozen=True)
class Standouts:
    """Who is very likely on each side of the average. Rank 1 is on the side called ahead."""

    ahead: Players
    behind: Players

    @property
    def count(self) -> int:
        return self.ahead.count + self.behind.count

    @property
    def named(self) -> list[Entry]:
        return [*self.ahead.named, *self.behind.named]


@dataclass(frozen=True)
class FirstPlace:
    """How firm the top of the ranking is."""

    shared_by: int
    leader: Entry | None
    """Somebody has to rank first, so only one who is alone there and clearly ahead is named."""
    chance_best: float
    """The chance that whoever ranks first is truly the best of those ranked."""

    @property
    def is_open(self) -> bool:
        """Whether it is more likely than not that somebody else is truly the best."""
        return round(self.chance_best, 2) < 0.5


@dataclass(frozen=True)
class AgainstExpected:
    """How many of the ranked have a true ratio of observed to expected that is clearly not 1."""

    above: int
    below: int


@dataclass(frozen=True)
class Dominant:
    """One player whose record moves the average so far that it is no longer typical."""

    player: Entry
    average_without: float


@dataclass(frozen=True)
class SizeTrend:
    """The estimates allow for true rates that rise or fall with the size of a record."""

    rises: bool
    no_longer_clear: list[Entry]
    """Those named as clearly differing from the average, who would not be without the trend."""
    no_longer_first: Entry | None
    """The one named as ranking first, who would not without the trend."""


@dataclass(frozen=True)
class Headline:
    """All that page one claims."""

    standouts: Standouts
    dominant: Dominant | None
    first_place: FirstPlace | None
    against_expected: AgainstExpected | None
    size_trend: SizeTrend | None


def find_headline(ranking: Ranking, decimals: int, is_projection: bool = False) -> Headline:
    """Find the claims of page one, which name only players who are in its table."""
    shown = selection.front_page(ranking)
    standouts = find_standouts(ranking, ranking.ranked, shown)
    first_place = _first_place(ranking) if standouts.count else None
    leader = first_place.leader if first_place else None
    return Headline(
        standouts,
        None if is_projection else _dominant(ranking, standouts.named),
        first_place,
        _against_expected(ranking, decimals),
        find_size_trend(ranking, standouts.named, leader, is_projection),
    )


def find_standouts(ranking: Ranking, among: Indices, shown: Indices) -> Standouts:
    """Find which of the players `among` clearly differ from the average, and name those `shown`."""
    shown = selection.without_tiny(ranking, shown)
    return Standouts(
        ahead=Players.of(ranking, selection.clearly(ranking, among, +1), shown),
        behind=Players.of(ranking, selection.clearly(ranking, among, -1), shown),
    )


def trend_is_luck(fit: Fit) -> bool:
    """Whether the fit finds a trend in size, but puts it down to luck and so hardly uses it."""
    return fit.chance_of_trend > 0.5 and fit.parameters["trend_used"] <= _MOSTLY_LUCK


def find_size_trend(
    ranking: Ranking, standouts: list[Entry], leader: Entry | None, is_projection: bool
) -> SizeTrend | None:
    """Fit again without the trend in size, to see whether it moves the verdicts on these players.

    The result is None if the trend is unlikely and also moves none of them.
    """
    fit = ranking.fit
    is_likely = fit.chance_of_trend > 0.5 and not trend_is_luck(fit)
    may_move_a_verdict = fit.chance_of_trend > _NEGLIGIBLE_TREND and (standouts or leader)
    if ranking.all_equal or not (is_likely or may_move_a_verdict):
        return None
    level_fit = ranking.league.without_size_trend(ranking.season, ahead=is_projection)
    if level_fit is None:
        return None
    without = Ranking(ranking.league, ranking.season, level_fit).frame
    no_longer_clear = [each for each in standouts if without["side"][each.at] != each.side]
    no_longer_first = leader if leader and without["rank"][leader.at] != 1 else None
    if not (is_likely or no_longer_clear or no_longer_first):
        return None
    return SizeTrend(_rises_with_size(fit, level_fit), no_longer_clear, no_longer_first)


def chance_above_expected(ranking: Ranking, decimals: int) -> Floats | None:
    """For ratios of observed to expected, each player's chance that the true one is above 1.

    It is None for any other statistic, and where the average prints as 1, so that comparing with
    the average says the same.
    """
    as_expected = ranking.season.per
    if ranking.season.measure != "ratio" or ranking.all_equal:
        return None
    if (ranking.fit.averages.round(decimals) == as_expected).all():
        return None
    return ranking.fit.chance_above(as_expected)


def _rises_with_size(fit: Fit, level_fit: Fit) -> bool:
    """Whether the trend raises the prior's centre for long records, and lowers it for short."""
    with_trend, without = fit.shrinkage.model, level_fit.shrinkage.model
    assert with_trend and without
    lift = with_trend.peers.rate - without.peers.rate
    return bool(np.cov(lift, np.log(fit.counts.trials))[0, 1] > 0)


def _dominant(ranking: Ranking, standouts: list[Entry]) -> Dominant | None:
    season = ranking.season
    if ranking.has_groups or season.measure in ("mean", "effect"):
        return None
    for player in standouts:
        others = season.successes.sum() - player.successes
        average = season.per * others / (season.trials.sum() - player.trials)
        if average < _DOMINATED * ranking.average:
            return Dominant(player, float(average))
    return None


def _against_expected(ranking: Ranking, decimals: int) -> AgainstExpected | None:
    chance = chance_above_expected(ranking, decimals)
    if chance is None or not len(ranking.ranked):
        return None
    sides = side_of(chance[ranking.ranked])
    return AgainstExpected(above=int((sides > 0).sum()), below=int((sides < 0).sum()))


def _first_place(ranking: Ranking) -> FirstPlace | None:
    """With groups there are several first places, which the table of groups gives."""
    if ranking.has_groups or len(ranking.ranked) < 2:
        return None
    leaders = ranking.groups[0].leaders
    (first,) = ranking.entries(leaders[:1])
    is_named = len(leaders) == 1 and first.side > 0 and not ranking.is_tiny[first.at]
    return FirstPlace(len(leaders), first if is_named else None, first.chance_best)
