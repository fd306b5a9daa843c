"""Sound tracks decoded and mixed to stereo, placed by their timestamps so that they never drift from the picture."""

from collections import deque
from collections.abc import Iterator, Sequence

import av
import numpy as np
from av.stream import Discard

from vidsum_core.media.mixing import Downmix, Samples, limited
from vidsum_core.media.packets import Packets, Timed
from vidsum_core.media.pictures import SEEK_BEYOND_SECONDS

SAMPLE_RATE = 48_000

_RUN_UP_SECONDS = 0.25  # a sound decoder needs a few packets to settle
_JITTER_SECONDS = 0.025
_BLOCK_SECONDS = 2.0  # converting packet by packet costs more than decoding
_MOST_LAG_SECONDS = 4.0  # of one track behind another in the file. Recorders interleave every second or less.


class SoundCursor:
    """Goes forward through the packets of some sound tracks, in one pass for all of them."""

    def __init__(self, packets: Packets, tracks: Sequence[av.AudioStream]) -> None:
        self._packets, self._tracks = packets, tracks
        if packets.video.format == "mov":  # then the pictures are not even read
            packets.video.picture.discard = Discard.all
        self._stream = packets.sounds(tracks)
        self._read_ahead: deque[Timed] = deque()
        self._position_seconds = 0.0

    def between(self, start_seconds: float, end_seconds: float) -> Iterator[Timed]:
        """The packets that touch this stretch. The next stretch may begin a run-up before this one's end."""
        if self._packets.can_seek and start_seconds - self._position_seconds > SEEK_BEYOND_SECONDS:
            self._packets.seek(start_seconds - 1)
            self._stream, self._read_ahead = self._packets.sounds(self._tracks), deque()
        earlier, self._read_ahead = self._read_ahead, deque()
        unfinished = {track.index for track in self._tracks}
        while unfinished and (timed := earlier.popleft() if earlier else next(self._stream, None)):
            self._position_seconds = max(self._position_seconds, timed.seconds)
            if timed.seconds + timed.duration_seconds > end_seconds - 2 * _RUN_UP_SECONDS:
                self._read_ahead.append(timed)
            if timed.seconds > end_seconds + _MOST_LAG_SECONDS:
                break
            if timed.seconds >= end_seconds:
                unfinished.discard(timed.track)
            elif timed.seconds + timed.duration_seconds >= start_seconds:
                yield timed
        self._read_ahead.extend(earlier)


