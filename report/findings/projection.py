"""How far to trust a projection: the record of earlier ones against Marcel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.losses import ranks
from report.fitting import Backtest

TESTED_SEASONS = 10


@dataclass(frozen=True)
class Contest:
    """This product's projection against Marcel's, by their summed weighted squared errors."""

    ours: float
    marcel: float

    @property
    def winner(self) -> Literal["auto", "marcel"] | None:
        first, second = ranks([self.ours, self.marcel])
        return None if first == second else "auto" if first == 1 else "marcel"

    @property
    def relative(self) -> float:
        return self.ours / self.marcel if self.marcel else np.nan

    @property
    def margin(self) -> float:
        """The gap between them, as a share of Marcel's error."""
        return abs(self.relative - 1)


@dataclass(frozen=True)
class TestedSeason(Contest):
    name: str | None
    players: int
    trials: float

    @property
    def typical_misses(self) -> tuple[float, float]:
        """Our root mean squared error, and Marcel's."""
        return (self.ours / self.trials) ** 0.5, (self.marcel / self.trials) ** 0.5


@dataclass(frozen=True)
class TrackRecord(Contest):
    seasons: list[TestedSeason]

    def wins(self, method: str) -> int:
        return sum(season.winner == method for season in self.seasons)

    @property
    def consistent(self) -> bool:
        """Whether the overall winner won too many seasons for a coin's tosses to explain it."""
        from scipy.stats import binomtest

        won, decided = self.wins(self.winner or ""), self.wins("auto") + self.wins("marcel")
        return 2 * won > decided and binomtest(won, decided).pvalue < LEVEL


def track_record(backtests: Sequence[Backtest]) -> TrackRecord | None:
    """None if no earlier projection could be tested."""
    seasons = []
    for each in backtests:
        ours, marcel = each.scores["auto"], each.scores["marcel"]
        errors = ours.weighted_mse * ours.trials, marcel.weighted_mse * ours.trials
        seasons.append(TestedSeason(*errors, each.target.name, ours.players, ours.trials))
    if not seasons:
        return None
    return TrackRecord(sum(s.ours for s in seasons), sum(s.marcel for s in seasons), seasons)
