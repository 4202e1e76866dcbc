"""Paired tests between estimators, and their correction."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import estimators
from estimators.evaluation.comparison import Comparison, MaxT


def lab_fits(successes, trials):
    return [estimators.fit(successes, trials, method) for method in estimators.LAB]


def test_p_values_on_the_putts(putts):
    found = estimators.compare(lab_fits(putts.H, putts.N), putts.X_test)
    assert found["mle", "mean"].p_value == pytest.approx(0.17, abs=0.005)
    assert found["mean", "eb2"].p_value == pytest.approx(0.003, abs=0.0005)
    assert found["eb1", "eb2"].p_value == pytest.approx(0.33, abs=0.005)
    assert found["eb1", "eb2"].verdict == found["mle", "mean"].verdict == "tie"


def test_near_copies_keep_their_own_small_standard_error(putts):
    fits = lab_fits(putts.H, putts.N)
    among_six, alone = (estimators.compare(f, putts.X_test)["eb1", "eb2"] for f in (fits, fits[4:]))
    assert alone.upper - alone.difference == pytest.approx(0.00008, abs=0.000005)
    # No more than Bonferroni's correction for fifteen pairs.
    assert 1 < (among_six.upper - among_six.lower) / (alone.upper - alone.lower) < 1.51


def test_a_sure_but_tiny_gap_is_negligible():
    later = np.random.default_rng(0).uniform(0.1, 0.3, 200)
    guesses = {"a": np.full(200, 0.5), "b": np.full(200, 0.5001), "c": np.full(200, 0.6)}
    found = estimators.compare(guesses, later)
    assert found["b", "a"].relative_gap == pytest.approx(
        np.sum((0.5001 - later) ** 2) / np.sum((0.5 - later) ** 2) - 1
    )
    assert found.tidy()[["first", "second", "verdict", "negligible"]].to_numpy().tolist() == [
        ["a", "b", "differ", True],
        ["a", "c", "differ", False],
        ["b", "c", "differ", False],
    ]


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
        return stats.sem(errors[a] - errors[b])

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


def test_a_verdict_never_contradicts_its_p_value():
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(60):
        guesses = {name: rng.normal(0.5, 0.02 * (1 + n / 3), 25) for n, name in enumerate("abc")}
        for pair in estimators.compare(guesses, rng.normal(0.5, 0.01, 25)).values():
            assert (pair.verdict == "differ") == (pair.p_adjusted < 0.05)
            verdicts.add(pair.verdict)
    assert verdicts == {"differ", "tie", "too few"}


@pytest.mark.parametrize(("p", "borderline"), [(0.02, 0), (0.049, 0), (0.07, 1), (0.11, 0)])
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


# Tukey's studentized range at 5%, from the printed tables.
@pytest.mark.parametrize(
    ("means", "freedom", "q"), [(3, 10, 3.877), (6, 20, 4.445), (10, 120, 4.560)]
)
def test_independent_means_give_tukeys_range(means, freedom, q):
    rows = np.array([a - b for a, b in combinations(np.eye(means), 2)])
    largest = MaxT.of(rows, freedom)
    assert largest.critical(0.05) == pytest.approx(q, rel=0.005)
    assert largest.exceeds(np.array([0, q])) == pytest.approx([1, 0.05], abs=0.002)
