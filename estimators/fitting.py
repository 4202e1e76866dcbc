"""The two ways in: `fit` estimates true rates now, and `project` those of the next season."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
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
    age: ArrayLike | str | None = None,
    better: Literal["higher", "lower"] = "higher",
    size_trend: Literal["auto", "on", "off"] = "auto",
    dispersion: float | None = None,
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
        As in R, in place of `successes`, `trials` and `covariates`: "H / AB ~ age + C(position)",
        "cbind(H, AB - H) ~ (1 | player)" or "goals ~ offset(log(minutes))".
    family : "binomial", "poisson" or "normal"
        "binomial" by default, or "normal" beside `se`.
    se : array, Series or column name
        Standard errors, in place of `trials`.
    covariates : array, DataFrame or column names
        Numbers or categories that describe a player, for the prior of `auto` or `reml`.
    group : array, Series or column name
        Each player is shrunk towards, and measured against, their own group.
    player, season : column name
        Each player's rows are added up. The last season is estimated, from the others too.
    difficulty : column names
        What made each single attempt easy or hard, for `auto`.
    age : array, Series or column name
        Each player's age in the season of the row, for the age factor of `marcel`.
    better : "higher" or "lower"
        Which way that age factor moves the rate of a young player.
    size_trend : "auto", "on" or "off"
        Whether the prior of `auto` may depend on the size of a record. By default the data decides,
        except that effects with standard errors get no trend.
    dispersion : float, optional
        A known φ: the variance of one trial, over the binomial's or the Poisson's. For means it is
        the variance of one measurement. By default it comes from the data.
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
    age: ArrayLike | str | None = None,
    better: Literal["higher", "lower"] = "higher",
    size_trend: Literal["auto", "on", "off"] = "auto",
    dispersion: float | None = None,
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
    seasons: Sequence[Record],
    method: str | RateFunction,
    formulas: str = "typeset",
    ahead: bool = False,
    *,
    size_trend: str = "auto",
    dispersion: float | None = None,
    better: str = "higher",
) -> Fit:
    """Fit the last of some seasons whose data has been checked.

    Unlike `fit`, this passes over an option that the method does not use, so that a report can give
    every method the same settings.

    Parameters
    ----------
    seasons : sequence of Record
        In time order.
    method, formulas, size_trend, dispersion, better
        As for `fit`.
    ahead : bool
        Whether to project the season after the last.

    Returns
    -------
    Fit
    """
    name, chosen = method_of(method)
    options = _options_for(chosen, formulas, size_trend, better)
    family = seasons[-1].counts.family
    if family.name not in chosen.families:
        takes = " and ".join(FAMILIES[each].noun for each in chosen.families)
        raise CannotFit(f"it takes only {takes}, not {family.noun}")
    if dispersion is not None and chosen.takes_dispersion(family):
        seasons = [_with_dispersion(season, dispersion) for season in seasons]
    counts = seasons[-1].counts
    _check_players(chosen, counts)
    if chosen.with_history:
        earlier = [replace(s, counts=s.counts.with_columns(counts.columns)) for s in seasons[:-1]]
        shrinkage = chosen.function([*earlier, seasons[-1]], ahead, **options)
    else:
        shrinkage = _one_season(chosen, counts, options)
    return Fit(name, chosen.label, counts, shrinkage, _average(counts, shrinkage, ahead))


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
    better: str,
    size_trend: str,
    dispersion: float | None,
    formulas: str,
    level: float,
    ahead: bool,
    **columns: Any,
) -> Fit:
    """Takes every argument of `fit` or `project` by name. `columns` are fields of `Roles`."""
    name, chosen = method_of(method)
    default_family = BINOMIAL if columns["se"] is None else NORMAL
    roles = frames.Roles(
        **columns,
        difficulty=(difficulty,) if isinstance(difficulty, str) else tuple(difficulty or ()),
        family=family_of(family or default_family),
    )
    if formula is not None:
        roles = frames.with_formula(roles, formula)

    # An argument that the method would ignore is refused.
    if roles.season is not None and not ahead:
        _require(name, chosen, "earlier seasons", lambda each: each.with_history)
    if roles.covariates is not None or roles.terms:
        _require(name, chosen, "covariates", lambda each: each.takes_covariates)
    if roles.difficulty:
        _require(name, chosen, "difficulty", lambda each: each.takes_difficulty)
    if roles.age is not None:
        _require(name, chosen, "age, except as a covariate", lambda each: each.takes_age)
    elif better != "higher":
        raise ValueError("better= turns Marcel's age factor round, so it needs age=")
    if size_trend != "auto":
        _require(name, chosen, "size_trend", lambda each: each.takes_size_trend)
    if dispersion is not None:
        what = f"dispersion for {roles.family.noun}"
        _require(name, chosen, what, lambda each: each.takes_dispersion(roles.family))

    seasons, given = frames.read(roles, data)
    fitted = fit_seasons(
        seasons,
        method,
        formulas,
        ahead,
        size_trend=size_trend,
        dispersion=dispersion,
        better=better,
    )
    return replace(fitted, level=checked_level(level), given=given)


def _require(name: str, method: Method, what: str, takes: Callable[[Method], bool]) -> None:
    """Raise a ValueError, which names the methods that would serve, unless this one does."""
    if not takes(method):
        others = " or ".join(repr(other) for other, each in METHODS.items() if takes(each))
        raise ValueError(f"{name!r} takes no {what}; use {others}")


def _options_for(method: Method, formulas: str, size_trend: str, better: str) -> dict[str, Any]:
    """Check all the options, and return the keyword arguments of the method's function."""
    _check_choice("formulas", formulas, FORMULAS)
    _check_choice("size_trend", size_trend, ("auto", "on", "off"))
    _check_choice("better", better, ("higher", "lower"))
    options: dict[str, Any] = {}
    if method.takes_formulas:
        options["formulas"] = FORMULAS[formulas]
    if method.takes_size_trend:
        options["size_trend"] = size_trend
    if method.takes_age:
        options["better"] = better
    return options


