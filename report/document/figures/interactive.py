"""Write a figure as one small SVG that serves the PDF and the page.

Beside the drawing it holds what templates/site/figures.js needs: who each point is, which point a
name belongs to, where the panels are, and which texts label the axes.
"""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar
from weakref import WeakKeyDictionary
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from numpy.typing import ArrayLike

from estimators.counts import Floats, Indices
from report.document.markup import one_line

Format = Callable[[float], str]

# Text is laid out in DejaVu Sans, which is larger than a book face of the same nominal size.
_BOOK_SCALE = 1.1
# Typst skips at-rules, so only a browser follows this one.
_BROWSER_FONT = "@media all{svg{font:10px system-ui,sans-serif}}"
_NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))
_NAMESPACES = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:xlink": "http://www.w3.org/1999/xlink"}
# XML cannot hold these characters, even escaped.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# The groups that the scripts look for.
_PARTS = re.compile(r"(figure|patch|legend|rings|text|[xy]tick|[xy]-label)_\d+")


@dataclass(frozen=True)
class Interval:
    """The bars around a line's points: their name, such as "95% interval", and their ends."""

    label: str
    lower: ArrayLike
    upper: ArrayLike


@dataclass(frozen=True)
class _Tips:
    """What the tooltips of one line say. `formats` has an entry for "x", for "y", or for both."""

    names: list[str]
    formats: dict[str, Format]
    interval: Interval | None


_TIPS: WeakKeyDictionary[Line2D, _Tips] = WeakKeyDictionary()


class Renderer(RendererSVG):
    """Measures each text once, since a run's figures repeat their ticks and legends."""

    _sizes: ClassVar[dict[tuple[str, int], Any]] = {}

    def __init__(self, width: float, height: float) -> None:
        self.file = io.StringIO()
        super().__init__(width, height, self.file, metadata=_NO_METADATA)  # type: ignore[no-untyped-call]

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        if (key := (s, hash(prop))) not in self._sizes:
            self._sizes[key] = super().get_text_width_height_descent(s, prop, ismath)  # type: ignore[no-untyped-call]
        return self._sizes[key]


def name_points(
    line: Line2D,
    names: Iterable[str],
    x: Format | None = None,
    y: Format | None = None,
    interval: Interval | None = None,
) -> None:
    """Say who each point of a plotted line is, for its tooltip.

    Parameters
    ----------
    line
        A line with markers. The tooltip also holds its label, unless there is an interval.
    names
        A name for each point, in the order that they were plotted.
    x, y
        How to write that coordinate in the tooltip. Without a format, it is left out.
    interval
        The bar that is drawn through each point. It runs along x if `x` is given, and otherwise
        along y. Pointing anywhere on a bar shows its point's tooltip.
    """
    names = list(names)
    points = len(np.asarray(line.get_xydata()))
    formats = {axis: write for axis, write in (("x", x), ("y", y)) if write}
    if len(names) != points:
        raise ValueError(f"{len(names)} names for {points} points")
    if line.get_marker() in ("None", "none", "", " "):
        raise ValueError("only a line with markers has points to name")
    if interval and not formats:
        raise ValueError("an interval needs a format for x or for y")
    _TIPS[line] = _Tips(names, formats, interval)


def as_svg(figure: Figure, families: Sequence[str]) -> str:
    """Draw a figure of 72 dots to an inch in these typefaces. It is used up: save a PNG first."""
    # Matplotlib writes an artist's gid as its group's id, which is how each is found again.
    _mark_shared_labels(figure)
    attributes: dict[str, dict[str, str]] = {}
    points: dict[str, Element] = {}
    for number, axes in enumerate(figure.axes):
        axes.get_xlim()  # Settles any automatic limits, on which the positions depend.
        attributes |= _mark_panel(axes, number)
        attributes |= _mark_names(axes, first=len(attributes))
        for line in axes.lines:
            if line in _TIPS and len(group := _take_points(axes, line)):
                gid = f"points_{len(points)}"
                line.set_gid(gid)
                points[gid] = group
    renderer = Renderer(*figure.bbox.size)
    figure.draw(renderer)
    renderer.finalize()  # type: ignore[no-untyped-call]
    return _compact(renderer.file.getvalue(), attributes, points, families)


