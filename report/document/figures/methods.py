"""Figures that compare estimators."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from estimators import LAB, stein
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
from report.findings.scoring import Scoring
from report.season import Texts

Limits = tuple[float, float]
# In inches: about the width of a character, and the tallest figure that shares a page.
_CHARACTER, _TALLEST = 0.068, 8.0
_LONGEST_LABEL = 30


@dataclass(frozen=True)
class _Points:
    """One estimator's plotted players, in order of estimate."""

    label: str
    mark: dict[str, Any]
    estimate: Floats
    held_out: Floats
    names: Texts

    def plot(self, axes: Axes, rate: Format | None, **style: Any) -> None:
        style |= self.mark
        (line,) = axes.plot(self.estimate, self.held_out, linestyle="", label=self.label, **style)
        name_points(line, self.names, rate, rate)


def _label(scoring: Scoring, method: str) -> str:
    # A legend skips a label that starts with an underscore, as a user's function may.
    label = scoring.fits[method].label.lstrip("_")
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def _sorted_points(scoring: Scoring) -> tuple[dict[str, _Points], Limits, Limits]:
    """Each estimator's points, and the limits that hold the estimates and the outcomes."""
    held_out, names = scoring.held_out, scoring.season.names
    scored = np.flatnonzero(~np.isnan(held_out))
    shown = scored[thinned(scoring.predictions["mle"][scored])]
    points = {}
    for method, mark in marks_for(scoring.fits).items():
        estimate = scoring.predictions[method]
        order = shown[np.argsort(estimate[shown], kind="stable")]
        label = _label(scoring, method)
        points[method] = _Points(label, mark, estimate[order], held_out[order], names[order])
    across = padded_range(*(each.estimate for each in points.values()))
    return points, across, padded_range(held_out[shown], np.array(across))


def _frame(axes: Axes, across: Limits, up: Limits, ticks: int) -> None:
    axes.plot(across, across, color=INK, linestyle="--", linewidth=0.8, label="y = x", zorder=3)
    locator = MaxNLocator(ticks, steps=[1, 2, 5, 10])
    x, y = (
        [tick for tick in locator.tick_values(low, high) if max(low, 0) <= tick <= min(high, 1)]
        for low, high in (across, up)
    )
    axes.set(xticks=x, yticks=y, xlim=across, ylim=up)


def _trend(axes: Axes, scoring: Scoring, method: str, points: _Points, **style: Any) -> None:
    if line := scoring.trends.get(method):
        ends = points.estimate[[0, -1]]
        axes.plot(ends, line.at(ends), zorder=4, **style)


def combined(scoring: Scoring, x: str, y: str, rate: Format | None = None) -> Figure:
    """Every estimator's points and trend, over a bar for each that shows how far it spreads."""
    points, across, (low, high) = _sorted_points(scoring)
    longest = max(len(each.label) for each in points.values())
    columns = min(int(WIDTH / (0.45 + _CHARACTER * longest)), 4)
    legend_height = 0.1 + 0.2 * math.ceil((len(points) + 1) / columns)
    plot_height, bar_height = 4.0, min(0.16, 2 / len(points))
    height = 0.5 + bar_height * (len(points) + 0.9) + plot_height + legend_height
    figure = Figure((WIDTH, height))
    box = 0.65 / WIDTH, 0.5 / height, 1 - 0.75 / WIDTH, 1 - (0.5 + legend_height) / height
    axes = figure.add_axes(box)
    step = (high - low) * bar_height / plot_height
    for row, (method, each) in enumerate(points.items(), 1):
        each.plot(axes, rate, markersize=3.8, markeredgewidth=0.6, alpha=0.75)
        # Like its outlined marks, a wide line shows around the twin that is drawn over it.
        width = 3.2 if method in LAB and "markerfacecolor" in each.mark else 1.3
        _trend(axes, scoring, method, each, color=each.mark["color"], linewidth=width)
        tenths = np.quantile(each.estimate, np.linspace(0, 1, 11))
        axes.plot(tenths, np.full(11, low - row * step), markersize=5, **each.mark)
    _frame(axes, across, (low, high), ticks=6)
    axes.axhline(low, color=GREY, linewidth=0.5)
    axes.set(xlabel=x, ylabel=y, ylim=(low - (len(points) + 0.9) * step, high))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns, markerscale=1.7)
    return figure


