"""Tables that look like a usual layout, and would give other counts if they were read as one."""

import pytest

SQUAD = "Ivy,31,90|Jo,58,140|Kit,77,210|Lu,12,45|Mo,140,365"
READ = "Ivy 31/90, Jo 58/140, Kit 77/210, Lu 12/45, Mo 140/365"
HEAD = "player,made,attempts|"
TWO = "Ivy 30/80, Jo 5/90"
TALLIES = "Ivy,{0},30|Ivy,{1},50|Jo,{0},5|Jo,{1},85"
RARE = "Ivy 3/8000, Jo 5/9000"


def for_both(*rows):
    return "|".join(f"{name},{row}" for name in ("Ivy", "Jo") for row in rows)


READ_RIGHT = {
    "R's table as a data frame": ("Player,Result,Freq|" + TALLIES.format("Yes", "No"), TWO),
    "a frequency of 0 and 1": ("player,made,frequency|" + TALLIES.format(1, 0), TWO),
    "a frequency beside counts": ("Player,FREQ,FGM,FGA|Ivy,12.5,30,80|Jo,7.5,5,90", TWO),
    "a log whose n numbers its rows": (
        "n,player,outcome|" + "|".join(f"{n + 1},{'AB'[n % 2]},made" for n in range(14)),
        "A 7/7, B 7/7",
    ),
    "R's row names": ('"made" "att"|"Ivy" 30 80|"Jo" 5 90', TWO),
    "columns lined up with spaces": ("name  hits  ab|Ivy     30  80|Jo       5  90", TWO),
    "R's printed table": ("    made att|Ivy   30  80|Jo     5  90", TWO),
    "an empty cell between spaces": ("name note hits ab|Ivy  30 80|Jo x 5 90", TWO),
    "a pivot table": ("Row Labels,Sum of FTM,Sum of FTA|Ivy,30,80|Jo,5,90", TWO),
    "a numerator": ("ward,Numerator,Denominator|Ivy,30,80|Jo,5,90|Al,No data,Not Available", TWO),
    "money and times": (
        "Ad,Clicks,Impressions,Cost,Watched|Ivy,30,80,$4,1:10|Jo,5,90,$7,0:20",
        TWO,
    ),
    "saves beside goals": ("Player,SA,Svs,GA|Ivy,80,30,51|Jo,90,5,85", TWO),
    "the fuller of two names": (
        "player_id,player_name,player_display_name,made,n|1,I.,Ivy,30,80|2,J.,Jo,5,90",
        TWO,
    ),
    "a rate per thousand": ("Town,N,Rate ‰|Ivy,8000,0.375|Jo,9000,0.556", RARE),
    "a rate per 100k": ("Town,N,Rate per 100K|Ivy,8000,37.5|Jo,9000,55.6", RARE),
    "a rate over 10,000": ("Town,N,Rate per 10k|Ivy,8000,3.75|Jo,9000,5.56", RARE),
    "totals with a colon": (HEAD + SQUAD + "|Total: Search,90,200|Total - Video,9,70", READ),
    "a total of more than is shown": (HEAD + "All wards,900,2500|" + SQUAD, READ),
    "a team called All": (HEAD + SQUAD + "|All Blacks,150,400", READ + ", All Blacks 150/400"),
    "a rank under the players": (HEAD + SQUAD + "|Rank in 12 clubs,3,7", READ),
    "players called Min and Max": (HEAD + SQUAD + "|Min,1,4|Max,2,5", READ + ", Min 1/4, Max 2/5"),
    "rounds that are alike": (
        "player_id,round,made,n|" + for_both("a,5,20", "b,5,20", "c,7,20", "d,7,20"),
        "Ivy 24/80, Jo 24/80",
    ),
}


@pytest.mark.parametrize("kind", READ_RIGHT)
def test_read_with_no_option(files, kind):
    text, expected = READ_RIGHT[kind]
    assert files(text).records() == expected


