"""Marks on a video's own frames, and what they leave of a part."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.ranges import Ranges, lengths, merged, shared, widened, without
from vidsum_core.editing.candidates import SHORTEST_PART_SECONDS, Candidate
from vidsum_core.editing.marks import Marks
from vidsum_core.editing.timeline import Timeline, Times

_TYPED_SECONDS = (
    0.001  # times are typed and shown to the millisecond, so this near to a frame means that frame
)


@dataclass(frozen=True, eq=False)
class Binding:
    kept: Ranges
    dropped: Ranges

    @classmethod
    def of(cls, marks: Marks, timeline: Timeline) -> Self:
        """A range takes every frame that it touches. One that both kinds touch is dropped."""
        entries, exits = timeline.entries_seconds, timeline.exits_seconds
        keeps, drops = (np.reshape(marks.with_verdict(each), (-1, 2)) for each in ("keep", "drop"))
        if not timeline.copied:
            dropped = _outwards(drops, exits, exits)
            return cls(without(_outwards(keeps, exits, exits), dropped), dropped)
        kept = _outwards(keeps, entries, exits)
        if (lengths(shared(kept, drops)) > _TYPED_SECONDS).any():
            raise VidsumError("a kept range cannot be copied without a dropped one: leave out --lossless")
        # The part before a drop must be able to end there, and the one after it to begin.
        return cls(kept, without(_outwards(drops, np.union1d(0, exits), np.append(entries, exits[-1])), kept))

    def narrowed(self, timeline: Timeline) -> Timeline:
        return replace(timeline, wanted=without(timeline.wanted, self.dropped))

    def kept_parts(self) -> list[Candidate]:
        return [Candidate(start, end) for start, end in self.kept.tolist()]

    def unmarked(self, part: Candidate) -> list[Candidate]:
        """The pieces of it that no mark covers. A scrap that a drop leaves standing alone goes too."""
        whole = np.array([[part.start_seconds, part.end_seconds]])
        left = without(whole, self.dropped)
        if not np.array_equal(left, whole):
            is_held = [len(shared(widened(piece[None], 1e-6, 1e-6), self.kept)) > 0 for piece in left]
            left = left[(lengths(left) >= SHORTEST_PART_SECONDS) | np.array(is_held, bool)]
        pieces = without(left, self.kept)
        return [Candidate(start, end) for start, end in pieces[lengths(pieces) > _TYPED_SECONDS].tolist()]

    def touches(self, part: Candidate) -> bool:
        return self.is_near_drop(part, 0) or part.overlaps(self.kept)

    def is_near_drop(self, part: Candidate, seconds: float) -> bool:
        end = max(part.end_seconds, part.reach_seconds)
        return len(shared(np.array([[part.start_seconds - seconds, end + seconds]]), self.dropped)) > 0


def _outwards(ranges: Ranges, starts: Times, ends: Times) -> Ranges:
    ranges = ranges[(ranges[:, 0] < ends[-1] - _TYPED_SECONDS) & (ranges[:, 1] > starts[0])]
    firsts = starts[np.maximum(starts.searchsorted(ranges[:, 0] + _TYPED_SECONDS, "right") - 1, 0)]
    at_least = np.maximum(ranges[:, 1] - _TYPED_SECONDS, firsts + 1e-6)
    return merged(np.stack([firsts, ends[np.minimum(ends.searchsorted(at_least), len(ends) - 1)]], axis=1))
