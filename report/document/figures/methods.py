"""Figures that compare estimators."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from estimators import METHODS, stein
from estimators.counts import Floats
from report.document.figures.canvas import (
    BLUE,
    GREY,
    INK,
    MARKS,
    ORANGE,
    WIDTH,
    legend_beside,
    padded_range,
    single_axes,
    thinned,
)
from report.findings.scoring import Scoring


def _sorted_points(
    scoring: Scoring,
) -> tuple[dict[str, tuple[Floats, Floats]], tuple[float, float]]:
    """Each estimator's (estimate, held-out rate) in order of estimate, and limits for both axes."""
    held_out = scoring.season.test_rate
    assert held_out is not None
    scored = np.flatnonzero(~np.isnan(held_out))
    shown = scored[thinned(scoring.fits["mle"].estimate[scored])]
    points = {}
    for method, fit in scoring.fits.items():
        order = shown[np.argsort(fit.estimate[shown], kind="stable")]
        points[method] = fit.estimate[order], held_out[order]
    return points, padded_range(*(axis for pair in points.values() for axis in pair))


def _square(axes: Axes, limits: tuple[float, float], ticks: int) -> None:
    axes.plot(limits, limits, color=INK, linestyle="--", linewidth=0.8, label="y = x")
    marks = [t for t in MaxNLocator(ticks, steps=[1, 2, 5, 10]).tick_values(*limits) if 0 <= t <= 1]
    axes.set(xticks=marks, yticks=marks, aspect="equal")
    axes.set(xlim=limits, ylim=limits)


def combined(scoring: Scoring, x: str, y: str) -> Figure:
    figure, axes = single_axes(height=4.4, left=0.7, right=1.7)
    points, limits = _sorted_points(scoring)
    for method, (estimate, held_out) in points.items():
        label = METHODS[method].label
        axes.plot(estimate, held_out, linestyle="", markersize=3.8, label=label, **MARKS[method])
    _square(axes, limits, ticks=7)
    axes.set(xlabel=x, ylabel=y)
    legend_beside(axes, markerscale=1.6, labelspacing=0.9)
    return figure


def small_multiples(scoring: Scoring, x: str, y: str) -> Figure:
    figure = Figure((WIDTH, 3.6))
    grid = {"left": 0.11, "right": 0.97, "bottom": 0.135, "top": 0.94, "hspace": 0.28}
    panels = figure.subplots(2, 3, gridspec_kw=grid)
    points, limits = _sorted_points(scoring)
    # Each column holds a pair: the two baselines, then the two versions of each rule.
    for axes, (method, (estimate, held_out)) in zip(panels.T.flat, points.items(), strict=True):
        axes.plot(estimate, held_out, linestyle="", markersize=2.8, **MARKS[method])
        _square(axes, limits, ticks=4)
        axes.set_title(METHODS[method].label, y=1, pad=3)
        axes.label_outer(remove_inner_ticks=True)
    figure.supxlabel(x, fontsize="medium")
    figure.supylabel(y, fontsize="medium")
    return figure


def differences(scoring: Scoring, x: str, tie: str, worse: str) -> Figure:
    others = scoring.in_order[1:]
    figure, axes = single_axes(height=1.9, left=1.35, right=1.45)
    axes.axvline(0, color=GREY, linewidth=0.8)
    for is_tie, label, colour, face in ((True, tie, BLUE, "white"), (False, worse, ORANGE, ORANGE)):
        pairs = {row: scoring.comparisons[m, scoring.best] for row, m in enumerate(others)}
        pairs = {row: pair for row, pair in pairs.items() if pair.tie == is_tie}
        if pairs:
            gap, low, high = np.array([(p.difference, p.lower, p.upper) for p in pairs.values()]).T
            axes.hlines(list(pairs), low, high, color=colour, linewidth=1.4)
            axes.plot(gap, list(pairs), "o", color=colour, mfc=face, mew=1.1, ms=5, label=label)
    axes.set_yticks(range(len(others)), [METHODS[method].label for method in others])
    axes.set(xlabel=x, ylim=(len(others) - 0.5, -0.5))
    axes.locator_params("x", nbins=5)
    legend_beside(axes)
    return figure


def risk_curve(dimension: int, x: str, y: str, mle: str, james_stein: str) -> Figure:
    figure, axes = single_axes(height=2.3, right=1.5)
    norms = np.linspace(0, 4 * np.sqrt(dimension), 41)
    axes.axhline(dimension, color=INK, linestyle="--", label=mle)
    risks = [stein.risk(dimension, norm) for norm in norms]
    axes.plot(norms, risks, color=BLUE, linewidth=1.5, label=james_stein)
    axes.set(xlabel=x, ylabel=y, xlim=(0, norms[-1]), ylim=(0, 1.08 * dimension))
    legend_beside(axes)
    return figure


FIGURES: dict[str, Callable[..., Figure]] = {
    "combined": combined,
    "small-multiples": small_multiples,
    "differences": differences,
    "risk": risk_curve,
}
