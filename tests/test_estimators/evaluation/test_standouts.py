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


def known_funnel(counts, centre, variance=0.0):
    """A funnel whose spread, on the link's scale, is known."""
    variances = np.full(len(standouts.NODES), variance)
    return standouts.Funnel(counts, np.full(len(counts), centre), counts.family, 1, variances)


@pytest.mark.parametrize("level", [0.95, 0.998])
@pytest.mark.parametrize("family", [BINOMIAL, POISSON])
@pytest.mark.parametrize("rate", [0.003, 0.3, 0.85])
@pytest.mark.parametrize("trials", [1, 7, 29, 400])
def test_the_limits_leave_out_just_the_counts_in_either_exact_tail(rate, trials, family, level):
    law = stats.binom(trials, rate) if family is BINOMIAL else stats.poisson(trials * rate)
    made, tail = np.arange(trials + 1), (1 - level) / 2
    counts = checked_counts(made, np.full(trials + 1, trials), family=family)
    found = known_funnel(counts, rate).beyond(level, spread=False)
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


@pytest.mark.parametrize("worst", [[75], [300], [75, 80]])
def test_a_unit_far_out_does_not_widen_its_own_limits(worst):
    deaths = [31, 27, 36, 30, 24, 33, 29, 35, 26, 32, 28, *worst]
    found = estimators.funnel(estimators.fit(deaths, [1000] * len(deaths)))
    assert found.beyond(0.998).tolist() == [0] * 11 + [1] * len(worst)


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


@pytest.mark.parametrize("level", [0.95, 0.998, 1 - 1e-6])
@pytest.mark.parametrize("family", [BINOMIAL, POISSON])
@pytest.mark.parametrize(("rate", "trials"), [(0.02, 40), (0.02, 900), (0.5, 7), (0.97, 300)])
def test_with_real_spread_they_leave_out_the_tails_of_the_marginal(rate, trials, family, level):
    strength = 1 / (0.2 * family.variance(rate))
    if family is BINOMIAL:
        law = stats.betabinom(trials, strength * rate, strength * (1 - rate))
    else:
        law = stats.nbinom(strength * rate, strength / (strength + trials))
    made, tail = np.arange(trials + 1), (1 - level) / 2
    counts = checked_counts(made, np.full(trials + 1, trials), family=family)
    found = known_funnel(counts, rate, variance=0.2).beyond(level)
    at_most = law.pmf(made).cumsum()
    at_least = 1 - at_most + law.pmf(made)
    assert found.tolist() == (1 * (at_least < tail) - (at_most < tail)).tolist()


@pytest.mark.parametrize(("units", "leagues"), [(20, 60), (1000, 20)])
def test_at_a_rare_rate_about_one_ordinary_unit_in_a_thousand_is_above_the_outer_limit(
    units, leagues
):
    rng, above = np.random.default_rng(0), []
    for _ in range(leagues):
        trials = rng.integers(100, 3000, units)
        fit = estimators.fit(rng.binomial(trials, rng.beta(4, 196, units)), trials, "mle")
        above += [*(estimators.funnel(fit).beyond(0.998) > 0)]
    assert np.mean(above) < 0.003
    assert units < 1000 or np.mean(above) > 0.0004


def test_skewed_means_have_positive_limits_that_hold_most_of_them():
    rng = np.random.default_rng(0)
    size = rng.integers(1, 40, 3000)
    totals = rng.gamma(size, rng.lognormal(3, 0.5, 3000))
    found = estimators.funnel(estimators.fit(totals, size, family="normal"))
    assert (found.limits(20, [1, 5, 30], 0.998)[0] > 0).all()
    for side in (1, -1):
        assert np.mean(found.beyond() == side) == pytest.approx(0.025, abs=0.01)


def test_a_zero_from_a_short_skewed_record_is_not_below_the_funnel():
    rng = np.random.default_rng(0)
    size = rng.integers(1, 30, 300)
    unit = np.repeat(np.arange(300), size)
    paid = rng.gamma(0.15, 1000 * rng.lognormal(0, 0.3, 300)[unit]).round()
    fit = estimators.fit(
        "paid", data=pd.DataFrame({"unit": unit, "paid": paid}), player="unit", family="normal"
    )
    is_short_zero = (fit.counts.successes == 0) & (fit.counts.trials == 1)
    assert fit.is_skewed
    assert is_short_zero.any()
    assert not estimators.funnel(fit).beyond()[is_short_zero].any()


def test_chance_is_said_to_account_for_the_records_only_where_it_does():
    rng = np.random.default_rng(0)
    people = rng.lognormal(10, 1, 500).round()

    def exceeds_chance(rates):
        fit = estimators.fit(rng.poisson(people * rates), people, "mle", family="poisson")
        return known_funnel(fit.counts, fit.average).exceeds_chance

    assert np.mean([exceeds_chance(3e-5) for _ in range(200)]) < 0.08
    assert exceeds_chance(3e-5 * rng.gamma(3, 1 / 3, 500))


def test_a_known_risk_moves_the_centre():
    rng = np.random.default_rng(0)
    risk = rng.uniform(-1, 1, 200)
    rate = special.expit(risk - 2)
    fit = estimators.fit(rng.binomial(500, rate), [500] * 200, covariates=risk)
    assert estimators.funnel(fit).expected == pytest.approx(rate, rel=0.06)


@pytest.mark.parametrize("family", [BINOMIAL, POISSON])
def test_who_is_beyond_a_level_does_not_depend_on_the_levels_asked_before(family):
    counts = checked_counts(np.arange(401), np.full(401, 400), family=family)
    found = known_funnel(counts, 0.3, variance=0.02)
    for level in (0.998, 0.95, 0.5, 0.9999, 0.99):
        low, high = found.limits(0.3, 400, level)
        expected = 1 * (counts.rate > high) - (counts.rate < low)
        assert found.beyond(level).tolist() == expected.tolist()
