"""A source's whole sound, as analysis hears it: one channel, on the player's clock."""

from collections.abc import Iterator
from contextlib import suppress

import av
import numpy as np
from av.stream import Discard
from numpy.typing import NDArray

from vidsum_core.media.container import open_video
from vidsum_core.media.packets import Packets
from vidsum_core.media.source import SourceFile

HEARING_RATE = 16_000
Wave = NDArray[np.float32]  # (count,), from -1 to 1

_BLOCK_SECONDS = 4.0  # converting packet by packet costs more than decoding
_JITTER_SECONDS = 0.05


def heard(source: SourceFile, duration_seconds: float) -> Iterator[Wave]:
    """Blocks that follow each other from time zero, silent where the source is. None if it has no sound."""
    done, most = 0, round(duration_seconds * HEARING_RATE)
    with open_video(source) as video:
        if video.format == "mov":  # then the pictures are not even read
            video.picture.discard = Discard.all
        for seconds, wave in _blocks(Packets(video)) if video.sound else ():
            position = min(round(seconds * HEARING_RATE), most)
            if abs(position - done) < _JITTER_SECONDS * HEARING_RATE:
                position = done
            for first in range(done, position, HEARING_RATE):
                yield np.zeros(min(HEARING_RATE, position - first), np.float32)
            block = wave[max(done - position, 0) : most - position]
            done = max(done, position) + len(block)
            yield block


def _blocks(packets: Packets) -> Iterator[tuple[float, Wave]]:
    """Each with its time. A block ends at a gap, and where the sound changes its kind."""
    assert packets.video.sound is not None
    context = packets.video.sound.codec_context
    waiting, resampler = av.AudioFifo(), av.AudioResampler()
    kind, first_seconds, next_seconds = None, 0.0, 0.0

    def converted() -> Iterator[tuple[float, Wave]]:
        for frame in resampler.resample(block) if (block := waiting.read()) else ():
            yield first_seconds, np.asarray(frame.to_ndarray()[0], np.float32)

    for timed in packets.sounds():
        frames = []
        with suppress(av.FFmpegError):  # a damaged packet becomes silence
            frames = context.decode(timed.packet)
        seconds = timed.seconds
        for frame in frames:
            own_kind = frame.format.name, frame.layout.name, frame.sample_rate
            is_apart = abs(seconds - next_seconds) > _JITTER_SECONDS
            if own_kind != kind or is_apart or next_seconds - first_seconds > _BLOCK_SECONDS:
                yield from converted()
                first_seconds = next_seconds = seconds
                if own_kind != kind:
                    kind, waiting = own_kind, av.AudioFifo()
                    resampler = av.AudioResampler("flt", "mono", HEARING_RATE)
            frame.pts = None
            waiting.write(frame)
            seconds += frame.samples / frame.sample_rate
            next_seconds += frame.samples / frame.sample_rate
    yield from converted()
