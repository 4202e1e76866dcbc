"""What is said of difficulty, of covariates, and of the model."""

from dataclasses import replace

import numpy as np
import pytest
from analyst_seasons import AGE, plain_auto, ranking_of, with_distances  # noqa: F401
from wording import season

from estimators.workings import Curve
from report.findings.difficulty import find_difficulty, find_effects, furthest_from_expected
from report.findings.method import describe_model


def with_fit(ranking, **attributes):
    """The same ranking, with some attributes of its fit replaced."""
    fit = ranking.fit
    changed = type("Changed", (type(fit),), attributes)
    return replace(ranking, fit=changed(*(getattr(fit, name) for name in fit.__match_args__)))


def profile_of(values, rate, attempts, successes=None):
    curve = Curve("x", np.array(values), np.zeros(len(values)), np.array(rate), attempts, successes)
    (found,) = find_difficulty(with_fit(ranking_of(with_distances()), curves={"x": curve}), 3)
    return found


def test_the_furthest_over_and_under_what_was_expected():
    # They made 8, 9, 8 and 3, where 9, 8, 6 and 5 were expected.
    assert furthest_from_expected(ranking_of(with_distances())).tolist() == [2, 1, 3, 0]


def test_a_trough_is_quoted_and_not_only_the_ends():
    found = profile_of([0, 9, 18, 27], [1.54, 1.1, 0.85, 1.06], np.full(4, 10))
    assert (found.highest, found.lowest) == ((0, 1.54), (18, 0.85))
    assert not found.leaves_out_an_extreme


def test_the_rare_end_of_a_curve_is_not_quoted():
    found = profile_of([0, 9, 18, 27], [0.9, 0.8, 0.7, 0.1], np.array([33, 33, 33, 1]))
    assert (found.lowest, found.leaves_out_an_extreme) == ((18, 0.7), True)


def test_a_curve_that_prints_alike_everywhere_is_flat():
    assert profile_of([0, 1], [0.5001, 0.5004], np.full(2, 10)).is_flat


def test_categories_have_their_recorded_rates():
    surfaces = np.array(["grass", "ice", "turf"], dtype=object)
    # A fitted rate that differs from the recorded one must not be quoted.
    found = profile_of(surfaces, np.full(3, 0.7), np.array([10, 0, 10]), np.array([6, 0, 8]))
    assert (found.highest, found.lowest) == (("turf", 0.8), ("grass", 0.6))


def test_an_effects_extremes():
    data = season([20, 40, 60, 80], 100, covariates=np.arange(4.0)[:, None], covariate_columns=AGE)
    (effect,) = find_effects(ranking_of(data, covariate="age"), 3)
    assert (effect.highest, effect.lowest) == ((27, 0.006), (35, -0.012))
    assert effect.gap == pytest.approx(0.018)


@pytest.mark.parametrize(("exact", "quoted"), [(784.2, 780), (0.2, 1), (np.inf, None)])
def test_half_signal_has_two_digits(exact, quoted):
    ranking = with_fit(ranking_of(season([20, 25, 30, 40], [49, 50, 51, 100])), half_signal=exact)
    assert describe_model(ranking, 3).half_signal == quoted


def test_half_signal_is_not_quoted_where_the_weights_belie_it():
    # Each record gets 10 / 60 of the weight, so 3 attempts are not half signal here.
    ranking = with_fit(ranking_of(season([2, 4, 6, 8], 10)), half_signal=3)
    assert describe_model(ranking, 3).half_signal is None
