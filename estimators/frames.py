"""From what a user passes, whether arrays, Series or the names of columns, to counts."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import numpy as np

from estimators.counts import Counts, Indices, checked_counts
from estimators.labels import aligned, index_of, labelled, where
from estimators.records import Attempts

if TYPE_CHECKING:
    import pandas as pd

    from estimators.result import Fit


@dataclass(frozen=True, eq=False)
class Given:
    """What came with the counts, kept so that results can be handed back in the same terms."""

    index: pd.Index | None = None
    covariates: tuple[Hashable, ...] = ()
    data: pd.DataFrame | None = None
    rows: Indices | None = None
    """Each row's player, or −1 for none, where `data` does not have one row per player."""

    def position(self, player: Any, players: int) -> int:
        if self.index is None:
            if not isinstance(player, int | np.integer) or not 0 <= player < players:
                raise ValueError(f"the players are numbered 0 to {players - 1}, not {player!r}")
            return int(player)
        wanted: Any = [player]
        found = self.index.get_indexer_for(wanted)
        if len(found) > 1 or found[0] < 0:
            raise ValueError(f"{np.count_nonzero(found >= 0)} players have the label {player!r}")
        return int(found[0])


def column(data: pd.DataFrame | None, name: Any, role: str) -> Any:
    """The column of this name. Anything but a name is taken to be the values themselves."""
    if not isinstance(name, str):
        return labelled(name)
    if data is None:
        raise ValueError(f"{role}={name!r} names a column, so it needs data=")
    if name not in data.columns and name in data.index.names:
        return data.index.get_level_values(name).to_series(index=data.index)
    if name not in data.columns:
        headers = [str(header) for header in data.columns]
        hint = "".join(f" Did you mean {h!r}?" for h in get_close_matches(name, headers, n=1))
        raise ValueError(f"data has no column {name!r} for {role}; it has {headers[:20]}.{hint}")
    if list(data.columns).count(name) > 1:
        raise ValueError(f"data has more than one column named {name!r}")
    return data[name]


def columns(data: pd.DataFrame | None, names: Any, role: str) -> Any:
    """Like `column`, for one name or a list of them."""
    listed = [names] if isinstance(names, str) else names
    if not (isinstance(listed, list | tuple) and all(isinstance(each, str) for each in listed)):
        return labelled(names)
    return labelled({name: column(data, name, role) for name in listed}) if listed else None


def checked_frame(data: Any) -> pd.DataFrame | None:
    if data is not None and (index_of(data) is None or data.ndim != 2):
        raise ValueError(f"data must be a pandas DataFrame, not {type(data).__name__}")
    # A copy, so that what the user does to her frame later cannot put augment() out of step.
    return None if data is None else data.copy()


def row_per_player(
    successes: Any, trials: Any, data: pd.DataFrame | None, covariates: Any
) -> tuple[Counts, Given]:
    """The players are in the order of `data`, or else of `successes`."""
    data = checked_frame(data)
    made, tried = column(data, successes, "successes"), column(data, trials, "trials")
    others = columns(data, covariates, "covariates")
    index = index_of(made if data is None else data)
    counts = checked_counts(
        aligned(made, index, "successes"),
        aligned(tried, index, "trials"),
        None if others is None else aligned(others, index, "covariates"),
        index,
    )
    if index is not None and len(index) != len(counts):
        raise ValueError(f"data has {len(index):,} rows but successes has {len(counts):,} values")
    return counts, Given(index, names_of(others), data)


def names_of(covariates: Any) -> tuple[Hashable, ...]:
    if index_of(covariates) is None:
        return ()
    if covariates.ndim == 2:
        return tuple(covariates.columns)
    return () if covariates.name is None else (covariates.name,)


def new_players(
    fit: Fit, successes: Any, trials: Any, data: pd.DataFrame | None, covariates: Any
) -> tuple[Counts, Given]:
    """Like `row_per_player`, with the covariates that `fit` was given, in the same order."""
    names = list(fit.given.covariates)
    made, tried = (
        [x] if isinstance(x, int | float | np.number) else x for x in (successes, trials)
    )
    others = columns(
        data, names if covariates is None and data is not None else covariates, "covariates"
    )
    if names and (offered := list(names_of(others))) and offered != names:
        if set(offered) != set(names):
            raise ValueError(f"the fit's covariates are {names}, not {offered}")
        others = others[names]
    counts, given = row_per_player(made, tried, data, others)
    wanted, found = (
        0 if c.covariates is None else c.covariates.shape[1] for c in (fit.counts, counts)
    )
    if wanted != found:
        raise ValueError(f"the fit has {wanted} covariates, and the new players have {found}")
    return counts, Given(given.index, fit.given.covariates, given.data)


def chances(fit: Fit, attempts: pd.DataFrame) -> pd.Series[float]:
    import pandas as pd

    if fit.difficulty is None or fit.index is None:
        raise ValueError("chance() needs a fit that was made with player= and difficulty=")
    player = fit.index.get_indexer(column(attempts, fit.index.name, "player"))
    difficulty = difficulty_columns(attempts, list(fit.curves))
    chance = fit.difficulty.chance(Attempts(player, np.empty(0), difficulty), fit.estimate)
    return pd.Series(np.where(player < 0, np.nan, chance), attempts.index, name="chance")


def difficulty_columns(data: pd.DataFrame, names: list[str]) -> dict[str, Any]:
    """Numbers stay numbers, and all else becomes the text of a category."""
    found = {}
    for name in names:
        values = complete(column(data, name, "difficulty"), name)
        numeric = values.dtype.kind in "iuf"
        found[name] = (
            values.to_numpy(np.float64) if numeric else values.astype(str).to_numpy(object)
        )
    return found


def complete(values: Any, name: str) -> Any:
    if (missing := values.isna()).any():
        row = where(values.index, missing.argmax())
        raise ValueError(f"{name} is missing in {missing.sum():,} rows, such as {row}")
    return values
