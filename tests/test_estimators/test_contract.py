"""What every estimator promises. A new one must pass with no edit here, so none is named."""

import contextlib
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import estimators
from estimators.families import FAMILIES
from estimators.registry import Method
from estimators.result import Shrinkage

records = st.one_of(st.integers(1, 3), st.integers(1, 700), st.integers(10**6, 10**9)).flatmap(
    lambda n: st.tuples(st.one_of(st.just(0), st.just(n), st.integers(0, n)), st.just(n))
)


@pytest.mark.slow
@pytest.mark.parametrize("method", estimators.METHODS)
@given(players=st.lists(records, min_size=2, max_size=30), seed=st.integers(0, 99))
@example(players=[(0, n) for n in (3, 10, 50, 7, 200)], seed=0)
@example(players=[(n, n) for n in (3, 10, 50, 7, 200)], seed=0)
@example(players=[(n, 4 * n) for n in (3, 10, 50, 7, 200)], seed=0)
@example(players=[(5, 20)] * 9, seed=0)
@example(players=[(h, 20) for h in range(9)], seed=0)
@example(players=[(h % 2, 1) for h in range(9)], seed=0)
@example(players=[(1, 4), (3, 5)], seed=0)
@example(players=[(1, 4), (3, 5), (0, 9)], seed=0)
@example(players=[(300_000, 10**6), (1, 4), (3, 5), (0, 9), (2, 2)], seed=0)
def test_finite_rates_in_any_row_order_or_a_reason(method, players, seed):
    successes, trials = np.array(players).T
    order = np.random.default_rng(seed).permutation(len(players))
    try:
        table = estimators.fit(successes, trials, method).tidy()
    except estimators.CannotFit as refusal:
        # Any method may decline an odd league. `test_one_result_shape` has one that it may not.
        assert len(str(refusal).split()) > 2
        return
    assert table.estimate.between(0, 1).all()
    assert table.weight.isna().all() or table.weight.between(0, 1).all()
    if table.lower.notna().any():
        assert (
            table.lower.between(0, table.estimate) & table.upper.between(table.estimate, 1)
        ).all()
        assert table.above_average.between(0, 1).all()
    shuffled = estimators.fit(successes[order], trials[order], method).estimate
    assert shuffled == pytest.approx(table.estimate.to_numpy()[order], abs=1e-7)


def league(family):
    """Totals and sizes of an ordinary league."""
    rng = np.random.default_rng(0)
    size, rate = rng.integers(100, 400, 30), rng.uniform(0.2, 0.4, 30)
    if family == "binomial":
        return rng.binomial(size, rate), size
    if family == "poisson":
        return rng.poisson(size * rate), size / 90
    return rng.normal(size * (20 * rate - 9), 4 * np.sqrt(size)), size


@pytest.mark.parametrize("group", [None, ["a", "b"] * 14 + ["a", "alone"]])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("method", estimators.METHODS)
def test_one_result_shape(method, family, group):
    if family not in estimators.METHODS[method].families:
        with pytest.raises(estimators.CannotFit, match=f"not {FAMILIES[family].noun}"):
            estimators.fit(*league(family), method, family=family)
        return
    fit = estimators.fit(*league(family), method, family=family, group=group)
    table = pickle.loads(pickle.dumps(fit)).tidy()
    assert table.equals(fit.tidy()) and fit.family.allows(fit.estimate).all()
    assert fit.glance()[["method", "players"]].to_numpy().tolist() == [[method, 30]]
    assert f"{np.median(fit.estimate):.4f}" in fit.summary()
    uncertain = table.lower, table.above_average, fit.ranks().upper, fit.next_attempts(5)[0]
    assert (np.isfinite(uncertain) == fit.has_intervals).all()
    if fit.prior is None:
        with pytest.raises(ValueError, match="has no prior to apply"):
            fit.predict([1], [2])
        return
    assert json.loads(json.dumps(fit.prior, allow_nan=False)) == fit.prior
    again = fit.predict(*league(family), group=group)
    assert again.estimate == pytest.approx(fit.estimate, rel=0.01)
    newcomer = fit.predict([0], [0], group=group and ["a"])
    assert newcomer.weight == 0 and fit.estimate.min() < newcomer.estimate < fit.estimate.max()
    assert not fit.has_intervals or newcomer.sd > fit.sd.min()


