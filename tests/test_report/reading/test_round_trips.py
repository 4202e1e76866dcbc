"""A whole public database, and the product's own tables, are read with no option."""

from pathlib import Path

import numpy as np
import pytest
from support import lahman, write_csv

from report import kinds
from report.fitting import League
from report.reading import read_input
from report.settings import Settings
from report.tables.export import save_csv


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Batting", "BattingPost"])
def test_lahman_equals_a_groupby(files, name):
    table = lahman(name)
    table.to_csv("data.csv", index=False)
    sums = table.groupby(["yearID", "playerID"])[["H", "AB"]].sum()
    expected = {key: (made, tried) for key, made, tried in sums[sums.AB > 0].itertuples()}
    read = {
        (int(season.name), player): (made, tried)
        for season in files(None).read().seasons
        for player, made, tried in zip(season.players, season.successes, season.trials, strict=True)
    }
    assert len(read) > 8_000
    assert read == expected


PEOPLE = [("=a", "=Ivy"), ("007", "Li"), ("7", "Li"), ("x", "-Kit"), ("y", "Mo, Jr."), ("z", "Å")]
TRIED = np.random.default_rng(4).integers(20, 60, (2, len(PEOPLE)))
MADE = np.random.default_rng(5).binomial(TRIED, 0.4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "suffix", "weeks", "scored"),
    [
        ({}, "csv", 2, False),
        ({}, "backtest.csv", 1, True),
        ({"split": "1"}, "csv", 1, True),
        ({"split": "1", "kind": "coursework"}, "csv", 1, True),
        ({"team": ["A"]}, "csv", 2, False),
        ({"next": True}, "csv", 2, False),
    ],
    ids=["standings", "back-test", "halves", "coursework", "team", "projection"],
)
def test_a_reports_table_is_read_back(files, flags, suffix, weeks, scored):
    rows = [
        [2031, week + 1, *who, "A", MADE[week, at], TRIED[week, at]]
        for week in (0, 1)
        for at, who in enumerate(PEOPLE)
    ]
    write_csv("weeks.csv", "season,week,player_id,name,team,made,n", rows)
    settings = Settings.model_validate({"data": "weeks.csv", **flags})
    (report,) = kinds.first_reports(League(read_input(settings), settings))
    save_csv(report.contents().tables[suffix], Path("data.csv"))

    season = files(None).season()
    at = [list(season.players).index(player) for player, _ in PEOPLE]
    assert list(season.names[at]) == [name for _, name in PEOPLE]
    assert list(season.successes[at]) == list(MADE[:weeks].sum(0))
    assert list(season.trials[at]) == list(TRIED[:weeks].sum(0))
    assert bool(season.scored) == scored
    if scored:
        assert season.test_rate[at] == pytest.approx(MADE[1] / TRIED[1])
