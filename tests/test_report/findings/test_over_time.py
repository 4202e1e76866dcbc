"""What changed, the held-out check, projections' records, and the overview."""

from types import SimpleNamespace

import numpy as np
import pytest
from analyst_seasons import (
    AGE,
    LAST_YEAR,
    THIS_YEAR,
    league,
    plain_auto,  # noqa: F401
    planned,
    steady_years,
    weekly,
)
from wording import season

from report.findings.changes import find_changes
from report.findings.check import track_record
from report.findings.ranking import rank


def changes_in(seasons, **flags):
    of = league(seasons, **flags)
    return find_changes(of, seasons[-1], rank(of, seasons[-1].current()))


def names(moves):
    return [move.now.name for move in moves]


def context(seasons, stem, **flags):
    return planned(league(seasons, **flags))[stem].contents().context


def test_since_the_previous_period():
    (week,) = changes_in([THIS_YEAR])
    assert (week.since, names(week.risers)[0], names(week.fallers)[0]) == ("week 3", "P6", "P7")
    riser = week.risers[0]
    assert (riser.new_successes, riser.new_trials) == (22, 25)
    assert riser.before.estimate == pytest.approx((40 + 50 * 366 / 600) / 125)
    assert riser.now.estimate == pytest.approx((62 + 50 * 486 / 800) / 150)
    assert (riser.before.rank, riser.now.rank) == (7, 4)


def test_one_who_sat_out_the_latest_period_did_not_move():
    (week,) = changes_in([weekly([([5] * 4, [10] * 4)] * 3 + [([10, 10, 0, 0], [10, 10, 1, 0])])])
    assert week.now.fit.estimate[3] > week.before.fit.estimate[3] + 0.02
    assert "P3" not in names(week.risers)


def test_since_last_season_matches_people_and_skips_newcomers_and_short_records():
    before = season([50, 50, 50, 0, 50], [100, 100, 100, 20, 100], name="1", time=1.0)
    ids = np.array(["P4", "P3", "P1", "P0", "new"], dtype=object)
    counts = np.array([[70.0, 99, 20, 45, 90], [100] * 5])
    now = type(before)("2", ids, ids, *counts, time=2.0)
    (year,) = changes_in([before, now], history="off")
    assert (year.since, names(year.risers), names(year.fallers)) == ("1", ["P4"], ["P1"])
    assert year.of(year.now.entries([4])[0]) is None


def test_neither_a_short_record_nor_a_sliver_of_a_move_is_news():
    before = season([5000, 5000, 5000, 5000], 10_000, name="1", time=1.0)
    now = season([5001, 5300, 4700, 36], [10_001, 10_000, 10_000, 40], name="2", time=2.0)
    (year,) = changes_in([before, now], history="off")
    assert (names(year.risers), names(year.fallers)) == (["P1"], ["P2"])


def test_a_sliver_of_squared_error_is_a_draw():
    data = season([4e6, 5e6, 6e6, 7e6], 1e7, [0.45, 0.5, 0.6, 0.65])
    found = context(data, "report")
    assert (found["scoring"].duel("auto", "mle").winner, found["check"].against_raw.winner) == (
        "auto",
        None,
    )


def test_a_rise_that_the_whole_league_shares_is_nobodys():
    before = season([40] * 5, 100, name="1", time=1.0)
    (year,) = changes_in(
        [before, season([44, 50, 50, 50, 56], 100, name="2", time=2.0)], history="off"
    )
    assert year.shared == pytest.approx(0.1)
    assert [(m.now.name, m.beyond) for m in year.risers + year.fallers] == [
        ("P4", pytest.approx(0.04)),
    ]


def test_one_who_stands_still_while_the_league_rises_has_not_fallen():
    before = season([4000] * 5, 10_000, name="1", time=1.0)
    now = season([3995, 5000, 5000, 5000, 5000], 10_000, name="2", time=2.0)
    (year,) = changes_in([before, now], history="off")
    assert year.now.fit.estimate[0] == pytest.approx(0.3995 + (0.4799 - 0.3995) * 50 / 10_050)
    assert year.shared > 0.08 and year.fallers == []


def test_nobody_rises_on_a_bad_period_that_the_league_lifted():
    level = [([50] * 9, [100] * 9)] * 3
    (week,) = changes_in([weekly([*level, ([0, 400, *[0] * 7], [1, 400, *[9] * 7])])])
    assert week.of(week.now.entries([0])[0]).beyond > 0
    assert week.now.fit.estimate[0] > 0.5
    assert names(week.risers) == ["P1"]


def test_groups_in_no_order_have_no_changes():
    assert changes_in([season([1, 2, 3, 4], 9, name=name) for name in ("east", "west")]) == []