def _mark_shared_labels(figure: Figure) -> None:
    """Give ids to the axis labels that several panels share."""
    for text in figure.texts:
        for axis, label in (("x", figure.get_supxlabel()), ("y", figure.get_supylabel())):
            if text.get_text() == label:
                text.set_gid(f"{axis}-label_{len(figure.axes)}")


def _mark_panel(axes: Axes, number: int) -> dict[str, dict[str, str]]:
    """Give ids to a panel and its axis labels, and return its attributes by its id."""
    gid = f"panel_{number}"
    axes.set_gid(gid)
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        axis.label.set_gid(f"{name}-label_{number}")
        if not axis.label.get_text():
            axis.set_label_coords(0, 0)  # Or every tick is measured, to place nothing.
    left, bottom, right, top = axes.bbox.extents
    height = axes.figure.bbox.height
    return {gid: {"data-box": f"{left:.2f} {height - top:.2f} {right:.2f} {height - bottom:.2f}"}}


def _mark_names(axes: Axes, first: int) -> dict[str, dict[str, str]]:
    """Give ids to the names beside points, and return by id the point that each belongs to."""
    attributes: dict[str, dict[str, str]] = {}
    for text in axes.texts:
        if isinstance(text, Annotation) and text.get_gid() == "name":
            # The zero keeps this apart from Matplotlib's own numbers.
            gid = f"text_0{first + len(attributes)}"
            text.set_gid(gid)
            x, y = axes.transData.transform(text.xy)
            attributes[gid] = {"data-point": f"{x:.1f} {axes.figure.bbox.height - y:.1f}"}
    return attributes


def _take_points(axes: Axes, line: Line2D) -> Element:
    """A group with a <use> for each visible point of the line.

    Matplotlib is left to draw one of them, for its shape and style: writing the rest here ties
    each to its name, and is several times faster.
    """
    tips = _TIPS[line]
    values = np.asarray(line.get_xydata())
    x, y = line.get_transform().transform(values).T
    left, bottom, right, top = axes.bbox.padded(0.5).extents
    shown = np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))
    line.set_markevery(shown[:1].tolist())

    columns = _positions(axes, line, values[shown])
    columns["data-name"] = [one_line(str(tips.names[at])) for at in shown.tolist()]
    for axis, write in tips.formats.items():
        coordinates = values[shown, "xy".index(axis)]
        columns[f"data-{axis}"] = [str(write(each)) for each in coordinates.tolist()]
    label = str(line.get_label())
    shared = {
        "class": "points",
        "data-label": one_line(axes.get_title() if label.startswith("_") else label),
        "data-x": one_line(axes.get_xlabel() or axes.figure.get_supxlabel()),
        "data-y": one_line(axes.get_ylabel() or axes.figure.get_supylabel()),
    }
    if tips.interval:
        columns |= _bars(axes, line, tips.interval, shown)
        shared |= {"data-label": "", "data-interval": one_line(tips.interval.label)}
    group = Element("g", shared)
    for row in zip(*columns.values(), strict=True):
        group.append(Element("use", dict(zip(columns, row, strict=True))))
    return group


def _positions(axes: Axes, line: Line2D, values: Floats) -> dict[str, list[str]]:
    """Where these (x, y) values lie in the SVG, whose y runs downwards."""
    x, y = line.get_transform().transform(values).T
    return {
        "x": [f"{each:.1f}" for each in x.tolist()],
        "y": [f"{each:.1f}" for each in (axes.figure.bbox.height - y).tolist()],
    }


