import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special
from support import real_file

import estimators
from estimators.counts import Record, checked_counts
from estimators.families import NORMAL, POISSON
from estimators.fitting import fit_seasons
from estimators.methods.auto import WINDOW, auto
from estimators.methods.auto.posterior import Draws
from estimators.methods.auto.rows import Window
from estimators.methods.auto.updating import update
from estimators.simulate import simulate_league
from report.fitting import League
from report.reading import read_input
from report.settings.load import load_settings


def last_of(seasons):
    return fit_seasons(seasons, "auto", "typeset")


def levels_of(seasons):
    return Window.of(seasons, [season.counts for season in seasons]).levels.rates


def error_over_one_season(leagues):
    errors = [
        [np.sum((last_of(s).estimate - g.true_rates[-1]) ** 2) for s in (g.seasons, g.seasons[-1:])]
        for g in leagues
    ]
    with_history, alone = np.sum(errors, axis=0)
    return with_history / alone


def league_of(**flags):
    chosen = load_settings(flags)
    return League(read_input(chosen), chosen)


def with_an_outbreak(season):
    """Five years of counts in forty regions, of which one has thirty times its usual that year."""
    rng = np.random.default_rng(0)
    people, truth = np.append(150, rng.uniform(10, 100, 39)), rng.gamma(9, 0.5 / 9, 40)
    events = rng.poisson(people * truth, (5, 40))
    if season is not None:
        events[season, 0] *= 30
    years = [checked_counts(each, people, family=POISSON) for each in events]
    return [Record(counts, np.arange(40), year) for year, counts in enumerate(years)]


@pytest.mark.parametrize("season", [2, 4])
def test_one_outbreak_is_no_change_in_everyones_level(season):
    usual, found = last_of(with_an_outbreak(None)), last_of(with_an_outbreak(season))
    assert found.centre.estimate == pytest.approx(usual.centre.estimate, rel=0.1)
    assert found.dispersion == pytest.approx(usual.dispersion, rel=0.2)
    assert np.abs((found.estimate - usual.estimate) / usual.sd)[1:].mean() < 0.3


def test_an_old_outbreak_is_left_out_of_the_past_but_a_lasting_excess_is_not():
    usual, found = last_of(with_an_outbreak(None)), last_of(with_an_outbreak(0))
    assert found.parameters["fade"] == pytest.approx(usual.parameters["fade"], abs=0.03)
    assert found.sd[0] == pytest.approx(usual.sd[0], rel=0.25)
    lasting = last_of(with_an_outbreak(slice(None)))
    assert lasting.shrinkage.model.averaged.past_weight[0] > 0.8


def test_one_outbreak_does_not_widen_everyones_projection():
    usual, found = (auto(with_an_outbreak(season), ahead=True).model for season in (None, 2))
    assert np.median(np.sqrt(found.variance / usual.variance)) < 1.3
    assert np.median(found.estimate / usual.estimate) == pytest.approx(1, abs=0.05)


def five_years_of(family):
    """Each year's totals and trials, for forty units in the order of their true rates."""
    rng = np.random.default_rng(1)
    trials = np.tile(rng.uniform(100, 1000, 40).round(), (5, 1))
    truth = np.sort(rng.lognormal(0, 0.6, 40))
    if family is POISSON:
        return rng.poisson(trials * truth).astype(float), trials
    return trials * rng.normal(50 + 5 * truth, 10 / np.sqrt(trials)), trials


@pytest.mark.parametrize("family", [POISSON, NORMAL], ids=["counts", "means"])
@pytest.mark.parametrize(("year", "unit"), [(0, 20), (2, 0), (2, 39)])
@pytest.mark.parametrize("column", [0, 1], ids=["total", "trials"])
def test_an_old_typing_error_gives_the_projection_without_that_row(family, year, unit, column):
    def projection(numbers, kept):
        seasons = [
            Record(checked_counts(totals[rows], trials[rows], family=family), rows, time)
            for time, (totals, trials, rows) in enumerate(zip(*numbers, kept, strict=True))
        ]
        return auto(seasons, ahead=True).model

    clean, mistyped = five_years_of(family), five_years_of(family)
    mistyped[column][year, unit] *= 100
    everyone = [np.arange(40)] * 5
    others = [np.delete(rows, unit) if at == year else rows for at, rows in enumerate(everyone)]
    found, expected = projection(mistyped, everyone), projection(clean, others)
    assert found.estimate == pytest.approx(expected.estimate)
    assert found.variance == pytest.approx(expected.variance)


