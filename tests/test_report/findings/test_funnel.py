"""When the funnel has something to say, and which records are far from their estimates."""

from dataclasses import replace

import numpy as np
import pytest
from analyst_seasons import league, names, plain_auto, ranking_of  # noqa: F401
from scipy import stats
from wording import season

from estimators.counts import Attempts
from report.findings.funnel import find_luck, find_outliers
from report.findings.ranking import rank


def ordinary(players):
    """The successes in 100 tosses of a coin, at evenly spaced quantiles short of the extremes."""
    return stats.binom.ppf(np.linspace(0.03, 0.97, players), 100, 0.5).tolist()


def test_two_outliers_among_850_are_what_chance_gives(monkeypatch):
    monkeypatch.undo()
    ranking = ranking_of(season([*ordinary(848), 68, 32], 100))
    assert np.count_nonzero(ranking.league.funnel(ranking.fit).beyond(0.998)) == 2
    assert find_outliers(ranking) is None


def test_one_who_is_very_far_out_is_enough(monkeypatch):
    monkeypatch.undo()
    found = find_outliers(ranking_of(season([*ordinary(848), 68, 15], 100)))
    assert (found.are_too_many, found.furthest.name) == (False, "P849")
    assert (names(found.named_above), names(found.named_below)) == (["P848"], ["P849"])


def test_many_outliers_are_all_kept_for_a_table_from_the_furthest_out(monkeypatch):
    monkeypatch.undo()
    found = find_outliers(ranking_of(season([*ordinary(300), *range(80, 86)], 100)))
    assert found.are_too_many and not found.are_named
    assert found.above.tolist() == list(range(305, 299, -1))


@pytest.mark.slow
def test_the_funnel_seldom_speaks_where_nobody_differs(monkeypatch):
    monkeypatch.undo()
    random = np.random.default_rng(0)
    trials = random.integers(20, 400, 300)
    leagues = (season(random.binomial(trials, 0.3), trials) for _ in range(40))
    # At 5% each, six or more of forty would come up 1.4% of the time.
    assert sum(find_outliers(ranking_of(each)) is not None for each in leagues) < 6


def test_hard_attempts_make_neither_an_outlier_nor_bad_luck(monkeypatch):
    monkeypatch.undo()
    random = np.random.default_rng(0)
    player = np.repeat(np.arange(150), 200)
    usual = np.where(np.arange(150) < 5, 28, 8)
    distance = np.clip(random.normal(usual[player], 4), 0, 30).round()
    made = random.binomial(1, 0.7 - 0.014 * distance).astype(float)
    data = season(np.bincount(player, made), 200)
    assert set(find_outliers(ranking_of(data)).below) >= {0, 1, 2, 3, 4}
    data = replace(data, attempts=Attempts(player, made, {"distance": distance}))
    ranking = ranking_of(data, difficulty="distance")
    assert (find_outliers(ranking), find_luck(ranking)) == (None, None)


def test_luck_allows_for_how_many_players_there_are():
    # 18 of 20 has an estimate of 43/70, and 2 of 20 of 27/70.
    alone = 2 * stats.binom.sf(17, 20, 43 / 70)
    assert 1 - (1 - alone) ** 4 < 0.05 < 1 - (1 - alone) ** 6
    assert find_luck(ranking_of(season([2, 10, 10, 18], 20))).shown.tolist() == [3, 0]
    assert find_luck(ranking_of(season([2, 10, 10, 10, 10, 18], 20))) is None


def test_the_least_likely_record_comes_first():
    assert find_luck(ranking_of(season([19, 20, 1, 0], 20))).shown.tolist() == [1, 0, 3, 2]


def test_equal_rates_can_be_ranked_by_earlier_seasons_but_are_still_no_luck():
    past = season([9000, 5000, 5000, 1000], 10_000, name="1", time=1.0)
    now = season([50] * 4, 100, name="2", time=2.0)
    ranking = rank(league([past, now]), now)
    assert not ranking.all_equal and find_luck(ranking) is None
