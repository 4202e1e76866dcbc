"""The probability model, as docs/model.md states it: its priors, and a record's likelihood.

A player's true rate has a prior around the rate of similar players, the peers. A few
players are outliers, whose prior is much wider. Nothing in this file fits anything.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators.counts import Counts, Floats, Indices
from estimators.families import NORMAL
from estimators.methods.auto.design import Design
from estimators.methods.auto.history import filter_past
from estimators.methods.auto.link import UNIT_IN_SDS, Link
from estimators.methods.auto.prior_scales import sd_of_ordinary_records
from estimators.methods.auto.rows import Rows, Window, guess_dispersion
from estimators.skewed import Skewed

OUTLIER_FACTOR, LEAST_OUTLIER_VARIANCE = 5.0, 0.25
"""Where an ordinary prior has the variance v, an outlier's has FACTOR²·v + ω."""
NORMAL_OUTLIER_SD = 1.0
"""A normal outlier's has v + SD². If it grew faster with v, then a league that has no outliers
would seem to have little spread and much noise, wherever φ is not known."""
CHANCE_OF_TREND = 0.05
RHO_CHANCES = {0.1: 0.4, 10.0: 0.6}
"""Given a trend, the values that ρ may have, and the prior probability of each."""
UNEVEN = 0.65
"""The trend's pull on any one player has a standard deviation of this share of itself."""


class Predictors(NamedTuple):
    """The sums of the model's terms, with a row for each draw and a column for each player.

    The last five are the same for every player, so they have one column.
    """

    centre: Floats
    curve: Floats
    log_spread: Floats
    log_rho: Floats
    log_dispersion: Floats
    logit_outliers: Floats
    logit_carry_over: Floats
    logit_fade: Floats


BY_PLAYER = 3
"""So many of the predictors differ between players."""


class Term(NamedTuple):
    """Parameters that add to one predictor, and their normal prior. An `sd` of 0 fixes them."""

    predictor: str
    mean: float
    sd: float


TERMS = {
    "intercept": Term("centre", 0, 1.5),
    "intercept_now": Term("centre", 0, 0.5),
    "numbers": Term("centre", 0, 1.5),
    "categories": Term("centre", 0, 0.2),
    "groups": Term("centre", 0, 0.2),
    "curve": Term("curve", 0, 0.15),
    "spread": Term("log_spread", -1, 1.2),
    "spread_now": Term("log_spread", 0, 0.2),
    "group_spreads": Term("log_spread", 0, 0.35),
    # ρ is not learnt, but fixed at each value in `RHO_CHANCES` in turn.
    "log_rho": Term("log_rho", 0, 0),
    "dispersion": Term("log_dispersion", 0, 0.85),
    # The share of outliers is learnt. Were it fixed, any more of them would pass for noise.
    "outliers": Term("logit_outliers", special.logit(0.01), 1),
    "carry_over": Term("logit_carry_over", 2.1, 2),
    "fade": Term("logit_fade", 2.1, 1),
}
RANDOM_EFFECTS = "categories", "groups", "group_spreads"
"""These terms learn their own sd. The one in `TERMS` is a guess that is worth one effect."""
NEED_HISTORY = "intercept_now", "spread_now", "carry_over", "fade"
OVERDISPERSION = Term("log_dispersion", 0.8, 0.4)
"""Counts with one total a player are Poisson's, or else have this prior of log φ. Its upper tail is
short, since otherwise one small unit with an extreme count would pass for noise in everyone."""
PLAYERS_FOR_EVEN_ODDS = 500
"""The prior odds of overdispersion are the square of the number of players over this. A few totals
can hardly correct a wrong guess, so for them the usual Poisson model is presumed."""
SD_OF_GUESSED_DISPERSION = 2 * TERMS["spread"].sd
"""Of log φ for means, which have no natural φ. Its prior mirrors that of log σ², so that neither
noise nor spread is favoured where the data cannot tell them apart."""