@pytest.mark.parametrize("method", estimators.METHODS)
def test_where_nobody_succeeds_nobody_is_likely_to_be_above_average(method):
    with contextlib.suppress(estimators.CannotFit):
        assert not (estimators.fit([0] * 6, range(10, 16), method).above_average > 0.5).any()


def test_when_nobody_succeeds_the_interval_still_has_width():
    _, upper = estimators.fit([0] * 10, [20] * 10).interval
    # The exact 95% limit for no success in all 200 trials together is 0.015.
    assert (upper > 0.01).all()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, 9], [5, 5]), {}, r"successes\[1\] = 9 exceeds trials\[1\] = 5"),
        (([1, -1], [5, 5]), {}, r"successes\[1\] = -1 is not a whole number"),
        (([0.4, 0.5], [5, 5]), {}, r"successes\[0\] = 0.4 is not a whole.*multiply"),
        (([1, 2.3], [5, 5]), {"family": "poisson"}, "multiply them by the trials"),
        (([1, 2], [5, -0.5]), {"family": "poisson"}, r"trials\[1\] = -0.5 is not a positive"),
        (([1, np.inf], [5, 5]), {"family": "normal"}, "inf is not a finite number"),
        (([1, 2],), {"se": [1, 0]}, r"se\[1\] = 0 is not a positive"),
        (([1, 2], [5, 5]), {"se": [1, 1]}, "not both"),
        (([1, 2],), {"se": [1, 1], "family": "poisson"}, "se= is for family='normal'"),
        (([1, 2], [5, 5]), {"family": "gamma"}, "choose from binomial, poisson, normal"),
        (([1, 2], [5, 5]), {"group": ["a", None]}, "group is missing in 1 rows"),
        (([1, 2], [5, 5]), {"group": ["a"]}, "group must have 2 rows"),
        ((), {"formula": "H / N"}, "a formula looks like"),
        (([1, 2],), {"formula": "H / N ~ 1"}, "only once"),
        (([1.0005, 1], [5, 5]), {}, r"successes\[0\] = 1.0005 is not a whole number"),
        (([1, np.nan], [5, 5]), {}, r"successes\[1\] = nan"),
        (([1, 0], [5, 0]), {}, r"trials\[1\] = 0"),
        (([1, 1], [5, np.inf]), {}, r"trials\[1\] = inf"),
        (([1, 1], [5]), {}, "2 values but trials has 1"),
        (([], []), {}, "one number per player"),
        (([1], [5]), {}, "too few players"),
        (([1, 1], [5, 5], "eb_ml"), {}, "Did you mean 'eb-ml'"),
        (([1, 1], [5, 5]), {"formulas": "typset"}, "choose from typeset, handout"),
        (([1, 1], [5, 5], "eb1"), {"covariates": [0, 1]}, "takes no covariates"),
        (([1, 1], [5, 5]), {"covariates": [0, np.nan]}, "row 1 is not finite"),
    ],
)
def test_bad_arguments_are_quoted(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        estimators.fit(*arguments, **options)


def test_importing_is_light():
    heavy = {"matplotlib", "statsmodels", "pandas", "report"}
    code = f"import sys, estimators; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_new_estimator_passes_as_it_is(monkeypatch):
    laplace = Method("Laplace", lambda c: Shrinkage((c.successes + 1) / (c.trials + 2)))
    monkeypatch.setitem(estimators.METHODS, "laplace", laplace)
    for family in FAMILIES:
        test_one_result_shape("laplace", family, ["a", "b"] * 15)
    test_where_nobody_succeeds_nobody_is_likely_to_be_above_average("laplace")
    test_finite_rates_in_any_row_order_or_a_reason.hypothesis.inner_test(
        "laplace", [(0, 3), (5, 5), (2, 9)], 0
    )
