"""Seasons and single attempts from a frame with several rows per player."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import estimators

BATTING = pd.DataFrame(
    [
        ("old", 2019, 50, 100),
        ("a", 2019, 30, 100),
        ("b", 2021, 10, 60),
        ("a", 2020, 25, 100),
        ("a", 2021, 20, 100),
        ("b", 2021, 20, 40),
        ("bench", 2021, 0, 0),
        ("b", 2019, 10, 100),
    ],
    columns=["who", "year", "H", "N"],
)
BY_SEASON = {"data": BATTING, "player": "who", "season": "year"}


@pytest.fixture(scope="module")
def kicks():
    """Equal kickers, of whom the first takes only long kicks."""
    rng = np.random.default_rng(0)
    who = rng.integers(0, 10, 4000)
    distance = np.where(who == 0, rng.integers(48, 60, 4000), rng.integers(20, 60, 4000))
    made = rng.random(4000) < special.expit(6 - 0.11 * distance)
    roof = rng.choice(["open", "dome"], 4000)
    return pd.DataFrame({"kicker": who, "distance": distance, "roof": roof, "made": made})


def test_marcel_by_hand_with_a_gap_a_retirement_and_two_stints():
    fit = estimators.project("H", "N", "marcel", **BY_SEASON)
    a = (5 * 20 + 4 * 25 + 3 * 30 + 1200 * (9 * 0.25 + 3 * 0.3) / 12) / 2400
    b = (5 * 30 + 3 * 10 + 1200 * (5 * 0.25 + 3 * 0.3) / 8) / 2000
    assert fit.tidy().estimate["b"] == pytest.approx(b * 0.25 / ((a + b) / 2))
    assert fit.tidy().trials.to_dict() == {"a": 100, "b": 100}
    rows = fit.augment()
    assert rows.index.tolist() == [2, 4, 5, 6]
    assert rows.estimate.isna().tolist() == [False, False, False, True]
    assert rows.estimate[2] == rows.estimate[5] == fit.tidy().estimate["b"]


@pytest.mark.parametrize(
    ("estimate", "better", "gain"),
    [
        (estimators.project, "higher", 1.024 / 0.985),
        (estimators.project, "lower", 0.976 / 1.015),
        (estimators.fit, "higher", 1.03 / 0.988),
    ],
)
def test_marcel_takes_each_age_in_the_season_that_it_estimates(estimate, better, gain):
    born = BATTING.who.map({"a": 1997, "b": 1988})
    options = BY_SEASON | {"data": BATTING.assign(age=BATTING.year - born)}
    plain = estimate("H", "N", "marcel", **options).tidy().estimate
    aged = estimate("H", "N", "marcel", age="age", better=better, **options).tidy().estimate
    assert (aged.a / aged.b) / (plain.a / plain.b) == pytest.approx(gain)


def test_history_moves_an_estimate_and_the_moves_add_up():
    rng, talent = np.random.default_rng(0), np.linspace(0.2, 0.4, 50)
    years = [
        {"who": range(50), "year": y, "H": rng.binomial(400, talent), "N": 400} for y in range(3)
    ]
    years.append({"who": range(50), "year": 3, "H": 3, "N": 10})
    frame = pd.concat(map(pd.DataFrame, years))
    fit = estimators.fit("H", "N", data=frame, player="who", season="year")
    assert fit.estimate[-1] - fit.estimate[0] > 0.1
    assert fit.moved.earlier[0] < -0.05 and fit.moved.earlier[-1] > 0.05
    assert fit.moved.own == pytest.approx(0, abs=0.005)
    assert fit.average + sum(fit.moved) == pytest.approx(fit.estimate)


def test_a_projection_is_measured_from_the_league_that_is_expected():
    fit = estimators.project("H", "N", **BY_SEASON)
    assert fit.average == fit.shrinkage.model.level != fit.counts.league_rate


def test_difficulty_does_not_blame_a_kicker_for_long_kicks(kicks):
    fit = estimators.fit("made", data=kicks, player="kicker", difficulty=["distance", "roof"])
    table = fit.tidy()
    assert table.raw[0] < fit.average - 0.15
    assert table.estimate[0] == pytest.approx(fit.average, abs=0.03)
    assert (table.expected + table.over_expected).to_numpy() == pytest.approx(table.successes)
    later = pd.DataFrame({"kicker": [3, 3, 99], "distance": [25, 55, 25], "roof": "dome"})
    truth = [*special.expit([6 - 2.75, 6 - 6.05]), np.nan]
    assert fit.chance(later).tolist() == pytest.approx(truth, abs=0.06, nan_ok=True)


def test_a_birthday_does_not_make_age_a_property_of_attempts():
    shots = pd.DataFrame({"who": list("ab") * 10, "made": [1, 0, 0, 1] * 5})
    shots["age"] = [30, 20] * 7 + [31, 20] * 3
    fit = estimators.fit("made", data=shots, player="who", covariates="age")
    assert fit.counts.covariates[:, 0].tolist() == [30.3, 20]


def test_a_covariate_is_averaged_over_a_players_stints():
    stints = pd.DataFrame({"who": list("aab"), "H": 2, "N": [10, 30, 9], "park": [1, 5, 2]})
    fit = estimators.fit("H", "N", data=stints, player="who", covariates="park")
    assert fit.counts.covariates[:, 0].tolist() == [4, 2]


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ({"successes": "made", "covariates": "distance"}, "difficulty="),
        ({"formula": "made ~ distance"}, "difficulty="),
        ({"successes": "made", "group": "roof"}, "several groups"),
    ],
)
def test_what_varies_between_attempts_does_not_describe_a_player(kicks, arguments, hint):
    with pytest.raises(ValueError, match=hint):
        estimators.fit(**arguments, data=kicks, player="kicker")


def test_the_average_effect_is_the_random_effects_mean():
    # By hand: DerSimonian and Laird's τ² is large, so the weights are nearly equal.
    fit = estimators.fit([0, 7, 7], se=[0.1, 1, 1], method="mle")
    tau2 = (200 * 49 / 102 - 2) / (102 - 10_002 / 102)
    assert fit.average == pytest.approx(14 / (tau2 + 1) / (2 / (tau2 + 1) + 1 / (tau2 + 0.01)))


def test_one_wild_study_does_not_move_the_average_of_a_model_with_outliers():
    fit = estimators.fit([30, *np.linspace(-0.2, 0.2, 18)], se=[0.15] * 19)
    assert fit.average == fit.centre.estimate == pytest.approx(0, abs=0.1)


def test_an_all_but_exact_effect_is_one_study_among_the_rest():
    # By hand, in the limit: Q is 98 on 2 degrees of freedom, and τ² is 96/4.
    fit = estimators.fit([0, 7, 7], se=[1e-9, 1, 1], method="mle")
    assert fit.average == pytest.approx(14 / 25 / (2 / 25 + 1 / 24))


def test_the_player_may_be_in_the_index():
    options = BY_SEASON | {"data": BATTING.set_index("who"), "covariates": "year"}
    fit = estimators.fit("H", "N", **options)
    assert (fit.tidy().successes.to_dict(), list(fit.effects)) == ({"a": 20, "b": 30}, ["year"])


def test_seasons_may_be_dates_or_ordered_categories():
    def estimates(seasons):
        return estimators.fit(
            "H", "N", **BY_SEASON | {"data": BATTING.assign(year=seasons)}
        ).estimate

    years = BATTING.year.replace(2021, 2024)
    assert estimates(years) != pytest.approx(estimates(BATTING.year))
    names = pd.Categorical.from_codes(years - 2019, list("zyxwvu"), True)
    for seasons in (names, pd.to_datetime(years.astype(str), format="%Y")):
        assert estimates(seasons) == pytest.approx(estimates(years))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": BATTING.astype({"year": str})}, "must say which season is later"),
        ({"data": BATTING.replace({"who": {"a": None}})}, "who is missing in 3 rows, such as 1"),
        ({"player": None}, "need player="),
        ({"method": "eb1"}, "takes no earlier seasons"),
        ({"method": "marcel", "difficulty": "year"}, "takes no difficulty"),
        ({"age": "year"}, "takes no age, except as a covariate; use 'marcel'"),
        ({"method": "marcel", "age": "year"}, r"age\[0\] = 2019 is not an age"),
        ({"method": "marcel", "better": "lower"}, "needs age="),
        ({"method": "marcel", "size_trend": "on"}, "takes no size_trend; use 'auto'"),
        ({"method": "marcel", "dispersion": 2}, "takes no dispersion"),
        ({"size_trend": True}, "choose from auto, on, off"),
        ({"dispersion": 0}, "must be a positive number"),
        ({"difficulty": "year"}, "needs a row per attempt"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        estimators.fit("H", "N", **BY_SEASON | options)


def test_a_category_that_only_some_seasons_have():
    rng, position = np.random.default_rng(0), np.repeat(["a", "b", "c"], 40)
    rate = np.repeat([0.2, 0.5, 0.8], 40)
    years = [{"who": range(120), "year": y, "H": rng.binomial(50, rate), "N": 50} for y in (1, 2)]
    first, second = (pd.DataFrame(year).assign(position=position) for year in years)
    frame = pd.concat([first[first.position != "a"], second])
    fit = estimators.fit("H", "N", data=frame, player="who", season="year", covariates="position")
    estimates = fit.tidy().estimate.sort_index()
    assert estimates.tolist() == pytest.approx(rate.tolist(), abs=0.06)
    assert list(fit.effects) == ["position: a", "position: b", "position: c"]
