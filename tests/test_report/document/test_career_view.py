import json

import numpy as np
import pytest
from wording import filled, league_of, season

from report.document.career_view import career_view
from report.document.rates import PERCENT
from report.findings import careers
from report.findings.overview import SeasonSummary
from report.findings.ranking import rank

# 23 of 80 is 28.75%, a tie that two ways of rounding settle differently.
SEASONS = [
    season([23, 5, 30, 9, 1], [80, 20, 100, 30, 4], name="2019"),
    season([1, 40, 60, 2], [10, 90, 200, 5], name="2020"),
]


def view():
    league = league_of(SEASONS)
    summaries = [SeasonSummary.of(rank(league, each), each.name, None) for each in SEASONS]
    made = career_view(summaries, PERCENT)
    return made, json.loads(made.json), summaries


def test_each_record_is_its_seasons_own_line():
    _, data, summaries = view()
    assert data["names"] == [["P2"], ["P1"], ["P0"], ["P3"], ["P4"]]
    assert data["starts"] == [0, 2, 4, 6, 8, 9]
    assert data["season"] == [0, 1, 0, 1, 0, 1, 0, 1, 0]
    for at, person in enumerate(np.repeat(range(5), np.diff(data["starts"]))):
        table = summaries[data["season"][at]].ranking.table
        entry = next(each for each in table if [each.name] == data["names"][person])
        for key in ("rank", "successes", "trials"):
            assert data[key][at] == getattr(entry, key)
        for key in ("raw", "estimate", "lower", "upper"):
            assert data["texts"][data[key][at]] == PERCENT(getattr(entry, key))
    assert [data["texts"][each["average"]] for each in data["seasons"]] == ["29.1%", "33.8%"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_RECORDS", 5), ("MAX_CAREERS", 2)])
def test_past_a_limit_the_busiest_careers_are_kept_whole(monkeypatch, limit, value):
    monkeypatch.setattr(careers, limit, value)
    made, data, _ = view()
    assert (made.players, made.total) == (2, 5)
    assert (data["names"], data["trials"]) == ([["P2"], ["P1"]], [100, 200, 20, 90])
    assert "holds the 2 of the 5 players" in filled(SEASONS, "overview", "html")


def test_only_the_web_page_holds_the_careers():
    assert '"starts"' in filled(SEASONS, "overview", "html")
    assert "through the seasons" not in filled(SEASONS, "overview", "pdf")
