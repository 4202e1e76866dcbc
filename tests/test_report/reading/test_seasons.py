"""What a season carries beyond its counts: time, people, teams, attempts and views."""

from pathlib import Path

import numpy as np
import pytest

from report.reading import read_input
from report.reading.messages import describe_failures, tell_about_input
from report.reading.season import Failure, Season
from report.reading.timeline import in_time_order
from report.settings import Settings

LOG = (
    "week,team,kicker,yards,roof,made|1,Elks,Ivy,30,open,1|1,Owls,Jo,45,dome,0|2,Elks,Ivy,52,open,0"
    "|2,Owls,Jo,28,open,1|3,Owls,Ivy,41,dome,1|3,Elks,Kit,33,open,1|4,Owls,Ivy,25,open,1"
)


@pytest.mark.parametrize(
    ("names", "gaps"),
    [
        (["1999", "2000", "2003"], [1, 3]),
        (["1998-99", "1999-00", "2011-12"], [1, 12]),
        (["98/99", "99/00", "00/01"], [1, 1]),
        (["20182019", "20192020"], [1]),
        (["22018", "22019"], [1]),
        (["FY2019", "FY2020"], [1]),
        (["9", "10"], [1]),
        (["Season 9", "Season 10"], [1]),
        (["2005 H1", "2005 H2", "2006 H1"], [1, 1]),
        (["2005-1", "2005-2", "2007-1"], [1, 3]),
        (["2005", "2005.5", "2006"], [1, 1]),
        (["Spring 2019", "Fall 2019", "Spring 2020"], [1, 1]),
        (["2011-11", "2011-12", "2012-01"], [1, 1]),
    ],
)
def test_seasons_are_in_time_order(names, gaps):
    times = in_time_order(names[::-1])
    assert (list(times), np.diff(list(times.values())).tolist()) == (names, gaps)


@pytest.mark.parametrize(
    "names", [["east", "west"], ["Group 9", "Group 10"], ["2019 AL", "2019 NL"], ["22019", "42019"]]
)
def test_names_that_show_no_time(names):
    assert in_time_order(names[::-1]) == dict.fromkeys(names)


def people(read):
    return [dict(zip(s.players, s.people.tolist(), strict=True)) for s in read.known]


def test_one_person_has_one_number(files):
    text = "season,player,made,n|2021,JO  LI,1,4|2021,Kit Moss,1,4|2020,Ivy K,1,4|2020,Jo Li*,1,4"
    early, late = (season.people.tolist() for season in files(text).read().known)
    assert (early, late) == ([0, 1], [1, 2])


def test_ids_keep_namesakes_apart_and_a_rank_does_not_join_strangers(files):
    text = "season,{},name,made,n|2020,1,Li,1,4|2020,2,Jo,1,4|2021,{},Jo,1,4|2021,{},Li,1,4"
    assert people(files(text.format("player_id", 2, 3)).read()) == [
        {"1": 0, "2": 1},
        {"2": 1, "3": 2},
    ]
    assert people(files(text.format("id", 1, 2)).read()) == [{"Li": 0, "Jo": 1}, {"Jo": 1, "Li": 0}]


def test_a_name_that_returns_decades_later_or_younger_is_a_namesake(files):
    rows = [f"{y},{p},{y - 1970},1,4" for y in (1995, 1996, 2020) for p in "ABCD"]
    rows[8:] = ["2020,A,25,1,4", "2020,E,25,1,4", "2020,F,25,1,4"]
    rows[7] = "1996,D,19,1,4"
    first, second, third = people(files("|".join(["season,player,age,made,n", *rows])).read())
    assert [first[p] == second[p] for p in "ABCD"] == [True, True, True, False]
    assert third["A"] != first["A"]


@pytest.mark.parametrize(
    ("heading", "year", "is_same"),
    [("player", 2010, True), ("player", 2011, False), ("player_id", 2030, True)],
)
def test_only_an_id_outlasts_an_absence_of_over_ten_years(files, heading, year, is_same):
    rows = f"2000,A,1,4|2000,B,1,4|{year},A,1,4|{year},C,1,4|{year},D,1,4"
    early, late = people(files(f"season,{heading},made,n|{rows}").read())
    assert (early["A"] == late["A"]) == is_same


