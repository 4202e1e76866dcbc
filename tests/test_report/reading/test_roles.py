"""Roles and formulas that users name with --column, and the offers that lead to them."""

from typing import get_args

import numpy as np
import pytest

from report.reading.roles import BESIDE_THE_COUNTS, FORMS, LABEL_ROLES, STATISTIC_ROLES
from report.reading.season import Season
from report.settings.reading import Role

LIMITS = "--column value=y --column lower={} --column upper={}"


def test_the_lists_of_roles_agree():
    counts = {role for roles in FORMS for role in roles}
    assert counts == set(STATISTIC_ROLES)
    named_otherwise = {"group", "games", "born", "stint", "simulated"}
    described = {*LABEL_ROLES, *BESIDE_THE_COUNTS} - named_otherwise
    assert set(get_args(Role)) == counts | {f"test_{role}" for role in counts} | described
    fields = {label.season_field for label in LABEL_ROLES.values()} - {""}
    assert fields <= set(Season.__dataclass_fields__)


@pytest.mark.parametrize(
    ("lower", "upper", "options", "z"),
    [
        ("lo", "hi", "", 1.959964),
        ("lo", "hi", "--confidence 90", 1.644854),
        ("lower99", "upper99", "", 2.575829),
        ("5%", "95%", "", 1.644854),
    ],
)
def test_limits_give_the_standard_error(files, lower, upper, options, z):
    given = files(f"Study,y,{lower},{upper}|A,1,-1,3|B,-2,-2.5,-1.5")
    season = given.season(f"{LIMITS.format(lower, upper)} {options}")
    np.testing.assert_allclose([season.counts.rate, season.se], [[1, -2], [2 / z, 0.5 / z]], 1e-6)


def test_limits_show_that_a_value_is_a_ratio_under_any_heading(files):
    given, roles = files("Study,y,a,b|A,2,1,4|B,0.9,0.3,2.7"), LIMITS.format("a", "b")
    season = given.season(f"{roles} {given.ways_out(roles)[0]}")
    np.testing.assert_allclose(season.se, np.log([2, 3]) / 1.959964, 1e-6)


def test_a_value_outside_its_limits_is_a_bad_row(files):
    given = files("Study,y,a,b|A,1,0,2|B,5,0,2|C,0,-1,1")
    assert "line 3: y does not lie between a and b" in given.refusal(LIMITS.format("a", "b"))


def test_a_difference_of_columns(files):
    given = files("player,Runs,Inns,NO,InnsNO,4-w|A,300,12,2,0,1|B,90,5,0,0,0")
    season = given.season("--column total=Runs --column trials=Inns-NO")
    assert (season.counts.rate.tolist(), season.trials_heading) == ([30, 18], "Inns-NO")
    assert "“Inns” − “NO”" in season.read_as
    assert given.records("--column successes=4-w --column trials=Inns-NO+4-w") == "A 1/11, B 0/5"
    assert "NO-Inns is negative" in given.refusal("--column total=Runs --column trials=NO-Inns")


def test_fractional_events_are_totals(files):
    given = files("player,games,time,xG|A,11,937,3.65|B,27,1850,5.26|C,3,101,0.4")
    season = given.season("--column events=xG --column exposure=time --per 90")
    assert (season.successes.tolist(), season.trials[0]) == ([3.65, 5.26, 0.4], 937)
    assert given.ways_out("--column successes=xG --column trials=time") == []


def test_fractional_events_that_may_be_no_totals_are_asked_about(files):
    given = files(
        "player,G,MP,PTS,PTS/36|A,80,34.7,25.3,26.2|B,20,28.9,10.1,12.6|C,41,9.8,3.2,11.8"
    )
    roles = "--column events=PTS --column exposure=MP"
    minutes = [given.season(f"{roles} {way}").trials[0] for way in given.ways_out(roles)]
    np.testing.assert_allclose(minutes, [2776, 34.7])
    assert "headed like a rate" in given.refusal("--column events=PTS/36 --column exposure=G")


def test_one_exposure_can_serve_both_halves(files):
    roles = "--column events=early --column exposure=km --column test_events=late"
    given = files("player,km,early,late|A,10,2,1|B,20,4,6")
    assert given.season(roles).test_rate.tolist() == [0.1, 0.3]
    given = files("player,km,km2,early,late|A,10,5,2,1|B,20,5,4,6")
    (way,) = given.ways_out(roles)
    assert given.season(f"{roles} {way}").test_rate.tolist() == [0.1, 0.3]


