"""A prior whose centre and spread depend on trials, averaged over what the data allow.

A player's true rate has mean m and variance ρ·m(1 − m), so his raw rate has variance
m(1 − m)(ρ + (1 − ρ)/N). The angle 2·arcsin √m is a smooth curve in log N plus any covariates,
and logit ρ is a parabola in log N. Given the parabola and the curve's amplitude, the curve is a
ridge regression, so those four numbers are integrated over on a grid and nothing is optimised.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from estimators.counts import Counts, Floats, Indices
from estimators.posteriors import BetaPosterior, matching_beta
from estimators.stein import shrink

# The hyperprior. Sizes are in log odds, and slopes are per standard deviation of log N.
CURVE_AMPLITUDES = (0.0, 0.1, 0.3, 1.0)
CURVE_WAVES = 8
WAVE_DECAY = 0.85
COVARIATE_SD = 0.5
SPREAD_SLOPE_SD = 1.5
SPREAD_BENDS = (-0.7, -0.3, 0.0, 0.3)
ODDS_OF_A_BEND = 0.005
TYPICAL_TALENT_SD = 0.45

BINS = 64
REWEIGHTINGS = 3


@dataclass(frozen=True)
class Hierarchy:
    """Posterior moments of each true rate."""

    mean: Floats
    variance: Floats
    weight: Floats
    centre: Floats
    dispersion: float
    """ρ at the typical number of trials."""
    trend_probability: float

    def around(self, estimate: Floats) -> BetaPosterior:
        """Centre on another estimate, and spread by its mean squared error under this model."""
        return matching_beta(estimate, self.variance + (self.mean - estimate) ** 2)


@dataclass(frozen=True)
class _Cells:
    """Groups of players who share a prior, sorted by trials and gathered into bins."""

    index: Indices
    size: Floats
    trials: Floats
    rate: Floats
    spread: Floats
    design: Floats
    """Columns: the intercept, the curve's terms, the covariates."""
    curve_terms: int
    bin_starts: Indices
    bin_size: Floats
    bin_trials: Floats
    bin_position: Floats


@dataclass(frozen=True)
class _Averaged:
    """The posterior over a grid of hyperparameters."""

    level: Floats
    mass: Floats
    """By amplitude, then by point of the grid."""
    coefficients: Floats
    precision: Floats
    prior_sd: Floats
    bin_weight: Floats

    @property
    def mean_coefficients(self) -> Floats:
        mean: Floats = np.einsum("ag,agp->p", self.mass, self.coefficients)
        return mean


def fit_hierarchy(counts: Counts, trend: bool = True) -> Hierarchy:
    """Fit the model. Without `trend`, every player has the same prior."""
    cells = _cells(counts, trend)
    pooled = counts.pooled_rate
    unit = pooled * (1 - pooled)
    origin = 2 * np.arcsin(np.sqrt(pooled))
    # A centre at 0 or 1 would claim that a player has no noise at all.
    half_a_trial = 0.5 / (counts.trials.sum() + 1)
    limits = max(pooled / 50, half_a_trial), 1 - max((1 - pooled) / 50, half_a_trial)

    def centres(averaged: _Averaged) -> Floats:
        angle = np.clip(origin + cells.design @ averaged.mean_coefficients, 0, np.pi)
        rates: Floats = np.clip(np.sin(angle / 2) ** 2, *limits)
        return rates

    levels = np.linspace(np.log(0.003 / counts.trials.mean()), 2, 30)
    slopes, bends = np.linspace(-3, 3, 9), np.array(SPREAD_BENDS)
    axes = [levels, slopes, bends] if cells.curve_terms else [levels, np.zeros(1), np.zeros(1)]
    centre = np.full(len(cells.size), pooled)
    for _ in range(REWEIGHTINGS):
        gram = _gram_by_bin(cells, centre, origin)
        averaged = _average(cells, gram, unit, axes)
        centre = centres(averaged)
    # With many players the posterior is narrower than the grid's step.
    mass = averaged.mass.sum(axis=0).reshape([len(axis) for axis in axes])
    axes[:2] = _zoom(axes[0], mass.sum(axis=(1, 2))), _zoom(axes[1], mass.sum(axis=(0, 2)))
    averaged = _average(cells, gram, unit, axes)
    return _per_player(counts, cells, averaged, centres(averaged))


def _cells(counts: Counts, trend: bool) -> _Cells:
    if trend and counts.covariates is not None:
        order = np.argsort(counts.trials)
        index = np.empty_like(order)
        index[order] = np.arange(len(order))
        size, spread = np.ones(len(order)), np.zeros(len(order))
        trials, rate = counts.trials[order], counts.rate[order]
        varying = counts.covariates[order][:, np.ptp(counts.covariates, axis=0) > 0]
        covariates = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    else:
        bands = counts.by_trials
        index, size, trials = bands.index, bands.size, bands.value
        rate = bands.mean(counts.rate)
        spread = bands.mean((counts.rate - rate[index]) ** 2)
        covariates = np.empty((len(size), 0))

    log_trials = np.log(trials / trials[0])
    share = log_trials / (log_trials[-1] or 1)
    position = share - np.average(share, weights=size)
    position /= np.sqrt(np.average(position**2, weights=size)) or 1
    curve = np.empty((len(size), 0))
    if trend and log_trials[-1] > 0:
        k = np.arange(2, CURVE_WAVES + 1)
        waves = np.cos(np.pi * share[:, None] * k) * WAVE_DECAY ** (k - 1)
        curve = np.column_stack([position, waves - np.average(waves, axis=0, weights=size)])

    _, starts = np.unique((share * (BINS - 0.5)).astype(np.intp), return_index=True)
    bin_size = np.add.reduceat(size, starts)
    return _Cells(
        index=index,
        size=size,
        trials=trials,
        rate=rate,
        spread=spread,
        design=np.column_stack([np.ones(len(size)), curve, covariates]),
        curve_terms=curve.shape[1],
        bin_starts=starts,
        bin_size=bin_size,
        bin_trials=bin_size / np.add.reduceat(size / trials, starts),
        # The parabola for the spread is not trusted far out among a few extreme players.
        bin_position=np.clip(np.add.reduceat(size * position, starts) / bin_size, -2, 2),
    )


