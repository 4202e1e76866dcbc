"""How hard each attempt is, and each record restated as a rate on the league's mix of attempts.

On the link's scale, an attempt's expected outcome is its player's skill plus a term for each
column of difficulty: a penalised spline for numbers, and shrunken effects for categories.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Attempts, Counts, Floats, Indices, Record
from estimators.methods.auto.design import positions
from estimators.methods.auto.link import Link
from estimators.workings import Curve

NODES, SPLINES, MIX_BINS = 256, 30, 128
MAX_SWEEPS, TOLERANCE = 40, 5e-4
# First guesses at variances, on the link's scale. Each is worth one coefficient.
SKILL, CATEGORY, BEND = 0.1, 0.5, 0.003


@dataclass(frozen=True)
class AttemptMix:
    """The league's attempts, as a table between a skill and the rate that it earns on them."""

    link: Link
    skills: Floats
    gaps: Floats
    """The link of that rate, less the skill. It levels off at both ends."""

    @classmethod
    def of(cls, link: Link, ease: Floats) -> "AttemptMix":
        bins = ((ease - ease.min()) / (np.ptp(ease) or 1) * (MIX_BINS - 1)).astype(np.intp)
        size = _sums(bins)
        centres, share = _sums(bins, ease)[size > 0] / size[size > 0], size[size > 0]
        skills = np.linspace(-15, 15, 601) - ease.mean()
        rates = link.family.inverse(skills[:, None] + centres) @ share / len(ease)
        return cls(link, skills, link.family.link(rates) - skills)

    def rate(self, skill: Floats) -> Floats:
        return np.asarray(
            self.link.family.inverse(skill + np.interp(skill, self.skills, self.gaps))
        )

    def skill(self, rate: Floats | float) -> Floats:
        linked = self.link.family.link(rate)
        return np.asarray(linked - np.interp(linked, self.skills + self.gaps, self.gaps))

    def slope(self, skill: Floats) -> Floats:
        """Of the rate, by the skill."""
        bend = np.interp(skill, self.skills, np.gradient(self.gaps, self.skills))
        return np.asarray((1 + bend) * self.link.family.variance(self.rate(skill)))


@dataclass(frozen=True)
class FittedDifficulty:
    """The `DifficultyModel` of this season's attempts."""

    curves: tuple[Curve, ...]
    mix: AttemptMix
    expected: Floats
    over_expected: Floats

    def chance(self, attempts: Attempts, rates: Floats) -> Floats:
        ease = sum(curve.at(np.asarray(attempts.difficulty[curve.name])) for curve in self.curves)
        skill = self.mix.skill(rates)[attempts.player]
        return np.asarray(self.mix.link.family.inverse(skill + ease))


class Term:
    """An effect for each level of one column, shrunk by a variance that is learnt with it."""

    def __init__(self, level: Indices, guess: float, basis: Floats | None = None) -> None:
        self.level, self.basis = level, basis
        self.effect = np.zeros(level.max() + 1)
        self.variance = self.guess = guess

    def improve(self, surplus: Floats, information: Floats) -> Floats:
        """One Newton step from the attempts' scores and information. Returns the changes."""
        weight = _sums(self.level, information, len(self.effect))
        target = _sums(self.level, surplus, len(self.effect)) + weight * self.effect
        if self.basis is None:
            precision = weight + 1 / self.variance
            # Without a centre of their own, the levels would drag on the other terms for long.
            centre = (target / precision).sum() / (weight / precision).sum()
            shrunken = (target - weight * centre) / precision
            effect, freedom = centre + shrunken, (weight / precision).sum() - 1
        else:
            penalty = np.full(self.basis.shape[1], 1 / self.variance)
            penalty[:2] = 1e-6, 0.1
            covariance = np.linalg.inv(self.basis.T * weight @ self.basis + np.diag(penalty))
            coefficients = covariance @ (target @ self.basis)
            effect, shrunken = self.basis @ coefficients, coefficients[2:]
            freedom = (1 - penalty * covariance.diagonal())[2:].sum()
        # Schall's update, as in the model.
        self.variance = float((shrunken @ shrunken + self.guess) / (max(freedom, 0) + 1))
        # Newton's method overshoots where every attempt succeeds, or none does.
        change: Floats = np.clip(effect - self.effect, -2, 2)
        self.effect += change
        return change


