"""Whether two estimators' losses differ by more than chance."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from estimators.counts import Floats
from estimators.evaluation.losses import Predictions, checked_held_out, checked_predictions
from estimators.evaluation.max_t import MaxT
from estimators.labels import aligned
from estimators.result import Fit

LEVEL = 0.05
BORDERLINE = LEVEL / 2, 2 * LEVEL
# The share of a loss's own standard error that is added, in quadrature, to that of each gap.
FLOOR = 0.15
_BLOCK = 2048


@dataclass(frozen=True)
class Comparison:
    """The first estimator's summed loss less the second's, paired on players."""

    first: str
    second: str
    difference: float
    lower: float
    upper: float
    """With `lower`, a 95% interval that holds for all the pairs at once."""
    p_value: float
    p_adjusted: float
    too_few: bool = False
    """One loss may be twice the other, and yet the test is not clear.

    For a tie the interval allows it. For a borderline test, the losses themselves show it.
    """

    @property
    def tie(self) -> bool:
        return self.p_adjusted >= LEVEL

    @property
    def borderline(self) -> bool:
        """Whether the adjusted p-value is within a factor of two of the level."""
        return BORDERLINE[0] <= self.p_adjusted <= BORDERLINE[1]

    @property
    def verdict(self) -> Literal["differ", "tie", "too few"]:
        return "too few" if self.too_few else "tie" if self.tie else "differ"

    def reversed(self) -> "Comparison":
        return replace(
            self,
            first=self.second,
            second=self.first,
            difference=0 - self.difference,
            lower=0 - self.upper,
            upper=0 - self.lower,
        )


def compare(
    fits: Iterable[Fit] | Mapping[str, Predictions], test_rate: ArrayLike
) -> dict[tuple[str, str], Comparison]:
    """Paired t tests between all pairs of fits, keyed by their names in either order.

    Give fits, which are named by their methods, or a mapping from names to fits or to vectors.

    The correction is the single-step max-t (Hothorn, Bretz and Westfall, 2008). It spans every
    pair, so the winner may be picked after seeing the losses, and an interval covers zero exactly
    when the test calls a tie. The tiny gap between two near-copies would count as one more
    independent test, so each standard error gets a small floor, as in Tusher, Tibshirani and Chu
    (2001). Such pairs then use up almost none of the 5%, and adding one hardly moves a verdict.

    >>> found = compare({"low": [0.1] * 9, "high": [0.5] * 9}, [0.4, 0.5, 0.6] * 3)
    >>> round(found["low", "high"].difference, 2), found["low", "high"].verdict
    (1.44, 'differ')
    """
    named = _named(fits)
    if len(named) < 2:
        return {}
    # In alphabetical order, so that the order given cannot change a digit.
    names = sorted(named)
    errors = _errors({name: named[name] for name in names}, test_rate)
    if errors.shape[1] < 2:
        raise ValueError("comparing estimators needs at least 2 scored players")
    first, second = np.triu_indices(len(names), 1)
    comparisons = {}
    for i, j, row in zip(first, second, _paired_tests(errors, first, second), strict=True):
        pair = Comparison(names[i], names[j], *row)
        comparisons[pair.first, pair.second] = pair
        comparisons[pair.second, pair.first] = pair.reversed()
    return {(a, b): comparisons[a, b] for a in named for b in named if a != b}


def _named(fits: Iterable[Fit] | Mapping[str, Predictions]) -> Mapping[str, Predictions]:
    if isinstance(fits, Mapping):
        return fits
    fits = list(fits)
    if not all(isinstance(fit, Fit) for fit in fits):
        raise ValueError("plain predictions need names: pass a dict, such as {'mine': predictions}")
    named = {fit.method: fit for fit in fits}
    if len(named) < len(fits):
        raise ValueError("two fits have the same method: pass a dict that gives each its own name")
    return named


def _errors(named: Mapping[str, Predictions], test_rate: ArrayLike) -> Floats:
    """Squared errors, with a row per estimator and a column per scored player."""
    checked = {name: checked_predictions(each) for name, each in named.items()}
    indexes = (index for _, index in checked.values() if index is not None)
    players, index = len(next(iter(checked.values()))[0]), next(indexes, None)
    rate = checked_held_out(test_rate, players, index)
    scored = np.flatnonzero(~np.isnan(rate))
    errors, rate = np.empty((len(named), len(scored))), rate[scored]
    for row, (name, (predictions, own)) in zip(errors, checked.items(), strict=True):
        if len(predictions) != players:
            raise ValueError(f"{name} has {len(predictions):,} players and another {players:,}")
        if own is not None and own is not index:
            import pandas as pd

            predictions = aligned(pd.Series(predictions, own), index, name)
        np.square(predictions[scored] - rate, out=row)
    return errors


def _paired_tests(errors: Floats, first: Any, second: Any) -> list[tuple[Any, ...]]:
    """For each pair, the fields of a `Comparison` from `difference` on."""
    freedom, losses = errors.shape[1] - 1, errors.sum(axis=1)
    root = _covariance_root(errors)
    gap, contrasts = losses[first] - losses[second], root[first] - root[second]
    error = np.linalg.norm(contrasts, axis=1)
    # Estimators that agree up to rounding are tied, however steady the rounding is.
    distinct = np.hypot(gap, error) > 1e-12 * np.maximum(losses[first], losses[second]) + 1e-24
    gap, error = gap * distinct, error * distinct
    p_values = 2 * special.stdtr(freedom, -np.abs(gap) / np.maximum(error, 1e-100))
    adjusted, reach = p_values, special.stdtrit(freedom, 1 - LEVEL / 2) * error

    if np.count_nonzero(varies := error > 0) > 1:
        own = np.linalg.norm(root, axis=1)
        scale = np.hypot(error, FLOOR * np.minimum(own[first], own[second])) * varies
        largest = MaxT.of(contrasts[varies] / scale[varies, None], freedom)
        # No pair may do better than it would alone, which sampling could otherwise allow.
        together = largest.exceeds(np.abs(gap) / np.maximum(scale, 1e-100))
        adjusted = np.clip(together, p_values, 1)
        reach = np.maximum(reach, largest.critical(LEVEL) * scale)

    possible_gap = np.abs(gap) + reach * (adjusted > BORDERLINE[1])
    vast = possible_gap > np.minimum(losses[first], losses[second])
    columns = gap, gap - reach, gap + reach, p_values, adjusted, vast & (adjusted >= BORDERLINE[0])
    return list(zip(*(column.tolist() for column in columns), strict=True))


def _covariance_root(errors: Floats) -> Floats:
    """The symmetric square root of the summed losses' covariance.

    It comes from QR decompositions, since near-copies' differences cancel in the covariance itself.
    """
    players = errors.shape[1]
    mean = errors.mean(axis=1, keepdims=True)
    blocks = (errors[:, start : start + _BLOCK] - mean for start in range(0, players, _BLOCK))
    triangles = np.vstack([np.linalg.qr(block.T, mode="r") for block in blocks])
    _, spread, axes = np.linalg.svd(triangles, full_matrices=False)
    root: Floats = (axes.T * spread) @ axes * np.sqrt(players / (players - 1))
    return root
