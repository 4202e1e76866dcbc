"""A row is dropped, or merged with another, only on proof, and advice is never invented."""

import gzip
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import write_csv

from report.reading import read_input
from report.reading.table import LIMITS
from report.settings import Settings

SQUAD = "Ivy,31,90|Jo,58,140|Kit,77,210|Lu,12,45|Mo,142,365"
READ = "Ivy 31/90, Jo 58/140, Kit 77/210, Lu 12/45, Mo 142/365"
HEAD = "player,made,attempts|"
TWO = "Ivy 3/9, Jo 4/8"

READ_RIGHT = {
    "a surname, with the league's numbers": (
        HEAD + SQUAD + "|Sam League,64,170",
        READ + ", Sam League 64/170",
    ),
    "a large ward called All": (HEAD + SQUAD + "|All Souls,9,990", READ + ", All Souls 9/990"),
    "an id of its own": (
        "player_id,name,H,AB|k1,Ivy,3,9|k2,Overall,4,8",
        "Ivy 3/9, Overall 4/8",
    ),
    "a site's placeholder is no id": (
        "player_id,name,H,AB|k1,Ivy,3,9|k2,Jo,4,8|-9999,League Average,3,8",
        TWO,
    ),
    "all of the heading": ("Ward,deaths,cases|Ivy,3,9|Jo,4,8|All Wards,20,90", TWO),
    "a spreadsheet's mean": (HEAD + "Ivy,3,9|Jo,4,8|Mean,3.5,8.5", TWO),
    "a team and Opp": (HEAD + SQUAD + "|Team,320,850|Opp,290,810", READ),
    "an id under any name": (
        "Clinic Name,Clinic ID,deaths,cases|Ivy,07,3,9|Ivy,21,1,5|Jo,09,4,8",
        "Ivy 3/9, Ivy 1/5, Jo 4/8",
    ),
    "an id beside names": (
        "Ward,Provider ID,deaths,cases|Ivy,07,3,9|Ivy,21,1,5|Jo,09,4,8",
        "Ivy 3/9, Ivy 1/5, Jo 4/8",
    ),
    "capitals are no league": (HEAD + "JOE AVERAGE,3,9|JO LI,4,8", "JOE AVERAGE 3/9, JO LI 4/8"),
    "a row's id is not the player's": (
        "shot_id,player,made|1,Ivy,1|2,Ivy,0|3,Jo,1",
        "Ivy 1/2, Jo 1/1",
    ),
    "one slug, two births": (
        "Player,Born,made,n|Ivo\\Ivo,1988,3,9|Ivo\\Ivo,2002,1,5|Jo\\Jo,1990,4,8|Al\\Al,1990,1,2",
        "Ivo 3/9, Ivo 1/5, Jo 4/8, Al 1/2",
    ),
    "wins and losses": ("Club,Won,Lost|Ivy,3,6|Jo,4,4", TWO),
    "no draws to ask about": ("Club,W,D,L|Ivy,3,0,6|Jo,4,0,4", TWO),
    "wins beside another statistic": ("Goalie,W,L,SV,SA|Ivy,1,1,3,9|Jo,2,0,4,8", TWO),
    "half a win": ("player,successes,trials|Ivy,3.5,9|Jo,4,8", "Ivy 4/9, Jo 4/8"),
    "rates that were cut short": (
        "player,n,rate|Ivy,3,.666|Jo,6,.166|Kit,9,.888",
        "Ivy 2/3, Jo 1/6, Kit 8/9",
    ),
    "a trade to another league": (
        "player_id,Tm,Lg,H,AB|Ivy,A,AL,1,4|Ivy,B,NL,2,5|Jo,A,AL,1,4|Jo,B,NL,3,4",
        TWO,
    ),
    "teams beside their league": ("lg,team,W,L|N,Ivy,3,6|N,Jo,4,4", TWO),
    "a player with nearly the others' trials": (
        HEAD + SQUAD + "|Al,500,853",
        READ + ", Al 500/853",
    ),
    "one month that equals the others": (
        "player,month,made,n|Ivy,4,1,5|Ivy,5,6,14|Ivy,6,2,4|Ivy,7,3,5"
        "|Jo,4,1,7|Jo,5,1,3|Jo,6,1,4|Jo,7,1,2",
        "Ivy 12/28, Jo 4/16",
    ),
    "a T beside no wins": ("player,FT,FTA,T|Ivy,3,9,1|Jo,4,8,2", TWO),
    "two games in a week": (
        "player,week,game,made,n|Ivy,1,a,1,4|Ivy,1,b,2,5|Jo,1,a,4,8",
        TWO,
    ),
    **{
        f"a log by {heading}": (f"{heading},player,made,n|1,Ivy,2,5|2,Ivy,1,4|2,Jo,4,8", TWO)
        for heading in ("Game", "Round", "Match", "Day", "GW", "Opponent")
    },
}


