"""How much of the trend with trials to believe.

Better players get more trials, but so do luckier ones. The model is fitted with the trend and
without it, and the coefficients that are used lie between the two.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from estimators.counts import Floats
from estimators.methods.auto import coefficients as terms
from estimators.methods.auto.equations import (
    Solution,
    expect,
    posterior_covariance,
    ridge,
    solve,
)
from estimators.methods.auto.rows import Rows

TREND_SIZES = (0.1, 0.3, 1.0)
"""In log odds per standard deviation of log N."""
EVIDENCE = (0.3, 1.0)
"""Log Bayes factors: below the first no trend is used, and above the second all may be."""
HEDGE_BUDGET = 0.04
MAX_HEDGE = 0.5
SKILL_SD = 0.3


@dataclass(frozen=True)
class Fitted:
    coefficients: Floats
    error: Floats
    """Their mean squared error, as a matrix."""
    trend_probability: float = 0.0
    trend_used: float = 0.0


def fit_model(rows: Rows, allow_trend: bool = True) -> Fitted:
    design = terms.design(rows.curve, rows.covariates, rows.now)
    shape = rows.curve.shape[1] - 1, rows.covariates.shape[1], bool(rows.past)
    mean, flat_sd = terms.beliefs(*shape, trend=0)
    flat = solve(rows, design, mean, flat_sd, start=mean)
    if not allow_trend or not rows.curve[:, 0].any():
        return Fitted(flat.coefficients, flat.covariance)

    evidence = np.array([_evidence(flat, *terms.beliefs(*shape, size)) for size in TREND_SIZES])
    evidence -= _evidence(flat, mean, flat_sd)
    size = np.exp(special.softmax(evidence) @ np.log(TREND_SIZES))
    log_factor = float(np.logaddexp.reduce(evidence) - np.log(len(evidence)))
    probability = float(special.expit(log_factor))
    full = solve(rows, design, *terms.beliefs(*shape, size), start=flat.coefficients)

    # Players with few trials count little in the flat fit, so a trend biases its level.
    even = flat.coefficients.copy()
    even[0] += probability * _level_gap(rows, flat, full)
    hedge = _hedge(rows, expect(rows, design, even).estimate(rows), full)
    used = min(float(np.interp(log_factor, EVIDENCE, (0, 1))), 1 - hedge)
    chosen = even + used * (full.coefficients - even)
    if rows.past:
        with_trend = expect(rows, design, chosen).estimate(rows)
        skill = _skill_share(rows, flat, with_trend)
        chosen, used = flat.coefficients + skill * (chosen - flat.coefficients), used * skill
    error = probability * _error(full, chosen) + (1 - probability) * _error(flat, chosen)
    return Fitted(chosen, error, probability, used)


def _evidence(flat: Solution, mean: Floats, sd: Floats) -> float:
    """The log marginal likelihood of a prior, with the data's part quadratic about the flat fit."""
    score = flat.score + flat.information @ (flat.coefficients - mean)
    covariance, log_gain = posterior_covariance(flat.information, sd)
    return float(score @ covariance @ score - log_gain) / 2


def _level_gap(rows: Rows, flat: Solution, full: Solution) -> float:
    """The change in log odds that gives the flat fit the same mean estimate as the full one."""
    expected = flat.expectation
    weight = rows.size * rows.now
    peers_weight = weight * (1 - expected.own_weight(rows)) * (1 - expected.past_weight)
    gap = weight @ (full.expectation.estimate(rows) - expected.estimate(rows))
    before = peers_weight @ expected.peers / peers_weight.sum()
    after = np.clip(before + gap / peers_weight.sum(), before / 3, 1 - (1 - before) / 3)
    return float(special.logit(after) - special.logit(before))


def _hedge(rows: Rows, without_trend: Floats, full: Solution) -> float:
    """The share of the trend that can be given up for 4% more risk, if it is all skill."""
    expected, weight = full.expectation, rows.size * rows.now
    rest, slopes = 1 - expected.own_weight(rows), expected.mean_slopes
    risk = expected.unit / (rows.trials + 1 + 1 / expected.dispersion)
    risk += rest**2 * np.einsum("ij,ij->i", slopes @ full.covariance, slopes)
    distance = weight @ (without_trend - expected.estimate(rows)) ** 2
    return min(MAX_HEDGE, float(np.sqrt(HEDGE_BUDGET * (weight @ risk) / max(distance, 1e-200))))


def _skill_share(rows: Rows, flat: Solution, with_trend: Floats) -> float:
    """Luck does not last: how well the trend predicted next seasons, beside the rest."""
    before, after = rows.successors()
    expected, unit = flat.expectation, rows.level * (1 - rows.level)
    without = expected.estimate(rows)
    columns = np.column_stack([unit, without - rows.level, with_trend - without])[before]
    outcome = (rows.rate - rows.level)[after] * unit[before] / unit[after]
    # The lesser of the two records, or those who earned more trials by doing well would dominate.
    noise = 1 / np.minimum(rows.trials[before], rows.trials[after]) + expected.dispersion[after]
    priors = np.array([0, 0.9, 0.9]), np.array([1, 0.15, SKILL_SD])
    _, rest, trend = ridge(columns, outcome, 1 / (expected.unit[before] * noise), *priors)
    return float(np.clip(trend / np.clip(rest, 0.5, 1), 0, 1))


def _error(solution: Solution, chosen: Floats) -> Floats:
    miss = solution.coefficients - chosen
    return solution.covariance + np.outer(miss, miss)
