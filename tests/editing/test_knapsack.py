from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidsum_core.editing.knapsack import knapsack


@given(st.lists(st.tuples(st.floats(0, 1, width=32), st.integers(1, 30)), max_size=9), st.integers(0, 90))
def test_equals_brute_force(items, capacity):
    values, weights = np.array([v for v, _ in items], np.float32), np.array([w for _, w in items], int)
    chosen = knapsack(values, weights, capacity)
    best = max(
        float(values @ np.array(pick))
        for pick in product([0.0, 1.0], repeat=len(items))
        if weights @ pick <= capacity
    )
    assert weights[chosen].sum() <= capacity
    assert values[chosen].sum(dtype=float) == pytest.approx(best, abs=1e-9)
