"""The league table: each player's record, estimate and rank. Every output is made from it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from estimators import Fit
from estimators.counts import Floats, Indices
from estimators.evaluation.standouts import INNER_LEVEL, OUTER_LEVEL, Funnel
from report.fitting.direction import Better
from report.reading.names import words_of
from report.reading.season import Mask, Season

# A record is long if it has this share of the trials of a busy player, one at the 90th percentile.
LONG_SHARE = 0.4
# A shorter one qualifies if it has this much weight in its own estimate, earlier seasons aside.
TELLING_WEIGHT = 0.5
FUNNEL_ZONES = ["below 99.8", "below 95", "inside", "above 95", "above 99.8"]
# Rates that agree to this many decimals differ only by rounding.
_DECIMALS = 12


def records(season: Season) -> pd.DataFrame:
    """Who the players are and what they recorded, in the season's order and the file's units."""
    columns = {
        "player": season.players,
        "name": season.names,
        "team": season.teams,
        "group": season.groups,
        "successes": season.successes,
        "trials": season.trials,
        "se": season.se if season.measure == "effect" else None,
        "raw": season.counts.rate,
    }
    return as_frame({name: values for name, values in columns.items() if values is not None})


def qualifying_trials(season: Season, qualify: float | None) -> Floats:
    """For each player, the trials that are enough to be ranked: `qualify`, or a long record's."""
    # An effect has no trials, so every one is ranked.
    if qualify is not None or season.measure == "effect":
        return np.full(len(season.trials), qualify or 0.0)
    needed = np.empty(len(season.trials))
    for rows in season.counts.members.values():
        # Not interpolated, so that one vast record in a small group does not set the bar.
        needed[rows] = LONG_SHARE * np.quantile(season.trials[rows], 0.9, method="lower")
    are_whole = not (season.trials % 1).any()
    return np.ceil(needed.round(9)) if are_whole else needed


def ranked_estimates(
    season: Season, fit: Fit, better: Better | None, qualify: float | None, past_differs: bool
) -> pd.DataFrame:
    """The records, the estimates, who qualifies, and the ranks within each group.

    Parameters
    ----------
    season : Season
    fit : Fit
        Of that season.
    better : "higher", "lower" or None
        Rank 1 is the highest estimate, unless lower is better.
    qualify : float or None
        The trials needed to be ranked, if the user has said.
    past_differs : bool
        Whether the fit used earlier seasons in which the raw rates were not all equal.

    Returns
    -------
    DataFrame
        With the columns of `records` and of `Fit.columns`. `rank` is among those who
        qualify, and `overall_rank` among everyone. Where nothing tells a group's players apart,
        they have no rank.
    """
    qualified = _qualified(season, fit, qualify)
    alike = np.zeros(len(qualified), bool) if past_differs else _alike(season, fit)
    best_first = fit.estimate.round(_DECIMALS) * (1 if better == "lower" else -1)
    overall_rank, rank = np.empty((2, len(qualified)), np.int64)
    for rows in season.counts.members.values():
        overall_rank[rows], rank[rows] = _ranks(best_first[rows], qualified[rows])
    # Where nobody succeeded, or nobody failed, there is no average to be above.
    has_no_average = alike | np.isin(fit.averages, season.counts.family.bounds)
    columns = {
        "above_average": np.where(has_no_average, np.nan, fit.above_average),
        "average": fit.averages,
        "rank": pd.arrays.IntegerArray(rank, mask=alike | ~qualified),
        "overall_rank": pd.arrays.IntegerArray(overall_rank, mask=alike),
        "qualified": qualified,
    }
    return as_frame({**records(season), **fit.columns(), **columns})


def rank_intervals(table: pd.DataFrame, fit: Fit, better: Better | None) -> dict[str, Any]:
    """Each ranked player's plausible ranks in the group, and chance of being its best."""
    ranks = fit.ranks(better or "higher", among=table["rank"].notna().to_numpy())
    return {
        "rank_lower": _whole_numbers(np.asarray(ranks.lower)),
        "rank_upper": _whole_numbers(np.asarray(ranks.upper)),
        "chance_best": np.asarray(ranks.chance_best),
    }


def funnel_zones(funnel: Funnel) -> "pd.Categorical[str]":
    """Where each raw rate lies in the funnel: one of `FUNNEL_ZONES`."""
    limits_crossed = funnel.beyond(INNER_LEVEL) + funnel.beyond(OUTER_LEVEL)
    codes: Any = FUNNEL_ZONES.index("inside") + limits_crossed
    return pd.Categorical.from_codes(codes, pd.Index(FUNNEL_ZONES))


def next_attempts(season: Season, fit: Fit, attempts: int) -> dict[str, Floats]:
    """The total to expect of each player's next attempts, which are in the file's units."""
    size = attempts / season.per
    lower, upper = fit.next_attempts(size)
    return {"next_mean": size * fit.estimate, "next_lower": lower, "next_upper": upper}


def effects(fit: Fit, covariates: Sequence[str]) -> pd.DataFrame:
    """How far each covariate moves each player. A category's column adds up those of its levels."""
    table = pd.DataFrame(index=pd.RangeIndex(len(fit.estimate)))
    for effect in fit.effects.values():
        assert fit.counts.covariates is not None
        change = np.interp(fit.counts.covariates[:, effect.column], effect.values, effect.change)
        name = as_typed(str(fit.counts.columns[effect.column].name), covariates)
        table[name] = table.get(name, 0) + change
    return table


def as_typed(heading: str, covariates: Sequence[str]) -> str:
    """A covariate's heading as the user spelt it, so that a program knows what to look for."""
    return next((each for each in covariates if words_of(each) == words_of(heading)), heading)


def as_frame(columns: Mapping[Any, Any]) -> pd.DataFrame:
    """A table of these very arrays, since copies of a million players' would double the memory."""
    return pd.DataFrame(dict(columns), copy=False)


def _qualified(season: Season, fit: Fit, qualify: float | None) -> Mask:
    """Who is ranked: those with enough trials and, by default, those whose records are telling."""
    qualified = season.trials >= qualifying_trials(season, qualify)
    # Only a model's weights say how telling a record is: the MLE gives every one a weight of 1.
    if qualify is None and fit.has_intervals:
        # Earlier seasons are set aside: they must not crowd a record out, nor stand in for one.
        model = fit.shrinkage.model
        weight = model.reliability if model else fit.weight
        qualified |= weight >= TELLING_WEIGHT
    return qualified


def _ranks(values: Floats, qualified: Mask) -> tuple[Indices, Indices]:
    """Ranks from the lowest value, among everyone and among those who qualify. Ties share one."""
    distinct, place = np.unique(values, return_inverse=True)

    def among(places: Indices) -> Indices:
        sharing = np.bincount(places, minlength=len(distinct))
        ahead = sharing.cumsum() - sharing
        return np.asarray(1 + ahead[place])

    return among(place), among(place[qualified])


def _whole_numbers(values: Floats) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(np.nan_to_num(values).astype(np.int64), mask=np.isnan(values))


def _alike(season: Season, fit: Fit) -> Mask:
    """Whether all of a player's group have one raw rate, so that only their trials differ."""
    raw = season.counts.rate.round(_DECIMALS)
    alike = np.zeros(len(raw), bool)
    for rows in season.counts.members.values():
        alike[rows] = len(rows) > 1 and np.ptp(raw[rows]) == 0
    if fit.expected is not None:
        # At unequal difficulty, equal rates are not equal records, unless they are all or nothing.
        alike &= np.isin(raw, fit.counts.family.bounds)
    return alike
