"""A beta prior fitted to the counts by maximum likelihood."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from estimators.counts import Bands, CannotFit, Counts, Floats, band
from estimators.methods.auto.model import apply_prior, estimate_season
from estimators.posteriors import BetaPosterior, matching_beta
from estimators.records import Record
from estimators.result import Shrinkage
from estimators.search import best_variance


@dataclass(frozen=True)
class BetaPrior:
    fitted_to: Counts
    mean: float
    dispersion: float
    """1/(α + β), which is 0 when players differ by no more than chance."""

    @property
    def parameters(self) -> dict[str, float]:
        total = 1 / self.dispersion if self.dispersion else np.inf
        return {"centre": self.mean, "alpha": self.mean * total, "beta": (1 - self.mean) * total}

    def as_data(self) -> dict[str, Any]:
        if not self.dispersion:
            return {"family": "point", "centre": self.mean}
        return {"family": "beta", **self.parameters}

    def apply(self, counts: Counts) -> Shrinkage:
        weight: Floats | float = 0.0
        estimate = np.full(len(counts), self.mean)
        if self.dispersion:
            # In place: for a million players, fresh arrays cost more than the arithmetic.
            total = counts.trials + 1 / self.dispersion
            np.add(counts.successes, self.mean / self.dispersion, out=estimate)
            estimate /= total
            weight = np.divide(counts.trials, total, out=total)
        posterior = partial(self._around, counts, estimate)
        floored = self.dispersion == 0
        return Shrinkage(
            estimate, weight, self.parameters, floored, posterior=posterior, prior=self
        )

    def _around(self, counts: Counts, estimate: Floats) -> BetaPosterior:
        """Spread by the mean squared error under `auto`, which allows for doubt about the prior.

        Plugging in α and β would give intervals of no width whenever the dispersion is floored.
        """
        averaged = estimate_season(Record(self.fitted_to))
        if counts is not self.fitted_to:
            averaged = apply_prior(averaged.prior, counts)
        return matching_beta(estimate, averaged.variance + (averaged.estimate - estimate) ** 2)


def beta_binomial(counts: Counts) -> Shrinkage:
    """(α + H)/(α + β + N), with α and β maximising the beta-binomial likelihood.

    The likelihood is a sum over successes, one over failures and one over trials, so three
    histograms stand for any number of players.
    """
    failures = counts.trials - counts.successes
    if not np.logical_and(counts.successes, failures).any():
        raise CannotFit(
            "no player has both a success and a failure, so no beta prior maximises the likelihood"
        )
    made, missed, tried = band(counts.successes), band(failures), counts.by_trials
    raw = tried.mean(counts.successes) / tried.value

    def best_mean(dispersion: float) -> float:
        # The precision-weighted mean is the answer at dispersion 0, and close to it elsewhere.
        start = float(np.average(raw, weights=tried.size / (dispersion + 1 / tried.value)))
        return _solve_mean(made, missed, dispersion, start) if dispersion else start

    def objective(dispersion: float) -> float:
        mean = best_mean(dispersion)
        return (
            _log_rising(tried, 1, dispersion)
            - _log_rising(made, mean, dispersion)
            - _log_rising(missed, 1 - mean, dispersion)
        )

    dispersion = best_variance(objective, 1e-4 / tried.value[-1], 100.0 * len(counts))
    return BetaPrior(counts, best_mean(dispersion), dispersion).apply(counts)


def _log_rising(counts: Bands, share: float, dispersion: float) -> float:
    """Σ over players of Σ_{j < count} log(share + j·dispersion)."""
    n, a = counts.value, share / dispersion
    terms: Floats
    if a < 1e3:
        terms = special.gammaln(a + n) - special.gammaln(a) - n * np.log(a)
    else:
        # Stirling's series, because the log gammas of a near-binomial prior cancel badly.
        terms = (a + n - 0.5) * np.log1p(n / a) - n + (1 / (a + n) - 1 / a) / 12
    return float((counts.size * (terms + n * np.log(share))).sum())


def _solve_mean(made: Bands, missed: Bands, dispersion: float, start: float) -> float:
    """The prior mean at which the likelihood's slope is zero, for one dispersion."""
    from scipy.optimize import brentq

    def pull(counts: Bands, share: float) -> float:
        n, a = counts.value, share / dispersion
        if a < 1e3:
            terms = special.digamma(a + n) - special.digamma(a)
        else:
            terms = np.log1p(n / a) + (1 / a - 1 / (a + n)) / 2
        return float((counts.size * terms).sum())

    def imbalance(log_odds: float) -> float:
        ratio = pull(made, special.expit(log_odds)) / pull(missed, special.expit(-log_odds))
        return float(np.log(ratio))

    # The imbalance falls steadily with the log odds, so the root is on the side that it signs.
    near = float(special.logit(start))
    far = 40.0 if imbalance(near) > 0 else -40.0
    return float(special.expit(brentq(imbalance, near, far, xtol=1e-9)))
