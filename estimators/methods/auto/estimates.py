"""What `auto` returns. It pickles."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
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
    own: Source
    """This season's record; in a projection, the last season's."""
    earlier: Source
    """His earlier seasons at today's league level. A newcomer has weight 0 and his peers' rate."""
    peers: Source
    level: float
    """The league's underlying rate in the season that is estimated."""
    level_error: float
    """The standard error, in log odds, that is common to every player's peers."""
    half_signal: float
    """The trials at which a newcomer's own rate gets half the weight, among those who play most."""
    parameters: Mapping[str, float]
    prior: Mapping[str, Any]
    """Numbers and lists of them, for `apply_prior`."""
    find_variance: Callable[[], Floats]
    """Deferred, because it costs more than the estimates and many callers want no intervals."""
    effects: tuple[Effect, ...] = ()
    difficulty: Difficulty | None = None

    @cached_property
    def variance(self) -> Floats:
        """Each estimate's mean squared error."""
        return self.find_variance()

    @property
    def shared_sd(self) -> Floats:
        """The part of each error that all share: two errors' covariance is the product of these."""
        return self.peers.weight * self.peers.rate * (1 - self.peers.rate) * self.level_error

    def posterior(self) -> BetaPosterior:
        return matching_beta(self.estimate, self.variance)
