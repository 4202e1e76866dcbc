"""`compare`, and the options of `predict` that are about particular players."""

import json
import math
from pathlib import Path

import pytest
from support import write_csv

import estimators

HEADER = "season,player_id,name,team,walks,attempts"
ROWS = [
    [2020, "old01", "Old Timer", "Elm", 30, 100],
    [2020, "nunez01", "Ana Núñez", "Elm", 45, 100],
    [2020, "lee01", "Kim Lee", "Oak", 20, 100],
    [2021, "nunez01", "Ana Núñez", "Elm", 90, 200],
    [2021, "lee01", "Kim Lee", "Oak", 35, 100],
    [2021, "lee02", "Kim Lee", "Ash", 10, 100],
    [2021, "park01", "Jo Park", "Oak", 60, 200],
    [2021, "cole01", "Al Cole", "Ash", 1, 4],
]
WALKS = "--column", "successes=walks"
DATA = "data.csv", *WALKS
CSV = "--format", "csv"


@pytest.fixture(autouse=True)
def data(empty_folder):
    write_csv("data.csv", HEADER, ROWS)


def test_compare_gives_the_latest_seasons_difference(shrinkage):
    fit = estimators.fit(*zip(*(row[4:] for row in ROWS[3:]), strict=True))
    arguments = (
        "compare",
        "data.csv",
        "nunez",
        "lee01",
        *WALKS,
        "--history",
        "off",
        "--attempts",
        20,
    )
    (row,) = json.loads(shrinkage(*arguments, "--format", "json").out)
    assert (row["season"], row["player_a"], row["player_b"]) == ("2021", "nunez01", "lee01")
    found = [row[name] for name in ("difference", "lower", "upper", "chance_higher")]
    assert found == pytest.approx(fit.difference(0, 1))
    assert row["difference"] == pytest.approx(row["estimate_a"] - row["estimate_b"])
    assert [row["next_lower_b"], row["next_upper_b"]] == [n[1] for n in fit.next_attempts(20)]


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ((), "Chance that Ana Núñez has the higher true rate: over 99%."),
        (("--better", "higher"), "Chance that Ana Núñez is better (higher): over 99%."),
        (("--better", "lower"), "Chance that Ana Núñez is better (lower): under 1%."),
    ],
)
def test_compare_says_better_only_when_it_knows_which_way(shrinkage, options, sentence):
    assert sentence in shrinkage("compare", "data.csv", "nunez", "lee02", *WALKS, *options).out


def test_compare_in_another_season_or_the_next(shrinkage):
    for options, season in [(("--season", 2020), "2020"), (("--next",), "2022")]:
        (row,) = shrinkage("compare", "data.csv", "lee01", "nunez", *WALKS, *options, *CSV).rows
        assert (row["season"], float(row["difference"]) < 0) == (season, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("compare", "Kim Lee", "park"), "'lee01' (Kim Lee, Oak); 'lee02' (Kim Lee, Ash)"),
        (("compare", "Nunes", "park"), "Did you mean 'Ana Núñez'?"),
        (("compare", "timer", "park", "--season", 2021), "add --season 2020"),
        (("compare", "park", "Jo Park"), "are the same"),
        (("compare", "cole", "park", "--min-trials", 5), "too few attempts"),
        (("compare", "cole", "park", "--estimator", "mle"), "gives no intervals"),
        (("predict", "--player", "park", "--player", "timer", "--next"), "add --season 2020"),
        (("predict", "--team", "Oka"), "Did you mean 'Oak'?"),
        (("predict", "--attempts", 5, "--estimator", "mle"), "--attempts needs an estimator"),
        (("predict", "--attempts", 0), "--attempts"),
    ],
)
def test_what_cannot_be_answered_is_refused(shrinkage, arguments, message):
    done = shrinkage(arguments[0], "data.csv", *arguments[1:], *WALKS)
    assert (done.status, done.out, message in done.err) == (1, "", True), done.err


