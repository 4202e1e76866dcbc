"""How hard each attempt is, and each record restated as a rate on the league's mix of attempts.

On the link's scale, an attempt's expected outcome is its player's skill plus a term for each
column of difficulty: a penalised spline for numbers, and shrunken effects for categories.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from estimators.counts import Attempts, Counts, Floats, Indices, Record
from estimators.methods.auto.design import positions
from estimators.methods.auto.link import Link
from estimators.workings import Curve

NODES, SPLINES = 256, 30
"""A column of numbers is rounded to at most so many values, and fitted by so many B-splines."""
MIX_BINS = 128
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
    """An effect for each level of one column, shrunk by a variance that is learnt with it.

    `level` is each attempt's. With a `basis`, the effects are a smooth curve: its first two
    columns are a constant and a slope, and only the rest are shrunk.
    """

    def __init__(self, level: Indices, guess: float, basis: Floats | None = None) -> None:
        self.level, self.basis = level, basis
        self.effect = np.zeros(level.max() + 1)
        self.variance = self.guess = guess

    def improve(self, score: Floats, information: Floats) -> Floats:
        """One Newton step from the attempts' scores and information. Returns the changes."""
        weight = _sums(self.level, information, len(self.effect))
        target = _sums(self.level, score, len(self.effect)) + weight * self.effect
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
        # Schall's update, as for the model's random effects.
        self.variance = float((shrunken @ shrunken + self.guess) / (max(freedom, 0) + 1))
        # Newton's method overshoots where every attempt succeeds, or none does.
        change: Floats = np.clip(effect - self.effect, -2, 2)
        self.effect += change
        return change


class Column(NamedTuple):
    """One column of difficulty."""

    name: str
    values: NDArray[Any]
    """Its levels, in order."""
    term: Term


def fit_difficulty(seasons: Sequence[Record]) -> tuple[FittedDifficulty, list[Counts]]:
    """Fit the curves to the attempts of all the seasons.

    Gives the description of the last season's attempts, and each season's records restated on the
    last season's mix.
    """
    starts = np.cumsum([0, *(len(season.counts) for season in seasons)])
    attempts = _joined(seasons, starts)
    last = seasons[-1].counts
    singles = Counts(attempts.success, np.ones(len(attempts.success)), family=last.family)
    link = Link.of(singles)
    columns = [_column(name, values) for name, values in attempts.difficulty.items()]
    terms = [column.term for column in columns]
    fitted = _backfit(link, singles, [*terms, Term(attempts.player, SKILL)])

    # Each effect is measured from the average attempt of the last season.
    now = attempts.player >= starts[-2]
    effects = [link.unit * (term.effect - term.effect[term.level[now]].mean()) for term in terms]
    ease = np.sum([effect[term.level] for effect, term in zip(effects, terms, strict=True)], axis=0)
    mix = AttemptMix.of(link, ease[now])
    league = float(mix.skill(last.pooled_rate))

    curves = tuple(
        _curve(link, column, effect, league, now, ease[now], attempts.success[now])
        for column, effect in zip(columns, effects, strict=True)
    )
    expected = _sums(attempts.player[now] - starts[-2], last.family.inverse(league + ease[now]))
    difficulty = FittedDifficulty(curves, mix, expected, last.successes - expected)

    restated = _restated(mix, attempts, fitted, ease)
    records = [
        replace(season.counts, **{name: values[start:stop] for name, values in restated.items()})
        for season, (start, stop) in zip(seasons, pairwise(starts), strict=True)
    ]
    return difficulty, records


def _joined(seasons: Sequence[Record], starts: Indices) -> Attempts:
    """All the seasons' attempts. A player has a new number in each season, from its start."""
    each = [season.attempts for season in seasons if season.attempts is not None]
    if len(each) < len(seasons):
        raise ValueError("with difficulty, every earlier season needs its attempts too")
    players = [season.player + start for season, start in zip(each, starts[:-1], strict=True)]
    success = np.concatenate([season.success for season in each]).astype(np.float64)
    difficulty = {
        name: np.concatenate([season.difficulty[name] for season in each])
        for name in each[-1].difficulty
    }
    return Attempts(np.concatenate(players), success, difficulty)


def _curve(
    link: Link,
    column: Column,
    effect: Floats,
    league_skill: float,
    now: NDArray[np.bool_],
    ease: Floats,
    success: Floats,
) -> Curve:
    """One column, as the attempts that `now` picks show it. `ease` and `success` are theirs."""
    level = column.term.level[now]
    tried = _sums(level, None, len(column.values))
    made = _sums(level, success, len(column.values))
    # The league's rate at each level, on its mix of the other columns.
    rate = AttemptMix.of(link, ease - effect[level]).rate(league_skill + effect)
    if column.term.basis is None:
        np.divide(made, tried, out=rate, where=tried > 0)
    return Curve(column.name, column.values, effect, rate, tried, made)


def _restated(mix: AttemptMix, attempts: Attempts, fitted: Floats, ease: Floats) -> dict[str, Any]:
    """The fields of `Counts` for each player's record on the league's mix of attempts.

    One Newton step from the shrunken skill undoes its shrinkage, and stays finite for a player
    who never misses. With attempts that are all alike, it gives back the record as it was.
    """
    family, player = mix.link.family, attempts.player
    rows = _sums(player)
    residual = attempts.success - fitted
    score = _sums(player, residual)
    information = _sums(player, family.variance(fitted))

    skill = _sums(player, family.link(fitted) - ease) / rows
    shrunken, slope = mix.rate(skill), mix.slope(skill)
    rate = np.clip(shrunken + slope * score / information, *family.bounds)
    trials = information * family.variance(shrunken) / slope**2
    scatter = _sums(player, (residual - (score / rows)[player]) ** 2)
    return {"successes": rate * trials, "trials": trials, "scatter": scatter, "rows": rows}


def _column(name: str, values: NDArray[Any]) -> Column:
    """Shrunken effects for a column of categories, and a spline for one of numbers."""
    if values.dtype.kind not in "iuf":
        names = sorted(set(values.tolist()), key=str)
        return Column(name, np.array(names, object), Term(positions(names, values), CATEGORY))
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
    basis = np.column_stack([np.ones(len(nodes)), slope, bends])
    return Column(name, nodes, Term(level, BEND, basis))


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
        change = np.mean((fitted - before) ** 2 / family.variance(fitted)) * scale / link.unit
        if change < TOLERANCE**2:
            break
    return fitted


def _sums(by: Indices, values: Floats | None = None, length: int = 0) -> Floats:
    """The sum of the values, or else their number, for each whole number in `by`."""
    return np.bincount(by, values, length).astype(np.float64)
