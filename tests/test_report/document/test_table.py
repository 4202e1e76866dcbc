import json
import re
from html import unescape
from urllib.parse import parse_qs

import pandas as pd
import pytest
from support import markdown_of
from wording import league_of, simulated

from report.document import markup
from report.document.fill import Writer
from report.document.site import Links
from report.document.table import Table, text_frame

HEADINGS = {"rank": "Rank", "name": "Player", "team": "Team", "best": "Chance of being best"}


def players(**options):
    cells = {
        "rank": ["1", "9"],
        "name": ["A & <b>", "Bo|Li"],
        "team": ["SEA", ""],
        "best": [markup.chance(0.5), markup.chance(0.001)],
    }
    return Table(text_frame(cells), HEADINGS, **options)


def addresses(page):
    return [unescape(each) for each in re.findall(r'href="(.*?)"', page)]


def test_cells_hold_the_text_that_a_reader_sees():
    assert players().cells["best"].tolist() == ["50%", "<1%"]


def test_markdown_escapes_text_aligns_columns_and_prints_breaks():
    _, rule, _, gap, last = players(breaks={1: "7 more"}).markdown().splitlines()
    assert [each.startswith(":") for each in rule.split("|")[1:-1]] == [False, True, True, False]
    assert gap == "|  | *7 more* |  |  |"
    assert last.count("|") == 5
    assert unescape(last) == "| 9 | Bo|Li |  | <1% |"


def test_names_link_to_careers_only_where_there_are_some():
    assert addresses(players().html(Links(), "2020")) == []
    page = players().html(Links(careers="overview"), "2020")
    assert "<b>" not in page
    file, fragment = addresses(page)[0].split("#")
    assert file == "overview.html"
    assert parse_qs(fragment) == {"career": ["A & <b>"], "season": ["2020"]}


def test_in_the_overview_a_row_links_to_its_season_and_to_a_career_on_the_same_page():
    cells = text_frame({"season": ["2020", "2021"], "name": ["Al", "3 level"]})
    headings = {"season": "Season", "name": "First"}
    table = Table(cells, headings, not_names=["3 level"], seasons=["a b", "c"])
    found = addresses(table.html(Links(careers=""), "overview"))
    assert found == ["a%20b.html", "#career=Al&season=a+b", "c.html"]


def test_a_sortable_table_has_unrounded_values_and_no_breaks():
    table = players(values=pd.DataFrame({"best": [0.50123, None]}), breaks={1: "7 more"})
    page = table.html(None, "2020", sortable=True)
    assert re.findall(r'data-value="(.*?)"', page) == ["0.50123"]
    assert "7 more" not in page
    assert "7 more" in table.html(None, "2020")


def test_on_paper_a_team_shares_its_players_cell():
    paper = players(breaks={1: "7 more"}).on_paper()
    assert paper.rows == [
        ["Rank", "Player (Team)", "Chance of\nbeing best"],
        ["1", "A & <b> (SEA)", "50%"],
        ["7 more"],
        ["9", "Bo|Li", "<1%"],
    ]
    assert (paper.alignments, paper.widest) == (["right", "left", "right"], 1)


def test_on_paper_teams_give_way_to_long_names():
    name = "The Metropolitan Hospital of Arden"
    table = Table(text_frame({"name": [name], "team": ["Northern"]}), HEADINGS)
    assert table.on_paper().rows == [["Player"], [name]]


@pytest.mark.parametrize("format", ["html", "pdf", "docx"])
def test_the_macro_prints_a_table_with_its_label_and_caption(tmp_path, format):
    (tmp_path / "templates").mkdir()
    template = '{% block body %}{% call t.show("x", table, sortable=true) %}'
    template += "\nTwo.\n{% endcall %}{% endblock %}"
    (tmp_path / "templates" / "own.qmd.j2").write_text(f"---\ntitle: x\n---\n{template}")
    filled = Writer(league_of([simulated()]), tmp_path).fill("own", {"table": players()}, format)
    text = markdown_of(filled)
    assert "::: {#tbl-x}" in text
    assert "\nTwo.\n:::" in text
    searchable = 'class="data sortable" data-quarto-disable-processing="true"'
    assert (f'{searchable} data-filter="Find by name or team"' in text) == (format == "html")
    attached = [json.loads(text) for text in filled.attachments.values()]
    assert "Bo|Li" in unescape(text) + str(attached)
