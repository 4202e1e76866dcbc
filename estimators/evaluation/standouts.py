"""Whether a record, a lead or a run of wins stands out by more than chance."""

import numpy as np
from scipy import special

from estimators.counts import Counts, Floats
from estimators.result import Fit


def rate_on_own_attempts(fit: Fit) -> Floats:
    """Each estimate, moved in log odds from the league's mix of attempts to the player's own."""
    if fit.expected_rate is None:
        return fit.estimate
    rates = fit.estimate, fit.expected_rate, fit.average
    own, mix, league = (special.logit(np.clip(rate, 1e-12, 1 - 1e-12)) for rate in rates)
    return np.asarray(special.expit(own + mix - league))


def chance_of_gap(counts: Counts, rate: Floats) -> Floats:
    """The chance that noise would put any of the players as far from `rate` as this one is.

    It is the exact binomial tail, doubled, with Šidák's correction for the number of players.
    """
    made, missed = counts.successes, counts.trials - counts.successes
    high = counts.rate > rate
    # The lower tail of the successes is the upper tail of the failures.
    count, rest = np.where(high, made, missed), np.where(high, missed, made)
    tail = special.betainc(np.maximum(count, 1), rest + 1, np.where(high, rate, 1 - rate))
    alone = np.where(count > 0, np.minimum(2 * tail, 1), 1)
    return np.asarray(-special.expm1(special.xlog1py(len(counts), -alone)))


def within_reach(fit: Fit, leader: int, level: float = 0.95) -> int:
    """For how many others the interval for the difference from the leader includes zero."""
    reach = special.ndtri((1 + level) / 2) * np.hypot(fit.sd, fit.sd[leader])
    return int(np.count_nonzero(np.abs(fit.estimate - fit.estimate[leader]) <= reach)) - 1


def sign_test(wins: int, contests: int) -> float:
    """The two-sided p-value for this many wins, if each contest were the toss of a coin."""
    return min(1.0, 2 * float(special.bdtr(min(wins, contests - wins), contests, 0.5)))


def binomial_band(rate: float, trials: Floats) -> tuple[Floats, Floats]:
    """Limits that hold at least 95% of raw rates, if every true rate is `rate`.

    They are exact, where the normal approximation would flag one success in a rare event.
    """
    if not 0 < rate < 1:
        return np.full(len(trials), rate), np.full(len(trials), rate)
    distinct, index = np.unique(trials, return_inverse=True)
    low = special.bdtrik(0.025, distinct, rate) / distinct
    high = 1 - special.bdtrik(0.025, distinct, 1 - rate) / distinct
    return np.nan_to_num(low)[index], np.nan_to_num(high, nan=1)[index]
