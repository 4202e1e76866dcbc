"""The links between a season's page, its projection and its sheets."""

from pathlib import Path

from wording import league_of, season

from report.document.site import Page, relinked
from report.document.templates import Templates
from report.kinds.pages import Pages

SEASONS = [season([23, 5, 30, 9], [80, 20, 100, 30], name=name) for name in ("2019", "2020")]
TEAM = 'A&M "B" -- {x}'


def pages(**flags):
    return Pages(league_of(SEASONS, **flags))


def bar(stem, links, **context):
    templates = Templates(Path(), {"settings": league_of(SEASONS).settings})
    return templates.fill("site/links.html.j2", {"stem": stem, "links": links, **context})


def write(stem, text=""):
    Path("reports").mkdir(exist_ok=True)
    Path("reports", f"{stem}.html").write_text(text, encoding="utf-8")


def test_a_sheet_links_to_its_season_only_if_that_page_is_there():
    assert pages(player=["P1"]).sheet_links(SEASONS[1], ["P1"]).parent is None
    write("2020")
    links = pages(player=["P1"]).sheet_links(SEASONS[1], ["P1"])
    assert (links.parent, links.overview) == (Page("2020", "2020"), None)
    assert 'href="2020.html"' in bar("2020-player-P1", links)


def test_a_sheet_of_projections_links_to_the_projection():
    write("2020")
    assert pages(player=["P1"], next=True).sheet_links(SEASONS[1], ["P1"]).parent is None
    write("projection-after-2020")
    links = pages(player=["P1"], next=True).sheet_links(SEASONS[1], ["P1"])
    assert links.parent == Page("Projection", "projection-after-2020")


def test_a_season_links_to_its_own_sheets_and_they_to_it_whichever_came_first():
    sheet = bar("2019-team-A", pages(player=["P1"]).sheet_links(SEASONS[0], [TEAM]))
    write("2019-team-A", sheet)
    write("2019-team-A.edited-1", sheet)
    write("team-photos", "<p>Not ours</p>")
    links = pages().links
    assert links["2019"].sheets == [Page(TEAM, "2019-team-A")]
    assert not links["2020"].sheets
    assert 'href="2019.html"' not in sheet
    assert 'href="2019.html"' in relinked(sheet, bar("2019-team-A", links["2019-team-A"]))


def test_the_csv_link_gives_the_players():
    assert 'href="a.players.csv"' in bar("a", None, tables=["csv", "players.csv"])
    assert 'href="a.csv"' in bar("a", None, tables=["csv", "losses.csv"])
