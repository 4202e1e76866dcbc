"""The two ways in: `fit` estimates true rates now, and `project` those of the next season."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from estimators.counts import CannotFit
from estimators.frames import Given, row_per_player
from estimators.long_frames import records_of
from estimators.methods.lab import FORMULAS
from estimators.methods.own import RateFunction, own
from estimators.records import Record
from estimators.registry import METHODS, Method
from estimators.result import Fit, checked_level

if TYPE_CHECKING:
    import pandas as pd

Names = str | list[str]


def fit(
    successes: ArrayLike | str,
    trials: ArrayLike | str | None = None,
    method: str | RateFunction = "auto",
    *,
    formulas: str = "typeset",
    covariates: ArrayLike | Names | None = None,
    data: pd.DataFrame | None = None,
    player: str | None = None,
    season: str | None = None,
    difficulty: Names | None = None,
    level: float = 0.95,
) -> Fit:
    """Estimate each player's true rate from his successes and trials.

    With `data`, a string names a column. With `player`, each player's rows are added up, and
    without `trials` each row is one attempt. With `season`, the last season is estimated and the
    others are its history. `method` is a name, or a function of successes and trials.

    Raises ValueError for invalid counts, and its subclass `CannotFit` where the counts are valid
    but this method has no answer for them.

    >>> fit([10, 20, 45], [50, 50, 50], method="eb1").estimate.round(3)
    array([0.212, 0.404, 0.885])
    """
    name, chosen = method_of(method)
    if season is not None and not chosen.with_history:
        raise ValueError(f"{name!r} takes no earlier seasons; 'auto' and 'marcel' do")
    _check_takes(name, chosen, covariates=covariates, difficulty=difficulty)
    seasons, given = _read(successes, trials, data, player, season, covariates, difficulty)
    return replace(fit_seasons(seasons, method, formulas), level=checked_level(level), given=given)


def project(
    successes: ArrayLike | str,
    trials: ArrayLike | str | None = None,
    method: str | RateFunction = "auto",
    *,
    formulas: str = "typeset",
    covariates: ArrayLike | Names | None = None,
    data: pd.DataFrame | None = None,
    player: str | None = None,
    season: str | None = None,
    difficulty: Names | None = None,
    level: float = 0.95,
) -> Fit:
    """Like `fit`, but for the season after the last, and for everyone who played in the last.

    A method that takes no earlier seasons carries its estimates for the last one forward.

    >>> project([30, 10], [100, 100], "marcel").estimate.round(4)
    array([0.2294, 0.1706])
    """
    _check_takes(*method_of(method), covariates=covariates, difficulty=difficulty)
    seasons, given = _read(successes, trials, data, player, season, covariates, difficulty)
    made = fit_seasons(seasons, method, formulas, ahead=True)
    return replace(made, level=checked_level(level), given=given)


def fit_seasons(
    seasons: Sequence[Record], method: str | RateFunction, formulas: str, ahead: bool = False
) -> Fit:
    """Fit the last of these checked seasons, or with `ahead` project the one after it."""
    name, chosen = method_of(method)
    if formulas not in FORMULAS:
        raise ValueError(f"unknown formulas {formulas!r}; choose from {', '.join(FORMULAS)}")
    counts = seasons[-1].counts
    if len(counts) < chosen.min_players:
        raise CannotFit(
            f"too few players: it needs at least {chosen.min_players}, not {len(counts)}"
        )
    if chosen.with_history:
        shrinkage = chosen.with_history(seasons, ahead)
    else:
        shrinkage = chosen.function(counts, *[FORMULAS[formulas]] * chosen.takes_formulas)
    average = shrinkage.model.level if ahead and shrinkage.model else counts.league_rate
    return Fit(name, chosen.label, counts, shrinkage, average)


def method_of(method: str | RateFunction) -> tuple[str, Method]:
    if callable(method):
        name = getattr(method, "__name__", "own")
        return name, Method(name, partial(own, method, name), min_players=1)
    if method not in METHODS:
        hint = "".join(
            f" Did you mean {m!r}?" for m in get_close_matches(str(method), METHODS, n=1)
        )
        raise ValueError(f"unknown method {method!r}; choose from {', '.join(METHODS)}.{hint}")
    return method, METHODS[method]


def _check_takes(name: str, method: Method, covariates: object, difficulty: object) -> None:
    if covariates is not None and not method.takes_covariates:
        raise ValueError(f"{name!r} takes no covariates; 'auto' does")
    if difficulty is not None and not method.takes_difficulty:
        raise ValueError(f"{name!r} takes no difficulty; 'auto' does")


def _read(
    successes: Any,
    trials: Any,
    data: pd.DataFrame | None,
    player: str | None,
    season: str | None,
    covariates: Any,
    difficulty: Names | None,
) -> tuple[list[Record], Given]:
    if player is not None:
        return records_of(successes, trials, data, player, season, covariates, difficulty)
    if season is not None or difficulty is not None:
        raise ValueError("season= and difficulty= need player=, the column that says who is who")
    if trials is None:
        raise ValueError("give trials, or player= if each row of data is one attempt")
    counts, given = row_per_player(successes, trials, data, covariates)
    return [Record(counts)], given
