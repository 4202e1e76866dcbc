"""Quantities that explain why one estimator does better than another."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from estimators.counts import Counts, Floats
from estimators.methods.lab import eb1
from estimators.result import Fit
from estimators.scales import rate_scale


@dataclass(frozen=True)
class VarianceSplit:
    """The variance of first-half rates, split into noise and talent."""

    c: float
    total: float
    noise: float
    talent: float
    predicted_gap: float
    """The MLE's expected mean squared error less the mean's."""
    break_even: float
    """The trials at which a player's own rate earns half the weight; infinite without talent."""
    players_past_break_even: int


@dataclass(frozen=True)
class TrialsTrend:
    """Spearman's correlation between trials and raw rate, with its two-sided p-value."""

    correlation: float
    p_value: float


def split_variance(counts: Counts) -> VarianceSplit:
    """The MLE errs by the noise and the mean errs by the talent, so the smaller one wins."""
    c, fitted = rate_scale(counts).unit_variance, eb1(counts).parameters
    noise, talent = fitted["noise"], fitted["tau2"]
    break_even = float(max(round(c / talent), 1)) if talent else np.inf
    past = int(np.count_nonzero(counts.trials >= break_even))
    # This is noise − talent, unless talent is floored: the MLE errs by no more than is seen.
    gap = fitted["total"] - 2 * talent
    return VarianceSplit(c, fitted["total"], noise, talent, gap, break_even, past)


def sum_of_squares_from_trials(counts: Counts) -> float:
    """The S² that `em1` would find among identical players with these trials and no noise."""
    scale = rate_scale(counts)
    if scale.unit_variance == 0:
        return 0.0
    return float(np.var(counts.rate.mean() / np.sqrt(scale.variance)) * len(counts))


def second_half_noise(counts: Counts, test_rate: Floats, test_trials: Floats | None) -> float:
    """The part of every summed loss that is binomial noise in the held-out rates.

    Unknown second-half trials are taken to equal the first half's.
    """
    scored = ~np.isnan(test_rate)
    trials = counts.trials if test_trials is None else test_trials
    fitted = eb1(counts)
    # The expectation of p(1 − p), which uncertainty about p makes a little smaller.
    unit = fitted.estimate * (1 - fitted.estimate) * counts.trials / (counts.trials + fitted.weight)
    return float(np.sum(unit[scored] / trials[scored]))


def luck(fit: Fit) -> Floats:
    """How far each raw rate is from its estimate, in standard errors of the raw rate."""
    noise = fit.estimate * (1 - fit.estimate) / fit.counts.trials
    return (fit.counts.rate - fit.estimate) / np.sqrt(np.maximum(noise, 1e-300))


def trials_trend(counts: Counts) -> TrialsTrend:
    """Whether players with more trials have higher rates."""
    if len(counts) < 3 or np.ptp(counts.trials) == 0 or np.ptp(counts.rate) == 0:
        return TrialsTrend(0.0, 1.0)
    r = float(np.corrcoef(_mid_ranks(counts.trials), _mid_ranks(counts.rate))[0, 1])
    freedom = len(counts) - 2
    t = abs(r) * np.sqrt(freedom / max(1 - r**2, 1e-300))
    # The t approximation can go below the chance of one perfect ordering, which no test can.
    smallest = 2 * np.exp(-special.gammaln(len(counts) + 1))
    return TrialsTrend(r, float(max(2 * special.stdtr(freedom, -t), smallest)))


def _mid_ranks(values: Floats) -> Floats:
    _, index, repeats = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(repeats) - (repeats - 1) / 2)[index]
