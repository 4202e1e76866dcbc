"""What an estimator returns, and the one result type that users see."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from estimators import forecasts, frames, tidiers
from estimators.counts import Counts, Floats
from estimators.posteriors import Posterior, matching_beta

if TYPE_CHECKING:
    import pandas as pd

    from estimators.methods.auto.difficulty import Curve, Difficulty
    from estimators.methods.auto.estimates import Effect, Estimates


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
    """How many estimates were pulled back into [0, 1]."""
    posterior: Callable[[], Posterior] | None = None
    """Deferred, because intervals cost more than estimates and many callers want none."""
    angle: Callable[[], Floats] | None = None
    """The estimator's counterpart on Brown's scale, where that is not arcsin √estimate."""
    prior: Prior | None = None
    model: Estimates | None = None
    """The workings of `auto`."""


class Moved(NamedTuple):
    """How far each source moved each estimate from the league's rate. The three add up."""

    peers: Floats
    earlier: Floats
    own: Floats


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """One estimator fitted to one set of players, in the order that they were given."""

    method: str
    label: str
    counts: Counts
    shrinkage: Shrinkage
    average: float
    """The league's rate: all successes over all trials. In a projection, the rate expected."""
    level: float = 0.95
    given: frames.Given = field(default_factory=frames.Given)

    @property
    def estimate(self) -> Floats:
        """One rate per player."""
        return self.shrinkage.estimate

    @property
    def index(self) -> pd.Index | None:
        """The players' labels, if they came with any."""
        return self.given.index

    @property
    def parameters(self) -> Mapping[str, float]:
        return self.shrinkage.parameters

    @property
    def prior(self) -> dict[str, Any] | None:
        """The fitted prior, as numbers, text and lists; None if the method has none."""
        return self.shrinkage.prior.as_data() if self.shrinkage.prior else None

    @property
    def weight(self) -> Floats:
        """The weight on each player's own record; NaN if the estimator has no such thing."""
        return np.broadcast_to(self.shrinkage.weight, self.estimate.shape)

    @property
    def angle(self) -> Floats:
        """The estimates on the arcsine scale."""
        own = self.shrinkage.angle
        return own() if own else np.arcsin(np.sqrt(self.estimate))

    @property
    def has_intervals(self) -> bool:
        return self.shrinkage.posterior is not None

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        """Lower and upper limits for each true rate; NaN if the estimator has none."""
        return self.interval_at(self.level)

    def interval_at(self, level: float) -> tuple[Floats, Floats]:
        tail = (1 - checked_level(level)) / 2
        if self._posterior is None:
            return self._missing(), self._missing()
        return (
            np.minimum(self._posterior.quantile(tail), self.estimate),
            np.maximum(self._posterior.quantile(1 - tail), self.estimate),
        )

    @cached_property
    def sd(self) -> Floats:
        """How far each true rate is likely to be from its estimate."""
        return np.sqrt(self._posterior.variance) if self._posterior else self._missing()

    @cached_property
    def above_average(self) -> Floats:
        """The probability that each true rate exceeds the league's rate."""
        return self._posterior.above(self.average) if self._posterior else self._missing()

    @cached_property
    def moved(self) -> Moved | None:
        """What `auto` drew on: estimate = average + peers + earlier + own."""
        if (model := self.shrinkage.model) is None:
            return None
        peers, earlier = (s.weight * (s.rate - self.average) for s in (model.peers, model.earlier))
        return Moved(peers + 0, earlier + 0, self.estimate - self.average - peers - earlier)

    @property
    def half_signal(self) -> float:
        """The trials at which a typical player's own rate is half signal, according to `auto`."""
        return self.shrinkage.model.half_signal if self.shrinkage.model else np.nan

    @property
    def effects(self) -> dict[Hashable, Effect]:
        """How each covariate moves an estimate, by its name or else by its column's position."""
        effects = self.shrinkage.model.effects if self.shrinkage.model else ()
        names = self.given.covariates
        return {names[each.column] if names else each.column: each for each in effects}

    @property
    def difficulty(self) -> Difficulty | None:
        return self.shrinkage.model.difficulty if self.shrinkage.model else None

    @property
    def curves(self) -> dict[str, Curve]:
        """The league's rate along each column of difficulty."""
        return {curve.name: curve for curve in self.difficulty.curves} if self.difficulty else {}

    @property
    def expected(self) -> Floats | None:
        """The successes that the league would make of each player's attempts."""
        return self.difficulty.expected if self.difficulty else None

    @property
    def expected_rate(self) -> Floats | None:
        return None if self.expected is None else self.expected / self.counts.trials

    @property
    def over_expected(self) -> Floats | None:
        return self.difficulty.over_expected if self.difficulty else None

    def predict(
        self,
        successes: ArrayLike | str,
        trials: ArrayLike | str,
        *,
        data: pd.DataFrame | None = None,
        covariates: ArrayLike | str | None = None,
    ) -> Fit:
        """Estimates for new players, under this fit's prior. Nothing is fitted again."""
        if self.shrinkage.prior is None:
            raise ValueError(
                f"{self.method!r} has no prior to apply to new players; fit them together with "
                "the rest, or use a method that has one, such as 'auto' or 'beta-binomial'"
            )
        counts, given = frames.new_players(self, successes, trials, data, covariates)
        shrinkage = self.shrinkage.prior.apply(counts)
        return Fit(self.method, self.label, counts, shrinkage, self.average, self.level, given)

    def chance(self, attempts: pd.DataFrame) -> pd.Series[float]:
        """Each attempt's chance at its own difficulty; NaN for a player who was not fitted."""
        return frames.chances(self, attempts)

    def next_attempts(self, attempts: int, level: float | None = None) -> tuple[Floats, Floats]:
        """A range for each player's successes in his next attempts, with luck allowed for."""
        if attempts < 1 or attempts != int(attempts):
            raise ValueError(f"attempts must be a whole number from 1, not {attempts}")
        if self._posterior is None:
            return self._missing(), self._missing()
        rates = matching_beta(self.estimate, self.sd**2)
        return forecasts.successes_range(rates, int(attempts), self._level(level))

    def difference(
        self, first: Hashable, second: Hashable, level: float | None = None
    ) -> forecasts.Difference:
        """One player's true rate less another's. Name them by label, or else by position."""
        pair = [self.given.position(player, len(self.counts)) for player in (first, second)]
        if pair[0] == pair[1]:
            raise ValueError(f"{first!r} and {second!r} are the same player")
        if self._posterior is None:
            raise ValueError(f"{self.method!r} gives no intervals, so it cannot compare players")
        shared = self.shrinkage.model.shared_sd[pair] if self.shrinkage.model else np.zeros(2)
        moments = self.estimate[pair], self.sd[pair] ** 2
        return forecasts.difference(*moments, shared, self._level(level))

    def tidy(self, level: float | None = None) -> pd.DataFrame:
        """A row per player."""
        return tidiers.tidy(self, level)

    def augment(self, level: float | None = None) -> pd.DataFrame:
        """A copy of the frame that was fitted, with the estimates beside it."""
        return tidiers.augment(self, level)

    def glance(self) -> pd.DataFrame:
        """One row: the fitted prior and its diagnostics."""
        return tidiers.glance(self)

    def summary(self) -> str:
        """The fit as text, laid out as R's summary() would."""
        return tidiers.summary(self)

    def __repr__(self) -> str:
        return f"<Fit {self.method}, {len(self.counts):,} players>"

    def _repr_html_(self) -> str:
        return tidiers.as_html(self)

    @cached_property
    def _posterior(self) -> Posterior | None:
        return self.shrinkage.posterior() if self.shrinkage.posterior else None

    def _level(self, level: float | None) -> float:
        return self.level if level is None else checked_level(level)

    def _missing(self) -> Floats:
        return np.full(len(self.counts), np.nan)


def checked_level(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.9, not {level!r}")
    return level
