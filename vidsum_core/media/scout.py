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
_SPIKE, _SPIKE_OF_KEY = 2.5, 0.3
_STEP, _WINDOW = 2.2, 8  # from the sum of so many packets to that of the next
_FROZEN = 0.03  # of the largest: the group ends on a picture that stands still, such as a card
_FAINT_OF_KEY = 0.02  # steps among packets this small are noise


class Scout:
    """Ask it about each group in turn."""

    def __init__(self) -> None:
        self._lengths: deque[tuple[float, int]] = deque()  # of recent groups, after their times
        self._moved_at = self._cut_at_key = float("-inf")
        self._was_brief = False

    def look(
        self, group: Group, key: Thumbnail, after: Group, next_key: Thumbnail
    ) -> tuple[list[int], Gap | None]:
        """Which of the samples after the keyframe to decode, and what lies in the gap if any is left out."""
        assert key.sample and next_key.sample
        likeness = correlation(key.sample.grey, next_key.sample.grey)
        is_unlike = jump_between(key.levels, next_key.levels) > _UNLIKE_JUMP or likeness < _ALIKE_CORRELATION
        has_moved, was_settled = likeness < SAME_PLACE, key.seconds - self._moved_at > _SETTLED_SECONDS
        is_quick_cut = self._cut_at_key == key.seconds and self._was_brief
        ends_at_cut = self._breaks_interval(group, after) and is_unlike
        self._moved_at = next_key.seconds if has_moved else self._moved_at
        self._cut_at_key = next_key.seconds if ends_at_cut else self._cut_at_key
        self._was_brief = is_brief = next_key.seconds - key.seconds < _BRIEF_GROUP_SECONDS
        marks_cuts = self._marks_cuts(key.seconds)
        # An encoder that marks cuts hides few, though one may fall on its interval.
        may_hide_cut = (has_moved if marks_cuts else is_unlike) and not ends_at_cut
        is_by_card = key.sample.measures.may_be_card or next_key.sample.measures.may_be_card
        # Among quick cuts, one may follow a keyframe too soon to get its own.
        until = max(_last_break(group), group.wanted[: 1 + is_quick_cut][-1])
        is_vouched = was_settled or marks_cuts or is_brief
        if may_hide_cut or is_by_card or not is_vouched or until > group.wanted[-1]:
            return group.wanted[1:], None
        count = sum(index < until for index in group.wanted)
        if was_settled:  # something small may pass a fixed camera between two keyframes
            count = max(count, group.samples_until_a_second_before(next_key.seconds))
        return group.wanted[1 : 1 + count], "cut" if ends_at_cut else "same shot"

    def _marks_cuts(self, seconds: float) -> bool:
        return seconds - self._cut_at_key < _MEMORY_SECONDS

    def _breaks_interval(self, group: Group, after: Group) -> bool:
        """As an encoder does for a cut."""
        seconds, length = group.packets[0].seconds, len(group.packets)
        while self._lengths and self._lengths[0][0] < seconds - _MEMORY_SECONDS:
            self._lengths.popleft()
        others = [*(earlier for _, earlier in self._lengths), len(after.packets)]
        self._lengths.append((seconds, length))
        # An interval in seconds gives lengths that differ by a frame.
        if length > max(others) + 1:
            return self._marks_cuts(seconds)
        return all(abs(length - other) > 1 for other in (max(others), *others[-2:]))


def _last_break(group: Group) -> int:
    """The index of the last packet at which the sizes spike, take a step or have died down. Else 0."""
    key, *others = (timed.packet.size for timed in group.packets)
    sizes = np.array(others or [key])
    is_break = sizes > max(_SPIKE * np.quantile(sizes, _LARGE_QUANTILE), _SPIKE_OF_KEY * key)
    is_break[-1] |= sizes[-_WINDOW:].max() < _FROZEN * sizes.max()
    if len(sizes) >= 2.5 * _WINDOW:
        # The first few are left out, since a rate control swings after each keyframe.
        sums = np.convolve(sizes[_WINDOW // 2 :] + _FAINT_OF_KEY * key, np.ones(_WINDOW), "valid")
        steps = np.abs(np.log(sums[_WINDOW:] / sums[:-_WINDOW]))
        is_break[3 * _WINDOW // 2 :][: len(steps)] |= steps > np.log(_STEP)
    return int(np.flatnonzero(is_break).max(initial=-1)) + 1
