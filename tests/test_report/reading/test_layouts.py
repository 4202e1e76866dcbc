"""Every layout becomes the same season."""

from pathlib import Path

import numpy as np
import pytest

from report.errors import UserError
from report.reading.season import Failure, Reason

# Per player, made and tried in each of four periods.
PLAY = {
    "Ann O'Dea": [(1, 2), (2, 3), (1, 1), (0, 3)],
    "Zoë Fox": [(0, 1), (1, 3), (2, 2), (1, 3)],
    "Kim Lee": [(2, 2), (0, 1), (0, 0), (0, 0)],
    "Late Comer": [(0, 0), (0, 0), (1, 2), (1, 1)],
}
FIRST = "player,made,attempts\nAnn O'Dea,3,5\nZoë Fox,1,4\nKim Lee,2,3\n"


def by_period(header, labels, separator=","):
    rows = [
        [player, label, made, tried]
        for player, play in PLAY.items()
        for label, (made, tried) in reversed(list(zip(labels, play, strict=True)))
    ]
    lines = [["player", header, "made", "attempts"], *rows]
    return "".join(separator.join(map(str, line)) + "\n" for line in lines)


def assert_expected(seasons, absent=Reason.NO_TRIALS):
    (season,) = seasons
    assert not isinstance(season, Failure), season
    assert list(season.players) == ["Ann O'Dea", "Zoë Fox", "Kim Lee"]
    assert (list(season.successes), list(season.trials)) == ([3, 1, 2], [5, 4, 3])
    np.testing.assert_allclose(season.test_rate, [0.25, 0.6, np.nan])
    left_out = {each.reason: each.items for each in season.omissions if not each.file}
    assert left_out == {absent: ["Late Comer"], Reason.NO_TEST: ["Kim Lee"]}
    return season


@pytest.mark.parametrize(
    "second",
    [
        "Player,X\nLate Comer,.5\nZoë Fox,0.6\nAnn O'Dea,0.25\n",
        "name;pct\nZOE\u0308  FOX;60%\nAnn\u00a0O’Dea;25,0%\nKim Lee;NA\nLate Comer;0%\n",
        "player,made,n\nZoë Fox,3,5\nAnn O'Dea,1,4\nLate Comer,2,3\nKim Lee,0,0\n",
        "player,made,test_rate\nZoë Fox,1,.6\nAnn O'Dea,3,.25\nLate Comer,0,1\n",
    ],
)
def test_two_files_are_matched_by_player(read, second):
    Path("test.csv").write_text(second, encoding="utf-8")
    assert_expected(read(FIRST, test="test.csv"), Reason.NO_RECORD)


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("Martin Ødegaard", "Odegaard Martin"),
        ("Łukasz Đurić", "Lukasz Duric"),
        ("Þór Sæmundsson", "Thor Saemundsson"),
        ("İlkay Yıldız", "Ilkay Yildiz"),
        ("Pascal Groß", "Pascal Gross"),
        ("Kaʻimi O´Dea", "Ka'imi O'Dea"),
    ],
)
def test_a_name_matches_its_plain_letters(files, name, plain):
    given = files(f"player,made,n|{name},1,4|Jo Li,2,5", f"player,rate|Jo Li,.5|{plain},.3")
    assert given.season().test_rate.tolist() == [0.3, 0.5]


def test_two_files_with_nobody_in_common(read):
    Path("test.csv").write_text("player,rate\nA,.1\nB,.2\n")
    (failure,) = read(FIRST, test="test.csv")
    assert "none of its players" in failure.message


def test_both_halves_in_a_row(read):
    text = "player,H,AB,Second half H,Second half AB\n"
    text += "Ann O'Dea,3,5,1,4\nZoë Fox,1,4,3,5\nKim Lee,2,3,,\nLate Comer,0,0,2,3\n"
    assert list(assert_expected(read(text)).test_trials) == [4, 5, 0]


@pytest.mark.parametrize(
    ("header", "labels", "split"),
    [
        ("week", [8, 9, 10, 11], "9"),
        ("week", ["Week 8", "Week 9", "Week 10", "Week 11"], "week 9"),
        ("month", ["April", "May", "Jun", "Sept"], "5"),
        ("month", ["Nov", "Dec", "Jan", "Feb"], "December"),
        ("month", [12, 1, 2, 3], "Jan"),
        ("month", ["2023-11", "2023-12", "2024-01", "2024-02"], "2023-12"),
        ("date", ["2024-04-30", "2024-05-31", "2024-06-01", "2024-10-02"], "May"),
        ("date", ["2023-12-30", "2024-01-02", "2024-01-03", "2024-02-02"], "01-02"),
        ("date", ["30/04/2024", "02/05/2024", "01/06/2024", "02/10/2024"], "2024-05-15"),
        ("date", ["4/30/24", "5/2/24", "6/1/24", "10/2/24"], "5/2/24"),
        ("date", ["03.04.2024", "02.05.2024", "01.06.2024", "02.10.2024"], "2 May 2024"),
        ("date", ["Apr 3, 2024", "2-May-24", "Sat 1 June 2024", "20241002"], "2024-05"),
        ("date", [f"2024-05-0{day}T23:30:00Z" for day in (1, 2, 3, 4)], "2024-05-02"),
    ],
)
def test_periods_are_cut_in_time_order(read, header, labels, split):
    text = by_period(header, labels, ";")
    assert assert_expected(read(text)).cut.at_middle
    assert not assert_expected(read(text, split=split)).cut.at_middle