class RatePrior(NamedTuple):
    """The prior of each true rate, for an ordinary player. Each has a row for each draw."""

    peers: Floats
    """m, the rate of similar players."""
    past_weight: Floats
    """The share of `mean` that comes from the player's earlier seasons."""
    mean: Floats
    """μ, which is m for a player with no past."""
    explained: Floats
    """The share of the variance about m that the past explains."""
    variance: Floats
    """v, the variance that is left, on the link's scale."""
    dispersion: Floats
    """φ."""
    share_of_outliers: Floats
    """π."""
    luck: Floats
    """ℓ, how far luck is expected to have moved a record of this size, on the link's scale."""


@dataclass(frozen=True)
class Model:
    """The model for one league. A draw of its parameters has one for each column of the design."""

    link: Link
    design: Design
    terms: dict[str, Term]
    outlier_variance: float
    """ω. It grows with the most extreme record, which would otherwise need a larger σ."""
    chance_of_poisson: float = 0.0
    """The prior probability that φ is 1. Otherwise it has the prior in `terms`."""

    @classmethod
    def of(cls, window: Window) -> "Model":
        """The model with the priors that suit these seasons. `alternatives` settles the rest."""
        counts, link = window.records[-1], window.link
        has_history = len(window.seasons) > 1
        terms = dict(TERMS)
        # One long record can be most of the league's rate, yet it is only one of the players.
        typical = window.extents[-1].typical_rate
        gap = link.family.link(typical) - link.family.link(window.level)
        terms["intercept"] = terms["intercept"]._replace(mean=gap / link.unit)
        if link.family is NORMAL:
            # One wild record stretches the link's unit, but says nothing of the others' spread.
            shift = np.log(UNIT_IN_SDS * sd_of_ordinary_records(counts) / link.unit)
            terms["spread"] = terms["spread"]._replace(mean=terms["spread"].mean + shift)

        if counts.family.discrete and not (has_history or counts.known_dispersion):
            terms["dispersion"] = OVERDISPERSION
            chance_of_poisson = 1 / (1 + (len(counts) / PLAYERS_FOR_EVEN_ODDS) ** 2)
        else:
            terms["dispersion"] = _dispersion_prior(counts)
            chance_of_poisson = 0.0

        largest_ratio = max(extent.largest_ratio for extent in window.extents)
        outlier_variance = max(LEAST_OUTLIER_VARIANCE, (largest_ratio - 1) / 4)
        model = cls(link, window.design, terms, outlier_variance, chance_of_poisson)
        return model if has_history else model.without(*NEED_HISTORY)

    def without(self, *names: str) -> "Model":
        """The same model, with these terms fixed at their prior means."""
        fixed = {name: self.terms[name]._replace(sd=0) for name in names}
        return replace(self, terms=self.terms | fixed)

    def with_term(self, name: str, mean: float, sd: float) -> "Model":
        """The same model, with another prior for one term."""
        term = self.terms[name]._replace(mean=mean, sd=sd)
        return replace(self, terms=self.terms | {name: term})

    def alternatives(self, size_trend: str) -> list[tuple["Model", float]]:
        """The models that are averaged, each with its prior probability."""
        return [
            (model, chance_of_dispersion * chance)
            for with_dispersion, chance_of_dispersion in self._by_dispersion()
            for model, chance in with_dispersion._by_trend(size_trend)
            if chance_of_dispersion and chance
        ]

    def _by_dispersion(self) -> list[tuple["Model", float]]:
        poisson = self.with_term("dispersion", mean=0, sd=0)
        return [(poisson, self.chance_of_poisson), (self, 1 - self.chance_of_poisson)]

    def _by_trend(self, size_trend: str) -> list[tuple["Model", float]]:
        chance_of_trend = {"auto": CHANCE_OF_TREND, "on": 1.0, "off": 0.0}[size_trend]
        with_trend = [
            (self.with_term("log_rho", mean=np.log(rho), sd=0), chance * chance_of_trend)
            for rho, chance in RHO_CHANCES.items()
        ]
        return [*with_trend, (self.without("curve"), 1 - chance_of_trend)]

    def columns(self, *names: str) -> NDArray[np.bool_]:
        """Which parameters belong to these terms."""
        return np.isin(self.design.terms, names)

    @cached_property
    def prior_mean(self) -> Floats:
        return np.array([self.terms[name].mean for name in self.design.terms], np.float64)

    @cached_property
    def prior_sd(self) -> Floats:
        sd = np.array([self.terms[name].sd for name in self.design.terms], np.float64)
        # A covariate that does not vary has nothing to say.
        sd[self.columns("numbers", "categories")] *= self.design.covariate_factor > 0
        sd[self.columns("numbers")] *= self.design.collinearity
        return sd

    @cached_property
    def predictor(self) -> Indices:
        """For each parameter, the position in `Predictors` of the one that it adds to."""
        names = [self.terms[name].predictor for name in self.design.terms]
        return np.array([Predictors._fields.index(name) for name in names])

    def predictors(self, rows: Rows, draws: Floats) -> Predictors:
        """The design matrix times each draw, for each predictor in turn."""
        own = [self.predictor == at for at in range(len(Predictors._fields))]
        by_player = [(draws * columns) @ rows.matrix.T for columns in own[:BY_PLAYER]]
        shared = [draws[:, columns] for columns in own[BY_PLAYER:]]
        return Predictors(*by_player, *shared)

    def rate_prior(self, rows: Rows, predictors: Predictors) -> RatePrior:
        """From the predictors to the prior of each row's true rate."""
        link = self.link
        dispersion = np.exp(predictors.log_dispersion)
        outliers = special.expit(predictors.logit_outliers)

        # Luck explains the curve up to a multiple ρ of the record's noise, and skill the rest.
        trials = np.where(rows.trials > 0, rows.trials, self.design.curve.ends[0])
        noise = np.sqrt(dispersion * (link.noise(rows.league_rate) / trials))
        most_luck = np.exp(predictors.log_rho) * noise
        luck = most_luck * np.tanh(predictors.curve / most_luck)
        skill = predictors.curve - luck

        peers = link.move(rows.league_rate, predictors.centre + skill)
        variance = np.exp(2 * predictors.log_spread) + (UNEVEN * skill) ** 2
        if not rows.past:
            nothing = np.zeros(peers.shape)
            return RatePrior(peers, nothing, peers, nothing, variance, dispersion, outliers, luck)

        strength = dispersion * link.noise(peers) / variance
        carry_over = special.expit(predictors.logit_carry_over)
        past = filter_past(rows.past, strength, carry_over, special.expit(predictors.logit_fade))
        mean = past.weighted_rate + (1 - past.weight) * peers
        variance *= 1 - past.explained
        return RatePrior(
            peers, past.weight, mean, past.explained, variance, dispersion, outliers, luck
        )

    def strengths(self, prior: RatePrior) -> Floats:
        """The prior sample size M. The axes are: ordinary or outlier, the draw, and the row."""
        if self.link.family is NORMAL:
            of_outlier = prior.variance + NORMAL_OUTLIER_SD**2
        else:
            of_outlier = OUTLIER_FACTOR**2 * prior.variance + self.outlier_variance
        noise = prior.dispersion * self.link.noise(prior.peers)
        return np.asarray(noise / np.stack([prior.variance, of_outlier]))

    def log_joint(self, rows: Rows, prior: RatePrior, strengths: Floats) -> Floats:
        """log p(record, kind of player), with the same axes as `strengths`."""
        family = self.link.family
        logs = family.log_marginal(rows.total, rows.trials, prior.mean, strengths, prior.dispersion)
        logs[0] += np.log1p(-prior.share_of_outliers)
        logs[1] += np.log(prior.share_of_outliers)
        return logs

    def log_likelihood(self, rows: Rows, prior: RatePrior) -> Floats:
        """Of each row's record, given the hyperparameters."""
        return log_sum(*self.log_joint_as_seen(rows, prior))

    def log_joint_as_seen(self, rows: Rows, prior: RatePrior) -> tuple[Floats, Floats]:
        """`log_joint` for an ordinary player and an outlier, with the effects of luck."""
        strengths = self.strengths(prior)
        if not prior.luck.any():
            ordinary, outlier = self.log_joint(rows, prior, strengths)
            return ordinary, outlier

        mean = self.link.move(prior.mean, prior.luck)
        ordinary, outlier = self.log_joint(rows, prior._replace(mean=mean), strengths)
        # Records that were selected for their luck vary less: part of their variance has become
        # a shift. The factor exp(−shift·r²/2) divides a normal's variance by 1 + shift.
        variance = self.link.family.conjugate_variance(mean, strengths[0], prior.dispersion)
        variance *= 1 + strengths[0] / rows.trials
        shift = (mean - prior.mean) ** 2 / variance
        r_squared = (rows.total / rows.trials - mean) ** 2 / variance
        # It is divided by its mean, for a r² that is gamma. Near a bound, r² varies more than 2.
        low, high = self.link.family.bounds
        of_r_squared = 2 + 6 * variance / np.minimum(mean - low, high - mean) ** 2
        log_mean = -np.log1p(shift * of_r_squared / 2) / of_r_squared
        return ordinary - shift * r_squared / 2 - log_mean, outlier

    def log_support_of_past(self, rows: Rows, parameters: Floats) -> float:
        """log p(past | this season's size) − log p(past), summed over the rows, and at most 0.

        Skill lasts and luck does not. So if a trend is skill, those with short records now did
        badly before as well. This counts only as far as talent lasts from season to season.
        It never counts in favour, since the earlier seasons' rows have shown the trend already.
        """
        if not rows.past:
            return 0.0
        predictors = self.predictors(rows, parameters[None])
        prior = self.rate_prior(rows, predictors)
        lasting = special.expit(predictors.logit_carry_over) * special.expit(predictors.logit_fade)
        skill = prior.peers - self.link.move(rows.league_rate, predictors.centre)
        # The pull of the past from the centre, which is taken to be normal.
        pull = prior.mean - prior.peers + prior.past_weight * skill
        expected = prior.past_weight * skill
        explained = prior.variance * prior.explained / (1 - prior.explained)
        variance = np.where(explained > 0, explained * self.link.slope(prior.peers) ** 2, np.inf)
        log_ratios = (pull**2 - (pull - expected) ** 2) / (2 * variance)
        return min(float(np.sum(lasting * log_ratios)), 0.0)