def test_it_matches_a_plain_calculation_with_each_players_whole_covariance_matrix():
    drawn = simulate_league(7, 80, tie=0.6, drift=0.05, turnover=0.3).seasons
    rng, seasons = np.random.default_rng(0), []
    for s in (drawn[at] for at in (0, 1, 2, 5, 6)):
        rows = rng.permutation(80)[:60]
        counts = checked_counts(s.counts.successes[rows], s.counts.trials[rows])
        seasons.append(Record(counts, s.people[rows], s.time))
    found, levels = last_of(seasons), levels_of(seasons)
    unit, model = levels * (1 - levels), found.shrinkage.model
    # The filter is exact for an ordinary player, given the hyperparameters.
    draw = Draws(model.hyper.posterior.mean[None], np.ones(1))
    ours, prior = update(model.model, model.rows, draw), model.persistence

    for row, person in enumerate(seasons[-1].people):
        centre, strength = ours.prior.peers[0, row], ours.usual_strength[0, row]
        time, rate, noise = [], [], []
        for s, level, stretch in zip(seasons, levels, unit[-1] / unit, strict=True):
            for at in np.flatnonzero(s.people == person):
                time.append(s.time)
                rate.append(max(levels[-1] + stretch * (s.counts.rate[at] - level), 0))
                noise.append(stretch / s.counts.trials[at])
        apart = np.abs(np.subtract.outer(time, time))
        talent = np.where(apart, prior["carry_over"] * prior["fade"] ** apart, 1) / strength
        weights = np.linalg.solve(talent + np.diag(noise), talent[-1])
        assert ours.mean[0, 0, row] == pytest.approx(centre + weights @ (np.array(rate) - centre))
        on_past = (1 - weights[-1]) * ours.prior.past_weight[0, row]
        assert on_past == pytest.approx(weights[:-1].sum())
    sources = model.own, model.earlier, model.peers
    assert sum(s.weight * s.rate for s in sources) == pytest.approx(found.estimate)
    assert 0 < np.count_nonzero(model.earlier.weight) < 60


@pytest.mark.parametrize("memory", [0.3, 0.7, 0.95])
def test_it_learns_how_fast_the_past_fades(memory):
    learnt = last_of(simulate_league(4, 1200, spread=0.4, memory=memory).seasons).parameters
    assert learnt["carry_over"] * learnt["fade"] == pytest.approx(memory, abs=0.06)


@pytest.mark.parametrize(("seasons", "bar"), [(2, 0.85), (5, 0.75)])
def test_earlier_seasons_help(seasons, bar):
    assert error_over_one_season(simulate_league(seasons, seed=n) for n in range(5)) < bar


@pytest.mark.parametrize("tie", [0, 0.7])
def test_they_do_no_harm_where_nothing_carries_over(tie):
    leagues = (simulate_league(3, spread=0.4, memory=0, tie=tie, seed=n) for n in range(8))
    assert error_over_one_season(leagues) < 1.03


@pytest.mark.parametrize(("shift", "gap"), [(0, 0.025), (1000, 0)], ids=["same names", "others"])
def test_another_league_does_not_mislead(shift, gap):
    (other,) = simulate_league(1, mean=0.8, spread=0.9, tie=0.8, seed=1).seasons
    (this,) = simulate_league(1, spread=0.1, seed=2).seasons
    found = last_of([other, replace(this, people=this.people + shift, time=1)])
    assert np.abs(found.estimate - last_of([this]).estimate).mean() <= gap


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("most", [8, 25], ids=["equal trials", "unequal"])
def test_a_long_record_outlasts_three_misses(seed, most):
    rng, people = np.random.default_rng(seed), np.arange(32)
    before, now = np.append(142, rng.integers(60, 160, 31)), rng.integers(8, most + 1, 31)
    rates = special.expit(rng.normal(1.6, 0.3, 31))
    past = checked_counts([126, *rng.binomial(before[1:], rates)], before)
    present = checked_counts([0, *rng.binomial(now, rates)], [3, *now])
    assert last_of([Record(past, people, 0), Record(present, people, 1)]).estimate[0] > 0.77


