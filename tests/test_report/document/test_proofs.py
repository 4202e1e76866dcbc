"""Each step of the James–Stein report's proofs, by quadrature, differences or simulation.

Nothing here calls the library: these are the formulas as the templates print them.
"""

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

DIMENSIONS = [3, 4, 5, 12]


def integral(function, low=-np.inf, high=np.inf):
    return integrate.quad(function, low, high)[0]


def close_to_mean(draws, expected):
    return abs(draws.mean() - expected) < 4 * stats.sem(draws)


@pytest.mark.parametrize(("x", "tau2"), [(1.3, 0.5), (-2.0, 4.0)])
def test_the_posterior(x, tau2):
    weight, theta = tau2 / (1 + tau2), np.linspace(-3, 3, 7)
    square = (theta - weight * x) ** 2 / weight + (1 - weight) * x**2
    assert (x - theta) ** 2 + theta**2 / tau2 == pytest.approx(square)
    assert theta**2 / weight - 2 * theta * x + x**2 == pytest.approx(square)

    def joint(theta):
        return stats.norm.pdf(x, theta) * stats.norm.pdf(theta, 0, tau2**0.5)

    marginal = integral(joint)
    assert marginal == pytest.approx(stats.norm.pdf(x, 0, (1 + tau2) ** 0.5))
    assert joint(theta) / marginal == pytest.approx(stats.norm.pdf(theta, weight * x, weight**0.5))


def chi_square(y, k):
    return y ** (k / 2 - 1) * np.exp(-y / 2) / (2 ** (k / 2) * special.gamma(k / 2))


def test_the_square_of_a_normal_is_gamma():
    y, step = np.array([0.2, 1.0, 5.0]), 1e-6
    slope = (stats.norm.cdf((y + step) ** 0.5) - stats.norm.cdf((y - step) ** 0.5)) / step
    density = y**-0.5 * np.exp(-y / 2) / np.sqrt(2 * np.pi)
    assert slope == pytest.approx(density) == stats.gamma.pdf(y, 0.5, scale=2)


@pytest.mark.parametrize("k", DIMENSIONS)
def test_the_inverse_chi_square(k):
    y, t = np.array([0.2, 1.0, 5.0]), -0.3
    generating = integral(lambda y: np.exp(t * y) * chi_square(y, k), 0)
    assert generating == pytest.approx((1 - 2 * t) ** (-k / 2))
    assert chi_square(y, k) == pytest.approx(stats.chi2.pdf(y, k))
    assert chi_square(y, k) / y == pytest.approx(chi_square(y, k - 2) / (k - 2))
    assert integral(lambda y: chi_square(y, k) / y, 0) == pytest.approx(1 / (k - 2))


def test_the_factor_is_unbiased_for_the_bayes_weight():
    random, k, tau2 = np.random.default_rng(0), 12, 1.5
    x = random.normal(random.normal(0, tau2**0.5, (40_000, k)))
    assert close_to_mean(1 - (k - 2) / (x**2).sum(axis=1), tau2 / (1 + tau2))


@pytest.mark.parametrize(
    ("g", "slope"),
    [(np.sin, np.cos), (lambda x: x**3, lambda x: 3 * x**2), (np.arctan, lambda x: 1 / (1 + x**2))],
)
def test_steins_lemma(g, slope):
    theta, sigma, a, b = 0.7, 1.6, -1.0, 2.5
    density = stats.norm(theta, sigma).pdf

    def left(x):
        return g(x) * (x - theta) * density(x)

    def right(x):
        return sigma**2 * slope(x) * density(x)

    ends = sigma**2 * (g(b) * density(b) - g(a) * density(a))
    assert integral(left, a, b) == pytest.approx(integral(right, a, b) - ends)
    assert integral(left) == pytest.approx(integral(right))


@pytest.mark.parametrize("k", DIMENSIONS)
def test_the_theorems_two_sums(k):
    x, steps = np.random.default_rng(k).normal(size=k), 1e-6 * np.eye(k)

    def shrinkage(x):
        return (k - 2) * x / (x @ x)

    squares = x @ x
    slopes = np.diag([shrinkage(x + step) - shrinkage(x - step) for step in steps]) / 2e-6
    assert slopes == pytest.approx((k - 2) / squares - 2 * (k - 2) * x**2 / squares**2, abs=1e-7)
    assert np.abs(slopes).max() <= (k - 2) / squares
    assert slopes.sum() == pytest.approx((k - 2) ** 2 / squares) == (shrinkage(x) ** 2).sum()


@pytest.mark.parametrize(("k", "norm"), [(6, 0.0), (6, 2.0), (12, 5.0)])
def test_the_theorem_and_the_exact_risk(k, norm):
    theta = norm * np.eye(k)[0]
    x = np.random.default_rng(k).normal(theta, size=(100_000, k))
    squares = (x**2).sum(axis=1)
    losses = (((1 - (k - 2) / squares)[:, None] * x - theta) ** 2).sum(axis=1)
    j = np.arange(200)
    exact = k - stats.poisson.pmf(j, norm**2 / 2) @ ((k - 2) ** 2 / (k - 2 + 2 * j))
    assert close_to_mean(losses, exact) and close_to_mean(k - (k - 2) ** 2 / squares, exact)
    assert exact < k and (norm > 0 or exact == pytest.approx(2))


@pytest.mark.parametrize("tau2", [0, 0.8])
def test_the_centre_maximises_the_likelihood(tau2):
    x, variances = np.array([0.3, -1.0, 2.0, 0.9]), np.array([0.2, 1.0, 3.0, 0.5])
    spread = np.sqrt(tau2 + variances)
    best = optimize.minimize_scalar(lambda mu: -stats.norm.logpdf(x, mu, spread).sum()).x
    assert np.average(x, weights=1 / (tau2 + variances)) == pytest.approx(best, abs=1e-6)


def test_an_estimated_centre_costs_one_dimension():
    random, k = np.random.default_rng(1), 9
    theta, sigma = random.normal(3, 0.7, k), random.uniform(0.4, 2, k)
    x = random.normal(theta, sigma, (100_000, k))
    centre = np.average(x, axis=1, weights=sigma**-2)[:, None]
    assert ((x - centre) / sigma) @ (1 / sigma) == pytest.approx(0, abs=1e-9)
    squares = (((x - centre) / sigma) ** 2).sum(axis=1)
    estimate = centre + (1 - (k - 3) / squares)[:, None] * (x - centre)
    losses = (((estimate - theta) / sigma) ** 2).sum(axis=1)
    assert close_to_mean(losses - (k - (k - 3) ** 2 / squares), 0) and losses.mean() < k - 1


def test_efron_and_morris_scale_is_the_angle_shifted_and_stretched():
    rate = np.linspace(0, 1, 9)
    assert np.arcsin(2 * rate - 1) == pytest.approx(2 * np.arcsin(np.sqrt(rate)) - np.pi / 2)
