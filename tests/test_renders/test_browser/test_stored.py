"""Scripts and styles that a user copied from an earlier release still work among today's."""

import pytest
from playwright.sync_api import expect
from support import ROOT

STORED = ROOT / "tests" / "stored"
SECOND = STORED / "version-2" / "templates"
SCRIPTS = sorted(f"site/{path.name}" for path in SECOND.glob("site/*.js"))
STYLES = ["report.css", *sorted(f"site/{path.name}" for path in SECOND.glob("site/*.css"))]


def with_stored(site, folder, stored, names):
    """The pages as they are made when these files replace ours."""
    for stem in ("2020", "overview"):
        page = (site / f"{stem}.html").read_text(encoding="utf-8")
        for name in names:
            ours, theirs = (
                (each / name).read_text("utf-8") for each in (ROOT / "templates", stored)
            )
            if name.endswith(".css"):
                # Pandoc drops a stylesheet's comments and spaces.
                page = page.replace("</head>", f"<style>{theirs}</style></head>", 1)
            else:
                assert ours.strip() in page
                page = page.replace(ours.strip(), theirs)
        (folder / f"{stem}.html").write_text(page, encoding="utf-8")
    return folder / "2020.html"


@pytest.mark.parametrize(
    "names",
    [*([name] for name in ["scripts.html", *SCRIPTS]), ["scripts.html", *SCRIPTS, *STYLES]],
    ids=["scripts.html", *SCRIPTS, "all"],
)
def test_with_files_of_the_second_release(visit, site, tmp_path, names):
    page = visit(with_stored(site, tmp_path, SECOND, names), 390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    figure = page.locator(".drawing:has(.points)").first
    figure.press("End")
    assert figure.locator(".tip strong").inner_text()
    page.locator(".sortable").get_by_role("button", name="Estimate").click()
    page.get_by_label("Find by name").fill("odegaard")
    page.locator(".sortable tbody a:visible").click()
    expect(page.locator(".career tbody tr")).to_have_count(3)
    expect(page.locator(".career-chart .estimate")).to_have_count(3)


def test_with_the_first_releases_script(visit, site, tmp_path):
    stored = STORED / "version-1" / "templates"
    page = visit(with_stored(site, tmp_path, stored, ["scripts.html", "report.css"]))
    page.get_by_label("Find by name").fill("tucker")
    assert page.locator(".sortable tbody tr:visible").count() == 1
    assert page.locator(".picture").count() == page.locator("figure img").count() > 0
