"""From what a user passes, whether arrays, Series, names of columns or a formula, to records."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import numpy as np

from estimators.counts import Attempts, Counts, Indices, Record, checked_counts, checked_numbers
from estimators.families import BINOMIAL, Family
from estimators.labels import aligned, index_of, labelled, matched, where

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Roles:
    """The arguments of `fit` that say what the data is: names of columns, or the values."""

    successes: Any = None
    trials: Any = None
    se: Any = None
    covariates: Any = None
    group: Any = None
    player: str | None = None
    season: str | None = None
    difficulty: tuple[str, ...] = ()
    terms: str | None = None
    """The right side of a formula, which stands in for `covariates`."""
    family: Family = BINOMIAL

    def names_only(self) -> Roles:
        """Those that can be looked up again in another frame. `Counts` names the covariates."""
        roles = "successes", "trials", "se", "group"
        values: Any = {role: None for role in roles if not isinstance(getattr(self, role), str)}
        return replace(self, **values, covariates=None)


@dataclass(frozen=True, eq=False)
class Given:
    """What came with the records, kept so that results can be handed back in the same terms."""

    index: pd.Index | None = None
    data: pd.DataFrame | None = None
    roles: Roles = Roles()
    rows: Indices | None = None
    """Where `data` has several rows per player, those of the season that was estimated."""

    def position(self, player: Any, players: int) -> int:
        """A whole number is a position, unless the players' labels are whole numbers too."""
        by_position = isinstance(player, int | np.integer)
        if self.index is None or (by_position and self.index.inferred_type == "string"):
            if not by_position or not 0 <= player < players:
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
    """Take the roles from "successes / trials ~ terms", where the trials may be left out."""
    left, tilde, terms = formula.partition("~")
    names = [name.strip().strip("`") for name in left.split("/")]
    if not tilde or not terms.strip() or not all(names) or len(names) > 2:
        raise ValueError(f"a formula looks like 'H / AB ~ age' or 'H / AB ~ 1', not {formula!r}")
    if any(role is not None for role in (roles.successes, roles.trials, roles.covariates)):
        raise ValueError(
            "a formula names the successes, trials and covariates: give them only once"
        )
    # R's ^ is patsy's **, within I() and without. Python would take it for "exclusive or".
    terms = re.sub(r"""("[^"]*"|'[^']*')|\^""", lambda found: found[1] or "**", terms)
    trials = names[1] if len(names) == 2 else None
    return replace(
        roles, successes=names[0], trials=trials, terms=None if terms.strip() == "1" else terms
    )


def read(roles: Roles, data: Any, fitted: Given | None = None) -> tuple[list[Record], Given]:
    """Check what a user gave, and make a record of each season.

    With `fitted` these are new players for that fit, who need not have any trials yet.
    """
    if data is not None and (index_of(data) is None or data.ndim != 2):
        raise ValueError(f"data must be a pandas DataFrame, not {type(data).__name__}")
    if roles.player is None and (roles.season is not None or roles.difficulty):
        raise ValueError("season= and difficulty= need player=, the column that says who is who")
    if data is None and (roles.player is not None or roles.terms is not None):
        raise ValueError("player= and formula= name columns, so each needs data=")
    # A copy, so that later changes to the user's frame cannot put augment() out of step.
    frame = None if data is None else data.copy()
    if roles.successes is None:
        raise ValueError("no successes are named: give them, or a formula that names them")
    if isinstance(roles.successes, str) and "~" in roles.successes and roles.trials is None:
        raise ValueError(f"give a formula by name: formula={roles.successes!r}")
    successes = column(frame, roles.successes, "successes")
    index = index_of(successes if frame is None else frame)
    rows = _rows(roles, successes, frame, index, allow_empty=bool(fitted or roles.player))
    if index is not None and len(index) != len(rows):
        raise ValueError(f"data has {len(index):,} rows but successes has {len(rows):,} values")
    if roles.terms is None:
        covariates = _covariates(frame, roles.covariates, index, len(rows))
    else:
        covariates = _design(roles.terms, frame, frame if fitted is None else fitted.data)
    given = Given(index, frame, roles.names_only())
    if roles.player is not None:
        return _seasons(rows, covariates, given, roles)
    return [Record(rows if covariates is None else _described(rows, covariates))], given


def like(new: Counts, fitted: Counts) -> Counts:
    """New players' records in the terms of those that were fitted, or a ValueError."""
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
    """Numbers stay numbers, and all else becomes the text of a category."""
    found = {}
    for name in names:
        values = _complete(column(data, name, "difficulty"), name)
        numeric = values.dtype.kind in "iuf"
        found[name] = (
            values.to_numpy(np.float64) if numeric else values.astype(str).to_numpy(object)
        )
    return found


def _complete(values: Any, name: Hashable) -> Any:
    if (missing := values.isna()).any():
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
        rows = Counts(values / se**2, se**-2, family=roles.family, dispersion=1.0)
    else:
        if roles.trials is None and roles.player is None:
            raise ValueError("give trials or se, or player= if each row of data is one attempt")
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


