"""A frame with several rows per player, for seasons, games or single attempts, as records."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from estimators.counts import Counts, Floats, Indices, checked_counts
from estimators.frames import (
    Given,
    checked_frame,
    column,
    columns,
    complete,
    difficulty_columns,
    names_of,
)
from estimators.labels import aligned
from estimators.records import Attempts, Record

if TYPE_CHECKING:
    import pandas as pd


def records_of(
    successes: Any,
    trials: Any,
    data: pd.DataFrame | None,
    player: str,
    season: str | None,
    covariates: Any,
    difficulty: str | list[str] | None,
) -> tuple[list[Record], Given]:
    """Add up each player's rows in each season. Without `trials`, each row is one attempt."""
    frame = checked_frame(data)
    if frame is None:
        raise ValueError("player= names a column, so it needs data=")
    if not isinstance(player, str) or not isinstance(season, str | None):
        raise ValueError("player= and season= must each be the name of one column")
    people, labels = complete(column(frame, player, "player"), player).factorize()
    others = columns(frame, covariates, "covariates")
    rows = checked_counts(
        aligned(column(frame, successes, "successes"), frame.index, "successes"),
        np.ones(len(frame), np.int64)
        if trials is None
        else aligned(column(frame, trials, "trials"), frame.index, "trials"),
        None if others is None else aligned(others, frame.index, "covariates"),
        frame.index,
        fewest_trials=0,
    )
    if len(rows) != len(frame):
        raise ValueError(f"data has {len(frame):,} rows but successes has {len(rows):,} values")
    names = [difficulty] if isinstance(difficulty, str) else list(difficulty or ())
    if names and rows.trials.max() > 1:
        raise ValueError("difficulty= needs a row per attempt, but some rows have several trials")
    hardness = difficulty_columns(frame, names)

    times = np.zeros(len(frame)) if season is None else _times(column(frame, season, "season"))
    # A row without trials says nothing, and a player without any cannot be estimated.
    order = np.flatnonzero(rows.trials)
    if not len(order):
        raise ValueError("no row has any trials")
    order = order[np.argsort(times[order], kind="stable")]
    records = [
        _record(rows, chosen, people[chosen], times[chosen[0]], hardness)
        for chosen in np.split(order, np.flatnonzero(np.diff(times[order])) + 1)
    ]
    latest, place = records[-1], np.full(len(labels), -1)
    place[latest.people] = np.arange(len(latest.counts))
    shown = times == latest.time
    index = labels[latest.people].rename(player)
    given = Given(index, names_of(others), frame[shown], place[people[shown]])
    return records, given


def _times(seasons: Any) -> Floats:
    complete(seasons, seasons.name)
    if getattr(seasons.dtype, "ordered", False):
        seasons = seasons.cat.codes
    elif seasons.dtype.kind == "M" or hasattr(seasons.dtype, "freq"):
        seasons = seasons.rank(method="dense")
    elif seasons.dtype.kind not in "iuf":
        raise ValueError(
            f"season={seasons.name!r} must say which season is later: give numbers, dates or an "
            f"ordered Categorical, not values such as {seasons.iloc[0]!r}"
        )
    return np.asarray(seasons, np.float64)


def _record(
    rows: Counts, chosen: Indices, people: Indices, time: float, difficulty: dict[str, Any]
) -> Record:
    present, first, player = np.unique(people, return_index=True, return_inverse=True)
    covariates = None
    if rows.covariates is not None:
        covariates = rows.covariates[chosen[first]]
        if (covariates[player] != rows.covariates[chosen]).any():
            raise ValueError(
                "a covariate must have one value per player and season; "
                "for a property of each attempt, use difficulty="
            )
    made = rows.successes[chosen]
    counts = checked_counts(
        np.bincount(player, made), np.bincount(player, rows.trials[chosen]), covariates
    )
    hardness = {name: values[chosen] for name, values in difficulty.items()}
    attempts = Attempts(player, made, hardness) if hardness else None
    return Record(counts, present.astype(np.int64), float(time), attempts)
