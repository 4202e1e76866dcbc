"""Counts per exposure and means, groups, and the options that choose rows."""

import numpy as np
import pytest

from report.reading import read_input
from report.settings import Settings

RATE = "--column events=G --column exposure=Min"


def test_events_are_per_so_much_exposure(files):
    text = "player,half,G,Min|Ivy,1,2,90|Ivy,2,1,270|Jo,1,0,45.5|Jo,2,3,180"
    season = files(text).season(RATE + " --per 90")
    assert (season.measure, season.trials.tolist()) == ("rate", [90, 45.5])
    np.testing.assert_allclose([season.counts.rate, season.test_rate], [[2, 0], [1 / 3, 1.5]])
    # Ivy's rates per 90 are 2 in one match and ⅓ in three, about her own ¾.
    assert season.current().counts.scatter[0] == pytest.approx(1.25**2 + 3 * (5 / 12) ** 2)


def test_events_without_exposure_count_if_the_player_has_other_exposure(files):
    season = files("player,game,ER,IP|Ivy,1,3,0|Ivy,2,1,6.1|Jo,1,2,0.2").season(
        "--column events=ER --column exposure=IP"
    )
    np.testing.assert_allclose(
        [season.current().successes, season.current().trials], [[4, 2], [19 / 3, 2 / 3]]
    )


@pytest.mark.parametrize(
    ("text", "columns", "measure", "rates", "sizes"),
    [
        ("ward,O,E|A,3,0.6|B,8,10", "events=O expected=E", "ratio", [5, 0.8], [0.6, 10]),
        ("player,Y,Att|A,-3,2|B,40,10", "total=Y trials=Att", "mean", [-1.5, 4], [2, 10]),
        ("player,Y,n|A,−1.5,2|B,4.125,8", "value=Y trials=n", "mean", [-1.5, 4.125], [2, 8]),
        ("player,Y|A,1.250|A,2|B,-4", "value=Y", "mean", [1.625, -4], [2, 1]),
        ("player;Y|A;1,25|A;2|B;-4", "value=Y", "mean", [1.625, -4], [2, 1]),
        ("site,d,s|A,6,2|B,-1,10|Overall,5,2", "value=d se=s", "effect", [6, -1], [0.25, 0.01]),
    ],
)
def test_the_roles_choose_the_measure(files, text, columns, measure, rates, sizes):
    season = files(text).season(" ".join(f"--column {each}" for each in columns.split()))
    assert season.measure == measure
    np.testing.assert_allclose([season.counts.rate, season.trials], [rates, sizes])


@pytest.mark.parametrize(
    ("text", "second", "options"),
    [
        ("player,G,Min|A,1,90|B,2,90", "player,Min,G|B,180,1|A,45,1", ""),
        ("player,G,Min|A,1,90|B,2,90", "player,rate|B,.5|A,2", "--column test_rate=rate"),
        (
            "player,G,Min,a,b|A,1,90,1,45|B,2,90,1,180",
            None,
            "--column test_events=a --column test_exposure=b",
        ),
    ],
)
def test_a_second_half_of_events(files, text, second, options):
    assert files(text, second).season(f"{RATE} --per 90 {options}").test_rate.tolist() == [2, 0.5]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "no column holds successes"),
        ("--column events=G", "events with exposure"),
        ("--column events=G --column se=Min", "make no statistic"),
        ("--column value=G", "nothing says how precise"),
        ("--column total=G --column trials=Min --per 90", "--per needs"),
        ("--column value=G --column se=Min --min-trials 5", "--min-trials needs"),
        ("--column value=Min --column se=G", "G is 0"),
        (RATE + " --group G", "holds events, so is no group"),
    ],
)
def test_the_reader_guesses_no_family(files, options, cause):
    assert cause in files("player,G,Min|A,0,90|B,2,90").refusal(options)


def test_a_value_beside_a_count_may_be_a_mean(files):
    given = files("player,game,Y,n|A,1,2,5|A,2,3,4|B,1,1,2")
    ways = given.ways_out("--column value=Y")
    sizes = [given.season(f"--column value=Y {way}").current().trials[0] for way in ways]
    assert sizes == [9, 2]


