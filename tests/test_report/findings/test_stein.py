"""The James–Stein report, against published figures and sums done on paper."""

import re
from dataclasses import replace

import numpy as np
import pytest
from lab_seasons import SEASONS
from support import PUTTS, markdown_of, real_files, tidy_text
from wording import (
    check,
    filled,
    filled_from_files,
    league_from_files,
    league_of,
    matches_snapshot,
    placing,
    readable,
    says,
    season,
    source_of,
)

import report
from report import kinds
from report.errors import UserError
from report.findings import stein
from report.findings.stein import Stein

ON_THE_DATA = "stein-finding", "stein-scale", "stein-fit", "stein-table", "pull-table"


def effects(values, errors, later=None):
    weights = np.array(errors, float) ** -2
    return season(weights * values, weights, later, measure="effect")


# The weights are 1, 1, 1, 1/4 and 1/4, so Brown's centre is 7/3.5 = 2 and S² = 4 + 1 + 1 + 16 + 0.
FIVE = effects([0, 1, 3, 10, 2], [1, 1, 1, 2, 2], later=[1, 1, 2, 8, np.nan])
OTHER_DATA = {
    "effects": FIVE,
    "means": season(
        [40, 90, 66, 24, 150],
        [10, 20, 12, 8, 30],
        measure="mean",
        scatter=np.array([36.0, 76, 44, 28, 116]),
        rows=np.array([10.0, 20, 12, 8, 30]),
    ),
    "rates": season(
        [2, 19, 4, 30, 11, 0], [900, 2700, 1800, 2880, 2250, 450], measure="rate", per=90
    ),
    "alike": SEASONS["all-alike"],
    "untidy": SEASONS["untidy"],
}


def test_the_three_models_on_paper():
    found = Stein(FIVE)
    models = found.models
    assert (found.centre, found.fit.sum_of_squares) == pytest.approx((2, 22))
    # Σx² is 114 and the mean variance 2.2; Σx²/σ² is 36.
    factors = [1, 1 - 3 * 2.2 / 114, 1 - 3 / 36, 1 - 2 / 22]
    assert models["factor"].iloc[:4].tolist() == pytest.approx(factors)
    assert found.players["estimate"].tolist() == pytest.approx(
        2 + np.array([-2, -1, 1, 8, 0]) / 1.1
    )
    assert found.estimated_risk == pytest.approx(5 - 4 / 22)
    assert models.loc["mle", ["standardised", "loss"]].tolist() == pytest.approx([3, 6])
    assert found.closer == 3
    # The sample variance is 15.7.
    assert found.tau2 == pytest.approx(13.5)
    ends = models.loc["posterior", ["lowest_factor", "factor"]].tolist()
    assert ends == pytest.approx([13.5 / 17.5, 13.5 / 14.5])


@pytest.mark.parametrize("name", OTHER_DATA)
def test_the_estimates_are_those_of_the_named_estimator(name):
    (planned,) = kinds.first_reports(league_of(OTHER_DATA[name], kind="stein"))
    contents = planned.contents()
    printed = contents.context["stein"].players["estimate"]
    assert contents.tables["csv"]["james-stein"].tolist() == pytest.approx(printed.tolist())


@pytest.mark.parametrize("name", OTHER_DATA)
def test_snapshot(name):
    source = source_of(league_of(OTHER_DATA[name], kind="stein"), document=placing(ON_THE_DATA))
    matches_snapshot(f"stein/{name}", readable(source))


@pytest.mark.parametrize("name", SEASONS)
def test_any_season_reads_cleanly(name):
    source = source_of(league_of(SEASONS[name], kind="stein"), document=placing(ON_THE_DATA))
    prose = re.sub(r"\$+[^$]+\$+", "x", readable(source))
    assert not re.search(r"\b(nan|inf|None|1 players)\b| [,.] ", prose)


@pytest.mark.parametrize("kind", ["stein", "coursework"])
def test_efron_and_morris(kind):
    league = league_from_files(dataset="efron-morris", kind=kind)
    source = source_of(league, document=placing(ON_THE_DATA))
    text = tidy_text(readable(source))
    check(text, ["the factor is 0.209", "falls from 17.57 to 5.00"], ["1/4"])
    check(text, ["| Roberto Clemente | 0.400 | 0.290 |", "| Max Alvis | 0.156 | 0.239 |"])
    assert source.values["stein.factor"] == "0.209"


def test_the_files_have_the_james_stein_estimates_that_the_report_prints():
    results = report.load(dataset="efron-morris", kind="stein")
    players = results.table("players", every_column=True).set_index("player")
    assert players["james-stein"]["Roberto Clemente"] == pytest.approx(0.290, abs=5e-4)
    assert players["james-stein"].equals(players["estimate"])
    assert results.fits["james-stein"].parameters["factor"] == pytest.approx(0.209, abs=5e-4)


def test_both_halves_are_on_browns_scale(brown):
    first, second = (
        np.arcsin(np.sqrt((hits + 1 / 4) / (at_bats + 1 / 2)))
        for hits, at_bats in ((brown.H, brown.N), (brown.H2, brown.N2))
    )
    expected = (4 * brown.N * (first - second) ** 2)[brown.N2 >= 11].sum()
    error = Stein(season(brown.H, brown.N, brown.R2, test_trials=brown.N2.to_numpy())).error
    assert error.is_standardised and error.raw == pytest.approx(expected)


