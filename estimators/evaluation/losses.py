"""Scores against the held-out half. A NaN in that half means that the player is not scored."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators.counts import Floats
from estimators.families import BINOMIAL, Family, family_of
from estimators.labels import as_array, from_another_table, index_of, labelled, where
from estimators.result import Fit
from estimators.scales import arcsine

if TYPE_CHECKING:
    import pandas as pd

Predictions: TypeAlias = Fit | ArrayLike


@dataclass(frozen=True)
class Score:
    """Losses of one fit. Ratios are to the raw first half, and NaN where they are undefined."""

    players: int
    sse: float
    mse: float
    relative_to_mle: float = np.nan
    tse: float = np.nan
    """Brown's TSE*: on the arcsine scale, less the second half's own noise."""
    tse_r: float = np.nan
    """Brown's TSE_R*: the same on the rate scale."""
    twse: float = np.nan
    """Brown's TWSE*: TSE* with each player weighted by their first-half trials."""
    weighted_mse: float = np.nan
    """Squared error, with each player weighted by their held-out trials."""
    log_loss: float = np.nan
    brier: float = np.nan
    """With `log_loss`, a mean over single held-out attempts, where those are known."""


def family_among(predictions: Iterable[Predictions], family: str | None) -> Family:
    """The one family of these fits. Plain vectors are proportions, unless `family` is given."""
    found = {each.family for each in predictions if isinstance(each, Fit)}
    found |= {family_of(family)} if family else set()
    if len(found) > 1:
        raise ValueError(f"these are of different families: {sorted(f.name for f in found)}")
    return found.pop() if found else BINOMIAL


def checked_predictions(predictions: Predictions, family: Family) -> tuple[Floats, pd.Index | None]:
    """One rate per player, and the players' labels if they have any."""
    if isinstance(predictions, Fit):
        return predictions.estimate, predictions.index
    given = labelled(predictions)
    rates, index = np.asarray(as_array(given, "predictions"), dtype=np.float64), index_of(given)
    if rates.ndim != 1 or not rates.size:
        raise ValueError(f"predictions must hold one rate per player, not shape {rates.shape}")
    _check_rates(family, rates, "predictions", index)
    return rates, index


def for_each_player(values: ArrayLike, predictions: Predictions, name: str) -> Floats:
    """`values` in the order of the predictions' players, with NaN for any whom they lack."""
    if isinstance(predictions, Fit):
        players, index = len(predictions.estimate), predictions.index
        data = predictions.given.data if predictions.given.rows is None else None
    else:
        players, index, data = len(labelled(predictions)), index_of(labelled(predictions)), None
    numbers = np.asarray(from_another_table(values, index, data, name), dtype=np.float64)
    if numbers.shape != (players,):
        raise ValueError(f"{name} must hold {players} values, not shape {numbers.shape}")
    return numbers


def checked_held_out(test_rate: ArrayLike, predictions: Predictions, family: Family) -> Floats:
    """Each predicted player's held-out rate, or NaN for one who is not scored."""
    rate = for_each_player(test_rate, predictions, "test_rate")
    _, index = checked_predictions(predictions, family)
    _check_rates(family, np.where(np.isnan(rate), 0, rate), "test_rate", index)
    if np.isnan(rate).all():
        raise ValueError("test_rate is NaN for every player")
    return rate


def _check_rates(family: Family, rates: Floats, name: str, index: pd.Index | None) -> None:
    if not (allowed := family.allows(rates)).all():
        at = allowed.argmin()
        raise ValueError(
            f"{name}[{where(index, at)}] = {rates[at]:g} is not in {family.range}, "
            f"where the rates of family={family.name!r} lie"
        )


