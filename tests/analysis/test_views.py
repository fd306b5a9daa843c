from types import SimpleNamespace

import numpy as np
import pytest

from tests.support.scenes import room, write_scene
from vidsum_core.analysis import views
from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.base.ranges import lengths
from vidsum_core.settings import SummaryOptions
from vidsum_core.store.features import Features
from vidsum_core.store.space import FeatureSpace


def spans_of(vectors):
    times = np.arange(len(vectors)) / 2
    features = Features.from_vectors(times, vectors, FeatureSpace(backbone="any"))
    return views.view_spans(features, times[1::3].tolist(), len(vectors) / 2)


def test_a_short_shot_gets_a_picture_and_a_frozen_one_gets_few():
    vectors = np.tile([1.0, 0], (600, 1))
    vectors[301:305] = 0, 1
    spans = spans_of(vectors)
    assert [150.5, 152.5] in spans[:, :2].tolist()
    assert len(spans) <= 20 and lengths(spans).max() <= 30


@pytest.mark.parametrize("count", [2, 7, 100, 2000])
def test_views_lie_end_to_end_and_are_no_more_than_one_in_four_seconds(count):
    starts, ends, stills = spans_of(np.random.default_rng(count).normal(size=(count, 16))).T
    assert [*starts, count / 2] == [0, *ends]
    assert ((starts <= stills) & (stills < ends)).all()
    assert len(starts) <= max(6, count / 8)


class MeanColours:
    """A model that counts its pictures."""

    named, seen = SimpleNamespace(key="colours"), 0

    def picture_vectors(self, pictures, device, budget):
        vectors = np.array([np.asarray(each).mean(axis=(0, 1)) for each in pictures])
        self.seen += len(vectors)
        return vectors


def test_indexing_goes_on_where_it_stopped_and_makes_lost_stills_again(tmp_path, home, monkeypatch):
    tracks = tracks_of(write_scene(tmp_path / "a.mp4", lambda s: room(int(s) // 4), 24), SummaryOptions())
    tracks.entry.stills_path.write_bytes(b"damaged")
    monkeypatch.setattr(views, "_PICTURES_A_STEP", 2)
    model = MeanColours()
    arguments = tracks.source, tracks.entry, tracks.analysis, model, "cpu", ThreadBudget(1)

    def stop(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        views.views_of(*arguments, stop)
    made = views.views_of(*arguments)
    assert made["start_seconds"].tolist() == [0, 4, 8, 12, 16, 20] and model.seen == 6
    assert made["vector"] == pytest.approx(np.array([room(n).mean(axis=(0, 1)) for n in range(6)]), abs=3)
