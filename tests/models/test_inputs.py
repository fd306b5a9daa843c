from dataclasses import replace

import numpy as np
import pytest

from tests.training.planted import SPACE, planted
from vidsum_core.models.inputs import Inputs
from vidsum_core.store.features import Features


def rows(features, style):
    return np.concatenate([block for _, block in Inputs(features, style).blocks()])


def test_centred_rows_by_hand():
    features = Features.from_vectors([0, 1], [[1, 0], [0, 3]], SPACE)
    half = 0.5 / np.sqrt(0.5)
    expected = [[half, -half, -0.15, -0.15, 0], [-half, half, 0.15, 0.15, 0]]
    np.testing.assert_allclose(rows(features, "timed"), expected, atol=1e-3)


@pytest.mark.parametrize("style", ["raw", "scaled", "timed"])
def test_half_precision_gives_the_same_rows(style):
    features = planted(0, length=5000).features
    stored = rows(replace(features, directions=features.directions.astype(np.float16)), style)
    assert stored.dtype == np.float32
    np.testing.assert_allclose(stored, rows(features, style), atol=3e-3)


@pytest.mark.parametrize("level", [0, 5])
def test_a_frozen_picture_is_not_amplified(level):
    vectors = level * (1 + 1e-4 * np.random.default_rng(0).normal(size=(50, 8)))
    features = Features.from_vectors(np.arange(50), vectors, SPACE)
    assert abs(rows(features, "timed")[:, :9]).max() < 0.01
    assert np.isfinite(rows(features, "scaled")).all()