def test_measurements_keep_their_difficulty(files):
    season = files("player,pts,zone|A,3,far|A,0,near|B,2,near").season(
        "--column value=pts --difficulty zone"
    )
    assert season.attempts.success.tolist() == [3, 0, 2]


def test_rows_are_added_across_groups_only_on_request(files):
    given = files("player,half,pos,made,n|A,1,G,1,4|A,2,F,1,9|B,1,F,1,4|C,1,G,2,4")
    way, _ = given.ways_out("--group pos")
    apart = given.season(f"--group pos {way}").current()
    assert list(zip(apart.groups, apart.trials, strict=True))[:2] == [("G", 4), ("F", 9)]
    season = given.season("--group pos --repeats add")
    assert (season.groups.tolist(), season.current().groups.tolist()) == (list("GFG"), list("FFG"))


def test_a_summary_with_its_spread_equals_its_measurements(files):
    single = files("player,x|A,1|A,2|A,6|A,4|A,8|B,3|C,5|C,9").season("--column value=x")
    text = "Subject,game,n,mean,SD|1,a,3,3,2.6457513|1,b,2,6,2.8284271|2,a,1,3,NA|3,a,2,7,2.8284271"
    summary = files(text).season("--column value=mean --column trials=n --column player=Subject")
    for name in ("successes", "trials", "scatter", "rows"):
        np.testing.assert_allclose(getattr(summary, name), getattr(single, name), 1e-6)


@pytest.mark.parametrize(
    ("header", "options", "advice"),
    [
        ("y,vi,n", "se=vi", "--column variance=vi"),
        ("y,sd,n", "se=sd", "--column sd=sd --column trials=n"),
        ("y,SE,n", "trials=n", "--column se=SE --column trials=none"),
    ],
)
def test_a_measure_of_precision_keeps_its_own_role(files, header, options, advice):
    given = files(f"Study,{header}|1,2,.25,9|2,3,4,8")
    assert advice in given.refusal(f"--column value=y --column {options}")


def test_a_variance_gives_the_standard_error_and_a_study_its_name(files):
    read = files("Study,yi,vi|7,2,.25|9,3,4").read("--column value=yi --column variance=vi")
    assert (read.seasons[0].se.tolist(), read.seasons[0].players.tolist()) == ([0.5, 2], ["7", "9"])
    assert read.words["players"] == "studies"


def test_a_ratio_with_a_standard_error_is_asked_about(files):
    given, roles = files("site,OR,SE|A,2,.3|B,0.5,.4"), "--column value=OR --column se=SE"
    logs, plain = (given.season(f"{roles} {way}") for way in given.ways_out(roles))
    np.testing.assert_allclose([logs.counts.rate, plain.counts.rate], [np.log([2, 0.5]), [2, 0.5]])
    assert logs.statistic == "log OR"


def test_observed_and_expected_are_offered_and_may_be_per_100(files):
    given = files("ward,Observed deaths,Expected deaths|A,3,6.0|B,8,4.0")
    (way,) = given.ways_out()
    np.testing.assert_allclose(given.season(f"{way} --per 100").counts.rate, [50, 200])


@pytest.mark.parametrize(("draw", "options"), [("D", ""), ("T", ""), ("Draw", "--success W")])
def test_draws_in_a_log_are_asked_about(files, draw, options):
    given = files(f"player,Result|A,W|A,{draw}|A,L|B,{draw}|B,L")
    seasons = [given.season(f"{options} {way}") for way in given.ways_out(options)]
    assert [each.successes.tolist() for each in seasons] == [[1.5, 0.5], [1, 0]]


def test_numbers_may_be_the_players_and_a_yes_or_no_is_not(files):
    given = files("village,town,use|4,Y,N|4,Y,Y|9,N,N|9,Y,N|12,N,Y|12,N,Y")
    assert given.ways_out("--column successes=use") == ["--column player=village"]


@pytest.mark.parametrize(("levels", "refused"), [(500, False), (501, True)])
def test_categories_may_be_many(files, levels, refused):
    given = files("player,club,made,n|" + "|".join(f"P{n},c{n},1,4" for n in range(levels)))
    if refused:
        assert "limit is 500" in given.refusal("--covariate club")
    else:
        assert given.season("--covariate club").covariates.shape == (500, 500)


