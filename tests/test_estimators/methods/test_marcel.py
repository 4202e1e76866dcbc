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


def test_three_seasons_weighted_and_padded():
    assert marcel(SEASONS) == pytest.approx([VETERAN, NEWCOMER])
    assert marcel(SEASONS[-1:], padding=100) == pytest.approx([730 / 2100, 80 / 600])


def test_the_young_improve_twice_as_fast_as_the_old_decline():
    aged = marcel(SEASONS, age=np.array([34, 24]))
    assert aged == pytest.approx([0.985 * VETERAN, 1.03 * NEWCOMER])


def test_means_are_padded_with_two_regular_seasons_of_their_own_group():
    counts = replace(SEASONS[-1].counts, successes=np.array([-800.0, 700]), family=NORMAL)
    padding = 2 * 370
    assert marcel([Record(counts)])[0] == pytest.approx((-4000 - padding / 5) / (2000 + padding))
    apart = replace(counts, groups=np.array(["a", "b"], object))
    assert marcel([Record(apart)]) == pytest.approx([-2, 7])
