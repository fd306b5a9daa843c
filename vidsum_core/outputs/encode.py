"""An edit as H.264 and AAC."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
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
from vidsum_core.outputs.encoders import Encoder, encoders_for
from vidsum_core.outputs.soundtrack import soundtrack
from vidsum_core.outputs.sphere import add_to_sample_entry, sphere_boxes

_TICKS_A_SECOND = 90_000
_TICK = Fraction(1, _TICKS_A_SECOND)
_MOST_FRAMES_AHEAD, _MOST_PIXELS_AHEAD = 48, 64 << 20


def open_output(edit: Edit, target: Path, format_name: str) -> OutputContainer:
    """It gets the first source's recording date, and none of its other tags, which may tell the place."""
    # FFmpeg counts the boxes for 360° video and Dolby Vision as unofficial.
    options = {"movflags": "+faststart", "strict": "unofficial"} if format_name == "mp4" else {}
    recorded_at = edit.parts[0].footage.header.recorded_at
    output = av.open(f"file:{target}", "w", format=format_name, container_options=options)
    output.metadata.update({"creation_time": recorded_at} if recorded_at else {})
    return output


def encode_edit(edit: Edit, target: Path, threads: int, may_use_hardware: bool = False) -> bool:
    """Without a canvas, the first source sets the size and the bit rate. False if it is silent."""
    *hardware, x264 = encoders_for(edit, may_use_hardware)
    for encoder in hardware:
        with suppress(av.FFmpegError):  # it may be busy, or refuse this size
            return _encode(edit, target, threads, encoder)
    return _encode(edit, target, threads, x264)


def _encode(edit: Edit, target: Path, threads: int, encoder: Encoder) -> bool:
    with ExitStack() as stack:
        output = stack.enter_context(open_output(edit, target, "mp4"))
        seconds, sphere = edit.duration_seconds, b""
        picture = _picture_stream(output, edit, encoder)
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


def _picture_stream(output: OutputContainer, edit: Edit, encoder: Encoder) -> av.VideoStream:
    info = edit.shown_as
    width, height = max(2, info.width // 2 * 2), max(2, info.height // 2 * 2)
    stream = output.add_stream(encoder.name, info.frame_rate, encoder.options)
    assert isinstance(stream, av.VideoStream)
    stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
    stream.time_base = stream.codec_context.time_base = _TICK
    return stream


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
