"""Who is a unit, and which names are summaries of the others."""

import numpy as np
import pytest

TOWNS = ["Alm", "Birk", "Cole", "Dorn", "Esk", "Fell", "Glen", "Holt", "Ire", "Jarn", "Kirk", "Lyn"]
CASES = [310, 120, 455, 95, 260, 180, 340, 75, 410, 230, 150, 290]
DEATHS = [12, 3, 19, 2, 11, 9, 10, 4, 15, 8, 7, 13]


def table(header, rows):
    return "|".join([header, *(",".join(map(str, row)) for row in rows)])


def names(given, options=""):
    return given.read(options).seasons[-1].current().names.tolist()


def weekly(namesake_weeks):
    """Twelve players for six weeks, and a second Alm whom only the column `element` reveals."""
    rows = [(t, 300 + n, w, 1, 4) for w in range(1, 7) for n, t in enumerate(TOWNS) if n or w < 5]
    rows += [("Alm", 399, week, 0, 3) for week in namesake_weeks]
    return table("name,element,week,made,n", rows)


@pytest.mark.parametrize("weeks", [(3, 4), (5, 6)], ids=["at the same time", "one after the other"])
def test_an_id_under_any_heading_is_offered_first_and_the_names_are_shown(files, weeks):
    given = files(weekly(weeks))
    assert "'Alm' under name" in given.refusal()
    ways = given.ways_out()
    assert ways[0] == "--column player=element"
    assert "--repeats add" not in ways
    read = given.records(ways[0]).split(", ")
    assert (read[0], read[-1], len(read)) == ("Alm 4/16", "Alm 0/6", 13)


def test_adding_up_repeats_does_not_hide_such_an_id(files):
    assert files(weekly((3, 4))).ways_out("--repeats add")[0] == "--column player=element"


def test_a_pair_of_columns_is_offered_before_a_part_of_the_file(files):
    states = ["North"] * 12 + ["South"] * 3
    rows = zip(TOWNS + TOWNS[:3], states, DEATHS + DEATHS[:3], CASES + CASES[3:6], strict=True)
    given = files(table("name,land,deaths,cases", rows))
    assert given.ways_out()[0] == "--column player=name+land"
    assert "15 players, 4.26% overall" in given.refusal()


def test_a_count_that_happens_to_differ_is_not_offered_as_an_id(files):
    given = files("player,Min,HR,made,n|Ivy,812,3,1,4|Jo,95,0,2,5|Ivy,1403,7,3,6|Kit,377,1,1,9")
    assert given.ways_out() == ["--repeats separate", "--repeats add"]


def test_the_id_of_a_region_does_not_make_it_the_player(files):
    rows = [(n % 2, "NS"[n % 2], town, 1, 9 + n) for n, town in enumerate(TOWNS)]
    assert names(files(table("Region ID,Region,Kreis,deaths,cases", rows))) == TOWNS


def test_rows_are_not_numbered_while_a_column_could_be_their_id(files):
    assert files("zone,made,n|3,1,4|1,2,5|2,3,7").records() == "3 1/4, 1 2/5, 2 3/7"
    given = files("zone,made,n|31,1,4|7,2,5|112,3,7")
    assert given.ways_out() == ["--column player=zone", "--column player=none"]
    assert files("x,n,y|2,90,80|3,50,30|4,40,9").ways_out()[0] == "--column player=x"


