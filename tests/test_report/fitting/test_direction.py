from pathlib import Path

import pytest

from report.fitting import League
from report.fitting.direction import implied_direction
from report.reading import read_input
from report.settings.load import load_settings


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


@pytest.mark.parametrize(
    ("measure", "statistic", "size", "expected"),
    [
        ("rate", "Goals", "minutes", "higher"),
        ("rate", "infections", "patient_years", "lower"),
        ("rate", "ER", "IPouts", "lower"),
        ("rate", "Earned runs", "Innings", "lower"),
        ("ratio", "observed_deaths", "expected_deaths", "lower"),
        ("rate", "ER", "visits", None),
        ("rate", "Hits", "IP", None),
        ("rate", "goal kicks", "minutes", None),
        ("rate", "SO", "IPouts", None),
        ("ratio", "observed", "expected", None),
        ("mean", "days_to_death", "", None),
        ("mean", "yards", "carries", None),
        ("effect", "mortality", "std_error", None),
    ],
)
def test_the_other_measures_need_more_evidence(measure, statistic, size, expected):
    assert implied_direction(statistic, size, measure) == expected


@pytest.mark.parametrize(
    ("header", "roles", "better"),
    [
        ("W,L", ["successes=W", "failures=L"], "higher"),
        ("W,L", ["successes=L", "failures=W"], "lower"),
        ("W,M", ["successes=W", "failures=M"], None),
    ],
)
def test_w_is_a_win_only_beside_l(header, roles, better):
    Path("table.csv").write_text(f"club,{header}\nElm,9,3\nOak,4,8\nAsh,5,7\n")
    settings = load_settings({"data": "table.csv", "column": roles})
    league = League(read_input(settings), settings)
    assert league.better(league.latest()) == better
