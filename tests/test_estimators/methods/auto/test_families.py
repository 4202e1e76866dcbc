"""Counts, means and groups, against statsmodels and against known truths."""

import numpy as np
import pandas as pd
import pytest
from support import lahman

import estimators
from estimators.methods.auto import design, updating


def exposures(rng, players=600):
    return np.exp(rng.uniform(np.log(10), np.log(600), players))


def test_effects_with_standard_errors_agree_with_combine_effects(no_outliers):
    from statsmodels.stats.meta_analysis import combine_effects

    rng = np.random.default_rng(0)
    # Paule and Mandel weight records otherwise, which matters little where errors are alike.
    se = rng.uniform(1.5, 2.5, 400)
    effect = rng.normal(5, 2, 400) + rng.normal(0, se)
    theirs = combine_effects(effect, se**2, method_re="iterated")
    fit = estimators.fit(effect, se=se, family="normal")
    centre, weight = theirs.mean_effect_re, theirs.tau2 / (theirs.tau2 + se**2)
    assert fit.estimate == pytest.approx(centre + weight * (effect - centre), abs=0.08)
    intercept = fit.coefficients.iloc[0]
    assert intercept.estimate == pytest.approx(centre, abs=0.02)
    assert intercept.std_error == pytest.approx(theirs.sd_eff_w_re, rel=0.04)


def test_single_measurements_agree_with_a_mixed_model(no_outliers):
    import statsmodels.formula.api as smf

    rng = np.random.default_rng(0)
    player, age = np.repeat(np.arange(150), rng.integers(2, 30, 150)), rng.uniform(20, 35, 150)
    yards = (rng.normal(4, 1, 150) + 0.2 * age)[player] + rng.normal(0, 3, len(player))
    rows = pd.DataFrame({"player": player, "age": age[player], "yards": yards})
    theirs = smf.mixedlm("yards ~ age", rows, groups="player").fit(method="powell")
    fit = estimators.fit("yards", data=rows, player="player", covariates="age", family="normal")
    assert fit.estimate == pytest.approx(theirs.fittedvalues.groupby(player).mean(), abs=0.06)
    assert fit.dispersion == pytest.approx(theirs.scale, rel=0.005)
    intercept, slope = (fit.coefficients.loc[term] for term in ("intercept", "age"))
    assert intercept.estimate == pytest.approx(theirs.params.iloc[0], abs=theirs.bse.iloc[0] / 3)
    assert intercept.std_error == pytest.approx(theirs.bse.iloc[0], rel=0.04)
    assert slope.estimate == pytest.approx(theirs.params["age"], abs=theirs.bse["age"] / 3)
    assert slope.std_error == pytest.approx(theirs.bse["age"], rel=0.04)


def test_counts_agree_with_a_negative_binomial(no_outliers):
    from statsmodels.discrete.discrete_model import NegativeBinomial

    rng = np.random.default_rng(0)
    exposure, x = exposures(rng, 3000), rng.normal(size=3000)
    events = rng.poisson(exposure * 0.1 * np.exp(0.5 * x) * rng.gamma(8, 1 / 8, 3000))
    model = NegativeBinomial(events, np.column_stack([np.ones(3000), x]), exposure=exposure)
    theirs = model.fit(disp=False)
    expected, shape = theirs.predict(), 1 / theirs.params[-1]
    posterior = expected / exposure * (shape + events) / (shape + expected)
    fit = estimators.fit(events, exposure, family="poisson", covariates=x)
    assert fit.estimate == pytest.approx(posterior, rel=0.045)
    assert fit.dispersion == pytest.approx(1, abs=0.08)
    slope = fit.coefficients.iloc[1]
    assert slope.estimate == pytest.approx(theirs.params[1], abs=0.002)
    assert slope.std_error == pytest.approx(theirs.bse[1], rel=0.04)


@pytest.mark.parametrize("heavy", [False, True], ids=["gamma", "heavy tails"])
@pytest.mark.parametrize(("family", "phi"), [("poisson", 1), ("poisson", 2.6), ("normal", 0.5)])
def test_the_noise_is_learnt_from_totals_alone(family, phi, heavy):
    rng, errors, hits, learnt = np.random.default_rng(0), np.zeros(2), [], []
    for _ in range(8):
        n, extra = exposures(rng), max(phi - 1, 1e-9)
        talent = np.exp(0.18 * rng.standard_t(4, 600)) if heavy else rng.gamma(16, 1 / 16, 600)
        truth = 0.2 * talent
        if family == "normal":
            total, noise = rng.normal(n * truth, np.sqrt(phi * n)), phi
        else:
            total, noise = rng.poisson(rng.gamma(n * truth / extra, extra)), phi * 0.2
        fit = estimators.fit(total, n, family=family)
        oracle = (total + noise / truth.var() * 0.2) / (n + noise / truth.var())
        errors += [np.sum((each - truth) ** 2) for each in (fit.estimate, oracle)]
        hits.append((fit.interval[0] < truth) & (truth < fit.interval[1]))
        learnt.append(fit.dispersion)
    assert np.median(learnt) == pytest.approx(phi, rel=0.2 if heavy else 0.1)
    assert errors[0] < (1.5 if heavy else 1.1) * errors[1]
    assert 0.93 < np.mean(hits) < 0.97


