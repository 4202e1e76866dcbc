from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from estimators.counts import checked_counts
from estimators.methods.auto import coefficients
from estimators.methods.auto.equations import solve
from estimators.methods.auto.rows import training_rows
from estimators.methods.auto.window import open_window
from estimators.records import Record


def flat_model(successes, trials):
    """The rows, their design, and the priors' means and standard deviations."""
    rows = training_rows(open_window([Record(checked_counts(successes, trials))]))
    design = coefficients.design(rows.curve, rows.covariates, rows.now)
    return rows, design, *coefficients.beliefs(rows.curve.shape[1] - 1, 0, False, trend=0)


def test_with_equal_trials_and_vague_priors_the_variance_is_the_unbiased_one():
    successes = np.array([210, 250, 300, 340, 420])
    rows, design, mean, sd = flat_model(successes, [1000] * 5)
    fitted = solve(rows, design, mean, 100 * sd, start=mean).expectation
    # Maximum likelihood would give a fifth less.
    assert fitted.variance(rows.trials) == pytest.approx(np.var(successes / 1000, ddof=1), rel=0.03)


@pytest.mark.parametrize(("made", "tried"), [(1, 20), (7, 8)])
def test_a_skewed_record_says_of_the_spread_only_what_it_does_not_say_of_the_mean(made, tried):
    rows, design, mean, sd = flat_model([made] * 2, [tried] * 2)
    mean[design.of_spread.start] = 0
    outcomes = np.arange(tried + 1)
    solutions = [
        solve(replace(rows, rate=np.array([each / tried])), design, mean, 0 * sd, start=mean)
        for each in outcomes
    ]
    centre, strength = solutions[0].expectation.mean, 1 / solutions[0].expectation.dispersion
    chance = stats.betabinom.pmf(outcomes, tried, centre * strength, (1 - centre) * strength)
    of_mean, of_spread = np.array([s.score[[0, design.of_spread.start]] for s in solutions]).T
    assert chance @ of_spread**2 > 0.01
    assert chance @ of_spread == pytest.approx(0, abs=1e-9)
    assert chance @ (of_mean * of_spread) == pytest.approx(0, abs=1e-9)
