"""The model, and its fit. docs/model.md states the same in formulas.

A player's true rate has a conjugate prior around the rate of similar players, and its distance
from theirs carries over between seasons. Records rise or fall with trials partly because better
players get more of them, and partly because luckier ones do. Only the first part is in the prior.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators.counts import Floats
from estimators.methods.auto.coefficients import (
    BLOCKS,
    CENTRE,
    CURVE,
    LUCK,
    NUDGE,
    PHI,
    Block,
    Linear,
)
from estimators.methods.auto.design import Design, Earlier, Link, ModelRows, Window

WINDOW = 8
"""No season further back than this many is looked at."""
UNEVEN = 0.65
"""The curve's pull on any one player has a standard deviation of this share of itself."""
NEED_HISTORY = "level_now", "spread_now", "carry_over", "fade"
NEED_CURVE = "curve", "luck"

MAX_STEPS, LONGEST_STEP, TOLERANCE = 100, 1.5, 1e-3
RUN = 2048
"""So many rows stay in the processor's cache. More would need fresh memory at each step."""


class Belief(NamedTuple):
    """What the model expects of each row, before its record is seen."""

    peers: Floats
    strength: Floats
    """The trials that the peers' rate is worth."""
    past_weight: Floats
    mean: Floats
    """Of the true rate, given the player's past."""
    worth: Floats
    """The trials that this mean is worth."""
    phi: Floats
    luck: Floats
    """How far luck is expected to have moved a record with so many trials, on the link's scale."""


def believe(link: Link, rows: ModelRows, predictors: Sequence[Floats]) -> Belief:
    """The model itself. The seven predictors are broadcast against each other and the rows."""
    centre, curve, spread, log_rho, log_phi, carry_over, fade = predictors
    phi = np.exp(log_phi)
    # Luck accounts for the curve up to a multiple ρ of each record's noise, and skill for the rest.
    noise = np.sqrt(phi / (rows.trials * link.family.variance(rows.level))) / link.unit
    reach = np.exp(log_rho) * noise
    luck = reach * np.tanh(curve / reach)
    peers = link.move(rows.level, centre + curve - luck)
    usual = link.family.variance(link.move(rows.level, centre)) * np.exp(spread)
    uneven = link.family.variance(peers) * (UNEVEN * (curve - luck)) ** 2
    strength = phi / link.unit**2 / (usual + uneven)
    weight, weighted_rate, left = remember(
        rows.past, strength, special.expit(carry_over), special.expit(fade)
    )
    mean = peers
    if rows.past:
        mean = link.keep_inside(weighted_rate + (1 - weight) * peers, peers, 1 - weight)
    return Belief(peers, strength, weight, mean, strength / left, phi, luck)


def remember(
    past: Sequence[Earlier], strength: Floats, carry_over: Floats, fade: Floats
) -> tuple[Floats, Floats, Floats]:
    """A Kalman filter for each player's distance from the peers, the oldest season first.

    That distance has the variance 1/strength, in units where a rate from N trials has noise 1/N.
    In seasons Δ apart it has the correlation carry_over·fade^Δ. Returns the weight of the past,
    that weight times the past rate, and the share of the variance that is left unexplained.
    """
    weight, weighted_rate, explained = np.zeros((3, *strength.shape))
    for season in past:
        later = np.s_[..., season.start :]
        known, kept = explained[later], fade**season.wait
        lasting = carry_over - known
        gain = lasting * season.trials / ((1 - known) * season.trials + strength[later])
        for mean, seen in ((weight[later], 1.0), (weighted_rate[later], season.rate)):
            mean += gain * (seen - mean)
            mean *= kept
        known += gain * lasting
        known *= kept**2
    return weight, weighted_rate, 1 - explained


def record_moments(link: Link, trials: Floats, belief: Belief) -> tuple[Floats, Floats, Floats]:
    """The mean and variance of a recorded rate, and its third moment over that variance."""
    mean = link.move(belief.mean, belief.luck)
    weight, c = belief.worth / belief.phi, link.curvature
    variance = link.family.variance(mean) * (1 + belief.worth / trials) / (weight - c)
    skew = link.variance_slope(mean) * (2 + belief.worth / trials) / (weight - 2 * c)
    # Records that were selected for their luck vary less: part of their variance has become bias.
    return mean, variance * np.exp(-np.minimum((mean - belief.mean) ** 2 / variance, 3)), skew


