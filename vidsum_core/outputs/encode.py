"""An edit as H.264 and AAC."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path

import av
from av.container import OutputContainer

from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.base.heartbeat import beat
from vidsum_core.editing.edit import Edit, Part
from vidsum_core.editing.film import chapters_of
from vidsum_core.media.colour import BT709
from vidsum_core.media.container import open_video
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets
from vidsum_core.media.pictures import PictureReader
from vidsum_core.media.upright import PixelAspect, Upright
from vidsum_core.outputs.canvas import TimedFrame, at_steady_rate, frame_count, on_blurred_fill, size_on
from vidsum_core.outputs.captions import subtitle_packets
from vidsum_core.outputs.soundtrack import SOUND_BIT_RATE, soundtrack
from vidsum_core.outputs.sphere import add_to_sample_entry, sphere_boxes

_TICKS_A_SECOND = 90_000
_TICK = Fraction(1, _TICKS_A_SECOND)
_MOST_OF_SOURCE_BIT_RATE = 1.9
_LEAST_BITS_A_PIXEL = 0.025
# Whatever the bit rate, no part of any frame is coded more coarsely. docs/files.md has the measurements.
_COARSEST_QUANTIZER, _COARSEST_HELD_QUANTIZER = 33, 24
_HELD_SECONDS = 0.2  # long enough to be read
_MOST_FRAMES_AHEAD, _MOST_PIXELS_AHEAD = 48, 64 << 20
# With bits to spare the quickest preset looks as good. A thin source needs an encoder that tries harder.
_PRESETS_FROM_BITS_A_PIXEL = ((0.13, "ultrafast"), (0.07, "superfast"), (0.0, "veryfast"))
_720P_PIXELS = 1280 * 720
_FILM_OPTIONS = {"preset": "veryfast", "crf": "21"}  # a reel is short, and made to be sent


def open_output(edit: Edit, target: Path, format_name: str) -> OutputContainer:
    """It gets the first source's recording date, and none of its other tags, which may tell the place."""
    # FFmpeg counts the boxes for 360° video and Dolby Vision as unofficial.
    options = {"movflags": "+faststart", "strict": "unofficial"} if format_name == "mp4" else {}
    recorded_at = edit.parts[0].footage.header.recorded_at
    output = av.open(f"file:{target}", "w", format=format_name, container_options=options)
    output.metadata.update({"creation_time": recorded_at} if recorded_at else {})
    return output


