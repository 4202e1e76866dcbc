"""Paired tests between estimators, and their correction."""

import numpy as np
import pytest
from scipy import stats

import estimators
from estimators.evaluation.comparison import Comparison


def lab_fits(successes, trials):
    return [estimators.fit(successes, trials, method) for method in estimators.LAB]


def test_p_values_on_the_putts(putts):
    found = estimators.compare(lab_fits(putts.H, putts.N), putts.X_test)
    assert found["mle", "mean"].p_value == pytest.approx(0.17, abs=0.005)
    assert found["mean", "eb2"].p_value == pytest.approx(0.003, abs=0.0005)
    assert found["eb1", "eb2"].p_value == pytest.approx(0.33, abs=0.005)
    assert found["eb1", "eb2"].verdict == found["mle", "mean"].verdict == "tie"


def test_the_verdicts_on_the_putts_do_not_depend_on_how_many_estimators_are_listed(putts):
    every = [estimators.fit(putts.H, putts.N, method) for method in estimators.METHODS]
    six, all_of_them = (estimators.compare(fits, putts.X_test) for fits in (every[:6], every))
    assert six["mean", "eb2"].verdict == "differ"
    for method in ("mle", "mean", "em1", "em2", "eb1"):
        assert six[method, "eb2"].verdict == all_of_them[method, "eb2"].verdict


def test_near_copies_hardly_move_a_p_value():
    season = estimators.simulate_season(seed=3)
    fits = {fit.method: fit for fit in lab_fits(season.successes, season.trials)}
    noise = np.random.default_rng(0).normal(0, 2e-4, (10, 197))
    copies = {f"copy {n}": fits["eb2"].estimate + row for n, row in enumerate(noise)}
    alone, crowded = (estimators.compare(each, season.test_rate) for each in (fits, fits | copies))
    notable = [key for key, pair in alone.items() if 0.001 < pair.p_adjusted < 0.5]
    assert notable
    for key in notable:
        assert crowded[key].p_adjusted == pytest.approx(alone[key].p_adjusted, rel=0.2)


def test_one_pair_is_scipys_paired_test():
    season = estimators.simulate_season(80)
    fits = lab_fits(season.successes, season.trials)[:2]
    test = stats.ttest_rel(*((fit.estimate - season.test_rate) ** 2 for fit in fits))
    pair = estimators.compare(fits, season.test_rate)["mle", "mean"]
    assert pair.p_value == pair.p_adjusted == pytest.approx(test.pvalue)
    assert (pair.lower, pair.upper) == pytest.approx(80 * np.array(test.confidence_interval()))


@pytest.mark.parametrize("players", [12, 80, 5000])
def test_adjusted_p_values_against_a_plain_simulation(players):
    season, rng = estimators.simulate_season(players, seed=1), np.random.default_rng(1)
    guesses = {name: season.true_rate + rng.normal(0, 0.02, players) for name in "abcd"}
    guesses["e"] = (guesses["a"] + guesses["b"]) / 2
    errors = {name: (guess - season.test_rate) ** 2 for name, guess in guesses.items()}
    found = estimators.compare(guesses, season.test_rate)

    def scale(a, b):
        floor = FLOOR * min(stats.sem(errors[a]), stats.sem(errors[b]))
        return np.hypot(stats.sem(errors[a] - errors[b]), floor)

    shape = np.cov(list(errors.values())) / players
    draws = stats.multivariate_t(shape=shape, df=players - 1, seed=0).rvs(50_000)
    means = dict(zip(errors, draws.T, strict=True))
    largest = np.max([(means[a] - means[b]) / scale(a, b) for a, b in found], axis=0)
    for (a, b), pair in found.items():
        assert pair.p_value == pytest.approx(stats.ttest_rel(errors[a], errors[b]).pvalue)
        simulated = np.mean(largest > abs(np.mean(errors[a] - errors[b])) / scale(a, b))
        assert pair.p_adjusted == pytest.approx(simulated, rel=0.05, abs=0.002)
        reach = players * scale(a, b) * np.quantile(largest, 0.95)
        assert pair.upper - pair.difference == pytest.approx(reach, rel=0.02)


def test_equally_good_estimators_seldom_differ_and_intervals_agree_with_ties():
    rng, false_alarms = np.random.default_rng(0), 0
    for _ in range(150):
        guesses = {name: rng.normal(0.5, 0.03, 100) for name in "abcde"}
        pairs = estimators.compare(guesses, rng.normal(0.5, 0.03, 100)).values()
        assert all(pair.tie == (pair.lower <= 0 <= pair.upper) for pair in pairs)
        assert all(pair.p_value <= pair.p_adjusted <= 1 for pair in pairs)
        false_alarms += not all(pair.tie for pair in pairs)
    # Uncorrected, ten pairs would raise about 42.
    assert 1 <= false_alarms <= 14


def test_the_order_of_the_fits_changes_nothing():
    season = estimators.simulate_season(40)
    fits = lab_fits(season.successes, season.trials)
    found = estimators.compare(fits, season.test_rate)
    assert found == estimators.compare(fits[::-1], season.test_rate)
    assert found["mle", "mean"].lower == -found["mean", "mle"].upper


def test_estimators_that_agree_up_to_rounding_are_tied():
    pair = estimators.compare(lab_fits([3, 6, 9, 12], [10, 20, 30, 40]), [0.4] * 4)["mle", "mean"]
    assert (pair.p_value, pair.lower, pair.upper, pair.verdict) == (1, 0, 0, "tie")


def test_equal_losses_are_no_tie_if_the_next_few_players_could_double_one():
    pair = estimators.compare({"a": [0.6, 0.5, 0.5], "b": [0.5, 0.6, 0.5]}, [0.5] * 3)["a", "b"]
    assert (pair.difference, pair.verdict) == (0, "too few")


def test_a_huge_gap_among_few_players_is_no_tie():
    guesses = {"close": [0.501, 0.499, 0.5, 0.5], "wild": [0.9, 0.5, 0.45, 0.5]}
    pair = estimators.compare(guesses, [0.5] * 4)["wild", "close"]
    assert (pair.tie, pair.verdict) == (True, "too few")
    for steady, verdict in [(0.58, "too few"), (0.7, "differ")]:
        guesses["wild"] = [0.7, 0.68, 0.7, steady]
        pair = estimators.compare(guesses, [0.5] * 4)["wild", "close"]
        assert (pair.borderline, pair.verdict) == (verdict == "too few", verdict)


@pytest.mark.parametrize(("p", "borderline"), [(0.02, 0), (0.049, 1), (0.07, 1), (0.11, 0)])
def test_borderline(p, borderline):
    assert Comparison("a", "b", 1, 0, 2, p, p).borderline == borderline


@pytest.mark.parametrize(
    ("fits", "message"),
    [
        (lab_fits([1, 2], [4, 4])[:1] * 2, "same method"),
        ([[0.1, 0.2], [0.3, 0.4]], "need names"),
        ({"a": [0.1, 0.2], "b": [0.3, 0.4, 0.5]}, "b has 3 players"),
    ],
)
def test_fits_that_cannot_be_told_apart_or_paired(fits, message):
    with pytest.raises(ValueError, match=message):
        estimators.compare(fits, [0.5, 0.5])
