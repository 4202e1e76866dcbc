from io import StringIO

import pandas as pd
import pytest
from support import write_csv

from report.fitting import League
from report.reading import read_input
from report.settings.load import load_settings
from report.tables import results


def test_a_reports_table_says_what_predict_says():
    flags = {"dataset": "simulated-attempts", "difficulty": "distance", "attempts": 10}
    settings = load_settings({**flags, "team": "Alder"})
    league = League(read_input(settings), settings)
    season = league.latest().current()
    fit = league.fit(season, "auto")
    wide = results.player_table(season, {"auto": fit}, league).iloc[league.shown(season)]
    long = results.prediction_table(league, season, [fit]).to_dict("list")
    assert (long.pop("estimator"), long["team"]) == (["auto"], ["Alder"])
    assert long["next_mean"] == pytest.approx([10 * long["estimate"][0]])
    assert wide.pop("auto").tolist() == long["estimate"]
    assert wide.rename(columns=lambda name: name.removeprefix("auto_")).to_dict("list") == long


@pytest.mark.parametrize("output", ["csv", "json"])
def test_the_exported_rank_is_among_the_qualified_and_the_funnel_is_in_words(shrinkage, output):
    ordinary = [[f"p{n}x", 190 + n, 1000] for n in range(20)]
    rows = [["star", 400, 1000], ["cameo", 3, 3], ["weak", 60, 1000], *ordinary]
    write_csv("data.csv", "player,made,attempts", rows)
    options = "--estimator", "beta-binomial", "--format", output
    text = StringIO(shrinkage("predict", "data.csv", *options).out)
    table = (pd.read_csv if output == "csv" else pd.read_json)(text).set_index("player")
    players = ["star", "p19x", "weak"]
    assert table.loc[players, "rank"].tolist() == [1, 2, 22]
    assert table.loc[players, "overall_rank"].tolist() == [1, 3, 23]
    assert pd.isna(table.loc["cameo", "rank"]) and table.loc["cameo", "overall_rank"] == 2
    assert table.loc[players, "funnel"].tolist() == ["above 99.8", "inside", "below 99.8"]


def test_a_projection_has_no_funnel(shrinkage):
    options = "--dataset", "simulated-seasons", "--next", "--format", "csv"
    assert "funnel" not in shrinkage("predict", *options).rows[0]


def test_a_latecomer_is_left_out_only_of_the_first_halfs_fit():
    rows = [[f"p{n}x", week, n, 10] for n in range(6) for week in (1, 2) if n or week == 2]
    write_csv("data.csv", "player,week,made,attempts", rows)
    read = read_input(load_settings({"data": "data.csv"}))
    table = results.omission_table(read.seasons[0], read.words, 1)
    assert table.iloc[:, :2].to_numpy().tolist() == [["first-half fit", "p0x"]]
