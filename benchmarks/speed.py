"""Ours and the rival in turn, on simulated seasons: python -m benchmarks.speed"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special, stats
from statsmodels.stats.meta_analysis import combine_effects

import estimators
from benchmarks.measure import SHRINKAGE, Cost, as_frame, median, of_command, of_function, print_row
from estimators.simulate import SimulatedSeason
from report.quarto.find import find_quarto

SEASONS = 10
ROUNDS = 3


def show(work: str, rival_name: str, ours: Cost, rival: Cost) -> None:
    print_row(work, rival_name, ours, rival, f"{rival.seconds / ours.seconds:.1f}×")


def rendering(folder: Path) -> None:
    quarto = find_quarto()
    os.environ.update(quarto.variables, QUARTO_PYTHON=sys.executable)
    seasons = [
        as_frame(estimators.simulate_season(seed=n)).assign(season=n) for n in range(SEASONS)
    ]
    pd.concat(seasons).to_csv(folder / "seasons.csv", index=False)
    shutil.copy(Path(__file__).with_name("rival.qmd"), folder)

    def rival(warm: bool, *options: str) -> Cost:
        daemon = ["--execute-daemon", "15"] if warm else ["--no-execute-daemon"]
        return of_command([quarto.executable, "render", "rival.qmd", *daemon, *options], folder)

    def rival_loop(warm: bool) -> Cost:
        costs = [rival(warm, "-P", f"season:{n}") for n in range(SEASONS)]
        return Cost(sum(c.seconds for c in costs), max(c.megabytes for c in costs))

    def ours(*options: str, fresh: bool = True) -> Cost:
        if fresh:
            shutil.rmtree(folder / "reports", ignore_errors=True)
        return of_command([*SHRINKAGE, "report", "seasons.csv", *options], folder)

    # Both sides fill their font, Sass and byte-code caches before they are timed.
    rival(False), ours("--season", "1")
    rounds = [(ours("--season", "1"), rival(False)) for _ in range(ROUNDS)]
    one, cold = (median(side) for side in zip(*rounds, strict=True))
    show("Coursework report", "Jupyter, cold", one, cold)
    many = ours()
    again = median([ours(fresh=False) for _ in range(ROUNDS)])
    show("Ten seasons and overview", "Its loop, cold", many, rival_loop(False))
    show("The same, nothing changed", "Our first run", again, many)
    rival(True)
    show("Coursework report", "Jupyter, warm", one, median([rival(True) for _ in range(ROUNDS)]))
    show("Ten seasons and overview", "Its loop, warm", many, rival_loop(True))


def scipy_beta_binomial(season: SimulatedSeason) -> object:
    """The usual way, given a fair start: the moment estimates, in unconstrained parameters."""
    rate = season.successes / season.trials
    concentration = rate.mean() * (1 - rate.mean()) / rate.var() - 1

    def shape(free: np.ndarray) -> tuple[float, float]:
        return special.expit(free[0]) * np.exp(free[1]), special.expit(-free[0]) * np.exp(free[1])

    def loss(free: np.ndarray) -> float:
        return -float(
            np.mean(stats.betabinom.logpmf(season.successes, season.trials, *shape(free)))
        )

    start = [special.logit(rate.mean()), np.log(concentration)]
    alpha, beta = shape(optimize.minimize(loss, start, method="L-BFGS-B").x)
    return (season.successes + alpha) / (season.trials + alpha + beta)


def statsmodels_random_effects(season: SimulatedSeason) -> object:
    x = np.arcsin(np.sqrt((season.successes + 0.25) / (season.trials + 0.5)))
    v = 1 / (4 * season.trials)
    fitted = combine_effects(x, v, method_re="pm")
    centre = fitted.mean_effect_re
    return np.sin(centre + fitted.tau2 / (fitted.tau2 + v) * (x - centre)) ** 2


def fitting() -> None:
    season = estimators.simulate_season(1_000_000, seed=1)

    def ours(method: str) -> Cost:
        return of_function(lambda: estimators.fit(season.successes, season.trials, method).estimate)

    rival = of_function(lambda: scipy_beta_binomial(season), repeats=1)
    for method in ("beta-binomial", "auto"):
        show(f"`{method}`, a million players", "SciPy `betabinom`", ours(method), rival)
    rival = of_function(lambda: statsmodels_random_effects(season))
    show("`eb-ml`, a million players", "statsmodels `combine_effects`", ours("eb-ml"), rival)


if __name__ == "__main__":
    print_row("Work", "Rival", "Ours", "The rival's", "Ratio")
    print_row(*["---"] * 5)
    fitting()
    with tempfile.TemporaryDirectory() as scratch:
        rendering(Path(scratch))
