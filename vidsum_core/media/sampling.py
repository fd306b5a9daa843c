"""Which frames to sample. Packets' timestamps decide, before anything is decoded."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vidsum_core.media.container import check_duration
from vidsum_core.media.info import COPY_END, COPY_START, KEY, FrameTable
from vidsum_core.media.keyframes import resets_decoding
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets, Timed

_KEYFRAME_SLOT_SECONDS = 2.0
# A keyframe scan decodes between keyframes that are further apart than this.
_LONGEST_GROUP_SECONDS = 12.0
_LARGEST_GROUP_BYTES = 256 << 20
# An I- or P-frame is decoded anyway, so it is preferred to a B-frame that is this much nearer.
_ANCHOR_BONUS_SECONDS = 0.07


@dataclass(frozen=True)
class Group:
    """Packets in decode order, usually from one keyframe to the next."""

    packets: list[Timed]
    wanted: list[int]  # indices of the samples, in time order
    needed: int  # how many of the packets have to be decoded
    needed_later: bool  # the next group must go to the same codec, with no restart between


class SamplingPlan:
    """Time is cut into slots, and each slot's sample is its keyframe, or else the frame nearest its middle.

    Sampling the keyframe means that nothing after the last sample before it has to be decoded.
    """

    def __init__(self, packets: Packets, sampling: str) -> None:
        self.packets = packets
        self.last_seconds, self.end_seconds = -1.0, 0.0  # the start and the end of the last frame
        self._keys_only = sampling == "keyframes"
        self._slot_seconds = _KEYFRAME_SLOT_SECONDS if self._keys_only else 1 / float(sampling)
        self._last_slot = -1
        self._times, self._flags = array("d"), array("B")

    def groups(self) -> Iterator[Group]:
        group: list[Timed] = []
        latest, size_bytes = float("-inf"), 0
        for timed in self.packets.pictures():
            if group and (
                timed.is_key or (timed.seconds > latest and self._is_full(group, latest, size_bytes))
            ):
                yield self._planned(group, timed)
                group, size_bytes = [], 0
            group.append(timed)
            latest, size_bytes = max(latest, timed.seconds), size_bytes + timed.packet.size
        if group:
            yield self._planned(group, None)

    def frame_table(self) -> FrameTable:
        """Of the groups read so far."""
        times, order = np.unique(np.round(np.maximum(self._times, 0), 6), return_index=True)
        return FrameTable(times.astype(np.float64), np.asarray(self._flags, np.uint8)[order])

    @staticmethod
    def _is_full(group: list[Timed], latest_seconds: float, size_bytes: int) -> bool:
        return latest_seconds - group[0].seconds > _LONGEST_GROUP_SECONDS or size_bytes > _LARGEST_GROUP_BYTES

    def _planned(self, group: list[Timed], following: Timed | None) -> Group:
        is_whole_video = following is None and not self._times
        self._record(group)
        goes_on = following is not None and not following.is_key
        has_near_key = group[0].is_key and group[0].is_shown and not goes_on
        keys_only = self._keys_only and has_near_key and not is_whole_video
        best: dict[int, tuple[float, int]] = {}
        latest = float("-inf")
        for index, timed in enumerate(group[:1] if keys_only else group):
            is_leading = group[0].is_key and timed.seconds < group[0].seconds
            slot, rank = self._slot_and_rank(timed, is_anchor=timed.seconds > latest)
            latest = max(latest, timed.seconds)
            if timed.is_shown and not is_leading and slot > self._last_slot:
                best[slot] = min(best.get(slot, (rank, index)), (rank, index))
        if following is not None and following.is_shown:
            slot, rank = self._slot_and_rank(following, is_anchor=True)
            if slot in best and rank < best[slot][0]:
                del best[slot]
        elif best and max(best) > max(min(best), 0) and max(best) * self._slot_seconds > latest:
            del best[max(best)]  # the video ends before this slot's middle
        self._last_slot = max(best, default=self._last_slot)
        wanted = [best[slot][1] for slot in sorted(best)]
        if goes_on or not self.packets.can_skip:
            return Group(group, wanted, len(group), needed_later=following is not None)
        return Group(group, wanted, max(wanted, default=-1) + 1, needed_later=False)

    def _slot_and_rank(self, timed: Timed, is_anchor: bool) -> tuple[int, float]:
        slot = int(timed.seconds / self._slot_seconds + 0.5)
        bonus = self._slot_seconds if timed.is_key else _ANCHOR_BONUS_SECONDS if is_anchor else 0
        return slot, abs(timed.seconds - slot * self._slot_seconds) - bonus

    def _record(self, group: list[Timed]) -> None:
        times = [timed.seconds for timed in group]
        flags = [0] * len(group)
        # A copy can end where the packets so far are exactly the frames so far.
        latest, earliest_after = np.maximum.accumulate(times), np.minimum.accumulate(times[::-1])[::-1]
        for cut in (0, *(np.flatnonzero(latest[:-1] < earliest_after[1:]) + 1)):
            flags[times.index(earliest_after[cut], cut)] = COPY_END
        if group[0].is_key:
            closed = earliest_after[0] == times[0] and resets_decoding(
                group[0].packet, self.packets.video.codec
            )
            flags[0] |= KEY | (COPY_START if closed else 0)
        for timed, flag in zip(group, flags, strict=True):
            if timed.is_shown:
                self._times.append(timed.seconds)
                self._flags.append(flag)
                if timed.seconds > self.last_seconds:
                    self.last_seconds = timed.seconds
                    self.end_seconds = timed.seconds + max(timed.duration_seconds, 2 * SAME_TIME_SECONDS)
        check_duration(self.end_seconds)
