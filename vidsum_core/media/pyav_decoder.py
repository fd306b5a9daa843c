"""The default decoder. It decodes only the samples and the frames that they depend on.

Groups of pictures do not depend on each other, so several lanes decode them side by side. That keeps
more cores busy than FFmpeg's own threads, which wait for each other's frames, and costs less CPU.
"""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

from vidsum_core.base.heartbeat import beat
from vidsum_core.media.codec import Codec, Picture
from vidsum_core.media.container import open_video
from vidsum_core.media.info import VideoInfo
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets
from vidsum_core.media.sampling import Group, SamplingPlan
from vidsum_core.media.source import SourceFile
from vidsum_core.media.viewer import Thumbnail, Viewer

_MOST_LANES = 4  # each holds its own reference frames
# Enough is queued that no lane runs dry while the backbone takes a batch.
_SAMPLES_AHEAD_A_LANE = 48
_MOST_BYTES_AHEAD = 128 << 20


class _Lane:
    """A codec, and the thread that feeds it."""

    def __init__(self, packets: Packets, viewer: Viewer, threads: int) -> None:
        self.codec, self._viewer = Codec(packets, threads), viewer
        if packets.video.codec == "h264":
            # Unsmoothed B-frames barely move a feature. Unsmoothed P-frames drift, to a cosine of 0.97.
            packets.video.picture.codec_context.options["skip_loop_filter"] = "bidir"
        self.thread = ThreadPoolExecutor(1, "decode")
        self._wanted_seconds: deque[float] = deque()

    def thumbnails(self, group: Group) -> list[Thumbnail]:
        self._wanted_seconds.extend(group.packets[index].seconds for index in group.wanted)
        thumbnails = []
        for picture in self._pictures(group):
            beat()
            is_sample = False
            # If a wanted frame never comes out, the next one stands in, under its own time.
            while self._wanted_seconds and self._wanted_seconds[0] < picture.seconds + SAME_TIME_SECONDS:
                self._wanted_seconds.popleft()
                is_sample = True
            if picture.seconds > -SAME_TIME_SECONDS:
                thumbnails.append(self._viewer.thumbnail(picture, is_sample))
        if not group.needed_later:
            self._wanted_seconds.clear()
        return thumbnails

    def _pictures(self, group: Group) -> Iterator[Picture]:
        for index, timed in enumerate(group.packets[: group.needed]):
            yield from self.codec.decode(timed, wanted=index in group.wanted)
        if not group.needed_later:
            yield from self.codec.restart()


class _Queued(NamedTuple):
    thumbnails: Future[list[Thumbnail]]
    lane: _Lane
    samples: int
    size_bytes: int


class PyAVDecoder:
    def __init__(
        self, plan: SamplingPlan, source: SourceFile, info: VideoInfo, side: int, threads: int
    ) -> None:
        self._plan, self._source, self._info, self._side = plan, source, info, side
        self._most_lanes = min(threads, _MOST_LANES) if plan.packets.can_skip else 1
        self._threads_each = -(-threads // self._most_lanes)
        self._lanes: list[_Lane] = []
        self._queue: deque[_Queued] = deque()

    @property
    def damaged_at_seconds(self) -> float | None:
        times = (lane.codec.damaged_at_seconds for lane in self._lanes)
        return min((seconds for seconds in times if seconds is not None), default=None)

    def thumbnails(self) -> Generator[Thumbnail]:
        with ExitStack() as stack:
            lane = None
            for group in self._plan.groups():
                if lane is None and not group.needed:
                    continue
                lane = lane or self._least_busy_lane(stack)
                thumbnails = lane.thread.submit(lane.thumbnails, group)
                size_bytes = sum(timed.packet.size for timed in group.packets)
                self._queue.append(_Queued(thumbnails, lane, max(len(group.wanted), 1), size_bytes))
                lane = lane if group.needed_later else None
                while self._is_far_ahead():
                    yield from self._queue.popleft().thumbnails.result()
            while self._queue:
                yield from self._queue.popleft().thumbnails.result()

    def _is_far_ahead(self) -> bool:
        return (
            sum(queued.samples for queued in self._queue) > _SAMPLES_AHEAD_A_LANE * self._most_lanes
            or sum(queued.size_bytes for queued in self._queue) > _MOST_BYTES_AHEAD
        )

    def _least_busy_lane(self, stack: ExitStack) -> _Lane:
        def samples_left(lane: _Lane) -> int:
            return sum(
                each.samples for each in self._queue if each.lane is lane and not each.thumbnails.done()
            )

        if len(self._lanes) < self._most_lanes and all(map(samples_left, self._lanes)):
            # Opening the file again is PyAV's one way to a second codec with all of the stream's parameters.
            packets = (
                Packets(stack.enter_context(open_video(self._source))) if self._lanes else self._plan.packets
            )
            self._lanes.append(_Lane(packets, Viewer(self._info, self._side), self._threads_each))
            stack.callback(self._lanes[-1].thread.shutdown, cancel_futures=True)
        return min(self._lanes, key=samples_left)
