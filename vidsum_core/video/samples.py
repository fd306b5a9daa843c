"""A video as a stream of small pictures."""

from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np
from numpy.typing import NDArray

from vidsum_core.errors import UnreadableVideoError
from vidsum_core.heartbeat import beat
from vidsum_core.video.container import open_video
from vidsum_core.video.decoder import Decoder
from vidsum_core.video.decord_decoder import DecordDecoder
from vidsum_core.video.frame_table import FrameTable
from vidsum_core.video.looks import JumpMeter, Look
from vidsum_core.video.packets import SAME_TIME_SECONDS, Packets
from vidsum_core.video.probe import probe
from vidsum_core.video.pyav_decoder import PyAVDecoder
from vidsum_core.video.sampling import SamplingPlan
from vidsum_core.video.source import SourceFile
from vidsum_core.video.upright import Upright, fitted

STILL_SIDE = 480
_LOOK_SIDE = 128
_SHORTFALL_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Sample:
    time_seconds: float
    pixels: NDArray[np.uint8]  # (side, side, 3) RGB, upright, stretched so that nothing is cropped
    frame: av.VideoFrame  # upright and undistorted, at most STILL_SIDE a side
    look: Look
    jump: float
    jump_seconds: float


class SampledVideo:
    """Iterate once; then `frames`, `duration_seconds` and `problem` are known."""

    frames: FrameTable
    duration_seconds: float
    problem: str | None

    def __init__(self, source: SourceFile, sampling: str, side: int, decoder: str = "pyav", threads: int = 1):
        self.info = probe(source)
        self._source, self._sampling, self._side = source, sampling, side
        self._decoder_name, self._threads = decoder, threads

    def __iter__(self) -> Iterator[Sample]:
        info, last_seconds = self.info, None
        with open_video(self._source) as video:
            plan = SamplingPlan(Packets(video), self._sampling)
            decoder: Decoder = (
                DecordDecoder(plan, self._source, info, self._threads)
                if self._decoder_name == "decord"
                else PyAVDecoder(plan, self._threads)
            )
            longest = min(max(STILL_SIDE, 2 * self._side), max(info.width, info.height))
            shrink = Upright(*fitted(info.width, info.height, longest, longest), "yuv420p")
            square, glance = (
                Upright(self._side, self._side, "rgb24"),
                Upright(_LOOK_SIDE, _LOOK_SIDE, "rgb24"),
            )
            jumps = JumpMeter()
            for picture, is_sample in decoder.pictures():
                seconds = round(max(picture.seconds, 0), 6)
                jumps.see(picture.frame, seconds)
                if is_sample:
                    [small] = shrink.convert(picture.frame)
                    pixels = _rgb(square, small)
                    look = Look.of(_rgb(glance, small))
                    last_seconds = seconds
                    beat(min(1.0, seconds / info.declared_seconds) if info.declared_seconds else None)
                    yield Sample(seconds, pixels, small, look, *jumps.take())
            if last_seconds is None:
                raise UnreadableVideoError("no picture in the file can be decoded")
            self._conclude(plan, decoder.damaged_at_seconds, last_seconds)

    def _conclude(self, plan: SamplingPlan, damaged_at_seconds: float | None, last_seconds: float) -> None:
        declared, packets = self.info.declared_seconds, plan.packets
        is_short = declared is not None and packets.furthest_seconds < declared - _SHORTFALL_SECONDS
        end = plan.end_seconds if damaged_at_seconds is None else min(plan.end_seconds, last_seconds + 0.5)
        if declared and plan.last_seconds + 2 * SAME_TIME_SECONDS < declared < end - SAME_TIME_SECONDS:
            end = declared  # at a variable rate, a packet's duration may be another frame's
        self.duration_seconds, self.frames, self.problem = round(end, 6), plan.frame_table(), None
        read = f"read {end:.1f} s" + (f" of {declared:.1f} s" if declared else "")
        if is_short or packets.broke_off:
            self.problem = f"the file is cut off: {read}"
        elif damaged_at_seconds is not None:
            self.problem = f"the file is damaged from about {damaged_at_seconds:.1f} s: {read}"


def _rgb(converter: Upright, frame: av.VideoFrame) -> NDArray[np.uint8]:
    [converted] = converter.convert(frame)
    return np.asarray(converted.to_ndarray(), np.uint8)