class SoundReader:
    def __init__(self, packets: Packets, tracks: Sequence[av.AudioStream], rate: int = SAMPLE_RATE) -> None:
        self._cursor, self._tracks, self._rate = SoundCursor(packets, tracks), tracks, rate

    def mixed(self, start_seconds: float, count: int) -> Iterator[Samples]:
        """Exactly `count` samples in blocks, silent where the source is."""
        blocks = self._summed(start_seconds, count)
        can_clip = len(self._tracks) > 1 or self._tracks[0].channels > 2
        return limited(blocks, self._rate) if can_clip else blocks

    def apart(self, start_seconds: float, count: int) -> list[Samples]:
        """Each track by itself, of a short stretch."""
        waves = {track.index: np.zeros((2, count), np.float32) for track in self._tracks}
        for track, position, block in self._placed(start_seconds, count):
            waves[track][:, position : position + block.shape[1]] = block
        return list(waves.values())

    def _summed(self, start_seconds: float, count: int) -> Iterator[Samples]:
        # Another track may still add to the latest samples, so they wait.
        waiting_count = round((_MOST_LAG_SECONDS + _BLOCK_SECONDS) * self._rate) * (len(self._tracks) > 1)
        done, waiting = 0, np.zeros((2, 0), np.float32)
        for _, position, block in self._placed(start_seconds, count):
            if (ready := position - waiting_count - done) > 0:
                yield from _padded(waiting[:, :ready], ready)
                done, waiting = done + ready, waiting[:, ready:]
            block, first = block[:, max(done - position, 0) :], max(position - done, 0)
            waiting = np.pad(waiting, ((0, 0), (0, max(first + block.shape[1] - waiting.shape[1], 0))))
            waiting[:, first : first + block.shape[1]] += block
        yield from _padded(waiting, count - done)

    def _placed(self, start_seconds: float, count: int) -> Iterator[tuple[int, int, Samples]]:
        """Blocks within the stretch, each with its track and position. Those of one track never overlap."""
        ends = {track.index: 0 for track in self._tracks}
        for track, seconds, samples in self._decoded(start_seconds, start_seconds + count / self._rate):
            position = round((seconds - start_seconds) * self._rate)
            if ends[track] and abs(position - ends[track]) < _JITTER_SECONDS * self._rate:
                position = ends[track]
            first = max(position, ends[track])
            if (block := samples[:, first - position : max(count - position, 0)]).size:
                ends[track] = first + block.shape[1]
                yield track, first, block

    def _decoded(self, start_seconds: float, end_seconds: float) -> Iterator[tuple[int, float, Samples]]:
        decoders = {track.index: _TrackDecoder(track, self._rate) for track in self._tracks}
        for timed in self._cursor.between(start_seconds - _RUN_UP_SECONDS, end_seconds + _RUN_UP_SECONDS):
            yield from decoders[timed.track].decode(timed)
            for decoder in decoders.values():  # also a track that has paused or ended
                if timed.seconds - decoder.first_seconds > _BLOCK_SECONDS:
                    yield from decoder.converted()
        for decoder in decoders.values():
            yield from decoder.converted(is_end=True)


class _TrackDecoder:
    """Gathers frames that follow each other, and converts them to stereo a block at a time."""

    def __init__(self, track: av.AudioStream, rate: int) -> None:
        self._track, self._context, self._rate = track.index, track.codec_context, rate
        self._context.flush_buffers()
        self._kind: object = None
        self._waiting, self._resampler, self._downmix = av.AudioFifo(), av.AudioResampler(), Downmix(())
        self.first_seconds = self._next_seconds = 0.0  # of what is not yet converted

    def decode(self, timed: Timed) -> Iterator[tuple[int, float, Samples]]:
        try:
            frames = self._context.decode(timed.packet)
        except av.FFmpegError:
            return  # a damaged packet becomes silence
        seconds = timed.seconds
        if frames and frames[0].pts is not None and timed.packet.pts is not None:
            seconds += (frames[0].pts - timed.packet.pts) * float(timed.packet.time_base)
        for frame in frames:
            kind = (frame.format.name, frame.layout.name, frame.sample_rate)
            if kind != self._kind or abs(seconds - self._next_seconds) > _JITTER_SECONDS:
                yield from self.converted(is_end=True)
                self._kind, self.first_seconds, self._next_seconds = kind, seconds, seconds
                self._waiting = av.AudioFifo()
                self._resampler = av.AudioResampler("flt", frame.layout, self._rate, threads=1)
                self._downmix = Downmix([channel.name for channel in frame.layout.channels])
            frame.pts = None
            self._waiting.write(frame)
            seconds += frame.samples / frame.sample_rate
            self._next_seconds += frame.samples / frame.sample_rate

    def converted(self, is_end: bool = False) -> Iterator[tuple[int, float, Samples]]:
        frames = self._resampler.resample(block) if (block := self._waiting.read()) else []
        for frame in frames + (self._resampler.resample(None) if is_end else []):
            channels = np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1).T
            yield self._track, self.first_seconds, self._downmix(np.nan_to_num(channels))
            self.first_seconds += frame.samples / self._rate


def silence(count: int) -> Iterator[Samples]:
    for done in range(0, count, SAMPLE_RATE):
        yield np.zeros((2, min(SAMPLE_RATE, count - done)), np.float32)


def _padded(block: Samples, count: int) -> Iterator[Samples]:
    if block.size:
        yield block
    yield from silence(count - block.shape[1])
