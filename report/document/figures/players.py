"""Figures about players."""

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from rich.cells import cell_len

from estimators import Fit
from estimators.counts import Floats, Indices
from estimators.evaluation.standouts import Funnel, funnel
from report.document.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    legend_beside,
    padded_range,
    single_axes,
    thinned,
)
from report.document.figures.interactive import name_points
from report.document.figures.labels import distinct_labels, label_points
from report.document.markup import fixed
from report.document.rates import PERCENT, Rates, number
from report.findings.ranking import Entry
from report.findings.trust import INNER, OUTER
from report.reading.season import Mask

_HOLLOW: dict[str, Any] = {"mfc": "white", "mew": 0.9}
_OFF_SCALE = "Off the scale"


def intervals(
    blocks: Sequence[Sequence[Entry]],
    rate: Rates,
    x: str,
    estimate: str,
    raw: str,
    league: str,
    numbered_by: str = "qualified_rank",
) -> Figure:
    """Estimates with their intervals and raw rates, a row per player and a gap between blocks."""
    shown = [player for block in blocks for player in block]
    gaps = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    rows, names = np.arange(len(shown)) + 0.6 * gaps, [p.name for p in shown]
    if numbered_by == "group":
        before = [f"{group}: " for group in distinct_labels((str(p.group) for p in shown), 14)]
    else:
        places = (getattr(p, numbered_by) for p in shown)
        before = ["" if math.isnan(place) else f"{place:,.0f}. " for place in places]
    figure, axes = _rows(rows, names, 0.145, before)
    own, middle, lower, upper, average = np.array(
        [(p.raw, p.estimate, p.lower, p.upper, p.average) for p in shown]
    ).T
    axes.hlines(rows, lower, upper, color=BLUE, linewidth=1.6)
    (line,) = axes.plot(middle, rows, "o", color=BLUE, ms=5, label=estimate)
    name_points(line, names, x=rate)
    axes.set(xlabel=x, xlim=_range_of(np.concatenate([lower, upper, average]), own))
    style = {"color": GREY, "ms": 3.5, "marker": "d", "label": raw, **_HOLLOW}
    _points(axes, "x", own, rows, names, rate, style)
    # Each group's average runs beside its own rows.
    levels = np.unique(average)
    tops, bottoms = ([end(rows[average == level]) for level in levels] for end in (min, max))
    ends = np.subtract(tops, 0.6), np.add(bottoms, 0.6)
    axes.vlines(levels, *ends, color=INK, linestyle="--", linewidth=0.8, label=league, zorder=1)
    rate_axis(axes, "x", rate.tick)
    legend_beside(axes)
    return figure


def ranked(
    players: Sequence[Entry], average: float, rate: Rates, last: Sequence[Entry] = (), **words: str
) -> Figure:
    """The same, numbered among everyone, as users' own templates ask for it."""
    return intervals([players, last], rate, **words, numbered_by="rank")


def funnel_plot(
    fit: Fit,
    x: str,
    y: str,
    player: str,
    average: str,
    band: str,
    rate: Rates = PERCENT,
    names: Sequence[str] = (),
    notable: Sequence[Entry] = (),
    outer_band: str | None = None,
    outside: str = "_",
    adjusted: str = "Adjusted rate",
    size: Callable[[Floats], Floats] = np.asarray,
    long: Mask | None = None,
    found: Funnel | None = None,
) -> Figure:
    """Raw rates against the size of their records, within the limits that chance would keep them.

    With an `outer_band`, both pairs of limits also allow for real spread. `size` turns the fit's
    trials into what the axis shows, and the `long` records set the range. The fit's funnel is
    slow to work out, so give it if it has been `found`.
    """
    figure, axes = single_axes(height=2.15)
    found, trials, spread = found or funnel(fit), fit.counts.trials, outer_band is not None
    span = np.geomspace(trials.min() * 0.8, trials.max() * 1.1, 80)
    bands = [(OUTER, outer_band, "#efefef")] * spread + [(INNER, band, "#d9d9d9")]
    for level, label, colour in bands:
        limits = found.limits(fit.average, span, level, spread)
        axes.fill_between(size(span), *limits, color=colour, linewidth=0, label=label)
    axes.axhline(fit.average, color=INK, linestyle="--", linewidth=0.8, label=average)
    shown = np.union1d(thinned(trials), np.array([p.at for p in notable], dtype=np.intp))
    values, is_out = _on_one_funnel(found, shown, fit.average, spread)
    typical = found.limits(fit.average, np.quantile(trials, [0.75]), bands[0][0], spread)
    core = np.append(values if long is None else values[long[shown]], typical)
    axes.set(xlabel=x, ylabel=adjusted if np.ptp(found.expected) else y)
    axes.set(ylim=_range_of(core, values))
    _size_axis(axes, size(span))
    rate_axis(axes, "y", rate.tick)
    sizes = size(trials[shown])
    for rows, colour, label in (~is_out, BLUE, player), (is_out, ORANGE, outside):
        who = [names[at] for at in shown[rows]] if len(names) else []
        style = {"color": colour, "ms": 2.5, "marker": "o", "label": label}
        _points(axes, "y", values[rows], sizes[rows], who, rate, style)
    values = values.clip(*axes.get_ylim())
    places = zip(notable, shown.searchsorted([p.at for p in notable]), strict=True)
    label_points(axes, ((p.name, sizes[at], values[at]) for p, at in places), sizes, values)
    legend_beside(axes)
    return figure


