import numpy as np
import pytest
from scipy import optimize, special, stats

import estimators
from estimators.posteriors import Beta


def test_loss_on_the_putts(putts):
    fit = estimators.fit(putts.H, putts.N, "beta-binomial")
    assert estimators.score(fit, putts.X_test).sse == pytest.approx(0.12266, abs=5e-6)


@pytest.mark.parametrize(
    ("mean", "tau2", "trials"),
    [
        (0.4, 0.0003, (300, 860)),
        (0.02, 0.0002, (5, 400)),
        (0.5, 0.3, (2, 9)),
        (0.9, 2e-5, (5000, 10**6)),
    ],
)
def test_agrees_with_scipy(mean, tau2, trials):
    season = estimators.simulate_season(400, mean, tau2, trials)

    def shapes(t):
        return special.expit([t[0], -t[0]]) * np.exp(t[1])

    best = optimize.minimize(
        lambda t: -stats.betabinom.logpmf(season.successes, season.trials, *shapes(t)).sum(),
        [special.logit(mean), 3],
        method="Nelder-Mead",
        options={"xatol": 1e-7, "fatol": 1e-8},
    )
    alpha, beta = shapes(best.x)
    fit = estimators.fit(season.successes, season.trials, "beta-binomial")
    assert (fit.parameters["alpha"], fit.parameters["beta"]) == pytest.approx((alpha, beta), 1e-3)
    expected = (season.successes + alpha) / (season.trials + alpha + beta)
    assert fit.estimate == pytest.approx(expected, abs=1e-6)


def test_no_spread_gives_the_pooled_rate():
    fit = estimators.fit([10, 21, 29], [100, 200, 300], "beta-binomial")
    assert fit.shrinkage.floored
    assert fit.estimate == pytest.approx([0.1] * 3)


def test_a_likelihood_flatter_than_its_rounding_is_still_fitted():
    fit = estimators.fit([2, 4, 1], [2_790_416] * 3, "beta-binomial")
    assert fit.estimate * 2_790_416 == pytest.approx([7 / 3] * 3, abs=0.05)


def test_refuses_when_the_likelihood_has_no_maximum():
    with pytest.raises(estimators.CannotFit, match="both a success and a failure"):
        estimators.fit([0, 5, 0], [4, 5, 9], "beta-binomial")


@pytest.mark.parametrize("shapes", [(3, 9), (499, 600), (500, 500), (500, 1e8), (1e7, 500)])
def test_beta_limits_agree_with_scipy_on_both_sides_of_the_approximation(shapes):
    ours = Beta(*np.array(shapes, dtype=float)[:, None], np.array([0]))
    exact = stats.beta(*shapes)
    for probability in (0.025, 0.3, 0.5, 0.975):
        assert exact.cdf(ours.quantile(probability)) == pytest.approx([probability], abs=2e-5)
        assert ours.above(exact.isf(probability)) == pytest.approx([probability], abs=2e-5)
