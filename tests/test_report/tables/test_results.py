import pytest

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