@pytest.mark.parametrize("options", ["", "--column name=Town"])
def test_a_serial_id_keeps_namesakes_apart_and_shows_their_names(files, options):
    rows = [(n + 1, TOWNS[n // 2], "ABC"[n % 3], 1, 9 + n) for n in range(12)]
    read = names(files(table("ID,Town,State,deaths,cases", rows)), options)
    assert read == [TOWNS[n // 2] for n in range(12)]


def test_a_serial_id_of_each_units_several_rows_is_no_player(files):
    rows = [(n + 1, TOWNS[n // 2], ("hip", "knee")[n % 2], 1, 9 + n) for n in range(12)]
    assert (
        "which column holds the players" in files(table("ID,Site,Op,deaths,cases", rows)).refusal()
    )
    rows = [(n + 1, TOWNS[n // 2], 2030 + n % 2, 1, 9 + n) for n in range(12)]
    assert names(files(table("ID,Town,year,deaths,cases", rows))) == TOWNS[:6]


def test_a_timestamp_is_never_offered_as_a_condition(files):
    days = ("2031-09-03T15:00:00Z", "2031-09-06T15:00:00Z")
    given = files(
        table("player_id,week,start,made,n", [(p, 1, d, 1, 4) for p in "ab" for d in days])
    )
    assert given.records() == "a 2/8, b 2/8"


def years(totals):
    """The same towns each year, under a row for the whole state with these deaths and cases."""
    rows = []
    for year, total in enumerate(totals, 2030):
        rows += [(year, "Zed", *total), *zip([year] * 12, TOWNS, DEATHS, CASES, strict=True)]
    return table("year,hospital,deaths,cases", rows)


def test_a_name_that_is_proved_a_sum_in_one_season_is_dropped_in_all(files):
    seasons = files(years([(113, 2915), (260, 6100), (250, 6500)])).read().seasons
    assert [each.names.tolist() for each in seasons] == [TOWNS] * 3


@pytest.mark.parametrize(
    "totals",
    [
        [(113, 2920), (260, 6100), (250, 6500)],
        [(140, 3600), (260, 6100)],
        [(113, 2915), (2, 50)],
    ],
    ids=["nearly the sum once", "with small units unlisted", "elsewhere an ordinary player"],
)
def test_a_name_that_may_be_a_sum_is_asked_about_in_every_season(files, totals):
    given = files(years(totals))
    leave_out, keep = given.ways_out()
    assert [each.names.tolist() for each in given.read(leave_out).seasons] == [TOWNS] * len(totals)
    assert names(given, keep) == ["Zed", *TOWNS]
    assert "'Zed'" in given.refusal("--season 2031")


@pytest.mark.parametrize(
    "options", ["--column player=site --repeats add", "--column player=site+ward"]
)
def test_a_pooled_row_in_each_block_is_asked_about(files, options):
    rows = []
    for ward in ("medical", "surgical"):
        rows += [("Pooled", ward, 113, 2909), *zip(TOWNS, [ward] * 12, DEATHS, CASES, strict=True)]
    given = files(table("site,ward,deaths,cases", rows))
    season = given.season(f"{options} {given.ways_out(options)[0]}")
    assert season.trials.sum() == 2 * sum(CASES)


def test_each_regions_own_total_is_asked_about(files):
    rows = [(town, "NS"[n // 6], DEATHS[n], CASES[n]) for n, town in enumerate(TOWNS)]
    rows += [("Uplands", "N", 56, 1425), ("Lowlands", "S", 57, 1499)]
    given = files(table("hospital,region,deaths,cases", rows))
    assert names(given, given.ways_out()[0]) == TOWNS


def test_levels_that_each_count_everything_are_not_ranked_together(files):
    rows = [("Uplands", "region", 70, 1425), ("Lowlands", "region", 43, 1499)]
    rows += zip(TOWNS, ["town"] * 12, DEATHS, CASES, strict=True)
    given = files(table("name,level,deaths,cases", rows))
    assert [names(given, way) for way in given.ways_out()] == [TOWNS, ["Uplands", "Lowlands"]]


def test_a_label_that_marks_most_players_totals_marks_them_all(files):
    rows = []
    for n, town in enumerate(TOWNS):
        hidden = 3 * (n == 4)
        rows += [
            (town, "F", 5, CASES[n]),
            (town, "M", 4, 90),
            (town, "P", 9, CASES[n] + 90 + hidden),
        ]
    season = files(table("name,sex,deaths,cases", rows)).season()
    assert season.trials.sum() == sum(CASES) + 12 * 90 + 3


@pytest.mark.parametrize("seed", range(10))
def test_units_of_very_unequal_size_are_no_summaries(files, seed):
    random = np.random.default_rng(seed)
    cases = np.ceil(random.lognormal(5, 1, 60)).astype(int)
    rows = zip(
        range(60), random.integers(0, 4, 60), random.binomial(cases, 0.2), cases, strict=True
    )
    given = files(table("name,area,made,n", [(f"U{u}", "NESW"[a], m, n) for u, a, m, n in rows]))
    assert given.season().trials.tolist() == cases.tolist()


@pytest.mark.parametrize(
    ("footer", "is_asked"), [("Mean,9,243", True), ("Mean,2,243", False), ("Mean,9,400", False)]
)
def test_an_average_has_to_agree_with_the_others_in_both_counts(files, footer, is_asked):
    given = files(table("name,deaths,cases", zip(TOWNS, DEATHS, CASES, strict=True)) + f"|{footer}")
    if is_asked:
        assert "'Mean' could be an average" in given.refusal()
    else:
        assert names(given) == [*TOWNS, "Mean"]


def test_an_ids_rows_for_each_measure_and_sex_are_not_added_up_unasked(files):
    kinds = [("hip", "F", 1), ("hip", "M", 2), ("knee", "F", 3), ("knee", "M", 4)]
    rows = [(who, *kind, 10 + 7 * n) for n, kind in enumerate(kinds) for who in "ab"]
    given = files(table("player_id,joint,sex,made,n", rows))
    joint = given.ways_out()[0]
    assert given.records(f"{joint} {given.ways_out(joint)[0]}") == "a 1/10, b 1/10"


def test_a_column_that_changes_for_everyone_is_no_part_of_a_name(files):
    rows = [(y, town, f"{town} {y}", 1, 9) for y in (2030, 2031) for town in TOWNS]
    given = files(table("year,name,ground,made,n", [*rows, (2031, "Alm", "Alm 2030", 2, 7)]))
    assert given.ways_out() == ["--repeats separate", "--repeats add"]


def test_a_small_count_is_no_part_of_a_name_and_twin_columns_are_one_period(files):
    rows = [(town, week, week, week % 2, 1, 4) for town in TOWNS for week in (1, 2, 3)]
    given = files(table("name,round,GW,cards,made,n", [*rows, ("Alm", 2, 2, 1, 0, 3)]))
    assert given.ways_out() == ["--repeats separate", "--repeats add"]
    assert given.season("--repeats add").cut.header == "round"


def test_a_file_of_nothing_but_summaries_is_refused(files):
    assert "has no rows with a player" in files("name,made,n|Mean,3.5,8.5|Max,4,9.5").refusal()


@pytest.mark.parametrize("player", ["name", "player_id"])
def test_words_under_a_heading_of_counts_are_kinds_of_row(files, player):
    rows = [(town, kind, n, 9 + n) for town in TOWNS for n, kind in enumerate(("PCI", "CABG"))]
    given = files(table(f"{player},Procedure,deaths,cases", rows))
    assert given.ways_out()[:2] == ["--where Procedure=PCI", "--where Procedure=CABG"]


def test_ids_may_gain_leading_zeros_from_one_season_to_the_next(files):
    rows = [(2030, n, 1, 4) for n in (1, 2, 3)] + [(2031, f"00{n}", 1, 4) for n in (1, 2, 3)]
    early, late = files(table("year,player_id,made,n", rows)).read().seasons
    assert early.people.tolist() == late.people.tolist()
    together = files(table("year,player_id,made,n", [(2030, *row[1:]) for row in rows]))
    assert len(names(together)) == 6


def test_years_of_publication_are_asked_about_though_an_author_returns(files):
    rows = [(town, 2030 + n // 3, 1, 9 + n) for n, town in enumerate([*TOWNS, "Alm"])]
    given = files(table("name,year,made,n", rows))
    assert "but 1 of the seasons cannot be used" in given.refusal()
    no_seasons = given.ways_out()[0]
    assert len(names(given, f"{no_seasons} {given.ways_out(no_seasons)[0]}")) == 13


def test_a_logs_players_are_offered_by_their_codes_before_any_count(files):
    rows = [(n % 3 + 1, n % 2, f"0300{n // 4}") for n in range(16)]
    given = files(table("stay,died,provnum", rows))
    ways = given.ways_out("--column successes=died")
    assert [each for each in ways if "player=" in each] == ways[:1] == ["--column player=provnum"]


def test_only_a_persons_id_explains_several_rows(files):
    rows = [(who, band, 1, 9 + band) for who in (41, 57) for band in (1, 2, 9)]
    assert files(table("player_id,band,made,n", rows)).records() == "41 3/39, 57 3/39"
    given = files(table("Clinic ID,band,made,n", rows))
    assert given.ways_out() == ['--column "player=Clinic ID+band"', "--repeats add"]


def test_in_a_log_of_teams_games_a_matchup_is_not_taken_for_the_player(files):
    rows = [(team, f"{team} @ {week}", week, 1, 9) for team in TOWNS for week in (1, 2)]
    assert files(table("team,matchup,week,made,n", rows)).ways_out()[0] == "--column player=team"


def test_games_that_were_exported_twice_are_counted_once(files):
    rows = [(town, game, game, 20, 30 + game) for town in TOWNS for game in (1, 2)]
    again = [(town, game, 99, made, tried) for town, game, _, made, tried in rows[:6]]
    given = files(table("name,game_id,rank,made,n", rows + again))
    once, add = given.ways_out()
    assert [given.season(way).trials[0] for way in (once, add)] == [63, 126]


@pytest.mark.parametrize("kinds", [("Zed", "Yon"), ("", "")], ids=["one each", "blank"])
def test_totals_outside_the_categories_that_they_sum_are_asked_about(files, kinds):
    rows = [("Zed", kinds[0], 56, 1420), ("Yon", kinds[1], 57, 1499)]
    rows += [(town, "AB"[n // 6], DEATHS[n], CASES[n]) for n, town in enumerate(TOWNS)]
    rows += [(f"{town} Road", "C", 1, 20 + n) for n, town in enumerate(TOWNS)]
    given = files(table("name,type,deaths,cases", rows))
    assert given.ways_out()[0] == '--where "name!=Zed" --where "name!=Yon"'


def test_separated_namesakes_are_marked_for_someone_without_the_file(files):
    rows = "Tan,women,1,9|Tan,men,2,9|Gur,men,3,9|Gur,men,4,9|Gur,women,5,9|Raz,men,6,9"
    given = files(f"player,sex,made,attempts|{rows}")
    marked = ["Tan (women)", "Tan (men)", "Gur (1 of 3)", "Gur (2 of 3)", "Gur (3 of 3)", "Raz"]
    assert sorted(given.season("--repeats separate").players) == sorted(marked)


def test_two_files_namesakes_are_not_paired_by_their_order(files):
    heading, others = "player,made,attempts", "Bo,3,9|Cy,4,9|Di,5,9"
    given = files(f"{heading}|Li,1,9|Li,8,9|{others}", f"{heading}|{others}|Li,8,9|Li,1,9")
    assert "several players are named 'Li'" in given.refusal("--repeats separate")
