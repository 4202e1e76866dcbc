"""Fitting the coefficients, by Fisher scoring on the mean and variance of each row's rate.

Given his past, a player's rate has a mean μ and the variance μ(1 − μ)(ρ + (1 − ρ)/N), as in a
beta-binomial. Only those two moments are fitted, so talent may have any shape.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from estimators.counts import Floats
from estimators.methods.auto.coefficients import Design
from estimators.methods.auto.memory import remember
from estimators.methods.auto.rows import Rows

MAX_STEPS = 100
LONGEST_STEP = 1.5
TOLERANCE = 1e-3
NUDGE = 1e-4


@dataclass(frozen=True)
class Expectation:
    """What is expected of each row before its record is seen."""

    peers: Floats
    past_weight: Floats
    mean: Floats
    unit: Floats
    """μ(1 − μ)."""
    spread: Floats
    """The dispersion of talent among his peers."""
    dispersion: Floats
    """What his past leaves of that: ρ/(1 − ρ), or one over the trials that μ is worth."""
    mean_slopes: Floats
    """Of μ, by every coefficient."""
    dispersion_slopes: Floats
    """Of the log dispersion, by the coefficients after the centre's."""

    def own_weight(self, rows: Rows) -> Floats:
        return 1 - 1 / (1 + rows.trials * self.dispersion)

    def surprise(self, rows: Rows) -> Floats:
        """Half the squared distance of each rate from μ, in standard deviations."""
        return (rows.rate - self.mean) ** 2 / self.variance(rows.trials) / 2

    def variance(self, trials: Floats) -> Floats:
        pairs = np.maximum(1 - 1 / trials, 0)
        return self.unit * (1 / trials + pairs * self.dispersion / (1 + self.dispersion))

    def estimate(self, rows: Rows) -> Floats:
        return self.mean + self.own_weight(rows) * (rows.rate - self.mean)


@dataclass(frozen=True)
class Solution:
    coefficients: Floats
    covariance: Floats
    expectation: Expectation
    score: Floats
    information: Floats
    """The data's own score and information, without the prior's."""


def expect(rows: Rows, design: Design, coefficients: Floats) -> Expectation:
    log_odds = special.logit(rows.level) + design.centre @ coefficients[design.of_centre]
    peers = special.expit(np.clip(log_odds, -33, 33))
    spread = np.exp(design.spread @ coefficients[design.of_spread]) * rows.level * (1 - rows.level)
    # One run of the filter gives the values, and their slopes by the spread, carry-over and fade.
    nudges = NUDGE * np.eye(4)[1:, :, None]
    spreads = spread * np.exp(nudges[0])
    carry_over, fade = special.expit(coefficients[-2:, None, None] + nudges[1:])
    weight, weighted_rate, left = remember(rows.past, spreads, carry_over, fade)
    mean, dispersion = weighted_rate + (1 - weight) * peers, spreads * left
    by_mean, by_log = (mean[1:] - mean[0]) / NUDGE, np.log(dispersion[1:] / dispersion[0]) / NUDGE
    share = 1 - weight[0]
    by_centre = design.centre * (share * peers * (1 - peers))[:, None]
    inside = keep_inside(mean[0], peers, share)
    return Expectation(
        peers=peers,
        past_weight=weight[0],
        mean=inside,
        unit=inside * (1 - inside),
        spread=spread,
        dispersion=dispersion[0],
        mean_slopes=np.hstack([by_centre, design.spread * by_mean[0, :, None], by_mean[1:].T]),
        dispersion_slopes=np.hstack([design.spread * by_log[0, :, None], by_log[1:].T]),
    )


def keep_inside(rate: Floats, peers: Floats, peers_weight: Floats) -> Floats:
    """A restated record can lie outside [0, 1], but an average that includes the peers may not."""
    margin = np.maximum(peers_weight / 2, 1e-15)
    return np.clip(rate, margin * peers, 1 - np.maximum(margin * (1 - peers), 2e-16))


def log_odds_for(gap: float, rates: Floats, weights: Floats) -> float:
    """The change in log odds that adds about `gap` to a weighted sum of rates, within reason."""
    if (total := weights.sum()) <= 0:
        return 0.0
    before = np.clip(weights @ rates / total, 1e-15, 1 - 1e-15)
    after = np.clip(before + gap / total, before / 3, 1 - (1 - before) / 3)
    return float(special.logit(after) - special.logit(before))


