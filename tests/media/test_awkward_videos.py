import av
import numpy as np
import pytest

from tests.support import awkward
from tests.support.clips import number_in, read_back, time_in
from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.editing.edit import Edit, Footage
from vidsum_core.editing.summary import Span
from vidsum_core.media.info import COPY_END, COPY_START
from vidsum_core.media.samples import SampledVideo
from vidsum_core.media.source import SourceFile
from vidsum_core.outputs.copy import copy_edit, copy_picture
from vidsum_core.outputs.encode import encode_edit

DECORD_REFUSES = {
    "av1",
    "hlg",
    "pq",
    "display p3",
    "turned and mirrored",
    "no duration",
    awkward.TRIMMED,
    awkward.NEW_HEADERS,
}
CANNOT_BE_COPIED = {"h264 in avi", "mpeg2 in mpg", "mpeg4 in avi"}


@pytest.fixture(scope="module", params=awkward.NAMES)
def case(request, tmp_path_factory):
    made = awkward.make(request.param, tmp_path_factory.mktemp("awkward"))
    made.name, made.source = request.param, SourceFile.of(made.path)
    made.video = SampledVideo(made.source, "2", 96)
    made.samples = list(made.video)
    # An encoder's delay may start the sound, and so the player's clock, a little before the picture.
    made.lead_seconds = made.video.info.first_frame_seconds
    assert made.lead_seconds < 0.05
    return made


def assert_true_times(case, samples):
    for sample in samples:
        true_seconds = case.frame_seconds[number_in(sample.pixels)] + case.lead_seconds
        assert sample.time_seconds == pytest.approx(true_seconds, abs=0.002)


def test_each_sample_has_the_time_of_its_picture(case):
    assert_true_times(case, case.samples)
    assert number_in(case.samples[0].pixels) == case.first_shown
    assert case.video.problem is None
    shown = case.frame_seconds[case.first_shown :]
    assert case.video.frames.times_seconds == pytest.approx(shown + case.lead_seconds, abs=0.002)
    assert (
        shown[-1]
        < case.video.duration_seconds
        <= shown[-1] + max(0.1, 1.01 / case.clip.rate) + case.lead_seconds
    )
    half_seconds_with_frames = len(np.unique(np.round(shown * 2)))
    assert half_seconds_with_frames - 1 <= len(case.samples) <= half_seconds_with_frames + 1


@pytest.mark.parametrize("threads", [2, 9])
def test_the_samples_do_not_depend_on_the_threads(case, threads):
    def facts(samples):
        return [(s.time_seconds, s.jump, s.jump_seconds, s.measures, s.pixels.tobytes()) for s in samples]

    video = SampledVideo(case.source, "2", 96, threads=threads)
    assert facts(video) == facts(case.samples) and video.problem is None


def test_keyframe_scan_is_neither_dense_nor_blind(case):
    samples = list(SampledVideo(case.source, "keyframes", 96))
    assert_true_times(case, samples)
    assert len(samples) <= case.video.duration_seconds / 2 + 2
    assert np.diff([0, *(sample.time_seconds for sample in samples), case.video.duration_seconds]).max() < 12


def test_adaptive_sampling_takes_some_of_the_same_samples_on_any_threads(case, as_if_hd):
    one, many = (SampledVideo(case.source, "adaptive", 96, threads=threads) for threads in (1, 5))
    samples = list(one)
    assert_true_times(case, samples)
    assert [(s.time_seconds, s.jump) for s in samples] == [(s.time_seconds, s.jump) for s in many]
    assert {s.time_seconds for s in samples} <= {s.time_seconds for s in case.samples}
    assert (one.problem, one.duration_seconds) == (None, case.video.duration_seconds)
    assert samples[0].time_seconds == case.samples[0].time_seconds


