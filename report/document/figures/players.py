"""Figures about players."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from rich.cells import cell_len, set_cell_size

from estimators import Fit
from estimators.evaluation.diagnostics import noise_band
from report.document.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    legend_beside,
    padded_range,
    percent_tick,
    single_axes,
    thinned,
)
from report.document.markup import one_line
from report.findings.standings import Player

_NAME_WIDTH = 22


def raw_against_estimate(fit: Fit, x: str, y: str, legend: str, unchanged: str) -> Figure:
    figure, axes = single_axes(height=2.9)
    shown = thinned(fit.counts.rate)
    raw, estimate, trials = fit.counts.rate[shown], fit.estimate[shown], fit.counts.trials[shown]
    third = np.searchsorted(np.quantile(trials, [1 / 3, 2 / 3]), trials)
    marks = ("o", ORANGE, "none"), ("^", GREY, "none"), ("s", BLUE, BLUE)
    for group, (marker, colour, face) in enumerate(marks):
        if (members := third == group).any():
            ends = dict.fromkeys(f"{n:,.0f}" for n in np.quantile(trials[members], [0, 1]))
            points = raw[members], estimate[members]
            axes.plot(*points, marker, color=colour, mfc=face, ms=3.5, label="–".join(ends))
    limits = padded_range(raw, estimate)
    axes.plot(limits, limits, color=INK, linestyle="--", linewidth=0.8, label=unchanged)
    axes.set(xlabel=x, ylabel=y, xlim=limits, ylim=limits)
    axes.xaxis.set_major_formatter(percent_tick)
    axes.yaxis.set_major_formatter(percent_tick)
    legend_beside(axes, title=legend, alignment="left")
    return figure


def rate_against_trials(fit: Fit, x: str, y: str, player: str, average: str, band: str) -> Figure:
    figure, axes = single_axes(height=2.9)
    counts, shown = fit.counts, thinned(fit.counts.trials)
    centre = float(counts.rate.mean())
    span = np.geomspace(counts.trials.min() * 0.95, counts.trials.max() * 1.05, 80)
    axes.plot(counts.trials[shown], counts.rate[shown], "o", color=BLUE, ms=2.5, label=player)
    axes.axhline(centre, color=INK, linestyle="--", linewidth=0.8, label=average)
    axes.fill_between(span, *noise_band(centre, span), color="#e2e2e2", linewidth=0, label=band)
    if (ratio := span[-1] / span[0]) > 50:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if ratio < 500 else (1,), numticks=6))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.locator_params("x", integer=True, nbins=5, min_n_ticks=1)
    axes.set(xlabel=x, ylabel=y)
    axes.margins(x=0.02)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter(percent_tick)
    legend_beside(axes)
    return figure


def journeys(players: Sequence[Player], x: str, raw: str, estimate: str, held_out: str) -> Figure:
    names = [_shortened(player.name) for player in players]
    left = 0.3 + 0.08 * max(map(cell_len, names))
    figure, axes = single_axes(height=0.8 + 0.22 * len(players), left=left)
    rows = np.arange(len(players))
    start, middle, end = np.array([(p.raw, p.estimate, p.held_out) for p in players]).T
    axes.hlines(rows, start, middle, color=BLUE, linewidth=1.2)
    axes.plot(start, rows, "o", color=BLUE, mfc="white", mew=1, ms=5.5, label=raw)
    axes.plot(middle, rows, "o", color=BLUE, ms=5.5, label=estimate)
    if not np.isnan(end).all():
        axes.plot(end, rows, "x", color=ORANGE, mew=1.5, ms=6, label=held_out)
    axes.set_yticks(rows, names)
    axes.set(xlabel=x, ylim=(len(players) - 0.5, -0.5))
    axes.grid(axis="y", color="#e4e4e4", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.locator_params("x", nbins=5)
    axes.xaxis.set_major_formatter(percent_tick)
    legend_beside(axes)
    return figure


def _shortened(name: str) -> str:
    name = one_line(name)
    return name if cell_len(name) <= _NAME_WIDTH else set_cell_size(name, _NAME_WIDTH - 1) + "…"


FIGURES: dict[str, Callable[..., Figure]] = {
    "shrinkage": raw_against_estimate,
    "trials": rate_against_trials,
    "journeys": journeys,
}
