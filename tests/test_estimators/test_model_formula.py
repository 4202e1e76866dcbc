"""A formula, as an R user types it, gives the records that plain arguments would."""

import numpy as np
import pandas as pd
import pytest

import estimators

FRAME = pd.DataFrame(
    {
        "who": list("abcdefgh"),
        "H": [3, 9, 14, 20, 31, 8, 0, 12],
        "AB": [20, 30, 40, 50, 60, 45, 7, 33],
        "age": [31, 22, 25, 35, 28, 24, 30, 27],
        "park": [0.5, 1.5, 1.1, 0.9, 1.0, 1.2, 0.8, 0.7],
        "side": list("LRRLRLRR"),
        "rookie": [False, True] * 4,
    }
).assign(F=lambda t: t.AB - t.H, log_ab=lambda t: np.log(t.AB))
FRAME["at bats"] = FRAME.AB


def fit(formula, data=FRAME, **options):
    return estimators.fit(formula=formula, data=data, **options)


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("H / `at bats` ~ age", None),
        ("cbind(H, F) ~ age", None),
        ("cbind(`H`, `at bats` - H) ~ 1 + age", None),
        ("cbind(H, AB-H) ~ age + (1|who)", None),
        ("H ~ age + offset(log(AB))", "poisson"),
        ("H ~ offset(log(`at bats`)) + (1 | `who`) + age", "poisson"),
        ("H ~ offset(log_ab) + age", "poisson"),
        ("H ~ offset(log(AB * park) - log(park)) + age", "poisson"),
        ("H / park ~ offset(log(AB / park)) + age", "poisson"),
    ],
)
def test_ways_to_give_the_trials(formula, family):
    fitted = fit(formula, family=family)
    assert fitted.counts.successes.tolist() == FRAME.H.tolist()
    assert fitted.counts.trials == pytest.approx(FRAME.AB)
    assert fitted.counts.covariates.tolist() == FRAME[["age"]].to_numpy().tolist()
    assert fitted.predict(data=FRAME[2:5]).counts.trials == pytest.approx([40, 50, 60])


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_nullable_columns_give_the_same_design(backend):
    formula = "cbind(H, AB - H) ~ age + log(park) + factor(side) + rookie"
    nullable = FRAME.convert_dtypes(dtype_backend=backend)
    plain, fitted = fit(formula), fit(formula, nullable)
    assert fitted.counts.columns == plain.counts.columns
    assert fitted.estimate.tolist() == plain.estimate.tolist()
    assert fitted.predict(data=nullable[:1]).estimate == plain.predict(data=FRAME[:1]).estimate
    for column in ("age", "side", "rookie", "AB"):
        with pytest.raises(ValueError, match="missing"):
            fit(formula, nullable.assign(**{column: nullable[column].shift()}))


def test_a_categorical_chooses_the_reference_and_unused_categories_are_dropped():
    sides = pd.Categorical(FRAME.side, ["S", "R", "L"])
    fitted = fit("H / AB ~ side", FRAME.assign(side=sides))
    assert fitted.counts.covariate_names == ["side[T.L]"]
    assert fitted.predict(data=FRAME.assign(side=sides)[:1]).counts.covariates.tolist() == [[1]]


def test_a_random_intercept_names_who_is_estimated():
    table = fit("cbind(H, F) ~ (1 | side)").tidy()
    assert table.trials.to_dict() == {"L": 115, "R": 170}


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("H / AB ~ .", {}, "name each covariate"),
        ("H / AB ~ . - who", {}, "name each covariate"),
        ("H / AB ~ (age | who)", {}, "one random effect"),
        ("H / AB ~ (1 + age | who)", {}, "one random effect"),
        ("H / AB ~ (1 | side / who)", {}, "add group="),
        ("H / AB ~ (1 | side) + (1 | who)", {}, "add group="),
        ("H / AB ~ (1 | side)", {"player": "who"}, "give group='side'"),
        ("H / AB ~ age + (1 | side)", {}, "varies between the rows of one side"),
        ("H ~ offset(log(AB))", {}, "needs family='poisson'"),
        ("H ~ age:offset(log(AB))", {"family": "poisson"}, "a term of its own"),
        ("cbind(H, F) ~ 1", {"family": "poisson"}, "is for proportions"),
        ("cbind(H, outs) ~ 1", {}, "'outs' is not defined"),
        ("H ~ (1 | who)", {}, "family='normal' for measurements"),
        ("log(H) ~ (1 | who)", {"family": "normal"}, "make any transformed one a column"),
        ("H ~ offset(100 * AB)", {"family": "poisson"}, "an offset is the logarithm"),
        ("H / AB ~ log(H)", {}, r"covariate 'log\(H\)': row 6"),
        ("cbind(H) ~ 1", {}, "a formula looks like"),
        ("H / AB ~ age +", {}, "cannot be read"),
        ("H / AB ~ 0 + age", {}, "always has an intercept"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_what_has_no_meaning_here_gets_a_plain_error(formula, options, message):
    with pytest.raises(ValueError, match=message):
        fit(formula, **options)
