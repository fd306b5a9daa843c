import numpy as np
import pytest

from vidsum_core.scoring.salience import Salience
from vidsum_core.store.features import Features
from vidsum_core.store.space import FeatureSpace


def scores_of(vectors):
    return Salience().score(
        Features.from_vectors(np.arange(len(vectors)) / 2, vectors, FeatureSpace.external("x"))
    )


def test_long_vectors_score_high_whatever_the_backbones_scale():
    vectors = np.random.default_rng(0).normal(1, 0.01, (1200, 8))
    vectors[700:720] *= 2
    assert 700 <= scores_of(vectors).argmax() < 720
    assert scores_of(100 * vectors) == pytest.approx(scores_of(vectors), abs=0.01)


@pytest.mark.parametrize("vectors", [np.ones((1, 4)), np.ones((40, 4)), np.zeros((40, 4))])
def test_nothing_stands_out_of_a_constant_video(vectors):
    assert scores_of(vectors) == pytest.approx(0.5, abs=0.01)
