"""What an estimator returns, and the one result type that users see."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from estimators.counts import Counts, Floats

if TYPE_CHECKING:
    import pandas as pd


class Posterior(Protocol):
    """What is believed about each player's true rate."""

    def quantile(self, probability: float) -> Floats: ...

    def above(self, rate: float) -> Floats: ...


@dataclass(frozen=True)
class Shrinkage:
    """An estimator's answer."""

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


class _Printed(str):
    """Text that a prompt or a notebook shows as it would print."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """One estimator fitted to one set of players, in the order that they were given."""

    method: str
    label: str
    counts: Counts
    shrinkage: Shrinkage

    @property
    def estimate(self) -> Floats:
        """One rate per player."""
        return self.shrinkage.estimate

    @property
    def parameters(self) -> Mapping[str, float]:
        return self.shrinkage.parameters

    @property
    def weight(self) -> Floats:
        """The weight on each player's own record; NaN if the estimator has no such thing."""
        return np.broadcast_to(self.shrinkage.weight, self.estimate.shape)

    @property
    def angle(self) -> Floats:
        """The estimates on the arcsine scale."""
        own = self.shrinkage.angle
        return own() if own else np.arcsin(np.sqrt(self.estimate))

    @cached_property
    def _posterior(self) -> Posterior | None:
        return self.shrinkage.posterior() if self.shrinkage.posterior else None

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        """Lower and upper 95% limits for each true rate; NaN if the estimator has none."""
        if self._posterior is None:
            return self._missing(), self._missing()
        return (
            np.minimum(self._posterior.quantile(0.025), self.estimate),
            np.maximum(self._posterior.quantile(0.975), self.estimate),
        )

    @cached_property
    def above_average(self) -> Floats:
        """The probability that each true rate exceeds the mean of all players' estimates."""
        if self._posterior is None:
            return self._missing()
        return self._posterior.above(float(self.estimate.mean()))

    def tidy(self) -> pd.DataFrame:
        """A row per player."""
        import pandas as pd

        lower, upper = self.interval
        return pd.DataFrame(
            {
                "successes": self.counts.successes.astype(np.int64),
                "trials": self.counts.trials.astype(np.int64),
                "raw": self.counts.rate,
                "estimate": self.estimate,
                "weight": self.weight,
                "lower": lower,
                "upper": upper,
                "above_average": self.above_average,
            }
        )

    def glance(self) -> pd.DataFrame:
        """One row: the fitted prior and its diagnostics."""
        import pandas as pd

        row = {
            "method": self.method,
            "players": len(self.counts),
            **self.parameters,
            "mean_weight": self.weight.mean(),
            "floored": self.shrinkage.floored,
            "clipped": self.shrinkage.clipped,
        }
        return pd.DataFrame([row])

    def summary(self) -> str:
        """The fit as text, laid out as R's summary() would."""
        lines = [f"{self.label} ({self.method}), {len(self.counts):,} players", ""]
        if self.parameters:
            values = (f"  {name:<16}{value:.6g}" for name, value in self.parameters.items())
            lines += ["Fitted values:", *values, ""]
        lines.append(" " * 8 + "".join(f"{h:>9}" for h in ("Min", "1Q", "Median", "3Q", "Max")))
        rows = {"raw": self.counts.rate, "estimate": self.estimate, "weight": self.weight}
        for name, column in rows.items():
            if not np.isnan(column).any():
                quartiles = np.quantile(column, [0, 0.25, 0.5, 0.75, 1])
                lines.append(f"{name:<8}" + "".join(f"{q:9.4f}" for q in quartiles))
        if self.shrinkage.floored:
            lines.append("The data show no spread beyond noise, so shrinkage is complete.")
        if self.shrinkage.clipped:
            lines.append(f"Estimates clipped to [0, 1]: {self.shrinkage.clipped:,}.")
        return _Printed("\n".join(lines))

    def __repr__(self) -> str:
        return f"<Fit {self.method}, {len(self.counts):,} players>"

    def _missing(self) -> Floats:
        return np.full(len(self.counts), np.nan)
