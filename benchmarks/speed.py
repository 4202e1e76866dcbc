"""Ours, the last release's and a rival's, in turn: python -m benchmarks.speed

Name either of fitting and rendering to run only that table.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from scipy import optimize, special, stats
from statsmodels.discrete.discrete_model import NegativeBinomial
from statsmodels.genmod.bayes_mixed_glm import BinomialBayesMixedGLM
from statsmodels.regression.mixed_linear_model import MixedLM
from statsmodels.stats.meta_analysis import combine_effects

import estimators
from benchmarks import tables
from benchmarks.measure import (
    SHRINKAGE,
    Cost,
    compile_checkout,
    median,
    of_command,
    of_function,
    print_row,
)
from report.quarto.find import find_quarto

LAST_RELEASE = "4ae5795"
SEASONS = 10
ROUNDS = 5
Variables = Mapping[str, str]


def install_last_release(folder: Path) -> Variables:
    """The variables under which Python imports the last release in place of the checkout."""
    source = f"git+{Path(__file__).resolve().parents[1].as_uri()}@{LAST_RELEASE}"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", folder, source], check=True)
    return {"PYTHONPATH": str(folder)}


def show(work: str, rival_name: str, ours: float, rival: float, last_release: float) -> None:
    """Print one row of the table, from the seconds that each side took."""
    before = f"{last_release:.3g} s, {rival / last_release:.1f}×"
    print_row(work, f"{rival_name}, {rival:.3g} s", f"{ours:.3g} s", f"{rival / ours:.1f}×", before)


def in_turn(*sides: Callable[[], Cost]) -> list[float]:
    """Median seconds, after each side has filled its caches or started its kernel."""
    _, *timed = ([side() for side in sides] for _ in range(1 + ROUNDS))
    return [median(costs).seconds for costs in zip(*timed, strict=True)]


def add_sentence(document: Path) -> str:
    sentence = f"Sentence {time.monotonic_ns()}."
    with document.open("a") as file:
        file.write(f"\n{sentence}\n")
    return sentence


def save_to_refresh(quarto: Sequence[str], document: Path, variables: Variables) -> float:
    """Seconds from saving a sentence under `quarto preview` until the served page has it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = ""

    def edit() -> Cost:
        time.sleep(2)
        sentence, start = add_sentence(document), time.perf_counter()
        while time.perf_counter() < start + 60:
            with suppress(OSError), urllib.request.urlopen(address) as page:
                if sentence.encode() in page.read():
                    return Cost(time.perf_counter() - start, 0)
            time.sleep(0.05)
        raise TimeoutError(f"{document} was not refreshed")

    preview = psutil.Popen(
        [*quarto, "preview", document.name, "--no-browser", "--port", str(port)],
        cwd=document.parent,
        env=os.environ | variables,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        line = next(line for line in preview.stderr if "Browse at" in line)
        address = re.findall(r"http://[\w:./]+", line)[0]
        return in_turn(edit)[0]
    finally:
        for process in [*preview.children(recursive=True), preview]:
            with suppress(psutil.Error):
                process.kill()


def rendering(folder: Path, last_release: Variables) -> None:
    quarto = find_quarto()
    os.environ.update(quarto.variables, QUARTO_PYTHON=sys.executable)
    seasons = [
        tables.as_frame(estimators.simulate_season(seed=n)).assign(season=n) for n in range(SEASONS)
    ]
    pd.concat(seasons).to_csv(folder / "seasons.csv", index=False)
    seasons[1].drop(columns="season").to_csv(folder / "one.csv", index=False)
    tables.careers(seasons=1, players=197).to_csv(folder / "season.csv", index=False)
    shutil.copy(Path(__file__).with_name("rival.qmd"), folder)
    releases: dict[str, Variables] = {"now": {}, "before": last_release}
    for name, variables in releases.items():
        of_command([*SHRINKAGE, "init", name], folder, variables)

    def rival(warm: bool, *options: str) -> Cost:
        daemon = ["--execute-daemon", "15"] if warm else ["--no-execute-daemon"]
        return of_command([quarto.executable, "render", "rival.qmd", *daemon, *options], folder)

    def report(release: str, file: str, fresh: bool = True) -> Cost:
        out = folder / f"reports-{release}"
        if fresh:
            shutil.rmtree(out, ignore_errors=True)
        return of_command([*SHRINKAGE, "report", file, "--out", out], folder, releases[release])

    def render(release: str, fresh: bool) -> Cost:
        for made in ("reports", ".shrinkage") if fresh else ():
            shutil.rmtree(folder / release / made, ignore_errors=True)
        add_sentence(folder / release / "report.qmd")
        return of_command([quarto.executable, "render"], folder / release, releases[release])

    def both(work: Callable[..., Cost], *arguments: object) -> list[Callable[[], Cost]]:
        return [partial(work, release, *arguments) for release in releases]

    sides = both(render, True) + both(report, "one.csv") + both(report, "season.csv")
    *ours, cold = in_turn(*sides, partial(rival, False))
    first, first_before, plain, plain_before, season, season_before = ours
    show("The first `quarto render` of the lab", "Jupyter, cold", first, cold, first_before)
    show("`shrinkage report` with no document", "Jupyter, cold", plain, cold, plain_before)
    show("A report on one season", "Jupyter, cold", season, cold, season_before)
    # The loop's seasons are spread over the rounds, so that a slow minute slows every side.
    timed, loop = [], 0.0
    for share in np.array_split(range(SEASONS), ROUNDS):
        timed.append([side() for side in both(report, "seasons.csv")])
        loop += sum(rival(False, "-P", f"season:{n}").seconds for n in share)
    many, many_before = (median(costs).seconds for costs in zip(*timed, strict=True))
    show("Ten seasons with the overview", "Its loop, cold", many, loop, many_before)
    again, again_before = in_turn(*both(report, "seasons.csv", False))
    show("The same, with nothing changed", "Our first run", again, many, again_before)
    edited, edited_before, warm = in_turn(*both(render, False), partial(rival, True))
    show("Change a sentence, then `quarto render`", "Jupyter, warm", edited, warm, edited_before)
    saved, saved_before = (
        save_to_refresh(quarto.command, folder / name / "report.qmd", variables)
        for name, variables in releases.items()
    )
    warm = save_to_refresh(quarto.command, folder / "rival.qmd", {})
    show("From saving to the refreshed preview", "Jupyter, warm", saved, warm, saved_before)


def scipy_beta_binomial(players: pd.DataFrame) -> object:
    """The usual way, given a fair start: the moment estimates, in unconstrained parameters."""
    successes, trials = players.successes.to_numpy(), players.trials.to_numpy()
    rate = successes / trials
    concentration = rate.mean() * (1 - rate.mean()) / rate.var() - 1

    def shape(free: np.ndarray) -> tuple[float, float]:
        return special.expit(free[0]) * np.exp(free[1]), special.expit(-free[0]) * np.exp(free[1])

    def loss(free: np.ndarray) -> float:
        return -float(np.mean(stats.betabinom.logpmf(successes, trials, *shape(free))))

    start = [special.logit(rate.mean()), np.log(concentration)]
    alpha, beta = shape(optimize.minimize(loss, start, method="L-BFGS-B").x)
    return (successes + alpha) / (trials + alpha + beta)


def random_effects(players: pd.DataFrame) -> object:
    x = np.arcsin(np.sqrt((players.successes + 0.25) / (players.trials + 0.5))).to_numpy()
    v = 1 / (4 * players.trials.to_numpy())
    fitted = combine_effects(x, v, method_re="pm")
    centre = fitted.mean_effect_re
    return np.sin(centre + fitted.tau2 / (fitted.tau2 + v) * (x - centre)) ** 2


def negative_binomial(players: pd.DataFrame) -> object:
    model = NegativeBinomial(players.goals, np.ones(len(players)), exposure=players.minutes)
    level, alpha = model.fit(disp=False).params
    return (players.goals + 1 / alpha) / (players.minutes + np.exp(-level) / alpha)


def mixed_model(carries: pd.DataFrame) -> object:
    return MixedLM.from_formula("yards ~ 1", carries, groups="player").fit().random_effects


def variational_logit(shots: pd.DataFrame) -> object:
    effects = {"player": "0 + C(player)"}
    return BinomialBayesMixedGLM.from_formula("made ~ scale(distance)", effects, shots).fit_vb()


# Each release fits in a process of its own, and says how long the median fit took.
_TIME_A_FIT = """
import sys, timeit, pandas, estimators
data = pandas.read_parquet(sys.argv[1])
fit = lambda: estimators.fit({}, data=data).estimate
print(sorted(timeit.repeat(fit, number=1, repeat=7))[3])
"""


def fitting(folder: Path, last_release: Variables) -> None:
    def seconds(arguments: str, variables: Variables) -> float:
        command = [sys.executable, "-c", _TIME_A_FIT.format(arguments), "data.parquet"]
        return float(subprocess.check_output(command, cwd=folder, env=os.environ | variables))

    players = tables.as_frame(estimators.simulate_season(1_000_000, seed=1))
    counts = "'successes', 'trials'"
    cases: list[tuple[str, pd.DataFrame, str, str, Callable[[pd.DataFrame], object]]] = [
        ("`auto`, a million players", players, counts, "SciPy `betabinom`", scipy_beta_binomial),
        (
            "`beta-binomial`, the same",
            players,
            f"{counts}, 'beta-binomial'",
            "SciPy `betabinom`",
            scipy_beta_binomial,
        ),
        (
            "`eb-ml`, the same",
            players,
            f"{counts}, 'eb-ml'",
            "statsmodels `combine_effects`",
            random_effects,
        ),
        (
            "Difficulty, 50,000 attempts by 50 players",
            tables.shots(50_000),
            "'made', player='player', difficulty='distance'",
            "statsmodels `fit_vb`",
            variational_logit,
        ),
        *(
            (
                f"Counts per exposure, {size:,} players",
                tables.goals(size),
                "'goals', 'minutes', family='poisson'",
                "statsmodels `NegativeBinomial`",
                negative_binomial,
            )
            for size in (1_000, 1_000_000)
        ),
        (
            "Means, 100,000 attempts by 5,000 players",
            tables.carries(5_000),
            "'yards', player='player', family='normal'",
            "statsmodels `MixedLM`",
            mixed_model,
        ),
    ]
    for work, data, arguments, rival_name, rival in cases:
        data.to_parquet(folder / "data.parquet")
        before = seconds(arguments, last_release)
        rival_seconds = of_function(partial(rival, data), repeats=3).seconds
        show(work, rival_name, seconds(arguments, {}), rival_seconds, before)


if __name__ == "__main__":
    compile_checkout()
    print_row("Work", "Rival", "Ours", "Ratio", "Last release")
    print_row(*["---"] * 5)
    with tempfile.TemporaryDirectory() as scratch:
        released = install_last_release(Path(scratch, "last-release"))
        for table in sys.argv[1:] or ("fitting", "rendering"):
            {"fitting": fitting, "rendering": rendering}[table](Path(scratch), released)
