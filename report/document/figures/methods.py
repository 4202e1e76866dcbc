"""Figures that compare estimators, and those of the James–Stein report."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from estimators import stein
from estimators.counts import Floats
from report.document.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    WIDTH,
    legend_beside,
    marks_for,
    padded_range,
    single_axes,
    thinned,
)
from report.document.figures.interactive import Format, name_points
from report.document.figures.labels import distinct_labels
from report.findings.scoring import Scoring
from report.findings.stein import Stein
from report.reading.season import Texts

Limits = tuple[float, float]
Ends = tuple[Floats | float, Floats | float]
# In inches: about the width of a character, and the tallest figure that shares a page.
_CHARACTER, _TALLEST = 0.068, 8.0
_LONGEST_LABEL = 30
# More lines than this would merge into one grey wedge.
MAX_PULLS = 200


@dataclass(frozen=True)
class _Points:
    """One estimator's plotted players, in order of estimate."""

    label: str
    mark: dict[str, Any]
    raw: Floats
    estimate: Floats
    held_out: Floats
    names: Texts

    def plot(self, axes: Axes, rate: Format | None, **style: Any) -> None:
        style |= self.mark
        (line,) = axes.plot(self.estimate, self.held_out, linestyle="", label=self.label, **style)
        name_points(line, self.names, rate, rate)


def _labels(scoring: Scoring) -> dict[str, str]:
    # A legend skips a label that starts with an underscore, as a user's function may.
    labels = [fit.label.lstrip("_") for fit in scoring.fits.values()]
    return dict(zip(scoring.fits, distinct_labels(labels, _LONGEST_LABEL), strict=True))


def _sorted_points(scoring: Scoring) -> tuple[dict[str, _Points], Limits, Limits]:
    """Each estimator's points, and the limits that hold the estimates and the outcomes."""
    held_out, names = scoring.held_out, scoring.season.names
    scored = np.flatnonzero(~np.isnan(held_out))
    raw, labels = scoring.predictions["mle"], _labels(scoring)
    shown = scored[thinned(raw[scored])]
    points = {}
    for method, mark in marks_for(scoring.fits).items():
        estimate = scoring.predictions[method]
        order = shown[np.argsort(estimate[shown], kind="stable")]
        columns = raw[order], estimate[order], held_out[order], names[order]
        points[method] = _Points(labels[method], mark, *columns)
    across = padded_range(*(each.estimate for each in points.values()))
    return points, across, padded_range(held_out[shown], np.array(across))


def _frame(axes: Axes, scoring: Scoring, across: Limits, up: Limits, ticks: int) -> None:
    """The line y = x, and ticks only at rates that are possible."""
    axes.plot(across, across, color=INK, linestyle="--", linewidth=0.8, label="y = x", zorder=3)
    locator = MaxNLocator(ticks, steps=[1, 2, 5, 10])
    possible = (np.clip(limits, *scoring.season.counts.family.bounds) for limits in (across, up))
    x, y = (
        [tick for tick in locator.tick_values(low, high) if low <= tick <= high]
        for low, high in possible
    )
    axes.set(xticks=x, yticks=y, xlim=across, ylim=up)


def _trend(axes: Axes, scoring: Scoring, method: str, points: _Points, **style: Any) -> None:
    if line := scoring.trends.get(method):
        ends = points.estimate[[0, -1]]
        axes.plot(ends, line.at(ends), zorder=4, **style)


def combined(
    scoring: Scoring, x: str, y: str, rate: Format | None = None, plain: bool = False
) -> Figure:
    """Every estimator's points. Unless it is plain, each has a trend, and a bar for its spread."""
    points, across, (low, high) = _sorted_points(scoring)
    longest = max(len(each.label) for each in points.values())
    columns = min(int(WIDTH / (0.45 + _CHARACTER * longest)), 4)
    legend_height = 0.1 + 0.2 * math.ceil((len(points) + 1) / columns)
    plot_height, bar_height = 3.0, 0 if plain else min(0.16, 2 / len(points))
    height = 0.5 + bar_height * (len(points) + 0.9) + plot_height + legend_height
    figure = Figure((WIDTH, height))
    box = 0.65 / WIDTH, 0.5 / height, 1 - 0.75 / WIDTH, 1 - (0.5 + legend_height) / height
    axes = figure.add_axes(box)
    step = (high - low) * bar_height / plot_height
    for row, (method, each) in enumerate(points.items(), 1):
        each.plot(axes, rate, markersize=3.8, markeredgewidth=0.6, alpha=0.75)
        if not plain:
            _trend(axes, scoring, method, each, color=each.mark["color"], linewidth=1.3)
            tenths = np.quantile(each.estimate, np.linspace(0, 1, 11))
            axes.plot(tenths, np.full(11, low - row * step), markersize=5, **each.mark)
    _frame(axes, scoring, across, (low, high), ticks=6)
    axes.set(xlabel=x, ylabel=y, ylim=(low - (len(points) + 0.9) * step, high))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns, markerscale=1.7)
    return figure


