"""Checks on held-out data: estimates against a second half, and projections against baselines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from estimators import LAB
from estimators.evaluation.comparison import LEVEL
from report.findings.analysis import MIN_FITTED, MIN_SCORED, Analysis, analyse
from report.findings.ranking import Entry, rank
from report.findings.scoring import Scoring
from report.findings.selection import TOP_ROWS
from report.fitting import NO_HISTORY, Backtest, League
from report.reading.season import Season

DRAW = 0.001
"""Two squared errors are called the same if they differ by under this share."""
TESTED_SEASONS = 10
# A squared error below this is what floating point left of zero.
_NO_ERROR = 1e-28


@dataclass(frozen=True)
class AgainstRaw:
    """One prediction of the second half, against the first half's raw rates."""

    method: str
    relative_error: float
    """Its squared error, divided by the raw rates'."""
    p_value: float

    @property
    def is_draw(self) -> bool:
        return is_draw(self.relative_error)

    @property
    def is_clear(self) -> bool:
        """Whether the gap is more than chance explains."""
        return self.p_value < LEVEL


@dataclass(frozen=True)
class Check:
    """One season's back-test."""

    scoring: Scoring
    estimate: AgainstRaw
    """The estimator that the ranking rests on."""
    average: AgainstRaw
    """The unweighted average of the raw rates."""


@dataclass(frozen=True)
class EarlyLeaders:
    """Those with the best raw rates in the first half, and the means of their three rates."""

    players: list[Entry]
    raw: float
    estimate: float
    held_out: float


@dataclass(frozen=True)
class TestedSeason:
    """One past projection and two baselines. Squared errors are weighted by trials and summed."""

    name: str | None
    players: int
    trials: float
    error: float
    marcel_error: float
    raw_error: float
    """The error of simply repeating the raw rates of the season before."""
    baseline: Literal["marcel", "raw"] = "marcel"
    """What the projection is judged against: whichever did better over all the tested seasons."""

    @property
    def relative_error(self) -> float:
        """The projection's squared error, divided by the baseline's."""
        rival = self.marcel_error if self.baseline == "marcel" else self.raw_error
        return error_ratio(self.error, rival)

    @property
    def relative_to_marcel(self) -> float:
        return error_ratio(self.error, self.marcel_error)

    @property
    def typical_miss(self) -> float:
        """The root mean squared error."""
        return float((self.error / self.trials) ** 0.5)

    @property
    def marcel_typical_miss(self) -> float:
        return float((self.marcel_error / self.trials) ** 0.5)

    @property
    def raw_typical_miss(self) -> float:
        return float((self.raw_error / self.trials) ** 0.5)


@dataclass(frozen=True)
class BacktestSummary:
    """How past projections did against the better of Marcel and the latest raw rates."""

    seasons: list[TestedSeason]
    total: TestedSeason
    wins: int
    """The seasons in which the projection's error was the smaller."""
    is_consistent: bool
    """Whether the overall winner won too many seasons for a coin's tosses to explain it."""


def error_ratio(error: float, rival: float) -> float:
    """One squared error divided by another. It is 1 if neither has any."""
    if rival < _NO_ERROR:
        return 1.0 if error < _NO_ERROR else math.inf
    return error / rival


def is_draw(relative_error: float) -> bool:
    """Whether one squared error divided by another is too near 1 to tell them apart."""
    return abs(relative_error - 1) < DRAW


def count_wins(relative_errors: Sequence[float]) -> int:
    """How many of these ratios of squared errors are below 1 by more than a draw."""
    return sum(each < 1 and not is_draw(each) for each in relative_errors)


def back_test(league: League, season: Season, with_history: bool) -> Analysis:
    """Fit the first half and score on the second. Where either is too small, nothing is scored.

    The pages show `shown_methods`. The CSV files and the values have the lab's estimators too.
    """
    if len(season.players) < MIN_FITTED or season.scored < MIN_SCORED:
        season = season.current()
        if season.scored:
            season = replace(season, test_rate=None, test_trials=None, test_attempts=None)
    methods = list(LAB) if season.measure == "proportion" else ["mle", "mean"]
    if with_history and league.estimator == "auto":
        methods.append(NO_HISTORY)
    return analyse(league, season, [*methods, league.estimator])