@dataclass(frozen=True)
class Model:
    """The coefficients' normal posterior, and what is needed to apply it."""

    link: Link
    design: Design
    level: float
    level_variance: float
    block: NDArray[np.str_]
    """Each coefficient's block."""
    coefficients: Floats
    covariance: Floats

    def __getitem__(self, block: str) -> Floats:
        return np.asarray(self.coefficients[self.block == block])

    def errors(self, block: str) -> Floats:
        return np.asarray(np.sqrt(self.covariance.diagonal()[self.block == block]))

    def contrasts(self, terms: NDArray[Any]) -> Floats:
        """Sums of coefficients on the link's scale, above their standard errors."""
        variances = np.einsum("ij,ij->i", terms @ self.covariance, terms)
        return np.asarray(self.link.unit * np.array([terms @ self.coefficients, variances**0.5]))

    @property
    def free(self) -> set[str]:
        """The blocks that were not held at their prior means."""
        return set(self.block[self.covariance.diagonal() != 0].tolist())

    def believe(self, rows: ModelRows) -> Belief:
        predictors = Linear(rows.columns, self.free).predictors(self.coefficients)
        return believe(self.link, rows, predictors)

    def errors_of_belief(self, rows: ModelRows) -> Floats:
        """Standard errors of each row's prior mean, above those of its log worth."""
        variances = []
        for run, linear in _runs(rows, self.free):
            belief = believe(self.link, run, linear.nudged(self.coefficients))
            values = belief.mean, np.log(belief.worth)
            variances.append([linear.variances(each, self.covariance) for each in values])
        return np.asarray(np.abs(np.hstack(variances)) ** 0.5)

    def surprise(self, rows: ModelRows) -> Floats:
        """Half the squared distance of each record from its mean, in standard deviations."""
        mean, variance, _ = record_moments(self.link, rows.trials, self.believe(rows))
        return ((rows.rate - mean) ** 2 + rows.within) / variance / 2


def fit_model(window: Window, rows: ModelRows, size_trend: str) -> Model:
    """Fit without the curve in trials and with it, and keep the one that the data favour."""
    blocks = BLOCKS | {"phi": _phi_prior(window)}
    if not rows.past:
        blocks |= {name: blocks[name]._replace(sd=0) for name in NEED_HISTORY}
    no_curve = {name: blocks[name]._replace(sd=0) for name in NEED_CURVE}
    flat, _ = _solve(window, rows, blocks | no_curve)
    counts, (phi_error,) = window.records[-1], flat.errors("phi")
    if counts.family.discrete and flat["phi"] < 0 and not (rows.past or counts.known_dispersion):
        # One total a player cannot show that counts are steadier than Poisson's, so φ stops at 1.
        blocks["phi"] = Block(PHI, 0, 0)
        flat, _ = _solve(window, rows, blocks | no_curve)
    curved, size = _solve(window, rows, blocks, start=flat.coefficients)
    # The Savage–Dickey ratio: how much less likely the data make a curve of exactly 0.
    terms = curved.block == "curve"
    variances, axes = np.linalg.eigh(curved.covariance[np.ix_(terms, terms)] / size**2)
    variances = np.maximum(variances, 1e-15)
    log_factor = ((curved["curve"] @ axes / size) ** 2 / variances + np.log(variances)).sum() / 2
    # The evidence must not rest on one record.
    log_factor -= np.max(flat.surprise(rows) - curved.surprise(rows))
    may_have_trend = size_trend == "auto" and not counts.has_standard_errors
    model = curved if size_trend == "on" or (may_have_trend and log_factor > TOLERANCE) else flat
    if not blocks["phi"].sd:
        # A φ that stopped at 1 may yet be higher, and the intervals must allow for that.
        model.covariance[model.block == "phi", model.block == "phi"] = phi_error**2
    return model


def posterior_covariance(information: Floats, sd: Floats) -> Floats:
    """Under independent normal priors, where an `sd` of 0 fixes a coefficient."""
    scale = np.outer(sd, sd)
    scaled = information * scale
    # The diagonal is padded a little, because trials in the billions make it all but singular.
    return np.asarray(np.linalg.inv(scaled + np.diag(1 + 1e-12 * scaled.diagonal())) * scale)


def _phi_prior(window: Window) -> Block:
    """Of log φ: known, or measured within players, or left to the spread of the records."""
    counts, link = window.records[-1], window.link
    if known := counts.dispersion or link.family.dispersion:
        return Block(PHI, np.log(known), 0)
    sd = BLOCKS["phi" if link.family.discrete else "spread"].sd
    guess = Block(PHI, np.log(link.guess_phi(counts)), sd)
    if not (measured := counts.known_dispersion) or counts.rows is None:
        return guess
    freedom = (counts.rows - 1) @ (link.family.variance(counts.rate) > 0)
    precisions = np.array([1 / guess.sd**2, freedom / 2])
    mean = np.average([guess.mean, np.log(measured)], weights=precisions)
    return Block(PHI, mean, precisions.sum() ** -0.5)


