import numpy as np
import pytest

from benchmarks.portraits import BACKBONES, portrait_direction
from vidsum_core.models.salience import PORTRAITS, Salience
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


@pytest.mark.parametrize("vectors", [np.ones((1, 4)), np.ones((200, 4)), np.zeros((200, 4))])
def test_only_the_middle_stands_out_of_a_constant_video(vectors):
    scores = scores_of(vectors)
    assert scores == pytest.approx(scores[::-1]) and scores == pytest.approx(0.5, abs=0.13)
    assert (np.diff(scores[: len(scores) // 2]) > 0).all()


def test_a_look_is_rare_by_its_time_and_not_by_its_samples():
    times = np.concatenate([np.arange(0, 100, 5), np.arange(100, 110, 0.1), np.arange(110, 210, 5)])
    is_brief = (times >= 100) & (times < 110)
    cues = Salience().cues(
        Features.from_vectors(times, np.eye(2)[is_brief.astype(int)], FeatureSpace.external("x"))
    )
    assert cues["rarity"][is_brief].min() > 1 > cues["rarity"][[5, -5]].max()


@pytest.mark.parametrize("backbone", BACKBONES)
def test_a_portrait_direction_is_its_backbones_own(backbone):
    assert np.load(PORTRAITS / f"{backbone}.npy") == pytest.approx(portrait_direction(backbone), abs=1e-3)
