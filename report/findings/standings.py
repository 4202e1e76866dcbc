"""Who is best, and whose record is luck, from the first half alone."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from estimators import Fit
from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.diagnostics import TrialsTrend, luck, outside_noise_band, trials_trend
from report.season import Season

MAX_TABLE_ROWS = 2_000
TOP_ROWS = 10
LUCK_ROWS = 3


@dataclass(frozen=True)
class Player:
    rank: int
    name: str
    successes: float
    trials: float
    raw: float
    estimate: float
    lower: float
    upper: float
    above_average: float
    held_out: float


@dataclass(frozen=True)
class Standings:
    table: list[Player]
    """In order of estimate, and cut at `MAX_TABLE_ROWS`."""
    sharing_lead: int
    rivals: int
    """How many other players have an interval that reaches the leader's estimate."""
    surely_above: int
    surely_below: int
    lucky: list[Player]
    unlucky: list[Player]
    average: float
    mean_weight: float
    outside_band: int
    trend: TrialsTrend

    @property
    def top(self) -> list[Player]:
        return self.table[:TOP_ROWS]

    @property
    def trend_direction(self) -> int:
        """+1 or −1 where rates rise or fall with trials by more than chance, and otherwise 0."""
        return int(np.sign(self.trend.correlation)) if self.trend.p_value < LEVEL else 0

    @property
    def featured(self) -> list[Player]:
        chosen = {p.name: p for p in [*self.top[:3], *self.lucky, *self.unlucky]}
        return sorted(chosen.values(), key=lambda player: player.rank)

    @property
    def featured_scored(self) -> int:
        return sum(not np.isnan(player.held_out) for player in self.featured)

    @property
    def featured_closer(self) -> int:
        """For how many of the featured players the estimate beat the raw rate."""
        return sum(abs(p.estimate - p.held_out) < abs(p.raw - p.held_out) for p in self.featured)


def rank_players(season: Season, fit: Fit, smallest_gap: float) -> Standings:
    """`smallest_gap` is the least difference between rates that the report can show."""
    raw, estimate = fit.counts.rate, fit.estimate
    lower, upper = fit.interval
    held_out = np.full(len(raw), np.nan) if season.test_rate is None else season.test_rate
    behind = -estimate.round(12)
    order = np.argsort(behind, kind="stable")
    rank = 1 + np.searchsorted(behind[order], behind)
    namesakes = Counter(season.names)

    def players(positions: Iterable[int]) -> list[Player]:
        columns = season.successes, season.trials, raw, estimate, lower, upper, fit.above_average
        return [
            Player(int(rank[at]), name(at), *(float(c[at]) for c in (*columns, held_out)))
            for at in positions
        ]

    def name(at: int) -> str:
        own, key = season.names[at], season.players[at]
        return str(own if namesakes[own] == 1 else key if own in key else f"{own} ({key})")

    by_luck = np.argsort(-luck(fit), kind="stable")
    gap = (raw - estimate)[by_luck]
    return Standings(
        table=players(order[:MAX_TABLE_ROWS]),
        sharing_lead=int(np.count_nonzero(rank == 1)),
        rivals=int(np.count_nonzero(upper >= estimate[order[0]])) - 1,
        surely_above=int(np.count_nonzero(fit.above_average >= 1 - LEVEL)),
        surely_below=int(np.count_nonzero(fit.above_average <= LEVEL)),
        lucky=players(by_luck[gap >= smallest_gap][:LUCK_ROWS]),
        unlucky=players(by_luck[gap <= -smallest_gap][::-1][:LUCK_ROWS]),
        average=float(estimate.mean()),
        mean_weight=float(fit.weight.mean()),
        outside_band=outside_noise_band(fit.counts),
        trend=trials_trend(fit.counts),
    )