def log_sum(first: Floats, second: Floats) -> Floats:
    """The same as np.logaddexp, which takes five times as long."""
    return np.asarray(np.maximum(first, second) + np.log1p(np.exp(-np.abs(first - second))))


def _dispersion_prior(counts: Counts) -> Term:
    """Of log φ: known, or measured from each player's own rows, or guessed."""
    usual = TERMS["dispersion"]
    if known := counts.dispersion or counts.family.dispersion:
        return usual._replace(mean=np.log(known), sd=0)
    mean = np.log(guess_dispersion(counts))
    sd = usual.sd if counts.family.discrete else SD_OF_GUESSED_DISPERSION
    if not counts.known_dispersion:
        return usual._replace(mean=mean, sd=sd)
    # The logarithm of a variance on d degrees of freedom has the precision d/2.
    measured, freedom = measured_dispersion(counts)
    precisions = np.array([1 / sd**2, freedom / 2])
    mean = np.average([mean, np.log(measured)], weights=precisions)
    return usual._replace(mean=mean, sd=precisions.sum() ** -0.5)


def measured_dispersion(counts: Counts) -> tuple[float, float]:
    """φ as the scatter of each player's own rows shows it, and its degrees of freedom."""
    assert counts.scatter is not None and counts.rows is not None
    family = counts.family
    variance = family.variance(counts.rate)
    varies = variance > 0
    freedom = counts.rows[varies] - 1
    pearson = np.sum(counts.scatter[varies] / variance[varies])
    expected = freedom
    if isinstance(family, Skewed):
        # Scatter is divided by the square of a noisy mean, which makes it too small on average.
        squared_cv = pearson / freedom.sum() / family.reference**2
        expected = freedom / (1 + squared_cv / counts.trials[varies])
    return float(pearson / expected.sum()), float(freedom.sum())