def test_each_season_is_cut_at_its_own_middle(files):
    weeks = [(2030, week) for week in (1, 2)] + [(2031, week) for week in range(1, 7)]
    rows = (f"{year},{week},{who},1,4" for year, week in weeks for who in "AB")
    read = files("|".join(["season,week,player,made,n", *rows])).read()
    assert [(s.cut.first, s.trials[0]) for s in read.seasons] == [(("1", "1"), 4), (("1", "3"), 12)]


def test_a_dropped_row_of_no_season_is_listed_in_each(files):
    rows = "2030,A,1,4|2030,B,2,5|2030,C,,|2031,A,1,3|2031,B,3,7|Career,A,2,7"
    read = files(f"season,player,made,n|{rows}").read()
    dropped = [[each.items for each in season.omissions] for season in read.seasons]
    assert dropped == [[["7 (A)"], ["4 (C)"]], [["7 (A)"]]]


def test_season_chooses_what_is_shown_and_not_what_is_known(files):
    rows = [
        f"{y},{p},{9 if (y, p) == (2019, 'A') else 1},4" for y in (2019, 2020, 2021) for p in "AB"
    ]
    read = files("|".join(["season,player,made,n", *rows])).read("--season 2021")
    assert ([s.name for s in read.seasons], [s.name for s in read.known]) == (
        ["2021"],
        ["2020", "2021"],
    )
    assert read.notes[0].startswith("Not used as history: Season 2019: data.csv, line")


def test_views_of_a_season_in_progress(files):
    season = files(LOG).season()
    views = season, season.before_latest(), season.current()
    assert [(view.through, files.text(view)) for view in views] == [
        ("week 2", "Ivy 1/2, Jo 1/2"),
        ("week 3", "Ivy 2/3, Jo 1/2, Kit 1/1"),
        ("week 4", "Ivy 3/4, Jo 1/2, Kit 1/1"),
    ]
    assert (season.apart, season.current().test_rate, season.current().omissions) == (
        False,
        None,
        (),
    )
    assert season.current() is season.whole() is season.current().current()


def test_views_of_a_season_that_the_user_split(files):
    season = files(LOG).season("--split 2")
    assert (season.apart_by, season.current()) == ("split", season)
    assert (season.before_latest().through, season.whole().through) == ("week 1", "week 4")
    assert files(LOG).season("--split 1").before_latest() is None


def test_a_whole_season_needs_the_second_halfs_trials(files):
    first = "player,made,n|Ivy,1,4|Jo,2,5"
    whole = files(first, "player,made,n|Kit,1,2|Ivy,2,2").season().whole()
    assert files.text(whole) == "Ivy 3/6, Jo 2/5, Kit 1/2"
    whole = files(first, "player,rate|Ivy,.5").season().whole()
    assert (files.text(whole), whole.test_rate) == ("Ivy 1/4, Jo 2/5", None)


def test_standings_need_no_back_test(files):
    season = files("player,week,made,n|Ivy,1,1,2|Ivy,2,1,2|Jo,2,0,3").season()
    assert (files.text(season), season.scored) == ("Ivy 2/4, Jo 0/3", 0)


@pytest.mark.parametrize("newest_first", [False, True])
def test_teams_as_they_stood(files, newest_first):
    header, *rows = LOG.split("|")
    season = files("|".join([header, *sorted(rows, reverse=newest_first)])).season()
    for view, team, owls in ((season, "Elks", {"Jo"}), (season.current(), "Owls", {"Ivy", "Jo"})):
        assert dict(zip(view.names, view.teams, strict=True))["Ivy"] == team
        assert set(view.names[view.rosters["Owls"]]) == owls


@pytest.mark.parametrize("form", ["{}.0", "{:.3E}"])
def test_seasons_and_weeks_that_were_saved_as_decimals(files, form):
    rows = (
        f"{form.format(y)},{form.format(w)},{p},1,4" for y in (1, 2) for w in (9, 10) for p in "AB"
    )
    read = files("|".join(["season,week,player,made,n", *rows])).read()
    assert [(s.name, s.time, s.through) for s in read.seasons] == [
        ("1", 1, "week 9"),
        ("2", 2, "week 9"),
    ]


