"""Quantities that explain why one estimator does better than another."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from estimators.counts import Counts, Floats
from estimators.methods.lab import eb1, empirical_bayes
from estimators.result import Fit
from estimators.scales import dispersion_of, rate_scale

# Rates this close differ only by rounding.
ROUNDING = 1e-12


@dataclass(frozen=True)
class VarianceSplit:
    """The variance of first-half rates, split into noise and talent."""

    c: float
    """The variance of a single trial, which is X̄(1 − X̄) for proportions."""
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


class Trend(NamedTuple):
    """A least-squares line through held-out rates against their predictions."""

    intercept: float
    slope: float
    """Below 1 where the predictions are too spread out, and NaN where they are all alike."""

    def at(self, predictions: Floats) -> Floats:
        return self.intercept + self.slope * predictions


def split_variance(counts: Counts) -> VarianceSplit:
    """Split the variance of the raw rates as `eb1` does.

    The MLE errs by the noise and the overall mean errs by the talent, so the smaller one wins.
    """
    scale = rate_scale(counts)
    c, fitted = scale.unit_variance, empirical_bayes(scale).parameters
    noise, talent = fitted["noise"], fitted["tau2"]
    break_even = c / talent if talent else np.inf
    if counts.family.whole_trials:
        break_even = float(max(np.rint(break_even), 1))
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
    """The part of every summed loss that is noise in the held-out rates.

    Unknown second-half trials are taken to equal the first half's.
    """
    scored = ~np.isnan(test_rate)
    trials = counts.trials if test_trials is None else test_trials
    fitted = eb1(counts)
    unit = dispersion_of(counts) * counts.family.variance(fitted.estimate)
    if counts.family.whole_trials:
        # A proportion's V is concave, so uncertainty about the rate lowers its expectation.
        unit *= counts.trials / (counts.trials + fitted.weight)
    return float(np.sum(unit[scored] / trials[scored]))


def trials_trend(counts: Counts) -> TrialsTrend:
    """Whether players with more trials have higher rates."""
    from scipy.stats import spearmanr

    if len(counts) < 3 or np.ptp(counts.trials) == 0 or np.ptp(counts.rate) == 0:
        return TrialsTrend(0.0, 1.0)
    test = spearmanr(counts.trials, counts.rate)
    # The t approximation can go below the chance of one perfect ordering, which no test can.
    smallest = 2 * np.exp(-special.gammaln(len(counts) + 1))
    return TrialsTrend(float(test.statistic), float(max(test.pvalue, smallest)))


def moved_away(fit: Fit) -> int:
    """How many estimates are further from the mean rate than the raw rates were.

    >>> from estimators import fit
    >>> moved_away(fit([2, 2, 8, 8], [4, 4, 16, 16], "em1"))  # Four rates of 1/2.
    4
    """
    raw = fit.counts.rate
    centre = raw.mean()
    return int(np.count_nonzero(np.abs(fit.estimate - centre) > np.abs(raw - centre) + ROUNDING))


def efron_morris_targets(em1: Fit) -> Floats:
    """The rate that `em1` pulls each player towards: the mean score times their standard error."""
    return np.sqrt(rate_scale(em1.counts).variance) * em1.parameters.get("centre", 0.0)


def trend(predictions: Floats, test_rate: Floats) -> Trend:
    """Regress held-out rates on their predictions. A NaN rate is a player who is not scored.

    >>> trend(np.array([0.0, 1.0]), np.array([0.25, 0.75]))
    Trend(intercept=0.25, slope=0.5)
    """
    from scipy.stats import linregress

    scored = ~np.isnan(test_rate)
    x, y = predictions[scored], test_rate[scored]
    if np.ptp(x) < ROUNDING:
        return Trend(np.nan, np.nan)
    line = linregress(x, y)
    return Trend(float(line.intercept), float(line.slope))


def best_weight(counts: Counts, test_rate: Floats) -> float:
    """The w for which X̄ + w·(Xᵢ − X̄) has the least loss, in hindsight; NaN if all Xᵢ are X̄.

    It is not the slope of `trend`, whose line is free to move its centre too.
    """
    scored, centre = ~np.isnan(test_rate), counts.rate.mean()
    own, later = counts.rate[scored] - centre, test_rate[scored] - centre
    return float(own @ later / (own @ own)) if np.abs(own).max() > ROUNDING else np.nan
