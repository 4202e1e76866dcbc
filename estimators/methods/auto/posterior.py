"""The posterior of the hyperparameters, with and without a trend, as weighted draws.

A small league's posterior is far from normal, so draws from Laplace's approximation are weighted
by the exact posterior (importance sampling). A large league's is close to normal, so its draws are
used as they are. The draws come from fixed points, so the same data always gives the same answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from estimators.counts import Floats, Indices
from estimators.methods.auto.mode import Laplace, find_mode
from estimators.methods.auto.model import RANDOM_EFFECTS, Model
from estimators.methods.auto.points import log_student, normal_points, student_points
from estimators.methods.auto.rows import Rows

MOST_WEIGHTED_PLAYERS, MOST_WEIGHTED_PARAMETERS = 128, 24
"""Beyond either, importance sampling is not used."""
WORK = 16_384
"""About so many pairs of a player and a draw are evaluated."""
FEWEST_WEIGHTED, MOST_DRAWS, FEWEST_DRAWS = 256, 1024, 4
DESCRIBING_DRAWS = 2048
"""For the limits of the hyperparameters, which cost nothing per player."""
LEAST_EFFECTIVE_SHARE = 0.2
"""The effective size of an importance sample is kept above this share of its draws."""
UNLIKELY = 0.05
"""A model with less posterior probability than this gets a quarter of the draws."""
NEGLIGIBLE = 1e-3
"""A model with less posterior probability than this is left out."""
LOCATIONS = "intercept", "intercept_now", "numbers", "categories", "groups", "curve"
"""The terms that change sign if failures are counted in place of successes."""


class Draws(NamedTuple):
    values: Floats
    """A row of the model's parameters for each draw."""
    weights: Floats
    """They add up to 1."""


@dataclass(frozen=True)
class Candidate:
    """One of the models of `Model.alternatives`, fitted."""

    laplace: Laplace
    log_prior_odds: float
    """The log of its prior probability, plus the support that it has from the players' pasts."""
    log_evidence: float
    weighted: Draws | None = None
    """The importance sample, if the league is small enough for one."""

    @property
    def log_odds(self) -> float:
        """The logarithm of its posterior probability, up to a constant."""
        return self.log_prior_odds + self.log_evidence

    @property
    def has_trend(self) -> bool:
        return self.laplace.model.terms["curve"].sd > 0

    def draws(self, count: int) -> Draws:
        """The importance sample, or else so many draws from Laplace's approximation."""
        if self.weighted:
            return self.weighted
        free, root = _cholesky(self.laplace)
        points = normal_points(count, _is_location(self.laplace.model, free))
        values = np.tile(self.laplace.mode, (count, 1))
        values[:, free] += points @ root.T
        return Draws(values, np.full(count, 1 / count))


