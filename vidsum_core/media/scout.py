"""Adaptive sampling: from a group's packets and the keyframes on both sides, how closely to look between them.

Packet sizes can show a cut, but cannot rule one out: an encoder that holds a bit rate hides cuts and small
events in them. So they only ever ask for a closer look.
"""

from collections import deque

import numpy as np

from vidsum_core.media.measures import SAME_PLACE, Gap, correlation, jump_between
from vidsum_core.media.sampling import Group
from vidsum_core.media.viewer import Thumbnail

# Set on edits spliced from real footage, and checked on others by `python -m benchmarks.quality`.
_UNLIKE_JUMP, _ALIKE_CORRELATION = 0.018, 0.6
_BRIEF_GROUP_SECONDS = 2.1  # too short to cut away and come back
_SETTLED_SECONDS = 20  # in one place for this long, it may be a fixed camera
_MEMORY_SECONDS = 60  # of the encoder's habits, which change where recordings were joined
_LARGE_QUANTILE = 0.85  # of the packets' sizes: among the P-frames, where B-frames are the most
_SPIKE, _SPIKE_OF_KEY, _HUSH = 2.5, 0.3, 0.1
_LAST_PACKETS = 6


class Scout:
    """Ask it about each group in turn."""

    def __init__(self) -> None:
        self._lengths: deque[tuple[float, int]] = deque()  # of recent groups, after their times
        self._moved_at = self._cut_at_key = float("-inf")

    def look(
        self, group: Group, key: Thumbnail, after: Group, next_key: Thumbnail
    ) -> tuple[list[int], Gap | None]:
        """Which of the samples after the keyframe to decode, and what lies in the gap if any is left out."""
        assert key.sample and next_key.sample
        likeness = correlation(key.sample.grey, next_key.sample.grey)
        is_unlike = jump_between(key.levels, next_key.levels) > _UNLIKE_JUMP or likeness < _ALIKE_CORRELATION
        ends_at_cut = self._ends_early(group, after) and is_unlike
        was_settled = key.seconds - self._moved_at > _SETTLED_SECONDS
        has_moved = likeness < SAME_PLACE
        self._moved_at = next_key.seconds if has_moved else self._moved_at
        self._cut_at_key = next_key.seconds if ends_at_cut else self._cut_at_key
        marks_cuts = key.seconds - self._cut_at_key < _MEMORY_SECONDS
        # An encoder that marks cuts hides none, though one may fall on its interval.
        may_hide_cut = (has_moved if marks_cuts else is_unlike) and not ends_at_cut
        is_by_card = key.sample.measures.may_be_card or next_key.sample.measures.may_be_card
        is_brief = next_key.seconds - key.seconds < _BRIEF_GROUP_SECONDS
        if may_hide_cut or is_by_card or _has_break(group) or not (was_settled or marks_cuts or is_brief):
            return group.wanted[1:], None
        # Something small may pass a fixed camera between two keyframes.
        wanted = group.until_a_second_before(next_key.seconds) if was_settled else []
        return wanted, "cut" if ends_at_cut else "same shot"

    def _ends_early(self, group: Group, after: Group) -> bool:
        """An encoder breaks its interval for a cut."""
        seconds, length = group.packets[0].seconds, len(group.packets)
        while self._lengths and self._lengths[0][0] < seconds - _MEMORY_SECONDS:
            self._lengths.popleft()
        others = [*(earlier for _, earlier in self._lengths), len(after.packets)]
        self._lengths.append((seconds, length))
        # An interval in seconds gives lengths that differ by a frame.
        return length < max(others) and all(abs(length - other) > 1 for other in others[-2:])


def _has_break(group: Group) -> bool:
    """A packet far larger than the rest, as at a cut, or an end far smaller, as after a fade to black."""
    key, *sizes = (timed.packet.size for timed in group.packets)
    large = np.quantile(sizes or [key], _LARGE_QUANTILE)
    is_spike = max(sizes, default=0) > max(_SPIKE * large, _SPIKE_OF_KEY * key)
    return bool(is_spike or max(sizes[-_LAST_PACKETS:], default=key) < _HUSH * large)
