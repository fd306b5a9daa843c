"""The summary and its stills look like the source."""

import io
import struct

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.support.clips import Clip, number_in, read_back, write_clip
from tests.support.media import H264, PATTERN, RENDERERS, box, edit_at, ffmpeg, footage_at, with_boxes
from vidsum_core import VidsumError
from vidsum_core.editing.edit import Edit
from vidsum_core.media.samples import SampledVideo
from vidsum_core.media.source import SourceFile
from vidsum_core.outputs.copy import copy_edit
from vidsum_core.outputs.encode import encode_edit
from vidsum_core.outputs.stills import decoded_stills
from vidsum_core.store.stills import jpeg_of

GREEN, BT601, BT709 = (32, 192, 64), 6, 1


def plain(path, size, options):
    return ffmpeg(f"-f lavfi -i color=0x20C040:s={size}:r=5:d=0.4,format=rgb24 {options}", path)


def first_frame(path):
    with av.open(path) as container:
        return next(container.decode(video=0))


def shown(frame):
    """The first pixel, by the formula of the frame's own tag."""
    y, u, v = (bytes(plane)[0] for plane in frame.planes)
    red_share, blue_share = {BT709: (0.2126, 0.0722), BT601: (0.299, 0.114)}[frame.colorspace]
    luma = (y - 16) / 219
    red, blue = luma + (v - 128) / 112 * (1 - red_share), luma + (u - 128) / 112 * (1 - blue_share)
    return 255 * np.array(
        [red, (luma - red_share * red - blue_share * blue) / (1 - red_share - blue_share), blue]
    )


def still_colours(path):
    """Of a keyframe, and of a still that analysis keeps."""
    [decoded] = decoded_stills(footage_at(path), [0])
    kept = jpeg_of(next(iter(SampledVideo(SourceFile.of(path), "2", 32))).frame, 75)
    return [Image.open(io.BytesIO(jpeg)).getpixel((8, 8)) for jpeg in (decoded.jpeg, kept)]


AS_709 = f"-vf scale=out_color_matrix=bt709 {H264}"
COLOURS = {
    "RGB in HD": ("1280x720", "-c:v libx264rgb -qp 0", BT709),
    "small RGB": ("64x48", "-c:v png", BT601),
    "untagged HD": ("1280x720", AS_709, BT709),
    "untagged and small": ("64x48", H264, BT601),
    "HD tagged as BT.601": ("1280x720", f"{H264} -colorspace smpte170m", BT601),
    "small and tagged as BT.709": ("64x48", f"{AS_709} -colorspace bt709", BT709),
}


@pytest.mark.parametrize(("size", "options", "matrix"), COLOURS.values(), ids=COLOURS)
def test_colours_hold_in_the_video_and_in_the_stills(tmp_path, size, options, matrix):
    path = plain(tmp_path / "clip.mkv", size, options)
    encode_edit(edit_at(path), tmp_path / "summary.mp4", 1)
    frame = first_frame(tmp_path / "summary.mp4")
    assert frame.colorspace == matrix
    for colour in (shown(frame), *still_colours(path)):
        assert colour == pytest.approx(GREEN, abs=4)


def test_a_wide_gamut_keeps_its_tags_in_the_video_and_is_converted_for_stills(tmp_path):
    tags = "-colorspace bt709 -color_primaries smpte432 -color_trc bt709"
    path = ffmpeg(
        f"-f lavfi -i color=0xC86440:s=64x48:r=5:d=0.4,format=rgb24 {AS_709} {tags}", tmp_path / "p3.mov"
    )
    encode_edit(edit_at(path), tmp_path / "summary.mp4", 1)
    frame = first_frame(tmp_path / "summary.mp4")
    assert (frame.color_primaries, frame.color_trc) == (12, BT709)
    assert shown(frame) == pytest.approx((200, 100, 64), abs=3)
    for colour in still_colours(path):
        assert colour == pytest.approx((214, 92, 51), abs=4)  # that colour of Display P3, in sRGB


