"""Whether a record stands out by more than chance."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from estimators.counts import Counts, Floats, Indices, Record
from estimators.families import NORMAL, Family, Limits
from estimators.methods.auto import fit_last_season
from estimators.methods.auto.estimates import Estimates
from estimators.mixtures import Mixture
from estimators.result import Fit, checked_level
from estimators.skewed import Skewed

NODES = np.arange(-2.5, 3.6, 0.5)
"""The posterior of the spread is summed up by its quantiles at these normal scores."""
INNER_LEVEL, OUTER_LEVEL = 0.95, 0.998
"""The shares of ordinary units that lie within a funnel's two usual pairs of limits."""
SMALL_LEAGUE = 100
SUSPECT = 0.1
"""The posterior probability of being an outlier from which a unit is suspected."""


@dataclass(frozen=True)
class Funnel:
    """Limits around what each unit was expected to record (Spiegelhalter, 2005)."""

    counts: Counts
    expected: Floats
    """Each unit's expected rate, given its group, its covariates and its attempts' difficulty."""
    family: Family
    dispersion: float
    variances: Floats
    """Of ordinary units' true rates about those expected, on the link's scale, at the `NODES`."""
    offset: float = 0.0
    """How far the centre of ordinary units lies above the average, on the link's scale.

    Outliers and long records pull the average off that centre. The limits reach around both.
    """

    @property
    def spread(self) -> float:
        """The standard deviation of true rates about those expected, on the scale of the link."""
        return float(np.sqrt(np.interp(0, NODES, self.variances)))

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
            A count is outside just when it lies in an exact tail of its distribution. The normal
            approximation would flag one success in a rare event.
        """
        tail = (1 - checked_level(level)) / 2
        centres, sizes = np.broadcast_arrays(np.asarray(centre, np.float64), trials)
        # Exact limits are slow, and units with the same centre and trials share them.
        rate, size, which = _distinct_pairs(centres.ravel(), sizes.ravel().astype(np.float64))
        # A rate at one of its bounds has no noise, so its limits are that rate.
        limits, noisy = np.array([rate, rate]), self.family.variance(rate) > 0
        find = self._limits_with_spread if spread else self._limits_of_noise
        limits[:, noisy] = np.clip(find(rate[noisy], size[noisy], tail), *self.family.bounds)
        low, high = limits[:, which.reshape(centres.shape)]
        return low, high

    def beyond(self, level: float = 0.95, spread: bool = True) -> NDArray[np.int_]:
        """For each unit, 1 above its `limits`, −1 below them, and otherwise 0."""
        if not spread or level < INNER_LEVEL:
            return self._sides(slice(None), level, spread)
        # Only a unit that is beyond the inner limits can be beyond wider ones.
        sides = self._inner_sides.copy()
        if level > INNER_LEVEL:
            outside = np.flatnonzero(sides)
            sides[outside] = self._sides(outside, level, spread)
        return sides

    @cached_property
    def _inner_sides(self) -> NDArray[np.int_]:
        return self._sides(slice(None), INNER_LEVEL, spread=True)

    def _sides(self, units: Indices | slice, level: float, spread: bool) -> NDArray[np.int_]:
        """`beyond`, for these units."""
        rate, trials = self.counts.rate[units], self.counts.trials[units]
        centre = self.expected[units]
        # Most units are too near the centre for any limit, so they need no exact ones.
        reach = special.ndtri((1 + level) / 2) / 2 * np.sqrt(self._noise(centre, trials))
        reach = np.minimum(reach, (centre - self.family.bounds[0]) / 2)
        far, sides = np.abs(rate - centre) > reach, np.zeros(len(rate), np.int_)
        low, high = self.limits(centre[far], trials[far], level, spread)
        # A 0 may stand for any total too small to record, and is low only if all of those are.
        at_most = np.maximum(rate[far], self.family.least_total / trials[far])
        sides[far] = (rate[far] > high).astype(np.int_) - (at_most < low)
        return sides

    @property
    def exceeds_chance(self) -> bool:
        """Whether the records differ by more than noise alone would make them.

        Either Pearson's test says so at 5%, or too many are beyond noise's 99.8% limits.
        """
        noise = self._noise(self.expected, self.counts.trials)
        noisy = np.isfinite(noise) & (noise > 0)
        units = np.count_nonzero(noisy)
        freedom = units - len(self.counts.members)
        if freedom < 1:
            return False
        pearson = np.sum((self.counts.rate - self.expected)[noisy] ** 2 / noise[noisy])
        # Rare events make the statistic vary more than a chi-square, so that is scaled to match.
        kurtosis = noise[noisy] / self.family.variance(self.expected[noisy]) ** 2
        scale = 1 + self.family.discrete * kurtosis.mean() / 2
        if special.chdtrc(freedom / scale, pearson / scale) < 0.05:
            return True
        far_out = np.count_nonzero(self.beyond(OUTER_LEVEL, spread=False))
        return bool(far_out and special.bdtrc(far_out - 1, units, 1 - OUTER_LEVEL) < 0.01)

    def _noise(self, rate: Floats, trials: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(self.dispersion * self.family.variance(rate) / trials)

    def _limits_of_noise(self, rate: Floats, size: Floats, tail: float) -> Limits:
        family = self.family
        # A φ makes the trials count as so many fewer.
        effective = size / self.dispersion
        low, high = (total / effective for total in family.extremes(tail, effective, rate))
        # Exact limits reach half a count beyond a smooth curve's: half a real count, that is.
        inwards = family.discrete * (1 / effective - 1 / size) / 2
        lowest, highest = family.bounds
        low = np.where(low > lowest, np.minimum(low + inwards, rate), low)
        high = np.where(high < highest, np.maximum(high - inwards, rate), high)
        return low, high

    def _limits_with_spread(self, rate: Floats, size: Floats, tail: float) -> Limits:
        family, linked = self.family, self.family.link(rate)
        low = self._total_quantile(tail, family.inverse(linked + min(self.offset, 0)), size)
        high = self._total_quantile(1 - tail, family.inverse(linked + max(self.offset, 0)), size)
        # A count is too high when even the count below it has passed the quantile.
        return low / size, (high + family.discrete) / size

    def _total_quantile(self, probability: float, rate: Floats, size: Floats) -> Floats:
        """Of the model's predictive distribution for an ordinary unit."""
        family = self.family
        unit_noise = family.variance(rate) / family.slope(rate) ** 2
        between = self._equivalent_variance(self.dispersion * unit_noise / size, probability)
        variance = family.conjugate_variance(rate, unit_noise / between, 1)
        return family.total_quantile(probability, rate, variance, size, self.dispersion)

    def _equivalent_variance(self, noise: Floats, probability: float) -> Floats:
        """The known variance that would give the same normal limits as the uncertain one does."""
        totals = self.variances[:, None] + noise
        shares = np.broadcast_to(special.softmax(-(NODES**2) / 2)[:, None], totals.shape)
        limit = Mixture(NORMAL, shares, np.zeros(totals.shape), totals).quantile(probability)
        between = (limit / special.ndtri(probability)) ** 2 - noise
        return np.asarray(np.maximum(between, self.variances[0]))


