"""What the analyst's figures draw."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from analyst_seasons import (
    AGE,
    LAST_YEAR,
    THIS_YEAR,
    plain_auto,  # noqa: F401
    ranking_of,
    source,
    steady_years,
    with_distances,
)
from wording import season

from report.document.figures import canvas
from report.document.figures.labels import label_points


def figures(seasons, stem, **flags):
    files = source(seasons, stem, "pdf", everything=True, **flags).figures
    return {file.strip("./").removesuffix(".svg"): draw() for file, draw in files.items()}


def test_the_ranked_chart_has_each_interval_and_the_leagues_line():
    data = season([50, 62, 38, 0], [100, 100, 100, 1])
    (axes,) = figures(data, "report")["intervals"].axes
    shown = ranking_of(data).entries([1, 0, 2, 3])
    lines = {each.get_label(): each for each in axes.lines}
    assert [tick.get_text() for tick in axes.get_yticklabels()] == ["1. P1", "2. P0", "3. P2", "P3"]
    assert axes.yaxis_inverted()
    bars, average = (each.get_segments() for each in axes.collections)
    assert average[0][0, 0] == pytest.approx(150 / 301)
    assert list(lines["Estimate, 95% interval"].get_xdata()) == [p.estimate for p in shown]
    assert [tuple(bar[:, 0]) for bar in bars] == [(p.lower, p.upper) for p in shown]
    assert list(lines["Raw rate"].get_xdata()) == [0.62, 0.5, 0.38]
    # The record of 0 in 1 is marked at the edge of its row.
    edge = lines["Off the scale"]
    assert (edge.get_marker(), *edge.get_xydata()[0]) == ("<", axes.get_xlim()[0], 3.6)
    assert axes.get_xlim()[0] > 0.2


def test_the_ranked_chart_labels_its_groups_and_draws_their_averages():
    groups = np.array(["tall"] * 3 + ["short"] * 2, dtype=object)
    data = season([70, 60, 50, 30, 10], 100, groups=groups, group_heading="build")
    (axes,) = figures(data, "report")["intervals"].axes
    labels = sorted(axes.get_yticklabels(), key=lambda label: label.get_position()[1])
    assert [each.get_text() for each in labels] == [
        "Tall", "1. P0", "2. P1", "3. P2", "Short", "1. P3", "2. P4",
    ]  # fmt: skip
    averages = [segment[0, 0] for segment in axes.collections[1].get_segments()]
    assert averages == pytest.approx([0.6, 0.2])


def test_long_names_with_one_start_get_labels_that_differ():
    ends = ["North", "South", "East", "West"]
    names = np.array([f"The Royal and Ancient Infirmary, {end}" for end in ends], dtype=object)
    drawn = figures(replace(season([40, 30, 20, 10], 100), names=names), "report")
    labels = [tick.get_text() for tick in drawn["intervals"].axes[0].get_yticklabels()]
    assert [end in label for end, label in zip(ends, labels, strict=True)] == [True] * 4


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


def test_the_funnel_names_those_outside_it_and_nobody_else():
    (axes,) = figures(season([*range(45, 56), 90], 100), "report")["trials"].axes
    assert [text.get_text() for text in axes.texts] == ["P11"]
    assert [band.get_label() for band in axes.collections] == ["99.8% limits", "95% limits"]


def test_an_outlier_that_is_off_the_scale_still_has_its_name_and_its_legend():
    (axes,) = figures(season([*range(82, 90), 0], [100] * 8 + [7]), "report")["trials"].axes
    assert axes.get_ylim()[0] > 0.3 and [text.get_text() for text in axes.texts] == ["P8"]
    assert "Outside the limits" in axes.get_legend_handles_labels()[1]


def test_the_funnel_measures_from_what_was_expected_of_each_player():
    (axes,) = figures(with_distances(), "report", difficulty="distance")["trials"].axes
    (points,) = (line for line in axes.lines if line.get_label() == "Player")
    # P0 made 8 of 10 where 9 were expected, so is below the average of 70% although 80% is not.
    assert np.sign(points.get_ydata() - 0.7).tolist() == [-1, 1, 1, -1]


def test_a_point_is_drawn_outside_the_funnel_just_when_it_is_outside_its_own_limits():
    random = np.random.default_rng(0)
    groups = np.array(["rare", "common"] * 150, dtype=object)
    trials = random.integers(40, 400, 300)
    rates = np.tile([0.03, 0.5], 150)
    rates[:10] *= np.tile([6, 0.2], 5)
    made = random.binomial(trials, rates)
    data = season(made, trials, groups=groups, group_heading="sort")
    (axes,) = figures(data, "report")["trials"].axes
    band = axes.collections[0].get_paths()[0]
    lines = {line.get_label(): band.contains_points(line.get_xydata()) for line in axes.lines}
    # A point on the curve itself can fall either way.
    assert lines["Player"].mean() > 0.98
    assert len(lines["Outside the limits"]) > 3 and not lines["Outside the limits"].any()


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("seasons", "stem", "flags", "expected"),
    [
        (season([0, 0, 0, 1], 10), "report", {}, "trials"),
        (season([1, 9, 99, 998], [1, 9, 99, 999]), "report", {}, "trials"),
        (with_distances(), "report", {"difficulty": "distance"}, "difficulty"),
        ([LAST_YEAR, THIS_YEAR], "overview", {}, "by-season"),
        (
            steady_years(2, covariates=np.arange(4.0)[:, None], covariate_columns=AGE),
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


def test_a_row_has_room_for_a_study_with_its_year_and_arm():
    labels = np.array([f"{name} (2007) (women)" for name in ("Schottenbauer", "A", "B", "C")])
    data = replace(season([5, 10, 15, 18], 20), names=labels.astype(object))
    axes = source(data, format="pdf").figures["./intervals.svg"]().axes[0]
    assert axes.get_yticklabels()[-1].get_text() == "4. Schottenbauer (2007) (women)"
