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
    log_odds_for,
    posterior_covariance,
    ridge,
    solve,
)
from estimators.methods.auto.rows import Rows

TREND_SIZES = (0.1, 0.3, 1.0)
"""In log odds per standard deviation of log N."""
EVIDENCE = (0.3, 1.0)
"""Log Bayes factors: below the first no trend is used, and above the second all may be."""
ONE_PLAYER = 2.0
"""The most that one player's record may add to a log Bayes factor."""
# The hedge may add this share of each estimate's risk, and this share of the error in the trend.
HEDGE_BUDGET = (0.025, 0.6)
MAX_HEDGE = 0.6
# Normal priors, as (mean, sd), on how much of an estimate's distance from the league shows in the
# next season, and on how much less of the part that is due to the trend does.
LASTING = (0.8, 0.3)
LUCK = (0.5, 0.35)


@dataclass(frozen=True)
class Fitted:
    coefficients: Floats
    error: Floats
    """Their mean squared error, as a matrix."""
    likelier: Solution
    """The fit with the trend or the one without, whichever the evidence favours."""
    hedged_away: Floats
    """What a believed trend would add to the coefficients, were it not hedged."""
    trend_probability: float = 0.0
    trend_used: float = 0.0


def fit_model(rows: Rows) -> Fitted:
    design = terms.design(rows.curve, rows.covariates, rows.now)
    shape = rows.curve.shape[1] - 1, rows.covariates.shape[1], bool(rows.past)
    mean, flat_sd = terms.beliefs(*shape, trend=0)
    flat = solve(rows, design, mean, flat_sd, start=mean)
    if not rows.curve[:, 0].any():
        return Fitted(flat.coefficients, flat.covariance, flat, np.zeros(len(mean)))

    priors = [terms.beliefs(*shape, size)[1] for size in (0, *TREND_SIZES)]
    at_flat = _log_factors(flat, mean, priors)
    size = float(np.exp(special.softmax(at_flat) @ np.log(TREND_SIZES)))
    full = solve(rows, design, *terms.beliefs(*shape, size), start=flat.coefficients)
    # A score test understates the evidence and a Wald test overstates it.
    log_factors = (at_flat + _log_factors(full, mean, priors)) / 2
    log_factor = float(np.logaddexp.reduce(log_factors) - np.log(len(TREND_SIZES)))
    gains = flat.expectation.surprise(rows) - full.expectation.surprise(rows)
    log_factor -= max(float(gains.max()) - ONE_PLAYER, 0)
    probability = float(special.expit(log_factor))

    # Players with few trials count little in the flat fit, so a trend biases its level.
    even = flat.coefficients.copy()
    even[0] += probability * _level_gap(rows, flat, full)
    hedge = _hedge(rows, design, even, full)
    believed = float(np.interp(log_factor, EVIDENCE, (0, 1)))
    used = min(believed, 1 - hedge)
    chosen = _between(design, full.coefficients, even, 1 - used)
    hedged_away = _between(design, full.coefficients, even, 1 - believed) - chosen
    if rows.past:
        with_trend = expect(rows, design, chosen).estimate(rows)
        skill = _skill_share(rows, flat, with_trend)
        chosen = _between(design, flat.coefficients, chosen, skill)
        used, hedged_away = used * skill, hedged_away * skill
    # What was hedged away widens the prior itself, so it is not counted again as an error.
    error = probability * _error(full, chosen + hedged_away) + (1 - probability) * _error(
        flat, chosen
    )
    return Fitted(chosen, error, full if log_factor > 0 else flat, hedged_away, probability, used)


def _between(design: terms.Design, start: Floats, end: Floats, share: float) -> Floats:
    """Move the centre a share of the way. The rest describe variances, and move by its square."""
    shares = np.full(len(start), share**2)
    shares[design.of_centre] = share
    return np.asarray(start + shares * (end - start))


def _log_factors(around: Solution, mean: Floats, priors: list[Floats]) -> Floats:
    """Log Bayes factors for each prior against the first, if the log likelihood is quadratic."""
    score = around.score + around.information @ (around.coefficients - mean)
    posteriors = (posterior_covariance(around.information, sd) for sd in priors)
    evidence = np.array([score @ covariance @ score - gain for covariance, gain in posteriors]) / 2
    return np.asarray(evidence[1:] - evidence[0])


def _level_gap(rows: Rows, flat: Solution, full: Solution) -> float:
    """The change in log odds that gives the flat fit the same mean estimate as the full one."""
    expected = flat.expectation
    weight = rows.size * rows.now
    peers_weight = weight * (1 - expected.own_weight(rows)) * (1 - expected.past_weight)
    gap = float(weight @ (full.expectation.estimate(rows) - expected.estimate(rows)))
    return log_odds_for(gap, expected.peers, peers_weight)


def _hedge(rows: Rows, design: terms.Design, even: Floats, full: Solution) -> float:
    """The share of the trend that can be given up within the budget, even if it is all skill."""
    # The budget holds per player and per trial. Otherwise the large risks of many tiny records
    # would pay for a bias in the regulars' estimates.
    players = rows.size * rows.now
    expected, weights = full.expectation, np.array([players, players * rows.trials])
    rest, slopes = 1 - expected.own_weight(rows), expected.mean_slopes
    risk = expected.unit / (rows.trials + 1 + 1 / expected.dispersion)
    doubt = rest**2 * np.einsum("ij,ij->i", slopes @ full.covariance, slopes)
    budget = weights @ (HEDGE_BUDGET[0] * risk + HEDGE_BUDGET[1] * doubt)
    estimate, hedge = expected.estimate(rows), MAX_HEDGE
    # The cost is nearly quadratic in the hedge, so two corrections find it.
    for _ in range(2):
        hedged = expect(rows, design, _between(design, full.coefficients, even, hedge))
        cost = np.maximum(weights @ (hedged.estimate(rows) - estimate) ** 2, 1e-200)
        hedge = min(MAX_HEDGE, hedge * float(np.sqrt(budget / cost).min()))
    return hedge


def _skill_share(rows: Rows, flat: Solution, with_trend: Floats) -> float:
    """Luck does not last: how well the trend predicted next seasons, beside the rest."""
    before, after = rows.successors()
    expected, unit = flat.expectation, rows.level * (1 - rows.level)
    without = expected.estimate(rows)
    columns = np.column_stack([unit, with_trend - rows.level, without - with_trend])[before]
    outcome = (rows.rate - rows.level)[after] * unit[before] / unit[after]
    # The lesser of the two records, or those who earned more trials by doing well would dominate.
    noise = 1 / np.minimum(rows.trials[before], rows.trials[after]) + expected.dispersion[after]
    priors = np.array([(0, 1), LASTING, LUCK]).T
    (_, _, luck), _ = ridge(columns, outcome, 1 / (expected.unit[before] * noise), *priors)
    lasting = special.expit(flat.coefficients[-2:]).prod()
    # Where nothing lasts, the next season cannot tell luck from skill.
    return float(1 - np.clip(luck, 0, 1) * min(lasting / LASTING[0], 1))


def _error(solution: Solution, chosen: Floats) -> Floats:
    miss = solution.coefficients - chosen
    return solution.covariance + np.outer(miss, miss)