def small_multiples(scoring: Scoring, x: str, y: str, rate: Format | None = None) -> Figure:
    """A row holds a pair: the two baselines, then the two versions of each rule."""
    points, across, up = _sorted_points(scoring)
    columns = 2 if len(points) <= 8 else 3
    rows = math.ceil(len(points) / columns)
    left, bottom, gap_across, gap_up = 0.2, 0.2, 0.5, 0.5
    height = min(bottom + 2.15 * rows, _TALLEST)
    cell_width, cell_height = (WIDTH - left - 0.1) / columns, (height - bottom) / rows
    figure = Figure((WIDTH, height))
    for at, (method, each) in enumerate(points.items()):
        row, column = divmod(at, columns)
        axes = figure.add_axes(
            (
                (left + gap_across + column * cell_width) / WIDTH,
                (height - (row + 1) * cell_height + 0.55 * gap_up) / height,
                (cell_width - gap_across) / WIDTH,
                (cell_height - gap_up) / height,
            )
        )
        each.plot(axes, rate, markersize=3.2)
        _trend(axes, scoring, method, each, color=INK, linewidth=1.2)
        _frame(axes, across, up, ticks=4)
        axes.set_title(each.label, y=1, pad=3)
    figure.supxlabel(x, fontsize="medium", y=0.03 / height)
    figure.supylabel(y, fontsize="medium", x=0.03 / WIDTH)
    return figure


def differences(
    scoring: Scoring, x: str, tie: str, worse: str, borderline: str = "", too_few: str = ""
) -> Figure:
    """A gap counts as borderline or as too few to tell only if there is a word for that."""
    tests = scoring.against_best
    finer = {"borderline": borderline, "too few": too_few}
    verdicts = [
        finer.get(scoring.strength(m)) or (tie if t.tie else worse) for m, t in tests.items()
    ]
    labels = [_label(scoring, method) for method in tests]
    left = 0.25 + _CHARACTER * max(map(len, labels))
    figure, axes = single_axes(0.75 + 0.22 * max(len(tests), 3), left=left, right=1.45)
    axes.axvline(0, color=GREY, linewidth=0.8)
    figures = np.array([(test.difference, test.lower, test.upper) for test in tests.values()])
    looks = (
        (BLUE, "white", "o"),
        (GREY, "white", "s"),
        (ORANGE, "white", "D"),
        (ORANGE, ORANGE, "o"),
    )
    for verdict, (colour, face, marker) in zip(
        (tie, too_few, borderline, worse), looks, strict=True
    ):
        if rows := [row for row, each in enumerate(verdicts) if each == verdict]:
            gap, low, high = figures[rows].T
            axes.hlines(rows, low, high, color=colour, linewidth=1.4)
            axes.plot(gap, rows, marker, color=colour, mfc=face, mew=1.1, ms=5, label=verdict)
    axes.set_yticks(range(len(tests)), labels)
    axes.set(xlabel=x, ylim=(len(tests) - 0.5, -0.5))
    axes.locator_params("x", nbins=5)
    legend_beside(axes)
    return figure


def risk_curve(dimension: int, x: str, y: str, mle: str, james_stein: str) -> Figure:
    figure, axes = single_axes(height=2.1, right=1.5)
    norms = np.linspace(0, 4 * np.sqrt(dimension), 41)
    axes.axhline(dimension, color=INK, linestyle="--", label=mle)
    risks = [stein.risk(dimension, norm) for norm in norms]
    axes.plot(norms, risks, color=BLUE, linewidth=1.5, label=james_stein)
    axes.set(xlabel=x, ylabel=y, xlim=(0, norms[-1]), ylim=(0, 1.08 * dimension))
    axes.locator_params(nbins=4)
    legend_beside(axes)
    return figure


FIGURES: dict[str, Callable[..., Figure]] = {
    "combined": combined,
    "small-multiples": small_multiples,
    "differences": differences,
    "risk": risk_curve,
}
