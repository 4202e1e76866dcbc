"""What the analyst's figures draw."""

from itertools import combinations

import numpy as np
import pytest
from analyst_seasons import (
    LAST_YEAR,
    THIS_YEAR,
    league,
    plain_auto,  # noqa: F401
    planned,
    ranking_of,
    steady_years,
    with_distances,
)
from wording import season

from report.document.figures import canvas
from report.document.figures.labels import label_points
from report.document.figures.players import ranked
from report.document.fill import Writer
from report.document.rates import PERCENT


def figures(seasons, stem, **flags):
    of = league(seasons, **flags)
    report = planned(of)[stem]
    source = Writer(of).fill(report.kind, {**report.contents().context, "stem": stem}, "pdf")
    return {file.strip("./").removesuffix(".svg"): draw() for file, draw in source.figures.items()}


def test_the_ranked_chart_has_each_interval_and_the_leagues_line():
    ranking = ranking_of(season([50, 62, 38, 0], [100, 100, 100, 1]))
    (axes,) = ranked(ranking.top, ranking.average, PERCENT, "x", "dot", "raw", "league").axes
    lines = {line.get_label(): line.get_xdata() for line in axes.lines}
    assert [tick.get_text() for tick in axes.get_yticklabels()] == [
        "1. P1",
        "2. P0",
        "3. P3",
        "4. P2",
    ]
    assert axes.yaxis_inverted()
    assert lines["league"][0] == pytest.approx(150 / 301)
    assert list(lines["dot"]) == [p.estimate for p in ranking.top]
    ends = [tuple(segment[:, 0]) for segment in axes.collections[0].get_segments()]
    assert ends == [(p.lower, p.upper) for p in ranking.top]
    # The record of 0 in 1 is off the scale.
    assert list(lines["raw"]) == [0.62, 0.5, 0.38]


def test_names_never_overlap():
    figure, axes = canvas.single_axes(height=2.7)
    x, y = np.random.default_rng(0).uniform(0.4, 0.6, (2, 30))
    axes.set(xlim=(0, 1), ylim=(0, 1))
    label_points(axes, [(f"name {at}", x[at], y[at]) for at in range(30)], x, y)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent().shrunk(0.85, 0.85) for text in axes.texts]
    assert axes.texts[0].get_text() == "name 0"
    assert 3 < len(boxes) < 30
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_the_scatterplot_names_the_first_player():
    drawn = figures([LAST_YEAR, THIS_YEAR], "2024")
    assert "P0" in [text.get_text() for text in drawn["trials"].axes[0].texts]


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("seasons", "stem", "flags", "expected"),
    [
        (season([0] * 4, 10), "report", {}, "trials"),
        (season([1, 9, 99, 999], [1, 9, 99, 999]), "report", {}, "trials"),
        (with_distances(), "report", {"difficulty": "distance"}, "difficulty"),
        ([LAST_YEAR, THIS_YEAR], "overview", {}, "by-season"),
        (
            steady_years(2, covariates=np.arange(4.0)[:, None]),
            "projection-after-2001",
            {"next": True, "covariate": "age"},
            "effects",
        ),
    ],
)
def test_every_figure_draws_without_a_warning(seasons, stem, flags, expected):
    drawn = figures(seasons, stem, **flags)
    assert expected in drawn
    for figure in drawn.values():
        figure.draw_without_rendering()
