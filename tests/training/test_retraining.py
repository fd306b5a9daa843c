from dataclasses import replace

import pytest

from tests.datasets.made import field_file
from vidsum_core.base.errors import VidsumError
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.store.space import FeatureSpace
from vidsum_core.training.retraining import inputs_key, material_for
from vidsum_core.training.run_options import RetrainOptions

SPACE = FeatureSpace(backbone="resnet50", sampling="1")


def options(**changes):
    return RetrainOptions.checked(source="/videos", **changes)


def test_the_key_follows_videos_labels_and_settings_and_nothing_else(tmp_path):
    dataset = read_dataset(field_file(tmp_path / "made.h5", 3))
    first, *others = dataset.videos
    key = inputs_key(dataset, options())
    moved = replace(dataset, videos=(*others, replace(first, name="renamed")))
    assert inputs_key(moved, options(workers=3, device="cpu")) == key
    changed = [
        inputs_key(replace(dataset, videos=tuple(others)), options()),
        inputs_key(replace(dataset, videos=(replace(first, targets=1 - first.targets), *others)), options()),
        *(inputs_key(dataset, options(**{name: 5})) for name in ("seed", "epochs", "least_videos")),
    ]
    assert len({key, *changed}) == 6


def test_without_labels_only_acgan_has_anything_to_learn_from(tmp_path):
    (tmp_path / "labels.csv").write_text("video,start,end,score\n")
    for labels in ([], tmp_path, tmp_path / "labels.csv"):
        assert material_for(options(labels=labels), SPACE) is None
        material = material_for(options(labels=labels, model="acgan"), SPACE)
        assert (material.labels, material.unlabelled_videos) == ([], 200)


def test_the_data_set_is_in_the_given_space_and_has_only_what_the_model_uses(tmp_path):
    (tmp_path / "labels.csv").write_text("video,start,end,score\na.mp4,0,1,1\n")
    material = material_for(options(labels=tmp_path, unlabelled_videos=9), SPACE)
    assert (material.feature_space(), material.labels, material.unlabelled_videos) == (SPACE, tmp_path, 0)


def test_a_missing_labels_file_is_not_taken_for_no_labels(tmp_path):
    with pytest.raises(VidsumError, match="typo"):
        material_for(options(labels=tmp_path / "typo.csv"), SPACE)