def small_multiples(
    scoring: Scoring, x: str, y: str, rate: Format | None = None, pull: bool = False
) -> Figure:
    """A panel for each estimator, with its trend or else its pull on each raw rate."""
    points, across, up = _sorted_points(scoring)
    # Filled downwards, so that a column holds the two baselines or the two versions of a rule.
    figure, panels = panel_grid(len(points), x, y)
    for axes, (method, each) in zip(panels, points.items(), strict=True):
        if pull:
            segments(axes, (each.raw, each.held_out), (each.estimate, each.held_out), alpha=0.45)
        else:
            _trend(axes, scoring, method, each, color=INK, linewidth=1.2)
        each.plot(axes, rate, markersize=2.8)
        _frame(axes, scoring, across, up, ticks=4)
        axes.set_title(each.label, y=1, pad=3)
    return figure


def panel_grid(count: int, x: str, y: str, row_height: float = 1.6) -> tuple[Figure, list[Axes]]:
    """Panels in three columns, filled downwards, with one label for each direction."""
    rows = math.ceil(count / 3)
    margin, gap = 0.2, 0.45
    height = min(margin + row_height * rows, _TALLEST)
    width, depth = (WIDTH - margin - 0.1) / 3, (height - margin) / rows
    figure = Figure((WIDTH, height))
    figure.supxlabel(x, fontsize="medium", y=0.03 / height)
    figure.supylabel(y, fontsize="medium", x=0.03 / WIDTH)
    corners = (
        (margin + gap + column * width, height - (row + 1) * depth + 0.55 * gap)
        for column, row in (divmod(at, rows) for at in range(count))
    )
    size = (width - gap) / WIDTH, (depth - gap) / height
    return figure, [figure.add_axes((left / WIDTH, foot / height, *size)) for left, foot in corners]