def test_a_steady_league_steadies_a_short_season_and_a_real_change_is_followed():
    def level(made, tried):
        old = checked_counts([500] * 10, [1000] * 10)
        seasons = [Record(old, np.arange(10), time) for time in range(5)]
        now = Record(checked_counts([made] * 10, [tried] * 10), np.arange(10), 5)
        return levels_of([*seasons, now])[-1]

    assert level(3, 5) < 0.51
    assert level(600, 1000) > 0.595


def test_a_trend_that_never_lasts_is_put_down_to_luck():
    def share_used(skill_earns_trials):
        rng, seasons = np.random.default_rng(0), []
        talent = rng.normal(size=600)
        for time in range(5):
            rate = special.expit(0.4 * talent)
            early = rng.binomial(10, rate)
            earned = 5 + 1.6 * (talent + rng.normal(size=600)) if skill_earns_trials else early
            more = np.rint(6 * np.maximum(earned - 3, 0)).astype(int)
            counts = checked_counts(early + rng.binomial(more, rate), 10 + more)
            seasons.append(Record(counts, np.arange(600), time))
        return last_of(seasons).parameters["trend_used"]

    assert share_used(False) < 0.25
    assert share_used(True) > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("shape", [{"players": 25}, {"tie": 0.7, "talent": "skewed", "mean": 0.05}])
def test_coverage(shape):
    hits = []
    for seed in range(40 if "players" in shape else 8):
        league = simulate_league(3, spread=0.35, seed=seed, **shape)
        (lower, upper), truth = last_of(league.seasons).interval, league.true_rates[-1]
        hits.append((lower < truth) & (truth < upper))
    assert 0.93 <= np.mean(hits) <= 0.975


def test_only_a_bounded_window_is_looked_at():
    seasons = simulate_league(WINDOW + 3, 20).seasons
    assert last_of(seasons).estimate.tolist() == last_of(seasons[2:]).estimate.tolist()
    assert last_of(seasons).estimate.tolist() != last_of(seasons[3:]).estimate.tolist()


def test_it_pickles():
    found = last_of(simulate_league(2, 20, difficulty=2).seasons)
    assert pickle.loads(pickle.dumps(found)).sd.tolist() == found.sd.tolist()


def test_seasons_out_of_order_are_refused():
    with pytest.raises(ValueError, match="later than"):
        last_of(simulate_league(2, 20).seasons[::-1])


@pytest.mark.slow
@settings(max_examples=8)
@given(seed=st.integers(0, 999), year=st.integers(2001, 2003), difficulty=st.booleans())
def test_no_estimate_moves_when_later_data_changes(seed, year, difficulty):
    def draw(rng):
        rows = 1500
        whole = {"season": (2000, 2005), "week": (1, 9), "yards": (1, 50), "made": (0, 2)}
        frame = pd.DataFrame({name: rng.integers(*ends, rows) for name, ends in whole.items()})
        return frame.assign(kicker=[f"K{n}" for n in rng.integers(0, rng.integers(8, 14), rows)])

    def estimates(frame):
        frame.to_csv("kicks.csv", index=False)
        flags = {"difficulty": "yards"} if difficulty else {}
        league = league_of(data="kicks.csv", split="4", **flags)
        before, season = (league.read.seasons[y - 2000] for y in (year - 1, year))
        projection = league.project(before)
        fits = (season, league.fit(season, "auto")), (projection.season, projection.fit)
        return [
            pd.DataFrame({"estimate": fit.estimate, "sd": fit.sd}, s.names).sort_index()
            for s, fit in fits
        ]

    first, second = (draw(np.random.default_rng([seed, n])) for n in range(2))
    known, other = (10 * each.season + each.week <= 10 * year + 4 for each in (first, second))
    original = estimates(first)
    changed = estimates(pd.concat([second[~other], first[known]]))
    for a, b in zip(original, changed, strict=True):
        pd.testing.assert_frame_equal(a, b, rtol=1e-9)
    # The same check does see a change in what came earlier.
    earlier = first.assign(made=first.made.where(first.season != year - 1, first.yards % 2))
    assert not np.allclose(estimates(earlier)[0], original[0], rtol=1e-6)


