import json
from dataclasses import replace

import numpy as np
import pytest
from wording import filled, league_of, season

from report.document import career_view as module
from report.document.rates import Rates
from report.findings.overview import SeasonSummary
from report.findings.ranking import rank

# 23 of 80 is 28.75%, a tie that two ways of rounding settle differently.
SEASONS = [
    season([23, 5, 30, 9, 1], [80, 20, 100, 30, 4], name="2019"),
    season([1, 40, 60, 2], [10, 90, 200, 5], name="2020"),
]


def view(seasons=SEASONS):
    league = league_of(seasons)
    summaries = [SeasonSummary(each.name, rank(league, each), None) for each in seasons]
    rate = Rates.of(summaries[-1].ranking)
    made = module.career_view(summaries, rate)
    return made, json.loads(made.json), summaries, rate


def test_each_record_is_its_seasons_own_line():
    _, data, summaries, rate = view()
    assert data["names"] == [["P2"], ["P1"], ["P0"], ["P3"], ["P4"]]
    assert data["starts"] == [0, 2, 4, 6, 8, 9]
    assert data["season"] == [0, 1, 0, 1, 0, 1, 0, 1, 0]
    for at, person in enumerate(np.repeat(range(5), np.diff(data["starts"]))):
        table = summaries[data["season"][at]].ranking.frame.set_index("name")
        row = table.loc[data["names"][person][0]]
        assert data["rank"][at] == (row["rank"] if row["qualified"] else "–")
        for key in ("successes", "trials"):
            assert data[key][at] == f"{row[key]:.0f}"
        for key in ("raw", "estimate", "lower", "upper"):
            assert data["texts"][data[key][at]] == rate(row[key])
    assert data["rank"][-1] == "–"
    assert [data["texts"][each["average"]] for each in data["seasons"]] == ["29.1%", "33.8%"]


def test_a_record_has_the_name_that_its_seasons_table_has():
    renamed = replace(SEASONS[1], names=np.array(["P0", "P1", "Two", "P3"], dtype=object))
    _, data, _, _ = view([SEASONS[0], renamed])
    assert (data["names"][0], data["name"][:4]) == (["Two", "P2"], [1, 0, 0, 0])


def test_a_player_in_a_group_is_ranked_in_it_and_compared_with_its_average():
    groups = np.array(["Back", "Back", "Wing", "Wing", "Wing", "Back", "Back"], dtype=object)
    one = replace(season([10, 20, 30, 35, 15, 25, 1], [90] * 6 + [2], name="2019"), groups=groups)
    _, data, _, _ = view([one, replace(one, name="2020")])
    averages = {"Back": f"{56 / 272:.1%}", "Wing": f"{80 / 270:.1%}"}
    for at, group in enumerate(groups):
        first = data["starts"][data["names"].index([f"P{at}"])]
        assert (data["groups"][data["group"][first]], data["among"][first]) == (group, 3)
        assert data["texts"][data["average"][first]] == averages[group]


def test_a_mean_keeps_its_sign_and_its_decimals():
    totals = np.array([-12.5, 3.25, 40.0, -0.75, 8.5])
    one = replace(SEASONS[0], successes=totals, measure="mean")
    _, data, _, rate = view([one, replace(one, name="2020")])
    first = data["starts"][data["names"].index(["P0"])]
    assert (data["successes"][first], data["trials"][first]) == ("−12.50", "80")
    assert data["texts"][data["raw"][first]] == rate(-12.5 / 80)


@pytest.mark.parametrize(("limit", "value"), [("MAX_RECORDS", 5), ("MAX_CAREERS", 2)])
def test_past_a_limit_the_busiest_careers_are_kept_whole(monkeypatch, limit, value):
    monkeypatch.setattr(module, limit, value)
    made, data, _, _ = view()
    assert (made.players, made.total) == (2, 5)
    assert (data["names"], data["trials"]) == ([["P2"], ["P1"]], ["100", "200", "20", "90"])
    assert "holds the 2 of the 5 players" in filled(SEASONS, "overview", "html")


def test_only_the_web_page_holds_the_careers():
    assert '"starts"' in filled(SEASONS, "overview", "html")
    assert "through the seasons" not in filled(SEASONS, "overview", "pdf")
