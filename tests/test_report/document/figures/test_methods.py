"""The figures plot the numbers that their captions name."""

import numpy as np
import pytest
from lab_seasons import SEASONS
from wording import analysed

from estimators import LAB, METHODS
from report.document.figures import methods
from report.findings.stein import Stein

WORDS = {"tie": "Tie", "worse": "Worse", "negligible": "Slight", "too_few": "Few"}


def scoring_of(name, **flags):
    return analysed(SEASONS[name], **flags)[1].scoring


def labelled(axes):
    return {line.get_label(): line for line in axes.lines if line.get_label()[0] != "_"}


def test_the_combined_plot_has_each_estimators_sorted_points_and_the_diagonal():
    scoring = scoring_of("untidy", also="sure")
    (axes,) = methods.combined(scoring, "x", "y").axes
    lines = labelled(axes)
    assert list(lines) == [*(METHODS[method].label for method in (*LAB, "sure")), "y = x"]
    assert np.array_equal(*lines["y = x"].get_data())
    # P4 is not scored. The others' first-half rates are 1, 20/25, 22/26 and 18/24.
    expected = [[0.75, 0.75], [0.8, 0.8], [22 / 26, 0.85], [1, 0.8]]
    assert lines["MLE"].get_xydata() == pytest.approx(np.array(expected))
    assert len({(line.get_color(), line.get_marker()) for line in lines.values()}) == 8


def test_the_combined_plot_has_nothing_but_points_and_the_diagonal():
    (axes,) = methods.combined(scoring_of("close-call"), "x", "y").axes
    assert [line.get_linestyle() for line in axes.lines] == ["None"] * 6 + ["--"]


def test_a_panel_shows_the_pull_from_each_raw_rate():
    figure = methods.small_multiples(scoring_of("draw"), "x", "y")
    pulls = figure.axes[1].lines[0]
    assert figure.axes[1].get_title() == "Overall mean"
    assert pulls.get_xydata()[:2] == pytest.approx(np.array([[0.2, 0.35], [0.5, 0.35]]))
    assert np.isnan(pulls.get_xdata()[2::3]).all() and len(pulls.get_xdata()) == 3 * 4


@pytest.mark.slow
@pytest.mark.parametrize("also", [[], ["sure"], ["sure", "npeb", "eb-ml", "james-stein"]])
def test_small_multiples_give_any_list_a_panel_each_on_the_same_axes(also):
    scoring = scoring_of("close-call", also=also)
    figure = methods.small_multiples(scoring, "x", "y")
    assert [axes.get_title() for axes in figure.axes] == [f.label for f in scoring.fits.values()]
    assert len({(axes.get_xlim(), axes.get_ylim()) for axes in figure.axes}) == 1
    boxes = [axes.get_position() for axes in figure.axes]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(box.min.min() > 0 and box.max.max() < 1 for box in boxes)


@pytest.mark.parametrize(
    ("name", "method", "verdict"),
    [
        ("mle-wins", "mean", "Worse"),
        ("mle-wins", "eb2", "Tie"),
        ("negligible", "eb2", "Slight"),
        ("long-records", "mean", "Few"),
    ],
)
def test_a_difference_is_marked_with_its_verdict(name, method, verdict):
    scoring = scoring_of(name)
    gap = scoring.scores[method].sse - scoring.scores[scoring.best].sse
    (axes,) = methods.differences(scoring, "x", **WORDS).axes
    row = [tick.get_text() for tick in axes.get_yticklabels()].index(METHODS[method].label)
    plotted = {y: x for x, y in labelled(axes)[verdict].get_xydata()}
    assert plotted[row] == pytest.approx(gap)


def test_a_difference_has_its_whole_interval():
    scoring = scoring_of("mle-wins")
    (axes,) = methods.differences(scoring, "x", **WORDS).axes
    drawn = {
        y: (low, high) for bars in axes.collections for (low, y), (high, _) in bars.get_segments()
    }
    assert drawn == {row: (t.lower, t.upper) for row, t in enumerate(scoring.against_best.values())}


def test_each_point_carries_its_own_players_name(monkeypatch):
    named = []
    monkeypatch.setattr(methods, "name_points", lambda line, names, *_: named.append((line, names)))
    scoring = scoring_of("close-call")
    methods.combined(scoring, "x", "y")
    for (line, names), fit in zip(named, scoring.fits.values(), strict=True):
        players = [int(name[1:]) for name in names]
        assert np.array_equal(line.get_data(), [fit.estimate[players], scoring.held_out[players]])


def test_the_risk_rises_from_two_towards_the_dimension():
    lines = labelled(methods.risk_curve(10, "x", "y", "MLE", "JS").axes[0])
    risks = lines["JS"].get_ydata()
    assert risks[0] == pytest.approx(2) and all(np.diff(risks) > 0)
    assert 9 < risks[-1] < lines["MLE"].get_ydata()[0] == 10


def test_the_pull_joins_each_raw_rate_to_its_own_estimate():
    found = Stein(SEASONS["untidy"])
    (axes,) = methods.pull(found, "x", "Raw", "Shrunk", "Later", str).axes
    joined = axes.lines[0].get_xdata().reshape(-1, 3)[:, :2]
    assert sorted(joined.tolist()) == sorted(found.players[["raw", "estimate"]].values.tolist())
    assert sorted(labelled(axes)["Later"].get_xdata()) == [0.75, 0.8, 0.8, 0.85]
    assert [text.get_text() for text in axes.texts] == ["P3", "P0"]


def test_each_risk_panel_has_its_own_dimensions_curves_and_points():
    risks = Stein(SEASONS["draw"]).risks
    figure = methods.risk_panels(risks, "x", "y", "K = {}", "MLE", "JS", "JS+")
    assert [axes.get_title() for axes in figure.axes] == ["K = 5", "K = 10", "K = 50"]
    for axes, (dimension, rows) in zip(figure.axes, risks.groupby("dimension"), strict=True):
        mle, plain, _, positive, points = axes.lines
        assert mle.get_ydata()[0] == dimension and plain.get_ydata()[0] == pytest.approx(2)
        assert positive.get_ydata()[0] == pytest.approx(rows["positive"].iloc[0])
        assert np.array_equal(points.get_ydata(), rows["positive_simulated"])
