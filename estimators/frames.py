"""Turn the arguments of `fit`, whether arrays, Series, column names or a formula, into records."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import numpy as np

from estimators import model_formula
from estimators.counts import (
    Attempts,
    Counts,
    Floats,
    Indices,
    Record,
    checked_counts,
    checked_numbers,
)
from estimators.families import BINOMIAL, Family
from estimators.labels import aligned, index_of, labelled, matched, where
from estimators.model_formula import Expression

if TYPE_CHECKING:
    import pandas as pd

OLDEST_AGE = 120


@dataclass(frozen=True, eq=False)
class Roles:
    """The arguments of `fit` that say what the data is: names of columns, or the values."""

    successes: Any = None
    trials: Any = None
    se: Any = None
    covariates: Any = None
    group: Any = None
    age: Any = None
    player: str | None = None
    season: str | None = None
    difficulty: tuple[str, ...] = ()
    terms: str | None = None
    """The covariates of a formula, in place of `covariates`."""
    has_random_effect: bool = False
    """Whether a formula named the players, as (1 | player)."""
    family: Family = BINOMIAL

    def names_only(self) -> Roles:
        """The roles that can be looked up again in another frame. `Counts` names the covariates."""
        given_as_values: dict[str, Any] = {
            role: None
            for role in ("successes", "trials", "se", "group", "age")
            if not isinstance(getattr(self, role), str | Expression)
        }
        return replace(self, **given_as_values, covariates=None)


@dataclass(frozen=True, eq=False)
class Given:
    """What came with the records, kept so that results can be handed back in the same terms."""

    index: pd.Index | None = None
    data: pd.DataFrame | None = None
    roles: Roles = Roles()
    rows: Indices | None = None
    """Where `data` has several rows per player, those of the season that was estimated."""

    def position(self, player: Any, players: int) -> int:
        """Where a player is, among this many.

        A whole number is itself a position, unless the players' labels are numbers too.
        """
        is_number = isinstance(player, int | np.integer)
        if self.index is None or (is_number and self.index.inferred_type == "string"):
            if not is_number or not 0 <= player < players:
                raise ValueError(f"the players are numbered 0 to {players - 1}, not {player!r}")
            return int(player)
        wanted: Any = [player]
        found = self.index.get_indexer_for(wanted)
        if len(found) > 1 or found[0] < 0:
            raise ValueError(f"{np.count_nonzero(found >= 0)} players have the label {player!r}")
        return int(found[0])

    def players_of(self, frame: pd.DataFrame) -> Indices:
        """The position of each row's player, or −1 for one who was not fitted."""
        assert self.index is not None
        return self.index.get_indexer(column(frame, self.index.name, "player"))


def with_formula(roles: Roles, formula: str) -> Roles:
    """These roles, together with those that a model formula names."""
    if any(role is not None for role in (roles.successes, roles.trials, roles.covariates)):
        raise ValueError(
            "a formula names the successes, trials and covariates: give them only once"
        )
    parsed = model_formula.parse(formula, roles.family)
    if parsed.player and roles.player not in (None, parsed.player):
        raise ValueError(
            f"(1 | {parsed.player}) and player={roles.player!r} both name who is estimated; "
            f"for players within each {parsed.player}, give group={parsed.player!r}"
        )
    return replace(
        roles,
        successes=parsed.successes,
        trials=parsed.trials,
        terms=parsed.terms,
        player=parsed.player or roles.player,
        has_random_effect=parsed.player is not None,
    )


def read(roles: Roles, data: Any, fitted: Given | None = None) -> tuple[list[Record], Given]:
    """Check what a user gave, and add it up to the players' records in each season.

    Parameters
    ----------
    roles : Roles
    data : DataFrame or None
    fitted : Given, optional
        Of an earlier fit, if these are new players for it. They need not have any trials yet.

    Returns
    -------
    seasons : list of Record
        In time order.
    given : Given
    """
    _check_arguments(roles, data)
    # A copy, so that later changes to the user's frame cannot put augment() out of step.
    frame = None if data is None else data.copy()
    successes = column(frame, roles.successes, "successes")
    index = index_of(successes if frame is None else frame)
    rows = _rows(roles, successes, frame, index, allow_empty=bool(fitted or roles.player))
    if index is not None and len(index) != len(rows):
        raise ValueError(f"data has {len(index):,} rows but successes has {len(rows):,} values")
    covariates = _covariates(roles, frame, index, len(rows), fitted)
    age = _ages(roles, frame, index, len(rows))
    given = Given(index, frame, roles.names_only())
    if roles.player is not None:
        return _seasons(rows, covariates, age, given, roles)
    counts = rows if covariates is None else _with_covariates(rows, covariates)
    return [Record(counts, age=age)], given


