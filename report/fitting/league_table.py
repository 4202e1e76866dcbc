"""The league table: each player's record, estimate and rank. Every output is made from it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from estimators import Fit
from estimators.counts import Floats, Indices
from estimators.evaluation.standouts import Funnel
from report.fitting.direction import Better
from report.reading.names import words_of
from report.reading.season import Mask, Season

# A record is long if it has this share of the trials of a busy player, one at the 90th percentile.
LONG_SHARE = 0.4
# A shorter one qualifies if it has this much weight in its own estimate, earlier seasons aside.
TELLING_WEIGHT = 0.5
FUNNEL_ZONES = pd.Index(["below 99.8", "below 95", "inside", "above 95", "above 99.8"])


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
    return _frame({name: each for name, each in columns.items() if each is not None})


def qualifying_trials(season: Season, qualify: float | None) -> Floats:
    """For each player, the trials that make a record long in that player's group."""
    # A study is nobody's stand-in, so every effect is ranked, with an interval for its rank.
    if qualify is not None or season.measure == "effect":
        return np.full(len(season.trials), qualify or 0.0)
    needed = np.empty(len(season.trials))
    for rows in season.counts.members.values():
        # Not interpolated, so that one vast record in a small group does not set the bar.
        needed[rows] = LONG_SHARE * np.quantile(season.trials[rows], 0.9, method="lower")
    return needed if (season.trials % 1).any() else np.ceil(needed.round(9))


def ranked_estimates(
    season: Season, fit: Fit, better: Better | None, qualify: float | None, past_differs: bool
) -> pd.DataFrame:
    """The records, the estimates, who qualifies, and the ranks within each group."""
    qualified = season.trials >= qualifying_trials(season, qualify)
    # Only a model's weights say how telling a record is: the MLE gives every one a weight of 1.
    if qualify is None and fit.has_intervals:
        # Earlier seasons are set aside: they must not crowd a record out, nor stand in for one.
        model = fit.shrinkage.model
        qualified |= (model.reliability if model else fit.weight) >= TELLING_WEIGHT
    alike = np.zeros(len(qualified), bool) if past_differs else _alike(season, fit)
    # Estimates that are equal but for rounding share a rank.
    behind = fit.estimate.round(12) * (1 if better == "lower" else -1)
    ranks = np.empty((2, len(qualified)), np.int64)
    for rows in season.counts.members.values():
        ranks[:, rows] = _ranks(behind[rows], qualified[rows])
    unsure = alike | np.isin(fit.averages, season.counts.family.bounds)
    columns = fit.columns() | {
        "above_average": np.where(unsure, np.nan, fit.above_average),
        "average": fit.averages,
        "rank": pd.arrays.IntegerArray(ranks[0], alike),
        "overall_rank": pd.arrays.IntegerArray(ranks[0], alike),
        "qualified": qualified,
        "qualified_rank": pd.arrays.IntegerArray(ranks[1], alike | ~qualified),
    }
    return _frame({**records(season), **columns})


def rank_intervals(table: pd.DataFrame, fit: Fit, better: Better | None) -> pd.DataFrame:
    """Each qualified player's plausible ranks among the group's, and chance of being its best."""
    ranked = table.qualified_rank.notna().to_numpy()
    found = fit.ranks(better or "higher", among=ranked)
    columns = {"rank_lower": np.asarray(found.lower), "rank_upper": np.asarray(found.upper)}
    return pd.DataFrame(columns, dtype="Int64").assign(chance_best=np.asarray(found.chance_best))


def funnel_zones(funnel: Funnel) -> pd.Categorical:
    """Where each raw rate lies in the funnel: one of `FUNNEL_ZONES`."""
    limits_crossed = funnel.beyond(0.95) + funnel.beyond(0.998)
    return pd.Categorical.from_codes(limits_crossed + 2, FUNNEL_ZONES, ordered=True)


def next_attempts(season: Season, fit: Fit, attempts: int) -> pd.DataFrame:
    """The total to expect of each player's next attempts, which are in the file's units."""
    size = attempts / season.per
    lower, upper = fit.next_attempts(size)
    return pd.DataFrame(
        {"next_mean": size * fit.estimate, "next_lower": lower, "next_upper": upper}
    )


def effects(fit: Fit, covariates: Sequence[str]) -> pd.DataFrame:
    """A column per covariate. A category's adds up those of its levels."""
    table = pd.DataFrame(index=pd.RangeIndex(len(fit.estimate)))
    for effect in fit.effects.values():
        assert fit.counts.covariates is not None
        own = np.interp(fit.counts.covariates[:, effect.column], effect.values, effect.change)
        name = as_typed(str(fit.counts.columns[effect.column].name), covariates)
        table[name] = table.get(name, 0) + own
    return table


def as_typed(heading: str, covariates: Sequence[str]) -> str:
    """A covariate is named as the user spelt it, so that a program knows what to look for."""
    return next((each for each in covariates if words_of(each) == words_of(heading)), heading)


def _frame(columns: Mapping[Any, Any]) -> pd.DataFrame:
    """The fit's own arrays, since copies of a million players' would double the memory."""
    return pd.DataFrame(dict(columns), copy=False)


def _ranks(behind: Floats, qualified: Mask) -> list[Indices]:
    """Among everyone, and among those who qualify. Both come from one sort, the slow step."""
    values, place = np.unique(behind, return_inverse=True)
    sharing = (np.bincount(each, minlength=len(values)) for each in (place, place[qualified]))
    return [(1 + each.cumsum() - each)[place] for each in sharing]


def _alike(season: Season, fit: Fit) -> Mask:
    """Whether all of a player's group have one raw rate, so that only its length differs."""
    raw, alike = season.counts.rate.round(12), np.zeros(len(season.trials), bool)
    for rows in season.counts.members.values():
        alike[rows] = len(raw[rows]) > 1 and not np.ptp(raw[rows])
    # Equal rates on attempts of unequal difficulty are not equal records, unless all or nothing.
    return alike if fit.expected is None else alike & np.isin(raw, fit.counts.family.bounds)
