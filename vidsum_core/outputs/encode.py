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
from vidsum_core.editing.edit import Edit, Footage, Part
from vidsum_core.media.container import open_video
from vidsum_core.media.packets import Packets
from vidsum_core.media.pictures import PictureReader
from vidsum_core.media.sound import SAMPLE_RATE, Samples, SoundReader, silence
from vidsum_core.media.upright import PixelAspect, Upright

MP4_OPTIONS = {"movflags": "+faststart"}
_TICKS_A_SECOND = 90_000
_TICK = Fraction(1, _TICKS_A_SECOND)
_SOUND_BIT_RATE = 96_000
_MOST_OF_SOURCE_BIT_RATE = 1.9
_LEAST_BITS_A_PIXEL = 0.025
_MOST_FRAMES_AHEAD, _MOST_PIXELS_AHEAD = 48, 64 << 20
# With bits to spare the quickest preset looks as good. A thin source needs an encoder that tries harder.
_PRESETS_FROM_BITS_A_PIXEL = ((0.13, "ultrafast"), (0.07, "superfast"), (0.0, "veryfast"))
_720P_PIXELS = 1280 * 720


def encode_edit(edit: Edit, target: Path, threads: int) -> None:
    """The first source sets the size and the bit rate. Any other is fitted into its frame."""
    with ExitStack() as stack:
        output = stack.enter_context(
            av.open(f"file:{target}", "w", format="mp4", container_options=MP4_OPTIONS)
        )
        seconds = edit.duration_seconds
        picture = _picture_stream(output, edit.parts[0].footage, seconds)
        picture.thread_count, picture.thread_type = threads, av.codec.context.ThreadType.FRAME
        sound = _Sound(output, stack.enter_context(closing(_sound_of(edit)))) if edit.has_sound else None
        # Decoding is about half of the work, and each thread more costs CPU.
        frames = stack.enter_context(
            closing(_retimed(edit, picture.width, picture.height, (threads + 1) // 2))
        )
        if threads > 1:
            ahead = min(_MOST_FRAMES_AHEAD, _MOST_PIXELS_AHEAD // (picture.width * picture.height) + 1)
            frames = stack.enter_context(closing(_read_ahead(frames, ahead)))
        end_ticks = round(seconds * _TICKS_A_SECOND)
        durations: dict[int | None, int] = {}

        def mux(packets: list[av.Packet[av.VideoStream]]) -> None:
            for packet in packets:
                packet.duration = durations.pop(packet.pts)
                output.mux(packet)

        for frame, following in pairwise(chain(frames, [None])):
            assert frame is not None and frame.pts is not None
            if not picture.codec_context.is_open:
                _tag_colours(picture, frame)
                frame.pts = 0
            until = end_ticks if following is None or following.pts is None else following.pts
            durations[frame.pts] = max(1, until - frame.pts)
            mux(picture.encode(frame))
            beat(encoded=min(1.0, until / max(end_ticks, 1)))
            if sound:
                sound.write_until(until / _TICKS_A_SECOND)
        if not picture.codec_context.is_open:
            raise UnreadableVideoError("none of the chosen frames can be decoded")
        mux(picture.encode(None))
        if sound:
            sound.finish()


def _picture_stream(output: OutputContainer, footage: Footage, seconds: float) -> av.VideoStream:
    info, source_bytes = footage.info, footage.file.stamp().size_bytes
    width, height = max(2, info.width // 2 * 2), max(2, info.height // 2 * 2)
    pixels_a_second = width * height * len(footage.frames.flags) / footage.duration_seconds
    allowed = _MOST_OF_SOURCE_BIT_RATE * 8 * source_bytes / footage.duration_seconds
    bits_a_pixel = max((allowed - info.has_sound * _SOUND_BIT_RATE) / pixels_a_second, _LEAST_BITS_A_PIXEL)
    # The encoder starts with a full buffer and may spend that too, which tells in a short summary.
    buffer_seconds = min(1.0, seconds / 2)
    most_bit_rate = min(max(bits_a_pixel * pixels_a_second, 100_000), 1e9) / (1 + buffer_seconds / seconds)
    # A small picture has more detail in each pixel, so the same bits go less far.
    plenty = bits_a_pixel * min(1, width * height / _720P_PIXELS) ** 0.25
    options = {
        "preset": next(preset for least, preset in _PRESETS_FROM_BITS_A_PIXEL if plenty >= least),
        "x264-params": "deblock=0,0",  # ultrafast leaves it out, and then sharp footage shows its blocks
        "crf": "23",
        "maxrate": str(round(most_bit_rate)),
        "bufsize": str(round(most_bit_rate * buffer_seconds)),
    }
    stream = output.add_stream("libx264", info.frame_rate, options)
    stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
    stream.time_base = stream.codec_context.time_base = _TICK
    return stream


def _tag_colours(stream: av.VideoStream, frame: av.VideoFrame) -> None:
    stream.colorspace, stream.color_range = frame.colorspace, frame.color_range
    stream.color_trc, stream.color_primaries = frame.color_trc, frame.color_primaries


def _retimed(edit: Edit, width: int, height: int, threads: int) -> Generator[av.VideoFrame]:
    """The parts' frames back to back, each keeping its distance from the start of its part."""
    offsets_seconds, latest = iter(edit.joins_seconds), -1
    for footage, parts in edit.passes():
        with open_video(footage.file) as video:
            reader = PictureReader(Packets(video), footage.frames, threads)
            upright = Upright(width, height, "yuv420p", PixelAspect(video.picture), deinterlace=True)
            for part in parts:
                for frame in _converted(reader, upright, part, next(offsets_seconds)):
                    ticks = round(frame.time * _TICKS_A_SECOND)  # deinterlacing changes the time base
                    if ticks > latest:
                        frame.pts, frame.time_base, frame.pict_type, latest = ticks, _TICK, 0, ticks
                        yield frame


def _converted(
    reader: PictureReader, upright: Upright, part: Part, offset_seconds: float
) -> Iterator[av.VideoFrame]:
    for picture in reader.between(part.start_seconds, part.end_seconds):
        seconds = offset_seconds + max(picture.seconds - part.start_seconds, 0)
        picture.frame.pts, picture.frame.time_base = round(seconds * _TICKS_A_SECOND), _TICK
        yield from upright.convert(picture.frame)
    yield from upright.flush()


def _sound_of(edit: Edit) -> Generator[Samples]:
    for footage, parts in edit.passes():
        with open_video(footage.file) as video:
            reader = SoundReader(Packets(video)) if video.sound else None
            for part in parts:
                count = round(part.duration_seconds * SAMPLE_RATE)
                yield from reader.part(part.start_seconds, count) if reader else silence(count)


def _read_ahead(frames: Iterator[av.VideoFrame], count: int) -> Generator[av.VideoFrame]:
    """On a thread of its own, so that the encoder has work while the decoder runs up to a part."""
    with ThreadPoolExecutor(1, "decode") as thread:
        coming = deque(thread.submit(next, frames, None) for _ in range(count))
        while (frame := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, frames, None))
            yield frame


class _Sound:
    """Written in step with the picture, so that neither waits in memory for the other."""

    def __init__(self, output: OutputContainer, blocks: Iterator[Samples]) -> None:
        self._output, self._blocks, self._written = output, blocks, 0
        self._stream = output.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo")
        self._stream.bit_rate = _SOUND_BIT_RATE

    def write_until(self, seconds: float) -> None:
        while self._written < seconds * SAMPLE_RATE and (block := next(self._blocks, None)) is not None:
            frame = av.AudioFrame.from_ndarray(block, format="fltp", layout="stereo")
            frame.sample_rate, frame.pts, frame.time_base = (
                SAMPLE_RATE,
                self._written,
                Fraction(1, SAMPLE_RATE),
            )
            self._written += frame.samples
            self._output.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self.write_until(float("inf"))
        self._output.mux(self._stream.encode(None))
