"""What changed, the held-out check, projections' back-tests, and the overview."""

from types import SimpleNamespace

import numpy as np
import pytest
from analyst_seasons import (
    LAST_YEAR,
    THIS_YEAR,
    league,
    plain_auto,  # noqa: F401
    planned,
    says,
    steady_years,
    weekly,
)
from wording import season

from report.findings.changes import find_changes
from report.findings.check import summarise_backtests
from report.findings.overview import find_course
from report.findings.ranking import rank


def changes_in(seasons, **flags):
    of = league(seasons, **flags)
    return find_changes(seasons[-1], rank(of, seasons[-1].current()), decimals=3)


def names(moves):
    return [move.now.name for move in moves]


def context(seasons, stem, **flags):
    return planned(league(seasons, **flags))[stem].contents().context


def test_since_the_previous_period():
    (week,) = changes_in([THIS_YEAR])
    assert (week.since, names(week.rises)[0], names(week.falls)[0]) == ("week 3", "P6", "P7")
    riser = week.rises[0]
    assert riser.now.successes - riser.before.successes == 22
    assert riser.before.estimate == pytest.approx((40 + 50 * 366 / 600) / 125)
    assert riser.now.estimate == pytest.approx((62 + 50 * 486 / 800) / 150)
    assert (riser.before.rank, riser.now.rank) == (7, 4)


def test_one_who_sat_out_the_latest_period_did_not_move():
    (week,) = changes_in([weekly([([5] * 4, [10] * 4)] * 3 + [([10, 10, 0, 0], [10, 10, 1, 0])])])
    assert week.now.fit.estimate[3] > week.before.fit.estimate[3] + 0.02
    assert "P3" not in names(week.rises)


def test_since_last_season_matches_people_and_skips_newcomers_and_short_records():
    before = season([50, 50, 50, 0, 50], [100, 100, 100, 20, 100], name="1", time=1.0)
    ids = np.array(["P4", "P3", "P1", "P0", "new"], dtype=object)
    counts = np.array([[70.0, 99, 20, 45, 90], [100] * 5])
    now = type(before)("2", ids, ids, *counts, time=2.0)
    (year,) = changes_in([before, now], history="off")
    assert (year.since, names(year.rises), names(year.falls)) == ("1", ["P4", "P0"], ["P1"])
    assert np.isnan(year.change[4])


def test_neither_a_short_record_nor_a_sliver_of_a_move_is_news():
    before = season([5000, 5000, 5000, 5001], 10_000, name="1", time=1.0)
    now = season([5001, 5300, 4700, 36], [10_001, 10_000, 10_000, 40], name="2", time=2.0)
    (year,) = changes_in([before, now], history="off")
    assert (names(year.rises), names(year.falls)) == (["P1"], ["P2"])


def test_nobody_is_named_on_a_tiny_record():
    """P4 to P7 are ranked in a group of their own, and their past sets them far apart."""
    groups = np.array(["batters"] * 4 + ["pitchers"] * 4, dtype=object)
    before = season([49, 50, 50, 51, 95, 5, 50, 50], 100, name="1", time=1.0, groups=groups)
    made, tried = [56, 50, 50, 44, 0, 2, 1, 1], [100] * 4 + [2] * 4
    now = season(made, tried, name="2", time=2.0, groups=groups)
    found = context([before, now], "2")
    assert found["headline"].standouts.count == 2 and found["headline"].standouts.named == []
    (year,) = found["changes"]
    assert (names(year.rises), names(year.falls)) == (["P0"], ["P3"])
    assert "both times and not on a tiny record, the estimate" in says([before, now], stem="2")


def test_no_leader_is_named_on_tiny_records(monkeypatch):
    monkeypatch.setattr("report.findings.ranking._FEW_TRIALS", 41)
    years = [season([5, 20, 20, 35], 40, name=str(at), time=float(at)) for at in (1, 2)]
    assert context(years, "2")["headline"].first_place.leader is None
    overview = context(years, "overview")["overview"]
    assert overview.careers[0].clear_seasons == 2 and overview.best_career is None


