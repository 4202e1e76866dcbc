"""Figures that compare estimators, and those of the James–Stein report."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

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
from report.reading.season import Season, Texts

Limits = tuple[float, float]
Ends = tuple[Floats | float, Floats | float]
# In inches: about the width of a character, and the tallest figure that shares a page.
_CHARACTER, _TALLEST = 0.068, 8.0
_LONGEST_LABEL = 30
# More lines than this would merge into one grey wedge.
MAX_PULLS = 200


class Predicted(Protocol):
    """Estimates of a season's second half: ours in a `Scoring`, a student's in an `Exercise`."""

    @property
    def season(self) -> Season: ...
    @property
    def held_out(self) -> Floats: ...
    @property
    def predictions(self) -> Mapping[str, Floats]: ...
    @property
    def labels(self) -> Mapping[str, str]: ...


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


def _short_labels(predicted: Predicted) -> dict[str, str]:
    # A legend skips a label that starts with an underscore, as a user's function may.
    labels = [label.lstrip("_") for label in predicted.labels.values()]
    return dict(zip(predicted.labels, distinct_labels(labels, _LONGEST_LABEL), strict=True))


def _sorted_points(predicted: Predicted) -> tuple[list[_Points], Limits, Limits]:
    """Each estimator's points, and the limits that hold the estimates and the outcomes."""
    held_out, names = predicted.held_out, predicted.season.names
    raw = predicted.season.counts.rate
    labels = _short_labels(predicted)
    scored = np.flatnonzero(~np.isnan(held_out))
    shown = scored[thinned(raw[scored])]
    marks = marks_for(predicted.predictions)
    points = []
    for method, estimate in predicted.predictions.items():
        order = shown[np.argsort(estimate[shown], kind="stable")]
        columns = raw[order], estimate[order], held_out[order], names[order]
        points.append(_Points(labels[method], marks[method], *columns))
    # A blank lab starts with no estimates at all.
    across = padded_range(*([each.estimate for each in points] or [held_out[shown]]))
    return points, across, padded_range(held_out[shown], np.array(across))


def _frame(axes: Axes, points: list[_Points], across: Limits, up: Limits, ticks: int) -> None:
    """The line y = x, and ticks from 0 to 1, or as far beyond as a student's estimates go."""
    axes.plot(across, across, color=INK, linestyle="--", linewidth=0.8, label="y = x", zorder=3)
    reached = np.concatenate([[0.0, 1.0], *(each.estimate for each in points)])
    locator = MaxNLocator(ticks, steps=[1, 2, 5, 10])

    def ticks_within(limits: Limits) -> list[float]:
        low, high = np.clip(limits, reached.min(), reached.max())
        return [tick for tick in locator.tick_values(low, high) if low <= tick <= high]

    axes.set(xticks=ticks_within(across), yticks=ticks_within(up), xlim=across, ylim=up)


def combined(predicted: Predicted, x: str, y: str, rate: Format | None = None) -> Figure:
    """Outcomes against every estimator's estimates, on one plot with the axis labels x and y."""
    points, across, up = _sorted_points(predicted)
    longest = max((len(each.label) for each in points), default=0)
    columns = min(int(WIDTH / (0.45 + _CHARACTER * longest)), 4)
    # In inches.
    left, right, bottom, plot_height = 0.65, 0.1, 0.5, 3.0
    legend_height = 0.1 + 0.2 * math.ceil((len(points) + 1) / columns)
    height = bottom + plot_height + legend_height
    figure = Figure((WIDTH, height))
    axes = figure.add_axes(
        (left / WIDTH, bottom / height, 1 - (left + right) / WIDTH, plot_height / height)
    )
    for each in points:
        each.plot(axes, rate, markersize=3.8, markeredgewidth=0.6, alpha=0.75)
    _frame(axes, points, across, up, ticks=6)
    axes.set(xlabel=x, ylabel=y)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns, markerscale=1.7)
    return figure


def small_multiples(predicted: Predicted, x: str, y: str, rate: Format | None = None) -> Figure:
    """The same with a panel for each estimator, and a line from each raw rate to its estimate."""
    points, across, up = _sorted_points(predicted)
    # Filled downwards, so that a column holds the two baselines or the two versions of a rule.
    figure, panels = panel_grid(len(points), x, y)
    for axes, each in zip(panels, points, strict=True):
        segments(axes, (each.raw, each.held_out), (each.estimate, each.held_out), alpha=0.45)
        each.plot(axes, rate, markersize=2.8)
        _frame(axes, points, across, up, ticks=4)
        axes.set_title(each.label, y=1, pad=3)
    return figure


def panel_grid(count: int, x: str, y: str, row_height: float = 1.6) -> tuple[Figure, list[Axes]]:
    """Panels in three columns, filled downwards, with one label for each direction."""
    rows = math.ceil(count / 3)
    margin, gap = 0.2, 0.45
    height = min(margin + row_height * rows, _TALLEST)
    width = (WIDTH - margin - 0.1) / 3
    depth = (height - margin) / rows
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
    scoring: Scoring, x: str, tie: str, worse: str, too_few: str, negligible: str
) -> Figure:
    """Each estimator's loss less the lowest, with its interval. The last four name the verdicts."""
    tests = scoring.against_best
    labels = _short_labels(scoring)
    words = {"tie": tie, "too few": too_few, "differ": worse}
    verdicts = [negligible if test.negligible else words[test.verdict] for test in tests.values()]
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
    shown = found.players.take(thinned(found.players["raw"].to_numpy(), MAX_PULLS))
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