def _covariates(frame: Any, given: Any, index: pd.Index | None, rows: int) -> pd.DataFrame | None:
    texts = isinstance(given, list | tuple) and all(isinstance(each, str) for each in given)
    # Without a frame, a list of texts is each player's category.
    if isinstance(given, str) or (texts and (frame is not None or not given)):
        names = [given] if isinstance(given, str) else given
        given = {name: column(frame, name, "covariates") for name in names} or None
    if given is None:
        return None
    table = _table(given, index, rows, "covariates")
    if (bad := table.isin([np.inf, -np.inf]) | table.isna()).any(axis=None):
        row = where(index, bad.any(axis=1).argmax())
        raise ValueError(f"covariates row {row} is not finite, or is missing")
    return table if len(table.columns) else None


def _design(terms: str, frame: Any, fitted_to: Any) -> pd.DataFrame | None:
    """A formula's columns, with the categories and knots that it finds in `fitted_to`."""
    import patsy

    known = patsy.EvalEnvironment([{"np": np, "log": np.log, "exp": np.exp, "sqrt": np.sqrt}])
    options = {"NA_action": "raise", "return_type": "dataframe"}
    try:
        design = patsy.dmatrix(terms, fitted_to, known, **options)
        if frame is not fitted_to:
            # Patsy's description of a design cannot be pickled, so a fit does not keep it.
            design = patsy.dmatrix(design.design_info, frame, **options)
    except patsy.PatsyError as error:
        raise ValueError(f"the formula cannot be applied to data: {error}") from error
    if "Intercept" not in design:
        raise ValueError("the prior always has an intercept: take 0 or -1 out of the formula")
    return _covariates(None, design.drop(columns="Intercept"), frame.index, len(frame))


def _described(counts: Counts, covariates: pd.DataFrame, rows: Any = None) -> Counts:
    """The counts with their covariates, from the `rows` behind them or else from a row each."""
    import pandas as pd

    from estimators import panel

    if rows is None:
        players = pd.Categorical.from_codes(np.arange(len(counts)), pd.RangeIndex(len(counts)))
        rows = pd.DataFrame({"player": players, "trials": 1})
    means = panel.average_covariates(rows, covariates)
    columns: Any = tuple(means.columns)
    return replace(counts, covariates=means.to_numpy(), columns=columns)


def _seasons(
    rows: Counts, covariates: pd.DataFrame | None, given: Given, roles: Roles
) -> tuple[list[Record], Given]:
    """Add up each player's rows in each season."""
    import pandas as pd

    from estimators import panel

    frame = given.data
    assert frame is not None
    if not isinstance(roles.player, str) or not isinstance(roles.season, str | None):
        raise ValueError("player= and season= must each be the name of one column")
    if roles.difficulty and not np.isin(rows.trials, (0, 1)).all():
        raise ValueError("difficulty= needs a row per attempt, but some rows have several trials")
    if not rows.trials.any():
        raise ValueError("no row has any trials")
    people, labels = _complete(column(frame, roles.player, "player"), roles.player).factorize()
    difficulty = difficulty_columns(frame, roles.difficulty)
    table = pd.DataFrame({"player": people, "successes": rows.successes, "trials": rows.trials})
    if rows.groups is not None:
        table["group"] = rows.groups
    times = np.zeros(len(frame))
    if roles.season is not None:
        times = panel.season_times(_complete(column(frame, roles.season, "season"), roles.season))

    if rows.groups is not None and _varies(table[["group"]], people, times):
        raise ValueError(
            "a player is in several groups in one season, and those records cannot be added up; "
            "keep one group's rows, or give player= a column that joins the player and the group"
        )
    if covariates is not None and rows.trials.max() == 1:
        careers = table.groupby([people, times]).ngroup()
        if any(changes_often(each.factorize()[0], careers) for _, each in covariates.items()):
            raise ValueError(
                "a covariate varies from attempt to attempt, and must describe the player; "
                "for a property of each attempt, use difficulty="
            )

    records, played = [], rows.trials > 0
    for _, season in table.groupby(times):
        at = season.index[played[season.index]].to_numpy()
        if not len(at):
            continue
        totals = panel.add_up(season, scatter=not rows.family.dispersion)
        sums: Any = {name: values.to_numpy() for name, values in totals.items()}
        groups = sums.pop("group").astype(object) if "group" in sums else None
        counts = Counts(**sums, family=rows.family, dispersion=rows.dispersion, groups=groups)
        if covariates is not None:
            counts = _described(counts, covariates.iloc[season.index], season)
        attempts = None
        if difficulty:
            hardness = {name: values[at] for name, values in difficulty.items()}
            attempts = Attempts(totals.index.get_indexer(people[at]), rows.successes[at], hardness)
        records.append(Record(counts, totals.index.to_numpy(np.int64), times[at[0]], attempts))
    index = labels[records[-1].people].rename(roles.player)
    return records, replace(given, index=index, rows=np.flatnonzero(times == records[-1].time))


def _varies(columns: pd.DataFrame, people: Any, times: Any) -> bool:
    return bool(columns.groupby([people, times]).nunique().gt(1).any(axis=None))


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

    by = pd.Series(np.asarray(careers))
    steps = pd.Series(values).groupby(by).diff().dropna() != 0
    return bool(len(steps) and ((steps.groupby(by).sum() > 1).mean() > 0.1 or steps.mean() > 0.25))
