"""Figures about players."""

from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from rich.cells import cell_len

from estimators.counts import Floats, Indices
from estimators.evaluation.standouts import INNER_LEVEL, OUTER_LEVEL, Funnel
from report.document.figures.canvas import (
    BLUE,
    GREY,
    INK,
    MAX_PLAYERS,
    ORANGE,
    legend_beside,
    padded_range,
    single_axes,
    thinned,
)
from report.document.figures.interactive import Interval, name_points
from report.document.figures.labels import distinct_labels, label_points
from report.document.markup import upper_first
from report.document.player_tables import group_label
from report.document.rates import Rates
from report.document.units import Units, number
from report.findings.funnel import Outliers
from report.findings.ranking import Entry, Ranking
from report.reading.season import Mask

_HOLLOW: dict[str, Any] = {"mfc": "white", "mew": 0.9}
_DASHED: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 0.8}
_OFF_SCALE = "Off the scale"
# The space between two blocks of rows, in rows.
_GAP = 0.6
# The funnel writes at most this many names.
_LABELLED = 12
# A row has room for a longer name than a point has, such as a study's with its year and arm.
_ROW_NAME_WIDTH = 30


def intervals(
    ranking: Ranking,
    positions: Indices,
    rate: Rates,
    units: Units,
    estimate: str,
    interval: str,
    raw: str,
    average: str,
) -> Figure:
    """Estimates with their intervals and raw rates, a row per player under each group's name.

    The last four arguments are the words of the legend.
    """
    players = ranking.entries(positions)
    names = [player.name for player in players]
    rows, group_rows = _row_positions(ranking, players)
    numbers = [f"{player.rank:,.0f}. " if player.is_ranked else "" for player in players]
    headings = {row: group_label(ranking, units, group) for group, row in group_rows.items()}
    # After a rank, a bare id would read as a decimal.
    noun = ranking.league.read.words["player"]
    labels = [f"{noun} {name}" if name.isdigit() else name for name in names]
    figure, axes = _rows(rows, labels, 0.145, numbers, headings)

    frame = ranking.frame.take(positions)
    raws, estimates, lower, upper, averages = (
        frame[key].to_numpy() for key in ("raw", "estimate", "lower", "upper", "average")
    )
    axes.hlines(rows, lower, upper, color=BLUE, linewidth=1.6)
    (line,) = axes.plot(estimates, rows, "o", color=BLUE, ms=5, label=f"{estimate}, {interval}")
    name_points(line, names, x=rate, interval=Interval(interval, lower, upper))
    limits = _range_of(np.concatenate([lower, upper, averages]), raws)
    axes.set(xlabel=upper_first(units.statistic), xlim=limits)
    style = {"color": GREY, "ms": 3.5, "marker": "d", "label": raw, **_HOLLOW}
    _points(axes, "x", raws, rows, names, rate, style)

    # Each group's average runs beside its own rows.
    groups = [player.group or "" for player in players]
    spans = pd.DataFrame({"row": rows, "average": averages}).groupby(groups, sort=False)
    ends = spans["row"].min() - 0.6, spans["row"].max() + 0.6
    axes.vlines(spans["average"].first(), *ends, label=average, zorder=1, **_DASHED)
    rate_axis(axes, "x", rate.tick)
    legend_beside(axes)
    return figure


def _row_positions(ranking: Ranking, players: list[Entry]) -> tuple[Floats, dict[str, float]]:
    """The height of each player's row, and of a row above each group for its name.

    A small gap marks the places where ranked players are skipped, or where the unranked start.
    """
    place = pd.Index(ranking.ranked).get_indexer(pd.Index([player.at for player in players]))
    rows, group_rows, row = [], {}, -1.0
    for at, player in enumerate(players):
        row += 1
        if player.group is not None and player.group not in group_rows:
            group_rows[player.group] = row + (_GAP if at else 0)
            row = group_rows[player.group] + 1
        elif at and place[at] - place[at - 1] not in (0, 1):
            row += _GAP
        rows.append(row)
    return np.array(rows), group_rows


