"""Every claim of the analyst's reports, checked against their tables as they are printed.

Each sentence that names a player, or holds more than one number, must match the pattern of a
`@claim` below. So a new sentence of that sort needs a new check here. If no
printed table shows what it claims, check it against the report's CSV files, `report.files`.
"""

import re

import numpy as np
import pytest
from printed_reports import NAME, PrintedReport, Scenario, column, value
from scipy import stats

NUMBER = r"[−+]?[\d,]*\.?\d+%?"
CHANCE = r"(?:over |under )?[\d.]+%"
NAMES = rf"{NAME}(?:(?:, | and ){NAME})*"
AVERAGE = "(?:the|their group’s|the group’s) average"
AHEAD, SIDE = ("better than", "above"), "better than|worse than|above|below"
ERROR = r"the same as|more than|[\d.]+% (?:less|more) than|[\d,.]+ times"
# The parts that hold claims. The others are tables, figures and their captions, and the method.
PARTS = (
    *("finding", "shrinkage", "luck", "changes", "check", "losses"),
    *("projection", "sheet-note", "overview", "seasons-verdict"),
)
CLAIMS = {}


def claim(pattern):
    """Register a check, which is given the report and the named groups of a whole sentence."""
    return lambda check: CLAIMS.setdefault(re.compile(pattern + r"\."), check)


def names_in(text):
    return re.findall(NAME, text or "")


def clearly(table, side):
    chance = column(table, "Chance (of beating|above) average")
    return table[chance >= 95] if side in AHEAD else table[chance <= 5]


def is_lower_better(report):
    return "Lower is better" in report.text


# Page one


@claim(rf"This report (?:compares|projects .*, for the) (?P<count>{NUMBER}) players .*")
def the_league(report, count):
    assert value(count) == len(report.csv)


@claim(rf"None of (?:the|these) (?P<count>{NUMBER}) .* clearly differs from {AVERAGE}.*")
def nobody_differs(report, count):
    table = report.ranked
    assert value(count) == len(table)
    assert len(clearly(table, "above")) == len(clearly(table, "below")) == 0
    assert "clearly differ" in report.sentences("finding")[0]
    assert names_in(report.parts["finding"]) == []


@claim(
    rf"Of the (?P<total>{NUMBER}) players, (?:none of the (?P<count>{NUMBER}) with|only one has) "
    rf"enough data to be ranked.* clearly differs? from {AVERAGE}.*"
)
def nobody_ranked_differs(report, total, count):
    the_league(report, total)
    nobody_differs(report, count or "1")


@claim(rf"None of (?:the|these) (?P<count>{NUMBER}).* is clearly (?P<side>{SIDE}) {AVERAGE}")
def nobody_on_one_side(report, count, side):
    assert (value(count), len(clearly(report.ranked, side))) == (len(report.ranked), 0)


@claim(rf"(?P<names>{NAMES}) (?:is|are) very likely (?P<side>{SIDE}) {AVERAGE}")
def all_on_one_side(report, names, side):
    assert set(names_in(names)) == set(clearly(report.ranked, side).index)
    are_on_page_one(report, names, side)


@claim(
    rf"Of (?:the|these) (?P<total>{NUMBER})[a-z ]*, (?P<count>{NUMBER}) (?:is|are) very likely "
    rf"(?P<side>{SIDE}) {AVERAGE}(?:, including (?P<names>{NAMES}))?"
)
def many_on_one_side(report, total, count, side, names):
    table = report.ranked
    assert (value(total), value(count)) == (len(table), len(clearly(table, side)))
    are_on_page_one(report, names, side)


def are_on_page_one(report, names, side):
    table = report.tables["players" if report.kind == "sheet" else "top"]
    assert set(names_in(names)) <= set(clearly(table, side).index)
    if average := re.search(rf"The (?:projected )?average is ({NUMBER})", report.text):
        gaps = column(table.loc[names_in(names)], "Estimate|Projection") - value(average[1])
        is_above = (side in AHEAD) != is_lower_better(report)
        assert (gaps > 0).all() if is_above else (gaps < 0).all()


@claim(
    rf"(?P<name>{NAME}) ranks first, at (?P<estimate>{NUMBER}), (?P<link>and|but) the chance of "
    rf"truly being the \w+ is (?:only )?(?P<chance>{CHANCE})"
)
def a_clear_leader(report, name, estimate, link, chance):
    top = report.tables["top"]
    assert top.index[top["Rank"] == "1"].tolist() == [name]
    assert name in clearly(top, "above").index
    assert value(estimate) == column(top, "Estimate|Projection")[name]
    assert value(chance) == column(top.loc[[name]], "Chance of being")[name]
    assert (link == "but") == (value(chance) < 50)


