"""Sentences that must stay true and grammatical on a stranger's file, with the real estimator."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from analyst_seasons import planned, says, source, written
from wording import check, league_from_files, readable, season, source_of

from estimators.counts import Attempts
from report.document.fill import Writer


def report_on(heading, rows, **flags):
    """The titles and texts of a report, and of a sheet on its first and last rows, on one line."""
    Path("data.csv").write_text("\n".join([heading, *(",".join(map(str, r)) for r in rows)]))
    first, second = (str(row[0]) for row in (rows[0], rows[-1]))
    text = ""
    for chosen in ({}, {"player": [first, second]}):
        filled = source_of(league_from_files(data="data.csv", **flags, **chosen))
        text += f"{filled.front_matter['title']} {readable(filled)}"
    return " ".join(text.split())


def columns(**roles):
    return {"column": [f"{role}={heading}" for role, heading in roles.items()]}


DOSES = list(zip("ABCDEF", [0, 0, 1, 1, 2, 2], strict=True))
MEANS = [(name, 10, mean, 9) for name, mean in zip("ABCDE", [50, 61, 42, 75, 55], strict=True)]


def test_means_with_no_spread_are_called_rough():
    roles = columns(value="mean", trials="n")
    text = report_on("name,n,mean", [row[:3] for row in MEANS], **roles)
    check(text, ["estimates are rough", "by mean value"])
    text = report_on("name,n,mean,sd", MEANS, **columns(value="mean", trials="n", sd="sd"))
    check(text, [], ["are rough"])


@pytest.mark.parametrize(
    ("heading", "roles", "phrases"),
    [
        (
            "fatal,pop",
            ("events", "exposure"),
            ["“fatal” per 1,000 people", "events in 50,000 people"],
        ),
        ("fatal,area", ("events", "exposure"), ["per 1,000 units of area", "50,000 units of area"]),
        ("deaths,vehicmiles", ("events", "exposure"), ["deaths per 1,000 units of “vehicmiles”"]),
        ("nclaims,patient_days", ("events", "exposure"), ["“nclaims” per 1,000 patient-days"]),
        ("deaths,npatients", ("successes", "trials"), ["by deaths per attempt"]),
        ("died,size", ("successes", "trials"), ["by “died” rate", "from 400 of 50,000 attempts"]),
        ("BB,BF", ("successes", "trials"), ["400 “BB” in 50,000 “BF”"]),
        ("H,AB", ("successes", "trials"), ["400 hits in 50,000 at-bats"]),
        ("FGM,FGA", ("successes", "trials"), ["400 field goals in 50,000 attempts"]),
        ("W,G", ("successes", "trials"), ["by win rate", "400 wins in 50,000 games"]),
        ("cost,visits", ("total", "trials"), ["“cost” per visit", "from a mean of"]),
        ("Mean age,n", ("value", "trials"), ["by “Mean age”"]),
    ],
)
def test_a_heading_follows_a_number_only_if_it_can_be_counted(heading, roles, phrases):
    size = 50_000.25 if "exposure" in roles else 50_000
    rows = [(name, 100 * at, size) for at, name in enumerate("ABCD", 1)]
    named = dict(zip(roles, heading.split(","), strict=True))
    text = report_on(f"name,{heading}", rows, better="higher", **columns(**named))
    check(text, phrases, [] if roles[1] == "trials" else ["are rough"])


def test_an_outcome_is_not_called_a_column():
    rows = [
        (team, result)
        for team, results in enumerate(["WWL", "WLL", "LLL", "LWL"])
        for result in results
    ]
    text = report_on("team,Result", rows, success="W", **columns(player="team"))
    check(text, ["the column “Result” of", "the outcome “W”", "2 of 3 attempts"], ["column “W”"])


def test_a_draw_is_said_to_count_a_half():
    rows = [("A", 6, 3, 1), ("B", 4, 2, 4), ("C", 1, 3, 6), ("D", 4, 0, 6)]
    text = report_on("Team,W,D,L", rows, **columns(draws="D"))
    check(text, ["7.5 wins in 10 results", "A draw counts as half a win", "“W”, “L” and “D” of"])
    check(report_on("Team,W,D,L", rows, **columns(draws="none")), [], ["A draw", "“D”"])


def test_a_ratio_is_expected_to_be_its_scale():
    rows = [("A", 12, 10.5), ("B", 30, 21.5), ("C", 9, 14.5), ("D", 5, 6.5)]
    text = report_on(
        "name,deaths,expected", rows, per=100, **columns(events="deaths", expected="expected")
    )
    assert "A ratio of 100 is as expected" in text


def test_every_effect_is_ranked():
    precision = np.array([400, 300, 1, 0.5, 0.1])
    text = says(season(precision * [0.1, 0.3, 1, -2, 3], precision, measure="effect"))
    check(text, ["All 5 players"], ["Not ranked", "To be ranked"])


@pytest.mark.parametrize(
    ("names", "labels"),
    [(["UK", "Italy", "France"], ["UK", "Italy"]), (["1", "2", "none"], ["Ward 1", "Ward none"])],
)
def test_all_groups_are_named_alike(names, labels):
    groups = np.array(names * 3, dtype=object)
    text = says(season(np.arange(9) * 9, 100, groups=groups, group_heading="ward"))
    check(text, [f"| {label} |" for label in labels], ["Ward UK"])


@pytest.mark.parametrize(("values", "style"), [(2, "None"), (3, "None"), (20, "-")])
def test_a_flag_or_a_code_is_not_drawn_as_a_curve(values, style):
    level, random = np.arange(400.0) % values, np.random.default_rng(0)
    made, player = 1.0 * (random.random(400) < 0.3 + 0.4 * level / values), np.arange(400) // 100
    data = season(np.bincount(player, made), 100, attempts=Attempts(player, made, {"kind": level}))
    filled = source(data, format="pdf", difficulty="kind")
    assert filled.figures["./difficulty.svg"]().axes[0].lines[0].get_linestyle() == style
    assert ("smoothed" in filled.parts["difficulty-curves"]) == (style == "-")


@pytest.mark.parametrize("has_rare_values", [True, False])
def test_a_curve_that_goes_beyond_the_quoted_rates_is_said_to(has_rare_values):
    random = np.random.default_rng(0)
    distance = random.gamma(3, 5, 2000).round() if has_rare_values else np.arange(2000.0) % 8
    made, player = 1.0 * (random.random(2000) < np.exp(-distance / 20)), np.arange(2000) // 500
    attempts = Attempts(player, made, {"distance": distance})
    text = says(season(np.bincount(player, made), 500, attempts=attempts), difficulty="distance")
    assert ("where the rate goes further" in text) == has_rare_values


def test_a_trend_that_page_one_does_not_allow_for_is_put_down_to_luck():
    """These players are all alike, and each is dropped after a first week with few hits."""
    random = np.random.default_rng(0)
    first_week = random.binomial(20, 0.25, 300)
    later = np.where(first_week <= 3, 0, random.integers(200, 500, 300))
    text = says(season(first_week + random.binomial(later, 0.25), 20 + later))
    assert "probability of a trend is over 99%" in text
    check(text, ["mostly down to luck"], ["a trend towards"])


def test_skewed_means_of_one_name_in_two_groups_are_described_as_such():
    random = np.random.default_rng(0)
    rows = [
        (f"Ward {ward}", kind, round(random.exponential(mean * (1 + ward / 8)), 2))
        for ward in range(8)
        for kind, mean in (("major", 13), ("minor", 3))
        for _ in range(30)
    ]
    Path("data.csv").write_text(
        "\n".join(["name,kind,days", *(f"{a},{b},{c}" for a, b, c in rows)])
    )
    flags = columns(value="days") | {"group": "kind", "repeats": "separate"}
    text = " ".join(readable(source_of(league_from_files(data="data.csv", **flags))).split())
    said = ["counts once in each", "own centres vary", "grows with the square of the mean"]
    check(text, said, ["of an average player"])


def pdf_rows(data, **flags):
    tables = source(data, format="pdf", **flags).attachments.values()
    return [row for table in tables for row in json.loads(table)]


@pytest.mark.parametrize("players", [12, 40])
def test_listed_also_limits_page_one(players):
    rows = pdf_rows(season(np.arange(players), 100), listed=4)
    assert re.findall(r"P\d+", str(rows)) == [f"P{players - 1}", f"P{players - 2}", "P1", "P0"]


@pytest.mark.parametrize(
    ("name", "kept"), [("Ada", True), ("Adaeze Featherstonehaugh-Smith", False)]
)
def test_on_paper_a_team_gives_way_to_long_names(name, kept):
    names = np.array([f"{name} {at}" for at in range(4)], dtype=object)
    data = replace(season([1, 5, 9, 13], 20), names=names, teams=np.full(4, "Northfield", object))
    assert ("Northfield" in str(pdf_rows(data))) == kept


def test_listed_with_html_alone_is_refused(shrinkage):
    done = shrinkage("report", "--dataset", "simulated-goals", "--listed", "4", "--to", "html")
    assert done.status and "--listed has no effect on HTML" in done.err


def test_a_renamed_column_is_singular_after_per():
    rows = [(name, 10 * at, 30) for at, name in enumerate("ABCD")]
    roles = columns(events="goals", exposure="XQ")
    assert "by goals per game." in report_on("name,goals,XQ", rows, words=["XQ=games"], **roles)


def test_page_one_says_what_hospitals_are_not_adjusted_for():
    rows = [(name, 10 * at, 300) for at, name in enumerate("ABCD")]
    roles = columns(player="Hospital Name", successes="deaths", trials="patients")
    text = report_on("Hospital Name,deaths,patients", rows, **roles)
    check(text, ["Hospitals ranked by", "nothing else, such as how ill the patients were"])


def test_changes_are_measured_from_a_week_ago_or_from_since():
    random = np.random.default_rng(0)
    rows = [
        (name, f"2024-06-{day:02}", random.binomial(40, 0.2 + 0.02 * day * (name == "A")), 40)
        for day in range(1, 21)
        for name in "ABCDE"
    ]
    heading = "name,date,made,attempts"
    assert "Since 2024-06-13, among" in report_on(heading, rows)
    assert "Since 2024-06-05, among" in report_on(heading, rows, since="2024-06-05")


def test_a_meta_regression_names_its_covariate_and_gives_its_coefficient():
    # With equal standard errors the fit is least squares, whose slope here is 0.5.
    rows = [
        (name, 0.5 * dose + 0.1 * (-1) ** at, 0.1, dose) for at, (name, dose) in enumerate(DOSES)
    ]
    roles = columns(value="effect", se="se")
    text = report_on("name,effect,se,dose", rows, estimator="reml", covariate="dose", **roles)
    check(
        text,
        [
            "use dose as a guide to each true effect, but are not adjusted",
            "| dose | 0.500 |",
            "restricted maximum likelihood",
        ],
    )


def test_words_that_are_run_together_get_no_singular():
    rows = [(name, 10 * at, 3.5) for at, name in enumerate("ABCD", 1)]
    roles = columns(events="deaths", exposure="personyears")
    assert "by deaths per unit of “personyears”" in report_on(
        "name,deaths,personyears", rows, **roles
    )


def test_the_size_of_the_league_comes_before_the_number_who_are_ranked():
    text = says(season([20] * 6 + [21] + [1] * 11, [100] * 7 + [5] * 11))
    assert "Finding Of the 18 players, none of the 7 with enough data to be ranked" in text
    assert "allow for chance, but for nothing else." in text


def test_a_method_that_is_not_bayesian_has_no_posteriors():
    rows = [(name, at / 4, 0.1) for at, name in enumerate("ABCDE")]
    text = report_on("name,y,se", rows, estimator="reml", **columns(value="y", se="se"))
    check(text, ["Plausible ranks come from"], ["posterior"])


def test_an_overview_tells_each_fault_once_and_names_no_folder():
    rows = [
        f"{name},{year},{'x' if name == 'A' and year > 2020 else 3 + at},20"
        for year in range(2019, 2024)
        for at, name in enumerate("ABCDE")
    ]
    path = Path("private/data.csv").absolute()
    path.parent.mkdir()
    path.write_text("\n".join(["name,season,made,attempts", *rows]))
    league = league_from_files(data=str(path))
    context = planned(league)["overview"].contents().context | {"stem": "overview"}
    text = readable(Writer(league).fill("overview", context, "docx"))
    check(text, ["Seasons 2021, 2022 and 2023: data.csv, line 12"], ["private"])
    assert text.count("not a number") == 1
    assert "dropped" not in text

    league = league_from_files(data=str(path), **{"bad-rows": "drop"})
    context = planned(league)["overview"].contents().context | {"stem": "overview"}
    text = readable(Writer(league).fill("overview", context, "docx"))
    check(text, ["In all, 3 rows were dropped"], ["not a number"])


def test_an_overview_does_not_say_who_comes_first():
    years = [season([20, 40, 60, 80], 100, name=str(at), time=at) for at in (2001, 2002)]
    data = [replace(each, statistic="XQ") for each in years]
    assert "The highest comes first" in says(data, stem="2002")
    assert "through 2 seasons.\nThe average" in written(data, stem="overview")