@pytest.mark.parametrize(
    "labels", [(1, 2), ("first", "second"), ("1st half", "2nd half"), ("H1", "H2")]
)
def test_a_row_per_half(read, labels):
    text = "player,half,made,n\nAnn O'Dea,{1},1,4\nAnn O'Dea,{0},3,5\nZoë Fox,{0},1,4\n"
    text += "Zoë Fox,{1},3,5\nZoë Fox,Total,4,9\nKim Lee,{0},2,3\nLate Comer,{1},2,3\n"
    assert_expected(read(text.format(*labels)))


@pytest.mark.parametrize("words", [("0", "1"), ("FALSE", "TRUE"), ("missed", "made")])
def test_a_row_per_attempt(read, words):
    rows = [
        f"{player},{week},{words[attempt < made]}\n"
        for player, play in PLAY.items()
        for week, (made, tried) in enumerate(play, 1)
        for attempt in range(tried)
    ]
    assert_expected(read("kicker,week,fg_made\n" + "".join(rows)))
    (failure,) = read("kicker,week,fg_made\n" + "".join(rows) + "Kim Lee,2,3\n")
    assert "must be 0 or 1" in failure.message


def test_open_dates_are_not_guessed(read):
    text = by_period("date", ["04/01/2024", "03/02/2024", "02/03/2024", "01/04/2024"])
    with pytest.raises(UserError, match=r"(?s)--dates dmy.*--dates mdy"):
        read(text)
    assert_expected(read(text, dates="dmy"))


def test_a_first_half_alone_is_a_forecast(read):
    for seasons in (read(FIRST), read(by_period("week", [1, 2, 3, 4]), split="4")):
        assert seasons[0].test_rate is None


@pytest.mark.parametrize(
    ("split", "cause"), [("0", "comes before the first week"), ("June", "is not a week")]
)
def test_a_split_that_does_not_fit(read, split, cause):
    (failure,) = read(by_period("week", [1, 2, 3, 4]), split=split)
    assert cause in failure.message


def test_min_trials_applies_to_each_half(read):
    text = "player,made,n,test_made,test_n\na,1,9,1,20\nb,1,10,1,9\nc,1,10,1,10\n"
    (season,) = read(text, min_trials=10)
    assert (list(season.players), season.scored) == (["b", "c"], 1)


def test_min_trials_spares_a_second_half_of_rates_alone(read):
    (season,) = read("player,made,n,test_rate\na,1,10,.2\nb,2,10,.3\n", min_trials=10)
    assert season.test_rate.tolist() == [0.2, 0.3]


def test_spaces_and_marks_round_a_name_make_no_other_player(files):
    assert files("player,made|Ivy,1| Ivy ,0|Ivy*,1|Jo,0|Jo,1").records() == "Ivy 2/3, Jo 1/2"


def test_a_bad_season_spares_the_others(read):
    text = "year,player,made,n\n2020,a,1,4\n2020,b,9,4\n2019,a,1,4\n2019.0,b,2,4\n"
    good, bad = read(text)
    assert (good.name, list(good.successes)) == ("2019", [1, 2])
    assert str(bad).startswith("Season 2020: data.csv, line 3")
    assert [season.name for season in read(text, season="2019")] == ["2019"]
    with pytest.raises(UserError, match="no season '2021'"):
        read(text, season="2021")


def test_covariates_come_from_the_first_half_alone(read):
    text = "player,half,made,n,yards,side\na,1,1,4,30,L\na,2,1,4,99,R\nb,1,1,2,40,R\nb,2,0,2,99,R\n"
    (season,) = read(text, covariate=["yards", "side"])
    assert season.covariates.tolist() == [[30, 1, 0], [40, 0, 1]]
    with pytest.raises(UserError, match="no covariate"):
        read("player,made,n,test_rate\na,1,2,.5\nb,1,2,.5\n", covariate="test_rate")


def test_an_events_name_is_not_taken_for_the_players(read):
    text = "player,name,half,made,n\na,Open,1,1,4\na,Cup,2,1,4\nb,Open,1,1,2\nb,Cup,2,0,2\n"
    assert list(read(text)[0].names) == ["a", "b"]
    assert list(read("name,golfer,made,n\nOpen,a,1,4\nOpen,b,1,2\n")[0].names) == ["a", "b"]


def test_a_held_out_column_with_no_role_is_still_no_covariate(read):
    text = "player,made,n,test_made,test_n,test_rate\na,1,2,1,2,.5\nb,1,2,0,2,0\n"
    with pytest.raises(UserError, match="holds test_rate, so is no covariate"):
        read(text, covariate="test_rate")


def test_split_is_refused_for_the_right_reason_when_the_halves_are_apart(read):
    with pytest.raises(UserError, match="already apart"):
        read("player,made,n,test_rate\na,1,2,.5\nb,1,2,0\n", split="9")


def test_rows_dropped_from_next_years_file_are_counted(read):
    Path("test.csv").write_text("year,player,rate\n2020,a,.5\n2020,b,.4\n2020,Average,.45\n")
    (season,) = read("year,player,made,n\n2019,a,1,2\n2019,b,1,3\n", test="test.csv")
    assert [(each.file, each.items) for each in season.omissions] == [("test.csv", ["4 (Average)"])]
