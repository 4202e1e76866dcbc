"""Figures in a browser: on a phone, in the dark, and under the pointer."""

import io
import re
from base64 import b64encode

import numpy as np
import pytest
from PIL import Image
from support import read_csv

from report.document.figures import canvas
from report.document.figures.interactive import name_points
from report.document.figures.labels import label_points

TEXTS = """picture => [...picture.querySelectorAll("text, div, span")].map(text => {
  const {left, right, height} = text.getBoundingClientRect();
  return {words: text.textContent.trim(), left, right, height};
})"""
CENTRE = """use => {
  const {x, y, width, height} = use.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""
ENDS_OF_BAR = """use => {
  const [x1, y1, x2, y2] = use.dataset.bar.split(" ").map(Number);
  const ends = [new DOMPoint(x1, y1), new DOMPoint(x2, y2)];
  return ends.map(end => end.matrixTransform(use.parentNode.getScreenCTM())).map(p => [p.x, p.y]);
}"""
RINGS = '[data-part="rings"] use'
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


@pytest.mark.parametrize("width", [390, 1400])
def test_pointing_at_either_end_of_an_interval_gives_the_tables_interval(visit, width):
    page = visit("2020", width)
    row = page.locator("#tbl-top tbody tr").first
    interval = row.locator("td", has_text=re.compile("% to ")).text_content()
    point = page.locator(".points use[data-bar]").first
    point.scroll_into_view_if_needed()
    for x, y in point.evaluate(ENDS_OF_BAR):
        page.mouse.move(0, 0)
        page.mouse.move(x, y)
        tip = page.locator(".tip:not(:empty)").inner_text().splitlines()
        assert (tip[0], tip[-1]) == (row.locator(".name").inner_text(), f"95% interval: {interval}")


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


def test_at_twice_the_size_the_keys_keep_the_point_and_its_tip_in_view(visit):
    page = visit("2020", 640, height=200)
    page.keyboard.press("Tab")
    page.locator(".drawing:has(.points)").first.focus()
    for key in ["End", "Home", *["ArrowRight"] * 3, "ArrowDown", "End"]:
        page.keyboard.press(key)
        for part in (".ring", ".tip"):
            box = page.locator(f":focus {part}").bounding_box()
            assert 0 <= box["y"] <= 200 - box["height"], (key, part)


@pytest.fixture
def crowded(page_with, tmp_path):
    """A page whose first figure names twelve of many points that lie close together."""

    def draw():
        figure, axes = canvas.single_axes(height=2.7)
        x, y = np.random.default_rng(1).uniform(0, 1, (2, 3000))
        (line,) = axes.plot(x, y, "o", color=canvas.BLUE, ms=5, label="Players")
        name_points(line, map(str, range(3000)))
        axes.set(xlim=(0, 1), ylim=(0, 1))
        label_points(axes, [(f"Player number {at}", x[at], y[at]) for at in range(12)], x, y)
        return figure

    canvas.save(draw, [tmp_path / "figure.svg"], ["DejaVu Sans"])
    image = b64encode((tmp_path / "figure.svg").read_bytes()).decode()
    return page_with(f'<img alt="crowd" src="data:image/svg+xml;base64,{image}">')


@pytest.mark.parametrize("width", [360, 1400])
def test_a_name_is_nearer_its_own_ring_than_any_other_and_covers_no_name(visit, crowded, width):
    figure = visit(crowded, width).get_by_role("img", name="crowd")
    names = figure.get_by_text("Player number")
    boxes = names.evaluate_all("all => all.map(text => text.getBoundingClientRect().toJSON())")
    rings = np.array([each.evaluate(CENTRE) for each in figure.locator(RINGS).all()])
    assert len(boxes) == len(rings) >= 8
    half = np.array([(box["width"] / 2, 0.38 * box["height"]) for box in boxes])
    centre = np.array([(b["x"] + b["width"] / 2, b["y"] + b["height"] / 2) for b in boxes])
    away = np.linalg.norm(np.maximum(abs(centre[:, None] - rings) - half[:, None], 0), axis=2)
    assert list(away.argmin(axis=1)) == list(range(len(rings))) and away.diagonal().max() < 10
    overlaps = (abs(centre[:, None] - centre) < half[:, None] + half).all(axis=2)
    assert overlaps.sum() == len(rings)


def test_in_the_dark_a_name_over_bright_points_stands_on_the_pages_colour(visit, crowded):
    figure = visit(crowded, color_scheme="dark").get_by_role("img", name="crowd")
    name = figure.get_by_text("Player number 0")
    shades = np.array(Image.open(io.BytesIO(name.screenshot())).convert("L"))
    assert np.mean(shades < 70) > 0.3 and shades.max() > 200
