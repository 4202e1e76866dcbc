import numpy as np
import pandas as pd
import pytest
from scipy import stats

from estimators import CannotFit, stein
from report.paths import SAMPLES


@pytest.mark.parametrize("positive_part", [False, True])
@pytest.mark.parametrize("dimension", [3, 4, 10, 197])
def test_james_stein_dominates_the_mle(dimension, positive_part):
    risks = [stein.risk(dimension, norm, positive_part) for norm in (0, 0.5, 2, 10, 100)]
    assert risks == sorted(risks)
    assert risks[-1] < dimension


@pytest.mark.parametrize("dimension", [3, 7, 50, 10**6])
def test_risk_is_two_at_the_origin(dimension):
    assert stein.risk(dimension, 0) == pytest.approx(2)
    assert stein.risk(dimension, 0, positive_part=True) < 2


@pytest.mark.parametrize(("dimension", "norm"), [(5, 1), (10, 3), (30, 8)])
def test_exact_risk_against_quadrature_and_simulation(dimension, norm):
    inverse = stats.ncx2(dimension, norm**2).expect(lambda s: 1 / s)
    assert stein.risk(dimension, norm) == pytest.approx(dimension - (dimension - 2) ** 2 * inverse)
    for positive_part in (False, True):
        risk, error = stein.simulated_risk(dimension, norm, positive_part, draws=4000)
        assert abs(risk - stein.risk(dimension, norm, positive_part)) < 3.5 * error < 0.4


@pytest.mark.parametrize("dimension", [3, 5, 20])
def test_expected_inverse_chi_square_is_the_risk_saved_at_the_origin(dimension):
    inverse = stats.chi2(dimension).expect(lambda s: 1 / s)
    assert inverse == pytest.approx(1 / (dimension - 2))
    assert dimension - stein.risk(dimension, 0) == pytest.approx((dimension - 2) ** 2 * inverse)


def test_steins_lemma_for_a_james_stein_coordinate():
    theta, sd, others = 0.7, 1.3, [1.0, -2.0, 0.5, 1.5]

    def g(x):
        return stein.james_stein([x, *others], positive_part=False).estimate[0]

    normal = stats.norm(theta, sd)
    covariance = normal.expect(lambda x: g(x) * (x - theta))
    slope = normal.expect(lambda x: (g(x + 1e-5) - g(x - 1e-5)) / 2e-5)
    assert covariance == pytest.approx(sd**2 * slope, rel=1e-6)


def test_posterior_is_bayes_rule():
    theta = np.linspace(-15, 15, 30001)
    density = stats.norm.pdf(2.0, theta, 1) * stats.norm.pdf(theta, 0, np.sqrt(1.5))
    mean = np.average(theta, weights=density)
    found = stein.posterior([2.0], tau2=1.5)
    assert found.mean == pytest.approx([mean])
    assert found.variance == pytest.approx([np.average((theta - mean) ** 2, weights=density)])


def test_models_two_and_three_reduce_to_model_one():
    x, sd, mu = np.array([1.0, 4, -2, 6, 3]), np.array([1, 2, 0.5, 3, 1]), 1.5
    assert stein.james_stein(x, sd**2).estimate == pytest.approx(
        sd * stein.james_stein(x / sd).estimate
    )
    assert stein.james_stein(x, sd**2, centre=mu).estimate == pytest.approx(
        mu + stein.james_stein(x - mu, sd**2).estimate
    )


def test_only_the_plain_estimator_overshoots():
    assert stein.james_stein([0.5] * 4, positive_part=False).factor == -1
    assert stein.james_stein([0.5] * 4).factor == 0


def test_weighted_centre_moves_to_the_plain_mean_as_tau2_grows():
    assert stein.weighted_centre([0, 3], [1, 2], tau2=1) == pytest.approx(1.2)
    assert stein.weighted_centre([0, 3], [1, 2], tau2=1e9) == pytest.approx(1.5)


def test_efron_and_morris_1975():
    batters = pd.read_csv(SAMPLES / "efron-morris-1970.csv")
    x, truth = (
        np.sqrt(45) * np.arcsin(2 * rate - 1) for rate in (batters.hits / 45, batters.test_rate)
    )
    fitted = stein.james_stein(x, centre="estimate")
    assert fitted.factor == pytest.approx(0.209, abs=5e-4)
    assert np.sum((x - truth) ** 2) == pytest.approx(17.57, abs=0.01)
    assert np.sum((fitted.estimate - truth) ** 2) == pytest.approx(5.00, abs=0.01)


def test_refusals():
    with pytest.raises(CannotFit, match="at least 3"):
        stein.james_stein([1, 2])
    with pytest.raises(CannotFit, match="undefined"):
        stein.james_stein([0, 0, 0], positive_part=False)
    with pytest.raises(ValueError, match="variances must be positive"):
        stein.james_stein([1, 2, 3], variances=[1, 0, 1])


def test_variances_are_matched_by_label():
    x = pd.Series({"a": 3.0, "b": -1, "c": 0.5, "d": 7})
    variances = pd.Series({"d": 9.0, "c": 1, "b": 2, "a": 0.5})
    expected = stein.james_stein(x.to_numpy(), [0.5, 2, 1, 9], "estimate").estimate
    assert stein.james_stein(x, variances, "estimate").estimate.tolist() == expected.tolist()
    assert stein.posterior(dict(x), 1, dict(variances)).mean == pytest.approx(
        [2, -1 / 3, 0.25, 0.7]
    )
    with pytest.raises(ValueError, match="variances lacks the labels"):
        stein.james_stein(x, variances.drop("a"))


def test_risks_broadcast():
    exact = stein.risk([[3], [10]], [0, 2, 5], positive_part=True)
    assert exact.shape == (2, 3) and exact[1, 2] == stein.risk(10, 5, positive_part=True)
    simulated = stein.simulated_risk([[3], [10]], [0, 2, 5], positive_part=True)
    assert (abs(simulated.risk - exact) < 4 * simulated.standard_error).all()
