"""Each guess is checked: the file is read right, or refused with options that settle it."""

import numpy as np
import pytest

SQUAD = "Ivy Kerr,31,90|Jo Adeyemi,58,140|Kit Moss,77,210|Lu Chen,12,45|Max Roth,140,365"
READ = "Ivy Kerr 31/90, Jo Adeyemi 58/140, Kit Moss 77/210, Lu Chen 12/45, Max Roth 140/365"
HEAD = "player,made,attempts|"
TWO = "Player,FT,FTA|Ivy,60,80|Jo,45,90"
TWO_READ = "Ivy 60/80, Jo 45/90"


def each(row, *values):
    """The rows of Ivy and then of Jo."""
    return "|".join(row.format(p, *np.atleast_1d(v)) for p in ("Ivy", "Jo") for v in values)


READ_RIGHT = {
    # Summaries
    "a total at the top": (HEAD + "Otters,318,850|" + SQUAD, READ),
    "a total in the middle": (HEAD + SQUAD.replace("Kit", "Otters,318,850|Kit"), READ),
    "a team and its opponents": (HEAD + SQUAD + "|Team,318,850|Opponents,301,800", READ),
    "a named team and its opponents": (HEAD + SQUAD + "|Otters,318,850|Opp. side,301,800", READ),
    "an average by label and numbers": (HEAD + "Ohio average,64,170|" + SQUAD, READ),
    "a tour's average": (HEAD + SQUAD + "|LPGA Tour Average,90,300", READ),
    "a word in a name": (HEAD + SQUAD + "|Ed Tour,64,170", READ + ", Ed Tour 64/170"),
    "subtotals below": (
        HEAD + SQUAD.replace("Kit", "East,89,230|Kit") + "|West,229,620|Both,318,850",
        READ,
    ),
    "subtotals above": (HEAD + "East,89,230|" + SQUAD.replace("Kit", "West,229,620|Kit"), READ),
    "a team's row among its players": (
        "player,team,made,n|Ivy,Elks,3,9|Elks,Elks,5,14|Jo,Elks,2,5|Kit,Owls,1,4",
        "Ivy 3/9, Jo 2/5, Kit 1/4",
    ),
    "a real Average": (HEAD + SQUAD + "|Al Average,5,60", READ + ", Al Average 5/60"),
    "a small sum by chance": (
        HEAD + "A,0,2|B,1,1|C,1,3|D,1,1|E,3,7",
        "A 0/2, B 1/1, C 1/3, D 1/1, E 3/7",
    ),
    "a sum of 23 by chance": (
        HEAD + "A,2,5|B,3,6|C,2,4|D,4,8|E,11,23",
        "A 2/5, B 3/6, C 2/4, D 4/8, E 11/23",
    ),
    # A player's total
    "a total with a blank team": (
        "player,team,H,AB|Ivy,A,1,2|Ivy,B,0,1|Ivy,,1,3|Jo,A,4,9",
        "Ivy 1/3, Jo 4/9",
    ),
    "a total under a league's name": (
        "player_id,team,H,AB|i,A,3,11|i,MLB,7,25|i,B,4,14|j,A,4,9|k,B,1,2",
        "i 7/25, j 4/9, k 1/2",
    ),
    "a total under his last team": (
        "player_id,team,H,AB|i,A,30,110|i,B,40,140|i,B,70,250|j,A,4,9|k,B,1,2",
        "i 70/250, j 4/9, k 1/2",
    ),
    "a total among splits": (
        "player_id,venue,H,AB|i,home,1,2|i,away,1,3|i,all,2,5|j,home,4,9",
        "i 2/5, j 4/9",
    ),
    "a row for all situations": (
        "player_id,situation,goals,shots|i,all,5,40|i,5on5,3,31|j,all,2,9|j,5on5,2,8",
        "i 5/40, j 2/9",
    ),
    "a total for each league too": (
        "player,Tm,H,AB|Ivy,TOT,9,30|Ivy,TOT,6,20|Ivy,A,2,9|Ivy,B,4,11|Ivy,C,3,10|Jo,A,4,9",
        "Ivy 9/30, Jo 4/9",
    ),
    "stints that sum by chance": (
        "playerID,teamID,H,AB|i,A,1,3|i,B,0,1|i,C,1,4|j,C,4,9",
        "i 2/8, j 4/9",
    ),
    "Tottenham is a team": (
        "player_id,team,goals,shots|i,TOT,5,20|j,TOT,3,20|k,TOT,4,30|k,CHE,2,9",
        "i 5/20, j 3/20, k 6/39",
    ),
    "week 0 is the season": (
        "player,week,made,n|" + each("{},{},{},{}", (0, 5, 12), (1, 2, 5), (2, 3, 7)),
        "Ivy 5/12, Jo 5/12",
    ),
    # Identity
    "missing ids": (
        "player_id,name,team,H,AB|7,Ivy,A,1,4|NA,Jo,A,2,5|NA,Kit,B,3,6|,Lu,B,4,7",
        "Ivy 1/4, Jo 2/5, Kit 3/6, Lu 4/7",
    ),
    "no id at all": ("player_id,name,H,AB|,Ivy,1,4|,Jo,2,5", "Ivy 1/4, Jo 2/5"),
    "an id for each attempt": (
        "id,name,made|1,Ivy,1|2,Jo,0|3,Ivy,1|4,Jo,1|5,Ivy,0",
        "Ivy 2/3, Jo 1/2",
    ),
    "namesakes under a bare id": (
        "id,player,made|41,Ivy,1|41,Ivy,1|87,Ivy,0|9,Jo,1|5,Kit,0",
        "Ivy 2/2, Ivy 0/1, Jo 1/1, Kit 0/1",
    ),
    "one id, two spellings": (
        "player_id,name,H,AB|1,Mike Kerr,1,4|1,Michael Kerr,1,4|2,Jo Li,2,5",
        "Mike Kerr 2/8, Jo Li 2/5",
    ),
    "a trade between weeks": (
        "kicker,team,week,made|Ivy,A,1,1|Ivy,A,1,0|Ivy,B,2,1|Jo,C,1,1|Jo,C,2,0",
        "Ivy 2/3, Jo 1/2",
    ),
    "a trade within a month": (
        "kicker,team,month,made|Ivy,A,May,1|Ivy,A,June,0|Ivy,B,June,1|Jo,C,May,1",
        "Ivy 2/3, Jo 1/1",
    ),
    "an id that is missing once": (
        "player_id,name,week,made,n|7,Ivy,1,1,4|,Ivy,2,2,4|8,Jo,1,2,5",
        "Ivy 3/8, Jo 2/5",
    ),
    "a class is no season": ("Player,Year,FT,FTA|Ivy,Fr,60,80|Jo,RS-So,45,90", TWO_READ),
    "a last game is no period": ("Player,Date,FT,FTA|Ivy,1/2/24,60,80|Jo,3/4/24,45,90", TWO_READ),
    # Trials
    "taken": ("player,week,made,taken|" + each("{},{},1,3", 1, 2), "Ivy 2/6, Jo 2/6"),
    "attempts that are numbered": (
        "player,attempt,made|" + each("{},{},1", 1, 2, 3),
        "Ivy 3/3, Jo 3/3",
    ),
    "a distance is no trials": ("player,made,yards|" + each("{},1,{}", 30, 41), "Ivy 2/2, Jo 2/2"),
    "too many makes for trials": (
        "player,made,lengde|" + each("{},1,{}", *range(59, 19, -1)),
        "Ivy 40/40, Jo 40/40",
    ),
    # Tables
    "two leagues": ("East|Player,FT,FTA|Ivy,60,80||West|Player,FT,FTA|Jo,45,90", TWO_READ),
    "labels written once": (
        "Player,Month,Made,Att|Ivy,Apr,3,9|,May,2,9|Jo,Apr,4,8|,May,1,8",
        "Ivy 5/18, Jo 5/16",
    ),
}