def test_a_season_with_no_rank_is_not_counted_as_clearly_ahead():
    short = season([50, 50, 50, 38], [100, 100, 100, 40], name="1", time=1.0)
    full = [season([50, 50, 50, 95], 100, name=str(at), time=float(at)) for at in (2, 3)]
    for bar, clear_seasons in [(50, 2), (30, 3)]:
        best = context([short, *full], "overview", qualify=bar)["overview"].careers[0]
        assert (best.name, best.clear_seasons) == ("P3", clear_seasons)


def test_the_overview_says_how_far_the_latest_season_runs():
    assert "The latest runs through week 4." in says([LAST_YEAR, THIS_YEAR], stem="overview")
    whole = season([60, 80, 66, 60], 100, name="2024", time=2024.0)
    assert "The latest runs" not in says([LAST_YEAR, whole], stem="overview")


def test_groups_in_no_order_have_no_changes():
    assert changes_in([season([1, 2, 3, 4], 9, name=name) for name in ("east", "west")]) == []


@pytest.mark.parametrize(
    ("better", "front", "raw", "held_out"),
    [("higher", ["P0", "P1"], 0.85, 0.7), ("lower", ["P7", "P5"], 0.43, 0.4)],
)
def test_the_check_follows_those_who_led_at_half_way(better, front, raw, held_out):
    found = context(THIS_YEAR, "2024", better=better)["early_leaders"]
    assert [player.name for player in found.players] == front
    assert (found.raw, found.held_out) == pytest.approx((raw, held_out))
    assert found.estimate == pytest.approx((raw + 246 / 400) / 2)


def test_the_check_scores_auto_with_and_without_history():
    found = context([LAST_YEAR, THIS_YEAR], "2024")
    first, second = THIS_YEAR.successes, THIS_YEAR.test_rate
    alone = np.sum(((first + 30.75) / 100 - second) ** 2)
    remembering = np.sum(((first + LAST_YEAR.successes / 2 + 30.75) / 150 - second) ** 2)
    scores = found["check"].scoring.scores
    assert (scores["auto-no-history"].sse, scores["auto"].sse) == pytest.approx(
        (alone, remembering)
    )


def backtest_of(*errors, raw=1000):
    def score(mse):
        return SimpleNamespace(players=5, trials=100, weighted_mse=mse)

    target = SimpleNamespace(name="x")
    pairs = ({"auto": score(a), "marcel": score(b), "mle": score(raw)} for a, b in errors)
    backtests = [SimpleNamespace(target=target, scores=each) for each in pairs]
    return summarise_backtests(backtests, "auto")


def test_the_backtest_against_marcel():
    backtest = backtest_of((0.0004, 0.0009), (0.0012, 0.0011))
    assert (backtest.total.relative_error, backtest.wins) == (pytest.approx(0.8), 1)
    first = backtest.seasons[0]
    assert (first.typical_miss, first.marcel_typical_miss) == pytest.approx((0.02, 0.03))
    assert (backtest_of((2, 2)).wins, backtest_of((0, 0)).total.relative_error) == (0, 1)
    assert backtest_of() is None


def test_the_backtest_is_against_the_raw_rates_if_they_beat_marcel():
    backtest = backtest_of(*[(3, 6)] * 6, raw=2)
    assert (backtest.total.relative_error, backtest.total.relative_to_marcel) == (1.5, 0.5)
    assert (backtest.total.baseline, backtest.wins) == ("raw", 0)


@pytest.mark.parametrize(
    ("errors", "consistent"),
    [
        ([(1, 2)] * 6, True),
        ([(1, 2)] * 5, False),
        ([(1, 2)] * 8 + [(2, 1)] * 2, False),
        ([(2, 1)] * 9 + [(1, 2)], True),
        ([(2, 1)] * 9 + [(1, 99)], False),
    ],
)
def test_a_backtest_is_consistent_only_if_a_coin_would_rarely_give_it(errors, consistent):
    assert backtest_of(*errors).is_consistent == consistent


def test_a_projection_is_tested_on_the_last_ten_seasons_up_to_its_own():
    found = context(steady_years(14), "projection-after-2012", shown=["2012"], next=True)
    assert found["target"] == "2013"
    assert [each.name for each in found["backtest"].seasons] == [str(y) for y in range(2003, 2013)]