@claim(rf"The chance that the player ranked first is truly .* is (?:only )?(?P<chance>{CHANCE})")
def an_unnamed_leader(report, chance):
    first = report.tables["top"].iloc[:1]
    assert value(chance) == column(first, "Chance of being").iloc[0]
    assert len(clearly(first, "above")) == 0


@claim(rf"(?P<name>{NAME}) weighs heavily in the average, which .* be (?P<without>{NUMBER})")
def one_dominates_the_average(report, name, without):
    others = report.csv[report.csv["name"] != name]
    total, size = (report.csv.columns.get_loc("raw") - back for back in (2, 1))
    pooled, others_pooled = (
        t.iloc[:, total].sum() / t.iloc[:, size].sum() for t in (report.csv, others)
    )
    average = value(re.search(rf"The average is ({NUMBER})", report.text)[1])
    assert value(without) == pytest.approx(average * others_pooled / pooled, rel=0.05)


@claim(rf"First place is shared by (?P<count>{NUMBER}) players")
def a_shared_lead(report, count):
    assert value(count) == (report.ranked["Rank"] == "1").sum() > 1


@claim(r"Compared with what was expected, (?P<above>\S+) .* higher, and (?P<below>\S+) .* lower")
def against_expected(report, above, below):
    chance = column(report.ranked, "Chance above 1")
    assert (value(above), value(below)) == ((chance >= 95).sum(), (chance <= 5).sum())


@claim(
    rf"Without the trend, (?:(?P<unclear>{NAMES}) would not clearly differ from {AVERAGE})?"
    rf"(?:, and )?(?:(?P<not_first>{NAME}) would not rank first)?"
)
def the_trend_moves_a_verdict(report, unclear, not_first):
    without = PrintedReport(report.settings | {"size-trend": "off"}, report.kind)
    everyone = without.ranked
    for side in ("above", "below"):
        still_clear = set(clearly(report.ranked, side).index) & set(clearly(everyone, side).index)
        assert not still_clear & set(names_in(unclear))
    assert not_first not in everyone.index[everyone["Rank"] == "1"]


@claim(rf"Our projection's squared error was (?P<error>{ERROR}) (?:the )?(?P<rival>[\w ]+)'s")
def against_the_best_baseline(report, error, rival):
    table = report.tables["record"]
    assert same_words(error, table.iloc[-1, -1])
    assert table.columns[-1] == f"Squared error against {rival}’s"
    misses = [column(table, start).iloc[-1] for start in ("Marcel", "Latest raw")]
    assert column(table, f"(?i){rival}").iloc[-1] == min(misses)


@claim(r"It came closer in (?P<wins>\w+) of the (?P<seasons>\d+) seasons")
def seasons_against_the_baseline(report, wins, seasons):
    cells = report.tables["record"].iloc[:-1, -1]
    assert (value(wins), value(seasons)) == (cells.str.endswith("less").sum(), len(cells))


# The funnel


@claim(rf"Here (?P<count>{NUMBER}) of (?P<total>{NUMBER}) do(?:es)?(?P<rest>.*)")
def outside_the_funnel(report, count, total, rest):
    zones = report.csv.set_index("name")["funnel"].astype(str)
    outside = zones[zones.str.endswith("99.8")]
    assert (value(count), value(total)) == (len(outside), len(zones))
    by_chance = stats.binomtest(len(outside), len(zones), 0.002, alternative="greater").pvalue
    assert (by_chance < 0.025) == ("which is more than chance explains" in rest)
    if (table := report.tables.get("outliers")) is None:
        assert set(names_in(report.parts["shrinkage"])) == set(outside.index)
        return
    assert set(table.index) == set(outside.index)
    for name, row in table.iterrows():
        limits, raw = [value(each) for each in row.iloc[-1].split(" to ")], value(row.iloc[-2])
        assert raw >= limits[-1] if outside[name].startswith("above") else raw <= limits[0]


@claim(rf"Chance could explain that many, but not one as far out as (?P<name>{NAME})")
def one_too_far_out(report, name):
    assert report.csv.set_index("name")["funnel"][name].endswith("99.8")


@claim(rf"(?P<names>{NAMES}) lies? (?P<side>above|below) the limits")
def named_outside_the_funnel(report, names, side):
    outside = report.csv["name"][report.csv["funnel"] == f"{side} 99.8"]
    assert set(names_in(names)) == set(outside)