def _check_arguments(roles: Roles, data: Any) -> None:
    if data is not None and (index_of(data) is None or data.ndim != 2):
        raise ValueError(f"data must be a pandas DataFrame, not {type(data).__name__}")
    if roles.player is None and (roles.season is not None or roles.difficulty):
        raise ValueError("season= and difficulty= need player=, the column that says who is who")
    if data is None and (roles.player is not None or roles.terms is not None):
        raise ValueError("player= and formula= name columns, so each needs data=")
    if not isinstance(roles.player, str | None) or not isinstance(roles.season, str | None):
        raise ValueError("player= and season= must each be the name of one column")
    if roles.successes is None:
        raise ValueError("no successes are named: give them, or a formula that names them")
    if isinstance(roles.successes, str) and "~" in roles.successes and roles.trials is None:
        raise ValueError(f"give a formula by name: formula={roles.successes!r}")


def like(new: Counts, fitted: Counts) -> Counts:
    """New players' records, with the fitted ones' covariates. A ValueError if they do not match."""
    if new.has_standard_errors != fitted.has_standard_errors:
        raise ValueError("give se for the new players if the fit had it, and otherwise trials")
    if new.successes[new.trials == 0].any():
        raise ValueError("a new player with no trials must have no successes")
    if (new.groups is None) != (fitted.groups is None):
        raise ValueError("give group= for the new players if the fit had it, and only then")
    wanted, found = fitted.covariate_names, new.covariate_names
    if len(wanted) != len(found):
        raise ValueError(
            f"the fit has {len(wanted)} covariates, and the new players have {len(found)}"
        )
    if list(range(len(found))) in (wanted, found):
        # Columns without names are in the fit's order.
        names = dict(zip(found, wanted, strict=True))
        new = replace(new, columns=tuple(replace(c, name=names[c.name]) for c in new.columns))
    kinds = [{(c.name, c.level is None) for c in each.columns} for each in (fitted, new)]
    if kinds[0] != kinds[1]:
        raise ValueError(f"the fit's covariates are {wanted}, not {found}, or differ in type")
    return new.with_columns(fitted.columns)


def column(data: pd.DataFrame | None, name: Any, role: str) -> Any:
    """The column of this name. Anything but a name is taken to be the values themselves."""
    if isinstance(name, Expression) and data is not None:
        return name.evaluate(data)
    if not isinstance(name, str):
        return [name] if isinstance(name, int | float | np.number) else labelled(name)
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


def difficulty_columns(data: pd.DataFrame, names: tuple[str, ...]) -> dict[str, Any]:
    """Each of these columns as an array: of numbers, or else of the names of categories."""
    found = {}
    for name in names:
        values = _complete(column(data, name, "difficulty"), name)
        numeric = values.dtype.kind in "iuf"
        found[name] = (
            values.to_numpy(np.float64) if numeric else values.astype(str).to_numpy(object)
        )
    return found


def _complete(values: Any, name: Hashable) -> Any:
    """The same Series, or a ValueError if any of its values is missing."""
    missing = values.isna()
    if missing.any():
        row = where(values.index, missing.argmax())
        raise ValueError(f"{name} is missing in {missing.sum():,} rows, such as {row}")
    return values


