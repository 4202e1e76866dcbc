import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from support import real_files

import estimators
from estimators.counts import Counts, checked_counts
from estimators.evaluation.diagnostics import (
    best_weight,
    efron_morris_targets,
    moved_away,
    second_half_noise,
    split_variance,
    trend,
    trials_trend,
)
from estimators.families import NORMAL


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


def test_the_best_weight_in_hindsight_has_the_least_loss():
    season = estimators.simulate_season(60, tau2=0.003, trials=(10, 400), tie=0.6)
    counts = checked_counts(season.successes, season.trials)
    later, centre = np.where(season.trials > 30, season.test_rate, np.nan), counts.rate.mean()
    best = optimize.minimize_scalar(
        lambda w: np.nansum((centre + w * (counts.rate - centre) - later) ** 2)
    )
    assert best_weight(counts, later) == pytest.approx(best.x, abs=1e-6)


def test_the_noise_of_means_is_their_variance_over_their_number():
    counts = Counts(np.array([2.0, 40, -8]), np.array([2.0, 4, 8]), family=NORMAL, dispersion=16)
    assert split_variance(counts).noise == pytest.approx((8 + 4 + 2) / 3)
    assert second_half_noise(counts, np.array([1, np.nan, 1]), np.array([4, 4, 16])) == 5


def test_the_best_weight_on_browns_batters():
    table = pd.read_csv(real_files("brown-2005")[0])
    (made, later), (tried, later_tried) = (
        [sum(table[f"{column}({month})"] for month in half) for half in ("456", ["7", "8", "9-10"])]
        for column in ("H", "AB")
    )
    counts = checked_counts(made[tried > 0], tried[tried > 0])
    found = best_weight(counts, (later / later_tried)[tried > 0].to_numpy())
    assert found == pytest.approx(0.264, abs=0.0005)
