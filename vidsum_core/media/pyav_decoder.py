"""The default decoder. It decodes only the samples and the frames that they depend on."""

from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise

from vidsum_core.media.container import open_video
from vidsum_core.media.info import VideoInfo
from vidsum_core.media.lanes import Lane, Lanes
from vidsum_core.media.packets import Packets
from vidsum_core.media.sampling import Group, SamplingPlan
from vidsum_core.media.scout import Look, Scout
from vidsum_core.media.source import SourceFile
from vidsum_core.media.viewer import Thumbnail, Viewer

_MOST_LANES = 4  # each holds its own reference frames


class PyAVDecoder:
    def __init__(
        self, plan: SamplingPlan, source: SourceFile, info: VideoInfo, side: int, threads: int
    ) -> None:
        self._plan, self._source, self._info, self._side = plan, source, info, side
        self._most_lanes = min(threads, _MOST_LANES) if plan.packets.can_skip else 1
        self._threads_each = -(-threads // self._most_lanes)
        self._lanes: list[Lane] = []

    @property
    def damaged_at_seconds(self) -> float | None:
        times = (lane.codec.damaged_at_seconds for lane in self._lanes)
        return min((seconds for seconds in times if seconds is not None), default=None)

    def thumbnails(self) -> Generator[Thumbnail]:
        with ExitStack() as stack:
            new_lanes = partial(Lanes, partial(self._new_lane, stack), self._most_lanes, stack)
            if self._plan.is_adaptive and self._plan.packets.can_skip and not self._info.is_light:
                yield from self._coarsely_then_closely(new_lanes(), new_lanes())
            else:
                for _, thumbnails in new_lanes().decoded(self._plan.groups()):
                    yield from thumbnails

    def _coarsely_then_closely(self, key_lanes: Lanes, close_lanes: Lanes) -> Iterator[Thumbnail]:
        planned: deque[Group] = deque()
        keys: deque[list[Thumbnail]] = deque()

        def keys_alone() -> Iterator[Group]:
            for group in self._plan.groups():
                planned.append(group)
                yield group.with_samples([0] * group.opens_with_sample)

        def rests() -> Iterator[Group]:
            scout, follows = Scout(), None
            coarse = ((planned.popleft(), key) for _, key in key_lanes.decoded(keys_alone()))
            for own, following in pairwise(chain(coarse, [None])):
                assert own is not None
                (group, key), look, ends_at_cut = own, Look.CLOSELY, False
                if key and following and following[1] and group.is_whole:
                    look, ends_at_cut = scout.look(group, key[0], following[0], following[1][0])
                keys.append([replace(each, follows_gap=follows) for each in key])
                follows = None if look is Look.CLOSELY else "cut" if ends_at_cut else "same shot"
                if look is Look.CLOSELY:
                    yield group.with_samples(group.wanted[1:]) if key else group
                else:
                    assert following is not None
                    self._plan.note_one_shot(group)
                    wanted = group.each_second(following[1][0].seconds) if look is Look.EACH_SECOND else []
                    yield group.with_samples(wanted)

        for _, thumbnails in close_lanes.decoded(rests()):
            yield from keys.popleft()
            yield from thumbnails

    def _new_lane(self, stack: ExitStack) -> Lane:
        # Opening the file again is PyAV's one way to a second codec with all of the stream's parameters.
        packets = (
            Packets(stack.enter_context(open_video(self._source))) if self._lanes else self._plan.packets
        )
        self._lanes.append(Lane(packets, Viewer(self._info, self._side), self._threads_each))
        return self._lanes[-1]
