"""Constructed seasons that between them reach everything that the coursework report can say."""

import numpy as np
from wording import season

from report.reading.season import Cut, Omission, Origin, Reason


def drawn(players, spread, seed, trials=(150, 650)):
    """Simulated with the generator whose numbers NumPy promises never to change."""
    random = np.random.RandomState(seed)
    attempts = random.randint(*trials, size=players)
    talent = random.normal(0.4, spread, players)
    first, second = random.binomial(attempts, talent, size=(2, players))
    return season(first, attempts, second / attempts)


def _lucky_streaks_hold():
    """The first half shows no talent, and yet every record is repeated exactly."""
    successes = np.resize([46, 48, 52, 54], 24)
    return season(successes, 100, successes / 100)


def _talent_vanishes():
    """The first half shows great talent, and the second none."""
    return season(np.resize([20, 35, 65, 80], 24), 100, np.resize([0.49, 0.5, 0.51], 24))


def _long_records():
    """So many trials that the raw rates are all but exact, and the mean is hopeless."""
    trials = np.array([2, 9, 5, 3, 7, 4]) * 10_000_000
    rates = np.array([0.36, 0.39, 0.4, 0.41, 0.43, 0.5])
    return season(np.rint(rates * trials), trials, rates + np.array([1, -1, 2, 1, -2, 1]) * 1e-4)


def _negligible():
    """Every rate moves further out, so the slight shrinkage of long records hurts everyone."""
    rates = np.resize([0.2, 0.35, 0.65, 0.8], 24)
    return season(rates * 10_000, 10_000, rates + 0.1 * np.sign(rates - 0.5))


def _untidy():
    omissions = (
        Omission(Reason.TOTAL, ["9"], "shots.csv"),
        Omission(Reason.NO_TEST, ["P4"]),
        Omission(Reason.NO_TRIALS, [f"Q{at}" for at in range(12)]),
    )
    return season(
        [1, 20, 22, 18, 25],
        [1, 25, 26, 24, 28],
        [0.8, 0.8, 0.85, 0.75, np.nan],
        test_trials=np.array([5, 20, 20, 20, 0.0]),
        omissions=omissions,
        rounded=1,
        cut=Cut("week", ("1", "2"), ("3", "3"), at_middle=True),
        origin=Origin({"shots.csv": "0" * 64}, credit="A constructed league"),
        read_as="successes = made, trials = shots.",
    )


SEASONS = {
    "mean-wins": drawn(200, 0.008, seed=1),
    "mle-wins": drawn(100, 0.1, seed=2),
    "close-call": drawn(80, 0.017, seed=57),
    # Each held-out rate lies midway between the player's own rate and the mean.
    "draw": season([20, 40, 60, 80], 100, [0.35, 0.45, 0.55, 0.65]),
    "upset-by-chance": season([20, 40, 60, 80], 100, [0.5, 0.3, 0.7, 0.55]),
    "talent-vanishes": _talent_vanishes(),
    "no-talent": _lucky_streaks_hold(),
    "identical": season([40] * 6, 100, [0.35, 0.38, 0.41, 0.44, 0.47, 0.39]),
    "all-alike": season([50] * 4, 100, [0.4, 0.5, 0.6, 0.45]),
    "noise-equals-talent": season([40, 50, 50, 50, 60], 100, [0.42, 0.5, 0.47, 0.55, 0.58]),
    "nobody-succeeds": season([0] * 4, 10, [0, 0.1, 0, 0]),
    "everybody-succeeds": season([10, 11, 12, 13], [10, 11, 12, 13], [1, 1, 0.9, 1]),
    "long-records": _long_records(),
    "negligible": _negligible(),
    "untidy": _untidy(),
}
