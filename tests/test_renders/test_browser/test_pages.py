"""Whole pages: their links, their fit to the screen, and their accessibility."""

import re
import shutil
from urllib.parse import unquote

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import make_report, read_csv

CUT = (
    "all => all.filter(f => f.scrollWidth > f.clientWidth + 1).map(f => f.textContent.slice(0, 60))"
)


@pytest.mark.parametrize(("width", "scheme"), [(390, "dark"), (1400, "light")])
@pytest.mark.parametrize("name", ["report", "2020", "overview"])
def test_accessible_and_no_wider_than_the_screen(visit, name, width, scheme):
    page = visit(name, width, color_scheme=scheme)
    if name != "report":
        page.get_by_label("Find by name").fill("odegaard" if name == "overview" else "P10")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#TOC a").count() >= 3
    pictures = page.locator(".picture").evaluate_all("all => all.map(p => p.ariaLabel.length)")
    assert len(pictures) == page.locator("figure img").count() > 0
    assert min(pictures) > 20
    violations = Axe().run(page).response["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in violations] == []


def test_pages_link_to_their_neighbours_and_only_to_files_that_were_made(visit, site):
    bars, titles = {}, {}
    for name in ("2019", "2020", "2021", "2021-team-SEA", "overview", "projection-after-2021"):
        page = visit(name)
        bars[name], titles[name] = page.locator(".site-links a").all_inner_texts(), page.title()
        links = page.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
        files = {unquote(link.partition("#")[0]) for link in links if "://" not in link}
        assert [file for file in files if not (site / file).exists()] == []
    assert bars == {
        "2019": ["Overview", "2020 →", "CSV"],
        "2020": ["Overview", "← 2019", "2021 →", "CSV"],
        "2021": ["Overview", "← 2020", "Projection", "SEA", "CSV"],
        "2021-team-SEA": ["Overview", "↑ 2021", "CSV"],
        "overview": ["Projection", "CSV"],
        "projection-after-2021": ["Overview", "← 2021", "CSV"],
    }
    assert [title[:4] for title in titles.values()][:3] == ["2019", "2020", "2021"]
    assert len(set(titles.values())) == 6
    assert visit("report").locator(".site-links a").all_inner_texts() == ["PDF", "Word", "CSV"]


@pytest.mark.parametrize("name", ["2020", "2021-team-SEA", "overview", "projection-after-2021"])
def test_every_name_in_a_table_leads_to_a_career(visit, site, name):
    players = {row["player"] for row in read_csv(site / "2021.csv")}
    page = visit(name)
    cells = page.locator("table:not(.careers *) td").evaluate_all(
        "all => all.map(cell => [cell.textContent, cell.querySelector('a')?.href ?? ''])"
    )
    links = {link for text, link in cells if text in players}
    assert links and all("/overview.html#career=" in link for link in links)
    first = page.locator("td a[href*='#career=']").first
    player = first.text_content()
    first.click()
    expect(page.locator(".career h3")).to_have_text(player)
    expect(page.locator(".career h3")).to_be_in_viewport()


def test_citations_are_links_to_the_references(visit):
    page = visit("report")
    targets = page.locator(".citation").evaluate_all("all => all.map(c => c.querySelector('a'))")
    assert targets and all(targets)
    page.locator(".citation a").first.click()
    expect(page.locator(".csl-entry:target")).to_be_in_viewport()


def test_an_estimators_name_is_not_broken_across_lines(visit):
    names = visit("report", 390).locator(".whole")
    assert "Efron–Morris 1" in names.all_inner_texts()
    assert set(names.evaluate_all("all => all.map(name => name.getClientRects().length)")) == {1}


def test_without_scripts_the_figures_and_the_table_still_show(visit):
    page = visit("2020", java_script_enabled=False)
    assert page.locator("figure img:visible").count() == page.locator("figure img").count() > 0
    assert page.locator(".sortable tbody tr:visible").count() == 119


@pytest.mark.parametrize("name", ["report", "2020", "overview", "sheet"])
def test_on_a_phone_no_table_or_formula_is_cut(visit, site, name):
    page = visit(next(site.glob("*SEA.html")) if name == "sheet" else name, 360)
    assert page.locator(".folded").count() > 0
    assert page.locator(".scrolls:has(table, math)").evaluate_all(CUT) == []
    cells = page.locator(".folded tbody td:not(.main, .team, :empty, .break *)")
    assert cells.evaluate_all("all => all.every(cell => cell.dataset.heading)")


def test_a_long_formula_is_broken_and_keeps_every_symbol_in_order(visit, page_with):
    total = "<mo>+</mo>".join(f"<msub><mi>x</mi><mn>{n}</mn></msub>" for n in range(14))
    line = f"<mtr><mtd><mi>y</mi></mtd><mtd><mo>=</mo>{total}</mtd></mtr>"
    wide = f"<mfrac><mtext>{'wide ' * 10}</mtext><mn>2</mn></mfrac>"
    formulas = f"<mrow><mi>y</mi><mo>=</mo>{total}</mrow>", f"<mtable>{line * 2}</mtable>", wide
    added = "".join(
        f'<p><math display="block"><semantics>{f}</semantics></math></p>' for f in formulas
    )
    path = page_with(added)
    frames = visit(path, 360).locator(".scrolls:has(math)")
    assert frames.all_text_contents() == [re.sub("<.*?>", "", each) for each in formulas]
    assert frames.evaluate_all(CUT) == []
    assert frames.evaluate_all("all => all.map(f => Boolean(f.style.fontSize))") == [
        False,
        False,
        True,
    ]


def test_a_folded_row_repeats_a_heading_that_is_a_formula(visit, page_with):
    formula = "<math><semantics><mi>θ</mi><annotation>theta</annotation></semantics></math>"
    heads = "<th>Name</th>" + "<th>Unbreakable</th>" * 6 + f"<th>{formula}</th>"
    table = f'<table id="own"><thead><tr>{heads}</tr></thead><tbody><tr>{"<td>1</td>" * 8}</table>'
    path = page_with(table)
    for width, shown in ((360, 1), (1400, 0)):
        cell = visit(path, width).locator("#own td").last
        assert (cell.locator("math:visible").count(), cell.get_attribute("data-heading")) == (
            shown,
            None,
        )


def test_on_a_wide_screen_no_table_is_folded_and_a_year_leads_to_its_report(visit):
    assert visit("2020").locator(".folded").count() == 0
    page = visit("overview", 360)
    page.locator("#tbl-reports").get_by_role("link", name="2020").click()
    assert page.url.endswith("/2020.html")


def test_a_page_that_the_user_edited_is_not_relinked_and_the_others_stay_ours(site, tmp_path):
    folder = shutil.copytree(site.parent, tmp_path / "copy") / "reports"
    projection = folder / "projection-after-2021.html"
    (folder / "2021.html").unlink()
    (folder / "overview.html").write_bytes(edited := (site / "overview.html").read_bytes() + b" ")
    make_report(folder.parent, "data.csv", "--to", "html", "--qualify", "500", "--next")
    assert (folder / "overview.html").read_bytes() == edited
    assert 'href="2021.html"' not in (folder / "2020.html").read_text(
        "utf-8"
    ) + projection.read_text("utf-8")
    make_report(folder.parent, "data.csv", "--to", "html", "--qualify", "500")
    assert 'href="2021.html"' in projection.read_text("utf-8")
    assert [path.name for path in folder.glob("*edited*")] == ["overview.edited-1.html"]
