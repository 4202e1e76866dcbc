"""What every estimator promises."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import estimators

records = st.one_of(st.integers(1, 3), st.integers(1, 700), st.integers(10**6, 10**9)).flatmap(
    lambda n: st.tuples(st.one_of(st.just(0), st.just(n), st.integers(0, n)), st.just(n))
)
# Those that may decline valid counts, and the only reasons that they may give.
REFUSALS = {
    "james-stein": "too few players",
    "harmonic": "too few players",
    "beta-binomial": "both a success and a failure",
}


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
        assert REFUSALS[method] in str(refusal)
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


@pytest.mark.parametrize("method", estimators.METHODS)
def test_one_result_shape(method):
    season = estimators.simulate_season(30)
    fit = estimators.fit(season.successes, season.trials, method)
    assert {"raw", "estimate", "weight", "lower", "upper"} <= set(fit.tidy().columns)
    assert fit.glance()[["method", "players"]].to_numpy().tolist() == [[method, 30]]
    assert f"{np.median(fit.estimate):.4f}" in fit.summary()
    assert fit.tidy().lower.isna().all() == (
        method in ("mle", "mean", "em1", "em2", "npeb", "group-linear", "marcel")
    )


def test_when_nobody_succeeds_the_interval_still_has_width():
    _, upper = estimators.fit([0] * 10, [20] * 10).interval
    # The exact 95% limit for no success in all 200 trials together is 0.015.
    assert (upper > 0.01).all()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, 9], [5, 5]), {}, r"successes\[1\] = 9 exceeds trials\[1\] = 5"),
        (([1, -1], [5, 5]), {}, r"successes\[1\] = -1 is not a whole number"),
        (([0.4, 0.5], [5, 5]), {}, r"successes\[0\] = 0.4 is not a whole number"),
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
