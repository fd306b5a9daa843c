"""A video as a stream of small pictures."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from typing import Protocol

from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.base.heartbeat import beat
from vidsum_core.media.container import open_video
from vidsum_core.media.decord_decoder import DecordDecoder
from vidsum_core.media.info import FrameTable, VideoInfo
from vidsum_core.media.measures import JumpMeter
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets
from vidsum_core.media.probe import probe_for_copying
from vidsum_core.media.pyav_decoder import PyAVDecoder
from vidsum_core.media.sampling import SamplingPlan
from vidsum_core.media.source import SourceFile
from vidsum_core.media.viewer import Sample, Thumbnail


class Decoder(Protocol):
    @property
    def damaged_at_seconds(self) -> float | None: ...

    def thumbnails(self) -> Generator[Thumbnail]:
        """Of each picture that had to be decoded, in the order shown."""
        ...


_DECODERS: dict[str, Callable[[SamplingPlan, SourceFile, VideoInfo, int, int], Decoder]] = {
    "pyav": PyAVDecoder,
    "decord": DecordDecoder,
}
_SHORTFALL_SECONDS = 0.5


class SampledVideo:
    """Iterate once; then `frames`, `duration_seconds` and `problem` are known."""

    frames: FrameTable
    duration_seconds: float
    problem: str | None

    def __init__(self, source: SourceFile, sampling: str, side: int, decoder: str = "pyav", threads: int = 1):
        self.info, self._plays_as_is = probe_for_copying(source)
        self._source, self._sampling, self._side = source, sampling, side
        self._new_decoder, self._threads = _DECODERS[decoder], threads

    def __iter__(self) -> Generator[Sample]:
        declared, jumps = self.info.declared_seconds, JumpMeter()
        latest_seconds, sampled_seconds = -1.0, None
        with open_video(self._source) as video:
            plan = SamplingPlan(Packets(video), self._sampling, self._plays_as_is)
            decoder = self._new_decoder(plan, self._source, self.info, self._side, self._threads)
            with closing(decoder.thumbnails()) as thumbnails:
                for thumbnail in thumbnails:
                    if thumbnail.seconds <= latest_seconds:
                        continue
                    latest_seconds = thumbnail.seconds
                    jumps.see(thumbnail.levels, thumbnail.seconds, thumbnail.follows_gap)
                    if thumbnail.sample:
                        sampled_seconds, (jump, jump_seconds) = thumbnail.seconds, jumps.take()
                        beat(min(1.0, sampled_seconds / declared) if declared else None)
                        yield replace(thumbnail.sample, jump=jump, jump_seconds=jump_seconds)
            if sampled_seconds is None:
                raise UnreadableVideoError("no picture in the file can be decoded")
            self._conclude(plan, decoder.damaged_at_seconds, sampled_seconds)

    def _conclude(self, plan: SamplingPlan, damaged_at_seconds: float | None, last_seconds: float) -> None:
        declared, packets = self.info.declared_seconds, plan.packets
        is_short = declared is not None and packets.furthest_seconds < declared - _SHORTFALL_SECONDS
        if packets.video.may_go_on and (damaged_at_seconds or 0) > plan.last_seconds - _SHORTFALL_SECONDS:
            damaged_at_seconds = None
        end = plan.end_seconds if damaged_at_seconds is None else min(plan.end_seconds, last_seconds + 0.5)
        if declared and plan.last_seconds + 2 * SAME_TIME_SECONDS < declared < end - SAME_TIME_SECONDS:
            end = declared  # at a variable rate, a packet's duration may be another frame's
        self.duration_seconds, self.frames, self.problem = round(end, 6), plan.frame_table(), None
        read = f"read {end:.1f} s" + (f" of {declared:.1f} s" if declared else "")
        if (is_short and not packets.video.holds_every_frame) or packets.broke_off:
            self.problem = f"the file is cut off: {read}"
        elif damaged_at_seconds is not None:
            self.problem = f"the file is damaged from about {damaged_at_seconds:.1f} s: {read}"
