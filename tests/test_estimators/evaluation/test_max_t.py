from itertools import combinations

import numpy as np
import pytest

from estimators.evaluation.comparison import MaxT


# Tukey's studentized range at 5%, from the printed tables.
@pytest.mark.parametrize(
    ("means", "freedom", "q"), [(3, 10, 3.877), (6, 20, 4.445), (10, 120, 4.560)]
)
def test_independent_means_give_tukeys_range(means, freedom, q):
    rows = np.array([a - b for a, b in combinations(np.eye(means), 2)])
    largest = MaxT.of(rows, freedom)
    assert largest.critical(0.05) == pytest.approx(q, rel=0.005)
    assert largest.exceeds(np.array([0, q])) == pytest.approx([1, 0.05], abs=0.002)
