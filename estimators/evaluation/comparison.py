"""Whether two estimators' losses differ by more than chance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from estimators.evaluation.losses import squared_errors
from estimators.result import Fit

LEVEL = 0.05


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

    @property
    def tie(self) -> bool:
        return self.p_adjusted >= LEVEL

    def reversed(self) -> "Comparison":
        return replace(
            self,
            first=self.second,
            second=self.first,
            difference=0 - self.difference,
            lower=0 - self.upper,
            upper=0 - self.lower,
        )


def compare(fits: Sequence[Fit], test_rate: ArrayLike) -> dict[tuple[str, str], Comparison]:
    """Paired t tests between all pairs of fits, keyed by their methods in either order.

    The correction is Bonferroni's, so that an interval covers zero exactly when the test calls a
    tie. It spans every pair, so the winner may be picked after seeing the losses.
    """
    from statsmodels.stats.multitest import multipletests

    pairs = list(combinations(range(len(fits)), 2))
    if not pairs:
        return {}
    errors = [squared_errors(fit, test_rate) for fit in fits]
    players = len(errors[0])
    if players < 2:
        raise ValueError("comparing estimators needs at least 2 scored players")
    gaps = (errors[i] - errors[j] for i, j in pairs)
    total, sd = np.array([(gap.sum(), gap.std(ddof=1)) for gap in gaps]).T
    standard_error = sd * np.sqrt(players)
    # Estimators that agree up to rounding are tied, however steady the rounding is.
    identical = np.hypot(total, standard_error) < 1e-12 * max(e.sum() for e in errors) + 1e-24
    total[identical], standard_error[identical] = 0, 0
    p_values = 2 * special.stdtr(players - 1, -np.abs(total) / np.maximum(standard_error, 1e-100))
    _, adjusted, _, level = multipletests(p_values, alpha=LEVEL, method="bonferroni")
    reach = special.stdtrit(players - 1, 1 - level / 2) * standard_error

    comparisons = {}
    figures = np.column_stack([total, total - reach, total + reach, p_values, adjusted]).tolist()
    for (i, j), row in zip(pairs, figures, strict=True):
        pair = Comparison(fits[i].method, fits[j].method, *row)
        comparisons[pair.first, pair.second] = pair
        comparisons[pair.second, pair.first] = pair.reversed()
    return comparisons
