from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special

import estimators
from estimators.counts import Attempts, Record, checked_counts
from estimators.fitting import fit_seasons
from estimators.simulate import simulate_league


def estimate_season(*seasons):
    return fit_seasons(seasons, "auto", "typeset")


def record(player, success, **difficulty):
    counts = checked_counts(np.bincount(player, success), np.bincount(player))
    return Record(counts, attempts=Attempts(player, success, difficulty))


@pytest.fixture(scope="module")
def shots():
    """The better the player, the longer the shots. Their raw rates hide that."""
    rng = np.random.default_rng(0)
    skill, player = rng.normal(0, 0.5, 30), rng.integers(0, 30, 30_000)
    distance = np.clip(rng.normal(20 + 8 * skill[player], 7), 0, 40)
    wind = rng.choice(np.array(["calm", "gale", "breeze"], object), len(player))
    ease = 2.5 * np.exp(-distance / 5) - distance / 15 - 0.6 * (wind == "gale") + 1
    chance = special.expit(skill[player] + ease)
    season = record(player, rng.random(len(player)) < chance, distance=distance, wind=wind)
    return season, estimate_season(season), special.expit(skill[:, None] + ease).mean(axis=1)


@pytest.mark.slow
def test_chances_agree_with_a_logistic_spline_in_statsmodels(shots):
    import statsmodels.formula.api as smf
    from statsmodels.genmod.families import Binomial

    season, found, _ = shots
    attempts = season.attempts
    data = pd.DataFrame(attempts.difficulty).assign(
        made=attempts.success * 1, player=attempts.player
    )
    model = smf.glm("made ~ C(player) + bs(distance, df=7) + wind", data, family=Binomial()).fit()
    gap = found.difficulty.chance(attempts, found.estimate) - model.fittedvalues
    # Sampling error alone is about 0.015, and statsmodels shrinks nothing.
    assert np.abs(gap).mean() < 0.008


def test_the_estimate_is_the_rate_on_the_leagues_mix(shots):
    season, found, truth = shots
    assert np.std(found.estimate - truth) < 0.02 < 0.05 < np.std(season.counts.rate - truth)
    assert np.mean(found.estimate - truth) == pytest.approx(0, abs=0.005)


def test_expected_successes_add_up_to_the_leagues(shots):
    season, found, truth = shots
    difficulty, made = found.difficulty, season.counts.successes
    assert difficulty.expected.sum() == pytest.approx(made.sum(), rel=1e-3)
    assert difficulty.expected + difficulty.over_expected == pytest.approx(made)
    assert np.corrcoef(difficulty.over_expected, truth)[0, 1] > 0.95


def test_each_curve_averages_to_the_leagues_rate(shots):
    season, found, _ = shots
    distance, wind = found.difficulty.curves
    for curve in distance, wind:
        assert np.average(curve.rate, weights=curve.attempts) == pytest.approx(
            season.counts.pooled_rate, abs=1e-3
        )
    assert wind.values.tolist() == ["breeze", "calm", "gale"]
    assert wind.effect - wind.effect[1] == pytest.approx([0, 0, -0.6], abs=0.08)


def test_an_unseen_category_is_average_and_an_unseen_number_is_the_nearest(shots):
    distance, wind = shots[1].difficulty.curves
    assert wind.at(np.array(["fog", "gale"], object)).tolist() == [0, wind.effect[2]]
    assert distance.at(np.array([99.0])) == distance.effect[-1]


def test_attempts_that_are_all_alike_change_nothing():
    (season,) = simulate_league(1, 40, trials=(3, 60), spread=0.5, difficulty=1).seasons
    alike = {"x": np.ones(len(season.attempts.player))}
    found = estimate_season(replace(season, attempts=replace(season.attempts, difficulty=alike)))
    assert found.shrinkage.model.own.rate == pytest.approx(season.counts.rate, abs=1e-6)
    assert found.estimate == pytest.approx(estimate_season(Record(season.counts)).estimate)


def test_a_column_that_decides_every_attempt_gives_finite_answers():
    player, distance = np.arange(200) % 8, np.arange(200.0)
    season = record(player, distance < 120, distance=distance)
    found = estimate_season(season)
    assert found.estimate == pytest.approx(0.6, abs=0.02)
    assert np.isfinite(found.sd).all()


def test_a_missing_number_is_refused():
    with pytest.raises(ValueError, match="'x' has a value that is not a finite number"):
        estimate_season(record(np.array([0, 1]), np.array([0, 1]), x=np.array([1, np.nan])))


@pytest.mark.slow
def test_coverage_with_history():
    hits = []
    for seed in range(25):
        league = simulate_league(2, 40, 0.8, 0.5, (5, 80), difficulty=3, seed=seed)
        (lower, upper), truth = estimate_season(*league.seasons).interval, league.true_rates[1]
        hits.append((lower < truth) & (truth < upper))
    assert 0.93 <= np.mean(hits) <= 0.975


def test_attempts_that_nobody_misses_add_nothing_to_what_is_known():
    (season,) = simulate_league(1, 40, 0.5, 0.5, (30, 30), difficulty=1e-9).seasons
    player = np.append(season.attempts.player, np.zeros(300, int))
    success = np.append(season.attempts.success, np.ones(300))
    found = estimate_season(record(player, success, tap_in=np.arange(1500) >= 1200))
    assert found.weight[0] == pytest.approx(np.median(found.weight), abs=0.1)


def test_a_category_shows_its_recorded_rate_beside_a_column_that_explains_it():
    rng = np.random.default_rng(0)
    feet = rng.uniform(0, 30, 5000)
    kind = np.where(feet > 22, "three", "two").astype(object)
    made = rng.random(5000) < special.expit(1 - feet / 15)
    found = estimate_season(record(np.arange(5000) % 20, made, feet=feet, kind=kind))
    assert found.curves["kind"].rate == pytest.approx(pd.Series(made).groupby(kind).mean().values)


def test_five_hundred_categories_are_shrunken():
    rng = np.random.default_rng(0)
    ease, hole = rng.normal(0, 0.5, 500), rng.integers(0, 500, 6000)
    made = rng.random(6000) < special.expit(ease[hole])
    found = estimate_season(record(np.arange(6000) % 30, made, hole=hole.astype(object)))
    curve = found.curves["hole"]
    # Twelve attempts have the noise variance 1/3 in log odds, so 0.25 falls to 0.14 at best.
    assert np.mean((curve.effect - ease[curve.values.astype(int)]) ** 2) < 0.17


def test_strokes_gained_against_the_field_in_any_unit():
    rng = np.random.default_rng(0)
    skill, player = rng.normal(0, 0.2, 40), np.arange(8000) % 40
    yards = rng.uniform(50, 200, 8000) - 200 * skill[player]
    strokes = 2 + np.sqrt(np.abs(yards)) / 6 + skill[player] + rng.normal(0, 0.5, 8000)
    shots = pd.DataFrame({"player": player, "yards": yards, "a": strokes, "b": 7 - 1000 * strokes})
    fit, scaled = (
        estimators.fit(value, data=shots, player="player", difficulty="yards", family="normal")
        for value in "ab"
    )
    assert np.std(fit.estimate - skill) < 0.05 < 0.2 < np.std(fit.counts.rate - skill)
    assert fit.dispersion == pytest.approx(0.25, rel=0.05)
    assert fit.over_expected.sum() == pytest.approx(0, abs=1e-6)
    assert scaled.estimate == pytest.approx(7 - 1000 * fit.estimate)
    assert scaled.sd == pytest.approx(1000 * fit.sd, rel=1e-3)