def test_a_team_or_a_group_has_one_spelling(files):
    text = "player,team,area,made,n|A,Köln,North End,1,4|B,Ko\u0308ln,north\u00a0end,2,4"
    season = files(text).season("--group area")
    assert (list(season.rosters), set(season.groups)) == (["Köln"], {"North End"})


def test_a_total_row_is_no_team(files):
    season = files("player,Tm,H,AB|Ivy,2TM,3,9|Ivy,Elks,1,4|Ivy,Owls,2,5|Jo,Elks,1,2").season()
    assert season.teams.tolist() == ["Owls", "Elks"]
    assert {team: at.tolist() for team, at in season.rosters.items()} == {
        "Elks": [0, 1],
        "Owls": [0],
    }


def test_a_trade_after_the_end_is_unknown_before_it(files):
    rows = ["Ivy,1,Elks,1,4|Jo,1,Elks,1,2|Ivy,2,Elks,1,3|Jo,2,Elks,2,5"]
    rows += ["Ivy,3,2TM,3,9|Ivy,3,Elks,1,4|Ivy,3,Owls,2,5|Jo,3,Elks,1,6"]
    season = files("|".join(["player_id,half,Tm,H,AB", *rows])).season("--through 2").current()
    assert (season.through, season.teams.tolist()) == ("half 2", ["Elks", "Elks"])


def test_a_second_file_may_have_only_some_seasons(files):
    rows = (f"{y},{w},{p},{w},{y - 2020}" for y in (2031, 2030) for w in (1, 2) for p in "AB")
    given = files(
        "|".join(["season,week,player,made,n", *rows]),
        "season,player,made,n|2031,B,1,4|2029,A,1,3|2031,A,1,2|2031,C,1,5",
    )
    read = given.read()
    assert [(s.apart_by, files.text(s), s.test_rate.tolist()) for s in read.seasons] == [
        (None, "A 1/10, B 1/10", [0.2, 0.2]),
        ("files", "A 3/22, B 3/22", [0.5, 0.25]),
    ]
    assert files.text(read.seasons[1].whole()) == "A 4/24, B 4/26, C 1/5"
    assert "season '2029' is not used" in read.notes[0]


def attempts(kept):
    return list(zip(kept.player, kept.success, *kept.difficulty.values(), strict=True))


def test_attempts_keep_their_difficulty_in_both_halves(files):
    header, *rows = LOG.split("|")
    options = "--difficulty yards --difficulty roof"
    apart = files("|".join([header, *rows[:4]]), "|".join([header, *rows[4:]])).season(options)
    for season in (files(LOG).season(options), apart):
        assert attempts(season.attempts)[:2] == [(0, 1, 30, "open"), (1, 0, 45, "dome")]
        assert attempts(season.test_attempts) == [(0, 1, 41, "dome"), (0, 1, 25, "open")]
        assert len(season.whole().attempts.success) == 7


def test_a_difficulty_is_a_category_in_both_files_or_in_neither(files):
    first = "player,zone,made|Ivy,1,1|Ivy,5+,0|Jo,2,1|Jo,1,0"
    season = files(first, "player,zone,made|Ivy,1,1|Ivy,2,0|Jo,2,1").season("--difficulty zone")
    assert season.test_attempts.difficulty["zone"].tolist() == ["1", "2", "2"]


def test_a_covariate_describes_a_player_and_a_difficulty_an_attempt(files):
    assert "give --difficulty yards" in files(LOG).refusal("--covariate yards")
    totals = files("player,made,n,age|Ivy,1,4,30|Jo,2,5,31")
    assert "give --covariate age" in totals.refusal("--difficulty age")


def test_a_birthday_does_not_make_age_a_difficulty(files):
    rows = [f"{p},{week},{week % 2},{30 + (week > 7)}" for p in "AB" for week in range(1, 11)]
    season = files("|".join(["player,week,made,age", *rows])).season("--covariate age")
    assert (season.covariates[0], season.current().covariates[0]) == ([30], [30.3])