@pytest.mark.parametrize("header", ["player,n,X,Y", "player,attempts,X,goals"])
def test_x_is_a_rate_only_in_the_labs_layout(files, header):
    assert "--column rate=" not in files(f"{header}|A,10,.5,.21|B,20,.25,.73").refusal()
    assert files("Player,N,X|A,10,.5|B,20,.25").records() == "A 5/10, B 5/20"


def test_an_offer_that_fails_the_checks_is_not_made(files):
    given = files("player,FG,FGA,FT,FTA|A,9,4,1,4|B,8,5,2,5|C,7,3,3,11")
    assert given.ways_out() == ["--column successes=FT"]
    assert "(FT of FTA: 3 players, 30% overall)" in given.refusal()


def ages(step):
    rows = (
        f"{2030 + n},{p},{age + step * n},1,4" for n in (0, 1) for p, age in (("A", 24), ("B", 31))
    )
    return "season,player,Age,made,n|" + "|".join(rows)


def test_a_column_of_ages_is_taken_only_if_it_rises_with_the_seasons(files):
    assert files(ages(1)).read().seasons[-1].ages.tolist() == [25, 32]
    assert files(ages(1)).read("--column age=none").seasons[-1].ages is None
    assert files(ages(0)).read().seasons[-1].ages is None
    assert files(ages(0)).read("--column age=Age").seasons[-1].ages.tolist() == [24, 31]


DAYS = ["2031-05-01", "2031-05-20", "2031-05-23", "2031-05-24", "2031-05-30"]


@pytest.mark.parametrize(
    ("heading", "periods", "options", "through", "trials"),
    [
        ("week", range(1, 6), "", "week 4", 16),
        ("week", range(1, 6), "--since 2", "week 2", 8),
        ("week", range(1, 6), "--since 1 --split 3", "week 1", 4),
        ("date", DAYS, "", "2031-05-23", 12),
        ("date", DAYS, "--since 2031-05-19", "2031-05-01", 4),
    ],
)
def test_the_moment_that_changes_are_measured_from(
    files, heading, periods, options, through, trials
):
    given = files(
        f"player,{heading},made,n|" + "|".join(f"{p},{t},1,4" for p in "AB" for t in periods)
    )
    before = given.season(options).before_latest()
    assert (before.through, before.trials[0]) == (through, trials)


def test_since_has_to_leave_something_to_compare(files):
    weeks = files("player,week,made,n|A,1,1,4|A,2,1,4|B,1,1,4|B,2,1,4")
    assert "--since 2 leaves nothing to compare" in weeks.refusal("--since 2")
    assert "--since needs a column of periods" in files("player,made,n|A,1,4|B,1,4").refusal(
        "--since 2"
    )


@pytest.mark.parametrize("extra", ["Pop1860,Farms1860", "Pop1860,Pop1870", "Cases1860,Farms"])
def test_a_column_with_a_year_does_not_displace_the_one_that_is_named(files, extra):
    given = files(f"name,Shops,Pop,{extra}|A,3,40,900,7|B,5,60,800,8")
    season = given.season("--column events=Shops --column exposure=Pop")
    assert (season.name, season.trials.tolist()) == (None, [40, 60])


def test_an_offers_figure_leaves_out_what_is_still_in_doubt(files):
    given = files("player,FG,FGA,FT,FTA|A,1,4,1,4|B,2,5,2,6|C,1,3,3,10|D,1,3,90,")
    assert "(FT of FTA: 3 players, 30% overall; more to settle)" in given.refusal()


@pytest.mark.parametrize(
    ("header", "way"),
    [
        ("TE,seTE", "--column value=TE --column se=seTE"),
        ("deaths,expected", "--column events=deaths --column expected=expected"),
    ],
)
def test_headings_that_belong_together_are_offered(files, header, way):
    assert files(f"Study,{header}|A,3,2.5|B,5,6.25").ways_out() == [way]


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        ("est,std.error,p.value", "value=est se=std.error"),
        ("logOR,weight,SE", "value=logOR se=SE"),
        ("y,se,dose", "value=y se=se"),
        ("dose,Hedges_g,SE", "value=Hedges_g se=SE"),
        ("smd,var,dose", "value=smd variance=var"),
        ("mean,sem,dose", "value=mean se=sem"),
        ("conf.low,estimate,conf.high", "value=estimate lower=conf.low upper=conf.high"),
    ],
)
def test_an_estimate_is_offered_with_its_precision(files, header, roles):
    given = files(f"Study,{header}|A,0.1,0.3,0.5|B,0.25,0.5,0.75|C,-0.1,0.15,0.4")
    assert given.ways_out() == [" ".join(f"--column {role}" for role in roles.split())]