def score(
    fit: Predictions,
    test_rate: ArrayLike,
    test_trials: ArrayLike | None = None,
    *,
    family: str | None = None,
) -> Score:
    """Score estimates against held-out rates.

    Parameters
    ----------
    fit : Fit, array or Series
        A plain vector of rates has no raw first half, so its ratios are NaN.
    test_rate : array or Series
        A player who is NaN or missing here is not scored. An array is taken in the players' order.
        A Series is matched by its index, to the fit's index or to the fitted column of that name.
    test_trials : array or Series, optional
        They add `weighted_mse` and, for proportions, Brown's (2008) three criteria.
    family : str, optional
        Of a plain vector, unless it holds proportions.

    Returns
    -------
    Score

    Raises
    ------
    ValueError
        If a Series from another table has only row numbers, which do not say who is who.

    Examples
    --------
    >>> from estimators import fit
    >>> score(fit([1, 3], [4, 4], "mean"), [0.25, 0.5]).sse, score([0.5, 0.5], [0.25, 0.5]).sse
    (0.0625, 0.0625)
    """
    kind = family_among([fit], family)
    estimate, _ = checked_predictions(fit, kind)
    held_out = checked_held_out(test_rate, fit, kind)
    scored = ~np.isnan(held_out)
    rate = held_out[scored]
    errors = (estimate[scored] - rate) ** 2
    sse = float(errors.sum())
    found = Score(len(rate), sse, sse / len(rate))
    if isinstance(fit, Fit):
        raw_errors = (fit.counts.rate[scored] - rate) ** 2
        found = replace(found, relative_to_mle=ratio(sse, raw_errors.sum()))
    if test_trials is None:
        return found

    trials = for_each_player(test_trials, fit, "test_trials")[scored]
    if not (trials > 0).all():
        raise ValueError("test_trials must be above 0 for every player who has a test_rate")
    found = replace(found, weighted_mse=float(errors @ trials / trials.sum()))
    if not isinstance(fit, Fit) or kind is not BINOMIAL:
        return found
    return _with_browns_criteria(found, fit, scored, rate, trials)


def _with_browns_criteria(
    found: Score, fit: Fit, scored: NDArray[np.bool_], rate: Floats, trials: Floats
) -> Score:
    """Each is the squared error beyond the held-out half's noise, over that of the raw rates."""
    first = fit.counts[np.flatnonzero(scored)]

    noise = BINOMIAL.variance(rate) / trials
    excess = (fit.estimate[scored] - rate) ** 2 - noise
    raw_excess = (first.rate - rate) ** 2 - noise

    angle = arcsine(rate * trials, trials)
    angle_noise = 1 / (4 * trials)
    angle_excess = (fit.angle[scored] - angle) ** 2 - angle_noise
    raw_angle_excess = (arcsine(first.successes, first.trials) - angle) ** 2 - angle_noise
    return replace(
        found,
        tse=_criterion(angle_excess, raw_angle_excess),
        tse_r=_criterion(excess, raw_excess),
        twse=_criterion(angle_excess * first.trials, raw_angle_excess * first.trials),
    )


def _criterion(excess: Floats, raw_excess: Floats) -> float:
    """One of Brown's ratios, unless its denominator is within a standard error of zero.

    With very short records, taking off the second half's noise leaves little but more noise.
    """
    standard_error = raw_excess.std() * np.sqrt(len(raw_excess))
    return ratio(excess.sum(), raw_excess.sum()) if raw_excess.sum() > standard_error else np.nan


def attempt_losses(chance: Floats, made: Floats) -> tuple[float, float]:
    """The mean log loss and Brier score of a chance for each single attempt.

    The log loss is infinite if an attempt ended in a way that was given no chance.

    >>> attempt_losses(np.array([0.5, 0.5]), np.array([1.0, 0.0]))
    (0.6931471805599453, 0.25)
    """
    given_to_outcome = np.where(made > 0, chance, 1 - chance)
    with np.errstate(divide="ignore"):
        log_loss = 0 - np.log(given_to_outcome).mean()
    return float(log_loss), float(np.mean((1 - given_to_outcome) ** 2))


def ranks(losses: ArrayLike) -> list[int]:
    """Rank 1 is the smallest. Losses equal to within rounding share a rank.

    >>> ranks([0.3, 0.1 + 0.2, 0.2])
    [2, 2, 1]
    """
    values = np.asarray(losses, dtype=np.float64)
    return [1 + int(np.sum(values < value * (1 - 1e-10) - 1e-24)) for value in values]


def ratio(numerator: float, denominator: float) -> float:
    """NaN where there is nothing to be relative to."""
    return float(numerator / denominator) if denominator > 1e-24 else np.nan
