import numpy as np
import pytest

import estimators
from estimators.evaluation.pull import efron_morris_targets, moved_away, trend


def test_efron_morris_moves_golfers_away_from_the_mean(putts):
    fits = (estimators.fit(putts.H, putts.N, method) for method in ("em1", "em2", "eb1", "mle"))
    assert [moved_away(fit) for fit in fits] == [80, 95, 0, 0]


def test_an_estimate_lies_between_the_rate_and_its_target():
    fit = estimators.fit([12, 30, 70, 200], [40, 60, 200, 450], "em1")
    factor = fit.parameters["factor"]
    blend = factor * fit.counts.rate + (1 - factor) * efron_morris_targets(fit)
    assert fit.estimate == pytest.approx(blend)


def test_a_trend_is_the_least_squares_line_through_the_scored_players():
    x, y = np.random.default_rng(0).random((2, 30))
    y[:3] = np.nan
    slope, intercept = np.polyfit(x[3:], y[3:], 1)
    assert trend(x, y) == pytest.approx((intercept, slope))
    assert trend(x, y).at(x) == pytest.approx(intercept + slope * x)


def test_one_prediction_for_everyone_has_no_trend():
    assert np.isnan(trend(np.full(3, 0.1), np.array([0.1, 0.2, 0.4])).slope)