def test_sources_with_different_matrices_keep_their_colours_in_one_film(tmp_path):
    edits = [
        edit_at(plain(tmp_path / f"{n}.mkv", *COLOURS[name][:2]))
        for n, name in enumerate(list(COLOURS)[3::2])
    ]
    encode_edit(Edit(edits[0].parts + edits[1].parts), tmp_path / "film.mp4", 1)
    with av.open(tmp_path / "film.mp4") as film:
        assert np.array([shown(frame) for frame in film.decode(video=0)]) == pytest.approx(
            np.tile(GREEN, (4, 1)), abs=5
        )


def test_an_odd_matrix_is_read_or_refused_by_name(tmp_path):
    near, far = (
        ffmpeg(f"{PATTERN} {H264} -bsf:v h264_metadata=matrix_coefficients={n}", tmp_path / f"{n}.mp4")
        for n in (10, 15)
    )
    encode_edit(edit_at(near), tmp_path / "summary.mp4", 1)
    assert first_frame(tmp_path / "summary.mp4").colorspace == 9
    with pytest.raises(VidsumError, match=r"Dolby Vision's IPT.*export the video as"):
        footage_at(far)


def screen_recording(path, times):
    with av.open(path, "w") as output:
        stream = output.add_stream("libx264", 30, {"preset": "veryfast"}, width=960, height=540)
        for number, seconds in enumerate(times):
            page = Image.new("RGB", (960, 540), "lavender")
            for row in range(12):
                ImageDraw.Draw(page).text(
                    (9, 44 * row), f"{number} {row} small print to read " * 5, "black", font_size=16
                )
            frame = av.VideoFrame.from_image(page)
            frame.pts = round(seconds * 30)
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


def test_held_frames_stay_sharp_and_fill_the_track(tmp_path):
    path = screen_recording(tmp_path / "screen.mp4", [0, 0.1, 8, 8.1, 8.2, 16, 30])
    encode_edit(edit_at(path, (4, 5), (6, 10), (16, 18)), tmp_path / "summary.mp4", 1)
    source, frames = read_back(path)[0], read_back(tmp_path / "summary.mp4")[0]
    assert [seconds for seconds, _ in frames] == pytest.approx([0, 1, 3, 3.1, 3.2, 5])
    for (_, pixels), number in zip(frames, [1, 1, 2, 3, 4, 5], strict=True):
        assert 10 * np.log10(255**2 / np.mean((pixels - source[number][1].astype(float)) ** 2)) > 40
    assert track_seconds(tmp_path / "summary.mp4") == pytest.approx(7, abs=0.01)


def track_seconds(path):
    with av.open(path) as container:
        return float(container.streams.video[0].duration * container.streams.video[0].time_base)


@pytest.mark.parametrize(
    ("clip", "end_seconds"),
    [
        (Clip(sound=None), 1.2),
        (Clip(sound=None, times=(0, 0.04, 0.08, 0.12, 0.16, 0.2, 3, 3.04)), 3),
        (Clip("ts", options={"bf": "0"}, sound=None, times=(0, 0.12, 0.16, 0.2)), 0.12),
    ],
    ids=["steady", "held at the end", "one frame"],
)
def test_a_copied_track_lasts_as_long_as_its_parts(tmp_path, clip, end_seconds):
    copy_edit(
        edit_at(write_clip(tmp_path / f"clip.{clip.suffix}", clip), (0, end_seconds)),
        tmp_path / "summary.mp4",
    )
    assert track_seconds(tmp_path / "summary.mp4") == pytest.approx(end_seconds, abs=0.002)


