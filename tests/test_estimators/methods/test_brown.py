import numpy as np
import pytest
from scipy import integrate, optimize, stats
from statsmodels.stats.meta_analysis import combine_effects

import estimators
from estimators.scales import arcsine
from estimators.search import best_variance

# TSE* for all batters, non-pitchers and pitchers, computed independently from the definitions.
FIELD_TEST = {
    "mle": (1, 1, 1),
    "mean": (0.853, 0.378, 0.127),
    "eb-moments": (0.593, 0.355, 0.129),
    "eb-ml": (0.888, 0.398, 0.118),
    "npeb": (0.508, 0.373, 0.212),
    "harmonic": (0.881, 0.395, 0.132),
    "james-stein": (0.535, 0.348, 0.165),
    "sure": (0.421, 0.282, 0.123),
    "group-linear": (0.302, 0.325, 0.178),
}


def score(batters, method):
    return estimators.score(estimators.fit(batters.H, batters.N, method), batters.R2, batters.N2)


def angles(season):
    trials = season.trials.astype(float)
    return arcsine(season.successes.astype(float), trials), 1 / (4 * trials)


@pytest.mark.parametrize("method", FIELD_TEST)
def test_brown_2008_field_test(brown, method):
    groups = brown, brown[brown.pitcher == 0], brown[brown.pitcher == 1]
    scores = [score(group, method) for group in groups]
    assert [each.players for each in scores] == [499, 435, 64]
    assert [each.tse for each in scores] == pytest.approx(FIELD_TEST[method], abs=0.001)


def test_browns_other_criteria(brown):
    found = score(brown, "james-stein")
    assert (found.tse_r, found.twse) == pytest.approx((0.540, 0.502), abs=0.001)


@pytest.mark.parametrize("method", ["eb-moments", "eb2"])
def test_moment_fits_are_statsmodels_at_equal_trials(method):
    season = estimators.simulate_season(40, tau2=0.004, trials=(100, 100))
    offsets = (1 / 4, 1 / 2) if method == "eb-moments" else (3 / 8, 3 / 4)
    x = np.arcsin(np.sqrt((season.successes + offsets[0]) / (100 + offsets[1])))
    theirs = combine_effects(x, np.full(40, 1 / 400), method_re="dl")
    ours = estimators.fit(season.successes, season.trials, method).parameters
    assert (ours["centre"], ours["tau2"]) == pytest.approx((theirs.mean_effect_re, theirs.tau2))


@pytest.mark.parametrize("trials", [(10, 600), (10**5, 10**7)])
def test_eb_ml_maximises_the_likelihood(trials):
    season = estimators.simulate_season(3000, tau2=0.5 / trials[1], trials=trials)
    x, v = angles(season)
    best = optimize.minimize(
        lambda t: -stats.norm.logpdf(x, t[0], np.sqrt(np.exp(t[1]) + v)).sum(),
        [x.mean(), np.log(x.var())],
        method="Nelder-Mead",
        options={"xatol": 1e-9, "fatol": 1e-10},
    ).x
    ours = estimators.fit(season.successes, season.trials, "eb-ml").parameters
    assert ours["centre"] == pytest.approx(best[0], abs=1e-7)
    assert ours["tau2"] == pytest.approx(np.exp(best[1]), rel=1e-4)


@pytest.mark.parametrize("players", [4, 12])
def test_harmonic_against_adaptive_quadrature(players):
    season = estimators.simulate_season(players, tau2=0.005, trials=(10, 200))
    x, v = angles(season)

    def integrand(log_tau2):
        w = 1 / (np.exp(log_tau2) + v)
        centre = w @ x / w.sum()
        density = np.exp(log_tau2 + (np.log(w).sum() - np.log(w.sum()) - w @ (x - centre) ** 2) / 2)
        return density * np.append(x - v * w * (x - centre), 1)

    *moments, total = integrate.quad_vec(integrand, -40, 60)[0]
    ours = estimators.fit(season.successes, season.trials, "harmonic").estimate
    assert ours == pytest.approx(np.sin(np.array(moments) / total) ** 2, abs=1e-6)


def test_npeb_refuses_past_its_stated_size():
    trials = 1000 + np.arange(25_001)
    with pytest.raises(estimators.CannotFit, match="at most 25,000"):
        estimators.fit(trials // 2, trials, "npeb")


@pytest.mark.parametrize("other", [-8, -2.9, -1.7, -1.6, -1.5, -1.4])
def test_the_search_finds_the_deeper_of_two_valleys_however_close(other):
    def objective(t):
        return min((np.log(t) + 2.3) ** 2, (np.log(t) - other) ** 2 + 0.1)

    assert best_variance(objective, 1e-6, 10) == pytest.approx(np.exp(-2.3))


@pytest.mark.parametrize("objective", [lambda t: -t, lambda t: np.nan])
def test_a_search_that_does_not_converge_is_no_fit(objective):
    with pytest.raises(estimators.CannotFit, match="did not converge"):
        best_variance(objective, 1e-3, 10)
