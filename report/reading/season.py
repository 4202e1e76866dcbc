"""One season's data, the same whatever file it came from."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Attempts, Counts, Covariate, Floats, Indices
from estimators.families import BINOMIAL, NORMAL, POISSON
from report.reading.questions import Question

Texts = NDArray[np.object_]
Mask = NDArray[np.bool_]
View = Literal["whole", "before latest"]
Measure = Literal["proportion", "rate", "ratio", "mean", "effect"]
"""Successes in trials, events per exposure, observed over expected, a mean of measurements, or an
estimate with its standard error."""

FAMILY_OF = {
    "proportion": BINOMIAL,
    "rate": POISSON,
    "ratio": POISSON,
    "mean": NORMAL,
    "effect": NORMAL,
}


class Reason(Enum):
    """Why a row or a player was left out. The braces take the report's words."""

    UNWANTED = "not asked for"
    ABOVE_HEADER = "above the header"
    EMPTY = "empty"
    REPEATED_HEADER = "a repeated header"
    TOTAL = "a total or an average"
    NO_PLAYER = "no {player} is named"
    NO_COUNTS = "no counts"
    BAD = "incomplete, impossible or unreadable"
    IN_TOTAL = "already counted in the {player}'s total row"
    NO_RECORD = "no record in the {first}"
    NO_TRIALS = "no {attempts} in the {first}"
    FEW_TRIALS = "fewer than {minimum} {attempts} in the {first}"
    NO_TEST = "no record in the {second}"
    FEW_TEST_TRIALS = "fewer than {minimum} {attempts} in the {second}"


@dataclass(frozen=True)
class Omission:
    """Rows dropped from a file, or players left out of the fit or of the score."""

    reason: Reason
    items: list[str]
    """Line numbers, or players' names."""
    file: str | None = None
    halved: bool = True
    """Whether the season that it was left out of is only a first half."""

    @property
    def stage(self) -> str:
        """What it was left out of: the file, the fit or the score."""
        if self.file:
            return "file"
        return "score" if self.reason in (Reason.NO_TEST, Reason.FEW_TEST_TRIALS) else "fit"

    def why(self, words: Mapping[str, str], minimum: int) -> str:
        """Give the reason in the report's words. `minimum` is `--min-trials`."""
        text = (
            self.reason.value if self.halved else self.reason.value.removesuffix(" in the {first}")
        )
        return text.format(**words, minimum=f"{minimum:,}")


@dataclass(frozen=True)
class Cut:
    """Where a season of periods was divided."""

    header: str
    first: tuple[str, str]
    second: tuple[str, str] | None
    at_middle: bool


