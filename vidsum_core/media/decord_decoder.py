"""decord as a second decoder: right, or it refuses the file.

Its seeking returns wrong frames without an error, so this reads every frame in turn, and takes the
times from the file's packets.
"""

from collections.abc import Generator
from typing import NoReturn

import av
import numpy as np

from vidsum_core.base.errors import UnreadableVideoError, VidsumError
from vidsum_core.base.heartbeat import beat
from vidsum_core.media.codec import Picture
from vidsum_core.media.colour import HDR_TRANSFERS, WIDE_GAMUTS
from vidsum_core.media.info import VideoInfo
from vidsum_core.media.packets import SAME_TIME_SECONDS
from vidsum_core.media.sampling import SamplingPlan
from vidsum_core.media.source import SourceFile
from vidsum_core.media.upright import fitted
from vidsum_core.media.viewer import Thumbnail, Viewer

_FORMATS = {"mov", "matroska", "avi", "flv", "asf", "mxf"}
# decord reads ahead by hundreds of megabytes unless its output is small.
_LONGEST_SIDE = 480


class DecordDecoder:
    damaged_at_seconds: float | None = None

    def __init__(
        self, plan: SamplingPlan, source: SourceFile, info: VideoInfo, side: int, threads: int
    ) -> None:
        self._plan, self._source, self._info, self._threads = plan, source, info, threads
        self._viewer = Viewer(info, side)

    def thumbnails(self) -> Generator[Thumbnail]:
        try:
            import decord
        except ImportError:
            raise VidsumError("decord has no build for this platform: use --decoder pyav") from None
        wanted = self._wanted_seconds()
        times = self._plan.frame_table().times_seconds
        is_sample = np.zeros(len(times), bool)
        is_sample[np.searchsorted(times, np.array(wanted) - SAME_TIME_SECONDS)] = True
        width, height = fitted(self._info.width, self._info.height, _LONGEST_SIDE, _LONGEST_SIDE)
        decord.logging.set_level(decord.logging.QUIET)
        try:
            reader = decord.VideoReader(
                self._source.path, width=width, height=height, num_threads=self._threads, fault_tol=0
            )
            if len(reader) != len(times):
                self._refuse(f"it counts {len(reader)} frames where there are {len(times)}")
            for seconds, sampled in zip(times, is_sample, strict=True):
                frame = av.VideoFrame.from_ndarray(reader.next().asnumpy(), format="rgb24")
                beat()
                yield self._viewer.thumbnail(Picture(frame, float(seconds)), bool(sampled))
        except (decord.DECORDError, decord.DECORDLimitReachedError, RuntimeError, StopIteration):
            self._refuse("it fails to decode it")

    def _wanted_seconds(self) -> list[float]:
        video = self._plan.packets.video
        if self._source.under_url:
            self._refuse("it reads only local files")
        if video.format not in _FORMATS or video.codec == "av1":
            self._refuse(f"it misreads {video.codec} in {video.format}")
        if video.picture.color_trc in HDR_TRANSFERS:
            self._refuse("it cannot tone-map HDR")
        if video.picture.color_primaries in WIDE_GAMUTS:
            self._refuse("it cannot convert a wide gamut")
        if self._info.is_mirrored or any(self._info.crop):
            self._refuse("it ignores the mirroring or the crop that the file asks for")
        if len(video.container.streams.video) > 1 and video.picture is not video.container.streams.best(
            "video"
        ):
            self._refuse("it reads another of the file's pictures")
        wanted = []
        for group in self._plan.groups():
            if any(timed.packet.is_corrupt or not timed.is_shown for timed in group.packets):
                self._refuse("the file is trimmed or damaged")
            if group.packets[0].packet.has_sidedata("new_extradata"):
                self._refuse("the encoding changes midway")
            wanted += [group.packets[index].seconds for index in group.wanted]
        return wanted

    def _refuse(self, reason: str) -> NoReturn:
        raise UnreadableVideoError(
            f"decord cannot be trusted with {self._source}, as {reason}: use --decoder pyav"
        )
