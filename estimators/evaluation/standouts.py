"""Whether a record stands out by more than chance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from estimators.counts import Counts, Floats
from estimators.families import Family, Limits
from estimators.result import Fit, checked_level
from estimators.scales import dispersion_of

WINSORISED = 0.1
"""The share of units at each end whose distance counts for no more than the next one's."""


@dataclass(frozen=True)
class Funnel:
    """Limits around what each unit was expected to record (Spiegelhalter, 2005)."""

    counts: Counts
    expected: Floats
    """Each unit's expected rate, given its group, its covariates and its attempts' difficulty."""
    dispersion: float
    spread: float
    """The standard deviation of true rates about those expected, on the scale of the link."""

    def limits(
        self, centre: ArrayLike, trials: ArrayLike, level: float = 0.95, spread: bool = True
    ) -> Limits:
        """The raw rates that units with these expected rates and trials stay within.

        Parameters
        ----------
        centre, trials : number or array
        level : float
            At least this share of ordinary units lies within the limits.
        spread : bool
            Whether ordinary units truly differ, as these do, or vary by noise alone.

        Returns
        -------
        low, high : ndarray
            For noise alone, a count is outside just when it lies in an exact tail of its
            distribution. The normal approximation would flag one success in a rare event.
        """
        family, tail = self.counts.family, (1 - checked_level(level)) / 2
        # Exact limits are slow, and units with the same centre and trials share them.
        pairs, which = np.unique(np.add(centre, 1j * np.asarray(trials)), return_inverse=True)
        rate, size = pairs.real, pairs.imag
        worth = self._worth(rate, size, spread)
        # Exact limits reach half a count beyond a smooth curve's: half a real count, that is.
        inwards = family.discrete * (1 / worth - 1 / size) / 2
        low, high = (total / worth for total in family.extremes(tail, worth, rate))
        low = np.where(low > family.bounds[0], np.clip(low + inwards, family.bounds[0], rate), low)
        high = np.where(
            high < family.bounds[1], np.clip(high - inwards, rate, family.bounds[1]), high
        )
        noiseless = family.variance(rate) == 0
        return np.where(noiseless, rate, low)[which], np.where(noiseless, rate, high)[which]

    def beyond(self, level: float = 0.95, spread: bool = True) -> NDArray[np.int_]:
        """For each unit, 1 above its `limits`, −1 below them, and otherwise 0."""
        rate, centre, trials = self.counts.rate, self.expected, self.counts.trials
        variance = self.counts.family.variance(centre) / self._worth(centre, trials, spread)
        # No exact limit is this far inside the normal one, so most units need no exact limits.
        reach = 2 / 3 * special.ndtri((1 + level) / 2) * np.sqrt(variance)
        far, sides = np.abs(rate - centre) > reach, np.zeros(len(rate), np.int_)
        low, high = self.limits(centre[far], trials[far], level, spread)
        sides[far] = (rate[far] > high).astype(np.int_) - (rate[far] < low)
        return sides

    @property
    def exceeds_chance(self) -> bool:
        """Whether the records differ by more than noise alone would make them."""
        units = len(self.counts)
        far_out = np.count_nonzero(self.beyond(0.998, spread=False))
        return bool(self.spread or (far_out and special.bdtrc(far_out - 1, units, 0.002) < 0.025))

    def _worth(self, rate: Floats, trials: Floats, spread: bool) -> Floats:
        """How many trials would vary as much, if φ were 1 and there were no real spread."""
        between = spread * self.spread**2 * self.counts.family.variance(rate)
        return np.asarray(1 / (self.dispersion / trials + between))


