"""Counts and means, against SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, special, stats
from statsmodels.stats.meta_analysis import combine_effects

import estimators
from estimators import stein
from estimators.counts import Counts, Record
from estimators.families import BINOMIAL, FAMILIES, NORMAL, POISSON
from estimators.fitting import fit_seasons
from estimators.marginals import log_beta
from estimators.predictive import SMOOTH_SD
from estimators.skewed import Skewed

ALPHA = np.array([0.4, 3, 85, 2000, 30, 1.5, 900, 60])
BETA = np.array([0.3, 9000, 15, 3.5, 70, 4e6, 1100, 0.05])


@pytest.mark.parametrize("level", [0.5, 0.95])
@pytest.mark.parametrize("attempts", [1, 20, 600, 20_000])
def test_the_range_of_successes_is_scipys_beta_binomial(attempts, level):
    moments = stats.beta(ALPHA, BETA).stats()
    found = BINOMIAL.forecast(*moments, attempts, 1, (1 - level) / 2)
    exact = stats.betabinom(attempts, ALPHA[:, None], BETA[:, None])
    cumulative = exact.pmf(np.arange(attempts + 1)).cumsum(axis=1)
    slack = np.where(exact.std()[:, 0] > SMOOTH_SD, 0.02 * exact.std()[:, 0], 0)
    for limit, tail in zip(found, [(1 - level) / 2, (1 + level) / 2], strict=True):
        assert (abs(limit - (cumulative < tail).sum(axis=1)) <= slack).all()


def test_the_range_of_successes_with_a_long_tail_of_misses():
    found = BINOMIAL.forecast(*np.array(stats.beta([10], [0.1]).stats()), 600, 1, 0.025)
    assert np.ravel(found).tolist() == stats.betabinom(600, 10, 0.1).ppf([0.025, 0.975]).tolist()


@pytest.mark.parametrize("dispersion", [0.6, 1, 3])
def test_the_range_of_events_against_draws(dispersion):
    rng = np.random.default_rng(0)
    draws = dispersion * rng.poisson(12.5 * rng.gamma(80, 0.05, 100_000) / dispersion)
    found = POISSON.forecast(np.array([4.0]), np.array([0.2]), 12.5, dispersion, 0.025)
    assert np.ravel(found) == pytest.approx(np.quantile(draws, [0.025, 0.975]), abs=1.5)


def test_the_range_of_a_sum():
    found = NORMAL.forecast(np.array([-2.0]), np.array([0.25]), 4, 3, 0.025)
    assert np.ravel(found) == pytest.approx(stats.norm(-8, 4).interval(0.95))


@pytest.mark.parametrize("variance", [1e-6, 0.02])
@pytest.mark.parametrize("family", FAMILIES.values())
def test_a_distribution_agrees_with_its_own_draws(family, variance):
    rates = family.distribution(np.array([0.2, 0.6, 0.2]), np.full(3, variance))
    draws = rates.draw(np.random.default_rng(0), 40_000)
    assert draws.mean(axis=0) == pytest.approx([0.2, 0.6, 0.2], rel=0.01)
    assert draws.var(axis=0) == pytest.approx(rates.variance, rel=0.04)
    assert rates.variance == pytest.approx(variance)
    assert (draws < rates.quantile(0.1)).mean(axis=0) == pytest.approx(0.1, abs=0.005)
    assert rates.above(rates.quantile(0.1)) == pytest.approx(0.9, abs=1e-4)


def test_a_draw_is_half_a_win():
    wins, games = np.array([1.5, 7.5, 4, 9.5, 2.5]), np.full(5, 10)
    fit = estimators.fit(wins, games, "beta-binomial")
    assert (fit.average, fit.tidy().successes[0]) == (0.5, 1.5)

    def likelihood(a, b):
        return (special.betaln(wins + a, games - wins + b) - special.betaln(a, b)).sum()

    best = optimize.minimize(lambda x: -likelihood(*np.exp(x)), [0, 0]).x
    assert [fit.prior["alpha"], fit.prior["beta"]] == pytest.approx(np.exp(best), rel=1e-4)


EFFECTS, ERRORS = np.array([31, -12, 4, 18, -25, 9, 44.0]), np.array([8, 11, 5, 14, 9, 6, 16.0])


def test_james_stein_on_effects_is_the_textbook_rule():
    fit = estimators.fit(EFFECTS, se=ERRORS, method="james-stein")
    assert fit.estimate == pytest.approx(stein.james_stein(EFFECTS, ERRORS**2, "estimate").estimate)
    assert fit.tidy().se.tolist() == pytest.approx(ERRORS)


def test_with_equal_errors_the_moments_are_those_of_a_meta_analysis():
    fit = estimators.fit(EFFECTS, se=np.full(7, 9), method="eb-moments")
    meta = combine_effects(EFFECTS, np.full(7, 81.0))
    assert fit.parameters == pytest.approx({"centre": meta.mean_effect_re, "tau2": meta.tau2})


def test_single_measurements_give_a_mixed_models_estimates():
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(40), rng.integers(5, 40, 40))
    rows = pd.DataFrame({"who": who, "y": rng.normal(rng.normal(50, 2, 40)[who], 5)})
    fit = estimators.fit("y", data=rows, player="who", family="normal", method="eb-ml")
    mixed = smf.mixedlm("y ~ 1", rows, groups=who).fit(reml=False)
    effects = np.ravel(list(mixed.random_effects.values()))
    assert fit.estimate == pytest.approx(mixed.fe_params.iloc[0] + effects, abs=0.01)
    assert fit.dispersion == pytest.approx(mixed.scale, rel=0.005)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
@pytest.mark.parametrize("method", [n for n, m in estimators.METHODS.items() if m.needs_dispersion])
def test_the_units_of_a_measurement_change_nothing(method, unit):
    plain, scaled = (estimators.fit(EFFECTS * k, se=ERRORS * k, method=method) for k in (1, unit))
    assert scaled.estimate / unit == pytest.approx(plain.estimate, rel=1e-5)
    assert scaled.sd / unit == pytest.approx(plain.sd, rel=1e-4, nan_ok=True)


@pytest.mark.parametrize("rate", [0.02, 3])
@pytest.mark.parametrize("method", ["eb-ml", "sure", "james-stein"])
def test_intervals_for_overdispersed_counts_cover(method, rate):
    rng = np.random.default_rng(0)
    truth, who = rate * rng.gamma(8, 1 / 8, 1500), np.repeat(np.arange(1500), 6)
    time = rng.uniform(5, 40, 1500)[who]
    games = pd.DataFrame({"who": who, "time": time, "runs": 2 * rng.poisson(truth[who] * time / 2)})
    fit = estimators.fit("runs", "time", method, data=games, player="who", family="poisson")
    lower, upper = fit.interval
    assert fit.dispersion == pytest.approx(2, rel=0.06)
    assert 0.92 < np.mean((lower <= truth) & (truth <= upper)) < 0.98


def test_a_high_count_is_less_certain_than_a_low_one():
    rng = np.random.default_rng(0)
    events = rng.poisson(10 * rng.gamma(4, 0.5, 3000))
    counts = Counts(1.0 * events, np.full(3000, 10.0), family=POISSON, dispersion=1)
    fit = fit_seasons([Record(counts)], "eb-ml", "typeset")
    assert fit.sd == pytest.approx(stats.gamma(4 + events, scale=1 / 12).std(), rel=0.06)


def test_the_log_of_the_beta_function_is_scipys():
    a, b = np.meshgrid(np.geomspace(1e-6, 1e5, 30), np.geomspace(1e-6, 1e5, 30))
    assert log_beta(a, b) == pytest.approx(special.betaln(a, b), rel=0, abs=1e-6)


def test_each_marginal_likelihood_is_scipys():
    total, size = np.array([0, 3, 40, 700.0]), np.array([5, 9, 200, 1000.0])
    mean, strength, one = np.full(4, 0.3), np.array([0.5, 12, 400, 1e6]), np.ones(4)
    coefficient = np.log(special.comb(size, total))
    assert BINOMIAL.log_marginal(total, size, mean, strength, one) + coefficient == pytest.approx(
        stats.betabinom.logpmf(total, size, 0.3 * strength, 0.7 * strength), abs=1e-5
    )
    chance = 1 / (2.5 * (1 + size / strength))
    assert POISSON.log_marginal(total, size, mean, strength, 2.5 * one) == pytest.approx(
        stats.nbinom.logpmf(total, 0.3 * size * chance / (1 - chance), chance), abs=1e-5
    )
    assert NORMAL.log_marginal(total, size, mean, strength, 2.5 * one) == pytest.approx(
        stats.norm.logpdf(total / size, 0.3, np.sqrt(2.5 / size + 2.5 / strength))
    )


@pytest.mark.parametrize("size", [1, 6, 300])
@pytest.mark.parametrize("rate", [0.5, 20, 150])
def test_the_skewed_family_is_close_to_its_integrals(size, rate):
    family, truth = Skewed(reference=20, least_total=1e-3), np.geomspace(0.01, 3000, 20_001)
    # The prior has the mean 20 and the variance 400/3. Measurements are exponential.
    prior = stats.lognorm(np.sqrt(np.log(4 / 3)), scale=20 / np.sqrt(4 / 3))
    joint = prior.pdf(truth) * stats.gamma.pdf(rate, size, scale=truth / size) * np.gradient(truth)
    mean = np.average(truth, weights=joint)
    sd = np.sqrt(np.average((truth - mean) ** 2, weights=joint))
    arguments = np.array([[rate * size], [size], [20], [3], [400.0]])
    found = family.update(*arguments)
    assert family.log_marginal(*arguments) == pytest.approx(np.log(joint.sum()), abs=0.03)
    assert found.mean == pytest.approx(mean, abs=0.2 * sd)
    assert np.sqrt(found.variance) == pytest.approx(sd, rel=0.15)


@pytest.mark.parametrize("size", [1, 6, 300])
def test_the_range_of_a_skewed_sum_against_draws(size):
    rng = np.random.default_rng(0)
    truth = rng.lognormal(3, 0.5, 200_000)
    draws = rng.gamma(size, truth)
    low, high = Skewed(20, 1e-3).forecast(
        np.array([truth.mean()]), np.array([truth.var()]), size, 400, 0.025
    )
    assert [np.mean(draws < low), np.mean(draws > high)] == pytest.approx([0.025] * 2, abs=0.004)
