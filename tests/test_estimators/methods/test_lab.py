import numpy as np
import pytest
from support import PUTTS

import estimators
from estimators.evaluation import diagnostics


@pytest.mark.parametrize("method", PUTTS)
def test_losses_on_the_putts(putts, method):
    typeset, handout, golfer_1810 = PUTTS[method]
    fit = estimators.fit(putts.H, putts.N, method)
    assert estimators.score(fit, putts.X_test).sse == pytest.approx(typeset, abs=1e-7)
    assert fit.estimate[putts.Player == 1810] == pytest.approx([golfer_1810], abs=1e-7)
    fit = estimators.fit(putts.H, putts.N, method, formulas="handout")
    assert estimators.score(fit, putts.X_test).sse == pytest.approx(handout, abs=1e-7)


def test_why_the_mean_beats_the_mle_on_the_putts(putts):
    counts = estimators.fit(putts.H, putts.N, "mle").counts
    split = diagnostics.split_variance(counts)
    assert (split.noise, split.talent, split.predicted_gap) == pytest.approx(
        (0.000444, 0.000307, 0.000137), abs=5e-7
    )
    assert (split.break_even, split.players_past_break_even) == (784, 7)
    assert diagnostics.sum_of_squares_from_trials(counts) == pytest.approx(1079, abs=0.5)
    noise = diagnostics.second_half_noise(counts, putts.X_test.to_numpy(), None)
    assert noise == pytest.approx(0.087, abs=5e-4)


def test_eb1_by_hand():
    # X̄ = 1/2, c = 1/4, noise = 1/40, sample variance = 0.09, so the weight is 0.065/0.09.
    fit = estimators.fit([2, 5, 8], [10, 10, 10], "eb1")
    assert fit.estimate == pytest.approx(0.5 + 0.065 / 0.09 * np.array([-0.3, 0, 0.3]))


@pytest.mark.parametrize(("formulas", "constant"), [("typeset", 2), ("handout", 4)])
def test_em1_by_hand(formulas, constant):
    # The scores are X/√(1/40), so S² = 40 × 0.18.
    fit = estimators.fit([2, 5, 8], [10, 10, 10], "em1", formulas=formulas)
    assert fit.estimate[2] == pytest.approx(0.5 + (1 - constant / 7.2) * 0.3)


def test_floors_and_clips_are_recorded():
    assert estimators.fit([5, 5, 6], [10, 10, 11], "eb1").shrinkage.floored
    clipped = estimators.fit([1, 20, 22, 18, 25], [1, 25, 26, 24, 28], "em1")
    assert (clipped.shrinkage.clipped, clipped.estimate[0]) == (1, 1)


def test_handout_offsets_are_capped_for_a_perfect_record():
    fit = estimators.fit([10, 2, 5], [10, 10, 10], "eb2", formulas="handout")
    angles = [np.pi / 2, np.arcsin(np.sqrt(2.5 / 10.25)), np.arcsin(np.sqrt(5.5 / 10.25))]
    assert fit.parameters["centre"] == pytest.approx(np.mean(angles))


def test_trials_trend_is_spearmans():
    from scipy.stats import spearmanr

    season = estimators.simulate_season(60, trials=(10, 30), tie=0.8, tau2=0.005)
    counts = estimators.fit(season.successes, season.trials, "mle").counts
    trend = diagnostics.trials_trend(counts)
    expected = spearmanr(counts.trials, counts.rate)
    assert (trend.correlation, trend.p_value) == pytest.approx(tuple(expected))