@pytest.mark.parametrize(
    ("better", "front", "raw", "held_out", "closer"),
    [("higher", ["P0", "P1"], 0.85, 0.7, 2), ("lower", ["P7", "P5"], 0.43, 0.4, 0)],
)
def test_the_check_follows_those_who_led_at_half_way(better, front, raw, held_out, closer):
    check = context(THIS_YEAR, "2024", better=better)["check"]
    assert [player.name for player in check.front] == front
    assert check.front_mean("raw") == pytest.approx(raw)
    assert check.front_mean("held_out") == pytest.approx(held_out)
    assert check.front_mean("estimate") == pytest.approx((raw + 246 / 400) / 2)
    assert check.front_closer == closer


def test_the_check_scores_auto_with_and_without_history():
    assert context(THIS_YEAR, "2024")["check"].against_no_history is None
    found = context([LAST_YEAR, THIS_YEAR], "2024")
    first, second = THIS_YEAR.successes, THIS_YEAR.test_rate
    alone = np.sum(((first + 30.75) / 100 - second) ** 2)
    remembering = np.sum(((first + LAST_YEAR.successes / 2 + 30.75) / 150 - second) ** 2)
    scores = found["scoring"].scores
    assert (scores["auto-no-history"].sse, scores["auto"].sse) == pytest.approx(
        (alone, remembering)
    )
    assert found["check"].against_no_history.saving == pytest.approx(1 - alone / remembering)


def record_of(*errors):
    def score(mse):
        return SimpleNamespace(players=5, trials=100, weighted_mse=mse)

    target = SimpleNamespace(name="x")
    pairs = ({"auto": score(ours), "marcel": score(marcel)} for ours, marcel in errors)
    return track_record([SimpleNamespace(target=target, scores=each) for each in pairs])


def test_the_record_against_marcel():
    record = record_of((0.0004, 0.0009), (0.0012, 0.0011))
    assert (record.winner, record.margin) == ("auto", pytest.approx(0.2))
    assert (record.wins("auto"), record.wins("marcel")) == (1, 1)
    assert record.seasons[0].typical_misses == pytest.approx((0.02, 0.03))
    assert (record_of((3, 2)).winner, record_of((3, 2)).margin) == ("marcel", 0.5)
    assert record_of((2, 2)).winner is None
    assert record_of() is None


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
def test_a_record_is_consistent_only_if_a_coin_would_rarely_give_it(errors, consistent):
    assert record_of(*errors).consistent == consistent


def test_a_projection_is_tested_on_the_last_ten_seasons_up_to_its_own():
    found = context(steady_years(14), "projection-after-2012", shown=["2012"], next=True)
    assert found["target"] == "2013"
    assert [each.name for each in found["record"].seasons] == [str(y) for y in range(2003, 2013)]


def test_an_effects_extremes():
    seasons = steady_years(2, covariates=np.arange(4.0)[:, None], covariate_columns=AGE)
    (effect,) = context(seasons, "projection-after-2001", next=True, covariate="age")["effects"]
    assert (effect.highest, effect.lowest, effect.flat) == ((27, 0.006), (35, -0.012), False)


@pytest.mark.parametrize(("better", "order", "sign"), [("higher", "32", 1), ("lower", "01", -1)])
def test_careers_add_up_each_seasons_edge(better, order, sign):
    careers = context(steady_years(3), "overview", history="off", better=better)["overview"].careers
    assert [each.name for each in careers] == [f"P{at}" for at in order]
    # 80 of 100 is thirty successes above the average, three times.
    assert (careers[0].surplus, careers[0].trials) == (pytest.approx(90 * sign), 300)
    assert [(each.seasons, each.firsts) for each in careers] == [(3, 3), (3, 0)]


def test_one_season_is_no_career():
    first, second = steady_years(2)
    second = season([20, 40, 60, 80, 100], 100, name=second.name, time=second.time)
    careers = context([first, second], "overview")["overview"].careers
    assert [(each.name, each.surplus) for each in careers] == [("P3", 50), ("P2", 10)]


def test_pooled_losses_and_wins():
    own, level = [0.2, 0.4, 0.6, 0.9], [0.5, 0.5, 0.5, 0.6]
    halves = [
        season([20, 40, 60, 80], 100, r, n) for n, r in zip("abc", (own, level, level), strict=True)
    ]
    overview = context(halves, "overview")["overview"]
    assert (overview.wins("mle"), overview.wins("mean")) == (1, 2)
    assert overview.pooled["mean"] == pytest.approx((0.27 + 0.01 + 0.01) / (0.01 + 0.15 + 0.15))


def test_a_long_overview_lists_the_latest_seasons_and_links_the_rest():
    overview = context(steady_years(26), "overview", history="off")["overview"]
    assert [each.name for each in overview.unlisted] == ["2000", "2001"]
    assert (overview.listed[0].name, len(overview.listed)) == ("2002", 24)
