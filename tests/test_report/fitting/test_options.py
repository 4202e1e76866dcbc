"""The options that choose a model reach every command, or are refused."""

import json

import numpy as np
import pandas as pd
import pytest

import estimators
from report.errors import UserError
from report.fitting import League
from report.reading import read_input
from report.settings.load import load_settings
from report.tables import results

RNG = np.random.default_rng(0)
SIZE = np.arange(20, 420, 20)
UNITS = pd.DataFrame({"unit": [f"U{n}x" for n in range(20)], "m": SIZE, "s": SIZE**-0.5})
UNITS["k"] = RNG.binomial(SIZE, RNG.normal(0.15 + SIZE / 4000, 0.03))
UNITS["y"] = RNG.normal(0, 0.3, 20)
PROPORTION = ["player=unit", "successes=k", "trials=m"]
RATE = ["player=unit", "events=k", "exposure=m"]
RATIO = ["player=unit", "events=k", "expected=m"]
MEAN = ["player=unit", "total=k", "trials=m"]
EFFECT = ["player=unit", "value=y", "se=s"]


@pytest.fixture(autouse=True)
def data(empty_folder):
    UNITS.to_csv("units.csv", index=False)


@pytest.fixture
def run(shrinkage):
    def run(command, columns, *options):
        flags = [word for column in columns for word in ("--column", column)]
        return shrinkage(command, "units.csv", *flags, *options)

    return run


def league_of(columns, **flags):
    settings = load_settings({"data": "units.csv", "column": columns, **flags})
    return League(read_input(settings), settings)


@pytest.mark.parametrize(
    ("columns", "flags", "arguments"),
    [
        (PROPORTION, "--size-trend on", {"size_trend": "on"}),
        (PROPORTION, "--size-trend off --level 0.8", {"size_trend": "off", "level": 0.8}),
        (RATE, "--dispersion 3", {"family": "poisson", "dispersion": 3}),
        (RATE, "--dispersion 3 --estimator eb-ml", {"family": "poisson", "dispersion": 3}),
        (RATIO, "", {"family": "poisson", "dispersion": 1}),
        (MEAN, "--dispersion 1 --estimator reml", {"family": "normal", "dispersion": 1}),
    ],
)
def test_predict_agrees_with_python(run, columns, flags, arguments):
    done = run("predict", columns, *flags.split(), "--format", "json")
    table = pd.DataFrame(json.loads(done.out))
    fit = estimators.fit("k", "m", table.estimator[0], data=UNITS, **arguments)
    assert table.lower.tolist() == pytest.approx(fit.interval[0])
    assert fit.dispersion == pytest.approx(arguments.get("dispersion", 1))
    assert not fit.counts.has_standard_errors


def test_predict_prints_the_pooled_effect_and_says_who_is_not_ranked(run):
    fit = estimators.fit("y", se="s", data=UNITS, method="reml")
    notes = run("predict", EFFECT, "--estimator", "reml").err
    assert f"the pooled effect is {fit.average:.4g} (95%" in notes and "no rank" not in notes
    assert "below 100 " in run("predict", PROPORTION, "--qualify", 100).err


def test_compare_states_its_level(run):
    assert "(80% interval" in run("compare", PROPORTION, "U1x", "U2x", "--level", 0.8).out


@pytest.mark.parametrize(
    ("columns", "flags", "message"),
    [
        (PROPORTION, "--estimator eb1 --size-trend off", "use it: 'auto'"),
        (PROPORTION, "--estimator eb1 --dispersion 2", "use it: 'auto'"),
        (PROPORTION, "--estimator mle --level 0.9", "gives intervals"),
        (PROPORTION, "--level 95", "between 0 and 1"),
        (EFFECT, "--dispersion 2", "standard errors already give"),
    ],
)
def test_an_option_without_effect_is_refused(run, columns, flags, message):
    done = run("predict", columns, *flags.split())
    assert (done.status, done.out) == (1, "") and message in done.err


def test_a_report_rests_on_the_estimator_named():
    league = league_of(EFFECT, estimator="REML")
    (season,) = league.read.seasons
    fit = league.fit(season, league.estimator)
    table = results.player_table(season, {"reml": fit}, league)
    expected = estimators.fit("y", se="s", data=UNITS, method="reml")
    assert table.estimate.tolist() == pytest.approx(expected.estimate)
    assert table.reml_lower.tolist() == pytest.approx(expected.interval[0])
    assert league.without_size_trend(season) is None


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"estimator": "mle"}, "gives intervals for this data: 'eb1'"),
        ({"estimator": "reml"}, "gives intervals for this data"),
        ({"estimator": "eb1,eb2"}, "Add others with --also"),
        ({"estimator": "eb1", "covariate": "y"}, "--covariate has no effect"),
    ],
)
def test_a_report_refuses_an_estimator_that_cannot_carry_it(flags, message):
    with pytest.raises(UserError, match=message):
        league_of(PROPORTION, **flags)


def test_a_projects_list_of_estimators_for_evaluate_leaves_its_reports_on_auto(tmp_path):
    (tmp_path / "_quarto.yml").write_text("shrinkage:\n  estimator: [eb2, mle]\n")
    league = league_of(PROPORTION)
    assert (league.settings.estimator, league.estimator) == (["eb2", "mle"], "auto")


def test_the_fit_without_a_trend_is_that_of_size_trend_off():
    league = league_of(PROPORTION)
    (season,) = league.read.seasons
    expected = estimators.fit("k", "m", data=UNITS, size_trend="off").estimate
    assert league.without_size_trend(season).estimate == pytest.approx(expected)
    assert league.fit(season, "auto").estimate != pytest.approx(expected)


@pytest.mark.parametrize("better", ["higher", "lower", None])
def test_a_files_ages_reach_marcel_where_the_direction_is_known(run, better):
    years = [UNITS.assign(season=2020 + n, Age=np.arange(20, 40) + n) for n in range(3)]
    table = pd.concat(years, ignore_index=True)
    table.to_csv("units.csv", index=False)
    direction = ["--better", better] if better else []
    options = "--next", "--estimator", "marcel", "--format", "csv", *direction
    found = {
        row["player"]: float(row["estimate"]) for row in run("predict", PROPORTION, *options).rows
    }
    ages = {"age": "Age", "better": better} if better else {}
    fit = estimators.project("k", "m", "marcel", data=table, player="unit", season="season", **ages)
    assert found == pytest.approx(fit.tidy().estimate.to_dict())
    league = league_of(PROPORTION, better=better)
    assert league.marcel_uses_age(league.latest()) == bool(better)


def test_predict_calls_means_with_no_measure_of_their_noise_rough(run):
    means = ["player=unit", "value=y", "trials=m"]
    assert "The estimates are rough" in run("predict", means).err
    assert "rough" not in run("predict", [*means, "sd=s"]).err
    assert "rough" not in run("predict", means, "--dispersion", "1").err
    assert "rough" not in run("predict", PROPORTION).err
