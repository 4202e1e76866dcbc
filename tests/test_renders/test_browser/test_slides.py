"""Every part, alone on a slide of 1280 by 720. And formulas on a machine with no maths font."""

import io
import os
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image
from support import COMMAND, plain_quarto, run

from report.document.templates import parts_of

KINDS = ("coursework", "season")
# Shows each slide in turn, and says what it holds and what does not fit.
SURVEY = """() => Reveal.getSlides().map(slide => {
  const {h, v} = Reveal.getIndices(slide);
  Reveal.slide(h, v);
  const all = (selector) => [...slide.querySelectorAll(selector)];
  const scrolls = (e) => e.scrollHeight > e.clientHeight + 2 || e.scrollWidth > e.clientWidth + 2;
  const isOff = ({right, bottom}) => right > innerWidth || bottom > innerHeight;
  const shownWidth = (image) => {
    const {width, height} = image.getBoundingClientRect();
    return Math.min(width, height * image.naturalWidth / image.naturalHeight);
  };
  return {
    part: slide.querySelector("h2")?.textContent,
    overflows: [slide, ...all("pre, pre code, div.sourceCode")].some(scrolls)
      || all("p, tr, img, figcaption").some(e => isOff(e.getBoundingClientRect())),
    sizes: all(".shrinkage-part").map(e => parseFloat(getComputedStyle(e).fontSize)),
    figures: all("figure img").map(shownWidth),
    headless: all("table").some(table => !table.tHead),
  };
})"""
WORDS = """() => [...document.querySelectorAll(".shrinkage-part")].flatMap(part =>
  [...part.querySelectorAll("p, h3, figcaption, tbody tr, code > span")].map(e => e.textContent))"""


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    """A deck for each kind of report, with a slide for each of its parts, from one render."""
    folder = tmp_path_factory.mktemp("slides")
    run([*COMMAND, "init", "."], folder)
    (folder / "report.qmd").unlink()
    for kind in KINDS:
        front = f"---\ntitle: Parts\nformat: revealjs\nshrinkage:\n  kind: {kind}\n---\n\n"
        parts = [part for part in parts_of(kind, folder) if part != "notice"]
        slides = "".join(f"## {part}\n\n{{{{< shrinkage {part} >}}}}\n\n" for part in parts)
        (folder / f"{kind}.qmd").write_text(front + slides, encoding="utf-8")
    plain_quarto(folder, "render")
    return {kind: folder / "reports" / f"{kind}.html" for kind in KINDS}


@pytest.fixture
def show(visit, decks):
    def open_deck(kind, **options):
        page = visit(decks[kind], 1280, 720, **options)
        page.wait_for_function("Reveal.isReady() && [...document.images].every(i => i.complete)")
        return page

    return open_deck


@pytest.mark.parametrize("kind", KINDS)
def test_every_part_fits_its_slides_legibly(show, kind):
    slides = show(kind).evaluate(SURVEY)
    assert len({slide["part"] for slide in slides}) > 10
    assert [slide["part"] for slide in slides if slide["overflows"] or slide["headless"]] == []
    assert min(size for slide in slides for size in slide["sizes"]) > 21
    assert min(width for slide in slides for width in slide["figures"]) > 0.6 * 1280


@pytest.mark.parametrize("kind", KINDS)
def test_a_part_that_is_cut_keeps_every_line_in_order(visit, show, decks, kind):
    as_written = visit(decks[kind], java_script_enabled=False)
    page = show(kind)
    assert page.locator("section").count() > as_written.locator("section").count()
    assert page.evaluate(WORDS) == as_written.evaluate(WORDS)


def test_a_further_slide_has_an_address_that_survives_a_reload(show):
    page = show("season")
    page.goto(page.url.partition("#")[0] + "#/player-table-2")
    page.reload()
    page.wait_for_function("Reveal.isReady()")
    assert page.evaluate("Reveal.getCurrentSlide().id") == "player-table-2"


@pytest.fixture(scope="module")
def no_maths_font(launch, tmp_path_factory):
    """A browser on a machine whose only font is DejaVu Sans."""
    if sys.platform != "linux":
        pytest.skip("only on Linux does Chromium take its fonts from fontconfig")
    folder = tmp_path_factory.mktemp("fonts")
    font = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    (folder / font.name).symlink_to(font)
    settings = f"<fontconfig><dir>{folder}</dir><cachedir>{folder}/cache</cachedir></fontconfig>"
    (folder / "fonts.conf").write_text(settings, encoding="utf-8")
    return launch(env={**os.environ, "FONTCONFIG_FILE": str(folder / "fonts.conf")})


@pytest.mark.parametrize("has_font", [True, False])
@pytest.mark.parametrize("medium", ["page", "slide"])
def test_the_arcsines_root_covers_its_whole_fraction(
    visit, show, browser, no_maths_font, medium, has_font
):
    within = browser if has_font else no_maths_font
    if medium == "page":
        page = visit("report", within=within)
    else:
        page = show("coursework", within=within)
        page.goto(page.url.partition("#")[0] + "#/estimator-formulas")
    fraction = page.locator("#eq-arcsine mfrac").first
    fraction.scroll_into_view_if_needed()
    page.evaluate(
        "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) }"
    )
    box = fraction.bounding_box()
    # Only the root's sign can put ink just to the left of the denominator's lower half.
    height = box["height"]
    corner = {"x": box["x"] - 12, "y": box["y"] + 0.8 * height, "width": 10, "height": 0.2 * height}
    shades = np.array(Image.open(io.BytesIO(page.screenshot(clip=corner))).convert("L"))
    assert shades.min() < 160