def solve(rows: Rows, design: Design, mean: Floats, sd: Floats, start: Floats) -> Solution:
    """The posterior mode under independent normal priors. An `sd` of 0 fixes a coefficient."""
    precision = 1 / np.where(sd > 0, sd, np.inf) ** 2
    coefficients, step, rise = start, np.zeros(len(sd)), 0.0
    for _ in range(MAX_STEPS):
        solution = _evaluate(rows, design, coefficients, sd)
        slope = solution.score - precision * (coefficients - mean)
        newton = solution.covariance @ slope
        if slope @ newton < TOLERANCE:
            break
        if slope @ step < -0.3 * rise:
            # The last step overshot, so go back to where the slope along it would be zero.
            kept = rise / (rise - slope @ step)
            coefficients, step, rise = coefficients - (1 - kept) * step, kept * step, kept * rise
        else:
            step = newton / max(1, np.abs(newton).max() / LONGEST_STEP)
            coefficients, rise = coefficients + step, slope @ step
    return solution


def posterior_covariance(information: Floats, sd: Floats) -> tuple[Floats, float]:
    """Also the log of the factor by which the data shrink the prior's determinant."""
    scale = np.outer(sd, sd)
    # Through eigenvalues, because trials in the billions make the matrix all but singular.
    values, vectors = np.linalg.eigh(information * scale)
    gains = 1 + np.maximum(values, 0)
    return (vectors / gains) @ vectors.T * scale, float(np.log(gains).sum())


def _evaluate(rows: Rows, design: Design, coefficients: Floats, sd: Floats) -> Solution:
    expected = expect(rows, design, coefficients)
    unit, by_mean, by_log = expected.unit, expected.mean_slopes, expected.dispersion_slopes
    rho = expected.dispersion / (1 + expected.dispersion)
    pairs = np.maximum(1 - 1 / rows.trials, 0)
    variance = expected.variance(rows.trials)
    residual = rows.rate - expected.mean
    # Squared residuals say less than normal theory claims when events are rare, and nothing
    # when there is one trial.
    trust = rows.size * (pairs > 0) / 2 / (1 + rho / unit)
    by_variance = unit * rho * (1 - rho) / variance
    rest = slice(design.of_spread.start, None)

    information = by_mean.T * (rows.size / variance) @ by_mean
    information[rest, rest] += by_log.T * (trust * pairs * by_variance**2) @ by_log
    covariance, _ = posterior_covariance(information, sd)
    # As in REML, add back what fitting μ took from the residual; and take out the part of its
    # square that mere skewness explains.
    fitted = np.einsum("ij,ij->i", by_mean @ covariance, by_mean)
    skew = (1 - 2 * expected.mean) * (2 * rho + (1 - rho) / rows.trials) / (1 + rho)
    excess = (residual**2 + rows.scatter + fitted - skew * residual) / variance - 1
    score = (rows.size * residual / variance) @ by_mean
    score[rest] += (trust * by_variance * excess) @ by_log
    return Solution(coefficients, covariance, expected, score, information)


def adequacy(rows: Rows, solution: Solution) -> Floats:
    """This season's beta-binomial log likelihoods, less the fitting spent on each, as in AIC."""
    expected, now = solution.expectation, rows.now
    mean, strength, trials = expected.mean[now], 1 / expected.dispersion[now], rows.trials[now]
    made = np.clip(rows.rate[now], 0, 1) * trials
    alpha, beta = mean * strength, (1 - mean) * strength
    likelihood = special.betaln(alpha + made, beta + (trials - made)) - special.betaln(alpha, beta)
    slopes = expected.mean_slopes[now]
    variance = expected.variance(rows.trials)[now]
    leverage = np.einsum("ij,ij->i", slopes @ solution.covariance, slopes) / variance
    return np.asarray(likelihood - leverage)


def ridge(
    columns: Floats, target: Floats, weight: Floats, mean: Floats, sd: Floats
) -> tuple[Floats, Floats]:
    """Weighted least squares under independent normal priors: the mean and the covariance."""
    covariance, _ = posterior_covariance(columns.T * weight @ columns, sd)
    return mean + covariance @ (weight * (target - columns @ mean) @ columns), covariance