@pytest.mark.parametrize("kind", READ_RIGHT)
def test_clear_evidence_needs_no_option(files, kind):
    text, expected = READ_RIGHT[kind]
    assert files(text).records() == expected


CUP = [("League", 1), ("League", 2), ("League", 3), ("League", 4), ("Cup", 1)]
# The file, any second half, part of the cause, and what the first way out then reads.
ASKED = {
    "an average or a player": (HEAD + SQUAD + "|Al Average,64,170", None, "an average", READ),
    "a middling sum": (
        HEAD + "A,3,9|B,4,11|C,5,12|D,12,32",
        None,
        "'D' is the sum",
        "A 3/9, B 4/11, C 5/12",
    ),
    "a rival's total": (HEAD + SQUAD + "|Otters,318,850|Visitors,301,800", None, "a total", READ),
    "a total that is not the sum": (
        "player,Tm,H,AB|Ivy,2TM,9,31|Ivy,A,2,9|Ivy,B,7,21|Jo,A,4,9",
        None,
        "lines 2 and 3",
        "Ivy 9/30, Jo 4/9",
    ),
    "one name twice": (
        HEAD + "Ivy,1,4|Jo,2,5|Ivy,3,6",
        None,
        "lines 2 and 4",
        "Ivy 1/4, Jo 2/5, Ivy 3/6",
    ),
    "one name, two first names": (
        "surname,given,made,n|Li,Ivy,1,4|Li,Jo,2,5|A,Al,1,2|B,Bo,1,2|C,Cy,1,2",
        None,
        "both have 'Li'",
        "Li Ivy 1/4, Li Jo 2/5, A Al 1/2, B Bo 1/2, C Cy 1/2",
    ),
    "one name, two statistics": (
        "player,kind,made,n|Ivy,FT,1,4|Ivy,FG,2,9|Jo,FT,2,5|Jo,FG,3,8",
        None,
        "both have 'Ivy'",
        "Ivy 1/4, Jo 2/5",
    ),
    "two teams in one week": (
        "team,week,kicker,made|A,1,Li,1|B,1,Li,0|A,2,Li,1|B,2,Li,0|C,1,Jo,1",
        None,
        "two teams at once",
        "Li 2/2, Li 0/2, Jo 1/1",
    ),
    "two teams by turns": (
        "team,date,kicker,made|"
        + "|".join(f"{'AB'[d % 2]},2024-05-1{d},Li,{d % 2}" for d in range(6)),
        None,
        "two teams",
        "Li 0/3, Li 3/3",
    ),
    "two teams in a week that could be a trade": (
        "team,week,kicker,made|A,1,Li,1|A,2,Li,1|B,2,Li,0|B,3,Li,0",
        None,
        "two teams at once",
        "Li 2/2, Li 0/2",
    ),
    "one id on two teams all season": (
        "team,week,player_id,made|" + "|".join(f"A,{w},9,1|B,{w},9,0" for w in range(1, 5)),
        None,
        "two teams at once",
        "9 4/4, 9 0/4",
    ),
    "months in swapped files": (
        "player,month,made|" + each("{},{},1", "Aug", "Sep"),
        "player,month,made|" + each("{},{},0", "May", "Jun"),
        "comes later",
        "Ivy 2/2, Jo 2/2",
    ),
    "rare successes out of unknown trials": (
        "player_id,made,kicks|" + each("{},{},{}", (1, 14), (0, 12), (0, 15)),
        None,
        "'kicks'",
        "Ivy 1/41, Jo 1/41",
    ),
    "one id, two people": (
        "player_id,name,team,H,AB|0,Ivy Kerr,A,1,4|0,Jo Li,B,2,5",
        None,
        "'0' is both 'Ivy Kerr' and 'Jo Li'",
        "Ivy Kerr 1/4, Jo Li 2/5",
    ),
    "ids that differ between the files": (
        "player_id,name,H,AB|1,Ivy,1,4|2,Jo,2,5",
        "player_id,name,rate|1,Jo,.4|2,Ivy,.25",
        "test.csv",
        "Ivy 1/4, Jo 2/5",
    ),
    "a pasted row": ("player_id,H,AB|i,30,99|j,2,5|i,30,99", None, "copied", "i 60/198, j 2/5"),
    "seasons under an unknown heading": (
        "player_id,Jahr,H,AB|i,2020,1,4|j,2020,2,5|i,2021,3,6|j,2021,4,7",
        None,
        "Jahr holds years",
        "i 1/4, j 2/5 | i 3/6, j 4/7",
    ),
    "years of birth": (
        "Player,Year,FT,FTA|Ivy,1999,60,80|Jo,2002,45,90",
        None,
        "seasons",
        TWO_READ,
    ),
    "trials under an unknown heading": (
        "player,week,made,kicks|" + each("{},{},1,3", 1, 2),
        None,
        "'kicks'",
        "Ivy 2/6, Jo 2/6",
    ),
    "N that counts games": (
        "Player,N,Made,Kicks,Pct|Ivy,70,60,80,75|Jo,71,45,90,50",
        None,
        "out of 'Kicks'",
        TWO_READ,
    ),
    "a rare percentage": (
        "Player,N,Percent|Ivy,6100,0.8|Jo,4900,0.3",
        None,
        "0.8% or 80%",
        "Ivy 49/6100, Jo 15/4900",
    ),
    "two tables": (
        TWO + "||Playoffs|Player,FT,FTA,FT%|Ivy,1,2,50|Jo,1,2,50",
        None,
        "lines 1, 6",
        TWO_READ,
    ),
    "a second table far down": (
        TWO + "|" * 70 + "Player,FG,FGA|Ivy,1,2|Jo,1,2",
        None,
        "2 tables",
        TWO_READ,
    ),
    "two tables with ids": (
        "player_id,FT,FTA|i,7,20|j,8,30||Playoffs|player_id,FT,FTA|i,1,2|j,1,3",
        None,
        "two tables",
        "i 7/20, j 8/30",
    ),
    "a cup's weeks": (
        "kicker,stage,week,made|" + each("{},{},{},1", *CUP),
        None,
        "more than one stage",
        "Ivy 4/4, Jo 4/4",
    ),
    "numbered phases": (
        "kicker,season_type,week,made|" + each("{},{},{},1", (2, 1), (3, 1), (2, 2)),
        None,
        "more than one season_type",
        "Ivy 2/2, Jo 2/2",
    ),
    "weeks that start again": (
        "kicker,week,made|" + each("{},{},1", 1, 2, 3, 4, 1, 2),
        None,
        "playoffs",
        "Ivy 6/6, Jo 6/6",
    ),
    "a quarter": (
        "player,period,game_id,made|" + each("{},{},{},1", (1, 11), (2, 11), (1, 12), (2, 12)),
        None,
        "divides each game",
        "Ivy 4/4, Jo 4/4",
    ),
    "a week and a month": (
        "player,week,month,made|" + each("{},{},{},1", (1, "May"), (6, "June")),
        None,
        "'week', 'month'",
        "Ivy 2/2, Jo 2/2",
    ),
    "another statistic": (TWO, "Player,FG,FGA|Ivy,4,9|Jo,3,9", "only 'FG of FGA'", TWO_READ),
    "both halves": (
        TWO,
        "Player,Half,FT,FTA|Ivy,1,60,80|Ivy,2,5,10|Jo,1,45,90|Jo,2,5,10",
        "are the first half",
        TWO_READ,
    ),
    "a second half from week 1": (
        TWO,
        "Player,week,FT,FTA|" + each("{},{},1,2", 1, 2),
        "week 1",
        TWO_READ,
    ),
    "weeks in both files": (
        "player,week,made|" + each("{},{},1", 1, 2, 3),
        "player,week,made|" + each("{},{},0", 2, 3, 4),
        "comes later",
        "Ivy 3/3, Jo 3/3",
    ),
    "an earlier season": (
        "Player,Season,FT,FTA|Ivy,2023-24,60,80|Jo,2023-24,45,90",
        "Player,Year,FT,FTA|Ivy,2018,4,9|Jo,2018,3,9",
        "2018, comes before",
        TWO_READ,
    ),
    "a namesake with no id in the second half": (
        "player_id,name,H,AB|1,Li,1,4|2,Li,2,5|3,Jo,1,3|4,Kit,1,3",
        "name,rate|Li,.4|Jo,.2|Kit,.3",
        "several players are named 'Li'",
        "Li 1/4, Li 2/5, Jo 1/3, Kit 1/3",
    ),
    "per-game averages": (
        "Player,GP,FT,FTA|Ivy,40,1.5,2|Jo,20,2.25,4.5",
        None,
        "per-game",
        TWO_READ,
    ),
    "a blank count": (TWO + "|Kit,,2", None, "FT is missing", TWO_READ + ", Kit 0/2"),
    "an impossible row": (TWO + "|Kit,3,2", None, "3 successes in 2", TWO_READ),
    "outcomes in words": (
        "player,result|Ivy,Goal|Ivy,Wide|Jo,Saved|Jo,Goal|Jo,Goal",
        None,
        "'Goal', 'Wide', 'Saved'",
        "Ivy 1/2, Jo 2/3",
    ),
    "three statistics in pairs": (
        "Player,FGM-A,FTM-A|Ivy,60-80,1-2|Jo,45-90,0-0",
        None,
        "FTM-A",
        TWO_READ,
    ),
    "unknown headings": (
        "Wer,Treffer,Versuche,Quote|Ivy,60,80,.75|Jo,45,90,.50",
        None,
        "no column",
        TWO_READ,
    ),
    "two columns of text": (
        "shop,town,made,n|Ivy,Ayr,60,80|Jo,Ely,45,90",
        None,
        "players",
        TWO_READ,
    ),
    "a heading for a shell to trip on": (
        "player,$sold!,n,share|Ivy,60,80,.75|Jo,45,90,.50",
        None,
        "no column",
        TWO_READ,
    ),
}


