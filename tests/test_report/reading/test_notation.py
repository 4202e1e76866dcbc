"""What a number or a marker means is read from the values."""

import numpy as np
import pytest

RATE = "--column events=R --column exposure="


def exposures(heading, values):
    return f"player,R,{heading}|" + "|".join(f"P{n},1,{each}" for n, each in enumerate(values))


@pytest.mark.parametrize(
    ("heading", "written", "meant"),
    [
        ("Inn", ["5.2", "0.1", "7"], [17 / 3, 1 / 3, 7]),
        ("Overs", ["2.4", "3.5", "4.0"], [16 / 6, 23 / 6, 4]),
        ("Overs", ["2.2", "3.1"], [14 / 6, 19 / 6]),
        ("IP", ["5.199999809", "1.000E-01", "7.00"], [17 / 3, 1 / 3, 7]),
        ("innings", ["2.4", "3.7"], [2.4, 3.7]),
        ("years", ["2.5", "4", "0.5"], [2.5, 4, 0.5]),
        ("years", ["2.1", "4.25"], [2.1, 4.25]),
        ("work", [f"{n}.{n % 3}" for n in range(1, 21)], [n + n % 3 / 3 for n in range(1, 21)]),
        ("work", [f"{n}.{n % 6}" for n in range(1, 41)], [n + n % 6 / 6 for n in range(1, 41)]),
        ("TOI", ["34:12", "120:30", "7"], [34.2, 120.5, 7]),
    ],
)
def test_an_exposure_whose_notation_is_clear(files, heading, written, meant):
    season = files(exposures(heading, written)).season(RATE + heading)
    np.testing.assert_allclose(season.trials, meant)


def test_a_few_small_decimals_are_asked_about_under_any_heading(files):
    given, roles = files(exposures("work", ["5.2", "0.1", "7"])), RATE + "work"
    first = [given.season(f"{roles} {way}").trials[0] for way in given.ways_out(roles)]
    np.testing.assert_allclose(first, [5 + 2 / 3, 5 + 2 / 6, 5.2])


def test_a_notation_that_is_given_has_to_fit(files):
    given = files(exposures("work", ["5.2", "0.4", "7"]))
    assert "line 3: work is '0.4', which is not in thirds" in given.refusal(
        f"{RATE}work --notation thirds"
    )


def test_a_second_half_has_the_first_halfs_notation(files):
    given = files("player,R,IP,r2,i2|A,1,5.2,1,0.1|B,2,3.1,2,0.2")
    season = given.season(f"{RATE}IP --column test_events=r2 --column test_exposure=i2")
    np.testing.assert_allclose(season.test_rate, [3, 3])


def test_markers_of_a_missing_number_are_categories(files):
    given = files("player,team,area,made,n|A,NA,NA,1,4|B,EU,none,2,5|C,EU,EU,3,7|D,NA,NA,1,9")
    season = given.season("--group area")
    assert season.groups.tolist() == ["NA", "none", "EU", "NA"]
    assert season.teams.tolist() == ["NA", "EU", "EU", "NA"]
    assert given.season("--covariate area").covariate_names == (
        "area: EU",
        "area: NA",
        "area: none",
    )


def test_a_blank_category_and_a_missing_number_are_still_missing(files):
    given = files("player,area,height,made,n|A,NA,180,1,4|B,,NA,2,5|C,EU,175,3,7|D,EU,170,1,9")
    assert "line 3: the group area is missing" in given.refusal("--group area")
    assert "line 3: the covariate height is missing" in given.refusal("--covariate height")
    assert given.records("--where area!=") == "A 1/4, C 3/7, D 1/9"


def test_none_is_an_outcome_and_na_a_country(files):
    log = files("player,harm|A,none|A,major|A,minor|B,none|B,major")
    assert log.records("--column successes=harm --success major") == "A 1/3, B 1/2"
    assert log.records("--column successes=harm --success none") == "A 1/3, B 1/2"
    rows = "|".join(f"{code},{week},1,4" for code in ("NA", "ZA", "BW") for week in (1, 2))
    assert files(f"name,week,made,n|{rows}").records() == "NA 2/8, ZA 2/8, BW 2/8"


def test_full_width_digits_are_digits_but_not_within_a_name(files):
    given = files(
        "name,season,# of Deaths,# of Cases|第１病院,２０３１,３,１，２５０|第２病院,2031,12,９０"
    )
    assert given.records() == "第１病院 3/1250, 第２病院 12/90"


@pytest.mark.parametrize(
    "days",
    [
        ("2031-04-28", "2031-12-02"),
        ("2031/4/28", "2031/12/2"),
        ("20310428", "20311202"),
        ("28.04.2031", "02.12.2031"),
        ("4/28/31", "12/2/31"),
        ("28-Apr-31", "2-Dec-31"),
        ('"April 28, 2031"', '"December 2, 2031"'),
        ("28th April 2031", "2nd December 2031"),
        ("Mon 28 Apr 2031 19:30", "Tue 2 Dec 2031 08:00"),
    ],
)
def test_ordinary_dates_are_the_days_that_they_name(files, days):
    given = files(
        "player,date,made,n|" + "|".join(f"{p},{d},1,4" for p in "AB" for d in days[::-1])
    )
    trials = [given.season(f"--through 2031-12-0{day}").current().trials[0] for day in (1, 2)]
    assert trials == [4, 8]


@pytest.mark.parametrize(
    ("other", "cell", "first"),
    [("2", "", "--blanks zero"), ("2", "NA", "--bad-rows drop"), ("0", "", "--bad-rows drop")],
)
def test_a_blank_is_first_taken_for_zero_only_if_zeros_are_not_written(files, other, cell, first):
    assert files(f"player,made,n|A,1,4|B,{other},5|C,{cell},7|D,3,9").ways_out()[0] == first
