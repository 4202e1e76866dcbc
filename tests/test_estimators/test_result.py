"""A fit as users of pandas, broom and ebbr expect it."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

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


@pytest.mark.parametrize("method", estimators.METHODS)
def test_every_fit_pickles(frame, method):
    fit = estimators.fit("H", "N", method, data=frame)
    again = pickle.loads(pickle.dumps(fit))
    assert again.augment().equals(fit.augment())
    assert again.angle.tolist() == fit.angle.tolist()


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


@pytest.mark.parametrize("method", [m for m in estimators.METHODS if m not in WITH_PRIOR])
def test_a_method_with_no_prior_says_so(frame, method):
    fit = estimators.fit("H", "N", method, data=frame)
    assert fit.prior is None
    with pytest.raises(ValueError, match=f"'{method}' has no prior to apply"):
        fit.predict([1], [2])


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
def test_the_sd_matches_the_interval(frame, method):
    fit = estimators.fit("H", "N", method, data=frame)
    lower, upper = fit.interval
    assert upper - lower == pytest.approx(2 * 1.96 * fit.sd, rel=0.01)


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
