"""The default estimator."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from estimators.counts import Counts
from estimators.methods.auto import model
from estimators.methods.auto.estimates import Estimates
from estimators.records import Record
from estimators.result import Shrinkage


@dataclass(frozen=True)
class AutoPrior:
    values: Mapping[str, Any]

    def as_data(self) -> dict[str, Any]:
        return {"family": "auto", **deepcopy(self.values)}

    def apply(self, counts: Counts) -> Shrinkage:
        return _as_shrinkage(model.apply_prior(self.values, counts))


def auto(counts: Counts) -> Shrinkage:
    """One season alone."""
    return auto_with_history([Record(counts)], ahead=False)


def auto_with_history(seasons: Sequence[Record], ahead: bool) -> Shrinkage:
    """The last of these seasons, or with `ahead` the one after it."""
    if ahead:
        return _as_shrinkage(model.project(seasons))
    return _as_shrinkage(model.estimate_season(seasons[-1], seasons[:-1]))


def _as_shrinkage(found: Estimates) -> Shrinkage:
    return Shrinkage(
        found.estimate,
        found.own.weight,
        found.parameters,
        posterior=found.posterior,
        prior=AutoPrior(found.prior),
        model=found,
    )
