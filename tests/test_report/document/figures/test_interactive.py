from xml.etree import ElementTree

import numpy as np
import pytest

from report.document.figures import canvas
from report.document.figures.interactive import Interval, name_points

SVG = "{http://www.w3.org/2000/svg}"
X, Y = [0.1, np.nan, 0.5, 7.0, 0.9], [0.2, 0.3, 0.6, 0.5, 0.4]
NAMES = ['<use/> & "one"', "missing", "\\1 two\n\uffff", "outside", "three"]


def scatter(named):
    figure, axes = canvas.single_axes(height=2)
    (line,) = axes.plot(X, Y, "o", label="Raw")
    axes.set(xlim=(0, 1), xlabel="font-family: x", ylabel="Later")
    axes.set_title('<g id="points_0">', fontweight="bold")
    if named:
        name_points(line, NAMES, x=lambda rate: f"{rate:.0%}")
    return figure


def saved(folder, named):
    paths = [folder / "figure.svg", folder / "figure.png"]
    canvas.save(lambda: scatter(named), paths, ["DejaVu Sans"])
    return ElementTree.parse(paths[0]).getroot(), paths[1].read_bytes()


def test_named_points_stand_where_matplotlib_draws_them(tmp_path):
    (plain, plain_png), (named, named_png) = saved(tmp_path, False), saved(tmp_path, True)
    group = named.find(f".//{SVG}g[@class='points']")
    assert [(use.get("data-name"), use.get("data-x"), use.get("data-y")) for use in group] == [
        (NAMES[0], "10%", None),
        ("\\1 two \ufffd", "50%", None),
        ("three", "90%", None),
    ]
    assert (group.get("data-label"), group.get("data-y")) == ("Raw", "Later")
    drawn = plain.findall(f".//{SVG}g[@clip-path]/{SVG}use")
    del drawn[2]  # Clipped away, so it must have no tooltip.
    places = [[(float(u.get("x")), float(u.get("y"))) for u in uses] for uses in (group, drawn)]
    assert np.allclose(*places, rtol=0, atol=0.06)  # They are written to a tenth of a point.
    assert group.get("style") == drawn[0].get("style")
    assert named_png == plain_png


@pytest.mark.parametrize("axis", ["x", "y"])
def test_a_point_holds_its_interval_and_the_ends_of_its_bar(tmp_path, axis):
    def draw():
        figure, axes = canvas.single_axes(height=2)
        (line,) = axes.plot([0.5, 9], [0.5, 9], "o")
        (ends,) = axes.plot(*[[0.2, 0.9], [0.5, 0.5]][:: 1 if axis == "x" else -1], "o")
        axes.set(xlim=(0, 1), ylim=(0, 1))
        interval = Interval("90% interval", [0.2, 8], [0.9, 10])
        name_points(line, ["in", "out"], interval=interval, **{axis: "{:.0%}".format})
        name_points(ends, ["lower", "upper"])
        return figure

    canvas.save(draw, [tmp_path / "figure.svg"], ["DejaVu Sans"])
    points, ends = ElementTree.parse(tmp_path / "figure.svg").findall(".//*[@class='points']")
    assert points.get("data-interval") == "90% interval"
    assert [use.get("data-interval") for use in points] == ["20% to 90%"]
    assert points[0].get("data-bar").split() == [use.get(each) for use in ends for each in "xy"]


def test_every_text_takes_the_pdfs_typeface_and_keeps_its_words(tmp_path):
    root, _ = saved(tmp_path, True)
    assert root.get("font-family") == "'Libertinus Serif', 'DejaVu Sans'"
    texts = list(root.iter(f"{SVG}text"))
    assert {"font-family: x", '<g id="points_0">'} <= {text.text for text in texts}
    assert [t.text for t in texts if "family" in t.get("style") or "px" in t.get("style")] == []


def test_names_must_match_the_points():
    (line,) = canvas.single_axes(height=2)[1].plot(X, Y)
    with pytest.raises(ValueError, match="4 names for 5 points"):
        name_points(line, NAMES[1:])
    with pytest.raises(ValueError, match="markers"):
        name_points(line, NAMES)


def test_any_list_of_estimators_gets_distinct_marks():
    methods = [*canvas.MARKS, *(f"own{number}" for number in range(30))]
    marks = canvas.marks_for(methods)
    assert len({(mark["color"], mark["marker"]) for mark in marks.values()}) == len(methods)
    assert canvas.marks_for(["own0", "auto"])["auto"] == marks["auto"]