def funnel_plot(
    ranking: Ranking,
    rate: Rates,
    units: Units,
    outliers: Outliers | None,
    y: str,
    player: str,
    average: str,
    inner: str,
    outer: str,
    outside: str,
) -> Figure:
    """Raw rates against the size of their records, within the funnel's two pairs of limits.

    The furthest of the `outliers` get their names. The other arguments are the words.
    """
    figure, axes = single_axes(height=2.15)
    fit = ranking.fit
    funnel = ranking.league.funnel(ranking.fit)
    trials, names = fit.counts.trials, ranking.frame["name"]
    span = np.geomspace(trials.min() * 0.8, trials.max() * 1.1, 80)
    for level, label, colour in (OUTER_LEVEL, outer, "#efefef"), (INNER_LEVEL, inner, "#d9d9d9"):
        limits = funnel.limits(fit.average, span, level)
        axes.fill_between(units.fitted_size(span), *limits, color=colour, linewidth=0, label=label)
    axes.axhline(fit.average, label=average, **_DASHED)

    named = outliers.positions if outliers else np.empty(0, np.intp)
    shown = np.union1d(thinned(trials), named[:MAX_PLAYERS])
    values, is_outside = _on_one_funnel(funnel, shown, fit.average)
    # The ranked set the range, together with the limits of a fairly long record.
    is_ranked = np.isin(shown, ranking.ranked)
    typical = funnel.limits(fit.average, np.quantile(trials, [0.75]), OUTER_LEVEL)
    core = np.append(values[is_ranked], typical)
    axes.set(xlabel=units.size_heading, ylabel=y, ylim=_range_of(core, values))
    _size_axis(axes, units.fitted_size(span))
    rate_axis(axes, "y", rate.tick)

    sizes = units.fitted_size(trials[shown])
    for rows, colour, label in (~is_outside, BLUE, player), (is_outside, ORANGE, outside):
        style = {"color": colour, "ms": 2.5, "marker": "o", "label": label}
        _points(axes, "y", values[rows], sizes[rows], names.take(shown[rows]).tolist(), rate, style)
    values = values.clip(*axes.get_ylim())
    labelled = shown.searchsorted(named[:_LABELLED])
    labels = [(names.iat[shown[at]], sizes[at], values[at]) for at in labelled]
    label_points(axes, labels, sizes, values)
    legend_beside(axes)
    return figure


def _on_one_funnel(found: Funnel, at: Indices, average: float) -> tuple[Floats, Mask]:
    """These players' rates as an average player's funnel would hold them, and who is outside it.

    A rate keeps its place between that player's own expected rate, inner limit and outer limit.
    So one pair of curves serves players of whom different things were expected.
    """
    raw, trials = found.counts.rate[at], found.counts.trials[at]
    side = np.where(raw > found.expected[at], 1, -1)

    def reach(centre: Floats | float, level: float) -> Floats:
        low, high = found.limits(centre, trials, level)
        return np.abs(np.where(side > 0, high, low) - centre)

    gaps = np.abs(raw - found.expected[at])
    own, drawn = (
        np.column_stack([0 * gaps, reach(centre, INNER_LEVEL), reach(centre, OUTER_LEVEL)])
        for centre in (found.expected[at], average)
    )
    moved = np.array(list(map(np.interp, gaps, own, drawn))) + np.maximum(gaps - own[:, 2], 0)
    return (average + side * moved).clip(*found.counts.family.bounds), gaps > own[:, 2]


def early_leaders(
    players: Sequence[Entry], rate: Rates, x: str, raw: str, estimate: str, held_out: str
) -> Figure:
    """From each raw rate to its estimate, and then what the second half showed."""
    rows = np.arange(len(players), dtype=float)
    names = [p.name for p in players]
    figure, axes = _rows(rows, names, 0.17)
    start, middle, end = np.array([(p.raw, p.estimate, p.held_out) for p in players]).T
    axes.hlines(rows, start, middle, color=BLUE, linewidth=1.2)
    lines = axes.plot(start, rows, "o", color=BLUE, ms=5, label=raw, **_HOLLOW)
    lines += axes.plot(middle, rows, "o", color=BLUE, ms=5, label=estimate)
    lines += axes.plot(end, rows, "x", color=ORANGE, mew=1.5, ms=5.5, label=held_out)
    for line in lines:
        name_points(line, names, x=rate)
    axes.set(xlabel=x)
    rate_axis(axes, "x", rate.tick)
    legend_beside(axes)
    return figure


