"""Figures across seasons."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from estimators import METHODS
from report.document.figures.canvas import (
    INK,
    MARKS,
    legend_beside,
    single_axes,
)
from report.findings.overview import Overview


def by_season(overview: Overview, x: str, y: str) -> Figure:
    names = [str(season.name) for season in overview.scored]
    figure, axes = single_axes(height=3.4, left=0.7, right=1.75)
    axes.axhline(1, color=INK, linestyle="--", linewidth=0.8, label=METHODS["mle"].label)
    rivals = [method for method in overview.methods if method != "mle"]
    # Estimators often coincide, so each stands a little to one side of its season's tick.
    for shift, method in zip(np.linspace(-0.22, 0.22, len(rivals)), rivals, strict=True):
        ratios = [season.scores[method].relative_to_mle for season in overview.scored]
        style = {"markersize": 5, "markeredgewidth": 1.1, **MARKS[method]}
        at = np.arange(len(names)) + shift
        axes.plot(at, ratios, linestyle="", label=METHODS[method].label, **style)
    labels = [name if len(name) <= 16 else name[:15] + "…" for name in names]
    step = int(np.ceil(len(names) * (max(map(len, labels)) + 0.5) / 55))
    axes.set_xticks(range(0, len(names), step), labels[::step])
    for edge in range(1, len(names) if step == 1 else 0):
        axes.axvline(edge - 0.5, color="#e4e4e4", linewidth=0.6, zorder=0)
    axes.set(xlabel=x, ylabel=y, xlim=(-0.5, len(names) - 0.5))
    axes.set_ylim(bottom=0)
    legend_beside(axes)
    return figure


FIGURES: dict[str, Callable[..., Figure]] = {
    "by-season": by_season,
}