def _rows(
    roles: Roles, successes: Any, frame: Any, index: pd.Index | None, allow_empty: bool
) -> Counts:
    """Each row as a record of its own, with its group."""
    totals = aligned(successes, index, "successes")
    if roles.se is not None:
        if roles.family.discrete:
            raise ValueError(f"se= is for family='normal', not {roles.family.name!r}")
        if roles.trials is not None:
            raise ValueError("give trials or se, not both: either one says how precise a value is")
        se = aligned(column(frame, roles.se, "se"), index, "se")
        se = checked_numbers("se", se, index, positive=True)
        values = checked_numbers("successes", totals, index)
        if len(se) != len(values):
            raise ValueError(f"successes has {len(values)} values but se has {len(se)}")
        rows = Counts(
            values / se**2, se**-2, family=roles.family, dispersion=1.0, has_standard_errors=True
        )
    else:
        if roles.trials is None and roles.player is None:
            raise ValueError("give trials or se, or player= if each row of data is one attempt")
        if roles.trials is None and roles.family.whole_trials and np.nanmax(totals, initial=0) > 1:
            raise ValueError(
                "with no trials, each row is one attempt, whose outcome cannot be above 1; give "
                "the trials, or family='normal' for measurements, or family='poisson' for counts"
            )
        trials = np.ones(len(frame), np.int64) if roles.trials is None else roles.trials
        trials = aligned(column(frame, trials, "trials"), index, "trials")
        rows = checked_counts(totals, trials, index, roles.family, allow_empty)
    if roles.group is None:
        return rows
    groups = _table(column(frame, roles.group, "group"), index, len(rows), "group")
    return replace(rows, groups=_complete(groups.iloc[:, 0], "group").to_numpy(object))


def _table(values: Any, index: pd.Index | None, rows: int, role: str) -> pd.DataFrame:
    """Values of any type, with a row for each of the players' rows, in their order."""
    import pandas as pd

    values = matched([values] if np.isscalar(values) else values, index, role)
    table = pd.DataFrame(values).infer_objects()
    if len(table) != rows:
        raise ValueError(f"{role} must have {rows} rows, not shape {table.shape}")
    return table if index is None else table.set_axis(index)


def _covariates(
    roles: Roles, frame: Any, index: pd.Index | None, rows: int, fitted: Given | None
) -> pd.DataFrame | None:
    """A column for each covariate, with a row for each of the data's. None if there are none."""
    given = roles.covariates
    if roles.terms is not None:
        fitted_to: Any = fitted.data if fitted else frame
        given = model_formula.design_matrix(roles.terms, frame, fitted_to)
    elif _are_column_names(given, frame):
        names = [given] if isinstance(given, str) else given
        given = {name: column(frame, name, "covariates") for name in names} or None
    if given is None:
        return None
    table = _table(given, index, rows, "covariates")
    for name, values in table.items():
        unusable = values.isin([np.inf, -np.inf]) | values.isna()
        if unusable.any():
            row = where(index, unusable.argmax())
            raise ValueError(f"covariate {name!r}: row {row} is not finite, or is missing")
    return table if len(table.columns) else None


def _are_column_names(given: Any, frame: Any) -> bool:
    if isinstance(given, list | tuple) and all(isinstance(each, str) for each in given):
        # Without a frame, a list of texts is each player's category.
        return frame is not None or not given
    return isinstance(given, str)


def _ages(roles: Roles, frame: Any, index: pd.Index | None, rows: int) -> Floats | None:
    """Each row's age in years, or NaN where it is unknown."""
    if roles.age is None:
        return None
    age = np.asarray(aligned(column(frame, roles.age, "age"), index, "age"), np.float64)
    if age.shape != (rows,):
        raise ValueError(f"age must have {rows} values, not shape {age.shape}")
    impossible = (age <= 0) | (age > OLDEST_AGE)
    if impossible.any():
        at = impossible.argmax()
        raise ValueError(f"age[{where(index, at)}] = {age[at]:g} is not an age in years")
    return age


def _with_covariates(counts: Counts, covariates: pd.DataFrame, rows: Any = None) -> Counts:
    """The counts with their covariates, averaged over the `rows` behind them if there are any."""
    import pandas as pd

    from estimators import panel

    if rows is None:
        players = pd.Categorical.from_codes(np.arange(len(counts)), pd.RangeIndex(len(counts)))
        rows = pd.DataFrame({"player": players, "trials": 1})
    means = panel.average_covariates(rows, covariates)
    columns: Any = tuple(means.columns)
    return replace(counts, covariates=means.to_numpy(), columns=columns)