def _distinct_pairs(first: Floats, second: Floats) -> tuple[Floats, Floats, Indices]:
    """The two sides of each distinct pair, and which pair each of those given is.

    The pairs are numbered, since `np.unique` is many times slower on rows than on numbers.
    """
    _, first_code = np.unique(first, return_inverse=True)
    _, second_code = np.unique(second, return_inverse=True)
    codes = first_code * len(second) + second_code
    _, example, which = np.unique(codes, return_index=True, return_inverse=True)
    return first[example], second[example], which


def funnel(fit: Fit) -> Funnel:
    """Control limits for the raw rates of a fit's players.

    They come from the model of `auto` for this season alone. It has no trend in size here, since
    size is the funnel's axis. A unit that is far out counts as an outlier in that model, and so
    does little to widen the limits that it is judged by.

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
    >>> funnel(fit([18, 22, 20, 19, 21, 23, 17, 20, 20, 21, 70], [400] * 11)).beyond(0.998)
    array([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1])
    """
    model, fitted = fit.shrinkage.model, fit.origin or fit
    if fitted.shrinkage.model:
        records = fitted.shrinkage.model.counts
    else:
        records = replace(fitted.counts, covariates=None, columns=())
    if not np.isnan(fit.dispersion):
        records = replace(records, dispersion=fit.dispersion)
    season = _fit_to_ordinary_units(records)

    hyper, link = season.hyper, season.model.link
    centres = link.family.link(hyper.centre)
    errors = centres - hyper.median(centres)
    variances = hyper.linked_variance * link.unit**2 + errors**2
    variances = hyper.quantiles(variances, special.ndtr(NODES))
    offset = 0.0
    is_one_league = records.covariates is None and records.groups is None
    if is_one_league and link.family.variance(fit.average) > 0:
        offset = hyper.median(centres) - float(link.family.link(fit.average))

    centre = model.peers.rate if model and records.covariates is not None else fit.averages
    expected = _on_own_attempts(fit, centre)
    return Funnel(fit.counts, expected, link.family, season.dispersion, variances, offset)


def _fit_to_ordinary_units(records: Counts) -> Estimates:
    """`auto` without a trend. In a small league, suspected outliers are then left out of it.

    A few units cannot tell one outlier from a wide spread, and the second would hide the first.
    """
    season, _ = fit_last_season([Record(records)], size_trend="off")
    if len(records) > SMALL_LEAGUE:
        return season
    ordinary = np.flatnonzero(season.averaged.chance_of_outlier[season.row_of_player] < SUSPECT)
    if len(records) / 2 < len(ordinary) < len(records):
        season, _ = fit_last_season([Record(records[ordinary])], size_trend="off")
    return season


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
    counts = fit.counts
    if isinstance(family := fit.posterior_family, Skewed):
        totals = np.maximum(counts.successes, family.least_total)
        counts = replace(counts, successes=totals, family=family)
    return chance_of_gap(counts, rate_on_own_attempts(fit), fit.dispersion)
