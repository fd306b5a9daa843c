"""What the media stages find reaches the user, and their settings decide what is made again."""

import json

import pyarrow.parquet as pq
import pytest

import vidsum_core
from tests.support.clips import X264, Clip, read_back, write_clip
from tests.support.media import H264, PATTERN, decibels, ffmpeg, sound_in
from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.archive.plan import plan_archive
from vidsum_core.runner.local import this_process
from vidsum_core.runner.run import Run
from vidsum_core.settings import ArchiveOptions, FeatureOptions


def run(folder, **settings):
    started = Run(
        plan_archive(
            ArchiveOptions(source=str(folder / "videos"), out=folder / "out", budget="1s", **settings)
        )
    )
    started.work(this_process)
    return started


def test_picking_tracks_makes_the_summary_again_and_silence_is_told(tmp_path):
    clip = Clip(seconds=2, second_sound=True, sounding_track=1)
    path, summary = write_clip(tmp_path / "videos/a.mp4", clip), tmp_path / "out/a.mp4/summary.mp4"
    write_clip(tmp_path / "videos/mute.mp4", clip.but(sounding_track=None))
    assert run(tmp_path).notes() == [] and decibels(sound_in(summary)) > -12
    [note] = run(tmp_path, sound_tracks="1").notes()
    assert (
        note.startswith("1 summary video came out silent")
        and note.endswith(": a.mp4")
        and decibels(sound_in(summary)) < -90
    )
    loudest = [
        tracks_of(path, FeatureOptions(sound_tracks=choice)).loudness.max() for choice in ("1", "auto")
    ]
    assert loudest[0] == 0 and loudest[1] > 85
    assert len(run(tmp_path, sound_tracks="3").tally.failed) == 2
    assert not run(tmp_path, sound_tracks="2").tally.failed


def test_the_date_is_listed_and_a_path_map_rewrites_only_the_timelines(tmp_path):
    (tmp_path / "videos").mkdir()
    ffmpeg(f"{PATTERN} {H264} -metadata creation_time=2021-06-05T10:00:00Z", tmp_path / "videos/a.mov")
    run(tmp_path)
    folder = tmp_path / "out/a.mov"
    assert pq.read_table(tmp_path / "out/manifest.parquet")["recorded_at"].to_pylist() == [
        "2021-06-05T10:00:00Z"
    ]
    assert vidsum_core.Summary.read(folder / "summary.json").recorded_at == "2021-06-05T10:00:00Z"
    written = (folder / "summary.mp4").stat().st_mtime_ns
    run(tmp_path, path_map=f"{tmp_path}/videos=/Volumes/footage")
    assert "file:///Volumes/footage/a.mov" in (folder / "summary.fcpxml").read_text()
    assert (folder / "summary.mp4").stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("earlier", "is_kept"),
    [({}, True), ({"width": 320}, False), ({"first_frame_seconds": 0.04}, False)],
    ids=["read right", "another picture", "a frame late"],
)
def test_an_earlier_readers_analysis_is_kept_unless_it_is_wrong(tmp_path, home, earlier, is_kept):
    path = write_clip(tmp_path / "a.avi", Clip(seconds=2, options=X264 | {"bf": "0"}, sound="pcm_s16le"))
    stored = tracks_of(path, FeatureOptions()).entry.features_path
    table = pq.read_table(stored)
    header = json.loads(table.schema.metadata[b"vidsum"])
    header["info"] = {
        name: value for name, value in header["info"].items() if name not in ("crop", "reader")
    } | earlier
    pq.write_table(table.replace_schema_metadata({"vidsum": json.dumps(header)}), stored)
    before = stored.read_bytes()
    vidsum_core.summarize(path, "100%", out=tmp_path / "out")
    assert (stored.read_bytes() == before) == is_kept
    assert read_back(tmp_path / "out/a.avi/summary.mp4")[0][0][1].shape == (96, 192, 3)
