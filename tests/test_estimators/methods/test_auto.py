import numpy as np
import pandas as pd
import pytest
from support import real_file

import estimators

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