@dataclass(frozen=True)
class Origin:
    """Where the data came from."""

    files: Mapping[str, str | None] = field(default_factory=dict)
    """File names, each with its SHA-256 unless the file holds other seasons too."""
    simulated: bool = False
    credit: str | None = None
    roles: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each file, the headings of the player and of the counts, by role."""


@dataclass(frozen=True)
class Variant:
    """The subset of the players that `--variant` chose, over all seasons."""

    text: str
    kept: int
    out_of: int


@dataclass(frozen=True, eq=False)
class Season:
    """A first half, which estimators may see, and any second half, which is held out."""

    name: str | None
    players: Texts
    names: Texts
    successes: Floats
    trials: Floats
    covariates: Floats | None = None
    test_rate: Floats | None = None
    """NaN for a player who is not scored; None for a forecast."""
    test_trials: Floats | None = None
    omissions: tuple[Omission, ...] = ()
    rounded: int = 0
    """How many rates were not a whole number of successes out of their trials."""
    cut: Cut | None = None
    origin: Origin = field(default_factory=Origin)
    apart_by: Literal["files", "columns", "split"] | None = None
    """How the user set the halves apart."""
    through: str | None = None
    """The first half's last period, such as "week 10"."""
    people: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    """A number per player, the same for one person in every season. By default, from `players`."""
    time: float | None = None
    """In years or steps. None where the seasons' names give no order in time."""
    teams: Texts | None = None
    """Each player's latest team, or "" if none is given."""
    rosters: Mapping[str, Indices] = field(default_factory=dict)
    """For each team, the positions of all who played for it."""
    statistic: str | None = None
    """The heading of the successes, events, total, rate or value."""
    statistic_is_rate: bool = False
    trials_heading: str | None = None
    read_as: str = ""
    """One line on what was read."""
    attempts: Attempts | None = None
    test_attempts: Attempts | None = None
    """Of the players who are scored."""
    covariate_columns: tuple[Covariate, ...] = ()
    """What each column of `covariates` holds. Its categories are those seen up to the cut."""
    measure: Measure = "proportion"
    per: float = 1
    """Rates are per this much exposure. `trials` and `test_trials` keep the file's own units."""
    scatter: Floats | None = None
    rows: Floats | None = None
    """As in `Counts`, and in the file's own units."""
    groups: Texts | None = None
    """The name of each player's group."""
    group_heading: str | None = None
    variant: Variant | None = None
    conditions: tuple[str, ...] = ()
    """Those of `--where`, in words, such as "“week” at most 10"."""
    ages: Floats | None = None
    """Each player's age, or NaN where none is given."""
    recut: Callable[[View], "Season | None"] | None = field(default=None, repr=False)
    """Adds the same rows up again, to another point in time."""

    def __post_init__(self) -> None:
        if len(self.people) != len(self.players):
            digests = (hashlib.sha256(str(each).encode()).digest()[:8] for each in self.players)
            object.__setattr__(self, "people", np.frombuffer(b"".join(digests), "<i8"))

    @cached_property
    def counts(self) -> Counts:
        """The first half, as estimators take it."""
        return Counts(
            self.successes,
            self.trials / self.per,
            self.covariates,
            FAMILY_OF[self.measure],
            1.0 if self.measure == "effect" else None,
            None if self.scatter is None else self.scatter * self.per,
            self.rows,
            self.groups,
            self.covariate_columns,
            has_standard_errors=self.measure == "effect",
        )

    @property
    def covariate_names(self) -> tuple[str, ...]:
        """For each column of `covariates`: its heading, or "heading: level"."""
        return tuple(map(str, self.covariate_columns))

    @property
    def se(self) -> Floats:
        """The standard errors of effects, whose `trials` are 1/se²."""
        return self.trials**-0.5

    @property
    def lacks_noise(self) -> bool:
        """Whether these are means alone, with no word on how one player's values vary."""
        return self.measure == "mean" and self.counts.known_dispersion is None

    @property
    def apart(self) -> bool:
        """Whether the user set a second half apart."""
        return self.apart_by is not None

    def current(self) -> "Season":
        """Return what a ranking uses: every row, unless the user set a second half apart."""
        return self if self.apart or self.cut is None else self.whole()

    def whole(self) -> "Season":
        """Return the finished season: both halves, where their trials are known."""
        return self._whole

    def before_latest(self) -> "Season | None":
        """Return `current()` as it stood at the moment from which changes are measured.

        That is the period of `--since`, or else seven days before the last date, or else the
        period before the last. It is None if the season had too few players then.
        """
        return self.current()._before_latest

    @cached_property
    def _whole(self) -> "Season":
        if self.recut:
            return self.recut("whole") or self
        if self.test_rate is None:
            return self
        trials = 0.0 if self.test_trials is None else self.test_trials * ~np.isnan(self.test_rate)
        later = np.nan_to_num(self.test_rate) * trials / self.per
        successes = self.successes + (
            np.rint(2 * later) / 2 if self.measure == "proportion" else later
        )
        first = replace(self, test_rate=None, test_trials=None, test_attempts=None, apart_by=None)
        return replace(first, successes=successes, trials=self.trials + trials, cut=None)

    @cached_property
    def _before_latest(self) -> "Season | None":
        return self.recut("before latest") if self.recut else None

    @property
    def scored(self) -> int:
        """How many players have a second half to be scored against."""
        return 0 if self.test_rate is None else int(np.count_nonzero(~np.isnan(self.test_rate)))

    def checksum(self) -> str:
        """Return the SHA-256 of all that a report can show of this season, at any point in it."""
        return self._checksum

    @cached_property
    def _checksum(self) -> str:
        digest = hashlib.sha256()
        for view in dict.fromkeys(filter(None, [self, self.current(), self.before_latest()])):
            columns: list[NDArray[Any] | None] = [*view.rosters.values()]
            # The numbers in `people` depend on earlier seasons, and no report shows them.
            values = (getattr(view, each.name) for each in fields(view) if each.name != "people")
            columns += [each if isinstance(each, np.ndarray) else None for each in values]
            for attempts in filter(None, [view.attempts, view.test_attempts]):
                columns += [attempts.player, attempts.success, *attempts.difficulty.values()]
            for column in columns:
                digest.update(_as_bytes(column) + b"\1")
            labels = view.through, view.covariate_names, list(view.rosters), view.omissions
            digest.update(repr([labels, view.rounded]).encode())
        facts = self.name, self.time, self.cut, self.apart_by, self.read_as, self.per, self.variant
        digest.update(repr(facts).encode())
        return digest.hexdigest()


def _as_bytes(column: NDArray[Any] | None) -> bytes:
    if column is None:
        return b"-"
    if column.dtype == object:
        return "\0".join(map(str, column.tolist())).encode()
    return column.astype("<f8").tobytes()


@dataclass(frozen=True)
class Failure:
    """A season that could not be read or reported."""

    name: str | None
    message: str
    public: str = ""
    """The cause without any local path, if the overview may show it."""
    faults: tuple[Question, ...] = field(default=(), compare=False, repr=False)
    """Any faults in rows that caused it, each worded for the whole file."""

    def __str__(self) -> str:
        return f"Season {self.name}: {self.message}" if self.name else self.message


@dataclass(frozen=True)
class Input:
    """Everything that was read."""

    seasons: list[Season | Failure]
    """Those to show."""
    words: Mapping[str, str]
    notes: list[str]
    known: list[Season] = field(default_factory=list)
    """Every season that could be read, shown or not, in time order where there is one."""
    names: list[str | None] = field(default_factory=list)
    """Of every season in the input, shown or not, and read or not."""
    paths: Mapping[str, Path] = field(default_factory=dict)
    """Where the files are, under their names in `Origin.files`."""
    headings: list[str] = field(default_factory=list)
    """Of every column in the files."""
