"""Who is best, whose record is luck, and how far a rate can be trusted."""

from dataclasses import replace

import numpy as np
import pytest
from analyst_seasons import (
    LAST_YEAR,
    THIS_YEAR,
    league,
    plain_auto,  # noqa: F401
    ranking_of,
    with_distances,
)
from scipy import stats
from wording import season

from estimators.workings import Curve
from report.findings.difficulty import find_difficulty
from report.findings.ranking import rank
from report.findings.standings import Standings
from report.findings.trust import Trust
from report.reading.season import Attempts

# The league's rate is 1/2, so each estimate is (successes + 25) / 150.
SPREAD = season([50, 62, 59, 38, 41, 50], 100)


def names(players):
    return [player.name for player in players]


def standings_of(data, **flags):
    return Standings.of(ranking_of(data, **flags))


def find_luck(ranking):
    return Trust(ranking).luck


def test_order_and_shared_ranks():
    ranking = standings_of(SPREAD)
    assert [(p.name, p.rank) for p in ranking.top] == [
        ("P1", 1), ("P2", 2), ("P0", 3), ("P5", 3), ("P4", 5), ("P3", 6),
    ]  # fmt: skip
    assert ranking.top[0].estimate == pytest.approx(87 / 150)
    assert (ranking.top[0].lower, ranking.top[0].upper) == pytest.approx(
        stats.beta.interval(0.95, 87, 63)
    )


def test_the_lowest_ranks_first_where_lower_is_better():
    assert names(ranking_of(SPREAD, better="lower").front_page.first)[:2] == ["P3", "P4"]


def test_very_likely_means_95_percent_on_either_side():
    assert stats.beta.sf(0.5, 87, 63) > 0.95 > stats.beta.sf(0.5, 84, 66) > 0.92
    ranking = standings_of(SPREAD)
    assert ranking.frame["side"].tolist() == [0, 1, 0, -1, 0, 0]
    assert (ranking.surely_above, ranking.surely_below) == (1, 1)


def test_rivals_are_those_whose_gap_to_the_first_could_be_zero():
    # A difference has a standard deviation near 0.057: so 0.08 is within reach and 0.14 is not.
    assert standings_of(SPREAD).rivals == 3
    assert standings_of(season([90, 40, 35, 35], 100)).rivals == 0


def test_the_foot_of_the_chart_has_the_last_regulars_and_not_the_shortest_records():
    ranking = standings_of(season([*range(60, 45, -1), 0], [100] * 15 + [24]))
    assert ranking.regular_trials == 40
    assert names(ranking.table)[-1] == "P15"
    assert (len(ranking.top), names(ranking.bottom)) == (10, ["P12", "P13", "P14"])


def test_a_short_record_gets_no_rank_however_it_stands():
    ranking = ranking_of(season([55, 50, 45, 40, 10, 0], [100] * 4 + [10, 20]))
    assert ranking.order[[0, -1]].tolist() == [4, 5]
    assert (names(ranking.leaders), names(ranking.trailers)) == (["P0"], ["P3"])
    page = ranking.front_page
    assert [p.qualified_rank for p in page.first] == [1, 2, 3, 4]
    assert names(page.short) == ["P4", "P5"]
    assert np.isnan([[p.qualified_rank, p.chance_best] for p in page.short]).all()
    assert ranking.clearly(-1, 9) == ([], 0)


@pytest.mark.parametrize(("size", "shown"), [(15, (15, 0, 0)), (16, (10, 3, 3)), (90, (10, 77, 3))])
def test_page_one_shows_a_small_league_whole_and_both_ends_of_a_larger(size, shown):
    page = ranking_of(season(np.arange(size), 100)).front_page
    assert (len(page.first), page.skipped, len(page.last)) == shown
    assert (page.players[0].name, page.players[-1].name) == (f"P{size - 1}", "P0")


@pytest.mark.parametrize(
    ("size", "listed", "on_paper", "shown"),
    [
        (200, None, True, (199, 0, 0, 1)),
        (201, None, True, (50, 100, 50, 0)),
        (201, None, False, (200, 0, 0, 1)),
        (201, "all", True, (200, 0, 0, 1)),
        (201, 200, True, (200, 0, 0, 0)),
        (30, 5, True, (3, 24, 2, 0)),
        (30, 5, False, (29, 0, 0, 1)),
    ],
)
def test_who_is_listed(size, listed, on_paper, shown):
    data = season(np.arange(size), [1] + [1000] * (size - 1))
    ((_, rows),) = ranking_of(data, listed=listed).listings(on_paper)
    assert (len(rows.first), rows.skipped, len(rows.last), len(rows.short)) == shown


