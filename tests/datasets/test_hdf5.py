from dataclasses import replace

import h5py
import numpy as np
import pytest

from tests.datasets.made import FRAMES, SAMPLES, SHOTS, field_file, field_video, write_groups
from tests.training.planted import planted, with_views
from vidsum_core.base.errors import VidsumError
from vidsum_core.datasets.hdf5 import check_replaceable, read_dataset, write_dataset


def test_writing_and_reading_again_keeps_the_space_the_identities_and_the_fingerprint(tmp_path):
    first = read_dataset(field_file(tmp_path / "a.h5", 11), "made")
    write_dataset(first, tmp_path / "b.h5")
    second = read_dataset(tmp_path / "b.h5", "ignored")
    assert [video.key for video in second.videos] == [f"video_{index}" for index in range(1, 12)]
    assert str(second.space) == "external:made"
    assert second.fingerprint == first.fingerprint
    assert second.videos[0].features.vectors() == pytest.approx(field_video(0)["features"], abs=1e-5)


def test_the_fingerprint_follows_labels_and_videos_but_not_order_or_names(tmp_path):
    dataset = read_dataset(field_file(tmp_path / "a.h5", 2))
    one, two = dataset.videos
    relabelled = replace(one, ratings=one.ratings[:, ::-1])
    assert replace(dataset, videos=(two, replace(one, key="x", name="y"))).fingerprint == dataset.fingerprint
    assert relabelled.identity == one.identity != two.identity
    for videos in ((one,), (relabelled, two)):
        assert replace(dataset, videos=videos).fingerprint != dataset.fingerprint


def test_the_quirks_of_public_files_are_taken(tmp_path):
    fields = field_video(0)
    quirks = {
        "gtscore": 1 + 4 * fields["gtscore"][:, None],
        "change_points": SHOTS + np.array([0, 1]),
        "user_summary": fields["user_summary"][:, :-1],
        "video_name": np.bytes_("Café".encode()),
    }
    video = read_dataset(field_file(tmp_path / "a.h5", 1, **quirks)).videos[0]
    assert (video.name, video.summaries.shape) == ("Café", (3, FRAMES))
    assert (video.targets.min(), video.targets.max()) == (0, 1)
    assert np.array_equal(video.shots, SHOTS)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gtscore": np.ones(3)}, "video_1: gtscore should have one value for each of the 40 samples"),
        ({"features": np.full((SAMPLES, 4), np.nan)}, "features should be finite"),
        ({"features": "text"}, "should hold numbers"),
        ({"picks": np.arange(SAMPLES)[::-1]}, "picks should be frame numbers in order"),
        ({"change_points": SHOTS[::-1]}, "change_points should be first and last frames"),
        ({"user_summary": np.ones((FRAMES, 3))}, r"user_summary has shape \(600, 3\)"),
        ({"n_frames": 10**12}, "the limit is"),
    ],
)
def test_bad_fields_are_named(tmp_path, changes, message):
    with pytest.raises(VidsumError, match=message):
        read_dataset(field_file(tmp_path / "a.h5", 1, **changes))


@pytest.mark.parametrize("way", ["link", "group link", "soft link", "storage", "virtual", "huge"])
def test_a_file_cannot_pull_in_another_file_or_all_the_memory(tmp_path, way):
    other = str(field_file(tmp_path / "other.h5", 1))
    path = field_file(tmp_path / "a.h5", 1, features=None)
    with h5py.File(path, "a") as file:
        group = file["video_1"]
        if way == "link":
            group["features"] = h5py.ExternalLink(other, "video_1/features")
        elif way == "group link":
            file["video_2"] = h5py.ExternalLink(other, "video_1")
        elif way == "soft link":
            group["away"] = h5py.ExternalLink(other, "video_1")
            group["features"] = h5py.SoftLink("/video_1/away/features")
        elif way == "storage":
            group.create_dataset("features", (SAMPLES, 8), "u1", external=[(other, 0, SAMPLES * 8)])
        elif way == "virtual":
            layout = h5py.VirtualLayout((SAMPLES, 8), "f4")
            layout[:] = h5py.VirtualSource(other, "video_1/features", (SAMPLES, 8))
            group.create_virtual_dataset("features", layout)
        else:
            group.create_dataset("features", (10**7, 10**4), "f4", chunks=True)
    with pytest.raises(VidsumError, match=r"links are not followed|in another file|limit of 4 GiB"):
        read_dataset(path)


def test_files_that_are_no_data_set_are_refused_and_never_written_over(tmp_path):
    (tmp_path / "text.h5").write_text("video,start,end,score")
    newer = field_file(tmp_path / "newer.h5", 1)
    with h5py.File(newer, "a") as file:
        file.attrs["format_version"] = 2
    for path, message in (
        (tmp_path / "text.h5", "not an HDF5 data set: make one"),
        (tmp_path / "absent.h5", "there is no file"),
        (write_groups(tmp_path / "scores.h5", {"video_1": [1.0]}), "holds no videos"),
        (newer, "upgrade vidsum"),
    ):
        with pytest.raises(VidsumError, match=message):
            read_dataset(path)
    for name in ("text.h5", "scores.h5"):
        with pytest.raises(VidsumError, match="choose another --out"):
            check_replaceable(tmp_path / name)


def test_the_image_text_track_is_kept_and_checked(tmp_path):
    plain = read_dataset(field_file(tmp_path / "plain.h5", 1))
    features = with_views(planted(0)).features
    write_dataset(
        replace(plain, videos=(replace(plain.videos[0], features=features),)), tmp_path / "viewed.h5"
    )
    found = read_dataset(tmp_path / "viewed.h5").videos[0].features
    assert found.viewer == features.viewer
    assert np.array_equal(found.view_vectors[found.view_of], features.view_vectors[features.view_of])
    with h5py.File(tmp_path / "viewed.h5", "a") as file:
        file["video_1/view_of"][0] = 40
    with pytest.raises(VidsumError, match="image-text track is damaged"):
        read_dataset(tmp_path / "viewed.h5")
