import numpy as np
import pytest

from report.fitting.direction import implied_direction, league_ranks


@pytest.mark.parametrize(
    ("statistic", "trials", "expected"),
    [
        ("fg_made", "", "higher"),
        ("Free throws made", "Free throws", "higher"),
        ("H", "AB", "higher"),
        ("Saves", "Shots against", "higher"),
        ("Goals", "Shots", "higher"),
        ("Complications", "Operations", "lower"),
        ("numDeaths", "admissions", "lower"),
        ("H", "BFP", None),
        ("Hits", "Batters faced", None),
        ("GoalsAgainst", "Shots", None),
        ("BB", "PA", None),
        ("walks", "batters", None),
        ("errors made", "chances", None),
        ("error-free", "orders", None),
        ("no complications", "operations", None),
        ("X", "N", None),
    ],
)
def test_a_direction_only_where_the_headings_leave_no_doubt(statistic, trials, expected):
    assert implied_direction(statistic, trials) == expected


def test_equal_estimates_share_a_rank():
    estimate = np.array([0.3, 0.5, 0.1 + 0.2, 0.1])
    assert league_ranks(estimate, None).tolist() == [2, 1, 2, 4]
    assert league_ranks(estimate, "lower").tolist() == [2, 4, 2, 1]
