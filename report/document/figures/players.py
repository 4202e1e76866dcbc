"""Figures about players."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator
from rich.cells import cell_len

from estimators import Fit
from estimators.counts import Floats, Indices
from estimators.evaluation.standouts import binomial_band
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
from report.document.figures.labels import label_points, shortened
from report.document.markup import fixed
from report.document.rates import PERCENT, Rates
from report.findings.ranking import Entry

_HOLLOW: dict[str, Any] = {"mfc": "white", "mew": 0.9}


def ranked(
    players: Sequence[Entry],
    average: float,
    rate: Rates,
    x: str,
    estimate: str,
    raw: str,
    league: str,
    last: Sequence[Entry] = (),
) -> Figure:
    """Estimates with their intervals. Those in `last` stand apart, at the foot."""
    shown = [*players, *last]
    rows = np.arange(len(shown)) + 0.6 * (np.arange(len(shown)) >= len(players))
    figure, axes = _rows(rows, [f"{p.rank:,}. {p.name}" for p in shown], pitch=0.155)
    own, middle, lower, upper = np.array([(p.raw, p.estimate, p.lower, p.upper) for p in shown]).T
    axes.hlines(rows, lower, upper, color=BLUE, linewidth=1.6)
    (line,) = axes.plot(middle, rows, "o", color=BLUE, ms=5, label=estimate)
    name_points(line, (p.name for p in shown), x=rate)
    # One record of 0 in 1 must not squeeze every interval into a corner.
    reach = upper.max() - lower.min()
    near = (own > lower.min() - reach / 2) & (own < upper.max() + reach / 2)
    if near.any():
        (line,) = axes.plot(own[near], rows[near], "d", color=GREY, ms=3.5, label=raw, **_HOLLOW)
        name_points(line, (p.name for p, on in zip(shown, near, strict=True) if on), x=rate)
    axes.axvline(average, color=INK, linestyle="--", linewidth=0.8, label=league, zorder=1)
    axes.set(xlabel=x, xlim=padded_range(lower, upper, np.append(own[near], average)))
    rate_axis(axes, "x", rate)
    legend_beside(axes)
    return figure


def raw_against_estimate(fit: Fit, x: str, y: str, legend: str, unchanged: str) -> Figure:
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
    rate_axis(axes, "x", PERCENT)
    rate_axis(axes, "y", PERCENT)
    legend_beside(axes, title=legend, alignment="left")
    return figure


def rate_against_trials(
    fit: Fit,
    x: str,
    y: str,
    player: str,
    average: str,
    band: str,
    rate: Rates = PERCENT,
    names: Sequence[str] = (),
    notable: Sequence[Entry] = (),
) -> Figure:
    figure, axes = single_axes(height=2.7)
    shown = _sample(fit.counts.trials, notable)
    trials, raw = fit.counts.trials[shown], fit.counts.rate[shown]
    span = np.geomspace(trials.min() * 0.7, trials.max() * 1.05, 80)
    (line,) = axes.plot(trials, raw, "o", color=BLUE, ms=2.5, label=player)
    if names:
        name_points(line, (names[at] for at in shown), fixed, rate)
    axes.axhline(fit.average, color=INK, linestyle="--", linewidth=0.8, label=average)
    limits = binomial_band(fit.average, span)
    axes.fill_between(span, *limits, color="#e2e2e2", linewidth=0, label=band)
    if (ratio := span[-1] / span[0]) > 50:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if ratio < 500 else (1,), numticks=6))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.locator_params("x", integer=True, nbins=5, min_n_ticks=1)
    typical = binomial_band(fit.average, np.median(trials, keepdims=True))
    axes.set(xlabel=x, ylabel=y, xlim=span[[0, -1]], ylim=padded_range(raw, *typical))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    rate_axis(axes, "y", rate)
    label_points(axes, ((p.name, p.trials, p.raw) for p in notable), trials, raw)
    legend_beside(axes)
    return figure


def journeys(
    players: Sequence[Entry], x: str, raw: str, estimate: str, held_out: str, rate: Rates = PERCENT
) -> Figure:
    rows, names = np.arange(len(players), dtype=float), [p.name for p in players]
    figure, axes = _rows(rows, names, pitch=0.17)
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
    rate_axis(axes, "x", rate)
    legend_beside(axes)
    return figure


def rate_axis(axes: Axes, which: str, rate: Rates) -> None:
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.get_major_locator().set_params(nbins=5, steps=[1, 2, 5, 10])  # type: ignore[call-arg]
    axis.set_major_formatter(rate.tick)


def _rows(rows: Floats, names: Sequence[str], pitch: float) -> tuple[Figure, Axes]:
    """Axes with a named row for each player, from the top down."""
    names = [shortened(name) for name in names]
    left = 0.25 + 0.07 * max(map(cell_len, names))
    figure, axes = single_axes(height=0.65 + pitch * max(rows[-1] + 1, 3), left=left, right=1.75)
    axes.set_yticks(rows, names)
    axes.tick_params("y", length=0)
    axes.grid(axis="y", color="#e4e4e4", linewidth=0.5)
    axes.set(axisbelow=True, ylim=(rows[-1] + 0.6, -0.6))
    return figure, axes


def _sample(order_by: Floats, notable: Sequence[Entry]) -> Indices:
    return np.union1d(thinned(order_by), np.array([p.at for p in notable], dtype=np.intp))


FIGURES: dict[str, Callable[..., Figure]] = {
    "ranked": ranked,
    "shrinkage": raw_against_estimate,
    "trials": rate_against_trials,
    "journeys": journeys,
    "check": journeys,
}
