import numpy as np
import pandas as pd
import pytest
from scipy import stats

import estimators
from estimators import ranking
from estimators.families import BINOMIAL, NORMAL, POISSON
from estimators.mixtures import Mixture
from estimators.ranking import difference


@pytest.mark.parametrize("shapes", [(85, 15, 40, 12), (2, 30, 900, 9000), (900, 9000, 2, 30)])
def test_a_difference_against_draws(shapes):
    rates = stats.beta(*shapes[:2]), stats.beta(*shapes[2:])
    found = difference(
        BINOMIAL, *np.array([rate.stats() for rate in rates]).T, np.zeros(2), level=0.9
    )
    draws = rates[0].rvs(200_000, random_state=0) - rates[1].rvs(200_000, random_state=1)
    expected = draws.mean(), *np.quantile(draws, [0.05, 0.95]), np.mean(draws > 0)
    assert found == pytest.approx(expected, abs=0.003)


def test_players_share_a_beta_only_if_both_moments_agree():
    mean, variance = np.array([0.3, 0.5, 0.3, 0.3]), np.array([0.01, 0.01, 0.002, 0.01])
    betas = BINOMIAL.distribution(mean, variance)
    found = stats.beta(betas.alpha[betas.index], betas.beta[betas.index]).stats()
    assert (len(betas.alpha), np.allclose(found, [mean, variance])) == (3, True)


def test_error_that_two_players_share_cancels():
    shared = np.array([0.02, 0.01])
    found = difference(BINOMIAL, np.array([0.52, 0.5]), shared**2 + 0.01**2, shared, level=0.95)
    gap = stats.norm(0.02, np.sqrt(3) * 0.01)
    assert found == pytest.approx((0.02, *gap.interval(0.95), gap.sf(0)), abs=5e-4)


def test_error_about_the_league_is_not_counted_twice():
    fit = estimators.fit([16, 17, 18, 17, 16, 17], [20] * 6)
    gap = fit.difference(0, 2)
    assert gap.upper - gap.lower < 0.95 * 2 * 1.96 * np.hypot(fit.sd[0], fit.sd[2])


def test_players_are_named_by_label_or_by_position():
    made, tried = {"a": 10, "b": 30, "c": 20, "d": 20}, dict.fromkeys("abcd", 50)
    fit = estimators.fit(made, tried)
    unlabelled = estimators.fit(list(made.values()), list(tried.values()))
    assert fit.difference("b", "a") == unlabelled.difference(1, 0)
    assert fit.difference("b", "a").chance_higher > 0.9
    assert fit.difference("c", "d").chance_higher == 0.5
    for pair, message in [("aa", "the same player"), ("az", "0 players have the label 'z'")]:
        with pytest.raises(ValueError, match=message):
            fit.difference(*pair)


def test_a_difference_between_two_fits_of_means():
    now, before = (
        estimators.fit(x, se=[1, 2, 1, 3], method="eb-ml") for x in ([9, 0, 4, 1], [1, 2, 9, 3])
    )
    gap = stats.norm(now.estimate[0] - before.estimate[0], np.hypot(now.sd[0], before.sd[0]))
    expected = gap.mean(), *gap.interval(0.95), gap.sf(0)
    assert now.difference(0, 0, other=before) == pytest.approx(expected, abs=0.01)


def normal_ranks(means, variances, sign=1):
    limits = stats.norm(means, np.sqrt(variances)).interval(0.95)
    beliefs = ranking.Posteriors(Mixture.of_one(NORMAL, *np.array([means, variances])), *limits)
    return ranking.ranks(beliefs, [np.arange(len(means))], sign, 0.95, 0)


def test_the_chance_of_being_the_better_of_two():
    for sign in (1, -1):
        found = normal_ranks([1, 0], [0.5, 0.5], sign)
        assert found.chance_best == pytest.approx(stats.norm.cdf([sign, -sign]), abs=0.01)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("players", [30, 200, 5000])
