"""Counts per exposure, ratios, means and effects, each in its own units and columns."""

import json

import numpy as np
import pandas as pd
import pytest

import estimators
import report

ROLES = {
    "rate": {"events": "k", "exposure": "m"},
    "ratio": {"events": "k", "expected": "e"},
    "mean": {"total": "y", "trials": "m"},
    "effect": {"value": "x", "se": "s"},
}


@pytest.fixture(autouse=True)
def frame(empty_folder):
    rng = np.random.default_rng(1)
    rows = pd.MultiIndex.from_product(
        [[2022, 2023], [1, 2], [f"P{n}x" for n in range(16)]], names=["season", "half", "player"]
    )
    skill, m = np.tile(np.linspace(0.5, 2, 16), 4), rng.integers(200, 900, 64)
    x = rng.normal(skill - 3, 4 / np.sqrt(m))
    table = pd.DataFrame(
        {"m": m, "k": rng.poisson(skill * m / 90), "e": m / 70}, rows
    ).reset_index()
    table = table.assign(x=x, y=x * m, s=4 / np.sqrt(m), side=["left", "right"] * 32)
    table.to_csv("data.csv", index=False)
    return table


@pytest.fixture
def numbers(shrinkage):
    def run(command, measure, *options):
        roles = [f"--column={role}={header}" for role, header in ROLES[measure].items()]
        run.done = shrinkage(command, "data.csv", *roles, *options, "--format", "json")
        return pd.DataFrame(json.loads(run.done.out or "[]"))

    return run


@pytest.mark.parametrize("measure", ROLES)
def test_the_record_has_its_roles_names_and_the_files_units(numbers, frame, measure):
    table = numbers("predict", measure, "--season", 2023, "--where", "half=1").set_index("player")
    given = frame.query("season == 2023 and half == 1").set_index("player")
    for role, header in ROLES[measure].items():
        assert table[role].to_dict() == pytest.approx(given[header].to_dict())
    assert "successes" not in table and table.chance_best.sum() == pytest.approx(1)
    assert np.corrcoef(table.estimate, table.raw)[0, 1] > 0.7


@pytest.mark.parametrize("ahead", [(), ("--next",)])
def test_per_changes_the_units_of_rates_and_nothing_else(numbers, ahead):
    def both(command, *options):
        return [numbers(command, "rate", *options, *ahead, *per) for per in ((), ("--per", 90))]

    plain, per_90 = both("predict", "--attempts", 900, "--estimator", "auto,marcel,eb-ml")
    rates = [
        "raw",
        "estimate",
        "lower",
        "upper",
        "average",
        "from_peers",
        "from_earlier",
        "from_own",
    ]
    plain[rates] *= 90
    pd.testing.assert_frame_equal(plain, per_90, rtol=1e-3, atol=1e-4)
    assert per_90.next_mean.tolist() == pytest.approx(10 * per_90.estimate)

    plain, per_90 = both("evaluate", "--estimator", "auto,mle,marcel")
    plain[plain.filter(regex="sse|mse|gap").columns] *= 90**2
    pd.testing.assert_frame_equal(plain, per_90, rtol=1e-3)


@pytest.mark.parametrize("measure", ["rate", "mean"])
def test_the_loss_is_in_the_measures_own_units(numbers, frame, measure):
    total = frame.k if measure == "rate" else frame.y
    first, second = (
        frame.assign(raw=total / frame.m).query(f"season == 2023 and half == {n}").raw
        for n in (1, 2)
    )
    table = numbers("evaluate", measure, "--season", 2023, "--estimator", "mle,auto")
    assert table.sse[0] == pytest.approx(np.sum((first.to_numpy() - second.to_numpy()) ** 2))
    assert "tse_star" not in table


@pytest.mark.parametrize("measure", ROLES)
def test_only_an_estimator_that_is_named_is_said_not_to_take_the_measure(numbers, measure):
    table = numbers("evaluate", measure, "--season", 2022)
    only_for_means = {"reml"} if measure in ("rate", "ratio") else set()
    left_out = {*estimators.METHODS} - {*table.estimator}
    assert left_out == {"em2", "eb2", "beta-binomial", *only_for_means}
    assert (numbers.done.status, "left out" in numbers.done.err) == (0, False)
    assert set(numbers("predict", measure, "--estimator", "eb2,auto").estimator) == {"auto"}
    assert (numbers.done.status, "takes only proportions" in numbers.done.err) == (1, True)
    assert numbers("evaluate", measure, "--next", "--estimator", "eb2").empty
    assert (numbers.done.status, "takes only proportions" in numbers.done.err) == (1, True)


@pytest.mark.parametrize("measure", ROLES)
def test_no_way_is_better_until_the_user_says(numbers, measure):
    row = numbers("compare", measure, "P15x", "P0x").iloc[0]
    assert row.chance_higher > 0.95 and pd.isna(row.chance_better)
    assert row.lower < row.difference == pytest.approx(row.estimate_a - row.estimate_b)
    assert numbers("compare", measure, "P15x", "P0x", "--better", "lower").chance_better[0] < 0.05


@pytest.mark.parametrize("option", ["--attempts", "--qualify"])
def test_an_effect_has_no_attempts(numbers, option):
    assert numbers("predict", "effect", option, 5).empty
    assert "an effect does not have" in numbers.done.err


@pytest.mark.parametrize("measure", ROLES)
def test_the_parts_of_an_estimate_add_up_within_groups(numbers, measure):
    table = numbers("predict", measure, "--next", "--group", "side")
    parts = table[["average", "from_peers", "from_earlier", "from_own"]]
    assert parts.sum(axis="columns").tolist() == pytest.approx(table.estimate)
    assert table.groupby("group")["rank"].max().to_dict() == {"left": 8, "right": 8}


def test_a_category_has_one_column_of_effects_though_its_levels_change(numbers, frame):
    side = frame.side.mask((frame.season == 2022) & (frame.player == "P3x"), "middle")
    frame.assign(side=side, y=frame.y + 5 * frame.m * (side == "left")).to_csv(
        "data.csv", index=False
    )
    table = numbers("predict", "mean", "--season", 2023, "--covariate", "Side")
    assert list(table.filter(like="effect")) == ["effect_Side"]
    left, right = table.effect_Side[:2]
    assert left - right == pytest.approx(-table.from_peers.diff()[1::2].mean(), rel=0.3)
    assert left > 0 > right
    assert f"{left:+.3f} for left, {right:+.3f} for right" in numbers.done.err


def test_evaluate_is_the_answer_key_to_a_variant(shrinkage):
    keys = []
    for student in ("s1", "s2"):
        rows = shrinkage("evaluate", "--variant", student, "--format", "csv").rows
        keys.append({row["estimator"]: float(row["sse"]) for row in rows})
        losses = report.load(variant=student).table("losses").set_index("estimator")
        assert losses.sse.to_dict() == keys[-1]
        assert [float(row["p_adjusted"]) for row in rows if row["p_adjusted"]] == list(
            losses.p_adjusted.dropna()
        )
    assert keys[0]["mle"] != keys[1]["mle"]


def test_a_report_refuses_to_add_an_estimator_that_does_not_take_the_measure(shrinkage):
    done = shrinkage("report", "--dataset", "simulated-goals", "--also", "eb2")
    assert (done.status, "eb2: it takes only proportions" in done.err) == (1, True)
