"""Scores against the held-out half. A NaN in that half means that the player is not scored."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from estimators.counts import Floats
from estimators.result import Fit
from estimators.scales import arcsine


@dataclass(frozen=True)
class Score:
    """Losses of one fit. Ratios are to the raw first half, and NaN where they are undefined."""

    players: int
    sse: float
    mse: float
    relative_to_mle: float
    tse: float = np.nan
    """Brown's TSE*: on the arcsine scale, less the second half's own noise."""
    tse_r: float = np.nan
    """Brown's TSE_R*: the same on the rate scale."""
    twse: float = np.nan
    """Brown's TWSE*: TSE* with each player weighted by his first-half trials."""


def checked_held_out(fit: Fit, test_rate: ArrayLike) -> Floats:
    rate = np.asarray(test_rate, dtype=np.float64)
    if rate.shape != fit.estimate.shape:
        raise ValueError(f"test_rate must hold {len(fit.estimate)} rates, not shape {rate.shape}")
    if (outside := (rate < 0) | (rate > 1)).any():
        raise ValueError(f"test_rate[{outside.argmax()}] = {rate[outside][0]:g} is not in [0, 1]")
    if np.isnan(rate).all():
        raise ValueError("test_rate is NaN for every player")
    return rate


def squared_errors(fit: Fit, test_rate: ArrayLike) -> Floats:
    """(p̂ᵢ − Xᵢ′)² for each scored player."""
    rate = checked_held_out(fit, test_rate)
    errors: Floats = ((fit.estimate - rate) ** 2)[~np.isnan(rate)]
    return errors


def score(fit: Fit, test_rate: ArrayLike, test_trials: ArrayLike | None = None) -> Score:
    """The lab's loss, and Brown's (2008) three criteria when held-out trials are known.

    >>> from estimators import fit
    >>> score(fit([1, 3], [4, 4], "mean"), [0.25, 0.5]).sse
    0.0625
    """
    held_out = checked_held_out(fit, test_rate)
    scored = ~np.isnan(held_out)
    rate = held_out[scored]
    sse = float(squared_errors(fit, held_out).sum())
    raw_sse = float(np.sum((fit.counts.rate[scored] - rate) ** 2))
    plain = len(rate), sse, sse / len(rate), _ratio(sse, raw_sse)
    if test_trials is None:
        return Score(*plain)

    trials = np.asarray(test_trials, dtype=np.float64)
    if trials.shape != held_out.shape or not (trials[scored] >= 1).all():
        raise ValueError("test_trials must be at least 1 for every player who has a test_rate")
    trials, first_trials = trials[scored], fit.counts.trials[scored]
    noise = float(np.sum(rate * (1 - rate) / trials))
    angle = arcsine(rate * trials, trials)
    excess = (fit.angle[scored] - angle) ** 2 - 1 / (4 * trials)
    raw_excess = (arcsine(fit.counts.successes[scored], first_trials) - angle) ** 2 - 1 / (
        4 * trials
    )
    return Score(
        *plain,
        tse=_ratio(excess.sum(), raw_excess.sum()),
        tse_r=_ratio(sse - noise, raw_sse - noise),
        twse=_ratio((excess * first_trials).sum(), (raw_excess * first_trials).sum()),
    )


def ranks(losses: ArrayLike) -> list[int]:
    """Rank 1 is the smallest. Losses equal to within rounding share a rank.

    >>> ranks([0.3, 0.1 + 0.2, 0.2])
    [2, 2, 1]
    """
    values = np.asarray(losses, dtype=np.float64)
    return [1 + int(np.sum(values < value * (1 - 1e-10) - 1e-24)) for value in values]


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator > 1e-24 else np.nan
