from dataclasses import replace

import numpy as np
import pytest

from estimators.counts import Record, checked_counts
from estimators.families import NORMAL
from estimators.methods.marcel import marcel


def season(people, successes, trials):
    return Record(checked_counts(successes, trials), np.array(people))


# The league's rates are 0.9, 0.2, 0.25 and 0.3. Player 7 misses a season, and player 9 is new.
SEASONS = [
    season([7, 8], [90, 90], [100, 100]),
    season([8, 7], [10, 70], [100, 300]),
    season([8, 3], [40, 60], [200, 200]),
    season([7, 9], [140, 10], [400, 100]),
]
VETERAN = (5 * 140 + 3 * 70 + 1200 * (2000 * 0.3 + 900 * 0.2) / 2900) / (2900 + 1200)
NEWCOMER = (5 * 10 + 1200 * 0.3) / (500 + 1200)


def rebaselined(veteran, newcomer):
    """Scaled to the last season's league rate, on its 400 and 100 trials."""
    factor = 0.3 / (0.8 * veteran + 0.2 * newcomer)
    return pytest.approx([factor * veteran, factor * newcomer])


def test_three_seasons_weighted_padded_and_rebaselined():
    assert marcel(SEASONS) == rebaselined(VETERAN, NEWCOMER)
    assert marcel(SEASONS[-1:], padding=100) == rebaselined(730 / 2100, 80 / 600)


def test_the_young_improve_twice_as_fast_as_the_old_decline():
    age = np.array([34, 24])
    assert marcel(SEASONS, age=age) == rebaselined(0.985 * VETERAN, 1.03 * NEWCOMER)
    assert marcel(SEASONS, age=age, better="lower") == rebaselined(1.015 * VETERAN, 0.97 * NEWCOMER)
    assert marcel(SEASONS, age=np.array([np.nan, 24])) == rebaselined(VETERAN, 1.03 * NEWCOMER)


def test_means_are_padded_with_two_regular_seasons_of_their_own_group():
    counts = replace(SEASONS[-1].counts, successes=np.array([-800.0, 700]), family=NORMAL)
    padding = 2 * 370
    regressed = np.array([-4000 - padding / 5, 3500 - padding / 5]) / (
        np.array([2000, 500]) + padding
    )
    shift = -0.2 - regressed @ [0.8, 0.2]
    assert marcel([Record(counts)]) == pytest.approx(regressed + shift)
    apart = replace(counts, groups=np.array(["a", "b"], object))
    assert marcel([Record(apart)]) == pytest.approx([-2, 7])