@pytest.mark.parametrize("kind", ASKED)
def test_every_way_out_exists_and_settles_it(follow_hints, kind):
    follow_hints(*ASKED[kind])


MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


@pytest.mark.parametrize(
    ("header", "season", "labels"),
    [
        ("month", "", MONTHS[9:] + MONTHS[:4]),
        ("month", "", MONTHS),
        ("month", "", ["Oct-21", "Nov-21", "Jan-22", "Sep-22"]),
        ("date", "", ["21-Nov", "21-Dec", "22-Jan", "22-Feb"]),
        ("month", "year", ["Apr", "May", "Jul", "Sep"]),
        ("week", "", ["50", "52", "1", "3"]),
        ("week", "", ["17", "18", "Wild Card", "Super Bowl"]),
        ("period", "", ["Q3 2021", "Q4 2021", "Q1 2022", "Q2 2022"]),
    ],
)
def test_time_order_from_evidence(files, header, season, labels):
    text = f"player,{header},made,n,{season}|" + each("{},{},1,2,2021", *labels)
    cut, middle = files(text).season().cut, len(labels) // 2
    assert (cut.first, cut.second) == (
        (labels[0], labels[middle - 1 + len(labels) % 2]),
        (labels[middle + len(labels) % 2], labels[-1]),
    )