def segments(axes: Axes, start: Ends, end: Ends, **style: Any) -> None:
    """A thin line from each start to its end. As one path with gaps, it keeps an SVG small."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(*start, *end, np.nan)
    look: dict[str, Any] = {"color": GREY, "linewidth": 0.5, "zorder": 1} | style
    axes.plot(np.ravel([x0, x1, gap], "F"), np.ravel([y0, y1, gap], "F"), **look)


def differences(
    scoring: Scoring, x: str, tie: str, worse: str, too_few: str = "", **finer: str
) -> Figure:
    """A gap counts as `too_few` to tell, or as `negligible`, only if there is a word for that.

    Users' copies of the template may pass other `finer` words, for verdicts that never arise.
    """
    tests, labels = scoring.against_best, _labels(scoring)
    negligible = finer.get("negligible", "")
    words = {"tie": tie, "too few": too_few or tie, "differ": worse}
    verdicts = [(test.negligible and negligible) or words[test.verdict] for test in tests.values()]
    left = 0.25 + _CHARACTER * max(len(labels[method]) for method in tests)
    figure, axes = single_axes(0.75 + 0.22 * max(len(tests), 3), left=left, right=1.45)
    axes.axvline(0, color=GREY, linewidth=0.8)
    figures = np.array([(test.difference, test.lower, test.upper) for test in tests.values()])
    looks = {
        tie: (BLUE, "white", "o"),
        too_few: (GREY, "white", "s"),
        negligible: (ORANGE, "white", "D"),
        worse: (ORANGE, ORANGE, "o"),
    }
    for verdict, (colour, face, marker) in looks.items():
        if rows := [row for row, each in enumerate(verdicts) if each == verdict]:
            gap, low, high = figures[rows].T
            axes.hlines(rows, low, high, color=colour, linewidth=1.4)
            axes.plot(gap, rows, marker, color=colour, mfc=face, mew=1.1, ms=5, label=verdict)
    axes.set_yticks(range(len(tests)), [labels[method] for method in tests])
    axes.set(xlabel=x, ylim=(len(tests) - 0.5, -0.5))
    axes.locator_params("x", nbins=5)
    legend_beside(axes)
    return figure


def risk_curve(dimension: int, x: str, y: str, mle: str, james_stein: str) -> Figure:
    """The exact risk in one dimension."""
    figure, axes = single_axes(height=2.1, right=1.5)
    norms = np.linspace(0, 4 * np.sqrt(dimension), 41)
    axes.axhline(dimension, color=INK, linestyle="--", label=mle)
    axes.plot(norms, stein.risk(dimension, norms), color=BLUE, linewidth=1.5, label=james_stein)
    axes.set(xlabel=x, ylabel=y, xlim=(0, norms[-1]), ylim=(0, 1.08 * dimension))
    axes.locator_params(nbins=4)
    legend_beside(axes)
    return figure


def risk_panels(
    risks: pd.DataFrame, x: str, y: str, title: str, mle: str, plain: str, positive: str
) -> Figure:
    """A panel for each dimension, with exact curves and simulated points."""
    figure, panels = panel_grid(risks["dimension"].nunique(), x, y, row_height=2.1)
    looks = {"plain": (plain, BLUE, "o"), "positive": (positive, ORANGE, "x")}
    for axes, (_, rows) in zip(panels, risks.groupby("dimension"), strict=True):
        dimension = int(rows["dimension"].iloc[0])
        norms = np.linspace(0, rows["norm"].max(), 41)
        axes.axhline(dimension, color=INK, linestyle="--", label=mle)
        for name, (label, colour, marker) in looks.items():
            axes.plot(norms, stein.risk(dimension, norms, name == "positive"), color=colour)
            simulated = rows["norm"], rows[f"{name}_simulated"]
            axes.plot(*simulated, marker, color=colour, mfc="none", label=label)
        axes.set(title=title.format(dimension), ylim=(0, 1.08 * dimension))
        axes.locator_params(nbins=4)
    panels[-1].legend(loc="lower right", borderpad=0, handlelength=1.5)
    return figure


def pull(found: Stein, x: str, raw: str, estimate: str, held_out: str, rate: Format) -> Figure:
    """Efron and Morris's figure: raw rates along one line, joined to their estimates on another."""
    ordered = found.players.sort_values("raw", kind="stable")
    picks = np.linspace(0, len(ordered) - 1, min(len(ordered), MAX_PULLS))
    shown = ordered.iloc[np.rint(picks).astype(int)]
    rows = {"raw": (raw, GREY, 0.0), "estimate": (estimate, BLUE, -1.0)}
    if found.season.scored:
        rows["held_out"] = held_out, ORANGE, -1.45
    labels = distinct_labels([label for label, _, _ in rows.values()], _LONGEST_LABEL)
    figure, axes = single_axes(2.7, left=0.25 + _CHARACTER * max(map(len, labels)), right=0.2)
    segments(axes, (shown["raw"].to_numpy(), 0), (shown["estimate"].to_numpy(), -1))
    axes.axvline(found.centre, color=INK, linestyle="--", linewidth=0.8)
    for column, (label, colour, height) in rows.items():
        known = shown.dropna(subset=column)
        (line,) = axes.plot(known[column], [height] * len(known), "o", color=colour, label=label)
        line.set(alpha=0.7, markeredgewidth=0)
        name_points(line, known["name"], rate)
    heights = [height for _, _, height in rows.values()]
    axes.set_yticks(heights, labels)
    axes.tick_params("y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set(xlabel=x, ylim=(heights[-1] - 0.15, 0.25))
    ends = shown.iloc[[0, -1]]
    names = distinct_labels(ends["name"].tolist())
    for name, at, side in zip(names, ends["raw"], ("left", "right"), strict=True):
        axes.annotate(name, (at, 0), (0, 6), textcoords="offset points", ha=side, size=7.5)
    return figure


FIGURES: dict[str, Callable[..., Figure]] = {
    "combined": combined,
    "small-multiples": small_multiples,
    "differences": differences,
    "risk": risk_curve,
    "stein-risk": risk_panels,
    "pull": pull,
}