def funnel(fit: Fit) -> Funnel:
    """Control limits for the raw rates of a fit's players.

    Parameters
    ----------
    fit : Fit
        Its groups, covariates and difficulty decide what each player was expected to record.

    Returns
    -------
    Funnel

    Examples
    --------
    >>> from estimators import fit
    >>> funnel(fit([18, 22, 20, 19, 21, 23, 17, 20, 20, 21, 50], [400] * 11)).beyond(0.998)
    array([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1])
    """
    counts, model = fit.counts, fit.shrinkage.model
    centre = model.peers.rate if model and counts.covariates is not None else fit.averages
    expected = _on_own_attempts(fit, centre)
    dispersion = dispersion_of(counts) if np.isnan(fit.dispersion) else fit.dispersion
    return Funnel(counts, expected, dispersion, _robust_spread(counts, expected, dispersion))


def _robust_spread(counts: Counts, expected: Floats, dispersion: float) -> float:
    """The spread at which the units' winsorised z scores vary as those of a normal sample do.

    Winsorising keeps a unit that is far out from widening the limits that it is judged by.
    """
    from scipy.optimize import brentq

    slope = counts.family.variance(expected)
    if np.count_nonzero(varies := slope > 0) < 2:
        return 0.0
    distance = (counts.rate - expected)[varies] / slope[varies]
    noise = dispersion / (slope * counts.trials)[varies]
    edge = -special.ndtri(WINSORISED)
    normal = special.chdtr(3, edge**2) + 2 * WINSORISED * edge**2

    def excess(spread: float) -> float:
        z = distance / np.sqrt(noise + spread**2)
        return float(z.clip(*np.quantile(z, [WINSORISED, 1 - WINSORISED])).var(ddof=1) - normal)

    if excess(0) <= 0:
        return 0.0
    return float(brentq(excess, 0, 2 * np.abs(distance).max(), xtol=1e-300, rtol=1e-4))


def rate_on_own_attempts(fit: Fit) -> Floats:
    """Each estimate, moved from the league's mix of attempts to the player's own."""
    return _on_own_attempts(fit, fit.estimate)


def _on_own_attempts(fit: Fit, rates: Floats) -> Floats:
    if fit.expected_rate is None:
        return rates
    own, mix, league = (_linked(fit.family, x) for x in (rates, fit.expected_rate, fit.average))
    return np.asarray(fit.family.inverse(own + mix - league))


def _linked(family: Family, rate: Floats | float) -> Floats:
    low, high = family.bounds
    return np.asarray(family.link(np.clip(rate, low + 1e-12, high - 1e-12)))


def luck(fit: Fit) -> Floats:
    """How far each raw rate is from what the estimate implies, in its own standard errors."""
    rate = rate_on_own_attempts(fit)
    noise = fit.dispersion * fit.family.variance(rate) / fit.counts.trials
    return np.asarray((fit.counts.rate - rate) / np.sqrt(np.maximum(noise, 1e-300)))


def chance_of_gap(counts: Counts, rate: Floats, dispersion: float = 1) -> Floats:
    """The chance that noise would put any of the players as far from `rate` as this one is.

    It is the family's exact tail, doubled, with Šidák's correction for the number of players.
    """
    family, total, size = counts.family, counts.successes / dispersion, counts.trials / dispersion
    below = family.at_most(total, size, rate)
    above = 1 - family.at_most(total - family.discrete, size, rate)
    alone = np.minimum(2 * np.minimum(below, above), 1)
    return np.asarray(-special.expm1(special.xlog1py(len(counts), -alone)))


def chance_of_luck(fit: Fit) -> Floats:
    """`chance_of_gap` for each record, from the rate that its own estimate implies."""
    return chance_of_gap(fit.counts, rate_on_own_attempts(fit), fit.dispersion)


def within_reach(fit: Fit, leader: int, level: float = 0.95) -> int:
    """For how many others the interval for the difference from the leader includes zero."""
    reach = special.ndtri((1 + level) / 2) * np.hypot(fit.sd, fit.sd[leader])
    return int(np.count_nonzero(np.abs(fit.estimate - fit.estimate[leader]) <= reach)) - 1