@pytest.mark.parametrize(
    ("labels", "starts"),
    [
        (sorted(MONTHS[6:] + MONTHS[1:5]), ["Feb", "Jul"]),
        (MONTHS[6:11] + MONTHS[2:5], ["Jul", "Mar"]),
        (MONTHS[7:] + MONTHS[:7], ["Aug", "Jan"]),
        (["Jan", "Feb", "Mar", "Oct", "Nov", "Dec"], ["Jan", "Oct"]),
    ],
)
def test_two_orders_that_fit_are_asked_about(files, labels, starts):
    given = files("player,period,made,n|" + each("{},{},1,2", *labels))
    ways = [way for way in given.ways_out() if way.startswith("--order")]
    assert [given.season(way).cut.first[0] for way in ways] == starts


def test_a_whole_order_can_be_given(files):
    given = files("player,period,made,n|" + each("{},{},1,2", "early", "late", "middle"))
    assert "--order FIRST,SECOND" in given.refusal()
    assert given.season("--order early,middle,late").cut.second == ("late", "late")


@pytest.mark.parametrize(
    ("header", "regular", "playoffs"), [("type", "REG", "POST"), ("playoffs", "0", "1")]
)
def test_playoff_weeks_never_join_the_others(files, header, regular, playoffs):
    weeks = [(regular, 1, 0), (playoffs, 1, 1), (regular, 2, 0), (playoffs, 2, 1)]
    given = files(f"kicker,{header},week,made|" + each("{},{},{},{}", *weeks))
    assert [given.records(way) for way in given.ways_out()] == [
        "Ivy 0/2, Jo 0/2",
        "Ivy 2/4, Jo 2/4",
        "Ivy 2/4, Jo 2/4",
    ]


