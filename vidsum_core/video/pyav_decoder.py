"""The default decoder. It decodes only the samples and the frames that they depend on."""

from collections import deque
from collections.abc import Iterator

from vidsum_core.video.codec import Codec, Picture
from vidsum_core.video.packets import SAME_TIME_SECONDS
from vidsum_core.video.sampling import SamplingPlan


class PyAVDecoder:
    def __init__(self, plan: SamplingPlan, threads: int) -> None:
        self._plan = plan
        self._codec = Codec(plan.packets, threads)
        if plan.packets.video.codec == "h264":
            # Unsmoothed B-frames barely move a feature. Unsmoothed P-frames drift, to a cosine of 0.97.
            plan.packets.video.picture.codec_context.options["skip_loop_filter"] = "bidir"
        self._wanted_seconds: deque[float] = deque()
        self.damaged_at_seconds: float | None = None

    def pictures(self) -> Iterator[tuple[Picture, bool]]:
        latest = -SAME_TIME_SECONDS
        for picture in self._decoded():
            if picture.seconds <= latest:
                continue
            latest, is_sample = picture.seconds, False
            # If a wanted frame never comes out, the next one stands in, under its own time.
            while self._wanted_seconds and self._wanted_seconds[0] < latest + SAME_TIME_SECONDS:
                self._wanted_seconds.popleft()
                is_sample = True
            yield picture, is_sample
        self.damaged_at_seconds = self._codec.damaged_at_seconds

    def _decoded(self) -> Iterator[Picture]:
        intra_only = self._plan.packets.video.picture.codec_context.codec.intra_only
        for group in self._plan.groups():
            self._wanted_seconds.extend(group.packets[index].seconds for index in group.wanted)
            needed = len(group.packets)
            if self._codec.can_skip and not group.needed_later:
                needed = max(group.wanted, default=-1) + 1
            for index, timed in enumerate(group.packets[:needed]):
                yield from self._codec.decode(timed, wanted=index in group.wanted)
            if needed < len(group.packets) and not intra_only:
                yield from self._codec.restart()
        yield from self._codec.restart()