@claim(rf"The estimates? of (?P<names>{NAMES})(?:, among others,)? may be too cautious")
def far_from_their_estimates(report, names):
    table = report.tables["luck"].loc[names_in(names)]
    assert (column(table, "Raw") != column(table, "Estimate")).all()


# Changes and the check


@claim(r"Since (?P<since>.+?), among those ranked both times[a-z ]*, the estimate (?P<moves>.*)")
def the_largest_changes(report, since, moves):
    table = report.tables["period-changes" if "week" in since else "season-changes"]
    table = table.drop("All together")
    change, now = column(table, "Change"), column(table, "Estimate now")
    assert np.allclose(change, now - column(table, "Estimate then")) and change.all()
    assert now.tolist() == column(report.ranked.loc[table.index], "Estimate").tolist()
    found = re.findall(rf"(rose|fell) most for ({NAMES}), by ({NUMBER})", moves)
    assert {verb for verb, _, _ in found} == {"rose" if by > 0 else "fell" for by in change}
    for verb, names, size in found:
        largest = change.max() if verb == "rose" else change.min()
        assert value(size) == abs(largest)
        assert set(names_in(names)) == set(table.index[change == largest])


@claim(rf"The average went from (?P<before>{NUMBER}) to (?P<now>{NUMBER})")
def the_change_in_the_average(report, before, now):
    tables = [table for name, table in report.tables.items() if name.endswith("-changes")]
    rows = [table.loc["All together", ["Estimate then", "Estimate now"]] for table in tables]
    assert before != now and [before, now] in [row.tolist() for row in rows]


@claim(
    rf"(?P<prediction>[\w ]+)'s squared error was (?P<error>{ERROR}) the raw \w+'s, "
    r"a gap that (?P<verdict>is more than chance explains|chance could explain) "
    r"\(p (?P<sign>.) (?P<p>[\d.]+)\)"
)
def against_the_raw_rate(report, prediction, error, verdict, sign, p):
    table = report.tables["losses"]
    assert same_words(error, table.loc[prediction].iloc[-1])
    errors = column(table, "Summed squared error")
    assert ("less" in error) == (errors[prediction] < errors.iloc[0])
    if share := re.match(r"([\d.]+)%", error):
        assert value(share[1]) == pytest.approx(
            100 * abs(errors[prediction] / errors.iloc[0] - 1), abs=0.7
        )
    assert verdict.startswith("is more") == (sign == "<" or value(p) < 0.05)


def same_words(in_sentence, in_table):
    return re.sub(" (than|as)$", "", in_sentence) == in_table.removesuffix(" as much")


# The sheet


@claim(rf"(?P<name>{NAME}) has an? \w+ of (?P<estimate>{NUMBER}), from .*")
def one_player(report, name, estimate):
    table = report.tables["players"]
    assert value(estimate) == column(table, "Estimate|Projection")[name]
    paragraph = next(each for each in report.parts["finding"].split("\n\n") if name in each)
    chance = column(table, "Chance (of beating|above) average")[name]
    verdict = re.search(rf"very likely ({SIDE}) .* is ({CHANCE})\.", paragraph)
    assert bool(verdict) == (not 5 < chance < 95)
    if verdict:
        assert (verdict[1] in AHEAD, value(verdict[2])) == (chance >= 95, chance)
    rank = re.search(rf"That ranks ({NUMBER}) of", paragraph)
    assert (rank[1] if rank else "–") == table["Rank"][name]


@claim(r"(?:That ranks|It is very likely) .*")
def checked_with_its_paragraph(report):
    assert report.kind == "sheet"


@claim(rf"The chance that (?P<first>{NAME}) is truly .* (?P<second>{NAME}) is (?P<chance>{CHANCE})")
def head_to_head(report, first, second, chance):
    estimates = column(report.tables["players"], "Estimate|Projection")
    lead = estimates[first] - estimates[second]
    assert lead <= 0 if is_lower_better(report) else lead >= 0
    # A skewed posterior can have the higher mean and yet be the lower slightly more often.
    assert value(chance) >= 40


@claim(rf"The average of all (?P<count>{NUMBER}) players is {NUMBER}")
def the_league_of_a_sheet(report, count):
    assert value(count) > len(report.tables["players"])


# The overview


@claim(
    rf"The average was (?P<first>{NUMBER}) in (?P<start>\d+), and (?P<again>again )?"
    rf"(?P<last>{NUMBER}) in (?P<end>\d+)"
)
def the_course_of_the_average(report, first, start, again, last, end):
    averages = report.tables["reports"]["Average"]
    assert (start, first, end, last) == (*next(averages.items()), *list(averages.items())[-1])
    assert bool(again) == (first == last)