def test_the_ends_of_a_range_are_not_offered_as_confidence_limits(files):
    assert files("Name,open,low,high|A,2.5,1.5,3.5|B,5.5,4.5,6.25").ways_out() == []


def test_variances_can_be_summed_but_not_standard_errors(files):
    given = files("Study,y,a,b|A,1,1,3|B,2,4,5")
    season = given.season("--column value=y --column variance=a+b")
    assert (season.se.tolist(), season.trials_heading) == (pytest.approx([2, 3]), "a+b")
    assert "cannot be added up" in given.refusal("--column value=y --column se=a+b")


@pytest.mark.parametrize("last", ["Zed,2.5,0.5,", "RE Model,2,0.9,", "Zed,2,0.9,41"])
def test_a_pooled_estimate_among_the_studies_is_asked_about(files, last):
    studies, roles = "Study,y,s,I²|A,1,1,|B,2,1,|C,3,1,|D,4,1,", "--column value=y --column se=s"
    given = files(f"{studies}|{last}")
    assert given.season(f"{roles} {given.ways_out(roles)[0]}").names.tolist() == list("ABCD")
    assert len(files(f"{studies}|Zed,0.5,0.5,").season(roles).names) == 5


def test_ratios_and_differences_are_not_pooled(files):
    ratios, differences = "A,1,2,1,4|B,1,3,1,9|C,1,1,.5,2", "D,2,1,-1,3|E,2,0,-2,2|F,2,-1,-2,0"
    given, roles = files(f"Study,outcome,y,a,b|{ratios}|{differences}"), LIMITS.format("a", "b")
    assert given.ways_out(roles) == ["--where outcome=1", "--where outcome=2"]


def test_a_spare_limit_shows_that_the_standard_error_is_a_logarithms(files):
    given = files("Study,y,s,end|A,2,.5,5.329|B,3,.2,4.44|C,.5,.4,1.095")
    assert given.ways_out("--column value=y --column se=s")[0] == "--scale log"


def test_a_means_standard_deviation_and_a_value_for_each_year_are_offered(files):
    means = files("Study,m,n,sd1i|A,5,9,2|B,7,4,3")
    assert means.ways_out("--column value=m --column trials=n")[0] == "--column sd=sd1i"
    yearly = files("name,year,kicks|A,2030,1|A,2031,2|B,2030,0|B,2031,4")
    (way,) = yearly.ways_out("--column value=kicks")
    assert yearly.records(f"--column value=kicks {way} --repeats add") == "A 3/2, B 4/2"


def test_averages_per_game_are_not_rounded_into_impossible_counts(files):
    assert "cannot exceed" not in files("player,G,FT,FTA|A,10,.3,.3|B,10,1.3,1.4").refusal()


def studies_by_year(errors):
    """In 2001 the last row has the numbers of the other four's pooled estimate."""
    rows = ["A,2001,1,1", "B,2001,2,1", "C,2001,3,1", "D,2001,4,1", "Zed,2001,2.5,0.5"]
    for year, error in enumerate(errors, 2002):
        rows += [f"{name}{year},{year},{at},{error}" for at, name in enumerate("ABCD")]
    return "|".join(["Study,year,y,s", *rows])


def test_a_study_that_matches_its_year_by_chance_is_not_asked_about(files):
    roles = "--column value=y --column se=s --column season=year"
    assert len(files(studies_by_year([1, 0.4, 1])).read(roles).seasons) == 4
    assert "'Zed' could be a pooled" in files(studies_by_year([1, 1, 1])).refusal(roles)


def test_a_pooled_row_in_most_years_is_asked_about_beside_a_larger_study(files):
    rows = [f"{name},{year},{y},1" for year in (2001, 2002) for y, name in enumerate("ABCD", 1)]
    rows += ["Zed,2001,2.5,0.5", "Zed,2002,2.5,0.5", *(f"{name},2003,1,0.1" for name in "ABCD")]
    given = files("|".join(["Study,year,y,s", *rows]))
    assert "'Zed' could be a pooled" in given.refusal("--column value=y --column se=s")


def test_the_question_that_follows_the_only_offer_is_asked_at_once(files):
    rows = [f"{at},Paper {at // 2},{at / 10},0.{at + 11},{at + 20}" for at in range(12)]
    given = files("|".join(["serial,source,z,z_se,n", *rows]))
    assert "After --column value=z --column se=z_se: data.csv" in given.refusal()
    assert "--column player=source" in given.ways_out()
    assert given.refusal().count("Its columns are") == 1
