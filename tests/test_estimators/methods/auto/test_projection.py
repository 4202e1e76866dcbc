import numpy as np
import pytest
from scipy import special

from estimators.counts import Counts, Covariate, Record, checked_counts
from estimators.fitting import fit_seasons
from estimators.methods.marcel import marcel
from estimators.simulate import simulate_league

AGE = (Covariate("age"),)


def project(seasons):
    return fit_seasons(seasons, "auto", "typeset", ahead=True)


def outcomes(seeds, **shape):
    """For players who go on: the projection, its limits, Marcel's, and the truth."""
    found = []
    for seed in range(seeds):
        league = simulate_league(**shape, seed=seed)
        *known, later = league.seasons
        ahead, (who, rows) = project(known), later.find(known[-1].people)
        guesses = np.array([ahead.estimate, *ahead.interval, marcel(known)])
        found.append(np.vstack([guesses[:, who], league.true_rates[-1][rows]]))
    return np.hstack(found)


@pytest.mark.slow
@pytest.mark.parametrize(
    "shape", [{"spread": 0.5}, {"spread": 0.2, "tie": 0.7}, {"spread": 0.4, "memory": 0.3}]
)
def test_it_beats_marcel_and_its_intervals_cover(shape):
    ours, lower, upper, baseline, truth = outcomes(8, seasons=5, **shape)
    assert np.mean((ours - truth) ** 2) < 0.95 * np.mean((baseline - truth) ** 2)
    assert 0.92 <= np.mean((lower < truth) & (truth < upper)) <= 0.975


def test_it_is_close_to_the_best_that_the_true_model_allows():
    league = simulate_league(3, 1500, 0.5, 0.3, (400, 400), memory=0.7, turnover=0, drift=0)
    variance, apart = (0.3 / 4) ** 2, np.abs(np.subtract.outer(range(4), range(3)))
    talent = variance * 0.7**apart
    weights = np.linalg.solve(talent[:3] + np.eye(3) * 0.25 / 400, talent[3])
    best = 0.5 + weights @ [season.counts.rate - 0.5 for season in league.seasons]
    ahead = project(league.seasons)
    assert np.std(ahead.estimate - best) < 0.003
    assert np.mean(ahead.sd**2) == pytest.approx(variance - weights @ talent[3], rel=0.15)


@pytest.fixture(scope="module")
def ageing():
    """Players gain 0.02 in log odds a year for each year short of 28, and lose it after."""
    rng, seasons = np.random.default_rng(0), []
    age, people, talent = rng.integers(20, 37, 900), np.arange(900), rng.normal(0, 0.3, 900)
    for time in range(6):
        made = rng.binomial(500, special.expit(talent - 0.01 * (age - 28.5) ** 2))
        counts = Counts(1.0 * made, np.full(900, 500.0), 1.0 * age[:, None], columns=AGE)
        seasons.append(Record(counts, people, time))
        truth = special.expit(talent - 0.01 * (age - 27.5) ** 2)
        retires = age == 36
        people, age = people + 900 * retires, np.where(retires, 20, age + 1)
        talent = np.where(retires, rng.normal(0, 0.3, 900), talent)
    return seasons, truth


def test_age_bends_the_projection_and_its_effect_is_shown(ageing):
    seasons, truth = ageing
    aged = project(seasons)
    plain = [
        Record(checked_counts(s.counts.successes, s.counts.trials), s.people, s.time)
        for s in seasons
    ]
    assert np.std(aged.estimate - truth) < 0.9 * np.std(project(plain).estimate - truth)
    (effect,) = aged.effects.values()
    assert effect.values.tolist() == list(range(20, 37))
    # At a rate of a half, 0.02 in log odds is 0.005.
    young, old = np.interp([23, 33], effect.values, effect.change)
    assert young > 0 > old
    assert young - old == pytest.approx(10 * 0.005, rel=0.3)


def test_the_three_sources_make_the_projection(ageing):
    ahead = project(ageing[0]).shrinkage.model
    sources = ahead.own, ahead.earlier, ahead.peers
    assert sum(s.weight for s in sources) == pytest.approx(1)
    assert sum(s.weight * s.rate for s in sources) == pytest.approx(ahead.estimate)


def test_without_age_the_years_since_a_debut_stand_in_for_it():
    rng, seasons = np.random.default_rng(0), []
    served, people = rng.integers(0, 8, 600), np.arange(600)
    talent = rng.normal(0, 0.3, 600)
    for time in range(9):
        made = rng.binomial(500, special.expit(talent - 0.01 * served**2))
        seasons.append(Record(checked_counts(made, np.full(600, 500)), people, time))
        truth, old = special.expit(talent - 0.01 * (served + 1) ** 2), served >= 5
        people, served = people + 600 * (served == 7), (served + 1) % 8
    ours, baseline = (
        np.mean((p - truth)[old]) for p in (project(seasons).estimate, marcel(seasons))
    )
    assert abs(ours) < 0.55 * baseline


@pytest.mark.parametrize(
    ("rates", "low", "high"),
    [(np.linspace(0.2, 0.28, 9), 0.282, 0.29), ([0.25, 0.23] * 4 + [0.25], 0.235, 0.248)],
    ids=["a steady rise goes on", "a wobble does not last"],
)
def test_the_leagues_next_level(rates, low, high):
    seasons = [
        Record(checked_counts(np.full(20, round(5000 * rate)), np.full(20, 5000)), np.arange(20), t)
        for t, rate in enumerate(rates)
    ]
    assert low < project(seasons).average < high


def test_intervals_widen_where_past_projections_missed_by_more_than_the_model_expects():
    # Trials reveal much of this season's talent, but far less of the next one's.
    _, lower, upper, _, truth = outcomes(4, seasons=5, players=400, tie=0.7, memory=0.6, spread=0.3)
    assert np.mean((lower < truth) & (truth < upper)) > 0.9
