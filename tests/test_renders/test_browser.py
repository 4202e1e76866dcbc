import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from support import BOTH_HALVES, make_report, season_rows, write_csv

import estimators


@pytest.fixture(scope="module")
def browser():
    program = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if not program:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def pages(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("seasons")
    rows = season_rows(estimators.simulate_season(30, trials=(500, 1500)))
    rows[0][0], rows[1][3:] = "Åberg", [0, 0]
    write_csv(folder / "data.csv", "season," + BOTH_HALVES, [[s, *r] for s in "ab" for r in rows])
    make_report(folder, "data.csv", "--to", "html")
    made = {name: folder / "reports" / f"{name}.html" for name in ("a", "overview")}
    return {"coursework": sample / "report.html", "season": made["a"], "overview": made["overview"]}


@pytest.mark.parametrize("width", [390, 1400])
@pytest.mark.parametrize("kind", ["coursework", "season", "overview"])
def test_offline_accessible_and_no_wider_than_the_screen(browser, pages, kind, width):
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    errors, requests = [], []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(pages[kind].as_uri())
    assert errors == []
    assert [url for url in requests if not url.startswith("data:")] == [pages[kind].as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("nav a").count() >= 3
    images = page.evaluate("[...document.images].map(i => [i.naturalWidth, i.alt.length])")
    assert images and all(pixels > 0 and letters > 50 for pixels, letters in images)
    violations = Axe().run(page).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []


def test_sorting_and_filtering(browser, pages):
    page = browser.new_page(offline=True)
    page.goto(pages["season"].as_uri())

    def column(number):
        return page.locator(f".sortable tbody tr:visible td:nth-child({number})").all_inner_texts()

    for descending in (False, True):
        page.get_by_role("button", name="Attempts").click()
        trials = [int(cell.replace(",", "")) for cell in column(4)]
        assert len(trials) == 30 and trials == sorted(trials, reverse=descending)
        assert min(trials) < 1000 < max(trials)
    page.get_by_role("button", name="Second half").click()
    assert column(9)[-1] == "–"
    page.get_by_label("Find by name").fill("aberg")
    assert column(2) == ["Åberg"]