def test_mlb_halves():
    league = league_of(data=real_file("mlb-halves.csv"), **{"min-trials": 11})
    scores = [league.score(s, league.fit(s, "auto")).tse_r for s in league.read.seasons[1:]]
    assert np.mean(scores) <= 0.31


@pytest.mark.slow
def test_field_goals():
    league = league_of(data=real_file("12_field-goals.csv"), difficulty="ydl")
    scores = [league.score(s, league.fit(s, "auto")).log_loss for s in league.read.seasons[3:]]
    assert np.mean(scores) <= 0.3665


@pytest.mark.parametrize("flags", [{}, {"difficulty": "ydl"}])
def test_some_kickers_lie_on_each_side_of_the_leagues_rate(flags):
    league = league_of(data=real_file("12_field-goals.csv"), split="9", **flags)
    for season in league.read.seasons:
        fit = league.fit(season, "auto")
        assert 0.1 < np.mean(fit.estimate > fit.average) < 0.9


def test_two_punters_do_not_make_ordinary_kickers_above_average():
    kicks = pd.read_csv(real_file("12_field-goals.csv")).query("season == 2021 and week <= 9")
    totals = kicks.groupby("kicker").fg_made.agg(["sum", "size"])
    fit = estimators.fit(totals["sum"], totals["size"])
    assert fit.average == pytest.approx(kicks.fg_made.mean())
    assert (np.asarray(fit.above_average) < 0.95).all()


def test_where_nothing_carries_over_the_trend_is_not_called_luck():
    seasons = simulate_league(3, 1500, spread=0.4, memory=0, tie=0.7).seasons
    alone = last_of(seasons[-1:]).parameters["trend_used"]
    assert last_of(seasons).parameters["trend_used"] > 0.9 * alone


def test_kickers_are_ranked_by_their_records_and_not_by_their_number_of_kicks():
    kicks = pd.read_csv(real_file("12_field-goals.csv")).query("season < 2021 or week <= 10")
    fit = estimators.fit("fg_made", data=kicks, player="kicker", season="season", difficulty="ydl")
    estimate = fit.tidy().estimate
    assert estimate.idxmax() == "J.Tucker"
    # 13 of 19, then 3 of 3 and 0 of 3.
    assert estimate["M.Crosby"] < fit.average
    assert estimate["R.Santoso"] > estimate["J.Lambo"]


def test_the_same_units_seen_every_year_do_not_repeat_their_evidence_of_a_trend():
    rng = np.random.default_rng(3)
    size = rng.lognormal(3.5, 1, 48)
    rate = 20 * np.exp(rng.normal(0, 0.28, 48) - 0.08 * (np.log(size) - 3.5))
    seasons = [
        Record(checked_counts(rng.poisson(size * rate), size, family=POISSON), np.arange(48), year)
        for year in range(7)
    ]
    alone = last_of(seasons[:1])
    for years in (3, 5, 7):
        fit = last_of(seasons[:years])
        assert fit.chance_of_trend < alone.chance_of_trend + 0.3
        assert fit.centre.estimate == pytest.approx(rate.mean(), rel=0.04)
        assert fit.spread.estimate == pytest.approx(rate.std(), rel=0.25)


@pytest.mark.parametrize("season", [2012, 2019, 2021])
def test_the_centre_is_that_of_this_seasons_kickers_and_not_of_earlier_ones(season):
    kicks = pd.read_csv(real_file("12_field-goals.csv")).query("season <= @season")
    fit = estimators.fit("fg_made", data=kicks, player="kicker", season="season", difficulty="ydl")
    assert fit.centre.estimate == pytest.approx(fit.estimate.mean(), abs=0.004)
