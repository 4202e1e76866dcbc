"""Write the simulated files in data/ from their seeds: python scripts/make_samples.py [DIR]"""

import csv
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from estimators import simulate_season


def write(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    """Every row is marked, so that a copy under another name is still reported as simulated."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*header.split(","), "simulated"])
        writer.writerows([*row, "yes"] for row in rows)


def write_putts(folder: Path) -> None:
    season = simulate_season(seed=1)
    players = [f"G{number:03}" for number in range(1, len(season.trials) + 1)]
    first = zip(players, season.trials, (season.successes / season.trials).round(9), strict=True)
    write(folder / "simulated-putts-train.csv", "Player,N,X", first)
    second = zip(players, season.test_rate.round(9), strict=True)
    write(folder / "simulated-putts-test.csv", "Player,X", second)


def write_kicks(folder: Path) -> None:
    rows: list[Sequence[object]] = []
    for number in (1, 2, 3):
        season = simulate_season(32, mean=0.83, tau2=0.003, trials=(12, 60), tie=0.4, seed=number)
        for at, trials in enumerate(season.trials):
            made = np.array([season.successes[at], season.test_successes[at]])
            rows += [(number, f"K{at + 1:02}", half, made[half - 1], trials) for half in (1, 2)]
    write(folder / "simulated-kicks.csv", "season,kicker,half,made,attempts", rows)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "data"
    write_putts(target)
    write_kicks(target)
