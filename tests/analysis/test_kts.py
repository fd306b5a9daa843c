import math
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.textbook import textbook_kts
from vidsum_core import VidsumError, kts


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def objective(vectors, points, penalty=1.0):
    count, changes = len(vectors), len(points)
    scatter = sum(((shot - shot.mean(axis=0)) ** 2).sum() for shot in np.split(unit(vectors), points))
    return scatter + (penalty * changes / 2 * (math.log(count / changes) + 1) if changes else 0)


def partitions(count, shortest=1, longest=None):
    for changes in range(count):
        for points in combinations(range(1, count), changes):
            lengths = [b - a for a, b in pairwise((0, *points, count))]
            if min(lengths) >= shortest and max(lengths) <= (longest or count):
                yield list(points)


def planted(lengths, noise, seed, width=16):
    random = np.random.default_rng(seed)
    means = np.repeat(random.normal(size=(len(lengths), width)), lengths, axis=0)
    return means + noise * random.normal(size=means.shape)


@given(
    st.integers(0, 10**6),
    st.integers(1, 9),
    st.sampled_from([0.05, 0.3, 1, 2]),
    st.integers(1, 3),
    st.integers(3, 9),
)
def test_equals_brute_force(seed, count, penalty, shortest, longest):
    vectors = planted([1, 2, 3, 3], 0.5, seed, width=3)[:count]
    allowed = list(partitions(count, shortest, longest))
    if allowed:
        found = kts(vectors, penalty=penalty, shortest=shortest, longest=longest).tolist()
        assert found in allowed
        best = min(objective(vectors, points, penalty) for points in allowed)
        assert objective(vectors, found, penalty) == pytest.approx(best, abs=1e-8)


@given(st.integers(0, 10**6), st.integers(1, 8))
def test_fixed_number_of_shots_equals_brute_force(seed, shots):
    vectors = planted([4, 4], 1, seed, width=3)
    best = min((p for p in partitions(8) if len(p) == shots - 1), key=lambda p: objective(vectors, p))
    assert kts(vectors, shots=shots).tolist() == best


@pytest.mark.parametrize("seed", range(8))
def test_equals_the_full_table(seed):
    vectors = planted(np.random.default_rng(seed).integers(1, 20, 10), 0.3 * seed, seed)
    assert kts(vectors).tolist() == textbook_kts(unit(vectors))


@pytest.mark.parametrize("lengths", [[30, 9, 50, 21] * 5, [20, 400, 30, 100], [550]])
def test_shots_within_and_beyond_the_first_narrow_band(lengths):
    vectors = planted(lengths, 0.8, 0)
    assert kts(vectors).tolist() == textbook_kts(unit(vectors))


@pytest.mark.parametrize("changes", [1, 4, 11])
def test_agrees_with_ruptures(changes):
    ruptures = pytest.importorskip("ruptures", reason="it has no wheel for Python 3.14")
    vectors = planted([20, 7, 31, 12, 25], 1.5, changes)
    expected = ruptures.KernelCPD("linear", min_size=1).fit(unit(vectors)).predict(n_bkps=changes)
    assert kts(vectors, shots=changes + 1).tolist() == expected[:-1]


@pytest.mark.parametrize("vectors", [np.ones((50, 4)), np.zeros((50, 4)), np.ones((1, 4)), np.ones((0, 4))])
def test_constant_and_tiny_inputs_have_no_change_point(vectors):
    assert kts(vectors).tolist() == []


def test_long_input_in_half_precision_finds_the_planted_shots():
    lengths = np.random.default_rng(0).integers(20, 100, 40)
    found = kts(planted(lengths, 0.3, 0).astype(np.float16), longest=120)
    assert found.tolist() == np.cumsum(lengths)[:-1].tolist()


@pytest.mark.parametrize(
    ("vectors", "options", "message"),
    [
        (np.ones(5), {}, "shape"),
        (np.full((5, 2), np.nan), {}, "finite"),
        (np.ones((5, 2)), {"shots": 6}, "cannot be cut into 6 shots"),
        (np.ones((5, 2)), {"shortest": 3, "longest": 4}, "cannot be cut"),
        (np.ones((100_000, 1)), {"shortest": 2}, "set a lower `longest`"),
    ],
)
def test_refuses(vectors, options, message):
    with pytest.raises(VidsumError, match=message):
        kts(vectors, **options)
