"""Estimates and projections from a season and those before it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from estimators.counts import Counts, Floats
from estimators.methods.auto.difficulty import fit_difficulty
from estimators.methods.auto.estimates import Effect, Estimates, Source
from estimators.methods.auto.hierarchy import fit_hierarchy
from estimators.records import Record

WINDOW = 8
"""No season further back than this many is looked at."""
FADE = 0.7


def estimate_season(season: Record, earlier: Sequence[Record] = ()) -> Estimates:
    """Each player's true rate this season. `earlier` is in time order."""
    seasons, difficulty = [*earlier[-WINDOW:], season], None
    records = [(s.counts.rate, s.counts.trials) for s in seasons]
    if season.attempts is not None:
        difficulty, records = fit_difficulty([s.attempts for s in seasons if s.attempts])
    counts = season.counts
    fitted = fit_hierarchy(counts)
    order = np.argsort(counts.trials)
    strength = counts.trials * (1 / fitted.weight - 1)
    prior = {
        "trials": counts.trials[order].tolist(),
        "centre": fitted.centre[order].tolist(),
        "strength": strength[order].tolist(),
    }
    surplus, worth = np.zeros((2, len(counts)))
    for back, (past, (rate, trials)) in enumerate(
        zip(seasons[-2::-1], records[-2::-1], strict=True), 1
    ):
        who, rows = past.find(season.people)
        worth[who] += FADE**back * trials[rows]
        surplus[who] += FADE**back * (trials * (rate - past.counts.pooled_rate))[rows]
    past_rate = np.where(
        worth, counts.pooled_rate + surplus / np.maximum(worth, 1e-9), fitted.centre
    )
    result = _blend(records[-1], (past_rate, worth), (fitted.centre, strength), prior)
    effects = []
    for column, x in enumerate(() if counts.covariates is None else counts.covariates.T):
        values = np.linspace(x.min(), x.max(), 21)
        slope = np.cov(x, result.estimate)[0, 1] / (x.var(ddof=1) or 1)
        effects.append(Effect(column, values, slope * (values - x.mean())))
    return replace(
        result,
        parameters={**result.parameters, "trend_probability": fitted.trend_probability},
        effects=tuple(effects),
        difficulty=difficulty,
    )


def project(seasons: Sequence[Record]) -> Estimates:
    """Next season's rate for each player of the last of these, which are in time order."""
    return estimate_season(seasons[-1], seasons[:-1])


def apply_prior(prior: Mapping[str, Any], counts: Counts) -> Estimates:
    """Estimates for new players, who have no earlier seasons, under a fitted prior."""
    centre, strength = (
        np.interp(counts.trials, prior["trials"], prior[name]) for name in ("centre", "strength")
    )
    return _blend((counts.rate, counts.trials), (centre, 0 * centre), (centre, strength), prior)


def _blend(
    own: tuple[Floats, Floats],
    earlier: tuple[Floats, Floats],
    peers: tuple[Floats, Floats],
    prior: Mapping[str, Any],
) -> Estimates:
    total = own[1] + earlier[1] + peers[1]
    sources = [Source(rate, worth / total) for rate, worth in (own, earlier, peers)]
    estimate = np.clip(sum(s.rate * s.weight for s in sources), 1e-9, 1 - 1e-9)
    return Estimates(
        estimate,
        estimate * (1 - estimate) / (total + 1),
        *sources,
        level=float(np.average(own[0], weights=own[1])),
        half_signal=float(np.median(peers[1])),
        parameters={"centre": float(peers[0].mean())},
        prior=prior,
    )
