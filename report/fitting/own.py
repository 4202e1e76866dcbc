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
from report.errors import UserError, did_you_mean, quoted
from report.reading.season import Season
from report.settings.fitting import Estimator, own_function

# A table of players has a column per estimator beside these.
_COLUMN = re.compile(
    r"season|player|name|team|group|successes|events|total|value|raw|estimate|average|test_rate"
    r"|(test_)?(trials|exposure|expected|se)|over_expected|qualified(_rank)?|chance_best"
    r"|(rank|next)_(lower|upper)|(overall_)?rank|next_mean"
    r"|from_(peers|earlier|own)|funnel"
)


@dataclass(frozen=True)
class OwnFunction:
    """One estimator of the user's, as a function of successes and trials."""

    source: str
    """Its file, or the setting that it was passed in."""
    name: str
    function: RateFunction

    def fit(self, season: Season) -> Fit:
        """Call it on the season's first half. A result that is not a rate is the user's error."""
        try:
            shrinkage = own(self._call, self.name, season.counts)
        except BadEstimates as error:
            who = "" if error.position is None else f" That is {season.names[error.position]!r}."
            raise UserError(f"{self.source}: {error}.{who}") from error
        return Fit(self.name, self.name, season.counts, shrinkage, season.counts.average)

    def _call(self, successes: Floats, trials: Floats) -> ArrayLike:
        with running(self.source, f"{self.name}(successes, trials)"):
            return self.function(successes, trials)


def name_of(entry: Estimator) -> str:
    """The name that an entry of `also` is listed under."""
    if callable(entry):
        return getattr(entry, "__name__", "own").strip("<>")
    return named[1] if (named := own_function(entry)) else entry


def own_functions(
    entries: Iterable[Estimator], built_in: Collection[str]
) -> dict[str, OwnFunction]:
    """The entries that are the user's functions, by name. Each file is run once."""
    load = cache(_load_named)
    found: dict[str, OwnFunction] = {}
    for entry in entries:
        name = name_of(entry)
        if callable(entry):
            function = OwnFunction("also", name, entry)
        elif named := own_function(entry):
            function = OwnFunction(str(named[0]), name, _defined(load(named[0]), name))
        else:
            continue
        rivals = {
            "a built-in estimator": name.lower() in built_in,
            "a column of the results": _COLUMN.fullmatch(name) or _is_about(name, built_in),
            "another function in --also": name.lower() in map(str.lower, found),
        }
        for rival, clashes in rivals.items():
            if clashes:
                raise UserError(
                    f"{function.source}: {name!r} is already the name of {rival}. "
                    f"Rename the function, for example to my_{name}."
                )
        found[name] = function
    return found


def _is_about(name: str, estimators: Collection[str]) -> bool:
    """Whether this is a column such as auto_lower, which describes one of these estimators."""
    estimator, _, detail = name.partition("_")
    return estimator in estimators and detail in ("lower", "upper", "weight", "above_average")


def _defined(module: ModuleType, name: str) -> RateFunction:
    functions = {key: value for key, value in vars(module).items() if callable(value)}
    if name not in functions:
        own = [
            key for key, f in functions.items() if getattr(f, "__module__", "") == module.__name__
        ]
        hint = did_you_mean(name, own) or f" It defines {quoted(own) or 'none'}."
        raise UserError(f"{module.__file__} has no function {name!r}.{hint}")
    function: RateFunction = functions[name]
    return function


def _load_named(path: Path) -> ModuleType:
    if not path.is_file():
        near = did_you_mean(path.name, (each.name for each in path.parent.glob("*.py")))
        raise UserError(f"--also: there is no file {str(path)!r}.{near}")
    return load_module(path)


def load_module(path: Path) -> ModuleType:
    """Run a Python file of the user's, and return it as a module."""
    module = ModuleType(f"shrinkage_own_{path.stem}")
    module.__file__ = str(path)
    # Dataclasses look their module up by name.
    sys.modules[module.__name__] = module
    # The file may import its neighbours. They come last, so that they hide no installed package.
    if (folder := str(path.parent.resolve())) not in sys.path:
        sys.path.append(folder)
    with running(str(path), "loading it"):
        # From the source, because cached byte code misses a second edit within the same second.
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module


@contextmanager
def running(path: str, what: str) -> Iterator[None]:
    """Keep what the user's code prints out of the results, and say on which line it failed."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == path]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise UserError(f"{place}: {what} raised {type(error).__name__}: {error}") from error
