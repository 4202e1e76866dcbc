"""The user's own estimators: `--also FILE.py:FUNCTION`."""

import re
import sys
import traceback
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from numpy.typing import ArrayLike

from estimators import Fit
from estimators.counts import Floats
from estimators.methods.own import BadEstimates, RateFunction, own
from estimators.records import Record
from report.errors import UserError, did_you_mean, quoted
from report.season import Season
from report.settings.fitting import own_function

# A table of players has a column per estimator beside these.
_COLUMN = re.compile(
    r"season|player|name|team|successes|raw|rank|average|(test_)?trials|test_rate|(over_)?expected"
    r"|next_(mean|lower|upper)|from_(peers|earlier|own)|auto_(lower|upper|weight|above_average)"
)


@dataclass(frozen=True)
class OwnFunction:
    path: Path
    name: str
    function: RateFunction

    def fit(self, record: Record, season: Season) -> Fit:
        try:
            shrinkage = own(self._call, self.name, record.counts)
        except BadEstimates as error:
            who = "" if error.position is None else f" That is {season.names[error.position]!r}."
            raise UserError(f"{self.path}: {error}.{who}") from error
        return Fit(self.name, self.name, record.counts, shrinkage, record.counts.league_rate)

    def _call(self, successes: Floats, trials: Floats) -> ArrayLike:
        with _running(self.path, f"{self.name}(successes, trials)"):
            return self.function(successes, trials)


def own_functions(entries: Iterable[str], built_in: Collection[str]) -> dict[str, OwnFunction]:
    """Run each file once, and find the functions that the entries name."""
    load = cache(_load)
    found: dict[str, OwnFunction] = {}
    for path, name in filter(None, map(own_function, entries)):
        module = load(path)
        if not callable(function := getattr(module, name, None)):
            defined = [
                key
                for key, value in vars(module).items()
                if callable(value) and getattr(value, "__module__", None) == module.__name__
            ]
            hint = did_you_mean(name, defined) or f" It defines {quoted(defined) or 'none'}."
            raise UserError(f"{path} has no function {name!r}.{hint}")
        rivals = {
            "a built-in estimator": name.lower() in built_in,
            "a column of the results": _COLUMN.fullmatch(name),
            "another function in --also": name.lower() in map(str.lower, found),
        }
        for rival, clashes in rivals.items():
            if clashes:
                raise UserError(
                    f"{path}: {name!r} is already the name of {rival}. "
                    f"Rename the function, for example to my_{name}."
                )
        found[name] = OwnFunction(path, name, function)
    return found


def _load(path: Path) -> ModuleType:
    if not path.is_file():
        near = did_you_mean(path.name, (each.name for each in path.parent.glob("*.py")))
        raise UserError(f"--also: there is no file {str(path)!r}.{near}")
    module = ModuleType(f"shrinkage_also_{path.stem}")
    module.__file__ = str(path)
    # Dataclasses look their module up by name.
    sys.modules[module.__name__] = module
    with _running(path, "loading it"):
        # From the source, because cached byte code misses a second edit within the same second.
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module


@contextmanager
def _running(path: Path, what: str) -> Iterator[None]:
    """Keep what her code prints out of the results, and say on which of her lines it failed."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        raise UserError(f"{place}: {what} raised {type(error).__name__}: {error}") from error
