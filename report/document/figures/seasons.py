"""Figures about the league: across seasons, and along a difficulty or a covariate."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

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
from report.document.figures.labels import distinct_labels, label_points
from report.document.figures.players import rate_axis
from report.document.markup import upper_first
from report.document.rates import Rates, number
from report.findings.difficulty import Profile
from report.findings.overview import LISTED_SEASONS, Overview

_LABELLED_SEASONS = 14
_PANEL_HEIGHT = 1.55
_GROUP_COLOURS = BLUE, ORANGE, "#009E73", "#CC79A7"


def league_over_time(
    overview: Overview, rate: Rates, x: str, y: str, league: str, first: str
) -> Figure:
    """Each season's average and first estimate. A few groups get a colour each."""
    figure, axes = single_axes(height=2.6, right=1.5)
    names = [str(each.name) for each in overview.seasons]
    size, style = 4 if len(names) <= LISTED_SEASONS else 1.8, "s-" if overview.in_time else "s"
    leaders = []
    for each, colour in zip(overview.groups or [overview], _GROUP_COLOURS, strict=False):
        group = each.seasons[0].ranking.group
        suffix, seasons = f", {group}" if group else "", [str(s.name) for s in each.seasons]
        average = [s.ranking.average for s in each.seasons]
        at = [names.index(name) for name in seasons]
        (line,) = axes.plot(at, average, style, color=colour, ms=size, label=league + suffix)
        name_points(line, seasons, y=rate)
        if alone := [s for s in each.seasons if s.sharing_first == 1 and overview.groups]:
            found = [(s.first, names.index(str(s.name))) for s in alone]
            firsts = zip(*((at, p.estimate) for p, at in found), strict=True)
            colour = colour if group else ORANGE
            (line,) = axes.plot(*firsts, "o", color=colour, ms=size, label=first + suffix)
            name_points(line, (f"{p.name}, {names[at]}" for p, at in found), y=rate)
            leaders += found
    points = np.concatenate([np.asarray(line.get_xydata()) for line in axes.lines])
    low, high = padded_range(points[:, 1])
    axes.set(xlabel=x, ylabel=y, ylim=(low - 0.08 * (high - low), high + 0.08 * (high - low)))
    _name_ticks(axes, names)
    rate_axis(axes, "y", rate.tick)
    # Those furthest from the average get the room first.
    leaders.sort(key=lambda each: -abs(each[0].estimate - each[0].average))
    labels = [(p.name, at, p.estimate) for p, at in leaders]
    label_points(axes, labels[: _LABELLED_SEASONS if size == 4 else 5], *points.T)
    legend_beside(axes)
    return figure


def by_season(
    overview: Overview, x: str, y: str, labels: Mapping[str, str] | None = None
) -> Figure:
    """Each estimator's loss relative to the raw rate's, in each season."""
    seasons = [each for each in overview.listed if each.scores] or overview.scored[-LISTED_SEASONS:]
    labels = labels or seasons[0].ranking.league.labels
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
    curves: Sequence[Profile], average: float, rate: Rates, y: str, league: str, overall: str
) -> Figure:
    """The league's rate along each column of difficulty."""
    figure, panels = _profiles(curves, y, rate, rate.tick, league)
    # With other columns held at typical values, a curve need not average out to this line.
    if len(curves) == 1:
        panels[0].axhline(average, color=INK, linestyle="--", linewidth=0.8, label=overall)
    legend_beside(panels[0])
    return figure


def covariate_effects(effects: Sequence[Profile], rate: Rates, y: str) -> Figure:
    """How each covariate moves an estimate."""
    figure, panels = _profiles(effects, y, rate.gap, lambda change, _: str(rate.gap(change)))
    for axes in panels:
        axes.axhline(0, color=GREY, linewidth=0.8)
    return figure


def _profiles(
    profiles: Sequence[Profile],
    y: str,
    text: Callable[[float], str],
    tick: Callable[[float, object], str],
    label: str = "_",
) -> tuple[Figure, list[Axes]]:
    """Panels one above another, each with the margins of a figure of its own."""
    count = len(profiles)
    figure, first = single_axes(height=_PANEL_HEIGHT)
    figure.set_figheight(min(_PANEL_HEIGHT * count, 8))
    left, bottom, width, height = first.get_position().bounds
    boxes = [(left, (row + bottom) / count, width, height / count) for row in range(count)[::-1]]
    first.set_position(boxes[0])
    panels = [first, *map(figure.add_axes, boxes[1:])]
    for axes, profile in zip(panels, profiles, strict=True):
        if profile.continuous:
            axes.plot(profile.rates, color=BLUE, linewidth=1.6, label=label)
            axes.locator_params("x", nbins=6)
        else:
            names = [str(number(value)) for value in profile.rates.index]
            (line,) = axes.plot(profile.rates.to_numpy(), "o", color=BLUE, label=label)
            name_points(line, names, y=text)
            _name_ticks(axes, names)
            axes.margins(y=0.15)
        axes.set(xlabel=upper_first(profile.label), ylabel=y)
        rate_axis(axes, "y", tick)
    return figure, panels


def _name_ticks(axes: Axes, names: Sequence[str]) -> None:
    labels = distinct_labels(names, 16)
    step = int(np.ceil(len(names) * (max(map(len, labels)) + 1.5) / 55))
    axes.set_xticks(range(0, len(names), step), labels[::step])
    axes.set_xlim(-0.5, len(names) - 0.5)


FIGURES: dict[str, Callable[..., Figure]] = {
    "league": league_over_time,
    "by-season": by_season,
    "difficulty": difficulty_curves,
    "effects": covariate_effects,
}
