"""Figures in a browser: on a phone, in the dark, and under the pointer."""

import io

import numpy as np
import pytest
from PIL import Image
from support import read_csv

TEXTS = """picture => [...picture.querySelectorAll("text, div, span")].map(text => {
  const {left, right, height} = text.getBoundingClientRect();
  return {words: text.textContent.trim(), left, right, height};
})"""
CENTRE = """use => {
  const {x, y, width, height} = use.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""
FIRST_POINTS = ".points use:nth-child(-n + 3)"
# Where each point lies within its panel's background, as shares of its width and height.
SHARES = """all => all.map(use => {
  const area = use.closest("[data-box]").firstElementChild.getBoundingClientRect();
  const at = new DOMPoint(use.x.baseVal.value, use.y.baseVal.value)
    .matrixTransform(use.getScreenCTM());
  return [(at.x - area.left) / area.width, (at.y - area.top) / area.height];
})"""


@pytest.mark.parametrize("name", ["report", "2020", "overview"])
def test_on_a_phone_every_figure_is_whole_and_legible(visit, name):
    wide, narrow = visit(name), visit(name, 390)
    pictures = zip(wide.locator(".picture").all(), narrow.locator(".picture").all(), strict=True)
    for before, after in pictures:
        texts = after.evaluate(TEXTS)
        assert all(t["left"] >= 0 and t["right"] <= 390 and t["height"] >= 11 for t in texts)
        kept = '[data-part$="-label"] text, [data-part="legend"] text, [data-part="ytick"] text'
        assert set(before.locator(kept).all_text_contents()) <= {t["words"] for t in texts}
        points = [each.locator(FIRST_POINTS).evaluate_all(SHARES) for each in (before, after)]
        assert np.allclose(*points, atol=0.01)


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_a_figure_follows_the_systems_colours(visit, scheme, is_dark):
    figure = visit("2020", color_scheme=scheme).locator(".drawing").first
    shades = np.array(Image.open(io.BytesIO(figure.screenshot())).convert("L"))
    assert (np.median(shades) < 128) == is_dark
    assert np.ptp(shades) > 180


@pytest.mark.parametrize(("name", "width"), [("report", 1400), ("2020", 1400), ("2020", 390)])
def test_pointing_or_tapping_names_the_point(visit, name, width):
    page = visit(name, width, has_touch=width == 390)
    figures = page.locator(".drawing:has(.points)").all()
    assert len(figures) >= 2
    for figure in figures:
        uses = figure.locator(".points").first.locator("use")
        across = uses.evaluate_all("all => all.map(use => use.x.baseVal.value)")
        point = uses.nth(int(np.argmax(across)))
        figure.scroll_into_view_if_needed()
        (page.touchscreen.tap if width == 390 else page.mouse.move)(*point.evaluate(CENTRE))
        tip = figure.get_by_role("status")
        assert point.get_attribute("data-name") in tip.inner_text()
        box = tip.bounding_box()
        assert 0 <= box["x"] <= width - box["width"]
    assert figures[0].get_by_role("status").inner_text() == ""


def test_the_arrow_keys_reach_every_player_and_names_stay_text(visit, site):
    page = visit("2020")
    figure = page.locator(".drawing:has(.points use:nth-child(30))").first
    figure.focus()
    seen = []
    for _ in range(figure.locator(".points use").count()):
        seen.append(figure.locator(".tip strong").text_content())
        page.keyboard.press("ArrowRight")
    assert set(seen) == {row["player"] for row in read_csv(site / "2020.csv")}
    page.keyboard.press("Escape")
    assert figure.get_by_role("status").inner_text() == ""
