from dataclasses import replace

import numpy as np
import pytest

from tests.support.clips import Clip, write_clip
from vidsum_core import VidsumError, summarize
from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.models.example import Example
from vidsum_core.settings import FeatureOptions
from vidsum_core.store.space import FeatureSpace
from vidsum_core.training.fit import fit
from vidsum_core.training.options import TrainingOptions


def test_a_model_folder_brings_its_own_feature_space_and_refuses_others(tmp_path):
    video = write_clip(tmp_path / "a.mp4", Clip(seconds=12, sound=None))
    features = tracks_of(video, FeatureOptions(sampling="3")).analysis.features
    targets = (features.times_seconds > 8).astype(np.float32)
    for name, space in (("own", features.space), ("public", FeatureSpace.external("tvsum"))):
        examples = [Example(key, replace(features, space=space), targets) for key in "ab"]
        fit(examples, [], TrainingOptions(model="linear", ridge=1, smoothing_seconds=0)).save(tmp_path / name)

    summary = summarize(video, model=tmp_path / "own")
    assert (summary.model, summary.feature_space) == (str(tmp_path / "own"), features.space)
    assert summary.segments[0].start_seconds >= 7.5
    with pytest.raises(VidsumError, match=r"3 samples a second.*googlenet"):
        summarize(video, model=tmp_path / "own", backbone="googlenet")
    with pytest.raises(VidsumError, match="external:tvsum"):
        summarize(video, model=tmp_path / "public")
