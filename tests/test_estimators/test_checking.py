"""A student's code, right and with each usual slip."""

from functools import partial

import numpy as np
import pytest

import estimators
from estimators import slips

HANDOUT = {"offsets": (1 / 2, 1 / 4)}
NO_FLOOR = {"least": -np.inf}


def to_rate(angle):
    return np.sin(angle) ** 2


def angles(made, tried, offsets=(3 / 8, 3 / 4)):
    return np.arcsin(np.sqrt((made + offsets[0]) / (tried + offsets[1])))


def bayes(y, v, ddof=1, least=0, noise=np.mean, weigh=lambda tau2, v: tau2 / (tau2 + v)):
    tau2 = max(np.var(y, ddof=ddof) - noise(v), least)
    return y.mean() + weigh(tau2, v) * (y - y.mean())


def efron_morris(y, sd, extra=-1, least=0, spread=lambda z: np.var(z) * len(z), rescale=True):
    z = y / sd
    factor = max(1 - (len(z) + extra) / spread(z), least)
    return (sd if rescale else 1) * (z.mean() + factor * (z - z.mean()))


def student_eb1(made, tried, centre=np.mean, **options):
    rate = centre(made / tried)
    return bayes(made / tried, rate * (1 - rate) / tried, **options)


def student_eb2(made, tried, offsets=(3 / 8, 3 / 4), back=to_rate, **options):
    return back(bayes(angles(made, tried, offsets), 0.25 / tried, **options))


def student_em1(made, tried, **options):
    rate = made / tried
    return efron_morris(rate, np.sqrt(rate.mean() * (1 - rate.mean()) / tried), **options)


def student_em2(made, tried, offsets=(3 / 8, 3 / 4), back=to_rate, **options):
    return back(efron_morris(angles(made, tried, offsets), 0.5 / np.sqrt(tried), **options))


STUDENT = {"em1": student_em1, "em2": student_em2, "eb1": student_eb1, "eb2": student_eb2}


def test_right_code_agrees():
    assert estimators.check(student_eb2, "eb2").message == "student_eb2 agrees with eb2."
    assert all(estimators.check(code, method) for method, code in STUDENT.items())
    assert estimators.check(partial(student_em1, extra=1), "em1", formulas="handout")


@pytest.mark.parametrize(
    ("method", "formulas", "options"),
    [
        *((method, "typeset", {}) for method in STUDENT),
        ("em1", "handout", {"extra": 1}),
        ("em2", "handout", {"extra": 1} | HANDOUT),
        ("eb1", "handout", {}),
        ("eb2", "handout", HANDOUT),
    ],
)
def test_the_lab_to_the_letter_agrees_with_a_hint(method, formulas, options):
    found = estimators.check(partial(STUDENT[method], **options, **NO_FLOOR), method, formulas)
    assert found and not found.slips
    assert "floor it at 0" in found.hint and found.hint in found.message
    assert not estimators.check(partial(STUDENT[method], **options), method, formulas).hint


def test_browns_estimator_does_need_its_positive_part():
    def plain(made, tried):
        y = angles(made, tried, (1 / 4, 1 / 2))
        return to_rate(estimators.stein.james_stein(y, 0.25 / tried, "estimate", False).estimate)

    assert estimators.check(plain, "james-stein").slips == ("no positive part",)


@pytest.mark.parametrize("floor", [{}, NO_FLOOR])
@pytest.mark.parametrize(
    ("method", "options", "words"),
    [
        ("em1", {"extra": 1}, ["K + 1 (right for formulas='handout'), where K − 1 is meant"]),
        ("em1", {"rescale": False}, ["undo that scaling"]),
        ("em1", {"spread": partial(np.var, ddof=1)}, ["a sum of squares is meant"]),
        ("em1", {"spread": np.var}, ["a sum of squares is meant"]),
        ("em2", {"back": np.sin}, ["not the square root"]),
        ("em2", {"rescale": False, "back": np.positive}, ["scaling", "returns angles"]),
        ("eb1", {"noise": lambda v: 1 / np.mean(1 / v)}, ["c/mean(N)"]),
        ("eb1", {"noise": lambda v: 0}, ["includes the noise"]),
        ("eb1", {"weigh": lambda tau2, v: v / (tau2 + v)}, ["gives the mean the weight"]),
        ("eb2", {"ddof": 0}, ["population variance"]),
        ("eb2", HANDOUT, ["another arcsine"]),
        ("eb2", {"back": np.positive}, ["returns angles"]),
        ("eb2", {"offsets": (0, 0), "ddof": 0}, ["H/N", "population"]),
    ],
)
def test_slips_are_named(method, options, words, floor):
    found = estimators.check(partial(STUDENT[method], **options, **floor), method)
    assert not found and len(found.slips) == len(words)
    assert all(word in found.message for word in words)
    # The way back from angles is the student's to find.
    assert "sin²" not in found.message


@pytest.mark.parametrize(
    ("method", "variance", "words"),
    [
        ("eb2", lambda n: 1 / 4 * n, "Python reads as trials / 4"),
        ("em2", lambda n: 1 / 4 * n, "Python reads as trials / 4"),
        ("eb2", lambda n: 1 / n, "1/N, where 1/(4N) is meant"),
        ("eb2", lambda n: 0.5 / np.sqrt(n), "where its variance is meant"),
        ("em2", lambda n: (0.25 / n) ** 2, "where its square root is meant"),
    ],
)
def test_a_wrong_variance_is_named(method, variance, words):
    def student(made, tried):
        y, v = angles(made, tried), variance(tried)
        if method == "em2":
            return to_rate(efron_morris(y, np.sqrt(v), **NO_FLOOR))
        return to_rate(bayes(y, v, **NO_FLOOR))

    assert words in estimators.check(student, method).message


def test_the_pooled_rate_is_not_the_mean_of_the_rates():
    found = estimators.check(lambda h, n: np.full(len(h), h.sum() / n.sum()), "mean")
    assert "the plain mean of the players' rates" in found.message


@pytest.mark.parametrize("formulas", ["typeset", "handout"])
@pytest.mark.parametrize("method", slips.USUAL_SLIPS)
def test_without_slips_the_students_rule_is_the_estimator(method, formulas):
    found = estimators.check(partial(slips.with_slips, method, formulas, ()), method, formulas)
    assert found and not found.hint


def test_other_faults_are_not_blamed_on_a_slip():
    found = estimators.check(lambda made, tried: (made + 1) / (tried + 2), "eb1")
    assert not found.slips and "none of the usual slips" in found.message
    assert "returned nothing" in estimators.check(lambda made, tried: None, "eb1").message
    assert "[4, 12, 30, 56] and trials [20, 30, 50, 80] it gives [0.2273, 0.4062" in found.message
    only_large = estimators.check(lambda made, tried: made / np.minimum(tried, 150), "mle")
    assert "For a simulated player with" in only_large.message
    assert "gives [nan" in estimators.check(lambda made, tried: made * np.nan, "sure").message
    assert "np.full" in estimators.check(lambda made, tried: 0.4, "mean").message