def test_a_category_from_after_the_cut_is_unknown_before_it(files):
    text = "player,half,made,n,side|a,1,1,4,L|a,2,1,4,C|b,1,1,2,R|b,2,0,2,R"
    assert files(text).season("--covariate side").covariate_names == ("side: L", "side: R")


def test_a_slip_among_numbers_is_no_category(files):
    rows = [f"P{n},1,4,{'3o' if n == 3 else 20 + n}" for n in range(12)]
    assert "age is '3o'" in files("|".join(["player,made,n,age", *rows])).refusal("--covariate age")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("4,Owls", "4,Bees"),
        ("25,open", "26,open"),
        ("3,Elks,Kit", "4,Elks,Kit"),
        ("33,open,1", "33,open,0"),
    ],
)
def test_the_checksum_covers_rows_after_the_cut(files, old, new):
    sums = [
        files(text).season("--difficulty yards").checksum()
        for text in (LOG, LOG, LOG.replace(old, new))
    ]
    assert sums[0] == sums[1] != sums[2]


def test_a_season_made_from_arrays():
    names, counts = (
        np.array(["a", "b"], object),
        np.array([[1.0, 2], [4, 5], [0.5, np.nan], [2, 0]]),
    )
    season = Season(None, names, names, *counts[:2], test_rate=counts[2], test_trials=counts[3])
    assert (season.whole().successes.tolist(), season.whole().trials.tolist()) == ([2, 2], [6, 5])
    assert len(set(season.people)) == 2


def test_two_files_of_one_name_are_both_shown():
    for folder, made in (("early", 1), ("late", 2)):
        Path(folder).mkdir()
        Path(folder, "x.csv").write_text(f"player,made,n\na,{made},4\nb,1,4\n")
    (season,) = read_input(Settings(data="early/x.csv", test="late/x.csv")).seasons
    assert list(season.origin.files) == ["early/x.csv", "late/x.csv"]
    assert len(set(season.origin.files.values())) == 2


def test_one_line_says_what_was_read(files, capsys):
    tell_about_input(files(LOG).read(), 1)
    assert capsys.readouterr().err.splitlines() == [
        "Read data.csv: how often “made” is a success, at one attempt a row, for each kicker in "
        "“kicker”, with teams from “team” and periods from “week”; 3 kickers, week 1 to 4; the "
        "check fits week 1 to 2 and scores week 3 to 4.",
        "The check scores 1 of 3: those with enough in both halves.",
    ]


def test_notes_stay_short_with_many_seasons(files, capsys):
    rows = [f"{y},{p},0,{n}" for y in range(1870, 2020) for n, p in enumerate("ABC")]
    tell_about_input(files("|".join(["year,player,H,AB", *rows])).read(), 1)
    read, left_out = capsys.readouterr().err.splitlines()
    assert "150 seasons, 1870 to 2019" in read
    assert left_out.startswith(
        "150 players over 150 seasons left out of the fit (no at-bats): A (1870)"
    )


def failures_in(given):
    read = read_input(Settings.model_validate(given.flags))
    return describe_failures(each for each in read.seasons if isinstance(each, Failure))


def test_a_fault_in_several_seasons_is_told_once(files):
    rows = [f"{name},{year},1,5" for year in range(2019, 2023) for name in "ABCD"]
    rows[0], rows[4], rows[5], rows[12] = "A,2019,x,5", "A,2020,y,5", "B,2020,9,5", "A,2022,z,5"
    (message,) = failures_in(files("|".join(["player,season,made,attempts", *rows])))
    assert message.startswith("Seasons 2019, 2020 and 2022: data.csv, line 2: made is 'x'")
    assert "3 such rows: lines 2, 6, 14" in message and "line 7: 9 successes" in message
    assert message.count("not a number") == message.count("--bad-rows drop") == 1


def test_seasons_that_fail_alike_share_a_message():
    failures = [Failure(str(year), "too few players.") for year in range(1, 21)]
    many, other, nameless = describe_failures([*failures, Failure("x", "no."), Failure(None, "?")])
    assert many == "Seasons 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 and 9 more: too few players."
    assert (other, nameless) == ("Season x: no.", "?")
