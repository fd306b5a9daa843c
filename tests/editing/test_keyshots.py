from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidsum_core.editing.keyshots import keyshots


@given(st.lists(st.integers(1, 12), min_size=1, max_size=8), st.integers(0, 99))
def test_no_set_of_shots_within_the_budget_has_a_greater_sum_of_means(lengths, seed):
    edges = np.cumsum([0, *lengths])
    scores = np.random.default_rng(seed).random(edges[-1])
    shots = np.stack([edges[:-1], edges[1:] - 1], axis=1)
    means = np.array([scores[first : last + 1].mean() for first, last in shots])
    best = max(
        means[list(subset)].sum()
        for size in range(len(lengths) + 1)
        for subset in combinations(range(len(lengths)), size)
        if sum(lengths[index] for index in subset) <= edges[-1] // 2
    )
    chosen = keyshots(scores, shots, 0.5)
    assert chosen.sum() <= edges[-1] // 2
    assert means[chosen[shots[:, 0]]].sum() == pytest.approx(best)


def test_unlabelled_frames_add_nothing_to_the_budget():
    scores = np.array([0.2, 0.2, 0.9, np.nan, 0.5, *[np.nan] * 5])
    chosen = keyshots(scores, np.array([[0, 1], [2, 3], [4, 4], [5, 9]]), 0.25)
    assert np.flatnonzero(chosen).tolist() == [2]