@claim(rf"Its (?P<end>lowest|highest) was (?P<average>{NUMBER}) in (?P<season>\d+)")
def an_extreme_average(report, end, average, season):
    averages = column(report.tables["reports"], "Average")
    extreme = averages.min() if end == "lowest" else averages.max()
    assert value(average) == averages[season] == extreme
    assert extreme not in (averages.iloc[0], averages.iloc[-1])


@claim(
    rf"On average, the estimates of (?P<name>{NAME}) are furthest .*: "
    rf"by (?P<gap>{NUMBER})(?: points)?, over (?P<count>\d+) seasons"
)
def the_best_career(report, name, gap, count):
    careers = report.tables["careers"]
    gaps = column(careers, "Against the average").abs()
    assert (value(gap), count) == (gaps[name], careers["Seasons"][name])
    assert gaps[name] == gaps.max() and column(careers, "Seasons very likely")[name] > 0


@claim(r"(?P<prediction>[\w ]+) beat the raw \w+ in (?:all|(?P<wins>\w+) of the) \d+ seasons")
def seasons_against_the_raw_rate(report, prediction, wins):
    cells = report.tables["seasons"][prediction].iloc[:-1]
    assert cells.str.endswith("less").sum() == (value(wins) if wins else len(cells))


# These hold several numbers, but only define a term or say what was done.
DEFINITIONS = re.compile(
    r"One ordinary player in 500|Estimates made from|The other, Marcel|This overview"
)


def check_report(report):
    """Check each claim of a report, and return the checks that were used."""
    used = set()
    for sentence in (each for part in PARTS for each in report.sentences(part)):
        matches = [
            (found, check) for p, check in CLAIMS.items() if (found := p.fullmatch(sentence))
        ]
        for found, check in matches:
            try:
                check(report, **found.groupdict())
            except AssertionError as error:
                raise AssertionError(f"{report.kind} of {report.settings}: {sentence}") from error
            used.add(check)
        is_claim = names_in(sentence) or len(re.findall(NUMBER, sentence)) > 1
        assert matches or not is_claim or DEFINITIONS.match(sentence), f"Unchecked: {sentence}"
    assert not re.findall(
        r"\b(?:nan|inf|None(?! of| rose| fell)|1 more|1 players)\b|\.0{6}", report.text
    )
    return used


def check_page_one(report):
    """It is short, it does not keep silent on whether anybody differs, and the CSV agrees."""
    finding = " ".join(report.sentences("finding"))
    assert len(finding.split()) <= 130, finding
    assert re.search("very likely|clearly differ", finding), finding
    if bar := re.search(rf"To be ranked, a record needs ({NUMBER}) ", report.text):
        record = report.ranked.filter(regex=" / |^Trials$").iloc[:, 0]
        assert min(value(each.split(" / ")[-1]) for each in record) >= value(bar[1])
    ranks = report.csv.set_index("name")["rank"].dropna()
    assert ranks.to_dict() == column(report.ranked, "Rank").to_dict()


def check_league(scenario):
    print(scenario)  # pytest shows this, with its seed, if a check fails.
    settings = scenario.save()
    whole = settings | {"listed": "all"}
    reports = [PrintedReport(whole, "season")]
    if scenario.seasons > 1:
        reports += [PrintedReport(whole | {"next": True}, "projection")]
    for report in reports:
        check_page_one(report)
    if scenario.seasons > 1:
        reports += [PrintedReport(settings, "overview")]
    chosen = {"team": "TeamC"} if scenario.seed % 2 else {"player": ["U1x", "U2x"]}
    reports += [PrintedReport(settings | chosen, "sheet")]
    return set().union(*map(check_report, reports))


@pytest.mark.parametrize("seed", [0, 2, 8])
def test_a_few_leagues(seed):
    """A quick trial for a new claim. To repeat a failure of the next test, put its seed here."""
    assert check_league(Scenario.of(seed))


@pytest.mark.slow
def test_every_claim_agrees_with_the_printed_tables():
    used = set().union(*(check_league(Scenario.of(seed)) for seed in range(30)))
    # A check that no league reaches proves nothing. These are rare, and have their own tests.
    rare = {
        a_shared_lead,
        one_dominates_the_average,
        the_trend_moves_a_verdict,
        one_too_far_out,
        far_from_their_estimates,
    }
    assert [check.__name__ for check in CLAIMS.values() if check not in used | rare] == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 26])
def test_the_claims_on_3000_players(seed):
    assert check_league(Scenario.of(seed, players=3000))
