"""Every estimator, layout and file type at three sizes: python -m benchmarks.scaling"""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import estimators
from benchmarks.measure import SHRINKAGE, as_frame, of_command, of_function, print_row
from estimators.simulate import SimulatedSeason

SIZES = (200, 20_000, 1_000_000)
FIRST_HALF = ["player", "successes", "trials"]
Writer = Callable[[pd.DataFrame, Path], Sequence[str]]


def time_estimators() -> None:
    seasons = [estimators.simulate_season(n, 0.25, 0.001, (10, 600), 0.5, seed=n) for n in SIZES]
    # Trials in the millions, where almost no pair of counts repeats.
    seasons.append(estimators.simulate_season(SIZES[-1], 0.07, 1e-6, (10**6, 10**8), seed=2))
    print_row("Estimator, ms", *(f"{n:,}" for n in SIZES), "Trials in millions", "With intervals")
    print_row(*["---"] * 6)
    for method in estimators.METHODS:
        cells = [_milliseconds(season, method, tidy=False) for season in seasons]
        print_row(f"`{method}`", *cells, _milliseconds(seasons[-1], method, tidy=True))


def _milliseconds(season: SimulatedSeason, method: str, tidy: bool) -> str:
    def work() -> object:
        fit = estimators.fit(season.successes, season.trials, method)
        return fit.tidy() if tidy else fit.estimate

    try:
        return f"{1000 * of_function(work, repeats=3).seconds:,.1f}"
    except estimators.CannotFit:
        return "refuses"


def _wide(frame: pd.DataFrame, folder: Path, suffix: str = "csv") -> list[str]:
    path = folder / f"wide.{suffix}"
    if suffix == "parquet":
        frame.to_parquet(path)
    elif suffix == "xlsx":
        frame.to_excel(path, index=False)
    else:
        frame.to_csv(path, index=False, sep="," if suffix == "csv" else "\t")
    return [path.name]


def _pair(frame: pd.DataFrame, folder: Path) -> list[str]:
    first = frame.assign(N=frame.trials, X=frame.successes / frame.trials)
    first[["player", "N", "X"]].to_csv(folder / "train.csv", index=False)
    second = frame.assign(X=frame.test_successes / frame.test_trials)
    second[["player", "X"]].sample(frac=1, random_state=0).to_csv(folder / "test.csv", index=False)
    return ["train.csv", "--test", "test.csv"]


def _halves(frame: pd.DataFrame, folder: Path) -> list[str]:
    later = frame.assign(successes=frame.test_successes, trials=frame.test_trials)
    halves = [frame[FIRST_HALF].assign(half=1), later[FIRST_HALF].assign(half=2)]
    return _wide(pd.concat(halves), folder)


def _attempts(frame: pd.DataFrame, folder: Path) -> list[str]:
    """Twenty rows a player, so that the largest file is at the limit of 20 million."""
    rng = np.random.default_rng(0)
    who = rng.permutation(np.repeat(np.arange(len(frame)), 20))
    made = rng.random(len(who)) < (frame.successes / frame.trials).to_numpy()[who]
    columns = {"player": frame.player.to_numpy()[who], "week": rng.integers(1, 18, len(who))}
    return _wide(pd.DataFrame({**columns, "made": made.astype(int)}), folder)


def time_commands(folder: Path) -> None:
    predict = ["predict", "--format", "csv"]
    cases: list[tuple[str, Writer, list[str]]] = [
        ("`predict`, both halves in a row, CSV", _wide, predict),
        ("The same, TSV", partial(_wide, suffix="tsv"), predict),
        ("The same, Parquet", partial(_wide, suffix="parquet"), predict),
        ("The same, Excel", partial(_wide, suffix="xlsx"), predict),
        ("The same, CSV to JSON", _wide, ["predict", "--format", "json"]),
        ("`predict`, a first half alone", lambda f, at: _wide(f[FIRST_HALF], at), predict),
        ("`predict`, the lab's two files", _pair, predict),
        ("`predict`, a row per half", _halves, predict),
        ("`predict`, 20 rows a player, one per attempt", _attempts, predict),
        ("`evaluate`, every estimator", _wide, ["evaluate"]),
        ("`report`, coursework", _wide, ["report"]),
        ("`report`, season", _wide, ["report", "--kind", "season"]),
    ]
    frames = [
        as_frame(estimators.simulate_season(n, 0.7, 0.002, (20, 2000), seed=n)) for n in SIZES
    ]
    print_row("Command", *(f"{n:,} players" for n in SIZES))
    print_row(*["---"] * 4)
    for name, write, command in cases:
        costs = (of_command([*SHRINKAGE, *command, *write(f, folder)], folder) for f in frames)
        print_row(name, *costs)


if __name__ == "__main__":
    print()
    time_estimators()
    print()
    with tempfile.TemporaryDirectory() as scratch:
        time_commands(Path(scratch))
