"""`evaluate` and `predict`."""

import json
import random
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import BOTH_HALVES, FIELD_GOALS, PUTTS, real_files, run, season_rows, write_csv

import estimators

LAB = ",".join(estimators.LAB)
FOR_PROPORTIONS = [name for name in estimators.METHODS if name != "reml"]


@pytest.mark.parametrize("formulas", ["typeset", "handout"])
def test_putts_with_the_test_file_shuffled(shrinkage, formulas):
    train, test = real_files("putts")
    header, *lines = test.read_text().splitlines()
    random.Random(0).shuffle(lines)
    Path("test.csv").write_text("\n".join([header, *lines]))
    options = "--formulas", formulas, "--estimator", LAB, "--format", "csv"
    for row in shrinkage("evaluate", train, "--test", "test.csv", *options).rows:
        expected = PUTTS[row["estimator"]][formulas == "handout"]
        assert float(row["sse"]) == pytest.approx(expected, abs=1e-7)
        assert float(row["mse"]) == pytest.approx(expected / 197, abs=1e-9)


def test_golfer_1810(shrinkage):
    real_files("putts")
    rows = shrinkage("predict", "--dataset", "putts", "--estimator", LAB, "--format", "csv").rows
    found = {row["estimator"]: float(row["estimate"]) for row in rows if row["player"] == "1810"}
    assert found == pytest.approx({method: PUTTS[method][2] for method in PUTTS}, abs=1e-7)


@pytest.mark.parametrize("year", FIELD_GOALS)
def test_field_goals(shrinkage, year):
    real_files("field-goals")
    fitted, scored, losses = FIELD_GOALS[year]
    options = "--dataset", "field-goals", "--season", year, "--split", 9, "--format", "csv"
    rows = shrinkage("evaluate", *options, "--estimator", LAB).rows
    assert [float(row["sse"]) for row in rows] == pytest.approx(losses, abs=1e-6)
    assert (len(shrinkage("predict", *options).rows), int(rows[0]["players"])) == (fitted, scored)


def test_brown(shrinkage):
    real_files("brown-2005")
    options = "--dataset", "brown-2005", "--min-trials", 11, "--covariate", "Pitcher?"
    found = json.loads(shrinkage("evaluate", *options, "--format", "json").out)
    rows = {row["estimator"]: row for row in found}
    assert list(rows) == list(FOR_PROPORTIONS)
    assert rows["james-stein"]["tse_star"] == pytest.approx(0.535, abs=0.001)
    assert rows["auto"]["players"] == 499
    assert rows["auto"]["tse_r_star"] <= 0.21


@pytest.mark.parametrize("dataset", ["brown-2005", "field-goals"])
def test_no_criterion_is_negative_and_each_verdict_follows_its_p(shrinkage, dataset):
    real_files(dataset)
    options = "--estimator", "mle,mean,eb1,eb2,sure", "--format", "json"
    done = shrinkage("evaluate", "--dataset", dataset, *options)
    table = pd.DataFrame(json.loads(done.out))
    criteria = table.filter(like="_star").astype(float)
    assert not (criteria < 0).any(axis=None)
    assert criteria.tse_star.isna().any() and "--min-trials 11" in done.err
    assert (table.verdict == "worse").tolist() == (table.p_adjusted < 0.05).tolist()


def test_no_estimator_sees_the_held_out_half(shrinkage):
    rows = season_rows(estimators.simulate_season(40))
    changed = [[*row[:3], at, 2 * at] for at, row in enumerate(rows)]
    outputs = []
    for each in (rows, changed):
        write_csv("data.csv", BOTH_HALVES, each)
        options = "data.csv", "--estimator", ",".join(FOR_PROPORTIONS), "--format", "csv"
        outputs.append([shrinkage(command, *options).rows for command in ("predict", "evaluate")])
    assert len(outputs[0][0]) == 40 * len(FOR_PROPORTIONS)
    assert outputs[0][0] == outputs[1][0]
    assert outputs[0][1] != outputs[1][1]


def test_full_precision_and_names_as_text(shrinkage):
    names = ["=1+1", "@x", "\x1b[31mred", "松山"]
    write_csv("data.csv", "player,made,n", [[name, at, 7] for at, name in enumerate(names)])
    expected = estimators.fit(range(4), [7] * 4).estimate.tolist()
    rows = shrinkage("predict", "data.csv", "--format", "csv").rows
    assert [float(row["estimate"]) for row in rows] == expected
    assert [row["player"] for row in rows] == ["'=1+1", "'@x", *names[2:]]
    found = json.loads(shrinkage("predict", "data.csv", "--format", "json").out)
    assert [(row["player"], row["estimate"]) for row in found] == list(
        zip(names, expected, strict=True)
    )
    assert "\x1b" not in shrinkage("predict", "data.csv").out


def test_one_refusal_does_not_stop_the_others(shrinkage):
    write_csv("data.csv", BOTH_HALVES, season_rows(estimators.simulate_season(3)))
    done = shrinkage("evaluate", "data.csv", "--format", "csv")
    assert len(done.rows) == len(FOR_PROPORTIONS) - 2
    assert "harmonic is left out: too few players" in done.err
    assert shrinkage("predict", "data.csv", "--estimator", "harmonic").status == 1


def test_estimators_with_equal_losses_are_all_best(shrinkage):
    # With no talent variance, eb1 is the mean.
    rows = [[f"p{made}", made, 100, 50, 100] for made in (48, 50, 51, 52)]
    write_csv("data.csv", BOTH_HALVES, rows)
    found = shrinkage("evaluate", "data.csv", "--estimator", "mean,eb1,mle", "--format", "csv").rows
    assert [(row["rank"], row["verdict"]) for row in found[:2]] == [("1", "best")] * 2


def test_evaluate_needs_a_second_half(shrinkage):
    write_csv("data.csv", "player,made,n", [["a", 1, 2], ["b", 1, 3]])
    done = shrinkage("evaluate", "data.csv")
    assert (done.status, "no second half" in done.err) == (1, True)


def test_a_misspelt_estimator(shrinkage):
    assert "Did you mean 'james-stein'" in shrinkage("predict", "--estimator", "james_stein").err


def test_help_loads_no_science(tmp_path):
    done = run([sys.executable, "-X", "importtime", "-m", "report", "--help"], tmp_path)
    assert "evaluate" in done.out
    assert [name for name in ("matplotlib", "statsmodels", "numpy") if name in done.err] == []


@pytest.mark.parametrize("options", [[], ["--next"]])
def test_the_terminal_waits_for_no_column_that_it_leaves_out(shrinkage, monkeypatch, options):
    monkeypatch.delattr("report.fitting.league_table.rank_intervals")
    monkeypatch.delattr("report.fitting.league_table.funnel_zones")
    assert "estimate" in shrinkage("predict", "--dataset", "simulated-seasons", *options).out


def test_a_fault_that_stops_several_seasons_is_printed_once(shrinkage):
    rows = [f"{name},{year},1,5" for year in range(2019, 2022) for name in "ABCD"]
    rows[0], rows[4] = "A,2019,x,5", "A,2020,y,5"
    Path("data.csv").write_text("\n".join(["player,season,made,attempts", *rows]))
    done = shrinkage("predict", "data.csv")
    assert (done.status, done.err.count("not a number")) == (1, 1)
    assert "Error: Seasons 2019 and 2020: data.csv, line 2" in done.err