@pytest.mark.parametrize("kind", READ_RIGHT)
def test_read_with_no_option(files, kind):
    text, expected = READ_RIGHT[kind]
    assert files(text).records() == expected


ASKED = {
    "a blank beside marks": (
        "player,made|Ivy,1|Ivy,|Ivy,|Jo,|Jo,1",
        "an outcome or no attempt",
        "Ivy 1/3, Jo 1/2",
    ),
    "one name, two ages": (
        "Player,Age,Tm,made,n|Ivo\\Ivo,36,A,3,9|Ivo\\Ivo,22,B,1,5|Jo\\Jo,30,A,4,8|Al\\Al,30,A,1,2",
        "a different Age",
        "Ivo 3/9, Ivo 1/5, Jo 4/8, Al 1/2",
    ),
    "a team that is more than its players": (
        HEAD + "Opp,290,810|" + SQUAD + "|Team,330,880",
        "'Opp' could be a total",
        READ,
    ),
    "subtotals out of place": (
        HEAD + "Ivy,3,9|East Total,3,9|West Total,4,8|Jo,4,8",
        "could be a total",
        TWO,
    ),
    "births that differ for everyone": (
        "name,week,Born,made,n|Ivy,1,1990,3,9|Ivy,2,2001,4,8",
        "a different Born",
        "Ivy 3/9, Ivy 4/8",
    ),
    "totals after each half": (
        "player,half,made,n|" + "|".join(f"{p},1,3,9|{p},2,7,19" for p in "ABCDE"),
        "running totals",
        ", ".join(f"{p} 7/19" for p in "ABCDE"),
    ),
    "shirt numbers": (
        "team,week,player_id,made,n|A,1,4,3,9|B,1,4,4,8",
        "two teams at once",
        "4 3/9, 4 4/8",
    ),
    "running totals of two players": (
        "player,month,made,n|Ivy,Apr,1,3|Ivy,May,2,6|Ivy,Jun,3,9|Jo,Apr,1,2|Jo,May,3,5|Jo,Jun,4,8",
        "running totals",
        TWO,
    ),
    "a sum with an id": (
        "player_id,name,made,n|"
        + "|".join(f"{n},{row}" for n, row in enumerate([*SQUAD.split("|"), "Total,320,850"])),
        "'Total'",
        READ,
    ),
    "outcomes under an unknown heading": (
        "row,shop,sold|1,5,1|2,5,0|3,8,1|4,8,1",
        "no column holds",
        "5 1/2, 8 2/2",
    ),
}


@pytest.mark.parametrize("kind", ASKED)
def test_asked_with_options_that_settle_it(follow_hints, kind):
    text, cause, expected = ASKED[kind]
    follow_hints(text, None, cause, expected)