@pytest.mark.parametrize(("better", "first"), [("higher", "P4"), ("lower", "P0")])
def test_those_who_stand_out_come_from_the_furthest(better, first):
    ranking = ranking_of(season([10, 30, 50, 70, 90], 100), better=better)
    found = [ranking.clearly(side, 1) for side in (1, -1)]
    assert [(names(players), count) for players, count in found] == [(["P4"], 2), (["P0"], 2)]
    assert names(ranking.leaders) == [first]


def test_very_many_groups_do_not_lengthen_a_pdf():
    groups = np.array([f"g{at % 100}" for at in range(500)], dtype=object)
    listings = ranking_of(season(np.arange(500), 1000, groups=groups)).listings(on_paper=True)
    assert [len(rows.players) for _, rows in listings] == [3] * 32 + [4]


def test_a_cut_table_keeps_small_groups_whole():
    groups = np.repeat(np.array(list("abcd"), dtype=object), [300, 80, 11, 3])
    listings = ranking_of(season(np.arange(394), 1000, groups=groups)).listings(on_paper=True)
    assert [len(rows.players) for _, rows in listings] == [43, 43, 11, 3]


def test_each_group_is_ranked_alone():
    groups = np.array(["b", "a", "b", "a", "b"], dtype=object)
    large, small = ranking_of(season([80, 20, 70, 30, 60], 100, groups=groups)).groups
    assert (large.group, names(large.leaders), names(large.trailers)) == ("b", ["P0"], ["P4"])
    assert (small.group, names(small.leaders), names(small.trailers)) == ("a", ["P3"], ["P1"])
    assert (large.average, small.average) == pytest.approx((0.7, 0.25))


def test_the_funnel_tells_far_out_from_just_out():
    made = [*range(45, 56), *range(45, 56), 35, 80]
    trust = Trust(ranking_of(season(made, 100)))
    # 35 is three standard errors under the average of 50.6, and 80 six over.
    assert [(each.side, names(each.furthest)) for each in trust.far_out] == [(1, ["P23"])]
    assert [(each.side, names(each.furthest)) for each in trust.just_out] == [(-1, ["P22"])]


def test_with_equal_skill_few_fall_outside_the_funnel_however_hard_their_attempts(monkeypatch):
    monkeypatch.undo()
    random = np.random.default_rng(0)
    player = np.repeat(np.arange(150), 200)
    distance = np.clip(random.normal(random.uniform(3, 22, 150)[player], 4), 0, 30).round()
    made = random.binomial(1, 0.7 - 0.014 * distance).astype(float)
    data = season(np.bincount(player, made), 200)
    assert Trust(ranking_of(data)).outside_band > 0.2 * 150
    data = replace(data, attempts=Attempts(player, made, {"distance": distance}))
    trust = Trust(ranking_of(data, difficulty="distance"))
    assert (trust.outside_band < 0.08 * 150, trust.luck.count) == (True, 0)


def test_namesakes_are_told_apart():
    data = replace(SPREAD, names=np.array(["Lee", "Lee", "Kim", "A", "B", "C"], dtype=object))
    assert standings_of(data).names[:3] == ["Lee (P0)", "Lee (P1)", "Kim"]


@pytest.mark.parametrize("made", [[4, 8, 20, 40], [10, 20, 50, 100], [0, 0, 0, 0]])
def test_equal_rates_are_never_ranked_or_called_luck(made):
    ranking = ranking_of(season(made, [10, 20, 50, 100]))
    assert ranking.all_equal
    assert not ranking.frame["side"].any() and not ranking.leaders
    assert find_luck(ranking).count == 0
    assert Standings.of(ranking).lucky == []


def test_equal_rates_can_be_ranked_by_earlier_seasons_but_are_still_no_luck():
    past = season([9000, 5000, 5000, 1000], 10_000, name="1", time=1.0)
    now = season([50] * 4, 100, name="2", time=2.0)
    ranking = rank(league([past, now]), now)
    assert not ranking.all_equal
    assert find_luck(ranking).count == 0


def test_luck_allows_for_how_many_players_there_are():
    # 18 of 20 has an estimate of 43/70, and 2 of 20 of 27/70.
    alone = 2 * stats.binom.sf(17, 20, 43 / 70)
    assert 1 - (1 - alone) ** 4 < 0.05 < 1 - (1 - alone) ** 6
    few = find_luck(ranking_of(season([2, 10, 10, 18], 20)))
    assert (names(few.above), names(few.below), few.count) == (["P3"], ["P0"], 2)
    assert find_luck(ranking_of(season([2, 10, 10, 10, 10, 18], 20))).count == 0


def test_the_least_likely_record_comes_first():
    luck = find_luck(ranking_of(season([19, 20, 1, 0], 20)))
    assert (names(luck.above), names(luck.below)) == (["P1", "P0"], ["P3", "P2"])


