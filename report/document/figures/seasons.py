"""Figures about the league: across seasons, and along a difficulty or a covariate."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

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
from report.document.rates import Rates
from report.document.units import Units, number
from report.findings.check import relative_error
from report.findings.difficulty import Profile
from report.findings.overview import LISTED_SEASONS, Overview

_LABELLED_SEASONS = 14
_PANEL_HEIGHT = 1.55
_GROUP_COLOURS = BLUE, ORANGE, "#009E73", "#CC79A7", "#56B4E9", "#E69F00"


def league_over_time(
    overview: Overview, rate: Rates, units: Units, x: str, average: str, first: str
) -> Figure:
    """Each season's average and its leader's estimate, or else the averages of a few groups."""
    figure, axes = single_axes(height=2.6, right=1.5)
    names = [each.name or "" for each in overview.seasons]
    is_crowded = len(names) > LISTED_SEASONS
    marks: dict[str, Any] = {"marker": "s", "ms": 1.8 if is_crowded else 4}
    marks["ls"] = "-" if overview.in_time else ""
    table = overview.table.assign(x=overview.table["season"].map(names.index))

    averages = [each.ranking.average for each in overview.seasons]
    (line,) = axes.plot(averages, color=INK if "group" in table else BLUE, label=average, **marks)
    name_points(line, names, y=rate)
    labels = []
    if "group" not in table:
        leaders = table[table["first"] != ""]
        style: dict[str, Any] = {"color": ORANGE, "ms": marks["ms"], "label": first}
        (line,) = axes.plot(leaders["x"].to_numpy(), leaders["estimate"].to_numpy(), "o", **style)
        name_points(line, leaders["first"] + ", " + leaders["season"], y=rate)
        # Those furthest from the average get the room first.
        lead = (leaders["estimate"] - leaders["average"]).abs()
        labelled = leaders.loc[lead.nlargest(5 if is_crowded else _LABELLED_SEASONS).index]
        labels = list(zip(labelled["first"], labelled["x"], labelled["estimate"], strict=True))
    elif table["group"].nunique() <= len(_GROUP_COLOURS):
        for (group, rows), colour in zip(table.groupby("group"), _GROUP_COLOURS, strict=False):
            label = upper_first(units.group(str(group)))
            points = rows["x"].to_numpy(), rows["average"].to_numpy()
            (line,) = axes.plot(*points, color=colour, label=label, **marks)
            name_points(line, rows["season"], y=rate)

    drawn = np.concatenate([np.asarray(line.get_xydata()) for line in axes.lines])
    low, high = padded_range(drawn[:, 1])
    margin = 0.08 * (high - low)
    axes.set(xlabel=x, ylabel=upper_first(units.statistic), ylim=(low - margin, high + margin))
    _name_ticks(axes, names)
    rate_axis(axes, "y", rate.tick)
    # Names keep off the average's line, as well as off its points.
    along = np.linspace(0, len(names) - 1, 200)
    on_line = np.column_stack([along, np.interp(along, range(len(names)), averages)])
    label_points(axes, labels, *np.concatenate([drawn, on_line]).T)
    legend_beside(axes)
    return figure


def by_season(overview: Overview, x: str, y: str, labels: Mapping[str, str]) -> Figure:
    """Each prediction's loss relative to the raw rate's, in the latest seasons that were scored."""
    scorings = list(overview.scorings.values())[-LISTED_SEASONS:]
    seasons = [scoring.season for scoring in scorings]
    figure, axes = single_axes(height=2.9, left=0.7, right=1.85)
    axes.axhline(1, color=INK, linestyle="--", linewidth=0.8, label=labels["mle"])
    marks = marks_for(overview.rivals)
    # Estimators often coincide, so each stands a little to one side of its season's tick.
    for shift, method in zip(np.linspace(-0.25, 0.25, len(marks)), marks, strict=True):
        ratios = [relative_error(scoring, method) for scoring in scorings]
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
        if profile.is_continuous:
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
