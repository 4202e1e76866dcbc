"""A beta prior fitted to the counts by maximum likelihood.

The prior is written by its mean m = α/(α + β) and θ = 1/(α + β), so that θ = 0 is the case in which
all players are alike. The likelihood of H successes in N trials is then proportional to

    Π(m + jθ, for j < H) · Π(1 − m + jθ, for j < N − H) / Π(1 + jθ, for j < N).
"""

import math
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import special

from estimators.counts import Bands, CannotFit, Counts, Floats, Record, band
from estimators.methods.auto import auto
from estimators.posteriors import Posterior
from estimators.search import best_variance
from estimators.workings import Shrinkage


@dataclass(frozen=True)
class BetaPrior:
    """A beta distribution of true rates, and the counts that it was fitted to."""

    fitted_to: Counts
    mean: float
    theta: float
    """1/(α + β), which is 0 when players differ by no more than chance."""

    @property
    def parameters(self) -> dict[str, float]:
        total = 1 / self.theta if self.theta else np.inf
        return {"centre": self.mean, "alpha": self.mean * total, "beta": (1 - self.mean) * total}

    def as_data(self) -> dict[str, Any]:
        if not self.theta:
            return {"family": "point", "centre": self.mean}
        return {"family": "beta", **self.parameters}

    def apply(self, counts: Counts) -> Shrinkage:
        weight: Floats | float
        if not self.theta:
            estimate, weight = np.full(len(counts), self.mean), 0.0
        else:
            # In place: for a million players, fresh arrays cost more than the arithmetic.
            total = counts.trials + 1 / self.theta
            estimate = counts.successes + self.mean / self.theta
            estimate /= total
            weight = np.divide(counts.trials, total, out=total)
        posterior = partial(self._posterior_around, counts, estimate)
        floored = self.theta == 0
        return Shrinkage(
            estimate, weight, self.parameters, floored, posterior=posterior, prior=self
        )

    def _posterior_around(self, counts: Counts, estimate: Floats) -> Posterior:
        """Centred on each estimate, with its mean squared error under the posterior of `auto`.

        Plugging in α and β would give intervals of no width whenever θ is estimated to be zero.
        """
        averaged = auto([Record(replace(self.fitted_to, covariates=None, columns=()))])
        if averaged.prior and counts is not self.fitted_to:
            averaged = averaged.prior.apply(counts)
        assert averaged.posterior is not None
        error = averaged.posterior().variance + (averaged.estimate - estimate) ** 2
        return counts.family.distribution(estimate, error)


def beta_binomial(counts: Counts) -> Shrinkage:
    """(α + H)/(α + β + N), with α and β maximising the beta-binomial likelihood."""
    return _best_prior(counts).apply(counts)


def _best_prior(counts: Counts) -> BetaPrior:
    """The m and θ that maximise the likelihood.

    Its logarithm is a sum over successes, one over failures and one over trials, so three
    histograms stand for any number of players.
    """
    if not ((counts.successes > 0) & (counts.successes < counts.trials)).any():
        raise CannotFit(
            "no player has both a success and a failure, so no beta prior maximises the likelihood"
        )
    made, tried = band(counts.successes), counts.by_trials
    missed = band(counts.trials - counts.successes)
    pooled = float(made.size @ made.value / (tried.size @ tried.value))
    latest = pooled

    def best_mean(theta: float) -> float:
        # The search moves in small steps, so each answer is a good start for the next.
        nonlocal latest
        latest = _solve_mean(made, missed, theta, latest) if theta else pooled
        return latest

    def negative_log_likelihood(theta: float) -> float:
        mean = best_mean(theta)
        return (
            _log_rising(tried, 1, theta)
            - _log_rising(made, mean, theta)
            - _log_rising(missed, 1 - mean, theta)
        )

    theta = best_variance(negative_log_likelihood, 1e-4 / tried.value[-1], 100.0 * len(counts))
    return BetaPrior(counts, best_mean(theta), theta)


def _log_rising(counts: Bands, share: float, theta: float) -> float:
    """Σ over players of Σ_{j < count} log(share + j·θ)."""
    n, a = counts.value, share / theta
    terms: Floats
    if a < 1e3:
        terms = special.gammaln(a + n) - special.gammaln(a) - n * np.log(a)
    else:
        # Stirling's series, because the log gammas of a near-binomial prior cancel badly.
        terms = (a + n - 0.5) * np.log1p(n / a) - n + (1 / (a + n) - 1 / a) / 12
    return float(counts.size @ (terms + n * math.log(share)))


def _solve_mean(made: Bands, missed: Bands, theta: float, start: float) -> float:
    """The prior mean at which the likelihood's slope is zero, for one θ."""
    from scipy.optimize import brentq

    def slope(counts: Bands, share: float) -> float:
        """The derivative of `_log_rising` by the share, times θ."""
        n, a = counts.value, share / theta
        if a < 1e3:
            terms = special.digamma(a + n) - special.digamma(a)
        else:
            terms = np.log1p(n / a) + (1 / a - 1 / (a + n)) / 2
        return float(counts.size @ terms)

    @cache
    def imbalance(log_odds: float) -> float:
        odds = math.exp(log_odds)
        return math.log(slope(made, odds / (1 + odds)) / slope(missed, 1 / (1 + odds)))

    # The imbalance falls with the log odds, with a slope of at most 1, so stride out to the root.
    near = math.log(start / (1 - start))
    stride = 1.5 * imbalance(near)
    if abs(stride) < 1e-13:
        return start
    while imbalance(near + stride) * stride > 0:
        near, stride = near + stride, 4 * stride
    return 1 / (1 + math.exp(-brentq(imbalance, near, near + stride, xtol=1e-9)))
