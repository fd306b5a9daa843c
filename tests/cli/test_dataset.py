import json
import shutil

import av
import h5py
import numpy as np
import pytest
import yaml
from scipy.io import savemat

import vidsum_core
from tests.datasets.made import FRAMES, SHOTS, field_file, field_video
from tests.support.commands import wait_until, with_faults
from vidsum.cli.main import main
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.runner.run import Run

HEADER = "video,start,end,score,annotator\n"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Three 20-second videos at 10 frames a second, each of ten still shots."""
    folder = tmp_path_factory.mktemp("archive")
    (folder / "trips").mkdir()
    for seed, name in enumerate(("v1.mp4", "v2.mp4", "trips/v3.mp4")):
        random = np.random.default_rng(seed)
        with av.open(folder / name, "w") as output:
            stream = output.add_stream("mpeg4", 10, width=64, height=64)
            for _ in range(10):
                picture = random.integers(0, 256, (4, 4, 3), np.uint8).repeat(16, axis=0).repeat(16, axis=1)
                for _ in range(20):
                    output.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
            output.mux(stream.encode())
    return folder


def make(tmp_path, *words, status=0):
    out = tmp_path / "made.h5"
    assert main(["dataset", *map(str, words), "--out", str(out)]) == status
    return read_dataset(out) if status < 2 else None


def build(tmp_path, archive, rows, *words, status=0):
    (tmp_path / "labels.csv").write_text(HEADER + rows)
    return make(tmp_path, "build", archive, "--labels", tmp_path / "labels.csv", *words, status=status)


def test_labels_land_on_their_seconds_and_the_rest_stays_unlabelled(archive, tmp_path):
    dataset = build(tmp_path, archive, "v3,0:02,0:04,5,Ann\nv3,4,6,1,Ann\ntrips/v3.mp4,2,3,3,Bo\n")
    [video] = dataset.videos
    by_second = np.array([np.nan, np.nan, 0.75, 1, 0, 0, *[np.nan] * 14])
    expected = by_second[video.features.times_seconds.round(3).astype(int)]
    np.testing.assert_equal(video.example().targets, expected)
    assert (video.name, video.ratings.shape, dataset.space.is_external) == ("trips/v3.mp4", (2, 200), False)
    assert video.shots[:, 0].tolist() == list(range(0, 200, 20))


def test_marks_beside_ratings_are_the_best_and_the_worst_and_a_later_save_counts(archive, tmp_path):
    (tmp_path / "labels").mkdir()
    for name, rows in {
        "ratings.csv": "v1,0,2,1\nv1,2,4,3\nv1,4,6,5\nv1,6,8,keep\n",
        "marks.csv": "v1,8,10,0\nv1,10,12,1\n",
        "marks (1).csv": "v1,8,10,1\nv1,10,12,0\n",
    }.items():
        (tmp_path / "labels" / name).write_text(HEADER + rows)
    [video] = make(tmp_path, "build", archive, "--labels", tmp_path / "labels").videos
    assert video.ratings[0, 10:120:20].tolist() == [0, 0.5, 1, 1, 1, 0]


def test_rows_between_two_samples_are_noted(archive, tmp_path, capsys):
    build(tmp_path, archive, "v1,0.15,0.29,1\nv1,5,9,0\n")
    assert "between two samples: labels.csv line 2. If" in capsys.readouterr().err


def test_a_longer_row_between_two_sparse_samples_is_learned_from(archive, tmp_path, capsys):
    (tmp_path / "labels.csv").write_text(HEADER + "v1,1,3,1\nv1,7,9,0\n")
    [video] = make(
        tmp_path, "build", archive, "--labels", tmp_path / "labels.csv", "--sampling", "0.2"
    ).videos
    assert video.targets[:2].tolist() == [1, 0]
    assert "between two samples" not in capsys.readouterr().err


def test_identity_follows_content_and_the_fingerprint_follows_labels(archive, tmp_path):
    rows = "{0},0,10,1\n{0},10,20,0\n"
    first = build(tmp_path, archive, rows.format("v1.mp4"))
    moved = tmp_path / "moved"
    moved.mkdir()
    for name in ("renamed.mp4", "copy.mp4"):
        shutil.copy(archive / "v1.mp4", moved / name)
    renamed = build(tmp_path, moved, "renamed.mp4,0,10,1\ncopy.mp4,10,20,0\n")
    relabelled = build(tmp_path, archive, rows.format("v1.mp4") + "v1.mp4,12,13,1\n")
    assert first.fingerprint == renamed.fingerprint != relabelled.fingerprint
    assert first.videos[0].identity == relabelled.videos[0].identity


def test_labels_that_fit_no_video_are_named_and_the_old_file_stays(archive, tmp_path, capsys):
    good = "v1.mp4,0,5,1\nv1.mp4,5,9,0\n"
    fingerprint = build(tmp_path, archive, good + "gone.mp4,0,1,1\n", "--skip-missing").fingerprint
    for row, message in (
        ("gone.mp4,0,1,1", "the archive has no video"),
        ("v1.mp4,0,90,1", "0 to 90 s runs past"),
    ):
        build(tmp_path, archive, good + row, status=2)
        assert f"labels.csv line 4: {message}" in capsys.readouterr().err
    assert read_dataset(tmp_path / "made.h5").fingerprint == fingerprint


def test_an_archive_with_no_labels_gives_a_capped_sample(archive, tmp_path, capsys):
    dataset = make(tmp_path, "build", archive, "--unlabelled-videos", 2, "--unlabelled-minutes", 0.1)
    assert [video.example().targets for video in dataset.videos] == [None, None]
    for video in dataset.videos:
        assert video.features.times_seconds[[0, -1]] == pytest.approx([7, 12.5], abs=0.5)
    assert main(["evaluate", str(tmp_path / "made.h5"), "--model", "salience"]) == 2
    assert "has no labels" in capsys.readouterr().err


def test_an_unreadable_video_is_left_out_with_status_1(archive, tmp_path, capsys):
    (tmp_path / "broken.mp4").write_bytes(b"no video" * 100)
    dataset = make(tmp_path, "build", archive / "v1.mp4", tmp_path / "broken.mp4", status=1)
    assert [video.name for video in dataset.videos] == ["v1.mp4"]
    assert "Left out: broken.mp4" in capsys.readouterr().err


def test_summes_files_get_features_from_the_videos(archive, tmp_path, capsys):
    for name, frame_count in (("v1", 198), ("v2", 400)):
        user_score = np.zeros((frame_count, 2))
        user_score[20:40, 0] = user_score[30:40, 1] = 3
        savemat(tmp_path / f"{name}.mat", {"user_score": user_score, "FPS": 10})
    [video] = make(tmp_path, "import", tmp_path, "--videos", archive, status=1).videos
    assert video.summaries.sum(axis=1).tolist() == [20, 10]
    seconds = video.features.times_seconds.round(3).astype(int)
    assert np.array_equal(video.targets, 0.5 * (seconds == 2) + (seconds == 3))
    assert (video.frame_count, len(video.features)) == (198, 40)
    assert "v2: the annotations cover 40.0 s" in capsys.readouterr().err


@pytest.mark.parametrize("form", ["table", "pictures"])
def test_keyframes_become_keyshots(archive, tmp_path, form):
    marks = [("user1", 45), ("user1", 50), ("user1", 130), ("user2", 130)]
    (tmp_path / "table").write_text("Video;User;Frame\n" + "".join(f"v2;{who};{at}\n" for who, at in marks))
    for who, frame in marks:
        (tmp_path / "pictures/v2" / who).mkdir(parents=True, exist_ok=True)
        (tmp_path / "pictures/v2" / who / f"Frame{frame}.jpeg").touch()
    make(tmp_path, "import", tmp_path / form, status=2)
    [video] = make(tmp_path, "import", tmp_path / form, "--videos", archive).videos
    assert [np.flatnonzero(row).tolist() for row in video.summaries] == [[*range(40, 60)], [*range(120, 140)]]
    assert video.per_frame(video.targets)[[30, 45, 50, 130]].tolist() == [0, 0.5, 0.5, 1]


def test_tvsums_table_adds_ratings_to_a_file_of_the_fields(tmp_path, capsys):
    fields = field_video(0)
    rows = ["-abc_1\tVT\t" + ",".join(f"{rating:.0f}" for rating in row) for row in fields["user_scores"]]
    (tmp_path / "anno.tsv").write_text("\n".join(rows))
    public = field_file(tmp_path / "public.h5", 1, user_scores=None)
    [video] = make(tmp_path, "import", tmp_path / "anno.tsv", "--like", public).videos
    assert (video.name, str(video.features.space)) == ("-abc_1", "external:public")
    assert np.array_equal(video.ratings, fields["user_scores"])
    assert np.array_equal(video.summaries, fields["user_summary"])
    assert video.targets == pytest.approx(fields["gtscore"])
    (tmp_path / "anno.tsv").write_text("\n".join([*rows, rows[0][:-2]]))
    make(tmp_path, "import", tmp_path / "anno.tsv", status=2)
    assert "anno.tsv line 4: 599 ratings" in capsys.readouterr().err


@pytest.mark.parametrize("split_name", ["splits.json", "splits.yml"])
def test_an_export_has_what_the_fields_code_reads(tmp_path, capsys, split_name):
    source, split_file = field_file(tmp_path / "a.h5", 6, user_summary=None), tmp_path / split_name
    with h5py.File(source, "a") as file:
        file["video_6/user_scores"][:, 0] = np.nan
    make(tmp_path, "export", source, "--split-file", split_file)
    splits = (json.loads if split_name.endswith("json") else yaml.safe_load)(split_file.read_text())
    tested = sorted(key.rpartition("/")[2] for split in splits for key in split["test_keys"])
    with h5py.File(tmp_path / "made.h5") as file:
        assert tested == list(file) == [f"video_{number}" for number in range(1, 6)]
        group = file["video_1"]
        assert group["n_frames"][()] == group["n_frame_per_seg"][()].sum() == FRAMES
        assert group["features"].shape[:1] == group["gtsummary"].shape == (group["n_steps"][()],)
        assert group["user_summary"][()].sum(axis=1).tolist() == [0.15 * FRAMES] * 3
        assert np.array_equal(group["change_points"], SHOTS)
    assert main(["dataset", "info", str(tmp_path / "made.h5"), "--splits", str(split_file)]) == 0
    assert "Every video is tested exactly once." in capsys.readouterr().out


def ratings_from(tmp_path, archive, files):
    """Of v1, at 0.5 s, 2.5 s and so on."""
    for name, rows in files.items():
        (tmp_path / "labels" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "labels" / name).write_text(HEADER + rows)
    [video] = make(tmp_path, "build", archive, "--labels", tmp_path / "labels").videos
    return video.ratings[0, 5::20].tolist()


def test_a_file_of_only_ones_is_the_lowest_rating_unless_a_page_saved_it(archive, tmp_path):
    files = {
        "a.csv": "v1,0,2,5\nv1,2,4,3\n",
        "b.csv": "v1,4,6,1\n",
        "labels-2027-01-02T030405Z-all.csv": "v1,6,8,1\n",
    }
    assert ratings_from(tmp_path, archive, files)[:4] == [1, 0.5, 0, 1]


def test_a_later_files_long_mark_beats_an_earlier_short_one(archive, tmp_path):
    files = {"1.csv": "v1,2,4,keep\nv1,6,8,keep\n", "2.csv": "v1,0,1,keep\nv1,0,6,drop\n"}
    assert ratings_from(tmp_path, archive, files)[:4] == [1, 0, 0, 1]


def test_a_folder_of_labels_leaves_out_backups_and_vidsums_own_tables(archive, tmp_path):
    vidsum_core.summarize(archive / "v2.mp4", out=tmp_path / "labels/out", video=False)
    files = {"a.csv": "v1,0,2,1\nv1,2,4,0\n", ".ipynb_checkpoints/a-checkpoint.csv": "v3,0,2,1\n"}
    assert (tmp_path / "labels/out/v2.mp4/summary.csv").exists()
    assert ratings_from(tmp_path, archive, files)[:2] == [1, 0]


def test_all_errors_of_a_file_come_in_one_round(archive, tmp_path, capsys):
    rows = "v1,0,2,1,Ann,extra\nv9,soon,2,great\nv1,5,99,1\n" + "v2,3,2,1\n" * 12
    build(tmp_path, archive, rows, status=2)
    message = capsys.readouterr().err
    for expected in (
        "line 2: it has more",
        "'soon'",
        "'great'",
        "no video 'v9'",
        "line 4: 5 to 99 s",
        "line 16: end",
    ):
        assert expected in message


@pytest.mark.slow
def test_a_full_disk_is_a_message_and_leaves_no_file(archive, tmp_path, commands):
    make(tmp_path, "build", archive)  # fills the store
    limited = ["sh", "-c", 'ulimit -f 40; exec "$@"', "sh"]
    ended = commands.run(*limited, "vidsum", "dataset", "build", archive, "--out", tmp_path / "full/new.h5")
    assert (ended.returncode, list((tmp_path / "full").iterdir())) == (2, [])
    assert "make room" in ended.stderr


@pytest.mark.slow
def test_a_file_that_crashes_or_hangs_the_decoder_costs_only_itself(archive, tmp_path, home, commands):
    source = shutil.copytree(archive, tmp_path / "videos")
    (source / "v1.mp4").rename(source / "segfault.mp4"), (source / "v2.mp4").rename(source / "hang.mp4")
    impatient = (
        "import sys, vidsum_core.settings as settings; settings.STALL_SECONDS = 8\n"
        "from vidsum.cli.main import main; sys.exit(main())"
    )
    words = ["dataset", "build", source, "--out", tmp_path / "made.h5"]
    ended = commands.run("python", "-c", impatient, *words, env=with_faults(tmp_path / "faults"))
    assert ended.returncode == 1, ended.stderr
    assert "segfault.mp4: the file crashed" in ended.stderr and "hang.mp4: the decoder hung" in ended.stderr
    assert [video.name for video in read_dataset(tmp_path / "made.h5").videos] == ["trips/v3.mp4"]
    assert wait_until(lambda: not commands.alive(), 10)


def test_the_notes_of_the_extraction_reach_the_user(archive, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Run, "notes", lambda _: ["the GPU is full"])
    make(tmp_path, "build", archive)
    assert "the GPU is full" in capsys.readouterr().err
