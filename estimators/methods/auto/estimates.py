"""What `auto` returns. Everything in it is data, so it pickles."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from estimators.counts import Floats
from estimators.methods.auto.difficulty import Difficulty
from estimators.posteriors import BetaPosterior, matching_beta


@dataclass(frozen=True)
class Source:
    """One thing that an estimate draws on: the rate that it suggests, and its share."""

    rate: Floats
    weight: Floats


@dataclass(frozen=True)
class Effect:
    """How much a covariate moves an estimate, from the average player's, across its range."""

    column: int
    values: Floats
    change: Floats


@dataclass(frozen=True)
class Estimates:
    """Each estimate is the weighted mean of three rates, held within [0, 1]."""

    estimate: Floats
    variance: Floats
    own: Source
    """This season's record; in a projection, the last season's."""
    earlier: Source
    """His earlier seasons at today's league level. A newcomer has weight 0 and his peers' rate."""
    peers: Source
    level: float
    """The league's underlying rate in the season that is estimated."""
    half_signal: float
    """The trials at which a typical player's own rate is half signal and half noise."""
    parameters: Mapping[str, float]
    prior: Mapping[str, Any]
    """Numbers and lists of them, for `apply_prior`."""
    effects: tuple[Effect, ...] = ()
    difficulty: Difficulty | None = None

    def posterior(self) -> BetaPosterior:
        return matching_beta(self.estimate, self.variance)