def rate_axis(axes: Axes, which: str, tick: Callable[[float, object], str]) -> None:
    """A few round ticks on the x or the y axis."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_locator(MaxNLocator(nbins=5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(tick)


def _size_axis(axes: Axes, span: Floats) -> None:
    """From the least telling record to the most, on a log scale if they are far apart."""
    if (ratio := span.max() / span.min()) > 50:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if ratio < 500 else (1,), numticks=6))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.locator_params("x", integer=span.max() > 3, nbins=5, min_n_ticks=1)
    axes.set_xlim(span[0], span[-1])
    axes.xaxis.set_major_formatter(lambda value, _: str(number(value)))


def _range_of(core: Floats, others: Floats) -> tuple[float, float]:
    """All the core values, and any others near them. One record of 0 in 1 squeezes nothing."""
    reach = np.ptp(core) / 2
    near = others[(others > core.min() - reach) & (others < core.max() + reach)]
    return padded_range(np.append(core, near))


def _points(
    axes: Axes,
    which: str,
    values: Floats,
    across: Floats,
    names: Sequence[str],
    text: Callable[[float], str],
    style: dict[str, Any],
) -> None:
    """Plot values along one axis. Each that is off its scale gets an arrowhead at the edge."""
    low, high = axes.get_xlim() if which == "x" else axes.get_ylim()
    side = (values > high).astype(int) - (values < low)
    below, above = ("<", ">") if which == "x" else ("v", "^")
    for sign, marker in {0: style["marker"], -1: below, 1: above}.items():
        chosen = np.flatnonzero(side == sign)
        # The plain marker has its place in the legend even if all its points are off the scale.
        is_for_legend = sign == 0 and len(values) > 0
        if not (len(chosen) or is_for_legend):
            continue
        label = "_" if _OFF_SCALE in axes.get_legend_handles_labels()[1] else _OFF_SCALE
        edge = {"marker": marker, "ms": 4.5, "label": label, "clip_on": False} if sign else {}
        along = values[chosen].clip(low, high)
        points = (along, across[chosen]) if which == "x" else (across[chosen], along)
        (line,) = axes.plot(*points, ls="", **style | edge)
        if names:
            # An arrowhead is not at its value, so its name says what that is.
            who = [
                f"{names[at]}: {text(values[at])}" if sign else names[at] for at in chosen.tolist()
            ]
            write_value = None if sign else text
            if which == "x":
                name_points(line, who, x=write_value)
            else:
                name_points(line, who, x=number, y=write_value)


def _rows(
    rows: Floats,
    names: Sequence[str],
    pitch: float,
    numbers: Sequence[str] = (),
    headings: Mapping[float, str] | None = None,
) -> tuple[Figure, Axes]:
    """Axes with a named row for each player from the top down, and any headings in bold."""
    headings = headings or {}
    shortened = distinct_labels(names, _ROW_NAME_WIDTH)
    labels = list(map("".join, zip_longest(numbers, shortened, fillvalue="")))
    labels += distinct_labels(headings.values())
    left = 0.3 + 0.07 * max(map(cell_len, labels))
    figure, axes = single_axes(height=0.65 + pitch * max(rows[-1] + 1, 3), left=left, right=1.75)
    axes.set_yticks([*rows, *headings], labels)
    axes.tick_params("y", length=0, pad=7)
    axes.grid(axis="y", color="#e4e4e4", linewidth=0.5)
    for heading in axes.get_yticklabels()[len(rows) :]:
        heading.set_fontweight("bold")
    axes.set(axisbelow=True, ylim=(rows[-1] + 0.6, -0.6))
    return figure, axes


FIGURES: dict[str, Callable[..., Figure]] = {
    "intervals": intervals,
    "trials": funnel_plot,
    "check": early_leaders,
}