WEEKS = "season,week,day,player,made,n|" + "|".join(
    f"{year}-{year - 1999},{week},{year}-{9 + week // 4:02}-{10 + week},{who},1,{n}"
    for year in (2020, 2021)
    for week, n in ((2, 8), (9, 2), (10, 16), (11, 4))
    for who in "AB"
)


@pytest.mark.parametrize(
    ("options", "trials"),
    [
        ('--where "week<=10"', [26, 26]),
        ('--where "week<10"', [10, 10]),
        ('--where "week > 2" --where "week<11"', [18, 18]),
        ('--where "week>=10"', [20, 20]),
        ('--where "season>2020-21"', [30]),
        ('--where "day<=2021-09"', [30, 8]),
        ('--where "day>=2021-11-20"', [20]),
        ("--through 9", [30, 10]),
        ("--through 9 --season 2020-21", [10, 30]),
        ("--column period=day --through 2020-11-19", [10]),
        ("--column period=day --through 11-20", [30, 26]),
    ],
)
def test_comparisons_and_the_end_of_a_season(files, options, trials):
    read = files(WEEKS).read(options)
    assert [each.current().trials[0] for each in read.known] == trials


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--through 1", "comes before the first week"),
        ("--through May", "is not a week"),
        ('--where "player<5"', "compares numbers"),
        ('--where "weak<5"', "Did you mean 'week'"),
    ],
)
def test_a_bound_that_does_not_fit(files, options, cause):
    assert cause in files(WEEKS).refusal(options)


def test_a_cell_that_cannot_be_compared_is_not_dropped_in_silence(files):
    given = files("player,age,made,n|A,20,1,4|B,2l,1,4|C,22,1,4|D,30,1,4|Total,all,4,16")
    assert "line 3: age is '2l'" in given.refusal('--where "age<25"')


def test_a_comparison_reads_thousands_as_the_file_writes_them(files):
    given = files("player;made;n|A;400;1.250|B;900;2.100|C;90;200|D;5;1000")
    assert given.records('--where "n>=1000"') == "A 400/1250, B 900/2100, D 5/1000"


def test_a_heading_may_hold_a_sign_and_yaml_a_mapping(files):
    assert (
        files("player,FG<40,made,n|A,y,1,4|B,y,2,4|C,n,1,2").records('--where "FG<40=y"')
        == "A 1/4, B 2/4"
    )
    assert Settings(where={"pos": ["C", 1], "team!": "A"}).where == ["pos=C", "pos=1", "team!=A"]


def test_a_variant_depends_on_its_text_and_the_names_alone(files):
    rows = [f"{name},1,4" for name in "ABCDEFGHIJ"]

    def chosen(order, text):
        return "".join(
            sorted(files("|".join(["player,made,n", *order])).season(f"--variant {text}").names)
        )

    # The eight whose SHA-256 of "ada", a zero byte and the name is smallest.
    assert chosen(rows, "ada") == chosen(rows[::-1], "Ada") == "ABCDFHIJ" != chosen(rows, "bo")
    assert "more than 4" in files("|".join(["player,made,n", *rows[:4]])).refusal("--variant a")


def test_a_variant_keeps_both_halves_of_its_players():
    (whole,), (part,) = (read_input(Settings(variant=text)).seasons for text in (None, "7"))
    at = np.isin(whole.players, part.players)
    assert (part.variant.kept, part.variant.out_of, part.omissions) == (157, 197, ())
    np.testing.assert_array_equal(part.test_rate, whole.test_rate[at])


@pytest.mark.parametrize(
    ("name", "measure"), [("simulated-goals", "rate"), ("simulated-carries", "mean")]
)
def test_the_samples_name_their_own_roles(name, measure):
    season = read_input(Settings(dataset=name)).seasons[-1]
    assert (season.measure, season.origin.simulated) == (measure, True)


def test_namesakes_in_one_group_and_in_another_are_marked_by_both_group_and_team(files):
    text = "player,team,pos,made,attempts|Li,MIL,P,1,9|Li,SD,P,2,9|Li,SD,SS,3,9|Jo,SD,P,4,9"
    season = files(text + "|Al,MIL,SS,5,9").season("--group pos --repeats separate")
    made = dict(zip(season.players, season.successes, strict=True))
    assert made == {"Li (P, MIL)": 1, "Li (P, SD)": 2, "Li (SS, SD)": 3, "Jo": 4, "Al": 5}
