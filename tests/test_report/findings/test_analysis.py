import numpy as np
import pytest
from wording import analysed, league_of, season

from estimators.evaluation.diagnostics import second_half_noise, split_variance
from report.errors import UserError
from report.findings.analysis import Range, analyse, check_size


def test_rates_and_trials():
    analysis = analysed(season([1, 2, 9, 20], [10, 10, 20, 40]))[1]
    assert analysis.rates == Range(0.1, 0.5, pytest.approx(0.3125))
    assert analysis.trials == Range(10, 40, 20)
    assert not analysis.rates.alike and analysis.scoring is None


def test_equal_rates_are_alike_whatever_the_trials():
    analysis = analysed(season([1, 2, 3, 7], [3, 6, 9, 21]))[1]
    assert analysis.rates.alike and not analysis.trials.alike


def test_a_report_needs_four_players_and_two_scored():
    check_size(season([1, 2, 3, 4], 5))
    check_size(season([1, 2, 3, 4], 5, [0.2, 0.2, np.nan, np.nan]))
    with pytest.raises(UserError, match="needs 4, not 3"):
        check_size(season([1, 2, 3], 5))
    with pytest.raises(UserError, match="Only one is in both halves"):
        check_size(season([1, 2, 3, 4], 5, [0.2, np.nan, np.nan, np.nan]))


def test_the_diagnostics_of_counts_take_the_dispersion_that_the_league_has_fitted(monkeypatch):
    data = season([3, 30, 9, 18, 41], [10, 20, 30, 40, 50], [1, 1, 0, 1, 1], measure="rate")
    expected = split_variance(data.counts), second_half_noise(data.counts, data.test_rate, None)
    found = analyse(league_of(data), data, ["mle", "mean", "auto"])
    monkeypatch.setattr("estimators.scales.auto", None)
    assert (found.split, found.scoring.unpredictable) == expected
