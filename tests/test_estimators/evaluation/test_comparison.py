import numpy as np
import pytest
from scipy import stats

import estimators


def lab_fits(successes, trials):
    return [estimators.fit(successes, trials, method) for method in estimators.LAB]


def test_p_values_on_the_putts(putts):
    found = estimators.compare(lab_fits(putts.H, putts.N), putts.X_test)
    assert found["mle", "mean"].p_value == pytest.approx(0.17, abs=0.005)
    assert found["mean", "eb2"].p_value == pytest.approx(0.003, abs=0.0005)
    assert found["eb1", "eb2"].p_value == pytest.approx(0.33, abs=0.005)
    assert found["eb1", "eb2"].tie


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_scipy_and_with_itself(seed):
    season = estimators.simulate_season(80, seed=seed)
    fits = lab_fits(season.successes, season.trials)
    errors = {fit.method: (fit.estimate - season.test_rate) ** 2 for fit in fits}
    for (first, second), pair in estimators.compare(fits, season.test_rate).items():
        test = stats.ttest_rel(errors[first], errors[second])
        assert pair.p_adjusted == pytest.approx(min(1, 15 * test.pvalue))
        interval = 80 * np.array(test.confidence_interval(1 - 0.05 / 15))
        assert (pair.lower, pair.upper) == pytest.approx(interval)
        assert pair.tie == (pair.lower <= 0 <= pair.upper)


def test_estimators_that_agree_up_to_rounding_are_tied():
    fits = lab_fits([3, 6, 9, 12], [10, 20, 30, 40])
    assert estimators.compare(fits, [0.4] * 4)["mle", "mean"].p_value == 1


def test_players_without_a_second_half_are_not_scored():
    score = estimators.score(estimators.fit([1, 2, 3], [4] * 3, "mle"), [0.5, np.nan, 0.5])
    assert (score.players, score.sse, score.mse) == (2, 0.125, 0.0625)
