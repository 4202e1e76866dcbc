"""Seeded seasons whose true rates are known."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators.counts import Floats

Talent = Literal["normal", "skewed", "two-humped"]


@dataclass(frozen=True)
class SimulatedSeason:
    true_rate: Floats
    successes: NDArray[np.int64]
    trials: NDArray[np.int64]
    test_successes: NDArray[np.int64]
    """Out of the same number of trials as the first half."""

    @property
    def test_rate(self) -> Floats:
        return self.test_successes / self.trials


def simulate_season(
    players: int = 197,
    mean: float = 0.404,
    tau2: float = 0.0003,
    trials: tuple[int, int] = (300, 860),
    tie: float = 0.0,
    talent: Talent = "normal",
    seed: int = 0,
) -> SimulatedSeason:
    """Draw a season. The defaults are shaped like the lab's putts.

    True rates vary in log odds, with about this `mean` and variance `tau2`. Trials are spread
    evenly on the log scale, and `tie` is their correlation with talent.
    """
    rng = np.random.default_rng(seed)
    skill = _standard_talent(rng, players, talent)
    true_rate = special.expit(special.logit(mean) + np.sqrt(tau2) / (mean * (1 - mean)) * skill)
    share = special.ndtr(tie * skill + np.sqrt(1 - tie**2) * rng.normal(size=players))
    tried = np.rint(trials[0] * (trials[1] / trials[0]) ** share).astype(np.int64)
    first, second = rng.binomial(tried, true_rate, size=(2, players))
    return SimulatedSeason(true_rate, first, tried, second)


def _standard_talent(rng: np.random.Generator, players: int, talent: Talent) -> Floats:
    """Draws with mean 0 and variance 1."""
    if talent == "normal":
        return rng.normal(size=players)
    if talent == "skewed":
        return np.asarray((rng.gamma(2, size=players) - 2) / np.sqrt(2))
    if talent == "two-humped":
        return 2 * ((rng.random(players) < 0.3) - 0.3) + 0.4 * rng.normal(size=players)
    raise ValueError(f"unknown talent {talent!r}; choose from normal, skewed, two-humped")
