import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from support import real_file

import estimators
from estimators.methods.auto.rows import MOST_ROWS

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


@pytest.mark.parametrize(("covariate", "bar"), [(False, 0.293), (True, 0.21)])
def test_brown(brown, covariate, bar):
    fit = estimators.fit(brown.H, brown.N, covariates=brown.pitcher if covariate else None)
    assert estimators.score(fit, brown.R2, brown.N2).tse_r <= bar


def test_five_mlb_seasons():
    scores = []
    for _, s in pd.read_csv(real_file("mlb-halves.csv")).groupby("season"):
        held_out = (s.test_successes / s.test_trials).where(s.test_trials >= 11)
        fit = estimators.fit(s.successes, s.trials)
        scores.append(estimators.score(fit, held_out, s.test_trials).tse_r)
    assert np.mean(scores) <= 0.35


@pytest.mark.slow
@pytest.mark.parametrize(("players", "seasons"), [(18, 100), (200, 20), (5000, 2)])
@pytest.mark.parametrize("shape", SHAPES)
def test_never_far_behind_the_best_rival(shape, players, seasons):
    losses = dict.fromkeys(["auto", "sure", "eb2", "group-linear"], 0.0)
    for seed in range(seasons):
        s = estimators.simulate_season(players, **shape, seed=seed)
        for method in losses:
            fit = estimators.fit(s.successes, s.trials, method)
            losses[method] += estimators.score(fit, s.true_rate).sse
    # Here trials follow skill alone. Allowing that they may follow luck has a price, which shows
    # where the league is large enough for a rival to learn the whole trend.
    price = {18: 1.05, 200: 1.1, 5000: 1.3}[players] if "tie" in shape else 1.05
    assert losses.pop("auto") <= price * min(losses.values())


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
    assert (0.92 if "tie" in shape else 0.93) <= coverage("auto", 200, 40, shape) <= 0.97
    assert 0.91 <= coverage("auto", 18, 60, shape) <= 0.98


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


def test_with_no_trend_it_agrees_with_the_beta_binomial_likelihood(no_outliers):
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


def test_the_centre_can_bend_with_trials():
    rng = np.random.default_rng(0)
    place = rng.uniform(-1, 1, 20_000)
    trials, centre = np.rint(200 * 4**place), 0.3 + 0.08 * np.sin(3 * place)
    truth = rng.beta(centre * 100, (1 - centre) * 100)
    successes = rng.binomial(trials.astype(int), truth)
    peers = estimators.fit(successes, trials).shrinkage.model.peers.rate
    assert np.corrcoef(peers, centre)[0, 1] > 0.97 > 0.85 > np.corrcoef(place, centre)[0, 1]


@pytest.mark.parametrize(("made", "tried"), [(4495, 5000), (12, 9000), (700_000, 10**6)])
def test_a_long_record_among_short_ones_speaks_for_itself(made, tried):
    fit = estimators.fit([made, 3, 2, 1, 4, 2, 5, 3], [tried, 9, 7, 6, 12, 5, 11, 10])
    own = stats.binomtest(made, tried).proportion_ci()
    assert fit.estimate[0] == pytest.approx(made / tried, abs=0.15 * (own.high - own.low))
    limits = [limit[0] for limit in fit.interval]
    assert limits == pytest.approx(list(own), abs=0.15 * (own.high - own.low))


def test_without_a_trend_a_longer_perfect_record_ranks_higher():
    rng = np.random.default_rng(0)
    for _ in range(10):
        trials = rng.integers(10, 39, 30)
        successes = rng.binomial(trials, 0.99)
        fit, perfect = estimators.fit(successes, trials), successes == trials
        assert fit.chance_of_trend < 0.2
        assert (np.diff(fit.estimate[perfect][np.argsort(trials[perfect])]) >= 0).all()


