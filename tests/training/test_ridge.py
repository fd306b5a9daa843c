from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from tests.training.planted import SPACE, brief, planted, videos
from vidsum_core.models.example import Example
from vidsum_core.models.inputs import Inputs
from vidsum_core.store.features import Features
from vidsum_core.training.fit import fit
from vidsum_core.training.lessons import lessons_of


def test_weights_equal_least_squares_on_the_labelled_rows():
    long, short = planted(0, length=5000), planted(1)
    long = replace(long, targets=np.where(np.arange(5000) % 7 < 3, long.targets, np.nan))
    losses = []
    model = fit(
        [long, short], [], brief("linear", ridge=9), on_epoch=lambda _, seen: losses.append(seen["loss"])
    )

    lessons = lessons_of([long, short], reads_views=False)
    rows = np.concatenate(
        [Inputs(each.features, "timed").rows(slice(None))[each.labelled] for each in (long, short)]
    )
    labels = np.concatenate([lesson.labels for lesson in lessons])
    left = labels - model.card.blend.prior_weight * np.concatenate([each.labelled_prior for each in lessons])
    root = np.sqrt(2)  # of the seconds that each sample stands for
    expected = np.linalg.lstsq(
        np.vstack([root * rows, 3 * np.eye(15)]), np.append(root * left, np.zeros(15))
    )[0]
    assert model.weights["weight"] == pytest.approx(expected, abs=1e-5)
    assert losses == pytest.approx([np.sum((rows @ expected - left) ** 2) / np.sum(labels**2)], rel=1e-3)


def test_smoothing_is_picked_only_where_importance_changes_slowly():
    def slow(seed):
        generator = np.random.default_rng(seed)
        targets = gaussian_filter1d(generator.random(200), 8).astype(np.float32)
        vectors = 1 + 0.05 * generator.normal(size=(200, 2)) + (targets[:, None] - 0.5) * [1, -1]
        return Example(str(seed), Features.from_vectors(np.arange(200) / 2, vectors, SPACE), targets)

    assert fit(videos(4, make=slow), [], brief("linear")).card.settings.smoothing_seconds >= 1
    assert fit(videos(4), [], brief("linear")).card.settings.smoothing_seconds <= 0.5
