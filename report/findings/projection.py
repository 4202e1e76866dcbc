"""How far to trust a projection: its record against Marcel, and what a covariate does to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from estimators import Fit
from estimators.counts import Floats
from estimators.evaluation.comparison import LEVEL
from estimators.evaluation.losses import ranks
from estimators.evaluation.standouts import sign_test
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
    def margin(self) -> float:
        """The gap between them, as a share of Marcel's error."""
        return abs(self.ours / self.marcel - 1) if self.marcel else np.nan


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
        won, decided = self.wins(self.winner or ""), self.wins("auto") + self.wins("marcel")
        return 2 * won > decided and sign_test(won, decided) < LEVEL


def track_record(backtests: Sequence[Backtest]) -> TrackRecord | None:
    seasons = []
    for each in backtests:
        ours, marcel = each.scores["auto"], each.scores["marcel"]
        errors = ours.weighted_mse * ours.trials, marcel.weighted_mse * ours.trials
        seasons.append(TestedSeason(*errors, each.target.name, ours.players, ours.trials))
    if not seasons:
        return None
    return TrackRecord(sum(s.ours for s in seasons), sum(s.marcel for s in seasons), seasons)


@dataclass(frozen=True, eq=False)
class Effect:
    """How a covariate bends the projection, from the average player's."""

    name: str
    values: Floats
    change: Floats

    @property
    def flat(self) -> bool:
        return bool(np.ptp(self.change) < 1e-9)

    @property
    def highest(self) -> tuple[float, float]:
        """The value at which the projection is highest, and the change there."""
        at = self.change.argmax()
        return float(self.values[at]), float(self.change[at])

    @property
    def lowest(self) -> tuple[float, float]:
        at = self.change.argmin()
        return float(self.values[at]), float(self.change[at])


def find_effects(fit: Fit) -> list[Effect]:
    return [Effect(str(name), each.values, each.change) for name, each in fit.effects.items()]
