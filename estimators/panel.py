"""From rows to players' seasons: the one way, for `estimators.fit(data=…)` and the file reader.

A row is one attempt, or the record of a game, a week or a stint. It has `successes` and `trials`
in the sense of `Counts`, so a single measurement has one trial.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from estimators.counts import Covariate, Floats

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
    records = rows[["successes", "trials"]].astype(np.float64)
    records["player"] = player = pd.Categorical(rows["player"])
    totals = _by_player(records)
    if scatter:
        # About each player's own rate: a sum of squares less its mean loses large values' digits.
        own = (totals.successes / totals.trials).to_numpy()[player.codes]
        played = records.trials > 0
        squares = records.trials * (records.successes / records.trials.where(played) - own) ** 2
        spread = _by_player(records[["player"]].assign(scatter=squares, rows=played.astype(float)))
        totals[["scatter", "rows"]] = spread.to_numpy()
    if "group" in rows:
        spells = records.assign(player=player.codes, group=rows["group"].array)
        trials = spells.groupby(["player", "group"], observed=True).trials.sum()
        most = trials[trials > 0].sort_values(ascending=False, kind="stable").reset_index()
        first = most.drop_duplicates("player").set_index("player")
        totals["group"] = first["group"].reindex(range(len(totals))).array
    return totals[totals.trials > 0]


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
    player = pd.Categorical(rows.loc[played, "player"]).remove_unused_categories()
    weight = rows["trials"].to_numpy(np.float64)[played]
    records = pd.DataFrame({"player": player, "total": weight})
    trials, means = _by_player(records).total, []
    for name, column in covariates[played].items():
        if types.is_numeric_dtype(column):
            sums = _by_player(records.assign(total=weight * column.to_numpy(np.float64))).total
            means.append((sums / trials).to_frame(Covariate(name)))
        else:
            spells = records.assign(player=player.codes, level=pd.Categorical(column))
            sums = spells.groupby(["player", "level"], observed=True).total.sum()
            shares = sums / trials.to_numpy()[sums.index.get_level_values("player")]
            wide = shares.unstack(fill_value=0).sort_index(axis=1).set_axis(trials.index)
            means.append(wide.set_axis([Covariate(name, str(each)) for each in wide], axis=1))
    return pd.concat(means, axis=1)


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


def _by_player(records: pd.DataFrame) -> pd.DataFrame:
    """The other columns' sums for every category of `player`, under a plain index."""
    sums = records.groupby("player", observed=False).sum()
    return sums.set_axis(records["player"].cat.categories.rename("player"))
