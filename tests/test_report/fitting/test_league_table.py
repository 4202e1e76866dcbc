"""The league table: who qualifies, and the ranks."""

import numpy as np
import pandas as pd
import pytest
from support import real_files, write_csv

from report.fitting import League
from report.reading.season import Input, Season
from report.settings.load import load_settings


def table_of(successes, trials, method="auto", flags=None, **facts):
    names = np.array([f"P{at}" for at in range(len(trials))], object)
    season = Season(
        None, names, names, np.array(successes, float), np.array(trials, float), **facts
    )
    league = League(Input([season], {}, [], [season]), load_settings(flags or {}))
    return league.table(season, league.fit(season, method))


# Regulars who hardly differ, and stand-ins with 5 of 6, 7 of 8 and 3 of 3.
KICKERS = [17, 15, 19, 16, 18, 20, 14, 10, 5, 7, 3], [20, 19, 22, 20, 21, 23, 17, 12, 6, 8, 3]
RANKED = ["rank", "rank_lower", "rank_upper", "chance_best"]


@pytest.mark.parametrize("method", ["auto", "mle", "eb1"])
def test_a_stand_in_has_an_overall_rank_but_does_not_qualify(method):
    table = table_of(*KICKERS, method)
    assert table.qualified.tolist() == [True] * 8 + [False] * 3
    assert table["overall_rank"].notna().all()
    assert table[RANKED][8:].isna().all(axis=None)
    assert table["rank"][:8].tolist() == table["rank"][:8].rank(method="min").tolist()


def test_a_small_unit_qualifies_with_a_telling_record_and_a_tiny_one_does_not():
    counts = [20, 110, 45, 80, 30, 140, 60, 45, 1], [500] * 7 + [120, 3]
    assert table_of(*counts).qualified.tolist() == [True] * 8 + [False]
    assert table_of(*counts, flags={"qualify": 121}).qualified.tolist() == [True] * 7 + [False] * 2
    assert table_of(*counts, flags={"qualify": 3}).qualified.all()


def test_one_vast_record_does_not_disqualify_the_rest():
    assert table_of([2500, 5, 4, 6, 4], [5000, 10, 9, 11, 8]).qualified.all()


def test_nobody_may_qualify():
    assert table_of(*KICKERS, flags={"qualify": 99})[RANKED].isna().all(axis=None)


@pytest.mark.parametrize("rate", [0, 0.5, 1])
def test_where_nobody_differs_nobody_is_ranked_or_above_average(rate):
    trials = np.array([40, 900, 12, 200, 310])
    table = table_of(rate * trials, trials)
    assert table[["rank", "above_average", *RANKED]].isna().all(axis=None)


def test_equal_estimates_share_a_rank():
    counts = [3, 5, 3, 1], [10] * 4
    assert table_of(*counts, "mle")["rank"].tolist() == [2, 1, 2, 4]
    assert table_of(*counts, "mle", {"better": "lower"})["rank"].tolist() == [2, 4, 2, 1]


@pytest.mark.parametrize(("better", "best"), [("higher", 3), ("lower", 0)])
def test_ranks_intervals_and_chances_point_the_same_way(better, best):
    table = table_of([100, 300, 302, 500], [1000] * 4, flags={"better": better})
    assert table.loc[best, RANKED].tolist() == [1, 1, 1, pytest.approx(1)]
    assert table.loc[1, ["rank_lower", "rank_upper"]].tolist() == [2, 3]


def test_each_group_has_its_own_ranks_average_and_bar():
    rng = np.random.default_rng(0)
    groups = np.array(["batter", "pitcher"] * 20, object)
    trials = np.tile([500, 40], 20)
    successes = rng.binomial(trials, np.tile([0.27, 0.1], 20) + rng.normal(0, 0.02, 40))
    table = table_of(successes, trials, groups=groups)
    assert table.qualified.all()
    for name, group in table.groupby("group"):
        expected = group.estimate.round(12).rank(method="min", ascending=False)
        pd.testing.assert_series_equal(group["rank"], expected.astype("Int64"), check_names=False)
        assert group.chance_best.sum() == pytest.approx(1)
        assert group.rank_upper.max() <= 20
        assert group.average.to_numpy() == pytest.approx(
            0.27 if name == "batter" else 0.1, abs=0.02
        )
        assert 0.3 < group.above_average.mean() < 0.7


@pytest.mark.parametrize("history", ["on", "off"])
def test_the_stand_in_kickers_of_2021_are_not_ranked(shrinkage, history):
    real_files("field-goals")
    options = "--dataset", "field-goals", "--season", 2021, "--through", 10, "--history", history
    rows = shrinkage("predict", *options, "--format", "csv").rows
    assert len(rows) == 40
    assert all((row["qualified"] == "true") == (int(row["trials"]) > 8) for row in rows)


def test_earlier_seasons_neither_disqualify_a_record_nor_stand_in_for_one(shrinkage):
    rng, rates = np.random.default_rng(0), np.linspace(0.1, 0.5, 14)
    sizes = [3000] * 12 + [150, 3000]
    rows = [
        [year, f"P{at}x", rng.binomial(size, rates[at]), size]
        for year in range(2017, 2024)
        for at, size in enumerate(sizes if year < 2023 else [*sizes[:-1], 3])
    ]
    write_csv("data.csv", "season,player,made,attempts", rows)
    *_, small, veteran = shrinkage("predict", "data.csv", "--season", 2023, "--format", "csv").rows
    assert float(small["weight"]) < 0.5
    assert (small["qualified"], veteran["qualified"]) == ("true", "false")


def test_a_projection_ranks_the_records_that_the_season_ranks(shrinkage):
    rng = np.random.default_rng(0)
    # Talent differs widely, and none of it lasts.
    rows = [
        [year, f"P{at}x", rng.binomial(size, rng.uniform(0.1, 0.5)), size]
        for year in range(2019, 2024)
        for at, size in enumerate([3000] * 30 + [100] * 5 + [2] * 5)
    ]
    write_csv("data.csv", "season,player,made,attempts", rows)
    for flags in (["--season", 2023], ["--next"]):
        table = shrinkage("predict", "data.csv", *flags, "--format", "csv").rows
        assert sum(row["qualified"] == "true" for row in table) == 35


def test_every_effect_qualifies():
    assert table_of([10, -10, 5, 0.1], [100, 100, 100, 0.1], measure="effect").qualified.all()
