"""The table of every player."""

import re

import pytest
from support import pdf_pages

ROWS = ".sortable tbody tr:visible"
COUNTS = "Successes", "Attempts"


def column(page, heading):
    headings = page.locator(".sortable th button").all_text_contents()
    cells = page.locator(f"{ROWS} td:nth-child({headings.index(heading) + 1})")
    return [text.replace("\u2060", "") for text in cells.all_text_contents()]


def sort_by(page, heading):
    page.locator(".sortable").get_by_role("button", name=re.compile(f"^{heading}")).click()


def test_sorting_follows_the_true_values(visit):
    page = visit("2020")
    ranks, estimates = column(page, "Rank"), column(page, "Estimate")
    assert len(set(estimates)) < len(set(ranks)) == 119
    for expected in (ranks, ranks[::-1]):
        sort_by(page, "Estimate")
        assert column(page, "Rank") == expected
    for descending in (True, False):
        sort_by(page, "Raw rate")
        made, tried = ([int(n.replace(",", "")) for n in column(page, h)] for h in COUNTS)
        raw = [a / b for a, b in zip(made, tried, strict=True)]
        assert raw == sorted(raw, reverse=descending)
    sort_by(page, "Attempts")
    trials = [int(n.replace(",", "")) for n in column(page, "Attempts")]
    assert trials == sorted(trials, reverse=True) and trials[0] > 1000 > trials[-1]
    for _ in range(2):
        sort_by(page, "Second half")
        assert column(page, "Second half")[-1] == "–"


SEARCHES = {
    "Martin Ødegaard": ["odegaard", "OEDEGAARD", "ødeg", "odegard", "m. odegaard"],
    "J.Tucker": ["j tucker", "jtucker", "Justin Tucker", "tucker, j.", "tucker birch"],
    "Joe Mauer": ["Mauer, Joe", " joe  mauer "],
    "Paul O'Neill": ["O’Neill", "oneill", "o neill"],
    "Müller": ["muller", "mueller", "Mu\u0308ller"],
    "李 娜": ["李娜", "娜"],
    "Ronald Acuna": ["Acuña Jr.", "Ronald Acuña, Jr", "acuna iii", "Ronald J. Acuña", "acuan jr"],
    None: ["jr", "justin", "tucker alder", "(", "Mauer, Bob"],
}


def test_a_name_is_found_however_it_is_typed(visit, markup_names):
    page = visit("2021")
    for name, queries in {**SEARCHES, **{name: [name] for name in markup_names}}.items():
        for query in queries:
            page.get_by_label("Find by name").fill(query)
            assert column(page, "Player") == [name] * bool(name), query


def test_a_teams_code_finds_that_team_alone(visit):
    page = visit("2021")
    for query, teams in {"SEA": ["SEA"] * 2, "sea ": ["SEA"] * 2, "seav": ["HOU"]}.items():
        page.get_by_label("Find by name").fill(query)
        assert column(page, "Team") == teams


def test_codes_that_differ_only_in_a_sign_are_told_apart(visit, page_with):
    codes = ("A+", "A-", "A", "+")
    rows = "".join(f"<tr><td>In {at}</td><td>{code}</td></tr>" for at, code in enumerate(codes))
    heads = '<tr><th class="name">Name</th><th class="team">Grade</th></tr>'
    table = f'<table class="sortable"><thead>{heads}</thead><tbody>{rows}</tbody></table>'
    page = visit(page_with(table, "2021"))
    for code in codes:
        page.get_by_role("searchbox").fill(code)
        assert page.locator(f"{ROWS} .team").all_inner_texts() == [code]


def test_a_search_keeps_the_chosen_order(visit):
    page = visit("2021")
    box = page.get_by_label("Find by name")
    for heading in ("Raw rate", "Player", "Player"):
        box.fill("")
        sort_by(page, heading)
        everyone = column(page, "Player")
        # This starts some names and stands within others, which makes them worse matches.
        box.fill("r")
        found = column(page, "Player")
        assert {"Ronald Acuna", "Joe Mauer", "Kyle Seaver"} <= set(found)
        assert found == [name for name in everyone if name in found]


def test_searching_a_group_finds_all_of_it_ranked_or_not(visit, grouped):
    page = visit(grouped / "2021.html")
    page.get_by_label("Find by name").fill("back")
    names = page.locator(f"{ROWS} .name").all_inner_texts()
    assert sorted(names) == sorted(["Best Back", *(f"Player B{n}x" for n in range(12))])