@pytest.mark.parametrize("family", [BINOMIAL, POISSON, NORMAL])
def test_rank_intervals_cover_the_true_ranks(family, players, sign):
    rng, covered = np.random.default_rng(players), []
    for _ in range(max(600 // players, 2)):
        size, truth = rng.integers(30, 500, players), rng.beta(30, 70, players)
        if family is NORMAL:
            fit = estimators.fit(rng.normal(truth, size**-0.5), se=size**-0.5)
        else:
            total = rng.binomial(size, truth) if family is BINOMIAL else rng.poisson(size * truth)
            fit = estimators.fit(total, size, family=family.name)
        lower, upper, chance = fit.ranks("higher" if sign > 0 else "lower").to_numpy().T
        rank = stats.rankdata(-sign * truth)
        covered += list((lower <= rank) & (rank <= upper))
        assert chance.sum() == pytest.approx(1, abs=0.002)
    assert 0.92 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize("players", [ranking.MOST_SIMULATED + 1, 1000])
@pytest.mark.parametrize("signal", [0.3, 3, 30])
def test_a_large_league_is_ranked_as_by_simulation(monkeypatch, signal, players):
    rng = np.random.default_rng(0)
    beliefs = rng.normal(0, signal, players), rng.uniform(0.3, 1.5, players)
    monkeypatch.setattr(ranking, "FEWEST_DRAWS", 2000)
    monkeypatch.setattr(ranking, "MOST_SIMULATED", 1000)
    simulated = normal_ranks(*beliefs)
    monkeypatch.setattr(ranking, "MOST_SIMULATED", 0)
    computed = normal_ranks(*beliefs)
    assert computed.chance_best == pytest.approx(simulated.chance_best, abs=0.025)
    width = simulated.upper - simulated.lower
    for end in (0, 1):
        assert (abs(computed[end] - simulated[end]) <= 2 + 0.1 * width).mean() > 0.99


@pytest.mark.parametrize(("better", "sign"), [("higher", 1), ("lower", -1)])
@pytest.mark.parametrize(("family", "shapes"), [("binomial", (30, 5)), ("poisson", (1, 8))])
def test_the_chance_of_leading_a_large_league_follows_skewed_tails(family, shapes, better, sign):
    rng = np.random.default_rng(0)
    trials = rng.integers(10, 45, ranking.MOST_SIMULATED + 1)
    fit = estimators.fit(
        rng.binomial(trials, rng.beta(*shapes, len(trials))), trials, family=family
    )
    draws = sign * fit.shrinkage.posterior().draw(rng, 80_000)
    led = np.bincount(draws.argmax(axis=1), minlength=len(trials)) / len(draws)
    assert fit.ranks(better).chance_best.to_numpy() == pytest.approx(led, abs=0.007)


@pytest.mark.parametrize("studies", [30, 80])
def test_a_study_that_may_be_a_low_outlier_has_no_more_chance_of_being_highest(studies):
    rng = np.random.default_rng(0)
    effects = np.append(-1.1, rng.normal(0.25, 0.15, studies))
    fit = estimators.fit(effects, se=[0.4, *[0.1] * studies])
    first = fit.ranks().iloc[0]
    # It is lopsided: an ordinary study is near the others, and an outlier is far below them.
    lower, upper = (limit[0] for limit in fit.interval)
    assert fit.estimate[0] - lower > 1.4 * (upper - fit.estimate[0])
    assert first.chance_best < 0.25 / studies and first.lower > 2


def test_a_fit_that_finds_no_spread_says_nothing_of_the_order():
    fit = estimators.fit([28, 8, -3, 7, -1], se=[15, 10, 16, 11, 9], method="reml")
    assert fit.parameters["tau2"] == 0
    assert fit.ranks().to_numpy().tolist() == [[1, 5, 0.2]] * 5


def test_a_mixture_is_drawn_from_in_proportion():
    shares, means = np.array([[0.2, 0.7], [0.8, 0.3]]), np.array([[0.0, 10], [1, 20]])
    drawn = Mixture(NORMAL, shares, means, np.full((2, 2), 1e-6)).draw(
        np.random.default_rng(0), 10_000, np.array([1, 1, 0])
    )
    assert drawn.mean(axis=0) == pytest.approx([13, 13, 0.8], rel=0.02)


def test_a_known_rate_among_uncertain_ones_has_an_uncertain_rank():
    # The number of the other 400 who are above it is binomial, with the chance 1/2.
    found = normal_ranks(np.zeros(401), np.append(1e-12, np.ones(400)))
    expected = 1 + np.array(stats.binom(400, 0.5).interval(0.95))
    assert (found.lower[0], found.upper[0]) == pytest.approx(expected, abs=2)


def test_a_large_league_of_known_rates_has_known_ranks():
    ranks = np.arange(1, 2 * ranking.MOST_SIMULATED)
    lower, upper, chance = normal_ranks(-1.0 * ranks, np.full(len(ranks), 1e-6))
    assert lower.tolist() == upper.tolist() == ranks.tolist()
    assert chance == pytest.approx(1.0 * (ranks == 1), abs=1e-6)


def test_ranks_are_among_the_chosen_of_each_group_in_any_order():
    made, group = np.array([90, 50, 50, 10, 99, 30, 5]), np.array(list("aaaaabb"))
    chosen, order = made != 99, np.array([6, 2, 4, 0, 5, 1, 3])
    found, shuffled = (
        estimators.fit(made[at], [100] * 7, "eb1", group=group[at]).ranks(among=chosen[at])
        for at in (np.arange(7), order)
    )
    expected = [[1, 2, 2, 4, np.nan, 1, 2], [1, 3, 3, 4, np.nan, 1, 2]]
    assert np.array_equal(found[["lower", "upper"]].T, expected, equal_nan=True)
    assert np.array_equal(shuffled, found.iloc[order], equal_nan=True)


@pytest.mark.parametrize("method", ["eb1", "mle"])
def test_ranks_carry_the_players_labels(method):
    made = pd.Series({"Ann": 10, "Bo": 90, "Cy": 50})
    ranks = estimators.fit(made, [100] * 3, method).ranks()
    assert ranks.index.equals(made.index)
    assert list(ranks) == ["lower", "upper", "chance_best"]
    assert ranks.upper["Bo"] == 1 if method == "eb1" else ranks.isna().all(axis=None)
