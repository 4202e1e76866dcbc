"""Figures about the league: across seasons, and along a difficulty or a covariate."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from estimators import METHODS
from report.document.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    legend_beside,
    marks_for,
    padded_range,
    single_axes,
)
from report.document.figures.interactive import name_points
from report.document.figures.labels import label_points, shortened
from report.document.figures.players import rate_axis
from report.document.rates import Rates
from report.findings.difficulty import Curve
from report.findings.overview import LISTED_SEASONS, Overview
from report.findings.projection import Effect

_LABELLED_SEASONS = 14


def league_over_time(
    overview: Overview, rate: Rates, x: str, y: str, league: str, first: str
) -> Figure:
    seasons = overview.seasons
    figure, axes = single_axes(height=2.6, right=1.5)
    at, names = np.arange(len(seasons), dtype=float), [str(each.name) for each in seasons]
    leaders = [each.first for each in seasons]
    average = np.array([each.ranking.average for each in seasons])
    ahead = np.array([each.estimate for each in leaders])
    size = 4 if len(seasons) <= LISTED_SEASONS else 1.8
    who = [f"{p.name}, {name}" for p, name in zip(leaders, names, strict=True)]
    (line,) = axes.plot(at, ahead, "o", color=ORANGE, ms=size, label=first)
    name_points(line, who, y=rate)
    style = "-" if overview.in_time else ""
    (line,) = axes.plot(at, average, "s" + style, color=BLUE, ms=size, label=league)
    name_points(line, names, y=rate)
    low, high = padded_range(average, ahead)
    axes.set(xlabel=x, ylabel=y, ylim=(low - 0.08 * (high - low), high + 0.08 * (high - low)))
    _name_ticks(axes, names)
    rate_axis(axes, "y", rate)
    # Those furthest from the league's rate get the room first.
    order = np.argsort(-np.abs(ahead - average))[: _LABELLED_SEASONS if size == 4 else 5]
    alone = [(leaders[i].name, at[i], ahead[i]) for i in order if seasons[i].sharing_first == 1]
    label_points(axes, alone, np.tile(at, 2), np.append(ahead, average))
    legend_beside(axes)
    return figure


def by_season(
    overview: Overview, x: str, y: str, labels: Mapping[str, str] | None = None
) -> Figure:
    seasons = [each for each in overview.listed if each.scores] or overview.scored[-LISTED_SEASONS:]
    labels = labels or {m: METHODS[m].label if m in METHODS else m for m in overview.methods}
    figure, axes = single_axes(height=2.9, left=0.7, right=1.85)
    axes.axhline(1, color=INK, linestyle="--", linewidth=0.8, label=labels["mle"])
    marks = marks_for(method for method in overview.methods if method != "mle")
    # Estimators often coincide, so each stands a little to one side of its season's tick.
    for shift, method in zip(np.linspace(-0.25, 0.25, len(marks)), marks, strict=True):
        ratios = [season.scores[method].relative_to_mle for season in seasons]
        style = {"markersize": 4.5, "markeredgewidth": 1, **marks[method]}
        axes.plot(np.arange(len(seasons)) + shift, ratios, ls="", label=labels[method], **style)
    _name_ticks(axes, [str(season.name) for season in seasons])
    edges = np.arange(1, len(seasons)) - 0.5
    axes.vlines(
        edges, 0, 1, transform=axes.get_xaxis_transform(), color="#e4e4e4", lw=0.6, zorder=0
    )
    axes.set(xlabel=x, ylabel=y)
    axes.set_ylim(bottom=0)
    axes.locator_params("y", nbins=5)
    legend_beside(axes)
    return figure


def difficulty_curves(
    curves: Sequence[Curve], average: float, rate: Rates, y: str, league: str, overall: str
) -> Figure:
    figure, panels = _stacked(len(curves))
    for axes, curve in zip(panels, curves, strict=True):
        if isinstance(curve.values, list):
            (line,) = axes.plot(curve.rates, "o", color=BLUE, label=league)
            name_points(line, curve.values, y=rate)
            _name_ticks(axes, curve.values)
        else:
            axes.plot(curve.values, curve.rates, color=BLUE, linewidth=1.6, label=league)
            axes.locator_params("x", nbins=6)
        # With other columns held at typical values, a curve need not average out to this line.
        if len(curves) == 1:
            axes.axhline(average, color=INK, linestyle="--", linewidth=0.8, label=overall)
        axes.set(xlabel=curve.header, ylabel=y)
        rate_axis(axes, "y", rate)
    legend_beside(panels[0])
    return figure


def covariate_effects(effects: Sequence[Effect], rate: Rates, y: str) -> Figure:
    figure, panels = _stacked(len(effects))
    for axes, effect in zip(panels, effects, strict=True):
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.plot(effect.values, effect.change, color=BLUE, linewidth=1.6)
        axes.set(xlabel=effect.name, ylabel=y)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        axes.yaxis.set_major_formatter(lambda change, _: str(rate.gap(change)))
    return figure


def _stacked(count: int) -> tuple[Figure, list[Axes]]:
    """Panels one above another, each with the margins of a figure of its own."""
    figure, first = single_axes(height=2.1)
    figure.set_figheight(min(2.1 * count, 8))
    left, bottom, width, height = first.get_position().bounds
    boxes = [(left, (row + bottom) / count, width, height / count) for row in range(count)[::-1]]
    first.set_position(boxes[0])
    return figure, [first, *map(figure.add_axes, boxes[1:])]


def _name_ticks(axes: Axes, names: Sequence[str]) -> None:
    labels = [shortened(name, 16) for name in names]
    step = int(np.ceil(len(names) * (max(map(len, labels)) + 1.5) / 55))
    axes.set_xticks(range(0, len(names), step), labels[::step])
    axes.set_xlim(-0.5, len(names) - 0.5)


FIGURES: dict[str, Callable[..., Figure]] = {
    "league": league_over_time,
    "by-season": by_season,
    "difficulty": difficulty_curves,
    "effects": covariate_effects,
}
