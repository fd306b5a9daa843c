"""When the default summary copies its picture, and when a hardware encoder is tried."""

import subprocess

import av
import numpy as np
import pytest

from tests.outputs.pages.conftest import browser  # noqa: F401
from tests.support.clips import X264, Clip, number_in, read_back, write_clip
from tests.support.media import edit_at, ffmpeg
from tests.support.scenes import pan, talk, write_scene
from vidsum_core import summarize
from vidsum_core.outputs import encode, encoders
from vidsum_core.outputs.copy import copy_picture

pytestmark = pytest.mark.usefixtures("as_if_hd")


def is_copy(summary_path, source):
    with av.open(summary_path) as video:
        endings = [bytes(packet)[-16:] for packet in video.demux(video=0) if packet.size]
    content = source.read_bytes()
    return all(ending in content for ending in endings)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("source") / "a.mp4", Clip(seconds=70))


def test_the_picture_is_copied_and_the_sound_is_encoded_and_faded(source, tmp_path):
    summary = summarize(source, "20%", out=tmp_path)
    frames, (samples, rate, start) = read_back(tmp_path / "a.mp4/summary.mp4")
    named = [range(round(25 * part.start_seconds), round(25 * part.end_seconds)) for part in summary.segments]
    assert [number_in(pixels) for _, pixels in frames] == [number for each in named for number in each]
    assert is_copy(tmp_path / "a.mp4/summary.mp4", source) and 13 < summary.summary_seconds <= 14
    join = round((summary.segments[0].duration_seconds - start) * rate)
    assert len(named) > 1 and np.abs(samples[join - 24 : join + 24]).max() < 0.08


def test_a_kept_range_is_exact_and_a_drop_leaves_it_a_copy(source, tmp_path):
    first = summarize(source, "20%").segments[0]
    for verdict, (start, end) in {
        "keep": (20.2, 22.32),
        "drop": (first.start_seconds, first.end_seconds),
    }.items():
        (marks := tmp_path / "marks.csv").write_text(
            f"video,start,end,score\na.mp4,{start},{end},{verdict}\n"
        )
        summarize(source, "20%", out=tmp_path / verdict, marks=marks)
        numbers = {number_in(pixels) for _, pixels in read_back(tmp_path / verdict / "a.mp4/summary.mp4")[0]}
        marked = set(range(round(25 * start), round(25 * end)))
        assert numbers & marked == (marked if verdict == "keep" else set()) and len(numbers) > 315
    assert is_copy(tmp_path / "drop/a.mp4/summary.mp4", source)


def test_too_few_keyframes_do_not_spoil_the_choice(tmp_path, monkeypatch):
    path = write_clip(tmp_path / "a.mp4", Clip(seconds=40, options=X264 | {"g": "9999", "sc_threshold": "0"}))
    parts = summarize(path, "30%").segments
    monkeypatch.setattr("vidsum_core.editing.keyed.MOST_LOSS", -np.inf)
    assert parts == summarize(path, "30%").segments and len(parts) > 1


@pytest.mark.parametrize("seed", range(3))
def test_no_sentence_is_cut_for_a_keyframe(tmp_path, seed):
    sound, sentences = talk(seed, 60)
    plain = write_scene(tmp_path / "plain.mp4", pan, 60, sound)
    path = ffmpeg(f"-i {plain} -c:a copy -c:v libx264 -preset ultrafast -g 10", tmp_path / "a.mp4")
    for part in summarize(path, "30%").segments:
        for edge in (part.start_seconds, part.end_seconds):
            assert not ((sentences[:, 0] + 0.05 < edge) & (edge < sentences[:, 1] - 0.05)).any()


def test_what_a_camera_wrote_into_the_stream_is_left_out(source, tmp_path):
    note = "h264_metadata=sei_user_data=17ee8c60f84d11d98cd60800200c9a66+MDPM_41.9N_12.5E"
    path = ffmpeg(f"-i {source} -c copy -bsf:v {note}", tmp_path / "a.mp4")
    copy_picture(edit_at(path), tmp_path / "summary.mp4")
    assert b"41.9N" in path.read_bytes() and b"41.9N" not in (tmp_path / "summary.mp4").read_bytes()
    assert len(read_back(tmp_path / "summary.mp4")[0]) == 1750


def test_a_stream_that_changes_its_parameters_is_not_copied_from_there_on(tmp_path):
    for name, options in (("one", X264), ("two", X264 | {"coder": "0", "refs": "4"})):
        write_clip(tmp_path / f"{name}.mp4", Clip(seconds=3, options=options, sound=None))
    (tmp_path / "list.txt").write_text("file one.mp4\nfile two.mp4\n")
    path = ffmpeg(f"-f concat -i {tmp_path / 'list.txt'} -c copy", tmp_path / "joined.mp4")
    assert edit_at(path, (0, 3)).can_copy_picture() and not edit_at(path).can_copy_picture()


@pytest.mark.slow
def test_a_browser_plays_it_through_its_joins(source, tmp_path, browser):  # noqa: F811
    summary = summarize(source, "20%", out=tmp_path)
    assert is_copy(tmp_path / "a.mp4/summary.mp4", source)
    (tmp_path / "play.html").write_text("<video src='a.mp4/summary.mp4' muted></video>")
    page = browser.new_page()
    page.goto((tmp_path / "play.html").as_uri())
    page.evaluate("document.querySelector('video').play()")
    page.wait_for_function("document.querySelector('video').ended")
    seconds, frames = page.locator("video").evaluate(
        "v => [v.duration, v.getVideoPlaybackQuality().totalVideoFrames]"
    )
    assert seconds == pytest.approx(summary.summary_seconds, abs=0.05)
    assert frames == round(25 * summary.summary_seconds)


def test_hardware_that_fails_leaves_the_work_to_x264(source, tmp_path, monkeypatch):
    edit = edit_at(source, (1, 2))
    refusing = encoders.Encoder("libx264", {"preset": "there is none"})
    monkeypatch.setattr(encode, "encoders_for", lambda *given: [refusing, *encoders.encoders_for(*given)])
    encode.encode_edit(edit, tmp_path / "summary.mp4", 1, may_use_hardware=True)
    assert [number_in(pixels) for _, pixels in read_back(tmp_path / "summary.mp4")[0]] == list(range(25, 50))


def test_hardware_is_tried_only_with_bits_to_spare_and_with_options_that_it_has(tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "_opens", lambda name: name in av.codecs_available)
    pattern = "-f lavfi -i testsrc2=s=320x180:r=25:d=2 -pix_fmt yuv420p"
    rich, thin = (
        edit_at(ffmpeg(f"{pattern} -b:v {rate}", tmp_path / f"{rate}.mp4")) for rate in ("900k", "30k")
    )
    assert len(encoders.encoders_for(thin, True)) == len(encoders.encoders_for(rich, False)) == 1
    *hardware, _ = encoders.encoders_for(rich, True)
    if not hardware:
        pytest.skip("this build of PyAV has no hardware encoder")
    for name, options in hardware:
        usage = subprocess.check_output(["ffmpeg", "-v", "error", "-h", f"encoder={name}"], text=True)
        assert all(
            f"-{option} " in usage
            for option in options.keys() - {"qmin", "qmax", "bf", "b", "maxrate", "bufsize"}
        )
