"""From rows to players' seasons: the one way, for `estimators.fit(data=…)` and the file reader.

A row is one attempt, or the record of a game, a week or a stint. It has `successes` and `trials`
in the sense of `Counts`, so a single measurement has one trial.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from estimators.counts import Covariate, Floats, Indices

DAYS_IN_A_YEAR = 365.25
# Opening days drift, but seasons that start this many years apart are not two of the same year.
YEARLY = 0.6


def add_up(rows: pd.DataFrame, scatter: bool = True) -> pd.DataFrame:
    """Add one season's rows up to a record for each player.

    Parameters
    ----------
    rows : DataFrame
        With the columns `successes`, `trials` and `player`, and perhaps `group`. A row without
        trials, such as runs allowed with no out, adds only to its player's successes. A Categorical
        of players is the quickest.
    scatter : bool
        Whether to give `scatter` and `rows`, which a family with a fixed φ has no use for.

    Returns
    -------
    DataFrame
        Indexed by player, in sorted order, with everyone who has any trials. `successes`, `trials`,
        `scatter` and `rows` are as in `Counts`. `group` is the one in which the player had the most
        trials, or of those the first in sorted order.

    >>> rows = pd.DataFrame({"player": list("aab"), "successes": [1, 3, 2], "trials": [4, 4, 5]})
    >>> add_up(rows)  # doctest: +NORMALIZE_WHITESPACE
            successes  trials  scatter  rows
    player
    a             4.0     8.0      0.5   2.0
    b             2.0     5.0      0.0   1.0
    """
    who, players = _keys(rows["player"])
    total, size = (rows[name].to_numpy(np.float64) for name in ("successes", "trials"))
    sums = {"successes": _sum(who, total, players), "trials": _sum(who, size, players)}
    totals = pd.DataFrame(sums, players)
    if not (played := size > 0).all():
        rows, who, total, size = rows[played], who[played], total[played], size[played]
    if scatter:
        # About each player's own rate: a sum of squares less its mean loses large values' digits.
        deviation = total / size - (totals.successes / totals.trials).to_numpy()[who]
        totals["scatter"] = _sum(who, size * deviation**2, players)
        totals["rows"] = _sum(who, None, players)
    if "group" in rows:
        spells = pd.DataFrame({"who": who, "group": rows["group"].array, "trials": size})
        trials = spells.groupby(["who", "group"], observed=True).sum()
        most = trials.sort_values("trials", ascending=False, kind="stable").reset_index()
        first = most.drop_duplicates("who").set_index("who")
        totals["group"] = first["group"].reindex(range(len(players))).array
    return totals[totals["trials"] > 0]


def average_covariates(rows: pd.DataFrame, covariates: pd.DataFrame) -> pd.DataFrame:
    """Average each covariate over a player's trials.

    Parameters
    ----------
    rows : DataFrame
        As for `add_up`.
    covariates : DataFrame
        With the same rows in the same order, and no missing value where there are trials. A
        column of anything but numbers or booleans holds categories.

    Returns
    -------
    DataFrame
        Indexed as `add_up` has it, with a `Covariate` as each column's label. A category that
        occurs has a column of its own, with the share of the player's trials that fell in it.
    """
    played = rows["trials"].to_numpy() > 0
    who, players = _keys(rows.loc[played, "player"])
    weight = rows["trials"].to_numpy(np.float64)[played]
    sums: dict[Covariate, Floats] = {}
    for name, column in covariates[played].items():
        if types.is_numeric_dtype(column):
            sums[Covariate(name)] = _sum(who, weight * column.to_numpy(np.float64), players)
        else:
            codes, levels = _keys(column)
            for _, at in sorted(pd.Series(codes).groupby(codes).indices.items()):
                level = str(levels[codes[at[0]]])
                sums[Covariate(name, level)] = _sum(who[at], weight[at], players)
    trials = _sum(who, weight, players)
    means = np.column_stack(list(sums.values()))[trials > 0] / trials[trials > 0, None]
    return pd.DataFrame(means, players[trials > 0], pd.Index(list(sums), tupleize_cols=False))


def season_times(seasons: "pd.Series[Any] | pd.Index[Any] | Sequence[Hashable]") -> Floats:
    """When each season was, on a scale where one season follows another at a distance of 1.

    Parameters
    ----------
    seasons : Series, Index or list
        Numbers, which are kept; dates or periods, one for each season; or an ordered Categorical,
        whose unused categories are gaps. None may be missing.

    Returns
    -------
    ndarray
        A time for each value. Yearly dates give years. Closer dates are counted in steps of their
        usual gap, such as a month. A season that was not played leaves its gap.

    >>> season_times(pd.to_datetime(["2019-03-28", "2020-07-23", "2023-03-30"]))
    array([2019., 2020., 2023.])
    """
    given: Any = pd.Series(seasons)
    if isinstance(given.dtype, pd.CategoricalDtype):
        codes, distinct = given.cat.codes.to_numpy(), given.cat.categories
        timed = _kind(distinct) != "text"
        if given.cat.ordered and not (timed and distinct.is_monotonic_increasing):
            return np.asarray(codes, np.float64)
    else:
        codes, distinct = given.factorize()
    if _kind(distinct) == "text":
        raise ValueError(
            f"season={given.name!r} must say which season is later: give numbers, dates or an "
            f"ordered Categorical, not values such as {given.iloc[0]!r}"
        )
    times = distinct.to_numpy(np.float64) if _kind(distinct) == "number" else _steps(distinct)
    return np.asarray(times[codes])


def _kind(values: "pd.Index[Any]") -> str:
    inferred = types.infer_dtype(values)
    if inferred in ("integer", "floating", "mixed-integer-float", "decimal"):
        return "number"
    return "date" if inferred in ("datetime64", "datetime", "date", "period") else "text"


def _steps(distinct: "pd.Index[Any]") -> Floats:
    dates = (
        distinct.to_timestamp()
        if isinstance(distinct, pd.PeriodIndex)
        else pd.to_datetime(distinct)
    )
    in_order = dates.sort_values()
    gaps = np.diff((in_order - in_order[0]) / pd.Timedelta(days=1))
    step = DAYS_IN_A_YEAR
    if len(gaps) and gaps.min() < YEARLY * DAYS_IN_A_YEAR:
        step = gaps[gaps < 1.5 * gaps.min()].mean()
    # Gaps are rounded, not dates, so that a season which ends in January keeps its place.
    times: Floats = np.cumsum([in_order[0].year, *np.rint(gaps / step)], dtype=np.float64)
    return times[in_order.get_indexer(dates)]


def _keys(values: "pd.Series[Any]") -> "tuple[Any, pd.Index[Any]]":
    """Each row's position among the distinct values, and those values in order."""
    coded = pd.Categorical(values)
    return coded.codes.astype(np.intp), coded.categories.rename(values.name)


def _sum(who: Indices, values: Floats | None, players: "pd.Index[Any]") -> Floats:
    # A groupby takes several times as long on millions of rows.
    return np.bincount(who, values, len(players)).astype(np.float64, copy=False)
