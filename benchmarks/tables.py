"""Simulated tables of any size, shaped as users' files are."""

import numpy as np
import pandas as pd
from scipy import special

from estimators.simulate import SimulatedSeason


def as_frame(season: SimulatedSeason) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "player": [f"P{number}" for number in range(len(season.trials))],
            "successes": season.successes,
            "trials": season.trials,
            "test_successes": season.test_successes,
            "test_trials": season.trials,
        }
    )


def careers(seasons: int, players: int) -> pd.DataFrame:
    """A simulated row per player and season. A tenth of the players are new each season."""
    rng, turnover = np.random.default_rng(seasons), players // 10
    who = (np.arange(players) + turnover * np.arange(seasons)[:, None]).ravel()
    skill = rng.normal(-1, 0.2, who.max() + 1)[who] + rng.normal(0, 0.07, len(who))
    trials = rng.integers(10, 600, len(who))
    return pd.DataFrame(
        {
            "season": np.repeat(np.arange(2024 - seasons, 2024), players),
            "player": "P" + pd.Series(who).astype(str),
            "successes": rng.binomial(trials, special.expit(skill)),
            "trials": trials,
        }
    )


def shots(attempts: int) -> pd.DataFrame:
    """A simulated row per attempt: five seasons, and 200 attempts a player in each."""
    rng = np.random.default_rng(attempts)
    who, distance = rng.integers(0, attempts // 1000, attempts), rng.gamma(3, 5, attempts).round(1)
    hand = rng.integers(0, 3, attempts)
    ease = 1 - 0.6 * np.log1p(distance) + 0.2 * hand + rng.normal(0, 0.2, who.max() + 1)[who]
    return pd.DataFrame(
        {
            "season": rng.integers(2019, 2024, attempts),
            "week": rng.integers(1, 21, attempts),
            "player": "P" + pd.Series(who).astype(str),
            "distance": distance,
            "hand": np.array(["left", "right", "both"])[hand],
            "made": (rng.random(attempts) < special.expit(ease)).astype(int),
        }
    )


def goals(players: int) -> pd.DataFrame:
    """A simulated row per player, with a count, its exposure and one of five positions."""
    rng = np.random.default_rng(players)
    minutes, position = rng.integers(90, 3400, players), rng.integers(0, 5, players)
    per_90 = rng.gamma(6, 0.02 * (1 + position))
    return pd.DataFrame(
        {
            "player": "P" + pd.Series(range(players)).astype(str),
            "position": np.array(list("ABCDE"))[position],
            "goals": rng.poisson(per_90 * minutes / 90),
            "minutes": minutes,
        }
    )


def carries(players: int) -> pd.DataFrame:
    """A simulated row per measurement, twenty a player on average."""
    rng = np.random.default_rng(players)
    who = rng.integers(0, players, 20 * players)
    yards = rng.normal(4, 0.7, players)[who] + rng.gamma(2, 3, len(who)) - 6
    return pd.DataFrame({"player": "P" + pd.Series(who).astype(str), "yards": yards.round(1)})


def claims(players: int) -> pd.DataFrame:
    """The same for a measurement that is positive and skewed, such as a cost."""
    rng = np.random.default_rng(players)
    who = rng.integers(0, players, 20 * players)
    cost = rng.lognormal(5, 0.5, players)[who] * rng.gamma(0.8, 1 / 0.8, len(who))
    return pd.DataFrame({"player": "P" + pd.Series(who).astype(str), "cost": cost.round(2)})


def studies(count: int) -> pd.DataFrame:
    """A simulated row per study: an effect, its standard error and 95% limits, and a covariate."""
    rng = np.random.default_rng(count)
    dose, se = rng.uniform(0, 4, count).round(2), rng.lognormal(-1.5, 0.5, count)
    effect = rng.normal(0.1 * dose, np.hypot(0.2, se))
    margin = special.ndtri(0.975) * se
    columns = {"effect": effect, "se": se, "lower": effect - margin, "upper": effect + margin}
    names = "S" + pd.Series(range(count)).astype(str)
    return pd.DataFrame({"study": names, "dose": dose, **columns}).round(4)


def weeks(players: int) -> pd.DataFrame:
    """A simulated row per player and week, for ten weeks. Busier players are better."""
    rng = np.random.default_rng(players)
    who = np.tile(np.arange(players), 10)
    load = rng.normal(size=players)
    skill = 0.15 * load + rng.normal(-1, 0.2, players)
    trials = 1 + rng.poisson(np.exp(2 + 0.7 * load)[who])
    return pd.DataFrame(
        {
            "player": "P" + pd.Series(who).astype(str),
            "week": np.repeat(np.arange(1, 11), players),
            "successes": rng.binomial(trials, special.expit(skill)[who]),
            "trials": trials,
        }
    )
