"""One season's data, the same whatever file it came from."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

import numpy as np
from numpy.typing import NDArray

import estimators
from estimators.counts import Floats

Texts = NDArray[np.object_]
Mask = NDArray[np.bool_]


class Reason(Enum):
    """Why a row or a player was left out. The braces take the report's words."""

    ABOVE_HEADER = "above the header"
    EMPTY = "empty"
    REPEATED_HEADER = "a repeated header"
    TOTAL = "a total or an average"
    NO_PLAYER = "no {player} is named"
    NO_COUNTS = "no counts"
    IN_TOTAL = "already counted in the {player}'s total row"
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

    @property
    def stage(self) -> str:
        if self.file:
            return "file"
        return "score" if self.reason in (Reason.NO_TEST, Reason.FEW_TEST_TRIALS) else "fit"

    def why(self, words: Mapping[str, str], minimum: int) -> str:
        return self.reason.value.format(**words, minimum=f"{minimum:,}")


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


@dataclass(frozen=True, eq=False)
class Season:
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

    @property
    def scored(self) -> int:
        return 0 if self.test_rate is None else int(np.count_nonzero(~np.isnan(self.test_rate)))

    def fit(self, method: str, formulas: str) -> estimators.Fit:
        """The one place where a season meets an estimator. It passes the first half alone."""
        covariates = self.covariates if estimators.METHODS[method].takes_covariates else None
        return estimators.fit(
            self.successes, self.trials, method, formulas=formulas, covariates=covariates
        )

    def checksum(self) -> str:
        """SHA-256 of the players and their counts."""
        digest = hashlib.sha256("\0".join([*self.players, *self.names]).encode())
        counts = self.successes, self.trials, self.covariates, self.test_rate, self.test_trials
        for column in counts:
            digest.update(b"-" if column is None else column.astype("<f8").tobytes())
        return digest.hexdigest()


@dataclass(frozen=True)
class Failure:
    """A season that could not be read or reported."""

    name: str | None
    message: str
    public: str = ""
    """The cause without any local path, if the overview may show it."""

    def __str__(self) -> str:
        return f"Season {self.name}: {self.message}" if self.name else self.message


@dataclass(frozen=True)
class Input:
    """Everything that was read."""

    seasons: list[Season | Failure]
    words: Mapping[str, str]
    notes: list[str]