def _bars(axes: Axes, line: Line2D, interval: Interval, shown: Indices) -> dict[str, list[str]]:
    """Each shown point's interval in words, and the two ends of its bar as "x y x y"."""
    axis, write = next(iter(_TIPS[line].formats.items()))
    lower, upper = np.asarray(interval.lower)[shown], np.asarray(interval.upper)[shown]
    ends: list[list[str]] = []
    for bound in (lower, upper):
        values = np.array(line.get_xydata())[shown]
        values[:, "xy".index(axis)] = bound
        ends += _positions(axes, line, values).values()
    bounds = zip(lower.tolist(), upper.tolist(), strict=True)
    return {
        "data-interval": [f"{write(low)} to {write(high)}" for low, high in bounds],
        "data-bar": [" ".join(each) for each in zip(*ends, strict=True)],
    }


def _compact(
    svg: str,
    attributes: dict[str, dict[str, str]],
    points: dict[str, Element],
    families: Sequence[str],
) -> str:
    """Matplotlib's SVG with our attributes and points, less what no reader or script needs."""
    root = ElementTree.fromstring(_NOT_XML.sub("\ufffd", svg))
    short_ids: dict[str, str] = {}
    for element in root.iter():
        _tidy(element, short_ids)
    for group in list(root.iter("g")):
        gid = group.get("id", "")
        group.attrib |= attributes.get(gid, {})
        if not _PARTS.fullmatch(gid):
            group.attrib.pop("id", None)
        if gid in points:
            _put_points(group, points[gid])
    # The font is named once, and each text is sized from it, so that a page can change it.
    font = ", ".join("'" + family.replace("'", "") + "'" for family in families)
    root.attrib |= _NAMESPACES | {"class": "shrinkage", "font-family": font}
    root.set("font-size", f"{10 * _BOOK_SCALE:g}")
    for style in root.iter("style"):
        style.text = f"{style.text}{_BROWSER_FONT}"
    svg = ElementTree.tostring(root, encoding="unicode").replace(" />", "/>")
    return _NOT_XML.sub("\ufffd", svg)


def _put_points(line: Element, points: Element) -> None:
    """Put all of a line's points in place of the one that Matplotlib drew, and in its style."""
    holder = line.find(".//g[use]")
    if holder is None:
        return
    drawn = holder[0]
    points.set("style", drawn.get("style", ""))
    for use in points:
        use.set("xlink:href", drawn.attrib["xlink:href"])
    holder[:] = [points]


def _tidy(element: Element, short_ids: dict[str, str]) -> None:
    """Shorten one element's numbers, ids and style. Users' words are only ever in its text."""
    element.tag = element.tag.partition("}")[2]
    element.tail = None
    if element.tag not in ("text", "tspan", "style"):
        element.text = None
    written = dict(element.attrib)
    element.attrib.clear()
    for name, value in written.items():
        if name in ("d", "x", "y", "transform"):
            value = _short_numbers(value)
        elif name == "style":
            value = _short_style(value)
        elif name.endswith(("href", "clip-path")) or (name == "id" and element.tag != "g"):
            value = _short_id(value, short_ids)
        if value:
            element.set(re.sub(r"\{.*xlink\}", "xlink:", name), value)


def _short_numbers(value: str) -> str:
    """Keep two decimals, and drop line breaks and any rotation by zero."""
    value = re.sub(r"(\.\d\d)\d+", r"\1", value)
    return re.sub(r"rotate\(-?0 .*?\)|\n", "", value)


def _short_style(style: str) -> str:
    """Drop the font's name and the spaces, and give its size as a multiple of 10 pixels."""
    style = re.sub(r"; font-family: [^;]*|(?<=[:;]) ", "", style)
    return re.sub(r"(?<=font-size:)([\d.]+)px", lambda size: f"{float(size[1]) / 10:.4g}em", style)


def _short_id(value: str, short_ids: dict[str, str]) -> str:
    """The id of a marker or a clip is a long hash, which every point repeats. Number them."""

    def shorten(found: re.Match[str]) -> str:
        return short_ids.setdefault(found[0], f"{len(short_ids):x}")

    return re.sub(r"\w{11,}", shorten, value)
