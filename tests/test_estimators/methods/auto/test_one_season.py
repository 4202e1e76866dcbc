import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from support import real_file

import estimators
from estimators.counts import checked_counts
from estimators.methods.auto.model import apply_prior, estimate_season
from estimators.methods.auto.rows import MAX_ROWS
from estimators.counts import Record

SHAPES = [
    {"mean": 0.404, "tau2": 0.0003, "trials": (300, 860)},
    {"mean": 0.25, "tau2": 0.001, "trials": (10, 600), "tie": 0.7},
    {"mean": 0.02, "tau2": 0.00006, "trials": (100, 2000), "talent": "skewed"},
    {"mean": 0.85, "tau2": 0.003, "trials": (15, 200), "tie": 0.4, "talent": "two-humped"},
]


def test_it_is_the_default():
    assert estimators.fit([1, 2], [5, 5]).method == "auto"


def test_putts(putts):
    assert estimators.score(estimators.fit(putts.H, putts.N), putts.X_test).sse <= 0.1235


@pytest.mark.parametrize(("covariate", "bar"), [(False, 0.285), (True, 0.21)])
def test_brown(brown, covariate, bar):
    fit = estimators.fit(brown.H, brown.N, covariates=brown.pitcher if covariate else None)
    assert estimators.score(fit, brown.R2, brown.N2).tse_r <= bar


def test_five_mlb_seasons():
    scores = []
    for _, s in pd.read_csv(real_file("mlb-halves.csv")).groupby("season"):
        held_out = (s.test_successes / s.test_trials).where(s.test_trials >= 11)
        fit = estimators.fit(s.successes, s.trials)
        scores.append(estimators.score(fit, held_out, s.test_trials).tse_r)
    assert np.mean(scores) <= 0.355


@pytest.mark.parametrize(("players", "seasons"), [(18, 100), (200, 20), (5000, 2)])
@pytest.mark.parametrize("shape", SHAPES)
def test_never_far_behind_the_best_rival(shape, players, seasons):
    losses = dict.fromkeys(["auto", "sure", "eb2", "group-linear"], 0.0)
    for seed in range(seasons):
        s = estimators.simulate_season(players, **shape, seed=seed)
        for method in losses:
            fit = estimators.fit(s.successes, s.trials, method)
            losses[method] += estimators.score(fit, s.true_rate).sse
    assert losses.pop("auto") <= 1.05 * min(losses.values())


def coverage(method, players, seasons, shape):
    hits = []
    for seed in range(seasons):
        s = estimators.simulate_season(players, **shape, seed=seed)
        lower, upper = estimators.fit(s.successes, s.trials, method).interval
        hits.append((lower <= s.true_rate) & (s.true_rate <= upper))
    return np.mean(hits)


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_coverage(shape):
    assert 0.93 <= coverage("auto", 200, 40, shape) <= 0.97
    assert 0.91 <= coverage("auto", 18, 300, shape) <= 0.98


@pytest.mark.parametrize(
    "method",
    ["eb1", "eb2", "james-stein", "eb-moments", "eb-ml", "harmonic", "sure", "beta-binomial"],
)
def test_other_intervals_allow_for_the_prior_being_estimated(method):
    # Plugging in the fitted prior covers about 80% here.
    assert 0.92 <= coverage(method, 18, 100, SHAPES[0]) <= 0.985


def test_chance_of_being_above_average_is_calibrated():
    s = estimators.simulate_season(20_000, **SHAPES[0])
    chance = estimators.fit(s.successes, s.trials).above_average
    above = s.true_rate > s.true_rate.mean()
    for low in (0, 0.25, 0.5, 0.75):
        group = (chance >= low) & (chance < low + 0.25)
        assert above[group].mean() == pytest.approx(chance[group].mean(), abs=0.03)


def test_covariates_have_no_units_and_a_constant_one_is_ignored():
    s = estimators.simulate_season(100, tau2=0.003)
    hint = s.true_rate + np.random.default_rng(1).normal(0, 0.01, 100)

    def estimate(covariates):
        return estimators.fit(s.successes, s.trials, covariates=covariates).estimate

    assert estimate(1000 * hint + 7) == pytest.approx(estimate(hint))
    assert estimate(np.ones(100)) == pytest.approx(estimate(None))
    assert np.std(estimate(hint) - s.true_rate) < 0.7 * np.std(estimate(None) - s.true_rate)