def test_players_cut_after_bad_runs_are_not_condemned_twice():
    rng, errors, hits = np.random.default_rng(0), np.zeros(2), []
    for _ in range(30):
        truth = rng.normal(0.25, 0.015, 300)
        so_far = rng.binomial(20, truth, (25, 300)).cumsum(axis=0)
        poor = so_far / (20 * np.arange(1, 26)[:, None]) < 0.21
        cut = rng.random(poor.shape) < np.where(poor, 0.35, 0.04)
        last = np.where(cut.any(axis=0), cut.argmax(axis=0), 24)
        made, tried = so_far[last, np.arange(300)], 20 * (last + 1)
        fits = [estimators.fit(made, tried, method) for method in ("auto", "beta-binomial")]
        errors += [np.sum((fit.estimate - truth) ** 2) for fit in fits]
        lower, upper = fits[0].interval
        hits += [*((lower < truth) & (truth < upper))[tried <= 60]]
    assert errors[0] < 3 * errors[1]
    assert np.mean(hits) > 0.88


def test_a_hidden_group_of_short_records_condemns_no_good_record():
    rng = np.random.default_rng(0)
    trials = np.append(rng.integers(1, 60, 400), np.ceil(650 * rng.random(600) ** 2)).astype(int)
    truth = np.append(rng.normal(0.12, 0.03, 400), rng.normal(0.26, 0.025, 600))
    fit = estimators.fit(rng.binomial(trials, truth), trials)
    assert fit.estimate[:400].mean() < 0.2
    assert fit.above_average[fit.counts.rate > fit.average].min() > 0.05


@pytest.mark.parametrize("seed", range(5))
def test_a_better_record_on_the_same_trials_never_ranks_lower(seed):
    s = estimators.simulate_season(150, 0.8, 0.005, (1, 30), tie=0.7, seed=seed)
    table = estimators.fit(s.successes, s.trials).tidy().drop_duplicates(["trials", "successes"])
    steps = table.sort_values("successes").groupby("trials")[["estimate", "above_average"]].diff()
    assert (steps.dropna() > 0).all(axis=None)


def test_a_draw_counts_half_a_win():
    wins = [[low, 7, 3, 12] for low in (10, 10.5, 11)]
    lost, drawn, won = (estimators.fit(each, [16] * 4).estimate[0] for each in wins)
    assert drawn == pytest.approx((lost + won) / 2, abs=0.002)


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
    assert 0.9 <= coverage("auto", 5000, 6, shape) <= 0.985


def test_the_prior_is_plain_data_from_which_the_estimates_follow():
    s = estimators.simulate_season(300, **SHAPES[1])
    fit = estimators.fit(s.successes, s.trials)
    prior = json.loads(json.dumps(fit.prior))
    centre, strength = (
        np.interp(np.log(s.trials), np.log(prior["trials"]), prior[name])
        for name in ("centre", "strength")
    )
    assert np.ptp(centre) > 0.02
    by_hand = (s.successes + centre * strength) / (s.trials + strength)
    assert np.quantile(np.abs(fit.estimate - by_hand) / fit.sd, 0.9) < 0.15
    assert fit.predict(s.successes, s.trials).sd == pytest.approx(fit.sd)
    newcomer = fit.predict([0], [0])
    assert (newcomer.estimate, newcomer.weight) == pytest.approx((prior["centre"][0], 0), abs=1e-3)
    assert newcomer.sd > np.median(fit.sd)


def test_a_sample_of_the_players_fits_as_well_as_all():
    s = estimators.simulate_season(4 * MOST_ROWS, **SHAPES[1])
    sampled = estimators.fit(s.successes, s.trials, covariates=np.ones(4 * MOST_ROWS))
    whole = estimators.fit(s.successes, s.trials)
    assert np.abs(sampled.estimate - whole.estimate).mean() < whole.sd.mean() / 10


def test_one_players_three_misses_are_no_trend():
    made = np.random.default_rng(0).binomial(18, 0.88, 31)
    fit = estimators.fit([0, *made], [3, *[18] * 31])
    assert fit.chance_of_trend < 0.5
    assert fit.estimate[0] > 0.5
