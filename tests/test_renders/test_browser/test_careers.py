"""One player through the seasons."""

import pytest
from playwright.sync_api import expect

ROW = """row => {
  const headings = [...row.closest("table").tHead.rows[0].cells].map(th => th.innerText.trim());
  return Object.fromEntries([...row.cells].map((cell, at) => [headings[at], cell.textContent]));
}"""


def career(page):
    return [row.evaluate(ROW) for row in page.locator(".career tbody tr").all()]


def test_a_career_has_the_numbers_of_each_seasons_own_page(visit):
    page = visit("overview")
    page.get_by_label("Find by name").fill("Mauer, Joe")
    seasons = career(page)
    assert [row["Season"] for row in seasons] == ["2019", "2021"]
    for row in seasons:
        own = visit(row["Season"]).locator(".sortable tr", has_text="Joe Mauer").evaluate(ROW)
        own["Rank"] += {"2019": " of 119", "2021": " of 120"}[row["Season"]]
        own["Lower"], own["Upper"] = own["95% interval"].split(" to ")
        shared = row.keys() - {"Season", "Average"}
        assert len(shared) == 8 and {key: own[key] for key in shared}.items() <= row.items()
    bars, dots = (page.locator(f".career-chart .{mark}").all() for mark in ("interval", "estimate"))
    assert len(bars) == len(dots) == 2
    for bar, dot in zip(bars, dots, strict=True):
        bar, dot = bar.bounding_box(), dot.bounding_box()
        assert bar["y"] < dot["y"] < dot["y"] + dot["height"] < bar["y"] + bar["height"]


def test_a_name_in_a_seasons_table_leads_to_the_career(visit, markup_names):
    page = visit("2020")
    for name in markup_names:
        page.get_by_label("Find by name").fill(name)
        page.locator(".sortable tbody a:visible").click()
        assert page.locator(".career h3").text_content() == name
        assert len(career(page)) == 3
        page.go_back()


def test_one_of_several_is_chosen_and_still_shows_on_coming_back(visit):
    page = visit("overview", 390)
    page.get_by_label("Find by name").fill("P1")
    assert page.locator(".careers output").inner_text().startswith("19 found")
    assert career(page) == []
    choice = page.locator(".choices button").nth(2)
    label = choice.inner_text()
    choice.click()
    name = page.locator(".career h3").inner_text()
    assert label.startswith(f"{name} 2019 to 2021")
    page.locator(".career").get_by_role("link", name="2020").click()
    page.go_back()
    assert page.locator(".career h3").inner_text() == name


def test_a_season_of_a_career_leads_to_that_players_row(visit, markup_names):
    page = visit("overview")
    page.get_by_label("Find by name").fill("ruiz")
    assert [row["Rank"][-6:] for row in career(page)] == ["ranked", "of 119", "of 120"]
    for name in ("Max A. Ruiz", markup_names[1]):
        page.get_by_label("Find by name").fill(name)
        page.locator(".career").get_by_role("link", name="2019").click()
        row = page.locator("tr[aria-current]")
        expect(row).to_be_in_viewport(ratio=1)
        assert row.locator(".name").text_content() == name
        page.go_back()
        expect(page.locator(".career h3")).to_have_text(name)
        expect(page.locator(".career h3")).to_be_in_viewport()


def test_back_and_forward_go_through_the_careers_that_were_shown(visit):
    page = visit("2020")
    page.locator(".sortable").get_by_role("link", name="J.Tucker").click()
    heading, box = page.locator(".career h3"), page.get_by_label("Find by name")
    expect(heading).to_be_in_viewport()
    for query in ("mauer", "acuna"):
        box.clear()
        box.press_sequentially(query)
    for go, name in (
        (page.go_back, "Joe Mauer"),
        (page.go_back, "J.Tucker"),
        (page.go_forward, "Joe Mauer"),
        (page.reload, "Joe Mauer"),
    ):
        go()
        expect(heading).to_have_text(name)
    assert "career=Joe+Mauer" in page.url


def test_a_career_is_drawn_against_the_groups_average(visit, grouped):
    page = visit(grouped / "2021.html")
    page.locator("#tbl-top").get_by_role("link", name="Best Back").click()
    expect(page.locator(".career h3")).to_have_text("Best Back")
    assert [(row["Group"], row["Rank"]) for row in career(page)] == [("Back", "1 of 12")] * 2
    assert all(9 < float(row["Group’s average"][:-1]) < 13 for row in career(page))
    average = page.locator(".career-chart .league").bounding_box()
    for bar in page.locator(".career-chart .interval").all():
        assert bar.bounding_box()["y"] + bar.bounding_box()["height"] < average["y"]
    page.get_by_label("Find by name").fill("Back")
    assert page.locator(".choices button").count() == 13


def test_the_axis_of_a_rare_rate_is_scaled_as_the_report_prints_it(visit):
    ticks = visit("overview").evaluate("roundTicks(2e-5, 9e-5, {texts: ['2.00'], scale: 1e5})")
    assert [tick["text"] for tick in ticks] == ["2", "4", "6", "8", "10"]
    assert ticks[0]["value"] == pytest.approx(2e-5)


def test_a_raw_rate_off_the_scale_is_marked_at_the_edge(visit):
    chart = visit("overview").evaluate_handle("""() => {
      const at = (value) => ({value});
      const records = [-1.1, 40].map((raw, place) =>
        ({place, raw: at(raw), estimate: at(-1), lower: at(-2), upper: at(0.5)}));
      const seasons = [{name: "A", average: 0}, {name: "B", average: 0}];
      return careerChart({seasons, rates: [0], texts: ["0.00"]}, records, 400);
    }""")
    assert [len(chart.query_selector_all(each)) for each in ("circle.raw", "path.raw")] == [1, 1]
    assert chart.query_selector("text").text_content() == "−2.0"
