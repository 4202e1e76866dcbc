"""Records that are too far out for chance: in the funnel, or from their own estimates."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from estimators.counts import Indices
from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.standouts import OUTER_LEVEL, chance_of_luck, rate_on_own_attempts
from report.findings import selection
from report.findings.headline import Players
from report.findings.ranking import Entry, Ranking, extremes

_LUCK_ROWS = 3


@dataclass(frozen=True)
class Outliers:
    """Everyone outside the funnel's outer limits, where chance does not explain them."""

    positions: Indices
    """Their positions in the season, from the furthest out."""
    above: Indices
    below: Indices
    are_too_many: bool
    """Whether their number is more than chance explains. If not, `furthest` is too far out."""
    furthest: Entry
    named_above: list[Entry]
    named_below: list[Entry]
    """A sentence names them all if they are few. Otherwise these are empty, and a table does."""

    @property
    def count(self) -> int:
        return len(self.positions)

    @property
    def are_named(self) -> bool:
        return bool(self.named_above or self.named_below)


@dataclass(frozen=True)
class Luck:
    """Records that are further from their estimates than noise would put anyone's."""

    players: Players
    shown: Indices
    """The least likely few on each side, for a table."""


def find_outliers(ranking: Ranking) -> Outliers | None:
    """Find who is outside the funnel's outer limits, or None if chance would do as much.

    In a large league some ordinary players always are. So two things are tested, each at half of
    the usual 5%: whether too many are outside, and whether any one is too far out.
    """
    if ranking.all_equal:
        return None
    funnel = ranking.league.funnel(ranking.fit)
    players = ranking.count
    sides = funnel.beyond(OUTER_LEVEL)
    outside = np.flatnonzero(sides)
    if not len(outside):
        return None
    # bdtrc(k − 1, n, p) is the binomial's chance of k or more.
    are_too_many = special.bdtrc(len(outside) - 1, players, 1 - OUTER_LEVEL) < LEVEL / 2
    # Bonferroni's correction: these limits hold the whole league at once.
    too_far = np.flatnonzero(funnel.beyond(max(1 - LEVEL / 2 / players, OUTER_LEVEL)))
    if not are_too_many and not len(too_far):
        return None
    outside = _furthest_first(ranking, outside)
    above = outside[sides[outside] > 0]
    below = outside[sides[outside] < 0]
    are_few = len(outside) <= selection.MAX_NAMED
    furthest = outside[np.isin(outside, too_far)] if len(too_far) else outside
    return Outliers(
        outside,
        above,
        below,
        are_too_many=bool(are_too_many),
        furthest=ranking.entries(furthest[:1])[0],
        named_above=ranking.entries(above) if are_few else [],
        named_below=ranking.entries(below) if are_few else [],
    )


def funnel_is_adjusted(ranking: Ranking) -> bool:
    """Whether groups, covariates or difficulty give the players different expected rates."""
    return bool(np.ptp(ranking.league.funnel(ranking.fit).expected))


def find_luck(ranking: Ranking) -> Luck | None:
    """Find the records that their own estimates make too unlikely, or None if there are none."""
    fit = ranking.fit
    chance = chance_of_luck(fit)
    is_unlikely = chance < LEVEL
    if ranking.same_raw or not is_unlikely.any():
        return None
    surprise = -np.log(np.maximum(chance, np.finfo(float).tiny))
    direction = np.sign(fit.counts.rate - rate_on_own_attempts(fit))
    shown = np.concatenate(extremes(direction * surprise, is_unlikely, _LUCK_ROWS))
    unlikely = np.flatnonzero(is_unlikely)
    least_likely_first = unlikely[np.argsort(-surprise[unlikely], kind="stable")]
    return Luck(Players.of(ranking, least_likely_first, shown), shown)


def _furthest_first(ranking: Ranking, positions: Indices) -> Indices:
    """Order players by their distance from what was expected, in widths of their own funnel."""
    funnel = ranking.league.funnel(ranking.fit)
    counts = ranking.fit.counts
    expected = funnel.expected[positions]
    low, high = funnel.limits(expected, counts.trials[positions], OUTER_LEVEL)
    width = np.maximum(high - low, np.finfo(float).eps)
    distance = np.abs(counts.rate[positions] - expected) / width
    return positions[np.argsort(-distance, kind="stable")]