def test_hard_attempts_are_not_bad_luck():
    data = season([35, 15, 25, 25], 50)
    ranking = ranking_of(data)
    fit = ranking.fit
    level = replace(fit, shrinkage=replace(fit.shrinkage, estimate=np.full(4, 0.5)))
    assert find_luck(replace(ranking, fit=level)).count == 2
    mixes = with_attributes(level, expected_rate=np.array([0.7, 0.3, 0.5, 0.5]))
    assert find_luck(replace(ranking, fit=mixes)).count == 0


def with_attributes(fit, **attributes):
    return type("Changed", (type(fit),), attributes)(*(getattr(fit, f) for f in fit.__match_args__))


def test_half_signal_is_not_quoted_where_the_weights_belie_it():
    # Each record gets 10 / 60 of the weight, so 3 attempts are not half signal here.
    ranking = ranking_of(season([2, 4, 6, 8], 10))
    fit = with_attributes(ranking.fit, half_signal=3)
    assert Trust(replace(ranking, fit=fit)).half_signal is None


def test_half_signal_and_who_has_reached_it():
    ranking = ranking_of(season([20, 25, 30, 40], [49, 50, 51, 100]))
    assert (Trust(ranking).half_signal, Trust(ranking).past_half_signal) == (50, 3)
    for exact, quoted in (784.2, 780), (0.2, 1), (np.inf, None):
        fit = with_attributes(ranking.fit, half_signal=exact)
        assert Trust(replace(ranking, fit=fit)).half_signal == quoted


@pytest.mark.parametrize(
    ("rates", "direction"), [(range(8), 1), (range(8, 0, -1), -1), ([2, 5] * 4, 0)]
)
def test_the_trend_with_trials(rates, direction):
    trials = 10 * np.arange(1, 9)
    data = season(np.array(rates) * trials // 10, trials)
    assert Trust(ranking_of(data)).trend_direction == direction


@pytest.mark.parametrize(("used", "allows"), [(0, False), (0.4, True)])
def test_whether_the_estimates_allow_for_trials(used, allows):
    ranking = ranking_of(season([2, 5, 3], [10, 20, 30]))
    fit = with_attributes(ranking.fit, parameters={"trend_used": used})
    assert Trust(replace(ranking, fit=fit)).allows_for_trials == allows


def test_outside_the_band():
    # For 100 tosses of a coin, the tails of 2.5% start at 39 and 61.
    assert Trust(ranking_of(season([39, 40, 60, 61, 50], 100))).outside_band == 2


def test_the_steps_lead_from_the_average_to_the_estimate():
    first = Trust(rank(league([LAST_YEAR, THIS_YEAR]), THIS_YEAR.current())).steps[0]
    average = 486 / 800
    assert first.player.name == "P0"
    assert (first.peers, first.earlier, first.own) == pytest.approx(
        (0, (0.6 - average) / 4, (0.85 - average) / 2)
    )


def test_difficulty():
    found = find_difficulty(ranking_of(with_distances()))
    assert [(p.name, p.over_expected) for p in found.over] == [
        ("P2", pytest.approx(2)), ("P1", pytest.approx(1)),
    ]  # fmt: skip
    assert names(found.under) == ["P3", "P0"]
    assert (found.lowest_mix.player.name, found.lowest_mix.expected_rate) == ("P3", 0.5)
    assert found.highest_mix.player.name == "P0"
    assert [(end.value, end.rate) for end in found.curves[0].ends] == [(10, 0.9), (50, 0.5)]


def test_categories_have_their_recorded_rates_from_the_highest_down():
    ranking = ranking_of(with_distances())
    surfaces = np.array(["grass", "ice", "turf"], dtype=object)
    # A fitted rate that differs from the recorded one must not be quoted.
    fitted, attempts, made = np.full(3, 0.7), np.array([10, 0, 10]), np.array([6, 0, 8])
    curve = Curve("surface", surfaces, np.zeros(3), fitted, attempts, made)
    fit = with_attributes(ranking.fit, curves={"surface": curve})
    (found,) = find_difficulty(replace(ranking, fit=fit)).curves
    assert [(end.value, end.rate) for end in found.ends] == [("turf", 0.8), ("grass", 0.6)]


def test_the_first_halfs_standings_for_stored_templates():
    data = season([9, 5, 5, 1], 10, [0.5, 0.5, 0.5, 0.4])
    standings = standings_of(data)
    assert (names(standings.lucky), names(standings.unlucky)) == (["P0"], ["P3"])
    assert (standings.featured_scored, standings.featured_closer) == (4, 2)
    assert standings.mean_weight == pytest.approx(1 / 6)