ASKED = {
    "counted outcomes": ("player,outcome,n|" + TALLIES.format("made", "missed"), "how often", TWO),
    "counted ones and zeros": ("player_id,made,n|" + TALLIES.format(1, 0), "how often", TWO),
    "outcomes counted by venue": (
        "player_id,venue,made,n|" + for_both("home,1,9", "home,0,3", "away,1,4", "away,0,8"),
        "how often",
        "Ivy 13/24, Jo 13/24",
    ),
    "two ways to split the same play": (
        "player_id,split,H,AB|" + for_both("Away,9,30", "Day,4,20", "Home,11,45", "Night,16,55"),
        "more than one split",
        "Ivy 9/30, Jo 9/30",
    ),
    "a row for each measure": (
        "player_id,Measure ID,made,n|" + for_both("A,9,30", "B,4,20"),
        "more than one Measure ID",
        "Ivy 9/30, Jo 9/30",
    ),
    "the totals of two regions": (
        HEAD + SQUAD + "|Total North,200,550|Total South,230,600",
        "could be a total",
        READ,
    ),
    "a spreadsheet's statistics": (
        HEAD + SQUAD + "|Min,12,45|Max,140,365|St Dev,49,124",
        "extreme",
        READ,
    ),
    "nearly the sum": (HEAD + SQUAD + "|Wales,319,853", "could be a total", READ),
    "trials headed Number": (
        "player,week,made,Number|" + for_both("1,1,2", "2,0,3", "3,1,4"),
        "'Number'",
        "Ivy 2/9, Jo 2/9",
    ),
    "quarters with no game or date": (
        "player,period,made|" + for_both(*(f"{n % 4 + 1},{int(n < 5)}" for n in range(16))),
        "may divide each game",
        "Ivy 5/16, Jo 5/16",
    ),
    "a click-through rate": ("Ad,Impressions,CTR|Ivy,8000,0.04|Jo,9000,0.06", "0.04%", RARE),
    "wins and losses in Swedish": ("Team,V,F,PCT|Ivy,30,50,.375|Jo,5,85,.056", "'PCT'", TWO),
}


@pytest.mark.parametrize("kind", ASKED)
def test_asked_with_options_that_settle_it(follow_hints, kind):
    text, cause, expected = ASKED[kind]
    follow_hints(text, None, cause, expected)


def test_a_frequency_has_no_effect_on_counts_and_so_is_refused(files):
    given = files("player,FT,FTA,G|Ivy,30,80,3|Jo,5,90,4")
    assert "one column of outcomes" in given.refusal("--column frequency=G")


@pytest.mark.parametrize(
    ("early", "late"),
    [("0", "1"), ("Before", "After"), ("Pre All-Star", "Post All-Star")],
)
def test_a_first_half_with_as_many_trials_as_the_second_is_no_total(files, early, late):
    season = files("player,period,made,n|" + for_both(f"{early},8,20", f"{late},13,20")).season()
    assert (list(season.successes), list(season.test_rate)) == ([8, 8], [0.65, 0.65])


@pytest.mark.parametrize(
    ("early", "late"), [("Before", "After"), ("Pre-ASB", "Post-ASB"), ("Spring 2031", "Fall 2031")]
)
def test_words_that_tell_the_time_outrank_the_alphabet(files, early, late):
    season = files("player,period,made,n|" + for_both(f"{late},3,9", f"{early},8,20")).season()
    assert list(season.trials) == [20, 20]


def test_ids_that_were_saved_as_decimals_match(files):
    given = files("player_id,FT,FTA|101,30,80|7,5,90", "player_id,FT%|7.0,.25|101.0,.5")
    assert list(given.season().test_rate) == [0.5, 0.25]


def test_an_id_is_shown_by_the_name_that_goes_with_it(files):
    given = files("Site ID,Site Name,Town,made,n|1,Ivy,Ayr,30,80|2,Jo,Ely,5,90")
    assert given.records("--column 'player=Site ID'") == TWO


def html(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row.split(",")) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def test_footnotes_and_hidden_sort_keys_are_no_digits(files):
    ivy, jo = "Ivy<sup>[a]</sup>,30,80<sup>1</sup>", "Jo,5,<span style='display:none'>1</span>90"
    assert files(html("Player,H,AB", ivy, jo), name="page.html").records() == TWO


def test_an_index_that_is_headed_on_a_row_of_its_own(files):
    page = html(",,Made,Att", "Player,Half,,", "Ivy,1,9,30", "Ivy,2,21,50", "Jo,1,5,90")
    assert files(page, name="page.html").records() == TWO
    assert files(",Made,Att|Al,,|Ivy,30,80|Jo,5,90").records() == TWO


def test_the_commas_of_a_title_are_not_the_separator(files):
    given = files("Putts|Columns are player, #tries, #successes||name n y|Ivy 80 30|Jo 90 5")
    assert given.records() == TWO
