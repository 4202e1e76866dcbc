"""Write a figure as one SVG that serves the PDF and the page.

Beside the drawing it holds what templates/site/figures.js needs: who each point is, where the
panels are, and which texts label the axes.
"""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from report.document.markup import one_line

Format = Callable[[float], str]

# Text is laid out in DejaVu Sans, which is larger than a book face of the same nominal size.
_BOOK_SCALE = 1.1
# Typst skips at-rules, so only a browser follows this one.
_BROWSER_FONT = "@media all{svg{font:10px system-ui,sans-serif}}"


@dataclass(frozen=True)
class _Named:
    names: list[str]
    x: Format | None
    y: Format | None


_NAMED: WeakKeyDictionary[Line2D, _Named] = WeakKeyDictionary()


def name_points(
    line: Line2D, names: Iterable[str], x: Format | None = None, y: Format | None = None
) -> None:
    """Say who each point of a plotted line is, in the order that they were plotted.

    A point's tooltip holds its name, the line's label, and each coordinate that has a format.
    """
    named = _Named(list(names), x, y)
    if len(named.names) != (points := len(np.asarray(line.get_xydata()))):
        raise ValueError(f"{len(named.names)} names for {points} points")
    if line.get_marker() in ("None", "none", "", " "):
        raise ValueError("only a line with markers has points to name")
    _NAMED[line] = named


def as_svg(figure: Figure, families: Sequence[str]) -> str:
    """The figure must have 72 dots to an inch. This uses it up, so save any PNG first."""
    for text in figure.texts:
        for axis, label in (("x", figure.get_supxlabel()), ("y", figure.get_supylabel())):
            if text.get_text() == label:
                text.set_gid(f"{axis}-label")
    panels: list[str] = []
    points: list[str] = []
    for number, axes in enumerate(figure.axes):
        axes.set_gid(f"panel_{number}")
        axes.xaxis.label.set_gid(f"x-label_{number}")
        axes.yaxis.label.set_gid(f"y-label_{number}")
        axes.apply_aspect()
        panels.append(_panel(axes))
        for line in axes.lines:
            if line in _NAMED and (marks := _take_points(axes, line)):
                line.set_gid(f"points_{len(points)}")
                points.append(marks)
    file = io.StringIO()
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    # Matplotlib escapes every "<" in a text, so users' words cannot match these patterns.
    svg = re.sub(
        r'(?s)(<g id="points_(\d+)">.*?)<use (xlink:href="[^"]*")[^>]*?( style="[^"]*")?/>',
        lambda m: f"{m[1]}<g{m[4] or ''} {points[int(m[2])].replace('<use', '<use ' + m[3])}</g>",
        file.getvalue(),
    )
    svg = re.sub(r'<g id="panel_(\d+)"', lambda m: f"{m[0]} {panels[int(m[1])]}", svg)
    return _in_one_font(svg, families)


def _panel(axes: Axes) -> str:
    left, bottom, right, top = axes.bbox.extents
    height = axes.figure.bbox.height
    box = f'data-box="{left:.2f} {height - top:.2f} {right:.2f} {height - bottom:.2f}"'
    return box if axes.get_aspect() == "auto" else f'{box} data-square=""'


def _take_points(axes: Axes, line: Line2D) -> str:
    """The end of a group's opening tag, and a <use> for each visible point of the line.

    Matplotlib is left to draw one of them, for its shape and style: writing the rest here ties
    each to its name, and is several times faster.
    """
    named, values = _NAMED[line], np.asarray(line.get_xydata())
    axes.get_xlim()  # Settles any automatic limits, on which the positions depend.
    x, y = line.get_transform().transform(values).T
    left, bottom, right, top = axes.bbox.padded(0.5).extents
    shown = np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top)).tolist()
    if not shown:
        return ""
    line.set_markevery(shown[:1])
    figure = axes.figure
    group = _data("label", _series(axes, line))
    group += _data("x", axes.get_xlabel() or figure.get_supxlabel())
    group += _data("y", axes.get_ylabel() or figure.get_supylabel())
    uses, y = [], figure.bbox.height - y
    for at in shown:
        tip = _data("name", named.names[at])
        tip += _data("x", named.x(values[at, 0])) if named.x else ""
        tip += _data("y", named.y(values[at, 1])) if named.y else ""
        uses.append(f'<use x="{x[at]:.2f}" y="{y[at]:.2f}"{tip}/>')
    return f'class="points"{group}>' + "\n".join(uses)


def _series(axes: Axes, line: Line2D) -> str:
    label, legend = str(line.get_label()), axes.get_legend()
    if label.startswith("_"):
        return axes.get_title()
    title = legend.get_title().get_text() if legend else ""
    return f"{title}: {label}" if title else label


def _data(key: str, text: str) -> str:
    return f' data-{key}="{escape(one_line(str(text)))}"'


def _in_one_font(svg: str, families: Sequence[str]) -> str:
    """Name the font once, on the root, and size each text from it, so that a page can change it."""
    svg = re.sub(
        r'(<text style="[^"]*?font-size: )([\d.]+)px([^"]*?); font-family: [^;"]*',
        lambda m: f"{m[1]}{float(m[2]) / 10:.4g}em{m[3]}",
        svg,
    )
    names = escape(", ".join("'" + family.replace("'", "") + "'" for family in families))
    root = f'<svg class="shrinkage" font-family="{names}" font-size="{10 * _BOOK_SCALE:g}" '
    svg = svg.replace("<svg ", root, 1).replace("</style>", _BROWSER_FONT + "</style>", 1)
    # XML cannot hold these two, even escaped.
    return svg.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
