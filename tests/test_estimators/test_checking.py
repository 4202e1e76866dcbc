"""A student's code, right and with each usual slip."""

from functools import partial

import numpy as np
import pytest

import estimators
from estimators import checking


def student_eb2(
    made, tried, offsets=(3 / 8, 3 / 4), ddof=1, least=0, back=lambda y: np.sin(y) ** 2
):
    y, v = np.arcsin(np.sqrt((made + offsets[0]) / (tried + offsets[1]))), 0.25 / tried
    tau2 = max(np.var(y, ddof=ddof) - v.mean(), least)
    return back(y.mean() + tau2 / (tau2 + v) * (y - y.mean()))


def student_em1(made, tried, extra=-1, least=0):
    rate = made / tried
    sd = np.sqrt(rate.mean() * (1 - rate.mean()) / tried)
    z = rate / sd
    factor = max(1 - (len(z) + extra) / np.sum((z - z.mean()) ** 2), least)
    return sd * (z.mean() + factor * (z - z.mean()))


def test_right_code_agrees():
    assert estimators.check(student_eb2, "eb2").message == "student_eb2 agrees with eb2."
    assert estimators.check(student_em1, "em1")
    assert estimators.check(partial(student_em1, extra=1), "em1", formulas="handout")


@pytest.mark.parametrize(
    ("method", "slips", "words"),
    [
        ("em1", {"extra": 1}, ["K + 1 (right for formulas='handout'), where K − 1 is meant"]),
        ("em1", {"least": -9}, ["positive part"]),
        ("eb2", {"least": -9}, ["positive part"]),
        ("eb2", {"ddof": 0}, ["population variance"]),
        ("eb2", {"offsets": (1 / 2, 1 / 4)}, ["arcsine"]),
        ("eb2", {"back": np.positive}, ["returns angles"]),
        ("eb2", {"offsets": (0, 0), "ddof": 0, "least": -9}, ["H/N", "population", "positive"]),
    ],
)
def test_slips_are_named(method, slips, words):
    found = estimators.check(
        partial({"em1": student_em1, "eb2": student_eb2}[method], **slips), method
    )
    assert not found and len(found.slips) == len(slips)
    assert all(word in found.message for word in words)


@pytest.mark.parametrize("formulas", ["typeset", "handout"])
@pytest.mark.parametrize("method", checking.RULES)
def test_without_slips_the_students_rule_is_the_estimator(method, formulas):
    assert estimators.check(partial(checking._rule, method, formulas, ()), method, formulas)


def test_other_faults_are_not_blamed_on_a_slip():
    found = estimators.check(lambda made, tried: (made + 1) / (tried + 2), "eb1")
    assert not found.slips and "none of the usual slips" in found.message
    assert "returned nothing" in estimators.check(lambda made, tried: None, "eb1").message
    assert "gives nan" in estimators.check(lambda made, tried: made * np.nan, "sure").message
