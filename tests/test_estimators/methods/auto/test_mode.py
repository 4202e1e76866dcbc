import numpy as np
import pytest

import estimators
from estimators.methods.auto import mode, posterior


@pytest.mark.parametrize("seed", range(2))
def test_a_search_that_crosses_a_dispersion_of_one_does_not_leap_away(seed, monkeypatch):
    """The likelihood of counts has a corner at φ = 1, and a million players make it very sharp."""
    rng = np.random.default_rng(seed)
    minutes = rng.integers(90, 3400, 1_000_000)
    position = rng.integers(1, 6, len(minutes))
    goals = rng.poisson(rng.gamma(6, 0.02 * position) * minutes / 90)
    paths = []
    scoring = mode._scoring

    def note_dispersion(model, rows, parameters, *rest):
        paths[-1].append(parameters[model.columns("dispersion")].item())
        return scoring(model, rows, parameters, *rest)

    def start_a_path(*arguments):
        paths.append([])
        return mode.find_mode(*arguments)

    monkeypatch.setattr(mode, "_scoring", note_dispersion)
    monkeypatch.setattr(posterior, "find_mode", start_a_path)
    estimators.fit(goals, minutes, family="poisson")

    crossing = [np.array(path) for path in paths if min(path) < 0]
    assert crossing
    for log_phi in crossing:
        assert len(log_phi) < mode.MOST_STEPS
        assert np.abs(log_phi[np.argmax(log_phi < 0) :]).max() < 0.03
