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


def write_attempts(folder: Path) -> None:
    """Kickers whose talent lasts, whose coaches differ in range, and of whom a few are replaced."""
    random = np.random.default_rng(4)
    towns = [
        "Alder",
        "Birch",
        "Cedar",
        "Elm",
        "Fir",
        "Hazel",
        "Larch",
        "Maple",
        "Oak",
        "Pine",
        "Rowan",
        "Willow",
    ]
    talent = random.normal(0, 0.45, 20)
    reach = random.normal(39, 3, len(towns))
    kickers = list(range(len(towns)))
    newcomers = iter(range(len(towns), len(talent)))
    rows: list[Sequence[object]] = []
    for season in (2021, 2022, 2023, 2024):
        for week in range(1, 11 if season == 2024 else 15):
            if week == 8:
                # One trade and one replacement each season.
                traded, other, replaced = random.choice(len(towns), 3, replace=False)
                kickers[traded], kickers[other] = kickers[other], kickers[traded]
                kickers[replaced] = next(newcomers)
            for at, (town, kicker) in enumerate(zip(towns, kickers, strict=True)):
                roof = "closed" if (at + week) % 4 == 0 else "open"
                for distance in random.normal(reach[at], 10, random.poisson(2.2)).clip(19, 62):
                    odds = np.exp(5.8 - 0.105 * distance + talent[kicker] + 0.3 * (roof != "open"))
                    made = int(random.random() < odds / (1 + odds))
                    rows.append(
                        (season, week, town, f"K{kicker + 1:02}", int(distance), roof, made)
                    )
        talent = 0.9 * talent + random.normal(0, 0.2, len(talent))
    write(folder / "simulated-attempts.csv", "season,week,team,kicker,distance,roof,made", rows)


def write_goals(folder: Path) -> None:
    """Forwards score twice as often as midfielders, and everyone's talent lasts."""
    random = np.random.default_rng(5)
    forward = np.arange(36) % 3 == 0
    talent = np.where(forward, 0.42, 0.2) * random.lognormal(0, 0.3, len(forward))
    rows: list[Sequence[object]] = []
    for season in (2022, 2023, 2024):
        share = random.uniform(0.15, 1, len(forward))
        for at, position in enumerate(np.where(forward, "forward", "midfielder")):
            for half in (1, 2):
                minutes = int(1700 * share[at] * random.uniform(0.7, 1))
                goals = random.poisson(talent[at] * minutes / 90)
                rows.append((season, half, f"S{at + 1:02}", position, minutes, goals))
        talent *= random.lognormal(0, 0.1, len(talent))
    write(folder / "simulated-goals.csv", "season,half,player,position,minutes,goals", rows)


def write_carries(folder: Path) -> None:
    """Skewed gains, shorter against a crowded defence, which some runners meet more often."""
    random = np.random.default_rng(6)
    rows: list[Sequence[object]] = []
    for number in range(1, 21):
        talent, load, crowded = (
            random.normal(0, 0.6),
            random.uniform(2, 12),
            random.uniform(0.1, 0.6),
        )
        for week in range(1, 11):
            for box in np.where(random.random(random.poisson(load)) < crowded, "stacked", "light"):
                yards = random.gamma(2, 3) - 1.3 + talent - 1.5 * (box == "stacked")
                rows.append((week, f"R{number:02}", box, round(yards)))
    write(folder / "simulated-carries.csv", "week,player,box,yards", rows)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "data"
    write_putts(target)
    write_kicks(target)
    write_attempts(target)
    write_goals(target)
    write_carries(target)