def test_a_picture_is_copied_only_where_it_is_what_the_summary_promises(case, tmp_path):
    starts, ends = case.video.frames.times_with(COPY_START), case.video.frames.times_with(COPY_END)
    ends = np.append(ends, case.video.duration_seconds)
    parts = [span(start, ends[ends > start + 0.4][0]) for start in starts[[0, len(starts) * 2 // 3]]]
    edit = edit_of(case, parts[: 1 + (parts[1].start_seconds >= parts[0].end_seconds)])
    is_plain = (case.clip.codec, case.clip.pixel_format) == ("libx264", "yuv420p") and case.clip.suffix in (
        "mp4",
        "mkv",
    )
    if not is_plain or case.clip.rotation or case.clip.pixel_aspect or case.name == "full range":
        assert not edit.can_copy_picture()
    elif not case.clip.times and case.name != awkward.TRIMMED:
        assert edit.can_copy_picture()
    if edit.can_copy_picture():
        copy_picture(edit, tmp_path / "summary.mp4")
        frames, sound = read_back(tmp_path / "summary.mp4")
        assert_named_frames(case, edit.parts, frames)
        assert_sound_in_step(case, edit.parts, sound)
        with av.open(tmp_path / "summary.mp4") as copied:
            picture = copied.streams.video[0]
            assert float(picture.duration * picture.time_base) == pytest.approx(
                edit.duration_seconds, abs=0.003
            )
            assert case.clip.times or float(picture.guessed_rate) == pytest.approx(
                float(case.clip.rate), rel=0.01
            )


def test_decord_is_right_or_refuses_by_name(case):
    pytest.importorskip("decord")
    video = SampledVideo(case.source, "2", 96, decoder="decord")
    if case.name in DECORD_REFUSES or case.clip.suffix in ("ts", "mts", "mpg"):
        with pytest.raises(UnreadableVideoError, match=f"{case.path.name}.*--decoder pyav"):
            list(video)
    else:
        samples = list(video)
        assert_true_times(case, samples)
        assert [sample.time_seconds for sample in samples] == [sample.time_seconds for sample in case.samples]


def test_encoded_summary_holds_just_the_named_frames_with_their_sound(case, tmp_path):
    edges = np.append(case.video.frames.times_seconds, case.video.duration_seconds)
    shares = [(0.09, 0.26), (0.3, 0.42), (0.75, 1)]
    parts = [span(*edges[(np.array(pair) * (len(edges) - 1)).astype(int)]) for pair in shares]
    encode_edit(edit_of(case, parts), tmp_path / "summary.mp4", threads=2)
    frames, sound = read_back(tmp_path / "summary.mp4")

    assert_named_frames(case, parts, frames)
    width, height = case.clip.size[::-1] if case.clip.rotation % 180 else case.clip.size
    shape = width * (case.clip.pixel_aspect or 1) / height
    assert frames[0][1].shape[1] / frames[0][1].shape[0] == pytest.approx(float(shape), rel=0.02)
    dark, bright = np.percentile(frames[0][1], (20, 98))
    assert dark < 25 and bright > 200, "washed out"
    assert_sound_in_step(case, parts, sound)
    if sound:
        samples, rate, start_seconds = sound
        for join in np.cumsum([part.duration_seconds for part in parts[:-1]]):
            middle = round((join - start_seconds) * rate)
            assert np.abs(samples[middle - 24 : middle + 24]).max() < 0.08, "a click"


def test_copied_summary_holds_just_the_named_frames(case, tmp_path):
    starts, ends = case.video.frames.times_with(COPY_START), case.video.frames.times_with(COPY_END)
    ends = np.append(ends, case.video.duration_seconds)
    parts = [span(start, ends[ends > start + 0.4][0]) for start in starts[[0, len(starts) * 2 // 3]]]
    parts = parts[: 1 + (parts[1].start_seconds >= parts[0].end_seconds)]
    if case.name in CANNOT_BE_COPIED:
        with pytest.raises(UnreadableVideoError, match="leave out --lossless"):
            copy_edit(edit_of(case, parts), tmp_path / "summary")
        return
    copy_edit(edit_of(case, parts), tmp_path / "summary")
    copied = SampledVideo(SourceFile.of(tmp_path / "summary"), "30", 96)
    assert (copied.info.width, copied.info.height) == (case.video.info.width, case.video.info.height)
    frames, sound = read_back(tmp_path / "summary", case.clip.sounding_track)
    turns = case.clip.rotation // 90
    upright = [(t, np.rot90(pixels, turns)[:, :: -1 if case.clip.mirrored else 1]) for t, pixels in frames]
    assert_named_frames(case, parts, upright)
    assert_sound_in_step(case, parts, sound)


def edit_of(case, parts):
    return Edit.of(
        Footage(case.source, case.video.info, case.video.duration_seconds, case.video.frames), parts
    )


def span(start_seconds, end_seconds):
    return Span(start_seconds=start_seconds, end_seconds=end_seconds, score=1)


def assert_named_frames(case, parts, frames):
    numbers, times, offset = [], [], 0
    for part in parts:
        within = case.frame_seconds + case.lead_seconds - part.start_seconds
        named = np.flatnonzero((within > -0.002) & (within < part.duration_seconds - 0.002))
        numbers += named.tolist()
        times += (within[named] + offset).tolist()
        offset += part.duration_seconds
    assert [number_in(pixels) for _, pixels in frames] == numbers
    assert [seconds for seconds, _ in frames] == pytest.approx(times, abs=0.003)


def assert_sound_in_step(case, parts, sound):
    if not case.clip.sound:
        assert sound is None
        return
    samples, rate, start_seconds = sound or (np.zeros(0), 48000, 0)
    first, last = case.clip.sound_span or (0, np.inf)
    offset = 0
    for part in parts:
        middle = round((offset + part.duration_seconds / 2 - start_seconds) * rate)
        expected = part.start_seconds + part.duration_seconds / 2 - case.lead_seconds - case.frame_seconds[0]
        window = samples[max(middle - 2000, 0) : max(middle + 2000, 0)]
        heard = time_in(window, rate) if len(window) else None
        if first + 0.1 < expected < last - 0.1:
            assert heard == pytest.approx(expected, abs=0.045)
        elif not first - 0.1 < expected < last + 0.1:
            assert heard is None
        offset += part.duration_seconds
