"""The claims of page one."""

import numpy as np
import pytest
from analyst_seasons import names, plain_auto, ranking_of  # noqa: F401
from wording import season

from report.findings.headline import find_headline, find_size_trend


def headline_of(data, **flags):
    return find_headline(ranking_of(data, **flags), decimals=3)


@pytest.mark.parametrize(("better", "ahead"), [("higher", ["P4", "P3"]), ("lower", ["P0", "P1"])])
def test_those_who_stand_out_come_from_the_furthest(better, ahead):
    found = headline_of(season([10, 30, 50, 70, 90], 100), better=better)
    assert names(found.standouts.ahead.named) == ahead
    assert (found.standouts.behind.count, found.first_place.leader.name) == (2, ahead[0])


@pytest.mark.parametrize(("count", "named"), [(4, 4), (5, 3)])
def test_a_sentence_never_leaves_just_one_unnamed(count, named):
    found = headline_of(season([90] * count + [50] * 20, 100))
    assert (found.standouts.ahead.count, len(found.standouts.ahead.named)) == (count, named)
    assert (found.first_place.shared_by, found.first_place.leader) == (count, None)


def test_where_nobody_differs_nobody_is_named():
    found = headline_of(season([52, 50, 48, 45], 100))
    assert (found.standouts.count, found.first_place) == (0, None)


def test_a_leader_who_is_not_clearly_ahead_is_not_named():
    found = headline_of(season([52, 51, 50, 50, 50, 50, 50, 50, 30], 100))
    assert (names(found.standouts.behind.named), found.first_place.leader) == (["P8"], None)


def test_only_those_in_a_short_table_are_named():
    found = headline_of(season([10, 30, 50, 70, 90], 100), listed=2)
    assert (found.standouts.ahead.count, names(found.standouts.ahead.named)) == (2, ["P4"])


def test_a_ratio_is_compared_with_1_unless_that_is_the_average(monkeypatch):
    monkeypatch.undo()
    expected = np.full(6, 1000.0)
    high = headline_of(season([1290, 1310, 1300, 1305, 1295, 1300], expected, measure="ratio"))
    assert (high.standouts.count, high.against_expected.above) == (0, 6)
    level = headline_of(season([700, 1300, 1000, 1005, 995, 1000], expected, measure="ratio"))
    assert (level.standouts.count, level.against_expected) == (2, None)


@pytest.mark.parametrize("rises", [True, False])
def test_the_verdicts_that_rest_on_a_trend_in_size(monkeypatch, rises):
    monkeypatch.undo()
    trials = np.geomspace(20, 400, 200).astype(int)
    made = np.random.default_rng(3).binomial(trials, 0.08 * np.log(trials) - 0.1)
    data = season(made if rises else trials - made, trials)
    on, off = (ranking_of(data, qualify=1, **{"size-trend": each}) for each in ("on", "off"))
    clear = on.entries(np.flatnonzero(on.frame["side"]))
    moved = [each.name for each in clear if off.frame["side"][each.at] != each.side]
    found = find_size_trend(on, clear, leader=None, is_projection=False)
    assert found.rises == rises and moved and names(found.no_longer_clear) == moved
    assert find_size_trend(off, clear, leader=None, is_projection=False) is None


def test_one_record_that_triples_the_average_is_named():
    found = headline_of(season([10] * 9 + [210], 1000)).dominant
    assert (found.player.name, found.average_without) == ("P9", pytest.approx(0.01))
    assert headline_of(season([100] * 9 + [210], 1000)).dominant is None


@pytest.mark.parametrize(
    ("measure", "made", "tried", "is_tiny"),
    [
        ("proportion", 0, 9, True),
        ("proportion", 0, 10, False),
        ("rate", 2, 4, True),
        ("rate", 3, 4, False),
        ("rate", 0, 8, False),
    ],
)
def test_a_small_record_with_little_weight_is_tiny(measure, made, tried, is_tiny):
    ranking = ranking_of(season([made, 45, 50, 55], [tried, 100, 100, 100], measure=measure))
    assert ranking.is_tiny.tolist() == [is_tiny, False, False, False]


def test_a_small_record_that_earns_half_the_weight_is_named(monkeypatch):
    monkeypatch.undo()
    found = headline_of(season([8, 0, 1, 0, 7, 4], 8))
    assert names(found.standouts.ahead.named) == ["P0", "P4"]
