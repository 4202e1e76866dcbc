import numpy as np
import pytest
from scipy import stats

import estimators
from estimators.counts import checked_counts
from estimators.evaluation.diagnostics import split_variance, trials_trend


@pytest.mark.parametrize("tie", [-0.5, 0, 0.5])
def test_the_trend_is_scipys_spearman(tie):
    season = estimators.simulate_season(60, tau2=0.01, trials=(3, 20), tie=tie)
    counts = checked_counts(season.successes, season.trials)
    found = trials_trend(counts)
    expected = stats.spearmanr(counts.trials, counts.rate)
    assert (found.correlation, found.p_value) == pytest.approx(tuple(expected))


def test_the_split_on_the_putts(putts):
    split = split_variance(checked_counts(putts.H, putts.N))
    found = split.noise, split.talent, split.predicted_gap
    assert found == pytest.approx((0.000444, 0.000307, 0.000137), abs=1e-6)
    assert (split.break_even, split.players_past_break_even) == (784, 7)


def test_identical_records_predict_no_gap():
    split = split_variance(checked_counts([5] * 4, [20] * 4))
    assert (split.predicted_gap, split.break_even) == (0, np.inf)
