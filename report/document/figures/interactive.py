"""Write a figure as one small SVG that serves the PDF and the page.

Beside the drawing it holds what templates/site/figures.js needs: who each point is, which point a
name belongs to, where the panels are, and which texts label the axes.
"""

import io
import re
from collections.abc import Callable, Iterable, Sequence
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
_NAMED: WeakKeyDictionary[Line2D, tuple[list[str], Format | None, Format | None]] = (
    WeakKeyDictionary()
)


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
    line: Line2D, names: Iterable[str], x: Format | None = None, y: Format | None = None
) -> None:
    """Say who each point of a plotted line is, for its tooltip.

    Parameters
    ----------
    line
        A line with markers. The tooltip also holds its label.
    names
        A name for each point, in the order that they were plotted.
    x, y
        How to write that coordinate in the tooltip. Without a format, it is left out.
    """
    names = list(names)
    if len(names) != (points := len(np.asarray(line.get_xydata()))):
        raise ValueError(f"{len(names)} names for {points} points")
    if line.get_marker() in ("None", "none", "", " "):
        raise ValueError("only a line with markers has points to name")
    _NAMED[line] = names, x, y


def as_svg(figure: Figure, families: Sequence[str]) -> str:
    """Draw a figure of 72 dots to an inch in these typefaces. It is used up: save a PNG first."""
    for text in figure.texts:
        for axis, label in (("x", figure.get_supxlabel()), ("y", figure.get_supylabel())):
            if text.get_text() == label:
                text.set_gid(f"{axis}-label_{len(figure.axes)}")
    # Matplotlib writes an artist's gid as its group's id, which is how each is found again.
    extras: dict[str, dict[str, str]] = {}
    points: dict[str, Element] = {}
    width, height = figure.bbox.size
    for number, axes in enumerate(figure.axes):
        axes.get_xlim()  # Settles any automatic limits, on which the positions depend.
        axes.set_gid(f"panel_{number}")
        left, bottom, right, top = axes.bbox.extents
        box = f"{left:.2f} {height - top:.2f} {right:.2f} {height - bottom:.2f}"
        extras[f"panel_{number}"] = {"data-box": box}
        for name, each in (("x", axes.xaxis), ("y", axes.yaxis)):
            each.label.set_gid(f"{name}-label_{number}")
            if not each.label.get_text():
                each.set_label_coords(0, 0)  # Or every tick is measured, to place nothing.
        for text in axes.texts:
            if isinstance(text, Annotation) and text.get_gid() == "name":
                x, y = axes.transData.transform(text.xy)
                # The zero keeps this apart from Matplotlib's own numbers.
                text.set_gid(gid := f"text_0{len(extras)}")
                extras[gid] = {"data-point": f"{x:.1f} {height - y:.1f}"}
        for line in axes.lines:
            if line in _NAMED and len(marks := _take_points(axes, line)):
                line.set_gid(gid := f"points_{len(points)}")
                points[gid] = marks
    renderer = Renderer(width, height)
    figure.draw(renderer)
    renderer.finalize()  # type: ignore[no-untyped-call]
    return _compact(renderer.file.getvalue(), extras, points, families)


def _take_points(axes: Axes, line: Line2D) -> Element:
    """A group with a <use> for each visible point of the line.

    Matplotlib is left to draw one of them, for its shape and style: writing the rest here ties
    each to its name, and is several times faster.
    """
    (names, write_x, write_y), values = _NAMED[line], np.asarray(line.get_xydata())
    figure, label = axes.figure, str(line.get_label())
    x, y = line.get_transform().transform(values).T
    left, bottom, right, top = axes.bbox.padded(0.5).extents
    shown = np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))
    line.set_markevery(shown[:1].tolist())
    columns = {
        "x": [f"{each:.1f}" for each in x[shown].tolist()],
        "y": [f"{each:.1f}" for each in (figure.bbox.height - y[shown]).tolist()],
        "data-name": [one_line(str(names[at])) for at in shown.tolist()],
    }
    for axis, write, column in zip("xy", (write_x, write_y), values[shown].T, strict=True):
        if write:
            columns[f"data-{axis}"] = [str(write(each)) for each in column.tolist()]
    about = {
        "class": "points",
        "data-label": one_line(axes.get_title() if label.startswith("_") else label),
        "data-x": one_line(axes.get_xlabel() or figure.get_supxlabel()),
        "data-y": one_line(axes.get_ylabel() or figure.get_supylabel()),
    }
    group, rows = Element("g", about), zip(*columns.values(), strict=True)
    group.extend(Element("use", dict(zip(columns, row, strict=True))) for row in rows)
    return group


def _compact(
    svg: str, extras: dict[str, dict[str, str]], points: dict[str, Element], families: Sequence[str]
) -> str:
    """Matplotlib's SVG with our additions, and without what no eye or script needs."""
    root = ElementTree.fromstring(_NOT_XML.sub("\ufffd", svg))
    ids: dict[str, str] = {}
    for element in root.iter():
        _tidy(element, ids)
    for group in list(root.iter("g")):
        gid = group.get("id", "")
        group.attrib |= extras.get(gid, {})
        if not _PARTS.fullmatch(gid):
            group.attrib.pop("id", None)
        if gid in points and (holder := group.find(".//g[use]")) is not None:
            points[gid].set("style", holder[0].get("style", ""))
            for use in points[gid]:
                use.set("xlink:href", holder[0].attrib["xlink:href"])
            holder[:] = [points[gid]]
    # The font is named once, and each text is sized from it, so that a page can change it.
    font = ", ".join("'" + family.replace("'", "") + "'" for family in families)
    root.attrib |= _NAMESPACES | {"class": "shrinkage", "font-family": font}
    root.set("font-size", f"{10 * _BOOK_SCALE:g}")
    for style in root.iter("style"):
        style.text = f"{style.text}{_BROWSER_FONT}"
    svg = ElementTree.tostring(root, encoding="unicode").replace(" />", "/>")
    return _NOT_XML.sub("\ufffd", svg)


def _tidy(element: Element, ids: dict[str, str]) -> None:
    """Shorten one element's numbers, ids and style. Users' words are only ever in its text."""
    element.tag, element.tail = element.tag.partition("}")[2], None
    if element.tag not in ("text", "tspan", "style"):
        element.text = None
    written, element.attrib = element.attrib, {}
    for name, value in written.items():
        if name in ("d", "x", "y", "transform"):
            value = re.sub(r"(\.\d\d)\d+|rotate\(-?0 .*?\)|\n", r"\1", value)
        elif name == "style":
            value = re.sub(r"; font-family: [^;]*|(?<=[:;]) ", "", value)
            value = re.sub(
                r"(?<=font-size:)([\d.]+)px", lambda m: f"{float(m[1]) / 10:.4g}em", value
            )
        elif name.endswith(("href", "clip-path")) or (name == "id" and element.tag != "g"):
            # A marker's or clip's id is a hash, and every point repeats it.
            value = re.sub(r"\w{11,}", lambda m: ids.setdefault(m[0], f"{len(ids):x}"), value)
        if value:
            element.set(re.sub(r"\{.*xlink\}", "xlink:", name), value)
