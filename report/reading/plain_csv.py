"""Whether a season's two files are so plain that two calls of pandas.read_csv give its counts.

The coursework's code listing reads such files itself. Nothing is guessed here: a column has a role
only if it holds exactly the season's numbers.
"""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np

from estimators.counts import Floats
from report.season import Season

_MAX_BYTES = 1_000_000
_MAX_COLUMNS = 30
# Names that can stand between quotes in a listing as they are.
_SAFE = re.compile(r"[\w .,%()/+'-]+")


@dataclass(frozen=True)
class PlainCsv:
    """A file's name and headings. It has a rate, or else successes and trials."""

    name: str
    player: str
    trials: str | None = None
    successes: str | None = None
    rate: str | None = None


def plain_files(season: Season, paths: Mapping[str, Path]) -> tuple[PlainCsv, PlainCsv] | None:
    """The first half's file and the second's, or None unless both are plain."""
    names = list(season.origin.files)
    if season.apart_by != "files" or len(names) != 2 or not set(names) <= set(paths):
        return None
    first, second = (_columns(paths[name]) if _SAFE.fullmatch(name) else {} for name in names)
    train, test = _first_half(names[0], first, season), _second_half(names[1], second, season)
    return (train, test) if train and test else None


def _columns(path: Path) -> dict[str, tuple[str, ...]]:
    if path.suffix.lower() != ".csv" or not path.is_file() or path.stat().st_size > _MAX_BYTES:
        return {}
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            columns = list(zip(*filter(None, csv.reader(file)), strict=True))
    except (ValueError, csv.Error):
        return {}
    if not len({column[0] for column in columns}) == len(columns) <= _MAX_COLUMNS:
        return {}
    return {column[0]: column[1:] for column in columns if _SAFE.fullmatch(column[0])}


def _by_player(
    columns: Mapping[str, tuple[str, ...]], season: Season, needed: set[str]
) -> tuple[str, dict[str, Floats]]:
    """The heading that names each needed player once, and the numbers in the season's order."""
    player = next((h for h, c in columns.items() if len(set(c)) == len(c) and needed <= set(c)), "")
    rows = {name: row for row, name in enumerate(columns.get(player, ()))}
    order = [rows.get(name, -1) for name in season.players]
    numbers = {}
    for heading, cells in columns.items() if player else ():
        try:
            numbers[heading] = np.array([*(cell or "nan" for cell in cells), "nan"], float)[order]
        except ValueError:
            continue
    numbers.pop(player, None)
    return player, numbers


def _first_half(
    name: str, columns: Mapping[str, tuple[str, ...]], season: Season
) -> PlainCsv | None:
    player, numbers = _by_player(columns, season, set(season.players))
    trials = next((h for h, values in numbers.items() if _same(values, season.trials)), None)
    if not trials or len(columns[player]) != len(season.players):
        return None
    for heading, values in numbers.items():
        if _same(values, season.successes):
            return PlainCsv(name, player, trials, successes=heading)
        if _same(np.rint(values * season.trials), season.successes):
            return PlainCsv(name, player, trials, rate=heading)
    return None


def _second_half(
    name: str, columns: Mapping[str, tuple[str, ...]], season: Season
) -> PlainCsv | None:
    assert season.test_rate is not None
    player, numbers = _by_player(columns, season, set(season.players[~np.isnan(season.test_rate)]))
    for heading, values in numbers.items():
        if _same(values, season.test_rate):
            return PlainCsv(name, player, rate=heading)
    with np.errstate(divide="ignore", invalid="ignore"):
        for successes, trials in permutations(numbers, 2):
            if _same(numbers[successes] / numbers[trials], season.test_rate):
                return PlainCsv(name, player, trials, successes)
    return None


def _same(values: Floats, expected: Floats) -> bool:
    return bool(np.allclose(values, expected, rtol=1e-12, atol=0, equal_nan=True))
