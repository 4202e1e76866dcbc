"""The full table: who is in it in each format, and how it is divided."""

import json
import re

import numpy as np
from analyst_seasons import plain_auto, source  # noqa: F401
from wording import check, season

PLAYERS = season([10, 20, 30, 12], 50)


def full_table(seasons, format):
    return source(seasons, format=format).parts["player-table"]


def listed(filled):
    """The names in each of a PDF's full tables."""
    tables = (json.loads(text) for file, text in filled.attachments.items() if "players" in file)
    return [re.findall(r"\bP\d+\b", str(rows)) for rows in tables]


def test_a_long_table_keeps_both_ends_and_its_search_says_so(monkeypatch):
    check(full_table(PLAYERS, "html"), ["The 4 ranked players"], ["data-unlisted"])
    monkeypatch.setattr("report.findings.selection._ON_SCREEN", (3, 3))
    cut = full_table(PLAYERS, "html")
    check(cut, ["3 of the 4 ranked players", "The other 1 is in the file", "data-unlisted"])
    assert re.findall(r">(P\d)</td>", cut) == ["P2", "P1", "P0"]


def test_a_pdf_does_not_repeat_a_league_that_page_one_shows_whole():
    assert listed(source(PLAYERS, format="pdf")) == []


def test_short_records_are_listed_apart():
    data = season(np.arange(18), [5, 5] + [100] * 16)
    ranked, short = listed(source(data, format="pdf"))
    assert (ranked, short) == ([f"P{at}" for at in range(17, 1, -1)], ["P1", "P0"])


def test_groups_share_one_table_under_their_names():
    groups = np.array(["east", "west"] * 20, dtype=object)
    data = season([*range(30, 68), 0, 1], [100] * 38 + [1, 1], groups=groups, group_heading="side")
    filled = source(data, format="pdf")
    assert listed(filled) == [
        [f"P{at}" for at in [*range(36, -1, -2), *range(37, 0, -2)]],
        ["P38", "P39"],
    ]
    rows = json.loads(filled.attachments["./players.json"])
    assert (rows[1], rows[21]) == (["East"], ["West"])
    assert full_table(data, "html").count(">west</td>") == 20


def test_names_link_to_careers_only_where_there_is_an_overview():
    seasons = [season([10, 20, 30, 12], 50, name=name) for name in ("2019", "2020")]
    assert full_table(seasons, "html").count('href="overview.html#career=') == 4
    assert "overview.html" not in full_table(seasons[:1], "html")


def test_a_pdf_does_not_repeat_the_ranked_if_page_one_has_them_all():
    data = season([*range(20, 27), *[1] * 11], [100] * 7 + [5] * 11)
    assert listed(source(data, format="pdf")) == [[f"P{at}" for at in range(7, 18)]]
    assert "The ranked players are in the finding" in full_table(data, "pdf")
    assert "The 7 ranked players" in full_table(data, "html")