def _solve(
    window: Window, rows: ModelRows, blocks: dict[str, Block], start: Floats | None = None
) -> tuple[Model, float]:
    """Fisher scoring for the posterior mode. Also returns the size that it learnt for the curve."""
    runs = list(_runs(rows, [name for name, block in blocks.items() if block.sd]))
    linear = runs[0][1]
    mean, guess, learnt = np.array([blocks[name][1:] for name in linear.block]).T
    same_block = np.equal.outer(linear.block, linear.block)
    of_rates = (linear.predictor == CENTRE) | (linear.predictor == CURVE)
    coefficients = mean if start is None else start
    sd, covariance, step, pace = guess, np.zeros(same_block.shape), np.zeros(len(mean)), 1.0
    for _ in range(MAX_STEPS):
        score, information = _score(window.link, runs, coefficients, covariance)
        covariance = posterior_covariance(information, sd)
        precision = 1 / np.where(sd > 0, sd, np.inf) ** 2
        slope = score - precision * (coefficients - mean)
        newton = covariance @ slope
        # A step against the last one shows that the last one overshot.
        pace = pace / 2 if slope @ step < 0 else min(1.25 * pace, 1)
        longest = np.where(of_rates, np.abs(newton[of_rates]).max(), np.abs(newton))
        step = pace * newton / np.maximum(longest / LONGEST_STEP, 1)
        coefficients = coefficients + step
        # Schall's update of each learnt variance, with one degree of freedom given to the guess.
        freedom = same_block @ (1 - precision * covariance.diagonal())
        squares = same_block @ (coefficients - mean) ** 2
        before, sd = sd, np.where(learnt, np.sqrt((squares + guess**2) / (freedom + 1)), sd)
        if pace * slope @ newton + precision @ (sd - before) ** 2 < TOLERANCE:
            break
    league = float(window.levels[-2]), float(window.level_variance[-2])
    model = Model(window.link, window.design, *league, linear.block, coefficients, covariance)
    return model, float(before[linear.block == "curve"][0])


def _runs(rows: ModelRows, free: Collection[str]) -> Iterator[tuple[ModelRows, Linear]]:
    # Each run also costs a few passes over the covariance, so many coefficients need longer ones.
    width = sum(each.shape[1] for each in rows.columns.values())
    return ((run, Linear(run.columns, free)) for run in rows.runs(max(RUN, width**2 // 8)))


def _score(
    link: Link, runs: Sequence[tuple[ModelRows, Linear]], coefficients: Floats, covariance: Floats
) -> tuple[Floats, Floats]:
    """The score and information of the records' means and variances (Crowder's equations).

    Only those two moments are fitted, so talent and noise may have any shape.
    """
    found = [_equations(link, *run, coefficients, covariance) for run in runs]
    of_means, of_squares, excesses, weights = zip(*found, strict=True)
    excess, weight, tails = np.concatenate(excesses), np.concatenate(weights), 1.0
    if weight.any():
        # Squares say less where they are seen to have heavy tails, or one outlier would set φ.
        usual = excess @ weight / weight.sum()
        tails = max((excess - usual) ** 2 @ weight / len(weight) / max(1 + usual, 1) ** 2, 1)
    both: Any = sum(of_means) + sum(of_squares) / tails
    return both[0], both[1:]


def _equations(
    link: Link, rows: ModelRows, linear: Linear, coefficients: Floats, covariance: Floats
) -> tuple[Any, ...]:
    """The equations of these rows' means and of their squares; each square's excess and weight."""
    belief = believe(link, rows, linear.nudged(coefficients))
    means, variances, skews = record_moments(link, rows.trials, belief)
    residual, variance, skew = rows.rate - means[0], variances[0], skews[0]
    # The square's part that skewness does not explain is uncorrelated with the residual. As in
    # REML, it gets back what fitting the mean took from it.
    fitted = np.minimum(linear.variances(means, covariance), variance)
    square = residual**2 + rows.within + fitted - variance - skew * residual
    # Squares say less than normal theory claims where events are rare, and nothing of one trial.
    pairs = 1 + link.curvature / rows.trials
    weight = rows.size * (pairs > 0) / np.maximum(pairs, 0.5) / (2 + skew**2 / variance)
    of_means = linear.equations(means, residual, rows.size / variance)
    of_squares = linear.equations(variances - skew * means, square, weight / variance**2)
    if rows.past and LUCK in linear.free:
        # Skill lasts and luck does not, so a player's past centres on the peers if ρ is right.
        # Those records have taught the other coefficients already, as rows of their own.
        peers, strength, past_weight, mean, worth, phi, _ = (each[0] for each in belief)
        explained = phi * link.family.variance(peers) * (1 / strength - 1 / worth)
        by_rho = past_weight * (belief.peers[1 + linear.free.index(LUCK)] - peers) / NUDGE
        lasting, at = special.expit(coefficients[-2:]).prod(), linear.block.tolist().index("luck")
        of_past = lasting * by_rho / np.where(explained > 0, explained, np.inf)
        of_means[[0, 1 + at], at] += of_past @ (mean - peers), of_past @ by_rho
    return of_means, of_squares, square / variance, weight