def _check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise ValueError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")


def _with_dispersion(season: Record, dispersion: float) -> Record:
    if not 0 < dispersion < np.inf:
        raise ValueError(f"dispersion must be a positive number, not {dispersion!r}")
    if season.counts.has_standard_errors:
        raise ValueError("give se or dispersion, not both: either one says how large the noise is")
    return replace(season, counts=replace(season.counts, dispersion=float(dispersion)))


def _one_season(method: Method, counts: Counts, options: dict[str, Any]) -> Shrinkage:
    """Fit a method that knows nothing of earlier seasons or of groups."""

    def shrink(players: Counts) -> Shrinkage:
        _check_players(method, players)
        return method.function(players, **options)

    has_groups = counts.groups is not None
    if method.needs_dispersion and (has_groups or counts.known_dispersion is None):
        # Learnt once from the whole league, since a small group says little of it.
        counts = replace(counts, dispersion=dispersion_of(counts))
    shrinkage = within_groups(shrink, counts) if has_groups else shrink(counts)
    return replace(shrinkage, dispersion=shrinkage.dispersion or counts.dispersion)


def _average(counts: Counts, shrinkage: Shrinkage, ahead: bool) -> float:
    """The rate that the players are measured against."""
    if ahead and shrinkage.model:
        return shrinkage.model.level
    if counts.has_standard_errors and shrinkage.hyperparameters:
        # A meta-analysis has one pooled effect, which must be that of the model that was fitted.
        return shrinkage.hyperparameters(0.95)["centre"].estimate
    return counts.average


def _check_players(method: Method, counts: Counts) -> None:
    if len(counts) < method.min_players:
        raise CannotFit(
            f"too few players: it needs at least {method.min_players}, not {len(counts)}"
        )