def _on_one_funnel(found: Funnel, at: Indices, average: float, spread: bool) -> tuple[Floats, Mask]:
    """These players' rates as an average player's funnel would hold them, and who is outside it.

    A rate keeps its place between that player's own expected rate, inner limit and outer limit.
    So one pair of curves serves players of whom different things were expected.
    """
    raw, trials = found.counts.rate[at], found.counts.trials[at]
    side = np.where(raw > found.expected[at], 1, -1)

    def reach(centre: Floats | float, level: float) -> Floats:
        low, high = found.limits(centre, trials, level, spread)
        return np.abs(np.where(side > 0, high, low) - centre)

    gaps = np.abs(raw - found.expected[at])
    own, drawn = (
        np.column_stack([0 * gaps, reach(centre, INNER), reach(centre, OUTER)])
        for centre in (found.expected[at], average)
    )
    moved = np.array(list(map(np.interp, gaps, own, drawn))) + np.maximum(gaps - own[:, 2], 0)
    return (average + side * moved).clip(*found.counts.family.bounds), gaps > own[:, 1]


def raw_against_estimate(fit: Fit, x: str, y: str, legend: str, unchanged: str) -> Figure:
    """Every estimate against its raw rate, marked by the length of the record."""
    figure, axes = single_axes(height=2.7)
    shown = thinned(fit.counts.rate)
    raw, estimate, trials = fit.counts.rate[shown], fit.estimate[shown], fit.counts.trials[shown]
    third = np.searchsorted(np.quantile(trials, [1 / 3, 2 / 3]), trials)
    marks = ("o", ORANGE, "none"), ("^", GREY, "none"), ("s", BLUE, BLUE)
    for group, (marker, colour, face) in enumerate(marks):
        if (members := third == group).any():
            label = "–".join(dict.fromkeys(map(fixed, np.quantile(trials[members], [0, 1]))))
            points = raw[members], estimate[members]
            axes.plot(*points, marker, color=colour, mfc=face, ms=3.2, label=label)
    limits = padded_range(raw, estimate)
    axes.plot(limits, limits, color=INK, linestyle="--", linewidth=0.8, label=unchanged)
    axes.set(xlabel=x, ylabel=y, xlim=limits, ylim=padded_range(estimate))
    rate_axis(axes, "x", PERCENT.tick)
    rate_axis(axes, "y", PERCENT.tick)
    legend_beside(axes, title=legend, alignment="left")
    return figure


def journeys(
    players: Sequence[Entry], x: str, raw: str, estimate: str, held_out: str, rate: Rates = PERCENT
) -> Figure:
    """From each raw rate to its estimate, and then what the second half showed."""
    rows, names = np.arange(len(players), dtype=float), [p.name for p in players]
    figure, axes = _rows(rows, names, 0.17)
    start, middle, end = np.array([(p.raw, p.estimate, p.held_out) for p in players]).T
    axes.hlines(rows, start, middle, color=BLUE, linewidth=1.2)
    lines = axes.plot(start, rows, "o", color=BLUE, ms=5, label=raw, **_HOLLOW)
    lines += axes.plot(middle, rows, "o", color=BLUE, ms=5, label=estimate)
    for line in lines:
        name_points(line, names, x=rate)
    if (scored := ~np.isnan(end)).any():
        (line,) = axes.plot(
            end[scored], rows[scored], "x", color=ORANGE, mew=1.5, ms=5.5, label=held_out
        )
        name_points(line, (names[at] for at in np.flatnonzero(scored)), x=rate)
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
    for sign, marker in zip(
        (0, -1, 1), [style["marker"], *{"x": "<>", "y": "v^"}[which]], strict=True
    ):
        # The plain marker has its place in the legend even if all its points are off the scale.
        if not len(chosen := np.flatnonzero(side == sign)) and (sign or not len(values)):
            continue
        label = "_" if _OFF_SCALE in axes.get_legend_handles_labels()[1] else _OFF_SCALE
        edge = {"marker": marker, "ms": 4.5, "label": label, "clip_on": False} if sign else {}
        points = [values[chosen].clip(low, high), across[chosen]][:: 1 if which == "x" else -1]
        (line,) = axes.plot(*points, ls="", **style | edge)
        if names:
            # An arrowhead is not at its value, so its name says what that is.
            who = [
                f"{names[at]}: {text(values[at])}" if sign else names[at] for at in chosen.tolist()
            ]
            formats = {"x": number if which == "y" else None, which: None if sign else text}
            name_points(line, who, **formats)


def _rows(
    rows: Floats, names: Sequence[str], pitch: float, numbers: Sequence[str] = ()
) -> tuple[Figure, Axes]:
    """Axes with a named row for each player, from the top down."""
    labels = list(map("".join, zip_longest(numbers, distinct_labels(names), fillvalue="")))
    left = 0.3 + 0.07 * max(map(cell_len, labels))
    figure, axes = single_axes(height=0.65 + pitch * max(rows[-1] + 1, 3), left=left, right=1.75)
    axes.set_yticks(rows, labels)
    axes.tick_params("y", length=0, pad=7)
    axes.grid(axis="y", color="#e4e4e4", linewidth=0.5)
    axes.set(axisbelow=True, ylim=(rows[-1] + 0.6, -0.6))
    return figure, axes


FIGURES: dict[str, Callable[..., Figure]] = {
    "intervals": intervals,
    "ranked": ranked,
    "shrinkage": raw_against_estimate,
    "trials": funnel_plot,
    "journeys": journeys,
    "check": journeys,
}
