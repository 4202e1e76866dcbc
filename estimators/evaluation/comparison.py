"""Whether two estimators' losses differ by more than chance."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from estimators.counts import Floats, Indices
from estimators.evaluation import losses
from estimators.evaluation.losses import Predictions
from estimators.result import Fit

if TYPE_CHECKING:
    import pandas as pd

LEVEL = 0.05
NEGLIGIBLE = 0.01
"""A gap below this share of the smaller loss does not matter, however sure it is."""
DIRECTIONS = 32_768
GROUPS = 48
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
    """The test is a tie, yet its interval allows one loss to be twice the other."""
    relative_gap: float = np.nan
    """The size of the difference, as a share of the smaller loss."""

    @property
    def tie(self) -> bool:
        """Whether chance could explain the difference."""
        return self.p_adjusted >= LEVEL

    @property
    def borderline(self) -> bool:
        """A tie that twice the level would call a difference."""
        return LEVEL <= self.p_adjusted < 2 * LEVEL

    @property
    def negligible(self) -> bool:
        """The losses differ by more than chance, but by too little to matter."""
        return not self.tie and self.relative_gap < NEGLIGIBLE

    @property
    def verdict(self) -> Literal["differ", "tie", "too few"]:
        """What the test found, in a word."""
        if self.too_few:
            return "too few"
        return "tie" if self.tie else "differ"

    def reversed(self) -> Comparison:
        """The second estimator against the first. Subtracting from 0 avoids a negative zero."""
        return replace(
            self,
            first=self.second,
            second=self.first,
            difference=0 - self.difference,
            lower=0 - self.upper,
            upper=0 - self.lower,
        )


class Comparisons(dict[tuple[str, str], Comparison]):
    """Every pair, under its two names in either order."""

    def tidy(self) -> pd.DataFrame:
        """A row for each pair, in the order in which the estimators were given."""
        import pandas as pd

        names = dict.fromkeys(first for first, _ in self)
        pairs = (self[pair] for pair in combinations(names, 2))
        rows = [asdict(p) | {"verdict": p.verdict, "negligible": p.negligible} for p in pairs]
        numbers = "difference", "lower", "upper", "relative_gap", "p_value", "p_adjusted"
        return pd.DataFrame(rows, columns=["first", "second", *numbers, "verdict", "negligible"])


@dataclass(frozen=True)
class MaxT:
    """max |aₖ·Z|/s over the rows aₖ of a matrix, for Z standard normal and νs² a χ² on ν degrees.

    Z is a radius times a direction. The radius integrates out as an F distribution, so only the
    directions are sampled, from a fixed seed, and small probabilities come out smooth (Genz and
    Bretz's spherical-radial method).

    The pairs outnumber the estimators, so their covariance is singular. SciPy 1.17's
    `multivariate_t.cdf` is then far out (0.42 for a true 0.05, with six estimators), and takes over
    a second for each of sixteen estimators' 120 pairs. statsmodels has only Tukey's special case.
    """

    reach: Floats
    """The largest |aₖ·u| along a direction u, averaged in groups of similar directions."""
    share: Floats
    dimensions: int
    freedom: int

    @classmethod
    def of(cls, rows: Floats, freedom: int) -> MaxT:
        dimensions = rows.shape[1]
        draws = np.random.default_rng(0).normal(size=(dimensions, DIRECTIONS))
        reach = np.sort(np.abs(rows @ draws).max(axis=0) / np.linalg.norm(draws, axis=0))
        # The groups shrink towards the far end, which decides the tail.
        starts = (DIRECTIONS * (1 - np.linspace(1, 0, GROUPS, endpoint=False) ** 2)).astype(np.intp)
        sizes = np.diff(starts, append=DIRECTIONS)
        return cls(np.add.reduceat(reach, starts) / sizes, sizes / DIRECTIONS, dimensions, freedom)

    def exceeds(self, t: Floats) -> Floats:
        """The probability that the largest statistic is beyond each `t`."""
        ratio = (t[..., None] / self.reach) ** 2 / self.dimensions
        chance: Floats = special.fdtrc(self.dimensions, self.freedom, ratio) @ self.share
        return chance

    def critical(self, level: float) -> float:
        """The `t` that is exceeded with this probability."""
        from scipy.optimize import brentq

        radius = np.sqrt(self.dimensions * special.fdtri(self.dimensions, self.freedom, 1 - level))
        beyond = 2 * radius * self.reach[-1]
        return float(brentq(lambda t: float(self.exceeds(np.array(t))) - level, 0, beyond))


def compare(
    fits: Iterable[Fit] | Mapping[str, Predictions],
    test_rate: ArrayLike,
    *,
    family: str | None = None,
) -> Comparisons:
    """Paired t tests on the squared errors of every pair of fits.

    The correction is the single-step max-t (Hothorn, Bretz and Westfall, 2008). It spans every
    pair, so the winner may be picked after seeing the losses, and an interval covers zero exactly
    when the test calls a tie.

    Parameters
    ----------
    fits : list of Fit, or dict
        Fits, which are named by their methods, or a mapping from names to fits or to vectors.
    test_rate, family
        As for `score`.

    Returns
    -------
    Comparisons
        A dict from each pair of names to its `Comparison`, with a `tidy()`.

    Examples
    --------
    >>> found = compare({"low": [0.1] * 9, "high": [0.5] * 9}, [0.4, 0.5, 0.6] * 3)
    >>> round(found["low", "high"].difference, 2), found["low", "high"].verdict
    (1.44, 'differ')
    """
    named = _named(fits)
    if len(named) < 2:
        return Comparisons()
    # In alphabetical order, so that the order given cannot change a digit.
    names = sorted(named)
    errors = _errors({name: named[name] for name in names}, test_rate, family)
    if errors.shape[1] < 2:
        raise ValueError("comparing estimators needs at least 2 scored players")
    first, second = np.triu_indices(len(names), 1)
    tests = _paired_tests(errors, first, second)
    comparisons = {}
    for row, (i, j) in enumerate(zip(first, second, strict=True)):
        fields = {field: values[row].item() for field, values in tests.items()}
        pair = Comparison(names[i], names[j], **fields)
        comparisons[pair.first, pair.second] = pair
        comparisons[pair.second, pair.first] = pair.reversed()
    return Comparisons({(a, b): comparisons[a, b] for a in named for b in named if a != b})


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


def _errors(named: Mapping[str, Predictions], test_rate: ArrayLike, family: str | None) -> Floats:
    """Squared errors, with a row per estimator and a column per scored player."""
    kind = losses.family_among(named.values(), family)
    checked = {name: losses.checked_predictions(each, kind) for name, each in named.items()}
    # The first with labels decides the order of the players.
    with_labels = [name for name, (_, index) in checked.items() if index is not None]
    reference = named[(with_labels or list(named))[0]]
    rate = losses.checked_held_out(test_rate, reference, kind)
    scored = ~np.isnan(rate)
    errors = np.empty((len(named), np.count_nonzero(scored)))
    for row, (name, (estimate, index)) in enumerate(checked.items()):
        if len(estimate) != len(rate):
            raise ValueError(f"{name} has {len(estimate):,} players and another {len(rate):,}")
        if name in with_labels[1:]:
            import pandas as pd

            estimate = losses.for_each_player(pd.Series(estimate, index), reference, name)
        if np.isnan(estimate).any():
            raise ValueError(f"{name} lacks the labels of some players of {with_labels[0]}")
        errors[row] = (estimate[scored] - rate[scored]) ** 2
    return errors


def _paired_tests(errors: Floats, first: Indices, second: Indices) -> dict[str, Any]:
    """The numbers of a `Comparison`, as arrays with a value for each pair of rows of `errors`."""
    from statsmodels.stats.contrast import ContrastResults

    freedom = errors.shape[1] - 1
    loss = errors.sum(axis=1)
    gap = loss[first] - loss[second]
    root = _covariance_root(errors)
    contrasts = root[first] - root[second]
    standard_error = np.linalg.norm(contrasts, axis=1)

    # Estimators that agree up to rounding are tied, however steady the rounding is.
    rounding = 1e-12 * np.maximum(loss[first], loss[second]) + 1e-24
    agree = np.hypot(gap, standard_error) <= rounding
    gap[agree] = 0
    standard_error[agree] = 0

    t = np.abs(gap) / np.maximum(standard_error, 1e-100)
    one_at_a_time = ContrastResults(t=t, effect=gap, sd=standard_error, df_denom=freedom)
    p_value = p_adjusted = np.atleast_1d(one_at_a_time.pvalue)
    margin = one_at_a_time.conf_int(LEVEL)[:, 1] - gap
    varies = standard_error > 0
    if np.count_nonzero(varies) > 1:
        max_t = MaxT.of(contrasts[varies] / standard_error[varies, None], freedom)
        # No pair may do better than it would alone, which sampling could otherwise allow.
        p_adjusted = np.clip(max_t.exceeds(t), p_value, 1)
        margin = np.maximum(margin, max_t.critical(LEVEL) * standard_error)

    smaller_loss = np.minimum(loss[first], loss[second])
    return {
        "difference": gap,
        "lower": gap - margin,
        "upper": gap + margin,
        "p_value": p_value,
        "p_adjusted": p_adjusted,
        "too_few": (p_adjusted >= LEVEL) & (np.abs(gap) + margin > smaller_loss),
        "relative_gap": np.abs(gap) / np.maximum(smaller_loss, 1e-100),
    }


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