def test_a_shot_log_is_cut_by_date_and_not_by_quarter(files):
    shots = [(q, day, made) for day, made in (("2021-11-02", 0), ("2022-02-09", 1)) for q in (1, 2)]
    season = files("player,PERIOD,GAME_DT,made|" + each("{},{},{},{}", *shots)).season()
    assert (list(season.successes), list(season.test_rate)) == ([0, 0], [1, 1])


@pytest.mark.parametrize(
    ("first", "second", "rates"),
    [
        ("ID,Name,N,X|1,Ivy,50,.2|2,Jo,50,.6", "ID,Name,X|1,Jo,.5|2,Ivy,.3", [0.3, 0.5]),
        (
            "Player,N,Pct|Ivy,311,1.29|Jo,290,0.69|Kit,402,1.49",
            "Player,Pct|Ivy,0.8|Jo,0.9|Kit,1",
            [0.008, 0.009, 0.01],
        ),
        ("Player,made,N|Ivy,7,1000|Jo,4,1000", "Player,Pct|Ivy,0.6|Jo,0.5", [0.006, 0.005]),
        ("Player,N,Pct|Ivy,200,37.0|Jo,200,44.0", "Player,Pct|Ivy,.38|Jo,.41", [0.38, 0.41]),
        (
            "player_id,name,H,AB|5,Ivy,1,4|6,Li,1,4",
            "player_id,name,rate|5,Ivy,.5|7,Li,.3",
            [0.5, np.nan],
        ),
        (TWO, "Player,FG,FGA,FT%|Ivy,1,9,70|Jo,2,9,55", [0.7, 0.55]),
        (TWO, "Player,FG,FGA,FT,FTA|Ivy,1,9,7,10|Jo,2,9,1,2", [0.7, 0.5]),
        (TWO, "Player,Tm,FT%|Ivy,TOT,.7|Ivy,A,.1|Ivy,B,.9|Jo,A,.5", [0.7, 0.5]),
        (
            "player_id,name,H,AB|5,Åsa Berg,1,4|6,Jo Li,1,4",
            'name,rate|"Li, Jo",.5|Asa Berg*,.3',
            [0.3, 0.5],
        ),
    ],
)
def test_a_second_half_holds_the_same_players_statistic_and_scale(files, first, second, rates):
    np.testing.assert_allclose(files(first, second).season().test_rate, rates)


