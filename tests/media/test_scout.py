"""Adaptive sampling, on scenes whose cuts and events are known."""

from itertools import pairwise

import av
import numpy as np
import pytest

from tests.support.media import ffmpeg
from tests.support.scenes import camera, room, shown_seconds, write_scene
from vidsum_core import summarize
from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.media.samples import SampledVideo
from vidsum_core.media.source import SourceFile
from vidsum_core.settings import FeatureOptions

pytestmark = pytest.mark.usefixtures("as_if_hd")

CUTS = [3.3, 7.1, 12.8, 14.4, 20.7, 27.2, 31.6, 38.3]
ENCODINGS = {
    "keyframes at cuts": "-crf 24 -g 80",
    "a keyframe a second": "-crf 24 -g 10 -sc_threshold 0 -bf 0",
    "a steady bit rate, with a keyframe in two seconds": "-b:v 150k -g 20 -sc_threshold 0",
    "a steady bit rate, with a keyframe in eight": "-b:v 150k -g 80 -sc_threshold 0",
}


def encoded(source, how, path):
    return ffmpeg(f"-i {source} -c:v libx264 -preset veryfast -threads 1 {how}", path)


def times_of(path):
    return np.array([sample.time_seconds for sample in SampledVideo(SourceFile.of(path), "adaptive", 32)])


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    def picture_at(seconds):
        shot = np.searchsorted(CUTS, seconds + 1e-6)
        return np.roll(room(shot), round(seconds * 4), axis=1) * (1, 0.6)[shot % 2]

    return write_scene(tmp_path_factory.mktemp("edited") / "a.mp4", picture_at, 44, crf=14)


@pytest.mark.parametrize("how", ENCODINGS)
def test_every_cut_is_found_and_no_part_holds_a_flash(edited, tmp_path, how):
    summary = summarize(encoded(edited, ENCODINGS[how], tmp_path / "a.mp4"), "40%")
    starts = np.array([shot.start_seconds for shot in summary.shots])
    assert all(np.abs(starts - cut).min() < 0.55 for cut in CUTS)
    assert summary.summary_seconds > 0.9 * summary.budget_seconds
    for part in summary.segments:
        shown = np.diff(np.clip([0, *CUTS, 44], part.start_seconds, part.end_seconds))
        assert shown[shown > 1e-3].min() > 0.5


def test_keyframes_at_cuts_spare_most_samples_and_long_blind_groups_none(edited, tmp_path):
    marked, *_, blind = (times_of(encoded(edited, how, tmp_path / "a.mp4")) for how in ENCODINGS.values())
    assert len(marked) < 40 and np.diff(blind).max() < 1.15


def test_a_cutaway_between_two_keyframes_that_look_alike_is_seen(tmp_path):
    def picture_at(seconds):
        return room(1) * 0.6 if 4 <= seconds < 6 or 10.4 <= seconds < 11.4 else room(0)

    source = write_scene(tmp_path / "source.mp4", picture_at, 16)
    summary = summarize(encoded(source, "-crf 24 -g 20 -sc_threshold 0", tmp_path / "a.mp4"))
    starts = np.array([shot.start_seconds for shot in summary.shots])
    assert all(np.abs(starts - cut).min() < 0.3 for cut in (4, 6, 10.4, 11.4))


@pytest.mark.parametrize("interval", [20, 80])
def test_a_second_of_something_small_is_found_though_the_bit_rate_hides_it(tmp_path, interval):
    events = [(8.3, 9.4), (20.8, 21.9), (33.1, 34.2)]
    source = write_scene(tmp_path / "source.mp4", camera(0, events, noise=6), 44, crf=14)
    path = encoded(source, f"-b:v 300k -g {interval} -bf 0 -sc_threshold 0", tmp_path / "a.mp4")
    summary = summarize(path, "50%")
    assert len(summary.events) == 3 and all(shown_seconds(summary, *event) > 1 for event in events)
    assert 0.9 < np.diff(times_of(path)).max() < 1.15


def test_damage_between_keyframes_is_noticed_without_a_reason_to_decode_there(edited, tmp_path):
    path = encoded(edited, ENCODINGS["keyframes at cuts"], tmp_path / "a.mp4")
    start, end = max(pairwise(times_of(path)), key=np.ptp)
    with av.open(path) as video:
        packet = next(each for each in video.demux() if each.pts * each.time_base > (start + end) / 2)
    with path.open("r+b") as file:
        file.seek(packet.pos)
        file.write(b"\xff" * packet.size)
    assert "damaged" in summarize(path).problem


def test_features_stored_at_two_a_second_are_used_as_they_are(edited, tmp_path):
    path = encoded(edited, ENCODINGS["keyframes at cuts"], tmp_path / "a.mp4")
    close = tracks_of(path, FeatureOptions(store=tmp_path / "store", sampling="2")).analysis.features
    default = tracks_of(path, FeatureOptions(store=tmp_path / "store")).analysis.features
    assert np.array_equal(default.directions, close.directions) and default.space.sampling == "adaptive"
    assert len(list(tmp_path.glob("store/features/*/*.parquet"))) == 1
    # The other way round would give a paper's model fewer samples than it was trained on.
    sparse = tracks_of(path, FeatureOptions(store=tmp_path / "other")).analysis.features
    again = tracks_of(path, FeatureOptions(store=tmp_path / "other", sampling="2")).analysis.features
    assert len(sparse) < len(again) == len(close)
