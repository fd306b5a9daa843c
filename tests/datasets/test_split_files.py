import json

import pytest

from tests.datasets.made import field_file
from vidsum_core.base.errors import VidsumError
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.datasets.split_files import read_splits


def splits_of(tmp_path, train, test, names=("my_summe", "my_tvsum")):
    (tmp_path / "folds.json").write_text(json.dumps([{"train_keys": train, "test_keys": test}], indent="\t"))
    datasets = [read_dataset(field_file(tmp_path / f"{name}.h5", 2)) for name in names]
    return datasets, read_splits(tmp_path / "folds.json", datasets)


def test_keys_find_renamed_files_by_their_benchmark(tmp_path):
    train = ["../datasets/eccv16_dataset_tvsum_google_pool5.h5/video_1", "my_summe/video_2"]
    (summe, tvsum), [split] = splits_of(tmp_path, train, ["eccv16_dataset_summe_google_pool5/video_1"])
    assert (split.train, split.test) == ((tvsum.videos[0], summe.videos[1]), summe.videos[:1])


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (["video_1", "video_2"], ["video_2"], "split 1 both trains and tests on video_2"),
        (["video_1"], ["video_3"], "my_tvsum has no video_3"),
        (["summe.h5/video_1"], ["summe.h5/video_2"], "needs the data set summe, and was given my_tvsum"),
        (["video_1"], [], "test_keys should list keys"),
    ],
)
def test_bad_splits_are_refused(tmp_path, train, test, message):
    with pytest.raises(VidsumError, match=message):
        splits_of(tmp_path, train, test, ["my_tvsum"])


@pytest.mark.parametrize("name", ["summe_aug.yml", "summe_aug_splits.json"])
def test_the_public_augmented_splits_are_read(real_data, tmp_path, name):
    datasets = [
        read_dataset(field_file(tmp_path / f"{benchmark}.h5", 50))
        for benchmark in ("summe", "tvsum", "ovp", "youtube")
    ]
    splits = read_splits(real_data / "splits" / name, datasets)
    assert [(len(split.train), len(split.test)) for split in splits] == [(159, 5)] * 5
    assert {video for split in splits for video in split.test} <= set(datasets[0].videos)
