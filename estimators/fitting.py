"""The two ways in: `fit` estimates true rates now, and `project` those of the next season."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from estimators import frames
from estimators.counts import CannotFit, Counts, Record
from estimators.families import BINOMIAL, FAMILIES, NORMAL, family_of
from estimators.methods.groups import within_groups
from estimators.methods.lab import FORMULAS
from estimators.methods.own import RateFunction, own
from estimators.registry import METHODS, Method
from estimators.result import Fit, Shrinkage, checked_level
from estimators.scales import dispersion_of

if TYPE_CHECKING:
    import pandas as pd

Names = str | list[str]


def fit(
    successes: ArrayLike | str | None = None,
    trials: ArrayLike | str | None = None,
    method: str | RateFunction = "auto",
    *,
    data: pd.DataFrame | None = None,
    formula: str | None = None,
    family: str | None = None,
    se: ArrayLike | str | None = None,
    covariates: ArrayLike | Names | None = None,
    group: ArrayLike | str | None = None,
    player: str | None = None,
    season: str | None = None,
    difficulty: Names | None = None,
    formulas: str = "typeset",
    level: float = 0.95,
) -> Fit:
    """Estimate each player's true rate: a proportion, a count per exposure, or a mean.

    Parameters
    ----------
    successes : array, Series or column name
        Each total: successes, where a draw may be a half; events; or the sum of measurements.
        Beside `se` it is the measured value itself.
    trials : array, Series or column name
        Each size: trials, exposure, expected events, or the number of measurements. With
        `player` it may be left out, and each row is then one attempt.
    method : str or function
        A name in `METHODS`, or a function of successes and trials that returns the rates.
    data : DataFrame, optional
        Where the named columns are. Its index labels the players.
    formula : str, optional
        Such as "H / AB ~ age + C(position)", in place of `successes`, `trials` and `covariates`.
    family : "binomial", "poisson" or "normal"
        "binomial" by default, or "normal" beside `se`.
    se : array, Series or column name
        Standard errors, in place of `trials`.
    covariates : array, DataFrame or column names
        Numbers or categories that describe a player, for the prior of `auto`.
    group : array, Series or column name
        Each player is shrunk towards, and measured against, their own group.
    player, season : column name
        Each player's rows are added up. The last season is estimated, from the others too.
    difficulty : column names
        What made each single attempt easy or hard, for `auto`.
    formulas : "typeset" or "handout"
        Which edition of the lab's constants its estimators use.
    level : float
        Of the intervals.

    Returns
    -------
    Fit

    Raises
    ------
    ValueError
        For invalid data; its subclass `CannotFit` where only this method has no answer.

    Examples
    --------
    >>> fit([10, 20, 45], [50, 50, 50], method="eb1").estimate.round(3)
    array([0.212, 0.404, 0.885])
    >>> fit([-4, -1, 1, 4], se=[1, 1, 1, 1], method="james-stein").estimate.round(2)
    array([-3.88, -0.97,  0.97,  3.88])
    """
    return _fit(**locals(), ahead=False)


def project(
    successes: ArrayLike | str | None = None,
    trials: ArrayLike | str | None = None,
    method: str | RateFunction = "auto",
    *,
    data: pd.DataFrame | None = None,
    formula: str | None = None,
    family: str | None = None,
    se: ArrayLike | str | None = None,
    covariates: ArrayLike | Names | None = None,
    group: ArrayLike | str | None = None,
    player: str | None = None,
    season: str | None = None,
    difficulty: Names | None = None,
    formulas: str = "typeset",
    level: float = 0.95,
) -> Fit:
    """Estimate the true rates of the season after the last, for everyone who played in the last.

    Parameters
    ----------
    Those of `fit`. A method that takes no earlier seasons carries the last one's estimates forward.

    Returns
    -------
    Fit

    Examples
    --------
    >>> project([30, 10], [100, 100], "marcel").estimate.round(4)
    array([0.2294, 0.1706])
    """
    return _fit(**locals(), ahead=True)


def fit_seasons(
    seasons: Sequence[Record], method: str | RateFunction, formulas: str, ahead: bool = False
) -> Fit:
    """Fit the last of these checked seasons, or with `ahead` project the one after it."""
    name, chosen = method_of(method)
    if formulas not in FORMULAS:
        raise ValueError(f"unknown formulas {formulas!r}; choose from {', '.join(FORMULAS)}")
    counts = seasons[-1].counts
    if counts.family.name not in chosen.families:
        takes = " and ".join(FAMILIES[each].noun for each in chosen.families)
        raise CannotFit(f"it takes only {takes}, not {counts.family.noun}")
    _check_players(chosen, counts)
    if chosen.with_history:
        alike = [replace(s, counts=s.counts.with_columns(counts.columns)) for s in seasons[:-1]]
        shrinkage = chosen.function([*alike, seasons[-1]], ahead)
    else:
        shrinkage = _one_season(chosen, counts, formulas)
    average = shrinkage.model.level if ahead and shrinkage.model else counts.average
    return Fit(name, chosen.label, counts, shrinkage, average)


def method_of(method: str | RateFunction) -> tuple[str, Method]:
    """A method's name and its entry, which is made up for a user's function."""
    if callable(method):
        name = getattr(method, "__name__", "own")
        return name, Method(name, partial(own, method, name), 1, families=tuple(FAMILIES))
    if method not in METHODS:
        hint = "".join(
            f" Did you mean {m!r}?" for m in get_close_matches(str(method), METHODS, n=1)
        )
        raise ValueError(f"unknown method {method!r}; choose from {', '.join(METHODS)}.{hint}")
    return method, METHODS[method]


def _fit(
    method: str | RateFunction,
    data: pd.DataFrame | None,
    formula: str | None,
    family: str | None,
    difficulty: Names | None,
    formulas: str,
    level: float,
    ahead: bool,
    **columns: Any,
) -> Fit:
    """Takes every argument of `fit` or `project` by name. `columns` are fields of `Roles`."""
    name, chosen = method_of(method)
    usual = BINOMIAL if columns["se"] is None else NORMAL
    roles = frames.Roles(
        **columns,
        difficulty=(difficulty,) if isinstance(difficulty, str) else tuple(difficulty or ()),
        family=family_of(family or usual),
    )
    if formula is not None:
        roles = frames.with_formula(roles, formula)
    if roles.season is not None and not (ahead or chosen.with_history):
        raise ValueError(f"{name!r} takes no earlier seasons; 'auto' and 'marcel' do")
    if (roles.covariates is not None or roles.terms) and not chosen.takes_covariates:
        raise ValueError(f"{name!r} takes no covariates; 'auto' does")
    if roles.difficulty and not chosen.takes_difficulty:
        raise ValueError(f"{name!r} takes no difficulty; 'auto' does")
    seasons, given = frames.read(roles, data)
    made = fit_seasons(seasons, method, formulas, ahead)
    return replace(made, level=checked_level(level), given=given)


def _one_season(method: Method, counts: Counts, formulas: str) -> Shrinkage:
    def shrink(players: Counts) -> Shrinkage:
        _check_players(method, players)
        return method.function(players, *[FORMULAS[formulas]] * method.takes_formulas)

    if method.needs_dispersion and not counts.family.dispersion:
        # Learnt once from the whole league, since a small group says little of it.
        counts = replace(counts, dispersion=dispersion_of(counts))
    shrinkage = shrink(counts) if counts.groups is None else within_groups(shrink, counts)
    return replace(shrinkage, dispersion=counts.dispersion)


def _check_players(method: Method, counts: Counts) -> None:
    if len(counts) < method.min_players:
        raise CannotFit(
            f"too few players: it needs at least {method.min_players}, not {len(counts)}"
        )
