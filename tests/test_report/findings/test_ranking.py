"""The order of a ranking, and which of its players each table has room for."""

from dataclasses import replace

import numpy as np
import pytest
from analyst_seasons import names, plain_auto, ranking_of  # noqa: F401
from scipy import stats
from wording import season

from report.findings import selection

# The league's rate is 1/2, so each estimate is (successes + 25) / 150.
SPREAD = season([50, 62, 59, 38, 41, 50], 100)


def test_order_and_shared_ranks():
    ranking = ranking_of(SPREAD)
    players = ranking.entries(ranking.ranked)
    assert [(p.name, p.rank) for p in players] == [
        ("P1", 1), ("P2", 2), ("P0", 3), ("P5", 3), ("P4", 5), ("P3", 6),
    ]  # fmt: skip
    first = players[0]
    assert first.estimate == pytest.approx(87 / 150)
    assert (first.lower, first.upper) == pytest.approx(stats.beta.interval(0.95, 87, 63))


@pytest.mark.parametrize(("better", "sign"), [("higher", 1), ("lower", -1)])
def test_very_likely_means_95_percent_on_either_side(better, sign):
    assert stats.beta.sf(0.5, 87, 63) > 0.95 > stats.beta.sf(0.5, 84, 66) > 0.92
    assert ranking_of(SPREAD, better=better).frame["side"].tolist() == [0, sign, 0, -sign, 0, 0]


def test_the_lowest_ranks_first_where_lower_is_better():
    assert ranking_of(SPREAD, better="lower").ranked[:2].tolist() == [3, 4]


def test_a_short_record_gets_no_rank_however_it_stands():
    ranking = ranking_of(season([55, 50, 45, 40, 10, 0], [100] * 4 + [10, 20]))
    (everyone,) = ranking.groups
    assert ranking.order[[0, -1]].tolist() == everyone.unranked.tolist() == [4, 5]
    assert (everyone.leaders.tolist(), everyone.trailers.tolist()) == ([0], [3])
    assert selection.front_page(ranking).tolist() == [0, 1, 2, 3, 4, 5]


def test_each_group_is_ranked_alone():
    groups = np.array(["b", "a", "b", "a", "b"], dtype=object)
    large, small = ranking_of(season([80, 20, 70, 30, 60], 100, groups=groups)).groups
    assert (large.name, large.ranked.tolist()) == ("b", [0, 2, 4])
    assert (small.name, small.ranked.tolist()) == ("a", [3, 1])
    assert (large.average, small.average) == pytest.approx((0.7, 0.25))


def test_namesakes_are_told_apart():
    data = replace(SPREAD, names=np.array(["Lee", "Lee", "Kim", "A", "B", "C"], dtype=object))
    assert names(ranking_of(data).entries([0, 1, 2])) == ["Lee (P0)", "Lee (P1)", "Kim"]


@pytest.mark.parametrize("made", [[4, 8, 20, 40], [10, 20, 50, 100], [0, 0, 0, 0]])
def test_equal_rates_are_never_ranked(made):
    ranking = ranking_of(season(made, [10, 20, 50, 100]))
    assert ranking.all_equal and not len(ranking.ranked) and not ranking.frame["side"].any()


@pytest.mark.parametrize(
    ("size", "shown"), [(15, range(14, -1, -1)), (16, [*range(15, 5, -1), 2, 1, 0])]
)
def test_page_one_shows_a_small_league_whole_and_both_ends_of_a_larger(size, shown):
    ranking = ranking_of(season(490 + np.arange(size), 1000))
    assert selection.front_page(ranking).tolist() == list(shown)


def test_page_one_makes_room_for_one_who_is_clearly_behind_and_yet_not_last():
    # The last three have records too short to be sure of, and P30 has a very long one.
    data = season([50] * 27 + [44] * 3 + [48_000, 51_000], [100] * 30 + [1e5] * 2)
    ranking = ranking_of(data, qualify=1)
    assert ranking.ranked[-4:].tolist() == [30, 27, 28, 29]
    assert 30 in selection.front_page(ranking)


@pytest.mark.parametrize(
    ("size", "listed", "on_paper", "ranked", "unranked"),
    [
        (200, None, True, 199, 1),
        (201, None, True, 100, 0),
        (201, None, False, 200, 1),
        (201, "all", True, 200, 1),
        (201, 200, True, 200, 0),
        (30, 5, True, 0, 0),
        (30, 5, False, 29, 1),
    ],
)
def test_who_is_listed(size, listed, on_paper, ranked, unranked):
    data = season(np.arange(size), [1] + [1000] * (size - 1))
    listing = selection.full_listing(ranking_of(data, listed=listed), on_paper)
    assert (len(listing.ranked), len(listing.unranked)) == (ranked, unranked)


def listed_by_group(groups):
    ranking = ranking_of(season(np.arange(len(groups)), 1000, groups=groups))
    listing = selection.full_listing(ranking, on_paper=True)
    return sorted(np.unique(groups[listing.ranked], return_counts=True)[1])


def test_very_many_groups_do_not_lengthen_a_pdf():
    groups = np.array([f"g{at % 100}" for at in range(500)], dtype=object)
    assert listed_by_group(groups) == [3] * 32 + [4]


def test_a_cut_table_keeps_small_groups_whole():
    groups = np.repeat(np.array(list("abcd"), dtype=object), [300, 80, 11, 3])
    assert listed_by_group(groups) == [3, 11, 43, 43]
