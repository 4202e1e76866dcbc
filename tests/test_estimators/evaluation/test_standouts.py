from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import estimators
from estimators.counts import Counts, Record, checked_counts
from estimators.evaluation import standouts
from estimators.families import BINOMIAL, NORMAL, POISSON
from estimators.fitting import fit_seasons


def test_chance_of_gap_is_the_doubled_binomial_tail_over_all_players():
    counts = checked_counts([9, 0, 5, 10], [10, 10, 10, 10])
    tails = [stats.binom.sf(8, 10, 0.4), 0.6**10, stats.binom.sf(4, 10, 0.4), 0.4**10]
    expected = 1 - (1 - 2 * np.array(tails)) ** 4
    assert standouts.chance_of_gap(counts, np.full(4, 0.4)) == pytest.approx(expected)


def test_a_record_that_equals_its_rate_is_no_surprise():
    counts = checked_counts([0, 5, 10], [10, 10, 10])
    assert standouts.chance_of_gap(counts, counts.rate).tolist() == [1, 1, 1]


def test_noise_alone_makes_a_case_in_at_most_one_season_in_twenty():
    random, rate = np.random.default_rng(0), np.full(40, 0.3)
    seasons = (checked_counts(random.binomial(500, rate), [500] * 40) for _ in range(600))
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


@pytest.mark.parametrize("level", [0.95, 0.998])
@pytest.mark.parametrize("family", [BINOMIAL, POISSON])
@pytest.mark.parametrize("rate", [0.003, 0.3, 0.85])
@pytest.mark.parametrize("trials", [1, 7, 29, 400])
def test_the_limits_leave_out_just_the_counts_in_either_exact_tail(rate, trials, family, level):
    law = stats.binom(trials, rate) if family is BINOMIAL else stats.poisson(trials * rate)
    made, tail = np.arange(trials + 1), (1 - level) / 2
    counts = checked_counts(made, np.full(trials + 1, trials), family=family)
    found = standouts.Funnel(counts, np.full(trials + 1, rate), 1, 0).beyond(level)
    assert found.tolist() == (1 * (law.sf(made - 1) < tail) - (law.cdf(made) < tail)).tolist()


@pytest.mark.parametrize("spread", [0, 0.3])
@pytest.mark.parametrize("family", [BINOMIAL, POISSON, NORMAL])
def test_about_one_ordinary_unit_in_twenty_is_outside(family, spread):
    rng = np.random.default_rng(0)
    size = rng.integers(200, 2000, 4000)
    rate = family.inverse(family.link(0.2) + rng.normal(0, spread, 4000))
    total = {
        BINOMIAL: lambda: rng.binomial(size, rate),
        POISSON: lambda: 2 * rng.poisson(size * rate / 2),
        NORMAL: lambda: rng.normal(size * rate, np.sqrt(2 * size)),
    }[family]()
    counts = Counts(1.0 * total, 1.0 * size, family=family, dispersion=family.dispersion or 2)
    found = standouts.funnel(fit_seasons([Record(counts)], "mle", "typeset"))
    assert found.spread == pytest.approx(spread, abs=0.025)
    assert 0.03 < np.mean(found.beyond() != 0) < 0.065
    assert (np.mean(found.beyond(spread=False) != 0) > 0.3) == (spread > 0)


def test_a_unit_far_out_does_not_widen_its_own_limits():
    deaths = [31, 27, 36, 30, 24, 33, 29, 35, 26, 32, 28, 75]
    found = estimators.funnel(estimators.fit(deaths, [1000] * 12))
    assert (found.spread, found.beyond(0.998).tolist()) == (0, [0] * 11 + [1])


def test_equal_skill_on_unequal_attempts_stays_within_the_funnel():
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(150), 150)
    far = rng.random(len(who)) < rng.random(150)[who]
    made = rng.random(len(who)) < np.where(far, 0.3, 0.65)
    shots = pd.DataFrame({"who": who, "far": far, "made": made})
    blind, aware = (
        estimators.funnel(estimators.fit("made", data=shots, player="who", difficulty=columns))
        for columns in (None, "far")
    )
    outside = [np.mean(each.beyond(spread=False) != 0) for each in (blind, aware)]
    assert outside[0] > 0.3 and outside[1] < 0.07


def test_groups_have_their_own_centres():
    fit = estimators.fit([10, 12, 11, 80, 82, 81], [100] * 6, "mle", group=list("aaabbb"))
    found = estimators.funnel(fit)
    assert found.expected.tolist() == [0.11] * 3 + [0.81] * 3 and not found.beyond().any()


def test_chance_of_gap_for_counts_and_means():
    events = checked_counts([12], [2.5], family=POISSON)
    assert standouts.chance_of_gap(events, np.array([2.0])) == pytest.approx(
        2 * stats.poisson(5).sf(11)
    )
    means = checked_counts([-12], [4], family=NORMAL)
    assert standouts.chance_of_gap(means, np.zeros(1), 9) == pytest.approx(2 * stats.norm.sf(2))


def test_limits_with_real_spread_are_close_to_the_beta_binomials():
    counts, law = checked_counts([0], [2000]), stats.betabinom(2000, 30, 30)
    spread = stats.beta(30, 30).std() / 0.25
    limits = standouts.Funnel(counts, np.array([0.5]), 1, spread).limits(0.5, 2000)
    assert limits == pytest.approx(law.ppf([0.025, 0.975]) / 2000, abs=0.003)


def test_a_known_risk_moves_the_centre():
    rng = np.random.default_rng(0)
    risk = rng.uniform(-1, 1, 200)
    rate = special.expit(risk - 2)
    fit = estimators.fit(rng.binomial(500, rate), [500] * 200, covariates=risk)
    assert estimators.funnel(fit).expected == pytest.approx(rate, rel=0.06)