def _gram_by_bin(cells: _Cells, centre: Floats, origin: float) -> Floats:
    """Cross-products of the design and the working response, as in a generalised linear model.

    The response is linear in the raw rate, so its variance is right even for rare events,
    where the arcsine of a count is badly biased.
    """
    unit = centre * (1 - centre)
    response = 2 * np.arcsin(np.sqrt(centre)) - origin + (cells.rate - centre) / np.sqrt(unit)
    rows = np.column_stack([cells.design, response]) * np.sqrt(cells.size)[:, None]
    gram: Floats = np.array([part.T @ part for part in np.split(rows, cells.bin_starts[1:])])
    gram[:, -1, -1] += np.add.reduceat(cells.size * cells.spread / unit, cells.bin_starts)
    return gram


def _average(cells: _Cells, gram: Floats, unit: float, axes: list[Floats]) -> _Averaged:
    level, slope, bend = (axis.ravel() for axis in np.meshgrid(*axes, indexing="ij"))
    u = cells.bin_position
    odds = np.exp(level[:, None] + np.outer(slope, u) + np.outer(bend, u**2 - 1))
    rho = odds / (1 + odds)
    variance = rho + (1 - rho) / cells.bin_trials
    # Talent's spread in log odds is rarely near 0 or far above the typical value.
    talent = odds @ cells.bin_size / cells.size.sum() / unit / TYPICAL_TALENT_SD**2
    log_prior = np.log(talent) - 3 * np.log1p(talent)
    log_prior -= (slope / SPREAD_SLOPE_SD) ** 2 / 2
    log_prior += np.log(np.where(bend == 0, 1, ODDS_OF_A_BEND))

    amplitudes = np.array(CURVE_AMPLITUDES if cells.curve_terms else [0.0])
    terms = cells.design.shape[1]
    prior_sd = np.full((len(amplitudes), 1, terms), COVARIATE_SD * np.sqrt(unit))
    prior_sd[..., 0] = np.pi
    prior_sd[..., 1 : 1 + cells.curve_terms] = amplitudes[:, None, None] * np.sqrt(unit)

    weighted = np.tensordot(1 / variance, gram, axes=1)
    precision = np.eye(terms) + weighted[:, :-1, :-1] * prior_sd[..., None] * prior_sd[..., None, :]
    target = weighted[:, :-1, -1] * prior_sd
    solved = np.linalg.solve(precision, target[..., None])[..., 0]
    deviance = (
        np.log(variance) @ cells.bin_size
        + weighted[:, -1, -1]
        - (solved * target).sum(axis=-1)
        + np.linalg.slogdet(precision).logabsdet
    )
    mass = special.softmax(log_prior - deviance / 2)
    return _Averaged(level, mass, solved * prior_sd, precision, prior_sd, rho / variance)


def _zoom(grid: Floats, mass: Floats) -> Floats:
    (likely,) = np.nonzero(mass > 1e-5 * mass.max())
    ends = grid[max(likely[0] - 1, 0)], grid[min(likely[-1] + 1, len(grid) - 1)]
    return np.linspace(*ends, len(grid))


def _per_player(counts: Counts, cells: _Cells, averaged: _Averaged, centre: Floats) -> Hierarchy:
    grid_mass = averaged.mass.sum(axis=0)
    bin_weight = np.clip(grid_mass @ averaged.bin_weight, 1e-15, 1 - 1e-15)
    bin_weight_variance = grid_mass @ (averaged.bin_weight - bin_weight) ** 2
    # Between bins, interpolate what the prior is worth in trials.
    log_trials, log_bin_trials = np.log(cells.trials), np.log(cells.bin_trials)
    log_worth = np.interp(log_trials, log_bin_trials, log_bin_trials - special.logit(bin_weight))
    weight = special.expit(log_trials - log_worth)
    weight_variance = np.interp(log_trials, log_bin_trials, bin_weight_variance)

    scatter = averaged.coefficients - averaged.mean_coefficients
    sd = averaged.prior_sd
    given_grid = np.linalg.inv(averaged.precision) * sd[..., None] * sd[..., None, :]
    covariance = np.tensordot(
        averaged.mass, given_grid + scatter[..., None] * scatter[..., None, :], axes=2
    )
    centre_variance = centre * (1 - centre) * (cells.design @ covariance * cells.design).sum(axis=1)

    at = cells.index
    own_centre, own_weight = centre[at], weight[at]
    mean = shrink(counts.rate, own_centre, own_weight)
    variance = (
        mean * (1 - mean) * (weight / (cells.trials + weight))[at]
        + weight_variance[at] * (counts.rate - own_centre) ** 2
        + ((1 - weight) ** 2 * centre_variance)[at]
    )
    return Hierarchy(
        mean=mean,
        variance=variance,
        weight=own_weight,
        centre=own_centre,
        dispersion=float(grid_mass @ special.expit(averaged.level)),
        trend_probability=float(averaged.mass[1:].sum()),
    )
