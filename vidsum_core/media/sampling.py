"""Which frames to sample. Packets' timestamps decide, before anything is decoded."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from vidsum_core.media import ADAPTIVE
from vidsum_core.media.container import check_duration
from vidsum_core.media.info import COPY_END, COPY_START, KEY, ONE_SHOT, PLAYS_AS_IS, FrameTable
from vidsum_core.media.keyframes import has_own_headers, is_whole, resets_decoding
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets, Timed

_SLOT_SECONDS = {"keyframes": 2.0, ADAPTIVE: 0.5}
_LONGEST_UNSEEN_SECONDS = 1.15  # a second, and what a sample may lie off its slot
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
    is_whole: bool  # nothing in its packets speaks of damage

    @cached_property
    def size_bytes(self) -> int:
        return sum(timed.packet.size for timed in self.packets)

    @property
    def opens_with_sample(self) -> bool:
        """It runs from a keyframe that is a sample to the next keyframe."""
        return self.packets[0].is_key and self.wanted[:1] == [0] and not self.needed_later

    def with_samples(self, wanted: list[int]) -> Self:
        return replace(self, wanted=wanted, needed=max(wanted, default=-1) + 1, needed_later=False)

    def samples_until_a_second_before(self, end_seconds: float) -> int:
        """How many after the first. The last ones need the most decoding."""
        return sum(
            end_seconds - self.packets[index].seconds > _LONGEST_UNSEEN_SECONDS for index in self.wanted
        )


class SamplingPlan:
    """Time is cut into slots, and each slot's sample is its keyframe, or else the frame nearest its middle.

    Sampling the keyframe means that nothing after the last sample before it has to be decoded.
    """

    def __init__(self, packets: Packets, sampling: str, plays_as_is: bool = False) -> None:
        self.packets = packets
        self.last_seconds, self.end_seconds = -1.0, 0.0  # the start and the end of the last frame
        self.is_adaptive, self._keys_only = sampling == ADAPTIVE, sampling == "keyframes"
        self._slot_seconds = _SLOT_SECONDS.get(sampling) or 1 / float(sampling)
        self._one_shots: list[tuple[float, float]] = []
        self._plays_as_is = plays_as_is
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
        flags = np.asarray(self._flags, np.uint8)[order]
        for first, last in self._one_shots:
            flags[slice(*times.searchsorted((first + SAME_TIME_SECONDS, last + SAME_TIME_SECONDS)))] |= (
                ONE_SHOT
            )
        return FrameTable(times.astype(np.float64), flags)

    def note_one_shot(self, group: Group, wanted: list[int]) -> None:
        """From the last of these samples, or the keyframe, to the group's end."""
        last_seen = group.packets[(wanted or [0])[-1]]
        self._one_shots.append((last_seen.seconds, max(timed.seconds for timed in group.packets)))

    @staticmethod
    def _is_full(group: list[Timed], latest_seconds: float, size_bytes: int) -> bool:
        return latest_seconds - group[0].seconds > _LONGEST_GROUP_SECONDS or size_bytes > _LARGEST_GROUP_BYTES

    def _planned(self, group: list[Timed], following: Timed | None) -> Group:
        is_whole_video = following is None and not self._times
        whole = all(is_whole(timed.packet, self.packets.has_lengths) for timed in group)
        self._record(group, whole)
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
            return Group(group, wanted, len(group), following is not None, whole)
        return Group(group, wanted, max(wanted, default=-1) + 1, False, whole)

    def _slot_and_rank(self, timed: Timed, is_anchor: bool) -> tuple[int, float]:
        slot = int(timed.seconds / self._slot_seconds + 0.5)
        bonus = self._slot_seconds if timed.is_key else _ANCHOR_BONUS_SECONDS if is_anchor else 0
        return slot, abs(timed.seconds - slot * self._slot_seconds) - bonus

    def _record(self, group: list[Timed], whole: bool) -> None:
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
        # Once the stream has changed its parameters, the file's header no longer describes it.
        self._plays_as_is = self._plays_as_is and not has_own_headers(group[0].packet)
        as_is = PLAYS_AS_IS if self._plays_as_is and whole and all(timed.is_shown for timed in group) else 0
        for timed, flag in zip(group, flags, strict=True):
            if timed.is_shown:
                self._times.append(timed.seconds)
                self._flags.append(flag | as_is)
                if timed.seconds > self.last_seconds:
                    self.last_seconds = timed.seconds
                    self.end_seconds = timed.seconds + max(timed.duration_seconds, 2 * SAME_TIME_SECONDS)
        check_duration(self.end_seconds)