def test_a_team_is_fitted_and_ranked_in_the_whole_league(shrinkage):
    league = shrinkage("predict", *DATA, *CSV).rows
    chosen = shrinkage("predict", *DATA, "--team", "oak", "--player", "timer", *CSV).rows
    assert chosen == [row for row in league if row["team"] == "Oak" or row["player"] == "old01"]
    assert len(chosen) == 4


def test_better_lower_turns_the_ranks_round_and_nothing_else(shrinkage):
    options = "predict", *DATA, "--season", 2021, *CSV
    high, low = shrinkage(*options).rows, shrinkage(*options, "--better", "lower").rows
    assert high[0]["rank"] == "1"
    for name, sums in ("rank", [5] * 4), ("overall_rank", [6] * 5):
        pairs = zip(high, low, strict=True)
        assert [int(a[name]) + int(b[name]) for a, b in pairs if a[name]] == sums
    moved = {name for a, b in zip(high, low, strict=True) for name in a if a[name] != b[name]}
    assert moved <= {
        "rank",
        "overall_rank",
        "qualified_rank",
        "rank_lower",
        "rank_upper",
        "chance_best",
    }


@pytest.mark.parametrize(
    ("ahead", "seasons"), [((), "2021 2020 2021"), (["--next"], "2022 2021 2022")]
)
def test_compare_finds_a_player_who_missed_the_latest_season(shrinkage, ahead, seasons):
    done = shrinkage("compare", *DATA, "timer", "park", *ahead, *CSV)
    (row,) = done.rows
    assert [row["season"], row["season_a"], row["season_b"]] == seasons.split()
    assert "Old Timer rests on season 2020" in done.err
    own = [
        shrinkage("predict", *DATA, "--season", year, "--player", name, *ahead, *CSV).rows[0]
        for year, name in [(2020, "timer"), (2021, "park")]
    ]
    assert [row["estimate_a"], row["estimate_b"]] == [each["estimate"] for each in own]
    # Independent errors add in quadrature.
    widths = [float(each["upper"]) - float(each["lower"]) for each in (row, *own)]
    assert widths[0] == pytest.approx(math.hypot(*widths[1:]), rel=0.05)


def test_a_name_that_fits_a_former_player_too_means_the_present_one(shrinkage):
    write_csv("data.csv", HEADER, [*ROWS, [2020, "park00", "Sam Park", "Oak", 9, 50]])
    for typed, meant in [("Park", "park01"), ("Sam Park", "park00")]:
        assert shrinkage("compare", *DATA, typed, "cole", *CSV).rows[0]["player_a"] == meant


def test_every_row_is_used_unless_the_halves_are_set_apart(shrinkage):
    rows = [[name, week, made, 5] for made, name in enumerate("abc") for week in range(1, 11)]
    write_csv("weeks.csv", "player,week,made,attempts", [*rows, ["late", 9, 1, 2]])
    for options, trials in [((), [50, 50, 50, 2]), (("--split", 3), [15] * 3)]:
        found = shrinkage("predict", "weeks.csv", *options, *CSV).rows
        assert [int(row["trials"]) for row in found] == trials
    assert "no effect with --next" in shrinkage("predict", "weeks.csv", "--split", 3, "--next").err


def test_a_covariates_effect_is_shown_or_the_option_refused(shrinkage):
    rows = [[f"p{n}x", 20 + n % 20, 700 - 10 * (20 + n % 20) + n % 3, 1000] for n in range(60)]
    write_csv("ages.csv", "player,age,made,attempts", rows)
    done = shrinkage("predict", "ages.csv", "--covariate", "age", *CSV)
    youngest, oldest = (float(done.rows[at]["effect_age"]) for at in (0, 19))
    assert youngest > 0.03 and oldest < -0.03
    assert f"{youngest:+.4f} at 20" in done.err

    done = shrinkage("predict", "ages.csv", "--covariate", "age", "--estimator", "eb1")
    assert (done.status, "use it: 'auto'" in done.err) == (1, True)
    Path("_quarto.yml").write_text("shrinkage:\n  covariate: age\n")
    assert shrinkage("predict", "ages.csv", "--estimator", "eb1").status == 0