def table_of(header, *columns):
    return "|".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


def test_a_season_total_is_no_second_half(files):
    random, names = np.random.default_rng(3), [f"P{n}" for n in range(80)]
    early, late, longer = random.binomial([[200], [200], [400]], 0.4, (3, 80))
    first = table_of("player,made,n", names, early, [200] * 80)
    given = files(first, table_of("player,made,n", names, early + late, [400] * 80))
    yes, no = (given.season(way).test_rate for way in given.ways_out())
    np.testing.assert_allclose([yes, no], [late / 200, (early + late) / 400])
    honest = files(first, table_of("player,made,n", names, longer, [400] * 80)).season()
    np.testing.assert_allclose(honest.test_rate, longer / 400)


def test_season_to_date_rows_are_not_added_up(files):
    weeks = [(week, 2 * week, 3 * week) for week in range(1, 13)]
    given = files("player,week,made,n|" + each("{},{},{},{}", *weeks))
    assert given.records(given.ways_out()[0]) == "Ivy 24/36, Jo 24/36"


def test_all_that_is_bad_is_reported_at_once_with_counts(files):
    rows = [f"{year},P{n},1,4" for year in (2020, 2021) for n in range(200)]
    bad = ["2020,A,5,4", "2020,B,6,4", "2020,C,x,4", "2021,D,7,4", "2022,E,1,4", "2022,F,1,4"]
    given = files("|".join(["season,player,made,n", *rows, *bad]))
    message = given.refusal()
    assert "(2 such rows: lines 402, 403; 3 such rows in the whole file)" in message
    assert "line 404: made is 'x'" in message
    dropped = [o.items for s in given.read("--bad-rows drop").seasons for o in s.omissions]
    assert dropped == [["402 (A)", "403 (B)", "404 (C)"], ["405 (D)"]]


def test_every_question_about_the_header_is_asked_at_once(files):
    message = files("player,week,month,FG,FGA,FT,FTA|Ivy,1,1,1,2,1,2|Jo,1,1,1,2,1,2").refusal()
    assert "--column successes=FT" in message
    assert "--column period=month" in message


def test_rows_are_not_dropped_when_most_are_bad(files):
    assert "--bad-rows" not in files(HEAD + "A,9,4|B,8,4|C,7,4|D,1,4|E,1,4").refusal(
        "--bad-rows drop"
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--sheet Totals", "has no sheets"),
        ("--table 2", "no table 2"),
        ("--order May", "needs a column of periods"),
        ("--where Plyer=Ivy", "Did you mean 'Player'"),
        ("--where Player=Ivey", "Did you mean 'Ivy'"),
        ("--keep-player Zed", "no row is named 'Zed'"),
        ("--running-totals yes", "two times"),
        ("--difficulty FTA", "holds trials"),
        ("--success Goal", "no column holds"),
        ("--column successes=FT --column trials=FT", "two roles"),
    ],
)
def test_an_option_takes_effect_or_is_an_error(files, options, cause):
    assert cause in files(TWO).refusal(options)


def test_a_first_table_with_unknown_headings_is_no_title(files):
    given = files("Who,Sunk,Had|Ivy,1,2|Jo,1,3||" + TWO)
    assert given.records(given.ways_out()[1]) == TWO_READ


def test_a_role_given_twice(shrinkage):
    done = shrinkage("predict", "x.csv", "--column", "trials=AB", "--column", "trials=PA")
    assert done.status == 1
    assert "trials is given twice" in done.err
