"""The look that every figure shares, and saving one."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from estimators.counts import Floats, Indices
from report.document.figures.interactive import Renderer, as_svg

WIDTH = 6.5
MAX_PLAYERS = 2_000
INK, GREY, BLUE, ORANGE = "#222222", "#777777", "#0072B2", "#D55E00"
# Okabe and Ito's palette. The two versions of an estimator nearly coincide, so one of each pair
# is an outline and the other shows through it.
MARKS: dict[str, dict[str, Any]] = {
    "mle": {"color": "#E69F00", "marker": "o", "markerfacecolor": "none"},
    "mean": {"color": "#000000", "marker": "."},
    "em1": {"color": "#56B4E9", "marker": "^", "markerfacecolor": "none"},
    "em2": {"color": "#009E73", "marker": "x"},
    "eb1": {"color": "#CC79A7", "marker": "s", "markerfacecolor": "none"},
    "eb2": {"color": BLUE, "marker": "+"},
    "auto": {"color": ORANGE, "marker": "D"},
    "auto-no-history": {"color": ORANGE, "marker": "d", "markerfacecolor": "none"},
}
_SPARE_COLOURS = ("#882255", "#117733", "#332288", "#999933", "#44AA99", "#AA4499", GREY)
_SPARE_MARKERS = ("v", "P", "<", "X", ">", "p", "*", "h")
_DEFAULTS = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
_STYLE: dict[Any, Any] = {
    # One dot to a point, as in an SVG, so that what is measured early still holds there.
    "figure.dpi": 72,
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    # Left to itself, Matplotlib measures every tick again to place a title.
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "lines.linewidth": 1,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.7,
    # Text stays text: it can be searched, and a name with a dollar sign is no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "shrinkage",
}


def marks_for(methods: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A distinct colour and marker for each estimator. The usual ones always get the same."""
    spare = zip(cycle(_SPARE_COLOURS), cycle(_SPARE_MARKERS), strict=False)
    others = ({"color": c, "marker": m, "markerfacecolor": "none"} for c, m in spare)
    return {method: MARKS.get(method) or next(others) for method in methods}


@contextmanager
def style(families: Sequence[str]) -> Iterator[None]:
    """The report's look, for figures that are made and saved within it."""
    # A user's matplotlibrc must not change the report.
    settings: dict[Any, Any] = _DEFAULTS | _STYLE | {"font.family": list(families)}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        # Characters without a font are reported once, for the whole report.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def save(
    draw: Callable[[], Figure],
    paths: Sequence[Path],
    families: Sequence[str],
    typeface: str = "Libertinus Serif",
) -> None:
    """Draw once for all the paths. An SVG asks for the PDF's typeface, and then the families."""
    with style(families):
        figure = draw()
        for path in paths:
            if path.suffix == ".png":
                figure.savefig(path, dpi=200, metadata={"Software": None})
        if svg_paths := [path for path in paths if path.suffix == ".svg"]:
            svg = as_svg(figure, [typeface, *families]).encode()
            for path in svg_paths:
                path.write_bytes(svg)


def single_axes(height: float, left: float = 0.8, right: float = 1.9) -> tuple[Figure, Axes]:
    """A figure of one panel, with this height and these margins in inches.

    The margins are fixed because automatic layout draws a figure twice.
    """
    bottom, top = 0.5, 0.1
    figure = Figure((WIDTH, height))
    box = left / WIDTH, bottom / height, 1 - (left + right) / WIDTH, 1 - (bottom + top) / height
    return figure, figure.add_axes(box)


def legend_beside(axes: Axes, **options: Any) -> None:
    """Put the legend in the right margin. The options are those of `Axes.legend`."""
    legend = axes.legend(loc="center left", bbox_to_anchor=(1.01, 0.5), **options)
    # A legend that is wider than its margin takes room from the plot, up to half of it.
    figure = axes.figure.bbox
    box = axes.get_position(original=True)
    width = legend.get_window_extent(Renderer(*figure.size)).width
    excess = box.x1 + width / figure.width + 0.02 - 1
    if excess > 0:
        narrower = max(box.width - excess, box.width / 2)
        axes.set_position((box.x0, box.y0, narrower, box.height))


def thinned(order_by: Floats, most: int = MAX_PLAYERS) -> Indices:
    """The positions of the players to plot: all, or a sample spread evenly over these values."""
    order = np.argsort(order_by, kind="stable")
    picks = np.linspace(0, len(order) - 1, min(len(order), most))
    return order[np.rint(picks).astype(np.intp)]


def padded_range(*values: Floats) -> tuple[float, float]:
    """Limits for an axis that hold all the values, with a little room at each end."""
    low = min(np.nanmin(each) for each in values)
    high = max(np.nanmax(each) for each in values)
    pad = 0.04 * (high - low) or 0.01
    return float(low - pad), float(high + pad)
