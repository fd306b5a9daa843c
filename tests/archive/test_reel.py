"""Whole reels, from real encoded clips."""

import json
from fractions import Fraction

import av
import numpy as np
import opentimelineio as otio
import pytest
from scipy.ndimage import gaussian_filter

import vidsum_core
from tests.support.clips import Clip, number_in, read_back, time_in, write_clip
from tests.support.media import decibels, ffmpeg, sound_in
from tests.support.scenes import SOUND_RATE, camera, hiss, music, room, talk, write_scene
from vidsum_core.base.errors import VidsumError
from vidsum_core.outputs import reel_files
from vidsum_core.outputs.stored_marks import change_marks
from vidsum_core.runner.reel import ReelRun, remembered_options


def scene(seed):
    return lambda seconds: np.roll(room(seed), round(seconds * 30), axis=1)


def names_in(reel):
    return list(dict.fromkeys(clip.source.rpartition("/")[2] for clip in reel.clips))


def spans_in(reel):
    return {(clip.source, clip.start_seconds, clip.end_seconds) for clip in reel.clips}


def kept_whole(folder, *rows):
    (folder / "marks.csv").write_text("\n".join(["video,start,end,score", *(f"{row},keep" for row in rows)]))
    return folder / "marks.csv"


@pytest.fixture(scope="module")
def holiday(tmp_path_factory):
    folder = tmp_path_factory.mktemp("holiday")
    write_scene(folder / "long.mp4", scene(1), 30, rate=5)
    for seed in (2, 3, 4):
        write_scene(folder / f"short{seed}.mp4", scene(seed), 5, rate=5)
    return folder


@pytest.mark.parametrize("budget", [7, 9, 14, 30])
def test_every_clip_gets_a_moment_before_a_long_one_gets_many(holiday, budget):
    reel = vidsum_core.reel(holiday, f"{budget}s")
    assert names_in(reel) == ["long.mp4", "short2.mp4", "short3.mp4", "short4.mp4"]
    assert 0.85 * budget <= reel.duration_seconds <= budget


def test_accidents_copies_and_unreadable_files_are_left_out(holiday, tmp_path):
    noise = np.random.default_rng(0)
    write_scene(tmp_path / "pocket.mp4", lambda _: noise.normal(12, 5, room(0).shape), 4, rate=5)
    write_scene(tmp_path / "blurred.mp4", lambda at: gaussian_filter(scene(7)(at), (6, 6, 0)), 3, rate=5)
    write_scene(tmp_path / "oops.mp4", scene(8), 0.8)
    (tmp_path / "a copy of the second one.mp4").write_bytes((holiday / "short2.mp4").read_bytes())
    ffmpeg(f"-ss 1 -i {holiday / 'short3.mp4'} -vf scale=240:136 -crf 28", tmp_path / "sent.mp4")
    (tmp_path / "broken.mp4").write_text("not a video")
    with pytest.warns(UserWarning, match="broken.mp4 is left out"):
        reel = vidsum_core.reel([holiday, tmp_path], "8s")
    assert names_in(reel) == ["long.mp4", "short2.mp4", "short3.mp4", "short4.mp4"]
    assert len(reel.left_out) == 6 and "near copy" in reel.left_out[str(tmp_path / "sent.mp4")]
    with pytest.raises(VidsumError, match=r"nothing to make a reel of \(pocket.mp4: it is black"):
        vidsum_core.reel(tmp_path / "pocket.mp4")


def test_two_clips_of_one_fixed_camera_are_not_copies(tmp_path):
    for name, event in {"a": (1, 3), "b": (4, 9)}.items():
        write_scene(tmp_path / f"{name}.mp4", camera(1, [event]), 10, rate=4)
    assert names_in(vidsum_core.reel(tmp_path)) == ["a.mp4", "b.mp4"]


def test_sentences_stay_whole(holiday, tmp_path):
    sound, sentences = talk(1, 30)
    path = write_scene(tmp_path / "talk.mp4", scene(9), 30, sound, rate=4)
    for budget in ("20s", "45s"):
        clips = [clip for clip in vidsum_core.reel([holiday, path], budget).clips if clip.source == str(path)]
        edges = np.array([(clip.start_seconds, clip.end_seconds) for clip in clips]).reshape(-1, 1)
        assert len(edges) and not ((sentences[:, 0] < edges) & (edges < sentences[:, 1])).any()