def test_only_repeated_records_can_show_counts_to_be_steadier_than_poisson():
    rng = np.random.default_rng(0)
    player = np.arange(1200) % 300
    rows = pd.DataFrame({"player": player, "week": np.arange(1200) // 300})
    rows["n"] = rng.integers(3, 150, 300)[player]
    rows["events"] = rng.binomial(rows.n, rng.beta(50, 50, 300)[player])
    totals = rows.groupby("player").sum()
    assert estimators.fit(totals.events, totals.n, family="poisson").dispersion >= 1
    by_week = estimators.fit("events", "n", data=rows, player="player", family="poisson")
    assert by_week.dispersion == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("signal", [0.1, 0.5, 0.95])
def test_where_equal_sizes_hide_the_noise_the_intervals_hold_whatever_it_is(signal):
    rng = np.random.default_rng(0)
    truth = rng.normal(0, np.sqrt(signal), 400)
    means = truth + rng.normal(0, np.sqrt(1 - signal), 400)
    lower, upper = estimators.fit(10 * means, np.full(400, 10), family="normal").interval
    extreme = np.abs(means) > 1.5
    assert np.mean(((lower < truth) & (truth < upper))[extreme]) > 0.9


def test_a_few_means_without_their_spread_keep_each_raw_mean_within_reach():
    n, means = np.array([130, 180, 140, 750, 210, 1150, 680]), np.array([6, 5, 2, 5, 10, 3, 4])
    lower, upper = estimators.fit(n * means, n, family="normal").interval
    assert ((lower < means) & (means < upper)).all()


def test_one_wild_record_does_not_set_the_noise():
    rng = np.random.default_rng(0)
    n = np.append(300, rng.uniform(300, 860, 599))
    truth = np.append(15, rng.gamma(4, 0.15 / 4, 599))
    fit = estimators.fit(rng.poisson(n * truth), n, family="poisson")
    assert fit.dispersion < 3
    assert fit.estimate[0] > 14


@pytest.mark.parametrize("fit", [estimators.fit, estimators.project])
@pytest.mark.parametrize(
    ("family", "per", "times", "plus"), [("poisson", 1 / 90, 1, 0), ("normal", 1, -1e4, 1e6)]
)
def test_units_change_nothing(fit, family, per, times, plus):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"player": np.arange(240) % 80, "season": np.arange(240) // 80})
    rows["n"], rows["side"] = exposures(rng, 240).round(), rows.player % 2
    rows["total"] = rng.poisson(rows.n**1.2 * rng.gamma(9, 0.01, 80)[rows.player])
    # Positive means may be taken as skewed, and then only their scale is free.
    rows["total"] -= rows.n * (family == "normal")
    other = rows.assign(n=per * rows.n, total=times * rows.total + plus * rows.n)
    roles = {"player": "player", "season": "season", "group": "side", "family": family}
    first, second = (fit("total", "n", data=each, **roles) for each in (rows, other))
    assert first.chance_of_trend > 0.5
    assert (second.estimate - plus) * per / times == pytest.approx(first.estimate, rel=1e-3)
    assert second.sd * per / abs(times) == pytest.approx(first.sd, rel=5e-3)


def positions(rng, **groups):
    """Each group is given as its size, its mean and its spread."""
    rows = pd.concat(
        pd.DataFrame({"position": name, "truth": rng.normal(mean, spread, size), "n": 100})
        for name, (size, mean, spread) in groups.items()
    ).reset_index(drop=True)
    return rows.assign(made=rng.binomial(100, rows.truth), player=rows.index)


@pytest.mark.parametrize("size", [200, 2000])
def test_each_group_has_its_own_average_and_spread(size):
    rows = positions(np.random.default_rng(0), guard=(size, 0.4, 0.02), centre=(size, 0.6, 0.08))
    fit = estimators.fit("made", "n", data=rows, group="position")
    found = pd.DataFrame({"average": fit.averages, "weight": fit.weight}).groupby(rows.position)
    assert found.mean().average.tolist() == pytest.approx([0.6, 0.4], abs=0.012)
    # Talent's share of the variance is 0.0064 of 0.0087, and 0.0004 of 0.0028.
    assert found.mean().weight.tolist() == pytest.approx([0.73, 0.14], abs=0.1)
    effects = fit.coefficients.loc[["group: centre", "group: guard"]]
    assert effects.estimate.tolist() == pytest.approx([0.405, -0.405], abs=0.04)
    assert (effects.std_error < 0.02).all()
    new = fit.predict([0, 0], [0, 0], group=["guard", "mascot"])
    assert new.estimate == pytest.approx([0.4, 0.5], abs=0.012)


def test_luck_cancels_within_a_group_and_its_average_is_its_record():
    """Relievers have the short records, and the worst of them are the shortest."""
    pitching = lahman("Pitching").query("yearID == 2019 and IPouts > 0")
    rows = pitching.groupby("playerID")[["G", "GS", "BB", "IPouts"]].sum().astype(int)
    rows["role"] = np.where(rows.GS >= rows.G / 2, "starter", "reliever")
    fit = estimators.fit("BB", "IPouts", family="poisson", data=rows, group="role")
    for _, each in rows.assign(estimate=fit.estimate, average=fit.averages).groupby("role"):
        recorded = each.BB.sum() / each.IPouts.sum()
        assert each.average.to_numpy() == pytest.approx(recorded, rel=1e-3)
        assert np.average(each.estimate, weights=each.IPouts) == pytest.approx(recorded, rel=0.03)


def test_a_small_groups_average_is_among_its_estimates():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"group": np.repeat(np.arange(60), 4), "n": rng.integers(5, 40, 240)})
    rows["made"] = rng.binomial(rows.n, rng.beta(3, 9, 240))
    fit = estimators.fit("made", "n", data=rows, group="group")
    above = pd.Series(fit.estimate > fit.averages).groupby(rows.group).sum()
    assert above.between(1, 3).all()


