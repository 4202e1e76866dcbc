"""How hard each attempt is, and each record restated as a rate on the league's mix of attempts.

An attempt succeeds with log odds (its player's skill) + (a term for each column of difficulty).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from estimators.counts import Floats
from estimators.methods.auto import terms
from estimators.records import Attempts

MAX_SWEEPS = 40
TOLERANCE = 5e-4
MIX_BINS = 128


@dataclass(frozen=True)
class Mix:
    """The league's attempts, as a table from a skill in log odds to the rate that it earns."""

    skills: Floats
    log_odds: Floats
    slopes: Floats

    @classmethod
    def of(cls, ease: Floats) -> "Mix":
        bins = ((ease - ease.min()) / (np.ptp(ease) or 1) * (MIX_BINS - 1)).astype(np.intp)
        size = np.bincount(bins)
        centres, share = np.bincount(bins, ease)[size > 0] / size[size > 0], size[size > 0]
        skills = np.linspace(-15, 15, 301) - ease.mean()
        chance = special.expit(skills[:, None] + centres)
        rate, slope = (chance @ share / len(ease), chance * (1 - chance) @ share / len(ease))
        return cls(skills, special.logit(rate), slope / (rate * (1 - rate)))

    def rate(self, skill: Floats) -> Floats:
        return special.expit(np.interp(skill, self.skills, self.log_odds))

    def skill(self, rate: Floats) -> Floats:
        return np.interp(special.logit(rate), self.log_odds, self.skills)


@dataclass(frozen=True)
class Curve:
    """One column of difficulty, at each of its levels in increasing order."""

    name: str
    values: NDArray[Any]
    """Numbers, or the names of categories."""
    effect: Floats
    """In log odds, from the average attempt's."""
    rate: Floats
    """The league's chance of success, over the league's mix of any other columns."""
    attempts: Floats
    successes: Floats
    """This season's."""

    @property
    def numeric(self) -> bool:
        return terms.is_numeric(self.values)

    def at(self, values: NDArray[Any]) -> Floats:
        """The effect. It is flat beyond the numbers that were seen, and 0 for a new category."""
        if self.numeric:
            return np.asarray(np.interp(values, self.values, self.effect))
        return np.append(self.effect, 0)[terms.category_positions(self.values, values)]


@dataclass(frozen=True)
class Difficulty:
    """The fitted curves, and what they say of this season's attempts."""

    curves: tuple[Curve, ...]
    mix: Mix
    expected: Floats
    """The successes that the league would expect from each player's attempts."""
    over_expected: Floats
    """His successes less those."""

    def chance(self, attempts: Attempts, rates: Floats) -> Floats:
        """Each attempt's chance, for players with these rates on the league's mix."""
        ease = sum(curve.at(np.asarray(attempts.difficulty[curve.name])) for curve in self.curves)
        return special.expit(self.mix.skill(rates)[attempts.player] + ease)


def fit_difficulty(seasons: Sequence[Attempts]) -> tuple[Difficulty, list[tuple[Floats, Floats]]]:
    """Fit the curves to all the seasons, and describe the last.

    Also returns each season's rates on the last one's mix, and how many trials each is worth.
    """
    starts = np.cumsum([0, *(season.player.max() + 1 for season in seasons)])
    player = np.concatenate([s.player + start for s, start in zip(seasons, starts, strict=False)])
    success = np.concatenate([season.success for season in seasons]).astype(np.float64)
    columns = {name: terms.column_term(values) for name, values in _columns(seasons).items()}
    fitted = [term for _, term in columns.values()]
    log_odds = _backfit(success, [*fitted, terms.category_term(player, variance=0.1)])

    now = slice(len(success) - len(seasons[-1].success), None)
    effects = [term.effect - term.effect[term.level[now]].mean() for term in fitted]
    ease = np.sum([e[term.level] for e, term in zip(effects, fitted, strict=True)], axis=0)
    mix = Mix.of(ease[now])
    league = mix.skill(np.array([success[now].mean()]))
    curves = tuple(
        Curve(
            name,
            values,
            effect,
            Mix.of(ease[now] - effect[term.level[now]]).rate(league + effect),
            np.bincount(term.level[now], minlength=len(values)).astype(np.float64),
            np.bincount(term.level[now], success[now], len(values)).astype(np.float64),
        )
        for (name, (values, term)), effect in zip(columns.items(), effects, strict=True)
    )
    expected = np.bincount(seasons[-1].player, special.expit(league + ease[now])).astype(np.float64)
    over_expected = np.bincount(seasons[-1].player, success[now]) - expected

    # One Newton step from the shrunken skill undoes its shrinkage, and stays finite for a player
    # who never misses. With attempts that are all alike, it gives H/N and N exactly.
    skill = np.bincount(player, log_odds - ease) / np.bincount(player)
    chance = _chance(log_odds)
    information = np.bincount(player, chance * (1 - chance))
    rate = mix.rate(skill)
    slope = np.interp(skill, mix.skills, mix.slopes) * rate * (1 - rate)
    restated = rate + slope * np.bincount(player, success - chance) / information
    worth = information * rate * (1 - rate) / slope**2
    records = zip(np.split(restated, starts[1:-1]), np.split(worth, starts[1:-1]), strict=True)
    return Difficulty(curves, mix, expected, over_expected), list(records)


def _columns(seasons: Sequence[Attempts]) -> Mapping[str, NDArray[Any]]:
    columns = {
        name: np.concatenate([season.difficulty[name] for season in seasons])
        for name in seasons[-1].difficulty
    }
    for name, values in columns.items():
        if terms.is_numeric(values) and not np.isfinite(values).all():
            raise ValueError(f"difficulty {name!r} has a value that is not a finite number")
    return columns


def _chance(log_odds: Floats) -> Floats:
    """Kept off 0 and 1, so that every attempt carries some information."""
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -15, 15))))


def _backfit(success: Floats, model: Sequence[terms.Term]) -> Floats:
    """Improve each term in turn until none moves. Returns each attempt's log odds."""
    log_odds = np.full(len(success), special.logit((success.sum() + 0.5) / (len(success) + 1)))
    chance = special.expit(log_odds)
    for _ in range(MAX_SWEEPS):
        before = chance
        for term in model:
            log_odds += term.improve(success - chance, chance * (1 - chance))[term.level]
            chance = _chance(log_odds)
        if np.sqrt(np.mean((chance - before) ** 2 / (chance * (1 - chance)))) < TOLERANCE:
            break
    return log_odds
