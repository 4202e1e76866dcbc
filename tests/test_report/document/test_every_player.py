from wording import check, filled, season

from report.findings import ranking

PLAYERS = season([10, 20, 30, 12], 50)


def test_a_long_table_is_cut_and_its_search_says_so(monkeypatch):
    whole = filled(PLAYERS, format="html", kind="season")
    check(whole, ["lists all 4 players"], ["data-unlisted"])
    monkeypatch.setattr(ranking, "MAX_TABLE_ROWS", 3)
    cut = filled(PLAYERS, format="html", kind="season")
    check(cut, ["cut to the first 3 of the 4 players", "Only the first 3 players are searched"])
    assert cut.count("<tr><td>") == 3


def test_a_lone_page_links_to_no_career():
    seasons = [season([10, 20, 30, 12], 50, name=name) for name in ("2019", "2020")]
    check(filled(seasons, format="html"), ['data-careers="overview.html"'])
    check(filled(seasons[:1], format="html", kind="season"), [], ["overview.html"])
