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
from vidsum_core.media.scout import Scout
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
                for thumbnails in new_lanes().decoded(self._plan.groups()):
                    yield from thumbnails

    def _coarsely_then_closely(self, key_lanes: Lanes, close_lanes: Lanes) -> Iterator[Thumbnail]:
        keys: deque[Thumbnail | None] = deque()

        def rests() -> Iterator[Group]:
            for key, rest in self._scouted(key_lanes):
                keys.append(key)
                yield rest

        for thumbnails in close_lanes.decoded(rests()):
            yield from filter(None, [keys.popleft(), *thumbnails])

    def _scouted(self, lanes: Lanes) -> Iterator[tuple[Thumbnail | None, Group]]:
        """Each group's keyframe, and what is left to decode of the group."""
        scout, gap = Scout(), None
        for own, following in pairwise(chain(self._with_keys(lanes), [None])):
            assert own is not None
            (group, key), (after, next_key) = own, following or (None, None)
            key, gap, wanted = key and replace(key, follows_gap=gap), None, group.wanted[1:]
            if key and after and next_key and group.is_whole:
                wanted, gap = scout.look(group, key, after, next_key)
            if gap:
                self._plan.note_one_shot(group, wanted)
            yield key, group.with_samples(wanted) if key else group

    def _with_keys(self, lanes: Lanes) -> Iterator[tuple[Group, Thumbnail | None]]:
        planned: deque[Group] = deque()

        def keys_alone() -> Iterator[Group]:
            for group in self._plan.groups():
                planned.append(group)
                yield group.with_samples([0] * group.opens_with_sample)

        return ((planned.popleft(), next(iter(key), None)) for key in lanes.decoded(keys_alone()))

    def _new_lane(self, stack: ExitStack) -> Lane:
        # Opening the file again is PyAV's one way to a second codec with all of the stream's parameters.
        packets = (
            Packets(stack.enter_context(open_video(self._source))) if self._lanes else self._plan.packets
        )
        self._lanes.append(Lane(packets, Viewer(self._info, self._side), self._threads_each))
        return self._lanes[-1]
