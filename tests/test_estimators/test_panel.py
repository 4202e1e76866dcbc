"""Rows added up to players' seasons, and seasons placed in time."""

import datetime

import numpy as np
import pandas as pd
import pytest

from estimators import panel
from estimators.counts import Covariate

ROWS = pd.DataFrame(
    [
        ("b", 3, 10, "guard", 20),
        ("a", 1, 2, "guard", 30),
        ("bench", 0, 0, "coach", 99),
        ("a", 6, 6, "centre", 34),
        ("b", 0, 0, "centre", 50),
    ],
    columns=["player", "successes", "trials", "group", "age"],
)


@pytest.mark.parametrize("rows", [ROWS, ROWS[::-1], ROWS.astype({"player": "category"})])
def test_rows_add_up_in_any_order(rows):
    totals = panel.add_up(rows)
    assert totals.loc["a"].tolist() == [7, 8, 2 * (3 / 8) ** 2 + 6 * (1 / 8) ** 2, 2, "centre"]
    assert totals.loc["b"].tolist() == [3, 10, 0, 1, "guard"]
    assert totals.index.tolist() == ["a", "b"]
    means = panel.average_covariates(rows, rows[["age", "group"]])
    assert list(means) == [
        Covariate("age"),
        Covariate("group", "centre"),
        Covariate("group", "guard"),
    ]
    assert means.to_numpy().tolist() == [[33, 0.75, 0.25], [20, 0, 1]]
    assert means.index.equals(totals.index)


def test_scatter_is_the_sum_of_squares_even_far_from_zero():
    rng = np.random.default_rng(0)
    noise = pd.Series(rng.normal(size=300))
    rows = pd.DataFrame({"player": rng.integers(0, 7, 300), "successes": 1e9 + noise, "trials": 1})
    totals = panel.add_up(rows)
    assert (totals.scatter / (totals.rows - 1)).tolist() == pytest.approx(
        noise.groupby(rows.player).var().tolist()
    )


YEARS = [2021, 2018, 2019, 2018]


@pytest.mark.parametrize(
    "seasons",
    [
        YEARS,
        pd.Categorical(YEARS),
        pd.Categorical(YEARS, ordered=True),
        pd.PeriodIndex(list(map(str, YEARS)), freq="Y"),
        [datetime.date(year, 4, 1) for year in YEARS],
        pd.Series([datetime.date(year, 4, 1) for year in YEARS], dtype="date32[pyarrow]"),
        pd.to_datetime(["2022-01-09", "2018-12-30", "2019-12-29", "2018-12-30"], utc=True),
        pd.to_datetime(["2021-04-01", "2021-01-01", "2021-02-01", "2021-01-01"]),
        pd.PeriodIndex(["2021Q4", "2021Q1", "2021Q2", "2021Q1"], freq="Q"),
        pd.Categorical(list("dzbz"), list("zbcd"), ordered=True),
    ],
)
def test_seasons_keep_their_gaps(seasons):
    times = panel.season_times(seasons)
    assert (times - times.min()).tolist() == [3, 0, 1, 0]


def test_text_has_no_order_in_time():
    with pytest.raises(ValueError, match="must say which season is later"):
        panel.season_times(["spring", "autumn"])


def test_events_without_exposure_count_towards_the_players_total():
    rows = pd.DataFrame({"player": list("aab"), "successes": [3, 1, 2], "trials": [0, 8, 0]})
    assert panel.add_up(rows).to_dict("index") == {
        "a": {"successes": 4, "trials": 8, "scatter": 8 * (3 / 8) ** 2, "rows": 1}
    }


@pytest.mark.parametrize("size", [1, 2])
def test_as_few_rows_as_there_are_keys(size):
    rows = ROWS[:size]
    assert panel.add_up(rows).group.tolist() == ["guard"] * size
    assert panel.average_covariates(rows, rows[["group"]]).to_numpy().tolist() == [[1]] * size
