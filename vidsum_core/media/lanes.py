"""Decoding groups of pictures side by side.

Groups do not depend on each other, so each lane takes one at a time. That keeps more cores busy than FFmpeg's
own threads, which wait for each other's frames, and costs less CPU.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

from vidsum_core.base.heartbeat import beat
from vidsum_core.media.codec import Codec, Picture
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets
from vidsum_core.media.sampling import Group
from vidsum_core.media.viewer import Thumbnail, Viewer

# Enough is queued that no lane runs dry while the backbone takes a batch.
_SAMPLES_AHEAD_A_LANE = 48
_MOST_BYTES_AHEAD = 64 << 20


class Lane:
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
    group: Group
    lane: Lane | None
    thumbnails: Future[list[Thumbnail]] | None

    def result(self) -> list[Thumbnail]:
        return self.thumbnails.result() if self.thumbnails else []

    def is_waiting_for(self, lane: Lane) -> bool:
        return self.lane is lane and self.thumbnails is not None and not self.thumbnails.done()

    @property
    def samples(self) -> int:
        return max(len(self.group.wanted), 1)


class Lanes:
    def __init__(self, new_lane: Callable[[], Lane], most: int, stack: ExitStack) -> None:
        self._new_lane, self._most, self._stack = new_lane, most, stack
        self._lanes: list[Lane] = []
        self._queue: deque[_Queued] = deque()

    def decoded(self, groups: Iterable[Group]) -> Iterator[list[Thumbnail]]:
        """In their order, and decoded ahead."""
        lane = None
        for group in groups:
            if lane is None and not group.needed:
                self._queue.append(_Queued(group, None, None))
            else:
                lane = lane or self._least_busy()
                self._queue.append(_Queued(group, lane, lane.thread.submit(lane.thumbnails, group)))
                lane = lane if group.needed_later else None
            while self._is_far_ahead():
                yield self._queue.popleft().result()
        while self._queue:
            yield self._queue.popleft().result()

    def _is_far_ahead(self) -> bool:
        return (
            sum(queued.samples for queued in self._queue) > _SAMPLES_AHEAD_A_LANE * self._most
            or sum(queued.group.size_bytes for queued in self._queue) > _MOST_BYTES_AHEAD
        )

    def _least_busy(self) -> Lane:
        def samples_left(lane: Lane) -> int:
            return sum(each.samples for each in self._queue if each.is_waiting_for(lane))

        if len(self._lanes) < self._most and all(map(samples_left, self._lanes)):
            self._lanes.append(self._new_lane())
            self._stack.callback(self._lanes[-1].thread.shutdown, cancel_futures=True)
        return min(self._lanes, key=samples_left)
