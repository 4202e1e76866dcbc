"""Data that is known by name: shipped samples, and public files fetched once and checked."""

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from report.paths import SAMPLES
from report.reading.formats import open_table
from report.reading.formats.download import Remote, fetch
from report.reading.formats.grids import open_grid
from report.reading.table import Table
from report.settings import Settings
from report.settings.headings import words_for_statistic

_WSABI = (
    "https://raw.githubusercontent.com/WhartonSABI/lab-materials/"
    "37dfdd195945f546a3ae420c1a0b12c976ec66a9/2025/labs/data/"
)
_WSABI_CREDIT = (
    "Ryan Brill and the Wharton Sports Analytics & Business Initiative (© 2025, MIT licence)"
)
_GROUPLINEAR = (
    "https://raw.githubusercontent.com/MaZhuang/grouplinear/"
    "ac21179b2bc6e797d76b5d8d6a11dab685f5fe24/"
)
_GOLF = {"player": "golfer", "attempt": "putt"}
_KICKING = {"player": "kicker", "attempt": "kick"}
_BATTING = {"player": "batter", **words_for_statistic("H", "AB")}


@dataclass(frozen=True)
class Dataset:
    files: Sequence[Remote | Path]
    words: Mapping[str, str]
    credit: str | None = None
    split: str | None = None
    """Where its back-test is cut, in place of the middle."""
    opener: Callable[[Path, Settings], Table] = field(default=open_table)


def _open_brown(path: Path, settings: Settings) -> Table:
    """Brown's table has a column per month. April to June make the first half."""
    with path.open(encoding="utf-8", newline="") as file:
        batters = list(csv.DictReader(file))
    names = [f"{row['First Name']} {row['Last Name']}" for row in batters]

    def total(statistic: str, *months: str) -> list[str]:
        return [str(sum(int(row[f"{statistic}({m})"]) for m in months)) for row in batters]

    columns = {
        # Two pairs of batters share a name.
        "player_id": [
            f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name
            for at, name in enumerate(names)
        ],
        "name": names,
        "pitcher": [row["Pitcher?"] for row in batters],
        "successes": total("H", "4", "5", "6"),
        "trials": total("AB", "4", "5", "6"),
        "test_successes": total("H", "7", "8", "9-10"),
        "test_trials": total("AB", "7", "8", "9-10"),
    }

    return open_grid(
        path, [list(columns), *map(list, zip(*columns.values(), strict=True))], settings
    )


DATASETS = {
    "putts": Dataset(
        [
            Remote(
                _WSABI + "13_putts-train.csv",
                "040cd85d119cc4f26a389ed03ea6c1ecf3898526ab9ab1c3f22b9b02d67eb75f",
            ),
            Remote(
                _WSABI + "13_putts-test.csv",
                "a83fab0c205b56958b4ebaaef15501020e07e2ed120fc86d8918651d3c53c731",
            ),
        ],
        _GOLF,
        _WSABI_CREDIT,
    ),
    "field-goals": Dataset(
        [
            Remote(
                _WSABI + "12_field-goals.csv",
                "201c248cbbc53cc348843e0ef338164a7b114518fb8d5a345be8efce4d83cff8",
            )
        ],
        {**_KICKING, "statistic": "field-goal rate"},
        _WSABI_CREDIT,
        split="9",
    ),
    "brown-2005": Dataset(
        [
            Remote(
                _GROUPLINEAR + "Brown_batting_data.txt",
                "74d3fe43d342d30e04a60927fa88b1dae9e67e84631ae51790bc4db653d35a89",
            )
        ],
        _BATTING,
        "L. D. Brown (2008), Annals of Applied Statistics",
        opener=_open_brown,
    ),
    "efron-morris": Dataset(
        [SAMPLES / "efron-morris-1970.csv"],
        {**_BATTING, "first": "opening stretch", "second": "rest of the season"},
        "B. Efron and C. Morris (1975), Journal of the American Statistical Association",
    ),
    "simulated": Dataset(
        [SAMPLES / "simulated-putts-train.csv", SAMPLES / "simulated-putts-test.csv"], _GOLF
    ),
    "simulated-seasons": Dataset([SAMPLES / "simulated-kicks.csv"], _KICKING),
    "simulated-attempts": Dataset([SAMPLES / "simulated-attempts.csv"], _KICKING),
}


def open_dataset(dataset: Dataset, settings: Settings) -> tuple[list[Table], Settings]:
    """Its tables, and the settings to read them with: those that describe a file do not apply."""
    settings = settings.model_copy(update={"column": {}, "encoding": None, "sheet": None})
    paths = [fetch(file) if isinstance(file, Remote) else file for file in dataset.files]
    return [dataset.opener(path, settings) for path in paths], settings
