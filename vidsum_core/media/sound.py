"""The sound of chosen parts, placed by its timestamps so that it never drifts from the picture."""

from collections.abc import Iterator

import av
import numpy as np
from av.stream import Discard
from numpy.typing import NDArray

from vidsum_core.media.packets import Packets, Timed
from vidsum_core.media.pictures import SEEK_BEYOND_SECONDS

SAMPLE_RATE = 48_000
Samples = NDArray[np.float32]  # (2, count)

_RUN_UP_SECONDS = 0.25  # a sound decoder needs a few packets to settle
_JITTER_SAMPLES = round(0.025 * SAMPLE_RATE)
_FADE_SAMPLES = round(0.012 * SAMPLE_RATE)


class SoundCursor:
    """Goes forward through the sound's packets."""

    def __init__(self, packets: Packets) -> None:
        self._packets = packets
        if packets.video.format == "mov":  # then the pictures are not even read
            packets.video.picture.discard = Discard.all
        self._stream = packets.sounds()
        self.current = next(self._stream, None)

    def advance(self) -> None:
        self.current = next(self._stream, None)

    def skip_to(self, seconds: float) -> None:
        """To the first packet whose middle is not before this time."""
        if self._packets.can_seek and self.current and seconds - self.current.seconds > SEEK_BEYOND_SECONDS:
            self._packets.seek(seconds - 1)
            self._stream = self._packets.sounds()
            self.advance()
        while self.current and self.current.seconds + self.current.duration_seconds / 2 < seconds:
            self.advance()


class SoundReader:
    def __init__(self, packets: Packets) -> None:
        assert packets.video.sound is not None
        self._cursor = SoundCursor(packets)
        self._context = packets.video.sound.codec_context
        self._resampler: tuple[object, av.AudioResampler] | None = None
        self._left_over: list[tuple[float, Samples]] = []

    def part(self, start_seconds: float, count: int) -> Iterator[Samples]:
        """Exactly `count` samples in blocks, silent where the source is, faded so that joins do not click."""
        done = 0
        for block in self._placed(start_seconds, count):
            index = np.arange(done, done + block.shape[1])
            gain = np.minimum(np.minimum(index, count - 1 - index) / _FADE_SAMPLES, 1)
            done += block.shape[1]
            yield block * gain.astype(np.float32)

    def _placed(self, start_seconds: float, count: int) -> Iterator[Samples]:
        done, is_placed = 0, False
        for seconds, samples in self._decoded(start_seconds):
            position = round((seconds - start_seconds) * SAMPLE_RATE)
            if is_placed and abs(position - done) < _JITTER_SAMPLES:
                position = done
            yield from silence(min(position, count) - done)
            done = max(done, min(position, count))
            block = samples[:, done - position : count - position] if position < count else samples[:, :0]
            if block.size:
                done, is_placed = done + block.shape[1], True
                yield block
            if done == count:
                self._left_over.insert(0, (seconds, samples))  # the next part may begin within it
                return
        yield from silence(count - done)

    def _decoded(self, start_seconds: float) -> Iterator[tuple[float, Samples]]:
        before = self._cursor.current
        self._cursor.skip_to(start_seconds - _RUN_UP_SECONDS - (before.duration_seconds if before else 0))
        if self._cursor.current is not before:
            self._left_over.clear()
            self._context.flush_buffers()
        while self._left_over or self._cursor.current:
            if self._left_over:
                yield self._left_over.pop(0)
            elif self._cursor.current:
                self._left_over = self._decode(self._cursor.current)
                self._cursor.advance()

    def _decode(self, timed: Timed) -> list[tuple[float, Samples]]:
        try:
            frames = self._context.decode(timed.packet)
        except av.FFmpegError:
            return []  # a damaged packet becomes silence
        blocks, seconds = [], timed.seconds
        if frames and frames[0].pts is not None and timed.packet.pts is not None:
            seconds += (frames[0].pts - timed.packet.pts) * float(timed.packet.time_base)
        for frame in frames:
            kind = (frame.format.name, frame.layout.name, frame.sample_rate)
            if self._resampler is None or self._resampler[0] != kind:
                # Into whole numbers, FFmpeg scales a surround mix down so that it cannot clip.
                self._resampler = (kind, av.AudioResampler("s16p", "stereo", SAMPLE_RATE))
            frame.pts = None
            for resampled in self._resampler[1].resample(frame):
                blocks.append((seconds, (resampled.to_ndarray() / 32768).astype(np.float32)))
                seconds += resampled.samples / SAMPLE_RATE
        return blocks


def silence(count: int) -> Iterator[Samples]:
    for done in range(0, count, SAMPLE_RATE):
        yield np.zeros((2, min(SAMPLE_RATE, count - done)), np.float32)
