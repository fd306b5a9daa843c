"""An edit's sound: mixed, faded at each join, and encoded as AAC."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer

from vidsum_core.editing.edit import Edit, Footage, Part
from vidsum_core.media.listening import SILENCE, listening
from vidsum_core.media.mixing import Samples, limited
from vidsum_core.media.sound import SAMPLE_RATE, silence
from vidsum_core.outputs.loudness import evening_gain

SOUND_BIT_RATE = 96_000
_FADE_SAMPLES = round(0.012 * SAMPLE_RATE)


class Soundtrack:
    """Written in step with the picture, so that neither waits in memory for the other."""

    def __init__(self, output: OutputContainer, blocks: Iterator[Samples]) -> None:
        self._output, self._blocks, self._written = output, blocks, 0
        self._stream = output.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo")
        self._stream.bit_rate, self._peak = SOUND_BIT_RATE, 0.0

    def write_until(self, seconds: float) -> None:
        while self._written < seconds * SAMPLE_RATE and (block := next(self._blocks, None)) is not None:
            self._peak = max(self._peak, float(np.abs(block).max()))
            frame = av.AudioFrame.from_ndarray(block, format="fltp", layout="stereo")
            frame.sample_rate, frame.pts, frame.time_base = (
                SAMPLE_RATE,
                self._written,
                Fraction(1, SAMPLE_RATE),
            )
            self._written += frame.samples
            self._output.mux(self._stream.encode(frame))

    def finish(self) -> bool:
        """False if it is silent."""
        self.write_until(float("inf"))
        self._output.mux(self._stream.encode(None))
        return self._peak > SILENCE


@contextmanager
def soundtrack(edit: Edit, output: OutputContainer) -> Iterator[Soundtrack | None]:
    with closing(_sound_of(edit)) as blocks:
        yield Soundtrack(output, blocks) if edit.has_sound else None


def _sound_of(edit: Edit) -> Generator[Samples]:
    for footage, parts in edit.passes():
        gain = evening_gain(_heard(footage, parts)) if edit.canvas and footage.info.has_sound else None
        yield from _heard(footage, parts, gain)


def _heard(footage: Footage, parts: list[Part], gain: float | None = None) -> Iterator[Samples]:
    with listening(footage.file, footage.sound_tracks, SAMPLE_RATE) as reader:
        for part in parts:
            count = round(part.duration_seconds * SAMPLE_RATE)
            blocks = reader.mixed(part.start_seconds, count) if reader else silence(count)
            yield from _faded(
                limited((block * gain for block in blocks), SAMPLE_RATE) if gain else blocks, count
            )


def _faded(blocks: Iterator[Samples], count: int) -> Iterator[Samples]:
    """At both ends, so that joins do not click."""
    done = 0
    for block in blocks:
        index = np.arange(done, done + block.shape[1])
        gain = np.minimum(np.minimum(index, count - 1 - index) / _FADE_SAMPLES, 1)
        done += block.shape[1]
        yield np.ascontiguousarray(block.clip(-1, 1) * gain, np.float32)