def test_one_box_searches_several_tables_with_any_columns_and_each_sorts_alone(visit, page_with):
    second = (
        '<figure><table class="sortable"><thead><tr><th class="name">Name</th><th>Change</th></tr>'
        "</thead><tbody><tr><td>Ann Mauer</td><td>−2.5</td></tr><tr><td>Bo</td><td>–</td></tr>"
        "<tr><td>Cy</td><td>−10.0</td></tr><tr><td>Di</td><td>1,200.0</td></tr></tbody></table></figure>"
    )
    page = visit(page_with(second, "2021"))
    names = page.locator(".sortable td.name:visible")
    before = names.all_inner_texts()
    sort_by(page, "Change")
    assert names.all_inner_texts() == [*before[:-4], "Di", "Ann Mauer", "Cy", "Bo"]
    page.get_by_role("searchbox").fill("mauer")
    assert names.all_inner_texts() == ["Joe Mauer", "Ann Mauer"]
    page.get_by_role("searchbox").fill("ann")
    assert page.locator(".sortable:visible").count() == 1


def test_a_sorted_table_prints_the_highest_first_and_says_so(visit, tmp_path):
    page = visit("2020")
    made = [int(each) for each in column(page, "Successes")]
    most = column(page, "Player")[made.index(max(made))]
    sort_by(page, "Successes")
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    printed = " ".join(pdf_pages(tmp_path / "page.pdf"))
    assert "in order of estimate" not in printed
    assert re.search(
        rf"Sorted by Successes, highest first\. Rank [^.]+ Second half \d+ {most} ", printed
    )


@pytest.mark.parametrize("width", [390, 1400])
def test_tabbing_up_a_table_keeps_the_row_clear_of_the_headings(visit, width):
    page = visit("2020", width, height=400)
    page.locator(f"{ROWS} a").nth(60).focus()
    for _ in range(20):
        page.keyboard.press("Shift+Tab")
        link, head = (page.locator(each).bounding_box() for each in (":focus", ".sortable thead"))
        assert head["y"] + head["height"] <= link["y"] + 1 < 400


def test_a_player_who_was_left_out_is_found_with_the_reason(visit):
    page = visit("2020")
    page.get_by_label("Find by name").fill("mcbench")
    reason = "Benchy McBench is left out: no attempts in the first half."
    assert page.locator(".reasons").inner_text() == reason
    assert page.locator(ROWS).count() == 0


def test_on_a_phone_a_row_is_whole_under_its_headings_and_typing_moves_nothing(visit):
    page = visit("2020", 390)
    # So tall that the sections after the table cannot fill it.
    page.set_viewport_size({"width": 390, "height": 2400})
    box = page.get_by_label("Find by name")
    box.evaluate("box => box.scrollIntoView()")
    before = box.bounding_box()
    box.press_sequentially("tucker")
    assert box.bounding_box() == before
    cells = [cell.bounding_box() for cell in page.locator(f"{ROWS} td").all()]
    assert len(cells) == page.locator(".sortable th").count() > 10
    assert all(0 <= c["x"] <= 390 - c["width"] for c in cells)
    main = [cell.bounding_box() for cell in page.locator(f"{ROWS} td.main").all()]
    assert len(main) == 4 and len({round(cell["y"]) for cell in main}) == 1
    box.fill("")
    page.locator(ROWS).nth(60).scroll_into_view_if_needed()
    assert page.locator(".sortable thead").bounding_box()["y"] == pytest.approx(0, abs=1)


def test_print_has_every_heading_on_every_page_and_states_the_filter(visit, tmp_path):
    page = visit("2020", 390)
    page.get_by_label("Find by name").fill("player")
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    pages = pdf_pages(tmp_path / "page.pdf")
    with_rows = [text for text in pages if re.search(r"\d\d\d [\d,]+ [\d.]+% [\d.]+% ", text)]
    headings = " ".join(page.locator(".sortable th button").all_text_contents())
    assert headings.startswith("Rank Player Team Estimate")
    assert len(with_rows) > 1 and all(headings in text for text in with_rows)
    whole = " ".join(pages)
    assert "108 of 119 shown, matching “player”" in whole
    assert "lists all" not in whole


def test_back_and_forward_restore_the_box_and_the_table_together(visit):
    page = visit("2020")
    sort_by(page, "Rank")
    page.get_by_label("Find by name").fill("P10")
    shown = column(page, "Player")
    assert len(shown) == 9
    page.locator(".site-links").get_by_role("link", name="2021").click()
    page.get_by_label("Find by name").fill("mauer")
    for go, query, names in (
        (page.go_back, "P10", shown),
        (page.go_forward, "mauer", ["Joe Mauer"]),
    ):
        go()
        assert page.get_by_label("Find by name").input_value() == query
        assert column(page, "Player") == names