def test_a_player_of_no_known_group_is_one_of_the_league_at_large():
    rows = positions(np.random.default_rng(0), guard=(450, 0.4, 0.02), centre=(50, 0.6, 0.02))
    fit = estimators.fit("made", "n", data=rows, group="position")
    assert fit.predict([0], [0], group="mascot").estimate == pytest.approx([0.42], abs=0.005)


def test_a_small_group_borrows_from_the_league():
    rows = positions(np.random.default_rng(0), **dict.fromkeys("abcdef", (30, 0.4, 0.03)))
    rows.loc[len(rows)] = {"position": "alone", "n": 10, "made": 9}
    fit = estimators.fit("made", "n", data=rows, group="position")
    assert 0.4 < fit.averages[-1] < 0.48


def test_a_group_that_has_gone_does_not_move_the_earlier_seasons():
    rng, groups = np.random.default_rng(0), {"a": (60, 0.2, 0), "b": (60, 0.5, 0)}
    rows = pd.concat(
        [positions(rng, **groups, c=(60, 0.8, 0)).assign(t=1), positions(rng, **groups).assign(t=2)]
    )
    fit = estimators.fit("made", "n", data=rows, player="player", season="t", group="position")
    assert np.abs(fit.estimate - rows.query("t == 2").truth).mean() < 0.01
    assert fit.shrinkage.model.earlier.rate[:60].mean() == pytest.approx(0.2, abs=0.02)


def test_many_categories_are_shrunken_by_as_much_as_they_differ():
    def fitted_spread(spread):
        rng = np.random.default_rng(0)
        clubs = {f"club {at}": (3, rng.normal(0.4, spread), 0.01) for at in range(100)}
        fit = estimators.fit("made", "n", data=positions(rng, **clubs), covariates="position")
        return fit.coefficients.estimate.iloc[1:].std() * 0.24

    # A club's own mean has the noise 0.029.
    assert fitted_spread(0) < 0.008
    assert fitted_spread(0.08) == pytest.approx(0.075, abs=0.01)


@pytest.mark.parametrize(
    ("module", "constant", "value"), [(design, "MOST_DENSE", 999), (updating, "RUN", 10**6)]
)
def test_sparse_columns_and_short_runs_of_rows_change_nothing(monkeypatch, module, constant, value):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"player": rng.integers(0, 900, 4000), "t": rng.integers(0, 3, 4000)})
    # A club comes and goes, and some players share their seasons among several coaches.
    rows["club"], rows["coach"] = rows.player % (24 - rows.t), rng.integers(0, 30, 4000).astype(str)
    rows["age"], rows["n"] = rows.player % 13 + rows.t, rng.integers(5, 300, 4000)
    rows["made"] = rng.binomial(
        rows.n, 0.2 + rows.club / 200 + rows.n / 3000 + rows.player % 7 / 70
    )
    roles = {"player": "player", "season": "t", "group": "club", "covariates": ["coach", "age"]}

    def results():
        fit = estimators.project("made", "n", data=rows, **roles)
        new = fit.predict([0], [0], group="new", covariates={"coach": ["3"], "age": [5]})
        return np.concatenate(
            [fit.estimate, fit.sd, fit.coefficients.std_error, new.estimate, new.sd]
        )

    monkeypatch.setattr(updating, "RUN", 1)
    found = results()
    monkeypatch.setattr(module, constant, value)
    assert found == pytest.approx(results(), rel=1e-6)