def fit_difficulty(seasons: Sequence[Record]) -> tuple[FittedDifficulty, list[Counts]]:
    """Fit the curves to all the seasons, describe the last, and restate each on the last's mix."""
    attempts = [season.attempts for season in seasons if season.attempts is not None]
    if len(attempts) < len(seasons):
        raise ValueError("with difficulty, every earlier season needs its attempts too")
    starts = np.cumsum([0, *(len(season.counts) for season in seasons)])
    player = np.concatenate([each.player + at for each, at in zip(attempts, starts, strict=False)])
    outcome = np.concatenate([each.success for each in attempts]).astype(np.float64)
    columns = {
        name: _column(name, np.concatenate([each.difficulty[name] for each in attempts]))
        for name in attempts[-1].difficulty
    }
    family, terms = seasons[-1].counts.family, [term for _, term in columns.values()]
    single = Counts(outcome, np.ones(len(outcome)), family=family)
    link = Link.of(single)
    fitted = _backfit(link, single, [*terms, Term(player, SKILL)])

    now = slice(len(outcome) - len(attempts[-1].success), None)
    effects = [link.unit * (term.effect - term.effect[term.level[now]].mean()) for term in terms]
    ease = np.sum([effect[term.level] for effect, term in zip(effects, terms, strict=True)], axis=0)
    mix, counts = AttemptMix.of(link, ease[now]), seasons[-1].counts
    league, curves = mix.skill(counts.pooled_rate), []
    for (name, (values, term)), effect in zip(columns.items(), effects, strict=True):
        level = term.level[now]
        tried, made = (_sums(level, each[now], len(values)) for each in (single.trials, outcome))
        rate = AttemptMix.of(link, ease[now] - effect[level]).rate(league + effect)
        if term.basis is None:
            np.divide(made, tried, out=rate, where=tried > 0)
        curves.append(Curve(name, values, effect, rate, tried, made))
    expected = _sums(attempts[-1].player, family.inverse(league + ease[now]))
    difficulty = FittedDifficulty(tuple(curves), mix, expected, counts.successes - expected)

    # One Newton step from the shrunken skill undoes its shrinkage, and stays finite for a player
    # who never misses. With attempts that are all alike, it gives back the record as it was.
    rows, residual = _sums(player), outcome - fitted
    skill = _sums(player, family.link(fitted) - ease) / rows
    information, surplus = (_sums(player, x) for x in (family.variance(fitted), residual))
    shrunken, slope = mix.rate(skill), mix.slope(skill)
    worth = information * family.variance(shrunken) / slope**2
    total = worth * np.clip(shrunken + slope * surplus / information, *family.bounds)
    scatter = _sums(player, (residual - (surplus / rows)[player]) ** 2)
    records = [
        replace(
            s.counts, successes=total[a:b], trials=worth[a:b], scatter=scatter[a:b], rows=rows[a:b]
        )
        for s, a, b in zip(seasons, starts, starts[1:], strict=False)
    ]
    return difficulty, records


def _column(name: str, values: NDArray[Any]) -> tuple[NDArray[Any], Term]:
    """A column's levels, in order, and its term."""
    if values.dtype.kind not in "iuf":
        names = sorted(set(values.tolist()), key=str)
        return np.array(names, object), Term(positions(names, values), CATEGORY)
    if not np.isfinite(values).all():
        raise ValueError(f"difficulty {name!r} has a value that is not a finite number")
    from scipy.interpolate import BSpline

    nodes = np.unique(values).astype(np.float64)
    if len(nodes) > NODES:
        # Half the nodes follow the attempts, and half cover the range where attempts are rare.
        by_rank = np.quantile(nodes, np.linspace(0, 1, NODES // 2), method="nearest")
        nodes = np.union1d(by_rank, np.linspace(nodes[0], nodes[-1], NODES // 2))
    level = np.searchsorted((nodes[1:] + nodes[:-1]) / 2, values)
    size = _sums(level, None, len(nodes))
    along = (nodes - nodes[0]) / (np.ptp(nodes) or 1)
    slope = along - np.average(along, weights=size)
    slope /= np.sqrt(np.average(slope**2, weights=size)) or 1
    # Knots lie closer where attempts are many. As in a P-spline, second differences are shrunk.
    place = (along + (np.cumsum(size) - size / 2) / size.sum()) / 2
    knots = np.arange(-3, SPLINES + 1) / (SPLINES - 3)
    splines = BSpline.design_matrix(place, knots, 3).toarray()
    bends = splines @ np.linalg.pinv(np.diff(np.eye(SPLINES), 2, axis=0))
    return nodes, Term(level, BEND, np.column_stack([np.ones(len(nodes)), slope, bends]))


def _backfit(link: Link, attempts: Counts, terms: Sequence[Term]) -> Floats:
    """Improve each term in turn until none moves. Returns each attempt's expected outcome."""
    outcome, level, family = attempts.successes, attempts.pooled_rate, link.family
    total, fitted = np.zeros(len(outcome)), np.full(len(outcome), level)
    for _ in range(MAX_SWEEPS):
        before = fitted
        pearson = np.mean((outcome - fitted) ** 2 / family.variance(fitted))
        scale = link.unit / (family.dispersion or max(pearson, 1e-9 * link.unit**2))
        for term in terms:
            information = scale * link.unit * family.variance(fitted)
            total += term.improve(scale * (outcome - fitted), information)[term.level]
            # Kept off the bounds, so that every attempt carries some information.
            fitted = link.move(level, np.clip(total, -15, 15))
        if (
            np.mean((fitted - before) ** 2 / family.variance(fitted)) * scale / link.unit
            < TOLERANCE**2
        ):
            break
    return fitted


def _sums(by: Indices, values: Floats | None = None, length: int = 0) -> Floats:
    return np.bincount(by, values, length).astype(np.float64)