def test_mixed_clips_become_one_film_in_the_order_of_recording(tmp_path):
    clips = {
        "c_20230701_090000.mp4": Clip(seconds=2, rate=Fraction(50), first_number=0),
        "b_20230701_100000.mp4": Clip(seconds=2, rotation=90, sound=None, first_number=200),
        "a_20230702_080000.mp4": Clip(seconds=2, size=(96, 48), first_number=100),
    }
    for name, clip in clips.items():
        write_clip(tmp_path / "in" / name, clip)
    marks = kept_whole(tmp_path, *(f"{name},0.4,1.4" for name in clips))
    reel = vidsum_core.reel(tmp_path / "in", "3s", out=tmp_path / "out", marks=marks, size="192x96")
    assert names_in(reel) == list(clips) and reel == vidsum_core.Reel.read(tmp_path / "out/reel.json")

    frames, (samples, rate, _) = read_back(tmp_path / "out/reel.mp4")
    assert [time for time, _ in frames] == pytest.approx(np.arange(75) / 25, abs=1e-3)
    shown = [pixels[:, 72:120] if 25 <= index < 50 else pixels for index, (_, pixels) in enumerate(frames)]
    assert list(map(number_in, shown)) == [*range(20, 70, 2), *range(210, 235), *range(110, 135)]
    fill = frames[30][1][:, :60].mean(axis=2)
    assert fill.mean() > 20 and np.abs(np.diff(fill)).max() < 25
    heard = [
        time_in(samples[round((at - 0.05) * rate) : round((at + 0.05) * rate)], rate)
        for at in (0.5, 1.5, 2.5)
    ]
    assert heard == [pytest.approx(0.9, abs=0.03), None, pytest.approx(4.9, abs=0.03)]
    with av.open(tmp_path / "out/reel.mp4") as film:
        assert [each["metadata"]["title"] for each in film.chapters()] == ["1 July 2023", "2 July 2023"]
    track = otio.adapters.read_from_file(str(tmp_path / "out/reel.otio")).tracks[0]
    assert [clip.name for clip in track] == list(clips) and track.duration().to_seconds() == 3


def test_loudness_is_even_and_a_hush_stays_one(tmp_path):
    for name, sound in {"a": 0.3 * music(2), "b": 0.02 * music(2), "c": 0.0002 * hiss(2)}.items():
        write_scene(tmp_path / f"{name}.mp4", scene(ord(name)), 2, sound[: 2 * SOUND_RATE], rate=5)
    vidsum_core.reel(
        tmp_path, "6s", out=tmp_path / "out", marks=kept_whole(tmp_path, "a,0,2", "b,0,2", "c,0,2")
    )
    sound = sound_in(tmp_path / "out/reel.mp4")
    loud, soft, hush = (
        decibels(sound[:, 96_000 * index + 4800 : 96_000 * index + 91_200]) for index in range(3)
    )
    assert abs(loud - soft) < 1 and hush < loud - 30 and np.abs(sound).max() < 1


def test_a_mark_changes_a_reel_only_near_itself(holiday, tmp_path):
    before = vidsum_core.reel(holiday, "14s", out=tmp_path, video=False)
    dropped = before.clips[-1]
    change_marks(tmp_path, dropped.content, lambda marks: marks.drop(0, 99))
    after = ReelRun(remembered_options(tmp_path, "reel")).choose().reel
    assert after.left_out == {dropped.source: "you dropped it"} and after.duration_seconds > 12
    for clip in before.clips[:-1]:
        middle = (clip.start_seconds + clip.end_seconds) / 2
        assert any(source == clip.source and start < middle < end for source, start, end in spans_in(after))
    with pytest.warns(UserWarning, match="exceed the budget"):
        over = vidsum_core.reel(holiday, "3s", marks=kept_whole(tmp_path, "long,2,7"))
    assert spans_in(over) == {(str(holiday / "long.mp4"), 2, 7)}


def test_a_rerun_encodes_nothing_spares_edits_and_never_takes_its_own_film(tmp_path, monkeypatch):
    write_scene(tmp_path / "a.mp4", scene(1), 6, rate=5)
    first = vidsum_core.reel(tmp_path, "2s", out=tmp_path)
    (tmp_path / "reel.edl").write_text("mine")
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="you have changed reel.edl"):
        patch.delattr(reel_files, "encode_edit")
        assert vidsum_core.reel(tmp_path, "2s", out=tmp_path) == first
    with pytest.warns(UserWarning, match="edited-reel.edl"):
        assert names_in(vidsum_core.reel(tmp_path, "4s", out=tmp_path, video=False)) == ["a.mp4"]
    assert (tmp_path / "edited-reel.edl").read_text() == "mine"
    assert sorted(path.name for path in tmp_path.rglob("*.mp4")) == ["a.mp4", "earlier-reel.mp4"]
    assert json.loads((tmp_path / "reel.json").read_text())["format_version"] == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "../x"}, "plain file name"),
        ({"name": "index"}, "another name"),
        ({"name": "long"}, "is a source"),
        ({"size": "1921x1080"}, "two even numbers"),
        ({"lossless": True}, "is for summaries"),
    ],
)
def test_bad_settings_are_refused(holiday, settings, message):
    with pytest.raises(VidsumError, match=message):
        vidsum_core.reel(holiday, out=holiday, **settings)


@pytest.mark.slow
def test_the_command_uses_the_workers_and_names_what_failed(holiday, tmp_path, home, commands):
    (tmp_path / "broken.mp4").write_text("not a video")
    result = commands.run(
        "vidsum", "reel", holiday, tmp_path / "broken.mp4", "--out", tmp_path / "out", "--budget", "8s"
    )
    assert (
        result.returncode == 1 and "from 4 of 5 videos" in result.stdout and "broken.mp4: " in result.stdout
    )
    assert len(read_back(tmp_path / "out/reel.mp4")[0]) > 150
