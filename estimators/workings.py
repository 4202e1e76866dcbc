"""What an estimator returns, and the types in which a model of any sort explains its estimates."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Attempts, Counts, Floats
from estimators.families import Family
from estimators.posteriors import Posterior

if TYPE_CHECKING:
    import pandas as pd


class Interval(NamedTuple):
    """An estimate of one number, with its limits."""

    estimate: float
    lower: float
    upper: float


class Prior(Protocol):
    """What an estimator learnt about players in general."""

    def as_data(self) -> dict[str, Any]: ...

    def apply(self, counts: Counts) -> Shrinkage: ...


@dataclass(frozen=True)
class Shrinkage:
    """An estimator's answer. It pickles if its functions are not lambdas."""

    estimate: Floats
    weight: Floats | float = np.nan
    parameters: Mapping[str, float] = field(default_factory=dict)
    floored: bool = False
    """Whether a variance or a shrinkage factor was held at zero."""
    clipped: int = 0
    """How many estimates were pulled back within the family's bounds."""
    posterior: Callable[[], Posterior] | None = None
    """Deferred, because intervals cost more than estimates and many callers want none."""
    angle: Callable[[], Floats] | None = None
    """The estimator's counterpart on Brown's scale, where that is not arcsin √estimate."""
    prior: Prior | None = None
    model: Workings | None = None
    scale: str = "rate"
    """The scale of a centre or a variance among the parameters."""
    dispersion: float | None = None
    """The φ that the estimator was given."""
    hyperparameters: Callable[[float], Mapping[str, Interval]] | None = None
    """Takes a level, and gives the "centre" and the "spread" of true rates, as rates."""
    regression: Callable[[float], pd.DataFrame] | None = None
    """Takes a level, and gives the table of coefficients, with a row for each term."""
    model_name: str | None = None
    """What a statistician calls the model, such as "beta-binomial"."""


class Source(NamedTuple):
    """One thing that an estimate draws on: the rate that it suggests, and its share."""

    rate: Floats
    weight: Floats


class Moved(NamedTuple):
    """How far each source moved each estimate from the league's rate. The three add up."""

    peers: Floats
    earlier: Floats
    own: Floats

    @classmethod
    def of(cls, model: Workings, estimate: Floats, average: Floats) -> Moved:
        # Adding 0 turns the −0 of a source with no weight into 0.
        peers, earlier = (s.weight * (s.rate - average) + 0 for s in (model.peers, model.earlier))
        return cls(peers, earlier, estimate - average - peers - earlier)


@dataclass(frozen=True)
class Effect:
    """How much a covariate moves an estimate, from the average player's, across its range."""

    column: int
    values: Floats
    change: Floats


@dataclass(frozen=True)
class Curve:
    """One column of difficulty, at each of its levels in increasing order."""

    name: str
    values: NDArray[Any]
    """Numbers, or the names of categories."""
    effect: Floats
    """On the scale of the family's link, from the average attempt's."""
    rate: Floats
    """The league's rate there: smoothed along numbers, and as recorded for a category."""
    attempts: Floats
    successes: Floats
    """This season's."""

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind in "iuf"

    def at(self, values: NDArray[Any]) -> Floats:
        """The effect. It is flat beyond the numbers that were seen, and 0 for a new category."""
        if self.numeric:
            return np.asarray(np.interp(values, self.values, self.effect))
        effects = dict(zip(self.values.tolist(), self.effect.tolist(), strict=True))
        return np.array([effects.get(value, 0.0) for value in values.tolist()])


class DifficultyModel(Protocol):
    """How hard the attempts were."""

    @property
    def curves(self) -> Sequence[Curve]: ...

    @property
    def expected(self) -> Floats:
        """The total that an average player would make of each player's attempts."""

    @property
    def over_expected(self) -> Floats:
        """Each player's own total, less that."""

    def chance(self, attempts: Attempts, rates: Floats) -> Floats:
        """Each attempt's expected outcome, for players with these rates on the league's mix."""


class Workings(Protocol):
    """Each estimate is the weighted mean of three sources. Arrays have a value per player."""

    @property
    def own(self) -> Source:
        """This season's record; in a projection, the last season's."""

    @property
    def earlier(self) -> Source:
        """Earlier seasons, at this season's level. A newcomer's weight is 0."""

    @property
    def peers(self) -> Source:
        """The prior's centre: the rate of players with the same group, covariates and trials."""

    @property
    def level(self) -> float:
        """The league's underlying rate in the season that is estimated."""

    @property
    def reliability(self) -> Floats:
        """The weight that a record of this size gets, for an ordinary player with no past."""

    @property
    def half_signal(self) -> float:
        """The trials at which a newcomer's own rate gets half the weight, among the regulars."""

    @property
    def dispersion(self) -> float:
        """φ, given or learnt: a rate from N trials has the noise variance φ·V(m)/N."""

    @property
    def group_average(self) -> Floats | None:
        """The rate of each player's group. A small one borrows from the league's."""

    @property
    def shared_sd(self) -> Floats:
        """The part of each error that all share: two errors' covariance is the product of these."""

    @property
    def effects(self) -> Sequence[Effect]: ...

    @property
    def family(self) -> Family:
        """The one that was fitted, which for means may be `Skewed`."""

    @property
    def counts(self) -> Counts:
        """The records as they were fitted: with difficulty, on the league's mix of attempts."""

    @property
    def difficulty(self) -> DifficultyModel | None: ...
