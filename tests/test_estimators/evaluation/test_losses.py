import numpy as np
import pytest

import estimators
from estimators.evaluation.losses import attempt_losses


def test_players_without_a_second_half_are_not_scored():
    score = estimators.score(estimators.fit([1, 2, 3], [4] * 3, "mle"), [0.5, np.nan, 0.5])
    assert (score.players, score.sse, score.mse) == (2, 0.125, 0.0625)


def test_a_plain_vector_has_losses_but_no_ratios():
    score = estimators.score([0.5, 0.25], [1, 0.25], test_trials=[1, 4])
    assert (score.sse, score.weighted_mse) == (0.25, 0.05)
    assert np.isnan([score.relative_to_mle, score.tse, score.tse_r, score.twse]).all()


@pytest.mark.parametrize("bad", [np.nan, 40, -0.1])
def test_a_prediction_must_be_a_rate(bad):
    with pytest.raises(ValueError, match=r"predictions\[1\] = .* is not in \[0, 1\]"):
        estimators.score([0.5, bad], [0.5, 0.5])


def test_losses_per_attempt():
    found = attempt_losses(np.array([0.8, 0.4]), np.array([1.0, 0.0]))
    assert found == pytest.approx((-np.log(0.8 * 0.6) / 2, (0.04 + 0.16) / 2))
    assert attempt_losses(np.array([1.0, 1.0]), np.array([1.0, 0.0])) == (np.inf, 0.5)


def test_a_criterion_whose_denominator_is_lost_in_noise_is_not_given():
    # On one or two trials, the angles vary less than the 1/(4N) that is taken off.
    rng = np.random.default_rng(0)
    trials = np.tile([1, 1, 1, 2, 300], 40)
    made, later = rng.binomial(trials[::-1], 0.1), rng.binomial(trials, 0.1)
    score = estimators.score(estimators.fit(made, trials[::-1], "mean"), later / trials, trials)
    assert np.isnan(score.tse) and score.tse_r < 1


def test_other_families_are_scored_in_their_own_units():
    fit = estimators.fit([-8, 12], [2, 3], "mle", family="normal")
    score = estimators.score(fit, [-1, 5], [0.5, 1.5])
    assert (score.sse, score.weighted_mse, np.isnan(score.tse_r)) == (10, 3, True)
    assert estimators.score([-4, 4], [-1, 5], family="normal").sse == 10
    assert estimators.compare({"fit": fit, "zero": [0, 0]}, [-1, 5])["zero", "fit"].difference == 16
    with pytest.raises(ValueError, match=r"-1 is not in \[0, ∞\)"):
        estimators.score([4, 4], [-1, 5], family="poisson")


def test_groups_leave_the_raw_rates_criteria_at_one():
    season = estimators.simulate_season(trials=(20, 60))
    fit = estimators.fit(season.successes, season.trials, "mle", group=season.trials % 2)
    assert estimators.score(fit, season.test_rate, season.trials).tse == pytest.approx(1)


def test_a_denominator_that_is_barely_positive_is_no_better():
    # Each later rate has a noise of 0.0025, which is all but 0.00005 of the raw rates' mean error.
    fit = estimators.fit([57, 50, 57, 48], [100] * 4, "mean")
    assert np.isnan(estimators.score(fit, [0.5] * 4, [100] * 4).tse_r)
