"""Seeded seasons whose true rates are known."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators.counts import Attempts, Counts, Floats, Record
from estimators.families import BINOMIAL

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

    Parameters
    ----------
    players, seed : int
    mean, tau2 : float
        Roughly the mean and variance of the true rates, which vary in log odds.
    trials : (int, int)
        The fewest and the most. They are spread evenly on the log scale.
    tie : float
        Their correlation with talent.
    talent : "normal", "skewed" or "two-humped"

    Returns
    -------
    SimulatedSeason
    """
    rng = np.random.default_rng(seed)
    skill = _standard_talent(rng, players, talent)
    true_rate = special.expit(special.logit(mean) + np.sqrt(tau2) / BINOMIAL.variance(mean) * skill)
    tried = _trials(rng, skill, trials, tie)
    first, second = rng.binomial(tried, true_rate, size=(2, players))
    return SimulatedSeason(true_rate, first, tried, second)


@dataclass(frozen=True)
class SimulatedLeague:
    seasons: list[Record]
    true_rates: list[Floats]
    """On the league's mix of attempts, where attempts differ."""


def simulate_league(
    seasons: int = 5,
    players: int = 200,
    mean: float = 0.25,
    spread: float = 0.2,
    trials: tuple[int, int] = (20, 600),
    tie: float = 0.0,
    talent: Talent = "normal",
    memory: float = 0.9,
    turnover: float = 0.15,
    drift: float = 0.03,
    difficulty: float = 0.0,
    seed: int = 0,
) -> SimulatedLeague:
    """Draw consecutive seasons. `spread` of talent and the league's `drift` are in log odds.

    `memory` is the correlation of talent from one season to the next, and `turnover` the share of
    players who are replaced. With `difficulty` there is a row per attempt: a `distance` from 0 to
    1, which some players face more of, takes that much from the log odds along an S-shaped curve.
    """
    rng = np.random.default_rng(seed)
    people, skill = np.arange(players), _standard_talent(rng, players, talent)
    level, league = special.logit(mean), SimulatedLeague([], [])
    for time in range(seasons):
        tried, log_odds = _trials(rng, skill, trials, tie), level + spread * skill
        if difficulty:
            attempts, rate = _attempts(rng, log_odds, tried, difficulty)
            made = np.bincount(attempts.player, attempts.success)
        else:
            attempts, rate = None, special.expit(log_odds)
            made = rng.binomial(tried, rate)
        counts = Counts(made.astype(np.float64), tried.astype(np.float64))
        league.seasons.append(Record(counts, people, time, attempts))
        league.true_rates.append(rate)
        new, fresh = rng.random(players) < turnover, _standard_talent(rng, players, talent)
        people = np.where(new, people + players, people)
        skill = np.where(new, fresh, memory * skill + np.sqrt(1 - memory**2) * fresh)
        level += drift * rng.normal()
    return league


def _trials(
    rng: np.random.Generator, skill: Floats, trials: tuple[int, int], tie: float
) -> NDArray[np.int64]:
    share = special.ndtr(tie * skill + np.sqrt(1 - tie**2) * rng.normal(size=len(skill)))
    return np.asarray(np.rint(trials[0] * (trials[1] / trials[0]) ** share), dtype=np.int64)


def _attempts(
    rng: np.random.Generator, log_odds: Floats, tried: NDArray[np.int64], difficulty: float
) -> tuple[Attempts, Floats]:
    player = np.repeat(np.arange(len(tried)), tried)
    distance = special.ndtr(
        0.5 * rng.normal(size=len(tried))[player] + rng.normal(size=len(player))
    )
    ease = difficulty * (0.5 - special.expit(12 * (distance - 0.5)))
    success = rng.random(len(player)) < special.expit(log_odds[player] + ease)
    mix = np.quantile(ease, (np.arange(50) + 0.5) / 50)
    rate = special.expit(log_odds[:, None] + mix).mean(axis=1)
    return Attempts(player, success.astype(np.float64), {"distance": distance}), rate


def _standard_talent(rng: np.random.Generator, players: int, talent: Talent) -> Floats:
    """Draws with mean 0 and variance 1."""
    if talent == "normal":
        return rng.normal(size=players)
    if talent == "skewed":
        return np.asarray((rng.gamma(2, size=players) - 2) / np.sqrt(2))
    if talent == "two-humped":
        return 2 * ((rng.random(players) < 0.3) - 0.3) + 0.4 * rng.normal(size=players)
    raise ValueError(f"unknown talent {talent!r}; choose from normal, skewed, two-humped")