def test_with_no_trend_it_agrees_with_the_beta_binomial_likelihood():
    rng = np.random.default_rng(0)
    trials = rng.integers(20, 200, 3000)
    successes = rng.binomial(trials, rng.beta(12, 28, 3000))
    best = optimize.minimize(
        lambda logs: -stats.betabinom.logpmf(successes, trials, *np.exp(logs)).sum(), [2, 3]
    )
    alpha, beta = np.exp(best.x)
    fit = estimators.fit(successes, trials)
    assert fit.half_signal == pytest.approx(alpha + beta, rel=0.02)
    assert fit.estimate == pytest.approx((alpha + successes) / (alpha + beta + trials), abs=0.002)
    exact = stats.beta.interval(0.95, alpha + successes, beta + trials - successes)
    assert np.array(fit.interval) == pytest.approx(np.array(exact), abs=0.003)


def test_the_centre_and_the_spread_can_both_bend_with_trials():
    rng = np.random.default_rng(0)
    place = rng.uniform(-1, 1, 20_000)
    trials = np.rint(200 * 4**place)
    centre, strength = 0.3 + 0.08 * np.sin(3 * place), 100 * np.exp(2 * place**2)
    truth = rng.beta(centre * strength, (1 - centre) * strength)
    successes = rng.binomial(trials.astype(int), truth)
    best = (successes + centre * strength) / (trials + strength)
    fit = estimators.fit(successes, trials)
    assert np.mean((fit.estimate - truth) ** 2) < 1.05 * np.mean((best - truth) ** 2)


@pytest.mark.parametrize(("made", "tried"), [(4495, 5000), (12, 9000), (700_000, 10**6)])
def test_a_long_record_among_short_ones_speaks_for_itself(made, tried):
    fit = estimators.fit([made, 3, 2, 1, 4, 2, 5, 3], [tried, 9, 7, 6, 12, 5, 11, 10])
    own = stats.binomtest(made, tried).proportion_ci()
    assert fit.weight[0] > 0.99
    limits = [limit[0] for limit in fit.interval]
    assert limits == pytest.approx(list(own), abs=0.15 * (own.high - own.low))


def test_without_a_trend_a_longer_perfect_record_ranks_higher():
    rng, without = np.random.default_rng(0), 0
    for _ in range(40):
        trials = rng.integers(10, 39, 30)
        successes = rng.binomial(trials, 0.99)
        fit = estimators.fit(successes, trials)
        if fit.parameters["trend_used"] == 0:
            without += 1
            perfect = successes == trials
            assert (np.diff(fit.estimate[perfect][np.argsort(trials[perfect])]) >= 0).all()
    assert without >= 38


def test_trials_that_follow_luck_alone_are_hedged_against():
    rng = np.random.default_rng(0)
    early = rng.binomial(10, 0.7, 150)
    more = 4 * np.maximum(early - 5, 0)
    fit = estimators.fit(early + rng.binomial(more, 0.7), 10 + more)
    assert fit.parameters["trend_probability"] > 0.99
    assert fit.parameters["trend_used"] < 0.9


def test_many_tiny_records_do_not_drag_the_regulars_down():
    rng, bias = np.random.default_rng(0), []
    for _ in range(30):
        trials = np.ceil(rng.lognormal(1.1, 1.1, 450)).astype(int)
        truth = rng.normal(0.56 + 0.06 * np.log(trials), 0.04)
        fit = estimators.fit(rng.binomial(trials, truth), trials)
        bias.append(np.mean((fit.estimate - truth)[trials >= 11]))
    assert abs(np.mean(bias)) < 0.02


def test_coverage_holds_with_rare_events_skewed_talent_and_a_trend():
    shape = {"mean": 0.02, "tau2": 0.012**2, "trials": (10, 600), "tie": 0.7, "talent": "skewed"}
    assert 0.9 <= coverage("auto", 5000, 6, shape) <= 0.98


def test_the_prior_is_plain_data_that_gives_the_same_estimates_again():
    s = estimators.simulate_season(300, **SHAPES[1])
    counts = checked_counts(s.successes, s.trials, s.true_rate > 0.25)
    found = estimate_season(Record(counts))
    again = apply_prior(json.loads(json.dumps(found.prior)), counts)
    assert again.estimate == pytest.approx(found.estimate, abs=1e-12)
    assert again.variance == pytest.approx(found.variance)
    with pytest.raises(ValueError, match="fitted with 1 covariates, not 0"):
        apply_prior(found.prior, checked_counts([1], [4]))


def test_a_sample_of_the_players_fits_as_well_as_all():
    s = estimators.simulate_season(2 * MAX_ROWS, **SHAPES[1])
    sampled = estimators.fit(s.successes, s.trials, covariates=np.ones(2 * MAX_ROWS))
    whole = estimators.fit(s.successes, s.trials)
    assert np.abs(sampled.estimate - whole.estimate).mean() < 0.001


def test_one_players_three_misses_are_no_trend():
    made = np.random.default_rng(0).binomial(18, 0.88, 31)
    fit = estimators.fit([0, *made], [3, *[18] * 31])
    assert fit.parameters["trend_used"] == 0
    assert fit.estimate[0] > 0.7
