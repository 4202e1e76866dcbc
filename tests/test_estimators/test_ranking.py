import numpy as np
import pytest
from scipy import stats

import estimators
from estimators.families import BINOMIAL, SMOOTH_SD
from estimators.posteriors import Beta
from estimators.ranking import difference

ALPHA = np.array([0.4, 3, 85, 2000, 30, 1.5, 900])
BETA = np.array([0.3, 9000, 15, 3.5, 70, 4e6, 1100])


@pytest.mark.parametrize("level", [0.5, 0.95])
@pytest.mark.parametrize("attempts", [1, 20, 600, 20_000])
def test_the_range_of_successes_is_scipys_beta_binomial(attempts, level):
    moments = stats.beta(ALPHA, BETA).stats()
    found = BINOMIAL.forecast(*moments, attempts, 1, (1 - level) / 2)
    exact = stats.betabinom(attempts, ALPHA[:, None], BETA[:, None])
    cumulative = exact.pmf(np.arange(attempts + 1)).cumsum(axis=1)
    slack = np.where(exact.std()[:, 0] > SMOOTH_SD, 0.02 * exact.std()[:, 0], 0)
    for limit, tail in zip(found, [(1 - level) / 2, (1 + level) / 2], strict=True):
        assert (abs(limit - (cumulative < tail).sum(axis=1)) <= slack).all()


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
    betas = Beta.matching(mean, variance)
    found = stats.beta(betas.alpha[betas.index], betas.beta[betas.index]).stats()
    assert (len(betas.alpha), np.allclose(found, [mean, variance])) == (3, True)


def test_doubt_that_two_players_share_cancels():
    shared = np.array([0.02, 0.01])
    found = difference(BINOMIAL, np.array([0.52, 0.5]), shared**2 + 0.01**2, shared, level=0.95)
    gap = stats.norm(0.02, np.sqrt(3) * 0.01)
    assert found == pytest.approx((0.02, *gap.interval(0.95), gap.sf(0)), abs=5e-4)


def test_doubt_about_the_league_is_not_counted_twice():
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