def test_what_a_draw_is_worth_is_asked(files):
    given = files("Club,W,D,L|Ivy,3,3,6|Jo,4,0,4")
    seasons = [given.season(way) for way in given.ways_out()]
    assert [(s.successes[0], s.trials[0]) for s in seasons] == [(4.5, 12), (3, 9), (3, 12)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (HEAD + SQUAD + "|Ace,95,80|Bo,101,82", ""),
        (HEAD + SQUAD + "|Ace,95,80|Bo,101,82", "--bad-rows drop"),
        (
            "player,PTS,G|Ace,95,80|Bo,101,82|" + "|".join(f"P{n},9,80" for n in range(300)),
            "--column successes=PTS --column trials=G",
        ),
        ("player,n,rate|Ivy,110,.250|Jo,88,.320|Kit,100,.250|Lu,50,.300|Mo,20,.300", ""),
    ],
)
def test_what_is_no_proportion_is_pointed_to_the_other_roles(files, text, options):
    message = files(text).refusal(options)
    assert "events and exposure" in message
    assert "--bad-rows" not in message


@pytest.mark.parametrize(
    "text",
    [
        "trial,start,end,sick,all|A,1990,1995,3,900|B,1992,1999,8,700",
        "Town,n,d|Ayr,3,900|Ely,8,700",
        "Bowler,Balls,Out,4,5|Ivy,520,16,5,2|Jo,410,10,2,0",
    ],
)
def test_with_no_evidence_the_columns_are_shown_and_no_pair_is_offered(files, text):
    message = files(text).refusal()
    assert "(numbers: " in message
    assert "--column successes=HEADER" in message
    assert "Settle it" not in message
    assert "Add " not in message


def test_games_are_no_goals(files):
    assert "no column holds successes" in files("Player,G,Shots|Ivy,3,9|Jo,4,8").refusal()


def test_counts_with_no_player_are_not_dropped_in_numbers(files):
    given = files(HEAD + SQUAD + "|,3,9|,4,8|,1,7")
    assert "line 7: no player is named under player (3 such rows" in given.refusal()
    assert given.records("--bad-rows drop") == READ


def test_a_season_of_two_years_with_no_break_may_start_in_any_month(files):
    rows = (f"2030-31,{p},{month},1,4" for p in "AB" for month in range(1, 13))
    given = files("|".join(["season,player,month,made,n", *rows]))
    assert "could start with" in given.refusal()
    assert given.season("--order 7").cut.first == ("7", "12")


def test_headings_that_come_again_pair_with_their_own_kind(files):
    given = files("Player,Cmp,Att,Cmp,Att,Cmp,Att|Ivy,8,10,5,6,3,4|Jo,15,20,9,10,6,10")
    assert [given.season(way).trials[0] for way in given.ways_out()] == [10, 6, 4]


def test_years_with_no_heading_can_be_named(files):
    given = files(",team,made,n|2030,Ivy,3,9|2030,Jo,4,8|2031,Ivy,1,2|2031,Jo,1,3")
    way = given.ways_out("--column player=team")[0]
    assert given.records(f"--column player=team {way}") == TWO + " | Ivy 1/2, Jo 1/3"


def test_a_slip_among_years_is_no_season(files):
    rows = "|".join(f"{year},{who},1,4" for year in (2030, 2031) for who in "ABC")
    assert (
        "line 8: season is 'about 2031'"
        in files(f"season,player,made,n|{rows}|about 2031,D,1,4").refusal()
    )


def test_no_way_out_is_offered_that_the_data_rules_out(files):
    shirts = "team,week,player_id,made,n|A,1,4,3,9|B,1,4,4,8|A,2,4,1,5|B,2,4,1,7"
    assert files(shirts).ways_out() == ["--repeats separate"]
    averages = "player,G,FT,FTA|A,10,7.4,20|B,10,3.1,9|C,10,4,9|D,10,5,9|E,10,6,9"
    assert files(averages).ways_out() == ["--per-game G"]


def test_the_highest_stint_gives_the_team(files):
    season = files("playerID,stint,teamID,H,AB|i,2,NEW,1,4|i,1,OLD,2,5|j,1,OLD,4,8").season()
    assert season.teams.tolist() == ["NEW", "OLD"]


def test_a_year_may_come_first_in_two_digits(files):
    rows = "|".join(f"{p},{day},1,4" for p in "AB" for day in ("23-09-02", "23-04-28", "23-06-15"))
    assert files("player,date,made,n|" + rows).season().cut.first == ("23-04-28", "23-06-15")


