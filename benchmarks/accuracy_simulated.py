"""Errors and coverage in simulated seasons, where the true rates are known."""

import itertools
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import estimators
from benchmarks.accuracy_tools import RIVALS, header
from benchmarks.measure import print_row
from estimators.counts import Floats, checked_counts
from estimators.methods.auto.estimates import Estimates
from estimators.methods.auto.model import estimate_season, project
from estimators.methods.marcel import marcel
from estimators.records import Record
from estimators.simulate import simulate_league

SEASONS = {18: 150, 200: 40, 5000: 8}
"""Per setting, by the number of players."""
LEAGUES = {20: 50, 200: 10}
SPREADS = (0.1, 0.25, 0.6)
TRIALS = (5, 60), (10, 600), (300, 860)
TALENTS = ("normal", "skewed", "two-humped")
KINDS: dict[str, dict[str, Any]] = {
    "One earlier season": {"seasons": 2},
    "Four earlier seasons": {"seasons": 5, "talent": "skewed"},
    "Two in which nothing carries over": {"seasons": 3, "memory": 0},
    "Difficulty, and one earlier season": {"seasons": 2, "difficulty": 3},
}
Setting = tuple[int, tuple[Any, ...]]


def _coverage(found: Estimates, truth: Floats) -> float:
    """The share of true rates that lie between the posterior's 2.5% and 97.5% points."""
    posterior = found.posterior()
    place = special.betainc(
        posterior.alpha[posterior.index], posterior.beta[posterior.index], truth
    )
    return float(np.mean(np.abs(place - 0.5) < 0.475, where=~np.isnan(truth)))


def _seasons(setting: Setting) -> tuple[str, float, float]:
    number, (players, mean, spread, trials, tie, talent) = setting
    tau2, losses, coverage = (spread * mean * (1 - mean)) ** 2, np.zeros(1 + len(RIVALS)), []
    for seed in range(1000 * number, 1000 * number + SEASONS[players]):
        s = estimators.simulate_season(players, mean, tau2, trials, tie, talent, seed)
        found = estimate_season(Record(checked_counts(s.successes, s.trials)))
        rivals = (estimators.fit(s.successes, s.trials, rival).estimate for rival in RIVALS)
        losses += ((np.array([found.estimate, *rivals]) - s.true_rate) ** 2).sum(axis=1)
        coverage.append(_coverage(found, s.true_rate))
    return f"{players:,}", losses[0] / losses[1:].min(), float(np.mean(coverage))


def _leagues(setting: Setting) -> tuple[str, float, float]:
    number, (kind, players, mean, spread, trials, tie) = setting
    shape = {"players": players, "mean": mean, "spread": spread, "trials": trials, "tie": tie}
    losses, coverage = np.zeros(2), []
    for seed in range(1000 * number, 1000 * number + LEAGUES[players]):
        league = simulate_league(**KINDS[kind], **shape, seed=seed)
        (*earlier, last), truth = league.seasons, league.true_rates[-1]
        found, alone = estimate_season(last, earlier), estimate_season(last)
        losses += [np.sum((each.estimate - truth) ** 2) for each in (found, alone)]
        coverage.append(_coverage(found, truth))
    return f"{kind}, {players} players", losses[0] / losses[1], float(np.mean(coverage))


def _projections(setting: Setting) -> tuple[str, float, float]:
    number, (seasons, players, mean, spread, trials, tie) = setting
    losses, coverage = np.zeros(2), []
    for seed in range(1000 * number, 1000 * number + 2 * LEAGUES[players]):
        league = simulate_league(seasons + 1, players, mean, spread, trials, tie, seed=seed)
        *known, later = league.seasons
        found, (who, rows) = project(known), later.find(known[-1].people)
        truth = np.full(players, np.nan)
        truth[who] = league.true_rates[-1][rows]
        losses += [np.nansum((each - truth) ** 2) for each in (found.estimate, marcel(known))]
        coverage.append(_coverage(found, truth))
    return f"From {seasons}, {players} players", losses[0] / losses[1], float(np.mean(coverage))


def _table(
    name: str, run: Callable[[Setting], tuple[str, float, float]], grid: Iterable[tuple[Any, ...]]
) -> None:
    with ProcessPoolExecutor() as pool:
        found = pool.map(run, enumerate(grid), chunksize=4)
        results = pd.DataFrame(found, columns=["group", "ratio", "coverage"])
    header(name, "Mean ratio", "Worst", "Over 1.05", "Coverage", "Middle 80%", "Lowest")
    for label, group in results.groupby("group", sort=False):
        low, high = group.coverage.quantile([0.1, 0.9])
        print_row(
            label,
            f"{group.ratio.mean():.3f}",
            f"{group.ratio.max():.2f}",
            f"{(group.ratio > 1.05).sum()} of {len(group)}",
            f"{group.coverage.mean():.1%}",
            f"{low:.1%}–{high:.1%}",
            f"{group.coverage.min():.1%}",
        )


def one_season() -> None:
    grid = itertools.product(SEASONS, (0.02, 0.25, 0.5, 0.9), SPREADS, TRIALS, (0, 0.7), TALENTS)
    _table("Players", _seasons, grid)


def with_history() -> None:
    grid = itertools.product(KINDS, LEAGUES, (0.05, 0.7), SPREADS, TRIALS[:2], (0, 0.7))
    _table("League", _leagues, grid)


def next_season() -> None:
    grid = itertools.product((1, 4), LEAGUES, (0.05, 0.7), SPREADS, TRIALS[:2], (0, 0.7))
    _table("Seasons known", _projections, grid)
