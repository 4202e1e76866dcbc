"""Whether a season's two files are so plain that two calls of pandas.read_csv give its counts.

The coursework's code listing reads such files itself.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from report.reading.season import Season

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
    """Return the first half's file and the second's, or None unless both are plain."""
    roles = season.origin.roles
    if len(roles) != 2 or season.test_rate is None or season.measure != "proportion":
        return None
    if not all(_SAFE.fullmatch(t) for name, own in roles.items() for t in (name, *own.values())):
        return None
    try:
        first, second = (PlainCsv(name, **own) for name, own in roles.items())
        early, late = (_read(file, paths[file.name]) for file in (first, second))
        same = (
            early.index.tolist() == season.players.tolist()
            and np.array_equal(early.trials, season.trials)
            and np.array_equal(np.rint(early.rate * early.trials), season.successes)
            and np.allclose(late.rate.reindex(early.index), season.test_rate, 1e-12, 0, True)
        )
    except (AttributeError, KeyError, OSError, TypeError, ValueError):
        return None  # Whatever stops pandas here would stop the listing.
    return (first, second) if same else None


def _read(file: PlainCsv, path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype={file.player: str}).set_index(file.player)
    rate = table[file.rate] if file.rate else table[file.successes] / table[file.trials]
    return pd.DataFrame({"rate": rate, "trials": table[file.trials] if file.trials else np.nan})