def test_row_numbers_headed_x_are_no_rate(files):
    given = files("player,made,n|Ivy,3,9|Jo,4,8", "X,player,made,n|1,Ivy,1,2|2,Jo,1,4")
    assert given.season().test_rate.tolist() == [0.5, 0.25]
    assert (
        "no column holds"
        in files("player,made,n|Ivy,3,9|Jo,4,8", "X,player,age|1,Ivy,30|2,Jo,31").refusal()
    )


FRAME = pd.DataFrame({"player": ["Ivy", "Jo"] * 2, "made": [3, 4, 1, 1], "n": [9, 8, 2, 3]})


def test_periods_of_pandas_are_years_in_parquet_and_in_a_frame(files):
    frame = FRAME.assign(season=pd.PeriodIndex(["2031", "2031", "2033", "2033"], freq="Y"))
    frame.to_parquet("data.parquet")
    given = read_input(Settings(data="data"), frames={"data": frame.set_index("player")})
    for read in (files(None, name="data.parquet").read(), given):
        assert [(s.name, s.time, s.trials.sum()) for s in read.seasons] == [
            ("2031", 2031, 17),
            ("2033", 2033, 5),
        ]
    assert given.paths == {}


def test_a_suffix_in_capitals(files):
    Path("A.CSV.GZ").write_bytes(gzip.compress(FRAME.head(2).to_csv(index=False).encode()))
    assert files(None, name="A.CSV.GZ").records() == TWO


def save_workbook(**cells):
    book = openpyxl.Workbook()
    for row in (["player", "made", "n"], ["Ivy", 3, 9], ["Jo", 4, 8]):
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save("data.xlsx")


@pytest.mark.parametrize("place", ["XFD9000", "B1000000", "XFD2"])
def test_a_stray_cell_does_not_make_a_sheet_large(files, monkeypatch, place):
    monkeypatch.setitem(LIMITS, "cells in a sheet", 100)
    save_workbook(**{place: "x"})
    given = files(None, name="data.xlsx")
    assert given.records() == TWO
    assert place in given.read().notes[0]


def test_a_workbook_is_measured_before_it_is_loaded(files, monkeypatch):
    save_workbook()
    with zipfile.ZipFile("data.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", " " * 200_000)
    monkeypatch.setitem(LIMITS, "bytes", 100_000)
    assert "bytes, and the limit is 100,000" in files(None, name="data.xlsx").refusal()


def test_a_formula_with_no_saved_value_is_named(files):
    save_workbook(B3="=2+2")
    assert (
        "line 3: made is a formula with no saved value" in files(None, name="data.xlsx").refusal()
    )
    save_workbook(D1="share", D2="=B2/C2")
    assert files(None, name="data.xlsx").records() == TWO


ODD_NAMES = [
    *("Total Fitness", "Mean", "Opp", "Min", "Max", "Median", "All Saints", "Sam League"),
    *("Al Average", "Opp High School", "Team Sky", "Sum Ting", "Tour Guide", "Na", "Ida Total"),
]


@pytest.mark.parametrize("seed", range(25))
def test_odd_names_in_any_order_keep_every_count(files, seed):
    random = np.random.default_rng(seed)
    names = [
        *random.choice(ODD_NAMES, 5, replace=False),
        *(f"P{n}" for n in range(random.integers(9))),
    ]
    weeks = range(random.integers(1, 4))
    tried = random.integers(1, random.choice([8, 60, 600]), (len(names), len(weeks)))
    made = random.binomial(tried, 0.4)
    rows = [
        [name, w + 1, made[at, w], tried[at, w]] for at, name in enumerate(names) for w in weeks
    ]
    write_csv("data.csv", "player,week,made,n", [rows[at] for at in random.permutation(len(rows))])
    season = files(None).season().current()
    read = zip(season.names, season.successes, season.trials, strict=True)
    assert sorted(read) == sorted(zip(names, made.sum(1), tried.sum(1), strict=True))
