"""Sentences that must stay true and grammatical on a stranger's file, with the real estimator."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from analyst_seasons import plain_fit, says, source, steady_years
from wording import check, league_from_files, readable, season, source_of

from estimators.counts import Attempts, Covariate


def report_on(heading, rows, **flags):
    """The title and the text, on one line."""
    Path("data.csv").write_text("\n".join([heading, *(",".join(map(str, r)) for r in rows)]))
    filled = source_of(league_from_files(data="data.csv", **flags))
    return " ".join(f"{filled.front_matter['title']} {readable(filled)}".split())


def columns(**roles):
    return {"column": [f"{role}={heading}" for role, heading in roles.items()]}


MEANS = [(name, 10, mean, 9) for name, mean in zip("ABCDE", [50, 61, 42, 75, 55], strict=True)]


def test_means_with_no_spread_are_called_rough():
    roles = columns(value="mean", trials="n")
    text = report_on("name,n,mean", [row[:3] for row in MEANS], **roles)
    check(text, ["estimates are rough", "differences is a guess", "by mean value"], ["are learnt"])
    text = report_on("name,n,mean,sd", MEANS, **columns(value="mean", trials="n", sd="sd"))
    check(text, ["are learnt"], ["are rough", "guess"])


@pytest.mark.parametrize(
    ("heading", "roles", "phrases"),
    [
        ("fatal,pop", ("events", "exposure"), ["“fatal” per person", "events in 50,000 people"]),
        ("fatal,area", ("events", "exposure"), ["per unit of area", "50,000 units of area"]),
        ("died,size", ("successes", "trials"), ["by “died” rate", "from 400 of 50,000 attempts"]),
        ("BB,BF", ("successes", "trials"), ["400 “BB” in 50,000 “BF”"]),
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


def test_page_one_says_when_earlier_seasons_outweigh_this_one():
    *past, now = steady_years(5)
    now = replace(now, successes=np.array([2.0, 4, 8, 7]), trials=np.full(4, 10.0))
    finding = says([*past, now], stem="2004").split("|")[0]
    earlier, own = re.search(r"of the weight \((\d+)%\) than this one \((\d+)%\)", finding).groups()
    assert int(earlier) > 50 > int(own)
    assert "P2 has the highest raw rate this season, and ranks 2 of 4" in finding
    stand_in = replace(now, successes=np.array([1.0, 4, 8, 7]), trials=np.array([1.0, 10, 10, 10]))
    check(
        says([*past, stand_in], stem="2004"), ["For those ranked, earlier", "P2 has their highest"]
    )
    assert "more of the weight" in says([*past, now], player="P2")
    assert "more of the weight" not in says([*past, now], stem="2004", history="off")


def test_a_covariates_gap_is_that_of_true_rates():
    # The effects rise by 2 over the covariate's range, and each keeps much of its own weight.
    dose = np.repeat([0.0, 1], 40)
    effects = 2 * dose + np.tile(np.linspace(-2, 2, 40), 2)
    fields = {"covariates": dose[:, None], "covariate_columns": (Covariate("dose"),)}
    text = says(season(4 * effects, 4, measure="effect", **fields), covariate="dose")
    true, moved = re.search(r"a gap of ([\d.]+)\. .* about ([\d.]+) apart", text).groups()
    assert float(true) == pytest.approx(2, abs=0.15)
    assert float(moved) < 0.6


def test_every_effect_is_ranked():
    precision = np.array([400, 300, 1, 0.5, 0.1])
    text = says(season(precision * [0.1, 0.3, 1, -2, 3], precision, measure="effect"))
    check(text, ["All 5 players"], ["Not ranked", "To be ranked"])


def test_an_unranked_record_that_leaves_no_doubt_is_named():
    data = season([10, 30, 20, 25, 45, 0], [200] * 4 + [60, 90])
    text = says(data, better="lower", qualify=100)
    named = "Though not ranked, P5 is very likely better than average, and P4 is very likely worse."
    check(text, [named, "P1 is last of those ranked"])
    check(says(data, better="lower", qualify=1), ["P4 ranks last"], ["Though not"])


def test_a_gap_too_large_for_chance_is_not_called_luck(monkeypatch):
    monkeypatch.setattr("report.fitting.league.fit_seasons", plain_fit)
    text = says(season([100, 100, 100, 20], [500] * 3 + [20]), better="lower")
    check(text, ["The record of P3, 20 successes in 20 attempts, is further above"], ["luck"])


@pytest.mark.parametrize(
    ("names", "labels"),
    [(["UK", "Italy", "France"], ["UK", "Italy"]), (["1", "2", "none"], ["Ward 1", "Ward none"])],
)
def test_all_groups_are_named_alike(names, labels):
    groups = np.array(names * 3, dtype=object)
    text = says(season(np.arange(9) * 9, 100, groups=groups, group_heading="ward"))
    check(text, [f"{label}. P" for label in labels], ["Ward UK"])


def test_the_chart_of_each_groups_first_names_the_group():
    groups = np.repeat(np.array(["Ash", "Elm", "Fir", "Oak", "Yew"], dtype=object), 2)
    data = season(np.arange(10) * 9, 100, groups=groups, group_heading="ward")
    chart, *_ = source(data, format="pdf").figures.values()
    assert [each.get_text() for each in chart().axes[0].get_yticklabels()][:2] == [
        "Ash: P1",
        "Elm: P3",
    ]


@pytest.mark.parametrize(("values", "style"), [(2, "None"), (3, "None"), (20, "-")])
def test_a_flag_or_a_code_is_not_drawn_as_a_curve(values, style):
    level, random = np.arange(400.0) % values, np.random.default_rng(0)
    made, player = 1.0 * (random.random(400) < 0.3 + 0.4 * level / values), np.arange(400) // 100
    data = season(np.bincount(player, made), 100, attempts=Attempts(player, made, {"kind": level}))
    filled = source(data, format="pdf", difficulty="kind")
    assert filled.figures["./difficulty.svg"]().axes[0].lines[0].get_linestyle() == style
    assert ("smoothed" in filled.text) == (style == "-")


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
