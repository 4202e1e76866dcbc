"""Ours and the rival in turn: python -m benchmarks.speed"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special, stats
from statsmodels.genmod.bayes_mixed_glm import BinomialBayesMixedGLM
from statsmodels.stats.meta_analysis import combine_effects

import estimators
from benchmarks.measure import SHRINKAGE, Cost, as_frame, median, of_command, of_function, print_row
from estimators.simulate import SimulatedSeason
from report.quarto.find import find_quarto
from report.reading.datasets import DATASETS
from report.reading.formats.download import Remote, fetch

SEASONS = 10
ROUNDS = 5


def show(work: str, rival_name: str, ours: Cost, rival: Cost) -> None:
    print_row(work, rival_name, ours, rival, f"{rival.seconds / ours.seconds:.1f}×")


def rendering(folder: Path) -> None:
    quarto = find_quarto()
    os.environ.update(quarto.variables, QUARTO_PYTHON=sys.executable)
    seasons = [
        as_frame(estimators.simulate_season(seed=n)).assign(season=n) for n in range(SEASONS)
    ]
    pd.concat(seasons).to_csv(folder / "seasons.csv", index=False)
    seasons[1].drop(columns="season").to_csv(folder / "one.csv", index=False)
    project = folder / "lab"
    of_command([*SHRINKAGE, "init", project], folder)
    shutil.copy(Path(__file__).with_name("rival.qmd"), folder)

    def rival(warm: bool, *options: str) -> Cost:
        daemon = ["--execute-daemon", "15"] if warm else ["--no-execute-daemon"]
        return of_command([quarto.executable, "render", "rival.qmd", *daemon, *options], folder)

    def rival_loop(warm: bool) -> Cost:
        costs = [rival(warm, "-P", f"season:{n}") for n in range(SEASONS)]
        return Cost(sum(c.seconds for c in costs), max(c.megabytes for c in costs))

    def report(file: str, fresh: bool = True) -> Cost:
        if fresh:
            shutil.rmtree(folder / "reports", ignore_errors=True)
        return of_command([*SHRINKAGE, "report", file], folder)

    def render_own(fresh: bool) -> Cost:
        for made in ("reports", ".shrinkage") if fresh else ():
            shutil.rmtree(project / made, ignore_errors=True)
        with (project / "report.qmd").open("a") as document:
            document.write("\nOne more sentence.\n")
        return of_command([*quarto.command, "render"], project)

    def in_turn(*sides: Callable[[], Cost]) -> list[Cost]:
        # Each side first fills its font, Sass and byte-code caches, or starts its kernel.
        _, *rounds = ([side() for side in sides] for _ in range(1 + ROUNDS))
        return [median(costs) for costs in zip(*rounds, strict=True)]

    one, own, cold = in_turn(
        lambda: report("one.csv"), lambda: render_own(True), lambda: rival(False)
    )
    show("Coursework, `shrinkage report`", "Jupyter, cold", one, cold)
    show("Coursework, first `quarto render` of report.qmd", "Jupyter, cold", own, cold)
    many = median([report("seasons.csv") for _ in range(3)])
    again = median([report("seasons.csv", fresh=False) for _ in range(ROUNDS)])
    show("Ten seasons and overview", "Its loop, cold", many, rival_loop(False))
    show("The same, nothing changed", "Our first run", again, many)
    edited, warm = in_turn(lambda: render_own(False), lambda: rival(True))
    show("Change a sentence, then `quarto render`", "Jupyter, warm", edited, warm)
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


def difficulty() -> None:
    """On the real field goals, with each kicker's seasons together as the rival has them."""
    [remote] = DATASETS["field-goals"].files
    assert isinstance(remote, Remote)
    kicks = pd.read_csv(fetch(remote))
    effects = {"kicker": "0 + C(kicker)"}
    model = BinomialBayesMixedGLM.from_formula("fg_made ~ scale(ydl)", effects, kicks)
    rival = of_function(model.fit_vb, repeats=3)
    ours = of_function(
        lambda: estimators.fit("fg_made", data=kicks, player="kicker", difficulty="ydl").estimate
    )
    show("Difficulty and kickers, 11,693 kicks", "statsmodels `fit_vb`", ours, rival)


if __name__ == "__main__":
    print_row("Work", "Rival", "Ours", "The rival's", "Ratio")
    print_row(*["---"] * 5)
    fitting()
    difficulty()
    with tempfile.TemporaryDirectory() as scratch:
        rendering(Path(scratch))
