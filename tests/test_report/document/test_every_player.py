"""The full table: who is in it in each format, and how it is divided."""

import json
import re

import numpy as np
from analyst_seasons import plain_auto, source  # noqa: F401
from wording import check, season

PLAYERS = season([10, 20, 30, 12], 50)


def listed(filled):
    """The names in each of a PDF's full tables."""
    tables = (json.loads(text) for file, text in filled.attachments.items() if "players" in file)
    return [re.findall(r"\bP\d+\b", str(rows)) for rows in tables]


def test_a_long_table_keeps_both_ends_and_its_search_says_so(monkeypatch):
    check(source(PLAYERS, format="html").text, ["The 4 ranked players"], ["data-unlisted"])
    monkeypatch.setattr("report.findings.ranking._ON_SCREEN", (3, 3))
    monkeypatch.setattr("report.document.analyst.MAX_TABLE_ROWS", 3)
    cut = source(PLAYERS, format="html").text
    check(cut, ["Both ends of the 4 ranked players", "The other 1 is in the file", "data-unlisted"])
    assert re.findall(r"<td>(P\d)</td>", cut) == ["P2", "P1", "P0"]


def test_a_pdf_does_not_repeat_a_league_that_page_one_shows_whole():
    assert listed(source(PLAYERS, format="pdf")) == []


def test_short_records_are_listed_apart():
    data = season(np.arange(18), [5, 5] + [100] * 16)
    ranked, short = listed(source(data, format="pdf"))
    assert (ranked, short) == ([f"P{at}" for at in range(17, 1, -1)], ["P1", "P0"])


def test_each_group_has_a_table():
    groups = np.array(list("abcde") * 2, dtype=object)
    data = season(np.arange(10), 100, groups=groups, group_heading="ward")
    assert listed(source(data, format="pdf")) == [[f"P{at + 5}", f"P{at}"] for at in range(5)]


def test_a_lone_page_links_to_no_career():
    seasons = [season([10, 20, 30, 12], 50, name=name) for name in ("2019", "2020")]
    check(source(seasons, format="html").text, ['data-careers="overview.html"'])
    check(source(seasons[:1], format="html").text, [], ["overview.html"])


def test_a_table_that_runs_through_several_groups_says_so():
    groups = np.array(["east", "west"] * 20, dtype=object)
    data = season([*range(30, 68), 0, 1], [100] * 38 + [1, 1], groups=groups, group_heading="side")
    filled = source(data, format="pdf")
    assert listed(filled)[-1] == ["P38", "P39"]  # The lower estimate comes first.
    check(filled.text, ["to rank[, by group and then in order", "ranked players[, in order"])