def encode_edit(edit: Edit, target: Path, threads: int) -> bool:
    """Without a canvas, the first source sets the size and the bit rate. False if it is silent."""
    with ExitStack() as stack:
        output = stack.enter_context(open_output(edit, target, "mp4"))
        seconds, sphere = edit.duration_seconds, b""
        picture = _picture_stream(output, edit)
        if edit.canvas:
            _add_chapters(output, edit)
        picture.thread_count, picture.thread_type = threads, av.codec.context.ThreadType.FRAME
        sound = stack.enter_context(soundtrack(edit, output))
        subtitles = subtitle_packets(edit, output)
        # Decoding is about half of the work, and each thread more costs CPU.
        frames = stack.enter_context(
            closing(_retimed(edit, picture.width, picture.height, (threads + 1) // 2))
        )
        if edit.canvas:
            frames = stack.enter_context(closing(at_steady_rate(frames, edit.canvas.frame_rate, seconds)))
            seconds = frame_count(edit.canvas.frame_rate, seconds) / float(edit.canvas.frame_rate)
        if threads > 1:
            ahead = min(_MOST_FRAMES_AHEAD, _MOST_PIXELS_AHEAD // (picture.width * picture.height) + 1)
            frames = stack.enter_context(closing(_read_ahead(frames, ahead)))
        end_ticks = round(seconds * _TICKS_A_SECOND)
        durations: dict[int | None, int] = {}

        def mux(packets: list[av.Packet[av.VideoStream]]) -> None:
            for packet in packets:
                packet.duration = durations.pop(packet.pts)
                output.mux(packet)

        for (start_seconds, frame), (until_seconds, _) in pairwise(chain(frames, [(seconds, None)])):
            assert frame is not None
            frame.pts, frame.time_base, frame.pict_type = round(start_seconds * _TICKS_A_SECOND), _TICK, 0
            if not picture.codec_context.is_open:
                _tag_colours(picture, frame, _is_as_source(edit))
                frame.pts, sphere = 0, sphere_boxes(frame) if _is_as_source(edit) else b""
                output.start_encoding()
                output.mux(subtitles)
            until = round(until_seconds * _TICKS_A_SECOND)
            durations[frame.pts] = max(1, until - frame.pts)
            mux(picture.encode(frame))
            beat(encoded=min(1.0, until / max(end_ticks, 1)))
            if sound:
                sound.write_until(until / _TICKS_A_SECOND)
        if not picture.codec_context.is_open:
            raise UnreadableVideoError("none of the chosen frames can be decoded")
        mux(picture.encode(None))
        has_sound = sound is not None and sound.finish()
    if sphere:
        add_to_sample_entry(target, sphere)
    return has_sound


def _is_as_source(edit: Edit) -> bool:
    return edit.canvas is None and len({part.footage for part in edit.parts}) == 1


def _add_chapters(output: OutputContainer, edit: Edit) -> None:
    output.set_chapters(
        [
            {
                "id": number,
                "start": round(1000 * chapter.start_seconds),
                "end": round(1000 * chapter.end_seconds),
                "time_base": Fraction(1, 1000),
                "metadata": {"title": chapter.title},
            }
            for number, chapter in enumerate(chapters_of(edit))
        ]
    )


def _picture_stream(output: OutputContainer, edit: Edit) -> av.VideoStream:
    info = edit.shown_as
    width, height = max(2, info.width // 2 * 2), max(2, info.height // 2 * 2)
    options = _FILM_OPTIONS if edit.canvas else _options_from_source(edit, width, height)
    stream = output.add_stream("libx264", info.frame_rate, dict(options))
    stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
    stream.time_base = stream.codec_context.time_base = _TICK
    return stream


def _options_from_source(edit: Edit, width: int, height: int) -> dict[str, str]:
    footage, seconds = edit.parts[0].footage, edit.duration_seconds
    info, source_bytes = footage.info, footage.file.stamp().size_bytes
    pixels_a_second = width * height * len(footage.frames.flags) / footage.duration_seconds
    allowed = _MOST_OF_SOURCE_BIT_RATE * 8 * source_bytes / footage.duration_seconds
    bits_a_pixel = max((allowed - info.has_sound * SOUND_BIT_RATE) / pixels_a_second, _LEAST_BITS_A_PIXEL)
    # The encoder starts with a full buffer and may spend that too, which tells in a short summary.
    buffer_seconds = min(1.0, seconds / 2)
    most_bit_rate = min(max(bits_a_pixel * pixels_a_second, 100_000), 1e9) / (1 + buffer_seconds / seconds)
    # A small picture has more detail in each pixel, so the same bits go less far.
    plenty = bits_a_pixel * min(1, width * height / _720P_PIXELS) ** 0.25
    lengths = edit.frame_lengths_seconds()
    is_held = lengths[lengths >= _HELD_SECONDS].sum() > seconds / 4
    plenty *= not is_held  # its few frames are quickly coded, and each needs many bits
    options = {
        "preset": next(preset for least, preset in _PRESETS_FROM_BITS_A_PIXEL if plenty >= least),
        "x264-params": "deblock=0,0",  # ultrafast leaves it out, and then sharp footage shows its blocks
        "crf": "23",
        "maxrate": str(round(most_bit_rate)),
        "bufsize": str(round(most_bit_rate * buffer_seconds)),
        "qmax": str(_COARSEST_HELD_QUANTIZER if is_held else _COARSEST_QUANTIZER),
    }
    if not edit.is_steady():
        # An MP4 track's length is told by decode times, which B-frames put two frames behind.
        options["bf"] = "0"
    return options


def _tag_colours(stream: av.VideoStream, frame: av.VideoFrame, is_as_source: bool) -> None:
    stream.colorspace, stream.color_range = frame.colorspace, frame.color_range
    stream.color_trc, stream.color_primaries = (
        (frame.color_trc, frame.color_primaries) if is_as_source else (BT709, BT709)
    )


def _retimed(edit: Edit, width: int, height: int, threads: int) -> Generator[TimedFrame]:
    """The parts' frames back to back, each keeping its distance from the start of its part."""
    offsets_seconds, latest = iter(edit.joins_seconds), -1
    is_one_source = _is_as_source(edit)  # a track has one set of colour tags, so a mix of sources is BT.709
    for footage, parts in edit.passes():
        with open_video(footage.file) as video:
            reader = PictureReader(Packets(video), footage.frames, threads)
            upright = Upright(
                *(size_on(edit.canvas, footage.info) if edit.canvas else (width, height)),
                "yuv420p",
                PixelAspect(video.picture),
                deinterlace=True,
                crop=footage.info.crop,
                keeps_gamut=is_one_source,
                matrix=None if is_one_source else BT709,
            )
            for part in parts:
                frames = _converted(reader, upright, part, next(offsets_seconds))
                for frame in on_blurred_fill(frames, edit.canvas) if edit.canvas else frames:
                    ticks = round(frame.time * _TICKS_A_SECOND)  # deinterlacing changes the time base
                    if ticks > latest:
                        latest = ticks
                        yield ticks / _TICKS_A_SECOND, frame


def _converted(
    reader: PictureReader, upright: Upright, part: Part, offset_seconds: float
) -> Iterator[av.VideoFrame]:
    times = part.footage.frames.times_seconds
    # The frame on show at the start may have been held since long before.
    held = times[max(int(times.searchsorted(part.start_seconds + SAME_TIME_SECONDS)) - 1, 0)]
    for picture in reader.between(min(held, part.start_seconds), part.end_seconds):
        seconds = offset_seconds + max(picture.seconds - part.start_seconds, 0)
        picture.frame.pts, picture.frame.time_base = round(seconds * _TICKS_A_SECOND), _TICK
        yield from upright.convert(picture.frame)
    yield from upright.flush()


def _read_ahead(frames: Iterator[TimedFrame], count: int) -> Generator[TimedFrame]:
    """On a thread of its own, so that the encoder has work while the decoder runs up to a part."""
    with ThreadPoolExecutor(1, "decode") as thread:
        coming = deque(thread.submit(next, frames, None) for _ in range(count))
        while (frame := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, frames, None))
            yield frame