@pytest.mark.parametrize(("better", "order", "sign"), [("higher", "32", 1), ("lower", "01", -1)])
def test_careers_add_up_each_seasons_edge(better, order, sign):
    careers = context(steady_years(3), "overview", history="off", better=better)["overview"].careers
    assert [each.name for each in careers] == [f"P{at}" for at in order]
    # 80 of 100 has the estimate 105 / 150, which is 0.2 above the average.
    assert (careers[0].gap, careers[0].trials) == (pytest.approx(0.2 * sign), 300)
    assert [(each.seasons, each.firsts) for each in careers] == [(3, 3), (3, 0)]


def test_one_season_is_no_career():
    first, second = steady_years(2)
    second = season([20, 40, 60, 80, 100], 100, name=second.name, time=second.time)
    careers = context([first, second], "overview")["overview"].careers
    assert [each.name for each in careers] == ["P3", "P2"]


def test_a_large_record_does_not_make_a_career_better():
    made, trials = [60_000, 8_000, 4_000, 38_000], [100_000, 10_000, 10_000, 100_000]
    years = [season(made, trials, name=str(year), time=year) for year in (1, 2)]
    assert context(years, "overview", qualify=1)["overview"].best_career.name == "P1"


def test_a_long_overview_lists_the_latest_seasons_and_links_the_rest():
    found = context(steady_years(41), "overview", history="off")
    overview = found["overview"]
    assert [each.name for each in overview.unlisted] == [str(year) for year in range(2000, 2017)]
    assert (overview.listed[0].name, len(overview.listed)) == ("2017", 24)
    assert found["course"].first.season == "2000"


def test_an_overview_lists_every_season_that_fits_on_a_page():
    overview = context(steady_years(25), "overview", history="off")["overview"]
    assert (len(overview.listed), overview.unlisted) == (25, [])


def test_three_misses_in_a_long_season_are_no_news():
    usual, latest = ([100, 110, 90, 105, 95], [400] * 5), ([0, 1, 1, 1, 1], [3, 4, 4, 4, 4])
    (week,) = changes_in([weekly([usual, usual, latest])])
    assert week.change[0] < 0 and week.rises == week.falls == []


def test_since_leaves_out_the_previous_season():
    assert [each.since for each in changes_in([LAST_YEAR, THIS_YEAR])] == ["week 3", "2023"]
    assert [each.since for each in changes_in([LAST_YEAR, THIS_YEAR], since="3")] == ["week 3"]


def test_a_sliver_of_squared_error_is_a_draw():
    found = context(season([4e6, 5e6, 6e6, 7e6], 1e7, [0.45, 0.5, 0.6, 0.65]), "report")["check"]
    assert found.estimate.relative_error < 1 and found.estimate.is_draw


def test_pooled_losses_and_wins():
    own, level = [0.2, 0.4, 0.6, 0.9], [0.5, 0.5, 0.5, 0.6]
    halves = [
        season([20, 40, 60, 80], 100, r, n) for n, r in zip("abc", (own, level, level), strict=True)
    ]
    found = context(halves, "overview")
    assert (found["check"].seasons, found["check"].average_wins) == (3, 2)
    pooled = found["overview"].pooled_error("mean")
    assert pooled == pytest.approx((0.27 + 0.01 + 0.01) / (0.01 + 0.15 + 0.15))


@pytest.mark.parametrize(
    ("made", "lowest", "highest"),
    [([50, 20, 80, 40], "1", "2"), ([20, 19.999, 30], None, None), ([20, 30, 20], None, "1")],
)
def test_an_extreme_average_is_news_only_if_it_prints_beyond_both_ends(made, lowest, highest):
    years = [season([1000 * n] * 4, 1e5, name=f"{y}", time=y) for y, n in enumerate(made)]
    course = find_course(context(years, "overview")["overview"], decimals=3)
    assert [end and end.season for end in (course.lowest, course.highest)] == [lowest, highest]


def test_the_overview_has_a_file_of_its_players_and_none_of_no_losses():
    tables = planned(league(steady_years(2)))["overview"].contents().tables
    assert "csv" not in tables
    assert tables["players.csv"]["name"].tolist() == ["P0", "P1", "P2", "P3"] * 2
