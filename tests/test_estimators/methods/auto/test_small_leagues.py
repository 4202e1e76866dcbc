"""Small, sparse and skewed data, where a fit that trusted its own hyperparameters would fail."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from support import real_file

import estimators
from benchmarks import accuracy_leagues as leagues
from estimators.counts import checked_counts

SCHOOLS = np.array([28, 8, -3, 7, -1, 1, 18, 12.0]), np.array([15, 10, 16, 11, 9, 11, 10, 18.0])


def test_it_agrees_with_quadrature_of_the_stated_model():
    """The one-season model of docs/model.md without a trend, on a grid of its three parameters."""
    made, tried = np.array([1, 9, 4, 30, 12, 0, 7]), np.array([20, 45, 31, 70, 90, 6, 52])
    league = (made.sum() + 1) / (tried.sum() + 2)
    padded = (made + 1 / (1 - league)) / (tried + 1 / (league * (1 - league)))
    typical = special.logit(np.median(padded))
    omega = (padded.max() / np.median(padded) - 1) / 4
    assert omega > 0.25
    a = (typical + np.linspace(-4, 4, 81))[:, None, None, None]
    log_spread = np.linspace(-6, 2.5, 35)[:, None, None]
    logit_share = special.logit(0.01) + np.linspace(-4, 4, 9)[:, None]
    centre, variance = special.expit(a), np.exp(2 * log_spread)
    # The first axis is for an ordinary player and an outlier.
    strength = 1 / (np.stack([variance, 25 * variance + omega])[:, None] * centre * (1 - centre))
    alpha, beta = strength * centre, strength * (1 - centre)
    kinds = special.expit([-logit_share, logit_share])[:, None, None]
    joint = stats.betabinom.pmf(made, tried, alpha, beta) * kinds
    prior = stats.norm.pdf(a, typical, 1.5) * stats.norm.pdf(log_spread, -1, 1.2)
    prior = prior * stats.norm.pdf(logit_share, special.logit(0.01), 1)
    posterior = prior * joint.sum(axis=0).prod(axis=-1, keepdims=True)
    share = posterior / posterior.sum() * joint / joint.sum(axis=0)
    rates = stats.beta(alpha + made, beta + tried - made)

    def average(values):
        return (share * values).sum(axis=(0, 1, 2, 3))

    fit = estimators.fit(made, tried, size_trend="off")
    assert np.abs((fit.estimate - average(rates.mean())) / fit.sd).max() < 0.02
    assert average(rates.cdf(fit.interval[0])) == pytest.approx(0.025, abs=0.003)
    assert average(rates.cdf(fit.interval[1])) == pytest.approx(0.975, abs=0.003)
    assert fit.above_average == pytest.approx(average(rates.sf(fit.average)), abs=0.01)
    of_centre = posterior.sum(axis=(1, 2, 3)) / posterior.sum()
    below = np.cumsum(of_centre) - of_centre / 2
    below_upper_limit = np.interp(fit.centre.upper, centre.ravel(), below)
    assert below_upper_limit == pytest.approx(0.975, abs=0.01)


def test_the_eight_schools_are_much_as_gelman_has_them():
    fit = estimators.fit(SCHOOLS[0], se=SCHOOLS[1])
    # Table 5.3 of Bayesian Data Analysis has the medians 10, 8, 7, 8, 5, 6, 10 and 8.
    assert fit.estimate == pytest.approx([11, 8, 6.5, 8, 5, 6, 10.5, 8.5], abs=1.2)
    assert fit.chance_of_trend == 0
    assert fit.spread.lower < 2 and 12 < fit.spread.upper < 20


@pytest.mark.slow
@pytest.mark.parametrize("kind", leagues.KINDS)
@pytest.mark.parametrize(("sparse", "outliers"), [(True, False), (False, True)])
def test_twelve_units_are_covered_and_improved(kind, sparse, outliers):
    drawn = (leagues.ordinary_league(kind, 12, sparse, outliers, seed) for seed in range(20))
    result = leagues.score(drawn)
    assert result.coverage >= 0.9 and result.error < 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", leagues.KINDS)
def test_coverage_where_the_model_is_true(kind):
    result = leagues.score(leagues.league_from_the_model(kind, 300, seed) for seed in range(15))
    assert 0.93 <= result.coverage <= 0.97


@pytest.mark.slow
def test_a_slope_from_thirteen_studies_is_unbiased_and_covered():
    ratio, coverage = leagues.slope_of_studies(range(100))
    assert ratio == pytest.approx(1, abs=0.08) and coverage >= 0.9


@pytest.mark.parametrize("units", [8, 200])
@pytest.mark.parametrize("sparse", [False, True])
def test_one_more_success_raises_that_estimate_and_barely_moves_the_others(units, sparse):
    counts, _ = leagues.ordinary_league("Proportions", units, sparse, outliers=True, seed=0)
    own, other = leagues.one_more_success(counts, np.flatnonzero(counts.rate < 1)[:5])
    assert own > 0 and other < 0.5


@pytest.mark.slow
def test_one_more_success_for_the_kickers_with_short_records():
    kicks = pd.read_csv(real_file("12_field-goals.csv")).query("season == 2021")
    totals = kicks.groupby("kicker").fg_made.agg(["sum", "size"])
    counts = checked_counts(totals["sum"], totals["size"])
    own, other = leagues.one_more_success(
        counts, np.flatnonzero((counts.trials <= 10) & (counts.rate < 1))
    )
    assert own > 0 and other < 0.5


@pytest.mark.parametrize("se", [1e-4, 1e-9])
def test_one_very_precise_study_does_not_drag_the_others_onto_itself(se):
    others = np.random.default_rng(0).normal(0, 1, 20)
    fit = estimators.fit([3, *others], se=[se, *[1] * 20])
    lower, upper = fit.interval
    assert fit.estimate[0] == pytest.approx(3, abs=se) and fit.sd[0] == pytest.approx(se, rel=0.01)
    assert np.mean((lower[1:] < 0) & (upper[1:] > 0)) >= 0.9


def test_a_few_outliers_do_not_pass_for_noise_in_everyone():
    rng = np.random.default_rng(0)
    expected = rng.uniform(40, 200, 60)
    deaths = rng.poisson(expected * np.where(np.arange(60) < 5, 2, 1))
    fit = estimators.fit(deaths, expected, family="poisson")
    exact = (stats.gamma.ppf(0.975, deaths + 1) - stats.gamma.ppf(0.025, deaths)) / expected
    widths = (fit.interval[1] - fit.interval[0]) / exact
    assert fit.dispersion == 1 and (fit.estimate[:5] > 1.6).all()
    # A unit that may or may not be an outlier has an interval that reaches to both.
    assert widths.max() < 1.5 and np.median(widths) < 0.6


def test_many_outliers_among_sparse_counts_pass_for_neither_noise_nor_a_trend():
    drawn = [leagues.ordinary_league("Counts", 1000, True, True, seed) for seed in (1001, 1004)]
    for counts, truth in drawn:
        fit = estimators.fit(counts.successes, counts.trials, family="poisson")
        assert fit.dispersion < 1.3 and fit.chance_of_trend < 0.5
        assert np.sum((fit.estimate - truth) ** 2) < np.sum((counts.rate - truth) ** 2)


@pytest.mark.parametrize("wild", [20, 2e4])
def test_one_wild_study_leaves_the_centre_and_the_spread_alone(wild):
    effects = [0.1, 0.2, 0.15, 0.3, 0.05, 0.25, 0.1, 0.2]
    alone = estimators.fit(effects, se=[0.1] * 8)
    fit = estimators.fit([*effects, wild], se=[0.1] * 9)
    assert fit.centre == pytest.approx(alone.centre, abs=0.03)
    assert fit.estimate == pytest.approx([*alone.estimate, wild], abs=0.03)


@pytest.mark.parametrize("units", [12, 150])
def test_a_count_that_is_a_thousand_times_too_high_leaves_the_others_alone(units):
    rng = np.random.default_rng(0)
    exposure = rng.uniform(5, 50, units)
    events = rng.poisson(exposure * rng.gamma(25, 0.04, units))
    alone = estimators.fit(events[1:], exposure[1:], family="poisson")
    fit = estimators.fit([1000 * events[0], *events[1:]], exposure, family="poisson")
    assert np.abs((fit.estimate[1:] - alone.estimate) / alone.sd).max() < 0.3
    assert fit.estimate[0] == pytest.approx(fit.counts.rate[0], rel=0.001)


def test_skewed_means_do_not_depend_on_the_unit_of_their_size():
    rng = np.random.default_rng(0)
    payroll = rng.lognormal(2, 1, 60)
    losses = rng.gamma(payroll / 4, 4 * rng.lognormal(0, 0.5, 60))
    millions, dollars = (estimators.fit(losses * k, payroll * k, family="normal") for k in (1, 1e6))
    assert millions.is_skewed and dollars.is_skewed
    assert dollars.estimate == pytest.approx(millions.estimate, rel=1e-3)
    assert dollars.sd == pytest.approx(millions.sd, rel=1e-2)


def test_totals_that_are_mostly_zero_are_noise_in_any_unit():
    rng = np.random.default_rng(0)
    flown = rng.lognormal(0, 0.8, 60)
    deaths = np.ceil(rng.gamma(rng.poisson(0.4 * flown), 100))
    each, hundreds = (estimators.fit(deaths / k, flown, family="normal") for k in (1, 100))
    assert 100 * hundreds.estimate == pytest.approx(each.estimate, rel=1e-3)
    # Every true rate is 40.
    assert each.estimate[deaths == 0].mean() > 20 and (each.interval[1] > 40).mean() > 0.9


def test_one_small_unit_with_an_extreme_count_keeps_its_own_rate():
    rng = np.random.default_rng(0)
    people = np.append(6, rng.lognormal(3.7, 1, 50))
    events = np.append(100, rng.poisson(people[1:] * rng.gamma(3, 0.85, 50)))
    fit = estimators.fit(events, people, family="poisson")
    assert fit.estimate[0] > 0.95 * 100 / 6
    assert fit.interval[0][0] > 0.85 * stats.gamma.ppf(0.025, 100) / 6


@pytest.mark.parametrize(("phi", "fewest", "most"), [(2.6, 20, 150), (14, 10, 600)])
def test_the_totals_of_a_large_league_show_their_dispersion(phi, fewest, most):
    rng = np.random.default_rng(0)
    exposure = np.rint(np.geomspace(fewest, most, 600))
    truth = rng.gamma(3, 0.25 / 3, 600) * phi / 2.6
    totals = rng.poisson(rng.gamma(exposure * truth / (phi - 1), phi - 1))
    fit = estimators.fit(totals, exposure, family="poisson")
    assert fit.dispersion == pytest.approx(phi, rel=0.3)


def test_a_group_of_one_rises_steadily_and_its_weight_says_how_far():
    others, groups = np.random.default_rng(0).binomial(100, 0.3, 30), ["many"] * 30 + ["one"]
    fits = [estimators.fit([*others, h], [100] * 30 + [10], group=groups) for h in range(5, 11)]
    estimates, weights = np.transpose([(fit.estimate[-1], fit.weight[-1]) for fit in fits])
    assert np.diff(estimates).min() > 0 and np.diff(estimates).max() < 0.15
    by_hand = 0.3 + weights * (np.arange(5, 11) / 10 - 0.3)
    assert estimates == pytest.approx(by_hand, abs=0.03)


def test_counting_failures_gives_the_same_answers():
    counts, _ = leagues.ordinary_league("Proportions", 12, False, True, seed=1)
    made, missed = (
        estimators.fit(each, counts.trials)
        for each in (counts.successes, counts.trials - counts.successes)
    )
    assert 1 - missed.estimate == pytest.approx(made.estimate, abs=1e-4)
    assert 1 - missed.interval[0] == pytest.approx(made.interval[1], abs=1e-3)


@pytest.mark.parametrize(
    ("size_trend", "low", "high"), [("off", 0, 0), ("on", 1, 1), ("auto", 0, 0.2)]
)
def test_the_chance_of_a_trend(size_trend, low, high):
    fit = estimators.fit([5, 9, 22, 41, 60], [20, 40, 80, 160, 240], size_trend=size_trend)
    assert low - 1e-12 <= fit.chance_of_trend <= high + 1e-12
    assert (np.ptp(fit.prior["centre"]) > 1e-9) == (size_trend != "off")


def test_a_dispersion_makes_the_trials_count_as_so_many_fewer():
    made, tried = np.array([4, 20, 36, 16, 60]), np.array([40, 80, 120, 160, 200])
    given, quartered = (
        estimators.fit(made, tried, dispersion=4),
        estimators.fit(made / 4, tried / 4),
    )
    assert given.estimate == pytest.approx(quartered.estimate, rel=1e-3)
    assert given.sd == pytest.approx(quartered.sd, rel=1e-2)


def test_a_summary_has_the_spread_with_its_interval_and_no_test_of_a_shrunken_effect():
    fit = estimators.fit([3, 9, 20, 11, 5, 8], [30, 40, 50, 60, 30, 30], group=list("aabbcc"))
    spread, lower, upper = fit.spread
    assert f"{spread:<12.6g} 95% interval {lower:.4g} to {upper:.4g}" in fit.summary()
    assert "chance_of_trend" in fit.summary() and "phi" in fit.summary()
    assert fit.coefficients.p_value.isna().tolist() == [False, True, True, True]


def test_skewed_means_have_positive_limits_that_cover_the_best_and_the_worst():
    rng = np.random.default_rng(0)
    innings, truth = np.ceil(rng.lognormal(1.8, 1.2, 2000)), rng.lognormal(2.7, 0.6, 2000)
    fit = estimators.fit(rng.gamma(innings, truth), innings, family="normal")
    lower, upper = fit.interval
    covered = pd.Series((lower < truth) & (truth < upper))
    assert fit.is_skewed and lower.min() > 0
    assert covered.groupby(pd.qcut(fit.estimate, 4, labels=False)).mean().min() > 0.9
    # An exponential measurement has the variance of its mean squared.
    assert fit.noise_variance(np.array([5, 50])) == pytest.approx([25, 2500], rel=0.2)


def test_positive_means_with_steady_noise_stay_normal():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"who": np.arange(1200) % 60})
    rows["score"] = rng.normal(rng.uniform(5, 40, 60)[rows.who], 2)
    assert not estimators.fit("score", data=rows, player="who", family="normal").is_skewed


@pytest.mark.parametrize("players", [200, 3000])
def test_means_of_equal_size_are_shrunk_about_half_way_however_many_they_are(players):
    means = np.random.default_rng(0).normal(size=players)
    fit = estimators.fit(25 * means, np.full(players, 25), family="normal")
    assert fit.weight.mean() == pytest.approx(0.5, abs=0.1)


def test_pooling_similar_records_changes_little(monkeypatch):
    season = estimators.simulate_season(6000, 0.25, 0.001, (10, 600), tie=0.7)
    pooled = estimators.fit(season.successes, season.trials)
    monkeypatch.setattr("estimators.methods.auto.pooling.MOST_EXACT", 6000)
    exact = estimators.fit(season.successes, season.trials)
    assert np.abs((pooled.estimate - exact.estimate) / exact.sd).mean() < 0.03
    assert np.median(np.abs(pooled.sd / exact.sd - 1)) < 0.02


def test_the_origin_of_a_squared_covariate_changes_nothing():
    rng = np.random.default_rng(0)
    studies = pd.DataFrame({"year": rng.uniform(1966, 1974, 19), "se": 0.15})
    studies["since"] = studies.year - 1970
    studies["y"] = rng.normal(0.05 * studies.since**2, 0.2)
    far, near = (
        estimators.fit(
            "y", se="se", data=studies, covariates=studies[[x]].assign(x2=studies[x] ** 2)
        )
        for x in ("year", "since")
    )
    assert far.coefficients.estimate["x2"] == pytest.approx(0.05, abs=0.02)
    assert far.estimate == pytest.approx(near.estimate, abs=0.01)


def test_paying_nothing_gets_a_lower_estimate_than_paying_a_little():
    rng = np.random.default_rng(0)
    office = np.repeat(np.arange(13), [4] + [6] * 12)
    others = rng.exponential(np.repeat(2000 * rng.lognormal(0, 0.4, 12), 6))
    nothing, little = (
        estimators.fit("paid", data=claims, player="office", family="normal")
        for first in ([0] * 4, [10, 30, 50, 110])
        for claims in [pd.DataFrame({"office": office, "paid": [*first, *others]})]
    )
    assert nothing.is_skewed and little.is_skewed
    assert nothing.estimate[0] < little.estimate[0]
