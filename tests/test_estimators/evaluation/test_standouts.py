from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from estimators.counts import checked_counts
from estimators.evaluation import standouts
from estimators.families import BINOMIAL


def test_chance_of_gap_is_the_doubled_binomial_tail_over_all_players():
    counts = checked_counts([9, 0, 5, 10], [10, 10, 10, 10], None)
    tails = [stats.binom.sf(8, 10, 0.4), 0.6**10, stats.binom.sf(4, 10, 0.4), 0.4**10]
    expected = 1 - (1 - 2 * np.array(tails)) ** 4
    assert standouts.chance_of_gap(counts, np.full(4, 0.4)) == pytest.approx(expected)


def test_a_record_that_equals_its_rate_is_no_surprise():
    counts = checked_counts([0, 5, 10], [10, 10, 10], None)
    assert standouts.chance_of_gap(counts, counts.rate).tolist() == [1, 1, 1]


def test_noise_alone_makes_a_case_in_at_most_one_season_in_twenty():
    random, rate = np.random.default_rng(0), np.full(40, 0.3)
    seasons = (checked_counts(random.binomial(500, rate), [500] * 40, None) for _ in range(600))
    share = np.mean([standouts.chance_of_gap(each, rate).min() < 0.05 for each in seasons])
    assert 0.015 < share < 0.065


def test_an_estimate_moves_to_the_players_own_attempts_in_log_odds():
    # Twice the league's odds, on attempts where the league's odds are 1 to 3.
    fit = SimpleNamespace(estimate=np.array([2 / 3]), average=0.5, expected_rate=np.array([0.25]))
    fit.family = BINOMIAL
    assert standouts.rate_on_own_attempts(fit) == pytest.approx([0.4])


def test_within_reach_allows_for_both_players_uncertainty():
    # The difference's standard deviation is 0.05, so it reaches 0.098.
    sd = np.array([0.04, 0.03, 0.03, 0.03])
    fit = SimpleNamespace(estimate=np.array([0.5, 0.41, 0.403, 0.401]), sd=sd)
    assert standouts.within_reach(fit, 0) == 2


@pytest.mark.parametrize(("wins", "contests"), [(9, 10), (8, 10), (1, 10), (5, 10), (6, 6)])
def test_sign_test(wins, contests):
    expected = stats.binomtest(wins, contests).pvalue
    assert standouts.sign_test(wins, contests) == pytest.approx(expected)


@pytest.mark.parametrize("rate", [0.003, 0.3, 0.85])
@pytest.mark.parametrize("trials", [1, 7, 29, 400])
def test_the_band_leaves_out_just_the_counts_in_either_exact_tail(rate, trials):
    low, high = standouts.binomial_band(rate, np.array([float(trials)]))
    counts, law = np.arange(trials + 1), stats.binom(trials, rate)
    outside = (counts / trials < low) | (counts / trials > high)
    assert outside.tolist() == ((law.cdf(counts) < 0.025) | (law.sf(counts - 1) < 0.025)).tolist()
