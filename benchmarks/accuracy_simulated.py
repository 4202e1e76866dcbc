"""Errors and coverage in simulated seasons, where the true rates are known."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import estimators
from benchmarks import accuracy_leagues as leagues
from benchmarks.accuracy_tools import header
from benchmarks.measure import print_row
from estimators.counts import Counts, Floats, Record
from estimators.families import BINOMIAL, NORMAL, POISSON
from estimators.fitting import fit_seasons

KINDS = {
    "Proportions": (BINOMIAL, 1.0),
    "Counts": (POISSON, 1.0),
    "Counts with φ = 2.6": (POISSON, 2.6),
    "Means with standard errors": (NORMAL, 1.0),
    "Means from single attempts": (NORMAL, 0.25),
    "Means from totals alone": (NORMAL, 0.25),
}
"""Each has a family and its φ."""
MEAN = 0.25


class Drawn(NamedTuple):
    counts: Counts
    truth: Floats
    rival: Floats
    """The estimates that auto's are measured against."""


def cut_after_bad_runs(seed: int) -> Drawn:
    """Trials follow luck alone. The rival ignores the trend."""
    counts, truth = leagues.cut_after_bad_runs(seed)
    return Drawn(counts, truth, fit_seasons([Record(counts)], "beta-binomial").estimate)


def trials_follow_skill(seed: int) -> Drawn:
    """The opposite: trials follow talent alone. The rival believes the whole trend."""
    s = estimators.simulate_season(300, MEAN, 0.001, (10, 600), tie=0.7, seed=seed)
    rival = estimators.fit(s.successes, s.trials, "group-linear")
    return Drawn(rival.counts, s.true_rate, rival.estimate)


def draw(kind: str, strength: float, trials: tuple[int, int], heavy: bool, seed: int) -> Drawn:
    """600 players whose prior is worth `strength` trials. The rival is an oracle who knows it.

    Talent has the family's conjugate distribution, or with `heavy` Student's t on 4 degrees of
    freedom on the link's scale, for which the oracle is only the best linear rule.
    """
    rng, (family, phi) = np.random.default_rng(seed), KINDS[kind]
    tried = np.rint(np.exp(rng.uniform(np.log(trials[0]), np.log(trials[1]), 600)))
    slope = float(family.variance(MEAN))
    variance = phi * slope / (strength + (family is BINOMIAL))
    if heavy:
        shift = np.sqrt(variance / 2) / slope * rng.standard_t(4, 600)
        truth = family.inverse(family.link(MEAN) + shift)
    else:
        prior = family.distribution(np.array([MEAN]), np.array([variance]))
        truth = np.concatenate([prior.quantile(p) for p in rng.random(600)])
    total: Any
    if family is BINOMIAL:
        total = rng.binomial(tried.astype(int), truth) * 1.0
    elif family is NORMAL:
        total = rng.normal(tried * truth, np.sqrt(phi * tried))
    else:
        # A gamma mixture of Poisson counts has the variance φ times its mean.
        expected = rng.gamma(tried * truth / (phi - 1), phi - 1) if phi > 1 else tried * truth
        total = rng.poisson(expected) * 1.0
    counts = Counts(total, tried, family=family)
    if "errors" in kind:
        counts = replace(counts, dispersion=phi, has_standard_errors=True)
    if "attempts" in kind:
        counts = replace(counts, scatter=phi * rng.chisquare(tried - 1), rows=tried)
    return Drawn(counts, truth, (total + strength * MEAN) / (tried + strength))


def scored(seasons: Iterable[Drawn], longest: float = np.inf) -> tuple[float, float]:
    """Auto's squared error over the rival's, and its coverage of records up to this length."""
    errors, hits = np.zeros(2), []
    for counts, truth, rival in seasons:
        fit = fit_seasons([Record(counts)], "auto")
        errors += ((np.array([fit.estimate, rival]) - truth) ** 2).sum(axis=1)
        lower, upper = fit.interval
        hits += [*((lower < truth) & (truth < upper))[counts.trials <= longest]]
    return errors[0] / errors[1], float(np.mean(hits))


def cut_players() -> None:
    header("200 seasons of 300 players", "Error over the rival's", "Coverage at 60 trials or fewer")
    for name, season in (
        ("Cut after bad runs, against `beta-binomial`", cut_after_bad_runs),
        ("Trials follow skill alone, against `group-linear`", trials_follow_skill),
    ):
        ratio, coverage = scored(map(season, range(100, 300)), longest=60)
        print_row(name, f"{ratio:.2f}", f"{coverage:.1%}")


def families() -> None:
    header("600 players", "Error over the oracle's", "Worst", "Coverage", "Lowest")
    for kind in KINDS:
        grid = list(itertools.product((30, 100, 300), ((10, 600), (20, 150)), (False, True)))
        ratios, coverage = np.transpose(
            [
                scored(draw(kind, *setting, seed=100 * at + seed) for seed in range(10))
                for at, setting in enumerate(grid)
            ]
        )
        ratios = ratios[[not heavy for *_, heavy in grid]]
        shares = (f"{share:.1%}" for share in (coverage.mean(), coverage.min()))
        print_row(kind, f"{ratios.mean():.3f}", f"{ratios.max():.2f}", *shares)


def every_size() -> None:
    """Each cell is the coverage, and then the error over the raw rates'."""
    header("Data", "Units", "Ordinary", "With outliers", "Sparse", "Both", "From the model")
    for kind, units in itertools.product(leagues.KINDS, leagues.SIZES):
        seeds = range(1000, 1000 + int(np.clip(3000 // units, 20, 200)))
        results = [
            leagues.score(leagues.ordinary_league(kind, units, sparse, outliers, s) for s in seeds)
            for sparse, outliers in itertools.product((False, True), repeat=2)
        ]
        drawn = (leagues.league_from_the_model(kind, units, seed) for seed in seeds)
        results.append(leagues.score(drawn))
        cells = (f"{each.coverage:.1%}, {each.error:.2f}" for each in results)
        print_row(kind, f"{units:,}", *cells)


def funnels() -> None:
    """The share of ordinary units that lie above the outer limit, which promises 0.1%."""
    header("True rates near 2%", "12 units", "40", "500")
    rng = np.random.default_rng(0)
    talents: dict[str, Callable[[int], Floats]] = {
        "Beta": lambda units: rng.beta(4, 196, units),
        "Normal in log odds": lambda units: BINOMIAL.inverse(rng.normal(-4, 0.5, units)),
    }
    for name, talent in talents.items():
        shares = []
        for units in (12, 40, 500):
            above = []
            for _ in range(6000 // units):
                trials = rng.integers(100, 3000, units)
                fit = estimators.fit(rng.binomial(trials, talent(units)), trials, "mle")
                above.append(estimators.funnel(fit).beyond(0.998) > 0)
            shares.append(f"{np.mean(above):.2%}")
        print_row(name, *shares)


def coefficients() -> None:
    header("1,000 sets of 13 studies", "Mean estimate over the truth", "Coverage")
    ratio, coverage = leagues.slope_of_studies(range(1000))
    print_row("The slope of a covariate", f"{ratio:.3f}", f"{coverage:.1%}")