@pytest.mark.parametrize("renderer", ["encoded", "copied"])
def test_a_clean_aperture_is_what_is_shown(tmp_path, renderer):
    whole = write_clip(tmp_path / "whole.mp4", Clip(sound=None, seconds=1))
    path = ffmpeg(f"-i {whole} -vf pad=240:128:40:8:white {H264}", tmp_path / "clip.mov")
    edit = edit_at(with_boxes(path, box(b"clap", struct.pack(">8i", 192, 1, 96, 1, 16, 1, -8, 1))))
    RENDERERS[renderer](edit, tmp_path / "summary.mp4")
    for footage in (edit.parts[0].footage, footage_at(tmp_path / "summary.mp4")):
        [still] = decoded_stills(footage, [0.2])
        sample = next(iter(SampledVideo(footage.file, "2", 96)))
        pixels = np.asarray(Image.open(io.BytesIO(still.jpeg)))
        assert (pixels.shape, number_in(pixels), number_in(sample.pixels)) == ((96, 192, 3), 5, 0)
        assert pixels[-4:].mean() < 60 and pixels[:, -4:].mean() < 60, "the border shows"


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize(
    "shape",
    [
        box(b"equi", bytes(20)),
        box(b"equi", struct.pack(">5I", 0, 0, 0, 2**30, 2**30)),
        box(b"cbmp", bytes(12)),
    ],
    ids=["360", "180", "cube"],
)
def test_a_sphere_stays_marked(tmp_path, renderer, shape):
    pose = box(b"prhd", struct.pack(">4i", 0, 90 << 16, -5 << 16, 0))
    sphere = box(b"sv3d", box(b"svhd", bytes(5)), box(b"proj", pose, shape))
    path = with_boxes(
        write_clip(tmp_path / "clip.mp4", Clip(seconds=1)), box(b"st3d", bytes(4), b"\1"), sphere
    )
    RENDERERS[renderer](edit_at(path), tmp_path / "summary.mp4")
    written = (tmp_path / "summary.mp4").read_bytes()
    assert box(b"proj", pose, shape) in written and box(b"st3d", bytes(4), b"\1") in written
    assert "SPHERICAL" in first_frame(tmp_path / "summary.mp4").side_data
    frames, (samples, _, _) = read_back(tmp_path / "summary.mp4")
    assert [number_in(pixels) for _, pixels in frames] == list(range(25)) and np.abs(samples).max() > 0.4


@pytest.mark.parametrize(("suffix", "tag"), [("mov", "hvc1"), ("mkv", "hvc1"), ("ts", "hev1")])
def test_a_copy_of_hevc_plays_on_apple_devices_where_it_can(tmp_path, suffix, tag):
    hevc = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none" + " -tag:v hvc1" * (
        suffix == "mov"
    )
    copy_edit(edit_at(ffmpeg(f"{PATTERN} {hevc}", tmp_path / f"clip.{suffix}")), tmp_path / "summary.mp4")
    with av.open(tmp_path / "summary.mp4") as copied:
        assert copied.streams.video[0].codec_tag == tag and len(list(copied.decode(video=0))) == 40


def test_a_copy_keeps_dolby_vision(tmp_path):
    # Version 1.0, profile 9, level 3, with metadata and a base layer that is plain SDR
    configuration = box(b"dvvC", struct.pack(">BBHB19x", 1, 0, 9 << 9 | 3 << 3 | 0b101, 2 << 4))
    copy_edit(
        edit_at(with_boxes(ffmpeg(f"{PATTERN} {H264}", tmp_path / "clip.mp4"), configuration)),
        tmp_path / "summary.mp4",
    )
    assert configuration in (tmp_path / "summary.mp4").read_bytes()


@pytest.mark.parametrize("sound", ["aac", "pcm_alaw"], ids=["to mp4", "to mkv"])
def test_a_copy_keeps_the_shape_that_only_the_container_states(tmp_path, sound):
    square = ffmpeg(f"{PATTERN} -f lavfi -i sine=d=4 {H264} -c:a {sound}", tmp_path / "square.mkv")
    copy_edit(
        edit_at(ffmpeg(f"-i {square} -c copy -aspect 3:1", tmp_path / "clip.mkv")), tmp_path / "summary"
    )
    info = footage_at(tmp_path / "summary").info
    assert (info.width, info.height) == (192, 64)