def shown_methods(league: League) -> list[str]:
    """The raw rate, its unweighted average, the ranking's estimator, and whatever --also adds."""
    return list(dict.fromkeys(["mle", "mean", league.estimator, *league.extra]))


def find_check(scoring: Scoring) -> Check:
    """Compare the ranking's estimator, and then the average, with the raw rates.

    For other comparisons, such as for how many players each is closer, see `Scoring.duel`.
    """

    def against_raw(method: str) -> AgainstRaw:
        p_value = scoring.comparisons[method, "mle"].p_value
        return AgainstRaw(method, relative_error(scoring, method), p_value)

    return Check(scoring, against_raw(scoring.league.estimator), against_raw("mean"))


def relative_error(scoring: Scoring, method: str) -> float:
    """A method's squared error divided by the raw rates'."""
    return error_ratio(scoring.scores[method].sse, scoring.scores["mle"].sse)


def find_early_leaders(scoring: Scoring) -> EarlyLeaders | None:
    """Follow the scored and ranked with the best raw rates: at most ten, and at most a quarter.

    Each `estimate` is the one that was scored, so it allows for the held-out difficulty.
    """
    ranking = rank(scoring.league, scoring.season)
    scored = ranking.frame.dropna(subset=["rank", "held_out"])
    size = min(TOP_ROWS, len(scored) // 4)
    if size < 2 or ranking.same_raw:
        return None
    # Among equal rates, the longer record is the more telling.
    in_order = scored.sort_values(["raw", "trials"], ascending=[ranking.better == "lower", False])
    predicted = scoring.predictions[scoring.league.estimator]
    players = [
        replace(player, estimate=predicted[player.at])
        for player in ranking.entries(in_order.index[:size])
    ]
    return EarlyLeaders(
        players,
        raw=fmean(player.raw for player in players),
        estimate=fmean(player.estimate for player in players),
        held_out=fmean(player.held_out for player in players),
    )


def summarise_backtests(backtests: Sequence[Backtest], method: str) -> BacktestSummary | None:
    """Add up a method's past projections. The result is None if none could be tested.

    The back-tests must also have scored "marcel" and "mle".
    """
    from scipy.stats import binomtest

    seasons = [_tested(each, method) for each in backtests if method in each.scores]
    if not seasons:
        return None
    total = TestedSeason(
        name=None,
        players=sum(season.players for season in seasons),
        trials=sum(season.trials for season in seasons),
        error=sum(season.error for season in seasons),
        marcel_error=sum(season.marcel_error for season in seasons),
        raw_error=sum(season.raw_error for season in seasons),
    )
    # A gain over the weaker baseline would flatter the projection.
    if total.raw_error < total.marcel_error:
        total = replace(total, baseline="raw")
        seasons = [replace(each, baseline="raw") for each in seasons]
    decided = [each.relative_error for each in seasons if not is_draw(each.relative_error)]
    wins = count_wins(decided)
    winners_wins = wins if total.relative_error < 1 else len(decided) - wins
    is_consistent = (
        not is_draw(total.relative_error)
        and 2 * winners_wins > len(decided)
        and binomtest(winners_wins, len(decided)).pvalue < LEVEL
    )
    return BacktestSummary(seasons, total, wins, bool(is_consistent))


def _tested(backtest: Backtest, method: str) -> TestedSeason:
    own, marcel = backtest.scores[method], backtest.scores["marcel"]
    return TestedSeason(
        backtest.target.name,
        own.players,
        own.trials,
        error=own.weighted_mse * own.trials,
        marcel_error=marcel.weighted_mse * own.trials,
        raw_error=backtest.scores["mle"].weighted_mse * own.trials,
    )
