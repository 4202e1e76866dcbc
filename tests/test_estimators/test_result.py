"""A fit as users of pandas, broom and ebbr expect it."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import special, stats

import estimators
from estimators.counts import Counts
from estimators.registry import Method
from estimators.result import Shrinkage

WITH_PRIOR = "eb1", "eb2", "eb-moments", "eb-ml", "harmonic", "sure", "beta-binomial", "auto"


@pytest.fixture
def frame():
    season = estimators.simulate_season(40, 0.3, 0.004, (20, 400))
    columns = {"H": season.successes, "N": season.trials, "weight": np.arange(40.0) % 7}
    return pd.DataFrame(columns, index=[f"p{n}" for n in range(40)])


def test_augment_keeps_the_frame_as_it_was(frame):
    before = frame.copy()
    fit = estimators.fit("H", "N", data=frame)
    frame["H"] = 0
    both = fit.augment()
    assert both[list(before)].equals(before)
    assert both.estimate.tolist() == fit.estimate.tolist()
    assert both.weight_fit.tolist() == fit.weight.tolist()
    assert list(frame) == list(before)


@pytest.mark.parametrize("method", WITH_PRIOR)
def test_the_prior_gives_the_same_record_the_same_estimate(frame, method):
    fit = estimators.fit("H", "N", method, data=frame)
    assert json.loads(json.dumps(fit.prior, allow_nan=False)) == fit.prior
    few = pickle.loads(pickle.dumps(fit)).predict("H", "N", data=frame.iloc[[7, 2]])
    pd.testing.assert_frame_equal(few.tidy(), fit.tidy().iloc[[7, 2]], rtol=0.01, atol=1e-3)


def test_a_beta_prior_is_applied_as_the_textbook_has_it(frame):
    fit = estimators.fit("H", "N", "beta-binomial", data=frame)
    alpha, beta = fit.prior["alpha"], fit.prior["beta"]
    assert fit.predict(9, 10).estimate == pytest.approx([(alpha + 9) / (alpha + beta + 10)])


def test_new_players_need_the_same_covariates(frame):
    frame["age"] = 20 + frame.H % 15
    fit = estimators.fit("H", "N", data=frame, covariates=["weight", "age"])
    assert list(fit.effects) == ["weight", "age"]
    swapped = fit.predict(frame.H, frame.N, covariates=frame[["age", "weight"]])
    assert swapped.estimate.tolist() == fit.predict("H", "N", data=frame).estimate.tolist()
    with pytest.raises(ValueError, match="has 2 covariates, and the new players have 0"):
        fit.predict([1], [2])


def test_the_level_of_an_interval(frame):
    fit = estimators.fit("H", "N", "eb1", data=frame, level=0.5)
    assert fit.tidy().upper.to_numpy() == pytest.approx(
        fit.estimate + stats.norm.ppf(0.75) * fit.sd
    )
    lower = fit.estimate + stats.norm.ppf(0.05) * fit.sd
    assert fit.augment(level=0.9).lower.to_numpy() == pytest.approx(lower)
    with pytest.raises(ValueError, match="between 0 and 1"):
        fit.tidy(level=95)


@pytest.mark.parametrize("method", ["eb2", "auto"])
def test_the_sd_matches_the_intervals(frame, method):
    fit = estimators.fit("H", "N", method, data=frame)
    # The limits at evenly spaced levels are evenly spaced quantiles of each posterior.
    quantiles = np.vstack([fit.interval_at(level) for level in (np.arange(200) + 0.5) / 200])
    assert quantiles.std(axis=0) == pytest.approx(fit.sd, rel=0.01)


@pytest.mark.parametrize("method", ["eb1", "auto"])
def test_average_means_all_successes_over_all_trials(method):
    # Twenty players at 0 of 1 drag the mean of the rates far below the league's.
    fit = estimators.fit([830] * 9 + [0] * 20, [1000] * 9 + [1] * 20, method)
    assert fit.average == 7470 / 9020
    assert (fit.above_average[:9] < 0.8).all()


def test_a_notebook_shows_labels_as_text(frame):
    page = estimators.fit("H", "N", data=frame.rename({"p0": "<b>x"}))._repr_html_()
    assert "&lt;b&gt;x" in page and "40 players" in page and "p20" not in page


def test_a_column_that_is_not_there(frame):
    with pytest.raises(
        ValueError, match=r"no column 'weigth' for covariates.*Did you mean 'weight'"
    ):
        estimators.fit("H", "N", data=frame, covariates="weigth")
    with pytest.raises(ValueError, match="needs data="):
        estimators.fit("H", "N")


def test_a_method_added_to_the_registry(monkeypatch):
    def laplace(counts: Counts) -> Shrinkage:
        return Shrinkage((counts.successes + 1) / (counts.trials + 2))

    monkeypatch.setitem(estimators.METHODS, "laplace", Method("Laplace", laplace))
    assert estimators.fit([0, 8], [2, 8], "laplace").tidy().estimate.tolist() == [0.25, 0.9]


def test_a_function_as_the_method_gets_copies():
    def spoiler(successes, trials):
        successes += 1
        return successes / (trials + 2)

    fit = estimators.fit([0, 8], [2, 8], spoiler)
    assert (fit.method, fit.estimate.tolist()) == ("spoiler", [0.25, 0.9])
    assert fit.counts.successes.tolist() == [0, 8]


@pytest.fixture(scope="module")
def batting():
    """Log odds rise by 0.02 a year, and by 0.4 for guards."""
    rng = np.random.default_rng(0)
    age, position = rng.integers(20, 38, 400), rng.choice(["centre", "guard"], 400)
    odds = -1.6 + 0.02 * age + 0.4 * (position == "guard") + rng.normal(0, 0.1, 400)
    made = rng.binomial(300, special.expit(odds))
    return pd.DataFrame({"H": made, "AB": 300, "age": age, "position": position})


def test_a_formula_gives_the_coefficients_of_a_regression(batting):
    fit = estimators.fit(formula="H / AB ~ age + C(position)", data=batting)
    glm = smf.glm("I(H / AB) ~ age + C(position)", batting, family=sm.families.Binomial())
    expected, terms = glm.fit(scale="X2"), ["age", "C(position)[T.guard]"]
    found = fit.coefficients.loc[terms]
    assert found.estimate.tolist() == pytest.approx(expected.params[terms].tolist(), rel=0.05)
    assert found.std_error.tolist() == pytest.approx(expected.bse[terms].tolist(), rel=0.15)
    assert found.p_value.tolist() == pytest.approx(2 * stats.norm.sf(found.z), rel=1e-6, abs=0)
    assert "Std. Error" in fit.summary() and terms[1] in fit.summary()


@pytest.mark.parametrize(
    "roles",
    [
        {"formula": "H / AB ~ center(age) + C(position)"},
        {"successes": "H", "trials": "AB", "covariates": ["age", "position"]},
        {"successes": "H", "trials": "AB", "group": "position"},
        {"successes": "H", "trials": "AB", "group": "position", "method": "eb-ml"},
    ],
)
def test_new_data_is_coded_as_the_fitted_data_was(batting, roles):
    fit = pickle.loads(pickle.dumps(estimators.fit(data=batting, **roles)))
    old_guards = batting[(batting.position == "guard") & (batting.age > 33)]
    expected = fit.augment().loc[old_guards.index]
    pd.testing.assert_frame_equal(fit.augment(old_guards), expected, rtol=0.01, atol=1e-3)


def test_players_who_were_fitted_keep_their_estimates_in_new_data(frame):
    fit = estimators.fit("H", "N", data=frame.reset_index(names="who"), player="who")
    later = pd.DataFrame({"who": ["p3", "new", "new"], "H": [0, 4, 5], "N": [50, 10, 10]})
    newcomer = fit.predict(9, 20).estimate[0]
    assert fit.augment(later).estimate.tolist() == [fit.estimate[3], newcomer, newcomer]
    assert fit.augment(later[["who"]]).estimate.isna().tolist() == [False, True, True]


def test_a_formula_without_terms_is_a_plain_fit(frame):
    plain = estimators.fit("H", "N", data=frame).estimate.tolist()
    assert estimators.fit(formula="H / N ~ (1)", data=frame).estimate.tolist() == plain


@pytest.mark.parametrize("terms", ["0", "0 + position", "age - 1"])
def test_a_formula_cannot_drop_the_intercept(batting, terms):
    with pytest.raises(ValueError, match="always has an intercept"):
        estimators.fit(formula=f"H / AB ~ {terms}", data=batting)


@pytest.mark.parametrize(
    ("in_r", "meant"),
    [("age + I(age^2)", "age + I(age * age)"), ("(age + position)^2", "age * position")],
)
def test_a_caret_in_a_formula_means_what_it_does_in_r(batting, in_r, meant):
    batting = batting.assign(age=batting.age.round().astype(int))
    one, other = (estimators.fit(formula=f"H / AB ~ {t}", data=batting) for t in (in_r, meant))
    assert one.estimate == pytest.approx(other.estimate)


def test_glance_names_the_scale_of_the_centre(frame):
    rate, angle = (estimators.fit("H", "N", m, data=frame).glance().iloc[0] for m in ("eb1", "eb2"))
    assert (rate.scale, angle.scale) == ("rate", "arcsine")
    assert np.sin(angle.centre) ** 2 == pytest.approx(rate.centre, abs=0.01)


def test_each_group_is_a_league_of_its_own_unless_it_is_too_small(batting):
    batting = batting.assign(position=batting.position.mask(batting.index < 2, "keeper"))
    fit = estimators.fit("H", "AB", "james-stein", data=batting, group="position")
    table, guards = fit.tidy(), batting[batting.position == "guard"]
    alone = estimators.fit("H", "AB", "james-stein", data=guards)
    columns = ["estimate", "lower", "above_average"]
    pd.testing.assert_frame_equal(
        table.loc[guards.index, columns], alone.tidy()[columns], atol=0.01
    )
    assert fit.parameters["factor[guard]"] == alone.parameters["factor"]
    league = estimators.fit("H", "AB", "james-stein", data=batting)
    assert fit.estimate[:2].tolist() == league.estimate[:2].tolist()


def test_the_next_attempts_are_one_number(frame):
    with pytest.raises(ValueError, match="attempts must be one number"):
        estimators.fit("H", "N", data=frame).next_attempts(frame.N)
