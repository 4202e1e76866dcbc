"""The values that the lab's document can quote."""

import pytest
from lab_seasons import SEASONS
from support import real_files
from wording import league_from_files, league_of, season, source_of

from report import kinds
from report.document import markup


def values_of(data):
    (report,) = kinds.first_reports(league_of(data, kind="coursework"))
    return report.contents().context["values"]


def test_every_value_but_two_names_is_a_number_too(putts):
    values = values_of(season(putts.H, putts.N, putts.X_test))
    numbers = markup.numbers(values)
    assert set(values) - set(numbers) == {"season", "best"}
    assert numbers["loss.mle"] == pytest.approx(0.1753739, abs=1e-7)


def test_the_values_on_the_putts(putts):
    expected = {
        "players": "197",
        "mean_rate": "0.404",
        "total_variance": "0.000751",
        "noise_variance": "0.000444",
        "talent_variance": "0.000307",
        "break_even": "784",
        "predicted_gap": "0.000137",
        "observed_gap": "0.000143",
        "p_mle_vs_mean": "*p* = 0.17",
        "best": "Empirical Bayes 2",
        "unpredictable": "0.087",
        "loss.mle": "0.17537",
        "mse.mean": "0.000747",
        "relative.eb1": "0.698",
        "rank.mean": "3",
        "p_vs_best.eb2": "–",
        "p_vs_best.mle": "*p* &lt; 0.001",
        "p_vs_best.eb1": "*p* = 0.78",
        "weight.em1": "0.854",
        "slope.mle": "0.40",
        "slope.mean": "–",
        "moved_away.em2": "95",
        "closer.mle": "90",
        "james_stein_loss": "0.12354",
    }
    values = values_of(season(putts.H, putts.N, putts.X_test))
    assert {name: values[name].replace("\u00a0", " ") for name in expected} == expected


def test_with_unequal_trials_the_best_weight_is_not_the_slope():
    real_files("brown-2005")
    values = source_of(league_from_files(dataset="brown-2005")).values
    assert (values["slope.mle"], values["best_weight"]) == ("0.24", "0.264")


def test_values_where_a_player_is_not_scored_and_there_is_no_talent():
    values = values_of(SEASONS["untidy"])
    assert [values[name] for name in ("players", "scored", "break_even")] == ["5", "4", "–"]


def test_the_james_stein_loss_never_looks_equal_to_one_that_it_differs_from():
    values = values_of(season([4000] * 4, 10_000, [0.3, 0.4, 0.5, 0.44]))
    assert len({values[name] for name in ("loss.mle", "loss.em2", "james_stein_loss")}) == 3