def _seasons(
    rows: Counts, covariates: pd.DataFrame | None, age: Floats | None, given: Given, roles: Roles
) -> tuple[list[Record], Given]:
    """Add up each player's rows in each season."""
    import pandas as pd

    from estimators import panel

    frame = given.data
    assert frame is not None and roles.player is not None
    if roles.difficulty and not np.isin(rows.trials, (0, 1)).all():
        raise ValueError("difficulty= needs a row per attempt, but some rows have several trials")
    if not rows.trials.any():
        raise ValueError("no row has any trials")
    people, labels = _complete(column(frame, roles.player, "player"), roles.player).factorize()
    times = np.zeros(len(frame))
    if roles.season is not None:
        times = panel.season_times(_complete(column(frame, roles.season, "season"), roles.season))
    columns = {
        "player": people,
        "time": times,
        "successes": rows.successes,
        "trials": rows.trials,
        "group": rows.groups,
        "age": age,
    }
    table = pd.DataFrame({name: values for name, values in columns.items() if values is not None})
    _check_one_group_each(table)
    if covariates is not None:
        _check_covariates_describe_players(covariates, table, roles)

    difficulty = difficulty_columns(frame, roles.difficulty)
    seasons = [
        _season(season, rows, covariates, difficulty)
        for _, season in table.groupby("time")
        if season.trials.any()
    ]
    last = seasons[-1]
    index = labels[last.people].rename(roles.player)
    return seasons, replace(given, index=index, rows=np.flatnonzero(times == last.time))


def _season(
    season: pd.DataFrame, rows: Counts, covariates: pd.DataFrame | None, difficulty: dict[str, Any]
) -> Record:
    """One season's rows, added up. The index of `season` gives their positions among all `rows`."""
    import pandas as pd

    from estimators import panel

    totals = panel.add_up(season, scatter=not rows.family.dispersion)
    sums: Any = {name: values.to_numpy() for name, values in totals.items()}
    if "group" in sums:
        sums["groups"] = sums.pop("group").astype(object)
    counts = replace(rows, **sums)
    if covariates is not None:
        counts = _with_covariates(counts, covariates.iloc[season.index], season)
    attempts = None
    if difficulty:
        played = season[season.trials > 0]
        attempts = Attempts(
            player=totals.index.get_indexer(pd.Index(played.player)),
            success=played.successes.to_numpy(),
            difficulty={name: values[played.index] for name, values in difficulty.items()},
        )
    age = None
    if "age" in season:
        age = season.groupby("player").age.mean()[totals.index].to_numpy()
    return Record(counts, totals.index.to_numpy(np.int64), season.time.iloc[0], attempts, age)


def _check_one_group_each(table: pd.DataFrame) -> None:
    if "group" in table and _varies_within_a_season(table[["group"]], table):
        raise ValueError(
            "a player is in several groups in one season, and those records cannot be added up; "
            "keep one group's rows, or give player= a column that joins the player and the group"
        )


def _check_covariates_describe_players(
    covariates: pd.DataFrame, table: pd.DataFrame, roles: Roles
) -> None:
    if table.trials.max() == 1:
        careers = table.groupby(["player", "time"]).ngroup()
        if any(changes_often(each.factorize()[0], careers) for _, each in covariates.items()):
            raise ValueError(
                "a covariate varies from attempt to attempt, and must describe the player; "
                "for a property of each attempt, use difficulty="
            )
    # R would fit such a term row by row. Averaging it would be another model under the same name.
    if roles.has_random_effect and _varies_within_a_season(covariates, table):
        raise ValueError(
            f"a term varies between the rows of one {roles.player}, and each term must describe a "
            f"player; to use its average, give player={roles.player!r} in place of the (1 | ...)"
        )


def _varies_within_a_season(columns: pd.DataFrame, table: pd.DataFrame) -> bool:
    """Whether any player has two values of one of these columns in the same season."""
    values = columns.groupby([table.player.to_numpy(), table.time.to_numpy()]).nunique()
    return bool(values.gt(1).any(axis=None))


def changes_often(values: Indices, careers: Any) -> bool:
    """Whether a column describes attempts, and not players.

    A birthday or a trade changes a player's value once in a season, and now and then twice.

    Parameters
    ----------
    values, careers : array
        For each attempt, in order of time: a code for its value, and one for its player's season.

    Returns
    -------
    bool
    """
    import pandas as pd

    career = pd.Series(np.asarray(careers))
    changed = pd.Series(values).groupby(career).diff().dropna() != 0
    if changed.empty:
        return False
    share_changing_twice = (changed.groupby(career).sum() > 1).mean()
    return bool(share_changing_twice > 0.1 or changed.mean() > 0.25)