@dataclass(frozen=True)
class Posterior:
    """The candidates, and the posterior probability of each."""

    model: Model
    candidates: Sequence[Candidate]
    players: int
    """How many are estimated, which decides how many draws can be afforded."""

    @property
    def chances(self) -> Floats:
        return _chances(self.candidates)

    @property
    def chance_of_trend(self) -> float:
        return float(self.chances @ [each.has_trend for each in self.candidates])

    @cached_property
    def draws(self) -> Draws:
        """The draws that each player's answer is averaged over."""
        # Many parameters are each less well known, so they need more draws.
        work = WORK * (1 + len(self.model.design.terms) // 32)
        return self._pooled(_draw_count(work / self.players, FEWEST_DRAWS))

    @cached_property
    def many_draws(self) -> Draws:
        """Enough draws to give the limits of a hyperparameter."""
        return self._pooled(DESCRIBING_DRAWS)

    @cached_property
    def mean(self) -> Floats:
        return self.draws.weights @ self.draws.values

    def _pooled(self, count: int) -> Draws:
        each = [candidate.draws(count) for candidate in self.candidates]
        weights = [chance * draws.weights for chance, draws in zip(self.chances, each, strict=True)]
        return Draws(np.vstack([draws.values for draws in each]), np.concatenate(weights))


def fit_posterior(model: Model, rows: Rows, size_trend: str, players: int) -> Posterior:
    """Fit each of the models that `size_trend` allows, and weigh them by their evidence.

    `rows` are those that teach the hyperparameters, and `players` is how many will be estimated.
    """
    candidates: list[Candidate] = []
    for alternative, chance in model.alternatives(size_trend):
        best = max(candidates, key=lambda each: each.log_odds, default=None)
        if best is None:
            laplace = find_mode(alternative, rows)
        else:
            # Starting from the best so far, a hopeless model is given up after a step or two.
            needed = best.log_odds + np.log(NEGLIGIBLE / chance)
            laplace = find_mode(alternative, rows, best.laplace, needed)
        log_prior_odds = np.log(chance) + alternative.log_support_of_past(rows, laplace.mode)
        candidates.append(Candidate(laplace, log_prior_odds, laplace.log_evidence))
    candidates = _not_negligible(candidates)

    records, parameters = rows.multiplicity.sum(), np.count_nonzero(model.prior_sd)
    if records <= MOST_WEIGHTED_PLAYERS and parameters <= MOST_WEIGHTED_PARAMETERS:
        count = _draw_count(WORK / records, FEWEST_WEIGHTED)
        candidates = [
            _importance_sample(each, rows, count if chance > UNLIKELY else count // 4)
            for each, chance in zip(candidates, _chances(candidates), strict=True)
        ]
    return Posterior(model, candidates, players)


def _chances(candidates: Sequence[Candidate]) -> Floats:
    return np.asarray(special.softmax([each.log_odds for each in candidates]))


def _not_negligible(candidates: list[Candidate]) -> list[Candidate]:
    return [candidates[at] for at in np.flatnonzero(_chances(candidates) > NEGLIGIBLE)]


def _importance_sample(candidate: Candidate, rows: Rows, count: int) -> Candidate:
    """Draw from Student's t around the mode, and weight each draw by the exact posterior."""
    laplace = candidate.laplace
    free, root = _cholesky(laplace)
    points, log_density = student_points(count, _is_location(laplace.model, free))
    values = np.tile(laplace.mode, (count, 1))
    values[:, free] += points @ root.T
    log_density = log_density - np.log(root.diagonal()).sum()
    log_ratios = _log_posterior(laplace.model, rows, values) - log_density

    log_evidence = float(special.logsumexp(log_ratios) - np.log(count))
    weighted = Draws(values, _tempered(log_ratios))
    return replace(candidate, log_evidence=log_evidence, weighted=weighted)


def _tempered(log_ratios: Floats) -> Floats:
    """The importance weights, raised to a power below 1 if a few draws would have them all."""
    powers = np.linspace(1, 0, 33) ** 3
    weights = special.softmax(powers[:, None] * log_ratios, axis=1)
    effective_share = 1 / np.sum(weights**2, axis=1) / len(log_ratios)
    power = np.interp(LEAST_EFFECTIVE_SHARE, effective_share, powers)
    return np.asarray(special.softmax(power * log_ratios))


def _log_posterior(model: Model, rows: Rows, draws: Floats) -> Floats:
    """The log density of each draw and the records together."""
    prior = model.rate_prior(rows, model.predictors(rows, draws))
    logs = model.log_likelihood(rows, prior) @ rows.multiplicity
    for name, term in model.terms.items():
        own = model.columns(name) & (model.prior_sd > 0)
        if not (size := int(own.sum())):
            continue
        sd = model.prior_sd[own]
        squares = np.sum(((draws[:, own] - term.mean) / sd) ** 2, axis=1)
        # Normal effects whose sd is a guess worth one effect are, together, Student's t on 1 df.
        if name in RANDOM_EFFECTS:
            logs += log_student(squares, size, 1) - np.log(sd).sum()
        else:
            logs += -squares / 2 - np.log(sd * np.sqrt(2 * np.pi)).sum()
    return np.asarray(logs)


def _cholesky(laplace: Laplace) -> tuple[Indices, Floats]:
    """The free parameters, with the locations last, and the root of their covariance."""
    model = laplace.model
    free = np.flatnonzero(model.prior_sd)
    free = free[np.argsort(model.columns(*LOCATIONS)[free], kind="stable")]
    covariance = laplace.covariance[np.ix_(free, free)]
    return free, np.asarray(np.linalg.cholesky((covariance + covariance.T) / 2), np.float64)


def _is_location(model: Model, free: Indices) -> tuple[bool, ...]:
    return tuple(model.columns(*LOCATIONS)[free].tolist())


def _draw_count(affordable: float, fewest: int) -> int:
    """A power of 2."""
    return int(np.clip(2 ** np.floor(np.log2(affordable)), fewest, MOST_DRAWS))
