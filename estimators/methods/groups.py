"""Groups, for estimators that know of none: each group is fitted as a league of its own."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from estimators.counts import CannotFit, Counts, Floats
from estimators.posteriors import Posterior
from estimators.workings import Prior, Shrinkage

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class GroupPriors:
    """A prior for each group that was fitted, and the league's for any other."""

    league: Prior
    groups: Mapping[Hashable, Prior]

    def as_data(self) -> dict[str, Any]:
        groups = {str(name): prior.as_data() for name, prior in self.groups.items()}
        return {"family": "groups", "league": self.league.as_data(), "groups": groups}

    def apply(self, counts: Counts) -> Shrinkage:
        parts = {
            name: self.groups.get(name, self.league).apply(_alone(counts, name))
            for name in counts.members
        }
        return _joined(counts, parts, self)


def within_groups(estimator: Callable[[Counts], Shrinkage], counts: Counts) -> Shrinkage:
    """Apply an estimator to each group. One that it declines takes its part of the league's fit."""
    league, parts = estimator(replace(counts, groups=None)), {}
    for name, players in counts.members.items():
        try:
            parts[name] = estimator(_alone(counts, name))
        except CannotFit:
            parts[name] = replace(
                league,
                estimate=league.estimate[players],
                weight=np.broadcast_to(league.weight, len(counts))[players],
                posterior=league.posterior and partial(_part_of, league, counts, name),
                clipped=0,
            )
    priors = {name: part.prior for name, part in parts.items() if part.prior}
    return _joined(counts, parts, league.prior and GroupPriors(league.prior, priors))


def _alone(counts: Counts, name: Hashable) -> Counts:
    return replace(counts[counts.members[name]], groups=None)


def _joined(counts: Counts, parts: Mapping[Hashable, Shrinkage], prior: Prior | None) -> Shrinkage:
    """The groups' results as one, in the order of the players."""
    each = list(parts.values())
    return Shrinkage(
        _gathered(counts, [part.estimate for part in each]),
        _gathered(counts, [part.weight for part in each]),
        {f"{key}[{name}]": x for name, part in parts.items() for key, x in part.parameters.items()},
        floored=any(part.floored for part in each),
        clipped=sum(part.clipped for part in each),
        posterior=partial(_posterior, counts, each) if all(p.posterior for p in each) else None,
        angle=partial(_angles, counts, each) if all(p.angle for p in each) else None,
        prior=prior,
        scale=each[0].scale,
        regression=partial(_regression, parts) if all(p.regression for p in each) else None,
        model_name=each[0].model_name,
    )


def _gathered(counts: Counts, parts: list[Floats | float]) -> Floats:
    """One array for the league, from one for each group."""
    values = np.empty(len(counts))
    for players, part in zip(counts.members.values(), parts, strict=True):
        values[players] = part
    return values


def _angles(counts: Counts, parts: list[Shrinkage]) -> Floats:
    return _gathered(counts, [part.angle() for part in parts if part.angle])


def _posterior(counts: Counts, parts: list[Shrinkage]) -> Posterior:
    estimate = _gathered(counts, [part.estimate for part in parts])
    variance = _gathered(counts, [part.posterior().variance for part in parts if part.posterior])
    return counts.family.distribution(estimate, variance)


def _regression(parts: Mapping[Hashable, Shrinkage], level: float) -> pd.DataFrame:
    """Each group's coefficients in turn, under names such as "age[forward]"."""
    import pandas as pd

    return pd.concat(
        part.regression(level).add_suffix(f"[{name}]", axis="index")
        for name, part in parts.items()
        if part.regression
    )


def _part_of(league: Shrinkage, counts: Counts, name: Hashable) -> Posterior:
    assert league.posterior is not None
    players = counts.members[name]
    variance = league.posterior().variance[players]
    return counts.family.distribution(league.estimate[players], variance)