def test_without_the_second_halfs_trials_the_error_is_in_rates(putts):
    data = season(putts.H, putts.N, putts.X_test)
    assert Stein(data).error.raw == pytest.approx(PUTTS["mle"][0], abs=1e-7)
    check(says(data, "stein"), ["in the success rate falls from 0.1754 to 0.1235"], ["X'_i"])


def test_a_given_dispersion_sets_the_noise():
    text = says(OTHER_DATA["means"], "stein", dispersion=8)
    # Around the pooled mean of 4.625, the sum of N(X − 4.625)² is 38.75.
    check(text, [r"is given as $\varphi$ = 8.00", f"$S^2$ = {38.75 / 8:.3f}"])


def test_a_subset_is_not_passed_off_as_efron_and_morris():
    text = filled_from_files(dataset="efron-morris", kind="stein", variant="Ada")
    check(text, ["Variant “Ada”"], ["the estimates of @efron1975"])


def test_browns_table_is_at_the_papers_threshold_whatever_the_settings():
    real_files("brown-2005")
    text = filled_from_files(dataset="brown-2005", kind="stein", **{"min-trials": 200})
    text = " ".join(text.split())
    rows = [
        "| Overall mean | 0.853 (0.852) | 0.378 (0.378) | 0.127 (0.127) |",
        "| Empirical Bayes by moments | 0.593 (0.593) | 0.355 (0.387) | 0.129 (0.129) |",
        "| Empirical Bayes by likelihood | 0.888 (0.902) | 0.398 (0.398) | 0.118 (0.117) |",
        "| Nonparametric empirical Bayes | 0.508 (0.508) | 0.373 (0.372) | 0.212 (0.212) |",
        "| Harmonic prior | 0.881 (0.884) | 0.395 (0.391) | 0.132 (0.128) |",
        "| James–Stein | 0.535 (0.525) | 0.348 (0.359) | 0.165 (0.164) |",
        "| 567 / 499 | 486 / 435 | 81 / 64 |",
    ]
    check(text, [*rows, "11 agree with ours", "largest difference is 0.032"])


def test_other_data_has_no_field_test():
    check(filled(FIVE, kind="stein"), ["## The paradox", "**A simulation.**"], ["field test"])


def test_the_simulated_risks_agree_with_the_exact():
    risks = Stein(FIVE).risks
    for name in ("plain", "positive"):
        assert ((risks[f"{name}_simulated"] - risks[name]).abs() < 4 * risks[f"{name}_error"]).all()
    assert (risks["positive"] <= risks["plain"] + 1e-9).all()
    assert (risks["plain"] < risks["dimension"]).all()
    assert risks.query("norm == 0")["plain"].tolist() == pytest.approx([2, 2, 2])


def test_the_second_half_changes_no_estimate():
    other = replace(FIVE, test_rate=np.array([9.0, 9, 9, 9, 9]))
    assert Stein(other).players["estimate"].equals(Stein(FIVE).players["estimate"])


def test_a_large_field_lists_both_ends():
    found = Stein(SEASONS["mle-wins"])
    ordered = sorted(found.players["estimate"], reverse=True)
    assert found.listed["estimate"].tolist() == ordered[:5] + ordered[-5:]


def test_the_labs_default_report_simulates_nothing(monkeypatch):
    monkeypatch.delattr(stein, "_risks")
    source = source_of(league_of(SEASONS["draw"], kind="coursework"))
    assert sorted(source.figures) == ["./combined.png", "./small-multiples.png"]


def test_each_part_stands_alone():
    """On a slide, a part may have no other beside it."""
    league = league_of(FIVE, kind="stein")
    for part, text in source_of(league).parts.items():
        alone = markdown_of(source_of(league, document=placing([part]))) if "@" in text else ""
        cited = re.findall(r"@((?:fig|tbl|eq)-[\w-]*\w)", alone)
        assert set(cited) <= set(re.findall(r"\{#([\w-]+)", alone)), part


@pytest.mark.parametrize("kind", ["stein", "coursework"])
@pytest.mark.parametrize(
    "flags", [{"qualify": 0}, {"listed": "all"}, {"group": "team"}, {"better": "lower"}]
)
def test_an_option_that_cannot_take_effect_is_refused(kind, flags):
    with pytest.raises(UserError, match=f"--{next(iter(flags))} has no effect.*--kind season"):
        says(SEASONS["draw"], kind, **flags)


def test_other_estimators_are_refused():
    with pytest.raises(UserError, match="--also has no effect on a James–Stein report"):
        says(SEASONS["draw"], "stein", also="sure")


def test_the_lab_takes_only_proportions():
    with pytest.raises(UserError, match=r"take successes in trials.*--kind stein"):
        says(FIVE, "coursework")
    (planned,) = kinds.first_reports(league_of(replace(FIVE, apart_by="files")))
    assert planned.kind == "season"
