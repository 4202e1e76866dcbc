"""`reml` against published values, statsmodels' MixedLM, and simulations."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import estimators

# The 13 trials of the BCG vaccine (Colditz et al., 1994), with the latitude of each.
BCG = pd.DataFrame(
    [
        (4, 123, 11, 139, 44),
        (6, 306, 29, 303, 55),
        (3, 231, 11, 220, 42),
        (62, 13598, 248, 12867, 52),
        (33, 5069, 47, 5808, 13),
        (180, 1541, 372, 1451, 44),
        (8, 2545, 10, 629, 19),
        (505, 88391, 499, 88391, 13),
        (29, 7499, 45, 7277, 27),
        (17, 1716, 65, 1665, 42),
        (186, 50634, 141, 27338, 18),
        (5, 2498, 3, 2341, 33),
        (27, 16913, 29, 17854, 33),
    ],
    columns=["a", "vaccinated", "c", "controls", "latitude"],
).assign(
    effect=lambda t: np.log(t.a / t.vaccinated / (t.c / t.controls)),
    se=lambda t: np.sqrt(1 / t.a - 1 / t.vaccinated + 1 / t.c - 1 / t.controls),
)


def test_the_bcg_trials():
    fit = estimators.fit("effect", se="se", data=BCG, method="reml")
    pooled = fit.coefficients.loc["intercept"]
    assert pooled.estimate == fit.average == pytest.approx(-0.7145, abs=5e-5)
    assert pooled.std_error == pytest.approx(0.180, abs=5e-4)
    assert fit.parameters["tau2"] == pytest.approx(0.313, abs=5e-4)
    # 2.1788 is t's 97.5th percentile on 12 degrees of freedom.
    limits = pooled.estimate + np.array([-2.1788, 2.1788]) * pooled.std_error
    assert (pooled.lower, pooled.upper) == pytest.approx(limits, abs=1e-4)
    assert fit.centre[1:] == pytest.approx(limits, abs=1e-4)
    assert "t value" in fit.summary()


def test_the_spreads_limits_are_where_cochrans_q_is_in_its_tails():
    spread = estimators.fit("effect", se="se", data=BCG, method="reml").spread
    for tau, chi_squared in (spread.lower, 23.3367), (spread.upper, 4.4038):
        weights = 1 / (tau**2 + BCG.se**2)
        q = weights @ (BCG.effect - np.average(BCG.effect, weights=weights)) ** 2
        assert q == pytest.approx(chi_squared, abs=1e-3)


def test_a_meta_regression_solves_the_reml_equation():
    fit = estimators.fit(formula="effect ~ latitude", se="se", data=BCG, method="reml")
    x, y = np.column_stack([np.ones(13), BCG.latitude]), BCG.effect.to_numpy()
    tau2 = fit.parameters["tau2"]
    w = np.diag(1 / (tau2 + BCG.se**2))
    covariance = np.linalg.inv(x.T @ w @ x)
    p = w - w @ x @ covariance @ x.T @ w
    assert tau2 > 0 and y @ p @ p @ y == pytest.approx(np.trace(p), rel=1e-5)
    assert fit.coefficients.estimate.tolist() == pytest.approx(covariance @ x.T @ w @ y)
    assert fit.coefficients.std_error.tolist() == pytest.approx(np.diag(covariance) ** 0.5)
    assert fit.estimate == pytest.approx(y - BCG.se.to_numpy() ** 2 * (p @ y))


def test_single_measurements_agree_with_a_linear_mixed_model():
    rng = np.random.default_rng(0)
    school = np.repeat(np.arange(12), rng.integers(1, 9, 12))
    kind = np.take(["a", "b", "c"], school % 3)
    score = 50 + 3 * (kind == "b") + rng.normal(0, 3, 12)[school] + rng.normal(0, 4, len(school))
    pupils = pd.DataFrame({"school": school, "kind": kind, "score": score})
    mixed = smf.mixedlm("score ~ kind", pupils, groups="school").fit(gtol=1e-9)
    options = {"data": pupils, "family": "normal", "method": "reml"}
    for fit in (
        estimators.fit(formula="score ~ kind + (1 | school)", **options),
        estimators.fit("score", player="school", covariates="kind", **options),
    ):
        assert fit.parameters["tau2"] == pytest.approx(mixed.cov_re.iloc[0, 0], rel=1e-4)
        assert fit.dispersion == pytest.approx(mixed.scale, rel=1e-4)
        assert fit.coefficients.estimate.tolist() == pytest.approx(mixed.fe_params, abs=1e-4)
        assert fit.estimate[school] == pytest.approx(mixed.fittedvalues, abs=1e-3)


@pytest.mark.slow
def test_thirteen_studies_give_an_unbiased_slope_and_intervals_that_cover():
    rng, slopes, slope_covered, covered = np.random.default_rng(0), [], [], []
    for _ in range(150):
        truth = -0.03 * BCG.latitude + rng.normal(0, 0.28, 13)
        effects = rng.normal(truth, BCG.se)
        fit = estimators.fit(effects, se=BCG.se.array, covariates=BCG.latitude.array, method="reml")
        slope = fit.coefficients.iloc[1]
        slopes.append(slope.estimate)
        slope_covered.append(slope.lower < -0.03 < slope.upper)
        covered.append(truth.between(*fit.interval).mean())
    assert np.mean(slopes) == pytest.approx(-0.03, rel=0.08)
    assert np.mean(slope_covered) >= 0.9 and np.mean(covered) >= 0.9


def test_intervals_keep_their_width_when_no_spread_is_found():
    fit = estimators.fit([0.1, -0.1, 0, 0.2, -0.2], se=[1] * 5, method="reml")
    assert fit.parameters["tau2"] == 0 == fit.spread.lower
    # The pooled mean's variance is 1/5, and twice g₃ is 4/5.
    assert fit.sd == pytest.approx(1)


def test_one_very_precise_study_does_not_carry_the_others():
    effects = np.append(np.random.default_rng(0).normal(0, 0.1, 20), 3)
    fit = estimators.fit(effects, se=[0.1] * 20 + [1e-9], method="reml")
    assert fit.estimate == pytest.approx(effects, abs=0.02)


def test_each_group_has_its_own_coefficients():
    north = BCG.latitude > 40
    groups = np.where(north, "north", "south")
    fit = estimators.fit("effect", se="se", data=BCG, group=groups, method="reml")
    alone = estimators.fit("effect", se="se", data=BCG[north], method="reml").coefficients
    assert fit.coefficients.loc["intercept[north]"].tolist() == alone.iloc[0].tolist()


@pytest.mark.parametrize(
    ("rows", "terms", "cause"),
    [(2, "latitude", "too few players"), (13, "latitude + I(2 * latitude)", "determined by")],
)
def test_a_regression_that_cannot_be_fitted_is_refused(rows, terms, cause):
    with pytest.raises(estimators.CannotFit, match=cause):
        estimators.fit(formula=f"effect ~ {terms}", se="se", data=BCG[:rows], method="reml")
