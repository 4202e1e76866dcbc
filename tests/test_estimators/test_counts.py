import numpy as np
import pytest

import estimators
from estimators.counts import band


@pytest.mark.parametrize("most", [50, 10**7])
def test_bands_of_many_players_hold_everyone_within_a_twentieth_of_a_percent(most):
    # Sorted, so that some blocks of players have only small counts.
    counts = np.sort(np.rint(most ** np.random.default_rng(0).random(100_000)))
    bands = band(counts)
    assert np.array_equal(bands.size, np.bincount(bands.index))
    assert bands.value == pytest.approx(bands.mean(counts))
    assert np.abs(bands.value[bands.index] / counts - 1).max() < 0.0005


@pytest.mark.parametrize("method", ["eb-ml", "beta-binomial"])
def test_a_league_repeated_many_times_has_the_same_likeliest_prior(method):
    season = estimators.simulate_season(70)
    once = estimators.fit(season.successes, season.trials, method)
    many = estimators.fit(np.tile(season.successes, 1000), np.tile(season.trials, 1000), method)
    assert np.allclose(many.estimate.reshape(1000, 70), once.estimate, atol=1e-7, rtol=0)
